"""Choosing what to unfold, which way to grow and how wide to make cards, so that a given room says the most."""

import heapq
import math
from collections.abc import Callable, Iterable, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.drawing.tree.cards import CardCache, CardStyle
from engine.drawing.tree.folding import ALL_BRANCHES_UP_TO, heaviest_first, is_open, subtree
from engine.drawing.tree.layout import TIGHT, Direction, Layout, Part, lay_out
from engine.drawing.tree.placing import Gaps
from engine.drawing.tree.summary import explained
from engine.model.tree import Tree

CARD_WIDTHS = {Direction.DOWN: (72.0, 92.0, 112.0, 145.0), Direction.RIGHT: (85.0, 112.0, 140.0, 170.0, 210.0)}
_MOST_REFUSALS = 40
_MOST_LEAVES_WHOLE = 30
_DETAIL = 0.06
_PROMISE = 0.5
"""How much the splits further down count towards opening a node, beside its own."""


@dataclass(frozen=True)
class Viewport:
    width: float
    height: float
    most_scale: float = 1.0
    """Scale 1 sets text at its smallest allowed size."""

    @property
    def size(self) -> tuple[float, float]:
        return self.width, self.height

    def holds(self, layout: Layout) -> bool:
        return layout.width <= self.width and layout.height <= self.height

    def scale_for(self, layout: Layout) -> float:
        return min(self.width / layout.width, self.height / layout.height, self.most_scale)


class Fitter:
    """Keeps the measured cards, so that fitting again, to another room or another subtree, is quick."""

    def __init__(self, tree: Tree, style: CardStyle) -> None:
        self.tree = tree
        self._style = style
        self._card_caches: dict[float, CardCache] = {}

    @cached_property
    def _news(self) -> Floats:
        """What each card tells: its part in the variation that the tree explains, and a little for its rows alone."""
        tree = self.tree
        return explained(tree) + 0.03 * tree.weight / tree.weight[0] + 0.001 / (1 + tree.depth)

    @cached_property
    def _promise(self) -> Floats:
        return self._news + _PROMISE * (self.tree.summed_up(self._news) - self._news)

    @cached_property
    def _nearness(self) -> Floats:
        """A reader starts at the top, and misses a folded branch there more than one far down."""
        return 1 / (2.0 + self.tree.depth) ** 2

    def card_cache(self, width: float) -> CardCache:
        if width not in self._card_caches:
            self._card_caches[width] = CardCache(self.tree, replace(self._style, width=width))
        return self._card_caches[width]

    def fit(
        self,
        viewport: Viewport,
        start: Part,
        directions: Iterable[Direction] = tuple(Direction),
        within: Set[int] | None = None,
        progress: Progress | None = None,
    ) -> Layout:
        """The best of every direction and card width. It shows `start`, and adds only nodes that are `within`."""
        whole = self._whole(start, within)
        layouts = []
        for direction in directions:
            for width in CARD_WIDTHS[direction]:
                (progress or Progress()).check()
                card_cache = self.card_cache(width)
                if whole and viewport.holds(layout := lay_out(card_cache, whole, direction, frame=viewport.size)):
                    layouts.append(layout)
                else:
                    layouts.append(self._unfold(card_cache, direction, viewport, start, within))
        return max(layouts, key=lambda layout: self._merit(layout, viewport))

    def _whole(self, start: Part, within: Set[int] | None) -> Part | None:
        """All that was asked for, if there is any hope that it fits."""
        if start.elsewhere or self.tree.leaves_below[start.root] > _MOST_LEAVES_WHOLE:
            return None
        nodes = frozenset(subtree(self.tree, start.root))
        return replace(start, shown=nodes if within is None else nodes & within)

    def _unfold(
        self, card_cache: CardCache, direction: Direction, viewport: Viewport, start: Part, within: Set[int] | None
    ) -> Layout:
        """Open the most telling node that still fits, again and again."""
        best = lay_out(card_cache, start, direction, frame=viewport.size)
        queue = sorted((-self._opening_worth(node), node) for node in start.shown if not self.tree.is_leaf[node])
        refusals, spares = 0, within is None and not card_cache.style.page_links
        while queue and refusals < _MOST_REFUSALS:
            node = heapq.heappop(queue)[1]
            shown = best.part.shown
            hidden = heaviest_first(self.tree, node, skipping=shown | start.elsewhere, within=within)
            for n_more in _steps(len(hidden), opened=is_open(self.tree, shown, node)):
                trial = lay_out(
                    card_cache, replace(start, shown=shown | set(hidden[:n_more])), direction, frame=viewport.size
                )
                if viewport.holds(trial):
                    best = trial
                    for child in hidden[:n_more]:
                        if not self.tree.is_leaf[child] and not (spares and self._is_detail(child, start.root)):
                            heapq.heappush(queue, (-self._opening_worth(child), child))
                    if n_more < len(hidden):
                        heapq.heappush(queue, (-self._promise[hidden[n_more]] * self._nearness[node], node))
                    break
            else:
                refusals += 1
        return best

    def _is_detail(self, node: int, root: int) -> bool:
        """A picture that is folded anyway reads better without what holds few rows and tells little."""
        return all(amount[node] < _DETAIL * amount[root] for amount in (self.tree.weight, self._promise))

    def _opening_worth(self, node: int) -> float:
        """Per card that it adds."""
        children = self.tree.children(node)
        worth = float(self._promise[children.start : children.stop].sum()) / min(len(children), ALL_BRANCHES_UP_TO)
        return worth * self._nearness[node]

    def _merit(self, layout: Layout, viewport: Viewport) -> float:
        """Mostly the news that is shown; then large type, whole words, no stubs, symmetry and top-down order."""
        scale = viewport.scale_for(layout)
        nodes = list(layout.part.shown - {layout.part.root})
        news = float(self._news[nodes] @ self._nearness[nodes] ** 0.5) + 1e-12
        abridged = sum(card.abridged for card in layout.cards) / len(layout)
        lines = sum(len(card.heading) + len(card.figures[2:]) for card in layout.cards) / len(layout)
        liking = (1.0 if layout.stubs else 1.15) * (1.04 if layout.direction is Direction.DOWN else 1.0)
        liking *= 0.95 if layout.is_squeezed else 1.0
        return news * liking * scale ** (0.3 if scale >= 1 else 9) * (1 - 0.25 * abridged) * (1 - 0.035 * min(lines, 9))


def filling(layout: Layout, viewport: Viewport) -> tuple[Layout, float]:
    """The layout with its gaps opened to use the room, and the scale at which to draw it."""
    scale = viewport.scale_for(layout)
    # Air between cards is worth a little of the size that text has to spare.
    scale = min(scale, max(1.0, 0.93 * scale)) if scale < viewport.most_scale else scale
    tight = TIGHT[layout.direction]
    frame = (viewport.width / scale, viewport.height / scale) if layout.is_squeezed else (math.inf, math.inf)

    def widest(gaps_at: Callable[[float], Gaps], stretches: Sequence[float]) -> tuple[Layout, Gaps]:
        for stretch in stretches:
            trial = lay_out(layout.card_cache, layout.part, layout.direction, gaps_at(stretch), frame=frame)
            if trial.width * scale <= viewport.width and trial.height * scale <= viewport.height:
                return trial, gaps_at(stretch)
        return layout, tight

    stretches = [1.12**power for power in range(13, -1, -1)]
    _, gaps = widest(lambda times: replace(tight, levels=tight.levels * times), stretches[4:])
    stretches = stretches[9:] if layout.is_squeezed else stretches
    layout, _ = widest(lambda times: Gaps(gaps.levels, tight.siblings * times, tight.cousins * times), stretches)
    return layout, scale


def _steps(n_hidden: int, opened: bool) -> list[int]:
    """How many more branches to try, most first. A stub for one branch would save nothing."""
    tries = [1] if opened else range(min(n_hidden, ALL_BRANCHES_UP_TO), 0, -1)
    steps = {n_hidden if n == n_hidden - 1 else n for n in tries if n <= n_hidden}
    return sorted((n for n in steps if opened or n > 1 or n_hidden != 2), reverse=True)
