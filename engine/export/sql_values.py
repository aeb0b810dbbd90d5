"""Values in SQL that SQLite, DuckDB and PostgreSQL all read alike, whatever type a column was loaded as."""

import math
from contextlib import suppress
from fractions import Fraction
from functools import reduce

from engine.data.schema import Column, Kind, Level, label_of
from engine.export.routes import last_moment

_MIDNIGHT = "0000-00-00 00:00:00"
_DIGITS = "'0123456789'"
# How a database that took the column for a boolean gives it back. SQLite holds booleans as 1 and 0.
_BOOLEAN_SPELLINGS = {
    "true": ("true", "True", "TRUE", "1", "1.0"),
    "false": ("false", "False", "FALSE", "0", "0.0"),
    "yes": ("true",),
    "no": ("false",),
    "t": ("true",),
    "f": ("false",),
}


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text(value: str) -> str:
    return "'" + value.replace("'", "''") + "'"


def number(value: float) -> str:
    """A literal that becomes this very float, although SQLite and DuckDB don't always round a decimal correctly."""
    short = repr(value).removesuffix(".0")
    is_clear = abs(Fraction(short) - Fraction(value)) < Fraction(math.ulp(value)) * Fraction(49, 100)
    return short if is_clear and len(short) <= 15 else f"{value:.17e}"


def double(expression: str) -> str:
    return f"CAST({expression} AS DOUBLE PRECISION)"


def class_literals(levels: tuple[Level, ...]) -> list[str]:
    """The classes in their own type if they share one, and otherwise as text."""
    if all(isinstance(level, bool) for level in levels):
        return [str(level).upper() for level in levels]
    if any(isinstance(level, str | bool) or not math.isfinite(level) for level in levels):
        return [text(label_of(level)) for level in levels]
    return [label_of(level) if level == int(level) else double(number(float(level))) for level in levels]


def threshold(column: Column, value: float) -> str:
    """What to compare the result of `reading` with."""
    return text(last_moment(value).isoformat(" ", "microseconds")) if column.kind is Kind.DATE else number(value)


def reading(column: Column, source: str) -> str:
    """The expression `source` as a double, a level's label, or a time as fixed-width text. NULL if it is missing."""
    written = f"CAST({source} AS TEXT)"
    if column.is_clock:
        return _seconds(written)
    if column.kind is Kind.NUMBER:
        value = reduce(lambda inner, code: f"NULLIF({inner}, {number(float(code))})", column.missing, double(source))
        return f"CASE WHEN LOWER(TRIM({written})) NOT IN ('', 'na', 'nan', '-nan') THEN {value} END"
    if column.kind is Kind.DATE:
        return f"CASE WHEN {written} LIKE '____-__-__%' THEN {_moment(written)} END"
    meanings = {**{str(code): str(code) for code in column.missing}, **_spellings(column)}
    respelled = " ".join(
        f"WHEN {text(other)} THEN {'NULL' if key in column.missing else text(key)}" for other, key in meanings.items()
    )
    return f"CASE {written} {respelled} ELSE NULLIF({written}, '') END" if respelled else f"NULLIF({written}, '')"


def _spellings(column: Column) -> dict[str, str]:
    """Other ways in which a database may write a level that it holds as a number or a boolean."""
    spellings: dict[str, str] = {}
    is_boolean = len(column.keys) <= 2 and all(key.lower() in _BOOLEAN_SPELLINGS for key in column.keys)
    keys = [*column.keys, *map(str, column.missing)]
    for label in keys:
        others = list(_BOOLEAN_SPELLINGS.get(label.lower(), ())) if is_boolean else []
        with suppress(ValueError):
            if label_of(value := float(label)) == label and math.isfinite(value):
                digits, e, power = f"{value:.15g}".partition("e")
                others += [repr(value), digits + e + power, (digits if "." in digits else f"{digits}.0") + e + power]
        spellings |= dict.fromkeys(others, label)
    labels = set(keys)
    return {other: label for other, label in spellings.items() if other not in labels}


def _moment(written: str) -> str:
    """ISO text sorts in time order, and is the one form of date that all three databases share."""
    seconds = f"REPLACE(SUBSTR({written}, 1, 19), 'T', ' ') || SUBSTR('{_MIDNIGHT}', LENGTH({written}) + 1)"
    rest = f"SUBSTR({written}, 21)"
    fraction = f"SUBSTR({rest}, 1, LENGTH({rest}) - LENGTH(LTRIM({rest}, {_DIGITS})))"
    micros = f"SUBSTR(CASE WHEN SUBSTR({written}, 20, 1) = '.' THEN {fraction} ELSE '' END || '000000', 1, 6)"
    return f"{seconds} || '.' || {micros}"


def _seconds(written: str) -> str:
    """From h:mm or h:mm:ss, which is also how the databases write their own times."""
    rest = f"LTRIM({written}, '-0123456789')"
    hours = double(f"SUBSTR({written}, 1, LENGTH({written}) - LENGTH({rest}))")
    minutes, seconds = double(f"SUBSTR({rest}, 2, 2)"), double(f"'0' || SUBSTR({rest}, 5)")
    sign = f"CASE WHEN {written} LIKE '-%' THEN -1 ELSE 1 END"
    is_time = f"{written} LIKE '%_:__%' AND LTRIM({written}, '-0123456789:.') = ''"
    return f"CASE WHEN {is_time} THEN 3600 * {hours} + {sign} * (60 * {minutes} + {seconds}) END"
