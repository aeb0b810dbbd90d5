"""The arguments that name a file of new rows for a model, and its reading."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.wording import listing, quoted, suggestion
from engine.commands.inspect import add_reading_flags, reading_options
from engine.data.encoding import Header
from engine.data.schema import Schema
from engine.model.ensemble import Predictor
from engine.predict.drift import OtherUnit
from engine.predict.mapping import unmatched
from engine.prepare.carrying import LostColumn
from engine.reading.files import read_for_schema
from engine.reading.matching import names_in
from engine.reading.table import Table


def add_file_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table with the columns that the model needs, in any order")
    parser.add_argument("--any-unit", action="store_true", help="accept a column that seems to be in another unit")
    mapped = "read the model's column NAME from the file's column OTHER; give the flag once for each"
    parser.add_argument("--map", metavar="NAME=OTHER", action="append", default=[], help=mapped)
    add_reading_flags(parser)


def new_table(arguments: argparse.Namespace, model: Predictor, schema: Schema, like: Table | None) -> Table:
    """Read as the columns of `schema`, which has at least the model's."""
    renamed, options = mapped_names(arguments.map, names_in(schema)), reading_options(arguments)
    table = read_for_schema(Path(arguments.file), schema, options=options, like=like, renamed=renamed)
    if lost := [it for it in unmatched(model, list(table.frame.columns), {}) if it.is_needed]:
        absent = listing([quoted(it.name) for it in lost], most=8)
        raise CoppiceError(f"The model needs {absent}, which the table does not have. {advice_to_map(lost)}")
    return table


def mapped_names(flags: list[str], names: list[str]) -> dict[str, str]:
    return dict(_pair(text, names) for text in flags)


def advice_to_map(lost: list[LostColumn]) -> str:
    example = quoted(f"{lost[0].name}={lost[0].likeliest or 'OTHER'}")
    return f"Where the file has another name for a column, add a flag such as --map {example}."


@contextmanager
def explaining_units() -> Iterator[None]:
    try:
        yield
    except OtherUnit as error:
        raise CoppiceError(f"{error} If it is right as it is, add --any-unit.") from error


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
