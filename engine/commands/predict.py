"""Score the rows of a table with a project's model."""

import argparse
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import listing, quoted, suggestion
from engine.commands.inspect import add_reading_flags, reading_options
from engine.commands.projects import add_project_arguments, chosen_run
from engine.data.encoding import Header
from engine.export.scored_file import check_destination, save_scored
from engine.predict.drift import OtherUnit
from engine.predict.mapping import unmatched
from engine.predict.predictions import score_new_table
from engine.predict.reasons import with_reasons
from engine.reading.files import read_for_schema
from engine.reading.matching import names_in


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    parser.add_argument("file", metavar="FILE", help="a table with the columns that the model needs, in any order")
    parser.add_argument("--out", required=True, metavar="OUT", help="a name that ends in .csv or .xlsx")
    parser.add_argument("--any-unit", action="store_true", help="score a column that seems to be in another unit")
    parser.add_argument("--reasons", action="store_true", help="add the three largest reasons for each prediction")
    mapped = "read the model's column NAME from the file's column OTHER; give the flag once for each"
    parser.add_argument("--map", metavar="NAME=OTHER", action="append", default=[], help=mapped)
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    source, out = Path(arguments.file), Path(arguments.out)
    document, chosen = chosen_run(arguments)
    check_destination(out, document.guard.keeping([source]))
    schema, options = chosen.model.schema, reading_options(arguments)
    renamed = dict(_pair(text, names_in(schema)) for text in arguments.map)
    table = read_for_schema(source, schema, options=options, like=document.table, renamed=renamed)
    if lost := [it for it in unmatched(chosen.model, list(table.frame.columns), {}) if it.is_needed]:
        example = quoted(f"{lost[0].name}={lost[0].likeliest or 'OTHER'}")
        raise CoppiceError(
            f"The model needs {listing([quoted(it.name) for it in lost], most=8)}, which the table does not have. "
            f"Where the file has another name for a column, add a flag such as --map {example}."
        )
    try:
        scored = score_new_table(chosen.model, chosen.profiles, table, Progress(), arguments.any_unit)
    except OtherUnit as error:
        raise CoppiceError(f"{error} If it is right as it is, add --any-unit.") from error
    if arguments.reasons:
        scored = with_reasons(scored, Progress())
    save_scored(scored, out, document.guard, Progress())
    print(f"Wrote {out}. {scored.summary}", *scored.remarks, sep="\n")
    return 0


def _pair(text: str, names: list[str]) -> tuple[str, str]:
    """Either name may hold an equals sign."""
    header = Header(names)
    for at in (at for at, letter in enumerate(text) if letter == "="):
        if (place := header.find(text[:at])) is not None:
            return names[place], text[at + 1 :]
    name, equals, _ = text.partition("=")
    if not equals:
        raise CoppiceError(f"--map takes NAME=OTHER, such as income=salary, not {quoted(text)}.")
    raise CoppiceError(f"The model has no column {quoted(name)}.{suggestion(name, names)}")
