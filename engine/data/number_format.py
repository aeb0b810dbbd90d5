"""How a column's numbers are shown: with their unit, and as whole numbers, years or days where that is all they are."""

from __future__ import annotations

import math
import re
import unicodedata
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from engine.base.views import Floats
from engine.base.wording import exact_number, rounded_number

DAY = 86_400
CLOCK = "h:mm"
"""The unit of times of day and of durations. Their values are seconds."""
_DURATION_NAME = re.compile(
    r"dur|dauer|elapsed|length|wait|delay|spent|taken|total|hours|handl|finish|lap", re.IGNORECASE
)
_YEAR_NAME = re.compile(r"year|yr|jahr|ann[ée]e|anno|año|yıl|built|born|birth|vintage|cohort|season", re.IGNORECASE)
_YEARS = (1500, 2200)


POINTS = "%%"
"""The unit of numbers that are percentages already, so that 45 shows as 45%."""


@dataclass(frozen=True)
class Style:
    """What the user chose. None leaves it to the file and the values."""

    unit: str | None = None
    decimals: int | None = None


@dataclass(frozen=True)
class NumberFormat:
    unit: str = ""
    """As the file spelled it, such as "$" or "kg". With "%", the values are shares."""
    whole: bool = False
    """Whether every value is a whole number or, for dates, a whole day, and for times a whole minute."""
    is_year: bool = False
    least: int | None = None
    """0 or 1, where whole numbers count up from there."""
    is_flag: bool = False
    """Whether the values are just 0 and 1."""
    is_time_of_day: bool = False
    style: Style = Style()

    @staticmethod
    def of(name: str, unit: str, values: Floats, step: int = 1) -> NumberFormat:
        """From a column's values, which are whole if they are multiples of `step`."""
        if unit == CLOCK and len(values):
            in_a_day = values.min() >= 0 and DAY / 4 < values.max() < DAY and not _DURATION_NAME.search(name)
            return NumberFormat(unit, _are_whole(values, 60), is_time_of_day=bool(in_a_day))
        if unit == "%" or not len(values) or not all(_are_whole(part, step) for part in (values[:100], values)):
            return NumberFormat(unit)
        if step != 1:
            return NumberFormat(whole=True)
        low, high = float(values.min()), float(values.max())
        is_year = not unit and _YEARS[0] <= low and high <= _YEARS[1] and bool(_YEAR_NAME.search(name))
        return NumberFormat(unit, True, is_year, int(low) if low in (0, 1) else None, (low, high) == (0, 1))

    @property
    def shown_unit(self) -> str:
        return self.unit if self.style.unit is None or self.unit == CLOCK else self.style.unit

    @property
    def plain(self) -> NumberFormat:
        """With no claim that the values are whole."""
        return NumberFormat(self.unit, style=self.style)

    def exact(self, value: float) -> str:
        """The value with every digit that it has, even past the chosen decimals: what a rule says is what it does."""
        unit, decimals = self.shown_unit, self.style.decimals
        if unit == CLOCK:
            return clock_text(value, with_seconds=not (self.whole or self.is_time_of_day))
        if unit == "%":  # in decimal, since 100 times 0.07 is not 7
            value = float(Decimal(repr(float(value))).scaleb(2))
        text = exact_number(value)
        if unit and 1000 <= abs(value) < 10_000:
            text = re.sub(r"\d", r"\g<0>,", text, count=1)
        if decimals and "e" not in text and math.isfinite(value):
            whole, _, fraction = text.partition(".")
            text = f"{whole}.{fraction:0<{decimals}}"
        return self.with_unit(text)

    def rounded(self, value: float, digits: int = 3) -> str:
        """To the chosen decimals, or else to so many significant digits."""
        unit, decimals = self.shown_unit, self.style.decimals
        if unit == CLOCK and math.isfinite(value):
            if abs(value) >= 3600:
                return clock_text(round(value / 60) * 60)
            return clock_text(round(value) if abs(value) >= 60 else float(f"{value:.{digits}g}"), with_seconds=True)
        value = value * 100 if unit == "%" else value
        text = rounded_number(value, digits) if decimals is None or abs(value) >= 1e15 else f"{value:z,.{decimals}f}"
        return text.replace(",", "") if self.is_year and not unit else self.with_unit(text)

    def with_unit(self, text: str) -> str:
        unit = "%" if self.shown_unit == POINTS else self.shown_unit
        if unit and unicodedata.category(unit[-1]) == "Sc":
            return f"-{unit}{text[1:]}" if text.startswith("-") else unit + text
        return f"{text}{unit}" if unit[:1] in ("", "%", "°", "‰") else f"{text} {unit}"


def clock_text(seconds: float, with_seconds: bool = False) -> str:
    """ "9:30", "26:00" or "0:01:02.5": with seconds if there are some, or if asked."""
    minutes, micros = divmod(round(abs(seconds) * 1e6), 60_000_000)
    rest = f":{micros / 1e6:09.6f}".rstrip("0").removesuffix(".") if micros or with_seconds else ""
    return f"{'-' * int(seconds < 0)}{minutes // 60}:{minutes % 60:02}{rest}"


def _are_whole(values: Floats, step: int) -> bool:
    return bool((np.abs(values) < 2**52).all() and (np.rint(values / step) * step == values).all())
