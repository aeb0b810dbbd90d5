"""The one meaning of a derivation's functions, worked out with numpy.

A blank gives a blank, except where the answer does not depend on it: in the branch of `if` that is not taken, and in
`and` and `or`, which follow Kleene's three-valued logic as SQL does. A number is NaN where it is blank, and so is a
date, which is its microseconds since 1970.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from engine.base.views import Floats
from engine.data.derivation import FIRST_SECOND, HALF, LAST_SECOND, Derivation, Step, Type
from engine.data.number_format import DAY
from engine.data.schema import label_of

_ROWS_AT_ONCE = 1 << 15  # so that the steps in between stay in the processor's cache
_MICROS = 1e6
_DAY = DAY * _MICROS
_FLAG_LEVELS: Any = pd.Index([False, True])


class Truths(NamedTuple):
    """A blank is neither."""

    yes: Any
    no: Any


class Texts(NamedTuple):
    codes: Any
    """Places in `values`, which may repeat, or -1 for a blank."""
    values: Sequence[str]

    def through(self, change: Callable[[str], str]) -> Texts:
        return texts_of(self.codes, [change(value) for value in self.values])


def texts_of(codes: Any, values: Sequence[str]) -> Texts:
    """Empty text is a blank."""
    if all(values):
        return Texts(codes, values)
    return Texts(np.array([*(at if value else -1 for at, value in enumerate(values)), -1])[codes], values)


def evaluate(derivation: Derivation, read: Callable[[str, Type], np.ndarray | Texts], n_rows: int) -> pd.Series:
    """The derived column. `read` gives one of the table's columns as a type: an array of numbers, dates or seconds."""
    steps, type = derivation.steps, derivation.type
    columns = {at: read(step.texts[0], step.type) for at, step in enumerate(steps) if step.function == "column"}
    has_text = any(step.type is Type.TEXT for step in steps)  # work on the distinct texts must not be repeated
    size = max(n_rows, 1) if has_text else _ROWS_AT_ONCE
    result = np.empty(n_rows, {Type.TEXT: np.int64, Type.FLAG: np.int8}.get(type, np.float64))
    with np.errstate(all="ignore"):
        for rows in (slice(start, start + size) for start in range(0, max(n_rows, 1), size)):
            out = result[rows]
            value = _last_value(
                steps, {at: _as_value(column, steps[at].type, rows) for at, column in columns.items()}, out
            )
            if type is Type.FLAG:
                out[:] = value.yes.astype(np.int8) - ~(value.yes | value.no)
            elif value is not out:
                out[:] = value.codes if type is Type.TEXT else value
    if type is Type.NUMBER:
        return pd.Series(result, copy=False)
    if type is Type.DATE:
        return pd.Series(result.astype("datetime64[us]"))
    if type is Type.FLAG:
        return pd.Series(pd.Categorical.from_codes(result, _FLAG_LEVELS, validate=False))
    places, distinct = pd.factorize(pd.Index(value.values, dtype="str"), sort=True)
    return pd.Series(pd.Categorical.from_codes(np.append(places, -1)[result], distinct, validate=False))


def _as_value(column: np.ndarray | Texts, type: Type, rows: slice) -> Floats | Texts:
    if isinstance(column, Texts):
        return column
    if column.dtype.kind != "M":
        return np.rint(column[rows] * _MICROS) if type is Type.DATE else np.asarray(column[rows], np.float64)
    moments = np.asarray(column[rows], "datetime64[us]")
    micros = moments.view(np.int64)
    has_blanks = micros.min(initial=0) == np.iinfo(np.int64).min  # a third of the time that `isnat` takes
    return _blank_where(np.isnat(moments), micros.astype(float)) if has_blanks else micros.astype(float)


def _last_value(steps: Sequence[Step], values: dict[int, Any], out: np.ndarray) -> Any:
    """`values` starts with the columns, by their steps' places. A last step that can writes into `out`."""
    last_use = {at: place for place, step in enumerate(steps) for at in step.arguments}
    for place, step in enumerate(steps):
        if step.function in _UFUNCS:
            arguments = (values[at] for at in step.arguments)
            values[place] = _UFUNCS[step.function](*arguments, out=out if place == len(steps) - 1 else None)
        elif step.function != "column":
            values[place] = _FUNCTIONS[step.function](step, *(values[at] for at in step.arguments))
        for at in {at for at in step.arguments if last_use[at] == place}:
            del values[at]
    return values[len(steps) - 1]


def _blank_where(is_blank: Any, fresh: Any, blank: float = np.nan) -> Any:
    """Changes `fresh` in place."""
    fresh = np.asarray(fresh)
    if is_blank.any():
        np.copyto(fresh, blank, where=is_blank)
    return fresh


def _constant(step: Step) -> Any:
    if step.type is Type.TEXT:
        return texts_of(np.int64(0), step.texts or ("",))
    return np.float64(step.numbers[0] if step.numbers else np.nan) * (_MICROS if step.type is Type.DATE else 1)


def _power(step: Step, base: Any, exponent: Any) -> Any:
    result = np.power(base, exponent)
    has_no_value = ~np.isfinite(result)
    if np.ndim(exponent) or not exponent > 0:  # numpy makes 1 of a blank or a 0 to the power of 0
        has_no_value |= np.isnan(base) | np.isnan(exponent) | ((base == 0) & (exponent == 0))
    return _blank_where(has_no_value, result)


def _round(step: Step, number: Any) -> Any:
    """Halves go away from zero."""
    scale, is_fine = 10.0 ** abs(step.numbers[0]), step.numbers[0] >= 0
    scaled = np.asarray(number * scale if is_fine else number / scale)
    scaled += np.copysign(HALF, scaled)
    np.trunc(scaled, out=scaled)
    return (np.divide if is_fine else np.multiply)(scaled, scale, out=scaled)


def _if(step: Step, test: Truths, then: Any, otherwise: Any) -> Any:
    is_blank = ~(test.yes | test.no)
    if step.type is not Type.TEXT:
        return _blank_where(is_blank, np.where(test.yes, then, otherwise))
    later = np.where(otherwise.codes < 0, -1, otherwise.codes + len(then.values))
    return Texts(_blank_where(is_blank, np.where(test.yes, then.codes, later), -1), [*then.values, *otherwise.values])


def _same_text(step: Step, first: Texts, second: Texts) -> Truths:
    """Letter case is ignored, as in a spreadsheet."""
    numbers: dict[str, int] = {}
    one, other = (
        np.array([*(numbers.setdefault(value.lower(), len(numbers)) for value in it.values), np.nan])[it.codes]
        for it in (first, second)
    )
    return _equal(step, one, other)


def _equal(step: Step, first: Any, second: Any) -> Truths:
    return Truths(first == second, (first < second) | (first > second))


def _is_blank(step: Step, value: Any) -> Truths:
    is_blank = value.codes < 0 if isinstance(value, Texts) else np.isnan(value)
    return Truths(is_blank, ~is_blank)


def _day_number(step: Step, date: Any) -> Any:
    days = np.asarray(date / _DAY)
    return np.floor(days, out=days)


def _months(date: Any) -> Any:
    """Since January 1970."""
    months = np.floor(np.asarray(date) / _DAY).astype("datetime64[D]").astype("datetime64[M]")
    return _blank_where(np.isnan(date), months.view(np.int64).astype(float))


def _remainder(whole: Any, divisor: int) -> Any:
    return whole - divisor * np.floor(whole / divisor)  # several times as quick as numpy's own


def _text_of(step: Step, number: Any) -> Texts:
    codes, distinct = pd.factorize(np.atleast_1d(number))
    return Texts(codes.reshape(np.shape(number)), [label_of(it) for it in distinct.tolist()])


def _recode(step: Step, texts: Texts) -> Texts:
    pairs = step.pairs
    return texts.through(lambda value: pairs.get(value, value))


def _band(step: Step, number: Any) -> Texts:
    """A cut belongs to the band below it."""
    return texts_of(_blank_where(np.isnan(number), np.searchsorted(step.numbers, number), -1), step.texts)


_UFUNCS: dict[str, Callable[..., Any]] = {
    "add": np.add,
    "subtract": np.subtract,
    "multiply": np.multiply,
    "divide": lambda a, b, out: _blank_where(b == 0, np.divide(a, b, out=out)),
    "negate": np.negative,
    "abs": np.abs,
    "ln": lambda a, out: _blank_where(a == 0, np.log(a, out=out)),
    "min": np.minimum,
    "max": np.maximum,
}
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "constant": _constant,
    "power": _power,
    "round": _round,
    "less": lambda step, a, b: Truths(a < b, a >= b),
    "at_most": lambda step, a, b: Truths(a <= b, a > b),
    "greater": lambda step, a, b: Truths(a > b, a <= b),
    "at_least": lambda step, a, b: Truths(a >= b, a < b),
    "equal": _equal,
    "same_text": _same_text,
    "and": lambda step, a, b: Truths(a.yes & b.yes, a.no | b.no),
    "or": lambda step, a, b: Truths(a.yes | b.yes, a.no & b.no),
    "not": lambda step, a: Truths(a.no, a.yes),
    "one_if": lambda step, a: _blank_where(~(a.yes | a.no), a.yes.astype(float)),
    "if": _if,
    "is_blank": _is_blank,
    "year": lambda step, a: 1970 + np.floor(_months(a) / 12),
    "month": lambda step, a: 1 + _remainder(_months(a), 12),
    "weekday": lambda step, a: 1 + _remainder(np.floor(a / _DAY) + 3, 7),  # Monday is 1
    "day_number": _day_number,
    "day_seconds": lambda step, a: _remainder(np.floor(a / _MICROS), DAY),
    "date_at": lambda step, a: _blank_where((a < FIRST_SECOND) | (a > LAST_SECOND), a * _MICROS),
    "text_of": _text_of,
    "left": lambda step, a: a.through(lambda value: value[: int(step.numbers[0])]),
    "recode": _recode,
    "band": _band,
}
