"""File > Export: one command for each format, but for the pictures, which share the Tree tab's dialog."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.export.formats import FORMATS, PICTURES
from engine.project.exporting import export_run
from gui.actions import Command, Menu
from gui.dialogs.export import ExportDialog
from gui.session import Session


def export_commands(session: Session, parent: QWidget) -> list[Command]:
    return [
        Command(
            f"export-{suffix[1:]}",
            f"{kind.title}…",
            Menu.EXPORT,
            partial(_export, session, parent, suffix),
            enabled=lambda: session.run is not None,
        )
        for suffix, kind in FORMATS.items()
        if suffix not in PICTURES
    ]


def _export(session: Session, parent: QWidget, suffix: str) -> None:
    document = session.document

    def start(path: Path, member: int | None, ticked: list[str], dialect: str | None) -> None:
        work = partial(export_run, document, path, member=member, ticked=ticked, dialect=dialect)
        session.jobs.start(f"Exporting {path.name}", work, partial(done, path), writes=True)

    def done(path: Path, remark: str) -> None:
        session.moved_on.emit()
        session.inform(f"Exported {path.name}")
        if remark:
            session.report(remark)

    dialog = ExportDialog(parent, FORMATS[suffix], document, session.member or 0)
    dialog.chosen.connect(start)
    dialog.open()
