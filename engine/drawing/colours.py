"""Themes, and the colours of classes and amounts. A colour is "#rrggbb"."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np
from matplotlib.colors import is_color_like, to_hex, to_rgb


@dataclass(frozen=True)
class Theme:
    dark: bool
    background: str
    surface: str
    """Of a card."""
    text: str
    muted: str
    """Secondary text."""
    line: str
    """Axes, outlines and branches."""
    grid: str
    accent: str
    ramp: tuple[str, ...]
    """From a low amount to a high one."""

    def shade(self, amount: float) -> str:
        """The ramp's colour for an amount from 0 to 1."""
        place = min(max(amount, 0.0), 1.0) * (len(self.ramp) - 1)
        below = min(int(place), len(self.ramp) - 2)
        return mix(self.ramp[below], self.ramp[below + 1], place - below)


LIGHT = Theme(
    dark=False,
    background="#ffffff",
    surface="#ffffff",
    text="#1b2430",
    muted="#525d6b",
    line="#b9c1cb",
    grid="#e7eaee",
    accent="#1a66c2",
    ramp=("#f3e3a0", "#8fd0a8", "#35a3b8", "#2466ac", "#283583"),
)
DARK = Theme(
    dark=True,
    background="#1b1e23",
    surface="#272b32",
    text="#f0f2f5",
    muted="#b9c1cc",
    line="#59626e",
    grid="#363c45",
    accent="#74b2ff",
    ramp=("#4a4f9e", "#2f7cc0", "#35a9b8", "#8fd0a8", "#f3e3a0"),
)

# The hues of Okabe and Ito's colour-blind-safe set, with its yellow darkened to show on white.
_FIRST_COLOURS = ("#1f78b8", "#e8900c", "#009e73", "#cc79a7", "#6cc0ee", "#c8480a", "#dfd03a")
_MOST_COLOURS = 120
_DEEPEST_TINT = 14
"""In lightness, from 0 to 100."""
# Linear RGB as seen without green cones (Viénot, Brettel and Mollon, 1999).
_DEUTERANOPIA = np.array([[0.293, 0.707, 0.0], [0.293, 0.707, 0.0], [-0.022, 0.022, 1.0]])


def class_colours(classes: Sequence[str], overrides: Mapping[str, str] | None = None) -> tuple[str, ...]:
    """One colour per class, the same in both themes. `overrides` is by class label."""
    palette = _FIRST_COLOURS if len(classes) <= len(_FIRST_COLOURS) else _long_palette()
    chosen = {label: to_hex(colour) for label, colour in (overrides or {}).items() if is_color_like(colour)}
    return tuple(chosen.get(label, palette[place % len(palette)]) for place, label in enumerate(classes))


@lru_cache(4096)
def mix(base: str, other: str, amount: float) -> str:
    """`base` with `amount` of `other` stirred in."""
    red, green, blue = (a + (b - a) * amount for a, b in zip(to_rgb(base), to_rgb(other), strict=True))
    return to_hex((red, green, blue))


def ink_on(colour: str) -> str:
    """The text colour that reads best on a fill."""
    return LIGHT.text if _lightness(colour) > 55 else "#ffffff"


@lru_cache(1024)
def legible(colour: str, theme: Theme) -> str:
    """The colour, darkened or lightened until small text in it can be read on a card."""
    while _lightness(colour) < 76 if theme.dark else _lightness(colour) > 38:
        colour = mix(colour, "#ffffff" if theme.dark else "#000000", 0.06)
    return colour


@lru_cache(4096)
def tint(colour: str, amount: float, theme: Theme) -> str:
    """A card's fill with up to `amount` of the colour: less, where its text would otherwise be hard to read."""
    while abs(_lightness(fill := mix(theme.surface, colour, amount)) - _lightness(theme.surface)) > _DEEPEST_TINT:
        amount *= 0.9
    return fill


def _lightness(colour: str) -> float:
    return float(_lab(np.array([to_rgb(colour)]) ** 2.2)[0, 0])


@lru_cache(1)
def _long_palette() -> tuple[str, ...]:
    """Each further colour is the one farthest from all before it, with and without green cones."""
    colours = np.array([*map(to_rgb, _FIRST_COLOURS), *product(np.linspace(0.1, 0.95, 12), repeat=3)])
    seen, seen_without_green = _lab(colours**2.2), _lab(colours**2.2 @ _DEUTERANOPIA.T)
    suits_both_themes = (seen[:, 0] > 33) & (seen[:, 0] < 84) & (np.hypot(seen[:, 1], seen[:, 2]) < 68)
    room = np.where(suits_both_themes, np.inf, 0.0)
    picks: list[int] = []
    for place in range(_MOST_COLOURS):
        picks.append(place if place < len(_FIRST_COLOURS) else int(room.argmax()))
        usual, colour_blind = (np.linalg.norm(lab - lab[picks[-1]], axis=1) for lab in (seen, seen_without_green))
        room = np.minimum(room, 0.4 * usual + 0.6 * colour_blind)
    return tuple(to_hex(colours[pick]) for pick in picks)


def _lab(linear_rgb: np.ndarray) -> np.ndarray:
    """CIELAB, in which distance is roughly how different two colours look."""
    to_white_relative_xyz = np.array([[0.434, 0.376, 0.190], [0.213, 0.715, 0.072], [0.018, 0.109, 0.873]])
    x, y, z = np.cbrt(np.maximum(linear_rgb @ to_white_relative_xyz.T, 0.003)).T
    return np.column_stack([116 * y - 16, 500 * (x - y), 200 * (y - z)])
