import math
import statistics

import numpy as np
import pytest

import engine
from engine.model.combine import RULES, Tally

FOUR_MEMBERS = np.array([[0.90, 0.05, 0.05], [0.80, 0.15, 0.05], [0.01, 0.54, 0.45], [0.05, 0.35, 0.60]])[:, None]
A, B, C, REJECTED = 0, 1, 2, -1


@pytest.mark.parametrize(
    ("rule", "decision"),
    [("sum", A), ("product", B), ("median", A), ("max", A), ("plurality", A), ("majority", REJECTED), ("min", B)],
)
def test_the_four_member_example(rule, decision):
    assert engine.combine(FOUR_MEMBERS, rule).tolist() == [decision]


def test_the_amounts_behind_the_four_member_example():
    tally = Tally.of(FOUR_MEMBERS, FOUR_MEMBERS, RULES)
    assert 4 * tally["sum"][0, A] == pytest.approx(1.76)
    assert np.exp(4 * tally["product"][0]) == pytest.approx([0.00036, 0.00142, 0.00068], abs=6e-6)
    assert tally["votes"].tolist() == [[2, 1, 1]]


def by_the_book(members, rule, quorum):
    """`members` is a list of each one's probabilities for one row."""
    classes = range(len(members[0]))
    votes = [sum(member.index(max(member)) == at for member in members) for at in classes]
    if rule == "majority":
        return next((at for at in classes if votes[at] >= (quorum or len(members) // 2 + 1)), REJECTED)
    reduce = {"product": math.prod, "median": statistics.median, "min": min, "max": max}.get(rule, sum)
    merits = [(votes[at] * (rule == "plurality"), reduce([member[at] for member in members])) for at in classes]
    return merits.index(max(merits))


@pytest.mark.parametrize("rule", RULES)
@pytest.mark.parametrize(("n_members", "quorum"), [(1, None), (2, None), (5, None), (6, None), (6, 5), (7, 7)])
def test_rules_agree_with_their_definitions_where_ties_and_zeros_abound(rule, n_members, quorum):
    probabilities = np.random.default_rng(n_members).multinomial(4, [0.5, 0.25, 0.25], (n_members, 200)) / 4
    expected = [by_the_book(probabilities[:, row].tolist(), rule, quorum) for row in range(200)]
    assert engine.combine(probabilities, rule, quorum).tolist() == expected


def test_a_product_of_thousands_of_members_does_not_underflow():
    assert engine.combine(np.tile([0.3, 0.4, 0.3], (5000, 1, 1)), "product").tolist() == [B]


def test_no_rows_give_no_decisions():
    assert all(engine.combine(np.empty((3, 0, 2)), rule).shape == (0,) for rule in RULES)


def test_where_some_members_are_silent_the_quorum_shrinks_in_proportion():
    member_outputs = np.full((10, 2, 2), np.nan)
    member_outputs[:5, 0], member_outputs[:5, 1] = np.eye(2)[[1, 1, 1, 1, 0]], np.eye(2)[[1, 1, 1, 0, 0]]
    tally = Tally.of(member_outputs, member_outputs, RULES)
    decided = {quorum: tally.answers("majority", quorum, True).decisions.tolist() for quorum in (None, 8, 10)}
    assert decided == {None: [B, B], 8: [B, REJECTED], 10: [REJECTED, REJECTED]}
    assert tally.answers("sum", None, True).outputs[:, B] == pytest.approx([0.8, 0.6])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((FOUR_MEMBERS[:, 0], "sum"), "members by rows by classes"),
        (([[["a"]]], "sum"), "must be numbers"),
        ((-FOUR_MEMBERS, "sum"), "negative"),
        ((FOUR_MEMBERS * np.nan, "sum"), "missing"),
        ((FOUR_MEMBERS, "mode"), 'no rule "mode"'),
        ((FOUR_MEMBERS, "majority", 2), "from 3 to 4 votes"),
    ],
)
def test_bad_input_is_named(arguments, cause):
    with pytest.raises(engine.CoppiceError, match=cause):
        engine.combine(*arguments)
