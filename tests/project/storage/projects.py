"""Projects to save, and an exact comparison of what comes back."""

import dataclasses
import json
from collections.abc import Mapping
from functools import cache
from zipfile import ZipFile

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.model.pruning_path import TreesOnDemand
from engine.prepare.advising import suggest_plan
from engine.prepare.roles import Role
from engine.project.document import Document
from engine.project.growing import grow_run
from engine.project.scoring import score_run
from engine.project.sources import as_typed
from engine.reading.table import Table
from tests.random_trees import AWKWARD


@cache
def mixed_table(n_rows=160):
    """Every kind of column, with gaps and awkward names, and three targets."""
    rng = np.random.default_rng(5)
    size, grade = rng.normal(50, 15, n_rows).round(1), rng.integers(0, 3, n_rows)
    shop, day = rng.integers(0, len(AWKWARD), n_rows), rng.integers(0, 700, n_rows)
    signal = size / 15 + grade + (shop % 3 == 0) * 2 + day / 400 + rng.normal(0, 0.4, n_rows)
    frame = pd.DataFrame(
        {
            "size ≤ <b>": np.where(rng.random(n_rows) < 0.1, np.nan, size),
            "twin": (size + rng.normal(0, 4, n_rows)).round(),
            "grade": pd.Categorical.from_codes(grade, ["low", "middle", "high"], ordered=True),
            "東京": pd.Categorical.from_codes(np.where(rng.random(n_rows) < 0.1, -1, shop), AWKWARD),
            "day": pd.to_datetime(day, unit="D", origin="2022-01-01"),
            "member": rng.random(n_rows) < 0.4,
            "count": rng.integers(1, 4, n_rows),
            "two": pd.Categorical(np.where(signal > np.median(signal), "=yes", "O'no")),
            "three": pd.Categorical(pd.qcut(signal, 3, labels=["a", "b", "c"]), ordered=False),
            "amount": (signal * 1000).round(2),
        }
    )
    return Table(frame, ("A note.",), "mixed.csv")


def plan_for(target):
    others = {"two", "three", "amount"} - {target}
    return suggest_plan(mixed_table(), target).with_role(others, Role.IGNORED)


def grown(method="cart", target="two", testing=None, plan=None, **settings):
    testing = testing or ValidationPlan(validation="holdout")
    run = grow_run(
        mixed_table(), *as_typed(mixed_table(), plan or plan_for(target), method, settings, testing), Progress()
    )
    return score_run(run, Progress())


def project_of(*runs, **details):
    return Document(mixed_table(), runs[-1].plan, runs, runs[-1].id, **details)


def assert_same(saved, loaded, place="project"):
    """Field by field, so that a field that is added to a saved type and forgotten in the file fails here."""
    if isinstance(saved, pd.DataFrame):
        pd.testing.assert_frame_equal(saved, loaded, check_exact=True)
    elif isinstance(saved, pd.Series):
        pd.testing.assert_series_equal(saved, loaded, check_exact=True, check_names=False)
    elif isinstance(saved, np.ndarray):
        np.testing.assert_array_equal(saved, loaded, place)
        assert saved.shape == loaded.shape, place
    elif isinstance(saved, TreesOnDemand):
        assert_same(list(saved), loaded, place)
    elif dataclasses.is_dataclass(saved):
        assert type(saved) is type(loaded), place
        for field in (field for field in dataclasses.fields(saved) if field.compare):
            assert_same(getattr(saved, field.name), getattr(loaded, field.name), f"{place}.{field.name}")
    elif isinstance(saved, Mapping):
        assert_same(sorted(saved.items()), sorted(loaded.items()), place)
    elif isinstance(saved, tuple | list):
        assert len(saved) == len(loaded), place
        for index, pair in enumerate(zip(saved, loaded, strict=True)):
            assert_same(*pair, f"{place}[{index}]")
    else:
        assert saved == loaded and isinstance(saved, bool | np.bool_) == isinstance(loaded, bool | np.bool_), place


def unpack(path):
    """The manifest, and the bytes of every other entry by its name."""
    with ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    return json.loads(entries.pop("project.json")), entries


def pack(path, manifest, entries):
    with ZipFile(path, "w") as archive:
        archive.writestr("project.json", json.dumps(manifest))
        for name, content in entries.items():
            archive.writestr(name, content)
    return path
