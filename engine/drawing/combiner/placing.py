"""Where these charts put their legends."""

from typing import Any

ABOVE: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2, "columnspacing": 1.2}
"""Over the axes, since no corner of them is sure to be free."""
