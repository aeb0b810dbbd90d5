"""A tree in Graphviz's dot language."""

import textwrap
from collections.abc import Mapping, Sequence

from engine.base.wording import count, percent
from engine.drawing.colours import LIGHT, mix
from engine.drawing.style import one_line
from engine.drawing.tree.colouring import Colouring
from engine.model.conditions import branch_label
from engine.model.node_rates import node_rates, rated_classes
from engine.model.rules import indirect_text, prediction_text, why_predicted
from engine.model.tree import Tree

_LINE_LENGTH, _CAPTION_LENGTH = 32, 100
_MOST_LINES = 12  # Graphviz refuses a very long label
_MOST_VALUES = 20


def tree_dot(tree: Tree, colours: Mapping[str, str] | None = None, cautions: Sequence[str] = ()) -> str:
    """A split's box names its column, and each arrow carries its branch's test."""
    caption = _label(tree.schema.target.title, *cautions, width=_CAPTION_LENGTH)
    lines = [
        "digraph tree {",
        f'  graph [label={caption}, labelloc=t, fontname="Helvetica-Bold", ordering=out];',
        f'  node [shape=box, style="rounded,filled", color="{LIGHT.line}", fontname=Helvetica, fontsize=11, '
        'margin="0.15,0.08"];',
        f'  edge [color="{LIGHT.muted}", fontname=Helvetica, fontsize=10, arrowsize=0.7];',
    ]
    rated = rated_classes(tree).tolist()
    for node, fill in enumerate(_fills(tree, colours)):
        lines.append(f'  n{node} [label={_label(*_card(tree, node, rated[node]))}, fillcolor="{fill}"];')
    for node in range(1, tree.n_nodes):
        test = branch_label(tree, node, _MOST_VALUES)
        lines.append(f"  n{tree.parent[node]} -> n{node} [label={_label(test)}];")
    return "\n".join([*lines, "}\n"])


def _card(tree: Tree, node: int, rated: int) -> list[str]:
    rates, schema = node_rates(tree), tree.schema
    write = percent if schema.classifies else schema.target.amount
    rate = (
        f"{write(rates.rate[node])} {schema.classes[rated]}" if schema.classifies else f"mean {write(rates.rate[node])}"
    )
    if rates.is_small[node] and rates.low[node] <= rates.high[node]:
        rate += f" (small: {write(rates.low[node])} to {write(rates.high[node])})"
    rows, more = count(rates.rows[node], "row"), [indirect_text(tree, node), tree.notes.get(node, "")]
    if not tree.is_leaf[node]:
        return [schema.columns[tree.column[node]].title, f"{rows}, {rate}", *more]
    prediction, why = prediction_text(tree, node) * schema.classifies, why_predicted(tree, node)
    return [tree.name_of(node), prediction, rate, why, f"leaf {tree.leaf_number[node]}, {rows}", *more]


def _fills(tree: Tree, colours: Mapping[str, str] | None) -> list[str]:
    """Leaves are tinted as their cards are."""
    colouring = Colouring(tree, LIGHT, colours)
    return [mix(LIGHT.surface, colouring.colour(node), 0.4 * leaf) for node, leaf in enumerate(tree.is_leaf.tolist())]


def _label(*paragraphs: str, width: int = _LINE_LENGTH) -> str:
    """Graphviz reads backslash escapes and HTML entities even in a quoted label."""
    wrapped = (textwrap.wrap(one_line(text), width, max_lines=_MOST_LINES, placeholder=" …") for text in paragraphs)
    lines = [line.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for own in wrapped for line in own]
    return '"' + "\\n".join(lines) + '"'
