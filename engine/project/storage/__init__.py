"""The .coppice file, as docs/project-file.md describes it. Every release must open what every earlier one wrote."""

import os
import re
import struct
import zlib
from dataclasses import asdict, replace
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from engine import __version__
from engine.base.errors import CoppiceError
from engine.base.files import FilePath, is_same_file, stamp_at, stamp_of
from engine.base.progress import Progress
from engine.base.specs import specs_of
from engine.evaluate.segments.choices import STATISTICS, Measure, SegmentChoices
from engine.project.bare_copy import bare_copy
from engine.project.document import Document
from engine.project.origins import Home
from engine.project.storage import migration, runs, tables
from engine.project.storage.archive import MANIFEST, Damaged, Json, Reader, Record, Writer, require
from engine.project.storage.trees import SchemaWriter, read_schemas

SUFFIX = ".coppice"
FORMAT = "coppice-project"
VERSION = 2
WOULD_LOSE_DATA = "is this project's own file, and it would lose its data"

# What zipfile, zlib, json and pandas raise for bytes or values that make no sense.
_UNREADABLE = (
    BadZipFile,
    EOFError,
    OSError,
    RuntimeError,
    OverflowError,
    TypeError,
    ValueError,
    struct.error,
    zlib.error,
)


def save_project(document: Document, path: FilePath, with_data: bool = True, progress: Progress | None = None) -> str:
    """Write the project, and return the file's stamp. Whatever goes wrong, a file already at `path` stays whole."""
    if Path(path).suffix.lower() != SUFFIX:
        raise CoppiceError(f"A project's name must end in {SUFFIX}, and {Path(path).name} does not.")
    home = document.home
    with home.lock:
        guard = document.guard
        if not with_data:
            guard = guard.keeping([home.path] if document.table else [], WOULD_LOSE_DATA)
            document = bare_copy(document)
        with guard.replacing(path) as draft:
            writer = Writer()
            writer.write(draft, _write_document(writer, document), progress or Progress())
            stamp = stamp_at(draft)
        if home.path and is_same_file(home.path, path):
            home.stamp = stamp
    return stamp


def load_project(path: FilePath, progress: Progress | None = None) -> Document:
    """A file that is damaged, inconsistent or from a newer Coppice is refused with the reason."""
    name, progress = Path(path).name, progress or Progress()
    try:
        file = Path(path).open("rb")  # noqa: SIM115 - closed below, where an OSError means something else
    except OSError as error:
        raise CoppiceError(f"Can't open {name}: {(error.strerror or 'it is unreadable').lower()}.") from error
    with file:
        is_zip = file.read(2) == b"PK"
        try:
            home = Home(Path(path).absolute(), stamp_of(file))
            with ZipFile(file) as archive:
                project = Reader(archive, progress).manifest() if MANIFEST in archive.namelist() else None
                if project is None or project.json.get("format") != FORMAT:
                    raise CoppiceError(f"{name} is not a Coppice project.")
                _check_version(project, name)
                try:
                    migration.upgrade(project)
                    return _at_home(_read_document(project, progress.silent()), home)
                except CoppiceError as error:
                    raise Damaged(str(error).rstrip(".")) from error
        except Damaged as error:
            raise CoppiceError(f"{name} is damaged: {error}.") from error
        except _UNREADABLE as error:
            cause = "is damaged: it is cut short or has been altered" if is_zip else "is not a Coppice project"
            raise CoppiceError(f"{name} {cause if os.path.getsize(path) else 'is empty'}.") from error


def _at_home(document: Document, home: Home) -> Document:
    """Files that were moved along with the project are remembered, so that they stay safe after Save as too."""
    known = [*document.sources, *(Path(it) for run in document.runs if (it := run.recipe.validation.test_file))]
    moved = [found for path in known if path.is_absolute() and (found := home.find(path)) and found not in known]
    return replace(document, home=home, other_sources=(*document.other_sources, *dict.fromkeys(moved)))


def _check_version(project: Record, name: str) -> None:
    version = project.get("version", int)
    require(version >= 1, "its format version is below 1")
    if version > VERSION:
        raise CoppiceError(
            f"{name} was saved by a newer Coppice, in format {version}. This one reads up to format {VERSION}, "
            "so update it to open the file."
        )


def _write_document(writer: Writer, document: Document) -> Json:
    schemas = SchemaWriter()
    models = []
    for run in document.runs:
        labels = document.labels.get(run.id)
        stored_labels = None if labels is None else tables.write_values(writer, labels)
        models.append(runs.write_run(writer, schemas, run) | {"labels": stored_labels})
    return {
        "format": FORMAT,
        "version": VERSION,
        "written_by": f"Coppice {__version__}",
        "table": document.table and tables.write_table(writer, document.table),
        "plan": document.plan and tables.write_plan(document.plan),
        **schemas.json,
        "models": models,
        "current": document.current,
        "colours": dict(document.colours),
        "wording": dict(document.wording),
        "view": dict(document.view),
        "segments": asdict(document.segments),
        "other_sources": [str(path) for path in document.other_sources],
        "source_stamps": document.source_stamps,
    }


def _read_document(project: Record, progress: Progress) -> Document:
    table = plan = None
    if project.has("table"):
        table, plan = tables.read_table(project.record("table")), tables.read_plan(project.record("plan"))
        require(tables.is_plan_of(plan, table), "the roles are another table's")
    schemas, records = read_schemas(project), project.records("models")
    colours, wording = project.record("colours"), project.record("wording") if project.has("wording") else None
    document = Document(
        table=table,
        plan=plan,
        runs=tuple(runs.read_run(record, schemas, table, progress) for record in records),
        current=project.optional("current", str),
        colours={label: colours.get(label, str) for label in colours.json},
        wording={key: wording.get(key, str) for key in wording.json} if wording else {},
        view=project.get("view", dict),
        segments=_read_segments(project.record("segments")) if project.has("segments") else SegmentChoices(),
        other_sources=tuple(map(Path, project.several("other_sources", str) if project.has("other_sources") else ())),
        source_stamps=project.several("source_stamps", str) if project.has("source_stamps") else (),
    )
    require(len({run.id for run in document.runs}) == len(records), "two models have one id")
    require(document.run or (table and not records), "it has no current model, or nothing at all")
    require(all(re.fullmatch("#[0-9a-fA-F]{6}", it) for it in document.colours.values()), "a colour is not #rrggbb")
    labels = {
        run.id: tables.read_values(record.record("labels"), len(run.model.schema.classes))
        for run, record in zip(document.runs, records, strict=True)
        if record.has("labels")
    }
    return replace(document, labels=labels)


def _read_segments(record: Record) -> SegmentChoices:
    measures = (
        Measure(it.get("column", str), it.choice("statistic", list(STATISTICS))) for it in record.records("measures")
    )
    amounts = {name: spec.check(record.json.get(name)) for name, spec in specs_of(SegmentChoices).items()}
    return SegmentChoices(tuple(measures), **amounts)
