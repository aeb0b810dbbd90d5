from functools import partial

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text

from engine.base.progress import Progress
from engine.drawing.charts import comparison, confusion, importance, pruning, ranking, regions, residuals
from engine.drawing.colours import class_colours
from engine.drawing.column_chart import distribution_in, draw_column
from engine.drawing.style import chart_figure, numbers_of
from engine.evaluate.comparison import Entry
from engine.evaluate.curves import class_curves
from engine.evaluate.measures import ACCURACY
from engine.evaluate.regions import decision_regions
from engine.project import scoring
from tests.evaluate.cases import scored, signal_table, validation_of

AWKWARD = ["$10_$20", "_other", "<b>x</b>"]


def texts_of(draw, size=(6, 4.5)):
    figure = chart_figure(draw, size)
    figure.draw_without_rendering()
    return [text for text in figure.findobj(Text) if text.get_visible() and text.get_text()]


def words_of(draw):
    return {text.get_text() for text in texts_of(draw)}


def test_the_confusion_matrix_prints_each_count_in_its_cell():
    validation = validation_of([0, 0, 0, 1, 2], [0, 0, 2, 1, -1], classes=AWKWARD)
    texts = texts_of(partial(confusion.draw_confusion, validation=validation))
    cells = {text.get_position(): text.get_text() for text in texts if "%" in text.get_text()}
    assert cells == {(0, 0): "2\n67%", (2, 0): "1\n33%", (1, 1): "1\n100%", (3, 2): "1\n100%"}
    assert {*AWKWARD, "(too few votes)"} <= {text.get_text() for text in texts}


def test_names_are_drawn_as_typed():
    frame = signal_table(150, 3).rename(columns={"strong": "$a_$b"})
    run = scored(frame.assign(y=frame["y"].map(dict(zip(["c000", "c001", "c002"], AWKWARD, strict=True)))))
    mapped = decision_regions(run.model, run.data, 1, 2, Progress())
    assert {*AWKWARD, "$a $b"} <= words_of(
        partial(regions.draw_regions, regions=mapped, colours=class_colours(AWKWARD))
    )
    assert "$a_$b" in words_of(partial(importance.draw_importance, importance=scoring.importance(run, Progress())))


@pytest.mark.parametrize(
    ("truth", "sentence"),
    [([0, 1], 'ROC curve for "$10_$20"'), ([1, 2], '0% of these rows are "$10_$20", so there is nothing to sort.')],
)
def test_dollar_signs_in_text_that_wraps_are_not_mathematics(truth, sentence):
    curves = class_curves(validation_of(truth, truth, classes=AWKWARD), Progress())
    assert sentence in words_of(partial(ranking.draw_roc, curves=curves, of_class=0, colours=class_colours(AWKWARD)))


@pytest.mark.parametrize("draw", [ranking.draw_roc, ranking.draw_gains, ranking.draw_lift])
def test_a_class_that_no_tested_row_has_gets_a_sentence_for_a_curve(draw):
    curves = class_curves(validation_of([0, 1], [0, 1], classes="abc"), Progress())
    words = words_of(partial(draw, curves=curves, of_class=2, colours=class_colours("abc")))
    assert '0% of these rows are "c", so there is nothing to sort.' in words


def test_a_constant_target_and_its_single_leaf_can_be_drawn():
    run = scored(signal_table(30).assign(y=5.0), task="regression")
    curve = scoring.pruning_curve(run, Progress())
    assert "There are no sizes to compare." in words_of(
        partial(pruning.draw_pruning, curve=curve, sizes=run.sizes, step=0)
    )
    assert "Rows" in words_of(partial(residuals.draw_residual_spread, validation=run.validation))
    mapped = decision_regions(run.model, run.data, 0, 1, Progress())
    assert "strong" in words_of(partial(regions.draw_regions, regions=mapped, colours=()))


def test_the_names_of_models_that_score_alike_do_not_overlap():
    def entry(place):
        decisions = (np.arange(200) < 10 + place % 3).astype(int)
        return Entry(
            str(place),
            f"Model {place}",
            place // 4,
            10 * 2 ** (place // 2),
            validation_of([0] * 200, decisions, classes="ab"),
            ACCURACY,
        )

    texts = texts_of(partial(comparison.draw_comparison, entries=[entry(place) for place in range(11)]))
    boxes = [Text.get_window_extent(text) for text in texts if text.get_text().startswith("Model")]
    assert [box.count_overlaps(boxes) for box in boxes] == [1] * 11


def test_a_charts_numbers_are_those_that_it_plots():
    validation = validation_of([0, 0, 0, 1], [0, 0, 1, 1], classes="ab")
    matrix = numbers_of(chart_figure(partial(confusion.draw_confusion, validation=validation)))
    assert matrix == [["Actual", "Predicted a", "Predicted b"], ["a", 2, 1], ["b", 0, 1]]
    curves = class_curves(validation, Progress())
    roc = numbers_of(chart_figure(partial(ranking.draw_roc, curves=curves, of_class=1, colours=class_colours("ab"))))
    assert roc[1:] == [[0, 0], [1 / 3, 1], [1, 1]]
    spread = distribution_in(pd.Series(["p", "p", None], name="x"), pd.Series([1.0, 2.0, 6.0], name="y"), lambda it: it)
    bars = numbers_of(chart_figure(partial(draw_column, distribution=spread, colours={})))
    assert bars == [["x", "Rows", "Mean y"], ["p", 2, 1.5], ["(missing)", 1, 6]]
