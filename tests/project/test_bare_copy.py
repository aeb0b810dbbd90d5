"""A copy without the data predicts and scores as the project does, and holds nothing else of its rows."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.progress import Progress
from engine.learn.methods import METHODS
from engine.prepare.filters import RowFilter
from engine.prepare.roles import Role
from engine.project import growing, scoring, segmenting
from engine.project.comparing import comparable
from engine.project.document import Document
from engine.project.frames import storable, table_and_plan
from engine.project.recipe import Recipe
from engine.project.storage import load_project, save_project
from tests.project.storage.projects import unpack
from tests.tables import ROOT

RNG, N = np.random.default_rng(0), 300
STAFF = pd.DataFrame(
    {
        "name": [f"SECRET {row}" for row in range(N)],
        "team": [f"SECRET team {row // 3}" for row in range(N)],
        "grade": RNG.integers(1, 5, N),
        "hours": RNG.integers(1, 4, N),
    }
).assign(pay=lambda it: 20_000 * it["grade"] + RNG.normal(0, 3000, N))


def project_of(*recipes, ignored=()):
    table, plan = storable(*table_and_plan(STAFF, "pay"))
    plan = plan.with_roles({"weight": "hours", "group": "team"}).with_role(ignored, Role.IGNORED)
    document = Document(table, plan := plan.with_filter("team", RowFilter("team", ("SECRET team 1",), excludes=True)))
    for recipe in recipes:
        document = document.adding(scoring.score_run(growing.grow_run(table, plan, recipe, Progress()), Progress()))
    return document


def copied(document, path):
    save_project(document, path, with_data=False)
    manifest, entries = unpack(path)
    return load_project(path), str(manifest), b"".join(entries.values())


@pytest.mark.parametrize("method", [name for name, it in METHODS.items() if "regression" in it.tasks])
def test_the_score_stays_but_no_name_and_no_exact_target_does(method, tmp_path):
    document = project_of(Recipe.of(method, {"n_trees": 3, "max_depth": 2}), ignored=["name"] * (method != "cart"))
    bare, text, arrays = copied(document, tmp_path / "bare.coppice")
    assert "SECRET" not in text and not any(pay.tobytes() in arrays for pay in STAFF["pay"].to_numpy())
    again = copied(bare, tmp_path / "again.coppice")[0]
    for copy in (bare.run, again.run):
        assert scoring.headline(copy) == scoring.headline(document.run)
        assert vars(copy.validation.number_scores) == pytest.approx(vars(document.run.validation.number_scores))
        assert segmenting.cautions(copy) == segmenting.cautions(document.run) and "hours" in str(
            segmenting.cautions(copy)
        )
    expected = document.run.model.decide(document.run.data.matrix())
    assert np.array_equal(engine.load(tmp_path / "bare.coppice").predict(STAFF.iloc[document.run.table_rows]), expected)


def test_models_of_a_number_are_still_compared(tmp_path):
    document = project_of(Recipe(), Recipe.of("forest", {"n_trees": 3}), ignored=["name"])
    bare = copied(document, tmp_path / "bare.coppice")[0]
    assert len(comparable(bare.runs, bare.run)) == 2


@pytest.mark.parametrize("method", ["cart", "id3", "c45", "bagging"])
def test_of_many_categories_only_those_that_a_split_names_stay(method, tmp_path):
    shops = [f"shop {row % 4}" if row < 240 else f"SECRET {row}" for row in range(N)]
    frame = pd.DataFrame({"online": np.arange(N) >= 200, "shop": shops})
    frame["y"] = np.where(frame["online"], "web", np.where(np.arange(N) % 4 < 2, "a", "b"))
    model = engine.train(frame, "y", method, n_trees=3)
    model.save(path := tmp_path / "bare.coppice", with_data=False)
    mixed = frame.assign(online=np.arange(N) % 3 == 0)
    assert engine.load(path).predict_proba(mixed).equals(model.predict_proba(mixed))
    assert method != "cart" or "SECRET" not in str(unpack(path)[0])


def test_what_a_released_project_holds_beyond_that_is_dropped_from_its_copy(tmp_path):
    for path in sorted((ROOT / "tests" / "released").rglob("*.coppice")):
        document = load_project(path)
        for run, copy in zip(document.runs, copied(document, tmp_path / "bare.coppice")[0].runs, strict=True):
            assert copy.sizes is None and (
                not run.validation or scoring.verdict(run.validation) in scoring.headline(copy)
            )


def test_a_member_that_is_saved_alone_holds_no_more_than_a_copy(tmp_path):
    member = engine.train(STAFF, "pay", "boosting", n_trees=2, ignore=["team"]).members[0]
    member.save(path := tmp_path / "member.coppice")
    assert "SECRET" not in str(unpack(path)[0]) and engine.load(path).predict(STAFF).equals(member.predict(STAFF))


def test_a_forest_of_many_classes_predicts_the_same_from_its_copy(tmp_path):
    frame = STAFF.assign(band=(STAFF["pay"] // 3000).astype(str))
    model = engine.train(frame, "band", "forest", n_trees=2, ignore=["name"])
    model.save(path := tmp_path / "bare.coppice", with_data=False)
    assert engine.load(path).predict_proba(frame).equals(model.predict_proba(frame))
