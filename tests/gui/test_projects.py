import shutil

import pytest

from engine.prepare.roles import Role
from engine.project.storage import load_project
from engine.reading.files import read_table
from engine.reading.options import ReadOptions
from gui.kit.messages import Button
from gui.sources import read_in_place
from resources import SAMPLES
from tests.tables import ROOT, sample


@pytest.fixture
def source(driver, tmp_path):
    """A table that is open, with an unsaved tree."""
    (tmp_path / "work").mkdir()
    path = tmp_path / "work" / "birds.csv"
    sample("penguins").head(300).to_csv(path, index=False)
    driver.open(path, "species")
    driver.grow(max_depth=2, pruning="none")
    return path


def save(driver, path):
    driver.choose_file(path)
    driver.command("save")


def test_a_saved_project_reopens_as_it_was_left(driver, source):
    first = driver.session.run
    driver.grow("c45")
    driver.session.select_run(first)
    driver.page("Segments")
    assert driver.window.isWindowModified()
    save(driver, source.with_suffix(""))
    assert not driver.window.isWindowModified() and driver.window.windowTitle().startswith("birds.coppice")
    driver.command("close")
    assert driver.window.start.isVisible()
    driver.click(driver.window.start.recent_buttons[0])
    assert [run.title for run in driver.session.document.runs] == ["CART", "C4.5"]
    assert driver.session.run.validation.score == first.validation.score
    assert driver.workspace.tabs.currentWidget().title == "Segments" and driver.form.field("max_depth").text() == "2"


def test_leaving_asks_first_and_cancel_keeps_everything(driver, source):
    run = driver.session.run
    for leave in (lambda: driver.window.open_path(SAMPLES["loans"].path), driver.window.close):
        driver.answer(Button.Cancel)
        leave()
        driver.settle()
        driver.answer(Button.Save)
        driver.choose_file(None)
        leave()
        driver.settle()
        assert driver.session.run is run and driver.window.isVisible()
    driver.answer(Button.Discard)
    driver.command("close")
    assert driver.session.document.is_empty and len(driver.questions) == 5


def test_saving_on_the_way_out_closes_only_if_it_worked(driver, source):
    for path, closes in [(source.parent / "absent" / "a.coppice", False), (source.parent / "a.coppice", True)]:
        driver.answer(Button.Save)
        driver.choose_file(path)
        driver.window.close()
        driver.settle()
        assert driver.window.isHidden() == path.exists() == closes
        assert closes or "folder does not exist" in driver.problem
    assert load_project(path).run.model.n_leaves == driver.session.run.model.n_leaves


def test_a_copy_without_the_data_opens_in_every_tab(driver, source):
    driver.grow(ensemble="bagging", n_trees=3)
    save(driver, source.with_name("whole.coppice"))
    driver.choose_file(source.with_name("whole.coppice"))
    driver.command("save-models")
    assert "would lose its data" in driver.problem and load_project(source.with_name("whole.coppice")).table
    driver.choose_file(source.with_name("models.coppice"))
    driver.command("save-models")
    driver.open(source.with_name("models.coppice"))
    for run in driver.session.document.runs:
        driver.session.select_run(run)
        for page in driver.workspace.pages:
            driver.page(page.title)
    assert driver.session.table is None and not driver.workspace.side.grow_button.isEnabled() and not driver.problem


def test_reload_reads_new_rows_with_the_same_choices(driver, source):
    session = driver.session
    read_in_place(session, lambda _: read_table(source, options=ReadOptions(missing=("Dream",))))
    driver.settle()
    session.set_plan(session.plan.with_role(["sex"], Role.IGNORED), "Ignore sex")
    driver.command("remove-model")
    driver.grow(max_depth=2)
    sample("penguins").to_csv(source, index=False)
    driver.answer(Button.No)
    driver.command("reload")
    old, new = session.document.runs
    assert (old.model.rows[0], new.model.rows[0], new.settings.max_depth) == (300, 344, 2)
    assert "Dream" not in set(session.table.frame["island"]) and session.plan.column("sex").role is Role.IGNORED
    save(driver, source.with_name("both.coppice"))
    assert [run.data is None for run in load_project(source.with_name("both.coppice")).runs] == [True, False]
    driver.command("undo")
    driver.command("undo")
    assert len(session.table.frame) == 300 and session.run.data is not None


def test_reload_of_an_unchanged_or_broken_source_keeps_the_model_and_its_rows(driver, source):
    run = driver.session.run
    driver.command("reload")
    source.write_text("")
    driver.command("reload")
    assert "empty" in driver.problem and driver.session.document.runs == (run,)


def test_reload_finds_a_source_that_moved_with_its_project_or_asks(driver, source, tmp_path):
    save(driver, source.with_name("birds.coppice"))
    moved = shutil.move(source.parent, tmp_path / "moved")
    driver.open(moved / "birds.coppice")
    driver.command("reload")
    assert driver.session.table.path == moved / "birds.csv"
    driver.choose_file((moved / "birds.csv").rename(tmp_path / "renamed.csv"))
    driver.command("reload")
    assert driver.session.table.path == tmp_path / "renamed.csv"


def test_a_released_project_opens_on_the_tab_that_it_was_saved_on(driver):
    driver.open(ROOT / "tests" / "released" / "awkward-names.coppice")
    assert driver.workspace.tabs.currentWidget().tab == "rules"
