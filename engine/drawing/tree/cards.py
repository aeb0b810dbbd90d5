"""What each card says, wrapped and measured. Colour comes later, so a change of theme moves nothing."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats
from engine.base.wording import count, percent, rounded_number
from engine.drawing.lettering import text_width, widest_word, wrap
from engine.drawing.tree.folding import heaviest_first
from engine.model.conditions import branch_condition, describe_test
from engine.model.tree import Tree

LINE = 11.0
PAD_X, PAD_Y = 6.0, 4.5
BAR = 4.5
PART_GAP = 2.5
NOTE_INDENT = 5.0
STUB_HEIGHT = 14.0
_NARROWEST = 56.0
_WIDEST_WORD = 170.0
_WORD_GAP = 3.0
_COLUMN_GAP = 8.0
_MOST_SET_ALIKE = 8
"""So many siblings have their headings all on one line, or all on more."""
_STRETCH = 22.0
"""How much wider a card may get to keep a name whole, or a figure beside its class."""


class CardRole(IntEnum):
    NODE = 0
    LEAVES = 1
    """The stub that stands for everything below a folded node."""
    BRANCHES = 2
    """The card that stands for the lighter branches of a wide split."""


class Ink(IntEnum):
    PLAIN = 0
    STRONG = 1
    OUTCOME = 2
    MUTED = 3
    NOTE = 4

    @property
    def bold(self) -> bool:
        return self in (Ink.STRONG, Ink.OUTCOME)


class Words(NamedTuple):
    text: str
    ink: Ink
    x: float | None = 0.0
    """From the left padding; None sets them against the right."""


Line = tuple[Words, ...]


@dataclass(frozen=True, slots=True)
class Card:
    heading: tuple[Line, ...]
    """Set from the top."""
    figures: tuple[Line, ...]
    """Set above the bar, which is at the bottom."""
    width: float
    height: float
    counts: Floats | None = None
    """None on a stub, which has no bar."""
    mean: float = 0.0
    spread: float = 0.0
    abridged: bool = False
    """Whether some of its words had to go."""

    @property
    def rows(self) -> float:
        return 0.0 if self.counts is None else float(self.counts.sum())


@dataclass(frozen=True)
class CardStyle:
    width: float = 96.0
    """Text wraps at this width. A card is narrower if it can be, and wider only for a long word."""
    rate_of: int | None = None
    """The class whose rate is shown, in place of the prediction."""
    page_links: bool = False
    """Whether stubs leave room for a page number."""


def page_link(page: int) -> str:
    return f"page {page}"


class CardCache:
    """A tree's cards, made when first asked for: a huge tree costs only what is shown of it."""

    def __init__(self, tree: Tree, style: CardStyle) -> None:
        self.tree = tree
        self.style = style
        self._cards: dict[int, Card] = {}
        self._conditions: dict[int, tuple[list[str], list[str], bool]] = {}
        self._one_liners: dict[int, bool] = {}
        self._link_room = _COLUMN_GAP / 2 + text_width(page_link(88)) if style.page_links else 0.0

    def node(self, node: int) -> Card:
        if node not in self._cards:
            self._cards[node] = self._node_card(node)
        return self._cards[node]

    def leaves_stub(self, node: int) -> Card:
        text = "+" + count(int(self.tree.leaves_below[node]), "leaf", "leaves")
        return Card(((Words(text, Ink.MUTED),),), (), text_width(text) + self._link_room + 2 * PAD_X, STUB_HEIGHT)

    def branches_stub(self, node: int, others: Collection[int]) -> Card:
        """The card for all the children of `node` but `others`."""
        tree, children = self.tree, self.tree.children(node)
        hidden = np.delete(np.arange(children.start, children.stop), [other - children.start for other in others])
        counts, means, weights = tree.counts[hidden].sum(axis=0), tree.value[hidden, 0], tree.weight[hidden]
        mean = float(np.average(means, weights=weights))
        spread = math.sqrt(np.average(tree.variance[hidden] + (means - mean) ** 2, weights=weights))
        title, rows = "+" + count(len(hidden), "branch", "branches"), self._rows_text(float(counts.sum()))
        width = max(text_width(title, bold=True) + self._link_room, text_width(rows)) + 2 * PAD_X
        heading, figures = ((Words(title, Ink.STRONG),),), ((Words(rows, Ink.MUTED),),)
        return Card(heading, figures, width, _height(2), counts, mean, spread)

    def _node_card(self, node: int) -> Card:
        tree = self.tree
        heading, abridged = self._heading(node)
        if note := tree.notes.get(node):
            heading += [(Words(line, Ink.NOTE, NOTE_INDENT),) for line in self._wrap(note, False, 6, NOTE_INDENT)]
        figures = self._figures(node)
        width = max(_NARROWEST, *map(_line_width, heading + figures)) + 2 * PAD_X
        height = _height(len(heading) + len(figures))
        mean, spread = float(tree.value[node, 0]), math.sqrt(max(tree.variance[node], 0.0))
        return Card(tuple(heading), tuple(figures), width, height, tree.counts[node], mean, spread, abridged)

    def _heading(self, node: int) -> tuple[list[Line], bool]:
        if not node:
            return [(Words("All rows", Ink.STRONG),)], False
        name, test, abridged = self._condition(node)
        if self._fits_one_line(node) and self._children_fit_one_line(int(self.tree.parent[node])):
            return [(Words(name[0], Ink.PLAIN), Words(test[0], Ink.STRONG, text_width(name[0]) + _WORD_GAP))], abridged
        return [*((Words(line, Ink.PLAIN),) for line in name), *((Words(line, Ink.STRONG),) for line in test)], abridged

    def _children_fit_one_line(self, parent: int) -> bool:
        if parent not in self._one_liners:
            heaviest = heaviest_first(self.tree, parent, frozenset())[:_MOST_SET_ALIKE]
            self._one_liners[parent] = all(map(self._fits_one_line, heaviest))
        return self._one_liners[parent]

    def _fits_one_line(self, node: int) -> bool:
        name, test, _ = self._condition(node)
        width = text_width(name[0]) + _WORD_GAP + text_width(test[0], bold=True)
        return len(name) == len(test) == 1 and width <= self.style.width

    def _condition(self, node: int) -> tuple[list[str], list[str], bool]:
        """The lines of the column's name, those of the test, and whether words had to go."""
        if node not in self._conditions:
            condition = branch_condition(self.tree, node)
            column, n_values = self.tree.schema.columns[condition.column], len(condition.codes or ())
            is_snug = text_width(column.name[:200]) <= self.style.width + _STRETCH
            name = self._wrap(column.name, False, 4, -_STRETCH if is_snug else 0)
            for most_values in (12, 8, 6, 5, 4, 3, 2, 1):
                test = self._wrap(describe_test(condition, column, most_values), True, 6)
                if len(test) <= 4 or n_values <= 2:
                    break
            abridged = n_values > most_values + 1 or name[-1].endswith("…") or test[-1].endswith("…")
            self._conditions[node] = name, test, abridged
        return self._conditions[node]

    def _figures(self, node: int) -> list[Line]:
        outcome, detail = self._outcome(node)
        lines: list[Line] = [(Words(line, Ink.OUTCOME),) for line in self._wrap(outcome, True, 3)]
        after_outcome = _line_width(lines[-1]) + _WORD_GAP
        if after_outcome + text_width(detail) <= self.style.width + _STRETCH:
            lines[-1] += (Words(detail, Ink.PLAIN, after_outcome),)
        else:
            lines += [(Words(line, Ink.PLAIN),) for line in self._wrap(detail, False, 3)]
        rows = self._rows_text(float(self.tree.rows[node]))
        if self._figures_share_a_line:
            lines[-1] += (Words(rows, Ink.MUTED, None),)
        else:
            lines.append((Words(rows, Ink.MUTED),))
        return lines

    @cached_property
    def _figures_share_a_line(self) -> bool:
        """Settled for the whole tree, so that a figure is in the same place on every card."""
        outcome, detail = self._outcome(0)
        words = self.tree.schema.classes if self.style.rate_of is None else ()
        widest = max(text_width(text[:200], bold=True) for text in [outcome, *words]) + _WORD_GAP + text_width(detail)
        return widest + _COLUMN_GAP + text_width(self._rows_text(float(self.tree.rows[0]))) <= self.style.width + 6

    def _outcome(self, node: int) -> tuple[str, str]:
        tree = self.tree
        if not tree.schema.classifies:
            return mean_and_spread(float(tree.value[node, 0]), math.sqrt(max(tree.variance[node], 0.0)))
        shown = int(tree.prediction[node]) if self.style.rate_of is None else self.style.rate_of
        label, rate = tree.schema.classes[shown], percent(float(tree.counts[node, shown] / (tree.rows[node] or 1)))
        if self.style.rate_of is not None:
            return rate, f"are {label}" if self._has_numbered_classes else label
        return label, f"({rate})" if self._has_numbered_classes else rate

    @cached_property
    def _has_numbered_classes(self) -> bool:
        """Class 1 beside 97% would read as 197%."""
        end = slice(-1, None) if self.style.rate_of is None else slice(1)
        return any(label[end].isdigit() for label in self.tree.schema.classes)

    def _rows_text(self, rows: float) -> str:
        # Parts of rows, which spreading leaves behind, matter only in the smallest nodes.
        return f"{count(round(rows) if rows >= 10 else rows, 'row')} · {percent(rows / float(self.tree.rows[0]))}"

    def _wrap(self, text: str, bold: bool, most_lines: int, indent: float = 0.0) -> list[str]:
        width = self.style.width - indent
        if text_width(text[:200], bold=bold) > width and width < (word := widest_word(text, bold=bold)) < _WIDEST_WORD:
            width = word + 0.01
        return wrap(text, width, bold=bold, most_lines=most_lines)


def mean_and_spread(mean: float, spread: float) -> tuple[str, str]:
    """The mean gets the digits that its spread makes meaningful, so that 1,000.2 and 1,000.7 don't look alike."""
    extra = math.floor(math.log10(abs(mean) / spread)) if abs(mean) > spread > 1e-9 * abs(mean) else 0
    return rounded_number(mean, max(3, extra + 2)), f"± {rounded_number(spread, 2)}"


def _line_width(line: Line) -> float:
    width = 0.0
    for words in line:
        width = (width + _COLUMN_GAP if words.x is None else words.x) + text_width(words.text, bold=words.ink.bold)
    return width


def _height(n_lines: int) -> float:
    return 2 * PAD_Y + n_lines * LINE + 2 * PART_GAP + BAR
