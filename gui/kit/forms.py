"""A form made from setting specs."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QWidget

from engine.base.specs import Spec
from gui.kit.editors import Editor, editor_for
from gui.kit.text import plain_label, plain_tooltip

_LONGEST_BESIDE_A_TITLE = 17


class SpecForm(QWidget):
    """One row per spec. `show_settings` fills it and hides what does not apply; `edited` reports each valid change.

    For a frozen dataclass of settings: `form.edited.connect(lambda name, value: replace(settings, **{name: value}))`.
    """

    edited = Signal(str, object)
    problem_changed = Signal()

    def __init__(self, specs: Mapping[str, Spec] | Iterable[Spec], label_width: int = 0) -> None:
        """Given a `label_width`, titles wrap to it, so that several forms line up, and long choices go below theirs."""
        super().__init__()
        self.specs = {spec.name: spec for spec in (specs.values() if isinstance(specs, Mapping) else specs)}
        self.editors: dict[str, Editor] = {}
        self._rows: dict[str, list[QWidget]] = {}
        self._problems: dict[str, QLabel] = {}
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        grid.setColumnStretch(1, 1)
        for place, spec in enumerate(self.specs.values()):
            self._add_row(grid, 3 * place, spec, label_width)
            self.editors[spec.name].show_value(spec.default)

    @property
    def has_problem(self) -> bool:
        """Whether a field on show holds text that is no valid value."""
        return any(not label.isHidden() for label in self._problems.values())

    @property
    def shown_names(self) -> list[str]:
        return [name for name, editor in self.editors.items() if not editor.widget.isHidden()]

    def show_values(self, values: Mapping[str, Any]) -> None:
        for name, value in values.items():
            if name in self.editors:
                self.editors[name].show_value(value)

    def show_settings(self, settings: object) -> None:
        """Show the attributes of `settings`. Those that do not apply are hidden."""
        for name, spec in self.specs.items():
            self.editors[name].show_value(getattr(settings, name))
            self.set_shown(name, spec.applies(settings))

    def set_shown(self, name: str, shown: bool) -> None:
        for widget in self._rows[name]:
            widget.setHidden(not shown)
        if not shown:
            self.editors[name].revert()

    def offer(self, name: str, names: Collection[str]) -> None:
        """What a field lists: columns, a choice's options (a mapping gives their titles), or the classes of costs."""
        self.editors[name].offer(names)

    def set_key(self, name: str, letter: str) -> None:
        """Alt with this letter of its title goes to the field."""
        field, label = self._rows[name]
        assert isinstance(label, QLabel)
        label.setText(label.text().replace(letter, f"&{letter}", 1))
        label.setBuddy(field)

    def commit(self) -> None:
        """Take what is being typed, as leaving its field would."""
        for editor in self.editors.values():
            editor.commit()

    def _add_row(self, grid: QGridLayout, row: int, spec: Spec, label_width: int) -> None:
        editor = self.editors[spec.name] = editor_for(spec, self)
        editor.edited.connect(self.edited)
        editor.objected.connect(self._show_problem)
        editor.widget.setObjectName(spec.name)
        editor.widget.setAccessibleName(spec.title)
        editor.widget.setAccessibleDescription(spec.help)
        self._rows[spec.name] = [editor.widget]
        if spec.kind == "flag":
            grid.addWidget(editor.widget, row, 0, 1, 2)
        else:
            label = plain_label(spec.title, wrap=bool(label_width))
            self._rows[spec.name].append(label)
            if label_width and any(len(title) > _LONGEST_BESIDE_A_TITLE for title in spec.options.values()):
                grid.addWidget(label, row, 0, 1, 2)
                grid.addWidget(editor.widget, row + 1, 0, 1, 2)
            else:
                grid.addWidget(label, row, 0)
                grid.addWidget(editor.widget, row, 1)
                if label_width:
                    label.setFixedWidth(label_width)
        for widget in self._rows[spec.name]:
            widget.setToolTip(plain_tooltip(spec.help))
        problem = self._problems[spec.name] = plain_label(role="problem", wrap=True)
        grid.addWidget(problem, row + 2, 0, 1, 2)
        problem.hide()

    def _show_problem(self, name: str, message: str) -> None:
        if message != self._problems[name].text():
            self._problems[name].setText(message)
            self._problems[name].setHidden(not message)
            self.problem_changed.emit()
