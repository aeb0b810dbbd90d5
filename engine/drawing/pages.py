"""A tree's picture, in the layout that suits it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.slide.finding import Finding
from engine.drawing.slide.page import Slide, compose_slide
from engine.drawing.tree.pages import PicturePage, compose_cards, default_subtitle, default_title
from engine.model.tree import Tree


class UsualWording(NamedTuple):
    """What a picture says where the user has typed nothing."""

    is_slide: bool
    title: str
    subtitle: str
    cases: str


def usual_wording(tree: Tree, options: TreeOptions) -> UsualWording:
    if options.wants_slide and (slide := compose_slide(tree, options)):
        cases = Finding(tree, replace(options, cases="")).cases
        return UsualWording(True, slide.finding.title, slide.finding.subtitle, cases)
    return UsualWording(False, default_title(tree, options), default_subtitle(tree, options), "")


def compose(tree: Tree, options: TreeOptions, progress: Progress | None = None) -> Sequence[Slide | PicturePage]:
    """The slide if it is wanted and the whole tree fits it, and otherwise cards."""
    slide = compose_slide(tree, options) if options.wants_slide else None
    return [slide] if slide else compose_cards(tree, options, progress)
