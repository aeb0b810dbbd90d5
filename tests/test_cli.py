import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import engine
from engine import cli
from engine.project.storage import load_project
from resources import SAMPLES
from tests.tables import ROOT, sample

PENGUINS, TENNIS = str(SAMPLES["penguins"].path), str(SAMPLES["play-tennis"].path)
TRAIN = ("train", PENGUINS, "--target", "species")


@pytest.fixture
def coppice(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def call(*words):
        status = cli.main(words, lambda path: f"window {path}", lambda: "selftest")
        return status, *capsys.readouterr()

    return call


def test_without_a_command_the_window_opens(coppice):
    assert [coppice(*words)[0] for words in ([], ["a.csv"], ["selftest"])] == [
        "window None",
        "window a.csv",
        "selftest",
    ]


def test_train_leaves_out_an_identifier_and_prints_the_textbook_tree(coppice):
    status, printed, _ = coppice("train", TENNIS, "--target", "playtennis", "--method", "ID3")
    assert status == 0 and 'ID3 for "PlayTennis": 5 leaves, grown on 14 rows.' in printed
    assert "Left out" in printed and "Overcast" in printed


def test_train_saves_draws_and_reports_one_and_the_same_model(coppice):
    settings = ("--set", "max_depth=2", "--set", "ignore=island", "--set", "ignore=YEAR", "--set", "folds=3")
    status, printed, _ = coppice(*TRAIN, *settings, "--save", "m.coppice", "--image", "m.svg", "--json")
    facts, model, project = json.loads(printed), engine.load("m.coppice"), load_project("m.coppice")
    assert status == 0 and facts["n_leaves"] == model.n_leaves and facts["settings"]["max_depth"] == 2
    assert facts["baseline"] == pytest.approx(152 / 344) and facts["accuracy"] == project.run.validation.score > 0.9
    assert {"island", "year"} == set(sample("penguins")) - {"species", *facts["predictors"]}
    assert project.plan.column("year").role == "ignored" and project.run.recipe.validation.folds == 3
    assert model.root.column.replace("_", " ") in Path("m.svg").read_text()


def test_train_scores_a_number_on_a_test_file(coppice):
    frame = sample("penguins").dropna().head(50).assign(body_mass_g=lambda it: it["body_mass_g"] + 7)
    frame.to_csv("test.csv", index=False)
    words = ("--target", "body_mass_g", "--set", "test_file=test.csv", "--save", "m.coppice", "--json")
    facts = json.loads(coppice("train", PENGUINS, *words)[1])
    errors = engine.load("m.coppice").predict(frame) - frame["body_mass_g"]
    assert facts["validation"] == "test_file" and facts["rmse"] == pytest.approx((errors**2).mean() ** 0.5)


def test_an_ensembles_picture_says_which_tree_it_is(coppice):
    status, printed, _ = coppice(*TRAIN, "--method", "forest", "--set", "n_trees=3", "--image", "f.svg")
    assert status == 0 and "first tree" in printed and Path("f.svg").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["trian", "a.csv"], 'no command "trian"'),
        (["train", PENGUINS], "--target"),
        (["train", "absent.csv", "--target", "y"], "no such file"),
        (["train", PENGUINS, "--target", "specis"], 'Did you mean "species"'),
        ([*TRAIN, "--method", "oak"], "no method"),
        ([*TRAIN, "--set", "max_depth"], "NAME=VALUE"),
        ([*TRAIN, "--set", "max_depth=deep"], "whole number"),
        ([*TRAIN, "--set", "fold=3"], 'Did you mean "folds"'),
        ([*TRAIN, "--set", "criterion=variance"], "numeric target"),
        ([*TRAIN, "--set", "ignore=species"], "is the target"),
        ([*TRAIN, "--set", "weight=sex"], "does not hold numbers"),
        ([*TRAIN, "--save", "data.csv"], ".coppice"),
        ([*TRAIN, "--image", "nowhere/tree.png"], "folder does not exist"),
    ],
)
def test_bad_input_exits_2_with_one_line(coppice, words, cause):
    status, printed, complaint = coppice(*words)
    assert (status, printed, complaint.count("\n")) == (2, "", 1) and cause in complaint
    assert not list(Path().iterdir())


def test_a_command_needs_no_display_and_survives_a_narrow_console(tmp_path):
    (tmp_path / "t.csv").write_text("x,結果\n" + "1,東\n2,京\n" * 10, "utf-8")
    bare = {name: value for name, value in os.environ.items() if name not in ("DISPLAY", "QT_QPA_PLATFORM")}
    command = [sys.executable, ROOT / "main.py", "train", "t.csv", "--target", "結果"]
    result = subprocess.run(command, cwd=tmp_path, env=bare | {"PYTHONIOENCODING": "ascii"}, capture_output=True)
    assert result.returncode == 0 and b"2 leaves" in result.stdout, result.stderr


def test_control_characters_are_printed_as_text(coppice):
    rows = ["a\x1b[2J,no\x07\x9b"] * 20 + ["b\u202e,yes\x08"] * 20
    Path("t.csv").write_text("\n".join(["x\x1b]0,y", *rows]), "utf-8")
    Path("new.csv").write_text("x\x1b]0\nc\x1b[31m\nb\u202e\n", "utf-8")
    for words, shown in [
        (("train", "t.csv", "--target", "y", "--save", "t.coppice"), "a\\x1b[2J"),
        (("predict", "t.coppice", "new.csv", "--out", "out.csv"), "c\\x1b[31m"),
        (("predict", "t.coppice", PENGUINS, "--out", "out.csv"), "x\\x1b]0"),
    ]:
        said = "".join(coppice(*words)[1:])
        assert shown in said and said.replace("\n", "").isprintable()
