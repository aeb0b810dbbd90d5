"""The columns that a live workbook adds to the data, and the tables that they read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from xlsxwriter.utility import xl_col_to_name

from engine.base.errors import CoppiceError
from engine.data.derivation import Type
from engine.data.schema import Column
from engine.export.excel import derived, lookup
from engine.export.excel.book import MOST_COLUMNS, MOST_ROWS, NamedColumn
from engine.export.excel.cells import MOST_FORMULA_CHARACTERS, ROW, level_cell
from engine.export.excel.inputs import Input, days_formula
from engine.export.excel.nested import nested_formula
from engine.export.excel.shares import Shares
from engine.export.routes import Routes
from engine.model.tree import TIE
from engine.predict.names import probability_titles


@dataclass(frozen=True)
class Added:
    title: str
    formula: str
    style: str | None = "helper"
    is_array: bool = False


class Formulas:
    """`results` are the prediction, the probabilities, the leaf and any problem; `helpers` follow them."""

    def __init__(self, routes: Routes, sources: Sequence[Input], first_column: int) -> None:
        self._routes = routes
        self._schema = routes.tree.schema
        self.first_column = first_column
        self._n_results = 3 + len(self._schema.classes)
        self.helpers: list[Added] = []
        self.tables = {"Outcomes": self._outcome_table()}
        """By sheet."""

        self._sources = {it.column.name: self._source_cell(it) for it in sources}
        problem = self._problem(sources)
        cells = {index: self._value_cell(column) for index, column in routes.columns.items()}
        nested = nested_formula(routes, cells)
        inputs = {} if nested and not routes.spreads else self._add_inputs(cells)
        place = nested or self._add_steps(list(inputs.values()))
        if len(routes.outcomes) == routes.tree.n_leaves and not routes.spreads:
            leaf, place = place, self._cell(self._n_results - 2)
        else:
            place = self._add(Added("place", place))
            leaf = f'IF(AND({place}>0,{place}<={routes.tree.n_leaves}),{place},"")'
        figures = [f"INDEX(output_{output},{place})" for output in range(self._schema.n_outputs)]
        if routes.spreads:
            shares = Shares(routes, inputs)
            self.tables["Outcomes"] += shares.by_outcome
            self.tables["Shares"] = shares.distinct
            figures = [f"IF({place}>0,{own},SUM(output_{at}*{shares.formula}))" for at, own in enumerate(figures)]
        if self._schema.classifies:
            titled = zip(probability_titles(self._schema), figures, strict=True)
            are_flags = all(isinstance(level, bool) for level in self._schema.target.levels)
            self.results = [Added("prediction", self._class(place), "truth" if are_flags else "result", routes.spreads)]
            self.results += [Added(title, figure, "share", routes.spreads) for title, figure in titled]
        else:
            is_small = abs(routes.tree.value).max() < 10
            self.results = [Added("prediction", figures[0], "result" if is_small else "estimate", routes.spreads)]
        self.results.append(Added("leaf", leaf, None))
        is_sound = f'{self._cell(self._n_results - 1)}=""'
        self.results = [replace(it, formula=f'IF({is_sound},{it.formula},"")') for it in self.results]
        self.results.append(Added("problem", problem, None))
        self._check_limits()

    @property
    def columns(self) -> list[Added]:
        return [*self.results, *self.helpers]

    def _cell(self, added: int) -> str:
        return f"{xl_col_to_name(self.first_column + added)}{ROW}"

    def _add(self, helper: Added) -> str:
        self.helpers.append(helper)
        return self._cell(self._n_results + len(self.helpers) - 1)

    def _source_cell(self, source: Input) -> str:
        if not source.has_early_dates:
            return source.cell
        return self._add(Added(f"{source.column.name}: days", days_formula(source.cell), is_array=True))

    def _problem(self, sources: Sequence[Input]) -> str:
        """A sentence for each cell that can't be read."""
        formula = '""'
        for it in sources:
            test = it.is_unreadable(self._sources[it.column.name], self._list)
            sentence = f'IF({test},{derived.text_formula(it.complaint, self._list)},"")'
            if len(formula) > MOST_FORMULA_CHARACTERS // 2:
                formula = self._add(Added("problem: part", formula))
            formula = sentence if formula == '""' else f"{formula}&{sentence}"
        return formula

    def _value_cell(self, column: Column) -> str:
        """The cell that the tree reads: the data's own, or a helper that works the column out or blanks its codes."""
        if column.derivation:
            inputs = {it.name: it for it in column.inputs}
            formula = derived.derived_formula(
                column.derivation,
                lambda name, type: derived.reading(inputs[name], type, self._sources[name], self._list),
                lambda part: self._add(Added(f"{column.name}: part", part, is_array=True)),
                self._list,
            )
            style = {Type.DATE: "moment", Type.FLAG: "helper truth"}.get(column.derivation.type, "helper")
            return self._add(Added(column.name, formula, style, is_array=True))
        cell = self._sources[column.name]
        if not (column.has_levels and column.missing):
            return cell
        key = derived.reading(column, Type.TEXT, cell, self._list)
        return self._add(Added(column.name, f'IF(ISERROR({key}),"",{cell})'))

    def _list(self, values: Sequence[object]) -> str:
        lists = self.tables.setdefault("Lists", [])
        known = next((name for _, name, own in lists if own == values), None)
        if known is None:
            lists.append((f"List {len(lists) + 1}", known := f"list_{len(lists) + 1}", values))
        return known

    def _add_inputs(self, cells: Mapping[int, str]) -> dict[int, str]:
        inputs = {}
        for number, (index, column) in enumerate(self._routes.columns.items(), 1):
            formula = lookup.input_formula(index, column, cells[index])
            inputs[index] = self._add(Added(f"input {number}: {column.name}", formula, is_array=column.has_levels))
        return inputs

    def _add_steps(self, inputs: list[str]) -> str:
        self.tables["Nodes"] = lookup.node_table(self._routes)
        line = "1"
        for step in range(1, len(self._routes.tree.levels)):
            formula = lookup.step_formula(line, f"{inputs[0]}:{inputs[-1]}")
            line = self._add(Added(f"step {step}", formula, is_array=True))
        return f"INDEX(places,{line})"

    def _outcome_table(self) -> list[NamedColumn]:
        routes, nodes = self._routes, self._routes.outcomes
        titles = probability_titles(self._schema) or ["Estimate"]
        table: list[NamedColumn] = [("Place", "outcomes", range(1, len(nodes) + 1))]
        if self._schema.classifies:
            table.append(("Prediction", "predictions", [level_cell(routes.prediction(node)) for node in nodes]))
        figures = routes.tree.value[nodes].T.tolist()
        return table + [(title, f"output_{output}", figures[output]) for output, title in enumerate(titles)]

    def _class(self, place: str) -> str:
        whole = f"INDEX(predictions,{place})"
        if not self._routes.spreads:
            return whole
        classes = self._schema.target.keys
        self.tables["Classes"] = [("Class", "classes", [level_cell(level) for level in self._schema.target.levels])]
        merits = f"{self._cell(1)}:{self._cell(len(classes))}"
        if self._routes.gains is not None:
            gains = zip(classes, self._routes.gains.T.tolist(), strict=True)
            self.tables["Classes"] += [(f"Merit of {name}", f"gain_{at}", own) for at, (name, own) in enumerate(gains)]
            merits = f"MMULT({merits},gain_0:gain_{len(classes) - 1})"
        return f"IF({place}>0,{whole},INDEX(classes,MATCH(TRUE,{merits}>=MAX({merits})-{TIE:.9f},0)))"

    def _check_limits(self) -> None:
        n_columns = max(self.first_column + len(self.columns), *map(len, self.tables.values()))
        n_rows = max(len(table[0][2]) for table in self.tables.values())
        longest = max(len(added.formula.replace(ROW, str(MOST_ROWS))) for added in self.columns)
        for amount, most, unit in [
            (n_columns, MOST_COLUMNS, "columns"),
            (n_rows, MOST_ROWS, "rows"),
            (longest, MOST_FORMULA_CHARACTERS - 1, "characters in a formula"),
        ]:
            if amount > most:
                raise CoppiceError(
                    f"This tree needs {amount:,} {unit}, and Excel holds {most:,}. Use a smaller tree, or export SQL."
                )
