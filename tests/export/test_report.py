import re
from html.parser import HTMLParser

import pandas as pd

import engine
from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.export.formats import export
from engine.export.subject import Subject
from engine.learn.methods import SPECS
from engine.model.phrases import unmistakable
from engine.model.rules import leaf_rules
from engine.prepare.advising import suggest_plan
from engine.project import growing, scoring
from engine.project.document import Document
from engine.project.exporting import export_run
from engine.project.recipe import Recipe
from tests.export import cases
from tests.tables import ROOT, sample


class Report(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.source, self.tags, self.sections, self.figures = path.read_text("utf-8"), set(), {"": []}, []
        self._texts = self.sections[""]
        self.feed(self.source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        if tag == "section":
            self._texts = self.sections[dict(attributes)["id"]] = []
        self.figures += [dict(attributes)["aria-label"]] if tag == "figure" else []

    def handle_data(self, text):
        self._texts.append(text)


def test_it_tells_the_whole_story_and_needs_no_other_file(tmp_path):
    table = engine.read_table(ROOT / "resources" / "samples" / "penguins.csv")
    run = growing.grow_run(
        table, suggest_plan(table, "species"), Recipe.of("c45", {"min_leaf": 7}, ValidationPlan()), Progress()
    )
    export_run(Document(table, run.plan, colours={"Gentoo": "#123456"}).adding(run), tmp_path / "report.html")
    report = Report(tmp_path / "report.html")
    assert list(report.sections)[1:] == ["verdict", "tree", "rules", "charts", "data", "settings"]
    assert scoring.headline(scoring.score_run(run, Progress())) in report.sections["verdict"]
    assert {rule.text for rule in leaf_rules(run.model)} <= set(report.sections["rules"])
    assert {"penguins.csv", "2700 to 6300; 2 missing", *table.notes} <= {*report.sections["data"]}
    settings = report.sections["settings"]
    assert settings[settings.index(SPECS["min_leaf"].title) + 1] == "7"
    assert {"Importance", "Confusion matrix", "ROC", "Pruning curve"} <= set(report.figures)
    assert "background:#123456" in report.source
    assert not report.tags & {"script", "link", "img", "iframe"}
    assert not re.search(r"""(href|src)="(?!#|data:)|url\((?!#|data:)|@import""", report.source)


def test_text_stays_text(tmp_path):
    labels = ["<script>alert(1)</script>", "</style><u>", '"><u onload="x">', "R&amp;D"]
    frame = pd.DataFrame({"</title><u>": labels * 6, "<u>y</u>": labels * 6})
    engine.train(frame, "<u>y</u>", "id3").export(tmp_path / "report.html")
    report = Report(tmp_path / "report.html")
    assert not report.tags & {"script", "u"}
    assert {f"</title><u> is {unmistakable(label)}" for label in labels} <= set(report.sections["rules"])
    assert "What predicts <u>y</u>" in report.sections[""]


def test_an_ensemble_of_regression_trees_has_charts_of_its_errors_and_no_tree(tmp_path):
    engine.train(sample("penguins"), "body_mass_g", "forest", n_trees=4).export(tmp_path / "report.html")
    report = Report(tmp_path / "report.html")
    assert "tree" not in report.sections
    assert "Typical error (RMSE)" in report.sections["verdict"]
    assert {"Actual against predicted", "Residuals"} <= set(report.figures)


def test_a_model_without_its_data_says_so(tmp_path):
    cases.trained("one leaf").save(tmp_path / "bare.coppice", with_data=False)
    engine.load(tmp_path / "bare.coppice").export(tmp_path / "report.html")
    assert "is not in its project" in Report(tmp_path / "report.html").sections["data"][1]


def test_a_huge_tree_gives_a_short_report_that_says_what_it_left_out(tmp_path):
    tree = cases.tree_of("giant spread")
    export(Subject(tree), tmp_path / "report.html")
    report = Report(tmp_path / "report.html")
    assert report.sections["rules"][1].startswith(f"The 300 largest of {tree.n_leaves:,} leaves")
    assert "Folded to fit" in " ".join(report.sections["tree"])
