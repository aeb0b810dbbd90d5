"""Choosing an export, through `coppice export` and `Model.export`."""

import shutil
from dataclasses import replace

import pytest

import engine
from engine.export.formats import FORMATS
from tests.export import cases
from tests.export.runners import coppice, in_python
from tests.tables import ROOT, sample


@pytest.fixture(scope="module")
def forest(tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "forest.coppice"
    engine.train(sample("penguins"), "species", "forest", n_trees=3).save(path)
    return path


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    path = tmp_path_factory.mktemp("project") / "tree.coppice"
    engine.train(sample("penguins"), "species", max_depth=2).save(path)
    return path


@pytest.mark.parametrize("suffix", FORMATS)
def test_the_command_writes_what_the_model_does(tree, suffix, tmp_path):
    assert "Wrote" in coppice("export", tree, "--out", by_command := tmp_path / f"command{suffix.upper()}")
    engine.load(tree).export(by_model := tmp_path / f"model{suffix}")
    assert by_command.stat().st_size == pytest.approx(by_model.stat().st_size, rel=0.01)  # some hold the time
    assert by_model.stat().st_size > 200


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_format_does_without_the_data(tree, suffix, tmp_path):
    engine.load(tree).save(tmp_path / "bare.coppice", with_data=False)
    engine.load(tmp_path / "bare.coppice").export(out := tmp_path / f"tree{suffix}")
    assert out.stat().st_size > 200


@pytest.mark.parametrize("suffix", [suffix for suffix, kind in FORMATS.items() if kind.takes_ensembles])
def test_a_format_that_takes_ensembles_writes_one(forest, suffix, tmp_path):
    engine.load(forest).export(out := tmp_path / f"forest{suffix}")
    assert out.stat().st_size > 200


@pytest.mark.parametrize("fault", [{"suffix": "md"}, {"title": ""}, {"write": None}, {"needs": ["rows"]}])
def test_an_incomplete_format_fails_as_it_is_declared(fault):
    with pytest.raises(TypeError, match="needs a lower-case extension"):
        replace(FORMATS[".txt"], **fault)


@pytest.mark.parametrize("suffix", [suffix for suffix, kind in FORMATS.items() if not kind.takes_ensembles])
def test_an_ensemble_offers_a_members_tree(forest, suffix, tmp_path):
    out = tmp_path / f"tree{suffix}"
    assert "ensemble of 3 trees. Export a member's tree" in coppice("export", forest, "--out", out, status=2)
    assert not out.exists()
    coppice("export", forest, "--out", out, "--member", 3)
    assert out.stat().st_size > 500


def test_members_count_from_one(forest, tmp_path):
    coppice("export", forest, "--out", tmp_path / "tree.py", "--member", 2)
    frame = sample("penguins")
    cases.assert_agrees(engine.load(forest).members[1], frame, *in_python((tmp_path / "tree.py").read_text(), frame))
    for number in (0, 4):
        said = coppice("export", forest, "--out", tmp_path / "tree.py", "--member", number, status=2)
        assert f"no member {number}" in said


def test_an_unknown_extension_is_refused_with_the_known_ones(forest, tmp_path):
    said = coppice("export", forest, "--out", tmp_path / "tree.docx", status=2)
    assert all(suffix in said for suffix in FORMATS)


def test_an_export_never_replaces_the_table_that_it_was_grown_on(tmp_path):
    source = shutil.copy(ROOT / "resources" / "samples" / "loans.csv", tmp_path / "loans.txt")
    before = source.read_bytes()
    coppice("train", source, "--target", sample("loans").columns[-1], "--save", tmp_path / "loans.coppice")
    assert "the rows come from" in coppice("export", tmp_path / "loans.coppice", "--out", source, status=2)
    assert source.read_bytes() == before
