"""Say how a file is read."""

import argparse
from typing import Any

from engine.base.specs import specs_of
from engine.prepare.advising import suggest_plan
from engine.prepare.report import describe
from engine.reading.files import read_table
from engine.reading.options import SEPARATORS, ReadOptions, listed_encoding

_SIGNS = {
    "separator": {"\\t": "tab", **{sign: name for name, sign in SEPARATORS.items()}},
    "decimal": {".": "point", ",": "comma"},
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a table")
    parser.add_argument("--target", metavar="COLUMN", help="the column to explain, if not the one that is guessed")
    add_reading_flags(parser)


def run(arguments: argparse.Namespace) -> int:
    table = read_table(arguments.file, options=reading_options(arguments))
    print(describe(table, suggest_plan(table, arguments.target)))
    return 0


def add_reading_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading the file")
    for name, spec in specs_of(ReadOptions).items():
        details: dict[str, Any] = {"dest": f"read_{name}", "help": spec.help}
        if spec.kind == "flag":
            details.update(action="store_true", default=None)
        elif spec.kind == "columns":
            details.update(action="append", metavar="TEXT", help=f"{spec.help} Give the flag once for each.")
        elif spec.kind == "choice" and name != "encoding":
            details.update(metavar="|".join(list(spec.options)[1:]))
        else:
            details.update(metavar="N" if spec.kind == "integer" else "NAME")
        group.add_argument(f"--{name.replace('_', '-')}", **details)


def reading_options(arguments: argparse.Namespace) -> ReadOptions:
    chosen = {}
    for name, spec in specs_of(ReadOptions).items():
        typed = getattr(arguments, f"read_{name}")
        if isinstance(typed, str) and name != "sheet":
            typed = spec.parse(listed_encoding(typed) if name == "encoding" else _SIGNS.get(name, {}).get(typed, typed))
        if typed is not None:
            chosen[name] = typed
    return ReadOptions(**chosen)
