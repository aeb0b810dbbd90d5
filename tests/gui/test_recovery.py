import subprocess
import sys

import pytest

from gui.kit.messages import Button
from tests.tables import ROOT

WORK_UNTIL_KILLED = """
import sys, pytest
from gui.app import Application
from gui.window import Window
from tests.gui.driver import Driver

application, window = Application(), Window()
window.assemble()
driver = Driver(window, pytest.MonkeyPatch())
driver.open("play-tennis")
driver.grow("id3")
window.workspace.projects.recovery.write()
driver.settle()
print("copied", flush=True)
sys.stdin.read()
"""


@pytest.fixture
def copies(tmp_path):
    return lambda: list(tmp_path.glob("home/recovery/*/*.coppice"))


def test_work_is_offered_back_only_once_its_process_has_died(driver, copies):
    projects, command = driver.workspace.projects, [sys.executable, "-c", WORK_UNTIL_KILLED]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "copied\n"
        assert not projects.offer_recovery()
        other.kill()
    driver.answer(Button.Cancel)
    assert not projects.offer_recovery() and len(copies()) == 1
    driver.answer(Button.Open)
    assert projects.offer_recovery()
    driver.settle()
    assert "play-tennis.csv" in driver.questions[-1] and driver.session.run.model.n_leaves == 5
    assert driver.window.isWindowModified() and len(copies()) == 1
    driver.answer(Button.Discard)
    driver.window.close()
    assert not copies()


def test_a_copy_follows_a_change_by_itself_and_goes_with_a_save(driver, copies, qtbot, tmp_path):
    driver.workspace.projects.recovery.timer.setInterval(10)
    driver.open("loans")
    driver.grow("id3")
    qtbot.waitUntil(lambda: len(copies()) == 1)
    driver.choose_file(tmp_path / "loans.coppice")
    driver.command("save")
    assert not copies()


def test_a_damaged_copy_is_explained_and_can_be_discarded(driver, copies, tmp_path):
    (folder := tmp_path / "home" / "recovery" / "abandoned").mkdir(parents=True)
    (folder / "recovered.coppice").write_bytes(b"PK\3\4")
    for button in (Button.Open, Button.Discard):
        driver.answer(button)
        driver.workspace.projects.offer_recovery()
        driver.settle()
    assert "damaged" in driver.problem and not copies()
