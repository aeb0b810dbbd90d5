"""What a reader of a tree's rules and rates must be told, a sentence each."""

from collections.abc import Sequence

from engine.base.wording import listing, quoted
from engine.model.questions import SPREAD, STAY
from engine.model.tree import Tree


def about_the_rows(weight: str | None, weights_are_counts: bool, filters: Sequence[str]) -> list[str]:
    sentences = []
    if weight is not None and weights_are_counts:
        sentences.append(f"Each row of the table counts as many times as {quoted(weight)} says.")
    elif weight is not None:
        sentences.append(f"Rates, means and shares are weighted by {quoted(weight)}. Counts of rows are not.")
    return sentences + [
        f"Only rows where {listing([f'({it})' if ' or ' in it and filters[1:] else it for it in filters])}."
    ] * bool(filters)


def beyond_the_rules(tree: Tree) -> list[str]:
    """What becomes of the rows that meet no rule."""
    missing, is_alone = tree.missing[~tree.is_leaf], tree.n_questions[~tree.is_leaf] == 1
    asks_levels = bool(tree.questions.exact.any())
    sentences = [
        (
            not is_alone.all(),
            "Where a value is missing, the row is placed by surrogates: other columns that split the training rows in "
            "a like way.",
        ),
        (
            ((missing >= 0) & is_alone & (tree.missing_rows[~tree.is_leaf] == 0)).any(),
            "A missing value that no rule provides for follows the branch with the most training rows.",
        ),
        (
            (missing == SPREAD).any(),
            "Where a value is missing, the row is shared between the branches by their sizes, and their answers are "
            "blended.",
        ),
        (
            (missing == STAY).any(),
            "A missing value that no rule provides for gets the prediction for all the rows that came that far.",
        ),
        (
            asks_levels and tree.unseen_stays,
            "A category that no rule provides for gets the prediction for all the rows that came that far.",
        ),
        (asks_levels and not tree.unseen_stays, "A new category goes where a missing value would."),
        (
            tree.costs is not None,
            "Each prediction is the class of least expected cost, which may not be the likeliest.",
        ),
    ]
    return [sentence for applies, sentence in sentences if applies]
