"""The open project, with its changes as Qt signals. Pages read it, and change it only through its methods."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any
from weakref import WeakValueDictionary

from PySide6.QtCore import QObject, Signal

from engine.base.progress import Progress
from engine.base.views import Indices
from engine.evaluate.validation_plan import ValidationPlan
from engine.model.tree import Tree
from engine.predict.mapping import OtherNames
from engine.prepare.advising import aimed, suggest_plan
from engine.prepare.carrying import LostColumn
from engine.prepare.plan import Plan
from engine.project import growing, labelling, revising, scoring, sources
from engine.project.document import Document
from engine.project.history import History
from engine.project.recipe import ABOUT_THE_TARGET, Recipe
from engine.project.run import Run
from engine.reading.table import Table
from gui.jobs import Jobs
from gui.tabs import Tab

_ROWS_DECIDED_AT_ONCE = 50_000

_ABOUT_TEST_NAMES = (
    "The test file {} lacks columns that the model learns from. Say what it calls each. "
    "If it does not have one at all, cancel and ignore that column."
)


class Session(QObject):
    table_changed = Signal()
    plan_changed = Signal()
    run_changed = Signal()
    """Another run is current, or the current one changed. Its scores arrive this way too, with the same `model`."""
    runs_changed = Signal()
    colours_changed = Signal()
    theme_changed = Signal()
    recipe_changed = Signal()
    changed = Signal()
    """After any of the above that concern the document."""
    replaced = Signal()
    """Another project took this one's place. Comes before the signals of what changed."""

    node_selected = Signal(int)
    rows_requested = Signal(object, str)
    member_changed = Signal()
    path_lit = Signal(object)
    page_requested = Signal(str)
    """With a `Tab`."""
    columns_lost = Signal(str, object, object, str)
    """The table's name, the `LostColumn`s, what to call with their new names, and the question if it is another."""
    reported = Signal(str)
    informed = Signal(str)
    moved_on = Signal()
    """The user did something that worked, so an earlier report is out of date."""

    def __init__(self, jobs: Jobs | None = None, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.jobs = jobs or Jobs(self)
        self.history = History(Document())
        self.recipe = Recipe()
        self._starting_method: str | None = self.recipe.base
        """The method that was offered for the target. While the user keeps it, another target may bring another."""
        self.before_leaving: Callable[[Callable[[], object]], object] = lambda leave: leave()
        """Gets the step that would drop this project, and takes it unless the user objects."""
        self._scoring: WeakValueDictionary[str, Run] = WeakValueDictionary()
        self.node = 0
        """The selected node of `shown_tree`."""
        self.member: int | None = None
        self.lit_path: tuple[int, ...] = ()

    @property
    def document(self) -> Document:
        return self.history.document

    @property
    def table(self) -> Table | None:
        return self.document.table

    @property
    def plan(self) -> Plan | None:
        return self.document.plan

    @property
    def run(self) -> Run | None:
        return self.document.run

    @property
    def shown_tree(self) -> Tree | None:
        """The current tree, or the chosen member of the current ensemble: at first, its first."""
        if self.run is None:
            return None
        model = self.run.model
        return model if isinstance(model, Tree) else model.members[self.member or 0]

    def apply(self, title: str, document: Document, merge: bool = False) -> None:
        """The one way to make a change that can be undone. With `merge`, a series of one title is one step."""
        self.moved_on.emit()
        self._change(lambda: self.history.push(title, document, merge))

    def undo(self) -> None:
        self._travel(self.history.undo)

    def redo(self) -> None:
        self._travel(self.history.redo)

    def add_run(self, run: Run) -> None:
        looks = labelling.changed_looks(run.plan, self.plan)  # while it was growing
        self.apply(f"Grow {run.title}", self.document.adding(labelling.relabelled(run, looks)))

    def update_run(self, run: Run, title: str, merge: bool = False) -> None:
        self.apply(title, self.document.updating(run), merge)

    def remove_run(self) -> None:
        if run := self.run:
            self.jobs.cancel(f"score {run.id}")
            self.apply(f"Remove {run.title}", self.document.removing(run))

    def amend_run(self, old: Run, new: Run) -> None:
        """Put `new` wherever the history holds `old`: for results that arrive late and are no step of their own."""
        self._amend(lambda document: document.updating(new) if old in document.runs else document)

    def select_run(self, run: Run) -> None:
        self._change(lambda: self.history.amend(replace(self.document, current=run.id)))
        has_same_target = self.plan is None or self.plan.target == run.model.schema.target.name
        self.set_recipe(run.recipe.without(() if has_same_target else ABOUT_THE_TARGET))

    def set_plan(self, plan: Plan, title: str) -> None:
        self.apply(title, labelling.with_plan(self.document, plan))

    def set_target(self, name: str) -> None:
        """The columns that give it away are left out a moment later."""
        if self.table is not None and self.plan is not None:
            self.set_plan(self.plan.with_target(name), f"Explain {name}")

    def _aim(self) -> None:
        """Make the suggestions about a new target or group. They join the step that chose it."""
        table, plan = self.table, self.plan
        if table is None or plan is None or not plan.awaits_advice:
            return

        def done(advised: Plan) -> None:
            self._amend(lambda document: replace(document, plan=advised) if document.plan is plan else document)

        self.jobs.start("Checking the columns", lambda it: aimed(table, plan, it), done, key="aim", quiet=True)

    def set_recipe(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.recipe_changed.emit()

    def set_rule(self, rule: str, quorum: int | None) -> None:
        """Switch the current ensemble's rule, which needs no training. The next one grown takes it too."""
        if (run := self.run) is None:
            return

        def done(changed: Run) -> None:
            if self.run is run:
                self.update_run(changed, "Change the rule", merge=True)

        if run.validation and len(run.validation.rows) > _ROWS_DECIDED_AT_ONCE:
            revising.with_rule(replace(run, validation=None), rule, quorum)  # to refuse a bad rule here and now
            self.jobs.start("Changing the rule", lambda _: revising.with_rule(run, rule, quorum), done, key="rule")
        else:
            done(revising.with_rule(run, rule, quorum))

    def set_focus(self, label: str | None, target: str | None = None) -> None:
        """Look for another class of `target`, by default the one to explain. None is all of three classes or more."""
        self._set_outlook(target, "focus", label, f"Look for {label or 'all'}")

    def set_measure(self, name: str, target: str | None = None) -> None:
        self._set_outlook(target, "measure", name, "Change the measure")

    def _set_outlook(self, target: str | None, name: str, value: Any, title: str) -> None:
        """Every model of the target follows with no training, so that they can be compared. So does the next one."""
        runs, target = self.document.runs, target or (self.plan.target if self.plan else None)
        if self.plan is None or self.plan.target == target:
            self.set_recipe(self.recipe.choosing(name, value))

        def work(_: Progress) -> tuple[Run, ...]:
            return tuple(
                revising.with_outlook(run, {name: value}) if run.model.schema.target.name == target else run
                for run in runs
            )

        def done(changed: tuple[Run, ...]) -> None:
            if self.document.runs != runs:  # a score or a model arrived meanwhile
                self._set_outlook(target, name, value, title)
            elif changed != runs:
                self.apply(title, replace(self.document, runs=changed))

        if sum(len(run.validation.rows) for run in runs if run.validation) > _ROWS_DECIDED_AT_ONCE:
            self.jobs.start("Scoring again", work, done, key=name)
        else:
            done(work(Progress()))

    def save_view(self, key: str, value: Any) -> None:
        """Keep a JSON value in the project, to be read from `document.view`. Undo leaves it alone."""
        view = {**self.document.view, key: value}
        self.history.amend_all(lambda document: replace(document, view=view))

    def begin(self, document: Document) -> None:
        """Start on another project, with no history."""
        self.jobs.cancel_all()
        self.moved_on.emit()

        def swap() -> None:
            self.history = History(document)
            self.recipe = document.run.recipe if document.run else Recipe()
            self._starting_method = None if document.run else self.recipe.base
            self.node, self.member, self.lit_path = 0, None, ()
            self.replaced.emit()

        self._change(swap)
        self.recipe_changed.emit()

    def open_table(
        self,
        name: str,
        read: Callable[[Progress], Table],
        target: str | None = None,
        then: Callable[[], object] | None = None,
    ) -> None:
        def work(progress: Progress) -> Document:
            table = read(progress.part(0, 0.8))
            return Document(table, suggest_plan(table, target, progress.part(0.8, 1)))

        self.open_document(name, work, then)

    def open_document(
        self, name: str, load: Callable[[Progress], Document], then: Callable[[], object] | None = None
    ) -> None:
        """What is on screen stays unless `load` succeeds."""

        home, stamp = self.document.home, self.document.home.stamp

        def enter(document: Document) -> None:
            if document.home.path and home.stamp != stamp:  # it was read before a save, which may have replaced it
                self.open_document(name, load, then)
                return
            self.begin(document)
            self.page_requested.emit(str(document.view.get("page", Tab.TREE if document.runs else Tab.DATA)))
            if then:
                then()

        self.jobs.start(f"Opening {name}", load, lambda it: self.before_leaving(lambda: enter(it)), key="open")

    def take_table(self, reread: sources.Reread, refreshed: Run | None = None) -> None:
        """Swap the table of this project. Its models stay, parted from rows that are no longer there."""
        self.jobs.cancel("grow")
        document = sources.with_table(self.document, reread.table, reread.plan)
        if refreshed:
            self.apply(f"Refresh on {reread.table.name}", document.adding(refreshed))
        else:
            self.apply("Read the table again", document)
        if (testing := self.recipe.validation).test_column in reread.names:
            renamed = replace(testing, test_column=reread.names[str(testing.test_column)])
            self.set_recipe(replace(self.recipe, validation=renamed))
        if reread.remarks:
            self.report(" ".join(reread.remarks))

    def grow(self, then: Callable[[], object] | None = None) -> None:
        table, plan, recipe = self.table, self.plan, self.recipe
        if table is None or plan is None:
            return

        def work(progress: Progress) -> Run | tuple[str, list[LostColumn]]:
            try:
                return growing.grow_run(table, aimed(table, plan, progress.silent()), recipe, progress)
            except OtherNames as error:
                return error.source, error.lost

        def again(names: dict[str, str]) -> None:
            testing = replace(self.recipe.validation, test_names=tuple(names.items()))
            self.set_recipe(replace(self.recipe, validation=testing))
            self.grow(then)

        def done(run: Run | tuple[str, list[LostColumn]]) -> None:
            if isinstance(run, tuple):
                self.columns_lost.emit(*run, again, _ABOUT_TEST_NAMES.format(run[0]))
                return
            is_same_target = self.plan is not None and self.plan.target == plan.target
            self.add_run(revising.with_outlook(run, self.recipe.chosen) if is_same_target else run)
            page = self.document.view.get("page", Tab.DATA)
            if page == Tab.DATA or (
                page == Tab.COMBINER and isinstance(run.model, Tree)
            ):  # the others show the new model
                self.page_requested.emit(Tab.TREE)
            if then:
                then()

        self.jobs.start("Growing", work, done, key="grow")

    def is_scoring(self, run: Run) -> bool:
        return self.jobs.is_running(f"score {run.id}")

    def score(self, run: Run | None = None) -> None:
        """Measure `run`, or the current one, on unseen rows, and put the scores in when they are ready."""
        if (run := run or self.run) is None or (self.is_scoring(run) and self._scoring.get(run.id) is run):
            return
        self._scoring[run.id] = run
        self.jobs.start(
            f"Scoring {run.title}",
            lambda progress: scoring.score_run(run, progress),
            lambda scored: self.amend_run(run, scored),
            key=f"score {run.id}",
        )

    def report(self, message: str) -> None:
        """Tell the user why something could not be done. The message stays until it is closed."""
        self.reported.emit(message)

    def inform(self, message: str) -> None:
        """Say in the status bar, for a few seconds, that something was done."""
        self.informed.emit(message)

    def select_node(self, node: int, reveal: bool = True) -> None:
        if reveal:
            self.page_requested.emit(Tab.TREE)
        self.node = int(node)
        self.node_selected.emit(self.node)

    def show_rows(self, positions: Indices, title: str) -> None:
        self.page_requested.emit(Tab.DATA)
        self.rows_requested.emit(positions, title)

    def show_member(self, index: int | None, reveal: bool = True) -> None:
        self.node, self.member, self.lit_path = 0, None if index is None else int(index), ()
        self.member_changed.emit()
        if reveal:
            self.page_requested.emit(Tab.TREE)

    def light_path(self, nodes: Sequence[int], reveal: bool = False) -> None:
        if reveal:
            self.page_requested.emit(Tab.TREE)
        self.lit_path = tuple(int(node) for node in nodes)
        self.path_lit.emit(self.lit_path)

    def _offer_method(self) -> None:
        if self.table and self.plan and self.recipe.method == self._starting_method:
            self._starting_method = sources.starting_method(self.table, self.plan, self.recipe)
            if self._starting_method != self.recipe.base:
                self.set_recipe(self.recipe.with_base(self._starting_method))

    def _amend(self, change: Callable[[Document], Document]) -> None:
        self._change(lambda: self.history.amend_all(change))

    def _travel(self, step: Callable[[], None]) -> None:
        table = self.table
        self._change(step)
        if self.table is not table:
            self.jobs.cancel("grow")

    def _change(self, change: Callable[[], None]) -> None:
        old, old_tree, node = self.document, self.shown_tree, self.node
        change()
        new = self.document
        if new.current != old.current:
            self.member = None
        if (tree := self.shown_tree) is not old_tree:
            same_run = old_tree is not None and tree is not None and new.current == old.current
            self.node = _nearest(tree, old_tree.address(node)) if same_run and tree and old_tree else 0
            self.lit_path = ()
        if old.plan and new.plan and new.table is old.table and _aim_of(new.plan) != _aim_of(old.plan):
            self.recipe = self.recipe.without(ABOUT_THE_TARGET)
        if old.run and new.run and new.current == old.current and _rule_of(new.run) != _rule_of(old.run):
            self.set_recipe(replace(self.recipe, chosen={**self.recipe.chosen, **_rule_of(new.run)}))
        if old.run and new.run and new.current == old.current and _testing_of(new.run) != _testing_of(old.run):
            self.set_recipe(replace(self.recipe, validation=_testing_of(new.run)))
        if new.plan is not old.plan:
            self._aim()
        is_explained = new.run and (new.plan is None or new.plan.target == new.run.model.schema.target.name)
        if (
            old.run
            and new.run
            and new.current == old.current
            and is_explained
            and _outlook_of(new.run) != _outlook_of(old.run)
        ):
            self.set_recipe(replace(self.recipe, chosen={**self.recipe.chosen, **_outlook_of(new.run)}))
        if new.plan is not old.plan:
            self._offer_method()
        if new.run and new.run is not old.run and new.run.needs_score:
            self.score(new.run)
        for signal, differs in [
            (self.table_changed, new.table is not old.table),
            (self.plan_changed, new.plan is not old.plan),
            (self.colours_changed, new.colours != old.colours),
            (self.runs_changed, new.runs != old.runs),
            (self.run_changed, new.run is not old.run),
        ]:
            if differs:
                signal.emit()
        self.changed.emit()


def _aim_of(plan: Plan) -> object:
    """A target that is worked out in another way may have other classes."""
    return plan.target and (plan.target, plan.column(plan.target).derivation)


def _rule_of(run: Run) -> dict[str, Any]:
    return {"rule": run.settings.rule, "quorum": run.settings.quorum}


def _testing_of(run: Run) -> ValidationPlan:
    return run.recipe.validation


def _outlook_of(run: Run) -> dict[str, Any]:
    return {"focus": run.settings.focus, "measure": run.settings.measure}


def _nearest(tree: Tree, address: tuple[int, ...]) -> int:
    """The node at `address`, or the last one on the way there."""
    return next(node for end in range(len(address), -1, -1) if (node := tree.node_at(address[:end])) is not None)
