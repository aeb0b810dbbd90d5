"""Keeps track of what is unfolded, and lays it out for the view."""

from collections.abc import Callable, Mapping, Set

from PySide6.QtCore import QObject, QTimer, Signal

from engine.base.progress import Progress
from engine.drawing.tree import folding
from engine.drawing.tree.cards import CardStyle
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.fitting import CARD_WIDTHS, Fitter, Room, filling
from engine.drawing.tree.layout import ROOMY, Direction, Layout, Part, lay_out
from engine.drawing.tree.scene import Scene
from engine.model.tree import Tree
from gui.canvas.theme import window_theme
from gui.canvas.tree_view import TreeView
from gui.jobs import Jobs

_MOST_AT_ONCE = 600
"""More cards than this are laid out in the background."""
_MOST_TO_FIT_AROUND = 60
_RESIZE_PAUSE_MS = 60
_JOB = "tree layout"


class Explorer(QObject):
    """Until the user folds something, the tree is folded for them, to fit the view."""

    changed = Signal()
    fitter: Fitter

    def __init__(self, view: TreeView, jobs: Jobs) -> None:
        super().__init__(view)
        self._view, self._jobs = view, jobs
        self.tree: Tree | None = None
        self.direction = Direction.DOWN
        self.rate_of: int | None = None
        self.colours: Mapping[str, str] = {}
        self.shown: Set[int] = frozenset({0})
        self.by_hand = False
        self._width = CARD_WIDTHS[self.direction][1]
        self._kept: Set[int] = frozenset({0})
        """What the last fit had to include."""
        self._pause = QTimer(self, singleShot=True, interval=_RESIZE_PAUSE_MS)
        self._pause.timeout.connect(self._follow_size)
        view.resized.connect(self._pause.start)
        view.fold_toggled.connect(self.toggle)
        view.more_wanted.connect(self.unfold)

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

    def recolour(self) -> None:
        if self._view.scene:
            self._view.show_scene(self._scene(self._view.scene.layout))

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
        if node in self.shown:
            self._view.bring_into_view(node)
        elif self.tree is not None:
            self._show_by_hand(folding.revealing(self.tree, self.shown, node), node)

    def _change(self, change: Callable[[Tree, Set[int], int], Set[int]], node: int) -> None:
        if self.tree is not None:
            self._show_by_hand(change(self.tree, folding.revealing(self.tree, self.shown, node), node), node)

    def _take(self, tree: Tree) -> None:
        self._jobs.cancel(_JOB)
        self.tree = tree
        self.fitter = Fitter(tree, CardStyle(rate_of=self.rate_of))

    def _fit(self, kept: Set[int], selected: int) -> None:
        if len(kept) > _MOST_TO_FIT_AROUND:
            self._show_anew(kept, selected)
            return
        self._jobs.cancel(_JOB)
        room = self._view.room
        layout, _ = filling(self.fitter.fit(room, Part(kept), [self.direction]), room)
        self._kept, self.by_hand, self._width = kept, False, layout.deck.style.width
        self._present(layout)
        self._view.fit(least_zoom=1.0)
        self._view.bring_into_view(selected, with_children=True)

    def _follow_size(self) -> None:
        if self.tree is not None and not self.by_hand and self._view.is_fitted:
            self._fit(folding.revealing(self.tree, self._kept, self._view.selected), self._view.selected)

    def _show_anew(self, shown: Set[int], selected: int) -> None:
        self._width = CARD_WIDTHS[self.direction][1]
        self._show_by_hand(shown, selected, anew=True)

    def _show_by_hand(self, shown: Set[int], anchor: int, anew: bool = False) -> None:
        deck, direction, view = self.fitter.deck(self._width), self.direction, self._view
        room = Room(view.room.width / view.zoom, view.room.height / view.zoom)

        def work(progress: Progress) -> Layout:
            if len(shown) <= _MOST_TO_FIT_AROUND:
                tight = lay_out(deck, Part(shown), direction, frame=room.size)
                if room.holds(tight):
                    return filling(tight, room)[0]
            return lay_out(deck, Part(shown), direction, ROOMY[direction], progress)

        def done(layout: Layout) -> None:
            self.by_hand = True
            self._present(layout, anchor)
            if anew:
                view.fit(least_zoom=1.0)
            view.bring_into_view(anchor, with_children=True)

        self._jobs.cancel(_JOB)
        if len(shown) <= _MOST_AT_ONCE:
            done(work(Progress()))
            return
        if anew or view.scene is None or view.scene.layout.deck.tree is not self.tree:
            self._fit(frozenset({0}), 0)  # something true to look at meanwhile
        self._jobs.start("Unfolding", work, done, key=_JOB)

    def _present(self, layout: Layout, anchor: int | None = None) -> None:
        self.shown = layout.part.shown
        self._view.show_scene(self._scene(layout), anchor)
        self.changed.emit()

    def _scene(self, layout: Layout) -> Scene:
        return Scene(layout, Colouring(layout.deck.tree, window_theme(), self.colours, self.rate_of))
