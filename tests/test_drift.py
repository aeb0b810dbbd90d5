"""Scoring notices a file that is unlike the one that the model learned from, and only such a file."""

import numpy as np
import pandas as pd
import pytest

import engine
from engine.data.encoding import describe_column, encode_column
from engine.data.profile import Profile
from engine.predict.drift import differences
from tests.export.runners import coppice
from tests.tables import read_plain, sample, shared_path

RNG = np.random.default_rng(0)
INCOME, NEW_INCOME = (RNG.lognormal(10.8, 0.5, n).round() for n in (400, 100))
RATES = np.arange(3.5, 28, 2)


def spelled(values, form):
    return [form.format(value) for value in values]


def project_of(tmp_path, cells):
    frame = pd.DataFrame({"x": cells, "y": np.where(np.arange(len(cells)) < len(cells) / 2, "no", "yes"), "z": 1})
    frame.to_csv(tmp_path / "train.csv", index=False)
    saving = ["--set", "pruning=none", "--set", "min_leaf=1", "--save", tmp_path / "p.coppice"]
    coppice("train", tmp_path / "train.csv", "--target", "y", *saving)
    return tmp_path / "p.coppice"


def scored(project, cells, *flags, status=0):
    pd.DataFrame({"x": cells, "y": "no", "z": 1}).to_csv(new := project.with_name("new.csv"), index=False)
    return coppice("predict", project, new, "--out", project.with_name("out.csv"), *flags, status=status)


@pytest.mark.parametrize(
    ("before", "now", "words"),
    [
        (spelled(RATES, "{}%"), [5.5, 12, 25], "no percent sign"),
        (spelled(RATES, "{}%"), [12], "12 would be 1,200%"),
        (RATES, spelled([5.5, 12, 25], "{}%"), "has a percent sign"),
        (np.sort(INCOME), NEW_INCOME / 1000, "1,000 times more"),
        (np.sort(INCOME), NEW_INCOME[:3] * 100, "100 times less"),
        (spelled(RATES, "{} kg"), ["5 g"], 'in "g" here, but the model learned it in "kg"'),
        (spelled(RATES, "${}"), spelled(RATES, "€{}"), 'in "€" here'),
    ],
)
def test_another_unit_is_refused(tmp_path, before, now, words):
    project = project_of(tmp_path, before)
    assert words in scored(project, now, status=2) and not project.with_name("out.csv").exists()
    assert words in scored(project, now, "--any-unit")


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (spelled(RATES, "{}%"), RATES / 100),
        (RATES / 100, spelled(RATES, "{}%")),
        (spelled(RATES, "{} kg"), RATES),
        (spelled(RATES, "${}"), spelled(RATES, "{} USD")),
        (spelled(RATES, "{} hrs"), ["5 hours"]),
    ],
)
def test_the_same_unit_in_another_spelling_passes(tmp_path, before, now):
    assert '"x"' not in scored(project_of(tmp_path, before), now)


def test_a_shifted_range_or_share_of_blanks_is_named_even_by_a_copy_without_the_data(tmp_path):
    engine.load(project_of(tmp_path, np.sort(INCOME))).save(copy := tmp_path / "copy.coppice", with_data=False)
    assert '"x"' not in scored(copy, NEW_INCOME) + scored(copy, [np.nan, 50_000])
    assert '"x" is higher' in scored(copy, NEW_INCOME * 1.6)
    assert '"x" is lower' in scored(copy, NEW_INCOME * 0.65)
    assert "outside the range" in scored(copy, NEW_INCOME * 5)
    assert "1 of 1 value outside" in scored(copy, [5e6])
    assert "blank in every row, against 0%" in scored(copy, [np.nan] * 5)
    assert "blank in 30% of the rows" in scored(copy, np.where(np.arange(100) < 30, np.nan, NEW_INCOME))


def test_a_test_file_is_checked_too(tmp_path):
    project = project_of(tmp_path, np.sort(INCOME))
    train = ["train", tmp_path / "train.csv", "--target", "y", "--set", f"test_file={tmp_path / 'new.csv'}"]
    scored(project, NEW_INCOME * 1.6)
    assert 'In the test file: "x" is higher' in coppice(*train)
    scored(project, NEW_INCOME / 1000, "--any-unit")
    assert 'In the test file "new.csv": "x" seems to be in another unit' in coppice(*train, status=2)


def test_python_predicts_whatever_it_is_given(tmp_path):
    model = engine.load(project_of(tmp_path, spelled(RATES, "{}%")))
    assert [model.predict(pd.DataFrame({"x": [x]})).item() for x in (0.05, 5.5)] == ["no", "yes"]


def false_alarms(frame, rounds):
    rng, said = np.random.default_rng(0), []
    for _ in range(rounds):
        shuffled = frame.iloc[rng.permutation(len(frame))]
        old, new = shuffled[: len(frame) // 2], shuffled[len(frame) // 2 :]
        columns = [describe_column(name, series) for name, series in old.items()]
        profiles = {it.name: Profile.of(it, encode_column(it, old[it.name])) for it in columns}
        for size in (1, 3, 10, 30, len(new)):
            said += differences(columns, profiles, new[:size], {}, any_unit=True)
    return said


def test_a_half_or_a_few_rows_of_the_same_table_raise_no_alarm():
    assert false_alarms(sample("penguins"), 3) == []
    tables = sorted(shared_path("data").glob("*.csv"))
    assert len(tables) == 14 and [said for path in tables for said in false_alarms(read_plain(path), 1)] == []
