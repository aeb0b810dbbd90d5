"""One member's outputs for many rows: what `Tree.outputs` gives, sooner."""

from collections.abc import Sequence

import numpy as np

from engine.base.views import Floats
from engine.model.packed_kernel import COMPILED, PackedTree
from engine.model.tree import Tree

_FEWEST_ROWS = 1000
_NODES_PER_ROW = 10  # packing a larger tree takes longer than it saves


def tree_outputs(tree: Tree, matrix: Floats, values: Sequence[Floats]) -> list[Floats]:
    """For each of `values`, which stand in for the nodes' own."""
    is_worth_packing = COMPILED and len(matrix) >= max(_FEWEST_ROWS, tree.n_nodes / _NODES_PER_ROW)
    if is_worth_packing and tree.n_children[0] == 2:
        return packed_outputs(tree, matrix, values)
    return [tree.outputs(matrix, value) for value in values]


def packed_outputs(tree: Tree, matrix: Floats, values: Sequence[Floats]) -> list[Floats]:
    packed = PackedTree(tree)
    ends = packed.ends(matrix)
    outputs = [value.take(ends, axis=0) for value in values]
    if not packed.is_complete and len(stalled := np.flatnonzero(~tree.is_leaf[ends])):
        rest = matrix[stalled]
        for own, value in zip(outputs, values, strict=True):
            own[stalled] = tree.outputs(rest, value)
    return outputs
