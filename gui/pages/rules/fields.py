"""The columns of the table of rules. A row is a leaf's node, and its words are worked out only when it is seen."""

import numpy as np

from engine.base.views import Floats
from engine.base.wording import percent, rounded_number
from engine.drawing.tree.colouring import Colouring
from engine.evaluate.metrics import ratio
from engine.model.rules import RuleWriter, prediction_text
from engine.model.tree import Tree
from engine.project.nodes import UnseenCounts
from gui.kit.grid import Field, number_field, rows_text

_MOST_VALUES = 12


def rule_fields(colouring: Colouring, rate_of: int | None, unseen: UnseenCounts | None) -> list[Field]:
    """Without `rate_of`, each leaf rates its own prediction."""
    tree = colouring.tree
    fields = [
        number_field("Leaf", tree.leaf_number, "{:,}".format, "Leaves are numbered from left to right."),
        Field(
            "Rule",
            RuleWriter(tree, _MOST_VALUES).text,
            "Every condition on the way to the leaf. Sorts by their number.",
            keys=lambda: tree.depth,
            in_full=RuleWriter(tree).text,
        ),
        Field(
            "Prediction" if tree.schema.classifies else "Mean",
            lambda node: prediction_text(tree, node),
            "What the tree says of a row that meets the rule.",
            keys=lambda: tree.prediction,
            colour=colouring.colour,
            stretches=False,
        ),
        number_field("Rows", tree.rows, rows_text, "The training rows that meet the rule."),
        number_field("Share", tree.rows / tree.rows[0], percent, "Their share of all the training rows."),
        *(_rates(tree, rate_of, unseen) if tree.schema.classifies else _means(tree, unseen)),
    ]
    if unseen:
        about = "The rows that meet the rule and that the tree has not seen."
        fields.insert(-1, number_field(unseen.title, unseen.counts.sum(axis=1), rows_text, about))
    if tree.notes:
        fields.append(Field("Note", lambda node: tree.notes.get(node, ""), stretches=False))
    return fields


def _rates(tree: Tree, rate_of: int | None, unseen: UnseenCounts | None) -> list[Field]:
    rated = tree.prediction.astype(int) if rate_of is None else np.full(tree.n_nodes, rate_of)
    nodes = np.arange(tree.n_nodes)

    def rates_of(counts: Floats) -> Floats:
        return ratio(counts[nodes, rated], counts.sum(axis=1))

    rates, weighted = rates_of(tree.counts), tree.value[nodes, rated]
    fields = [number_field("Rate", rates, percent, "The share of these rows that are of the class chosen above.")]
    if not np.allclose(weighted, rates, atol=1e-4):
        fields.append(number_field("Weighted", weighted, percent, "The rate once the rows are weighted."))
    about = "How many times as common the class is here as among all rows, weights included."
    fields.append(number_field("Lift", ratio(weighted, tree.value[0, rated]), "{:.2f}".format, about))
    if unseen:
        fields.append(number_field("Their rate", rates_of(unseen.counts), percent, "The rate on the unseen rows."))
    return fields


def _means(tree: Tree, unseen: UnseenCounts | None) -> list[Field]:
    means, spreads = tree.value[:, 0], np.sqrt(tree.variance.clip(0))
    fields = [number_field("Spread", spreads, rounded_number, "The standard deviation among these rows.")]
    if means.min() >= 0:
        about = "This mean over the mean of all rows."
        fields.append(number_field("Lift", ratio(means, means[0]), "{:.2f}".format, about))
    if unseen:
        about = "The mean of the unseen rows."
        fields.append(number_field("Their mean", unseen.values[:, 0], lambda mean: rounded_number(mean, 4), about))
    return fields
