import numpy as np
import pytest
from matplotlib.text import Text
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from engine.drawing.combiner.row_votes import member_order
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import training
from engine.project.run import detached
from tests.evaluate.cases import signal_table

HOLDOUT = ValidationPlan(validation="holdout")


@pytest.fixture
def combiner(driver, tmp_path):
    """Opens a table, grows a model, and returns the page."""

    def start(frame, ensemble="forest", validation=HOLDOUT, **settings):
        frame.to_csv(tmp_path / "table.csv", index=False)
        driver.open(tmp_path / "table.csv", "y")
        driver.grow(ensemble=ensemble, validation=validation, **settings)
        return driver.page("Combiner")

    return start


def shown(driver, view):
    driver.page("Combiner").studies.tabs.setCurrentWidget(view)
    driver.settle()
    return view


def click_at(driver, chart, x, y, axes=0):
    QTest.mouseClick(chart, Qt.MouseButton.LeftButton, pos=chart.place_of(axes, x, y).toPoint())
    driver.settle()


def texts(chart):
    return [text.get_text() for text in chart.figure.findobj(Text)]


def test_switching_the_rule_and_the_quorum_redraws_without_training(driver, combiner, monkeypatch):
    page = combiner(signal_table(200, 3), validation=ValidationPlan(folds=2), n_trees=9)
    study, row = page.studies.study, page.studies.one_row
    monkeypatch.setattr(training, "fit", None)
    assert not page.quorum.isVisible()
    QTest.keyClicks(page.rule, "Maj")
    QTest.keyClick(page.quorum, Qt.Key.Key_PageUp)
    driver.settle()
    run = driver.session.run
    assert (run.model.rule, run.model.quorum) == ("majority", 9)
    assert f"It leaves {1 - run.validation.coverage:.1%} undecided" in page.summary.text()
    assert "trees by majority" in driver.workspace.side.models.currentItem().text()
    assert "needs 9 votes" in texts(row.heat_map)
    assert "the actual y is" in (said := row.heat_map.accessibleDescription()) and "No class has enough votes" in said
    click_at(driver, row.heat_map, 1.5, 0.5, axes=1)
    assert page.rule.currentText() == "Product"
    driver.command("undo")
    assert page.rule.currentText() == "Sum"
    assert page.studies.study is study


def test_a_click_on_a_member_shows_the_rows_path_and_leads_to_the_tree_tab(driver, combiner):
    row = combiner(signal_table(200, 3), n_trees=20).studies.one_row
    member = row.row_votes.members[member_order(row.row_votes)[15]]
    tree = driver.session.run.model.members[member]
    click_at(driver, row.heat_map, 15, 1)
    assert row.peek.isVisible()
    assert row.peek.explorer.tree is tree
    driver.click(row.open_button)
    assert (driver.workspace.tabs.currentWidget().title, driver.session.shown_tree) == ("Tree", tree)
    assert tree.prediction[driver.session.lit_path[-1]] == row.row_votes.decisions[member]


def test_rows_are_numbered_as_in_the_table_and_those_without_a_target_are_stepped_over(driver, combiner):
    frame = signal_table(120)
    frame.loc[10:12, "y"] = None
    row = combiner(frame, n_trees=3).studies.one_row
    row.number.setValue(10)
    QTest.keyClick(row.number, Qt.Key.Key_Up)
    driver.settle()
    assert f'Row 14: the actual y is "{frame["y"][13]}"' in texts(row.heat_map)
    assert row.row_votes.matrix[0, 0] == pytest.approx(frame.iloc[13, 0])
    QTest.keyClick(row.number, Qt.Key.Key_Down)
    assert row.number.value() == 10
    row.disputed.selectRow(2)
    driver.settle()
    assert str(row.number.value()) == row.disputed.cells()[2][0]


def test_the_charts_of_all_rows_lead_to_rules_and_members(driver, combiner):
    studies = combiner(signal_table(200, 3), n_trees=5).studies
    rules, study = shown(driver, studies.rules), studies.study
    assert study.score_text(study.member_scores.max()) in texts(rules.scores)
    click_at(driver, rules.scores, study.rule_scores["median"].score, 4)
    assert driver.session.run.model.rule == "median"
    click_at(driver, rules.detail, study.by_quorum[5].coverage, study.by_quorum[5].right_when_decided)
    assert driver.session.run.model.quorum == 5
    click_at(driver, shown(driver, studies.disagreement).pairs, 0, 3)
    assert driver.session.member == 3
    members = shown(driver, studies.members)
    members.table.selectRow(2)
    QTest.keyClick(members.table, Qt.Key.Key_Return)
    assert driver.session.member == 2


@pytest.mark.parametrize(
    ("ensemble", "n_classes", "settings", "n_views", "title"),
    [
        ("boosting", 3, {"n_trees": 5}, 2, "Sum of steps"),
        ("adaboost", 0, {"n_trees": 4}, 4, "Weighted median"),
        ("stacking", 2, {"n_trees": 2, "stacker": "tree", "stack_on": "holdout"}, 4, "Tree stacker"),
    ],
)
def test_a_learned_combiner_is_shown_in_the_place_of_the_rules(
    driver, combiner, ensemble, n_classes, settings, n_views, title
):
    page = combiner(signal_table(150, n_classes), ensemble, **settings)
    tabs = page.studies.tabs
    views = [view for place, view in enumerate(tabs.views) if tabs.isTabVisible(place)]
    assert (len(views), page.rule.isVisible()) == (n_views, False)
    for view in views:
        shown(driver, view)
        if view is page.studies.rules:
            parts = [it for it in (view.scores, view.detail, view.stacker) if it.isVisible()]
            assert sum(it.width() for it in parts) > 0.9 * view.width()
    assert title in texts(page.studies.members.growth)
    assert any(text.startswith(title) for text in texts(page.studies.one_row.heat_map))


def test_awkward_class_names_are_shown_as_typed(combiner):
    names = ["$10_$20", "<b>x</b>", "_other"]
    frame = signal_table(90, 3)
    frame["y"] = np.array(names)[frame["y"].astype("category").cat.codes]
    assert set(names) <= set(texts(combiner(frame, n_trees=2).studies.one_row.heat_map))


def test_nothing_of_an_ensemble_stays_once_it_is_gone(driver, combiner):
    page, session = combiner(signal_table(90), n_trees=2), driver.session
    session.update_run(detached(session.run), "Part it from its table")
    assert "no longer holds" in page.studies.notice.text()
    driver.grow()
    driver.page("Combiner")
    assert (page.summary.text(), page.rule.isVisible(), page.studies.one_row.row_votes) == ("", False, None)
    assert page.studies.notice.text().startswith("An ensemble is")
