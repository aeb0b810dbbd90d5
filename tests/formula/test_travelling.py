"""Formulas, recodes, labels and codes for missing go wherever the model goes."""

from dataclasses import replace
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.data.number_format import Style
from engine.evaluate.validation_plan import ValidationPlan
from engine.export.english import tree_english
from engine.formula.definitions import Bands, Recode
from engine.predict.case import asked_columns, predict_case
from engine.prepare import carrying
from engine.prepare.advising import aimed, suggest_plan
from engine.prepare.looks import Look
from engine.prepare.roles import Role
from engine.project import labelling
from engine.project.document import Document
from engine.project.growing import grow_run
from engine.project.recipe import Recipe
from engine.project.scoring import fairest_test, score_run
from engine.project.storage import load_project, save_project
from engine.reading.table import Table
from tests.export.databases import in_sqlite
from tests.export.runners import answers, coppice, in_python

RATIO = "IF([tenure] > 0, [total] / [tenure], 0)"


def customers(seed=0, n_rows=300):
    chance = np.random.default_rng(seed)
    tenure, monthly = chance.integers(0, 60, n_rows), chance.uniform(20, 120, n_rows)
    region = chance.choice(["N", "S", "refused"], n_rows)
    days_late = np.where(((monthly > 80) & (tenure > 0)) != (chance.random(n_rows) < 0.05), 45, 5) + chance.integers(
        0, 10, n_rows
    )
    frame = pd.DataFrame({"total": (tenure * monthly).round(2), "tenure": tenure, "region": region})
    return frame.assign(days_late=days_late)


def late_plan(table):
    plan = suggest_plan(table, "days_late", formulas=[("monthly", RATIO)])
    plan = plan.with_definition("late", Bands("days_late", (30.0,), ("in time", "over 30")))
    return aimed(table, plan.with_target("late"))


def test_a_model_takes_the_raw_columns_in_python_in_a_project_and_in_its_exports(tmp_path):
    formulas = {"late": "[days_late] > 30", "monthly": RATIO}
    model = engine.train(customers(), "late", formulas=formulas, labels={"Monthly": "Monthly bill"})
    new = customers(1)
    raw, wanted = new[["tenure", "total"]], model.predict(new)
    assert model.root.column == "monthly" and (wanted == (new["days_late"] > 30)).mean() > 0.9
    assert model.segments()["rule"].str.startswith("Monthly bill is").all()
    for with_data in (True, False):
        model.save(tmp_path / f"{with_data}.coppice", with_data)
        assert engine.load(tmp_path / f"{with_data}.coppice").predict(raw).equals(wanted)
    for suffix in ("py", "sql"):
        model.export(tmp_path / f"tree.{suffix}")
    assert in_python((tmp_path / "tree.py").read_text("utf-8"), raw)[0] == wanted.tolist()
    assert answers(in_sqlite((tmp_path / "tree.sql").read_text("utf-8"), raw))[0] == wanted.tolist()
    with pytest.raises(CoppiceError, match='needs "tenure"'):
        model.predict(raw[["total"]].assign(monthly=1))


def test_what_a_target_is_made_from_is_left_out_until_the_target_changes():
    table = Table(customers())
    plan = late_plan(table).with_formulas([("weeks", "[days_late] / 7")])
    assert plan.names(Role.IGNORED) == ("days_late", "weeks")
    assert plan.with_target("region").names(Role.IGNORED) == ()
    assert plan.with_target("total").names(Role.IGNORED) == ("monthly",)
    assert "goes into the target" in plan.with_role(["days_late"], Role.PREDICTOR).warnings[0]


def test_the_command_line_takes_formulas_and_checks_a_new_files_raw_columns(tmp_path):
    customers().to_csv(train := tmp_path / "train.csv", index=False)
    customers(1).to_csv(test := tmp_path / "test.csv", index=False)
    settings = [
        f"formulas=monthly={RATIO}",
        'formulas={"late": "[days_late]>30"}',
        "labels=monthly=Bill",
        f"test_file={test}",
    ]
    project, flags = tmp_path / "p.coppice", [word for it in settings for word in ("--set", it)]
    assert "Bill is" in coppice("train", train, "--target", "late", "--save", project, *flags)
    assert load_project(project).run.validation.score > 0.9
    customers(1).eval("total = total * 1000000").to_csv(test, index=False)
    assert '"total" seems to be in another unit' in coppice(
        "predict", project, test, "--out", tmp_path / "o.csv", status=2
    )


def test_one_case_is_asked_for_the_raw_columns():
    table = Table(customers())
    tree = grow_run(table, late_plan(table), Recipe(), Progress()).model
    assert {column.name for column in asked_columns(tree)[0]} == {"total", "tenure"}
    outcomes = [predict_case(tree, tree, {"total": total, "tenure": "10"}, table) for total in ("500", "1100")]
    assert [it.prediction for it in outcomes] == ["in time", "over 30"]


def test_a_category_that_stands_for_missing_is_missing_everywhere(tmp_path):
    frame = customers().assign(y=lambda it: np.where(it["region"] == "S", "no", "yes"))
    table = Table(frame)
    plan = suggest_plan(table, "y").with_missing(["region"], ["refused"]).with_role(["region"], Role.PREDICTOR)
    save_project(Document(table, plan).adding(grow_run(table, plan, Recipe(), Progress())), tmp_path / "p.coppice")
    model, blanked = engine.load(tmp_path / "p.coppice"), frame.replace("refused", None)
    assert "missing" in " ".join(model.segments()["rule"]) and model.predict(frame).equals(model.predict(blanked))
    for suffix in ("py", "sql"):
        model.export(tmp_path / f"tree.{suffix}")
    assert in_python((tmp_path / "tree.py").read_text("utf-8"), frame)[0] == frame["y"].tolist()
    assert answers(in_sqlite((tmp_path / "tree.sql").read_text("utf-8"), frame))[0] == frame["y"].tolist()


@pytest.mark.parametrize("ensemble", [None, "forest"])
def test_labels_and_formats_change_the_models_that_exist_and_nothing_else(ensemble, tmp_path):
    table = Table(customers())
    plan, recipe = late_plan(table), Recipe("cart", ensemble, {"n_trees": 3}, ValidationPlan(validation="holdout"))
    before = score_run(grow_run(table, plan, recipe, Progress()), Progress())
    document = replace(Document(table, plan).adding(before), colours={"over 30": "#aa0000"})
    plan = plan.with_look(["monthly"], label="Bill", style=Style("$", 2)).with_look(
        ["late"], values=(("over 30", "Late"),)
    )
    save_project(document := labelling.with_plan(document, plan), tmp_path / "p.coppice")
    for run in (document.run, load_project(tmp_path / "p.coppice").run):
        words = "".join(map(tree_english, run.model.members if ensemble else [run.model]))
        assert "Bill is over $" in words and "Late" in words and "late is over 30" not in words
        assert run.validation.classes == ("in time", "Late") and run.validation.score == before.validation.score
        assert run.data.schema is run.model.schema and not run.needs_score
    assert document.run.data.ranks is before.data.ranks and document.colours["Late"] == "#aa0000"
    assert set(engine.load(tmp_path / "p.coppice").predict(table.frame)) == {"in time", "over 30"}


def test_the_folds_that_are_remembered_take_the_new_labels():
    table = Table(customers())
    run = score_run(grow_run(table, late_plan(table), Recipe("cart", "forest", {"n_trees": 2}), Progress()), Progress())
    run = labelling.relabelled(run, {"late": Look(values=(("over 30", "Late"),))})
    fold = next(iter(fairest_test(run, Progress()).folds))
    assert fold.model.schema.classes == fold.model.members[0].schema.classes == ("in time", "Late")


def test_reloading_keeps_formulas_and_labels_and_follows_a_renamed_column():
    table = Table(customers())
    plan = (
        late_plan(table).with_definition("side", Recode("region", (("N", "north"),))).with_labels([("total", "Paid")])
    )
    new = Table(customers(1).rename(columns={"total": "sum [€]", "tenure": "Tenure"}).drop(columns="region"))
    names = carrying.matched_names(plan, new)
    assert [it.name for it in carrying.lost_columns(plan, new, names)] == ["total", "region"]
    carried, remarks = carrying.carry_over(plan, table, new, names | {"total": "sum [€]"}, Progress())
    assert carried.column("monthly").definition.text == "IF([Tenure] > 0, [sum [€]]] / [Tenure], 0)"
    assert (carried.target, carried.names(Role.IGNORED), carried.column("sum [€]").title) == (
        "late",
        ("days_late",),
        "Paid",
    )
    assert carried.column("late").order == ("in time", "over 30") and '"side" was removed' in remarks[0]


def test_a_column_that_a_new_file_names_differently_is_mapped(tmp_path):
    model = engine.train(customers(), "late", formulas={"late": "[days_late] > 30", "monthly": RATIO}, max_depth=1)
    model.save(project := tmp_path / "p.coppice")
    new, words = customers(1), ["predict", project, tmp_path / "new.csv", "--out", tmp_path / "out.csv"]
    new.rename(columns={"total": "Total=$", "tenure": "months"}).assign(tenure=0).to_csv(words[2], index=False)
    assert '--map "total=Total=$"' in coppice(*words, status=2)
    assert 'no column "month"' in coppice(*words, "--map", "tenure=month", status=2)
    coppice(*words, "--map", "total=Total=$", "--map", "Tenure=months")
    scored = pd.read_csv(words[4])
    assert list(scored.columns[:5]) == ["Total=$", "months", "region", "days_late", "tenure"]
    assert scored["prediction"].tolist() == model.predict(new).tolist()


@pytest.mark.parametrize("is_ignored", [True, False])
def test_names_that_a_formula_reads_stay_out_of_a_copy_without_data(is_ignored, tmp_path):
    frame = pd.DataFrame({"who": [f"{'AB'[n % 2]} Secret{n // 3}" for n in range(300)], "y": np.arange(300) % 2})
    model = engine.train(frame, "y", "c45", formulas={"initial": "LEFT([who], 1)"}, ignore=["who"] * is_ignored)
    model.save(tmp_path / "bare.coppice", with_data=False)
    written = ["rules.txt", "tree.sql", "tree.py", *["report.html"] * is_ignored]
    for name in written:
        model.export(tmp_path / name)
        assert "Secret" not in (tmp_path / name).read_text("utf-8")
    with ZipFile(tmp_path / "bare.coppice") as copy:
        assert model.root.column == "initial" and not any(b"Secret" in copy.read(it) for it in copy.namelist())
    assert engine.load(tmp_path / "bare.coppice").predict(frame).equals(frame["y"])
