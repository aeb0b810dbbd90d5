"""What the Tree tab adds to the menus."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QKeySequence

from engine.drawing.tree.layout import Direction
from gui.actions import Command
from gui.canvas.tree_view import ZOOM_STEP

if TYPE_CHECKING:
    from gui.pages.tree.page import TreePage

Key = QKeySequence.StandardKey
_EXPORT, _STEER = "File/&Export", "Model/&Steer by hand"


def tree_commands(page: TreePage) -> list[Command]:
    session, steering, explorer, view = page.session, page.steering, page.explorer, page.view

    def has_tree() -> bool:
        return session.run is not None

    def on_show(also: Callable[[], bool] = has_tree) -> Callable[[], bool]:
        return lambda: page.isVisible() and also()

    def has_rows() -> bool:
        return session.run is not None and session.run.data is not None

    def find() -> None:
        page.find_field.setFocus()
        page.find_field.selectAll()

    def toggle_panel() -> None:
        page.panel.setVisible(page.panel.isHidden())
        page.invalidate()

    return [
        Command("export-picture", "Tree &picture…", _EXPORT, page.export, "Ctrl+E", has_tree),
        Command(
            "export-subtree", "Picture from this &node…", _EXPORT, partial(page.export, "subtree"), None, on_show()
        ),
        Command("copy-picture", "Copy the tree as a &picture", "Edit", page.copy_picture, "Ctrl+Shift+C", has_tree),
        Command("find-node", "&Find in the tree", "Edit", find, Key.Find, on_show()),
        Command("zoom-in", "Zoom &in", "View", partial(view.zoom_by, ZOOM_STEP), Key.ZoomIn, on_show()),
        Command("zoom-out", "Zoom &out", "View", partial(view.zoom_by, 1 / ZOOM_STEP), Key.ZoomOut, on_show()),
        Command("fit-tree", "&Fit the tree", "View", view.fit, "Ctrl+0", on_show()),
        Command("fold-to-fit", "Fol&d to fit", "View", page.fold_to_fit, "Ctrl+9", on_show()),
        Command(
            "unfold-all",
            "&Unfold all below the node",
            "View",
            lambda: explorer.unfold_fully(session.node),
            "Ctrl+U",
            on_show(),
        ),
        Command(
            "left-to-right",
            "&Left to right",
            "View",
            page.turn,
            "Ctrl+L",
            on_show(),
            checked=lambda: explorer.direction is Direction.RIGHT,
        ),
        Command(
            "node-panel", "&Node panel", "View", toggle_panel, "Ctrl+I", on_show(), lambda: not page.panel.isHidden()
        ),
        Command("node-rows", "Show the node's &rows", "View", page.show_rows, "Ctrl+D", on_show(has_rows)),
        Command("split-node", "&Split…", _STEER, steering.split, "Ctrl+K", on_show(steering.can_split)),
        Command("grow-on", "&Grow on from here", _STEER, steering.grow_on, "Ctrl+Shift+G", on_show(steering.can_split)),
        Command(
            "cut-back", "&Cut back to a leaf", _STEER, steering.cut_back, "Ctrl+Shift+K", on_show(steering.can_cut)
        ),
        Command("note-node", "&Note…", _STEER, steering.write_note, "F2", on_show(steering.can_annotate)),
        Command("bare-root", "Start from a &bare root", _STEER, steering.start_bare, None, steering.can_split),
        Command("hold-out", "&Hold out rows and grow again", _STEER, steering.hold_out, None, steering.can_hold_out),
    ]
