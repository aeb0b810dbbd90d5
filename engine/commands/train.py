"""Grow a tree or an ensemble, and score it on unseen rows. Identifiers and the like are left out."""

import argparse
import json
import math
import sys
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.files import Guard
from engine.base.kernels import SLOW_WARNING, uncompiled_kernels
from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.base.wording import count, listing, quoted, suggestion
from engine.commands.inspect import add_reading_flags, reading_options
from engine.commands.new_rows import advice_to_map, mapped_names
from engine.evaluate.measures import ACCURACY, RMSE
from engine.evaluate.validation_plan import ValidationPlan
from engine.evaluate.verdict import how_measured
from engine.export.english import tree_english
from engine.export.formats import PICTURES
from engine.learn import methods
from engine.model.describing import size_text
from engine.model.tree import Tree
from engine.predict.mapping import OtherNames
from engine.prepare.advising import aimed, suggest_plan
from engine.prepare.plan import Plan
from engine.prepare.roles import COLUMN_SPECS, ROLE_SPECS, Role
from engine.project import growing, scoring, segmenting, sources
from engine.project.document import Document
from engine.project.exporting import export_run
from engine.project.run import Run
from engine.project.storage import SUFFIX, save_project
from engine.reading.files import read_table

_SPECS = methods.SPECS | ROLE_SPECS | COLUMN_SPECS
_TESTING = specs_of(ValidationPlan)
_MOST_LEAVES_PRINTED = 40


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", type=Path, help="a table")
    parser.add_argument("--target", metavar="COLUMN", required=True, help="the column to explain")
    known = listing(list(methods.METHODS), "or")
    parser.add_argument("--method", metavar="M", default="cart", type=str.lower, help=f"{known}; by default cart")
    names = ", ".join([*_SPECS, *_TESTING, "test_file"])
    parser.add_argument("--set", metavar="NAME=VALUE", action="append", default=[], help=f"a setting: {names}")
    as_is = "take a column as it was read, whatever is suggested about it; give the flag once for each"
    parser.add_argument("--as-is", metavar="COLUMN", action="append", default=[], help=as_is)
    mapped = "read the column NAME from the test file's column OTHER; give the flag once for each"
    parser.add_argument("--map", metavar="NAME=OTHER", action="append", default=[], help=mapped)
    parser.add_argument("--save", metavar="PROJECT", type=Path, help="write a .coppice project")
    parser.add_argument(
        "--image", metavar="PICTURE", type=Path, help=f"draw the tree as {listing(list(PICTURES), 'or')}"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    chosen, testing = _settings(arguments.set)
    asked = methods.method_named(arguments.method)
    _check_output(arguments.save, "--save", (SUFFIX,))
    _check_output(arguments.image, "--image", tuple(PICTURES))
    table = read_table(arguments.file, options=reading_options(arguments))
    plan = suggest_plan(table, arguments.target, formulas=chosen.get("formulas", ()))
    if chosen.get("group"):  # before --as-is, which can take back what is advised about it
        plan = aimed(table, plan.with_roles({"group": chosen["group"]}))
    plan = _as_is(plan, arguments.as_is)
    if arguments.map and not testing.test_file:
        raise CoppiceError("--map names the columns of a test file. Add --set test_file=PATH.")
    testing = replace(testing, test_names=tuple(mapped_names(arguments.map, list(table.frame.columns)).items()))
    plan, recipe = sources.as_typed(table, plan, arguments.method, chosen, testing)
    try:
        grown = scoring.score_run(growing.grow_run(table, plan, recipe, Progress()), Progress())
    except OtherNames as error:
        names = dict(testing.test_names)
        raise CoppiceError(f"{error} {advice_to_map([it for it in error.lost if it.name not in names])}") from error
    notes = list(dict.fromkeys([*table.doubts, *plan.remarks, *grown.remarks]))
    document = Document(table, plan).adding(grown)
    if arguments.save:
        save_project(document, arguments.save)
    if arguments.image:
        export_run(document, arguments.image, member=0 if asked.is_ensemble else None)
        notes += ["The picture shows the ensemble's first tree."] if asked.is_ensemble else []
    print(json.dumps(_facts(grown, notes), indent=2) if arguments.json else _summary(grown, notes))
    if uncompiled_kernels():
        print(SLOW_WARNING, file=sys.stderr)
    return 0


def _as_is(plan: Plan, names: list[str]) -> Plan:
    for name in map(plan.spelled, names):
        for taken in (it for it in plan.relevant if it.column == name and it.was_taken):
            plan = plan.following(taken, False)
        plan = plan if name == plan.target else plan.with_role([name], Role.PREDICTOR)
    return plan


def _settings(assignments: list[str]) -> tuple[dict[str, Any], ValidationPlan]:
    chosen: dict[str, Any] = {}
    testing: dict[str, Any] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        name = name.strip().replace("-", "_")
        if not equals:
            raise CoppiceError(f"--set takes NAME=VALUE, such as max_depth=3, not {quoted(assignment)}.")
        if name == "test_file":
            testing |= {"validation": "test_file", "test_file": str(Path(text).absolute())}
        elif name in _TESTING:
            testing[name] = _TESTING[name].parse(text)
        elif name in _SPECS:
            value = _SPECS[name].parse(text)
            chosen[name] = (*chosen.get(name, ()), *value) if _SPECS[name].kind in ("columns", "texts") else value
        else:
            raise CoppiceError(f"There is no setting {quoted(name)}.{suggestion(name, [*_SPECS, *_TESTING])}")
    return chosen, ValidationPlan(**testing)


def _check_output(path: Path | None, flag: str, suffixes: tuple[str, ...]) -> None:
    """Before the training, which may be long."""
    if path and path.suffix.lower() not in suffixes:
        raise CoppiceError(f"{flag} takes a name that ends in {listing(suffixes, 'or')}, unlike {quoted(path.name)}.")
    if path:
        Guard().check(path)


def _summary(run: Run, notes: list[str]) -> str:
    assert run.validation is not None and run.train_rows is not None
    model = run.model
    size = size_text(model)
    lines = [
        f"{run.title} for {quoted(model.schema.target.name)}: {size}, grown on {count(len(run.train_rows), 'row')}.",
        scoring.headline(run),
        how_measured(run.validation),
        *notes,
    ]
    if isinstance(model, Tree) and model.n_leaves <= _MOST_LEAVES_PRINTED:
        lines += ["", tree_english(model, segmenting.rows_used(run)).rstrip()]
    return "\n".join(lines)


def _facts(run: Run, notes: list[str]) -> dict[str, Any]:
    assert run.validation is not None and run.train_rows is not None and run.plan is not None
    model, schema, validation = run.model, run.model.schema, run.validation
    likely = validation.range_on_new_rows(validation.score_by(ACCURACY if schema.classifies else RMSE))
    return {
        "method": run.settings.method,
        "target": schema.target.name,
        "task": run.settings.task,
        "classes": schema.target.keys,
        "predictors": [column.name for column in schema.columns],
        "n_rows": len(run.train_rows),
        "n_trees": 1 if isinstance(model, Tree) else len(model.members),
        "n_leaves": model.n_leaves,
        "validation": validation.method,
        "accuracy" if schema.classifies else "rmse": validation.score,
        "auc": validation.auc,
        "measure": validation.lead.measure.name,
        "interval": [end if math.isfinite(end) else None for end in likely],
        "baseline": validation.baseline_score,
        "coverage": validation.coverage,
        "group": run.plan.group,
        "latest": validation.latest and validation.latest.score,
        "verdict": scoring.headline(run),
        "notes": notes,
        "settings": {
            name: getattr(run.settings, name) for name, it in methods.SPECS.items() if it.applies(run.settings)
        }
        | asdict(run.plan.role_settings),
    }
