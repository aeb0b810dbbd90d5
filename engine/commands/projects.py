"""The arguments that name a model in a project."""

import argparse
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.project.document import Document
from engine.project.run import Run
from engine.project.storage import load_project


def add_project_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("project", metavar="PROJECT", help="a .coppice file; its current model is used")


def chosen_run(arguments: argparse.Namespace) -> tuple[Document, Run]:
    document = load_project(arguments.project)
    if document.run is None:
        name = Path(arguments.project).name
        raise CoppiceError(f"{name} holds a table but no model. Open it, press Grow, and save it.")
    return document, document.run
