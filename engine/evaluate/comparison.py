"""Models that were tested on the same rows, side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.base.wording import count, percent
from engine.evaluate.validation import Validation
from engine.evaluate.verdict import fine_score_text

MOST_READABLE_LEAVES = 50


@dataclass(frozen=True, eq=False)
class Entry:
    id: str
    title: str
    n_trees: int
    """0 for a single tree, to tell it from an ensemble of one."""
    n_leaves: int
    validation: Validation

    @property
    def merit(self) -> float:
        return self.validation.score if self.validation.classifies else -self.validation.score

    @property
    def score_text(self) -> str:
        return fine_score_text(self.validation, self.validation.score)

    @property
    def interval_text(self) -> str:
        return " to ".join(fine_score_text(self.validation, bound) for bound in self.validation.interval)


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
    classifies = tree.validation.classifies
    kind = "best readable tree" if tree.n_leaves <= MOST_READABLE_LEAVES else "smallest tree"
    facts = (
        f"The {kind}, {tree.title} with {count(tree.n_leaves, 'leaf', 'leaves')}, "
        f"{'gets' if classifies else 'has an RMSE of'} {tree.score_text}; "
        f"the best ensemble, {ensemble.title}, {'gets' if classifies else 'has'} {ensemble.score_text}."
    )
    gap = ensemble.merit - tree.merit
    if gap <= 1e-12 * abs(tree.merit):
        return f"{facts} Choosing the tree costs nothing."
    if classifies:
        as_shown = round(100 * ensemble.merit, 1) - round(100 * tree.merit, 1)  # so that the sentence adds up
        cost = f"{count(as_shown or 100 * gap, 'point')} of accuracy"
    else:
        cost = f"{percent(gap / -ensemble.merit)} more error" if ensemble.merit else "a perfect score"
    is_clear = ensemble.validation.lead_over(tree.validation.decisions) > 0
    return f"{facts} Choosing the tree costs {cost}{'.' if is_clear else ', which could be chance.'}"
