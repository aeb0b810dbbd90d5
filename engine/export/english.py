"""A tree's rules as a plain text file."""

from collections.abc import Sequence

from engine.base.wording import count, percent
from engine.model.cautions import beyond_the_rules
from engine.model.conditions import joined
from engine.model.node_rates import node_rates, rated_classes
from engine.model.rules import class_rules, indirect_text, leaf_rules, why_predicted
from engine.model.tree import Tree


def tree_english(tree: Tree, cautions: Sequence[str] = ()) -> str:
    target, word = tree.schema.target.title, "Rates" if tree.schema.classifies else "Means"
    lines = [f"Rules for {target}", introduction(tree), *cautions]
    lines += [f"{word} are those of the training rows, with their 95% ranges.", *beyond_the_rules(tree)]
    if tree.schema.classifies:
        lines += ["", "", "BY CLASS"]
        for label, alternatives in class_rules(tree).items():
            lines += ["", f"{target} is {label} {'for all rows.' if alternatives == [()] else 'if'}"]
            lines += [f"  {'or' if at else '  '} {joined(own)}" for at, own in enumerate(alternatives) if own]
    lines += ["", "", "BY LEAF"]
    rated = rated_classes(tree)
    for rule in leaf_rules(tree):
        lines += ["", ": ".join(filter(None, [f"Leaf {rule.number}", tree.name_of(rule.node)]))]
        lines += [f"  {'and ' if at else 'If  '} {condition}" for at, condition in enumerate(rule.conditions)]
        verb = "is" if tree.schema.classifies else "is about"
        why = f" ({reason})" if (reason := why_predicted(tree, rule.node)) else ""
        lines += [f"  {'then' if rule.conditions else 'Always:'} {target} {verb} {rule.prediction}{why}"]
        lines += [f"  {line}" for line in _evidence(tree, rule.node, int(rated[rule.node])) if line]
        lines += [f"  Note: {tree.notes[rule.node]}"] if rule.node in tree.notes else []
    return "\n".join(lines) + "\n"


def introduction(tree: Tree) -> str:
    leaves = count(tree.n_leaves, "leaf", "leaves")
    return f"A decision tree of {leaves}, grown by Coppice on {count(tree.rows[0], 'row')}."


def _evidence(tree: Tree, node: int, rated: int) -> list[str]:
    rates, schema = node_rates(tree), tree.schema
    write = percent if schema.classifies else schema.target.amount
    rows = f"{count(rates.rows[node], 'row')} ({percent(rates.share[node])} of all)"
    rows += f", including {indirect}" if (indirect := indirect_text(tree, node)) else ""
    figure = (
        f"{write(rates.rate[node])} {schema.classes[rated]}" if schema.classifies else f"Mean {write(rates.rate[node])}"
    )
    figure += f" ({write(rates.low[node])} to {write(rates.high[node])})" if rates.low[node] <= rates.high[node] else ""
    figure += "" if rates.spread is None else f", standard deviation {write(rates.spread[node])}"
    figure += f", lift {rates.lift[node]:.2f}" if rates.lift[node] >= 0 else ""
    small = ": a small leaf" if rates.is_small[node] else ""
    return [rows + small, f"{figure}; expect {write(rates.expected[node])} on new rows"]
