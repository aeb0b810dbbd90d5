"""Score the rows of a table with a project's model."""

import argparse
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.commands.inspect import add_reading_flags, reading_options
from engine.commands.projects import add_project_arguments, chosen_run
from engine.export.scored_file import check_destination, save_scored
from engine.predict.drift import OtherUnit
from engine.predict.predictions import score_new_table
from engine.reading.files import read_for_schema


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    parser.add_argument("file", metavar="FILE", help="a table with the columns that the model needs, in any order")
    parser.add_argument("--out", required=True, metavar="OUT", help="a name that ends in .csv or .xlsx")
    parser.add_argument("--any-unit", action="store_true", help="score a column that seems to be in another unit")
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    source, out = Path(arguments.file), Path(arguments.out)
    document, chosen = chosen_run(arguments)
    check_destination(out, document.guard.keeping([source]))
    table = read_for_schema(source, chosen.model.schema, options=reading_options(arguments), like=document.table)
    try:
        scored = score_new_table(chosen.model, chosen.profiles, table, Progress(), arguments.any_unit)
    except OtherUnit as error:
        raise CoppiceError(f"{error} If it is right as it is, add --any-unit.") from error
    save_scored(scored, out, document.guard, Progress())
    print(f"Wrote {out}. {scored.summary}", *scored.remarks, sep="\n")
    return 0
