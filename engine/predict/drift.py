"""Notices new rows that are unlike those that a model learned from: another unit, a shifted range, other blanks.

A difference counts only if it is both large and beyond chance, so that neither a small sample nor a huge one raises a
false alarm. Chance is judged by the two-sample Kolmogorov-Smirnov bound, and by the likelihood ratio of two shares.
"""

import math
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.views import Floats
from engine.base.wording import count, percent, quoted, rounded_number
from engine.data.encoding import Header, encode_column
from engine.data.number_format import DAY
from engine.data.profile import Profile, thinned
from engine.data.schema import Column, Kind, sources_of

_SURPRISE = 11.0
"""The negative logarithm of a chance of about 1 in 60,000, which allows for a table of many columns."""
_LEAST_SHIFT, _LEAST_OUTSIDE, _LEAST_IN_BLANKS = 0.25, 0.1, 0.1
_LEAST_FACTOR, _CLEAR_GAP = 30, 5
_FEWEST_TO_JUDGE, _FEWEST_KNOWN, _FEWEST_TO_SHOW_A_UNIT = 3, 8, 20
_SPELLINGS = {
    "$": "usd",
    "us$": "usd",
    "€": "eur",
    "£": "gbp",
    "¥": "jpy",
    "円": "jpy",
    "₹": "inr",
    "₺": "try",
    "tl": "try",
    "ca$": "cad",
    "c$": "cad",
    "au$": "aud",
    "a$": "aud",
    "r$": "brl",
    "zł": "pln",
    "kč": "czk",
    "fr": "chf",
    "h": "hour",
    "hr": "hour",
    "min": "minute",
    "s": "sec",
    "yr": "year",
    "℃": "°c",
    "m2": "m²",
    "m3": "m³",
}


class OtherUnit(CoppiceError):
    """A column is not in the unit that the model learned it in."""


def differences(
    columns: Iterable[Column],
    profiles: Mapping[str, Profile],
    frame: pd.DataFrame,
    units: Mapping[str, str],
    any_unit: bool = False,
) -> list[str]:
    """A sentence on each way in which a column of `frame` differs. Another unit is refused, unless `any_unit`."""
    header, sentences = Header(frame.columns), []
    for column in sources_of(columns):
        if (place := header.find(column.name)) is None:
            continue
        encoded = encode_column(column, frame.iloc[thinned(len(frame)), place])
        profile, values = profiles.get(column.name), np.sort(encoded[np.isfinite(encoded)])
        ranged = profile if profile and profile.n_rows - profile.n_blank >= _FEWEST_KNOWN else None
        if mismatch := _about_unit(column, ranged, values, units.get(frame.columns[place], "")):
            if not any_unit:
                raise OtherUnit(f"{mismatch} Convert the column, and try again.")
            sentences.append(mismatch)
        elif ranged and ranged.ends and len(values):
            sentences.append(_about_range(column, ranged, values))
        if profile:
            sentences.append(_about_blanks(column, profile, int(np.isnan(encoded).sum()), len(encoded)))
    return list(filter(None, sentences))


def _about_unit(column: Column, profile: Profile | None, values: Floats, unit: str) -> str:
    if column.kind is not Kind.NUMBER:
        return ""
    name, own = quoted(column.name), column.format.unit
    if own and unit:
        is_same = _units_in(unit) <= _units_in(own)
        return "" if is_same else f"{name} is in {quoted(unit)} here, but the model learned it in {quoted(own)}."
    sizes = np.sort(np.abs(values[values != 0]))
    if profile is None or not profile.sizes or not len(sizes):
        return ""
    if not (factor := _factor(profile, sizes, is_suspect="%" in (own, unit))):
        return ""
    middle = float(sizes[len(sizes) // 2])
    typical, usual = rounded_number(middle), f"The model learned it at about {column.amount(profile.sizes[1], 2)}"
    if own == "%":
        return f"{name} has no percent sign here, so {typical} would be {column.amount(middle)}. {usual}."
    if unit == "%":
        return f"{name} has a percent sign here, so it is read as about {typical}. {usual}."
    times = f"{max(factor, 1 / factor):,.0f} times {'less' if factor > 1 else 'more'}"
    return f"{name} seems to be in another unit: it is about {typical} here. {usual}, some {times}."


def _units_in(text: str) -> set[str]:
    names = (name.casefold().replace(" ", "").rstrip(".") for name in text.split(" and "))
    singular = (name.removesuffix("s") if len(name) > 2 and "/" not in name else name for name in names)
    return {_SPELLINGS.get(name, name) for name in singular}


def _factor(profile: Profile, sizes: Floats, is_suspect: bool) -> float:
    """The power of ten by which `sizes` are out, or 0. With a percent sign on one side only, one row can show it."""
    least, middle, most = profile.sizes
    typical = float(sizes[len(sizes) // 2])
    powers = math.log10(typical) - math.log10(middle)
    if least <= typical <= most or not math.log10(_LEAST_FACTOR) <= abs(powers) < 300:
        return 0
    factor = 10.0 ** max(round(abs(powers)), 2)
    n_beyond = int((sizes > most).sum() if powers > 0 else (sizes < least).sum())
    has_gap = sizes[0] > _CLEAR_GAP * most if powers > 0 else sizes[-1] < least / _CLEAR_GAP
    n_known = profile.n_rows - profile.n_blank
    is_sure = has_gap or _surprise(n_beyond, len(sizes), 0.01 * n_known + 1, n_known + 1) > _SURPRISE
    if not is_sure or not (is_suspect or (len(sizes) >= _FEWEST_TO_JUDGE and n_known >= _FEWEST_TO_SHOW_A_UNIT)):
        return 0
    return factor if powers > 0 else 1 / factor


def _about_range(column: Column, profile: Profile, values: Floats) -> str:
    (low, high), n_new, n_known = profile.ends, len(values), profile.n_rows - profile.n_blank
    name, span = quoted(column.name), f"{_shown(column, low)} to {_shown(column, high)}"
    n_outside = int(((values < low) | (values > high)).sum())
    n_far = int(((values < low - (high - low)) | (values > high + (high - low))).sum())
    is_sure = n_outside >= _LEAST_OUTSIDE * n_new and _surprise(n_outside, n_new, 1, n_known + 1) > _SURPRISE
    if is_sure or n_far > n_new / 2:
        own = " to ".join(dict.fromkeys(_shown(column, end) for end in (values[0], values[-1])))
        rows = f"{n_outside:,} of {count(n_new, 'value')}"
        return f"{name} has {rows} outside the range that the model learned from: {own} here, against {span}."
    gaps = np.searchsorted(values, profile.marks, "right") / n_new - profile.shares
    at = int(np.abs(gaps).argmax())
    if abs(gaps[at]) < max(_LEAST_SHIFT, math.sqrt(_SURPRISE / 2 * (1 / n_new + 1 / n_known))):
        return ""
    is_higher, is_date = gaps[at] < 0, column.kind is Kind.DATE
    now, before = (1 - it if is_higher else it for it in (profile.shares[at] + gaps[at], profile.shares[at]))
    shift = ("later" if is_higher else "earlier") if is_date else ("higher" if is_higher else "lower")
    side = ("after" if is_date else "above") if is_higher else "up to"
    mark = _shown(column, profile.marks[at])
    return (
        f"{name} is {shift} than in the table that the model learned from: {percent(now)} of its values are {side} "
        f"{mark}, against {percent(before)}."
    )


def _about_blanks(column: Column, profile: Profile, n_blank: int, n_rows: int) -> str:
    now, before = n_blank / max(n_rows, 1), profile.n_blank / profile.n_rows
    is_lost = n_blank == n_rows >= _FEWEST_TO_JUDGE and before**n_rows < math.exp(-_SURPRISE)
    is_sure = n_rows and _surprise(n_blank, n_rows, profile.n_blank, profile.n_rows) > _SURPRISE
    if abs(now - before) < _LEAST_IN_BLANKS or not (is_sure or is_lost):
        return ""
    extent = "every row" if n_blank == n_rows else "no row" if not n_blank else f"{percent(now)} of the rows"
    return (
        f"{quoted(column.name)} is blank in {extent}, against {percent(before)} of those that the model learned from."
    )


def _surprise(hits: float, size: float, other_hits: float, other_size: float) -> float:
    """The log-likelihood ratio against two samples having one share of hits."""
    pooled = (hits + other_hits) / (size + other_size)
    cells = [(hits, size * pooled), (size - hits, size * (1 - pooled))]
    cells += [(other_hits, other_size * pooled), (other_size - other_hits, other_size * (1 - pooled))]
    return sum(seen * math.log(seen / expected) for seen, expected in cells if seen > 0)


def _shown(column: Column, value: float) -> str:
    return column.text(value // DAY * DAY) if column.kind is Kind.DATE else column.amount(value, 4)
