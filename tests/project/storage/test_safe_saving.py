import errno
import os
import subprocess
import sys

import pytest

from engine.base.errors import Cancelled, CoppiceError
from engine.base.progress import Progress
from engine.project.storage import load_project, save_project
from tests.project.storage.projects import assert_same, grown, project_of
from tests.tables import ROOT

SAVE_UNTIL_HALF_WAY = """
import sys
from engine.base.progress import Progress
from engine.project.storage import load_project, save_project

def pause(fraction, stage):
    if fraction > 0.5:
        print("half way", flush=True)
        sys.stdin.read()

save_project(load_project(sys.argv[1]), sys.argv[1], progress=Progress(pause))
"""


@pytest.fixture(scope="module")
def document():
    return project_of(grown())


@pytest.fixture
def path(document, tmp_path):
    save_project(document, tmp_path / "work.coppice")
    return tmp_path / "work.coppice"


def test_killing_the_process_during_a_save_leaves_the_old_file_whole(document, path):
    before = path.read_bytes()
    command = [sys.executable, "-c", SAVE_UNTIL_HALF_WAY, path]
    with subprocess.Popen(command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as saver:
        assert saver.stdout.readline() == "half way\n"
        saver.kill()
    assert path.read_bytes() == before
    assert_same(document, load_project(path))


def test_running_out_of_room_part_way_leaves_the_old_file_whole(document, path):
    resource = pytest.importorskip("resource")
    before, limits = path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) // 2, limits[1]))
    try:
        with pytest.raises(CoppiceError, match=r"Can't write work\.coppice: file too large"):
            save_project(document, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_full_disk_that_shows_only_at_the_flush_leaves_the_old_file_whole(path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(CoppiceError, match="no space left"):
        save_project(project_of(grown("id3")), path)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_cancelled_save_leaves_the_old_file_whole(document, path):
    before = path.read_bytes()
    progress = Progress(lambda fraction, stage: progress.cancel())
    with pytest.raises(Cancelled):
        save_project(document, path, progress=progress)
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def test_a_project_can_not_overwrite_a_spreadsheet(document, tmp_path):
    (table := tmp_path / "data.csv").write_text("a,b\n")
    with pytest.raises(CoppiceError, match=r"must end in \.coppice"):
        save_project(document, table)
    assert table.read_text() == "a,b\n"
