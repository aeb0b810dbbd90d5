"""Writes docs/settings.md from the settings' own declarations: `python -m scripts.settings_page`."""

from collections.abc import Iterable
from typing import Any

from engine.base.specs import Spec, specs_of
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import METHODS, SPECS, with_defaults
from engine.prepare.roles import COLUMN_SPECS, ROLE_SPECS
from engine.project.setting_groups import setting_groups
from scripts.run import ROOT

PAGE = ROOT / "docs" / "settings.md"
_INTRODUCTION = """\
# Settings

To change a setting, find its title in the window's side panel, which shows only the settings that have an effect.
On the command line, use its name in `--set NAME=VALUE`, and in Python in `engine.train(..., name=value)`.

A method is a set of defaults, listed [at the end](#what-each-method-changes). Coppice replaces a default that
does not suit the target or your other choices. For example, CART on a number uses `variance`.
"""
_ROLES = """\
In the window, these are the [roles of the columns](reading.md#roles-and-suggestions) in the Data tab.
"""
_COLUMNS = """\
[Columns](columns.md) describes these. On the command line, give `--set` once for each column.
"""
_TESTING = """\
These are for the window and the command line, which score the model. `--set test_file=PATH` names a test file.
"""


def page() -> str:
    sections = [_INTRODUCTION]
    sections += [f"## {title}\n\n{_table(specs)}" for title, specs in setting_groups().items()]
    sections.append(f"## Roles\n\n{_ROLES}\n{_table(ROLE_SPECS.values())}")
    sections.append(f"## Labels and formulas\n\n{_COLUMNS}\n{_table(COLUMN_SPECS.values())}")
    sections.append(f"## Testing\n\n{_TESTING}\n{_table(specs_of(ValidationPlan).values())}")
    changes = "".join(f"| {method.title} | `{name}` | {_changes(name)} |\n" for name, method in METHODS.items())
    sections.append(f"## What each method changes\n\n| Method | Name | Defaults |\n|---|---|---|\n{changes}")
    return "\n".join([*sections, "This page is written by `python -m scripts.settings_page`.\n"])


def _table(specs: Iterable[Spec]) -> str:
    rows = (f"| {it.title} | `{it.name}` | {_values(it)} | `{_typed(it.default)}` | {it.help} |\n" for it in specs)
    return "| Title | Name | Values | Default | Meaning |\n|---|---|---|---|---|\n" + "".join(rows)


def _values(spec: Spec) -> str:
    allowed = ", ".join(f"`{name}`" for name in spec.options) if spec.options else spec.allowed
    none = f"; `None`: {spec.none_means.lower()}" if spec.none_means else ""
    return f"{'any of ' if spec.kind == 'choices' else ''}{allowed}{none}"


def _typed(value: Any) -> str:
    if isinstance(value, tuple):
        return ",".join(value) or "[]"
    return f"{value:g}" if isinstance(value, float) else str(value)


def _changes(method: str) -> str:
    settings = with_defaults(method, {})
    values = {
        name: getattr(settings, name) for name, spec in SPECS.items() if name != "base" and spec.applies(settings)
    }
    changed = [f"`{name}={_typed(value)}`" for name, value in values.items() if value != SPECS[name].default]
    return ", ".join(changed) or "As above"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
