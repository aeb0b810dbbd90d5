"""The sheet that a workbook opens on: the answer for one case, and below it the cells that describe the case.

It runs the Data sheet's own formulas, in hidden columns of its first row.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from engine.base.wording import count, percent, quoted
from engine.data.number_format import POINTS
from engine.data.schema import Column, Kind
from engine.export.english import introduction
from engine.export.excel.book import Book, NamedColumn, make_room
from engine.export.excel.cells import ROW, level_cell, storable
from engine.export.excel.formulas import Formulas
from engine.export.excel.inputs import Input
from engine.model.node_rates import node_rates, own_values, rated_classes
from engine.model.rules import RuleWriter
from engine.model.tree import Tree
from engine.predict.case import asked_columns

_LABEL, _VALUE, _HINT, _HIDDEN = 1, 2, 3, 6
_WIDTHS = (2, 34, 26, 44)
_MOST_CLASSES = 6
_TALLEST_RULE = 500
"""In characters. A longer one is cut off on the screen, and is whole on the Rules sheet."""
_NO_LEAF = "None: a split has no branch for this case, so the segments below that split are blended."
_SHRUNK = (
    "The answer is what to expect of new rows. The segment's own figure and its range can be more extreme, since the "
    "splits were picked to suit the training rows."
)


class _Line(NamedTuple):
    """One line of the answer."""

    label: str
    formula: str
    shown: Any
    style: str = "answer"
    longest: str = ""


class Calculator:
    def __init__(self, tree: Tree, formulas: Formulas, inputs: Sequence[Input]) -> None:
        self._tree, self._formulas = tree, formulas
        needed, standing_in = asked_columns(tree)
        by_name = {it.column.name: it for it in inputs}
        self._inputs = [by_name[column.name] for column in (*needed, *standing_in)]
        self._n_needed = len(needed)
        self.first_case = int(np.argmin(sum(np.isnan(it.encoded) for it in inputs))) if inputs else 0
        """The row of the data that it starts with: the first of those with the fewest blanks."""
        self._about_leaves = _about_leaves(tree)
        target = tree.schema.target
        self._labelled = [it for it in self._inputs if it.column.labels != it.column.keys]
        labels: list[NamedColumn] = [(it.column.name, f"labels_{it.place}", it.column.labels) for it in self._labelled]
        if target.labels != target.keys:
            labels += [
                ("Class", "class_keys", [*map(level_cell, target.levels)]),
                ("Label", "class_labels", target.labels),
            ]
        self.tables = {"Segments": self._about_leaves} | ({"Labels": labels} if labels else {})

    def write(self, book: Book, results: Sequence[Any], notes: Sequence[str]) -> None:
        """`results` are those of the first case, for a viewer that does not calculate."""
        self._book, self._sheet = book, book.sheet("Calculator")
        sheet, n_lines = self._sheet, len(list(self._answer(results, "A1")))
        top = 5 + n_lines
        rows = [top + 1 + at + 2 * (at >= self._n_needed) for at in range(len(self._inputs))]
        typed = f"{_cell(top + 1, _VALUE)}:{_cell(max(rows, default=top + 1), _VALUE)}"

        self._write_working(rows)
        self._across(1, f"Predicting {quoted(self._tree.schema.target.title)}", "page title", 30)
        self._across(2, f"{introduction(self._tree)} Change the yellow cells, and the answer follows.", "note")
        for row, line in enumerate(self._answer(results, typed), 4):
            self._write_line(row, line)
        for row, it in zip(rows, self._inputs, strict=True):
            if it is self._inputs[0]:
                self._across(row - 1, "The case", "section", 22)
            elif row - 3 in rows and row - 1 not in rows:
                self._across(row - 1, "Used only in place of a value that is missing above", "section", 22)
            self._write_input(row, it)
        last = max(rows, default=top) + 1
        own_notes = ["Leave a cell empty if its value is not known." * bool(rows), _SHRUNK * _is_shrunk(self._tree)]
        for note in filter(None, [*own_notes, *notes]):
            self._across(last := last + 1, note, "note")

        for place, width in enumerate(_WIDTHS):
            sheet.set_column(place, place, width)
        sheet.hide_gridlines(2)
        sheet.hide_row_col_headers()
        sheet.print_area(0, 0, last, _HINT)
        sheet.fit_to_pages(1, 0)
        sheet.set_selection(top + 1, _VALUE, top + 1, _VALUE)

    def _working(self, added: int) -> str:
        return _cell(0, _HIDDEN + added)

    def _write_working(self, rows: Sequence[int]) -> None:
        added, first = self._formulas.columns, self._formulas.first_column
        cells = {it.place: _cell(row, _VALUE) for row, it in zip(rows, self._inputs, strict=True)}
        keys: list[str] = []
        for it in self._labelled:
            typed, cells[it.place] = cells[it.place], self._working(len(added) + len(keys))
            found = f'INDEX({it.choices},MATCH(TRUE,EXACT(labels_{it.place},{typed}&""),0))'
            keys.append(f'IF({typed}="","",IFERROR({found},{typed}))')

        def moved(found: re.Match[str]) -> str:
            place = xl_cell_to_rowcol(f"{found[1]}1")[1]
            return cells[place] if place < first else self._working(place - first)

        working = [(re.sub(f"([A-Z]+){ROW}", moved, it.formula), it.style, it.is_array) for it in added]
        working += [(formula, None, True) for formula in keys]
        for place, (formula, style, is_array) in enumerate(working, _HIDDEN):
            self._book.formula(self._sheet, 0, place, formula, "", style, is_array)
        self._sheet.set_column(_HIDDEN, _HIDDEN + len(working) - 1, None, None, {"hidden": True})

    def _answer(self, results: Sequence[Any], typed: str) -> Iterator[_Line]:
        tree, target, n_classes = self._tree, self._tree.schema.target, len(self._tree.schema.classes)
        prediction, leaf, problem = (self._working(at) for at in (0, n_classes + 1, n_classes + 2))
        shown, number = results[0], results[n_classes + 1]
        if target.labels != target.keys:
            prediction = f"INDEX(class_labels,SUMPRODUCT(EXACT(class_keys,{prediction})*(ROW(class_keys)-1)))"
            keys = [storable(level_cell(level)) for level in target.levels]
            shown = target.labels[keys.index(shown)]
        yield _Line("Prediction", f'IF({problem}="",{prediction},"No prediction")', shown, "verdict")
        if tree.focus is None and n_classes > _MOST_CLASSES:
            highest = f'IF({problem}="",MAX({self._working(1)}:{self._working(n_classes)}),"")'
            yield _Line("Highest probability", highest, max(results[1 : n_classes + 1]), "answer share")
        else:
            for at in range(n_classes) if tree.focus is None else [tree.focus]:
                yield _Line(
                    f"Probability of {target.labels[at]}", self._working(at + 1), results[at + 1], "answer share"
                )
        for title, name, texts in self._about_leaves:
            otherwise = f'IF({problem}="","{_NO_LEAF}","")' if name == "segment_sizes" else '""'
            now = texts[number - 1] if number else _NO_LEAF * (name == "segment_sizes")
            longest = max([*texts, _NO_LEAF * ("" in results)], key=len)[:_TALLEST_RULE]
            yield _Line(title, f'IF({leaf}="",{otherwise},INDEX({name},{leaf}))', now, longest=longest)
        n_gaps = 2 * (len(self._inputs) > self._n_needed)  # the rows of the second heading
        has_blanks = f'AND({leaf}<>"",COUNTBLANK({typed})>{n_gaps})' if self._inputs else "FALSE"
        about = "An empty cell is a missing value. The rule may not say where such a case goes."
        yield _Line("", f'IF({has_blanks},"{about}",{problem})', "", "caution")

    def _write_line(self, row: int, line: _Line) -> None:
        book, sheet, target = self._book, self._sheet, self._tree.schema.target
        style = line.style
        if style == "verdict":
            sheet.set_row(row, 36)
            are_flags = target.levels and all(isinstance(level, bool) for level in target.levels)
            form = '"TRUE";"TRUE";"FALSE"' if are_flags else "General"
            style = book.styled(style, form if target.has_levels else _estimate_format(self._tree))
        else:
            make_room(sheet, row, line.longest or " ", _WIDTHS[_VALUE] + _WIDTHS[_HINT], padding=5)
        formula, shown = line.formula, storable(line.shown)
        if line.style == "verdict" and target.is_clock:
            formula, shown = f"IFERROR(({formula})/86400,{formula})", shown / 86_400
        book.write(sheet, row, _LABEL, line.label, "verdict label" if line.style == "verdict" else "answer label")
        sheet.merge_range(row, _VALUE, row, _HINT, "", book.styles[style])
        book.formula(sheet, row, _VALUE, formula, shown, style, False)

    def _write_input(self, row: int, it: Input) -> None:
        book, sheet, column = self._book, self._sheet, it.column
        value, is_labelled = it.cells[self.first_case], it in self._labelled
        if is_labelled and (code := it.encoded[self.first_case]) >= 0:
            value = column.labels[int(code)]
        style = book.styled("input", "@" if is_labelled else book.number_format(it.style) or _number_format(column))
        make_room(sheet, row, column.title, _WIDTHS[_LABEL], padding=5)
        book.write(sheet, row, _LABEL, column.title, "input label")
        sheet.write_blank(row, _VALUE, None, book.styles[style])
        book.write(sheet, row, _VALUE, value, style)
        book.write(sheet, row, _HINT, _hint(it), "hint")
        if rule := it.validation(f"labels_{it.place}" * is_labelled):
            if column.has_levels:
                message = "This is not in the list, so the tree treats it as a value that it never saw."
                rule |= {"show_error": True, "error_type": "warning", "error_message": message}
            sheet.data_validation(row, _VALUE, row, _VALUE, rule)

    def _across(self, row: int, text: str, style: str, height: float = 0) -> None:
        if height:
            self._sheet.set_row(row, height)
        else:
            make_room(self._sheet, row, text, sum(_WIDTHS[_LABEL:]) + 15)
        self._sheet.merge_range(row, _LABEL, row, _HINT, "", self._book.styles[style])
        self._book.write(self._sheet, row, _LABEL, text, style)


def _cell(row: int, column: int) -> str:
    return f"{xl_col_to_name(column)}{row + 1}"


def _is_shrunk(tree: Tree) -> bool:
    return not np.allclose(tree.value, own_values(tree))


def _about_leaves(tree: Tree) -> list[NamedColumn]:
    """In words, since a formula would write figures by the rules of the reader's country."""
    rates, rated, rules, schema = node_rates(tree), rated_classes(tree), RuleWriter(tree), tree.schema
    write: Callable[[float], str] = percent if schema.classifies else schema.target.amount
    ranges, sizes = [], []
    for number, node in enumerate(tree.leaves.tolist(), 1):
        low, high, rate = (write(it[node]) for it in (rates.low, rates.high, rates.rate))
        of_class = f" {schema.classes[rated[node]]}" if schema.classifies else ""
        ranges.append(f"{low} to {high}{of_class}" if rates.low[node] <= rates.high[node] else "Too few rows to tell")
        figure = f"{rate}{of_class}"
        if rates.spread is not None:
            figure = f"mean {rate}, standard deviation {write(rates.spread[node])}"
        name = ", ".join(filter(None, [f"Leaf {number}", tree.name_of(node)]))
        small = "only " * bool(rates.is_small[node])
        sizes.append(f"{name}: {small}{count(rates.rows[node], 'training row')}, {figure}")
    return [
        ("Segment", "segment_sizes", sizes),
        (f"95% range of the segment's {'rate' if schema.classifies else 'mean'}", "segment_ranges", ranges),
        ("Rule", "segment_rules", [rules.text(node) for node in tree.leaves.tolist()]),
    ]


def _hint(it: Input) -> str:
    column, known = it.column, it.encoded[np.isfinite(it.encoded)]
    if column.has_levels:
        return "Pick from the list" if column.levels else ""
    how = "As hours:minutes:seconds" if column.is_clock else "Before 1900, as 1850-12-31" * it.has_early_dates
    if not len(known):
        return how
    ends = (float(known.min()), float(known.max()))
    low, high = (column.text(end)[:10] if column.kind is Kind.DATE else column.amount(end, 4) for end in ends)
    return ". ".join(filter(None, [f"In the data: {low} to {high}", how]))


def _estimate_format(tree: Tree) -> str:
    target = tree.schema.target
    if target.is_clock:
        return "[h]:mm:ss"
    largest = float(np.abs(tree.value).max()) * (100 if target.format.shown_unit == "%" else 1)
    return _number_format(target, max(0, 3 - int(np.floor(np.log10(largest or 1)))))


def _number_format(column: Column, decimals: int | None = None) -> str:
    """With the column's unit. Without `decimals`, a value shows all of its own."""
    form = column.format
    if column.has_levels or form.is_year:
        return "General"
    unit = "%" if form.shown_unit == POINTS else form.shown_unit.replace('"', "")
    decimals = form.style.decimals if form.style.decimals is not None else decimals
    digits = "General" if decimals is None else f"#,##0.{'0' * min(decimals, 15)}".removesuffix(".")
    if form.shown_unit == "%":
        return "0.0#%" if decimals is None else f"{digits}%"
    if not unit or not unit.isprintable():
        return digits
    if unicodedata.category(unit[-1]) == "Sc":
        return f'"{unit}"{"#,##0.00" if decimals is None else digits}'
    return f'{digits}"{"" if unit[0] in "%°‰" else " "}{unit}"'
