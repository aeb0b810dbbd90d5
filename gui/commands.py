"""The window's own commands, and the order of the menus."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QInputDialog, QMenu

from gui.actions import Command, Menu
from gui.dialogs.manual import show_about, show_glossary, show_manual
from gui.frame import Frame
from gui.kit.memory import forget_files, recent_files
from gui.kit.theme import APPEARANCES
from gui.pages.page import Page
from gui.panels.side import SidePanel
from gui.projects import Projects
from gui.session import Session
from gui.sources import can_refresh, refresh_model

Key = QKeySequence.StandardKey


def fill_menus(window: Frame, session: Session, projects: Projects, side: SidePanel, pages: Sequence[Page]) -> None:
    menus = window.menus
    menus.add_group([Command("open", "&Open…", Menu.FILE, projects.browse, Key.Open)])
    recent = menus.menu(Menu.RECENT)
    recent.aboutToShow.connect(partial(_list_recent, recent, window, projects))
    for group in (*_file_commands(session, projects, side), _edit_commands(session), *_model_commands(session, side)):
        menus.add_group(group)
    menus.add_group(_page_commands(session, pages))
    for page in pages:
        menus.add_group(page.commands())
    for group in _closing_commands(window, session, projects):
        menus.add_group(group)
    side.models.addActions([menus[name] for name in ("rename-model", "score-model", "refresh-model", "remove-model")])


def _is_open(session: Session) -> bool:
    return not session.document.is_empty


def _list_recent(menu: QMenu, window: Frame, projects: Projects) -> None:
    menu.clear()
    for path in recent_files():
        menu.addAction(f"{path.name}  ({path.parent})".replace("&", "&&"), partial(projects.open_path, path))
    menu.addSeparator()
    clear = menu.addAction("Clear the list")
    clear.setEnabled(bool(recent_files()))
    clear.triggered.connect(forget_files)
    clear.triggered.connect(window.start.show_recent)


def _file_commands(session: Session, projects: Projects, side: SidePanel) -> list[list[Command]]:
    is_open = partial(_is_open, session)

    def after_typing(step: Callable[[], None]) -> None:
        side.form.commit()  # a key does not take the focus from a field that is being typed in
        step()

    reload, change = partial(after_typing, projects.reload), partial(after_typing, projects.change_source)
    return [
        [
            Command("paste-table", "Open &pasted cells", Menu.FILE, projects.paste, "Ctrl+Shift+V"),
            Command("reload", "Re&load source", Menu.FILE, reload, Key.Refresh, lambda: projects.can_reload),
            Command("change-source", "C&hange source…", Menu.FILE, change, enabled=lambda: session.table is not None),
        ],
        [
            Command("save", "&Save project", Menu.FILE, projects.save, Key.Save, is_open),
            Command("save-as", "Save project &as…", Menu.FILE, projects.save_as, "Ctrl+Shift+S", is_open),
            Command(
                "save-models",
                "Save a copy &without the data…",
                Menu.FILE,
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
            Menu.EDIT,
            session.undo,
            Key.Undo,
            lambda: bool(session.history.undo_title),
            live_title=lambda: titled("Undo", session.history.undo_title),
        ),
        Command(
            "redo",
            "Redo",
            Menu.EDIT,
            session.redo,
            Key.Redo,
            lambda: bool(session.history.redo_title),
            live_title=lambda: titled("Redo", session.history.redo_title),
        ),
    ]


def _model_commands(session: Session, side: SidePanel) -> list[list[Command]]:
    jobs, refresh = session.jobs, partial(refresh_model, session)

    def has_run() -> bool:
        return session.run is not None

    def can_score() -> bool:
        run = session.run
        return bool(run and run.needs_score and not session.is_scoring(run))

    def rename() -> None:
        if run := session.run:
            title, accepted = QInputDialog.getText(side, "Rename the model", "Name", text=run.title)
            if accepted and title.strip():
                session.update_run(replace(run, title=title.strip()), "Rename the model")

    return [
        [
            Command("grow", "&Grow", Menu.MODEL, side.grow, "Ctrl+G", lambda: side.can_grow),
            Command("cancel", "&Cancel the work", Menu.MODEL, jobs.cancel_shown, "Ctrl+.", lambda: bool(jobs.shown)),
        ],
        [
            Command("score-model", "Measure its &accuracy", Menu.MODEL, session.score, enabled=can_score),
            Command(
                "refresh-model", "&Refresh on this table", Menu.MODEL, refresh, enabled=partial(can_refresh, session)
            ),
            Command("rename-model", "Re&name…", Menu.MODEL, rename, enabled=has_run),
            Command("remove-model", "Re&move from the list", Menu.MODEL, session.remove_run, enabled=has_run),
        ],
    ]


def _page_commands(session: Session, pages: Sequence[Page]) -> list[Command]:
    def command(number: int, page: Page) -> Command:
        show = partial(session.page_requested.emit, page.tab)
        return Command(f"show-{page.tab}", page.title, Menu.VIEW, show, f"Ctrl+{number}", partial(_is_open, session))

    return [command(number, page) for number, page in enumerate(pages, 1)]


def _closing_commands(window: Frame, session: Session, projects: Projects) -> list[list[Command]]:
    def appearance(choice: str, title: str) -> Command:
        choose = partial(window.appearance.choose, choice)
        return Command(choice, f"&{title}", Menu.APPEARANCE, choose, checked=lambda: window.appearance.choice == choice)

    role = QAction.MenuRole
    return [
        [appearance(choice, title) for choice, title in APPEARANCES.items()],
        [
            Command("close", "&Close project", Menu.FILE, projects.close, Key.Close, partial(_is_open, session)),
            Command("quit", "&Quit", Menu.FILE, window.close, "Ctrl+Q", role=role.QuitRole),
        ],
        [
            Command("manual", "&Manual", Menu.HELP, partial(show_manual, window), Key.HelpContents),
            Command("glossary", "&Glossary", Menu.HELP, partial(show_glossary, window)),
            Command("about", "&About Coppice", Menu.HELP, partial(show_about, window), role=role.AboutRole),
        ],
    ]
