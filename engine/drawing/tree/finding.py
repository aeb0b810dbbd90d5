"""Finding cards and rules by their words."""

import numpy as np

from engine.base.views import Flags, Ints
from engine.data.schema import Column
from engine.model.phrases import interval_phrase
from engine.model.tree import Tree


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
    named = np.array([word in f"{column.name} {column.title}".casefold() for column in schema.columns])
    found[1:] = named[tree.column[tree.parent[1:]]]
    if schema.classifies:
        found |= (
            tree.is_leaf & np.array([word in label.casefold() for label in schema.classes])[tree.prediction.astype(int)]
        )
    for node, note in tree.notes.items():
        found[node] |= word in note.casefold()
    for trail, name in tree.names.items():
        named_node = tree.node_at([branch for _, branch in trail])
        if named_node is not None and tree.trail(named_node) == trail:
            found[named_node] |= word in name.casefold()
    splitting = np.flatnonzero(~tree.is_leaf)
    node_of_question = np.full(len(questions), -1)
    node_of_question[tree.question_starts[splitting]] = splitting
    node_of_key = np.repeat(node_of_question, np.diff(questions.starts))
    for index in tree.needed_columns:
        column = schema.columns[index]
        if not column.has_levels and not any(letter.isdigit() for letter in word):
            continue
        own = np.flatnonzero((node_of_key >= 0) & (tree.column[node_of_key] == index) & np.isfinite(questions.keys))
        # A threshold is on the cards of both its sides, in words that may differ.
        for side in range(1 if column.has_levels else 2):
            keys = [key for key in np.unique(questions.keys[own]).tolist() if word in _shown(column, key, side)]
            places = own[np.isin(questions.keys[own], keys)]
            found[tree.first_child[node_of_key[places]] + questions.branches[places + side]] = True
    return found


def _shown(column: Column, key: float, side: int) -> str:
    if column.has_levels:
        return column.text(key).casefold()
    return (interval_phrase(column, key, np.inf) if side else interval_phrase(column, -np.inf, key)).casefold()
