"""Scores as the cells of a table, and their plain explanations."""

import math

from engine.base.wording import percent, rounded_number
from gui.tables.figures import Cell, Heading

PRECISION = Heading("Precision", "Of the rows predicted to be of the class, the share that are.")
RECALL = Heading("Recall", "Of the rows that are of the class, the share that the model finds.")
F1 = Heading("F1", "Precision and recall in one figure, which is high only if both are.")
AUC = Heading(
    "AUC", "How often a row of the class is rated likelier than a row that is not. 0.5 is chance, and 1 is perfect."
)
_UNDEFINED = Cell("–")


def share_cell(share: float) -> Cell:
    return _UNDEFINED if math.isnan(share) else Cell(percent(share, 1), share)


def number_cell(value: float, digits: int = 4) -> Cell:
    return _UNDEFINED if math.isnan(value) else Cell(rounded_number(value, digits), value)


def index_cell(value: float) -> Cell:
    """For a measure that runs up to 1."""
    return _UNDEFINED if math.isnan(value) else Cell(f"{value:.3f}", value)
