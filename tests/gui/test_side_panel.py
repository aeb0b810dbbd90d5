import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from engine.base.specs import specs_of
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn.methods import SPECS, titles
from tests.tables import sample


@pytest.fixture
def side(driver):
    driver.open("penguins")
    driver.click(driver.form.more)
    return driver.workspace.side


def test_every_setting_has_a_named_field_with_its_help(side):
    for name, spec in (SPECS | specs_of(ValidationPlan)).items():
        if name != "focus":
            field = side.form.field(name)
            assert field.accessibleName() == spec.title and field.toolTip()


def test_what_is_set_is_what_grows(driver, side):
    choices = {"criterion": "Entropy", "min_gain": "0,05", "max_depth": "2", "ensemble": "Random forest"}
    choices |= {"n_trees": "7", "rule": "Majority", "quorum": "6", "validation": "Out-of-bag rows"}
    for name, text in choices.items():
        driver.fill(name, text)
    driver.click(side.grow_button)
    run = driver.session.run
    assert (len(run.model.members), run.model.rule, run.model.quorum) == (7, "majority", 6)
    assert {(tree.criterion, tree.depth.max() <= 2) for tree in run.model.members} == {("entropy", True)}
    assert run.settings.min_gain == 0.05 and run.validation.method == "out_of_bag"


def test_only_the_settings_that_apply_are_shown(driver, side):
    def shown():
        return {
            name for name in ("min_gain", "alpha_split", "rule", "learning_rate") if side.form.field(name).isVisible()
        }

    assert shown() == {"min_gain"}
    driver.fill("base", "CHAID")
    assert shown() == {"alpha_split"} and side.form.field("criterion").currentText() == "Chi-square"
    driver.fill("ensemble", "Bagging")
    assert shown() == {"alpha_split", "rule"}
    driver.fill("ensemble", "Gradient boosting")
    assert shown() == {"learning_rate"}


def test_a_hidden_setting_can_not_block_growing(driver, side):
    driver.fill("target", "body_mass_g")
    driver.fill("base", "ID3")
    assert not side.grow_button.isEnabled() and "the target is a number" in side.objection.text()
    for title in titles(is_ensemble=True).values():
        driver.fill("ensemble", title)
        assert side.grow_button.isEnabled() != side.form.field("base").isVisible(), title


def test_a_value_out_of_range_blocks_growing_until_it_is_mended(driver, side):
    driver.fill("max_depth", "deep")
    assert not side.grow_button.isEnabled() and not driver.window.menus["grow"].isEnabled()
    side.form.field("max_depth").selectAll()
    QTest.keyClicks(side.form.field("max_depth"), "1")
    assert side.grow_button.isEnabled() and side.objection.isHidden()


def test_growing_by_shortcut_takes_what_is_being_typed(driver, side):
    side.form.field("max_depth").setFocus()
    QTest.keyClicks(side.form.field("max_depth"), "1")
    driver.command("grow")
    assert driver.session.run.model.n_leaves == 2


def test_costs_typed_into_the_matrix_reach_the_model(driver, side):
    def type_a_cost():
        dialog = QApplication.activeModalWidget()
        accepted.extend(dialog.model.setData(dialog.model.index(1, 0), text) for text in ("-1", "lots", "1,000", "2,5"))
        headings.extend(dialog.model.headerData(at, Qt.Orientation.Vertical) for at in range(2))
        dialog.accept()

    accepted, headings = [], []
    driver.session.set_plan(driver.session.plan.with_look(["species"], values=(("Adelie", "Small"),)), "Label")
    driver.settle()
    QTimer.singleShot(0, type_a_cost)
    driver.click(side.form.field("costs"))
    driver.click(side.grow_button)
    assert accepted == [False, False, False, True] and headings == ['Really "Small"', 'Really "Chinstrap"']
    assert driver.session.run.model.costs.tolist() == [[0, 1, 1], [2.5, 0, 1], [1, 1, 0]]
    driver.fill("target", "island")
    assert "costs" not in driver.session.recipe.chosen


def test_a_test_file_is_asked_for_and_used(driver, side, tmp_path):
    sample("penguins").head(30).assign(year=2010).to_csv(tmp_path / "test.csv", index=False)
    driver.choose_file(tmp_path / "test.csv")
    driver.fill("validation", "A separate test file")
    driver.click(side.grow_button)
    assert len(driver.session.run.validation.rows) == 30


def test_the_list_switches_models_with_their_settings_and_removal_can_be_undone(driver, side):
    tree, forest = driver.grow("c45", max_depth=2), driver.grow(ensemble="forest", n_trees=3)
    assert [side.models.item(row).text().split(",")[0] for row in range(2)] == ["C4.5", "Random forest"]
    QTest.keyClick(side.models, Qt.Key.Key_Up)
    assert driver.session.run is tree and side.form.field("max_depth").text() == "2"
    assert side.form.field("ensemble").currentText() == "None"
    side.models.setFocus()
    QTest.keyClick(side.models, Qt.Key.Key_Delete)
    assert driver.session.document.runs == (forest,)
    driver.command("undo")
    assert driver.session.document.runs == (tree, forest) and side.models.count() == 2


@pytest.mark.parametrize("rows_without_a_job", [0, 1000])
def test_another_rule_applies_without_training_and_follows_undo(driver, side, monkeypatch, rows_without_a_job):
    monkeypatch.setattr("gui.session._ROWS_DECIDED_AT_ONCE", rows_without_a_job)
    members = driver.grow(ensemble="forest", n_trees=4, max_depth=1).model.members
    driver.fill("rule", "Majority")
    driver.fill("quorum", "4")
    run = driver.session.run
    assert run.model.members is members and run.model.quorum == 4 and run.validation.coverage < 1
    driver.command("undo")
    assert driver.session.run.model.rule == "sum" and side.form.field("rule").currentText() == "Sum"


def test_tab_goes_on_from_a_click_on_more_settings(driver, side):
    side.form.more.setChecked(False)
    driver.click(side.form.more)
    QTest.keyClick(driver.window.focusWidget(), Qt.Key.Key_Tab)
    assert driver.window.focusWidget() is side.form.field("validation")
