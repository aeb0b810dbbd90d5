"""Checks a run on a table of new rows. The window and the command line both do so."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Indices
from engine.base.wording import count, quoted, suggestion
from engine.data.encoding import Header, describe_column, encode_column, encode_rows, kind_of, values_in
from engine.data.profile import MOST_ROWS, Profile, thinned
from engine.data.schema import Column, Kind, sources_of
from engine.evaluate.check.baseline import Baseline, tenth_cuts
from engine.evaluate.check.comparison import Comparison, NewRows, compare
from engine.evaluate.check.findings import Breakdown, Check
from engine.evaluate.check.moves import Move, Values, most_first, move_of
from engine.evaluate.check.parts import parts_of
from engine.evaluate.folds import weights_of
from engine.evaluate.segments.counting import Placed
from engine.model.cautions import about_the_rows
from engine.model.combine import Answers
from engine.model.tree import Tree
from engine.predict.drift import differences
from engine.predict.predictions import score_table
from engine.prepare.looks import dressed
from engine.prepare.naming import names_a_time, names_an_origin
from engine.project import baselines
from engine.project.new_rows import Selection, planned_values, select_rows, twins_of
from engine.project.run import Run
from engine.reading.table import Table

_CELLS_AT_ONCE = 1 << 21
_FEW_ROWS = 100


def check_run(
    run: Run,
    table: Table,
    progress: Progress,
    *,
    by: str | None = None,
    period: str | None = None,
    any_unit: bool = False,
    unfiltered: bool = False,
) -> Check:
    """`table` is read as `new_rows.schema_to_read` says. With `by`, each part of its rows is also checked alone."""
    run = baselines.fairly_scored(run, progress.part(0, 0.4))
    model, selection = run.model, select_rows(run, table, unfiltered, by)
    doubts = _about_values(run, replace(table, frame=selection.frame), any_unit)
    scored = score_table(
        model, Table(selection.frame, table.notes, doubts=table.doubts), progress.part(0.4, 0.7, "Checking")
    )
    then, new = _placed(run, selection, scored.answers, progress.part(0.7, 0.8))
    if run.plan and run.plan.weight and selection.weights is None and not run.plan.role_settings.weights_are_counts:
        then = replace(then, is_comparable=False)
    whole = compare(then, run.validation, new, np.ones(len(selection.frame), bool))
    moves = _moves(run, selection, progress.part(0.8, 0.9))
    breakdown = None
    if by is not None:
        column, values = _column_by(run, table, by)
        parts, stage, found = parts_of(column, values[selection.table_rows], period), progress.part(0.9, 1), []
        for place in range(len(parts.labels)):
            stage.update(place / len(parts.labels))
            found.append(compare(then, run.validation, new, parts.places == place, len(parts.labels)))
        read = [model.schema.columns[at] for at in model.needed_columns]
        breakdown = Breakdown(parts, found, column.name in {it.name for it in (*read, *sources_of(read))})
    notes = [*_about_dates(moves), *doubts, *_about_learned(whole), *selection.notes, *scored.remarks]
    notes += _about_then(run, whole, moves)
    if run.plan and selection.weights is not None:
        notes += about_the_rows(run.plan.weight, new.weights_are_counts, ())
    return Check(table.name, whole, moves, notes, breakdown)


def columns_to_part_by(run: Run, table: Table) -> list[str]:
    """The table's own, and those of the run's formulas that it allows. Those that tell the time come first."""
    defined = [it.name for it in run.plan.defined] if run.plan else []
    header = Header(table.frame.columns)
    inputs = {name: run.plan.column(name).inputs for name in defined if run.plan and header.find(name) is None}
    possible = [name for name, own in inputs.items() if all(header.find(it.name) is not None for it in own)]

    def rank(name: str) -> int:
        kind = kind_of(table.frame[name])
        return 0 if kind is Kind.DATE and not names_an_origin(name) else 1 if names_a_time(name) else 2

    target = Header([run.model.schema.target.name])
    return [name for name in (*sorted(table.frame.columns, key=rank), *possible) if target.find(name) is None]


def _about_values(run: Run, table: Table, any_unit: bool) -> list[str]:
    """The notices of scoring. Another unit is refused unless `any_unit`, and so is one of a numeric target."""
    model, profiles, target = run.model, dict(run.profiles), run.model.schema.target
    columns = [model.schema.columns[at] for at in sorted(model.needed_columns)]
    if not target.has_levels and not target.derivation:
        with suppress(CoppiceError):  # text, which is remarked on with the outcomes
            encode_rows([target], table.frame, [0])
            columns.append(target)
            if run.validation:
                profiles[target.name] = Profile.of(target, run.validation.truth[thinned(len(run.validation.truth))])
    return differences(columns, profiles, table.frame, table.units, any_unit)


def _placed(run: Run, selection: Selection, answers: Answers, progress: Progress) -> tuple[Baseline, NewRows]:
    model, n_rows = run.model, len(selection.frame)
    are_counts = bool(run.plan and run.plan.role_settings.weights_are_counts)
    weights = np.ones(n_rows) if selection.weights is None else selection.weights
    rows, twins = baselines.whole_rows(weights, are_counts), twins_of(run, selection.frame)
    is_learned = np.isin(twins, () if run.train_rows is None else run.train_rows)
    answers, is_fair = _cross_validated(run, answers, np.where(is_learned, twins, -1))
    if isinstance(model, Tree):
        then = baselines.tree_baseline(run, model, progress)
        placed = _in_leaves(model, then, selection, rows, progress)
        if (placed.places == len(then)).any():
            then, placed = then.with_rest(model), replace(placed, n_sets=len(then) + 1)
    else:
        sought = run.validation.class_of_interest if run.validation and model.schema.classifies else model.focus or 0
        of_class, scores = sought if model.schema.classifies else None, answers.outputs[:, sought]
        known = baselines.ensemble_baseline(run, of_class, progress)
        then = known or Baseline.of_cuts(model.schema, of_class, tenth_cuts(scores, weights))
        placed = replace(rows, n_sets=len(then), places=then.tenths(scores))
    marks = twins >= 0, is_learned, is_fair
    return then, NewRows(model, placed, answers, selection.truth, weights, are_counts, selection.groups, *marks)


def _cross_validated(run: Run, answers: Answers, twins: Indices) -> tuple[Answers, np.ndarray]:
    """A row that the model learned from gets the answer of the fold that did not. Also marks the fair answers."""
    validation = run.validation
    if run.data is None or validation is None or not validation.is_of_other_models:
        return answers, twins < 0
    place_of = np.full(run.data.n_rows + 1, -1)
    place_of[validation.rows] = np.arange(len(validation.rows))
    places = place_of[twins]
    outputs = np.where(places[:, None] >= 0, validation.outputs[places], answers.outputs)
    decisions = np.where(places >= 0, validation.decisions[places], answers.decisions)
    return Answers(outputs, decisions), (twins < 0) | (places >= 0)


def _in_leaves(tree: Tree, then: Baseline, selection: Selection, rows: Placed, progress: Progress) -> Placed:
    assert then.place_of is not None
    columns, pieces = tree.schema.columns, []
    step = max(_CELLS_AT_ONCE // len(columns), 1)
    for start in range(0, len(selection.frame), step):
        progress.check()
        block = selection.frame.iloc[start : start + step]
        own, nodes, fractions = tree.landings(encode_rows(columns, block, tree.needed_columns, tree.used_columns))
        pieces.append((then.place_of[nodes], start + own, fractions))
    places, own, fractions = map(np.concatenate, zip(*pieces, strict=True))
    return Placed(len(then), places, own, rows.sizes[own] * fractions, rows.weights[own] * fractions)


def _moves(run: Run, selection: Selection, progress: Progress) -> list[Move]:
    """Every predictor or, once the rows are gone, those that the model reads."""
    data, schema, header = run.data, run.model.schema, Header(selection.frame.columns)
    read = [schema.columns[at] for at in sorted(run.model.used_columns)]
    places, old_rows = _some(len(selection.frame)), None
    frame, groups = selection.frame.iloc[places], None if selection.groups is None else selection.groups[places]
    if data is not None and run.train_rows is not None:
        old_rows = run.train_rows[_some(len(run.train_rows))]
    # A profile counts each row once, and like must be compared with like.
    is_weighed = data is not None and selection.weights is not None
    are_counts = is_weighed and data is not None and data.weights_are_counts
    weights = selection.weights[places] if is_weighed and selection.weights is not None else np.ones(len(frame))
    columns, moves = schema.columns if data else sources_of(read), []
    names_read = {it.name for it in (*read, *sources_of(read))}
    for at, column in enumerate(columns):
        progress.update(at / len(columns))
        old, profile = None, run.kept_profiles.get(column.name)
        if data is not None and old_rows is not None:
            own = baselines.whole_rows(weights_of(data, old_rows) if is_weighed else np.ones(len(old_rows)), are_counts)
            old = Values(data.column(at, old_rows), own, None if data.groups is None else data.groups[old_rows])
            profile = Profile.of(column, old.encoded)
        with suppress(CoppiceError):  # text among the numbers of a column that the model does not read
            if profile and (series := values_in(frame, column, header)) is not None:
                new = Values(encode_column(column, series), baselines.whole_rows(weights, are_counts), groups)
                moves.append(move_of(column, column.name in names_read, profile, old, new, len(columns)))
    return most_first(moves)


def _some(n_rows: int) -> Indices:
    """At random, since every n-th row of a table of months or weekdays may be always the same one."""
    if n_rows <= MOST_ROWS:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, MOST_ROWS, replace=False))


def _column_by(run: Run, table: Table, name: str) -> tuple[Column, np.ndarray]:
    plan, series = run.plan, None
    if plan and plan.has(name):
        name = plan.spelled(name)
        series = planned_values(run, table, name)
    elif (place := Header(table.frame.columns).find(name)) is not None:
        series = table.frame.iloc[:, place]
    if series is None:
        raise CoppiceError(f"{table.name} has no column {quoted(name)}.{suggestion(name, table.frame.columns)}")
    column = dressed(describe_column(name, series), {it.name: it.look for it in plan.columns} if plan else {})
    return column, encode_column(column, series)


def _about_dates(moves: list[Move]) -> list[str]:
    """Time only goes forward, so a split on a date sends all later rows one way."""
    return [
        f"The model splits on the date {quoted(it.column.name)}, so it treats all later rows like its last ones. "
        "For use on later rows, grow it without that column."
        for it in moves
        if it.is_read and it.column.kind is Kind.DATE and it.what.startswith("after") and it.now > 0.95 > 0.25 > it.then
    ]


def _about_learned(whole: Comparison) -> list[str]:
    if not whole.n_learned or (whole.is_repeat and whole.validation is None):
        return []
    rows = "All the rows" if whole.n_learned == whole.n_rows else f"{whole.n_learned:,} of the {whole.n_rows:,} rows"
    sentence = f"{rows} are the same as rows that the model learned from"
    if whole.validation is None:
        return [f"{sentence}."]
    effects = {
        "test_file": "They count in the shares, and not in the score or the rates.",
        "kfold": "The score takes what was said of each when it was left out of training.",
        "none": "So the score flatters it.",
    }
    return [f"{sentence}. {effects[whole.validation.method]}"]


def _about_then(run: Run, whole: Comparison, moves: list[Move]) -> list[str]:
    is_tree, notes = isinstance(run.model, Tree), []
    if whole.n_rows < _FEW_ROWS and whole.shares.n_rows < _FEW_ROWS:
        notes.append(f"With only {count(whole.n_rows, 'row')}, even a large change may pass for chance.")
    if run.validation is None and (whole.validation or not is_tree):
        lacking = "original score" if is_tree else "original score, and no tenths"
        notes.append(f"The model was saved without its data before it was scored, so there is no {lacking} to compare.")
    elif run.validation and not is_tree and not run.validation.is_unseen:
        notes.append("The model was scored only on its training rows, which flatter its tenths. No change is marked.")
    elif whole.then.shares is None:
        notes.append(
            "The project does not say how the model's scores were spread, so its tenths are those of these rows."
        )
    if not is_tree and run.validation and whole.then.shares and whole.then.is_comparable:
        is_rough = whole.then.shares.n_rows < min(_FEW_ROWS, run.validation.effective_rows / 2)
        if is_rough:
            notes.append(
                "The model fits its own rows much better than new ones, so the earlier shares of its tenths are rough. "
                "Its columns show a shift better than the stability index does."
            )
    if run.data is None and whole.validation:
        notes.append("The rows that the model learned from are no longer held. Any that are here flatter the score.")
    if run.data is None and not moves and run.model.used_columns:
        notes.append("The project does not say what its columns were like, so they can't be compared.")
    return notes
