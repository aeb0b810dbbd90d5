# cython: infer_types=True
"""The nodes of a tree while it grows depth first, and their arrays in a Tree's order once it has."""

from typing import Any

import cython
import numpy as np

from engine.base.buffers import TOO_MANY_NODES, enlarged
from engine.base.memory import require_memory
from engine.model.questions import STAY, Questions
from engine.model.sparse_tree import ClassSums
from engine.splits.params import HEAVIEST

if not cython.compiled:
    from engine.base.views import FloatGrid, Floats, Index, IntGrid, Ints
    from engine.splits.items_kernel import Items
    from engine.splits.question_kernel import QuestionWriter
    from engine.splits.scorer_kernel import Scorer

_STAY = cython.declare(cython.int, STAY)
_HEAVIEST = cython.declare(cython.int, HEAVIEST)
_NAN = cython.declare(cython.double, np.nan)
_INTS = ("n_children", "n_questions", "missing", "stop")
_FLOATS = ("weight", "variance", "missing_rows", "gain", "log_p")


class Nodes:
    """Nodes are numbered as they are made, siblings together. A node has sums only for the classes that it holds."""

    def __init__(self, items: Items, scorer: Scorer, writer: QuestionWriter) -> None:
        self.items, self.scorer, self.writer = items, scorer, writer
        self.take(np.empty((2, 12), np.int32).T, np.empty((2, 5)).T, 1024)
        self.classes, self.class_weights, self.class_sizes = np.empty(1024, np.int32), np.empty(1024), np.empty(1024)

    def take(self, ints: Any, floats: Any, length: int) -> None:
        """Move to arrays of at least that length. A node's fields lie together, as `write` reads them out of order."""
        self.ints, self.floats = enlarged(length, ints, floats)
        self.n_children, self.n_questions, self.missing, self.stop = self.ints[:4]
        self.start, self.n_items, self.depth, self.after, self.first_child = self.ints[4:9]
        self.first_question, self.first_sum, self.n_sums = self.ints[9:]
        self.weight, self.variance, self.missing_rows, self.gain, self.log_p = self.floats

    def begin(self, n_items: Index) -> None:
        self.n_nodes, self.sums_used, self.writer.n_questions = 1, 0, 0
        self.start[0], self.n_items[0], self.depth[0], self.after[0] = 0, n_items, 0, -1

    def enlarge(self, n_nodes: Index, n_sums: Index) -> cython.int:
        with cython.gil:
            if n_nodes > self.start.shape[0]:
                self.take(self.ints, self.floats, n_nodes)
            if n_sums > self.classes.shape[0]:
                arrays = enlarged(n_sums, self.classes, self.class_weights, self.class_sizes)
                self.classes, self.class_weights, self.class_sizes = arrays
        return 0

    def open(self, node: Index) -> cython.int:
        """Sum the node's items, and note it as a leaf. For a numeric target, its one class's weight is the mean."""
        self.items.open(self.start[node], self.n_items[node])
        first, n_sums = self.sums_used, self.scorer.n_sums
        if first + n_sums > self.classes.shape[0]:
            self.enlarge(0, first + n_sums)
        for label in range(n_sums):
            self.classes[first + label] = self.items.classes[label]
            self.class_weights[first + label] = self.items.class_weights[label]
            self.class_sizes[first + label] = self.items.class_sizes[label]
        self.first_sum[node], self.n_sums[node], self.sums_used = first, n_sums, first + n_sums
        self.weight[node] = self.items.weight
        self.variance[node] = self.scorer.scatter / self.items.weight * self.items.unit * self.items.unit
        self.n_children[node], self.n_questions[node], self.missing[node], self.missing_rows[node] = 0, 0, _STAY, 0.0
        self.gain[node] = self.log_p[node] = _NAN
        self.first_question[node] = self.writer.n_questions
        return 0

    def add_children(self, node: Index, n_children: Index) -> cython.int:
        """Their items were just divided. The last child's lie on top, so it is opened first, and the others `after`."""
        first = self.n_nodes
        if first + n_children > self.start.shape[0]:
            self.enlarge(first + n_children, 0)
        self.first_child[node], self.n_children[node], self.n_nodes = first, n_children, first + n_children
        self.n_questions[node] = self.writer.n_questions - self.first_question[node]
        for branch in range(n_children):
            child, start = first + branch, self.items.child_starts[branch]
            self.start[child], self.n_items[child] = start, self.items.child_starts[branch + 1] - start
            self.depth[child], self.after[child] = self.depth[node] + 1, child - 1 if branch else self.after[node]
        return 0

    def arrays(self, is_sparse: bool) -> dict[str, Any]:
        """A Tree's fields, or a SparseTree's. `order` then holds the number that each of those nodes had here."""
        n_nodes, n_questions, n_classes = (
            self.n_nodes,
            self.writer.n_questions,
            0 if is_sparse else self.items.classes.shape[0],
        )
        require_memory(16 * n_nodes * n_classes, TOO_MANY_NODES)
        ints, floats = np.empty((len(_INTS), n_nodes), np.int32), np.empty((len(_FLOATS), n_nodes))
        counts, value = np.empty((n_nodes, n_classes)), np.empty((n_nodes, n_classes))
        asked, n_keys = np.empty((3, n_questions + 1), np.int32), self.writer.starts[n_questions]
        self.order = np.empty(n_nodes, np.int32)
        keys, branches = np.empty(n_keys), np.empty(n_keys, np.int32)
        self.write(ints, floats, counts, value, asked, keys, branches)
        questions = Questions(asked[0, :-1], asked[1, :-1].astype(bool), asked[2], keys, branches)
        fields = dict(zip(_INTS + _FLOATS, (*ints, *floats), strict=True))
        if is_sparse:
            order, used = np.asarray(self.order), np.arange(self.sums_used)
            classes, sizes = np.take(self.classes, used), np.take(self.class_sizes, used)
            firsts, lengths = np.take(self.first_sum, order), np.take(self.n_sums, order)
            sums = ClassSums(firsts, lengths, classes, sizes, np.take(self.class_weights, used))
            return fields | {"sums": sums, "questions": questions}
        return fields | {"counts": counts, "value": value, "questions": questions}

    def write(
        self,
        ints: IntGrid,
        floats: FloatGrid,
        counts: FloatGrid,
        value: FloatGrid,
        asked: IntGrid,
        keys: Floats,
        branches: Ints,
    ) -> None:
        n_placed: Index = 1
        n_asked: Index = 0
        n_keys: Index = 0
        with cython.nogil:
            self.order[0] = asked[2, 0] = 0
            for place in range(self.n_nodes):
                node = self.order[place]
                for branch in range(self.n_children[node]):
                    self.order[n_placed] = self.first_child[node] + branch
                    n_placed += 1
                ints[0, place], ints[1, place] = self.n_children[node], self.n_questions[node]
                ints[2, place], ints[3, place] = self.settled_missing(node), self.stop[node]
                floats[0, place], floats[1, place] = self.weight[node], self.variance[node]
                floats[2, place], floats[3, place] = self.missing_rows[node], self.gain[node]
                floats[4, place] = self.log_p[node]
                whole = self.weight[node] if self.scorer.classifies else 1.0
                first = self.first_sum[node]
                for label in range(counts.shape[1]):
                    counts[place, label] = value[place, label] = 0
                for at in range(first, first + self.n_sums[node] if counts.shape[1] else first):
                    counts[place, self.classes[at]] = self.class_sizes[at]
                    value[place, self.classes[at]] = self.class_weights[at] / whole
                for question in range(self.first_question[node], self.first_question[node] + self.n_questions[node]):
                    for key in range(self.writer.starts[question], self.writer.starts[question + 1]):
                        keys[n_keys], branches[n_keys] = self.writer.keys[key], self.writer.branches[key]
                        n_keys += 1
                    asked[0, n_asked], asked[1, n_asked] = self.writer.columns[question], self.writer.exact[question]
                    n_asked += 1
                    asked[2, n_asked] = n_keys

    def settled_missing(self, node: Index) -> Index:
        if self.missing[node] != _HEAVIEST:
            return self.missing[node]
        first = heaviest = self.first_child[node]
        for child in range(first + 1, first + self.n_children[node]):
            if self.weight[child] > self.weight[heaviest] * (1 + 1e-12):
                heaviest = child
        return heaviest - first
