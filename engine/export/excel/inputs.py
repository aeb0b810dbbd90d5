"""The cells that a user types into: what they hold at first, and the test of whether the formulas can read one."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any

import pandas as pd
from xlsxwriter.utility import xl_col_to_name

from engine.base.views import Floats
from engine.data.encoding import encode_column, plain_level
from engine.data.number_format import DAY
from engine.data.schema import EPOCH, UNSEEN, Column, Kind, label_of
from engine.export.excel.book import FIRST_DAY
from engine.export.excel.cells import LARGEST, ROW, encoded_cell, level_cell
from engine.export.readings import Form, Reading

_LAST_DAY = 2_958_466


@dataclass(frozen=True, eq=False)
class Input:
    """A column of the Data sheet that the tree reads."""

    column: Column
    place: int
    choices: str
    """The name of the range that lists its levels."""
    series: pd.Series

    @property
    def cell(self) -> str:
        return f"{xl_col_to_name(self.place)}{ROW}"

    @cached_property
    def encoded(self) -> Floats:
        return encode_column(self.column, self.series)

    @cached_property
    def cells(self) -> list[Any]:
        column, encoded = self.column, self.encoded.tolist()
        if column.kind is Kind.DATE:
            return [_date_cell(column, value) for value in encoded]
        if not column.has_levels:
            return [encoded_cell(column, value) for value in encoded]
        levels = [level_cell(level) for level in column.levels]
        pairs = zip(encoded, self.series.tolist(), strict=True)
        return [own if code == UNSEEN else levels[int(code)] if code >= 0 else None for code, own in pairs]

    @property
    def has_early_dates(self) -> bool:
        """Whether it holds a date from before a spreadsheet's calendar, or has no rows to tell by."""
        if self.column.kind is not Kind.DATE:
            return False
        return bool(self.series.isna().all()) or any(isinstance(cell, str) for cell in self.cells)

    @property
    def style(self) -> str | None:
        column = self.column
        if column.is_clock:
            return "time"
        if column.kind is Kind.DATE:
            return "moment" if (self.encoded % DAY > 0).any() else "date"
        return "text" if column.levels and all(isinstance(level, str) for level in column.levels) else None

    def validation(self, choices: str = "") -> dict[str, Any] | None:
        """Offers a category's levels, and refuses text where a number or a date belongs."""
        column = self.column
        if column.has_levels:
            listed = {"validate": "list", "source": f"={choices or self.choices}", "show_error": False}
            return listed if column.levels else None
        message = f"The tree expects a {Reading.of(column).form} here. Leave the cell empty if it is not known."
        rule = {"validate": "decimal", "criteria": ">=", "value": -LARGEST, "error_message": message}
        return None if self.has_early_dates else rule

    @property
    def complaint(self) -> str:
        reading = Reading.of(self.column)
        fault = "is not spelled as in its list" if self.column.has_levels else f"is not a {reading.form}"
        return f"{self.column.title[:100]} {fault}. "

    def is_unreadable(self, cell: str, listed: Callable[[Sequence[object]], str]) -> str:
        """The formula for whether the cell would be taken for missing or unseen, though it may mean something else."""
        column = self.column
        if not column.has_levels:
            is_odd = f"N({cell})>={_LAST_DAY}" if column.kind is Kind.DATE else f"ISLOGICAL({cell})"
            return f'IF(ISTEXT({cell}),TRIM({cell})<>"",{is_odd})'
        form = Reading.of(column).level_form
        if form is None:
            is_odd = f'SUMPRODUCT(1*({listed(self._lookalikes())}=LOWER(TRIM({cell}&""))))>0'
        else:
            is_odd = f"ISTEXT({cell})" if form is Form.NUMBER else f"ISNUMBER({cell})"
        are_texts = {isinstance(level_cell(level), str) for level in column.levels}
        tests = [f'{cell}=""']
        if True in are_texts:
            tests.append(f'SUMPRODUCT(1*EXACT({self.choices},{cell}&""))>0')
        if False in are_texts:
            tests.append(f"IF(ISTEXT({cell}),FALSE,ISNUMBER(MATCH({cell},{self.choices},0)))")
        return f"IF(OR({','.join(tests)}),FALSE,{is_odd})"

    def _lookalikes(self) -> list[str]:
        """What Coppice would read as one of the levels, or as missing. The formulas match only the exact spelling."""
        reading = Reading.of(self.column)
        texts = [*reading.markers, *reading.aliases, *reading.folded, *map(label_of, reading.by_value)]
        own = [*self.column.missing, *self.series[self.encoded == UNSEEN].unique().tolist()]
        understood = {label_of(plain_level(value)).lower() for value in own}
        return sorted({text.lower() for text in texts} - understood)


def _date_cell(column: Column, encoded: float) -> float | str:
    days = encoded_cell(column, encoded)
    if not days < FIRST_DAY:
        return days
    return (EPOCH + timedelta(seconds=encoded)).isoformat(" ").removesuffix(" 00:00:00")


def days_formula(cell: str) -> str:
    """The count of days in a cell that may hold an early date as text. Other text is left as it is."""
    year, month, day = f"LEFT({cell},4)+2000", f"MID({cell},6,2)+0", f"MID({cell},9,2)+0"
    date = f"DATE({year},{month},{day})"  # the calendar is the same 2,000 years on, which is 730,485 days
    seconds = f"MID({cell},12,2)*3600+MID({cell},15,2)*60+MID({cell},18,2)+IF(LEN({cell})=26,RIGHT({cell},6)/1000000,0)"
    is_laid_out = f'MID({cell},5,1)&MID({cell},8,1)="--",OR(LEN({cell})={{10,19,26}})'
    is_sound = f"AND({is_laid_out},MONTH({date})={month},DAY({date})={day})"
    days = f"{date}-730485+IF(LEN({cell})>10,({seconds})/{DAY},0)"
    return f'IF(ISTEXT({cell}),IFERROR(IF({is_sound},{days},{cell}),{cell}),IF({cell}="","",{cell}))'
