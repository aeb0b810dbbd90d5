"""The settings of one tree. The defaults are CART's; other methods override them in their records."""

import math
from dataclasses import dataclass

from engine.base.specs import setting
from engine.splits.criteria import CRITERIA


@dataclass(frozen=True, kw_only=True)
class TreeSettings:
    criterion: str = setting(
        "gini",
        "choice",
        "Criterion",
        "How splits are ranked. Gini, entropy and error measure how mixed the branches are; gain ratio holds back "
        "columns with many values; chi-square asks how surely the branches differ (an F test for a numeric target).",
        options={name: criterion.title for name, criterion in CRITERIA.items()},
    )
    min_gain: float = setting(
        0.0,
        "number",
        "Stop below",
        "The stopping threshold: a node becomes a leaf when its best split gains less than this.",
        low=0,
        high=100,
        applies=lambda s: not CRITERIA[s.criterion].is_test,
    )
    alpha_split: float = setting(
        0.05,
        "number",
        "Split if p is at most",
        "The stopping threshold for chi-square: a node splits only if the p-value of its best split is at most this.",
        low=0,
        high=1,
        applies=lambda s: CRITERIA[s.criterion].is_test,
    )
    max_depth: int | None = setting(
        None, "integer", "Depth limit", "The most splits on the way to a leaf.", low=0, none_means="No limit"
    )
    max_leaves: int | None = setting(
        None,
        "integer",
        "Leaves",
        "The most leaves, or segments, that the tree may have. Automatic means 100 for a guided tree, 8 to 31 in "
        "gradient boosting, and otherwise no limit.",
        low=2,
        high=1024,
        none_means="Automatic",
    )
    min_split: int = setting(2, "integer", "Rows to split", "A node with fewer rows stays a leaf.", low=2)
    min_leaf: int | str | None = setting(
        1,
        "integer",
        "Rows per leaf",
        "The fewest rows that a branch may have: a number, or a share such as 2%. Automatic grows with the table, "
        "up to 50.",
        low=1,
        allows_share=True,
        none_means="Automatic",
    )
    branching: str = setting(
        "binary",
        "choice",
        "Branches",
        "Two branches at each split, one for each value, or one for each group of values that behave alike.",
        options={"binary": "Two", "multiway": "One per value", "merged": "Merge alike values"},
    )
    alpha_merge: float = setting(
        0.05,
        "number",
        "Merge if p is above",
        "Two values share a branch if the p-value of their difference is above this.",
        low=0,
        high=1,
        applies=lambda s: s.branching == "merged" and not s.exhaustive,
    )
    exhaustive: bool = setting(
        False,
        "flag",
        "Exhaustive merging",
        "Merge right down to two groups, and keep the most significant grouping on the way.",
        applies=lambda s: s.branching == "merged",
    )
    bonferroni: bool = setting(
        True,
        "flag",
        "Bonferroni adjustment",
        "Multiply a p-value by the number of groupings that could have been chosen.",
        applies=lambda s: CRITERIA[s.criterion].is_test,
    )
    root_test: bool = setting(
        True,
        "flag",
        "Allow for every column",
        "From 30 rows, the first split must be significant even after allowing for all the columns that were tried.",
        applies=lambda s: CRITERIA[s.criterion].is_test and s.bonferroni,
    )
    discretise: str = setting(
        "none",
        "choice",
        "Numbers",
        "Cut numbers and dates at the best threshold, or first turn them into a few intervals.",
        options={
            "none": "Best threshold",
            "equal_width": "Equal-width intervals",
            "equal_frequency": "Equal-frequency intervals",
            "kmeans": "K-means intervals",
        },
    )
    n_intervals: int = setting(
        10,
        "integer",
        "Intervals",
        "How many intervals a numeric column starts with.",
        low=2,
        high=100,
        applies=lambda s: s.discretise != "none",
    )
    dynamic_intervals: bool = setting(
        False,
        "flag",
        "Afresh at each node",
        "Work the intervals out from each node's own rows, not once for the table.",
        applies=lambda s: s.discretise != "none",
    )
    missing: str = setting(
        "value",
        "choice",
        "Missing values",
        "Where a row with a blank goes: down one stated branch, the way that a similar column points, or down every "
        "branch in part.",
        options={"value": "Own value", "surrogate": "Follow a similar column", "fractional": "Share among branches"},
    )
    n_surrogates: int = setting(
        5,
        "integer",
        "Surrogates",
        "How many similar columns may stand in for a blank. A row that lacks them all takes the heavier branch.",
        low=0,
        high=50,
        applies=lambda s: s.missing == "surrogate",
    )
    c45_guards: bool = setting(
        False,
        "flag",
        "C4.5's guards",
        "Charge a numeric column for its many thresholds, require an average gain, and drop splits that fix no error.",
        applies=lambda s: CRITERIA[s.criterion].is_in_bits and s.branching != "merged",
    )
    handicap: bool = setting(
        False,
        "flag",
        "Handicap many values",
        "Rank a column with many values lower, since it can be split in so many ways that it often wins by luck.",
        applies=lambda s: CRITERIA[s.criterion].takes_handicap and s.branching == "binary",
    )
    pruning: str = setting(
        "cost_complexity",
        "choice",
        "Pruning",
        "How branches that only fit chance are cut off: by cross-validation, by a cautious estimate of the errors, "
        "or by the errors on rows set aside.",
        options={
            "none": "None",
            "cost_complexity": "Cost-complexity",
            "pessimistic": "Pessimistic",
            "reduced_error": "Reduced error",
        },
    )
    cp: float | None = setting(
        None,
        "number",
        "Fixed cp",
        "Instead of cross-validating, keep the splits that each remove more than this share of the root's error.",
        low=0,
        high=1,
        none_means="Cross-validate",
        applies=lambda s: s.pruning == "cost_complexity",
    )
    prune_on: str = setting(
        "brier",
        "choice",
        "Prune on",
        "The Brier score keeps splits that sharpen the probabilities, so a rare class still gets a tree. Errors keep "
        "only splits that change a prediction.",
        options={"brier": "Brier score and errors", "error": "Errors only"},
        applies=lambda s: s.pruning == "cost_complexity" and s.cp is None and s.task != "regression",
    )
    standard_errors: float = setting(
        0.0,
        "number",
        "Standard errors",
        "Take the smallest tree within this many standard errors of the best. 1 is the one-standard-error rule.",
        low=0,
        high=5,
        applies=lambda s: s.pruning == "cost_complexity" and s.cp is None,
    )
    prune_folds: int | None = setting(
        None,
        "integer",
        "Pruning folds",
        "The folds of the cross-validation that chooses the tree's size. Automatic is 10, or 3 from 50,000 rows.",
        low=2,
        high=100,
        none_means="Automatic",
        applies=lambda s: s.pruning == "cost_complexity" and s.cp is None,
    )
    confidence: float = setting(
        0.25,
        "number",
        "Confidence",
        "Lower values are more pessimistic about small leaves, and prune more.",
        low=0.0001,
        high=0.5,
        applies=lambda s: s.pruning == "pessimistic",
    )
    subtree_raising: bool = setting(
        True,
        "flag",
        "Subtree raising",
        "Let pruning replace a node with its heaviest branch.",
        applies=lambda s: s.pruning == "pessimistic" and s.missing == "fractional",
    )
    prune_share: float = setting(
        0.25,
        "number",
        "Share set aside",
        "The share of the training rows that is kept for pruning, and not grown on.",
        low=0.05,
        high=0.9,
        applies=lambda s: s.pruning == "reduced_error",
    )


def least_rows(min_leaf: int | str | None, n_rows: float) -> int:
    """What the `min_leaf` setting comes to, for a tree that is grown on `n_rows`."""
    if min_leaf is None:
        return min(max(round(n_rows / 100), 1), 50)
    if isinstance(min_leaf, str):
        return max(math.ceil(float(min_leaf.removesuffix("%")) * n_rows / 100 - 1e-9), 1)
    return min_leaf
