"""Dates and times in local spellings."""

import re
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Flags, Floats
from engine.reading.calendar_words import month_number, weekday_number
from engine.reading.cells import Cells, Distinct, as_flags, converted, extracted, matches, replaced, searched, without
from engine.reading.options import AUTO, DATE_ORDERS
from engine.reading.receipt import OtherReading, Remark, excerpt
from engine.reading.times import figures

NO_DATE = np.datetime64("NaT", "us")
DAY_ZERO = np.datetime64("1899-12-30", "us")
_LAST_SHORT_YEAR = 49
_WITH_TIME = (
    r"^(?P<day>.*?)(?:(?:T|:|[ ,]+(?:at |à |um |- )?)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"[ \x{202f}]?(?P<half>(?i:[ap]\.? ?m\.?))? ?(?:Z|Uhr|[A-Z]{1,3}T|UTC)? ?"
    r"(?:(?P<side>[-+])(?P<hours>\d\d?):?(?P<minutes>\d\d)?)?(?P<year> \d{4})?)?$"
)
_IN_FIGURES = re.compile(r"(\d{1,4})(?:([-/.]) ?|[年년] ?)(\d\d?)(?:\2 ?|[月월] ?)(\d{1,4})[.日일]?", re.ASCII)
_DATE_NAME = re.compile(r"\b(?:date|datum|fecha|tarih|dob|дата)\b|datum\b|日付|日期", re.IGNORECASE)
_BIRTH_NAME = re.compile(
    r"(?i:birth|\bborn|geburt|naissance|nacimiento|nasc|doğum|рожд)|DOB|(?<![a-zA-Z])[dD]ob(?![a-z])"
)
_FILLERS = {"de", "del", "of", "the", "st", "nd", "rd", "th", "er", "feira", "г", "r", "º"}
_Days = tuple[date | None, date | None, date | None]
"""A text read in each of DATE_ORDERS."""


@dataclass(frozen=True, eq=False)
class Dates:
    """Each distinct text read in each order of day, month and year: NaT where that is no date."""

    column: Distinct
    by_order: dict[str, np.ndarray]
    zones_differ: bool = False

    @cached_property
    def found(self) -> Flags:
        return np.any([~np.isnat(moments) for moments in self.by_order.values()], axis=0)

    @cached_property
    def best_orders(self) -> list[str]:
        """Those that explain the most cells. A year of two digits comes first only if it has to."""
        rows = {order: self.column.rows(~np.isnat(moments)) for order, moments in self.by_order.items()}
        best = [order for order in rows if rows[order] == max(rows.values())]
        return [order for order in best if order != "ymd"] or best

    @property
    def own_order(self) -> str | None:
        """The order that the column proves by itself."""
        return self.best_orders[0] if len(self.best_orders) == 1 else None

    @cached_property
    def two_ways(self) -> Flags:
        day_first, month_first = self.by_order["dmy"], self.by_order["mdy"]
        return ~np.isnat(day_first) & ~np.isnat(month_first) & (day_first != month_first)

    @cached_property
    def has_short_years(self) -> Flags:
        return self.found & ~as_flags(searched(self.column.texts, r"\d{4}"))

    def likely_order(self, continental: bool) -> str:
        """A guess from habits: monthly figures are dated the 1st, and only the US writes 3/4/2025 without zeros."""
        if not self.two_ways.any():
            return self.best_orders[0]
        for order in ("dmy", "mdy"):
            days = self.by_order[order][self.found].astype("M8[D]")
            if len(np.unique(days)) > 2 and (days == days.astype("M8[M]")).all():
                return order
        american = matches(self.column.texts, r"(?:\d/\d\d?|\d\d/\d)/.*|.*/.*[AP]M").any()
        return "mdy" if american and not continental else "dmy"

    def in_century(self, order: str, century: str) -> tuple[np.ndarray, list[Remark]]:
        """The dates. Short years that lie ahead go back a century if asked to, or if that brings them together."""
        moments, this_year = self.by_order[order], date.today().year
        is_short = self.has_short_years & ~np.isnat(moments)
        ahead = is_short & (moments >= np.datetime64(str(this_year + 1)))
        usual = f"years of two digits are read as 19{_LAST_SHORT_YEAR + 1} to 20{_LAST_SHORT_YEAR}"
        if not ahead.any() or century == "nearest":
            return moments, [Remark(usual)] * bool(is_short.any())
        months = moments.astype("M8[M]")
        earlier = np.where(ahead, (months - np.timedelta64(100, "Y")) + (moments - months), moments)
        if century == AUTO and np.ptp(earlier[is_short]) >= np.ptp(moments[is_short]):
            is_open = bool((moments[is_short] < np.datetime64("2000")).any())
            return moments, [Remark(usual, is_open, other=OtherReading("Read as past dates", "century", "past"))]
        place = int(np.argmax(ahead))
        text = f"years of two digits are read as past ones, so {excerpt(self.column.texts[place].as_py())} is in "
        other = OtherReading("Read as 1950 to 2049", "century", "nearest")
        return earlier, [Remark(text + str(earlier[place].item().year), century == AUTO, "century", other)]

    def remarks(self, order: str, proven: bool) -> list[Remark]:
        remarks = []
        if self.two_ways.any() and self.own_order is None and not proven:
            place, rival = int(np.argmax(self.two_ways)), "mdy" if order == "dmy" else "dmy"
            chosen, other = (self.by_order[each][place].item() for each in (order, rival))
            text = excerpt(self.column.texts[place].as_py())
            choice = f"{text} is read as {chosen.day} {chosen:%B %Y}, but could be {other.day} {other:%B}"
            turned = OtherReading(f"Put the {'day' if rival == 'dmy' else 'month'} first", "date_order", rival)
            remarks.append(Remark(f"{choice}; if so, change the date order", doubt=True, topic=order, other=turned))
        elif self.two_ways.any() or self.own_order:
            remarks.append(Remark(f"dates are read as {DATE_ORDERS[order].lower()}"))
        if self.zones_differ:
            remarks.append(Remark("the times are in several zones, and are read as UTC"))
        return remarks


def plain_dates(cells: Cells) -> np.ndarray | None:
    """The short cut for a column of nothing but dates in ISO form."""
    start = cells.texts[:100].drop_null().combine_chunks()
    if not matches(start, r"\d{4}-\d\d-\d\d.*").any():
        return None
    try:
        return converted(without(cells.texts, ()), pa.timestamp("us"))
    except pa.ArrowInvalid:
        return None


def look_like_days(name: str, values: np.ndarray) -> bool:
    """Numbers under a date's name that are 20240131, or a spreadsheet's count of days from 1954 to 2064."""
    if not _DATE_NAME.search(re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name)) or np.isnan(values).all():
        return False
    low, high = np.nanmin(values), np.nanmax(values)
    if not 19_000_101 <= low <= high <= 21_001_231:
        return bool(20_000 <= low <= high < 60_000)
    return not ((values // 100 % 100 > 12) | (values % 100 > 31) | (values % 100 < 1)).any()


def names_a_birth(name: str) -> bool:
    return bool(_BIRTH_NAME.search(name))


def parse_dates(column: Distinct, from_numbers: bool = False) -> Dates:
    """With `from_numbers`, the column is known to hold dates, so that bare numbers can be taken for them."""
    if from_numbers:
        column = replace(column, texts=_numbers_as_dates(column.texts))
    try:
        moments = pc.cast(pc.if_else(column.empty, None, column.texts), pa.timestamp("us"))
        return Dates(column, dict.fromkeys(DATE_ORDERS, moments.to_numpy(zero_copy_only=False)))
    except pa.ArrowInvalid:
        pass  # not all in ISO form
    parts = extracted(pc.if_else(matches(column.texts, r".{6,60}"), column.texts, ""), _WITH_TIME)
    days = pc.binary_join_element_wise(parts.field("day"), parts.field("year"), "").dictionary_encode()
    texts = days.dictionary.to_pylist()
    months = _are_months(texts)
    read = np.array([_read_day(f"{text}-01" if months and text else text) for text in texts], "M8[us]")
    hour, minute, second, hours, minutes = (
        figures(parts.field(name)) for name in ("hour", "minute", "second", "hours", "minutes")
    )
    half = pc.utf8_lower(parts.field("half"))
    hour = np.where(as_flags(pc.equal(half, "")), hour, hour % 12 + 12 * as_flags(pc.starts_with(half, "p")))
    seconds = hour * 3600 + minute * 60 + second
    ahead = (hours * 3600 + minutes * 60) * np.where(as_flags(pc.equal(parts.field("side"), "-")), -1, 1)
    codes = days.indices.to_numpy()
    zones_differ = len(np.unique(ahead[~np.isnat(read).all(axis=1)[codes]])) > 1
    clock = np.rint((seconds - ahead * zones_differ) * 1e6).astype("m8[us]")
    clock[(hour > 24) | (minute > 59) | (second >= 61)] = np.timedelta64("NaT")
    return Dates(column, {order: read[codes, at] + clock for at, order in enumerate(DATE_ORDERS)}, zones_differ)


def from_day_numbers(numbers: Floats) -> np.ndarray:
    """Dates from the days since 1900 that spreadsheets keep: NaT outside 1910 to 2118."""
    inside = (numbers > 3653) & (numbers < 80_000)
    seconds = np.rint(np.where(inside, numbers, 0) * 86_400).astype("m8[s]")
    return np.where(inside, DAY_ZERO + seconds, NO_DATE)


def _numbers_as_dates(texts: pa.Array) -> pa.Array:
    """A year, 20240131, a spreadsheet's count of days, or Unix time, rewritten in ISO form."""
    texts = replaced(texts, r"^((?:1[5-9]|2[01])\d\d)$", r"\1-01-01")
    texts = replaced(texts, r"^((?:1[5-9]|2[01])\d\d)([01]\d)([0-3]\d)$", r"\1-\2-\3")
    texts = replaced(texts, r"^((?:1[5-9]|2[01])\d\d)-?([01]\d)$", r"\1-\2-01")
    is_count = matches(texts, r"\d{4,5}(?:\.\d+)?|\d{9,10}")
    if not is_count.any():
        return texts
    counts = pc.cast(pc.if_else(is_count, texts, "0"), pa.float64()).to_numpy()
    moments = np.where(counts > 1e8, counts.astype("M8[s]"), from_day_numbers(counts)).astype("M8[s]")
    return pc.if_else(np.isnat(moments), texts, pa.array(moments).cast(pa.string()))


def _are_months(texts: list[str]) -> bool:
    """2024-03 is a month in a column of such months. Alone, 2010-11 is as likely a financial year."""
    found = [re.fullmatch(r"(?:19|20)(\d\d)-(0[1-9]|1[0-2])", text) for text in texts if text]
    return len(found) > 2 and all(found) and any(each and int(each[2]) != int(each[1]) + 1 for each in found)


def _read_day(text: str) -> _Days:
    if month := re.fullmatch(r"(\d\d)[-/]((?:19|20)\d\d)", text, re.ASCII):
        return (_date(month[2], month[1], "1"),) * 3
    if found := _IN_FIGURES.fullmatch(text):
        first, _, second, third = found.groups()
        if len(first) == 4:
            return (_date(first, second, third),) * 3
        return _date(third, second, first), _date(third, first, second), _date(first, second, third)
    return (_day_in_words(text),) * 3


def _day_in_words(text: str) -> date | None:
    numbers = re.findall("[0-9]+", text)
    words = [word for word in re.findall(r"[^\W\d_]+", text) if word.lower() not in _FILLERS]
    if len(words) == 2:
        words = words[1:] if weekday_number(words[0]) else words[:1] if weekday_number(words[1]) else []
    month = month_number(words[0]) if len(words) == 1 else None
    if month and len(numbers) == 1 and re.fullmatch(r"\D*(19|20)\d\d\D*|\D{3,5}[-'’]\d\d", text):
        return _date(numbers[0], str(month), "1")
    if not month or len(numbers) != 2:
        return None
    day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    return _date(year, str(month), day)


def _date(year: str, month: str, day: str) -> date | None:
    if len(year) not in (2, 4) or len(month) > 2 or len(day) > 2:
        return None
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_SHORT_YEAR else 1900
    try:
        return date(century + int(year), int(month), int(day))
    except ValueError:
        return None
