"""Partial dependence against its definition: change the column in the table, predict, and take the mean."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import engine
from engine.base.progress import Progress
from engine.drawing.charts.dependence import draw_dependence
from engine.drawing.style import chart_figure, numbers_of
from engine.evaluate import dependence
from tests.drawing.test_charts import words_of
from tests.learning import mixed_table


def along(model, name):
    run = model._project.run
    return dependence.partial_dependence(run.model, run.data, name, Progress())


@pytest.mark.parametrize(
    ("n_classes", "chosen"),
    [(0, {"method": "boosting", "n_trees": 5}), (2, {"method": "c45"}), (3, {"method": "forest", "n_trees": 3})],
)
def test_it_is_the_weighted_mean_prediction_with_the_column_changed(n_classes, chosen):
    frame = mixed_table(1, 120, n_classes)
    model = engine.train(frame, "y", weight="w", formulas={"sum": "[whole] + [number]"}, **chosen)
    for name in ("whole", "colour"):
        found = along(model, name)
        values = [*sorted(frame[name].dropna().unique()), np.nan]
        for value, means, share in zip(values, found.means, found.shares, strict=True):
            changed = frame.assign(**{name: value})
            said = (model.predict_proba(changed) if n_classes else model.predict(changed).to_frame()).to_numpy()
            np.testing.assert_allclose(means, np.average(said, 0, frame["w"])[list(found.classes)], atol=1e-12)
            holds = frame[name].isna() if pd.isna(value) else frame[name] == value
            assert share == pytest.approx(np.average(holds, weights=frame["w"]))
        assert len(found.classes) == (3 if n_classes == 3 else 1)


def test_a_step_is_where_the_tree_has_it_and_a_far_outlier_is_left_out():
    x = np.append(np.arange(500.0), 1e9)
    found = along(engine.train(pd.DataFrame({"x": x, "y": 7.0 * (x > 333)}), "y", task="regression"), "x")
    np.testing.assert_allclose(found.means[:, 0], 7 * (found.probes > 333))
    assert {0, 333, 334, 499} <= set(found.probes) and found.left_out == pytest.approx(1 / 501)
    assert any(
        "Not shown: 0.2% of the rows" in it for it in words_of(partial(draw_dependence, found=found, colours=()))
    )


def test_a_large_table_is_sampled_by_weight(monkeypatch):
    frame = mixed_table(2, 2000, 0)
    frame["w"] = np.where(frame["number"] > 0, 9, 1)
    model = engine.train(frame, "y", weight="w", pruning="none", max_depth=4)
    whole = along(model, "whole")
    monkeypatch.setattr(dependence, "_MOST_ROWS", 400)
    part = along(model, "whole")
    assert part.n_rows <= 400 and np.abs(part.means - whole.means).max() < 0.1


def test_each_kind_of_column_is_drawn_and_copies_its_numbers():
    frame = mixed_table(3, 150, 2).drop(columns="w").assign(same=1.0, empty=np.nan)
    model = engine.train(frame, "y", "forest", n_trees=2, focus="c1", labels={"colour": "Paint $1 $2"})
    for name in frame.columns.drop("y"):
        found = along(model, name)
        draw = partial(draw_dependence, found=found, colours=["red", "blue"])
        title = "Paint $1 $2" if name == "colour" else name
        assert {f'How the chance of "c1" changes with {title}', 'Chance that y is "c1"'} <= words_of(draw)
        header, *rows = numbers_of(chart_figure(draw))
        assert header == [title, "Chance of c1", "Share of rows"]
        assert [row[1] for row in rows] == found.means[:, 0].tolist()
        assert (rows[-1][0] == "(blank)") == frame[name].hasnans
