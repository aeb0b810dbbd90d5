"""Cells as text that a spreadsheet reads back as they were."""

import csv
import io
import math
from collections.abc import Iterable
from numbers import Real


def pasted_text(value: object, decimal: str = ".") -> str:
    """A number in full, without thousands marks, and empty if it is NaN. Text that would be a formula is marked."""
    if isinstance(value, Real) and not isinstance(value, bool):
        # Fifteen digits are all that a spreadsheet keeps, and they hide the last bit of 0.1 + 0.2.
        return f"{float(value):z.15g}".replace(".", decimal) if math.isfinite(value) else ""
    text = "" if value is None else str(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def tabbed(rows: Iterable[Iterable[object]], decimal: str = ".") -> str:
    """For the clipboard."""
    stream = io.StringIO()
    csv.writer(stream, "excel-tab", lineterminator="\n").writerows(
        [pasted_text(it, decimal) for it in row] for row in rows
    )
    return stream.getvalue()
