"""Where each card lies across its level. Items are numbered level by level, so siblings are neighbours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from engine.base.views import Floats


@dataclass(frozen=True)
class Gaps:
    levels: float
    siblings: float
    cousins: float


@dataclass(slots=True)
class _Outline:
    """A subtree's least and greatest reach at each level, deepest first. Add `shift` to each to get the true value."""

    low: list[float]
    high: list[float]
    shift: float = 0.0

    def clearance(self, later: _Outline, gaps: Gaps) -> float:
        """How far `later` must move to clear this one."""
        overlaps = [high - low for high, low in zip(reversed(self.high), reversed(later.low), strict=False)]
        deepest = max(overlaps[1:], default=-np.inf) + gaps.cousins
        return max(overlaps[0] + gaps.siblings, deepest) + self.shift - later.shift

    def joined(self, later: _Outline) -> _Outline:
        """Reuses the deeper of the two, so that a long chain costs no more than its length."""
        n, offset = min(len(self.low), len(later.low)), later.shift - self.shift
        if len(self.low) >= len(later.low):
            self.high[-n:] = [high + offset for high in later.high]
            return self
        later.low[-n:] = [low - offset for low in self.low]
        return later


def tidy_centres(families: Sequence[range], across: list[float], gaps: Gaps) -> Floats:
    """`families` holds each item's children. A parent is centred on them, and subtrees lie as near as they can."""
    centres = [0.0] * len(families)  # at first from the parent's centre
    outlines: dict[int, _Outline] = {}
    for item in reversed(range(len(families))):
        children, half = families[item], across[item] / 2
        if not children:
            outlines[item] = _Outline([-half], [half])
            continue
        outline = outlines.pop(children[0])
        for child in children[1:]:
            later = outlines.pop(child)
            centres[child] = outline.clearance(later, gaps)
            later.shift += centres[child]
            outline = outline.joined(later)
        if len(children) > 2:
            _spread_childless(families, children, centres, across)
        middle = centres[children[-1]] / 2
        for child in children:
            centres[child] -= middle
        outline.shift -= middle
        outline.low.append(-half - outline.shift)
        outline.high.append(half - outline.shift)
        outlines[item] = outline
    for item, children in enumerate(families):
        for child in children:
            centres[child] += centres[item]
    return np.array(centres) - (np.array(centres) - np.array(across) / 2).min()


def _spread_childless(families: Sequence[range], siblings: range, centres: list[float], across: list[float]) -> None:
    """Leaves between two subtrees share the room there evenly, rather than huddle against the first."""
    anchor = siblings[0]
    for item in siblings[1:]:
        if families[item] or item == siblings[-1]:
            edge = centres[anchor] + across[anchor] / 2
            gap = (centres[item] - across[item] / 2 - edge - sum(across[anchor + 1 : item])) / (item - anchor)
            for between in range(anchor + 1, item):
                centres[between] = edge + gap + across[between] / 2
                edge += gap + across[between]
            anchor = item


def squeezed(
    centres: Floats, families: Sequence[range], depths: list[int], across: list[float], gaps: Gaps, room: float
) -> Floats:
    """Tidy centres, moved in from the sides as little as will make them fit `room`, or as far as they will go.

    Cards keep their order and their gaps, and a parent stays between its first and last child, so no branch meets
    another family's. Each of these rules says that one centre lies at least so far beyond another. Two arrangements
    that obey such rules still do when each card takes the greater, or the lesser, of its two places.
    """
    half, firsts = np.array(across) / 2, {children.start for children in families if children}
    rules = [
        (item - 1, item, (across[item - 1] + across[item]) / 2 + (gaps.cousins if item in firsts else gaps.siblings))
        for item in range(1, len(depths))
        if depths[item] == depths[item - 1]
    ]
    for item, children in enumerate(families):
        rules += [(children[0], item, 0.0), (item, children[-1], 0.0)] if children else []
    from_start = _least_places(half, rules)
    from_end = _least_places(half, [(later, earlier, gap) for earlier, later, gap in reversed(rules)])
    room = max(room, float((from_start + half).max()))
    return np.clip(centres - ((centres + half).max() - room) / 2, from_start, room - from_end)


def _least_places(floors: Floats, rules: list[tuple[int, int, float]]) -> Floats:
    places, moved = floors.tolist(), True
    while moved:
        moved = False
        for earlier, later, gap in rules:
            if places[later] < places[earlier] + gap:
                places[later], moved = places[earlier] + gap, True
    return np.array(places)
