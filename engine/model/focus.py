"""The class of interest, which cards, charts, segments and exports all follow."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import quoted, suggestion
from engine.data.encoding import Header
from engine.data.schema import Schema
from engine.model.ensemble import Ensemble
from engine.model.tree import Tree

Model = TypeVar("Model", bound=Tree | Ensemble)
ALL_CLASSES = "all"
_NEARLY_LEVEL = 0.4
_YES = frozenset(
    {"yes", "y", "true", "t", "1", "positive", "pos", "+", "present", "ja", "oui", "si", "sí", "sim", "evet"}
)


def reads_as_yes(label: str) -> bool:
    return label.strip().casefold() in _YES


def default_focus(classes: Sequence[str], totals: Floats) -> int | None:
    """Of two classes the rarer or, if they are nearly level, the one that reads as "yes". Of more, none."""
    if len(classes) != 2:
        return None
    says_yes = [reads_as_yes(label) for label in classes]
    if min(totals) >= _NEARLY_LEVEL * sum(totals) and sum(says_yes) == 1:
        return says_yes.index(True)
    return int(totals[1] <= totals[0])


def focus_named(schema: Schema, label: str | None, totals: Floats) -> int | None:
    """The index of the class that the `focus` setting asks for. `totals` are the classes' weights."""
    if label is None or not schema.classifies:
        return default_focus(schema.target.keys, totals)
    place = Header(schema.target.keys).find(label)
    place = Header(schema.classes).find(label) if place is None else place
    if place is None and label.casefold() != ALL_CLASSES:
        raise CoppiceError(
            f"The focus is {quoted(label)}, which is not a class of {quoted(schema.target.name)}."
            + suggestion(label, schema.classes)
        )
    return default_focus(schema.target.keys, totals) if place is None else place


def with_focus(model: Model, focus: int | None) -> Model:
    """An ensemble's members follow it, unless they only add steps to a score."""
    if focus == model.focus:
        return model
    if isinstance(model, Ensemble) and not model.adds_steps:
        return replace(model, focus=focus, members=tuple(member.with_focus(focus) for member in model.members))
    return replace(model, focus=focus)
