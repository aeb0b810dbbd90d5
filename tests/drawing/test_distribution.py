import numpy as np
import pytest

from engine.data.schema import Column, Kind
from engine.drawing.distribution import distribution_of, draw_distribution
from engine.drawing.style import chart_figure
from engine.export.pictures import figure_svg
from engine.model.questions import Question, Split
from tests.export.test_pictures import svg_texts
from tests.random_trees import AWKWARD

CLASSES, AMOUNT = Column("y", Kind.CATEGORY, ("no", "yes")), Column("price", Kind.NUMBER)
NUMBER = Column("x", Kind.NUMBER)


def words_of(distribution, split=None):
    figure = chart_figure(lambda figure, theme: draw_distribution(figure, theme, distribution, None, split), (4, 3))
    return [text for text, _ in svg_texts(figure_svg(figure))]


def test_whole_numbers_get_a_bar_each_and_missing_values_the_last():
    values, labels = np.array([1, 1, 2, 4, np.nan]), np.array([0.0, 1, 1, 0, 1])
    distribution = distribution_of(NUMBER, values, CLASSES, labels, np.array([1, 1, 0.5, 1, 1]))
    assert distribution.counts.tolist() == [[1, 1], [0, 0.5], [0, 0], [1, 0], [0, 1]]
    assert "x (1 missing)" in words_of(distribution, Split((Question.cuts(0, [2.5]),), 0))


def test_missing_values_are_drawn_in_the_branch_that_they_take():
    column, values = Column("x", Kind.CATEGORY, ("a", "b")), np.array([0, 1, np.nan])
    split = Split((Question.groups(0, [[0], [1]]),), missing=0)
    words = words_of(distribution_of(column, values, CLASSES, np.array([0.0, 1, 0])), split)
    assert [word for word in words if word in ("a", "b", "(missing)")] == ["a", "(missing)", "b"]


def test_categories_have_their_mean_and_their_own_spelling():
    codes = np.arange(len(AWKWARD) * 2) // 2
    distribution = distribution_of(
        Column("x", Kind.CATEGORY, AWKWARD), codes * 1.0, AMOUNT, np.arange(len(codes)) * 1.0
    )
    assert distribution.means[:3].tolist() == [0.5, 2.5, 4.5]
    assert set(AWKWARD) <= set(words_of(distribution))


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        (Kind.NUMBER, [np.nan] * 3),
        (Kind.NUMBER, [0.25] * 3),
        (Kind.NUMBER, [1e-9, 2e-9, 3e-9]),
        (Kind.NUMBER, [-1e300, 0, 1e300]),
        (Kind.DATE, [0, 86_400 * 400, 86_400 * 900]),
        (Kind.DATE, [0, 0, 0]),
    ],
)
def test_odd_columns_lose_no_row_and_can_be_drawn(kind, values):
    distribution = distribution_of(Column("x", kind), np.array(values, float), CLASSES, np.array([0.0, 1, 1]))
    assert distribution.counts.sum(axis=0).tolist() == [1, 2]
    assert words_of(distribution)


def test_a_click_gives_a_round_threshold():
    distribution = distribution_of(NUMBER, np.linspace(0, 350.5, 99), CLASSES, np.zeros(99))
    assert distribution.round_value_near(264.4537) == 260


def test_the_caption_of_many_long_categories_fits_the_side_panel():
    towns = Column("town", Kind.CATEGORY, tuple(f"A RATHER LONG NAME {number}" for number in range(40)))
    distribution = distribution_of(towns, np.arange(40.0), Column("W" * 40, Kind.NUMBER), np.arange(40.0))
    figure = chart_figure(lambda figure, theme: draw_distribution(figure, theme, distribution), (2.8, 1.5))
    figure.draw_without_rendering()
    caption = figure.axes[0].xaxis.label
    box = caption.get_window_extent()
    assert "not shown" in caption.get_text() and box.x0 >= 0 and box.x1 <= figure.bbox.width
