"""A run's gains table: the tree's own figures, and those that take its rows, its folds or the user's choices."""

from dataclasses import replace

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.views import Floats, Indices
from engine.base.wording import percent
from engine.data.encoding import encode_column
from engine.data.number_format import NumberFormat
from engine.data.sample import sample_for
from engine.data.schema import Column, Kind
from engine.evaluate.folds import Fold
from engine.evaluate.segments.choices import STATISTICS, SegmentChoices
from engine.evaluate.segments.counting import Placed, tenths_of
from engine.evaluate.segments.steadiness import shared_splits
from engine.evaluate.segments.table import GainsTable, Measured
from engine.evaluate.validation import Validation
from engine.evaluate.verdict import tested_on
from engine.model.cautions import about_the_rows
from engine.model.node_rates import rated_classes
from engine.model.rates import Rates
from engine.model.segments import Segments
from engine.model.tree import Tree
from engine.prepare.plan import planned_column
from engine.project import disclosure, scoring
from engine.project.document import Document
from engine.project.run import Run
from engine.reading.table import Table

_ROWS_COMPARED = 10_000


def gains_table(
    document: Document, progress: Progress, member: int | None = None, shown: Tree | None = None
) -> GainsTable:
    """Of the current model, or of one `member` of it. An ensemble must have its score.

    `shown` is the tree as `picturing.drawn_tree` gives it, which may count the held-out rows too.
    """
    run = document.run
    assert run is not None
    if member is not None and not isinstance(run.model, Tree):
        return replace(GainsTable.of(run.model.members[member]), notes=cautions(run))
    if not isinstance(run.model, Tree):
        return _tenths(run, document.table, document.segments)
    counts_all = shown is not None and shown is not run.model
    table = GainsTable.of(shown or run.model)
    table = replace(table, choices=document.segments, notes=cautions(run), counts_held_out=counts_all)
    segments = table.segments
    assert segments is not None
    if run.data is None:
        return table
    if run.separate is not None or run.held_out is not None:
        title = "Held-out" if run.separate is None else "Test"
        table = replace(table, held_out=held_out_rates(run, segments, progress), held_out_title=title)
    elif run.validation is not None and run.validation.method == "kfold":
        table = _with_folds(table, run, run.validation, progress)
    if document.segments.measures and document.table is not None:
        placed = _placed(segments, Fold.of(run.model, run.data, None if counts_all else run.train_rows), run, progress)
        table = replace(table, measured=_measured(run, document.table, document.segments, placed))
    return table


def cautions(run: Run) -> tuple[str, ...]:
    return (*scoring.warnings(run), *rows_used(run))


def rows_used(run: Run) -> list[str]:
    """The weights and the filters, by name."""
    if (plan := run.plan) is None:
        return []
    return about_the_rows(plan.weight, plan.role_settings.weights_are_counts, disclosure.filters_in_words(plan))


def measurable(run: Run, table: Table | None) -> list[str]:
    """The columns whose mean or sum can be added."""
    if table is None or run.data is None or run.plan is None or (run.separate and not isinstance(run.model, Tree)):
        return []
    return [column.name for column in run.plan.columns if column.kind is Kind.NUMBER]


def unseen_fold(run: Run) -> Fold | None:
    """The rows of the test file, or else those held out."""
    if run.separate is not None:
        return Fold.of(run.model, run.separate)
    return None if run.held_out is None else Fold.of(run.model, run.required_data, run.held_out)


def held_out_rates(run: Run, segments: Segments, progress: Progress) -> Rates:
    fold, tree, groups = unseen_fold(run), segments.tree, run.required_data.groups
    assert fold is not None
    placed = _placed(segments, fold, run, progress)
    rated = rated_classes(tree)[segments.nodes] if tree.schema.classifies else None
    own_groups = None if groups is None or run.separate else groups[placed.rows]
    return placed.rates(fold.table.target[placed.rows], rated, own_groups)


def _placed(segments: Segments, fold: Fold, run: Run, progress: Progress) -> Placed:
    tree, pieces = segments.tree, []
    place_of = np.full(tree.n_nodes, len(segments))
    place_of[segments.nodes] = np.arange(len(segments))
    for piece in fold.pieces():
        progress.check()
        rows, nodes, fractions = tree.landings(piece.matrix())
        pieces.append((place_of[nodes], piece.rows[rows], fractions, piece.weights[rows] * fractions))
    return _sized(run, len(segments), *map(np.concatenate, zip(*pieces, strict=True)))


def _sized(run: Run, n_sets: int, places: Indices, rows: Indices, fractions: Floats, weights: Floats) -> Placed:
    """Weights that are not counts are scaled to add up to the number of rows."""
    if run.plan is not None and run.plan.role_settings.weights_are_counts:
        return Placed(n_sets, places, rows, weights, weights)
    weights = weights / weights.max()
    return Placed(n_sets, places, rows, fractions, weights * (fractions.sum() / weights.sum()))


def _with_folds(table: GainsTable, run: Run, validation: Validation, progress: Progress) -> GainsTable:
    tree, data = run.model, run.required_data
    assert isinstance(tree, Tree)
    if tree.n_leaves == 1:
        return table
    others = (fold.model for fold in scoring.fairest_test(run, progress).folds if isinstance(fold.model, Tree))
    matrix = Fold.of(tree, data, sample_for(data, run.train_rows).rows).at_most(_ROWS_COMPARED).matrix()
    if not run.refreshed:  # whose folds all have its splits
        table = replace(table, shared=shared_splits(tree, others, matrix, progress))
    if not table.adds_up:
        return table
    outcome = validation.truth if tree.focus is None else validation.truth == tree.focus
    return replace(table, cross_validated=_captured(validation, outcome, tree.focus or 0, table.rates.cumulative_share))


def _captured(validation: Validation, outcome: np.ndarray, output: int, shares: Floats) -> Floats:
    """The part of the outcome's total in each top share of the rows. Rows that tie are taken evenly."""
    _, places = np.unique(-validation.outputs[:, output], return_inverse=True)
    picked, found = (np.append(0, np.cumsum(np.bincount(places, validation.weights * it))) for it in (1, outcome))
    return np.interp(shares, picked / picked[-1], found / (found[-1] or np.nan))


def _tenths(run: Run, source: Table | None, choices: SegmentChoices) -> GainsTable:
    validation, schema = run.validation, run.model.schema
    if validation is None:
        raise CoppiceError("An ensemble's tenths come from its score, which needs the table that it was grown on.")
    of_class = validation.class_of_interest if schema.classifies else None
    places, lowest, highest = tenths_of(validation.outputs[:, of_class or 0], validation.weights)
    placed = _sized(run, len(lowest), places, validation.rows, np.ones(len(places)), validation.weights)
    groups = run.data.groups if run.data is not None and run.separate is None else None
    rated = None if of_class is None else np.full(len(lowest), of_class)
    rates = placed.rates(validation.truth, rated, None if groups is None else groups[validation.rows])
    write = schema.target.amount if of_class is None else lambda share: percent(share, 1)
    ranges = [" to ".join(dict.fromkeys(map(write, ends))) for ends in zip(lowest, highest, strict=True)]
    note = f"On {tested_on(validation)}" + ("." if validation.is_unseen else ", which flatters the top tenths.")
    measured = _measured(run, source, choices, placed) if source is not None else ()
    return GainsTable(
        schema, rates, of_class, score_ranges=ranges, measured=measured, choices=choices, notes=(*cautions(run), note)
    )


def _measured(run: Run, table: Table, choices: SegmentChoices, placed: Placed) -> list[Measured]:
    """A measure of a column that this run's table lacks is passed over."""
    measured, offered = [], set(measurable(run, table))
    for measure in (it for it in choices.measures if it.column in offered):
        assert run.plan is not None and run.table_rows is not None
        column = run.plan.column(measure.column).look.on(Column(measure.column, Kind.NUMBER))
        values = encode_column(column, planned_column(table, run.plan.column(column.name)))[run.table_rows[placed.rows]]
        amounts = placed.means(values) if measure.statistic == "mean" else placed.sums(values)
        form = NumberFormat(table.units.get(column.name, ""), style=column.format.style)
        measured.append(Measured(f"{STATISTICS[measure.statistic]} {column.title}", amounts, form))
    return measured
