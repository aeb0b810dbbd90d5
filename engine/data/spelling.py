"""How a file wrote the values of a column. A model keeps this, so that its exports can read such a file."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any

LAST_SHORT_YEAR = 2049


@dataclass(frozen=True)
class Spelling:
    """The defaults describe a column that came from no file."""

    read_as: str = ""
    """What the file's cells were, if "date" or "time". The user may since have made categories of them."""
    decimal_comma: bool = False
    grouped: bool = False
    """Whether the other of point and comma marked thousands."""
    unit: str = ""
    negative: str = ""
    """Which of "debit" and "credit" is below zero, if amounts ended in DR or CR."""
    date_order: str = ""
    """One of "dmy", "mdy" and "ymd". Empty if no date depended on it."""
    last_year: int = LAST_SHORT_YEAR
    """The latest year that two digits stand for."""
    from_numbers: bool = False
    """Whether bare numbers were dates."""
    in_utc: bool = False
    """Whether the times were in several zones, and so were read as UTC."""
    in_minutes: bool = False
    """Whether 3:45 was minutes and seconds."""
    folds: bool = False
    """Whether categories that differ only in letter case or spacing are one."""
    markers: tuple[str, ...] = ()
    """Texts that the user or the file declared to be missing values."""
    codes: tuple[tuple[str, str], ...] = ()
    """Each code of an SPSS, Stata or SAS file, with its label."""

    @property
    def numbers(self) -> dict[str, float]:
        """The code of each label, where the code is a number and the label is not."""
        pairs = ((label, number_in(code)) for code, label in self.codes if number_in(label) is None)
        return {label: number for label, number in pairs if number is not None}

    def naming(self, keys: Collection[str]) -> "Spelling":
        """With the codes of these categories only. The others' labels may be people's names."""
        return replace(self, codes=tuple(pair for pair in self.codes if pair[0] in keys or pair[1] in keys))

    def to_json(self) -> dict[str, Any]:
        """Only what differs from the defaults."""
        return {name: value for name, value in vars(self).items() if value != getattr(Spelling, name)}

    @staticmethod
    def from_json(stored: dict[str, Any]) -> "Spelling":
        """Raises ValueError if it is damaged."""
        known = {name: _as_tuples(value) for name, value in stored.items() if name in Spelling.__dataclass_fields__}
        if any(type(value) is not type(getattr(Spelling, name)) for name, value in known.items()):
            raise ValueError("a column's spelling has a value of the wrong type")
        it = Spelling(**known)
        are_pairs = all(isinstance(pair, tuple) and len(pair) == 2 for pair in it.codes)
        if not (
            are_pairs
            and all(isinstance(text, str) for texts in (it.markers, *it.codes) for text in texts)
            and it.read_as in ("", "date", "time")
            and it.negative in ("", "debit", "credit")
            and it.date_order in ("", "dmy", "mdy", "ymd")
            and 1900 < it.last_year < 9999
        ):
            raise ValueError("a column's spelling is not one that a file can have")
        return it


def number_in(text: str) -> float | None:
    """None unless the text is a finite number."""
    try:
        return value if math.isfinite(value := float(text)) else None
    except ValueError:
        return None


def _as_tuples(value: Any) -> Any:
    return tuple(map(_as_tuples, value)) if isinstance(value, list) else value
