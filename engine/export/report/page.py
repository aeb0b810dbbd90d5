"""Puts a report's parts in order: the verdict first, and last what is needed to repeat the work."""

import math
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from engine.base.progress import Progress
from engine.base.wording import percent
from engine.drawing.colours import class_colours
from engine.drawing.options import TreeOptions
from engine.drawing.slide.page import compose_slide
from engine.drawing.style import chart_figure
from engine.drawing.tree.pages import compose_cards, default_title
from engine.evaluate.metrics import class_scores
from engine.evaluate.segments.table import GainsTable
from engine.evaluate.validation import Validation
from engine.evaluate.verdict import how_measured
from engine.export.english import introduction
from engine.export.format import write_text
from engine.export.pictures import figure_svg, tree_svg
from engine.export.report.data_part import data_part
from engine.export.report.look import STYLE
from engine.export.report.markup import Html, bullets, facts, joined, table, tag
from engine.export.report.rules_part import rules_part
from engine.export.subject import Subject
from engine.model.describing import size_text
from engine.model.ensemble import Predictor
from engine.model.tree import Tree

_CHART_INCHES = (5.4, 2.9)
_LEADING_CHARTS = 2
_MOST_UNFOLDED_NODES = 400
_HEAD = """<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src data:; script-src 'none'; style-src 'unsafe-inline'">
"""


def write_report(subject: Subject, path: Path, progress: Progress) -> None:
    model, colours = subject.model, subject.colours
    classes = model.schema.classes
    swatches = zip(classes, class_colours(classes, colours), strict=True)
    keys = {label: joined([tag("i", style=f"background:{colour}"), label]) for label, colour in swatches}
    progress.update(0, "Writing the report")
    charts = _charts(subject, progress.part(0, 0.5))
    parts = {
        "Verdict": joined([_verdict(subject, keys), tag("div", *charts[:_LEADING_CHARTS], look="charts")]),
        "Tree": _picture(model, subject.picture, progress.part(0.5, 0.9)) if isinstance(model, Tree) else "",
        "Rules": rules_part(subject.gains or GainsTable.of(model), keys) if isinstance(model, Tree) else "",
        "Tenths": rules_part(subject.gains, keys) if subject.gains and not isinstance(model, Tree) else "",
        "Charts": tag("div", *charts[_LEADING_CHARTS:], look="charts"),
        "Data": data_part(model, subject.data),
        "Settings": facts(subject.settings, "settings"),
    }
    parts = {name: content for name, content in parts.items() if content}
    title = f"What predicts {model.schema.target.title}"
    links = tag("nav", *(tag("a", name, href=f"#{name.lower()}") for name in parts))
    body = [tag("header", tag("h1", title), tag("p", _subtitle(model, subject), look="muted"), links)]
    for name, content in parts.items():  # the picture has a heading of its own
        body.append(tag("section", tag("h2", name * (name != "Tree")), content, id=name.lower()))
    lines = [_HEAD + tag("title", title), f"<style>{STYLE}</style>\n</head>\n<body>", *body, "</body>\n</html>\n"]
    write_text(path, "\n".join(lines))


def _subtitle(model: Predictor, subject: Subject) -> str:
    size = size_text(model)
    return " · ".join(filter(None, [subject.method, size, subject.data.name if subject.data else ""]))


def _verdict(subject: Subject, keys: Mapping[str, Html]) -> Html:
    parts = [tag("p", subject.verdict, look="verdict"), bullets(subject.cautions, "warnings")]
    if validation := subject.validation:
        parts.append(tag("p", how_measured(validation), look="muted"))
        parts.append(_class_scores(validation, keys) if validation.classifies else _number_scores(validation))
    return joined([*parts, bullets(subject.remarks)])


def _class_scores(validation: Validation, keys: Mapping[str, Html]) -> Html:
    scores, amounts = class_scores(validation.confusion), validation.confusion.sum(axis=1)
    rows = [
        [keys[label], *(_or_dash(own[at]) for own in (amounts / amounts.sum(), scores.precision, scores.recall))]
        for at, label in enumerate(validation.classes)
    ]
    return table(["Class", "Share of rows", "Right when predicted (precision)", "Found (recall)"], rows, range(1, 4))


def _number_scores(validation: Validation) -> Html:
    scores, amount = validation.number_scores, validation.format.rounded
    tiles = [("Typical error (RMSE)", amount(scores.rmse)), ("Mean error (MAE)", amount(scores.mae))]
    return facts([*tiles, ("Variation explained (R²)", _or_dash(scores.r2))], "tiles")


def _or_dash(share: float) -> str:
    return "–" if math.isnan(share) else percent(share)


def _picture(tree: Tree, options: TreeOptions, progress: Progress) -> Html:
    if options.wants_slide and (slide := compose_slide(tree, options)):
        return _figure(figure_svg(slide.figure()), default_title(tree, options))
    options = replace(options, layout="cards", page="letter", title="The tree", subtitle=introduction(tree))
    (page,) = compose_cards(tree, options, progress)
    whole = ""
    if page.remark and tree.n_nodes <= _MOST_UNFOLDED_NODES:
        unfolded = tree_svg(tree, replace(options, page="natural", direction="right", title="", subtitle=""))
        whole = tag("details", tag("summary", "Show the whole tree"), _figure(unfolded, "The whole tree"))
    return joined([_figure(figure_svg(page.figure()), default_title(tree, options)), whole])


def _figure(svg: str, title: str) -> Html:
    return tag("figure", Html(svg), **{"aria-label": title})


def _charts(subject: Subject, progress: Progress) -> list[Html]:
    figures = []
    for place, (title, draw) in enumerate(subject.charts):
        progress.update(place / len(subject.charts))
        figures.append(_figure(figure_svg(chart_figure(draw, _CHART_INCHES)), title))
    return figures
