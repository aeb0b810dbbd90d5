"""What a report says beyond the model itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.drawing.style import Chart
from engine.evaluate.validation import Validation
from engine.prepare.plan import Plan
from engine.reading.table import Table


@dataclass(frozen=True)
class Story:
    method: str = ""
    verdict: str = ""
    validation: Validation | None = None
    remarks: Sequence[str] = ()
    """On how the model was grown or changed."""
    settings: Sequence[tuple[str, str]] = ()
    """Each title with its value."""
    charts: Sequence[tuple[str, Chart]] = ()
    """Each with its title. The first ones go beside the verdict."""
    table: Table | None = None
    plan: Plan | None = None
    """The one for `table` that the model was grown with."""
