"""Score the rows of a table with a project's model."""

import argparse
from pathlib import Path

from engine.commands.new_rows import add_file_arguments, explaining_units, new_table
from engine.commands.projects import add_project_arguments, chosen_run
from engine.commands.terminal import shown_progress
from engine.export.scored_file import check_destination, save_scored
from engine.predict.predictions import score_new_table
from engine.predict.reasons import with_reasons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_project_arguments(parser)
    parser.add_argument("--out", required=True, metavar="OUT", help="a name that ends in .csv or .xlsx")
    parser.add_argument("--reasons", action="store_true", help="add the three largest reasons for each prediction")
    add_file_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    out = Path(arguments.out)
    document, chosen = chosen_run(arguments)
    check_destination(out, document.guard.keeping([Path(arguments.file)]))
    table = new_table(arguments, chosen.model, chosen.model.schema, document.table)
    with explaining_units(), shown_progress() as progress:
        stage = progress.part(0, 1, "Predicting")
        scored = score_new_table(chosen.model, chosen.profiles, table, stage, arguments.any_unit)
        if arguments.reasons:
            scored = with_reasons(scored, progress)
        save_scored(scored, out, document.guard, progress.part(0, 1, "Saving"))
    print(f"Wrote {out}. {scored.summary}", *scored.remarks, sep="\n")
    return 0
