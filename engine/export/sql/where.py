"""A node's rule as a WHERE clause on a table that stores its numbers, dates and times as such."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from engine.base.errors import CoppiceError
from engine.base.wording import listing, quoted
from engine.data.derivation import Derivation, Step, Type
from engine.data.schema import Column, Kind, sources_of
from engine.export.dialects import PORTABLE, Dialect
from engine.export.readings import Form, Reading
from engine.export.routes import Gate, Routes, Values
from engine.export.sql.inputs import Use, spelled_out, threshold, use_by, uses_in, without_codes
from engine.export.sql.parsing import padded
from engine.export.sql.steps import case, comment
from engine.export.sql.trees import Tests
from engine.model.tree import Tree

_LONGEST_FORMULA = 200_000


def where_clause(tree: Tree, node: int, dialect: Dialect = PORTABLE, notes: Sequence[str] = ()) -> str:
    """True of exactly the rows that reach `node` whole."""
    routes = Routes(tree)
    gates = _merged([routes.forks[-above].gate(routes.place(at)) for above, at in pairwise(tree.lineage(node))])
    columns = {known.column: routes.columns[known.column] for gate in gates for known, _ in gate.clauses}
    tests = _TableTests(dialect, columns, uses_in([routes]))
    conditions = [tests.gate(gate) for gate in gates]
    bracketed = [
        f"({it})" if gate.default and len(gates) > 1 else it for gate, it in zip(gates, conditions, strict=True)
    ]
    dressed = [quoted(it.name) for it in sources_of(columns.values()) if _was_dressed(Reading.of(it))]
    note = f"{listing(dressed)} must be stored as numbers, dates or times, not as the file's text." if dressed else ""
    return "".join(map(comment, [*notes, note])) + "WHERE " + ("\n  AND ".join(bracketed) or "1 = 1")


def _was_dressed(reading: Reading) -> bool:
    it = reading.spelling
    marks = (it.unit, it.grouped, it.decimal_comma, it.negative, it.date_order, it.from_numbers, it.read_as == "time")
    return reading.form is not Form.CATEGORY and any(marks)


def _reads_only_the_day(derivation: Derivation, name: str) -> bool:
    at = derivation.steps.index(Step("column", Type.DATE, texts=(name,)))
    users = {step.function for step in derivation.steps if at in step.arguments}
    return bool(users) and users <= {"year", "month", "weekday", "day_number", "is_blank"}


def _merged(gates: list[Gate]) -> list[Gate]:
    """The conditions on one column become one."""
    merged: dict[object, Gate] = {}
    for gate in gates:
        known, wanted = gate.clauses[0]
        key = known.column if len(gate.clauses) == 1 else gate
        if (earlier := merged.get(key)) and len(gate.clauses) == 1:
            gate = Gate(((known, _both(earlier.clauses[0][1], wanted)),), gate.default and earlier.default)
        merged[key] = gate
    return list(merged.values())


def _both(one: Values, other: Values) -> Values:
    if one.is_all or other.is_none:
        return other
    if other.is_all or one.is_none:
        return one
    if one.codes is None or other.codes is None:
        return replace(one, low=max(one.low, other.low), high=min(one.high, other.high))
    if one.inverted and other.inverted:
        return replace(one, codes=tuple(sorted({*one.codes, *other.codes})))
    listed, test = (other, one) if one.inverted else (one, other)
    return replace(listed, codes=tuple(it for it in listed.codes or () if (it in (test.codes or ())) != test.inverted))


class _TableTests(Tests):
    """On the table's own columns, with no step in between."""

    def __init__(self, sql: Dialect, columns: dict[int, Column], uses: dict[int, Use]) -> None:
        super().__init__(sql, columns, {})
        self._spellings: dict[int, dict[str, list[str]]] = {}
        for index, column in columns.items():
            use = uses.get(index, Use())
            if column.derivation:
                self.names[index] = self._derived(column, use)
            elif column.has_levels:
                self.names[index], self._spellings[index] = self._category(column, use)
            else:
                self.names[index] = self._stored(column)

    def is_missing(self, index: int) -> str:
        """A function of a column that keeps every value is left out."""
        column = self.columns[index]
        is_plain = not column.derivation and not self.names[index].startswith(("CASE", "NULLIF"))
        return f"{self.sql.column(column.name)} IS NULL" if is_plain else super().is_missing(index)

    def literals(self, index: int, code: int) -> list[str]:
        column = self.columns[index]
        if column.is_date_part:
            return [str(code + 1)]
        if column.derivation and column.derivation.type is Type.NUMBER:
            return [self.sql.number(float(column.keys[code]))]
        return super().literals(index, code) if column.derivation else self._spellings[index][column.keys[code]]

    def bound(self, index: int, value: float) -> str:
        column = self.columns[index]
        if column.is_clock and not column.derivation:
            seconds, micros = divmod(timedelta(seconds=abs(value)) // timedelta(microseconds=1), 10**6)
            clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}" + f".{micros:06}" * (micros > 0)
            return f"'{'-' * (value < 0)}{clock}'"
        return threshold(self.sql, column, value)

    def _stored(self, column: Column) -> str:
        sql, name = self.sql, self.sql.column(column.name)
        if column.kind is Kind.DATE:
            return name if sql.is_portable else sql.part(sql.written(name, sql.date_to_text), 1, 26)
        return name if column.is_clock else without_codes(sql, replace(column, missing=Reading.of(column).codes), name)

    def _category(self, column: Column, use: Use) -> tuple[str, dict[str, list[str]]]:
        """What to compare, and the literals that stand for each key."""
        sql, reading = self.sql, Reading.of(column)
        name = sql.column(column.name)
        if reading.level_form is Form.NUMBER and not reading.aliases.keys() - set(map(str, column.missing)):
            numeric = Column(column.name, Kind.NUMBER, missing=reading.codes)
            return without_codes(sql, numeric, name), {key: [sql.number(float(key))] for key in column.keys}
        folded = spelled_out(reading)
        is_loose = set(folded.values()) >= set(column.keys)
        meanings = folded if is_loose else {key: key for key in column.keys} | reading.aliases
        numbers = {f"{it:.0f}.0" if it % 1 == 0 else repr(it): key for it, key in reading.by_value.items()}
        meanings = numbers | meanings | {it.lower() if is_loose else it: key for it, key in reading.aliases.items()}
        text = f"LOWER(TRIM({sql.written(name)}))" if is_loose else sql.written(name)
        text = sql.exact.format(t=text) if is_loose else sql.kept(text)
        gaps = [it for it, key in meanings.items() if key is None]
        if use.minds_gaps:
            gaps += ["", *(it for it in reading.markers if is_loose and it not in meanings)]
        spellings: dict[str, list[str]] = {key: [] for key in column.keys}
        for spelling, key in meanings.items():
            spellings.get(key or "", []).append(sql.key(spelling))
        if gaps:
            text = f"CASE WHEN {sql.among(text, list(map(sql.key, gaps)), inverted=True)} THEN {text} END"
        return text, spellings

    def _derived(self, column: Column, use: Use) -> str:
        from engine.export.sql.derived import derived_sql  # sqlglot takes a tenth of a second to load

        sql, derivation = self.sql, column.derivation
        assert derivation is not None
        if column.is_date_part:  # by its number, without the step that names it
            derivation = Derivation(derivation.steps[:-1])

        def read(name: str, type: Type) -> str:
            source, stored = column.input_as(name, type), sql.column(name)
            if type is Type.DATE and _reads_only_the_day(derivation, name):
                return sql.written(stored, sql.date_to_text)
            if type is Type.DATE:
                text = sql.part(f"REPLACE({sql.written(stored, sql.date_to_text)}, 'T', ' ')", 1, 19)
                return f"CASE WHEN {stored} IS NOT NULL THEN {padded(sql, text)} END"
            if source.is_clock:
                text = sql.written(stored)
                hours, minutes, seconds = (sql.double(sql.part(text, at, 2)) for at in (1, 4, 7))
                return f"(3600 * {hours} + 60 * {minutes} + {seconds})"
            if type is Type.NUMBER:
                return sql.double(self._stored(source))
            own = use_by(column, source, use.keys)
            value, spellings = self._category(source, own)
            named = [(sql.among(value, spellings[key]), sql.key(key)) for key in source.keys if key in own.keys]
            return case([*named, (f"{value} IS NOT NULL", sql.kept(sql.written(stored)))])

        def in_brackets(code: str) -> str:
            if len(code) > _LONGEST_FORMULA:
                raise CoppiceError(
                    f"The formula of {quoted(column.name)} is too long for a WHERE clause. Export the SQL query, and "
                    "choose rows by its leaf column."
                )
            return f"({code})"

        value = in_brackets(derived_sql(derivation, sql, read, in_brackets))
        if derivation.type is Type.NUMBER:
            return without_codes(sql, replace(column, kind=Kind.NUMBER), value)
        return without_codes(sql, column, sql.exact.format(t=value) if column.has_levels else value)
