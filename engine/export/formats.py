"""Every kind of file that a model can be exported as, chosen by extension."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.files import replacing
from engine.base.progress import Progress
from engine.base.wording import count, listing, quoted
from engine.drawing.options import TreeOptions
from engine.export.dot import tree_dot
from engine.export.english import tree_english
from engine.export.excel.live import save_workbook
from engine.export.pictures import PICTURE_SUFFIXES, save_tree_picture
from engine.export.python import tree_python
from engine.export.report.page import model_report
from engine.export.report.story import Story
from engine.export.sql import tree_sql
from engine.model.ensemble import Predictor
from engine.model.tree import Tree


@dataclass(frozen=True)
class Format:
    title: str
    takes_ensembles: bool = False


FORMATS = {
    ".html": Format("Report (HTML)", takes_ensembles=True),
    ".xlsx": Format("Live Excel workbook"),
    ".txt": Format("Rules in English"),
    ".sql": Format("SQL query"),
    ".py": Format("Python function"),
    ".dot": Format("Graphviz diagram"),
}
SUFFIXES = (*PICTURE_SUFFIXES, *FORMATS)


def export_model(
    model: Predictor,
    path: str | os.PathLike[str],
    *,
    frame: pd.DataFrame | None = None,
    story: Story | None = None,
    colours: Mapping[str, str] | None = None,
    progress: Progress | None = None,
) -> str:
    """`frame` holds a workbook's rows, and `story` goes into a report. Returns a sentence if something was left out."""
    suffix, progress = suffix_of(path), progress or Progress()
    if suffix == ".html":
        _save_text(model_report(model, story or Story(), colours or {}, progress), path)
    elif not isinstance(model, Tree):
        raise CoppiceError(
            f"A {suffix} export holds a single tree, and this model is an ensemble of "
            f"{count(len(model.members), 'tree')}. Export a member's tree (--member 1, or model.members[0].export), "
            "or an .html report."
        )
    elif suffix == ".xlsx":
        return save_workbook(model, path, frame, progress)
    elif suffix in PICTURE_SUFFIXES:
        save_tree_picture(model, path, TreeOptions(colours=colours or {}), progress)
    elif suffix == ".dot":
        _save_text(tree_dot(model, colours), path)
    else:
        _save_text({".txt": tree_english, ".sql": tree_sql, ".py": tree_python}[suffix](model), path)
    return ""


def suffix_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in SUFFIXES:
        raise CoppiceError(f"An export's name ends in {listing(SUFFIXES, 'or')}, unlike {quoted(Path(path).name)}.")
    return suffix


def _save_text(text: str, path: str | os.PathLike[str]) -> None:
    with replacing(path) as draft:
        draft.write_text(text, "utf-8", newline="")  # a line break inside a user's text is kept as it is
