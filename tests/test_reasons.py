"""Reasons as a user meets them: `model.explain`, the sentence, the chart and a scored file's columns."""

import csv
import io
import threading
from contextlib import redirect_stderr
from functools import partial

import numpy as np
import pandas as pd
import pytest

import engine
from engine import cli
from engine.base.errors import Cancelled
from engine.base.parallel import map_threads
from engine.base.progress import Progress
from engine.drawing.charts.reasons import draw_reasons
from engine.drawing.style import chart_figure, numbers_of
from engine.predict.predictions import score_table
from engine.predict.reasons import case_reasons, with_reasons
from engine.reading.table import Table
from tests.drawing.test_charts import AWKWARD, words_of
from tests.export.runners import coppice, read_sheet
from tests.learning import UNPRUNED, grown, mixed_table
from tests.tables import sample


def both_needed():
    """A quarter leave: those who are both late and far. One who is both gets (1 − ¼) / 2 from each column."""
    frame = pd.DataFrame({"late": ["no", "no", "yes", "yes"] * 10, "km": [1, 9, 1, 9] * 10, "idle": 0})
    return frame.assign(y=np.where((frame["late"] == "yes") & (frame["km"] == 9), "left", "stayed"))


def reasons_of(frame, row, **chosen):
    return case_reasons(engine.train(frame, "y", **chosen)._predictor, frame.iloc[[row]], Progress())


def test_a_worked_example_keeps_the_frames_index_and_names():
    frame = both_needed().set_axis(range(100, 140))
    found = engine.train(frame, "y", labels={"km": "Distance"}, **UNPRUNED).explain(frame.iloc[[3, 0, 1], ::-1])
    wanted = {"base": 0.25, "late": [0.375, -0.125, -0.375], "km": [0.375, -0.125, 0.125], "idle": 0.0}
    pd.testing.assert_frame_equal(found, pd.DataFrame(wanted, [103, 100, 101]))


@pytest.mark.parametrize("chosen", [{}, {"balance_classes": True}, {"method": "c45"}, {"missing": "surrogate"}])
def test_the_base_is_the_weighted_rate_of_the_focus(chosen):
    frame = mixed_table(1, 200, 3)
    model = engine.train(frame, "y", weight="w", focus="c1", **chosen)
    found = model.explain(frame)
    assert list(found) == ["base", "number", "echo", "whole", "colour", "grade", "day"] and model.n_leaves > 1
    np.testing.assert_allclose(found["base"], np.average(frame["y"] == "c1", weights=frame["w"]))
    np.testing.assert_allclose(found.sum(axis=1), model.predict_proba(frame)["c1"], atol=1e-12)


@pytest.mark.parametrize(("n_classes", "focus"), [(2, "c0"), (2, "c1"), (3, "c2")])
def test_boosting_sums_to_the_log_odds_also_when_saved_without_data(n_classes, focus, tmp_path):
    frame = mixed_table(2, 200, n_classes)
    engine.train(frame, "y", "boosting", n_trees=5, focus=focus).save(tmp_path / "m.coppice", with_data=False)
    model = engine.load(tmp_path / "m.coppice")
    chance = model.predict_proba(frame)[focus]
    np.testing.assert_allclose(model.explain(frame).sum(axis=1), np.log(chance / (1 - chance)), atol=1e-10)
    np.testing.assert_allclose(model.members[0].explain(frame).sum(axis=1), model.members[0].predict(frame), atol=1e-12)


def test_a_rule_that_is_no_sum_explains_the_mean_and_says_so():
    frame = mixed_table(3, 150, 2)
    model = engine.train(frame, "y", "forest", n_trees=3, rule="product", focus="c1")
    found, mean = model.explain(frame), sum(it.predict_proba(frame)["c1"] for it in model.members) / 3
    np.testing.assert_allclose(found.sum(axis=1), mean, atol=1e-12)
    assert found.attrs["note"] == "The product rule is not a sum, so the reasons explain the trees' mean probability."
    reasons = case_reasons(model._predictor, frame[:1], Progress())
    assert "trees' mean chance" in reasons.sentence
    assert found.attrs["note"] in words_of(partial(draw_reasons, reasons=reasons))


def test_odd_frames():
    frame = both_needed().rename(columns={"km": "base"})
    model = engine.train(frame, "y", **UNPRUNED)
    assert list(model.explain(frame)) == list(model.explain(frame[:0])) == ["base", "late", "base 2", "idle"]
    with pytest.raises(engine.CoppiceError, match="late"):
        model.explain(frame[["base"]])
    with pytest.raises(engine.CoppiceError, match="DataFrame"):
        model.explain([1, 2])


def test_a_formula_is_a_predictor_of_its_own():
    frame = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (80, 2)), columns=["a", "b"])
    frame["y"] = 10.0 * (frame["a"] > frame["b"])
    model = engine.train(frame, "y", task="regression", formulas={"ratio": "[a] / [b]"})
    found = model.explain(frame[["a", "b"]])
    np.testing.assert_allclose(found["ratio"], frame["y"] - frame["y"].mean())
    assert not found[["a", "b"]].any(axis=None)


def test_the_sentence_tells_what_raises_and_what_lowers():
    frame, chosen = both_needed(), {"labels": {"km": "Distance"}, **UNPRUNED}
    assert reasons_of(frame, 1, **chosen).sentence == (
        'The chance of "left" is 0%, against 25% for the average case. '
        "It is lower mainly because late is no (−38 points), although Distance is 9 (+12 points)."
    )
    rare = pd.concat([frame, *[frame[frame["late"] == "no"]] * 6])
    assert reasons_of(rare, 0, **chosen).sentence.startswith('The chance of "left" is 0.0%, against 6.2% for')
    lone = reasons_of(frame[["idle", "y"]], 0)
    assert lone.sentence == 'The chance of "left" is 25%, as for the average case. No column moves it.'
    assert {"Average case", "This case"} <= words_of(partial(draw_reasons, reasons=lone))


def test_amounts_have_the_targets_unit(tmp_path):
    (tmp_path / "homes.csv").write_text("area,y\n" + '50 kg,"$100,000"\n90 kg,"$300,000"\n70 kg,"$200,000"\n' * 9)
    table = engine.read_table(tmp_path / "homes.csv")
    coppice("train", table.path, "--target", "y", "--set", "task=regression", "--save", tmp_path / "m.coppice")
    reasons = case_reasons(engine.load(tmp_path / "m.coppice")._predictor, table.frame[:1], Progress())
    assert reasons.sentence == (
        "The estimate of y is $100,000, against $200,000 for the average case. "
        "It is lower mainly because area is 50 kg (−$100,000)."
    )


def test_the_bars_run_from_the_base_to_the_prediction_and_copy_in_full():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 20))).add_prefix("x")
    frame = frame.rename(columns={"x0": AWKWARD[0]}).assign(y=frame.sum(axis=1) + 9 * frame["x0"])
    model = engine.train(frame, "y", "forest", n_trees=10)
    reasons = case_reasons(model._predictor, frame[:1], Progress())
    figure = chart_figure(partial(draw_reasons, reasons=reasons))
    bars, (base, *changes) = figure.axes[0].patches, model.explain(frame[:1]).iloc[0]
    ends = [bar.get_x() + bar.get_width() for bar in bars]
    np.testing.assert_allclose([bar.get_x() for bar in bars], [base, *ends[:-1]])
    assert ends[-1] == pytest.approx(model.predict(frame[:1])[0])
    names = [label.get_text() for label in figure.axes[0].get_yticklabels()]
    assert names[-2] == f"{21 - len(bars)} other columns" and any(name.startswith("$10 $20 is") for name in names)
    _, _, *rows, _ = numbers_of(figure)
    np.testing.assert_allclose([row[1] for row in rows], sorted(changes, key=abs, reverse=True))


@pytest.mark.parametrize("method", ["id3", "boosting"])
def test_a_scored_file_gets_three_reasons_when_asked(method, tmp_path):
    frame = both_needed().rename(columns={"late": "=late"})
    chosen = {"n_trees": 20, "min_leaf": 1, "early_stopping": False} if method == "boosting" else {}
    engine.train(frame, "y", method, **chosen).save(tmp_path / "m.coppice")
    (tmp_path / "new.csv").write_text("=late,km\nyes,9\nmaybe,\n")
    predict = partial(coppice, "predict", tmp_path / "m.coppice", tmp_path / "new.csv", "--out")
    predict(tmp_path / "plain.csv")
    assert "reason" not in (tmp_path / "plain.csv").read_text("utf-8")
    predict(tmp_path / "out.xlsx", "--reasons")
    first = read_sheet(tmp_path / "out.xlsx", "Predictions").iloc[0]
    told = sorted(first[["reason 1", "reason 2"]])
    assert [it.partition(" (+")[0] for it in told] == ["=late is yes", "km is 9"] and first["reason 3"] == ""
    assert all(it.endswith(' points for "left")') for it in told)
    predict(tmp_path / "out.csv", "--reasons")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        row = next(csv.DictReader(file))
    assert sorted([row["reason 1"], row["reason 2"]]) == ["'" + told[0], told[1]] and row["reason 3"] == ""


def test_a_files_reasons_are_each_rows_largest_for_its_own_class():
    frame = sample("penguins")
    model = engine.train(frame, "species", "forest", n_trees=5)
    scored = with_reasons(score_table(model._predictor, Table(frame), Progress()), Progress())
    largest = model.explain(frame).drop(columns="base").abs().idxmax(axis=1).str.replace("_", " ")
    for text, name, label in zip(scored.added["reason 1"], largest, model.predict(frame), strict=True):
        assert text.startswith(f"{name} is ") and text.endswith(f' for "{label}")')
    assert any(" is blank (" in text for text in scored.added["reason 2"].dropna())


def test_a_terminal_shows_progress_and_ctrl_c_writes_no_file(tmp_path, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    def interrupt(*given):
        raise KeyboardInterrupt

    engine.train(both_needed(), "y", "id3").save(tmp_path / "m.coppice")
    both_needed().to_csv(tmp_path / "new.csv", index=False)
    words = list(map(str, ["predict", tmp_path / "m.coppice", tmp_path / "new.csv", "--reasons", "--out"]))
    assert "Ctrl+C" not in coppice(*words, tmp_path / "piped.csv")
    with redirect_stderr(Terminal()) as shown:
        assert cli.main([*words, str(tmp_path / "whole.csv")], None, None) == 0
        assert "\rFinding the reasons: 100%. Ctrl+C cancels." in shown.getvalue()
        assert shown.getvalue().endswith("  \r")
        monkeypatch.setattr("engine.predict.reasons.explain", interrupt)
        assert cli.main([*words, str(tmp_path / "cut.csv")], None, None) == 130
    assert not list(tmp_path.glob("*cut*"))


def test_ctrl_c_stops_the_work_that_has_started():
    def work(item):
        if item:
            started.set()
            heard.append(progress._cancelled.wait(20))
        elif started.wait(20):
            raise KeyboardInterrupt

    progress, started, heard = Progress(), threading.Event(), []
    with pytest.raises(KeyboardInterrupt):
        map_threads(work, [0, 1], 2, progress)
    assert heard == [True]


def test_finding_reasons_can_be_cancelled():
    frame, progress = both_needed(), Progress()
    scored = score_table(grown(frame), Table(frame), progress)
    progress.cancel()
    with pytest.raises(Cancelled):
        with_reasons(scored, progress)
