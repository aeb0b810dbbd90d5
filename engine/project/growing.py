"""A run is an entry in the Models list: a model, how it was grown, and a score that is truly its own."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Indices, Longs
from engine.base.wording import count, percent, quoted
from engine.data.dataset import Dataset
from engine.data.sample import hold_out
from engine.evaluate import folding
from engine.evaluate.measuring import Examination, measure
from engine.evaluate.trials import SeparateTable, Trial, encode_separate, folds_of
from engine.evaluate.validation import Validation, ValidationPlan
from engine.evaluate.verdict import verdict
from engine.learn import methods, single, training
from engine.learn.ensemble_settings import BAGGED
from engine.learn.ensembles import bags
from engine.learn.methods import METHOD_TITLES, TREE_TITLES, Settings
from engine.model.ensemble import Ensemble, Predictor
from engine.model.sizes import Sizes
from engine.model.tree import STOP_REASONS, Stop, Tree
from engine.reading.files import read_for_schema
from engine.reading.plan import Plan, prepare
from engine.reading.table import Table

_QUICK_CELLS = 200_000


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    title: str
    settings: Settings
    chosen: Mapping[str, Any] = field(default_factory=dict)
    """The settings that the user gave."""
    model: Predictor
    sizes: Sizes | None = None
    step: int = 0
    """The place of `model` among `sizes`."""
    remarks: tuple[str, ...] = ()
    edited: bool = False
    plan: Plan | None = None
    validation_plan: ValidationPlan = field(default_factory=ValidationPlan)
    validation: Validation | None = None
    """None until `score_run` has measured this very model."""
    data: Dataset | None = None
    """None in a project that was saved without its data; and then so are the fields below."""
    table_rows: Longs | None = None
    """For each row of `data`, its position in the table's frame."""
    train_rows: Indices | None = None
    held_out: Indices | None = None
    separate: SeparateTable | None = None
    """The rows of the test file."""

    @property
    def is_resized(self) -> bool:
        return self.sizes is not None and self.step != self.sizes.chosen

    @property
    def needs_score(self) -> bool:
        return self.validation is None and self.data is not None


class Encoded(NamedTuple):
    data: Dataset
    table_rows: Longs
    settings: Settings


_last_encoded: WeakKeyDictionary[Table, tuple[object, Dataset, Longs]] = WeakKeyDictionary()


def encode(table: Table, plan: Plan, method: str, chosen: Mapping[str, Any], progress: Progress) -> Encoded:
    """The last table is remembered, so that growing again with other settings does not sort it again."""
    if plan.target is None:
        raise CoppiceError("Choose the column to explain.")
    frame, roles = prepare(table, plan)
    chosen = {**roles, **chosen, "ignore": (*roles["ignore"], *methods.SPECS["ignore"].check(chosen.get("ignore")))}
    asked = methods.with_defaults(method, chosen)
    key = (plan.columns, plan.filters, asked.task, asked.ignore, asked.weight, asked.date_parts)
    known = _last_encoded.get(table)
    if known is None or known[0] != key:
        data = methods.encode_for(frame, plan.target, asked, progress)
        known = key, data, frame.index.to_numpy(np.int64)[data.table_rows]
        _last_encoded.clear()
        _last_encoded[table] = known
    _, data, table_rows = known
    return Encoded(data, table_rows, methods.resolve(method, chosen, data.schema.classifies))


def grow_run(
    table: Table,
    plan: Plan,
    method: str,
    chosen: Mapping[str, Any],
    validation_plan: ValidationPlan,
    progress: Progress,
) -> Run:
    """Not yet scored, so that the tree can be shown at once."""
    data, table_rows, settings = encode(table, plan, method, chosen, progress.part(0, 0.15))
    separate = None
    if validation_plan.validation == "test_file":
        separate = _read_separate(validation_plan.test_file, data, settings, progress.part(0.15, 0.2))
    return Run(
        title=title_of(settings),
        settings=settings,
        chosen=dict(chosen),
        plan=plan,
        validation_plan=validation_plan,
        data=data,
        table_rows=table_rows,
        separate=separate,
        **_trained(data, settings, validation_plan, progress.part(0.2, 1)),
    )


def title_of(settings: Settings) -> str:
    title = METHOD_TITLES[settings.method]
    names_base = settings.is_ensemble and settings.base != "cart" and methods.SPECS["base"].applies(settings)
    return f"{title} of {TREE_TITLES[settings.base]}" if names_base else title


def score_run(run: Run, progress: Progress) -> Run:
    if run.data is None or run.train_rows is None:
        return run
    counts = run.settings.weights_are_counts
    return _scored(run, measure(examination(run, progress), run.data, run.train_rows, counts, progress))


def trials(run: Run, progress: Progress) -> list[Trial]:
    """The models behind the run's score, each with the rows that it was tested on. This may have to grow them."""
    return list(examination(run, progress).trials)


def examination(run: Run, progress: Progress) -> Examination:
    """The fairest test that the run allows, as near as can be to the one that was asked for."""
    data, model, plan = _data_of(run), run.model, run.validation_plan
    if run.separate is not None:
        return Examination("test_file", f"the test file {quoted(run.separate.name)}", [Trial.of(model, run.separate)])
    if run.held_out is not None:
        source = f"the {percent(len(run.held_out) / data.n_rows)} of the table that was held out from growing"
        return Examination("holdout", source, [Trial.of(model, data, run.held_out)])
    training_rows = [Trial.of(model, data, run.train_rows)]
    if run.edited:
        return Examination(
            "none", "the training rows, as a tree edited by hand can't be cross-validated", training_rows
        )
    if plan.validation == "none":
        return Examination("none", "the training rows", training_rows)
    if plan.validation == "out_of_bag" and (unbagged := _out_of_bag(run, data, progress)):
        return Examination("out_of_bag", "each was judged only by the members that did not draw it", [unbagged])
    folds = list(folds_of(data, plan.folds, run.settings))
    if len(folds) < 2:
        return Examination("none", "the training rows, which are too few to set any aside", training_rows)
    n_leaves = model.n_leaves if run.is_resized else None
    source = f"{len(folds)}-fold cross-validation"
    if n_leaves is not None:
        source += f", with each fold's tree cut to about {count(n_leaves, 'leaf', 'leaves')}"
    if plan.validation == "out_of_bag":
        source += ", as this model has no out-of-bag rows"
    return Examination("kfold", source, folding.fold_trials(run.id, data, folds, run.settings, n_leaves, progress))


def headline(run: Run) -> str:
    """The answer to "how good is it?", or why there is none."""
    if run.validation is None:
        return "Not scored yet." if run.data else "Not scored: this project was saved without its data."
    return " ".join(filter(None, [_about_single_leaf(run), verdict(run.validation)]))


def with_tree(run: Run, tree: Tree) -> Run:
    """After a hand edit. It is scored on the held-out rows or the test file, or else on its training rows."""
    before = run.model
    if isinstance(before, Tree) and tree.n_children is before.n_children and tree.questions is before.questions:
        return replace(run, model=tree)  # only a note changed
    sizes = single.sizes_of(tree)
    edited = replace(run, model=tree, sizes=sizes, step=sizes.chosen, edited=True, remarks=(), validation=None)
    return score_run(edited, Progress())


def with_size(run: Run, step: int) -> Run:
    """Always quick: where scoring would take time, it is left to `score_run`."""
    if run.sizes is None or not isinstance(run.model, Tree) or step == run.step:
        return run
    before, tree = run.model, run.sizes.tree(step)
    notes = {node: note for at, note in before.notes.items() if (node := tree.node_at(before.address(at))) is not None}
    resized = replace(run, model=replace(tree, notes=notes), step=step, validation=None)
    return score_run(resized, Progress()) if _is_quick_to_score(resized) else resized


def with_rule(run: Run, rule: str, quorum: int | None = None) -> Run:
    if not isinstance(run.model, Ensemble):
        raise CoppiceError("A single tree has no rule to change.")
    model, choice = run.model.with_rule(rule, quorum), {"rule": rule, "quorum": quorum}
    settings = replace(run.settings, rule=rule, quorum=quorum)
    validation = run.validation and run.validation.with_rule(rule, quorum)
    return replace(run, model=model, settings=settings, chosen={**run.chosen, **choice}, validation=validation)


def with_holdout(run: Run, progress: Progress) -> Run:
    """Grown afresh without some rows: the old splits were chosen with them, so keeping those would flatter it."""
    data, plan = _data_of(run), replace(run.validation_plan, validation="holdout")
    trained = _trained(data, run.settings, plan, progress)
    return score_run(replace(run, validation_plan=plan, edited=False, separate=None, **trained), progress)


def detached(run: Run) -> Run:
    """Parted from its table. It keeps its model and its score."""
    return replace(run, data=None, table_rows=None, train_rows=None, held_out=None, separate=None)


def attached(run: Run, table: Table, progress: Progress) -> Run:
    """Joined again to the very table that it was grown on. The same seed holds out the same rows."""
    assert run.plan is not None
    data, table_rows, _ = encode(table, run.plan, run.settings.method, run.chosen, progress)
    train_rows, held_out = _parted(data, run.validation_plan, run.settings.seed)
    return replace(run, data=data, table_rows=table_rows, train_rows=train_rows, held_out=held_out)


def _parted(data: Dataset, plan: ValidationPlan, seed: int) -> tuple[Indices, Indices | None]:
    rows = np.arange(data.n_rows)
    if plan.validation != "holdout" or data.n_rows < 2:
        return rows, None
    held = hold_out(data, rows, plan.holdout_share, seed)
    return rows[~held], rows[held]


def _trained(data: Dataset, settings: Settings, plan: ValidationPlan, progress: Progress) -> dict[str, Any]:
    """The fields of a Run that training fills."""
    rows, held_out = _parted(data, plan, settings.seed)
    fit = training.fit(data, settings, None if held_out is None else rows, progress)
    sizes = fit.sizes or (single.sizes_of(fit.model) if isinstance(fit.model, Tree) else None)
    return {
        "model": fit.model,
        "sizes": sizes,
        "step": sizes.chosen if sizes else 0,
        "remarks": fit.remarks,
        "train_rows": rows,
        "held_out": held_out,
    }


def _read_separate(path: str | None, data: Dataset, settings: Settings, progress: Progress) -> SeparateTable:
    if not path:
        raise CoppiceError("Choose the test file, or another way to test.")
    table = read_for_schema(Path(path), data.schema, progress=progress)
    return encode_separate(table.frame, Path(path).name, data.schema, settings.weight)


def _data_of(run: Run) -> Dataset:
    if run.data is None:
        raise CoppiceError("This needs the table, and the project was saved without it.")
    return run.data


def _scored(run: Run, validation: Validation) -> Run:
    verdict(validation)  # works out the cached scores here, rather than on the thread that shows them
    return replace(run, validation=validation)


def _out_of_bag(run: Run, data: Dataset, progress: Progress) -> Trial | None:
    if run.settings.method not in BAGGED or not isinstance(run.model, Ensemble):
        return None
    sample = training.sample_for(data, run.settings)
    in_bag = bags.in_bag(data, run.settings, sample, progress)
    left_out = np.flatnonzero(np.bitwise_count(in_bag).sum(axis=1) < len(run.model.members))
    return replace(Trial.of(run.model, data, sample.rows), in_bag=in_bag).take(left_out) if len(left_out) else None


def _is_quick_to_score(run: Run) -> bool:
    if run.data is None:
        return False
    n_rows = run.data.n_rows + (run.separate.n_rows if run.separate else 0)
    if n_rows * max(len(run.data.schema.columns), run.data.schema.n_outputs) > _QUICK_CELLS:
        return False
    needs_folds = not run.edited and run.validation_plan.validation in ("kfold", "out_of_bag")
    return not needs_folds or folding.is_remembered(run.id, run.validation_plan.folds)


def _about_single_leaf(run: Run) -> str:
    tree = run.model
    if not isinstance(tree, Tree) or tree.n_leaves > 1 or run.edited or run.is_resized:
        return ""
    if tree.stop[0] in (Stop.PRUNED, Stop.NOT_SIGNIFICANT, Stop.NO_GAIN):
        return f"No column explains {quoted(tree.schema.target.name)} better than chance, so the tree is a single leaf."
    return f"The tree is a single leaf. {STOP_REASONS[Stop(tree.stop[0])]}"
