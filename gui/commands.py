"""The window's own commands, and the order of the menus."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu

from gui.actions import Command
from gui.dialogs.manual import show_about, show_manual
from gui.kit.memory import forget_files, recent_files
from gui.kit.theme import APPEARANCES
from gui.session import Session

if TYPE_CHECKING:
    from gui.window import Window
    from gui.workspace import Workspace

Key = QKeySequence.StandardKey


def fill_menus(window: Window, workspace: Workspace) -> None:
    menus, projects, session = window.menus, workspace.projects, workspace.session
    menus.add_group([Command("open", "&Open…", "File", projects.browse, Key.Open)])
    recent = menus.menu("File/Open &recent")
    recent.aboutToShow.connect(partial(_list_recent, recent, window))
    for group in (*_file_commands(workspace), _edit_commands(session), *_model_commands(workspace)):
        menus.add_group(group)
    menus.add_group(_page_commands(workspace))
    for page in workspace.pages:
        menus.add_group(page.commands())
    for group in _closing_commands(window, workspace):
        menus.add_group(group)
    workspace.side.models.addActions([menus[name] for name in ("rename-model", "score-model", "remove-model")])


def _list_recent(menu: QMenu, window: Window) -> None:
    menu.clear()
    for path in recent_files():
        menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"), partial(window.open_path, path))
    menu.addSeparator()
    clear = menu.addAction("Clear the list")
    clear.setEnabled(bool(recent_files()))
    clear.triggered.connect(forget_files)
    clear.triggered.connect(window.start.show_recent)


def _file_commands(workspace: Workspace) -> list[list[Command]]:
    projects, session = workspace.projects, workspace.session

    def is_open() -> bool:
        return not session.document.is_empty

    return [
        [
            Command("paste-table", "Open &pasted cells", "File", projects.paste, "Ctrl+Shift+V"),
            Command("reload", "Re&load source", "File", projects.reload, Key.Refresh, lambda: projects.can_reload),
        ],
        [
            Command("save", "&Save project", "File", projects.save, Key.Save, is_open),
            Command("save-as", "Save project &as…", "File", projects.save_as, "Ctrl+Shift+S", is_open),
            Command(
                "save-models",
                "Save a copy &without the data…",
                "File",
                projects.save_without_data,
                enabled=lambda: session.run is not None,
            ),
        ],
    ]


def _edit_commands(session: Session) -> list[Command]:
    def titled(verb: str, step: str) -> str:
        return f"{verb}: {step if len(step) <= 50 else step[:49] + '…'}" if step else verb

    return [
        Command(
            "undo",
            "Undo",
            "Edit",
            session.undo,
            Key.Undo,
            lambda: bool(session.history.undo_title),
            live_title=lambda: titled("Undo", session.history.undo_title),
        ),
        Command(
            "redo",
            "Redo",
            "Edit",
            session.redo,
            Key.Redo,
            lambda: bool(session.history.redo_title),
            live_title=lambda: titled("Redo", session.history.redo_title),
        ),
    ]


def _model_commands(workspace: Workspace) -> list[list[Command]]:
    session, side, jobs = workspace.session, workspace.side, workspace.session.jobs

    def has_run() -> bool:
        return session.run is not None

    def can_score() -> bool:
        run = session.run
        return bool(run and run.needs_score and not session.is_scoring(run))

    def rename() -> None:
        if run := session.run:
            title, accepted = QInputDialog.getText(workspace, "Rename the model", "Name", text=run.title)
            if accepted and title.strip():
                session.update_run(replace(run, title=title.strip()), "Rename the model")

    return [
        [
            Command("grow", "&Grow", "Model", side.grow, "Ctrl+G", lambda: side.can_grow),
            Command("cancel", "&Cancel the work", "Model", jobs.cancel_shown, "Ctrl+.", lambda: bool(jobs.shown)),
        ],
        [
            Command("score-model", "Measure its &accuracy", "Model", session.score, enabled=can_score),
            Command("rename-model", "Re&name…", "Model", rename, enabled=has_run),
            Command("remove-model", "Re&move from the list", "Model", session.remove_run, enabled=has_run),
        ],
    ]


def _page_commands(workspace: Workspace) -> list[Command]:
    def command(number: int, title: str) -> Command:
        show = partial(workspace.show_page, title)
        return Command(f"show-{title.lower()}", title, "View", show, f"Ctrl+{number}", workspace.isVisible)

    return [command(number, page.title) for number, page in enumerate(workspace.pages, 1)]


def _closing_commands(window: Window, workspace: Workspace) -> list[list[Command]]:
    def appearance(choice: str, title: str) -> Command:
        choose = partial(window.appearance.choose, choice)
        return Command(
            choice, f"&{title}", "View/&Appearance", choose, checked=lambda: window.appearance.choice == choice
        )

    role = QAction.MenuRole
    return [
        [appearance(choice, title) for choice, title in APPEARANCES.items()],
        [
            Command("close", "&Close project", "File", workspace.projects.close, Key.Close, workspace.isVisible),
            Command("quit", "&Quit", "File", window.close, "Ctrl+Q", role=role.QuitRole),
        ],
        [
            Command("manual", "&Manual", "Help", partial(show_manual, window), Key.HelpContents),
            Command("about", "&About Coppice", "Help", partial(show_about, window), role=role.AboutRole),
        ],
    ]
