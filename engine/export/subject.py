"""What a format's writer is given: the model, and all that `project/disclosure.py` lets it say about the rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import pandas as pd

from engine.drawing.options import TreeOptions
from engine.drawing.style import Chart
from engine.evaluate.segments.table import GainsTable
from engine.evaluate.validation import Validation
from engine.export.dialects import PORTABLE, Dialect
from engine.export.needs import DataSummary
from engine.model.cautions import about_the_rows
from engine.model.ensemble import Predictor
from engine.model.tree import Tree


@dataclass(frozen=True)
class Subject:
    model: Predictor
    colours: Mapping[str, str] = field(default_factory=dict)
    method: str = ""
    warnings: Sequence[str] = ()
    """What anyone who is shown the model must be told, a sentence each."""
    weight: str | None = None
    """The name of the column that weighs the rows."""
    weights_are_counts: bool = False
    filters: Sequence[str] = ()
    """The conditions that chose the rows, in words."""
    remarks: Sequence[str] = ()
    """On how the model was grown or changed."""
    settings: Sequence[tuple[str, str]] = ()
    """Each title with its value."""
    verdict: str = ""
    validation: Validation | None = None
    picture: TreeOptions = field(default_factory=TreeOptions)
    charts: Sequence[tuple[str, Chart]] = ()
    """Each with its title, the most telling first."""
    gains: GainsTable | None = None
    data: DataSummary | None = None
    rows: pd.DataFrame | None = None
    dialect: Dialect = PORTABLE

    @property
    def cautions(self) -> list[str]:
        """The warnings, and the weights and filters by name. Every export carries these."""
        return [*self.warnings, *about_the_rows(self.weight, self.weights_are_counts, self.filters)]

    @property
    def tree(self) -> Tree:
        """For a format that takes no ensembles."""
        assert isinstance(self.model, Tree)
        return self.model
