"""The fairest picture that a run allows of what its segments were like."""

from dataclasses import replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.data.profile import MOST_ROWS, Profile
from engine.data.schema import Column, Kind
from engine.evaluate.check.baseline import Baseline, gains_of, tenth_cuts
from engine.evaluate.check.chance import distance, shares_of
from engine.evaluate.check.moves import tenth_marks
from engine.evaluate.folds import Fold
from engine.evaluate.segments.counting import Placed
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import METHODS
from engine.model.tree import Tree
from engine.project import scoring
from engine.project.run import Run

_BY_HEART = 0.25
"""An ensemble's squared error on its training rows, as a share of that on unseen ones. A forest's is about 0.14."""
_MODELS_DIFFER, _BAGS_DIFFER = 400, 1000
"""However large the table, `score_profiles` is at best as near the truth as a sample of so many rows would be.
`benchmarks/checking.py` checks them."""


def fairly_scored(run: Run, progress: Progress) -> Run:
    """With a score on unseen rows, if one can be had."""
    if run.data is None or (run.validation and (run.validation.is_unseen or run.edited)):
        return run
    if run.recipe.validation.validation == "none":
        run = replace(run, recipe=replace(run.recipe, validation=ValidationPlan()))
    return scoring.score_run(run, progress)


def whole_rows(weights: Floats, weights_are_counts: bool) -> Placed:
    """Each row as one piece, not yet in any set."""
    rows = np.arange(len(weights))
    if weights_are_counts:
        return Placed(0, rows * 0, rows, weights, weights)
    return Placed(0, rows * 0, rows, np.ones(len(rows)), weights / weights.max())


def tree_baseline(run: Run, tree: Tree, progress: Progress) -> Baseline:
    tree, data = _unbalanced(run, tree), run.data
    baseline = Baseline.of_tree(tree, float((tree.rows if tree.effective_rows is None else tree.effective_rows)[0]))
    if data is None or (data.groups is None and data.weights is None):
        return baseline
    assert baseline.place_of is not None
    fold = Fold.of(tree, data, run.train_rows)
    ends = []
    for piece in fold.pieces():
        progress.check()
        ends.append(tree.ends(piece.matrix()))
    rows = whole_rows(fold.weights, data.weights_are_counts)
    placed = replace(rows, n_sets=len(baseline), places=baseline.place_of[np.concatenate(ends)])
    n_rows = shares_of(placed, None if data.groups is None else data.groups[fold.rows]).n_rows
    return replace(baseline, shares=baseline.shares and baseline.shares._replace(n_rows=n_rows))


def _unbalanced(run: Run, tree: Tree) -> Tree:
    """In a format 1 project, a tree that balanced its classes holds the shares and rates of the balanced rows."""
    if not (run.settings.balance_classes and tree.schema.classifies and np.allclose(tree.value[0], tree.value[0, 0])):
        return tree
    totals = run.class_totals if run.data or run.validation else tree.counts[0]
    by_class = tree.value * tree.weight[:, None] * totals
    weight = by_class.sum(axis=1)
    return replace(tree, weight=weight, value=by_class / weight[:, None])


def ensemble_baseline(run: Run, of_class: int | None, progress: Progress) -> Baseline | None:
    """Tenths of the score, with the rates that the same tenths had on unseen rows. None if they are not known."""
    if (validation := run.validation) is None:
        return None
    is_of_other_models, scores = validation.is_of_other_models, validation.outputs[:, of_class or 0]
    rows, groups = whole_rows(validation.weights, validation.weights_are_counts), None
    if run.data is not None and run.data.groups is not None and run.separate is None:
        groups = run.data.groups[validation.rows]
    doubt, gains = is_of_other_models / _BAGS_DIFFER, None
    if profiles := score_profiles(run, progress):
        outcomes = validation.truth if of_class is None else validation.truth == of_class
        gains = gains_of(scores, rows.weights, outcomes.astype(float))
        cuts, scores = _at_same_ranks(scores, rows.weights, profiles[of_class or 0])
        doubt = 1 / profiles[of_class or 0].n_rows
    elif is_of_other_models and not METHODS[run.settings.method].draws_members:
        return None
    else:
        cuts = tenth_cuts(scores, rows.weights)
    baseline = Baseline.of_cuts(run.model.schema, of_class, cuts).counted(scores, rows, validation.truth, groups)
    assert baseline.shares is not None and baseline.rates is not None
    effect = validation.design_effect if groups is None else 1.0
    n_rows = 1 / (effect / baseline.shares.n_rows + doubt)
    rates = replace(baseline.rates, effective_rows=baseline.rates.effective_rows / effect)
    shares = baseline.shares._replace(n_rows=n_rows)
    return replace(baseline, shares=shares, rates=rates, is_comparable=validation.is_unseen, gains=gains)


def score_profiles(run: Run, progress: Progress) -> tuple[Profile, ...]:
    """For each output of a cross-validated ensemble, how its scores will be spread on new rows like its own.

    Each fold's model stops at another size or learns other weights, so its scores are on another scale. The final
    model's own, on its training rows, are a better guide, unless it has learned those rows by heart as a forest does.
    The more it overfits and the more the two disagree, the fewer `n_rows` a profile is worth.
    """
    model, validation = run.model, run.validation
    if run.data is None or validation is None or isinstance(model, Tree) or not validation.is_of_other_models:
        return run.kept_scores
    fold = Fold.of(model, run.data, run.train_rows).at_most(MOST_ROWS)
    outputs = np.concatenate([it.answers(it.matrix(), progress.silent()).outputs for it in fold.pieces()])

    def error(outputs: Floats, truth: Floats, weights: Floats) -> float:
        outcome = truth[:, None] == np.arange(outputs.shape[1]) if model.schema.classifies else truth[:, None]
        return float(np.average(((outputs - outcome) ** 2).sum(axis=1), weights=weights))

    own, unseen = (outputs, fold.weights), (validation.outputs, validation.weights)
    fit = error(outputs, fold.truth, fold.weights) / (error(unseen[0], validation.truth, unseen[1]) or np.inf)
    guide, other = map(_drawn, (unseen, own) if fit < _BY_HEART else (own, unseen))
    profiles = [Profile.of(Column("score", Kind.NUMBER), it) for it in guide]
    if METHODS[run.settings.method].draws_members:
        return tuple(replace(it, n_rows=_BAGS_DIFFER) for it in profiles)
    overfit = max(1 - fit, 0) ** 2
    doubts = (1 / _MODELS_DIFFER + overfit * _disagreement(*it) for it in zip(profiles, guide, other, strict=True))
    return tuple(replace(it, n_rows=max(round(1 / doubt), 1)) for it, doubt in zip(profiles, doubts, strict=True))


def _drawn(weighted: tuple[Floats, Floats]) -> list[Floats]:
    """A profile counts each row once, so each output's rows are drawn by their weights."""
    steps = (np.arange(MOST_ROWS // 10) + 0.5) / (MOST_ROWS // 10)
    return [np.quantile(it, steps, weights=weighted[1], method="inverted_cdf") for it in weighted[0].T]


def _disagreement(profile: Profile, *samples: Floats) -> float:
    """One over the size of a sample whose tenths would be as far off by chance as these two are apart."""
    cuts = np.take(profile.marks, tenth_marks(profile))
    shares = (np.bincount(np.searchsorted(cuts, it), minlength=len(cuts) + 1) / len(it) for it in samples)
    return distance(*shares) / max(len(cuts), 1)


def _at_same_ranks(scores: Floats, weights: Floats, profile: Profile) -> tuple[Floats, Floats]:
    """The cuts between the profile's tenths, and each score as the top of the tenth that stands at its rank."""
    order, ranks = np.lexsort((np.random.default_rng(0).permutation(len(scores)), scores)), np.empty(len(scores))
    ranks[order] = (np.cumsum(weights[order]) - weights[order] / 2) / weights.sum()
    cuts, shares = np.array([profile.marks, profile.shares])[:, tenth_marks(profile)]
    kept = (np.diff(shares, prepend=0) > 0) & (shares < 1)
    return cuts[kept], np.append(cuts[kept], np.inf)[np.searchsorted(shares[kept], ranks)]
