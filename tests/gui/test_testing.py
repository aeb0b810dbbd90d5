"""Groups, giveaways and the ways to test, from the window."""

import pytest

from engine.prepare.roles import Role
from engine.project.scoring import headline
from tests.evaluate.cases import customers, drifting, signal_table


@pytest.fixture
def opened(driver, tmp_path):
    def open_frame(frame, target="y"):
        frame.to_csv(tmp_path / "table.csv", index=False)
        driver.open(tmp_path / "table.csv", target)
        return driver.workspace.side.notices.slots[0]

    return open_frame


def test_customers_stay_together_until_one_click_says_that_they_will_be_met_again(driver, opened):
    notice = opened(customers(0, 100))
    assert '"customer_id" names 100 customers' in notice.text.text()
    run = driver.grow()
    assert run.model.n_leaves == 1 and "on unseen customers" in headline(run)
    driver.click(notice.link)
    assert "on unseen rows" in headline(driver.grow())
    assert driver.session.plan.column("customer_id").role is Role.IGNORED


def test_choosing_a_group_leaves_out_the_names_that_go_with_it(driver, opened):
    opened(signal_table().assign(k=lambda it: it.index // 2 * 7.5, who=lambda it: "Person " + it["k"].astype(str)))
    session = driver.session
    assert session.plan.column("who").role is Role.PREDICTOR
    session.set_plan(session.plan.with_role(["k"], Role.GROUP), "Group by k")
    assert "who" not in [column.name for column in driver.grow().model.schema.columns]
    assert session.plan.column("who").role is Role.IGNORED


def test_a_giveaway_is_left_out_even_if_grow_is_pressed_at_once_and_one_click_undoes_that(driver, opened):
    notice = opened(signal_table().assign(status=lambda it: it["y"].str.upper()), "kind")
    assert not notice.isVisible()
    driver.session.set_target("y")
    assert "status" not in [column.name for column in driver.grow().model.schema.columns]
    assert notice.text.text().startswith('Left out: "status" gives "y" away')
    driver.click(notice.link)
    assert driver.grow().validation.score == 1 and notice.link.text() == "Leave out"


def test_the_test_rows_can_be_chosen_by_a_date_or_a_column(driver, opened):
    opened(drifting(200).assign(part=["train", "test", "train", "train"] * 50))
    driver.form.more.click()
    driver.fill("validation", "The latest rows")
    driver.fill("test_from", "2023-06-01")
    driver.click(driver.workspace.side.grow_button)
    assert driver.session.run.validation.n_rows == 49 and "on the latest rows" in headline(driver.session.run)
    driver.fill("validation", "Rows that a column marks")
    assert not driver.workspace.side.can_grow
    driver.fill("test_column", "part")
    driver.click(driver.workspace.side.grow_button)
    assert driver.session.run.held_out.tolist() == list(range(1, 200, 4))
