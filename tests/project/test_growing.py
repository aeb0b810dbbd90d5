import numpy as np
import pandas as pd
import pytest

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.prepare.filters import RowFilter
from engine.prepare.roles import Role
from engine.project.growing import grow_run
from engine.project.recipe import Recipe
from tests.evaluate.cases import planned, signal_table


def grown(table, plan, method="cart", **chosen):
    return grow_run(table, plan, Recipe.of(method, chosen, ValidationPlan()), Progress())


def test_growing_again_reuses_the_sorted_columns_until_the_plan_changes():
    table, plan = planned(signal_table(100))
    first = grown(table, plan)
    assert first.needs_score
    assert grown(table, plan, "c45", max_depth=2).data is first.data
    assert len(grown(table, plan.with_role(["noise"], Role.IGNORED)).data.schema.columns) == 2


def test_rows_lead_back_to_the_table_past_filters_and_missing_targets():
    frame = signal_table(100)
    frame.loc[::7, "y"] = None
    table, plan = planned(frame)
    run = grown(table, plan.with_filter("kind", RowFilter("kind", labels=("a", "b"))))
    np.testing.assert_array_equal(run.table_rows, frame.index[frame["y"].notna() & (frame["kind"] != "c")])


def test_the_task_follows_the_rows_that_are_analysed_and_dates_are_not_taken_for_classes():
    table, plan = planned(
        signal_table(100, 0).assign(y=np.arange(100) % 50 * 10.0, day=pd.date_range("2024", periods=100))
    )
    assert grown(table, plan.with_filter("y", RowFilter("y", high=10))).model.schema.classes == ("0", "10")
    with pytest.raises(CoppiceError, match="holds dates"):
        grown(table, plan.with_target("day"))
