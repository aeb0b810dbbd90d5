"""The kind of each column. Each is first looked at alone; what it leaves open, the file's other columns settle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.base.views import Flags
from engine.base.wording import count
from engine.data.encoding import kind_of
from engine.data.schema import Kind
from engine.data.spelling import LAST_SHORT_YEAR, Spelling
from engine.reading.categories import gaps_among_answers, missing_in_text, read_categories, spread_texts
from engine.reading.cells import Cells, Distinct, as_flags, cells_of, matches, replaced
from engine.reading.codes import why_codes
from engine.reading.dates import (
    NO_DATE,
    Dates,
    from_day_numbers,
    look_like_days,
    names_a_birth,
    parse_dates,
    plain_dates,
)
from engine.reading.numbers import (
    DECIMAL_COMMA,
    Numbers,
    PlainNumbers,
    as_amounts,
    at_their_bounds,
    natural_numbers,
    negative_side,
    parse_numbers,
    plain_numbers,
    with_signs,
)
from engine.reading.options import AUTO, ReadOptions
from engine.reading.receipt import AS_NUMBERS, AS_TYPED, OtherReading, Receipt, Remark, examples, excerpt
from engine.reading.times import NO_TIME, parse_times, remark_on_times

_OPEN_ENDED = r"\d+ ?(?:\+|(?:or |and )?(?:more|over|above|plus))|(?:[<>≤≥]=?|more than|over) ?\d+|more"


@dataclass
class _Look:
    """What one column shows by itself."""

    column: Distinct
    missing: Flags
    """Empty, or marked as missing by the user."""
    parsed: Numbers | Dates | None = None
    times: np.ndarray | None = None
    as_typed: bool = False
    negative: str | None = None
    """Which side is read as below zero, if amounts end in DR or CR."""
    century: str = AUTO
    spelling: Spelling = field(default_factory=Spelling)
    remarks: list[Remark] = field(default_factory=list)

    def marked(self) -> Flags:
        return self.column.marked & ~self.missing


_Seen = _Look | PlainNumbers | pd.Series
"""A look, plain numbers, or a column that came with its kind."""


@dataclass(frozen=True)
class _Habits:
    """What the file as a whole shows."""

    decimal: str | None
    date_order: str | None
    markers: frozenset[str]
    semicolons: bool


def read_columns(
    columns: Mapping[str, Cells | pd.Series],
    options: ReadOptions,
    receipt: Receipt,
    progress: Progress,
    kinds: Mapping[str, Kind] | None = None,
    usual: Mapping[str, Any] | None = None,
    keeps_misfits: bool = False,
    times: Collection[str] = (),
    centuries: Mapping[str, str] | None = None,
) -> dict[str, pd.Series]:
    """`kinds` names the columns known to be numbers or dates. `usual` is what was decided for a file like this one.

    With `keeps_misfits`, a column that is mostly not of its known kind is read as text instead of as missing.
    `times` are the known columns of times, and `centuries` says how the short years of known dates are read.
    """
    asked = dict.fromkeys(options.as_numbers, Kind.NUMBER) | dict.fromkeys(options.as_text, Kind.CATEGORY)
    negative = options.negative if options.negative != AUTO else (usual or {}).get("negative")

    def look(name: str) -> _Seen:
        column, kind = columns[name], (kinds or {}).get(name, asked.get(name))
        if isinstance(column, pd.Series):
            if kind is None or (kind is kind_of(column) and (name in times) == (column.dtype.kind == "m")):
                return _without_markers(column, options)
            column = cells_of(column.dt.total_seconds() if column.dtype.kind == "m" and kind is Kind.NUMBER else column)
        if name in times:
            return _look_at_times(name, column.distinct(), options, keeps_misfits)
        if kind is Kind.NUMBER and name in receipt.codes:
            column = column.respelled({label: code for code, label in receipt.codes[name].items()})
        if not options.missing and kind in (None, Kind.DATE) and (moments := plain_dates(column)) is not None:
            return pd.Series(moments, copy=False)
        plain = plain_numbers(column) if kind in (None, Kind.NUMBER) and not options.missing else None
        if plain and kind is None and look_like_days(name, plain.values):
            seen = _look_at(name, column.distinct(), Kind.DATE, options, keeps_misfits, negative)
            seen.remarks.append(Remark("the numbers are read as dates, as the name suggests", True, other=AS_NUMBERS))
            return seen
        if plain and kind is None and column.is_text and plain.mark is None and not np.isnan(plain.values).all():
            digits = column.distinct()
            remark = Remark("read as categories, as the file holds its digits as codes", True, other=AS_NUMBERS)
            return _Look(digits, digits.empty | digits.marked, remarks=[remark])
        if plain and (options.decimal == AUTO or plain.mark in (None, options.decimal)):
            return plain
        seen = _look_at(name, column.distinct(), kind, options, keeps_misfits, negative)
        seen.century = (centuries or {}).get(name, AUTO)
        if seen.century == AUTO and names_a_birth(name):
            seen.century = "past"
        return seen

    def finish(seen: _Seen) -> pd.Series:
        if isinstance(seen, pd.Series):
            return seen
        if isinstance(seen, PlainNumbers):
            return pd.Series(natural_numbers(seen.values), copy=False)
        if seen.times is not None:
            return _finish_times(seen, seen.times)
        if isinstance(seen.parsed, Numbers):
            return _finish_numbers(seen, seen.parsed, habits, options)
        if isinstance(seen.parsed, Dates):
            return _finish_dates(seen, seen.parsed, habits, options)
        return _finish_text(seen, habits, options)

    is_long = any(len(cells.texts) > 20_000 for cells in columns.values() if isinstance(cells, Cells))
    looks = map_threads(look, list(columns), None if is_long else 1, progress.part(0, 0.8))
    habits = _habits_of(looks, options, usual or {}, receipt)
    finished = map_threads(finish, looks, None if is_long else 1, progress.part(0.8, 1))
    receipt.add_remarks(dict(zip(columns, map(_remarks_of, looks), strict=True)))
    for name, seen in zip(columns, looks, strict=True):
        if isinstance(seen, _Look) and isinstance(seen.parsed, Numbers) and seen.parsed.unit_names:
            receipt.units[name] = " and ".join(seen.parsed.unit_names)
        if (spelling := _spelling_of(seen, habits)) != Spelling():
            receipt.spellings[name] = replace(spelling, markers=receipt.spellings.get(name, spelling).markers)
    if receipt.is_guessed_encoding:
        labels = [label for codes in receipt.codes.values() for label in codes.values()]
        named = pa.array([*columns, *receipt.labels.values(), *labels], pa.string())
        receipt.show_letters([named, *(seen.column.texts for seen in looks if isinstance(seen, _Look))])
    return dict(zip(columns, finished, strict=True))


def _remarks_of(seen: _Seen) -> list[Remark]:
    if isinstance(seen, PlainNumbers):
        return [DECIMAL_COMMA] * (seen.mark == "comma") + _read_as_missing(seen.markers)
    return seen.remarks if isinstance(seen, _Look) else []


def _spelling_of(seen: _Seen, habits: _Habits) -> Spelling:
    if isinstance(seen, PlainNumbers):
        return Spelling(decimal_comma=(seen.mark or habits.decimal) == "comma")
    return seen.spelling if isinstance(seen, _Look) else Spelling()


def _read_as_missing(texts: list[str]) -> list[Remark]:
    return [Remark(f"{examples(sorted(texts))} read as missing")] if texts else []


def _without_markers(series: pd.Series, options: ReadOptions) -> pd.Series:
    if not options.missing or series.dtype.kind == "b":
        return series
    column = cells_of(series).distinct()
    kept = series.mask(named_missing(column, options)[column.codes])
    return kept.cat.remove_unused_categories() if isinstance(kept.dtype, pd.CategoricalDtype) else kept


def _look_at(
    name: str, column: Distinct, kind: Kind | None, options: ReadOptions, keeps_misfits: bool, negative: str | None
) -> _Look:
    look = _Look(column, column.empty | named_missing(column, options), as_typed=kind is Kind.CATEGORY)
    if look.as_typed:
        return look
    known = ~look.missing & ~look.marked()
    if kind:
        if kind is Kind.NUMBER:
            amounts, look.remarks = at_their_bounds(_signed(look, as_amounts(column), negative))
            look.parsed = parse_numbers(amounts)
        else:
            look.parsed = parse_dates(column, from_numbers=True)
        return _unless_misfit(look, look.parsed.found) if keeps_misfits else look
    if not known.any():
        look.parsed = None if matches(column.texts, r"\pL{4}.*").any() else parse_numbers(column)
        return look
    spread = np.flatnonzero(known)[:: max(1, int(known.sum()) // 200)]
    sample = column.only(spread)
    if not matches(sample.texts, r".*\pN.*").any():
        return look
    if np.isnat(parse_times(sample.texts)).mean() < 0.5:
        times = parse_times(column.texts, in_minutes := name in options.in_minutes)
        if _are_few(column, known & np.isnat(times), known):
            look.times, look.remarks = times, [remark_on_times(column.texts, in_minutes)]
            return look
    dates = parse_dates(column) if parse_dates(sample).found.mean() > 0.1 else None
    if not dates and parse_numbers(with_signs(sample, "debit")).found.mean() <= 0.1:
        return look
    amounts, bounds = _signed(look, column, negative), list[Remark]()
    # Among a few whole numbers, >5 is the top level of a scale.
    if known.sum() > 14 or matches(column.texts, r"\d+[.,]\d\d?").any():
        amounts, bounds = at_their_bounds(amounts)
    numbers = parse_numbers(amounts)
    if dates and _are_dates(look, dates, numbers, known):
        look.parsed = dates
    elif _are_numbers(look, numbers, known):
        look.parsed = numbers
        look.remarks += bounds
    return look


def _look_at_times(name: str, column: Distinct, options: ReadOptions, keeps_misfits: bool) -> _Look:
    times = parse_times(column.texts, name in options.in_minutes)
    look = _Look(column, column.empty | named_missing(column, options), times=times)
    return _unless_misfit(look, ~np.isnat(times)) if keeps_misfits else look


def _unless_misfit(look: _Look, found: Flags) -> _Look:
    known = ~look.missing & ~look.marked()
    is_misfit = look.column.rows(known & ~found) > max(look.column.rows(known) / 2, 1)
    return _Look(look.column, look.missing, as_typed=True) if is_misfit else look


def _signed(look: _Look, column: Distinct, negative: str | None) -> Distinct:
    if likely := negative_side(column):
        look.negative = negative or likely
    return with_signs(column, look.negative) if look.negative else column


def _are_few(column: Distinct, strays: Flags, known: Flags) -> bool:
    share = column.rows(strays) / column.rows(known)
    return share <= 0.1 or (strays.sum() <= 2 and share < 0.4)


def named_missing(column: Distinct, options: ReadOptions) -> Flags:
    """The user's markers, in any letter case. -999 also stands for -999.0."""
    if not options.missing:
        return np.zeros(len(column.texts), bool)
    wanted = pa.array([marker.strip().lower() for marker in options.missing])
    lower = pc.utf8_lower(column.texts)
    whole = replaced(lower, r"^(-?\d+)[.,](?:00?|0000+)$", r"\1")
    return as_flags(pc.is_in(lower, wanted)) | as_flags(pc.is_in(whole, wanted))


def _are_dates(look: _Look, dates: Dates, numbers: Numbers, known: Flags) -> bool:
    column = look.column
    n_dates, n_known = column.rows(dates.found & known), column.rows(known)
    day_numbers = column.stored & ~np.isnat(from_day_numbers(numbers.by_point))
    strays = known & ~dates.found & ~day_numbers
    few = _are_few(column, strays, known)
    if not few and n_dates > n_known / 2:
        others = examples(column.commonest(strays))
        look.remarks.append(Remark(f"read as categories, as it holds {others} beside dates", doubt=True))
    return few and n_dates >= 0.2 * n_known


def _are_numbers(look: _Look, numbers: Numbers, known: Flags) -> bool:
    """Whether the words among the numbers are few enough to be slips, and not categories in their own right."""
    column, found, strays = look.column, numbers.found & known, known & ~numbers.found
    share, n_words, n_values = column.rows(strays) / column.rows(known), int(strays.sum()), int(found.sum())
    words = column.texts.filter(strays)
    are_levels = n_values <= 12 and (matches(words, _OPEN_ENDED).any() or (column.rows(strays) >= 3 and share > 0.02))
    are_codes = n_words > 20 and matches(words, r"[A-Za-z]+-?\d+|\d+[A-Z]+").mean() > 0.5
    are_lists = matches(words, r"\d+(?:, ?\d\d?){2,}").any()  # 1,2,5 is several answers, and so then is 1,2
    are_bands = matches(column.texts.filter(found), r"\d+-").all()  # as 50- and 55- are
    few = share <= 0.1 or (share <= 0.25 and n_words <= 3) or (share <= 0.5 and n_words <= 3 and n_values > 20)
    few = few and not (are_levels or are_codes or are_lists or are_bands)
    if share <= 0.5 and numbers.are_codes():
        look.remarks.append(Remark("kept as codes, so that no leading zero or last digit is lost"))
    elif share <= 0.5 and (reason := why_codes(column.texts.filter(found))):
        look.remarks.append(Remark(f"read as categories, as {reason}", doubt=True, other=AS_NUMBERS))
    elif few and len(numbers.unit_names) > 1:
        look.remarks.append(Remark(f"read as categories, as it mixes {examples(numbers.unit_names)}", doubt=True))
    elif few:
        return True
    elif 0 < share <= 0.5:
        others = examples(column.commonest(strays))
        look.remarks.append(Remark(f"read as categories, as it holds {others} beside numbers", True, other=AS_NUMBERS))
    return False


def _habits_of(looks: list[_Seen], options: ReadOptions, usual: Mapping[str, Any], receipt: Receipt) -> _Habits:
    marks: Counter[str | None] = Counter()
    orders: Counter[str | None] = Counter()
    used: set[str] = set()
    for look in looks:
        if isinstance(look, PlainNumbers):
            marks[look.mark] += 1
            used.update(look.markers)
        elif isinstance(look, _Look) and look.parsed:
            used.update(look.column.commonest(look.marked()))
            if isinstance(look.parsed, Numbers):
                marks[look.parsed.own_mark] += 1
                if look.negative:
                    receipt.decided["negative"] = look.negative
            else:
                orders[look.parsed.own_order] += 1
                if look.parsed.has_short_years.any():
                    receipt.decided["century"] = options.century
        elif isinstance(look, _Look):
            used.update(gaps_among_answers(look.column) if look.times is None else look.column.commonest(look.marked()))

    def agreed(name: str, votes: Counter[str | None]) -> str | None:
        proven = [vote for vote, _ in votes.most_common() if vote]
        if (chosen := getattr(options, name)) != AUTO:
            proven = [chosen]
        elif not proven and usual.get(name, AUTO) != AUTO:
            proven = [usual[name]]
        receipt.decided[name] = proven[0] if proven else AUTO
        return proven[0] if len(proven) == 1 else None

    semicolons = receipt.decided.get("separator") == "semicolon"
    return _Habits(agreed("decimal", marks), agreed("date_order", orders), frozenset(used), semicolons)


def _finish_numbers(look: _Look, numbers: Numbers, habits: _Habits, options: ReadOptions) -> pd.Series:
    chosen = options.decimal != AUTO
    mark = options.decimal if chosen else numbers.own_mark or habits.decimal
    guess = mark or numbers.likely_mark(habits.semicolons)
    values = np.where(look.missing, np.nan, numbers.values(guess, strictly=chosen))
    look.remarks += numbers.remarks(guess, proven=mark is not None)
    thousands = r".*\d\.\d{3}(?:\D.*)?" if guess == "comma" else r".*\d,\d{3}(?:\D.*)?"
    is_grouped = bool((matches(numbers.column.texts, thousands) & numbers.found & ~numbers.column.stored).any())
    look.spelling = Spelling(decimal_comma=guess == "comma", grouped=is_grouped, negative=look.negative or "")
    if look.negative:
        letters, rival = ("DR", "credit") if look.negative == "debit" else ("CR", "debit")
        other = OtherReading(f"Make {rival}s negative", "negative", rival)
        look.remarks.append(Remark(f"amounts marked {letters} are negative", options.negative == AUTO, other=other))
    _remark_on_lost(look, np.isnan(values), "a number")
    return pd.Series(natural_numbers(values)[look.column.codes], copy=False)


def _finish_times(look: _Look, times: np.ndarray) -> pd.Series:
    times = np.where(look.missing, NO_TIME, times)
    _remark_on_lost(look, np.isnat(times), "a time")
    return pd.Series(times[look.column.codes], copy=False)


def _finish_dates(look: _Look, dates: Dates, habits: _Habits, options: ReadOptions) -> pd.Series:
    order = options.date_order if options.date_order != AUTO else dates.own_order
    order = order or (habits.date_order if habits.date_order in dates.best_orders else None)
    chosen = order or dates.likely_order(habits.semicolons or habits.decimal == "comma")
    moments, on_years = dates.in_century(chosen, look.century if options.century == AUTO else options.century)
    look.remarks += dates.remarks(chosen, proven=order is not None) + on_years
    readings = [it.view(np.int64) for it in dates.by_order.values()]
    is_past = (moments < dates.by_order[chosen]).any() or "past" in (look.century, options.century)
    look.spelling = Spelling(
        date_order=chosen if order or any((it != readings[0]).any() for it in readings) else "",
        last_year=date.today().year if is_past else LAST_SHORT_YEAR,
        from_numbers=bool((matches(look.column.texts, r"\d+(?:\.\d+)?") & (dates.found | look.column.stored)).any()),
        in_utc=dates.zones_differ,
    )
    if look.column.stored.any():
        counted = np.where(
            look.column.stored & np.isnat(moments), from_day_numbers(parse_numbers(look.column).by_point), NO_DATE
        )
        moments = np.where(np.isnat(moments), counted, moments)
        if n_counted := look.column.rows(~np.isnat(counted)):
            look.remarks.append(Remark(f"{count(n_counted, 'bare number')} read as days since 1900", doubt=True))
    moments = np.where(look.missing, NO_DATE, moments)
    _remark_on_lost(look, np.isnat(moments), "a date")
    return pd.Series(moments[look.column.codes], copy=False)


def _finish_text(look: _Look, habits: _Habits, options: ReadOptions) -> pd.Series:
    column = look.column
    if look.as_typed:
        places = np.flatnonzero(~look.missing)
        return spread_texts(column.texts.take(places), places, column)
    marked, remarks = missing_in_text(column, look.missing, habits.markers)
    series, more = read_categories(column, look.missing | marked, merges=not options.keep_case)
    look.remarks += _read_as_missing(column.commonest((look.missing | marked) & ~column.empty))
    look.remarks += remarks + more
    return series


def _remark_on_lost(look: _Look, lost: Flags, wanted: str) -> None:
    column = look.column
    marked = lost & ~column.empty & (look.missing | look.marked())
    look.remarks += _read_as_missing(column.commonest(marked))
    strays = lost & ~column.empty & ~marked
    if n_lost := column.rows(strays):
        shown = column.commonest(strays, 10)
        rest = " and others" if strays.sum() > 10 else ""
        text = f"{count(n_lost, 'cell')} without {wanted} read as missing: {', '.join(map(excerpt, shown))}{rest}"
        look.remarks.append(Remark(text, doubt=True, other=AS_TYPED))
