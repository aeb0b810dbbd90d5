"""Members that know nothing of each other, and so grow side by side: bagging, subspaces, forests and committees."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn import single
from engine.learn.ensemble_settings import COMMON_LIMITS
from engine.learn.ensembles.bags import Bags, drawn_columns
from engine.learn.ensembles.members import MemberGrower, for_member
from engine.learn.settings import Settings
from engine.learn.tree_methods import MEMBER_METHODS
from engine.model.tree import Tree

_Members = tuple[tuple[Tree, ...], None]
"""There is no combiner: a rule decides."""


def fit_bagging(
    data: Dataset, settings: Settings, sample: Sample, progress: Progress, per_node: int | None = None
) -> _Members:
    """Each tree learns from a bootstrap sample. Breiman, "Bagging predictors" (1996)."""
    members = MemberGrower(data, settings, sample, progress, settings.n_trees, per_node)
    bags = Bags(data, members.sample, settings.seed)
    return _side_by_side(lambda member: members.grow(member, bags.bag(member)), settings.n_trees, settings, progress)


def fit_forest(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> _Members:
    """Bagging in which each node chooses among a few columns. Breiman, "Random forests" (2001)."""
    per_node = _columns_per_node(settings, len(data.schema.columns), data.schema.classifies)
    return fit_bagging(data, settings, sample, progress, per_node)


def fit_subspaces(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> _Members:
    """Each tree sees some of the columns. Ho, "The random subspace method for constructing decision forests" (1998)."""
    n_columns, in_blocks = len(data.schema.columns), settings.subspaces == "blocks"
    n_members = min(settings.n_trees, n_columns) if in_blocks else settings.n_trees
    members = MemberGrower(data, settings, sample, progress, n_members)

    def fit(member: int) -> Tree:
        if in_blocks:
            columns = np.array_split(np.arange(n_columns), n_members)[member].tolist()
        else:
            columns = drawn_columns(n_columns, settings.column_share, settings.seed, member)
        return members.grow(member, members.sample, columns)

    return _side_by_side(fit, n_members, settings, progress)


def fit_committee(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> _Members:
    """One tree of each of several methods."""
    methods = member_methods(settings)

    def fit(member: int) -> Tree:
        own = for_member(settings_of(methods[member], settings, data.schema.classifies), settings, member, len(methods))
        return single.fit_tree(data, own, sample, progress.silent()).tree

    return _side_by_side(fit, len(methods), settings, progress)


def _side_by_side(fit: Callable[[int], Tree], n_members: int, settings: Settings, progress: Progress) -> _Members:
    return tuple(map_threads(fit, range(n_members), settings.threads, progress.part(0, 1, "Growing the trees"))), None


def member_methods(settings: Settings) -> list[str]:
    """The tree method of each member of a committee or a stack."""
    methods = list(dict.fromkeys(settings.members))
    if settings.method == "committee":
        return methods
    return [methods[member % len(methods)] for member in range(settings.n_trees)]


def settings_of(method: str, ensemble: Settings, classifies: bool) -> Settings:
    """One method among several. `base` takes all the tree settings; the others, only common limits that were set."""
    if method == ensemble.base:
        return replace(ensemble, method=method)
    usual = MEMBER_METHODS[ensemble.base].settings({}, classifies)
    chosen: dict[str, Any] = {name: getattr(ensemble, name) for name in ("balance_classes", "costs")}
    chosen |= {name: value for name in COMMON_LIMITS if (value := getattr(ensemble, name)) != getattr(usual, name)}
    if not classifies and MEMBER_METHODS[method].defaults.get("criterion") != "chi_square":
        chosen["criterion"] = "variance"
    return MEMBER_METHODS[method].settings(chosen, classifies)


def _columns_per_node(settings: Settings, n_columns: int, classifies: bool) -> int:
    usual = round(math.sqrt(n_columns)) if classifies else math.ceil(n_columns / 3)
    return min(settings.columns_per_node or usual, n_columns)
