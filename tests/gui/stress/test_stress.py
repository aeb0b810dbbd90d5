"""Short versions of `benchmarks/stress.py`."""

import pytest

from engine.project.recipe import Recipe
from tests.gui.stress import checks, tables, tours
from tests.gui.stress.wanderer import FILING, Wanderer


def test_random_actions_leave_no_error_no_stale_result_and_nothing_piled_up(qapp, tmp_path, monkeypatch):
    user = Wanderer(0, tmp_path, monkeypatch)
    try:
        before = user.census_when_closed()
        user.wander(120)
        user.quit_while_growing()
        checks.check_nothing_piles_up(before, user.census_when_closed())
    finally:
        user.leave()
    assert not user.faults, "\n\n".join(user.faults.values())
    assert user.tally["scores measured again"]


def test_opening_saving_reloading_and_closing_in_any_order_loses_nothing(qapp, tmp_path, monkeypatch):
    user = Wanderer(1, tmp_path, monkeypatch)
    try:
        user.wander(100, FILING)
    finally:
        user.leave()
    assert not user.faults, "\n\n".join(user.faults.values())
    assert all(user.tally[name] for name in ("saves read back", "reopen", "reload"))


@pytest.mark.parametrize("strain", [tables.gaps_and_infinities])
def test_a_straining_table_gets_through_every_tab(driver, tmp_path, strain):
    for _, act in tours.tour(driver, tables.write(strain, 0.004, tmp_path), Recipe()):
        act()
        driver.settle()
        checks.check_nothing_is_stale(driver.workspace)
        assert not driver.problem
    assert driver.session.run.model.n_leaves > 1 and list(tmp_path.glob("*.pptx"))
