"""What colour stands for in one picture: the predicted class, one class's rate, or the mean."""

from collections.abc import Mapping
from functools import cached_property

import numpy as np

from engine.base.views import Floats, Indices
from engine.base.wording import percent, rounded_number
from engine.drawing.colours import Theme, class_colours, mix, tint
from engine.model.node_rates import class_of, class_on_cards, own_values
from engine.model.tree import Tree

_SHADES = 33


class Colouring:
    def __init__(
        self, tree: Tree, theme: Theme, overrides: Mapping[str, str] | None = None, rate_of: int | None = None
    ) -> None:
        self.tree = tree
        self.theme = theme
        self.rate_of = class_of(tree, class_on_cards(tree, rate_of))
        self.by_class = tree.schema.classifies and self.rate_of is None
        steps = np.linspace(0, 1, _SHADES).tolist()
        if self.by_class:
            self.palette = class_colours(tree.schema.classes, overrides)
        elif self.rate_of is not None and (chosen := (overrides or {}).get(tree.schema.classes[self.rate_of])):
            self.palette = tuple(mix(theme.line, chosen, step) for step in steps)
        else:
            self.palette = tuple(map(theme.shade, steps))

    @cached_property
    def amounts(self) -> Floats:
        """Each node's rate or mean."""
        return own_values(self.tree)[:, self.rate_of or 0]

    @cached_property
    def ramp_range(self) -> tuple[float, float]:
        """The leaves' range, less a few outlying rows that would leave all other cards one colour."""
        leaves = self.tree.is_leaf
        ends = np.quantile(self.amounts[leaves], (0.005, 0.995), weights=self.tree.rows[leaves], method="inverted_cdf")
        return float(ends[0]), float(ends[1])

    @property
    def ramp_labels(self) -> tuple[str, str, str]:
        """What the ramp measures, and its two ends."""
        low, high = self.ramp_range
        schema = self.tree.schema
        if self.rate_of is not None:
            return f"{schema.target.title}: rate of {schema.classes[self.rate_of]}", percent(low), percent(high)
        digits = next((n for n in range(3, 12) if rounded_number(low, n) != rounded_number(high, n)), 3)
        return f"Mean {schema.target.title}", schema.target.amount(low, digits), schema.target.amount(high, digits)

    @cached_property
    def bar_range(self) -> tuple[float, float]:
        """The values at the two ends of a numeric target's bar."""
        spread = float(np.sqrt(max(self.tree.variance[0], 0.0))) or 1.0
        return self.ramp_range[0] - spread / 2, self.ramp_range[1] + spread / 2

    @cached_property
    def places(self) -> Indices:
        """Each node's place in `palette`."""
        if self.by_class:
            return self.tree.prediction.astype(np.int32)
        low, high = self.ramp_range
        along = (self.amounts - low) / (high - low) if high > low else np.full(self.tree.n_nodes, 0.5)
        return np.rint(along.clip(0, 1) * (_SHADES - 1)).astype(np.int32)

    def colour(self, node: int) -> str:
        return self.palette[int(self.places[node])]

    def fill(self, node: int, is_last: bool) -> str:
        """The last card of a branch is tinted, and more so the purer it is. On a ramp, every card is."""
        tree, most = self.tree, 0.34 if self.theme.dark else 0.26
        if not self.by_class:
            return tint(self.colour(node), 1.3 * most if is_last else most / 2, self.theme)
        if not is_last:
            return self.theme.surface
        purity = float(own_values(tree)[node, self.places[node]])
        return tint(self.colour(node), round(most * (0.3 + 0.7 * purity**2), 2), self.theme)

    def branch(self, node: int) -> str:
        """Greyed a little, so that a thin branch in a pale colour still shows."""
        return mix(mix(self.theme.background, self.colour(node), 0.6 if self.by_class else 0.8), self.theme.muted, 0.12)
