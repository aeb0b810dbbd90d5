"""All the choices that a model is grown with, besides the roles of the columns."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from engine.base.errors import CoppiceError
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import methods
from engine.learn.methods import METHODS, SPECS
from engine.learn.settings import Settings
from engine.learn.tree_methods import MEMBER_METHODS

ABOUT_THE_TARGET = ("task", "costs", "focus", "measure")
"""Settings that mean nothing once another column is the target."""


@dataclass(frozen=True)
class Recipe:
    base: str = "cart"
    ensemble: str | None = None
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """Only what the user set. The rest follows the method."""
    validation: ValidationPlan = field(default_factory=ValidationPlan)

    @staticmethod
    def of(method: str, chosen: Mapping[str, Any], validation: ValidationPlan | None = None) -> Recipe:
        """From a method and settings as the command line and Python give them."""
        is_ensemble = methods.method_named(method).is_ensemble
        own = {name: methods.spec_named(name).check(value) for name, value in chosen.items()}
        base = own.pop("base", "cart")
        return Recipe(
            base if is_ensemble else method, method if is_ensemble else None, own, validation or ValidationPlan()
        )

    @property
    def method(self) -> str:
        return self.ensemble or self.base

    @property
    def _members(self) -> dict[str, str]:
        """The members' method, for the ensembles that take one."""
        return (
            {"base": self.base}
            if self.ensemble and METHODS[self.ensemble].heeds("base") and self.base in MEMBER_METHODS
            else {}
        )

    def choosing(self, name: str, value: Any) -> Recipe:
        return replace(self, chosen={**self.chosen, name: value})

    def with_base(self, base: str) -> Recipe:
        """A method is its defaults, so choices of what tells the methods apart are dropped. Limits stay."""
        defining = {name for method in METHODS.values() if not method.is_ensemble for name in method.defaults}
        return replace(self.without(defining - {"max_depth", "max_leaves"}), base=base)

    def with_ensemble(self, ensemble: str | None) -> Recipe:
        """An out-of-bag score gives way where the method has none."""
        unfit = self.validation.validation == "out_of_bag" and not METHODS[ensemble or self.base].has_out_of_bag
        return replace(self, ensemble=ensemble, validation=ValidationPlan() if unfit else self.validation)

    def without(self, names: Collection[str]) -> Recipe:
        return replace(self, chosen={name: value for name, value in self.chosen.items() if name not in names})

    def settings(self, classifies: bool | None) -> Settings:
        """Every value as a form should show it, even if the mix makes no sense."""
        return methods.with_defaults(self.method, {**self.chosen, **self._members}, classifies)

    def in_effect(self, classifies: bool | None) -> dict[str, Any]:
        """The choices to grow with. One that does not apply is out of sight, so it must not be able to object."""
        settings = self.settings(classifies)
        applying = {name: value for name, value in self.chosen.items() if SPECS[name].applies(settings)}
        return applying | self._members

    def objection(self, classifies: bool | None) -> str:
        """Why this can't be grown; empty if it can."""
        try:
            methods.resolve(self.method, self.in_effect(classifies), classifies)
        except CoppiceError as error:
            return str(error)
        if self.validation.validation == "out_of_bag" and not METHODS[self.method].has_out_of_bag:
            return "Only bagging and random forests leave rows out of the bag. Choose one, or test on other rows."
        if self.validation.validation == "marked" and not self.validation.test_column:
            return "Choose the column that marks the test rows under More settings, or test on other rows."
        if self.validation.validation == "test_file" and not self.validation.test_file:
            return "Choose the test file under More settings, or test on other rows."
        return ""
