"""Finds a node's best split in its histogram, for gradient boosting. Bin 0 holds the missing values."""

import cython
import numpy as np

from engine.learn.ensembles.bins import BINS, EMPTY

if not cython.compiled:
    from engine.base.views import Bytes, Longs
    from engine.learn.ensembles.histogram_builder_kernel import HistogramBuilder

COMPILED = cython.compiled
_BINS = cython.declare(cython.Py_ssize_t, BINS)
_EMPTY = cython.declare(cython.int, EMPTY)


class BinSearch:
    """After `start` and any number of `search` calls, the attributes describe the best split so far."""

    def __init__(
        self, builder: HistogramBuilder, min_leaf: int, ridge: float, level_prior: float, level_charge: float
    ) -> None:
        self.builder = builder
        self.min_count = max(int(np.ceil(min_leaf / builder.count_unit)), 1)
        self.ridge = ridge
        self.level_prior = level_prior
        self.level_charge = level_charge
        self.sequence = np.empty(_BINS, np.int32)
        self.keys = np.empty(_BINS)

    def start(self, gradient: cython.longlong, word: cython.longlong, noise: cython.double) -> None:
        """`noise` is what a split that means nothing gains on average."""
        self.gradient = gradient
        self.word = word
        self.noise = noise
        # A merit is twice the fall in loss from the best step for some rows.
        total: cython.double = self.builder.gradient(gradient)
        self.unsplit = total * total / (self.builder.hessian(word) + self.ridge)
        self.gain = 1e-9 * self.unsplit + 1e-14

    def search(self, cells: Longs, at: cython.Py_ssize_t, n_bins: cython.Py_ssize_t, nominal: cython.bint) -> bool:
        """Whether the strip whose cells start `at` a place has a better split."""
        self.found = False
        length: cython.Py_ssize_t = self.line_up(cells, at, n_bins, nominal)
        charge: cython.double = self.level_charge * self.noise * max(length - 2, 0) if nominal else 0.0
        self.scan(cells, at, length, charge, False)
        if self.rest_word != 0:
            self.scan(cells, at, length, charge, True)
        return self.found

    def line_up(
        self, cells: Longs, at: cython.Py_ssize_t, n_bins: cython.Py_ssize_t, nominal: cython.bint
    ) -> cython.Py_ssize_t:
        """Put the bins that hold values in `sequence`, in the order to cut. Bin 0, the rest, may go either way."""
        length: cython.Py_ssize_t = 0
        bin_: cython.Py_ssize_t
        self.rest_gradient, self.rest_word = cells[at], cells[at + 1]
        if not nominal:
            for bin_ in range(1, n_bins):
                self.sequence[length] = bin_
                length += cells[at + 2 * bin_ + 1] != 0
            return length
        mean: cython.double = self.builder.gradient(self.gradient) / self.builder.hessian(self.word)
        for bin_ in range(1, n_bins):
            gradient: cython.longlong = cells[at + 2 * bin_]
            word: cython.longlong = cells[at + 2 * bin_ + 1]
            if word == 0:
                continue
            hessian: cython.double = self.builder.hessian(word)
            key: cython.double = (self.builder.gradient(gradient) - mean * hessian) / (hessian + self.level_prior)
            place: cython.Py_ssize_t = length
            while place > 0 and self.keys[place - 1] > key:
                self.keys[place], self.sequence[place] = self.keys[place - 1], self.sequence[place - 1]
                place -= 1
            self.keys[place], self.sequence[place] = key, bin_
            length += 1
        return length

    def scan(
        self,
        cells: Longs,
        at: cython.Py_ssize_t,
        length: cython.Py_ssize_t,
        charge: cython.double,
        rest_goes_left: cython.bint,
    ) -> None:
        gradient: cython.longlong = self.rest_gradient if rest_goes_left else 0
        word: cython.longlong = self.rest_word if rest_goes_left else 0
        to_beat: cython.double = self.gain + self.unsplit + charge
        place: cython.Py_ssize_t
        # The builder's own conversions would be calls into another module, which cost more than this whole loop.
        gradient_unit: cython.double = self.builder.gradient_unit
        hessian_unit: cython.double = self.builder.hessian_unit
        count_bits: cython.int = self.builder.count_bits
        for place in range(length):
            gradient += cells[at + 2 * self.sequence[place]]
            word += cells[at + 2 * self.sequence[place] + 1]
            left: cython.double = gradient * gradient_unit
            right: cython.double = (self.gradient - gradient) * gradient_unit
            left_weight: cython.double = (word >> count_bits) * hessian_unit + self.ridge
            right_weight: cython.double = ((self.word - word) >> count_bits) * hessian_unit + self.ridge
            # The two merits over one denominator: most cuts are then turned down without a division.
            merits: cython.double = left * left * right_weight + right * right * left_weight
            if merits <= to_beat * left_weight * right_weight:
                continue
            if min(word & self.builder.count_mask, (self.word - word) & self.builder.count_mask) >= self.min_count:
                to_beat = merits / (left_weight * right_weight)
                self.gain = to_beat - self.unsplit - charge
                self.last_left, self.rest_is_left = place, rest_goes_left
                self.left_gradient, self.left_word = gradient, word
                self.found = True

    def mark_sides(
        self,
        cells: Longs,
        at: cython.Py_ssize_t,
        n_bins: cython.Py_ssize_t,
        nominal: cython.bint,
        sides: Bytes,
        sides_at: cython.Py_ssize_t,
    ) -> None:
        """Write each bin's side of the best split, which is in this strip: 0 or 1, plus `EMPTY` for unseen levels."""
        length: cython.Py_ssize_t = self.line_up(cells, at, n_bins, nominal)
        rest_side: cython.int = 0 if self.rest_is_left else 1
        if self.rest_word == 0:
            rest_side = 0 if 2 * self.builder.count(self.left_word) >= self.builder.count(self.word) else 1
        place: cython.Py_ssize_t
        sides[sides_at] = rest_side
        if nominal:
            for place in range(1, n_bins):
                sides[sides_at + place] = rest_side + (_EMPTY if cells[at + 2 * place + 1] == 0 else 0)
            for place in range(length):
                sides[sides_at + self.sequence[place]] = 1 if place > self.last_left else 0
            return
        last_bin: cython.Py_ssize_t = n_bins - 1
        if self.last_left < length - 1:  # the middle of the gap between the bins that this node has rows in
            last_bin = (self.sequence[self.last_left] + self.sequence[self.last_left + 1] - 1) // 2
        for place in range(1, n_bins):
            sides[sides_at + place] = 1 if place > last_bin else 0
