"""Names and scores as the fields of a Grid."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from engine.base.wording import percent, rounded_number
from engine.evaluate.segments.columns import TableColumn
from gui.kit.grid import Field, number_field


def words_field(title: str, texts: Sequence[str]) -> Field:
    return Field(title, texts.__getitem__)


def share_field(title: str, shares: ArrayLike, help: str = "") -> Field:
    return number_field(title, np.asarray(shares, float), partial(percent, decimals=1), help)


def figure_field(title: str, numbers: ArrayLike, help: str = "") -> Field:
    return number_field(title, np.asarray(numbers, float), partial(rounded_number, digits=4), help)


def column_field(column: TableColumn) -> Field:
    values = column.values
    keys = None if values is None else lambda: values
    return Field(column.title, column.text, column.help, values is not None, keys, stretches=False)


def folded(title: str, longest: int = 9) -> str:
    """On two lines, so that a long title does not widen a column of short figures."""
    first, space, rest = title[:40].partition(" ")
    return f"{first}\n{rest}" if space and len(title) > longest else title
