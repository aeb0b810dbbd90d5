"""A tree and its cards in full sentences."""

import math
from functools import partial

import numpy as np

from engine.base.views import Floats
from engine.base.wording import count, listing, percent, quoted
from engine.drawing.lettering import short_name
from engine.drawing.tree.cards import CardRole, mean_and_spread, mean_text
from engine.drawing.tree.layout import Layout
from engine.evaluate.validation import Validation
from engine.model.conditions import branch_label, clauses, path_conditions, question_condition
from engine.model.node_rates import node_rates, own_values, rated_classes
from engine.model.questions import SPREAD
from engine.model.rules import indirect_text
from engine.model.tree import STOP_REASONS, Stop, Tree

_MOST_CLASSES = 5
_MOST_VALUES = 20
_LONGEST_NAME = 160.0


def describe_item(layout: Layout, item: int) -> str:
    tree, node = layout.card_cache.tree, layout.nodes[item]
    if layout.roles[item] is not CardRole.NODE:
        return f"{layout.cards[item].heading[0][0].text}: click to unfold."
    rates, schema = node_rates(tree, layout.card_cache.rated), tree.schema
    indirect, write = indirect_text(tree, node), percent if schema.classifies else partial(mean_text, tree, node)
    lines = [
        tree.name_of(node),
        rule_text(tree, node),
        "",
        count(tree.rows[node], "row") + f", including {indirect}" * bool(indirect),
    ]
    if schema.classifies:
        shares, rated = own_values(tree)[node], rated_classes(tree, layout.card_cache.rated)[node]
        commonest = [place for place in np.argsort(-shares, kind="stable")[:_MOST_CLASSES] if shares[place] > 0]
        lines += [f"{schema.classes[place]}: {percent(shares[place])}" for place in commonest]
        of = f" of {schema.classes[rated]}"
    else:
        lines.append("Mean " + " ".join(mean_and_spread(tree, node)))
        of = ""
    if not math.isnan(rates.low[node]):
        lines.append(f"95% range{of}: {write(rates.low[node])} to {write(rates.high[node])}")
    return "\n".join([*lines, tree.notes.get(node, "")]).strip()


def rule_text(tree: Tree, node: int) -> str:
    """One condition to a line."""
    return "\nand ".join(clauses(path_conditions(tree, node), tree.schema, _MOST_VALUES)) or "All rows"


def explained(tree: Tree) -> Floats:
    """Each node's share of the variation that the tree explains: how far its rows' outcome lies from its parent's."""
    steps = np.zeros_like(tree.value)
    steps[1:] = tree.value[1:] - tree.value[tree.parent[1:]]
    moved = tree.weight * ((steps / (np.abs(steps).max() or 1.0)) ** 2).sum(axis=1)
    return moved / (moved.sum() or 1.0)


def strongest_predictors(tree: Tree, validation: Validation | None) -> str:
    """A sentence naming the columns that lead the Importance chart. Empty until the tree is tested on unseen rows."""
    titles = {it.name: it.title for column in tree.schema.columns for it in (*column.inputs, column)}
    leading = [titles.get(name, name) for name in (validation.strongest if validation else ())]
    names = [short_name(title, list(titles.values()), _LONGEST_NAME) for title in leading]
    return f"Strongest predictor{'s' if names[1:] else ''}: {listing(names)}." if names else ""


def about_split(tree: Tree, node: int) -> str:
    """Why a leaf stopped; or what the node splits on, and where missing values go."""
    if tree.is_leaf[node]:
        return STOP_REASONS[Stop(tree.stop[node])]
    split, columns = tree.split(node), tree.schema.columns
    sentence = f"It splits on {columns[split.column].title}."
    if not tree.missing_rows[node]:
        return sentence
    if surrogates := [columns[question.column].title for question in split.questions[1:]]:
        way = f"go by {listing(surrogates, 'or', 2)}"
    elif split.missing < 0:
        way = "are shared among the branches" if split.missing == SPREAD else "stay here"
    else:
        condition = question_condition(split.questions[0], split.missing)
        joins = f"take the branch {quoted(branch_label(tree, int(tree.first_child[node]) + split.missing, 3))}"
        way = "have a branch of their own" if condition.only_missing else joins
    return f"{sentence} Missing values ({count(tree.missing_rows[node], 'row')}) {way}."
