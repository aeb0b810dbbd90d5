"""Changing the tree by hand at the selected node. Each change is one step that can be undone."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMessageBox, QWidget

from engine.base.progress import Progress
from engine.base.wording import percent, quoted
from engine.drawing.tree.folding import counterparts
from engine.edit import steering
from engine.model.tree import Tree
from engine.prepare.roles import ColumnPlan, Role
from engine.project import growing, refreshing, revising
from engine.project.nodes import workbench_for
from engine.project.run import Run
from gui.kit.messages import Button, message_box
from gui.pages.tree.split_dialog import SplitDialog
from gui.session import Session

Edit = Callable[[Run, Tree, int, Progress], Tree]
SLIDE_LEAVES = 12
_JOB = "steer"
_OFFER = (
    "A tree that is changed by hand can't be cross-validated. For a fair score, hold out {share} of the rows: "
    "the tree is first {again}.\n\n"
    "If you keep all the rows, it is scored on its own training rows, which flatters it."
)


class Steering(QObject):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._parent = session, parent
        self._declined: set[str] = set()
        """The runs for which the user chose to keep all the rows."""

    def can_annotate(self) -> bool:
        run = self._session.run
        return run is not None and isinstance(run.model, Tree)

    def can_split(self) -> bool:
        run = self._session.run
        return run is not None and run.data is not None and self.can_annotate()

    def can_cut(self) -> bool:
        tree = self._session.shown_tree
        return tree is not None and self.can_split() and not tree.is_leaf[self._session.node]

    def can_hold_out(self) -> bool:
        run = self._session.run
        return run is not None and self.can_split() and run.held_out is None and run.separate is None

    def can_grow_smaller(self) -> bool:
        run = self._session.run
        return run is not None and self.can_annotate() and self._can_grow_again() and run.model.n_leaves > SLIDE_LEAVES

    def _can_grow_again(self) -> bool:
        session, run, plan = self._session, self._session.run, self._session.plan
        return bool(session.table is not None and run and plan and plan.target == run.model.schema.target.name)

    def column_to_leave_out(self) -> ColumnPlan | None:
        """The predictor behind the selected node's split, if the tree could be grown again without it."""
        session, plan, tree = self._session, self._session.plan, self._session.shown_tree
        if plan is None or tree is None or not self._can_grow_again() or tree.is_leaf[session.node]:
            return None
        column, predictors = tree.schema.columns[tree.column[session.node]], plan.names(Role.PREDICTOR)
        name = column.inputs[0].name if column.is_date_part else column.name
        return plan.column(name) if name in predictors and len(predictors) > 1 else None

    def leave_out(self) -> None:
        session, column = self._session, self.column_to_leave_out()
        if column and session.plan and session.run:
            session.set_recipe(session.run.recipe)
            session.set_plan(session.plan.with_role([column.name], Role.IGNORED), f"Leave out {column.title}")
            session.grow()

    def grow_smaller(self) -> None:
        if run := self._session.run:
            self._session.set_recipe(run.recipe.choosing("max_leaves", SLIDE_LEAVES))
            self._session.grow()

    def split(self, column: int | None = None) -> None:
        """Ask how. The dialog starts on `column`, or else on the node's own or its best."""

        def ask(run: Run, tree: Tree, node: int) -> None:
            def chosen(new: Tree) -> None:
                if new is not tree:
                    name = new.schema.columns[new.column[node]].title
                    self._start(f"Split on {name}", lambda *_: new, run, tree, node)

            dialog = SplitDialog(self._parent, self._session, run, tree, node, column)
            dialog.split_chosen.connect(chosen)
            dialog.open()

        self._after_offer(ask)

    def cut_back(self) -> None:
        if self.can_cut():
            self._edit("Cut back", lambda run, tree, node, progress: steering.cut_back(tree, node))

    def grow_on(self) -> None:
        self._edit("Grow on", lambda run, tree, node, progress: workbench_for(run).grow_on(tree, node, progress))

    def start_bare(self) -> None:
        self._session.select_node(0)
        self._edit("Start from a bare root", lambda run, tree, node, progress: workbench_for(run).bare_root())

    def write_note(self) -> None:
        session, tree, node = self._session, self._session.shown_tree, self._session.node
        if tree is None:
            return
        before = tree.notes.get(node, "")
        note, accepted = QInputDialog.getText(self._parent, "Note", "Shown on the card, and in pictures:", text=before)
        if accepted and note.strip() != before and session.run and session.run.model is tree:
            session.update_run(revising.with_tree(session.run, steering.annotate(tree, node, note.strip())), "Note")

    def hold_out(self, then: Callable[[], object] = lambda: None) -> None:
        session, run = self._session, self._session.run
        if run is None:
            return

        def done(regrown: Run) -> None:
            if session.run and session.run.model is run.model:
                session.update_run(regrown, "Hold out rows")
                then()

        work = partial(refreshing.with_holdout if run.refreshed else growing.with_holdout, run)
        session.jobs.start("Holding out rows", work, done, key=_JOB)

    def _edit(self, title: str, edit: Edit) -> None:
        self._after_offer(partial(self._start, title, edit))

    def _start(self, title: str, edit: Edit, run: Run, tree: Tree, node: int) -> None:
        session = self._session

        def work(progress: Progress) -> Run | None:
            new = edit(run, tree, node, progress)
            return None if new is tree or (new.is_leaf[node] and tree.is_leaf[node]) else revising.with_tree(run, new)

        def done(edited: Run | None) -> None:
            if session.run is None or session.run.model is not tree:
                session.report(f"{quoted(title)} was left undone, as the tree changed meanwhile.")
            elif edited is None:
                session.report("With this model's settings nothing more grows here. Use Split… to split anyway.")
            else:
                session.update_run(edited, title)

        session.jobs.start(title, work, done, key=_JOB)

    def _after_offer(self, go_on: Callable[[Run, Tree, int], object]) -> None:
        """Before a run's first edit, offer to hold out rows."""
        session, run, tree, node = self._session, self._session.run, self._session.shown_tree, self._session.node
        if run is None or tree is None or not self.can_split():
            return

        def resume() -> None:
            assert session.run is not None and session.shown_tree is not None
            same = counterparts(tree, set(tree.lineage(node)), session.shown_tree).get(node)
            if same is None:
                session.report("Grown without the held-out rows, the tree has no such node. Choose one again.")
            else:
                session.select_node(same)
                go_on(session.run, session.shown_tree, same)

        is_first = self.can_hold_out() and not run.edited and run.id not in self._declined
        answer = self._offer(run) if is_first else Button.No
        if answer == Button.Yes:
            self.hold_out(resume)
        elif answer == Button.No:
            self._declined.add(run.id)
            go_on(run, tree, node)

    def _offer(self, run: Run) -> Button:
        share = percent(run.recipe.validation.holdout_share)
        again = "counted again without them" if run.refreshed else "grown again without them, so it may differ a little"
        box = message_box(self._parent, QMessageBox.Icon.Question, _OFFER.format(share=share, again=again))
        box.setStandardButtons(Button.Yes | Button.No | Button.Cancel)
        box.button(Button.Yes).setText(f"&Hold out {share}")
        box.button(Button.No).setText("&Keep all the rows")
        box.setDefaultButton(Button.Yes)
        answer = Button(box.exec())
        box.deleteLater()
        return answer
