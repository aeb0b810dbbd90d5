"""What the Tree tab adds to the menus."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QKeySequence

from engine.drawing.tree.layout import Direction
from engine.project.picturing import look_of
from gui.actions import Command, Menu
from gui.canvas.explorer import Explorer
from gui.canvas.tree_view import ZOOM_STEP, TreeView
from gui.pages.page import Page
from gui.pages.tree.find import FindField
from gui.pages.tree.look import LookMenu
from gui.pages.tree.panel import NodePanel
from gui.pages.tree.steering import Steering

Key = QKeySequence.StandardKey


def tree_commands(
    page: Page,
    view: TreeView,
    explorer: Explorer,
    steering: Steering,
    find_field: FindField,
    panel: NodePanel,
    *,
    export: Callable[[str], object],
    copy_picture: Callable[[], object],
    fold_to_fit: Callable[[], object],
    turn: Callable[[], object],
    look: LookMenu,
    show_rows: Callable[[], object],
) -> list[Command]:
    session = page.session

    def has_tree() -> bool:
        return session.run is not None

    def on_show(also: Callable[[], bool] = has_tree) -> Callable[[], bool]:
        return lambda: page.isVisible() and also()

    def has_cards() -> bool:
        return has_tree() and not explorer.shows_slide

    def has_rows() -> bool:
        return session.run is not None and session.run.data is not None

    def wants_cards() -> bool:
        return bool(look_of(session.document)["layout"] == "cards")

    def toggle_cards() -> None:
        look.choose("layout", "slide" if wants_cards() else "cards")

    def find() -> None:
        find_field.setFocus()
        find_field.selectAll()

    def toggle_panel() -> None:
        panel.setVisible(panel.isHidden())
        page.invalidate()

    return [
        Command("export-picture", "Slide or &picture…", Menu.EXPORT, partial(export, "whole"), "Ctrl+E", has_tree),
        Command("export-subtree", "Picture from this &node…", Menu.EXPORT, partial(export, "subtree"), None, on_show()),
        Command("copy-picture", "Copy the tree as a &picture", Menu.EDIT, copy_picture, "Ctrl+Shift+C", has_tree),
        Command("find-node", "&Find in the tree", Menu.EDIT, find, Key.Find, on_show()),
        Command("zoom-in", "Zoom &in", Menu.VIEW, partial(view.zoom_by, ZOOM_STEP), Key.ZoomIn, on_show()),
        Command("zoom-out", "Zoom &out", Menu.VIEW, partial(view.zoom_by, 1 / ZOOM_STEP), Key.ZoomOut, on_show()),
        Command("fit-tree", "&Fit the tree", Menu.VIEW, view.fit, "Ctrl+0", on_show()),
        Command("as-cards", "As &cards", Menu.VIEW, toggle_cards, "Ctrl+Shift+L", on_show(), wants_cards),
        Command("fold-to-fit", "Fol&d to fit", Menu.VIEW, fold_to_fit, "Ctrl+9", on_show(has_cards)),
        Command(
            "unfold-all",
            "&Unfold all below the node",
            Menu.VIEW,
            lambda: explorer.unfold_fully(session.node),
            "Ctrl+U",
            on_show(has_cards),
        ),
        Command(
            "left-to-right",
            "&Left to right",
            Menu.VIEW,
            turn,
            "Ctrl+L",
            on_show(has_cards),
            checked=lambda: explorer.direction is Direction.RIGHT,
        ),
        Command(
            "node-panel", "&Node panel", Menu.VIEW, toggle_panel, "Ctrl+I", on_show(), lambda: not panel.isHidden()
        ),
        Command("node-rows", "Show the node's &rows", Menu.VIEW, show_rows, "Ctrl+D", on_show(has_rows)),
        Command("split-node", "&Split…", Menu.STEER, steering.split, "Ctrl+K", on_show(steering.can_split)),
        Command(
            "grow-on", "&Grow on from here", Menu.STEER, steering.grow_on, "Ctrl+Shift+G", on_show(steering.can_split)
        ),
        Command(
            "cut-back", "&Cut back to a leaf", Menu.STEER, steering.cut_back, "Ctrl+Shift+K", on_show(steering.can_cut)
        ),
        Command("note-node", "&Note…", Menu.STEER, steering.write_note, "F2", on_show(steering.can_annotate)),
        Command(
            "leave-out",
            "Grow again &without this column",
            Menu.STEER,
            steering.leave_out,
            None,
            on_show(lambda: steering.column_to_leave_out() is not None),
        ),
        Command("bare-root", "Start from a &bare root", Menu.STEER, steering.start_bare, None, steering.can_split),
        Command(
            "hold-out", "&Hold out rows and grow again", Menu.STEER, steering.hold_out, None, steering.can_hold_out
        ),
    ]
