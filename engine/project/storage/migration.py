"""Brings the manifest of an earlier format up to date, so that the readers know only the present one."""

import json

from engine.data.derivation import date_part
from engine.data.schema import Column, Kind
from engine.project.storage.archive import Json, Record
from engine.project.storage.columns import write_derivation

_BALANCED = (
    "An earlier Coppice grew this model, and its probabilities are those of balanced classes. Grow it again for true "
    "ones."
)


def upgrade(project: Record) -> None:
    """Changes the manifest in place."""
    if project.get("version", int) < 2:
        _from_version_1(project)


def _from_version_1(project: Record) -> None:
    view = project.get("view", dict)
    if isinstance(view.get("page"), str):
        view["page"] = view["page"].lower()  # it was the tab's title
    for predictors in project.records("predictors"):
        for column in predictors.records("columns"):
            if column.has("date_part"):
                part, date = column.choice("date_part", ("month", "weekday")), column.get("source", str)
                derivation = write_derivation(date_part(part, date), (Column(date, Kind.DATE),))
                column.json["derivation"] = json.loads(json.dumps(derivation))
    for model in project.records("models"):
        settings = model.get("settings", dict)
        model.json["base"] = settings.get("base", "cart")
        model.get("chosen", dict).pop("base", None)
        settings |= {"group_copies": False, "root_test": False}
        if settings.get("balance_classes"):
            model.get("remarks", list).append(_BALANCED)
        if settings.get("weights_are_counts"):
            is_current = model.json.get("id") == project.json.get("current")
            for holder in (model, project) if is_current else (model,):
                for planned in holder.record("plan").records("columns") if holder.has("plan") else ():
                    _count_by(planned.json, settings.get("weight"))


def _count_by(column: Json, weight: object) -> None:
    if (column.get("name"), column.get("role")) == (weight, "weight"):
        column["role"] = "count"
