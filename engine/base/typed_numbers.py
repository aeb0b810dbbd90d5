"""The one reader of numbers that a user types. Either decimal mark will do, and a text with two readings is refused."""

import math
import re
import unicodedata

import numpy as np

from engine.base.errors import CoppiceError
from engine.base.wording import quoted

_DIGITS = re.compile(r"[.,]?\d(?:[.,'’_ ]?\d)*[.,]?")
_TWO_READINGS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_WHOLE = r"\d*|[1-9]\d{0,2}(?:(?:MARK\d{3})+|(?:['’_ ]\d{3})+)|[1-9]\d?(?:MARK\d\d)+MARK\d{3}"


class TwoReadings(CoppiceError):
    """The mark may part the thousands or the decimals. The message says how to type each."""


def typed_number(text: str, decimal_comma: bool = False, whole: bool = False) -> float:
    """The number in `text`, where 5% is 0.05. See `with_plain_digits` for the arguments."""
    plain = with_plain_digits(text, decimal_comma, whole)
    found = re.fullmatch(r"([-+]?[\d.]+)(?:([eE][-+]?\d+)| ?(%))?", plain)
    value = float(found[1] + (found[2] or "e-2" * bool(found[3]))) if found else math.nan
    if not math.isfinite(value):
        raise CoppiceError(f"{quoted(text)} is not a number.")
    return value


def with_plain_digits(text: str, decimal_comma: bool = False, whole: bool = False) -> str:
    """`text` with a decimal point and no thousands marks. A sign, currency or unit around the digits stays.

    1,200 has two readings, unless a `whole` number is wanted. So has 1.200, where the user or the table writes a
    `decimal_comma`, and where its decimals would be pointless.
    """
    spelled = "".join(_narrowed(letter) for letter in text.strip())
    if not (found := _DIGITS.search(spelled)):
        return spelled
    digits, before, after = found[0], spelled[: found.start()], spelled[found.end() :]
    readings = [it for marks in (".,", ",.") if (it := _read(digits, *marks)) is not None]
    if not readings:
        raise CoppiceError(f"{quoted(text)} is not a number.")
    if _TWO_READINGS.fullmatch(digits) and not re.match(r" ?%|[eE][-+]?\d", after):
        if (not whole) if "," in digits else (whole or decimal_comma):
            large, small = (typed_text(it, decimal_comma) for it in sorted(map(float, readings), reverse=True))
            raise TwoReadings(f"{quoted(text.strip())} can be read in two ways. Type {large} or {small}.")
    elif _TWO_READINGS.fullmatch(digits):
        readings.sort(key=float)  # nobody groups the thousands of a percentage or a mantissa
    return before + readings[0] + after


def typed_text(value: float, decimal_comma: bool = False) -> str:
    """A text for a field, which reads back as this very value."""
    if value != 0 and not 1e-9 <= abs(value) < 1e16:
        return repr(float(value))
    text = np.format_float_positional(value + 0.0, trim="-")
    return text + "0" if decimal_comma and _TWO_READINGS.fullmatch(text.lstrip("-")) else text


def _read(digits: str, decimal: str, thousands: str) -> str | None:
    whole, mark, decimals = digits.partition(decimal)
    if not re.fullmatch(_WHOLE.replace("MARK", re.escape(thousands)), whole) or not re.fullmatch(r"\d*", decimals):
        return None
    return re.sub(r"\D", "", whole) + "." * bool(mark) + decimals


def _narrowed(letter: str) -> str:
    """Full-width digits, no-break spaces and a typographic minus as plain ones. The ² of m² stays."""
    return "-" if letter in "−–" else letter if letter in "²³µ℃" else unicodedata.normalize("NFKC", letter)
