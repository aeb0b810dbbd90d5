"""The ways in which the window could lose a user's work."""

import threading
from dataclasses import replace

import pytest

from engine.export.formats import FORMATS
from engine.project.storage import load_project, save_project
from gui.dialogs.picture import PictureDialog
from gui.kit.messages import Button
from tests.tables import sample


@pytest.fixture
def path(driver, tmp_path):
    """The project that is open: saved with one model, and with a second one since."""
    sample("penguins").to_csv(tmp_path / "birds.csv", index=False)
    driver.open(tmp_path / "birds.csv", "species")
    driver.grow(max_depth=1)
    driver.choose_file(tmp_path / "birds.coppice")
    driver.command("save")
    driver.grow("c45")
    return tmp_path / "birds.coppice"


def titles(document):
    return [run.title for run in document.runs]


def test_reopening_the_open_project_shows_what_was_just_saved(driver, path):
    driver.answer(Button.Save)
    driver.window.open_path(path)
    driver.settle()
    assert titles(driver.session.document) == titles(load_project(path)) == ["CART", "C4.5"]
    assert len(driver.questions) == 1 and not driver.window.isWindowModified()


def test_saving_over_another_windows_work_is_asked_about(driver, path):
    other = load_project(path)
    save_project(other.updating(replace(other.run, title="Theirs")), path)
    driver.answer(Button.Cancel)
    driver.command("save")
    assert "changed on disk" in driver.questions[-1] and driver.window.isWindowModified()
    assert titles(load_project(path)) == ["Theirs"]
    driver.answer(Button.Yes)
    driver.command("save")
    driver.command("save")
    assert titles(load_project(path)) == ["CART", "C4.5"] and len(driver.questions) == 2


def test_a_read_only_project_is_saved_under_another_name_on_the_way_out(driver, path):
    path.chmod(0o444)
    for _ in range(2):
        driver.answer(Button.Save)
    driver.choose_file(path.with_stem("mine"))
    driver.command("close")
    assert "read-only" in driver.questions[-1] and driver.session.document.is_empty
    assert (titles(load_project(path)), titles(load_project(path.with_stem("mine")))) == (["CART"], ["CART", "C4.5"])


def test_scored_rows_do_not_replace_the_source(driver, path):
    source, new = path.with_suffix(".csv"), path.with_name("new.csv")
    before = source.read_bytes()
    sample("penguins").head().to_csv(new, index=False)
    driver.choose_file(new)
    driver.command("score-file")
    driver.choose_file(source)
    driver.click(driver.page("Predict").file.save)
    assert "the rows come from" in driver.problem and source.read_bytes() == before


@pytest.mark.parametrize("works", [True, False])
def test_closing_waits_for_an_export_and_stays_open_if_it_fails(driver, path, monkeypatch, works):
    may_end = threading.Event()

    def slowly(subject, draft, progress):
        may_end.wait(60)
        progress.check()
        (draft if works else draft / "nowhere").write_text("rules")

    monkeypatch.setitem(FORMATS, ".txt", replace(FORMATS[".txt"], write=slowly))
    driver.command("save")
    driver.choose_file(out := path.with_suffix(".txt"))
    driver.export_dialog(".txt").save_button.click()
    driver.window.close()
    assert driver.window.isVisible() and "Exporting birds.txt" in driver.window.status.notice.text()
    may_end.set()
    driver.settle()
    assert out.exists() == driver.window.isHidden() == works
    assert works or "Can't write birds.txt" in driver.problem


def test_recovered_work_does_not_silently_replace_a_file_that_has_changed_since(driver, path):
    recovery = driver.workspace.projects.recovery
    recovery.write()
    driver.settle()
    recovery._copy.lock.unlock()  # as a crash would
    recovery._copy = None
    driver.open("loans")
    other = load_project(path)
    save_project(other.updating(replace(other.run, title="Theirs")), path)
    driver.session.history.set_saved(driver.session.history.mark)
    driver.answer(Button.Open)
    assert driver.workspace.projects.offer_recovery()
    driver.settle()
    driver.answer(Button.Cancel)
    driver.command("save")
    assert "changed on disk" in driver.questions[-1] and titles(load_project(path)) == ["Theirs"]


def test_closing_the_picture_dialog_does_not_drop_the_picture_unasked(driver, path):
    driver.command("export-picture")
    dialog = next(it for it in driver.window.findChildren(PictureDialog) if it.isVisible())
    dialog.save_to(out := path.with_suffix(".svg"))
    dialog.close()
    assert dialog.isVisible() and "still being written" in dialog.problem.text()
    driver.settle()
    assert out.exists()
