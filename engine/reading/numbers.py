"""Numbers as they are written: with either decimal mark, thousands marks, currencies, percent signs and units."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Flags, Floats
from engine.reading.cells import Cells, Distinct, as_flags, matches
from engine.reading.receipt import Remark, examples, excerpt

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

    @property
    def found(self) -> Flags:
        return ~(np.isnan(self.by_point) & np.isnan(self.by_comma))

    @property
    def own_mark(self) -> str | None:
        """The decimal mark that the column proves by itself."""
        point, comma = (self.column.rows(self._needs(mark)) for mark in ("point", "comma"))
        return None if point == comma == 0 else "point" if point >= comma else "comma"

    @property
    def two_ways(self) -> Flags:
        return ~np.isnan(self.by_point) & ~np.isnan(self.by_comma) & (self.by_point != self.by_comma)

    @property
    def unit_names(self) -> list[str]:
        names = pc.unique(self.units.filter(self.found)).to_pylist()
        return sorted({name.removesuffix("s") if len(name) > 2 else name: name for name in names if name}.values())

    def are_codes(self) -> bool:
        """Whole numbers with leading zeros, or with more digits than arithmetic keeps."""
        texts = self.column.texts.filter(self.found & ~self.column.stored)
        return bool(matches(texts, r"0\d+|\d{16,}").any() and not matches(texts, r".*[.,].*").any())

    def values(self, mark: str, strictly: bool = False) -> Floats:
        """Unless `strictly`, a number that only the other mark explains is read with that one."""
        first, second = (self.by_point, self.by_comma) if mark == "point" else (self.by_comma, self.by_point)
        return first if strictly else np.where(np.isnan(first), second, first)

    def remarks(self, mark: str, proven: bool) -> list[Remark]:
        remarks = []
        if self.two_ways.any() and self.own_mark is None:
            place = int(np.argmax(self.two_ways))
            text, chosen = excerpt(self.column.texts[place].as_py()), self.values(mark)[place]
            other = self.values("comma" if mark == "point" else "point")[place]
            if not proven:
                choice = f"{text} is read as {chosen:.10g}, with a decimal {mark}, but could be {other:.10g}"
                remarks.append(Remark(f"{choice}; if so, change the decimal mark", doubt=True))
            elif abs(chosen) > abs(other) or mark == "comma":
                remarks.append(Remark(f"{text} is read as {chosen:.10g}, with a decimal {mark}"))
        elif self._needs("point").any() and self._needs("comma").any():
            both = [self.column.commonest(self._needs(each), 1)[0] for each in ("point", "comma")]
            remarks.append(Remark(f"both decimal marks are used, as in {examples(both)}", doubt=True))
        elif mark == "comma" and self._needs(mark).any():
            remarks.append(Remark("read with a decimal comma"))
        elif self.grouped:
            remarks.append(Remark("read as numbers with thousands marks"))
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
    texts = _narrowed(column.texts)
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
        parts = pc.extract_regex(texts.take(places), f"^{WRITTEN}$")
        unit = pc.binary_join_element_wise(*(parts.field(name) for name in ("before", "after", "letter")), "")
        by_point[places], by_comma[places] = _read_parts(parts, unit)
        units[places] = unit.to_numpy(zero_copy_only=False)
        grouped = bool(matches(parts.field("digits"), r"[1-9]\d{0,2}[^\d.]\d{3}(?:\D.*)?").any())
    return Numbers(column, by_point, by_comma, pa.array(units, pa.string()), grouped)


def plain_numbers(cells: Cells) -> tuple[np.ndarray, bool] | None:
    """The short cut for a column of nothing but plain numbers: its values, and whether it proves a decimal point."""
    start = cells.texts[:1000].combine_chunks()
    if not matches(start.fill_null(""), r"(?:-?(?:0|[1-9]\d{0,14})(?:\.\d+)?(?:[eE][-+]?\d+)?)?").all():
        return None
    typed = start if cells.stored is None else start.filter(~cells.stored[:1000])
    proves_point = bool(matches(typed, r"-?(?:\d+\.(?:\d\d?|\d{4,})|0\.\d+)(?:[eE].*)?").any())
    texts = cells.texts
    lengths = pc.binary_length(texts)
    if not pc.min(lengths).as_py():
        texts = pc.if_else(pc.equal(lengths, 0), None, texts)
    try:
        if proves_point or (cells.stored is not None and cells.stored.sum() == len(texts) - texts.null_count):
            values = pc.cast(texts, pa.float64()).to_numpy()
            return (values, proves_point) if np.isnan(values).sum() == texts.null_count else None
        padded = pc.and_(pc.starts_with(texts, "0"), pc.greater(lengths, 1))
        if (pc.max(lengths).as_py() or 0) > 15 or pc.any(padded).as_py():
            return None
        return pc.cast(texts, pa.int64()).to_numpy(), False
    except pa.ArrowInvalid:
        return None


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
    return pc.if_else(pc.match_substring_regex(texts, "[０-９]"), pc.utf8_normalize(texts, "NFKC"), texts)


def _read_parts(parts: pa.StructArray, unit: pa.Array) -> tuple[Floats, Floats]:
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
        digits = pc.replace_substring_regex(parts.field("digits").filter(valid), rf"[^\d{decimal}]", "")
        plain = pc.binary_join_element_wise(pc.replace_substring(digits, ",", "."), power.filter(valid), "")
        values = np.full(len(parts), np.nan)
        values[valid] = pc.cast(plain, pa.float64()).to_numpy() * scale[valid]
        readings.append(values)
    return readings[0], readings[1]
