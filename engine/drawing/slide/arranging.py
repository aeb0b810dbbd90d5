"""Where the boxes of a slide's tree go. Every leaf gets a row of its own, and nothing lies to the right of it.

A tree goes from left to right in columns if it can. One that is too deep for that is indented, a row to a node.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from engine.drawing.lettering import text_width, widest_word, wrap
from engine.drawing.marks import Box
from engine.drawing.slide.elements import LEADING
from engine.drawing.style import SMALLEST_TEXT
from engine.model.tree import Tree

MOST_LEAVES = 32
MOST_NOTE_LINES = 4
_SIZES = (13.0, 12.0, 11.0, 10.0, SMALLEST_TEXT)
_LARGEST_INDENTED = 11.0
# These lengths are in type sizes.
PADDING = 0.5
_PADDING_Y, _GAP_Y = 0.2, 0.3
_LEAST_GAP_X, _MOST_GAP_X = 1.3, 3.0
_INDENT = 1.4
_LEAST_ROW, _MOST_ROW = 1.65, 5.0
_NARROWEST, _WIDEST = 3, (20, 14, 10)
_SPARE = 0.45
"""Added to every box, since another program's type may run a little wider."""
_MOST_LINES = 5


class Caption(NamedTuple):
    """What a box says."""

    column: str
    test: str
    note: str = ""
    keyed: tuple[str, ...] = ()
    """What had to be left out of it, for the key."""

    @property
    def joined_width(self) -> float:
        return text_width(f"{self.column}: ", 1.0) * bool(self.column) + text_width(self.test, 1.0, bold=True)


Captions = Mapping[int, Sequence[Caption]]
"""For each node, parents first and leaves in order: its caption in full, then shorter ones."""


@dataclass(frozen=True)
class Arrangement:
    """In points from the tree's top left corner."""

    size: float
    boxes: dict[int, Box]
    captions: dict[int, Caption]
    joined: frozenset[int]
    """The nodes whose column and test share a line."""
    elbows: dict[int, float]
    """For each node that splits, where its branches run upright."""
    width: float
    height: float
    row_height: float
    """Of the lowest row of a leaf."""
    indented: bool = False
    crowding: float = 0.0
    """What its wrapped lines and its width cost, in points of type size."""

    @property
    def keyed(self) -> list[str]:
        return list(dict.fromkeys(text for caption in self.captions.values() for text in caption.keyed))

    @property
    def merit(self) -> float:
        """Large type is good, but not at the price of a key, of broken lines or of short bars."""
        n_cut_words = sum("…" in it.column + it.test for it in self.captions.values() if it.keyed)
        return self.size - 1.3 * len(self.keyed) - 2 * n_cut_words - 9 * self.indented - self.crowding


def arrange(tree: Tree, captions: Captions, width: float, height: float, easy_width: float) -> Arrangement | None:
    """None if it does not fit at 9 pt. It is wider than `easy_width` only if it must be."""
    best: Arrangement | None = None
    for size in _SIZES:
        if best and best.merit >= size:
            break
        room = _Room(size, width / size, height / size, min(easy_width, width) / size)
        for found in (*islice(_in_columns(tree, captions, room), 3), _indented(tree, captions, room)):
            if found and (best is None or found.merit > best.merit):
                best = found
    return best


class _Room(NamedTuple):
    size: float
    width: float
    height: float
    easy_width: float


def _in_columns(tree: Tree, captions: Captions, room: _Room) -> Iterator[Arrangement]:
    """Those that fit, those with the fullest captions first."""
    root = next(iter(captions))
    pitch = min(room.height / int(tree.leaves_below[root]), _MOST_ROW)
    if pitch < _LEAST_ROW:
        return
    level_of = {node: int(tree.depth[node] - tree.depth[root]) for node in captions}
    n_levels = max(level_of.values()) + 1
    fixed = n_levels * (2 * PADDING + _SPARE) + (n_levels - 1) * _LEAST_GAP_X
    halfway = room.easy_width + (room.width - room.easy_width) / 2
    choices, n_leaves = {node: tuple(it) for node, it in captions.items()}, tree.leaves_below.tolist()
    for widest in _WIDEST:
        for more_lines in (1, 0):
            lines = {node: _lines_in(pitch * n_leaves[node]) + more_lines for node in captions}
            found = {node: _narrowest(choices[node], min(lines[node], _MOST_LINES), widest) for node in captions}
            chosen = {node: pair for node, pair in found.items() if pair}
            if len(chosen) < len(found):
                continue
            levels = [[pair for node, pair in chosen.items() if level_of[node] == level] for level in range(n_levels)]
            least = [max(width for _, width in level) for level in levels]
            own = {node: caption for node, (caption, _) in chosen.items()}
            worded = [tuple(caption for caption, _ in level) for level in levels]
            limits = (room.easy_width, halfway, room.width) if sum(least) + fixed <= room.width else ()
            tries = {tuple(_unwrapping(least, worded, widest, limit - fixed - sum(least))) for limit in limits}
            placed = [_placed_in_columns(tree, own, lines, level_of, widths, room) for widths in sorted(tries)]
            if any(placed):
                yield max(filter(None, placed), key=lambda it: it.merit)


def _placed_in_columns(
    tree: Tree,
    captions: dict[int, Caption],
    most_lines: Mapping[int, int],
    level_of: Mapping[int, int],
    widths: Sequence[float],
    room: _Room,
) -> Arrangement | None:
    joined = frozenset(
        node
        for node, caption in captions.items()
        if _n_lines(caption, widths[level_of[node]], False) > most_lines[node]
        and caption.joined_width <= widths[level_of[node]]
    )
    heights = {
        node: _n_lines(caption, widths[level_of[node]], node in joined) * LEADING + 2 * _PADDING_Y
        for node, caption in captions.items()
    }
    rows = _rows(tree, heights, room.height)
    if rows is None:
        return None
    outer = [width + 2 * PADDING + _SPARE for width in widths]
    gap = min(max((room.easy_width - sum(outer)) / max(len(outer) - 1, 1), _LEAST_GAP_X), _MOST_GAP_X)
    bands: dict[int, tuple[float, float]] = {}
    top = 0.0
    for leaf, height in rows.items():
        bands[leaf], top = (top, top + height), top + height
    boxes: dict[int, Box] = {}
    middles: dict[int, float] = {}
    air = min(0.5, 0.6 * min(rows[leaf] - _GAP_Y - heights[leaf] for leaf in rows))
    for node in reversed(captions):
        if children := tree.children(node):
            bands[node] = bands[children[0]][0], bands[children[-1]][1]
        (start, end), level = bands[node], level_of[node]
        height = min(max(heights[node], 2 * LEADING * (not joined)) + air, end - start - _GAP_Y)
        middle = (middles[children[0]] + middles[children[-1]]) / 2 if children else (start + end) / 2
        # Inside its leaves' rows, a box is clear of every other box and of every leaf's leader line.
        middles[node] = min(max(middle, start + (height + _GAP_Y) / 2), end - (height + _GAP_Y) / 2)
        boxes[node] = (sum(outer[:level]) + level * gap, middles[node] - height / 2, outer[level], height)
    elbows = {node: box[0] + box[2] + gap / 2 for node, box in boxes.items() if not tree.is_leaf[node]}
    placed = _in_points(room.size, boxes, captions, joined, elbows, top, min(rows.values()), indented=False)
    extra_lines = sum(
        _n_lines(caption._replace(note=""), widths[level_of[node]], node in joined) - 1 - bool(caption.column)
        for node, caption in captions.items()
        if node not in joined
    )
    too_wide = max(placed.width / (room.easy_width * room.size) - 1, 0)
    return replace(placed, crowding=5 * extra_lines / len(captions) + 4.5 * bool(joined) + 6 * too_wide)


def _rows(tree: Tree, heights: Mapping[int, float], room: float) -> dict[int, float] | None:
    """Each leaf's row: as even as can be, and high enough for every box that stands beside it."""
    needs = {node: max(height + _GAP_Y, _LEAST_ROW) for node, height in heights.items() if tree.is_leaf[node]}
    below: dict[int, list[int]] = {}
    for node in reversed(list(heights)):
        below[node] = [leaf for child in tree.children(node) for leaf in below[child]] or [node]
        lack = heights[node] + _GAP_Y - sum(needs[leaf] for leaf in below[node])
        for leaf in below[node] if lack > 0 else ():
            needs[leaf] += lack / len(below[node])
    if sum(needs.values()) > room:
        return None
    raised = _widened(
        list(needs.values()), [max(need, _MOST_ROW) for need in needs.values()], room - sum(needs.values())
    )
    return dict(zip(needs, raised, strict=True))


def _unwrapping(least: list[float], levels: list[tuple[Caption, ...]], widest: int, spare: float) -> list[float]:
    """Spends `spare` on the levels' widths, first where it saves most lines."""
    widths = list(least)
    while offers := [
        (saving, level, wider)
        for level, now in enumerate(widths)
        for saving, wider in _savings(levels[level], now, widest)
        if wider <= now + spare
    ]:
        _, level, wider = max(offers)
        spare, widths[level] = spare - (wider - widths[level]), wider
    return widths


@lru_cache(4096)
def _savings(captions: tuple[Caption, ...], now: float, widest: int) -> list[tuple[float, float]]:
    """The widths at which these take fewer lines than `now`, each after the lines saved per unit of width."""

    def n_lines(width: float) -> int:
        return sum([_n_lines(caption, width, False) for caption in captions])

    before, widths = n_lines(now), {*map(_unwrapped_width, captions), *range(int(now) + 1, widest + 1)}
    return [(saved / (it - now), it) for it in widths if now < it <= widest and (saved := before - n_lines(it)) > 0]


def _widened(least: Sequence[float], most: Sequence[float], spare: float) -> list[float]:
    """Shares out `spare`, raising the smallest first, and none above its `most`."""

    def raised(floor: float) -> list[float]:
        return [min(max(low, floor), high) for low, high in zip(least, most, strict=True)]

    low, high = 0.0, max(most)
    if sum(most) - sum(least) <= spare:
        return list(most)
    for _ in range(24):
        middle = (low + high) / 2
        low, high = (middle, high) if sum(raised(middle)) - sum(least) <= spare else (low, middle)
    return raised(low)


def _indented(tree: Tree, captions: Captions, room: _Room) -> Arrangement | None:
    if room.size > _LARGEST_INDENTED or len(captions) * (LEADING + _PADDING_Y + _GAP_Y / 2) > room.height:
        return None
    root = next(iter(captions))
    for most_lines in (3, 2, 1):
        chosen: dict[int, Caption] = {}
        joined, boxes = set(), dict[int, Box]()
        for node, choices in captions.items():
            left = (int(tree.depth[node] - tree.depth[root]) + 0.5) * _INDENT
            width = room.width - left - 2 * PADDING - _SPARE
            fitting = (it for it in choices if width > _NARROWEST and _n_lines(it, width, True) <= most_lines + 1)
            caption = next((it for it in fitting if _n_lines(it._replace(note=""), width, True) <= most_lines), None)
            if caption is None:
                return None
            chosen[node] = caption
            if caption.joined_width <= width:
                joined.add(node)
                width = min(width, max(caption.joined_width, text_width(caption.note, 1.0)))
            else:
                width = min(width, _unwrapped_width(caption))
            height = _n_lines(caption, width, True) * LEADING + _PADDING_Y
            boxes[node] = (left, 0.0, width + 2 * PADDING + _SPARE, height)
        spare = (room.height - sum(box[3] for box in boxes.values())) / len(boxes)
        if spare >= _GAP_Y / 2:
            step, top = min(spare, 1.0), 0.0
            for node, (left, _, width, height) in boxes.items():
                boxes[node] = (left, top + 0.3 * step, width, height + 0.4 * step)
                top += height + step
            elbows = {node: box[0] - _INDENT / 2 for node, box in boxes.items() if not tree.is_leaf[node]}
            row = LEADING + _PADDING_Y + step
            return _in_points(room.size, boxes, chosen, frozenset(joined), elbows, top, row, indented=True)
    return None


def _in_points(
    size: float,
    boxes: Mapping[int, Box],
    captions: dict[int, Caption],
    joined: frozenset[int],
    elbows: Mapping[int, float],
    height: float,
    row_height: float,
    indented: bool,
) -> Arrangement:
    scaled = {node: (x * size, y * size, across * size, down * size) for node, (x, y, across, down) in boxes.items()}
    width = max(box[0] + box[2] for box in scaled.values())
    turns = {node: x * size for node, x in elbows.items()}
    return Arrangement(size, scaled, captions, joined, turns, width, height * size, row_height * size, indented)


def text_room(box: Box, size: float) -> float:
    """The width at which a box's caption was wrapped."""
    return box[2] - (2 * PADDING + _SPARE - 2e-6) * size


def _lines_in(height: float) -> int:
    return max(int((height - _GAP_Y - 2 * _PADDING_Y) / LEADING), 1)


@lru_cache(4096)
def _narrowest(choices: tuple[Caption, ...], most_lines: int, widest: int) -> tuple[Caption, float] | None:
    """The fullest caption that can be set in so many lines, and the least width for that. A note adds its lines."""
    for caption in choices:
        bare = caption._replace(note="")
        least = max(_widest_word(bare), min(text_width(caption.note, 1.0) / 2 + 2 * bool(caption.note), widest))
        for width in (least, *range(int(least) + 1, widest + 1)) if least <= widest else ():
            if _n_lines(bare, width, most_lines == 1) <= most_lines:
                return caption, max(width, _NARROWEST)
    return None


@lru_cache(4096)
def _widest_word(caption: Caption) -> float:
    return max(widest_word(caption.column, 1.0), widest_word(caption.test, 1.0, bold=True))


def _unwrapped_width(caption: Caption) -> float:
    return max(text_width(caption.column, 1.0), text_width(caption.test, 1.0, True), text_width(caption.note, 1.0))


@lru_cache(1 << 15)
def _n_lines(caption: Caption, width: float, may_join: bool) -> int:
    width += 1e-6
    note = len(wrap(caption.note, width, 1.0, most_lines=MOST_NOTE_LINES)) if caption.note else 0
    if may_join and caption.joined_width <= width:
        return 1 + note
    column = len(wrap(caption.column, width, 1.0)) if caption.column else 0
    return column + len(wrap(caption.test, width, 1.0, bold=True)) + note
