"""How good a run is: the fairest test that it allows, and the outcome in words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import count, percent, quoted
from engine.data.dataset import Dataset
from engine.data.sample import sample_for
from engine.evaluate import cross_validation
from engine.evaluate.folds import Fold, decides_by_votes, is_single_leaf, weights_of, with_costs
from engine.evaluate.importance import Importance, permutation_importance
from engine.evaluate.latest import LatestRows, latest_rows, time_columns
from engine.evaluate.measures import AUC, measure_for
from engine.evaluate.measuring import TestPlan, measure
from engine.evaluate.pruning_curve import PruningCurve, curve_of
from engine.evaluate.validation import LatestScore, Validation
from engine.evaluate.validation_plan import ValidationPlan
from engine.evaluate.verdict import about_latest, about_picks, verdict, warm_caches
from engine.learn import training
from engine.learn.costs import stated_costs
from engine.learn.counting import counted_tree, splits_of
from engine.learn.ensembles import bags
from engine.learn.methods import METHODS
from engine.model.combine import Answers
from engine.model.ensemble import Ensemble
from engine.model.tree import STOP_REASONS, Stop, Tree
from engine.prepare.naming import entities_named
from engine.project import footprint
from engine.project.labelling import with_schema
from engine.project.run import Run

_QUICK_CELLS = 200_000
FEWEST_NEW_ROWS = 20


def score_run(run: Run, progress: Progress) -> Run:
    if run.data is None or run.train_rows is None:
        return run
    n_tested = len(run.held_out) if run.held_out is not None else (run.separate or run.data).n_rows
    footprint.require_room_to_score(run.data, run.settings, run.model, _testing_left(run), n_tested)
    test_plan = fairest_test(run, progress.part(0, 0.85))
    validation = measure(test_plan, run.data, run.train_rows, progress)
    is_plain = run.threshold is None
    group = run.plan.group if run.plan else None
    validation = replace(
        validation,
        costs=stated_costs(run.model.schema, run.settings) if is_plain else None,
        threshold=run.threshold,
        is_balanced=is_plain and run.settings.balance_classes,
        focus=run.model.focus,
        chosen_measure=run.settings.measure,
        is_flat=is_single_leaf(run.model),
        decides_only=decides_by_votes(run.model),
        guide=_guide_answers(run, validation, progress.silent()),
        unit=(entities_named(group) or f"values of {quoted(group)}") if group and run.data.groups is not None else "",
        picks=run.picks if validation.is_unseen else (),
        latest=_latest_score(run, progress.part(0.85, 1)),
    )
    if isinstance(run.model, Tree) and validation.is_unseen and not validation.is_flat:
        strongest = importance(replace(run, validation=validation), progress.silent()).strongest()
        validation = replace(validation, strongest=strongest)
    warm_caches(validation)
    return replace(run, validation=validation)


def rescored_if_quick(changed: Run) -> Run:
    """Never with its old score. Where a new one would take time, it is left to `score_run`."""
    run = replace(changed, validation=None)
    return score_run(run, Progress()) if _is_quick_to_score(run) else run


def fairest_test(run: Run, progress: Progress) -> TestPlan:
    """The fairest test that the run allows, as near as can be to the one that was asked for."""
    data, model, plan = run.required_data, run.model, run.recipe.validation
    if run.separate is not None:
        return TestPlan("test_file", f"the test file {quoted(run.separate.name)}", [Fold.of(model, run.separate)])
    if run.held_out is not None:
        source = f"the {percent(len(run.held_out) / data.n_rows)} of the table that was held out from growing"
        method = plan.validation if run.held_out_as else "holdout"
        return TestPlan(method, run.held_out_as or source + _about_copies(data), [Fold.of(model, data, run.held_out)])
    training_rows = [Fold.of(model, data, run.train_rows)]
    if run.edited:
        return TestPlan("none", "the training rows, as a tree edited by hand can't be cross-validated", training_rows)
    if run.refreshed and isinstance(model, Tree):
        return _test_of_kept_splits(run, model, progress)
    if plan.validation == "none":
        return TestPlan("none", "the training rows", training_rows)
    if plan.validation == "out_of_bag" and (unbagged := _out_of_bag(run, data, progress)):
        return TestPlan("out_of_bag", "each was judged only by the members that did not draw it", [unbagged])
    partitions = list(cross_validation.partitions_of(data, plan.folds, run.settings.seed, run.cache))
    if len(partitions) < 2:
        return TestPlan("none", "the training rows, which are too few to set any aside", training_rows)
    n_leaves = model.n_leaves if run.is_resized else None
    source = f"{len(partitions)}-fold cross-validation{_about_copies(data)}"
    if n_leaves is not None:
        source += f", with each fold's tree cut to about {count(n_leaves, 'leaf', 'leaves')}"
    if plan.validation == "out_of_bag":
        source += ", as this model has no out-of-bag rows"
    grown = cross_validation.grown_folds(run.id, data, partitions, run.settings, n_leaves, run.cache, progress)
    # A remembered model may be older than the run's threshold and its labels.
    folds = (replace(it, model=with_schema(with_costs(it.model, model.costs), model.schema)) for it in grown)
    return TestPlan("kfold", source, folds)


def _test_of_kept_splits(run: Run, tree: Tree, progress: Progress) -> TestPlan:
    """Each fold is judged by the same splits, counted without it. Rows that chose those splits are not judged."""
    data, is_new = run.required_data, np.ones(run.required_data.n_rows, bool)
    if run.seen_rows is not None:
        is_new[run.seen_rows] = False
    n_folds = run.recipe.validation.folds
    partitions = list(cross_validation.partitions_of(data, n_folds, run.settings.seed, run.cache))
    if len(partitions) < 2 or is_new.sum() < min(FEWEST_NEW_ROWS, data.n_rows):
        return TestPlan("none", "the training rows, as too few are new to its splits", [Fold.of(tree, data)])

    def folds() -> Iterator[Fold]:
        for place, it in enumerate(partitions):
            progress.update(place / len(partitions))
            sample = sample_for(it.data, it.train_rows)
            counted = counted_tree(it.data, run.settings, sample, splits_of(tree), progress=progress.silent())[0]
            model = replace(with_schema(counted, tree.schema), costs=tree.costs, focus=tree.focus)
            if len(tested := np.flatnonzero(is_new[it.test_rows])):
                yield Fold(model, data, it.test_rows, it.test_weights).take(tested)

    source = f"{len(partitions)}-fold cross-validation of the counts, with the splits kept"
    return TestPlan("kfold", source + ", on the rows that are new to them" * (not is_new.all()), folds())


def importance(run: Run, progress: Progress) -> Importance:
    tests = fairest_test(run, progress.part(0, 0.4))
    return permutation_importance(tests, run.model, run.validation or _scored(run, progress), progress.part(0.4, 1))


def pruning_curve(run: Run, progress: Progress) -> PruningCurve:
    assert run.sizes is not None
    validation = run.validation or (run.data and _scored(run, progress))
    measure = (
        validation.measure
        if validation
        else measure_for("accuracy", run.class_totals[: len(run.model.schema.classes)], None)
    )
    judged = measure, validation.judged_class(measure) if validation else None
    if run.data is None:
        return curve_of(run.sizes, None, None, *judged, progress)
    largest = replace(run.sizes.largest, costs=run.model.costs)
    whole = replace(run, model=largest, step=len(run.sizes) - 1)
    tests = fairest_test(whole, progress.part(0, 0.8))
    training_rows = Fold.of(largest, run.data, run.train_rows)
    return curve_of(run.sizes, training_rows, tests, *judged, progress.part(0.8, 1))


def headline(run: Run) -> str:
    """The answer to "how good is it?", or why there is none."""
    if run.validation is None:
        return "Not scored yet." if run.data else "Not scored: this project was saved without its data."
    return " ".join(filter(None, [_about_single_leaf(run), verdict(run.validation), _about_repeats(run)]))


def warnings(run: Run) -> tuple[str, ...]:
    """What anyone who is shown the model must be told, a sentence each. Slides, rules and reports carry these."""
    sentences = list(run.plan.warnings if run.plan else ())
    if validation := run.validation:
        sentences += [about_latest(validation), about_picks(validation), _about_repeats(run)]
    return tuple(filter(None, sentences))


def _about_repeats(run: Run) -> str:
    is_in_doubt = run.refreshed and run.refreshed.may_repeat and run.validation and run.validation.is_unseen
    return "Any of these rows that its splits were chosen on flatter the score." if is_in_doubt else ""


def _scored(run: Run, progress: Progress) -> Validation:
    validation = score_run(run, progress.silent()).validation
    assert validation is not None
    return validation


def _guide_answers(run: Run, validation: Validation, progress: Progress) -> Answers | None:
    """For the rows of `validation`. Neither resizing nor steering changes the guide, so its outputs are remembered."""
    has_guide = METHODS[run.settings.method].has_guide and not run.refreshed
    if not (has_guide and validation.is_unseen and isinstance(run.model, Tree)):
        return None

    def outputs() -> Floats:
        parts = []
        for fold in fairest_test(run, progress).folds:
            guide = fold.guide
            if validation.method != "kfold":
                guide = training.fit(run.required_data, run.settings, run.train_rows, progress).guide
            parts += [(guide or fold.model.outputs)(piece.matrix()) for piece in fold.pieces()]
        return np.concatenate(parts)

    found = run.cache.get((run.id, "guide", validation.fingerprint), outputs, lambda it: it.nbytes)
    return Answers(found, run.model.decision(found).astype(float))


def _about_copies(data: Dataset) -> str:
    return "" if data.copies is None else ", with copied rows kept together"


def _is_also_tested_on_latest(run: Run) -> bool:
    """An edit can't be repeated on the earlier rows, and rows that the user chose to test on need no second opinion."""
    is_drawn = run.recipe.validation.validation in ("kfold", "holdout", "out_of_bag")
    return is_drawn and not (run.edited or run.refreshed) and bool(time_columns(run.required_data))


def _latest_score(run: Run, progress: Progress) -> LatestScore | None:
    data = run.required_data
    if not _is_also_tested_on_latest(run) or not (latest := latest_rows(data, run.model, run.settings.seed)):
        return None
    (train_rows, test_rows), n_leaves = latest.holdout, run.model.n_leaves if run.is_resized else None
    partition = cross_validation.Partition(data, train_rows, test_rows, weights_of(data, test_rows))
    stage = progress.part(0, 1, "Testing on the latest rows")
    (fold,) = cross_validation.grown_folds(
        _latest_name(run, latest), data, [partition], run.settings, n_leaves, run.cache, stage
    )
    model = fold.model if run.threshold is None else with_costs(fold.model, run.model.costs)
    found = measure(TestPlan("latest", "", [replace(fold, model=model)]), data, train_rows, progress)
    _, auc, interval = replace(found, is_flat=is_single_leaf(model)).score_by(
        AUC if len(found.classes) == 2 else found.measure
    )
    ranking = (auc, *interval) if len(found.classes) == 2 and found.ranking(1).is_defined else ()
    return LatestScore(found.score, *found.interval, found.baseline_score, latest.since, ranking)


def _latest_name(run: Run, latest: LatestRows) -> tuple[str, str]:
    return run.id, latest.since


def _out_of_bag(run: Run, data: Dataset, progress: Progress) -> Fold | None:
    if not METHODS[run.settings.method].has_out_of_bag or not isinstance(run.model, Ensemble):
        return None
    sample = sample_for(data)
    in_bag = bags.in_bag(data, run.settings, sample, progress)
    left_out = np.flatnonzero(np.bitwise_count(in_bag).sum(axis=1) < len(run.model.members))
    return replace(Fold.of(run.model, data, sample.rows), in_bag=in_bag).take(left_out) if len(left_out) else None


def _testing_left(run: Run) -> ValidationPlan:
    """As asked for, unless no fold has to be grown."""
    testing = run.recipe.validation
    is_grown = run.edited or run.refreshed or cross_validation.is_remembered(run.id, testing.folds, run.cache)
    return replace(testing, validation="none") if is_grown else testing


def _is_quick_to_score(run: Run) -> bool:
    if run.data is None or not isinstance(run.model, Tree):
        return False
    n_rows = run.data.n_rows + (run.separate.n_rows if run.separate else 0)
    if n_rows * max(len(run.data.schema.columns), run.data.schema.n_outputs) > _QUICK_CELLS:
        return False
    if _is_also_tested_on_latest(run):
        latest = latest_rows(run.data, run.model, run.settings.seed)
        if latest and not cross_validation.is_remembered(_latest_name(run, latest), 1, run.cache):
            return False
    needs_folds = not run.edited and run.recipe.validation.validation in ("kfold", "out_of_bag")
    return not needs_folds or cross_validation.is_remembered(run.id, run.recipe.validation.folds, run.cache)


def _about_single_leaf(run: Run) -> str:
    tree = run.model
    if not isinstance(tree, Tree) or tree.n_leaves > 1 or run.edited or run.is_resized or run.refreshed:
        return ""
    if tree.stop[0] in (Stop.PRUNED, Stop.NOT_SIGNIFICANT, Stop.NO_GAIN):
        target = quoted(tree.schema.target.label or tree.schema.target.name)
        return f"No column explains {target} better than chance, so the tree is a single leaf."
    return f"The tree is a single leaf. {STOP_REASONS[Stop(tree.stop[0])]}"
