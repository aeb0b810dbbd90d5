"""Puts other rows in the place of the project's table, and refreshes a tree on them or grows one afresh."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine.base.progress import Progress
from engine.base.wording import count, quoted
from engine.model.tree import Tree
from engine.prepare import carrying
from engine.project import refreshing, sources
from engine.project.run import Run
from engine.project.sources import Reread
from engine.reading.files import read_table
from engine.reading.options import ReadOptions
from engine.reading.table import Table
from gui.kit.messages import Button, ask
from gui.session import Session
from gui.tabs import Tab

_JOB = "open"
_CHOICES = (
    "Refresh keeps its splits, notes and names, and counts them again on these rows. Grow afresh finds new splits, "
    "as the side panel says.\n\nEither way, the present tree stays in the list."
)


def read_in_place(
    session: Session,
    read: Callable[[Progress], Table],
    take: Callable[[Reread], object] | None = None,
    renamed: carrying.Names | None = None,
) -> None:
    """Swap the table for what `read` gives, or leave that to `take`. The user is asked about columns that are lost."""
    old = session.table

    def match(table: Table) -> None:
        if (plan := session.plan) is None or old is None:
            return
        said = {name: new for name, new in (renamed or {}).items() if plan.has(name) and new in table.frame}
        names = {name: new for name, new in carrying.matched_names(plan, table).items() if new not in said.values()}
        names |= said
        # With other import options, or another sheet, other columns are to be expected.
        is_surprise = table.options == old.options or bool(names and (session.document.runs or plan.filters))
        split_on = refreshing.split_columns(session.run) if take else ()
        if is_surprise and (lost := carrying.lost_columns(plan, table, names, split_on)):
            session.columns_lost.emit(table.name, lost, lambda more: carry(table, names | more), "")
        else:
            carry(table, names)

    def carry(table: Table, names: carrying.Names) -> None:
        if (before := session.table) is None or (plan := session.plan) is None:
            return

        def work(progress: Progress) -> Reread:
            carried, remarks = carrying.carry_over(plan, before, table, names, progress)
            return Reread(table, carried, names, remarks)

        session.jobs.start("Matching the columns", work, take or session.take_table, key=_JOB)

    session.jobs.start("Reading the table", lambda it: sources.sharing_frame(read(it), old), match, key=_JOB)


def take_source(
    session: Session,
    window: QWidget,
    path: Path,
    options: ReadOptions,
    renamed: carrying.Names | None = None,
    refreshes: bool = False,
) -> None:
    """If the rows are new to a tree, the user is asked what to do with it, unless it `refreshes` anyway."""

    def take(reread: Reread) -> None:
        run, table = session.run, session.table
        if table is None:
            return
        is_parted = run is not None and (run.data is None or reread.table.frame is not table.frame)
        answer = Button.No
        if run and is_parted and isinstance(run.model, Tree):
            answer = Button.Yes if refreshes else _ask_how(window, run, reread.table)
        if session.table is not table:  # another project arrived behind the question
            return
        if run and answer == Button.Yes:
            _refresh(session, run, reread)
        elif answer == Button.No:
            session.take_table(reread)
            session.inform(f"Read {path.name}.")
            if is_parted:
                session.grow()

    read_in_place(session, lambda progress: read_table(path, options=options, progress=progress), take, renamed)


def can_refresh(session: Session) -> bool:
    """Whether the current tree is of other rows than those that the table and its filters now give."""
    run, plan = session.run, session.plan
    if run is None or plan is None or not isinstance(run.model, Tree):
        return False
    own = run.data and run.plan
    return not own or (own.filters, own.weight, own.group) != (plan.filters, plan.weight, plan.group)


def refresh_model(session: Session) -> None:
    """On the table that is open."""
    if session.run and session.table and session.plan:
        _refresh(session, session.run, Reread(session.table, session.plan, {}, []))


def _ask_how(window: QWidget, run: Run, table: Table) -> Button:
    question = f"{table.name} has {count(len(table.frame), 'row')}. Keep the splits of {quoted(run.title)}?"
    titles = {Button.Yes: "&Refresh the tree", Button.No: "&Grow afresh"}
    default = Button.Yes if refreshing.holds_own_work(run) else Button.No
    return ask(window, question, _CHOICES, Button.Yes | Button.No | Button.Cancel, default, titles=titles)


def _refresh(session: Session, run: Run, reread: Reread) -> None:
    """The table is swapped only once the tree is ready, so that a failure or Cancel changes nothing."""
    table, plan = session.table, session.plan

    def done(refreshed: Run) -> None:
        if session.table is not table or session.plan != plan:
            session.report("The tree was not refreshed, as the table's choices changed meanwhile.")
            return
        session.take_table(reread, refreshed)
        session.page_requested.emit(Tab.TREE)
        session.inform(f"Refreshed on {reread.table.name}.")

    whole = session.history.with_its_rows(run)
    work = partial(refreshing.refresh_run, whole, reread.table, reread.plan, names=reread.names)
    session.jobs.start(f"Refreshing {run.title}", work, done, key=_JOB)
