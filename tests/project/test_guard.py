"""No write replaces what the project came from, or a file that is read-only, open, or newer than what was read."""

import os
import shutil

import pytest

import engine
from engine.base import files
from engine.project.storage import load_project, save_project
from tests.export.runners import coppice
from tests.tables import sample

BIRDS = sample("penguins")


@pytest.fixture
def folder(tmp_path):
    """A project, with its source beside it and its test file in a folder below."""
    folder = tmp_path / "work"
    (folder / "later").mkdir(parents=True)
    BIRDS[::2].to_excel(folder / "birds.xlsx", index=False)
    BIRDS[1::2].to_excel(folder / "later" / "test.xlsx", index=False)
    BIRDS[:9].to_csv(tmp_path / "new.csv", index=False)
    testing = f"test_file={folder / 'later' / 'test.xlsx'}"
    coppice("train", folder / "birds.xlsx", "--target", "species", "--set", testing, "--save", folder / "p.coppice")
    return folder


@pytest.fixture(scope="module")
def model():
    return engine.train(BIRDS, "species", max_depth=2)


def assert_spared(path, write, words):
    before = path.read_bytes()
    with pytest.raises(engine.CoppiceError, match=words):
        write(path)
    assert path.read_bytes() == before and not list(path.parent.glob(".coppice-*"))


@pytest.mark.parametrize("carry", [lambda old, new: old, shutil.move, shutil.copytree], ids=["stay", "move", "copy"])
def test_no_command_replaces_the_source_or_the_test_file(folder, tmp_path, carry):
    folder = carry(folder, tmp_path / "elsewhere")
    for path in (folder / "birds.xlsx", folder / "later" / "test.xlsx"):
        before = path.read_bytes()
        for command in (["export", folder / "p.coppice"], ["predict", folder / "p.coppice", tmp_path / "new.csv"]):
            assert "Choose another name" in coppice(*command, "--out", path, status=2)
        assert path.read_bytes() == before
    for _ in range(2):
        coppice("predict", folder / "p.coppice", tmp_path / "new.csv", "--out", folder / "scored.xlsx")


def test_a_source_is_known_by_another_name_after_save_as_and_to_a_copy_without_the_data(folder, tmp_path):
    folder = shutil.move(folder, tmp_path / "moved")
    model = engine.load(folder / "p.coppice")
    os.link(folder / "birds.xlsx", tmp_path / "link.xlsx")
    assert_spared(tmp_path / "link.xlsx", model.export, "the rows come from")
    for with_data in (True, False):
        model.save(tmp_path / "copy.coppice", with_data)
        for path in (folder / "birds.xlsx", folder / "later" / "test.xlsx"):
            assert_spared(path, engine.load(tmp_path / "copy.coppice").export, "Choose another name")


def test_python_spares_the_file_that_a_frame_was_read_from(folder):
    frame = engine.read_table(folder / "birds.xlsx").frame
    model = engine.train(frame.dropna().rename(columns=str.upper), "SPECIES")
    assert_spared(folder / "birds.xlsx", model.export, "the rows come from")
    model.save(folder / "own.coppice")
    assert_spared(folder / "birds.xlsx", engine.load(folder / "own.coppice").export, "the rows come from")
    for _ in range(2):
        engine.train(frame, "species").export(folder / "tree.xlsx")
        engine.read_table(folder / "tree.xlsx")


def test_a_project_is_not_replaced_by_a_part_of_itself(tmp_path):
    engine.train(BIRDS, "species", "forest", n_trees=2).save(path := tmp_path / "p.coppice")
    assert_spared(path, lambda it: engine.load(it).save(it, with_data=False), "would lose its data")
    assert_spared(path, engine.load(path).members[0].save, "whole ensemble")


def test_a_project_that_changed_since_it_was_read_is_not_replaced(model, tmp_path):
    model.save(path := tmp_path / "p.coppice")
    mine = load_project(path)
    for _ in range(2):
        os.utime(path, (0, 0))  # as a sync client may
        save_project(mine, path)
    engine.train(BIRDS, "island").save(path)
    assert_spared(path, lambda it: save_project(mine, it), "changed on disk")
    model.save(path)  # it never read the file, so it means to replace it


@pytest.mark.parametrize("name", ["p.coppice", "tree.txt"])
def test_a_read_only_file_is_not_replaced(model, tmp_path, name):
    (path := tmp_path / name).write_text("mine")
    path.chmod(0o444)
    assert_spared(path, model.save if name == "p.coppice" else model.export, "read-only")


def held_for(n_tries, monkeypatch):
    """As Windows refuses to replace a file that another program has open."""
    replace, tries = os.replace, iter(range(n_tries))

    def refusing(*paths):
        if next(tries, None) is not None:
            raise PermissionError(13, "Access is denied")
        replace(*paths)

    monkeypatch.setattr(os, "replace", refusing)
    monkeypatch.setattr(files, "_PAUSES", (0, 0, 0))


def test_a_file_that_is_held_for_a_moment_is_replaced(model, tmp_path, monkeypatch):
    (path := tmp_path / "tree.txt").write_text("old")
    held_for(2, monkeypatch)
    model.export(path)
    assert "Gentoo" in path.read_text("utf-8") and list(tmp_path.iterdir()) == [path]


def test_a_file_that_stays_held_gets_advice_and_the_work_is_kept(model, tmp_path, monkeypatch):
    (path := tmp_path / "tree.txt").write_text("old")
    held_for(99, monkeypatch)
    assert_spared(path, model.export, r"close it there.*kept as tree \(2\).txt")
    assert "Gentoo" in (tmp_path / "tree (2).txt").read_text("utf-8")


@pytest.mark.skipif(os.name == "nt", reason="Windows locks the file itself")
@pytest.mark.parametrize("lock", ["~$tree.xlsx", ".~lock.tree.xlsx#"])
def test_a_workbook_that_is_open_is_refused_before_the_work(model, tmp_path, lock):
    (path := tmp_path / "tree.xlsx").write_text("old")
    (tmp_path / lock).touch()
    assert_spared(path, model.export, "close it there")
