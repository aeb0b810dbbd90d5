"""Keeps track of what is unfolded, and lays it out for the view."""

from collections.abc import Callable, Mapping, Set
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from engine.base.progress import Progress
from engine.drawing.colours import Theme
from engine.drawing.options import TreeOptions
from engine.drawing.slide.scene import SlideLayout, SlideScene, slide_layout
from engine.drawing.tree import folding
from engine.drawing.tree.cards import CardStyle
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.fitting import CARD_WIDTHS, Fitter, Viewport, filling
from engine.drawing.tree.layout import ROOMY, Direction, Layout, Part, lay_out
from engine.drawing.tree.scene import Scene
from engine.model.tree import Tree
from gui.canvas.theme import window_theme
from gui.canvas.tree_view import TreeView
from gui.jobs import Jobs

_MOST_AT_ONCE = 200
"""More cards than this are laid out in the background."""
_MOST_TO_FIT_AROUND = 60


class _Wish(NamedTuple):
    """A fit that has been asked for."""

    fitter: Fitter
    viewport: Viewport
    direction: Direction
    kept: Set[int]
    selected: int
    slide: TreeOptions | None
    theme: Theme

    def layout(self, progress: Progress) -> Layout:
        cards = self.fitter.card_cache(CARD_WIDTHS[self.direction][1])
        if self.slide and (slide := slide_layout(cards, self.slide, self.viewport, self.theme, progress)):
            return slide
        return filling(
            self.fitter.fit(self.viewport, Part(self.kept), [self.direction], progress=progress), self.viewport
        )[0]


class Explorer(QObject):
    """Until the user folds something, the tree is folded for them, to fit the view. Fitting is done in a job."""

    changed = Signal()
    _fitter: Fitter

    def __init__(self, view: TreeView, jobs: Jobs) -> None:
        super().__init__(view)
        self._view, self._jobs = view, jobs
        self._fit_job, self._unfold_job = f"fit {id(self)}", f"unfold {id(self)}"
        self.tree: Tree | None = None
        self.direction = Direction.DOWN
        self.rate_of: int | None = None
        self.colours: Mapping[str, str] = {}
        self.card = "usual"
        self.slide: TreeOptions | None = None
        """If set, a tree that fits a slide is shown as one, and nothing folds."""
        self.shown: Set[int] = frozenset({0})
        self.by_hand = False
        self._width = CARD_WIDTHS[self.direction][1]
        self._kept: Set[int] = frozenset({0})
        """What the last fit had to include."""
        self._wish: _Wish | None = None
        view.resized.connect(self._follow_size)
        view.fold_toggled.connect(self.toggle)
        view.more_wanted.connect(self.unfold)

    @property
    def shows_slide(self) -> bool:
        return isinstance(self._view.scene, SlideScene)

    def open(self, tree: Tree, selected: int = 0, shown: Set[int] | None = None) -> None:
        """Start on a tree: fitted, or with the nodes `shown`."""
        self._take(tree)
        if shown is None:
            self._fit(folding.revealing(tree, {0}, selected), selected)
        else:
            self._show_anew(shown, selected)

    def follow_edit(self, tree: Tree, node: int) -> None:
        """Show `tree`, which is the last one changed at `node`, with that node open and the rest as it was."""
        assert self.tree is not None
        shown = set(folding.counterparts(self.tree, self.shown, tree).values()) if self.by_hand else {0}
        shown_now = folding.revealing(tree, shown, node)
        if not folding.is_open(tree, shown_now, node):
            shown_now = folding.unfolded(tree, shown_now, node)
        self._take(tree)
        if self.by_hand:
            self._show_by_hand(shown_now, node)
        else:
            self._fit(shown_now, node)

    def restyle(self, direction: Direction, rate_of: int | None) -> None:
        self.direction, self.rate_of = direction, rate_of
        if self.tree is not None:
            self.open(self.tree, self._view.selected, self.shown if self.by_hand else None)

    def set_look(self, slide: TreeOptions | None, card: str) -> None:
        before, self.slide, self.card = (self.slide, self.card), slide, card
        if self.tree is None or before == (slide, card):
            return
        if (before[0] is None) != (slide is None):
            self.open(self.tree, self._view.selected)
        elif before[1] != card:
            self.restyle(self.direction, self.rate_of)
        elif self.shows_slide or self._wish:
            self.recolour()

    def recolour(self) -> None:
        if self._wish or self.shows_slide:  # a slide's colours are part of its layout
            self._fit(self._kept, self._wish.selected if self._wish else 0)
        elif self._view.scene and not self._view.is_stale:
            self._present(self._view.scene.layout)

    def fold_to_fit(self) -> None:
        self._fit(frozenset({0}), 0)

    def toggle(self, node: int) -> None:
        if self.tree is not None and not self.tree.is_leaf[node]:
            change = folding.folded if folding.is_open(self.tree, self.shown, node) else folding.unfolded
            self._change(change, node)

    def unfold(self, node: int) -> None:
        self._change(folding.unfolded, node)

    def unfold_fully(self, node: int) -> None:
        self._change(folding.unfolded_fully, node)

    def reveal(self, node: int) -> None:
        if self.tree is None:
            return
        if self._wish:
            self._fit(folding.revealing(self.tree, self._kept, node), node)
        elif node in self.shown and not self._view.is_stale:
            self._view.bring_into_view(node)
        else:
            self._show_by_hand(folding.revealing(self.tree, self.shown, node), node)

    def _change(self, change: Callable[[Tree, Set[int], int], Set[int]], node: int) -> None:
        if self.tree is not None and not self.shows_slide:
            self._show_by_hand(change(self.tree, folding.revealing(self.tree, self.shown, node), node), node)

    def _take(self, tree: Tree) -> None:
        self._view.is_stale |= tree is not self.tree
        self.tree, self._fitter = tree, Fitter(tree, CardStyle(rate_of=self.rate_of, shows=self.card))

    def _fit(self, kept: Set[int], selected: int) -> None:
        if len(kept) > _MOST_TO_FIT_AROUND:
            self._show_anew(kept, selected)
            return
        self._jobs.cancel(self._unfold_job)
        self._kept, self.by_hand = kept, False
        self.shown = kept if self._view.is_stale else self.shown
        wish = _Wish(self._fitter, self._view.viewport, self.direction, kept, selected, self.slide, window_theme())
        self._wish = wish
        if not self._jobs.is_running(self._fit_job):
            self._start_fit(wish)

    def _start_fit(self, wish: _Wish) -> None:
        """A fit is never cancelled for a newer one, so the picture keeps moving while a slider is dragged."""

        def done(layout: Layout) -> None:
            latest, self._width = self._wish, layout.card_cache.style.width
            if latest == wish:
                self._wish = None
                self._present(layout)
                self._view.fit(least_zoom=float(not self.shows_slide))
                self._view.bring_into_view(wish.selected, with_children=True)
            elif latest is not None:
                if self._view.is_stale:
                    self._view.show_scene(self._scene(layout))
                    self._view.fit(least_zoom=float(not self.shows_slide))
                self._start_fit(latest)

        self._jobs.start("Arranging the tree", wish.layout, done, key=self._fit_job, quiet=True)

    def _follow_size(self) -> None:
        if self._wish:
            self._fit(self._kept, self._wish.selected)
        elif self.tree is not None and not self.by_hand and self._view.is_fitted:
            selected = self._view.selected if self._view.selected in self.shown else 0
            self._fit(folding.revealing(self.tree, self._kept, selected), selected)

    def _show_anew(self, shown: Set[int], selected: int) -> None:
        self._width = CARD_WIDTHS[self.direction][1]
        self._show_by_hand(shown, selected, anew=True)

    def _show_by_hand(self, shown: Set[int], anchor: int, anew: bool = False) -> None:
        card_cache, direction, view = self._fitter.card_cache(self._width), self.direction, self._view
        zoom = 1.0 if anew else view.zoom
        viewport = Viewport(view.viewport.width / zoom, view.viewport.height / zoom)

        def work(progress: Progress) -> Layout:
            if len(shown) <= _MOST_TO_FIT_AROUND:
                tight = lay_out(card_cache, Part(shown), direction, frame=viewport.size)
                if viewport.holds(tight):
                    return filling(tight, viewport)[0]
            return lay_out(card_cache, Part(shown), direction, ROOMY[direction], progress)

        def done(layout: Layout) -> None:
            self._present(layout, anchor)
            if anew:
                view.fit(least_zoom=1.0)
            view.bring_into_view(anchor, with_children=True)

        self._jobs.cancel(self._fit_job)
        self._jobs.cancel(self._unfold_job)
        self._wish, self.by_hand = None, True
        self.shown = shown if view.is_stale else self.shown
        if len(shown) <= _MOST_AT_ONCE:
            done(work(Progress()))
        else:
            self._jobs.start("Unfolding", work, done, key=self._unfold_job, ended=self._fit_if_cancelled)

    def _fit_if_cancelled(self) -> None:
        if self._view.is_stale and not self._wish and not self._jobs.is_running(self._unfold_job):
            self.fold_to_fit()

    def _present(self, layout: Layout, anchor: int | None = None) -> None:
        self.shown, self._view.is_stale = layout.part.shown, False
        self._view.show_scene(self._scene(layout), anchor)
        self.changed.emit()

    def _scene(self, layout: Layout) -> Scene:
        colouring = Colouring(layout.card_cache.tree, window_theme(), self.colours, layout.card_cache.style.rate_of)
        return SlideScene(layout, colouring) if isinstance(layout, SlideLayout) else Scene(layout, colouring)
