from itertools import product

import numpy as np
import pytest
from matplotlib.colors import to_rgb

from engine.drawing.colours import DARK, LIGHT, class_colours, legible, tint
from engine.drawing.marks import Placement, raster
from engine.drawing.tree.cards import CardCache, CardStyle
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.layout import Direction, Part, lay_out
from engine.drawing.tree.scene import Scene
from tests.random_trees import random_tree


def contrast(*colours):
    """As the Web Content Accessibility Guidelines define it."""
    rgb = np.array([to_rgb(colour) for colour in colours])
    light = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4) @ (0.2126, 0.7152, 0.0722) + 0.05
    return light.max() / light.min()


def scene():
    tree = random_tree(0, 9, widths=(2,), longest=1)
    layout = lay_out(CardCache(tree, CardStyle()), Part(frozenset(range(tree.n_nodes))), Direction.DOWN)
    return Scene(layout, Colouring(tree, LIGHT))


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_text_can_be_read_on_every_tint(theme):
    for colour in (*class_colours(list(map(str, range(40)))), *theme.ramp, "#000000", "#ffffff"):
        for ink in (theme.text, theme.muted, legible(colour, theme)):
            assert contrast(ink, tint(colour, 0.45, theme)) >= 4.5, (colour, ink)


def test_a_chosen_colour_replaces_only_its_own_class():
    usual = class_colours(["a", "b"])
    assert class_colours(["a", "b"], {"a": "not a colour", "b": "#123456"}) == (usual[0], "#123456")


def test_tiles_join_into_the_same_picture_as_one_canvas():
    drawn = scene()
    branches = [drawn.branch(item) for item in range(1, len(drawn.layout))]
    whole = raster(branches, Placement(), 400, 200, "#ffffff").astype(int)
    for y, x in product(range(0, 200, 20), range(0, 400, 20)):
        tile = raster(branches, Placement(-x, -y), 20, 20, "#ffffff")
        assert np.abs(tile - whole[y : y + 20, x : x + 20]).max() < 8


def test_only_cards_off_a_lit_path_fade():
    drawn = scene()
    plain, lit = (raster(drawn.marks(lit=nodes), Placement(), 900, 300, "#ffffff") for nodes in (set(), {0, 1}))

    def card(pixels, item):
        x, y, width, height = map(int, drawn.layout.box(item))
        return pixels[y + 3 : y + height - 3, x + 3 : x + width - 3]

    assert (card(plain, 1) == card(lit, 1)).all()
    assert card(lit, 2).min() > card(plain, 2).min() + 100
