"""What the next model will be grown with."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.base.errors import CoppiceError
from engine.evaluate.validation import ValidationPlan
from engine.learn import methods
from engine.learn.ensemble_settings import BAGGED, reads
from engine.learn.methods import SPECS, TREE_PRESETS, Settings
from engine.project.run import Run

FROM_THE_PLAN = ("ignore", "weight", "date_parts")
"""Settings that the columns' roles decide."""
ABOUT_THE_TARGET = ("task", "costs")
"""Settings that mean nothing once another column is the target."""


@dataclass(frozen=True)
class Recipe:
    base: str = "cart"
    ensemble: str | None = None
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """Only what the user set. The rest follows the method."""
    validation: ValidationPlan = field(default_factory=ValidationPlan)

    @staticmethod
    def of_run(run: Run) -> Recipe:
        own = {name: value for name, value in run.chosen.items() if name not in (*FROM_THE_PLAN, "base")}
        ensemble = run.settings.method if run.settings.is_ensemble else None
        return Recipe(run.settings.base, ensemble, own, run.validation_plan)

    @property
    def method(self) -> str:
        return self.ensemble or self.base

    @property
    def _members(self) -> dict[str, str]:
        """The members' method, for the ensembles that take one."""
        return {"base": self.base} if self.ensemble and reads(self.ensemble, "base") else {}

    def choosing(self, name: str, value: Any) -> Recipe:
        return replace(self, chosen={**self.chosen, name: value})

    def with_base(self, base: str) -> Recipe:
        """A method is its defaults, so choices of what tells the methods apart are dropped."""
        defining = {name for preset in TREE_PRESETS.values() for name in preset}
        return replace(self.without(defining), base=base)

    def with_ensemble(self, ensemble: str | None) -> Recipe:
        """An out-of-bag score gives way where the method has none."""
        unfit = self.validation.validation == "out_of_bag" and ensemble not in BAGGED
        return replace(self, ensemble=ensemble, validation=ValidationPlan() if unfit else self.validation)

    def without(self, names: Collection[str]) -> Recipe:
        return replace(self, chosen={name: value for name, value in self.chosen.items() if name not in names})

    def settings(self, classifies: bool | None, weight: str | None = None) -> Settings:
        """Every value as a form should show it, even if the mix makes no sense."""
        return methods.with_defaults(self.method, {**self.chosen, **self._members, "weight": weight}, classifies)

    def in_effect(self, classifies: bool | None, weight: str | None = None) -> dict[str, Any]:
        """The choices to grow with. One that does not apply is out of sight, so it must not be able to object."""
        settings = self.settings(classifies, weight)
        applying = {name: value for name, value in self.chosen.items() if SPECS[name].applies(settings)}
        return applying | self._members

    def objection(self, classifies: bool | None, weight: str | None = None) -> str:
        """Why this can't be grown; empty if it can."""
        try:
            methods.resolve(self.method, self.in_effect(classifies, weight) | {"weight": weight}, classifies)
        except CoppiceError as error:
            return str(error)
        if self.validation.validation == "out_of_bag" and self.method not in BAGGED:
            return "Only bagging and random forests leave rows out of the bag. Choose one, or test on other rows."
        if self.validation.validation == "test_file" and not self.validation.test_file:
            return "Choose the test file under More settings, or test on other rows."
        return ""
