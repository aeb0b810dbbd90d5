"""The settings of the next model: the few that matter most, and the rest behind "More settings"."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QToolButton, QVBoxLayout, QWidget

from engine.base.errors import CoppiceError
from engine.base.specs import Spec, specs_of
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import SPECS, titles
from engine.learn.tree_methods import MEMBER_METHODS
from engine.model.combine import RULES, rules_for
from engine.project import sources
from engine.project.recipe import Recipe
from engine.project.setting_groups import setting_groups
from engine.reading.files import FILE_SUFFIXES
from gui.kit import ElidedLabel, SpecForm, ask_open_path, having, plain_label, plain_tooltip, set_role
from gui.session import Session
from resources import FOLDER

_TARGET = Spec("column", "Explain", "The column that the tree explains, and predicts for new rows.", name="target")
_FOCUS = Spec("choice", SPECS["focus"].title, SPECS["focus"].help, name="focus")
_ALL_CLASSES = ""
_ENSEMBLE = Spec(
    "choice",
    "Ensemble",
    "Many trees that decide together. They are usually more accurate than one tree, and harder to read.",
    options=titles(is_ensemble=True),
    none_means="None",
    name="ensemble",
)
_MAIN = ("base", "criterion", "min_gain", "alpha_split", "max_leaves")
_OUTLOOK = ("focus", "measure")
"""They change how the models are seen, and no model, so Reset leaves them."""
_MAIN_ENSEMBLE = ("n_trees", "rule", "quorum")
_KEYS = {
    "target": "x",
    "focus": "k",
    "base": "M",
    "max_leaves": "L",
    "criterion": "C",
    "ensemble": "n",
}


def _groups() -> dict[str, list[Spec]]:
    elsewhere = (*_MAIN, *_MAIN_ENSEMBLE, "focus")
    return {title: [it for it in specs if it.name not in elsewhere] for title, specs in setting_groups().items()}


class RecipeForm(QWidget):
    checked = Signal()
    """`objection` may have changed."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._classifies: bool | None = None
        self._classes: tuple[str, ...] = ()
        self._sought_at_first: str | None = None
        width = self.fontMetrics().horizontalAdvance("Depth limit") + 24
        main = [_TARGET, _FOCUS, *(SPECS[name] for name in _MAIN), _ENSEMBLE, *(SPECS[name] for name in _MAIN_ENSEMBLE)]
        self.main = SpecForm(main, width)
        for name, letter in _KEYS.items():
            self.main.set_key(name, letter)
        self.testing = SpecForm(specs_of(ValidationPlan), width)
        self.testing.edited.connect(self._edit_testing)
        self._groups = {plain_label(title, "section"): SpecForm(specs, width) for title, specs in _groups().items()}
        self._forms = [self.main, *self._groups.values()]
        for form in self._forms:
            form.edited.connect(self._edit)
        for form in (*self._forms, self.testing):
            form.problem_changed.connect(self.checked)

        self.more = having(QToolButton(), text="More settings", checkable=True, accessibleName="More settings")
        self.more.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        self.more.setFocusPolicy(Qt.FocusPolicy.StrongFocus)  # so that after a click, Tab goes to what it opened
        set_role(self.more, "link")
        self.more.toggled.connect(self._fold)
        self._changes = ElidedLabel(role="small")
        self.reset = having(QPushButton("Reset"), autoDefault=False, toolTip="Go back to the method's own settings.")
        set_role(self.reset, "link")
        self.reset.clicked.connect(self._reset)
        self._test_file = having(QPushButton(), autoDefault=False, accessibleName="Test file")
        self._test_file.clicked.connect(self._choose_test_file)
        self._lay_out()
        self._fold(False)
        session.plan_changed.connect(self._show_plan)
        session.recipe_changed.connect(self._show_recipe)
        session.run_changed.connect(self._show_focus)
        self._show_plan()

    @property
    def objection(self) -> str:
        """Why the settings make no sense together; empty if they do."""
        return self._session.recipe.objection(self._classifies)

    @property
    def has_bad_field(self) -> bool:
        return any(form.has_problem for form in (*self._forms, self.testing))

    def field(self, name: str) -> QWidget:
        return next(form.editors[name].widget for form in (*self._forms, self.testing) if name in form.editors)

    def commit(self) -> None:
        for form in (*self._forms, self.testing):
            form.commit()

    def _lay_out(self) -> None:
        self._rest = QWidget()
        rest = having(QVBoxLayout(self._rest), spacing=6)
        rest.setContentsMargins(0, 0, 0, 0)
        for widget in (plain_label("Testing", "section"), self.testing, self._test_file):
            rest.addWidget(widget)
        for title, form in self._groups.items():
            title.setContentsMargins(0, 8, 0, 0)
            rest.addWidget(title)
            rest.addWidget(form)
        opener = having(QHBoxLayout(), spacing=4)
        opener.addWidget(self.more)
        opener.addStretch()
        opener.addWidget(self.reset)
        layout = having(QVBoxLayout(self), spacing=6)
        layout.setContentsMargins(12, 12, 12, 2)
        layout.addWidget(self.main)
        layout.addLayout(opener)
        layout.addWidget(self._changes)
        layout.addWidget(self._rest)
        layout.addStretch()

    def _reset(self) -> None:
        recipe = self._session.recipe
        kept = {name: value for name, value in recipe.chosen.items() if name in _OUTLOOK}
        self._session.set_recipe(Recipe(recipe.base, recipe.ensemble, kept))

    def _fold(self, unfolded: bool) -> None:
        self._rest.setVisible(unfolded)
        self.more.setIcon(QIcon(str(FOLDER / "icons" / ("down.svg" if unfolded else "right.svg"))))
        self._show_changes()

    def _show_plan(self) -> None:
        table, plan, jobs = self._session.table, self._session.plan, self._session.jobs
        names = {column.name: column.title for column in plan.columns} if plan else {}
        self.main.offer("target", names)
        self.testing.offer("test_column", names)
        self.main.show_values({"target": plan.target if plan else None})
        self._show_recipe()
        if table and plan:
            jobs.start(
                "Listing the classes",
                lambda _: (sources.classes_of(table, plan), sources.sought_at_first(table, plan)),
                self._offer_classes,
                key="classes",
                failed=lambda _: self._offer_classes(((), None)),
                quiet=True,
            )

    def _offer_classes(self, found: tuple[tuple[str, ...], str | None]) -> None:
        self._classes, self._sought_at_first = found
        plan = self._session.plan
        labels = dict(plan.column(plan.target).look.values) if plan and plan.target else {}
        titles = {key: " ".join(labels.get(key, key).splitlines()) for key in self._classes}
        next(form for form in self._forms if "costs" in form.specs).offer("costs", titles)
        self.main.offer("focus", ({_ALL_CLASSES: "All classes"} if len(titles) > 2 else {}) | titles)
        self._show_focus()

    def _show_focus(self) -> None:
        """Left to itself, the class of interest is shown by name all the same."""
        run, plan, sought = self._session.run, self._session.plan, self._sought_at_first
        if run and plan and run.model.schema.target.name == plan.target and run.model.focus is not None:
            sought = run.model.schema.target.keys[run.model.focus]
        chosen = self._session.recipe.chosen.get("focus")
        self.main.show_values({"focus": (chosen if chosen in self._classes else sought) or _ALL_CLASSES})
        self.main.set_shown("focus", bool(self._classifies))

    def _show_recipe(self) -> None:
        table, plan, recipe = self._session.table, self._session.plan, self._session.recipe
        self._classifies = sources.classifies(table, plan, recipe) if table and plan else None
        settings = recipe.settings(self._classifies)
        values = {name: getattr(settings, name) for name in SPECS}
        values |= {"ensemble": recipe.ensemble, "task": recipe.chosen.get("task", "auto")}
        rules = rules_for(self._classifies is not False)
        self.main.offer("rule", {**rules, settings.rule: rules.get(settings.rule, RULES[settings.rule])})
        for form in self._forms:
            form.show_values(values)
            for name, spec in form.specs.items():
                form.set_shown(name, spec.applies(settings))
        self._show_focus()
        for title, form in self._groups.items():
            title.setVisible(bool(form.shown_names))
            form.setVisible(bool(form.shown_names))
        self.testing.show_settings(recipe.validation)
        path = recipe.validation.test_file
        self._test_file.setVisible(recipe.validation.validation == "test_file")
        name = self.fontMetrics().elidedText(Path(path).name, Qt.TextElideMode.ElideMiddle, 200) if path else ""
        self._test_file.setText(name.replace("&", "&&") or "Choose the test file…")
        self._test_file.setToolTip(plain_tooltip(path or ""))
        self._show_changes()
        self.checked.emit()

    def _show_changes(self) -> None:
        """Folded away, a changed setting must not be forgotten."""
        recipe = self._session.recipe
        shown = [name for form in self._groups.values() for name in form.shown_names]
        changed = [SPECS[name].title for name in recipe.without(_OUTLOOK).chosen if name in shown]
        changed += ["Testing"] if recipe.validation != ValidationPlan() else []
        self._changes.setText(f"Changed: {', '.join(changed)}")
        self._changes.setToolTip(plain_tooltip(self._changes.text()))
        self._changes.setVisible(bool(changed) and not self.more.isChecked())
        self.reset.setVisible(bool(changed or recipe.without(_OUTLOOK).chosen))

    def _edit(self, name: str, value: Any) -> None:
        recipe = self._session.recipe
        if name == "target":
            self._session.set_target(value)
        elif name == "focus":
            self._session.set_focus(value or None)
        elif name == "measure":
            self._session.set_measure(value)
        elif name == "base":
            alone = recipe if value in MEMBER_METHODS else recipe.with_ensemble(None)
            self._session.set_recipe(alone.with_base(value))
        elif name == "ensemble":
            self._session.set_recipe(recipe.with_ensemble(value))
        else:
            self._session.set_recipe(recipe.choosing(name, value))
            if name in ("rule", "quorum"):
                self._apply_rule()

    def _apply_rule(self) -> None:
        """A rule needs no training, so the ensemble on show follows at once, if it is of the kind that is set."""
        run, settings = self._session.run, self._session.recipe.settings(self._classifies)
        if run and run.settings.method == settings.method:
            with suppress(CoppiceError):  # the quorum is meant for an ensemble of another size
                self._session.set_rule(settings.rule, settings.quorum if settings.rule == "majority" else None)

    def _edit_testing(self, name: str, value: Any) -> None:
        recipe = self._session.recipe
        self._session.set_recipe(replace(recipe, validation=replace(recipe.validation, **{name: value})))
        if value == "test_file" and not recipe.validation.test_file:
            self._choose_test_file()

    def _choose_test_file(self) -> None:
        if path := ask_open_path(self, "Choose the test file", {"Tables": FILE_SUFFIXES}):
            recipe = self._session.recipe
            testing = replace(recipe.validation, test_file=str(path), test_names=())
            self._session.set_recipe(replace(recipe, validation=testing))
