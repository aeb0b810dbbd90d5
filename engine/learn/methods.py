"""The table of methods. A method is a named set of defaults over the same parts."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.specs import Spec, setting, specs_of
from engine.base.wording import listing, quoted, suggestion
from engine.data.dataset import Dataset, encode_table
from engine.learn.ensemble_settings import ENSEMBLE_PRESETS, ENSEMBLE_TITLES, EnsembleSettings, check_ensemble, reads
from engine.learn.task_settings import TaskSettings
from engine.learn.tree_settings import CRITERIA, TREE_TITLES, TreeSettings

METHOD_TITLES = TREE_TITLES | ENSEMBLE_TITLES

TREE_PRESETS: dict[str, dict[str, Any]] = {
    "cart": {},
    "id3": {"criterion": "entropy", "branching": "multiway", "missing": "value", "pruning": "none"},
    "c45": {
        "criterion": "gain_ratio",
        "branching": "multiway",
        "missing": "fractional",
        "pruning": "pessimistic",
        "c45_guards": True,
        "min_leaf": 2,
    },
    "chaid": {
        "criterion": "chi_square",
        "branching": "merged",
        "missing": "value",
        "discretise": "equal_frequency",
        "pruning": "none",
        "min_leaf": None,
    },
}


@dataclass(frozen=True, kw_only=True)
class Settings(TaskSettings, EnsembleSettings, TreeSettings):
    """Every setting with its value. Make one with `resolve`."""

    method: str = "cart"
    base: str = setting(
        "cart",
        "choice",
        "Method",
        "CART suits most tables. ID3 and C4.5 give each value its own branch. CHAID makes segments that differ "
        "significantly.",
        options=TREE_TITLES,
    )
    """The tree method: `method` itself, or that of an ensemble's members."""

    @property
    def is_ensemble(self) -> bool:
        return self.method in ENSEMBLE_TITLES


def _where_read(spec: Spec) -> Spec:
    """Not every ensemble reads every tree setting."""
    return replace(spec, applies=lambda settings: reads(settings.method, spec.name) and spec.applies(settings))


_TREE_SPECS = specs_of(TreeSettings)
SPECS = {
    name: _where_read(spec) if name == "base" or name in _TREE_SPECS else spec
    for name, spec in specs_of(Settings).items()
}


def spec_named(name: str) -> Spec:
    if name not in SPECS:
        raise CoppiceError(f"There is no setting {quoted(name)}.{suggestion(name, SPECS)}")
    return SPECS[name]


def resolve(method: str, chosen: Mapping[str, Any], classifies: bool | None = None) -> Settings:
    """The method's defaults with the `chosen` settings on top. Defaults give way to choices; a senseless mix raises.

    Pass `classifies` once the target is known: it settles `task`, and the defaults that follow from it.
    """
    settings = with_defaults(method, chosen, classifies)
    _check_tree(settings)
    check_ensemble(settings)
    return settings


def with_defaults(method: str, chosen: Mapping[str, Any], classifies: bool | None = None) -> Settings:
    """As `resolve`, but a senseless mix is returned as it is, for a form to show."""
    if not isinstance(method, str) or method not in METHOD_TITLES:
        raise CoppiceError(f"There is no method {quoted(method)}. Choose {listing(list(METHOD_TITLES), 'or')}.")
    values = {name: spec_named(name).check(value) for name, value in chosen.items()}
    if method in TREE_TITLES:
        values["base"] = method
    if classifies is not None:
        values["task"] = "classification" if classifies else "regression"
    presets = TREE_PRESETS[values.get("base", "cart")] | ENSEMBLE_PRESETS.get(method, {})
    settings = Settings(method=method, **(presets | values))
    for _ in range(2):  # one default that gives way can displace another
        settings = replace(settings, **{k: v for k, v in _fitting_defaults(settings).items() if k not in values})
    return settings


def encode_for(frame: pd.DataFrame, target: str, settings: Settings, progress: Progress | None = None) -> Dataset:
    return encode_table(
        frame,
        target,
        task=settings.task,
        ignore=settings.ignore,
        weight=settings.weight,
        date_parts=settings.date_parts,
        threads=settings.threads,
        progress=progress,
    )


def _fitting_defaults(settings: Settings) -> dict[str, Any]:
    fitting: dict[str, Any] = {}
    if settings.task == "regression" and settings.base == "cart":
        fitting["criterion"] = "variance"
    if settings.task == "regression":  # squared error can stay level over hundreds of leaves
        fitting["standard_errors"] = 0.25
    if settings.task == "regression" and settings.pruning == "pessimistic":
        fitting["pruning"] = "cost_complexity"
    if settings.pruning == "cost_complexity" and settings.cp is None:
        fitting["handicap"] = True
    if settings.branching != "binary" and settings.missing == "surrogate":
        fitting["missing"] = "value"
    if settings.missing == "surrogate":
        fitting["branching"] = "binary"
    if settings.branching == "merged" and settings.discretise == "none":
        fitting["discretise"] = "equal_frequency"
    if not _TREE_SPECS["c45_guards"].applies(settings):
        fitting["c45_guards"] = False
    return fitting


def _check_tree(settings: Settings) -> None:
    regression = settings.task == "regression"
    title = CRITERIA[settings.criterion]
    objections = [
        (
            regression and settings.criterion not in ("variance", "chi_square"),
            f"{title} measures how mixed classes are, but the target is a number. Use CART or CHAID with variance "
            "or chi-square, or treat the target as classes (task=classification).",
        ),
        (
            settings.task == "classification" and settings.criterion == "variance",
            "Variance needs a numeric target, but this one is classes. Choose another criterion, such as Gini.",
        ),
        (
            regression and settings.pruning == "pessimistic",
            "Pessimistic pruning counts wrong classes, but the target is a number. Use cost-complexity pruning.",
        ),
        (
            regression and (settings.balance_classes or bool(settings.costs)),
            "Balanced classes and costs of mistakes need classes, but the target is a number.",
        ),
        (
            settings.missing == "surrogate" and settings.branching != "binary",
            "A surrogate imitates a two-way split. Use two branches, or another way with missing values.",
        ),
        (
            settings.branching == "merged" and settings.discretise == "none",
            "Merging starts from a few intervals of each number. Choose a kind of intervals, or other branches.",
        ),
        (
            settings.c45_guards and not _TREE_SPECS["c45_guards"].applies(settings),
            "C4.5's guards are measured in bits. They need entropy or gain ratio, and branches that are not merged.",
        ),
    ]
    for applies, explanation in objections:
        if applies:
            raise CoppiceError(explanation)
