"""What each card says, wrapped and measured. Colour comes later, so a change of theme moves nothing."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from engine.base.views import Floats
from engine.base.wording import count, percent
from engine.drawing.lettering import shortened, text_width, told_apart, widest_word, wrap
from engine.drawing.tree.folding import heaviest_first
from engine.model.conditions import branch_label
from engine.model.node_rates import class_of, class_on_cards, is_tiny, node_rates, own_values
from engine.model.questions import SPREAD
from engine.model.rates import Rates
from engine.model.rules import prediction_text, why_predicted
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
_MOST_CLASSES = 6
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
    """The rows, shared out among the classes by their weights. None on a stub, which has no bar."""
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
    """As `node_rates` takes it."""
    shows: str = "usual"
    """As `TreeOptions.card`."""
    page_links: bool = False
    """Whether stubs leave room for a page number."""


def marks_small(tree: Tree, shows: str) -> bool:
    """Whether small leaves state their range. A tiny tree's cards that list its few rows have no need to."""
    return not (shows == "classes" and tree.schema.classifies and is_tiny(tree))


def page_link(page: int) -> str:
    return f"page {page}"


class CardCache:
    """A tree's cards, made when first asked for: a huge tree costs only what is shown of it."""

    def __init__(self, tree: Tree, style: CardStyle) -> None:
        self.tree = tree
        self.style = style
        self.rated = class_on_cards(tree, style.rate_of)
        self._rate_of = class_of(tree, self.rated)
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
        values, weights, n_rows = own_values(tree)[hidden], tree.weight[hidden], float(tree.rows[hidden].sum())
        means, pooled = values[:, 0], np.average(values, axis=0, weights=weights)
        mean, share = float(pooled[0]), float(self._rates.share[hidden].sum())
        spread = math.sqrt(np.average(tree.variance[hidden] + (means - mean) ** 2, weights=weights))
        title, rows = "+" + count(len(hidden), "branch", "branches"), _rows_text(n_rows, share)
        width = max(text_width(title, bold=True) + self._link_room, text_width(rows)) + 2 * PAD_X
        heading, figures = ((Words(title, Ink.STRONG),),), ((Words(rows, Ink.MUTED),),)
        return Card(heading, figures, width, _height(2), self._counts(pooled, n_rows), mean, spread)

    def _node_card(self, node: int) -> Card:
        tree = self.tree
        heading, abridged = self._heading(node)
        for note in filter(None, (tree.name_of(node), tree.notes.get(node))):
            heading += [(Words(line, Ink.NOTE, NOTE_INDENT),) for line in self._wrap(note, False, 6, NOTE_INDENT)]
        figures = self._figures(node)
        width = max(_NARROWEST, *map(_line_width, heading + figures)) + 2 * PAD_X
        height = _height(len(heading) + len(figures))
        values, spread = own_values(tree)[node], math.sqrt(max(tree.variance[node], 0.0))
        counts = self._counts(values, float(tree.rows[node]))
        return Card(tuple(heading), tuple(figures), width, height, counts, float(values[0]), spread, abridged)

    def _counts(self, values: Floats, n_rows: float) -> Floats:
        return values * n_rows if self.tree.schema.classifies else np.array([n_rows])

    @cached_property
    def _rates(self) -> Rates:
        return node_rates(self.tree, self.rated)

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
            title = self.tree.schema.columns[self.tree.column[self.tree.parent[node]]].title
            is_snug = text_width(title[:200]) <= self.style.width + _STRETCH
            cut = partial(self._wrap, bold=False, most_lines=4, indent=-_STRETCH if is_snug else 0)
            name = told_apart(title, (column.title for column in self.tree.schema.columns), cut)
            whole = branch_label(self.tree, node)
            for most_values in (12, 8, 6, 5, 4, 3, 2, 1):
                words = branch_label(self.tree, node, most_values) if ", " in whole else whole
                test = self._wrap(words, True, 6)
                if len(test) <= 4:
                    break
            abridged = words != whole or "…" in name[0][:1] + name[-1][-1:] or test[-1].endswith("…")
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
        rows = _rows_text(self._rates.rows[node], self._rates.share[node])
        if self.style.shows != "rate" and self._figures_share_a_line:
            lines[-1] += (Words(rows, Ink.MUTED, None),)
        elif self.style.shows != "rate":
            lines.append((Words(rows, Ink.MUTED),))
        lines += self._further_figures(node)
        remarks = [(Words(line, Ink.MUTED),) for remark in self._remarks(node) for line in self._wrap(remark, False, 3)]
        return [*lines, *remarks]

    def _further_figures(self, node: int) -> Iterator[Line]:
        tree, rates = self.tree, self._rates
        if self.style.shows == "range" and not math.isnan(rates.low[node]):
            ends = " to ".join(self._figure(node, float(end[node])) for end in (rates.low, rates.high))
            yield from ((Words(line, Ink.PLAIN),) for line in self._wrap(ends, False, 2))
        if self.style.shows == "range" and not math.isnan(rates.lift[node]):
            yield (Words(f"lift {rates.lift[node]:.2f}", Ink.PLAIN),)
        if self.style.shows == "classes" and tree.schema.classifies:
            commonest = np.sort(np.argsort(-tree.counts[node], kind="stable")[:_MOST_CLASSES]).tolist()
            for place in commonest:
                rows = _rounded_rows(float(tree.counts[node, place])).partition(" ")[0]
                label = shortened(
                    tree.schema.classes[place], max(self.style.width - text_width(rows) - _COLUMN_GAP, 30)
                )
                yield Words(label, Ink.PLAIN), Words(rows, Ink.PLAIN, None)

    def _remarks(self, node: int) -> Iterator[str]:
        tree, rates = self.tree, self._rates
        why = why_predicted(tree, node, self.rated) if tree.is_leaf[node] else ""
        if tree.is_leaf[node] and self._rate_of is not None and self._leaves_differ:
            yield ": ".join(filter(None, [f"predicts {prediction_text(tree, node)}", why]))
        elif self._rate_of is None and why:
            yield why
        if tree.is_leaf[node] and rates.is_small[node] and self._marks_small:
            ends = [self._figure(node, end) for end in (rates.low[node], rates.high[node]) if not math.isnan(end)]
            yield f"small: {' to '.join(ends) or 'no range'}"
        if tree.indirect_rows is not None and (n_rows := float(tree.indirect_rows[node])) >= 0.05:
            way = "shared in" if tree.missing[tree.parent[node]] == SPREAD else "by surrogate"
            yield f"{_rounded_rows(n_rows).partition(' ')[0]} {way}"

    @cached_property
    def _marks_small(self) -> bool:
        return marks_small(self.tree, self.style.shows)

    @cached_property
    def _leaves_differ(self) -> bool:
        return bool(np.ptp(self.tree.prediction[self.tree.leaves]))

    @cached_property
    def _figures_share_a_line(self) -> bool:
        """Settled for the whole tree, so that a figure is in the same place on every card."""
        outcome, detail = self._outcome(0)
        words = self.tree.schema.classes if self._rate_of is None else ()
        widest = max(text_width(text[:200], bold=True) for text in [outcome, *words]) + _WORD_GAP + text_width(detail)
        return widest + _COLUMN_GAP + text_width(_rows_text(self.tree.rows[0], 1)) <= self.style.width + 6

    def _outcome(self, node: int) -> tuple[str, str]:
        tree, rate = self.tree, float(self._rates.rate[node])
        if not tree.schema.classifies:
            return mean_and_spread(tree, node)
        if self._rate_of is not None:
            label = tree.schema.classes[self._rate_of]
            return self._figure(node, rate), f"are {label}" if self._has_numbered_classes else label
        return prediction_text(tree, node), f"({percent(rate)})" if self._has_numbered_classes else percent(rate)

    def _figure(self, node: int, rate: float) -> str:
        if self.tree.schema.classifies:
            return percent(rate, int(self._is_rare))
        return mean_text(self.tree, node, rate)

    @cached_property
    def _is_rare(self) -> bool:
        return bool(self._rates.rate.max() < 0.1)

    @cached_property
    def _has_numbered_classes(self) -> bool:
        """Class 1 beside 97% would read as 197%."""
        end = slice(-1, None) if self._rate_of is None else slice(1)
        return any(label[end].isdigit() for label in self.tree.schema.classes)

    def _wrap(self, text: str, bold: bool, most_lines: int, indent: float = 0.0) -> list[str]:
        width = self.style.width - indent
        if text_width(text[:200], bold=bold) > width and width < (word := widest_word(text, bold=bold)) < _WIDEST_WORD:
            width = word + 0.01
        return wrap(text, width, bold=bold, most_lines=most_lines)


def mean_and_spread(tree: Tree, node: int) -> tuple[str, str]:
    spread = tree.schema.target.amount(math.sqrt(max(tree.variance[node], 0.0)), 2)
    return mean_text(tree, node, float(own_values(tree)[node, 0])), f"± {spread}"


def mean_text(tree: Tree, node: int, mean: float) -> str:
    """With the digits that the node's spread makes meaningful, so that 1,000.2 and 1,000.7 don't look alike."""
    spread = math.sqrt(max(tree.variance[node], 0.0))
    extra = math.floor(math.log10(abs(mean) / spread)) if abs(mean) > spread > 1e-9 * abs(mean) else 0
    return tree.schema.target.amount(mean, max(3, extra + 2))


def _rows_text(rows: float, share: float) -> str:
    return f"{_rounded_rows(float(rows))} · {percent(float(share))}"


def _rounded_rows(rows: float) -> str:
    """Parts of rows, which spreading leaves behind, matter only in the smallest nodes."""
    return count(round(rows) if rows >= 10 else rows, "row")


def _line_width(line: Line) -> float:
    width = 0.0
    for words in line:
        width = (width + _COLUMN_GAP if words.x is None else words.x) + text_width(words.text, bold=words.ink.bold)
    return width


def _height(n_lines: int) -> float:
    return 2 * PAD_Y + n_lines * LINE + 2 * PART_GAP + BAR
