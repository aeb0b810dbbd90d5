"""What the user adds to the gains table."""

from dataclasses import dataclass

from engine.base.specs import setting

STATISTICS = {"mean": "Mean", "sum": "Total"}


@dataclass(frozen=True)
class Measure:
    column: str
    statistic: str
    """A key of `STATISTICS`."""


@dataclass(frozen=True)
class SegmentChoices:
    measures: tuple[Measure, ...] = ()
    value_per_hit: float | None = setting(
        None,
        "number",
        "Value per hit",
        "What you gain by acting on a row of the class of interest. For a numeric target, the value of one unit of it.",
        low=0,
        high=1e15,
        none_means="No profit",
    )
    cost_per_row: float = setting(
        0.0, "number", "Cost per row", "What it costs to act on any row, hit or not.", low=0, high=1e15
    )
