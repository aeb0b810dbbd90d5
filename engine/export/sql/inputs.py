"""The steps from a table's columns to the values that the trees ask about, and to the reason if one is unreadable."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import reduce

from engine.base.wording import quoted
from engine.data.derivation import Type
from engine.data.schema import Column, Kind, label_of
from engine.data.spelling import number_in
from engine.export.dialects import Dialect
from engine.export.readings import Form, Reading, fold
from engine.export.routes import Routes
from engine.export.sql.parsing import Parser, moment, text_of
from engine.export.sql.steps import Steps, case

_USUAL_GAPS = ("na", "n/a", "#n/a", "nan", "-nan", "nat", "null", "none", "\\n", "?", "-", ".")
"""Among numbers and dates. A rarer word for a gap is unreadable, which is safe and keeps the query short."""


@dataclass
class Use:
    """What the splits need to know of a category."""

    keys: set[str] = field(default_factory=set)
    minds_gaps: bool = False
    """Whether some split treats a missing value and an unseen one differently."""


def uses_in(trees: Iterable[Routes]) -> dict[int, Use]:
    uses: dict[int, Use] = {}
    for routes in trees:
        for fork in routes.forks.values():
            for ask in fork.asks:
                if (column := routes.columns[ask.known.column]).has_levels:
                    use = uses.setdefault(ask.known.column, Use())
                    use.keys.update(column.keys[code] for it in ask.sends.values() for code in it.codes or ())
                    joins_gaps = ask is fork.asks[-1] and ask.to(fork.otherwise).inverted
                    use.minds_gaps |= ask.known.is_all and not joins_gaps
    return uses


class Inputs:
    def __init__(self, steps: Steps, columns: dict[int, Column], uses: dict[int, Use]) -> None:
        self._steps, self._sql = steps, steps.dialect
        self._problems: dict[str, str] = {}
        steps.begin("inputs", "These steps only read each value, whether it is stored as text or not. NULL is missing.")
        self.names = {index: self._value(column, uses.get(index, Use())) for index, column in columns.items()}

    def problem(self) -> str | None:
        """Why a row can't be read, or NULL. None if every row can."""
        reasons = [(test, self._sql.text(reason)) for test, reason in self._problems.items()]
        if not reasons:
            return None
        self._steps.begin("checks", "A row with a value that can't be read gets no prediction.")
        return self._steps.define("coppice", "problem", case(reasons))

    def _value(self, column: Column, use: Use) -> str:
        if column.derivation is None:
            return self._read(column, use)
        from engine.export.sql.derived import derived_sql  # sqlglot takes a tenth of a second to load

        value = derived_sql(
            column.derivation,
            self._sql,
            lambda name, type: self._read(source := column.input_as(name, type), use_by(column, source, use.keys)),
            lambda code: self._hold(column, "part", code),
        )
        if column.has_levels and column.derivation.type is Type.NUMBER:
            return self._category_of(column, use.keys, [], self._hold(column, "number", value))
        value = self._sql.exact.format(t=f"({value})") if column.has_levels else value
        return self._hold(column, "value", without_codes(self._sql, column, value))

    def _read(self, column: Column, use: Use) -> str:
        reading = Reading.of(column)
        if reading.form is Form.CATEGORY:
            return self._category(reading, use)
        value, text = self._parsed(reading, reading.form, "read" if reading.codes else "value")
        self._check(reading, value, text)
        if reading.codes:
            is_value = self._sql.among(value, list(map(self._sql.number, reading.codes)), inverted=True)
            return self._hold(column, "value", f"CASE WHEN {is_value} THEN {value} END")
        return value

    def _parsed(self, reading: Reading, form: Form, role: str) -> tuple[str, str]:
        sql, parser = self._sql, Parser(self._steps, reading)
        if form is Form.NUMBER:
            branches, text = parser.number()
            words = {} if reading.column.has_levels else {**reading.aliases, **reading.folded}
            for number, texts in _grouped((fold(word), key) for word, key in words.items()).items():
                branches.append((sql.among(text, list(map(sql.text, texts))), sql.number(float(number or 0))))
            value = case(branches)
        else:
            value, text = parser.date() if form is Form.DATE else parser.time()
        return self._hold(reading.column, role, value), text

    def _check(self, reading: Reading, value: str, text: str, known: Iterable[str] = ()) -> None:
        declared = (it.strip().lower() for it in reading.spelling.markers)
        gaps = dict.fromkeys(["", *(it for it in _USUAL_GAPS if it in reading.markers), *declared, *known])
        is_filled = self._sql.among(text, list(map(self._sql.text, gaps)), inverted=True)
        reason = f"{quoted(reading.column.name)} can't be read as {reading.expected}"
        self._problems[f"{value} IS NULL AND {is_filled}"] = reason

    def _category(self, reading: Reading, use: Use) -> str:
        """The key of each category that a split names. No other has to be told apart, so no other is written out."""
        sql, column, parser = self._sql, reading.column, Parser(self._steps, reading)
        wanted: set[str | None] = {*use.keys, None}
        raw, form = self._steps.source(column.name), reading.level_form
        by_value = {value: key for value, key in reading.by_value.items() if key in wanted}
        exact = {text: key for text, key in reading.aliases.items() if key in wanted}
        folded = {text: key for text, key in spelled_out(reading).items() if key in wanted}
        if reading.spelling.folds:
            folded |= {f"{text}.": key for text, key in folded.items() if key and fold(f"{text}.") == fold(key)}
        own = {key.strip().lower() for key in column.keys}
        gaps = [it for it in ("", *reading.markers) if it not in own and it not in reading.folded]
        gaps = gaps if use.minds_gaps else []
        if form is None:
            # A key that is spelled as another's number is still itself.
            numbers = {key: number_in(key) for key in column.keys}
            exact |= {key: key for key, it in numbers.items() if it is not None and by_value.get(it, key) != key}
        if form is not Form.NUMBER and not (exact or folded or by_value or gaps or form):
            return self._hold(column, "value", sql.unless_empty(sql.kept(sql.written(raw))))

        number, text = self._parsed(reading, form or Form.NUMBER, "read") if form or by_value else ("", "")
        kept = sql.kept(sql.written(raw))
        kept = self._hold(column, "kept", kept) if sql.pads else kept
        loose = f"REPLACE({text or parser.lowered()}, '  ', ' ')" if any(" " in it for it in folded) else ""
        branches = [
            (sql.among(subject, list(map(spell, texts))), "NULL" if key is None else sql.key(key))
            for subject, spell, meanings in ((kept, sql.key, exact), (loose, sql.text, folded))
            for key, texts in _grouped(meanings.items()).items()
            for subject in [subject or text or parser.lowered()]
        ]
        if form:
            self._check(reading, number, text, [*map(fold, reading.aliases), *reading.folded])
        if form is Form.NUMBER:
            return self._category_of(column, use.keys, branches, number, by_value)
        for value, key in by_value.items():
            literal = sql.text(moment(value)) if form is Form.DATE else sql.number(value)
            branches.append((f"{number} = {literal}", "NULL" if key is None else sql.key(key)))
        if gaps:
            branches.append((sql.among(text or parser.lowered(), list(map(sql.text, gaps))), "NULL"))
        return self._hold(column, "value", case(branches, sql.unless_empty(kept)))

    def _category_of(
        self,
        column: Column,
        keys: Collection[str],
        branches: list[tuple[str, str]],
        number: str,
        by_value: dict[float, str | None] | None = None,
    ) -> str:
        """For categories that are numbers. A whole one is its own key."""
        sql = self._sql
        if by_value is None:
            by_value = {float(key): key for key in keys} | {float(code): None for code in column.missing}
        for value, key in sorted(by_value.items()):
            if key != label_of(value) or value % 1 or abs(value) >= 1e15:
                branches.append((f"{number} = {sql.number(value)}", "NULL" if key is None else sql.key(key)))
        return self._hold(column, "value", case(branches, text_of(sql, number)))

    def _hold(self, column: Column, role: str, code: str) -> str:
        is_named = role == "value" or column.derivation
        return (self._steps.define if is_named else self._steps.about)(column.name, role, code)


def use_by(derived: Column, source: Column, keys: Collection[str]) -> Use:
    """Of an input of a formula or a recode. Its other categories may be people's names, and stay behind."""
    assert derived.derivation is not None
    named = {*keys, *(text for step in derived.derivation.steps if step.function != "column" for text in step.texts)}
    folded = set(map(fold, named))
    is_short = len(source.keys) <= 2 and not Reading.of(source).spelling.folds
    return Use({key for key in source.keys if fold(key) in folded or (is_short and key in ("True", "False"))}, True)


def spelled_out(reading: Reading) -> dict[str, str | None]:
    """`Reading.folded`, for text that has only been trimmed and lowered. SQLite lowers just A to Z."""
    texts: dict[str, str | None] = {}
    keys = {fold(key): key for key in reading.column.keys}
    is_a_truth = "true" in reading.folded or "false" in reading.folded
    for text, key in reading.folded.items():
        if is_a_truth and text not in keys and text not in _TRUTHS:
            continue
        own = keys.get(text, text).strip()
        forms = [text, own.lower()] + [it.encode().lower().decode() for it in (own, text.upper(), text.title())]
        texts |= {it: key for it in forms if reading.folded.get(it, key) == key}
    return texts


_TRUTHS = ("true", "yes", "y", "t", "1", "1.0", "false", "no", "n", "f", "0", "0.0")


def without_codes(sql: Dialect, column: Column, value: str) -> str:
    codes = (sql.key(str(it)) if column.has_levels else sql.number(float(it)) for it in column.missing)
    return reduce(lambda inner, code: f"NULLIF({inner}, {code})", codes, value)


def threshold(sql: Dialect, column: Column, value: float) -> str:
    return f"'{moment(value)}'" if column.kind is Kind.DATE else sql.number(value)


def _grouped(meanings: Iterable[tuple[str, str | None]]) -> dict[str | None, list[str]]:
    groups: dict[str | None, list[str]] = {}
    for text, key in meanings:
        groups.setdefault(key, []).append(text)
    return groups
