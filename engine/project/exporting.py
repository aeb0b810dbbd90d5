"""Exports a run: its model, with the rows and the facts that go with it."""

import os
from collections.abc import Collection, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.specs import Spec
from engine.base.wording import count, exact_number, listing
from engine.drawing.charts import confusion, importance, pruning, ranking, residuals
from engine.drawing.options import TreeOptions
from engine.drawing.slide.arranging import MOST_LEAVES
from engine.drawing.style import Chart, class_colours
from engine.evaluate.curves import class_curves
from engine.export.dialects import dialect_named
from engine.export.formats import export, format_of
from engine.export.needs import Need
from engine.export.subject import Subject
from engine.learn.methods import SPECS
from engine.model.ensemble import Ensemble
from engine.model.tree import Tree
from engine.project import disclosure, picturing, scoring, segmenting
from engine.project.document import Document
from engine.project.run import Run

_UNREPORTED = ("threads",)  # it changes no result


def export_run(
    document: Document,
    path: str | os.PathLike[str],
    progress: Progress | None = None,
    *,
    member: int | None = None,
    picture: TreeOptions | None = None,
    ticked: Collection[str] = (),
    dialect: str | None = None,
) -> str:
    """Export the project's current model, or one `member` of it, counted from 0, in the format of the extension.

    An export that holds rows has the `ticked` columns besides the model's own. Returns a sentence if something was
    left out.
    """
    needs, progress = format_of(path).needs, progress or Progress()
    if ticked and Need.ROWS not in needs:
        raise CoppiceError(f"A {format_of(path).suffix} export holds no rows, so it takes no other columns.")
    if dialect is not None and Need.DIALECT not in needs:
        raise CoppiceError(f"Only a .sql export has a dialect, and this is a {format_of(path).suffix} export.")
    database = dialect_named(dialect)
    document.guard.check(path)
    share = 0.7 if {Need.SCORE, Need.CHARTS, Need.PICTURE} & set(needs) else 0
    subject = subject_of(document, needs, progress.part(0, share), member, picture, ticked)
    return export(replace(subject, dialect=database), path, document.guard, progress.part(share, 1))


def subject_of(
    document: Document,
    needs: Collection[Need],
    progress: Progress,
    member: int | None = None,
    picture: TreeOptions | None = None,
    ticked: Collection[str] = (),
) -> Subject:
    """What a writer may say about the project's current model, with the parts that it `needs`."""
    run, colours = document.run, document.colours
    assert run is not None
    picture = picture or picturing.picture_options(document)
    # A slide says how its rates held up on unseen rows.
    is_slide = Need.PICTURE in needs and picture.wants_slide and run.model.n_leaves <= MOST_LEAVES
    if member is None and (Need.SCORE in needs or is_slide) and run.needs_score:
        run = scoring.score_run(run, progress.part(0, 0.4))
        picture = picturing.with_facts(picture, run)
    picture = picture if Need.PICTURE in needs else picturing.with_facts(replace(picture, all_rows=False), run)
    model = picturing.drawn_tree(run, run.model, picture) if isinstance(run.model, Tree) else run.model
    exported = model if member is None else _ensemble_with(run, member).members[member]
    subject = Subject(
        exported,
        colours,
        method=run.title,
        warnings=scoring.warnings(run),
        weight=run.plan.weight if run.plan else None,
        weights_are_counts=bool(run.plan and run.plan.role_settings.weights_are_counts),
        filters=disclosure.filters_in_words(run.plan),
        picture=picture,
        data=disclosure.data_summary(document, exported, progress.silent()) if Need.SUMMARIES in needs else None,
        rows=disclosure.rows(document, exported, ticked) if Need.ROWS in needs else None,
    )
    if Need.GAINS in needs and member is None and (run.validation or not isinstance(run.model, Ensemble)):
        shown = model if isinstance(model, Tree) else None
        subject = replace(subject, gains=segmenting.gains_table(document.updating(run), progress.silent(), shown=shown))
    if member is not None:
        ensemble = _ensemble_with(run, member)
        return replace(
            subject,
            method=f"{ensemble.member_title(member)} of {run.title}",
            verdict="This is one member of an ensemble. The ensemble's own report has the score.",
        )
    changes = run.origin + ["Its size was chosen by hand."] * run.is_resized
    return replace(
        subject,
        verdict=scoring.headline(run) if run.validation or Need.SCORE in needs else "",
        validation=run.validation,
        remarks=[*disclosure.without_cells(run.remarks, run), *changes],
        settings=_settings_of(run),
        charts=_charts_of(run, colours, progress.part(0.4, 1)) if Need.CHARTS in needs else (),
    )


def _ensemble_with(run: Run, member: int) -> Ensemble:
    if not isinstance(run.model, Ensemble):
        raise CoppiceError("This model is a single tree, so it has no members.")
    if not 0 <= member < len(run.model.members):
        raise CoppiceError(
            f"There is no member {member + 1}: the ensemble has {count(len(run.model.members), 'tree')}."
        )
    return run.model


def _settings_of(run: Run) -> list[tuple[str, str]]:
    settings = run.settings
    specs = [spec for name, spec in SPECS.items() if name not in _UNREPORTED and spec.applies(settings)]
    specs.sort(key=lambda spec: spec.name != "base")
    listed = [(spec.title, _shown(spec, getattr(settings, spec.name))) for spec in specs]
    return [("Explain", run.model.schema.target.title), *listed]


def _shown(spec: Spec, value: Any) -> str:
    if value is None or value == ():
        return spec.none_means or "None"
    if spec.kind == "costs":
        return "; ".join(f"{truth} taken for {guess}: {exact_number(cost)}" for truth, guess, cost in value)
    if isinstance(value, tuple):
        return listing([spec.options.get(name, name) for name in value])
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return spec.options.get(value, value) if isinstance(value, str) else exact_number(value)


def _charts_of(run: Run, colours: Mapping[str, str], progress: Progress) -> list[tuple[str, Chart]]:
    validation, schema = run.validation, run.model.schema
    charts: list[tuple[str, Chart]] = []
    if run.data and run.model.used_columns:
        harm = scoring.importance(run, progress.part(0, 0.7))
        charts.append(("Importance", partial(importance.draw_importance, importance=harm)))
    if validation and schema.classifies:
        sorting: dict[str, Any] = {
            "curves": class_curves(validation, progress.silent()),
            "of_class": validation.class_of_interest,
            "colours": class_colours(schema.classes, colours),
        }
        charts.append(("Confusion matrix", partial(confusion.draw_confusion, validation=validation)))
        charts += [("ROC", partial(ranking.draw_roc, **sorting)), ("Gains", partial(ranking.draw_gains, **sorting))]
        charts.append(("Lift", partial(ranking.draw_lift, **sorting)))
    elif validation:
        errors: dict[str, Any] = {"validation": validation, "target": schema.target.title}
        charts.append(("Actual against predicted", partial(residuals.draw_actual_against_predicted, **errors)))
        charts.append(("Residuals", partial(residuals.draw_residuals, **errors)))
    if run.data and run.sizes and len(run.sizes) > 1:
        curve = scoring.pruning_curve(run, progress.part(0.7, 1))
        charts.append(("Pruning curve", partial(pruning.draw_pruning, curve=curve, sizes=run.sizes, step=run.step)))
    return charts
