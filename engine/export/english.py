"""A tree's rules as a plain text file."""

import numpy as np

from engine.base.wording import count, percent, rounded_number
from engine.model.questions import SPREAD, STAY
from engine.model.rules import Rule, class_rules, joined, leaf_rules
from engine.model.tree import Tree


def tree_english(tree: Tree) -> str:
    target = tree.schema.target.name
    lines = [
        f"Rules for {target}",
        introduction(tree),
        *caveats(tree),
    ]
    if tree.schema.classifies:
        lines += ["", "", "BY CLASS"]
        for label, alternatives in class_rules(tree).items():
            lines += ["", f"{target} is {label} {'for all rows.' if alternatives == [()] else 'if'}"]
            lines += [f"  {'or' if at else '  '} {joined(own)}" for at, own in enumerate(alternatives) if own]
    lines += ["", "", "BY LEAF"]
    for rule in leaf_rules(tree):
        lines += ["", f"Leaf {rule.number}"]
        lines += [f"  {'and ' if at else 'If  '} {condition}" for at, condition in enumerate(rule.conditions)]
        verb = "is" if tree.schema.classifies else "is about"
        lines += [f"  {'then' if rule.conditions else 'Always:'} {target} {verb} {rule.prediction}"]
        lines += [f"  {_evidence(tree, rule)}"]
        lines += [f"  Note: {tree.notes[rule.node]}"] if rule.node in tree.notes else []
    return "\n".join(lines) + "\n"


def introduction(tree: Tree) -> str:
    leaves = count(tree.n_leaves, "leaf", "leaves")
    return f"A decision tree of {leaves}, grown by Coppice on {count(tree.rows[0], 'row')}."


def caveats(tree: Tree) -> list[str]:
    """What the rules leave unsaid, a sentence each."""
    missing = tree.missing[~tree.is_leaf]
    is_weighted = tree.schema.classifies and not np.allclose(tree.value * tree.rows[:, None], tree.counts)
    asks_levels = bool(tree.questions.exact.any())
    sentences = [
        (
            (tree.n_questions > 1).any(),
            "Where a value is missing, the row is placed by other columns that split the training rows in a like way.",
        ),
        (
            ((missing >= 0) & (tree.n_questions[~tree.is_leaf] == 1) & (tree.missing_rows[~tree.is_leaf] == 0)).any(),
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
            "A category that no rule lists gets the prediction for all the rows that came that far.",
        ),
        (asks_levels and not tree.unseen_stays, "A category that no rule lists is treated as missing."),
        (is_weighted, "Probabilities are weighted. Row counts are not."),
        (
            tree.costs is not None,
            "Each prediction is the class of least expected cost, which may not be the likeliest.",
        ),
    ]
    return [sentence for applies, sentence in sentences if applies]


def _evidence(tree: Tree, rule: Rule) -> str:
    rows = f"{count(rule.rows, 'row')} ({percent(rule.share)} of all)"
    if tree.schema.classifies:
        return f"{rows}, probability {percent(rule.rate)}" + (f", lift {rule.lift:.2f}" if rule.lift >= 0 else "")
    return f"{rows}, standard deviation {rounded_number(float(np.sqrt(tree.variance[rule.node])))}"
