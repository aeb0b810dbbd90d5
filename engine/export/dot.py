"""A tree in Graphviz's dot language."""

import textwrap
from collections.abc import Mapping

from engine.base.wording import count, percent
from engine.drawing.colours import LIGHT, class_colours, mix
from engine.drawing.style import one_line
from engine.model.conditions import branch_condition, describe_test
from engine.model.rules import prediction_text
from engine.model.tree import Tree

_LINE_LENGTH = 32
_MOST_LINES = 12  # Graphviz refuses a very long label
_MOST_VALUES = 20


def tree_dot(tree: Tree, colours: Mapping[str, str] | None = None) -> str:
    """A split's box names its column, and each arrow carries its branch's test."""
    lines = [
        "digraph tree {",
        f'  graph [label={_label(tree.schema.target.name)}, labelloc=t, fontname="Helvetica-Bold", ordering=out];',
        f'  node [shape=box, style="rounded,filled", color="{LIGHT.line}", fontname=Helvetica, fontsize=11, '
        'margin="0.15,0.08"];',
        f'  edge [color="{LIGHT.muted}", fontname=Helvetica, fontsize=10, arrowsize=0.7];',
    ]
    for node, fill in enumerate(_fills(tree, colours)):
        lines.append(f'  n{node} [label={_label(*_card(tree, node))}, fillcolor="{fill}"];')
    for node in range(1, tree.n_nodes):
        condition = branch_condition(tree, node)
        test = describe_test(condition, tree.schema.columns[condition.column], _MOST_VALUES)
        lines.append(f"  n{tree.parent[node]} -> n{node} [label={_label(test)}];")
    return "\n".join([*lines, "}\n"])


def _card(tree: Tree, node: int) -> list[str]:
    prediction = prediction_text(tree, node)
    if tree.schema.classifies:
        prediction += f" ({percent(float(tree.value[node, int(tree.prediction[node])]))})"
    rows = count(tree.rows[node], "row")
    note = [tree.notes[node]] if node in tree.notes else []
    if tree.is_leaf[node]:
        return [prediction, f"leaf {tree.leaf_number[node]}, {rows}", *note]
    return [tree.schema.columns[tree.column[node]].name, rows, *note]


def _fills(tree: Tree, colours: Mapping[str, str] | None) -> list[str]:
    """Leaves are tinted by class, or by how high their mean is."""
    if tree.schema.classifies:
        palette = class_colours(tree.schema.classes, colours)
        tints = [palette[index] for index in tree.prediction.tolist()]
    else:
        means = tree.prediction[tree.leaves]
        tints = [LIGHT.shade((mean - means.min()) / (means.max() - means.min() or 1)) for mean in tree.prediction]
    return [mix(LIGHT.surface, tint, 0.4 * leaf) for tint, leaf in zip(tints, tree.is_leaf.tolist(), strict=True)]


def _label(*paragraphs: str) -> str:
    """Graphviz reads backslash escapes and HTML entities even in a quoted label."""
    wrapped = (
        textwrap.wrap(one_line(text), _LINE_LENGTH, max_lines=_MOST_LINES, placeholder=" …") for text in paragraphs
    )
    lines = [line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for own in wrapped for line in own]
    return '"' + "\\n".join(lines) + '"'
