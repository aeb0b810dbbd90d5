"""A tree's picture, in the layout that suits it."""

from collections.abc import Sequence

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.slide.page import Slide, compose_slide
from engine.drawing.tree.pages import PicturePage, compose_cards
from engine.model.tree import Tree


def compose(tree: Tree, options: TreeOptions, progress: Progress | None = None) -> Sequence[Slide | PicturePage]:
    """The slide if it is wanted and the whole tree fits it, and otherwise cards."""
    slide = compose_slide(tree, options) if options.wants_slide else None
    return [slide] if slide else compose_cards(tree, options, progress)
