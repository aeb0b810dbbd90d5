"""A test file that calls its columns otherwise scores as one that does not."""

import json

import numpy as np
import pytest

from engine import cli
from engine.evaluate.validation_plan import ValidationPlan
from engine.project.recipe import Recipe
from engine.project.storage import load_project, save_project
from gui.dialogs.lost_columns import LostColumnsDialog
from tests.populations import customers

NAMES = {"y": "outcome", "spend": "spend_eur", "weight": "weights"}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    train, test = (customers(400, np.random.default_rng(seed), weighted=True) for seed in (0, 1))
    for name, frame in {"train": train, "same": test, "other": test.rename(columns=NAMES)}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_the_window_asks_once_and_the_project_keeps_the_answer(driver, folder):
    session = driver.session
    driver.open(folder / "train.csv", "y")
    session.set_plan(session.plan.with_roles({"weight": "weight"}), "Weigh")
    same, other = (
        ValidationPlan(validation="test_file", test_file=str(folder / it)) for it in ("same.csv", "other.csv")
    )
    expected = driver.grow(validation=same, max_leaves=4).validation.score
    session.set_recipe(Recipe(chosen={"max_leaves": 4}, validation=other))
    driver.click(driver.workspace.side.grow_button)
    dialog = driver.window.findChild(LostColumnsDialog)
    assert dialog.names == {"spend": "spend_eur", "weight": "weights"}
    dialog.choices["y"].setCurrentText("outcome")
    dialog.accept()
    driver.settle()
    driver.click(driver.workspace.side.grow_button)
    assert [it.validation.score for it in session.document.runs] == [expected] * 3
    save_project(session.document, folder / "saved.coppice")
    assert dict(load_project(folder / "saved.coppice").run.recipe.validation.test_names) == NAMES


def test_the_command_takes_map(folder, capsys):
    def train(name, *flags):
        words = ["train", "train.csv", "--target", "y", "--set", "weight=weight", "--set", f"test_file={name}.csv"]
        status = cli.main([*words, "--json", *flags], None, None)
        printed = capsys.readouterr()
        return printed.err if status else json.loads(printed.out)

    flags = [f"--map={name}={theirs}" for name, theirs in NAMES.items()]
    assert train("other", *flags)["auc"] == train("same")["auc"]
    assert '--map "spend=spend_eur"' in train("other", flags[0])
    assert "counts once" in " ".join(train("other", *flags[:2])["notes"])
