"""One reader for typed numbers, wherever they are typed."""

import random

import pytest

import engine
from engine.base.errors import CoppiceError
from engine.base.specs import Spec
from engine.base.typed_numbers import TwoReadings, typed_number, typed_text
from engine.data.schema import Column, Kind
from engine.predict.case import predict_case
from engine.prepare.filters import range_filter
from engine.reading.thresholds import parse_thresholds
from tests.export.runners import coppice
from tests.tables import ROOT, sample

PLACES = {
    "setting": lambda text, comma: Spec("number", "Any", "").parse(text, comma),
    "threshold": lambda text, comma: parse_thresholds(text, Column("x", Kind.NUMBER), comma)[0],
    "filter": lambda text, comma: range_filter("x", Kind.NUMBER, text, "", True, comma).low,
}
READINGS = {
    **dict.fromkeys(["0,005", "0.005", ",005", " 5e-3 ", "0,5%", "0.5 %", "０．００５"], 0.005),
    **dict.fromkeys(["1,234.5", "1.234,5", "1 234,5", "1'234.5", "1234,500"], 1234.5),
    **dict.fromkeys(["1,234,567", "1.234.567", "12,34,567"], 1234567),
    "1,250%": 0.0125,
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("comma", [False, True])
def test_every_place_reads_a_text_alike(place, comma):
    assert {text: PLACES[place](text, comma) for text in READINGS} == READINGS
    with pytest.raises(TwoReadings, match=r"Type 1200 or 1\.2\."):
        PLACES[place]("1,200", comma)
    for text in ("1,2,3", "1.2.3", "5 5", "nan", "1e999", "."):
        with pytest.raises(CoppiceError):
            PLACES[place](text, comma)


def test_a_point_has_two_readings_only_where_it_may_part_thousands():
    assert (typed_number("1.125"), typed_number("1,000", whole=True)) == (1.125, 1000)
    for options in ({"decimal_comma": True}, {"whole": True}):
        with pytest.raises(TwoReadings):
            typed_number("1.000", **options)


@pytest.mark.parametrize("comma", [False, True])
def test_what_a_field_shows_reads_back_the_same(comma):
    rng = random.Random(0)
    values = [round(rng.uniform(-999, 999), rng.randrange(6)) * 10.0 ** rng.choice([0, 0, -12, 17]) for _ in range(500)]
    assert [typed_number(typed_text(value, comma), comma) for value in values] == values


def test_the_command_line_reads_a_decimal_comma():
    train = ["train", ROOT / "resources" / "samples" / "loans.csv", "--target", sample("loans").columns[-1], "--json"]
    assert '"min_gain": 0.005' in coppice(*train, "--set", "min_gain=0,005")
    assert "two ways" in coppice(*train, "--set", "min_gain=1,500", status=2)


def test_a_typed_case_is_read_by_the_same_rules():
    tree = engine.train(sample("penguins")[["body_mass_g", "species"]], "species", max_depth=1)._predictor
    assert predict_case(tree, tree, {"body_mass_g": "5.400,5"}, None).prediction == "Gentoo"
    assert predict_case(tree, tree, {"body_mass_g": "5.400"}, None).prediction == "Adelie"
    with pytest.raises(TwoReadings, match="body_mass_g"):
        predict_case(tree, tree, {"body_mass_g": "5,400"}, None)
