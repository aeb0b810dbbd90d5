"""A tree as one SQL statement, the same for SQLite, DuckDB and PostgreSQL."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.base.errors import CoppiceError
from engine.base.wording import count, quoted
from engine.data.derivation import Type
from engine.data.schema import Column, sources_of
from engine.export import sql_values as sql
from engine.export.comments import as_comments
from engine.export.routes import Conditional, Gate, Routes, Values
from engine.model.tree import TIE, Tree
from engine.predict.names import Names, probability_titles
from engine.reading.matching import names_in

_MOST_NESTING = 10  # SQLite's parser runs out of stack soon after this
_NAME_BYTES = 56  # PostgreSQL cuts a name at 63, and this leaves room for a number
_ROW = "coppice_row"
_QUOTED_OR_BREAK = re.compile(r"""'[^']*'|"[^"]*"|\n""")


def tree_sql(tree: Tree, cautions: Sequence[str] = ()) -> str:
    """Reads a table named `data`, and returns its rows in order with the prediction, probabilities and leaf."""
    return as_comments(cautions, "--") + _Query(Routes(tree)).statement()


class _Query:
    def __init__(self, routes: Routes) -> None:
        self.routes = routes
        self.schema = routes.tree.schema
        names = Names([_ROW, "place", "weight", "split", "answer", "onward", "share"])
        self.inputs = {index: _identifier(names, column.name) for index, column in routes.columns.items()}
        self.names = names
        self.outputs = [f"p{index}" for index in range(self.schema.n_outputs)]
        self.classes = sql.class_literals(self.schema.target.levels)
        self.descends = routes.descent.nesting <= _MOST_NESTING
        self.walks = routes.spreads or not self.descends

    def statement(self) -> str:
        self._check_names()
        parts = [self._numbered(), *self._inputs(), self._ends(), self._outcomes()]
        parts += [self._moves(), self._walk(), self._blends()] if self.walks else []
        parts += self._decisions() if self.walks and self.schema.classifies else []
        leaves = count(self.routes.tree.n_leaves, "leaf", "leaves")
        return (
            f"-- Predicts {quoted(self.schema.target.name)} with a decision tree of {leaves}, made by Coppice.\n"
            "-- Runs as it is in SQLite, DuckDB and PostgreSQL. For a large tree in PostgreSQL, first SET jit = off.\n"
            f"WITH{' RECURSIVE' if self.walks else ''}\n" + ",\n\n".join(parts) + f"\n\n{self._result()};\n"
        )

    def _check_names(self) -> None:
        folded = Counter(name.encode().lower() for name in names_in(self.schema))
        for column in sources_of(self.routes.columns.values()):
            if folded[column.name.encode().lower()] > 1:
                raise CoppiceError(
                    f"SQL can't tell {quoted(column.name)} from another column whose name differs only in "
                    "letter case. Rename one of them."
                )

    def _numbered(self) -> str:
        body = f"SELECT ROW_NUMBER() OVER () AS {_ROW}, source.*\nFROM data AS source"
        return _part("To score another table, put its name in place of data.", "numbered", body, keep=True)

    def _inputs(self) -> list[str]:
        comment, columns = "The columns that the tree asks about. NULL where a value is missing.", self.routes.columns
        if not any(column.derivation for column in columns.values()):
            readings = [f"{_reading(column)} AS {self.inputs[index]}" for index, column in columns.items()]
            return [_part(comment, "inputs", f"{_select([_ROW, *readings])}\nFROM numbered", keep=True)]
        working = _Working(self.names)
        values = [f"{working.value(column)} AS {self.inputs[index]}" for index, column in columns.items()]
        parts, last = [], "numbered"
        for depth, layer in enumerate(working.layers):
            body = f"{_select([f'{last}.*' if depth else _ROW, *layer])}\nFROM {last}"
            last = f"working_{depth}" if depth else "readings"
            about = "Parts of longer formulas." if depth else "The table's columns. NULL where a value is missing."
            parts.append(_part(about, last, body, keep=True))
        return [*parts, _part(comment, "inputs", f"{_select([_ROW, *values])}\nFROM {last}", keep=True)]

    def _ends(self) -> str:
        n_leaves = self.routes.tree.n_leaves
        comment = f"The tree. Places 1 to {n_leaves} are its leaves."
        if any(len(fork.asks) > 1 for fork in self.routes.forks.values()):
            comment += "\nIn each COALESCE, the first test is the split. The others stand in when it can't answer."
        if len(self.routes.outcomes) > n_leaves:
            comment += "\nA higher place is a split with no branch for the row, which gets that split's own prediction."
        if self.walks:
            comment += "\nA place of 0 or less is a split from which the row walks on, below."
        place = self._case(self.routes.descent) if self.descends else "0"
        return _part(comment, "ends", f"{_select([_ROW, f'{place} AS place'])}\nFROM inputs", keep=True)

    def _outcomes(self) -> str:
        tree, rows = self.routes.tree, []
        for place, node in enumerate(self.routes.outcomes, 1):
            prediction = [self.classes[int(tree.prediction[node])]] if self.schema.classifies else []
            rows.append([str(place), *prediction, *map(self._figure, tree.value[node].tolist())])
        titles = ["place", *(["prediction"] if self.schema.classifies else []), *self.outputs]
        return _values("What each place predicts.", "outcomes", titles, rows)

    def _figure(self, value: float) -> str:
        # DuckDB would round plain decimals of very different sizes to one scale.
        return f"{value:.17e}" if not self.schema.classifies or 0 < value < 1e-4 else repr(value)

    def _moves(self) -> str:
        rows = []
        for fork in self.routes.forks.values():
            for answer in fork.destinations:
                pieces = self.routes.pieces(fork) if answer == fork.place else [(answer, 1)]
                rows += [[str(fork.place), str(answer), str(onward), repr(share)] for onward, share in pieces]
        comment = "A split that can't place a row sends a share of it down every branch."
        return _values(comment, "moves", ["split", "answer", "onward", "share"], rows)

    def _walk(self) -> str:
        forks = list(self.routes.forks.values())
        size = max(16, math.isqrt(len(forks)))  # a CASE is searched from its top, so long ones are cut into blocks
        blocks = []
        for start in range(0, len(forks), size):
            block = forks[start : start + size]
            steps = [f"WHEN {fork.place} THEN {self._case(self.routes.step(fork))}" for fork in block]
            blocks.append(f"WHEN walk.place >= {block[-1].place} THEN {_enclosed('CASE walk.place', steps)}")
        carried = [f"walk.{name}" for name in self.inputs.values()]
        first = [f"ends.{_ROW}", "ends.place", sql.double("1"), *(f"inputs.{name}" for name in self.inputs.values())]
        onward = [f"walk.{_ROW}", "moves.onward", f"walk.weight * {sql.double('moves.share')}", *carried]
        body = (
            f"{_select(first)}\nFROM ends JOIN inputs ON inputs.{_ROW} = ends.{_ROW}\nWHERE ends.place <= 0\n"
            f"UNION ALL\n{_select(onward)}\nFROM walk CROSS JOIN moves\n"
            f"WHERE walk.place <= 0 AND moves.split = walk.place AND moves.answer = {_enclosed('CASE', blocks)}"
        )
        titles = ", ".join([_ROW, "place", "weight", *self.inputs.values()])
        return _part("Every piece of such a row, one split at a time.", f"walk({titles})", body)

    def _blends(self) -> str:
        sums = [f"SUM(walk.weight * {sql.double(f'outcomes.{name}')}) AS {name}" for name in self.outputs]
        selected = _select([f"walk.{_ROW}", "CASE WHEN COUNT(*) = 1 THEN MIN(walk.place) END AS place", *sums])
        body = f"{selected}\nFROM walk JOIN outcomes ON outcomes.place = walk.place\nGROUP BY walk.{_ROW}"
        return _part("The pieces of each row, added up.", "blends", body, keep=True)

    def _decisions(self) -> list[str]:
        merits = self.outputs
        if self.routes.gains is not None:
            merits = [
                " + ".join(f"{name} * {gain:.17e}" for name, gain in zip(self.outputs, gains, strict=True))
                for gains in self.routes.gains.T.tolist()
            ]
        merit = _enclosed("CASE class", [f"WHEN {index} THEN {merit}" for index, merit in enumerate(merits)])
        scored = f"{_select([_ROW, 'class', f'{merit} AS merit'])}\nFROM blends CROSS JOIN classes"
        chosen = (
            f"SELECT {_ROW}, MIN(class) AS class\n"
            f"FROM (SELECT merits.*, MAX(merit) OVER (PARTITION BY {_ROW}) AS best FROM merits) AS ranked\n"
            f"WHERE merit >= best - {TIE}\nGROUP BY {_ROW}"
        )
        meaning = "its probability" if self.routes.gains is None else "its expected cost, negated"
        classes = [[str(index), literal] for index, literal in enumerate(self.classes)]
        return [
            _values("The classes, in order.", "classes", ["class", "prediction"], classes),
            _part(f"The merit of a class is {meaning}.", "merits", scored),
            _part("The best class, or the earlier on a tie.", "chosen", chosen, keep=True),
        ]

    def _result(self) -> str:
        names = Names([*names_in(self.schema), "prediction", _ROW])
        figures = [sql.double(f"outcomes.{name}") for name in self.outputs]
        prediction, place = "outcomes.prediction", "ends.place"
        joins = [f"JOIN ends ON ends.{_ROW} = numbered.{_ROW}", "LEFT JOIN outcomes ON outcomes.place = ends.place"]
        if self.walks:
            figures = [f"COALESCE(blends.{name}, {own})" for name, own in zip(self.outputs, figures, strict=True)]
            prediction, place = (
                "COALESCE(classes.prediction, outcomes.prediction)",
                "COALESCE(blends.place, ends.place)",
            )
            joins.append(f"LEFT JOIN blends ON blends.{_ROW} = numbered.{_ROW}")
        if self.walks and self.schema.classifies:
            joins.append(f"LEFT JOIN chosen ON chosen.{_ROW} = numbered.{_ROW}")
            joins.append("LEFT JOIN classes ON classes.class = chosen.class")
        titles = [_identifier(names, title) for title in probability_titles(self.schema)]
        selected = [
            f"{prediction if self.schema.classifies else figures[0]} AS prediction",
            "numbered.*",
            *(f"{figure} AS {title}" for figure, title in zip(figures, titles, strict=False)),
            f"CASE WHEN {place} BETWEEN 1 AND {self.routes.tree.n_leaves} THEN {place} END "
            f"AS {_identifier(names, 'leaf')}",
        ]
        # The prediction is first, in a subquery, so that it keeps its name if the table has such a column too.
        body = "\n".join([_select(selected), "FROM numbered", *joins])
        return f"SELECT * FROM (\n{_indented(body)}\n) AS scored\nORDER BY {_ROW}"

    def _case(self, result: Conditional | int) -> str:
        if isinstance(result, int):
            return str(result)
        if not result.cases:
            return str(result.otherwise)
        cases = [f"WHEN {self._gate(gate)} THEN {self._case(inner)}" for gate, inner in result.cases]
        return _enclosed("CASE", [*cases, f"ELSE {result.otherwise}"])

    def _gate(self, gate: Gate) -> str:
        if len(gate.clauses) > 1:
            answers = [self._answer(known, wanted) for known, wanted in gate.clauses]
            return f"COALESCE({', '.join(answers)}, {str(gate.default).upper()})"
        wanted = gate.clauses[0][1]
        tests = [] if wanted.is_none else [self._test(wanted)]
        return " OR ".join([*tests, f"{self.inputs[wanted.column]} IS NULL"] if gate.default else tests)

    def _answer(self, known: Values, wanted: Values) -> str:
        """True or false for a known value, and NULL for any other."""
        if known.is_all and not wanted.is_all and not wanted.is_none:
            return self._test(wanted)
        return f"CASE WHEN {self._test(known)} THEN {self._test(wanted)} END"

    def _test(self, values: Values) -> str:
        name, column = self.inputs[values.column], self.routes.columns[values.column]
        if values.is_none or values.is_all:
            return f"{name} IS NOT NULL" if values.is_all else "FALSE"
        if values.codes is None:
            bounds = [(">", values.low), ("<=", values.high)]
            return " AND ".join(
                f"{name} {sign} {sql.threshold(column, at)}" for sign, at in bounds if math.isfinite(at)
            )
        labels = [sql.text(column.keys[code]) for code in values.codes]
        if len(labels) == 1:
            return f"{name} {'<>' if values.inverted else '='} {labels[0]}"
        return f"{name} {'NOT IN' if values.inverted else 'IN'} ({', '.join(labels)})"


class _Working:
    """The parts of the query that lead from the table's columns to the derived ones."""

    def __init__(self, names: Names) -> None:
        self._names = names
        self._held: dict[str, str] = {}
        self._depths: dict[str, int] = {}
        self.layers: list[list[str]] = []
        """What each part selects. It reads only the parts before it."""

    def value(self, column: Column) -> str:
        """As `sql.reading` gives a column that the table holds."""
        if column.derivation is None:
            return sql.identifier(self._read(column))
        from engine.export.derived_sql import Sql, derived_sql, written  # sqlglot takes a tenth of a second to load

        def set_aside(part: Sql) -> str:
            depths = (self._depths.get(it.name, 0) for it in part.walk() if it.key == "column")
            return self._hold("part", written(part), 1 + max(depths, default=0))

        value = derived_sql(column.derivation, lambda name, type: self._read(column.input_as(name, type)), set_aside)
        if column.has_levels and column.derivation.type is Type.NUMBER:
            return sql.reading(column, sql.identifier(set_aside(value)))
        return written(value)

    def _read(self, column: Column) -> str:
        return self._hold(f"{column.name} read", _reading(column), 0)

    def _hold(self, wanted: str, code: str, depth: int) -> str:
        if code not in self._held:
            name = self._held[code] = _new_name(self._names, wanted)
            self._depths[name] = depth
            self.layers += [[] for _ in range(len(self.layers), depth + 1)]
            self.layers[depth].append(f"{code} AS {sql.identifier(name)}")
        return self._held[code]


def _reading(column: Column) -> str:
    # A qualified name, because SQLite takes an unknown quoted name for text.
    return sql.reading(column, f"numbered.{sql.identifier(column.name)}")


def _new_name(names: Names, wanted: str) -> str:
    return names.new(wanted.encode()[:_NAME_BYTES].decode(errors="ignore"))


def _identifier(names: Names, wanted: str) -> str:
    return sql.identifier(_new_name(names, wanted))


def _select(items: Sequence[str]) -> str:
    return "SELECT\n" + _indented(",\n".join(items))


def _enclosed(opening: str, lines: Iterable[str]) -> str:
    return f"{opening}\n" + _indented("\n".join(lines)) + "\nEND"


def _part(comment: str, title: str, body: str, keep: bool = False) -> str:
    """One named step. `keep` has it worked out once, and not pasted into every place that uses it."""
    comments = "".join(f"-- {line}\n" for line in comment.splitlines())
    return f"{comments}{title} AS {'MATERIALIZED ' if keep else ''}(\n{_indented(body)}\n)"


def _values(comment: str, name: str, titles: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    body = "VALUES\n" + ",\n".join(f"({', '.join(row)})" for row in rows)
    return _part(comment, f"{name}({', '.join(titles)})", body, keep=True)


def _indented(code: str) -> str:
    """Leaves alone the line breaks inside a user's quoted text."""
    return "  " + _QUOTED_OR_BREAK.sub(lambda found: "\n  " if found[0] == "\n" else found[0], code)
