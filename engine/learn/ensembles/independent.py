"""Members that know nothing of each other, and so grow side by side: bagging, subspaces, forests and committees."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from engine.base.memory import require_memory
from engine.base.parallel import map_threads, thread_count
from engine.base.progress import Progress
from engine.data.dataset import Dataset
from engine.data.sample import Sample
from engine.learn import single
from engine.learn.ensemble_settings import BAGGED, COMMON_LIMITS
from engine.learn.ensembles.bags import Bags, drawn_columns, member_seed
from engine.learn.methods import TREE_PRESETS, Settings, with_defaults
from engine.model.ensemble import tree_bytes
from engine.model.tree import Tree

_TASK_SETTINGS = ("weight", "weights_are_counts", "balance_classes", "costs")


def fit_members(data: Dataset, settings: Settings, sample: Sample, progress: Progress) -> tuple[Tree, ...]:
    n_columns = len(data.schema.columns)
    n_members = len(member_methods(settings)) if settings.method == "committee" else settings.n_trees
    if settings.method == "subspace" and settings.subspaces == "blocks":
        n_members = min(n_members, n_columns)
    bags = Bags(data, sample, settings.seed) if settings.method in BAGGED else None
    quiet = progress.silent()

    def fit(member: int) -> Tree:
        own = replace(settings, method=settings.base)
        columns, per_node = None, None
        if settings.method == "committee":
            own = settings_of(member_methods(settings)[member], settings, data.schema.classifies)
        elif settings.method == "forest":
            per_node = _columns_per_node(settings, n_columns, data.schema.classifies)
        elif settings.method == "subspace" and settings.subspaces == "blocks":
            columns = np.array_split(np.arange(n_columns), n_members)[member].tolist()
        elif settings.method == "subspace":
            columns = drawn_columns(n_columns, settings.column_share, settings.seed, member)
        own = for_member(own, settings, member, n_members)
        rows = bags.bag(member) if bags else sample
        tree = single.fit_tree(data, own, rows, quiet, columns=columns, columns_per_node=per_node).tree
        if member == 0:
            _require_room(tree, n_members - 1)
        return tree

    return tuple(map_threads(fit, range(n_members), settings.threads, progress.part(0, 1, "Growing the trees")))


def _require_room(tree: Tree, n_more: int) -> None:
    """How large a tree gets is only known once one is grown, so the first speaks for the rest."""
    require_memory(n_more * tree_bytes(tree), "Use fewer trees, a depth limit, or more rows per leaf.")


def for_member(own: Settings, ensemble: Settings, member: int, side_by_side: int) -> Settings:
    """`own` with the member's seed, and its part of the cores."""
    threads = max(thread_count(ensemble.threads) // side_by_side, 1)
    return replace(own, seed=member_seed(ensemble.seed, member), threads=threads)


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
    usual = with_defaults(ensemble.method, {"base": ensemble.base}, classifies)
    chosen: dict[str, Any] = {name: getattr(ensemble, name) for name in _TASK_SETTINGS}
    chosen |= {name: value for name in COMMON_LIMITS if (value := getattr(ensemble, name)) != getattr(usual, name)}
    if not classifies and TREE_PRESETS[method].get("criterion") != "chi_square":
        chosen["criterion"] = "variance"
    return with_defaults(method, chosen, classifies)


def _columns_per_node(settings: Settings, n_columns: int, classifies: bool) -> int:
    usual = round(math.sqrt(n_columns)) if classifies else math.ceil(n_columns / 3)
    return min(settings.columns_per_node or usual, n_columns)
