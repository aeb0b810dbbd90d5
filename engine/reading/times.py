"""Times of day and durations. Both are held as the time since midnight or since the start."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.views import Floats
from engine.reading.cells import as_flags, extracted, matches, replaced
from engine.reading.receipt import OtherReading, Remark, excerpt

NO_TIME = np.timedelta64("NaT", "us")
_HALF = r"[ \x{a0}\x{202f}]?(?i:[ap]\.? ?m\.?)"
_CLOCK = (
    r"(?P<sign>-?)(?:(?P<days>\d{1,5}) days?,? )?(?P<first>\d{1,7}):(?P<second>[0-5]\d)(?::(?P<third>[0-5]\d))?"
    rf"(?P<fraction>[.,]\d+)?(?:(?P<half>{_HALF})| ?(?:Uhr|h|hrs?))?"
)


def parse_times(texts: pa.Array, in_minutes: bool = False) -> np.ndarray:
    """ "9:30", "1:15 PM", "26:10:00" or "1:02.5" as timedeltas. NaT where a text is none.

    Two figures are hours and minutes, as a spreadsheet takes them, unless they have a fraction or are `in_minutes`.
    """
    texts = replaced(texts, rf"^(\d\d?)({_HALF})$", r"\1:00\2")
    found = matches(texts, _CLOCK)
    parts = extracted(texts.filter(found), f"^{_CLOCK}$")
    days, first, second, third, fraction = (
        figures(parts.field(name)) for name in ("days", "first", "second", "third", "fraction")
    )
    is_short, has_half = matches(parts.field("third"), ""), ~matches(parts.field("half"), "")
    hours = np.where(has_half, first % 12 + 12 * matches(parts.field("half"), "(?i:.?p.*)"), first)
    are_minutes = is_short & ~has_half & (in_minutes | ~matches(parts.field("fraction"), ""))
    seconds = np.where(are_minutes, first * 60 + second, (days * 24 + hours) * 3600 + second * 60 + third) + fraction
    times = np.full(len(texts), NO_TIME)
    times[found] = np.rint(seconds * np.where(as_flags(pc.equal(parts.field("sign"), "-")), -1e6, 1e6)).astype("m8[us]")
    return times


def remark_on_times(texts: pa.Array, in_minutes: bool) -> Remark:
    """58:40 is no time of day, and 12:30 beside 1:02:10 may well be minutes."""
    short = texts.filter(matches(texts, r"[0-5]?\d:\d\d"))
    is_open = matches(short, r"(?:2[5-9]|[3-5]\d):.*").any() or matches(texts, r"[1-9]:\d\d:\d\d").any()
    if in_minutes or not (len(short) and is_open):
        return Remark("read as minutes and seconds" if in_minutes else "read as times of day or durations")
    text = f"{excerpt(short[0].as_py())} is read as hours and minutes, but could be minutes and seconds"
    return Remark(text, True, "minutes", OtherReading("Read as minutes", "in_minutes"))


def figures(texts: pa.Array) -> Floats:
    """The number in each of a pattern's groups, and 0 for an empty one."""
    return pc.cast(pc.replace_substring(pc.utf8_lpad(texts, 1, "0"), ",", "."), pa.float64()).to_numpy()
