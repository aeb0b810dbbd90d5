"""The table of methods, and their settings as the user may give them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.specs import Spec, specs_of
from engine.base.wording import listing, quoted, suggestion
from engine.learn.ensembles.methods import ENSEMBLES
from engine.learn.guided.fitting import GUIDED
from engine.learn.method import TREE_SPECS, Method
from engine.learn.settings import Settings
from engine.learn.tree_methods import MEMBER_METHODS
from engine.model.combine import check_quorum, check_rule
from engine.splits.criteria import CLASSES, CRITERIA, NUMBERS

METHODS = {method.name: method for method in (*MEMBER_METHODS.values(), GUIDED, *ENSEMBLES)}


def titles(is_ensemble: bool) -> dict[str, str]:
    return {name: method.title for name, method in METHODS.items() if method.is_ensemble == is_ensemble}


def _completed(spec: Spec) -> Spec:
    """With what only the table knows: which methods heed the setting, and which it can name."""
    naming = {"base": titles(is_ensemble=False), "members": {name: it.title for name, it in MEMBER_METHODS.items()}}
    return replace(
        spec,
        options=naming.get(spec.name, spec.options),
        applies=lambda settings: METHODS[settings.method].heeds(spec.name) and spec.applies(settings),
    )


SPECS = {name: _completed(spec) for name, spec in specs_of(Settings).items()}


def method_named(name: str) -> Method:
    if not isinstance(name, str) or name not in METHODS:
        raise CoppiceError(f"There is no method {quoted(name)}. Choose {listing(list(METHODS), 'or')}.")
    return METHODS[name]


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
    _check_ensemble(settings)
    return settings


def with_defaults(method: str, chosen: Mapping[str, Any], classifies: bool | None = None) -> Settings:
    """As `resolve`, but a senseless mix is returned as it is, for a form to show."""
    own, values = method_named(method), {name: spec_named(name).check(value) for name, value in chosen.items()}
    return own.settings(values, classifies, METHODS[values.get("base", "cart")] if own.is_ensemble else None)


def _check_ensemble(settings: Settings) -> None:
    method = METHODS[settings.method]
    if method.is_ensemble and settings.base not in MEMBER_METHODS:
        raise CoppiceError(f"An ensemble's members are {listing(list(MEMBER_METHODS), 'or')}, not {settings.base}.")
    if method.heeds("members") and not settings.members:
        raise CoppiceError(f"{method.title} needs members. Choose at least one tree method.")
    if method.takes_rule:
        check_rule(settings.rule, classifies=settings.task != "regression")
        if settings.rule == "majority" and not (method.heeds("subspaces") and settings.subspaces == "blocks"):
            check_quorum(settings.quorum, settings.n_trees if method.heeds("n_trees") else len(set(settings.members)))


def _check_tree(settings: Settings) -> None:
    regression = settings.task == "regression"
    criterion = CRITERIA[settings.criterion]
    objections = [
        (
            regression and NUMBERS not in criterion.tasks,
            f"{criterion.title} measures how mixed classes are, but the target is a number. Use CART or CHAID with "
            "variance or chi-square, or treat the target as classes (task=classification).",
        ),
        (
            settings.task == CLASSES and CLASSES not in criterion.tasks,
            f"{criterion.title} needs a numeric target, but this one is classes. "
            "Choose another criterion, such as Gini.",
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
            settings.c45_guards and not TREE_SPECS["c45_guards"].applies(settings),
            "C4.5's guards are measured in bits. They need entropy or gain ratio, and branches that are not merged.",
        ),
    ]
    for applies, explanation in objections:
        if applies:
            raise CoppiceError(explanation)
