"""Export a project's model as a picture, rules, code, a workbook or a report."""

import argparse

from engine.base.wording import listing
from engine.commands.projects import add_project_arguments, chosen_run
from engine.export.dialects import NAMES, PORTABLE
from engine.export.formats import FORMATS, format_of
from engine.project.exporting import export_run
from engine.project.picturing import with_layout


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    known = listing(list(FORMATS), "or")
    parser.add_argument("--out", required=True, metavar="OUT", help=f"a name that ends in {known}")
    parser.add_argument("--member", type=int, metavar="N", help="one tree of an ensemble, counted from 1")
    parser.add_argument("--layout", metavar="L", help="of a picture: slide or cards")
    parser.add_argument(
        "--dialect", metavar="D", help=f"of a query: {listing(NAMES, 'or')}; without it, {PORTABLE.title}"
    )
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="NAME",
        help="a column for the workbook besides the model's own; give the flag once for each",
    )


def run(arguments: argparse.Namespace) -> int:
    format_of(arguments.out)
    document, _ = chosen_run(arguments)
    member = None if arguments.member is None else arguments.member - 1
    document = with_layout(document, arguments.layout)
    remark = export_run(document, arguments.out, member=member, ticked=arguments.column, dialect=arguments.dialect)
    print(f"Wrote {arguments.out}. {remark}".strip())
    return 0
