"""A tree's splits as CASE expressions."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence

from engine.data.schema import Column
from engine.export.dialects import Dialect
from engine.export.routes import Conditional, Gate, Routes, Values
from engine.export.sql.inputs import threshold
from engine.export.sql.steps import Steps, case, enclosed, indented, summed

_MOST_NESTING = 8
"""SQL Server allows 10 levels of CASE, and SQLite's parser runs out of stack soon after. A test may add one."""
_LONGEST_LOOKUP = 32


class Tests:
    """Conditions on a model's columns. None is a value, since SQL Server and Oracle have no true and false."""

    def __init__(self, sql: Dialect, columns: dict[int, Column], names: dict[int, str]) -> None:
        self.sql, self.columns, self.names = sql, columns, names

    def gate(self, gate: Gate) -> str:
        """True if the row passes. Otherwise it is false or NULL."""
        if len(gate.clauses) > 1:
            answers = [
                f"WHEN {self.test(values)} THEN {answer}"
                for known, wanted in gate.clauses
                for values, answer in ((wanted, 1), (known, 0))
                if not values.is_none
            ]
            return f"CASE {' '.join(answers)} ELSE {int(gate.default)} END = 1"
        known, wanted = gate.clauses[0]
        tests = [] if wanted.is_none else [self.test(wanted)]
        return " OR ".join([*tests, self.is_missing(known.column)] if gate.default else tests) or "1 = 0"

    def test(self, values: Values) -> str:
        name = self.names[values.column]
        if values.is_all:
            return f"{name} IS NOT NULL"
        if values.codes is not None:
            literals = [it for code in values.codes for it in self.literals(values.column, code)]
            return self.sql.among(name, literals, values.inverted)
        bounds = [(">", values.low), ("<=", values.high)]
        return " AND ".join(
            f"{name} {sign} {self.bound(values.column, at)}" for sign, at in bounds if math.isfinite(at)
        )

    def is_missing(self, index: int) -> str:
        return f"{self.names[index]} IS NULL"

    def literals(self, index: int, code: int) -> list[str]:
        return [self.sql.key(self.columns[index].keys[code])]

    def bound(self, index: int, value: float) -> str:
        return threshold(self.sql, self.columns[index], value)


class TreeWriter:
    def __init__(self, steps: Steps, tests: Tests, routes: Routes, name: str) -> None:
        self._steps, self._tests, self._routes, self._name = steps, tests, routes, name

    def descent(self, result: Callable[[int], str] = str, first: Sequence[str] = (), last: str = "{}") -> str:
        """The `result` for the place where a row ends. `first` are lines to come first; `last` wraps the ELSE."""

        def choice(at: Conditional | int, depth: int) -> str:
            if isinstance(at, int):
                return result(at)
            if depth and at.nesting <= _MOST_NESTING < depth + at.nesting:
                return self._steps.define(self._name, "branch", written(at, 0, ()))
            return written(at, depth, ())

        def written(at: Conditional, depth: int, first: Sequence[str]) -> str:
            lines = [*first, *(f"WHEN {self._tests.gate(gate)} THEN {choice(it, depth + 1)}" for gate, it in at.cases)]
            otherwise = (last if depth == 0 else "{}").format(result(at.otherwise))
            return enclosed("CASE", [*lines, f"ELSE {otherwise}"]) if lines else otherwise.partition("  --")[0]

        return written(self._routes.descent, 0, first)

    def figure(self, figures: Sequence[float]) -> str:
        """The figure of the outcome where a row ends, as a double. For a tree that spreads no rows."""
        sql = self._steps.dialect
        return self.descent(lambda place: sql.figure(figures[place - 1]), last=sql.double("{}"))

    def blend(self, place: str, figures: Sequence[float]) -> str:
        """As `figure`, given the row's `place`. A row that is spread gets each branch's figure times its share."""
        routes, sql = self._routes, self._steps.dialect
        whole = lookup(sql, place, figures)
        if not routes.spreads:
            return whole
        parts = {at: (sql.figure(figure), 0) for at, figure in enumerate(figures, 1) if figure}
        for at, fork in reversed(routes.forks.items()):
            shares = dict(routes.pieces(fork)) if fork.spreads else {}
            terms, height = [], 0
            for onward in dict.fromkeys([*fork.destinations, *shares]):
                if onward == at or onward not in parts:
                    continue
                code, below = parts.pop(onward)
                factor = f"CASE WHEN {self._tests.gate(fork.gate(onward))} THEN 1"
                if onward in shares:
                    factor += f" WHEN {self._tests.gate(fork.gate(at))} THEN {sql.double(sql.figure(shares[onward]))}"
                terms.append(
                    f"{factor} ELSE 0 END * {code}" if shares else f"{sql.double(factor + ' ELSE 0 END')} * {code}"
                )
                height = max(height, below + 1)
            if terms:
                parts[at] = f"(\n{indented(summed(terms))}\n)", height
            if height == _MOST_NESTING and at:
                parts[at] = self._steps.define(self._name, "blend", case([(f"{place} <= 0", parts[at][0])])), 0
        if 0 not in parts:
            return whole
        blended = self._steps.define(self._name, "blend", case([(f"{place} <= 0", parts[0][0])]))
        return f"COALESCE({blended}, {whole})"


def lookup(sql: Dialect, place: str, figures: Sequence[float]) -> str:
    """The figure of each place, counted from 1, as a double."""
    listed = {at: sql.figure(figure) for at, figure in enumerate(figures, 1) if figure}
    return chosen(sql, place, listed, sql.double("0"))


def chosen(sql: Dialect, place: str, results: dict[int, str], otherwise: str | None = None) -> str:
    """The result for each place, in rising order. A CASE is searched from its top, so a long one is cut into blocks."""
    if len(results) > _LONGEST_LOOKUP:
        pairs, size = list(results.items()), max(_LONGEST_LOOKUP, math.isqrt(len(results)))
        blocks = (pairs[start : start + size] for start in range(0, len(pairs), size))
        inner = "" if otherwise is None else " ELSE 0"
        lines = [
            f"WHEN {place} <= {block[-1][0]} THEN CASE {place} "
            + " ".join(f"WHEN {at} THEN {result}" for at, result in block)
            + f"{inner} END"
            for block in blocks
        ]
        return enclosed("CASE", lines + [f"ELSE {otherwise}"] * (otherwise is not None))
    groups: dict[str, list[str]] = {}
    for at, result in results.items():
        groups.setdefault(result, []).append(str(at))
    if len(groups) == len(results):
        return case(((places[0], result) for result, places in groups.items()), otherwise, of=place)
    return case(((sql.among(place, places), result) for result, places in groups.items()), otherwise)
