"""Every kind of file that a model can be exported as. The window, the command line and Python all read this table."""

import os
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.files import Guard
from engine.base.progress import Progress
from engine.base.wording import count, listing, quoted
from engine.export import dot, english, pictures, python
from engine.export.excel import live
from engine.export.format import Format, as_text
from engine.export.needs import Need
from engine.export.report import page
from engine.export.sql.query import write_sql
from engine.export.subject import Subject
from engine.model.ensemble import Ensemble


def _write_deck(subject: Subject, path: Path, progress: Progress) -> str:
    from engine.export.powerpoint.deck import write_deck  # python-pptx and lxml would slow every start

    return write_deck(subject, path, progress)


_LISTED = (
    Format(".png", "PNG picture", pictures.write_picture, needs={Need.PICTURE}),
    Format(".svg", "SVG drawing", pictures.write_picture, needs={Need.PICTURE}),
    Format(".pdf", "PDF document", pictures.write_picture, needs={Need.PICTURE}),
    Format(".pptx", "PowerPoint slides", _write_deck, needs={Need.PICTURE, Need.GAINS}),
    Format(
        ".html", "Report (HTML)", page.write_report, True, needs={Need.SCORE, Need.GAINS, Need.CHARTS, Need.SUMMARIES}
    ),
    Format(".xlsx", "Live Excel workbook", live.write_workbook, needs={Need.ROWS}),
    Format(".txt", "Rules in English", as_text(lambda it: english.tree_english(it.tree, it.cautions))),
    Format(".sql", "SQL query", write_sql, takes_ensembles=True, needs={Need.DIALECT}),
    Format(".py", "Python function", python.write_python, takes_ensembles=True),
    Format(".dot", "Graphviz diagram", as_text(lambda it: dot.tree_dot(it.tree, it.colours, it.cautions))),
)
FORMATS = {kind.suffix: kind for kind in _LISTED}
PICTURES = {suffix: kind for suffix, kind in FORMATS.items() if Need.PICTURE in kind.needs}


def format_of(path: str | os.PathLike[str]) -> Format:
    if (suffix := Path(path).suffix.lower()) not in FORMATS:
        known = listing(list(FORMATS), "or")
        raise CoppiceError(f"An export's name ends in {known}, unlike {quoted(Path(path).name)}.")
    return FORMATS[suffix]


def export(
    subject: Subject, path: str | os.PathLike[str], guard: Guard | None = None, progress: Progress | None = None
) -> str:
    """Write `subject` in the format that the extension names. Returns a sentence if something was left out."""
    kind = format_of(path)
    if isinstance(subject.model, Ensemble) and not kind.takes_ensembles:
        whole = listing([suffix for suffix, other in FORMATS.items() if other.takes_ensembles], "or")
        raise CoppiceError(
            f"A {kind.suffix} export holds a single tree, and this model is an ensemble of "
            f"{count(len(subject.model.members), 'tree')}. Export a member's tree (--member 1, or "
            f"model.members[0].export), or the whole ensemble as {whole}."
        )
    with (guard or Guard()).replacing(path) as draft:
        return kind.write(subject, draft, progress or Progress()) or ""
