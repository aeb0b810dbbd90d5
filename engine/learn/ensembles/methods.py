"""The ensemble methods."""

from collections.abc import Callable
from functools import partial
from typing import Any

from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample, class_totals
from engine.learn.costs import cost_matrix
from engine.learn.ensemble_settings import COMMON_LIMITS
from engine.learn.ensembles import independent
from engine.learn.ensembles.adaboost import fit_adaboost
from engine.learn.ensembles.boosting import fit_boosting
from engine.learn.ensembles.stacking import fit_stacking
from engine.learn.method import TREE_SPECS, Fit, Method
from engine.learn.settings import Settings
from engine.learn.tree_methods import MEMBER_METHODS
from engine.model.ensemble import Ensemble
from engine.model.ensemble_combiner import Combiner
from engine.model.tree import Tree

_FitMembers = Callable[[Dataset, Settings, Sample, Progress], tuple[tuple[Tree, ...], Combiner | None]]
_TREES = ("base", *(name for name in TREE_SPECS if name != "max_leaves"), "n_trees")
_RULE = ("rule", "quorum")


def _fit(grow: _FitMembers, mixes: bool, data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> Fit:
    costs = cost_matrix(data.schema, settings, class_totals(data, sample))
    titles = tuple(MEMBER_METHODS[name].title for name in independent.member_methods(settings)) if mixes else ()
    members, combiner = grow(data, settings, sample, progress)
    ensemble = Ensemble(data.schema, members, settings.method, combiner=combiner, costs=costs, member_methods=titles)
    quorum = settings.quorum if settings.rule == "majority" else None
    return Fit(ensemble if combiner else ensemble.with_rule(settings.rule, quorum))


def _ensemble(name: str, title: str, grow: _FitMembers, reads: tuple[str, ...], **more: Any) -> Method:
    fit = partial(_fit, grow, "members" in reads)
    return Method(name=name, title=title, fit=fit, reads=reads, is_ensemble=True, **more)


ENSEMBLES = (
    _ensemble(
        "bagging",
        "Bagging",
        independent.fit_bagging,
        (*_TREES, *_RULE),
        defaults={"pruning": "none"},
        has_out_of_bag=True,
        draws_members=True,
    ),
    _ensemble(
        "subspace",
        "Random subspace",
        independent.fit_subspaces,
        (*_TREES, *_RULE, "subspaces", "column_share"),
        defaults={"pruning": "none"},
        draws_members=True,
    ),
    _ensemble(
        "forest",
        "Random forest",
        independent.fit_forest,
        (*_TREES, *_RULE, "columns_per_node"),
        defaults={"pruning": "none", "min_leaf": 1, "handicap": True},
        has_out_of_bag=True,
        draws_members=True,
    ),
    _ensemble(
        "adaboost",
        "AdaBoost",
        fit_adaboost,
        (*_TREES, "learning_rate"),
        defaults={"pruning": "none", "max_depth": 3, "handicap": True, "learning_rate": 0.5},
    ),
    _ensemble(
        "boosting",
        "Gradient boosting",
        fit_boosting,
        (
            "max_depth",
            "min_leaf",
            "n_trees",
            "column_share",
            "row_share",
            "learning_rate",
            "max_leaves",
            "early_stopping",
        ),
        defaults={"n_trees": 500, "min_leaf": None, "column_share": 0.7},
    ),
    _ensemble(
        "stacking",
        "Stacking",
        fit_stacking,
        (*COMMON_LIMITS, "n_trees", "members", "stacker", "stack_on", "stack_share"),
        defaults={"n_trees": 12},
    ),
    _ensemble("committee", "Committee", independent.fit_committee, (*COMMON_LIMITS, *_RULE, "members")),
)
