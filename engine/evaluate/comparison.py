"""Models that were tested on the same rows, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.base.wording import count, percent, quoted
from engine.evaluate.measures import AUC, Measure, Score
from engine.evaluate.validation import Validation

MOST_READABLE_LEAVES = 50


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    title: str
    n_trees: int
    """0 for a single tree, to tell it from an ensemble of one."""
    n_leaves: int
    validation: Validation
    measure: Measure
    """The one by which all the entries are compared."""

    @property
    def score(self) -> Score:
        return self.validation.score_by(self.measure)

    @property
    def merit(self) -> float:
        return self.measure.merit(self.score.value)

    @property
    def score_text(self) -> str:
        return self.measure.figure(self.score.value, form=self.validation.format)

    @property
    def interval_text(self) -> str:
        return " to ".join(self.measure.figure(bound, form=self.validation.format) for bound in self.score.interval)


def ranked(entries: Sequence[Entry]) -> list[Entry]:
    """The best first; the smaller on a tie."""
    return sorted(entries, key=lambda entry: (-entry.merit, entry.n_leaves))


def readable_tree(entries: Sequence[Entry]) -> Entry | None:
    """The best single tree that a person could read, or else the smallest."""
    trees = [entry for entry in ranked(entries) if not entry.n_trees]
    small = (entry for entry in trees if entry.n_leaves <= MOST_READABLE_LEAVES)
    return next(small, None) or min(trees, key=lambda entry: entry.n_leaves, default=None)


def best_ensemble(entries: Sequence[Entry]) -> Entry | None:
    return next((entry for entry in ranked(entries) if entry.n_trees), None)


def cost_of_readability(entries: Sequence[Entry]) -> str:
    """Empty until there is both a tree and an ensemble."""
    tree, ensemble = readable_tree(entries), best_ensemble(entries)
    if tree is None or ensemble is None:
        return ""
    measure, own, best = tree.measure, tree.score.value, ensemble.score.value
    kind = "best readable tree" if tree.n_leaves <= MOST_READABLE_LEAVES else "smallest tree"
    gets = measure.text(own, form=tree.validation.format)
    facts = (
        f"The {kind}, {tree.title} with {count(tree.n_leaves, 'leaf', 'leaves')}, gets {gets}; "
        f"the best ensemble, {ensemble.title}, gets {ensemble.score_text}."
    )
    if tree.score.measure is AUC and ensemble.score.measure is AUC:
        found, most = (percent(it.validation.found_in_top) for it in (tree, ensemble))
        sought = quoted(tree.validation.classes[tree.validation.class_of_interest])
        facts = f"The top fifth holds {found} of the {sought} ones by a tree, and {most} by an ensemble. {facts}"
    if ensemble.merit - tree.merit <= 1e-12 * abs(tree.merit):
        return f"{facts} Choosing the tree costs nothing."
    doubt = "" if ensemble.validation.is_surely_better(tree.validation, measure) else ", which could be chance"
    return f"{facts} Choosing the tree costs {measure.gap_text(own, best)}{doubt}."
