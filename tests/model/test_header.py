import pytest

from engine.data.encoding import Header


@pytest.mark.parametrize(
    ("name", "place"),
    [("Age", 0), (" AGE ", 0), ("plan", 1), ("Plan", 2), ("PLAN", None), ("7", 3), ("STRASSE", 4), ("other", None)],
)
def test_the_exact_name_wins_and_a_loose_one_must_be_unambiguous(name, place):
    assert Header(["Age", "plan", "Plan", 7, "Straße", "7"]).find(name) == place
