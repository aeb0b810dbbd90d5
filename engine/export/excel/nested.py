"""A small tree as one formula of nested IFs, which an analyst can read."""

import math
import re
from collections.abc import Mapping
from itertools import accumulate

from engine.data.schema import Kind
from engine.export.excel.cells import (
    MOST_FORMULA_CHARACTERS,
    ROW,
    bound_cell,
    has_number,
    level_cell,
    number_text,
    text_literal,
)
from engine.export.routes import Conditional, Gate, Routes, Values, last_moment

_MOST_NESTING = 64
_MOST_ARGUMENTS = 255
_LONGEST_ROW_NUMBER = "1048576"
_ROOM_AROUND = 30
"""For the IF that blanks the result of a row that can't be read."""


class _PastLimits(Exception):
    pass


def nested_formula(routes: Routes, cells: Mapping[int, str]) -> str | None:
    """The row's place, from the `cells` that hold each column. None if that is too much for one formula."""
    if routes.tree.n_leaves > MOST_FORMULA_CHARACTERS // 10:
        return None
    try:
        formula = _Nesting(routes, cells).choice(routes.descent)
    except _PastLimits:
        return None
    brackets = re.findall(r"[()]", re.sub(r'"[^"]*"', "", formula))
    nesting = max(accumulate(1 if bracket == "(" else -1 for bracket in brackets), default=0)
    length = len(formula.replace(ROW, _LONGEST_ROW_NUMBER)) + _ROOM_AROUND
    fits = nesting < _MOST_NESTING and length < MOST_FORMULA_CHARACTERS
    return formula if fits else None


class _Nesting:
    def __init__(self, routes: Routes, cells: Mapping[int, str]) -> None:
        self.columns = routes.columns
        self.cells = cells

    def choice(self, result: Conditional | int) -> str:
        if isinstance(result, int):
            return str(result)
        openings = [f"IF({self._gate(gate)},{self.choice(inner)}," for gate, inner in result.cases]
        return "".join(openings) + str(result.otherwise) + ")" * len(openings)

    def _gate(self, gate: Gate) -> str:
        wanted = gate.clauses[0][1]
        if len(gate.clauses) == 1 and wanted.codes and gate.default == wanted.inverted:
            return self._test(wanted)  # an empty cell is none of the levels
        if len(gate.clauses) == 1 and wanted.is_none:  # only a missing value comes this way
            return f"NOT({self._knows(gate.clauses[0][0])})"
        openings = [f"IF({self._knows(known)},{self._test(wanted)}," for known, wanted in gate.clauses]
        return "".join(openings) + str(gate.default).upper() + ")" * len(openings)

    def _knows(self, known: Values) -> str:
        column, cell = self.columns[known.column], self.cells[known.column]
        if column.has_levels:
            return f'{cell}<>""' if known.is_all else self._test(known)
        is_known = has_number(column, cell)
        return is_known if known.is_all else f"IF({is_known},{self._test(known)},FALSE)"

    def _test(self, values: Values) -> str:
        if values.is_all or values.is_none:
            return str(values.is_all).upper()
        if values.codes is None:
            bounds = [(">", values.low), ("<=", values.high)]
            return _joined("AND", [self._compared(values.column, sign, at) for sign, at in bounds if math.isfinite(at)])
        listed = self._is_among(values.column, values.codes)
        return f"NOT({listed})" if values.inverted else listed

    def _compared(self, index: int, sign: str, threshold: float) -> str:
        column = self.columns[index]
        bound = bound_cell(column, threshold)
        if column.kind is Kind.DATE and bound > 60 and bound.is_integer():
            day = last_moment(threshold)
            return f"{self.cells[index]}{sign}DATE({day.year},{day.month},{day.day})"
        return f"{self.cells[index]}{sign}{number_text(bound)}"

    def _is_among(self, index: int, codes: tuple[int, ...]) -> str:
        column, cell = self.columns[index], self.cells[index]
        levels = [level_cell(column.levels[code]) for code in codes]
        tests = [_equals(cell, level) for level in levels if not isinstance(level, str)]
        texts = [_literal(level) for level in levels if isinstance(level, str)]
        if len(texts) > 1:
            return _joined("OR", [*tests, f"OR(EXACT({cell},{{{','.join(texts)}}}))"])
        return _joined("OR", [*tests, *(f"EXACT({cell},{text})" for text in texts)])


def _equals(cell: str, level: float) -> str:
    literal = str(level).upper() if isinstance(level, bool) else number_text(level)
    return f"{cell}={literal}" if level else f'AND({cell}<>"",{cell}={literal})'  # an empty cell equals 0


def _literal(text: str) -> str:
    if (literal := text_literal(text)) is None:
        raise _PastLimits
    return literal


def _joined(function: str, tests: list[str]) -> str:
    if len(tests) > _MOST_ARGUMENTS:
        raise _PastLimits
    return tests[0] if len(tests) == 1 else f"{function}({','.join(tests)})"
