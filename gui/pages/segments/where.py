"""Copies the selected node's rule as a WHERE clause, for the database that the user chooses."""

from functools import partial

from PySide6.QtWidgets import QApplication, QMenu, QWidget

from engine.export.dialects import DIALECTS, Dialect
from engine.project.querying import segment_where
from gui.dialogs.export import last_dialect, remember_dialect
from gui.session import Session


class WhereMenu(QMenu):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__("Copy as a SQL WHERE clause", parent)
        self._session = session
        for dialect in DIALECTS.values():
            self.addAction(dialect.title).triggered.connect(partial(self._choose, dialect))

    def can_copy(self) -> bool:
        return self._session.shown_tree is not None and self._session.node > 0

    def copy(self) -> None:
        """For the database that was chosen last, here or in the export dialog."""
        session, dialect = self._session, last_dialect()
        run, tree, node = session.run, session.shown_tree, session.node
        if run is None or tree is None:
            return

        def done(text: str) -> None:
            QApplication.clipboard().setText(text)
            session.inform(f"Copied a WHERE clause for {dialect.title}.")

        session.jobs.start("Copying", lambda _: segment_where(run, tree, node, dialect), done, key="copy")

    def _choose(self, dialect: Dialect, checked: bool = False) -> None:
        remember_dialect(dialect)
        self.copy()
