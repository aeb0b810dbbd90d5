"""A card in full sentences, for tooltips and screen readers; and finding cards by their words."""

import math

import numpy as np

from engine.base.views import Flags, Ints
from engine.base.wording import count, listing, percent, quoted
from engine.drawing.tree.cards import Role, mean_and_spread
from engine.drawing.tree.layout import Layout
from engine.model.conditions import describe, describe_test, path_conditions, question_condition
from engine.model.questions import SPREAD
from engine.model.tree import STOP_REASONS, Stop, Tree

_MOST_CLASSES = 5
_MOST_VALUES = 20


def describe_item(layout: Layout, item: int) -> str:
    tree, node = layout.deck.tree, layout.nodes[item]
    if layout.roles[item] is not Role.NODE:
        return f"{layout.cards[item].heading[0][0].text}: click to unfold."
    lines = [rule_text(tree, node), "", count(tree.rows[node], "row")]
    if tree.schema.classifies:
        counts = tree.counts[node]
        commonest = [place for place in np.argsort(-counts, kind="stable")[:_MOST_CLASSES] if counts[place] > 0]
        lines += [f"{tree.schema.classes[place]}: {percent(counts[place] / tree.rows[node])}" for place in commonest]
    else:
        lines.append("Mean " + " ".join(mean_and_spread(tree.value[node, 0], math.sqrt(max(tree.variance[node], 0)))))
    return "\n".join([*lines, tree.notes.get(node, "")]).strip()


def rule_text(tree: Tree, node: int) -> str:
    """One condition to a line."""
    conditions = [describe(condition, tree.schema, _MOST_VALUES) for condition in path_conditions(tree, node)]
    return "\nand ".join(conditions) or "All rows"


def about_split(tree: Tree, node: int) -> str:
    """Why a leaf stopped; or what the node splits on, and where missing values go."""
    if tree.is_leaf[node]:
        return STOP_REASONS[Stop(tree.stop[node])]
    split, columns = tree.split(node), tree.schema.columns
    sentence = f"It splits on {columns[split.column].name}."
    if not tree.missing_rows[node]:
        return sentence
    if surrogates := [columns[question.column].name for question in split.questions[1:]]:
        way = f"go by {listing(surrogates, 'or', 2)}"
    elif split.missing < 0:
        way = "are shared among the branches" if split.missing == SPREAD else "stay here"
    else:
        condition = question_condition(split.questions[0], split.missing)
        joins = f"take the branch {quoted(describe_test(condition, columns[split.column], 3))}"
        way = "have a branch of their own" if condition.only_missing else joins
    return f"{sentence} Missing values ({count(tree.missing_rows[node], 'row')}) {way}."


def find_nodes(tree: Tree, query: str) -> list[int]:
    """Top first, the nodes that have every word of `query` in their column, values, note or leaf's prediction.

    "leaf 7" finds that leaf.
    """
    words = query.casefold().split()
    if len(words) == 2 and words[0] == "leaf" and words[1].isdecimal() and 0 < int(words[1][:12]) <= tree.n_leaves:
        return [int(tree.leaves[int(words[1][:12]) - 1])]
    if not words:
        return []
    return np.flatnonzero(np.logical_and.reduce([_mentions(tree, word) for word in words])).tolist()


def find_leaves(tree: Tree, query: str) -> Ints:
    """Left to right, the leaves whose rule, prediction or notes on the way have every word of `query`."""
    kept = np.ones(tree.n_nodes, bool)
    for word in query.casefold().split():
        found = _mentions(tree, word)
        for level in tree.levels[1:]:
            found[level] |= found[tree.parent[level]]
        kept &= found
    return tree.leaves[kept[tree.leaves]]


def _mentions(tree: Tree, word: str) -> Flags:
    """Matches the few names and labels, not the text of every card, so that it is quick in any tree."""
    schema, questions = tree.schema, tree.questions
    found = np.zeros(tree.n_nodes, bool)
    named = np.array([word in column.name.casefold() for column in schema.columns])
    found[1:] = named[tree.column[tree.parent[1:]]]
    if schema.classifies:
        found |= (
            tree.is_leaf & np.array([word in label.casefold() for label in schema.classes])[tree.prediction.astype(int)]
        )
    for node, note in tree.notes.items():
        found[node] |= word in note.casefold()
    splitting = np.flatnonzero(~tree.is_leaf)
    node_of_question = np.full(len(questions), -1)
    node_of_question[tree.question_starts[splitting]] = splitting
    node_of_key = np.repeat(node_of_question, np.diff(questions.starts))
    for index in tree.needed_columns:
        column = schema.columns[index]
        if not column.has_levels and not any(letter.isdigit() for letter in word):
            continue
        own = np.flatnonzero((node_of_key >= 0) & (tree.column[node_of_key] == index) & np.isfinite(questions.keys))
        keys = [key for key in np.unique(questions.keys[own]).tolist() if word in column.text(key).casefold()]
        own = own[np.isin(questions.keys[own], keys)]
        found[tree.first_child[node_of_key[own]] + questions.branches[own]] = True
        if not column.has_levels:  # a threshold is on the card above it too
            found[tree.first_child[node_of_key[own]] + questions.branches[own + 1]] = True
    return found
