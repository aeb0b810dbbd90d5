"""Stacking: a combiner learns from what the members say about rows that they did not see.

From Wolpert, Stacked Generalization (1992).
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.base.views import Flags, Floats
from engine.data.dataset import Dataset, encode_table
from engine.data.sample import Sample, assign_folds, deal, hold_out, in_content_order
from engine.learn import single
from engine.learn.ensembles.bags import Bags
from engine.learn.ensembles.calibration import fit_linear, fit_logistic
from engine.learn.ensembles.independent import member_methods, settings_of
from engine.learn.ensembles.members import for_member
from engine.learn.settings import Settings
from engine.learn.tree_methods import CART
from engine.model.ensemble_combiner import Combiner, side_by_side
from engine.model.tree import Tree

_FOLDS = 5
_MOST_OUTPUTS = 1 << 23  # past this many numbers, the stacker learns from a stratified part of the rows
_RIDGE = 10.0


def fit_stacking(
    data: Dataset, settings: Settings, sample: Sample, progress: Progress
) -> tuple[tuple[Tree, ...], Combiner]:
    """The first member of each method learns from all the rows that it may see, and later ones from a bootstrap."""
    sample = sample.take(in_content_order(data, sample.rows))
    methods = member_methods(settings)
    parts = _stacker_parts(data, settings, sample)
    nothing = np.zeros(len(sample), bool)
    # Each pass grows every member without some rows. The last pass gives the members that are kept.
    passes = parts if settings.stack_on == "holdout" and parts else [*parts, nothing]
    heard = _thinned(data, sample, np.logical_or.reduce(parts or [~nothing]), len(methods), settings.seed)
    member_outputs = np.empty((len(methods), int(heard.sum()), data.schema.n_outputs))
    matrix = data.matrix(sample.rows[heard])
    bags, quiet = Bags(data, sample, settings.seed), progress.silent()

    by_method = {method: settings_of(method, settings, data.schema.classifies) for method in set(methods)}

    def fit(job: int) -> Tree | None:
        number, member = divmod(job, len(methods))
        unseen = passes[number]
        is_repeat = methods[member] in methods[:member]
        times = bags.times(member) * ~unseen if is_repeat else nothing
        rows = sample.scaled(times) if times.any() else sample.take(~unseen)
        own = by_method[methods[member]]
        if is_repeat and own.pruning == "cost_complexity" and own.cp is None:
            own = replace(own, pruning="none")  # it would cost ten more trees, and the stacker evens out their noise
        tree = single.fit_tree(data, for_member(own, settings, member, len(methods)), rows, quiet).tree
        asked = unseen[heard] if parts else heard
        member_outputs[member, asked] = tree.outputs(matrix[asked])
        return tree if number == len(passes) - 1 else None

    growing = progress.part(0, 0.95, "Growing the trees")
    trees = map_threads(fit, range(len(passes) * len(methods)), settings.threads, growing)
    stacking = progress.part(0.95, 1, "Training the stacker")
    return tuple(filter(None, trees)), _fit_stacker(data, settings, sample.take(heard), member_outputs, stacking)


def _stacker_parts(data: Dataset, settings: Settings, sample: Sample) -> list[Flags]:
    """The rows to keep from the members, one part at a time. A single row can't be kept from them."""
    if len(sample) < 2:
        return []
    if settings.stack_on == "holdout":
        return [hold_out(data, sample.rows, settings.stack_share, settings.seed)]
    folds = assign_folds(data, sample.rows, _FOLDS, settings.seed)
    return [folds == fold for fold in np.unique(folds)]


def _thinned(data: Dataset, sample: Sample, marked: Flags, n_members: int, seed: int) -> Flags:
    every = -(-int(marked.sum()) * n_members * data.schema.n_outputs // _MOST_OUTPUTS)
    places = np.flatnonzero(marked)
    thinned = np.zeros(len(marked), bool)
    thinned[places[deal(data, sample.rows[places], seed)[::every]]] = True
    return thinned


def _fit_stacker(
    data: Dataset, settings: Settings, sample: Sample, member_outputs: Floats, progress: Progress
) -> Combiner:
    if settings.stacker == "tree":
        return Combiner("tree", tree=_stacker_tree(data, settings, sample, member_outputs, progress))
    weights = sample.weights * (sample.sizes.sum() / sample.weights.sum())
    if data.schema.classifies:
        return Combiner("linear", *fit_logistic(member_outputs, data.labels[sample.rows], weights, _RIDGE, progress))
    return Combiner("linear", *fit_linear(member_outputs, data.target[sample.rows], weights, _RIDGE))


def _stacker_tree(
    data: Dataset, settings: Settings, sample: Sample, member_outputs: Floats, progress: Progress
) -> Tree:
    outputs = [f": {label}" for label in data.schema.classes] or [""]
    names = [f"Tree {member + 1}{output}" for member in range(len(member_outputs)) for output in outputs]
    frame = pd.DataFrame(side_by_side(member_outputs), columns=names).assign(target=0.0)
    heard = encode_table(frame, "target", task="regression", threads=settings.threads, progress=progress.silent())
    heard = replace(heard, schema=replace(heard.schema, target=data.schema.target), target=data.target[sample.rows])
    heard = replace(heard, group_codes=None if data.groups is None else data.groups[sample.rows])
    own = CART.settings({"seed": settings.seed, "threads": settings.threads}, data.schema.classifies)
    return single.fit_tree(heard, own, replace(sample, rows=np.arange(len(sample), dtype=np.int32)), progress).tree
