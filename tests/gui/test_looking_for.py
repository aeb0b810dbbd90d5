"""Looking for, the measure, Leaves, and the method that the window starts on."""

import pytest

from tests.evaluate.cases import signal_table


@pytest.fixture
def opened(driver, tmp_path):
    frame = signal_table(600, 0)
    frame = frame.assign(
        bad=frame.y.gt(frame.y.quantile(0.9)).map({True: "bad", False: "good"}),
        grade=frame.y.rank(pct=True).gt(0.5).map({True: "high", False: "low"}).mask(frame.noise > 1, "odd"),
    )
    frame.assign(y=frame.y + 3 * frame.noise).to_csv(tmp_path / "loans.csv", index=False)
    frame[:299].to_csv(tmp_path / "few.csv", index=False)
    driver.open(tmp_path / "loans.csv", "bad")
    return driver


def test_the_window_starts_on_guided_where_it_suits_until_the_user_chooses(opened, tmp_path):
    method = opened.form.field("base")
    assert (method.currentText(), opened.form.field("max_leaves").text()) == ("Guided", "12")
    for target, title in [("grade", "CART"), ("y", "Guided")]:
        opened.fill("target", target)
        assert method.currentText() == title
    opened.fill("base", "CHAID")
    opened.fill("target", "bad")
    assert method.currentText() == "CHAID"
    opened.open(tmp_path / "few.csv", "bad")
    assert method.currentText() == "CART"


def test_leaves_is_the_limit_on_show_for_any_single_tree(opened):
    form, first = opened.form, ["target", "focus", "base", "criterion", "min_gain"]
    assert form.main.shown_names == [*first, "max_leaves", "ensemble"]
    opened.fill("max_leaves", "5")
    opened.fill("base", "CART")
    assert form.main.shown_names == [*first, "max_leaves", "ensemble"]
    assert form.field("max_leaves").text() == "5" and not form.field("max_depth").isVisible()


def test_leaves_and_a_share_of_the_rows_are_typed(opened):
    opened.fill("target", "y")
    opened.fill("max_leaves", "5")
    opened.fill("base", "CART")
    opened.form.more.setChecked(True)
    opened.fill("min_leaf", "12.5%")
    opened.click(opened.workspace.side.grow_button)
    tree = opened.session.run.model
    assert tree.n_leaves == 5 and tree.rows.min() >= 75


def test_every_model_and_view_follows_the_class_with_no_regrow_and_it_can_be_undone(opened):
    session, field = opened.session, opened.form.field("focus")
    assert field.currentText() == "bad"
    first, second = opened.grow(), opened.grow("guided")
    page = opened.page("Evaluate")
    assert 'of the "bad" ones (AUC' in page.verdict.text()

    opened.fill("focus", "good")
    assert [run.model.focus for run in session.document.runs] == [1, 1]
    assert [run.model.questions for run in session.document.runs] == [first.model.questions, second.model.questions]
    assert 'of the "good" ones (AUC' in page.verdict.text()
    for view in (it for it in page.tabs.views if hasattr(it, "of_class")):
        page.tabs.setCurrentWidget(view)
        opened.settle()
        assert view.of_class.currentText() == "good"

    opened.command("undo")
    assert (field.currentText(), session.document.runs) == ("bad", (first, second))
    opened.command("redo")
    opened.click(opened.workspace.side.grow_button)
    assert session.run.model.focus == 1


def test_three_classes_start_at_all_and_a_number_has_none(opened):
    field = opened.form.field("focus")
    opened.fill("target", "grade")
    assert field.currentText() == "All classes"
    assert opened.grow().validation.measure.name == "accuracy"
    opened.fill("focus", "odd")
    assert opened.session.run.validation.measure.name == "auc"
    opened.fill("focus", "All classes")
    assert opened.session.run.model.focus is None
    opened.fill("target", "y")
    assert not field.isVisible()


def test_the_measure_is_chosen_on_the_evaluate_tab(opened):
    opened.grow("guided")
    models, page = opened.workspace.side.models, opened.page("Evaluate")
    assert "AUC 0." in models.item(0).text()
    page.measure.setCurrentIndex(page.measure.findData("accuracy"))
    page.measure.activated.emit(page.measure.currentIndex())
    assert "AUC" not in models.item(0).text() and "right on unseen rows" in page.verdict.text()
    opened.command("undo")
    assert page.measure.currentText() == "Automatic"
