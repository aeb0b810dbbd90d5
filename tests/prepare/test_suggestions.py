"""What is suggested about groups, giveaways, counts and codes, and what must not be."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest

from engine import cli
from engine.data.schema import Kind
from engine.prepare.advising import aim_at, aimed, suggest_plan
from engine.prepare.roles import Role
from engine.reading.files import read_table
from engine.reading.table import Table
from tests.evaluate.cases import customers, signal_table
from tests.tables import reference, sample, shared_path

REFERENCE = [
    *("attrition", "churn", "concrete", "credit-g", "credit", "glass", "ionosphere"),
    *("iris", "labor", "penguins", "sacramento", "segment", "soybean", "vote"),
]


def plan_of(frame, target="y"):
    return suggest_plan(Table(frame), target)


def leavers(n_rows=1000, share=0.2):
    frame = signal_table(n_rows)
    return frame.assign(y=np.where(frame["strong"].rank(pct=True) + frame["noise"] / 3 > 1 - share, "left", "stayed"))


@pytest.mark.parametrize("name", REFERENCE)
def test_an_ordinary_table_gets_no_group_giveaway_count_or_code(name):
    plan = suggest_plan(read_table(shared_path("data", f"{name}.csv")), reference(name)[1])
    assert [it.reason for it in plan.suggestions if it.advice.is_urgent] == []


@pytest.mark.parametrize("visits", [2, 4, 40])
@pytest.mark.parametrize("name", ["customer_id", "id", "PatientNumber", "Subject", "Kunden-Nr"])
def test_a_named_identifier_is_the_group_however_often_it_repeats(name, visits):
    plan = plan_of(customers(0, 40, visits).rename(columns={"customer_id": name}))
    assert plan.group == name and name not in plan.names(Role.PREDICTOR)


@pytest.mark.parametrize("as_text", [False, True])
def test_an_identifier_is_found_by_what_keeps_its_value_with_it(as_text):
    frame = customers(0).rename(columns={"customer_id": "q"}).sample(frac=1, random_state=0)
    assert plan_of(frame.assign(q=frame["q"].map("X{}".format) if as_text else frame["q"])).group == "q"


def test_categories_and_amounts_with_columns_that_follow_them_are_no_group():
    random, frame = np.random.default_rng(0), signal_table(1000)
    age = random.integers(18, 80, 1000)
    frame = frame.assign(age=age, band=age // 10, squared=age**2, region_id=age % 9, household=random.poisson(3, 1000))
    plan = plan_of(frame.assign(subject=random.choice(list("abcdefghijkl"), 1000)))
    assert plan.group is None and not plan.names(Role.IGNORED)


def test_a_customers_name_is_left_out_beside_their_identifier_and_their_traits_are_not():
    frame = customers(0, 100).assign(who=lambda it: "Person " + it["customer_id"].astype(str))
    plan = plan_of(frame.assign(town=(frame["customer_id"] % 12).map("T{}".format)))
    assert (plan.group, plan.names(Role.IGNORED)) == ("customer_id", ("who",))


def test_their_name_is_left_out_too_when_the_user_chooses_the_group(tmp_path, capsys):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 2)), columns=["spend", "y"])
    table = Table(frame.assign(k=np.arange(400) // 4 * 7.5, who=lambda it: "Person " + it["k"].astype(str)))
    plan = suggest_plan(table, "y")
    assert plan.group is None and "who" in plan.names(Role.PREDICTOR)
    assert aimed(table, plan.with_role(["k"], Role.GROUP)).names(Role.IGNORED) == ("who",)

    table.frame.to_csv(tmp_path / "t.csv", index=False)
    for words, predictors in ([], ["spend"]), (["--as-is", "who"], ["spend", "who"]):
        command = ["train", str(tmp_path / "t.csv"), "--target", "y", "--set", "group=k", "--json", *words]
        assert cli.main(command, None, None) == 0
        assert json.loads(capsys.readouterr().out)["predictors"] == predictors


def test_one_click_says_that_the_same_customers_will_be_met_again():
    plan = plan_of(customers(0))
    undone = plan.following(plan.suggestions[0], False)
    assert (undone.group, undone.names(Role.IGNORED)) == (None, ("customer_id",))


@pytest.mark.parametrize("blank", [None, "none", 0])
def test_a_column_filled_in_for_leavers_is_left_out_until_undone(blank):
    frame, random = leavers(), np.random.default_rng(1)
    is_filled = (frame["y"] == "left") & (random.random(1000) < 0.9)
    filled = random.integers(1, 90, 1000) if blank == 0 else random.choice(["price", "moved", "service"], 1000)
    plan = plan_of(frame.assign(reason=pd.Series(filled).where(is_filled, blank)))
    assert plan.names(Role.IGNORED) == ("reason",) and not plan.warnings
    assert plan.remarks == ('Left out: "reason" gives "y" away: it is filled in only where that is "left".',)
    undone = plan.following(plan.suggestions[0], False)
    assert not undone.names(Role.IGNORED) and "gives" in undone.warnings[0]


@pytest.mark.parametrize("share", [0.03, 0.2, 0.5])
def test_a_copy_of_the_target_with_typos_is_left_out(share):
    frame = leavers(2000, share)
    copy = frame["y"].where(np.arange(2000) % 200 > 0, frame["y"].map({"left": "stayed", "stayed": "left"}))
    assert plan_of(frame.assign(status=copy)).names(Role.IGNORED) == ("status",)


def test_a_copy_of_a_number_with_typos_is_left_out():
    frame = signal_table(1000, 0)
    assert plan_of(frame.assign(z=frame["y"].where(np.arange(1000) % 200 > 0, 50))).names(Role.IGNORED) == ("z",)


def test_a_giveaway_comes_back_for_another_target_unless_the_user_left_it_out():
    frame = leavers().assign(first=lambda it: it["y"], second=lambda it: it["y"])
    table = Table(frame)
    plan = aim_at(table, suggest_plan(table, "kind").with_role(["second"], Role.IGNORED), "y")
    assert plan.names(Role.IGNORED) == ("first", "second")
    assert aim_at(table, plan, "kind").names(Role.IGNORED) == ("second",)


def test_a_table_keeps_its_only_predictor_and_a_weight_is_never_a_giveaway():
    frame = leavers().assign(w=lambda it: np.where(it["y"] == "left", 1.0, 4.5))
    alone = plan_of(frame[["w", "y"]])
    assert alone.names(Role.PREDICTOR) == ("w",) and alone.warnings
    assert plan_of(frame).with_roles({"weight": "w"}).remarks == ()


def frequencies():
    cells = pd.DataFrame(itertools.product("abcd", "mf", "xy", ["no", "yes"]), columns=["class", "sex", "age", "y"])
    return cells.assign(Freq=np.random.default_rng(0).integers(0, 200, len(cells)))


def test_a_table_of_frequencies_is_counted_even_if_they_are_named_as_the_weight():
    plan = plan_of(frequencies())
    assert plan.names(Role.COUNT) == plan.with_roles({"weight": "freq"}).names(Role.COUNT) == ("Freq",)
    assert plan.with_roles({"weights_are_counts": False}).names(Role.WEIGHT) == ("Freq",)
    assert not plan_of(signal_table().assign(count=np.arange(300) % 7)).weight


def test_codes_are_classes_and_categories_and_a_rating_is_asked_about():
    frame = sample("penguins")
    frame = frame.assign(species=pd.factorize(frame["species"])[0], zip=10_001 + np.arange(344) % 25 * 997)
    frame = frame.assign(stars=np.arange(344) % 5 + 1, children=np.arange(344) % 3, outcome=np.arange(344) % 4)
    for target in ("species", "outcome"):
        plan = plan_of(frame, target)
        assert plan.column(target).kind is plan.column("zip").kind is Kind.CATEGORY
    rated = plan_of(frame, "stars")
    assert rated.column("stars").kind is Kind.NUMBER and "Is it a rating" in rated.remarks[0]
    assert plan_of(frame, "children").column("children").kind is Kind.NUMBER


def test_an_outlying_code_is_missing_on_a_scale_and_a_doubtful_one_is_offered():
    frame = signal_table(200, 0).assign(stars=np.where(np.arange(200) % 12, np.arange(200) % 5 + 1, 99))
    frame = frame.assign(heat=np.where(np.arange(200) % 6, frame["noise"] * 5 + 10, -200), age=np.arange(200) % 82 + 18)
    plan = plan_of(frame)
    assert [it.missing for it in plan.columns if it.missing] == [(99,)]
    (offer,) = (it for it in plan.suggestions if it.values and not plan.follows(it))
    assert plan.warnings == (offer.reason,) and plan.following(offer).column("heat").missing == (-200,)


@pytest.mark.parametrize(
    ("name", "highest", "code", "is_taken"),
    [
        ("hours", 168, -99, True),
        ("schooling", 17, 99, True),
        ("reviews", 250, 999, True),
        ("age", 45, 99, False),
        ("price", 200, 999, False),
    ],
)
def test_nines_far_from_all_other_values_are_missing_without_asking(name, highest, code, is_taken):
    values = np.where(np.arange(400) % 10, np.linspace(0, highest, 400).round(), code)
    plan = plan_of(signal_table(400, 0).assign(**{name: values}))
    assert plan.column(name).missing == (code,) * is_taken and len(plan.warnings) == (not is_taken)


@pytest.mark.parametrize("years", [(95, 96, 97), (92, 93, 94, 95, 99)])
def test_a_short_year_is_no_code_for_missing(years):
    plan = plan_of(signal_table(300, 0).assign(season=np.resize(years, 300)))
    assert not plan.column("season").missing and not plan.warnings


@pytest.mark.parametrize(
    ("names", "target"),
    [
        (["MSSubClass", "LotArea", "SalePrice"], "SalePrice"),
        (["MSSubClass", "Sale_Price", "Latitude"], "Sale_Price"),
        (["MSSubClass", "LotArea", "Rent"], "Rent"),
        (["Price", "travel class", "bought"], "bought"),
        (["Price", "risk class", "Rent"], "risk class"),
    ],
)
def test_the_target_that_is_guessed(names, target):
    random = np.random.default_rng(0)
    texts = {"bought": ["yes", "no"], "travel class": ["a", "b", "c"], "risk class": ["a", "b", "c"]}
    choices = texts | {"MSSubClass": [20, 50, 60, 120]}
    columns = {it: random.choice(choices[it], 60) if it in choices else random.normal(size=60) for it in names}
    assert suggest_plan(Table(pd.DataFrame(columns))).target == target


def test_a_case_number_that_repeats_is_the_group():
    frame = signal_table(300).assign(caseid=[f"2:{it // 2}:1" for it in np.random.default_rng(0).permutation(300)])
    assert plan_of(frame).group == "caseid"
