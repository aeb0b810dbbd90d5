"""What a slide says. That nothing on it collides is in test_tree_pages.py."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import engine
from engine import cli
from engine.drawing.options import TreeOptions
from engine.drawing.pages import compose
from engine.drawing.slide.elements import Panel
from engine.drawing.slide.page import Slide
from engine.model.ensemble import Ensemble
from engine.prepare.units import guess_unit
from tests.export.test_pictures import svg_texts
from tests.learning import grown
from tests.random_trees import random_tree


def loans():
    """200 dear loans of which 100 are bad, and 800 cheap ones of which 40 are."""
    bad = [1] * 100 + [0] * 100 + [1] * 40 + [0] * 760
    price = ["dear"] * 200 + ["cheap"] * 800
    return pd.DataFrame({"price": price, "loan_status": np.where(bad, "bad", "good")})


def panels_of(frame, options=None, **settings):
    tree = grown(frame.set_axis([*frame.columns[:-1], "y"], axis=1), **settings)
    (slide,) = compose(tree, options or TreeOptions())
    return {it.name: it for it in slide.elements if isinstance(it, Panel)}


def exported(tmp_path, frame, **settings):
    engine.train(frame, frame.columns[-1], **settings).export(tmp_path / "slide.svg")
    return " ".join(text for text, _ in svg_texts((tmp_path / "slide.svg").read_bytes()))


def test_the_title_states_the_finding_and_the_footnote_how_it_held_up(tmp_path):
    words = exported(tmp_path, loans())
    assert "One segment holds 20% of loans and 71% of the “bad” ones" in words
    assert "14% of 1,000 loans are “bad”: from 5% to 50% by segment" in words
    assert "Among unseen loans (cross-validated), the top 20% held 71% of" in words


def test_cards_can_be_asked_for_from_python_and_the_command_line(tmp_path):
    model = engine.train(loans(), "loan_status")
    model.export(tmp_path / "python.svg", layout="cards")
    model.save(project := tmp_path / "loans.coppice")
    assert cli.main(["export", str(project), "--out", str(tmp_path / "cli.svg"), "--layout", "cards"], None, None) == 0
    for name in ("python.svg", "cli.svg"):
        assert "What predicts loan status" in dict(svg_texts((tmp_path / name).read_bytes()))
    with pytest.raises(engine.CoppiceError, match="layout must be"):
        model.export(tmp_path / "python.svg", layout="pie")


def test_bars_share_one_scale_with_the_overall_rate():
    panels = panels_of(loans())
    (x, _, low, _), (other_x, _, high, _) = (panels[f"Bar of segment {number}"].box for number in (1, 2))
    marker = panels["Rate of all"].box
    assert x == other_x
    assert np.array([low, marker[0] + marker[2] / 2 - x]) / high == pytest.approx([0.05 / 0.5, 0.14 / 0.5])
    assert panels["Bar of segment 2"].fill != panels["Bar of segment 1"].fill


def test_weights_change_the_figures_and_are_named(tmp_path):
    frame = loans()
    frame.insert(0, "w", np.where(frame.price == "dear", 4.0, 1.0))
    words = exported(tmp_path, frame, weight="w")
    assert "50% of loans and 91% of" in words and 'weighted by "w"' in words


def test_a_numeric_target_and_several_classes_have_their_own_findings():
    size = np.repeat([1, 2, 3], 40)
    panels = panels_of(pd.DataFrame({"size": size, "y": size * 1000.0 + np.tile([-5, 5], 60)}))
    assert panels["Title"].text == "Average y runs from 1,000 to 3,000 across three segments"
    panels = panels_of(pd.DataFrame({"size": size, "y": np.take(["", "a", "b", "c"], size)}))
    assert panels["Title"].text == "Three segments get y right for 100% of these rows"
    assert panels["Prediction of segment 3"].text == "c"


@pytest.mark.parametrize("settings", [{"method": "guided"}, {"pruning": "none", "max_leaves": 8}])
def test_noise_gives_no_finding(tmp_path, settings):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((600, 5)), columns=list("abcde")).assign(y=rng.choice(["no", "yes"], 600))
    words = exported(tmp_path, frame, **settings)
    assert "No column explains y better than chance" in words or "These segments may be chance" in words
    assert "segments hold" not in words and "segment holds" not in words


def test_a_small_leaf_is_marked():
    frame = pd.DataFrame({"x": [0] * 100 + [1] * 8, "y": ["no"] * 100 + ["yes"] * 8})
    panels = panels_of(frame)
    assert [panels[f"Rate of segment {number}"].text for number in (1, 2)] == ["0%", "†100%"]
    assert "Fewer than 20 rows" in panels["Footnote"].text


def test_every_value_of_a_list_that_is_cut_is_in_the_key():
    towns = [f"Town number {number}" for number in range(100, 160)]
    frame = pd.DataFrame({"town": towns * 20, "y": (["yes"] * 25 + ["no"] * 35) * 20})
    panels = panels_of(frame)
    assert any(panel.text.endswith("more\u00a0[a]") for panel in panels.values())
    assert all(town in panels["Footnote"].text for town in towns[:25])


@pytest.mark.parametrize("layout", ["slide", "cards"])
def test_both_layouts_carry_caveats_and_warnings(layout):
    options = TreeOptions(layout=layout, caveats=("Weighted by w.",), warnings=("x gives y away.",))
    (page,) = compose(random_tree(0, 5, longest=1), options)
    words = " ".join(getattr(mark, "text", "") for drawing in page.figure().artists for mark in drawing.marks)
    assert isinstance(page, Slide) == (layout == "slide")
    assert "Weighted by w." in words and "x gives y away." in words


def test_a_large_tree_a_part_and_a_member_are_cards():
    small, options = random_tree(0, 7, widths=(2,), longest=1), TreeOptions()
    for tree, own in [
        (random_tree(0, 200), options),
        (small, replace(options, part="subtree", selected=1)),
        (small, replace(options, ensemble=Ensemble(small.schema, (small,), "bagging"))),
    ]:
        assert not isinstance(compose(tree, own)[0], Slide)


@pytest.mark.parametrize(
    ("table", "columns", "left_out", "target", "unit"),
    [
        ("export.csv", ["PatientID", "bmi"], ["PatientID"], "died", "patients"),
        ("customer_orders_2024.xlsx", ["total"], [], "returned", "orders"),
        ("data.csv", ["tenure"], [], "Churn", "customers"),
        ("bank.csv", ["loan", "balance"], [], "y", ""),
        ("cardio.csv", ["carbon"], [], "y", ""),
    ],
)
def test_the_word_for_a_row_is_guessed_only_on_good_evidence(table, columns, left_out, target, unit):
    assert guess_unit(table, columns, left_out, target) == unit


def test_several_rows_of_one_person_are_not_called_people():
    columns = ["id", "year", "age", "married"]
    assert guess_unit("panel.csv", columns, [], "y") == "people"
    assert guess_unit("panel.csv", columns, [], "y", group="id") == ""
    assert guess_unit("customers.csv", columns, [], "churn", group="customer_id") == ""
    assert guess_unit("orders.csv", columns, [], "returned", group="customer_id") == "orders"
    assert guess_unit("orders.csv", columns, [], "returned", group="order_id") == ""
