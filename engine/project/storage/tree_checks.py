"""What must hold of a tree from a file before anything walks it. Kernels read its indices unchecked."""

from datetime import datetime

import numpy as np

from engine.data.schema import EPOCH, Kind
from engine.model.questions import STAY
from engine.model.tree import Stop, Tree
from engine.project.storage.archive import require
from engine.splits.criteria import CRITERIA

_FIRST_SECOND = (datetime.min - EPOCH).total_seconds()
_LAST_SECOND = (datetime.max.replace(microsecond=0) - EPOCH).total_seconds()
_STOPS = np.array(list(Stop))


def check_tree(tree: Tree) -> None:
    """The arrays' types and lengths are already known to be right."""
    _check_shape(tree)
    _check_keys(tree)
    _check_branches(tree)
    _check_numbers(tree)


def _check_shape(tree: Tree) -> None:
    born = np.cumsum(tree.n_children, dtype=np.int64)
    require((tree.n_children >= 0).all() and born[-1] == tree.n_nodes - 1, "a tree's nodes and branches do not add up")
    require((born[:-1] >= np.arange(1, tree.n_nodes)).all(), "a node comes before its parent")
    require(((tree.n_questions == 0) == tree.is_leaf).all(), "a leaf asks a question, or a split asks none")
    require(np.isin(tree.stop, _STOPS).all(), "a leaf has an unknown reason")
    require(tree.criterion in CRITERIA, "a tree has an unknown criterion")


def _check_keys(tree: Tree) -> None:
    questions, columns = tree.questions, tree.schema.columns
    require(((questions.columns >= 0) & (questions.columns < len(columns))).all(), "a split's column does not exist")
    keys, lengths, last = questions.keys, np.diff(questions.starts), questions.starts[1:] - 1
    is_last = np.zeros(len(keys), bool)
    is_last[last] = True
    require(((keys[:-1] < keys[1:]) | is_last[:-1]).all(), "a split's values are out of order")
    exact = np.repeat(questions.exact, lengths)
    is_open = is_last & ~exact
    require((keys[is_open] == np.inf).all() and np.isfinite(keys[~is_open]).all(), "a threshold is no number")
    require((keys[exact] % 1 == 0).all(), "a split names a level that does not exist")

    used, place = np.unique(questions.columns, return_inverse=True)
    kinds = [columns[index].kind for index in used]
    has_levels = np.array([columns[index].has_levels for index in used], bool)
    require(has_levels[place][questions.exact].all(), "a split lists levels of a column that has none")
    is_date = np.array([kind is Kind.DATE for kind in kinds], bool)
    n_levels = np.array([len(columns[index].levels) for index in used])
    low = np.select([has_levels, is_date], [0, _FIRST_SECOND], -np.inf)
    end = np.select([has_levels, is_date], [n_levels, _LAST_SECOND], np.inf)
    place = np.repeat(place, lengths)
    require(
        (is_open | ((keys >= low[place]) & (keys < end[place]))).all(), "a split's value is not one of its column's"
    )


def _check_branches(tree: Tree) -> None:
    questions, splits = tree.questions, ~tree.is_leaf
    lengths = np.diff(questions.starts)
    asker = np.repeat(np.arange(tree.n_nodes), tree.n_questions)
    node = np.repeat(asker, lengths)
    complaint = "a split leads to a branch that does not exist"
    require(((questions.branches >= 0) & (questions.branches < tree.n_children[node])).all(), complaint)
    require(((tree.missing >= STAY) & (tree.missing < tree.n_children))[splits].all(), complaint)

    is_own = np.repeat(np.arange(len(asker)) == tree.question_starts[asker], lengths)
    reached = np.zeros(tree.n_nodes, bool)
    reached[(tree.first_child[node] + questions.branches)[is_own]] = True
    reached[(tree.first_child + tree.missing)[splits & (tree.missing >= 0)]] = True
    require(reached[1:].all(), "no value leads to one of a split's branches")


def _check_numbers(tree: Tree) -> None:
    for amounts in (tree.counts, tree.weight, tree.missing_rows):
        require((np.isfinite(amounts) & (amounts >= 0)).all(), "a node's rows are negative, or no number")
    require(tree.rows[0] > 0 < tree.weight[0] and tree.weight[~tree.is_leaf].all(), "a node without rows is split")
    require(np.isfinite(tree.value).all() and (tree.variance >= 0).all(), "a node's prediction is no number")
    require(not (tree.log_p > 1e-9).any(), "a p-value is above 1")
    if tree.schema.classifies:
        are_shares = (tree.value >= 0).all() and (np.abs(tree.value.sum(axis=1) - 1) < 1e-6).all()
        require(are_shares, "a node's probabilities do not add up to 1")
