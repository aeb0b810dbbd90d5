"""The title, legend and footnote around a tree."""

from dataclasses import dataclass, field

import numpy as np

from engine.drawing.colours import Theme
from engine.drawing.lettering import shortened, text_width, wrap
from engine.drawing.marks import Label, Mark, Shape, rectangle, rounded
from engine.drawing.style import SMALLEST_TEXT
from engine.drawing.tree.cards import marks_small
from engine.drawing.tree.colouring import Colouring
from engine.model.node_rates import node_rates
from engine.model.rates import SMALL

_TITLE, _SUBTITLE = 22.0, 12.0
_SWATCH, _SWATCH_GAP, _ENTRY_GAP = 9.0, 4.0, 12.0
_LONGEST_ENTRY, _LONGEST_TARGET = 190.0, 120.0
_MOST_LEGEND_ROWS = 5
_RAMP_WIDTH = 110.0
_LEADING = 1.3


@dataclass
class Block:
    """Marks that start at the origin."""

    marks: list[Mark] = field(default_factory=list)
    width: float = 0.0
    height: float = 0.0

    @property
    def first_width(self) -> float:
        """Of the text in its top 24 points."""
        labels = [mark for mark in self.marks if isinstance(mark, Label) and mark.baseline - mark.size < 24]
        return max((text_width(label.text, label.size, label.bold) for label in labels), default=0.0)

    def write(
        self, text: str, width: float, colour: str, size: float = SMALLEST_TEXT, bold: bool = False, most_lines: int = 2
    ) -> None:
        """Add a paragraph below what is there."""
        for line in wrap(text, width, size, bold, most_lines) if text.strip() else ():
            self.marks.append(Label(line, 0.0, self.height + 0.95 * size, colour, size, bold))
            self.width = max(self.width, text_width(line, size, bold))
            self.height += _LEADING * size


def heading(title: str, subtitle: str, width: float, theme: Theme) -> Block:
    block = Block()
    size = _TITLE if text_width(title[:300], _TITLE, bold=True) <= width else 0.75 * _TITLE
    block.write(title, width, theme.text, size, bold=True)
    block.write(subtitle, width, theme.muted, _SUBTITLE, most_lines=3)
    return block


def legend(colouring: Colouring, width: float, most_rows: int = _MOST_LEGEND_ROWS) -> Block:
    """If there are too many classes to list, the commonest are."""
    if not colouring.by_class:
        return _ramp(colouring)
    tree = colouring.tree
    size = 11.0 if len(colouring.palette) <= 6 else SMALLEST_TEXT
    labels = [shortened(label, _LONGEST_ENTRY, size) for label in tree.schema.classes]
    entries = list(zip(labels, colouring.palette, strict=True))
    commonest = np.argsort(-tree.counts[0], kind="stable").tolist()
    n_listed = len(entries)
    while True:
        listed: list[tuple[str, str | None]] = [entries[place] for place in sorted(commonest[:n_listed])]
        others = [(f"and {len(entries) - n_listed:,} more", None)] if n_listed < len(entries) else []
        block = _swatches(
            [(f"{shortened(tree.schema.target.title, _LONGEST_TARGET, size)}:", None), *listed, *others],
            width,
            size,
            colouring.theme,
        )
        if block.height <= most_rows * size * 1.45 + 0.01 or not n_listed:
            return block
        n_listed = min(n_listed - 1, 120)


def card_key(colouring: Colouring, shows: str = "usual") -> str:
    tree = colouring.tree
    if colouring.by_class:
        figures = "the prediction and its share of these rows"
    elif colouring.rate_of is not None:
        figures = "these rows' rate"
    else:
        figures = "these rows' mean ± standard deviation"
    rows = "the rows with their share of all rows"
    parts = {"rate": [], "range": [rows, "the 95% range", "the lift"], "classes": [rows, "each class's rows"]}
    more = parts.get(shows if tree.schema.classifies or shows != "classes" else "", [rows])
    key = f"Each card: {', '.join(['a condition', figures, *more][:-1])}, and {[figures, *more][-1]}."
    if not marks_small(tree, shows):
        key += " The rows are too few for these shares to be relied on."
    elif node_rates(tree).is_small[tree.leaves].any():
        key += f" Small: under {SMALL} rows, with the 95% range."
    if tree.indirect_rows is not None:
        key += " Rows that lacked a value are counted as “shared in” or “by surrogate”."
    return key


def _swatches(entries: list[tuple[str, str | None]], width: float, size: float, theme: Theme) -> Block:
    block, x, row = Block(), 0.0, size * 1.45
    block.height = row
    for label, colour in entries:
        indent = _SWATCH + _SWATCH_GAP if colour else 0.0
        own_width = indent + text_width(label, size)
        if x and x + own_width > width:
            x, block.height = 0.0, block.height + row
        middle = block.height - row / 2
        if colour:
            block.marks.append(Shape(rounded(x, middle - _SWATCH / 2, _SWATCH, _SWATCH, 2), colour))
        block.marks.append(Label(label, x + indent, middle + 0.35 * size, theme.text, size))
        block.width = max(block.width, x + own_width)
        x += own_width + (_ENTRY_GAP if colour else 2 * _SWATCH_GAP)
    return block


def _ramp(colouring: Colouring) -> Block:
    theme, size = colouring.theme, 10.0
    name, low, high = colouring.ramp_labels
    name = shortened(name, _LONGEST_ENTRY, size)
    low_x = text_width(name, size) + _ENTRY_GAP
    start = low_x + text_width(low, size) + _SWATCH_GAP
    high_x = start + _RAMP_WIDTH + _SWATCH_GAP
    marks: list[Mark] = [Label(name, 0, 11, theme.text, size)]
    marks += [Label(low, low_x, 11, theme.muted, size), Label(high, high_x, 11, theme.muted, size)]
    for place, colour in enumerate(colouring.palette):
        # Each step runs under the later ones, so that no seam shows between them.
        offset = _RAMP_WIDTH * place / len(colouring.palette)
        marks.append(Shape(rectangle(start + offset, 3, min(_RAMP_WIDTH - offset, 6.0), _SWATCH), colour))
    return Block(marks, high_x + text_width(high, size), 15.0)
