import gc
import sys
import threading

import pytest

from engine.base.errors import CoppiceError
from gui.jobs import Jobs


@pytest.fixture
def jobs(qapp):
    jobs = Jobs()
    yield jobs
    jobs.shut_down()


def until_cancelled(progress):
    while True:
        progress.update(0.5, "Half way")
        threading.Event().wait(0.002)


def test_work_runs_elsewhere_and_every_callback_here(jobs, qtbot):
    seen = []

    def work(progress, send):
        send("first")
        send("second")
        return threading.get_ident()

    def note(value="ended"):
        seen.append((value, threading.get_ident()))

    jobs.start("Working", work, note, partial=note, ended=note)
    qtbot.waitUntil(lambda: jobs.idle)
    (first, second, worker, last), threads = zip(*seen, strict=True)
    assert (first, second, last) == ("first", "second", "ended")
    assert set(threads) == {threading.get_ident()} != {worker}
    assert gc.isenabled()


def test_a_newer_job_replaces_one_with_its_key_even_if_that_finishes(jobs, qtbot):
    results, release = [], threading.Event()
    jobs.start("Old", lambda progress: release.wait(), results.append, key="grow")
    jobs.start("New", lambda progress: "new", results.append, key="grow")
    release.set()
    qtbot.waitUntil(lambda: jobs.idle)
    assert results == ["new"]


def test_cancel_spares_quiet_jobs_and_shutting_down_does_not(jobs, qtbot):
    jobs.start("Shown", until_cancelled, pytest.fail, key="shown")
    jobs.start("Quiet", until_cancelled, pytest.fail, key="quiet", quiet=True)
    qtbot.waitUntil(lambda: [(job.title, job.stage) for job in jobs.shown] == [("Shown", "Half way")])
    jobs.cancel_shown()
    assert (jobs.is_running("shown"), jobs.is_running("quiet")) == (False, True)
    jobs.shut_down()
    assert jobs.idle


@pytest.mark.parametrize(("error", "message"), [(CoppiceError("No rows."), "No rows."), (MemoryError(), "not enough")])
def test_bad_input_becomes_a_message(jobs, qtbot, error, message):
    def work(progress):
        raise error

    with qtbot.waitSignal(jobs.refused) as refusal:
        jobs.start("Working", work, pytest.fail)
    assert message in refusal.args[0]


def test_a_bug_reaches_the_exception_hook(jobs, qtbot, monkeypatch):
    caught = []
    monkeypatch.setattr(sys, "excepthook", lambda kind, error, trace: caught.append(kind))
    jobs.start("Working", lambda progress: 1 / 0, pytest.fail)
    qtbot.waitUntil(lambda: jobs.idle)
    assert caught == [ZeroDivisionError]
