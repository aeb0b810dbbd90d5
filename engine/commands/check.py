"""Say whether a project's model still holds on new rows: its score, its segments and its columns, then and now."""

import argparse
import json
import math
from pathlib import Path
from typing import Any

from engine.base.progress import Progress
from engine.commands.new_rows import add_file_arguments, explaining_units, new_table
from engine.commands.projects import add_project_arguments, chosen_run
from engine.evaluate.check.findings import Check
from engine.evaluate.check.parts import PERIODS
from engine.evaluate.check.tables import moves_table, parts_table, segments_table, tables_of
from engine.evaluate.segments.columns import Part, Sheet, TableColumn
from engine.evaluate.validation import Validation
from engine.export.gains_file import save_sheets
from engine.project.checking import check_run
from engine.project.new_rows import schema_to_read

_MOST_LINES = 40
_LAST = ("name", "rule")
"""Printed after the figures, since they may be long."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    parser.add_argument("--by", metavar="COLUMN", help="also check each month, category or range of this column")
    parser.add_argument("--period", choices=list(PERIODS), help="for --by with a date; the default suits its span")
    parser.add_argument("--unfiltered", action="store_true", help="keep the rows that the model's filters leave out")
    parser.add_argument(
        "--out", metavar="OUT", type=Path, help="write the tables to a .xlsx, or the segments to a .csv"
    )
    add_file_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    document, chosen = chosen_run(arguments)
    table = new_table(arguments, chosen.model, schema_to_read(chosen), document.table)
    asked = {name: getattr(arguments, name) for name in ("by", "period", "any_unit", "unfiltered")}
    with explaining_units():
        check = check_run(chosen, table, Progress(), **asked)
    if arguments.out:
        guard = document.guard.keeping([Path(arguments.file)])
        save_sheets(tables_of(check), check.in_words, arguments.out, guard, Progress())
    print(json.dumps(_facts(check), indent=2) if arguments.json else _summary(check))
    return 0


def _facts(check: Check) -> dict[str, Any]:
    whole = check.whole
    return {
        "n_rows": whole.n_rows,
        "stability_index": whole.stability.value if whole.stability else None,
        **(_scores(whole.validation) if whole.validation else {}),
        "original": _scores(whole.original) if whole.original else None,
        "verdict": check.verdict,
        "segments": _records(segments_table(whole)),
        "columns": _records(moves_table(check.moves)),
        **({"parts": _records(parts_table(check.breakdown))} if check.breakdown else {}),
        "notes": list(check.notes),
    }


def _scores(validation: Validation) -> dict[str, float | None]:
    return (
        {"accuracy": validation.score, "auc": validation.auc} if validation.classifies else {"rmse": validation.score}
    )


def _records(table: Sheet) -> list[dict[str, Any]]:
    def cell(column: TableColumn, row: int) -> str | float | None:
        value = column.value(row)
        if isinstance(value, str) or not math.isfinite(value):
            return value if isinstance(value, str) else None
        return int(value) if column.style == "count" and value.is_integer() else value

    return [{column.key: cell(column, row) for column in table.columns} for row in range(table.n_rows)]


def _summary(check: Check) -> str:
    blocks = ["\n".join([check.verdict, *check.sentences]), _lines(segments_table(check.whole))]
    if check.breakdown:
        blocks.append(f"{check.breakdown.summary}.\n{_lines(parts_table(check.breakdown))}")
    return "\n\n".join(filter(None, [*blocks, "\n".join(check.notes)]))


def _lines(table: Sheet) -> str:
    cells, rows = [], range(min(table.n_rows, _MOST_LINES))
    for column in sorted((it for it in table.columns if it.part is Part.MAIN), key=lambda it: it.key in _LAST):
        texts = [" ".join(text.splitlines()) for text in (column.title, *map(column.text, rows))]
        width = max(map(len, texts))
        cells.append([text.ljust(width) if column.values is None else text.rjust(width) for text in texts])
    more = [f"And {table.n_rows - _MOST_LINES:,} more. --json and --out give them all."] * (table.n_rows > _MOST_LINES)
    return "\n".join([*("  ".join(line).rstrip() for line in zip(*cells, strict=True)), *more])
