"""What can be chosen about an exported picture."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from engine.base.specs import setting
from engine.drawing.colours import DARK, LIGHT, Theme
from engine.evaluate.validation import Validation
from engine.model.ensemble import Ensemble

DEFAULT_DPI = 200
_PAGES = {
    "slide": ("16:9 slide", (960.0, 540.0)),
    "a4": ("A4, landscape", (841.89, 595.28)),
    "a4_portrait": ("A4, portrait", (595.28, 841.89)),
    "letter": ("Letter, landscape", (792.0, 612.0)),
    "letter_portrait": ("Letter, portrait", (612.0, 792.0)),
    "natural": ("Natural size", None),
}


@dataclass(frozen=True)
class PictureOptions:
    page: str = setting(
        "slide",
        "choice",
        "Page",
        "The size of the picture. Natural size is as large as its contents need.",
        options={name: title for name, (title, _) in _PAGES.items()},
    )
    dark: bool = setting(False, "flag", "Dark background", "Light text on a dark page, for a dark presentation.")
    dpi: int = setting(
        DEFAULT_DPI, "integer", "Pixels per inch", "The resolution of a PNG or a copied picture.", low=50, high=1200
    )

    @property
    def page_size(self) -> tuple[float, float] | None:
        """In points."""
        return _PAGES[self.page][1]

    @property
    def theme(self) -> Theme:
        return DARK if self.dark else LIGHT


@dataclass(frozen=True)
class TreeOptions(PictureOptions):
    layout: str = setting(
        "slide",
        "choice",
        "Layout",
        "Segments lines the leaves up with their bars and figures. A tree that does not fit that whole, a part of a "
        "tree, and a member of an ensemble are drawn as cards.",
        options={"slide": "Segments", "cards": "Cards"},
        applies=lambda options: not options.is_member,
    )
    part: str = setting(
        "whole",
        "choice",
        "Show",
        "What to draw. Whatever does not fit on the page at 9 pt is folded, and the picture says so.",
        options={"whole": "Whole tree", "visible": "What is unfolded", "subtree": "From the selected node"},
    )
    direction: str = setting(
        "best",
        "choice",
        "Direction",
        "Which way the tree grows.",
        options={"best": "Whichever shows more", "down": "Top down", "right": "Left to right"},
    )
    card: str = setting(
        "usual",
        "choice",
        "A card shows",
        "The figures under each card's condition.",
        options={
            "usual": "Rate and rows",
            "rate": "Rate alone",
            "range": "Rate, range and lift",
            "classes": "Each class's rows",
        },
    )
    all_rows: bool = setting(
        False,
        "flag",
        "Count the held-out rows too",
        "Show the figures of the whole table. The splits, the predictions and the score stay as they are.",
    )
    legend: bool = setting(True, "flag", "Legend", "Say what the colours and the figures mean.")
    scored: bool = setting(
        False,
        "flag",
        "Say how accurate it is",
        "Add the tree's score, and the rows that it was measured on, under the title.",
        applies=lambda options: bool(options.score),
    )
    continued: bool = setting(
        False,
        "flag",
        "Continue on more pages (PDF)",
        "Draw the folded branches on further pages, each linked from the place where it was folded.",
        applies=lambda options: options.page != "natural",
    )
    title: str | None = None
    """None for the usual one; empty for none."""
    subtitle: str | None = None
    """Likewise."""
    unit: str = ""
    """The word for the rows, such as "loans"."""
    cases: str = ""
    """The words for the rows of the class of interest, such as "those who left"."""
    caveats: tuple[str, ...] = ()
    """Sentences for the footnote, on weights, filters and a holdout."""
    warnings: tuple[str, ...] = ()
    validation: Validation | None = None
    ensemble: Ensemble | None = None
    """The one that the tree is a member of."""
    score: str = ""
    """The sentence that `scored` adds."""
    colours: Mapping[str, str] = field(default_factory=dict)
    rate_of: int | None = None
    unfolded: frozenset[int] = frozenset({0})
    """The nodes of the part "visible"."""
    selected: int = 0
    """The root of the part "subtree"."""

    @property
    def is_member(self) -> bool:
        """Whether the tree is one of an ensemble, and so no finding of its own."""
        return self.ensemble is not None

    @property
    def wants_slide(self) -> bool:
        return self.layout == "slide" and self.part == "whole" and not self.is_member

    @property
    def root(self) -> int:
        return self.selected if self.part == "subtree" else 0
