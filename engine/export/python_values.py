"""The readings of `readings.py` as Python: the functions that read a raw value, and what each is told of its column."""

from collections.abc import Collection, Iterator
from contextlib import suppress

from engine.data.schema import Column, Kind
from engine.data.spelling import Spelling
from engine.export.readings import Form, Reading, fold

_VALUE = '''\
class Unreadable(ValueError):
    """A value that could only be guessed at."""


class _Missing:
    """Neither above nor below any value."""

    __le__ = __gt__ = __ge__ = __lt__ = lambda self, other: False


MISSING = _Missing()


def _value(row, column, needed, expected, read, how):
    alike = (name for name in row.keys() if str(name).strip().casefold() == column.strip().casefold())
    names = [column] if column in row.keys() else list(alike)
    if len(names) != 1:
        if needed:
            raise KeyError(column)
        return MISSING
    value = row[names[0]]
    if value is None or (not value if isinstance(value, str) else str(value) in ("nan", "NaN", "NaT", "<NA>")):
        return MISSING
    try:
        return read(value, **how)
    except (ValueError, TypeError, OverflowError):
        raise Unreadable(f"{column!r} holds {value!r}, which is not clearly {expected}") from None


def _key(value):
    value = value.item() if hasattr(value, "item") else value
    return str(int(value)) if isinstance(value, float) and value.is_integer() else str(value)
'''

_AMOUNT = '''\
def _amount(value, form, words={}, gaps=(), codes=(), **how):
    """A number, a time or a date. `words` stand for numbers; `gaps` and `codes` are missing values."""
    if isinstance(value, str):
        value = value.strip()
        if value.lower() in words:
            value = words[value.lower()]
        elif not value or any(value.lower() in texts for texts in (gaps, GAPS, GAPS_AMONG_AMOUNTS)):
            return MISSING
    value = form(value, **how)
    return MISSING if value in codes else value
'''

_CATEGORY = r'''def _category(
    value, keys=(), aliases={}, folded={}, by_value={}, gaps=(), trims=False, form=None, **how
):
    """The model's own spelling of a category. In the three dicts, None is a missing value."""
    text = _key(value)
    if text in keys:
        return text
    text = text.strip() if trims else text
    plain = " ".join(unicodedata.normalize("NFKC", text).lower().replace("\u03c2", "\u03c3").split())
    plain = re.sub(r"(?<=[^\W\d_]{2})\.$", "", plain)
    if text in keys:
        return text
    if text in aliases or plain in folded:
        return (aliases[text] if text in aliases else folded[plain]) or MISSING
    if not text or text.strip().lower() in GAPS or text.strip().lower() in gaps:
        return MISSING
    if form is None and not by_value:
        return text
    try:
        amount = (form or _number)(value.strip() if isinstance(value, str) else value, **how)
    except (ValueError, TypeError):
        if form:
            raise
        return text
    if hasattr(amount, "year"):
        amount = (amount - type(amount)(1970, 1, 1)).total_seconds()
    return by_value.get(amount, _key(amount) if form is _number else text) or MISSING
'''

_NUMBER = r'''def _number(value, unit="", decimal=".", grouped=False, negative=""):
    """`decimal` and `grouped` say how the model's own file meant 1,234 and 1.234."""
    if not isinstance(value, str):
        return value.total_seconds() if hasattr(value, "total_seconds") else float(value)
    text = re.sub("[\u2212\u2013]", "-", value)
    if re.fullmatch(r"(?i)[-+]?inf(inity)?", text):
        return float(text)
    if negative and (side := re.fullmatch(r"(.*\d)\s?(?:(D[Rr]|DB)|C[Rr])\.?", text)):
        text = "-" * ((negative == "debit") == bool(side[2])) + side[1]
    named = re.escape(unit.removesuffix("s")) + "s?" if len(unit) > 2 else re.escape(unit)
    parts = re.fullmatch(
        rf"(\(?[-+]?)\s*({named}|)\s*([-+(]?)([.,]?\d(?:[.,\s'\u2019]?\d)*[.,]?)([eE][-+]?\d+|)(\)?)\s*({named}|)([-)]?)",
        text,
    )
    signs = parts and parts[1] + parts[3] + parts[6] + parts[8]
    if signs not in ("", "+", "-", "()") or (parts[2] and parts[7]):
        raise ValueError
    has_percent = unit == "%" and bool(parts[2] or parts[7])
    power, readings = int(parts[5][1:] or 0) - 2 * has_percent, {}
    for mark, other in (".,", ",."):
        thousands = rf"[1-9]\d?\d?(?:(?:\{other}\d{{3}})+|(?:[\s'\u2019]\d{{3}})+)"
        lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" * (other == ",")
        if re.fullmatch(rf"(?:\d*|{thousands}{lakhs})(?:\{mark}\d*)?", parts[4]):
            readings[mark] = float(re.sub(rf"[^\d{mark}]", "", parts[4]).replace(",", ".") + f"e{power}")
    if not readings or (len(set(readings.values())) > 1 and decimal not in parts[4] and not grouped):
        raise ValueError
    number = readings[decimal] if decimal in readings else readings.popitem()[1]
    if unit == "%" and not has_percent and number > 1:  # 3.5 may be meant as 3.5%
        raise ValueError
    return -number if signs in ("-", "()") else number
'''

_TIME = r'''def _time(value, in_minutes=False):
    """In seconds. With `in_minutes`, 3:45 is minutes and seconds."""
    if hasattr(value, "total_seconds"):
        return value.total_seconds()
    if not isinstance(value, str) and not hasattr(value, "hour"):
        return float(value)
    parts = re.fullmatch(
        r"(?i)(-?)(?:(\d+) days?,? )?(\d+):([0-5]\d)(?::([0-5]\d))?([.,]\d+)?(?:\s?([ap])\.? ?m\.?| ?(?:Uhr|h|hrs?))?",
        re.sub(r"(?i)^(\d\d?)(?=\s?[ap])", r"\1:00", str(value)),
    )
    if not parts or (parts[7] and int(parts[3]) > 12):
        raise ValueError
    days, first, second, third = (int(part or 0) for part in parts.groups()[1:5])
    if parts[7]:
        first = first % 12 + 12 * (parts[7] in "pP")
    elif not parts[5] and (in_minutes or parts[6]):
        first, second, third = 0, first, second
    seconds = float(f"{((days * 24 + first) * 60 + second) * 60 + third}.{(parts[6] or '.0')[1:]}")
    return -seconds if parts[1] else seconds
'''

_DATE = r'''MONTHS = "january february march april may june july august september october november december".split()


def _date(value, date_order="", last_year=2049, from_numbers=False, in_utc=False):
    """The time on the local clock, unless `in_utc`. A year of two digits is at most `last_year`."""
    text = _key(value) if isinstance(value, (int, float)) else str(value)
    if from_numbers and re.fullmatch(r"(1[5-9]|2[01])\d\d", text):
        return datetime(int(text), 1, 1)
    if from_numbers and re.fullmatch(r"\d{4,5}(\.\d+)?", text) and 3653 < float(text) < 80_000:
        return datetime(1899, 12, 30) + timedelta(seconds=round(float(text) * 86_400))
    if re.fullmatch(r"\d{4}-\d\d-\d\d([T ][\d:.]+(Z|[-+][\d:]+)?)?|(1[5-9]|2[01])\d{6}", text):
        try:
            moment = datetime.fromisoformat(text)
            return moment.replace(tzinfo=None) - (in_utc and moment.utcoffset() or timedelta())
        except ValueError:
            pass
    day, clock, side, hours, minutes = re.fullmatch(
        r"(?s)(.*?)(?:(?:T|[ ,]+(?:at )?)(\d\d?:\d\d[\d:.]*(?:\s?[AaPp]\.?[Mm]\.?)?)"
        r" ?(?:Z|UTC|GMT)? ?(?:([-+])(\d\d?):?(\d\d)?)?)?",
        text,
    ).groups()
    seconds = _time(clock or "0:00")
    if seconds > 86_400:
        raise ValueError
    if in_utc and side:
        seconds -= int(side + "60") * (60 * int(hours) + int(minutes or 0))
    return _day(day, date_order, last_year) + timedelta(seconds=seconds)


def _day(text, order, last_year):
    if figures := re.fullmatch(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{1,4})\.?", text):
        a, b, c = figures.group(1, 3, 4)
        ways = {"ymd": (a, b, c)} if len(a) == 4 else {"dmy": (c, b, a), "mdy": (c, a, b), "ymd": (a, b, c)}
        ways = [ways[order]] if order in ways else list(ways.values())
    else:
        text = re.sub(r"^(mon|tue|wed|thu|fri|sat|sun)[a-z]*|(?<=\d)(st|nd|rd|th)\b|\bof\b", "", text.lower())
        (word,), numbers = re.findall(r"[^\W\d_]+", text), re.findall(r"\d+", text)
        (month,) = (str(at) for at, name in enumerate(MONTHS, 1) if len(word) > 2 and name.startswith(word))
        numbers = ["1", *numbers] if list(map(len, numbers)) == [4] else numbers
        day, year = numbers[::-1] if numbers and len(numbers[0]) == 4 else numbers
        ways = [(year, month, day)]
    days = set()
    for year, month, day in ways:
        if len(year) in (2, 4) and len(day) < 3:
            try:
                full = int(year) if len(year) == 4 else last_year - (last_year - int(year)) % 100
                days.add(datetime(full, int(month), int(day)))
            except ValueError:
                pass
    (only,) = days
    return only
'''

_FORMS = {Form.NUMBER: _NUMBER, Form.TIME: _TIME, Form.DATE: _DATE}
_TOLD = {
    Form.NUMBER: ("grouped", "negative"),
    Form.TIME: ("in_minutes",),
    Form.DATE: ("date_order", "last_year", "from_numbers", "in_utc"),
}
_GAPS, _GAPS_AMONG_AMOUNTS = (Reading.of(Column("", kind)).markers for kind in (Kind.CATEGORY, Kind.NUMBER))


class Readers:
    """Spells each column's reading, and then gives the functions that those need."""

    def __init__(self) -> None:
        self.forms: set[Form] = set()
        self._has_amounts = False

    def arguments(self, column: Column, needed: bool, named: Collection[str]) -> str:
        """Those of `_value` after the row. Of a category's values, only the `named` ones are written out."""
        reading = Reading.of(column)
        form = reading.level_form if column.has_levels else reading.form
        told = _about_levels(reading, named) if column.has_levels else _about_amounts(reading)
        told["gaps"] = [it for it in reading.markers if it not in (_GAPS if column.has_levels else _GAPS_AMONG_AMOUNTS)]
        if form or told["by_value"]:
            told |= _about_spelling(reading, form or Form.NUMBER)
        self.forms |= {reading.form, form or Form.NUMBER} | ({Form.NUMBER} if column.has_levels else set())
        self._has_amounts |= not column.has_levels
        how = [f"form=_{form}"] * bool(form) + [f"{name}={_literal(it)}" for name, it in told.items() if it]
        read = "_category" if column.has_levels else "_amount"
        return f"{column.name!r}, {needed}, {reading.expected!r}, {read}, dict({', '.join(how)})"

    def imports(self) -> list[str]:
        has_dates, has_levels = Form.DATE in self.forms, Form.CATEGORY in self.forms
        lines = ["import re"] * bool(self.forms) + ["import unicodedata"] * has_levels
        return lines + ["from datetime import datetime, timedelta"] * has_dates

    def sources(self) -> Iterator[str]:
        yield _VALUE
        if self.forms:
            more = {text for text in _GAPS_AMONG_AMOUNTS if text not in _GAPS}
            among_amounts = f"GAPS_AMONG_AMOUNTS = {_literal(more)}\n" * self._has_amounts
            yield f"# Texts that are missing values.\nGAPS = {_literal(set(_GAPS))}\n{among_amounts}"
        yield from [_AMOUNT] * self._has_amounts + [_CATEGORY] * (Form.CATEGORY in self.forms)
        forms = self.forms | ({Form.TIME} if Form.DATE in self.forms else set())
        yield from (source for form, source in _FORMS.items() if form in forms)


def _literal(value: object) -> str:
    """A set in one order, so that a model always gives the same file."""
    return f"{{{', '.join(map(repr, sorted(value)))}}}" if isinstance(value, set) else repr(value)


def _about_spelling(reading: Reading, form: Form) -> dict[str, object]:
    own = {name: getattr(reading.spelling, name) for name in _TOLD[form]}
    told = {name: value for name, value in own.items() if value != getattr(Spelling, name)}
    if form is Form.NUMBER:
        told |= {"unit": reading.unit, "decimal": "," * reading.spelling.decimal_comma}
    return told


def _about_amounts(reading: Reading) -> dict[str, object]:
    words = {**reading.folded, **reading.aliases} if reading.form is Form.NUMBER else {}
    return {"words": {text.lower(): float(code) for text, code in words.items() if code}, "codes": reading.codes}


def _about_levels(reading: Reading, named: Collection[str]) -> dict[str, object]:
    """A category that nothing names goes where an unseen one does, and may be a person's name."""
    keys = reading.column.keys
    kept = {None, *(keys if len(keys) <= 2 else named)}
    folded = {text: key for text, key in reading.folded.items() if key in kept}
    by_value = {value: key for value, key in reading.by_value.items() if key in kept}

    def could_be_mistaken(key: str) -> bool:
        with suppress(ValueError):
            if reading.level_form is None and float(key) in by_value:
                return True
        return fold(key) in folded or key.strip().lower() in reading.markers

    return {
        "keys": {key for key in keys if key in kept or could_be_mistaken(key)},
        "aliases": {text: key for text, key in reading.aliases.items() if key in kept or reading.level_form},
        "folded": folded,
        "by_value": by_value,
        "trims": reading.spelling.folds,
    }
