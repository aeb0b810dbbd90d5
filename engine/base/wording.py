"""Numbers and lists as a reader expects to see them."""

import difflib
import math
from collections.abc import Iterable, Sequence

import numpy as np


def exact_number(value: float) -> str:
    """The shortest text that reads back as this very value: what is shown is what is applied."""
    if value != 0 and not 1e-5 <= abs(value) < 1e16:
        return repr(float(value))
    whole, point, decimals = np.format_float_positional(value + 0.0, trim="-").partition(".")
    # Years and other four-digit numbers read better without a separator.
    return (f"{int(whole):,}" if abs(value) >= 10_000 else whole) + point + decimals


def rounded_number(value: float, digits: int = 3) -> str:
    """`digits` significant digits, or all the whole ones if there are more."""
    if value == 0 or not math.isfinite(value) or not 1e-5 <= abs(value) < 1e15:
        return f"{value:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(value))))
    text = f"{value:,.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def percent(share: float, decimals: int = 0) -> str:
    """More decimals where rounding would claim none or all."""
    distance = 100 * min(abs(share), abs(1 - share))
    if 1e-9 < distance < 10.0**-decimals:
        decimals = max(decimals, -math.floor(math.log10(float(f"{distance:.0e}"))))
    return f"{100 * share:.{decimals}f}%"


def p_value(log_p: float) -> str:
    """A probability from its natural logarithm, however small."""
    if log_p > math.log(1e-4):
        return f"{math.exp(log_p):.4f}"
    if not math.isfinite(log_p):
        return "0"
    exponent = math.floor(log_p / math.log(10))
    mantissa, _, carry = f"{math.exp(log_p - exponent * math.log(10)):.1e}".partition("e")
    return f"{mantissa}e{exponent + int(carry)}"


def count(number: float, singular: str, plural: str = "") -> str:
    """ "1 row", "5,000 rows", or "15.3 rows" where rows were shared between branches."""
    text = f"{round(number):,}" if abs(number - round(number)) < 0.05 or number >= 100 else f"{number:.1f}"
    if text == "0" and number > 1e-9:
        text = f"{number:.1g}"
    return f"{text} {singular if text == '1' else plural or singular + 's'}"


def rows_text(rows: float) -> str:
    """A count, with a fraction only where rows were shared between branches and few are left."""
    return count(rows, "row").partition(" ")[0]


def listing(items: Sequence[str], joiner: str = "and", most: int | None = None) -> str:
    """ "a, b and c". Past `most` items: "a, b and 7 more"."""
    if most is not None and len(items) > most + 1:
        items = [*items[:most], f"{len(items) - most:,} more"]
    return f"{', '.join(items[:-1])} {joiner} {items[-1]}" if len(items) > 1 else "".join(items)


def quoted(text: object) -> str:
    """A user's text inside a one-line message."""
    return '"' + " ".join(str(text).splitlines()).encode(errors="backslashreplace").decode() + '"'


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a space before it, or nothing."""
    by_folded = {name.casefold(): name for name in known}
    nearest = difflib.get_close_matches(typed.casefold(), by_folded, n=1)
    return f" Did you mean {quoted(by_folded[nearest[0]])}?" if nearest else ""
