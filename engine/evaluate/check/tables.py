"""A check's tables, with the titles and explanations that the window, the command line and the files share."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from engine.base.wording import count, percent, rows_text
from engine.evaluate.check.comparison import Comparison
from engine.evaluate.check.findings import Breakdown, Check, score_figure, write_rate
from engine.evaluate.check.moves import Move
from engine.evaluate.segments.columns import Part, Sheet, TableColumn, figures

_ABOUT_INDEX = "The population stability index. Under 0.1 is stable, and from 0.25 the shift is large."
_ABOUT_CHANGE = "What differs from then by more than chance, allowing for all the comparisons in this table."
_ABOUT_THEN = "What was to be expected of new rows. It is less extreme than the training rows' own figure."
_ABOUT_EXPECTED = "What these rows would have, if each segment had kept its figure."
_share = partial(percent, decimals=1)


def tables_of(check: Check) -> list[Sheet]:
    tables = [segments_table(check.whole), moves_table(check.moves)]
    return tables + ([parts_table(check.breakdown), part_segments_table(check.breakdown)] if check.breakdown else [])


def segments_table(found: Comparison) -> Sheet:
    then, write, schema = found.then, write_rate(found), found.then.schema
    style, word = ("share", "Rate") if schema.classifies else ("decimal", "Mean")
    numbers = np.where(then.numbers > 0, then.numbers, np.nan)
    columns = [figures("leaf", "Leaf" if then.cuts is None else "Tenth", numbers, rows_text, "count")]
    columns += [_words("name", "Name", then.names)] * any(then.names)
    columns.append(_words("rule", "Rule" if then.cuts is None else "Score", then.rules))
    if then.rated is not None and not then.has_one_measure:
        columns.append(_words("class", "Class", [schema.classes[at] for at in then.rated], "The one that is rated."))
    columns.append(figures("rows", "Rows", found.rows, rows_text, "count", "Of the new rows, counted without weights."))
    if then.shares:
        columns.append(figures("share_then", "Share then", then.shares.shares, _share, "share"))
    columns.append(figures("share_now", "Share now", found.shares.shares, _share, "share"))
    if then.rates:
        columns.append(figures("rate_then", f"{word} then", then.rates.expected, write, style, _ABOUT_THEN))
        if then.cuts is None:
            title = f"Training {word.lower()}"
            columns.append(figures("rate_trained", title, then.rates.rate, write, style, part=Part.COUNTS))
    if found.rates:
        columns.append(figures("rate_now", f"{word} now", found.rates.rate, write, style))
        columns += _range(found.rates.low, found.rates.high, write, style)
    marks = zip(found.share_marks.tolist(), found.rate_marks.tolist(), strict=True)
    changes = [_changes({"share": share, word.lower(): rate}) for share, rate in marks]
    return Sheet("Segments", [*columns, _words("change", "Change", changes, _ABOUT_CHANGE)], len(then))


def moves_table(moves: Sequence[Move]) -> Sheet:
    shifts = [it.stability.word.removeprefix("a ").capitalize() * it.stability.has_shifted for it in moves]
    columns = [
        _words("column", "Column", [it.column.title for it in moves]),
        _words("used", "In the model", ["Yes" if it.is_read else "No" for it in moves]),
        figures("stability_index", "Stability index", [it.stability.value for it in moves], _index, "decimal"),
        _words("values", "Values that moved most", [it.what for it in moves]),
        figures("share_then", "Share then", [it.then for it in moves], _share, "share"),
        figures("share_now", "Share now", [it.now for it in moves], _share, "share"),
        _words("change", "Change", shifts, "A stability index of 0.1 or more that is also beyond chance."),
    ]
    return Sheet("Columns", columns, len(moves))


def parts_table(breakdown: Breakdown) -> Sheet:
    found, first = breakdown.comparisons, breakdown.comparisons[0]
    write, style = write_rate(first), "share" if first.then.schema.classifies else "decimal"
    word = "Rate" if first.then.schema.classifies else "Mean"
    columns = [
        _words("part", breakdown.parts.title, breakdown.parts.labels),
        figures("rows", "Rows", [it.n_rows for it in found], rows_text, "count"),
    ]
    if any(it.n_learned for it in found):
        about = "The rows among them that the model learned from."
        learned = [it.n_learned for it in found]
        columns.append(figures("learned", "Learned from", learned, rows_text, "count", about, Part.COUNTS))
    indexes = [it.stability.value if it.stability else np.nan for it in found]
    columns.append(figures("stability_index", "Stability index", indexes, _index, "decimal", _ABOUT_INDEX))
    if any(it.overall for it in found):
        rates = [it.overall.rate[0] if it.overall else np.nan for it in found]
        expected = [it.expected.expected[0] if it.expected else np.nan for it in found]
        columns.append(figures("expected", "Expected", expected, write, style, _ABOUT_EXPECTED))
        columns.append(figures("rate", word, rates, write, style, "What happened."))
    if scored := next((it for it in found if it.score), None):
        assert scored.score is not None
        scores = np.array([(it.score.value, *it.score.interval) if it.score else [np.nan] * 3 for it in found])
        measure, figure = scored.score.measure, partial(score_figure, scored)
        style = "share" if measure.is_share else "decimal"
        columns.append(figures("score", measure.title, scores[:, 0], figure, style, measure.help))
        columns += _range(scores[:, 1], scores[:, 2], figure, style)
    changes = [_part_changes(it, word.lower()) for it in found]
    return Sheet("Parts", [*columns, _words("change", "Change", changes, _ABOUT_CHANGE)], len(found))


def part_segments_table(breakdown: Breakdown) -> Sheet:
    """Every part's segments, one part below another."""
    tables = [{it.key: it for it in segments_table(found).columns} for found in breakdown.comparisons]
    size = len(breakdown.comparisons[0].then)
    columns = [_words("part", breakdown.parts.title, [label for label in breakdown.parts.labels for _ in range(size)])]
    for key, column in max(tables, key=len).items():
        own = [table.get(key) for table in tables]

        def text(row: int, own: list[TableColumn | None] = own) -> str:
            return it.text(row % size) if (it := own[row // size]) else "–"

        pieces = [np.full(size, np.nan) if it is None or it.values is None else it.values for it in own]
        values = None if column.values is None else np.concatenate(pieces)
        columns.append(TableColumn(key, column.title, text, column.help, values, column.style))
    return Sheet("Segments by part", columns, size * len(tables))


def _part_changes(found: Comparison, word: str) -> str:
    said = [
        ("", "score better", "score worse")[found.score_mark],
        ("", f"{word} high", f"{word} low")[found.overall_mark],
    ]
    said.append(f"{count(found.n_rates_changed, found.then.kind)} off" * bool(found.n_rates_changed))
    said.append("mix shifted" * found.has_shifted)
    said.append("training score" * bool(found.validation and not found.validation.is_unseen))
    return ", ".join(filter(None, said)).capitalize()


def _changes(marks: dict[str, int]) -> str:
    return ", ".join(f"{what} {'up' if mark > 0 else 'down'}" for what, mark in marks.items() if mark).capitalize()


def _words(key: str, title: str, texts: Sequence[str], help: str = "") -> TableColumn:
    return TableColumn(key, title, texts.__getitem__, help)


def _range(low: ArrayLike, high: ArrayLike, write: Callable[[float], str], style: str) -> list[TableColumn]:
    ends, about = {"low": low, "high": high}, "An end of the 95% range of the figure before."
    return [figures(key, key.capitalize(), it, write, style, about, Part.RANGE) for key, it in ends.items()]


def _index(value: float) -> str:
    return f"{value:.2f}"
