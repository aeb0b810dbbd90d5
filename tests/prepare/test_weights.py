"""A sampling weight is used or asked about, and a weight in kilograms is left alone."""

import numpy as np
import pytest

from engine.prepare.advising import suggest_plan
from engine.prepare.roles import Role
from engine.reading.table import Table
from tests.evaluate.cases import signal_table

UNEVEN = np.random.default_rng(71).lognormal(6, 0.8, 300)
BODIES = np.random.default_rng(72).normal(75, 12, 300)


def plan_with(labels=None, target="y", **columns):
    return suggest_plan(Table(signal_table(300).assign(**columns), labels=labels or {}), target)


@pytest.mark.parametrize("name", ["survey_weight", "SamplingWeight", "PERWT", "wtssall", "pspwght", "Gewichtung"])
def test_a_weight_whose_name_leaves_no_doubt_is_used(name):
    plan = plan_with(**{name: UNEVEN})
    assert plan.weight == name and plan.remarks == (f'Weighted: "{name}" says how much each row counts.',)
    undone = plan.following(plan.relevant[0], False)
    assert undone.weight is None and undone.column(name).role is Role.IGNORED


def test_so_is_one_that_is_labelled_as_such_or_averages_one():
    assert plan_with({"v17": "Design weight"}, v17=UNEVEN).weight == "v17"
    assert plan_with(weight=UNEVEN / UNEVEN.mean()).weight == "weight"


@pytest.mark.parametrize(
    "columns",
    [
        {"weight": UNEVEN},
        {"dweight": UNEVEN[::-1], "anweight": UNEVEN},
        {"survey_weight": np.where(np.arange(300) % 9, UNEVEN, np.nan)},
    ],
)
def test_a_doubtful_one_is_asked_about_until_some_weight_is_chosen(columns):
    name = list(columns)[-1]
    plan = plan_with(size=BODIES, **columns)
    assert plan.weight is None and plan.column(name).role is Role.PREDICTOR
    assert plan.remarks == (f'Is "{name}" a sampling weight? If so, rates are wrong without it.',)
    taken = plan.following(plan.relevant[0])
    assert taken.weight == name and not taken.remarks
    assert taken.relevant[0].when_followed == f'Weighted by "{name}".'
    assert not plan.with_role(["size"], Role.WEIGHT).remarks
    assert taken.with_role(["size"], Role.WEIGHT).column(name).role is Role.PREDICTOR


@pytest.mark.parametrize(
    "columns",
    [{"weight": BODIES}, {"weight": UNEVEN, "length": BODIES}, {"birth_weight": UNEVEN}, {"wt": UNEVEN - 500}],
)
def test_the_weight_of_a_thing_stays_a_predictor_unremarked(columns):
    plan = plan_with(**columns)
    assert plan.weight is None and not plan.remarks


def test_the_target_is_never_the_weight():
    plan = plan_with(target="sample_weight", sample_weight=UNEVEN)
    assert plan.target == "sample_weight" and plan.weight is None and not plan.remarks
