"""Numbers as they are written: with either decimal mark, thousands marks, currencies, percent signs and units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.progress import check_cancel
from engine.base.views import Flags, Floats
from engine.base.wording import count
from engine.reading.categories import NO, YES
from engine.reading.cells import Cells, Distinct, as_flags, converted, extracted, matches, replaced, searched, without
from engine.reading.codes import may_be_codes
from engine.reading.receipt import OtherReading, Remark, examples, excerpt
from engine.reading.times import parse_times

_CURRENCY = (
    r"(?:US|AU|CA|NZ|HK|MX|[ACRS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|RMB|INR|CAD|AUD|NZD|SEK|NOK|DKK|PLN|CZK|HUF|TRY|BRL"
    r"|MXN|ZAR|RUB|KRW|TL|zł|Kč|Ft|kr\.?|Fr\.|Rs\.?|Rp\.?|lei|руб\.?|грн|円|元|원"
)
_UNIT = (
    r"[kcmµμn]?m[²³23]?|[kmµμ]?g|lbs?|oz|m[lL]|ft|in|mi|km/h|m/s|mph|mpg|rpm|hp|bhp|cc|k?Wh?|[kMG]?Hz|[kKMGT]B|mmHg"
    r"|[hk]?Pa|psi|kcal|ppm|mg/[dm]?[lL]|°\s?[CF]?|℃|ms|secs?|mins?|minutes?|hrs?|hours?|days?|weeks?|months?|yrs?"
    r"|years?|sq\.? ?ft|‰"
)
_SPACE = r"[ \x{a0}\x{202f}\x{2009}]"
_GAP = r"[ \x{a0}\x{202f}\x{2009}'’]"
_SIGN = r"[-+−–]"
WRITTEN = (
    rf"(?P<open>\(?)(?P<sign>{_SIGN}?){_SPACE}*(?P<before>{_CURRENCY}|%|){_SPACE}*(?P<inner>{_SIGN}|\(|)"
    rf"(?P<digits>[.,]?\d(?:(?:[.,]|{_GAP})?\d)*[.,]?)(?P<power>[eE][-+]?\d{{1,3}}|)(?P<shut>\)?)"
    rf"(?:{_SPACE}*(?P<after>{_CURRENCY}|%|{_UNIT})|{_SPACE}(?P<letter>[shlLtV]))?(?P<close>[-)]?)"
)
"""The outline of a number. Whether its marks are in the right places is looked at afterwards."""
DECIMAL_COMMA = Remark("read with a decimal comma")
_SIGNS = {"point": r"\.", "comma": ","}
_USUAL_MARKERS = frozenset(("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null", "?", "-", "."))
_FOOTNOTE = r"([\d%]) ?(?:[*†‡]+|\[\w{1,2}\]| \([a-z]\)| [bdefpru]{1,3})$"
_BOUND = r"[<>≤≥]=? ?"
_SIDES = {"debit": r"(?:D[Rr]|DB)\.?", "credit": r"C[Rr]\.?"}
_INFINITY = r"[-+]?(?i:inf|infinity|∞)"


def _grouped(thousands: str, decimal: str) -> str:
    indian = rf"[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}" if thousands == "," else r"\d"
    whole = rf"\d*|[1-9]\d{{0,2}}(?:(?:{thousands}\d{{3}})+|(?:{_GAP}\d{{3}})+)|{indian}"
    return rf"(?:{whole})(?:{decimal}\d*)?"


_WITH_POINT, _WITH_COMMA = _grouped(",", r"\."), _grouped(r"\.", ",")


@dataclass(frozen=True, eq=False)
class Numbers:
    """Each distinct text read with a decimal point and with a decimal comma: NaN where that makes no sense."""

    column: Distinct
    by_point: Floats
    by_comma: Floats
    units: pa.Array
    """The currency, unit or percent sign of each text, or nothing."""
    grouped: bool

    @cached_property
    def found(self) -> Flags:
        return ~(np.isnan(self.by_point) & np.isnan(self.by_comma))

    @cached_property
    def own_mark(self) -> str | None:
        """The decimal mark that the column proves by itself."""
        point, comma = (self.column.rows(self._needs(mark)) for mark in ("point", "comma"))
        return None if point == comma == 0 else "point" if point >= comma else "comma"

    @cached_property
    def two_ways(self) -> Flags:
        return ~np.isnan(self.by_point) & ~np.isnan(self.by_comma) & (self.by_point != self.by_comma)

    @cached_property
    def unit_names(self) -> list[str]:
        names = pc.unique(self.units.filter(self.found)).to_pylist()
        return sorted({name.removesuffix("s") if len(name) > 2 else name: name for name in names if name}.values())

    def are_codes(self) -> bool:
        """Whole numbers with leading zeros, with more digits than arithmetic keeps, or written as phone numbers."""
        texts = self.column.texts.filter(self.found & ~self.column.stored)
        codes = texts.filter(matches(texts, r"0\d+|\d{16,}|\+\d{9,}"))
        if len(codes) == 0 or matches(texts, r".*[.,].*").any():
            return False
        # 05 beside 7 is only a careless 5.
        return not (matches(codes, r"0\d").all() and matches(texts, r"[1-9]").sum() > len(codes))

    def likely_mark(self, continental: bool) -> str:
        """A guess for 1.200 and 1,200. Nobody writes its zeros as decimals and then 950 without any."""
        unclear = self.column.texts.filter(self.two_ways)
        has_commas = matches(unclear, ".*,.*").any()
        bare = self.found & ~self.two_ways & ~self.column.stored & (self.by_point != 0)
        if bare.any() and (matches(unclear, r".*\d0\D*").any() or bare.sum() > 2 * len(unclear) + 5):
            return "point" if has_commas or not (continental or matches(unclear, r".*00\D*").any()) else "comma"
        return "comma" if continental and has_commas else "point"

    def values(self, mark: str, strictly: bool = False) -> Floats:
        """Unless `strictly`, a number that only the other mark explains is read with that one."""
        first, second = (self.by_point, self.by_comma) if mark == "point" else (self.by_comma, self.by_point)
        return first if strictly else np.where(np.isnan(first), second, first)

    def remarks(self, mark: str, proven: bool) -> list[Remark]:
        remarks = []
        if self.two_ways.any() and self.own_mark is None:
            place = int(np.argmax(self.two_ways))
            text, chosen = excerpt(self.column.texts[place].as_py()), self.values(mark)[place]
            other = self.values(rival := "comma" if mark == "point" else "point")[place]
            if not proven:
                choice = f"{text} is read as {chosen:.10g}, with a decimal {mark}, but could be {other:.10g}"
                turned = OtherReading(f"Use a decimal {rival}", "decimal", rival)
                remarks.append(Remark(f"{choice}; if so, change the decimal mark", True, f"likely {mark}", turned))
            elif abs(chosen) > abs(other) or mark == "comma":
                remarks.append(Remark(f"{text} is read as {chosen:.10g}, with a decimal {mark}", topic=mark))
        elif self._needs("point").any() and self._needs("comma").any():
            both = [self.column.commonest(self._needs(each), 1)[0] for each in ("point", "comma")]
            remarks.append(Remark(f"both decimal marks are used, as in {examples(both)}", doubt=True))
        elif mark == "comma" and self._needs(mark).any():
            remarks.append(DECIMAL_COMMA)
        elif self.grouped:
            remarks.append(Remark("read as numbers with thousands marks"))
        if (flagged := self.found & matches(self.column.texts, f".*{_FOOTNOTE}")).any():
            shown = excerpt(self.column.commonest(flagged, 1)[0])
            remarks.append(Remark(f"footnote marks are dropped, as in {shown}", topic="footnotes"))
        if (short := self.found & matches(self.column.texts, r".*\d ?[kKMB]")).any():
            place = int(np.argmax(short))
            shown = f"{excerpt(self.column.texts[place].as_py())} is read as {self.values(mark)[place]:,.10g}"
            remarks.append(Remark(shown, topic="thousands and millions"))
        for unit in self.unit_names:
            bare = self.found & as_flags(pc.equal(self.units, ""))
            if unit != "%":
                remarks.append(Remark(f"read as numbers, without the {excerpt(unit)}"))
            elif (np.abs(self.values(mark)[bare]) > 1).any():
                remarks.append(Remark("12% is read as 0.12, but some cells have no percent sign", doubt=True))
            else:
                remarks.append(Remark("percentages are read as shares, so 12% is 0.12"))
        return remarks

    def _needs(self, mark: str) -> Flags:
        own, other = (self.by_point, self.by_comma) if mark == "point" else (self.by_comma, self.by_point)
        return ~np.isnan(own) & np.isnan(other)


def parse_numbers(column: Distinct) -> Numbers:
    texts = _spelled_out(_narrowed(column.texts))
    by_point, by_comma = np.full((2, len(texts)), np.nan)
    units = np.full(len(texts), "", object)
    simple = matches(texts, r"-?\d+(?:\.\d+)?") | column.stored
    by_point[simple] = pc.cast(texts.filter(simple), pa.float64()).to_numpy()
    same = column.stored | (simple & ~as_flags(pc.match_substring(texts, ".")))
    by_comma[same] = by_point[same]
    maybe_grouped = simple & ~same & matches(texts, r"-?[1-9]\d{0,2}\.\d{3}")
    by_comma[maybe_grouped] = np.round(by_point[maybe_grouped] * 1000)
    places = np.flatnonzero(~simple & ~column.empty)
    grouped = False
    if len(places):
        endless = places[matches(texts.take(places), _INFINITY)]
        negative = as_flags(pc.starts_with(texts.take(endless), "-"))
        by_point[endless] = by_comma[endless] = np.where(negative, -np.inf, np.inf)
        places = places[matches(texts.take(places), WRITTEN)]
    if len(places):
        parts = extracted(texts.take(places), f"^{WRITTEN}$")
        check_cancel()
        unit = pc.binary_join_element_wise(*(parts.field(name) for name in ("before", "after", "letter")), "")
        by_point[places], by_comma[places] = _read_parts(parts, unit)
        units[places] = unit.to_numpy(zero_copy_only=False)
        grouped = bool(matches(parts.field("digits"), r"[1-9]\d{0,2}[^\d.]\d{3}(?:\D.*)?").any())
    return Numbers(column, by_point, by_comma, pa.array(units, pa.string()), grouped)


class PlainNumbers(NamedTuple):
    values: np.ndarray
    mark: str | None
    """The decimal mark that the column proves."""
    markers: list[str]


def plain_numbers(cells: Cells) -> PlainNumbers | None:
    """The short cut for a column of nothing but unadorned numbers and the usual markers. Its top says what to try."""
    texts, start = cells.texts, cells.texts[:1000].combine_chunks().fill_null("")
    is_plain = matches(start, r"(?:-?(?:0|[1-9]\d{0,14})(?:[.,]\d+)?(?:[eE][-+]?\d+)?)?")
    markers = [] if is_plain.all() else pc.unique(start.filter(~is_plain)).to_pylist()
    if not _USUAL_MARKERS.issuperset(markers) or may_be_codes(start):
        return None
    typed = start if cells.stored is None else start.filter(~cells.stored[:1000])
    proofs = {mark: rf"-?(?:\d+{sign}(?:\d\d?|\d{{4,}})|0{sign}\d+)(?:[eE].*)?" for mark, sign in _SIGNS.items()}
    mark = next((mark for mark, proof in proofs.items() if matches(typed, proof).any()), None)
    texts = without(texts, markers)
    if mark == "comma":
        if pc.any(pc.match_substring(texts, ".")).as_py():
            return None
        texts = pc.replace_substring(texts, ",", ".")
    try:
        if mark or (cells.stored is not None and cells.stored.sum() == len(texts) - texts.null_count):
            values = converted(texts, pa.float64())
            return PlainNumbers(values, mark, markers) if np.isnan(values).sum() == texts.null_count else None
        lengths = pc.binary_length(texts)
        is_padded = pc.any(pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))).as_py()
        if is_padded or (pc.max(lengths).as_py() or 0) > 15:
            return None
        return PlainNumbers(converted(texts, pa.int64()), None, markers)
    except pa.ArrowInvalid:
        return None


def is_unit(text: str) -> bool:
    return bool(text and matches(pa.array([text]), f"%|{_CURRENCY}|{_UNIT}")[0])


def natural_numbers(values: np.ndarray) -> np.ndarray:
    """Integers if all are whole and none is missing."""
    if values.dtype.kind == "f" and all(
        (np.abs(part) < 2**53).all() and (part == np.rint(part)).all() for part in (values[:100], values)
    ):
        return values.astype(np.int64)
    return values if values.flags.writeable else values.copy()


def _narrowed(texts: pa.Array) -> pa.Array:
    """Full-width digits as plain ones. Other texts are spared, or 10² would become 102."""
    if pc.all(pc.string_is_ascii(texts)).as_py():
        return texts
    return pc.if_else(searched(texts, "[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts)


def _spelled_out(texts: pa.Array) -> pa.Array:
    """Without footnote marks, "$ -" as 0, and 125K with its zeros. M and B need more to go on: 12M may be months."""
    if not pc.any(searched(texts, f"[-kKMB]$|{_FOOTNOTE}")).as_py():
        return texts
    texts = replaced(texts, _FOOTNOTE, r"\1")
    texts = replaced(texts, rf"^(\p{{Sc}}){_SPACE}*-$", r"\1 0")
    if matches(texts, r"\p{Sc}[\d.]+ ?[kKMB]|\d+\.\d+ ?[kKMB]|\d{2,}[kK]").any():
        for letters, power in (("kK", 3), ("M", 6), ("B", 9)):
            texts = replaced(texts, rf"(\d) ?[{letters}]$", rf"\1e{power}")
    return texts


def as_amounts(column: Distinct) -> Distinct:
    """For a column that is wanted as numbers: a time as its hours, and yes and no as 1 and 0."""
    texts = pc.if_else(matches(column.texts, f"(?i:{YES})"), "1", column.texts)
    texts = pc.if_else(matches(texts, f"(?i:{NO})"), "0", texts)
    hours = parse_times(texts) / np.timedelta64(1, "h")
    is_time = ~np.isnan(hours)
    texts = pc.if_else(is_time, pa.array(hours).cast(pa.string()), texts)
    return Distinct(texts, column.codes, column.stored | is_time)


def at_their_bounds(column: Distinct) -> tuple[Distinct, list[Remark]]:
    """A measurement beyond an instrument's range, such as <5, as the end of that range."""
    bounded = matches(column.texts, f"{_BOUND}(?:{WRITTEN})")
    if not bounded.any():
        return column, []
    texts = pc.if_else(bounded, replaced(column.texts, f"^{_BOUND}", ""), column.texts)
    shown = f"{count(column.rows(bounded), 'cell')} read as the limit named: {examples(column.commonest(bounded))}"
    return replace(column, texts=texts), [Remark(shown, doubt=True)]


def negative_side(column: Distinct) -> str | None:
    """Which of DR and CR is likely to be below zero, if either is used. Unmarked amounts are above it."""
    if not pc.any(searched(column.texts, f"(?:{'|'.join(_SIDES.values())})$")).as_py():
        return None
    debits, credits = (matches(column.texts, rf".*\d{_SPACE}?{side}").any() for side in _SIDES.values())
    return "debit" if debits else "credit" if credits else None


def with_signs(column: Distinct, negative: str) -> Distinct:
    """With a minus sign, or none, in place of DR and CR."""
    texts = column.texts
    for side, letters in _SIDES.items():
        texts = replaced(texts, rf"^(.*\d){_SPACE}?{letters}$", "-" * (side == negative) + r"\1")
    return replace(column, texts=texts)


def _read_parts(parts: pa.StructArray, unit: pa.Array) -> tuple[Floats, Floats]:
    check_cancel()
    signs = pc.binary_join_element_wise(*(parts.field(name) for name in ("open", "sign", "inner", "shut", "close")), "")
    negative = matches(signs, r"[-−–]|\(\)")
    percent = as_flags(pc.equal(unit, "%"))
    has_power = as_flags(pc.not_equal(parts.field("power"), ""))
    sound = negative | matches(signs, r"\+?")
    # Moving the exponent keeps 12.3% exactly 0.123, which dividing would not.
    power = pc.if_else(percent & ~has_power, "e-2", parts.field("power"))
    scale = np.where(negative, -1.0, 1.0) / np.where(percent & has_power, 100, 1)
    readings = []
    for pattern, decimal in ((_WITH_POINT, "."), (_WITH_COMMA, ",")):
        valid = sound & matches(parts.field("digits"), pattern)
        digits = replaced(parts.field("digits").filter(valid), rf"[^\d{decimal}]", "")
        plain = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), power.filter(valid), "")
        values = np.full(len(parts), np.nan)
        values[valid] = pc.cast(plain, pa.float64()).to_numpy() * scale[valid]
        readings.append(values)
    return readings[0], readings[1]
