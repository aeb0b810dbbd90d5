"""The live workbook: a calculator, the data with formulas that predict again when a cell changes, and the rules."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.wording import count, quoted
from engine.data.encoding import Header, absent_from, encode_rows
from engine.data.schema import sources_of
from engine.evaluate.segments.table import GainsTable
from engine.export.english import introduction
from engine.export.excel.book import MOST_ROWS, Book, make_room, new_book, width_for
from engine.export.excel.calculator import Calculator
from engine.export.excel.cells import ROW, level_cell, storable
from engine.export.excel.formulas import Formulas
from engine.export.excel.gains_sheet import write_gains_sheet
from engine.export.excel.inputs import Input
from engine.export.routes import Routes
from engine.export.subject import Subject
from engine.model.tree import Tree
from engine.predict.names import Names

# Past these, a spreadsheet program takes minutes to open the file.
MOST_FORMULAS = 2_000_000
MOST_FORMULA_TEXT = 200_000_000
_EMPTY_ROWS = 20
_TEXT_WIDTH = 90


def write_workbook(subject: Subject, path: Path, progress: Progress) -> str:
    """Without rows it has empty ones to fill in. Returns a sentence if rows had to be left out."""
    tree = subject.tree
    routes = Routes(tree)
    frame = _with_inputs(routes, subject.rows)
    header = Header(frame.columns)
    listed = {f"levels_{index}": column for index, column in routes.columns.items()}
    named = {column.name: name for name, column in listed.items()}
    places = {header.find(column.name) or 0: column for column in sources_of(routes.columns.values())}
    inputs = [
        Input(column, at, named.get(column.name, f"choices_{at}"), frame.iloc[:MOST_ROWS, at])
        for at, column in places.items()
    ]
    listed |= {it.choices: it.column for it in inputs}
    formulas = Formulas(routes, inputs, frame.shape[1])
    text_per_row = sum(len(added.formula) for added in formulas.columns)
    room = min(MOST_ROWS, MOST_FORMULAS // len(formulas.columns), MOST_FORMULA_TEXT // text_per_row)
    remark = ""
    if len(frame) > room:
        remark = (
            f"The workbook holds the first {room:,} of {count(len(frame), 'row')}: more would make it too slow to "
            "use. To predict them all, score the file or export SQL."
        )
    levels = [(it.name, name, [level_cell(level) for level in it.levels]) for name, it in listed.items() if it.levels]
    inputs = [replace(it, series=it.series.iloc[:room]) for it in inputs] if remark else inputs
    calculator, results = Calculator(tree, formulas, inputs), _results(tree, frame.iloc[:room])
    with new_book(path) as book:
        calculator.write(book, [own[calculator.first_case] for own in results], subject.cautions)
        _DataSheet(book, routes, formulas, frame.iloc[:room], inputs).write(results, progress.part(0, 0.9))
        write_gains_sheet(book, "Rules", replace(GainsTable.of(tree), notes=subject.cautions), progress)
        _write_about(book, routes, formulas, [*subject.cautions, remark])
        for name, table in (formulas.tables | calculator.tables | ({"Levels": levels} if levels else {})).items():
            book.table(book.sheet(name), table)
    return remark


def _with_inputs(routes: Routes, frame: pd.DataFrame | None) -> pd.DataFrame:
    """With an empty column for each one that the tree reads and the frame lacks. Formulas replace the derived ones."""
    frame = pd.DataFrame(index=range(_EMPTY_ROWS)) if frame is None or frame.empty else frame.copy(deep=False)
    worked_out = [it.name for it in routes.columns.values() if it.derivation and not it.is_date_part]
    frame = frame.drop(columns=worked_out, errors="ignore")
    for name in absent_from(Header(frame.columns), routes.columns.values()):
        frame[name] = np.nan
    return frame


class _DataSheet:
    def __init__(
        self, book: Book, routes: Routes, formulas: Formulas, frame: pd.DataFrame, inputs: list[Input]
    ) -> None:
        self.book, self.routes, self.formulas, self.frame = book, routes, formulas, frame
        self.sheet = book.sheet("Data")
        self.cells: list[list[Any]] = []
        self.styles: list[str | None] = []
        by_place = {it.place: it for it in inputs}
        for place in range(frame.shape[1]):
            series, own = frame.iloc[:, place], by_place.get(place)
            self.cells.append(own.cells if own else series.tolist())
            style = own.style if own else None
            if own and (rule := own.validation()):
                self.sheet.data_validation(1, place, MOST_ROWS, place, rule)
            self.styles.append(style)
            width = width_for([frame.columns[place], *series.iloc[:50].dropna()])
            self.sheet.set_column(place, place, width, book.styles.get(style or ""))

    def write(self, results: list[list[Any]], progress: Progress) -> None:
        self._write_header()
        first = self.frame.shape[1]
        for row in range(1, len(self.frame) + 1):
            if row % 50 == 1:
                progress.update(row / len(self.frame), "Writing the workbook")
            for place, (cells, style) in enumerate(zip(self.cells, self.styles, strict=True)):
                self.book.write(self.sheet, row, place, cells[row - 1], style)
            for place, added in enumerate(self.formulas.columns):
                formula = added.formula.replace(ROW, str(row + 1))
                shown = results[place][row - 1] if place < len(results) else ""
                self.book.formula(self.sheet, row, first + place, formula, shown, added.style, added.is_array)

    def _write_header(self) -> None:
        # `prediction` keeps its name, and a column of the data that has it gives way.
        own = [str(name) for name in self.frame.columns]
        names = Names(own)
        titles = [names.new(name) if name.casefold() == "prediction" else name for name in own]
        self.book.header(self.sheet, titles)
        for place, added in enumerate(self.formulas.columns):
            title = names.new(added.title) if place else added.title
            style = "result header" if place < len(self.formulas.results) else "helper header"
            self.book.header(self.sheet, [title], style, len(own) + place)
            shown = [title] if place else [title, *self.routes.tree.schema.target.keys]
            self.sheet.set_column(len(own) + place, len(own) + place, width_for(shown))
        self.sheet.autofilter(0, 0, len(self.frame), len(own) + len(self.formulas.columns) - 1)


def _results(tree: Tree, frame: pd.DataFrame) -> list[list[Any]]:
    """What the result cells show in a viewer that does not calculate, such as a mail preview."""
    matrix = encode_rows(tree.schema.columns, frame, tree.used_columns)
    outputs = tree.outputs(matrix)
    leaves = [number or "" for number in tree.leaf_number[tree.ends(matrix)].tolist()]
    if not tree.schema.classifies:
        return [outputs[:, 0].tolist(), leaves]
    classes = [storable(level_cell(level)) for level in tree.schema.target.levels]
    return [[classes[index] for index in tree.decision(outputs).tolist()], *outputs.T.tolist(), leaves]


def _write_about(book: Book, routes: Routes, formulas: Formulas, remarks: list[str]) -> None:
    tree = routes.tree
    lines = [
        introduction(tree),
        *remarks,
        "The Calculator sheet answers for one case. It starts with a row of the data.",
        "Change a cell on the Data sheet, and the blue columns to the right of the data follow. For another case, copy "
        "a whole row and type over it. There are no macros.",
        "An empty cell is a missing value. Categories must be spelled as in their drop-down list, capitals included: "
        "other text is a value that the tree never saw. A cell that can't be read, such as text among numbers or "
        "another spelling of a category, gives no prediction, and the problem column says why.",
        "The Rules sheet says in words what each leaf stands for.",
        "A row has no leaf where a split has no branch for its value. It gets a blend of the leaves below that split."
        * (routes.spreads or len(routes.outcomes) > tree.n_leaves),
        f"The formulas read the sheets after this one{' and the grey columns' * bool(formulas.helpers)}. "
        "Leave those as they are.",
    ]
    sheet = book.sheet("About")
    sheet.hide_gridlines(2)
    sheet.set_column(0, 0, _TEXT_WIDTH)
    book.write(sheet, 0, 0, f"Predicting {quoted(tree.schema.target.title)}", "title")
    for row, line in enumerate(filter(None, lines), 1):
        make_room(sheet, 2 * row, line, _TEXT_WIDTH)
        book.write(sheet, 2 * row, 0, line, "wrapped")
