"""New trees from parts of old ones."""

from dataclasses import replace

import numpy as np

from engine.base.ragged import ranges, starts_of
from engine.base.views import Flags, Indices, Ints
from engine.model.questions import STAY, Questions
from engine.model.tree import Stop, Tree

_MEASURES = ("counts", "weight", "value", "variance")
_OPTIONAL = ("observed", "effective_rows", "indirect_rows")
_SPLIT_FIELDS = ("n_children", "n_questions", "missing", "missing_rows", "gain", "log_p", "stop")


def reached(tree: Tree, splits: Flags, root: int = 0) -> Indices:
    """The nodes that remain, in order, when only those marked in `splits` keep their children."""
    return _level_order(tree.first_child, np.where(splits, tree.n_children, 0), root)


def collapsed(tree: Tree, splits: Flags, reason: Stop = Stop.PRUNED) -> Tree:
    """The tree in which only the nodes marked in `splits` still split."""
    cut = ~splits & ~tree.is_leaf
    if not cut.any():
        return tree
    as_leaf = {"n_children": 0, "missing": STAY, "missing_rows": 0, "gain": np.nan, "log_p": np.nan, "stop": reason}
    fields = {name: getattr(tree, name).copy() for name in _SPLIT_FIELDS}
    for name, value in {**as_leaf, "n_questions": 0}.items():
        fields[name][cut] = value
    fields |= {name: getattr(tree, name) for name in _MEASURES + _OPTIONAL if getattr(tree, name) is not None}
    return _taken(tree, fields, tree.questions, tree.question_starts, dict(tree.notes), reached(tree, splits))


def grafted(tree: Tree, node: int, scion: Tree) -> Tree:
    """The tree with `scion` in place of `node` and all below it. The node keeps its note."""
    fields = {name: np.concatenate([getattr(tree, name), getattr(scion, name)]) for name in _MEASURES + _SPLIT_FIELDS}
    if tree.observed is not None or scion.observed is not None:
        fields["observed"] = np.concatenate([it.value if it.observed is None else it.observed for it in (tree, scion)])
    first_child = np.concatenate([tree.first_child, scion.first_child + tree.n_nodes])
    first_child[node], fields["n_children"][node] = first_child[tree.n_nodes], scion.n_children[0]
    order = _level_order(first_child, fields["n_children"], 0)
    order[order == node] = tree.n_nodes
    notes = {**tree.notes, **{tree.n_nodes + at: note for at, note in scion.notes.items()}}
    if node in tree.notes:
        notes[tree.n_nodes] = tree.notes[node]
    questions = Questions.joined([tree.questions, scion.questions])
    tree = replace(tree, effective_rows=None, indirect_rows=None)  # they take a new census
    return _taken(tree, fields, questions, starts_of(fields["n_questions"]), notes, order)


def _level_order(first_child: Indices, n_children: Indices, root: int) -> Indices:
    levels: list[Indices] = [np.array([root])]
    while len(levels[-1]):
        levels.append(ranges(first_child[levels[-1]], n_children[levels[-1]]))
    return np.concatenate(levels)


def _taken(
    tree: Tree,
    fields: dict[str, np.ndarray],
    questions: Questions,
    question_starts: Ints,
    notes: dict[int, str],
    order: Indices,
) -> Tree:
    asked = questions.take(ranges(question_starts[order], fields["n_questions"][order]))
    noted = np.flatnonzero(np.isin(order, list(notes)))
    kept = {name: array[order] for name, array in fields.items()}
    return replace(tree, questions=asked, notes={int(at): notes[int(order[at])] for at in noted}, **kept)  # type: ignore[arg-type]
