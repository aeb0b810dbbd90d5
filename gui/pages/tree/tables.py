"""The columns of the small tables about a node."""

import math
from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from engine.base.views import Floats
from engine.base.wording import p_value, percent, rows_text
from engine.drawing.colours import class_colours
from engine.drawing.tree.cards import mean_and_spread, mean_text
from engine.edit.impurity import impurity_of
from engine.edit.steering import Candidate, gain_title
from engine.model.conditions import branch_label, describe_test, question_condition
from engine.model.node_rates import is_weighted, node_rates, own_values, rated_classes
from engine.model.tree import Tree
from engine.project.nodes import UnseenCounts
from gui.kit.grid import Field

Listing = tuple[list[Field], Sequence[int]]
"""What `Grid.fill` takes."""


def gain_text(gain: float, largest: float = 0) -> str:
    """Gains in one list share the decimals of the `largest`, so that they line up."""
    decimals = 4 if max(gain, largest) < 10 else 1
    if 1e-12 < gain < 0.5 * 10**-decimals:
        return f"<{10**-decimals:.{decimals}f}"
    return "–" if math.isnan(gain) else f"{gain:z,.{decimals}f}"


def score_sentence(tree: Tree, node: int) -> str:
    chance = "" if math.isnan(tree.log_p[node]) else f", p = {p_value(tree.log_p[node])}"
    worked = ""
    if (impurity := impurity_of(tree, node)) is not None:
        worked = f" {impurity.title} is {impurity.before:.4f} here, and {impurity.after:.4f} in the branches."
    return f"{gain_title(tree)} {gain_text(tree.gain[node])}{chance}.{worked}"


def counts_listing(tree: Tree, node: int, unseen: UnseenCounts | None, colours: Mapping[str, str]) -> Listing:
    if not tree.schema.classifies:
        return _means_listing(tree, node, unseen)
    classes, counts = (*tree.schema.classes, "(other classes)"), np.append(tree.counts[node], 0)
    palette = (*class_colours(tree.schema.classes, colours), None)

    def shares(title: str, counts: Floats, rates: Floats, help: str) -> Field:
        def text(row: int) -> str:
            return f"{rows_text(counts[row])} · {percent(rates[row])}" if counts[row] else "0"

        return Field(title, text, help + " The shares are weighted, and the counts are not." * is_weighted(tree), True)

    fields = [
        Field("Class", classes.__getitem__, colour=palette.__getitem__),
        shares("Training", counts, own_values(tree)[node], "The rows that the tree was grown on."),
    ]
    present = counts > 0
    if unseen:
        fields.append(
            shares(unseen.title, unseen.counts[node], unseen.values[node], "Rows that the tree has not seen.")
        )
        present |= unseen.counts[node] > 0
    return fields, [row for row in np.argsort(-counts, kind="stable").tolist() if present[row]]


def _means_listing(tree: Tree, node: int, unseen: UnseenCounts | None) -> Listing:
    mean, spread = mean_and_spread(tree, node)
    fields = [
        Field(tree.schema.target.title, ("Rows", "Mean", "Standard deviation").__getitem__),
        Field("Training", (rows_text(tree.rows[node]), mean, spread.removeprefix("± ")).__getitem__, is_number=True),
    ]
    if unseen:
        rows = unseen.counts[node].sum()
        mean = mean_text(tree, node, unseen.values[node, 0]) if rows else "–"
        fields.append(Field(unseen.title, (rows_text(rows), mean, "").__getitem__, is_number=True))
    return fields, range(3)


def candidates_listing(tree: Tree, candidates: Sequence[Candidate]) -> Listing:
    columns = tree.schema.columns
    largest = max((candidate.gain for candidate in candidates if candidate.split), default=0)
    has_p = any(not math.isnan(candidate.log_p) for candidate in candidates)

    @cache
    def name(row: int) -> str:
        split, column = candidates[row].split, columns[candidates[row].column]
        if split is None:
            return column.title
        if split.n_branches > 2:
            return f"{column.title}, {split.n_branches:,} ways"
        return f"{column.title} {describe_test(question_condition(split.questions[0], 0), column, 3)}"

    def score(row: int) -> str:
        candidate = candidates[row]
        mark = "*" if candidate.handicap > 0 else ""
        return "–" if candidate.split is None else f"{mark}{gain_text(candidate.gain, largest)}"

    def chance(row: int) -> str:
        return (
            "–"
            if candidates[row].split is None or math.isnan(candidates[row].log_p)
            else p_value(candidates[row].log_p)
        )

    title = "Best splits" if has_p else f"Best splits: {gain_title(tree)}"  # three columns leave no room for more
    fields = [
        Field(title, name, "For each column, the best way to split this node."),
        Field("Score", score, f"{gain_title(tree)}: how well it sorts the rows. A dash: it can't part them.", True),
    ]
    if has_p:
        about = "How often chance alone would show so large a difference, adjusted. The least ranks first."
        fields.append(Field("p", chance, about, is_number=True))
    return fields, range(len(candidates))


def footnote(candidates: Sequence[Candidate]) -> str:
    is_needed = any(candidate.handicap > 0 for candidate in candidates)
    return "* Ranked lower: many values gain by luck." if is_needed else ""


def branches_listing(tree: Tree, node: int, colours: Mapping[str, str]) -> Listing:
    palette, rates, rated = class_colours(tree.schema.classes, colours), node_rates(tree), rated_classes(tree)

    def outcome(child: int) -> str:
        if not tree.schema.classifies:
            return " ".join(mean_and_spread(tree, child))
        return f"{tree.schema.classes[rated[child]]} {percent(rates.rate[child])}"

    return [
        Field("Branch", cache(lambda child: branch_label(tree, child, 20))),
        Field(
            "Rate" if tree.schema.classifies else "Mean",
            outcome,
            colour=lambda child: palette[rated[child]] if palette else None,
            stretches=False,
        ),
        Field("Rows", lambda child: rows_text(tree.rows[child]), is_number=True),
    ], tree.children(node)
