"""The examples in the first release's manual, and the names that it shows. Programs that follow it keep working."""

import json
import runpy
import shlex
import shutil
import sqlite3

import pandas as pd
import pytest

import engine
from engine import cli
from tests.tables import ROOT, sample

METHODS = "cart id3 c45 chaid bagging subspace forest adaboost boosting stacking committee".split()  # noqa: SIM905
SETTINGS = json.loads((ROOT / "tests" / "released" / "version-1" / "settings.json").read_text())


@pytest.fixture(autouse=True)
def beside_the_samples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "resources" / "samples", tmp_path / "resources" / "samples")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def coppice(capsys):
    def run(line):
        assert cli.main(shlex.split(line), None, None) == 0, capsys.readouterr().err
        return capsys.readouterr().out

    return run


def tennis():
    table = engine.read_table("resources/samples/play-tennis.csv")
    return table, engine.train(table.frame, "PlayTennis", method="id3", ignore=["Day"])


def test_train_predict_and_export(coppice, tmp_path):
    coppice("train resources/samples/churn.csv --target churn --set max_depth=3 --save churn.coppice --image churn.png")
    assert (tmp_path / "churn.png").read_bytes().startswith(b"\x89PNG")

    customers = sample("churn").head(50)
    expected = engine.load("churn.coppice").predict(customers).tolist()
    pd.DataFrame(customers).to_excel("new-customers.xlsx", index=False, engine="xlsxwriter")
    coppice("predict churn.coppice new-customers.xlsx --out scored.csv")
    scored = pd.read_csv("scored.csv")
    assert scored["prediction"].tolist() == expected and {"leaf", "rule"} < set(scored)

    coppice("export churn.coppice --out churn.sql")
    database = sqlite3.connect(":memory:")
    customers.to_sql("data", database, index=False)
    result = pd.read_sql((tmp_path / "churn.sql").read_text("utf-8"), database)
    assert result["prediction"].tolist() == expected and {"leaf", "coppice_row"} < set(result)


def test_the_json_of_train(coppice):
    flags = """--set 'costs={"Yes": {"No": 5}}' --set ignore=Day,Wind --set validation=none --method c45 --json"""
    facts = json.loads(coppice(f"train resources/samples/play-tennis.csv --target PlayTennis {flags}"))
    keys = "method target task classes predictors settings n_rows n_trees n_leaves accuracy interval validation"
    assert {*keys.split(), "baseline", "coverage", "verdict", "notes"} <= set(facts)
    assert (facts["predictors"], facts["n_rows"]) == (["Outlook", "Temperature", "Humidity"], 14)


def test_inspect_with_reading_flags(coppice, tmp_path):
    (tmp_path / "sales.csv").write_text("day;amount\n01/02/2024;1,5\n03/02/2024;-999\n04/02/2024;2,5\n")
    report = coppice("inspect sales.csv --decimal comma --date-order dmy --missing=-999")
    assert "2024-02-04" in report and "1.5 to 2.5" in report


def test_the_python_example():
    table, model = tennis()
    assert (model.n_leaves, model.root.column, round(model.root.gain, 4)) == (5, "Outlook", 0.2467)
    assert (len(model.root.children), model.root.p_value, model.members) == (3, None, [])
    model.save("tennis.coppice")
    model.save("bare.coppice", with_data=False)
    model.export("tennis.svg")
    assert engine.load("tennis.coppice").predict(table.frame).iloc[0] == "No"
    assert list(engine.load("bare.coppice").predict_proba(table.frame)) == ["No", "Yes"]
    with pytest.raises(engine.CoppiceError):
        engine.read_table("absent.csv", sheet=None)


def test_combine():
    members = [[[0.90, 0.05, 0.05]], [[0.80, 0.15, 0.05]], [[0.01, 0.54, 0.45]], [[0.05, 0.35, 0.60]]]
    assert [engine.combine(members, rule).tolist() for rule in ("sum", "product", "majority")] == [[0], [1], [-1]]


def test_the_python_export():
    tennis()[1].export("tree.py")
    tree = runpy.run_path("tree.py")
    assert tree["predict"]({"Outlook": "Sunny", "Humidity": "High", "Wind": None}) == "No"
    assert tree["predict_proba"]({"Outlook": "Rain", "Humidity": "High", "Wind": "Light"}) == {"No": 0.0, "Yes": 1.0}


def test_the_rules_in_english(tmp_path):
    tennis()[1].export("rules.txt")
    shown = "Outlook is Overcast\n  or Outlook is Rain and Wind is Light\n  or Outlook is Sunny and Humidity is Normal"
    assert f"PlayTennis is Yes if\n     {shown}" in (tmp_path / "rules.txt").read_text("utf-8")


@pytest.mark.parametrize("suffix", [".png", ".svg", ".pdf", ".txt", ".sql", ".py", ".dot", ".xlsx", ".html"])
def test_every_kind_of_export(suffix, tmp_path):
    tennis()[1].export(f"tree{suffix}")
    assert (tmp_path / f"tree{suffix}").stat().st_size > 100


def test_a_member_of_an_ensemble(coppice, tmp_path):
    coppice("train resources/samples/penguins.csv --target species --method forest --set n_trees=3 --save f.coppice")
    coppice("export f.coppice --out third.sql --member 3")
    engine.load("f.coppice").members[2].export("same.sql")
    assert (tmp_path / "third.sql").read_text("utf-8") == (tmp_path / "same.sql").read_text("utf-8")


@pytest.mark.parametrize("method", METHODS)
def test_every_method(method):
    frame = sample("penguins")
    model = engine.train(frame, "species", method, n_trees=3, seed=1, threads=1)
    assert (model.predict(frame) == frame["species"]).mean() > 0.8


def test_every_setting_is_still_taken():
    assert engine.train(sample("play-tennis"), "PlayTennis", ignore=["Day"], **SETTINGS).n_leaves == 7
