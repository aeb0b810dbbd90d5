"""File > Export: one command for each format, but for the pictures, which share the Tree tab's dialog."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine.base.wording import count
from engine.export.formats import FORMATS, PICTURES
from engine.model.ensemble import Ensemble
from engine.project.exporting import export_run
from gui.actions import Command, Menu
from gui.kit import ask_save_path
from gui.kit.messages import Button, ask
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
    document, run, kind = session.document, session.run, FORMATS[suffix]
    if run is None:
        return
    member, name = None, run.title
    if isinstance(run.model, Ensemble) and not kind.takes_ensembles:
        member = session.member or 0
        name = run.model.member_title(member)
        question = f"This export holds a single tree, and {run.title} is {count(len(run.model.members), 'tree')}."
        offer = f"Export {name} alone, the member that the Tree tab shows? It does not predict as the ensemble does."
        if ask(parent, question, offer, Button.Yes | Button.Cancel, Button.Yes) != Button.Yes:
            return
    suggested = f"{run.model.schema.target.name[:60]} {name}".replace(" ", "_" if suffix == ".py" else " ")
    path = ask_save_path(parent, f"Export: {kind.title}", suggested + suffix, {kind.title: suffix})
    if path is None:
        return

    def done(remark: str) -> None:
        session.moved_on.emit()
        session.inform(f"Exported {path.name}")
        if remark:
            session.report(remark)

    session.jobs.start(f"Exporting {path.name}", partial(export_run, document, path, member=member), done, writes=True)
