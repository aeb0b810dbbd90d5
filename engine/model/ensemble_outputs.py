"""The members' outputs for many rows: what `Tree.outputs` gives, sooner."""

from collections.abc import Collection, Sequence

import numpy as np

from engine.base.ragged import starts_of
from engine.base.views import Floats, Indices, Ints
from engine.data.schema import Schema
from engine.model.packed_kernel import CODES_IN_A_WORD, COMPILED, HIGHEST, LOWEST, PackedTree, add_rows
from engine.model.questions import SPREAD
from engine.model.sparse_tree import SparseTree, class_sums
from engine.model.tree import Tree

_FEWEST_ROWS = 100
_MOST_CODE_WORDS = 16


class Words:
    """Rows by 64-bit words, as a PackedTree tests them.

    A number is a word that sorts as it does. If any is missing it has two, with that lowest in one and highest in the
    other. A category has a bit for unseen values and then one for each level, and none is set where it is missing.
    """

    def __init__(self, schema: Schema, matrix: Floats, needed: Collection[int]) -> None:
        is_needed = np.zeros(len(schema.columns), bool)
        is_needed[list(needed)] = True
        n_words = np.array([len(it.levels) // CODES_IN_A_WORD + 1 if it.has_levels else 0 for it in schema.columns])
        self.n_code_words = np.where(is_needed & (n_words <= _MOST_CODE_WORDS), n_words, 0).astype(np.int32)
        coded, plain = np.flatnonzero(self.n_code_words), np.flatnonzero(is_needed & (self.n_code_words == 0))
        numbers = matrix.take(plain, axis=1) + 0.0  # turns -0.0 into 0.0
        is_missing = np.isnan(numbers)
        lacking = np.flatnonzero(is_missing.any(axis=0))
        code_starts = starts_of(self.n_code_words[coded]) + len(plain) + len(lacking)
        self.low_word = np.zeros(len(schema.columns), np.int32)
        self.low_word[plain], self.low_word[coded] = np.arange(len(plain)), code_starts[:-1]
        self.high_word = self.low_word.copy()
        self.high_word[plain[lacking]] = len(plain) + np.arange(len(lacking))

        self.words = np.zeros((len(matrix), max(code_starts[-1], 1)), np.int64)
        bits = numbers.view(np.int64)
        bits ^= (bits >> 63) & HIGHEST
        self.words[:, len(plain) : code_starts[0]] = np.where(is_missing[:, lacking], HIGHEST, bits[:, lacking])
        self.words[:, : len(plain)] = np.where(is_missing, LOWEST, bits) if len(lacking) else bits
        codes = matrix.take(coded, axis=1) + 1
        word, bit = np.divmod(np.fmax(codes, 0).astype(np.int32), np.int32(CODES_IN_A_WORD))
        np.put_along_axis(self.words, word + code_starts[:-1], (codes >= 0).astype(np.int64) << bit, axis=1)


class RowBlock:
    """Some rows, to be sent down one tree after another. Belongs to one thread."""

    def __init__(self, schema: Schema, matrix: Floats, needed: Collection[int]) -> None:
        """`needed` are the columns that the trees split on."""
        self._schema, self._matrix, self._needed = schema, matrix, needed
        self._packed: PackedTree | None = None

    def outputs(self, tree: Tree, smoothings: Sequence[bool] = (False,)) -> list[Floats]:
        """Plain or smoothed, for each of `smoothings`."""
        return self._outputs_at(tree, *self._ends(tree), smoothings)

    def add_outputs(self, tree: Tree, total: Floats) -> None:
        ends, spreading = self._ends(tree)
        if sums := class_sums(tree):  # a sparse tree spreads no rows
            entries, rows = sums.entries(ends)
            total[rows, sums.classes[entries]] += sums.weights[entries] / tree.weight[ends[rows]]
        elif len(spreading) or not COMPILED:
            total += self._outputs_at(tree, ends, spreading, (False,))[0]
        else:
            add_rows(np.ascontiguousarray(tree.value), ends, total)

    def _outputs_at(self, tree: Tree, ends: Ints, spreading: Indices, smoothings: Sequence[bool]) -> list[Floats]:
        plain = tree.value_at(ends) if isinstance(tree, SparseTree) else tree.value.take(ends, axis=0)
        outputs = [smoothed(plain, tree.rows[ends]) if smooths else plain for smooths in smoothings]
        for own, smooths in zip(outputs, smoothings, strict=True) if len(spreading) else ():
            own[spreading] = tree.outputs(self._matrix[spreading], smoothed(tree.value, tree.rows) if smooths else None)
        return outputs

    def _ends(self, tree: Tree) -> tuple[Ints, Indices]:
        """As `Tree.ends`, and the rows that are spread from there."""
        if COMPILED and len(self._matrix) >= _FEWEST_ROWS and tree.n_children[0] == 2:
            self._packed = self._packed or PackedTree(Words(self._schema, self._matrix, self._needed))
            ends, is_complete = self._packed.ends(tree)
            if is_complete:
                return ends, ends[:0]
            stalled = np.flatnonzero(tree.n_children[ends])
            ends[stalled] = tree.ends(self._matrix[stalled])
        else:
            ends = tree.ends(self._matrix)
        return ends, np.flatnonzero(tree.missing[ends] == SPREAD)


def smoothed(shares: Floats, n_rows: Floats) -> Floats:
    """Nodes' class shares as if each held one more row of every class."""
    return (shares * n_rows[:, None] + 1) / (n_rows[:, None] + shares.shape[1])
