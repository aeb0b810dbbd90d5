"""A query as a chain of steps, each of which works out new columns of the same row from earlier ones."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from engine.drawing.style import one_line
from engine.export.dialects import Chain, Dialect

ROW = "coppice_row"
_WORD = re.compile(r"\w+")
_QUOTED_OR_BREAK = re.compile(r"""--[^\n]*|'[^']*'|"[^"]*"|`[^`]*`|\[[^]]*\]|\n""")
_ACTED_ON = re.compile(r"&(?=\S)|\$(?=[({])|\\$|\*(?=/)|/(?=\*)")
"""What some client takes, even in a comment, for a variable or for the line's going on."""
_LONGEST_SUM = 40
_ANOTHER_TABLE = "To score another table, put its name in place of data."


class TooLargeError(Exception):
    def __init__(self, amount: float, most: float, unit: str) -> None:
        self.amount, self.most, self.unit = amount, most, unit


@dataclass
class _Step:
    title: str
    about: str
    columns: dict[str, str] = field(default_factory=dict)
    reads: set[str] = field(default_factory=set)


class Steps:
    def __init__(self, dialect: Dialect, taken: Iterable[str]) -> None:
        """`taken` are the names of the table's columns."""
        self.dialect = dialect
        self._taken = {ROW, "data", "source", "numbered", "terms", *(name.lower() for name in taken)}
        self._sources: dict[str, str] = {}
        self._steps: list[_Step] = []
        self._written: dict[str, str] = {}
        """Each working column's bare name, and that name as the query has it."""
        self._held: dict[str, str] = {}
        self._layers: dict[str, int] = {}
        self._phase, self._first = _Step("", ""), 0
        self.size = 0

    def source(self, name: str) -> str:
        """What the query calls one of the table's columns. The table's own name for it is written only once."""
        if name not in self._sources:
            self._sources[name] = self._new(f"x{len(self._sources) + 1}", "raw")
        return self._written[self._sources[name]]

    def about(self, name: str, role: str, code: str) -> str:
        """As `define`, on the way from a table's column to its value. Short names keep such lines out of the way."""
        return self.define(self.source(name).partition("_")[0], role, code)

    def begin(self, title: str, about: str) -> None:
        """What is defined next goes into a new step, or into several if some of it reads the rest."""
        self._phase, self._first, self._layers = _Step(title, about), len(self._steps), {}

    def define(self, subject: str, role: str, code: str) -> str:
        """Returns the new column's name."""
        if code in self._held:
            return self._held[code]
        words = _WORD.findall(code)
        self._check(code, words)
        reads = self._written.keys() & set(words)
        layer = 1 + max((self._layers.get(it, -1) for it in reads), default=-1)
        if self._first + layer == len(self._steps):
            self._steps.append(_Step(self._unused(self._phase.title), "" if layer else self._phase.about))
        name, step = self._new(subject, role), self._steps[self._first + layer]
        step.columns[name], self._layers[name] = code, layer
        step.reads |= reads
        self._held[code] = self._written[name]
        return self._written[name]

    def statement(self, prediction: tuple[str, str], others: Sequence[tuple[str, str]]) -> str:
        """The table's rows, after the `prediction` and before the `others`. Each is an expression and its title."""
        first, *rest = (f"{code} AS {title}" for code, title in (prediction, *others))
        wanted = self._written.keys() & set(_WORD.findall(" ".join(code for code, _ in (prediction, *others))))
        passed: list[list[str]] = []
        """For each step, the earlier columns that are needed after it."""
        order = {name: at for at, name in enumerate(self._written)}
        for step in reversed(self._steps):
            wanted -= step.columns.keys()
            passed.insert(0, sorted(wanted, key=order.__getitem__))
            within(len(wanted) + len(step.columns) + 1, self.dialect.most_columns, "columns")
            wanted |= step.reads
        within(len(self._steps), self.dialect.most_steps, "steps")
        if self.dialect.chain is Chain.LATERAL:
            return self._lateral(first, rest)
        return (self._carried if self.dialect.chain is Chain.CARRIED else self._joined)(first, rest, passed)

    def _joined(self, first: str, rest: list[str], passed: list[list[str]]) -> str:
        about, order = _ANOTHER_TABLE, ""
        if self.dialect.chain is Chain.MATCHED and self._sources:
            cells = (f"QUOTE(CAST(source.{self.dialect.column(it)} AS BINARY))" for it in self._sources)
            order = f"ORDER BY SHA2(CONCAT({', '.join(cells)}), 256)"
            about += "\nThe order keeps each row with its own answer. It has to name every column that is read."
        body = f"SELECT ROW_NUMBER() OVER ({order}) AS {ROW}, source.*\nFROM data AS source"
        parts = [self._part("numbered", about, body)]
        last = "numbered"
        if self._sources:
            parts.append(self._naming("named AS (SELECT " + ROW + ", {} FROM numbered),", "numbered")[:-1])
            last = "named"
        for step, names in zip(self._steps, passed, strict=True):
            kept = ", ".join([ROW, *map(self._written.__getitem__, names)])
            parts.append(self._part(step.title, step.about, f"{selected([kept, *self._items(step)])}\nFROM {last}"))
            last = step.title
        result = selected([first, "numbered.*", *rest]) + "\nFROM numbered"
        result += f"\nJOIN {last} ON {last}.{ROW} = numbered.{ROW}" * (last != "numbered")
        if self.dialect.is_portable:  # in a subquery, the prediction keeps its name if the table has such a column too
            result = f"SELECT * FROM (\n{indented(result)}\n) AS scored\nORDER BY {ROW}"
        return "WITH\n" + ",\n\n".join(parts) + f"\n\n{result}"

    def _carried(self, first: str, rest: list[str], passed: list[list[str]]) -> str:
        parts = [comment(_ANOTHER_TABLE) + "source AS (SELECT * FROM data)"]
        last, held = "source", list(self._sources.values())
        if self._sources:
            parts.append(self._naming("named AS (SELECT *, {} FROM source),", "source")[:-1])
            last = "named"
        for step, names in zip(self._steps, passed, strict=True):
            needed = set(names)
            row = self._all_but([it for it in held if it not in needed])
            parts.append(self._part(step.title, step.about, f"{selected([row, *self._items(step)])}\nFROM {last}"))
            last, held = step.title, [*names, *step.columns]
        return "WITH\n" + ",\n\n".join(parts) + f"\n\n{selected([first, self._all_but(held), *rest])}\nFROM {last}"

    def _all_but(self, names: list[str]) -> str:
        return f"* {self.dialect.drop} ({', '.join(map(self._written.__getitem__, names))})" if names else "*"

    def _lateral(self, first: str, rest: list[str]) -> str:
        dialect = self.dialect
        lines = [selected([first, "source.*", *rest])]
        lines.append(comment(_ANOTHER_TABLE) + "FROM data source")
        if self._sources:
            line = " ".join(dialect.step.format(title="named", body="SELECT {}").split())
            lines.append(self._naming(line, "source"))
        for step in self._steps:
            body = f"{dialect.select}\n" + indented(",\n".join(self._items(step)))
            lines.append(self._part(step.title, step.about, body))
        return "\n".join(lines)  # a blank line would end the statement in SQL*Plus

    def _naming(self, template: str, table: str) -> str:
        """One line maps the table's names. They are qualified, since SQLite takes an unknown quoted name for text."""
        dialect = self.dialect

        def line(names: Iterable[str]) -> str:
            pairs = zip(names, self._sources.values(), strict=True)
            return template.format(", ".join(f"{table}.{name} AS {self._written[own]}" for name, own in pairs))

        usual = line(map(dialect.column, self._sources))
        lowered = (it.lower() if it.isidentifier() and it.isascii() else it for it in self._sources)
        other = line(map(dialect.identifier, lowered if dialect.is_portable else self._sources))
        about = comment("The columns that are read. If the table has other names for them, change this one line.")
        if other != usual and other.isprintable() and not _ACTED_ON.search(other):
            made = "PostgreSQL table was made without" if dialect.is_portable else "table was made with"
            about += f"-- If the {made} quotes around its names, the line is:\n-- {other}\n"
        return about + usual

    def _items(self, step: _Step) -> list[str]:
        return [f"{code} AS {self._written[name]}" for name, code in step.columns.items()]

    def _part(self, title: str, about: str, body: str) -> str:
        return comment(about) + self.dialect.step.format(title=title, body=indented(body))

    def _new(self, subject: str, role: str) -> str:
        """Two words are never a reserved one."""
        stem = "_".join(re.findall(r"[^\W_]+", subject.lower())).encode()[:40].decode(errors="ignore") or "column"
        name = self._unused(f"{'c' * stem[0].isdigit()}{stem}_{role}")
        self._written[name] = name if name.isascii() else self.dialect.identifier(name)
        return name

    def _unused(self, wanted: str) -> str:
        name, copy = wanted, 1
        while name in self._taken:
            copy += 1
            name = f"{wanted}_{copy}"
        self._taken.add(name)
        return name

    def _check(self, code: str, words: list[str]) -> None:
        self.size += len(code)
        within(self.size, self.dialect.most_characters, "characters")
        if len(words) > self.dialect.most_operands:
            n_operands = sum(not it.isupper() for it in words) - code.count(".")
            within(n_operands, self.dialect.most_operands, "names and numbers in one expression")


def within(amount: float, most: float, unit: str) -> None:
    if amount > most:
        raise TooLargeError(amount, most, unit)


def remark(text: str) -> str:
    """Whatever a user's text holds, it stays inside the comment."""
    return "-- " + _ACTED_ON.sub(lambda found: found[0] + ("." if found[0] == "\\" else " "), one_line(text))


def comment(text: str) -> str:
    lines = (line for paragraph in text.split("\n") for line in textwrap.wrap(one_line(paragraph), 116))
    return "".join(f"{remark(line)}\n" for line in lines)


def selected(items: Sequence[str]) -> str:
    return "SELECT\n" + indented(",\n".join(items))


def case(branches: Iterable[tuple[str, str]], otherwise: str | None = None, of: str = "") -> str:
    """One line for each test and its result."""
    lines = [f"WHEN {test}{chr(10) + '  ' if chr(10) in test else ' '}THEN {_hung(then)}" for test, then in branches]
    if not lines:
        return otherwise or "NULL"
    return enclosed(f"CASE {of}".strip(), lines + [f"ELSE {otherwise}"] * (otherwise is not None))


def _hung(code: str) -> str:
    return code if code.startswith("CASE\n") else indented(code)[2:]


def enclosed(opening: str, lines: Iterable[str]) -> str:
    return f"{opening}\n" + indented("\n".join(lines)) + "\nEND"


def summed(terms: Sequence[str], gap: str = "\n") -> str:
    """A long sum is bracketed in parts, since to a parser each + is one level deeper."""
    while len(terms) > _LONGEST_SUM:
        terms = [f"({summed(terms[at : at + _LONGEST_SUM], gap)})" for at in range(0, len(terms), _LONGEST_SUM)]
    return f"{gap}+ ".join(terms) or "0"


def indented(code: str) -> str:
    """Leaves alone the line breaks inside a user's quoted text."""
    if "'" not in code and '"' not in code and "`" not in code and "[" not in code:
        return "  " + code.replace("\n", "\n  ")
    return "  " + _QUOTED_OR_BREAK.sub(lambda found: "\n  " if found[0] == "\n" else found[0], code)
