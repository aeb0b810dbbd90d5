"""The record that says all there is to know about a method of learning."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.base.views import Floats
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn.settings import Settings
from engine.learn.task_settings import TaskSettings
from engine.learn.tree_settings import TreeSettings
from engine.model.ensemble import Predictor
from engine.model.pruning_path import PruningPath
from engine.splits.criteria import CRITERIA

TREE_SPECS, TASK_SPECS = specs_of(TreeSettings), specs_of(TaskSettings)
TASKS = ("classification", "regression")


@dataclass(frozen=True, eq=False)
class Fit:
    model: Predictor
    sizes: PruningPath | None = None
    """Only if training worked them out."""
    remarks: tuple[str, ...] = ()
    """What the user should know about how it was grown."""
    guide: Callable[[Floats], Floats] | None = None
    """The outputs, for a matrix of rows, of a larger model that this one is a simple stand-in for."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Method:
    name: str
    title: str
    fit: Callable[[Dataset, Settings, Sample, Progress], Fit]
    reads: tuple[str, ...]
    """The settings that it heeds, besides those about the question. Forms and reports show no others."""
    defaults: Mapping[str, Any] = field(default_factory=dict)
    """Where they differ from the settings' own or, for an ensemble, from those of its members' method."""
    tasks: tuple[str, ...] = TASKS
    """What it can do with its defaults."""
    is_ensemble: bool = False
    has_out_of_bag: bool = False
    draws_members: bool = False
    """Whether its members are independent draws, so that its folds' scores are on its own scale."""
    has_guide: bool = False
    """Whether its `Fit` has one."""

    def __post_init__(self) -> None:
        unknown = (
            {*self.reads} - specs_of(Settings).keys() | {*self.defaults} - {*self.reads} | {*self.tasks} - {*TASKS}
        )
        if unknown:
            raise ValueError(f"The method {self.name} names {sorted(unknown)}, which it can't heed.")

    @property
    def takes_rule(self) -> bool:
        return self.heeds("rule")

    def heeds(self, name: str) -> bool:
        return name in self.reads or name in TASK_SPECS

    def settings(self, chosen: Mapping[str, Any], classifies: bool | None, base: Method | None = None) -> Settings:
        """The defaults with the `chosen` values on top. A default that does not suit a choice or the target gives way.

        `base` is the method of an ensemble's members.
        """
        values = {**chosen, "base": (base or self).name}
        if classifies is not None:
            values["task"] = "classification" if classifies else "regression"
        settings = Settings(method=self.name, **{**(base or self).defaults, **self.defaults, **values})
        for _ in range(2):  # one default that gives way can displace another
            fitting = _fitting_defaults(settings, base or self)
            changes = {name: it for name, it in fitting.items() if name not in values and it != getattr(settings, name)}
            settings = replace(settings, **changes) if changes else settings
        return settings


def _fitting_defaults(settings: Settings, base: Method) -> dict[str, Any]:
    fitting: dict[str, Any] = {}
    if settings.task == "regression" and "regression" in base.tasks and not _takes_numbers(settings.criterion):
        fitting["criterion"] = "variance"
    if settings.task == "regression":  # squared error can stay level over hundreds of leaves
        fitting["standard_errors"] = 0.25
    if settings.task == "regression" and settings.pruning == "pessimistic":
        fitting["pruning"] = "cost_complexity"
    if settings.pruning == "cost_complexity" and settings.cp is None:
        fitting["handicap"] = True
    if settings.missing == "surrogate":
        fitting["branching"] = "binary"
    if settings.branching == "merged" and settings.discretise == "none":
        fitting["discretise"] = "equal_frequency"
    if not TREE_SPECS["c45_guards"].applies(settings):
        fitting["c45_guards"] = False
    return fitting


def _takes_numbers(criterion: str) -> bool:
    return "regression" in CRITERIA[criterion].tasks
