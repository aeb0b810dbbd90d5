# cython: infer_types=True
"""Thresholds that are short to write, so that what is shown is what is applied."""

import cython
from cython.cimports.libc.math import fabs, floor, log10, pow

if not cython.compiled:
    from engine.base.views import Flag


def short_decimal(low: float, high: float, near: float, reach: float) -> float:
    """The shortest decimal from `low` to just under `high` that is within `reach` of `near`."""
    if 1e-290 < reach < 1e290:
        highest = floor(log10(reach)) + 1
        for step in range(3):
            exponent = highest - step
            power = pow(10.0, fabs(exponent))
            # Dividing two exact whole numbers gives the very float that the decimal reads back as.
            decimal = floor(near / power + 0.5) * power if exponent >= 0 else floor(near * power + 0.5) / power
            if low <= decimal < high and fabs(decimal - near) <= reach:
                return decimal
    return near if low <= near < high else low


def threshold_between(low: float, high: float, is_date: Flag) -> float:
    """In the middle half of the gap. For dates, the roundest moment before its middle."""
    middle = low / 2 + high / 2
    unit = 86_400.0
    while is_date and unit >= 1:
        moment = floor(middle / unit) * unit
        if low <= moment < high:
            return moment + 0.0
        unit = 3600.0 if unit > 3600 else unit / 60
    return short_decimal(low, high, middle, high / 4 - low / 4)
