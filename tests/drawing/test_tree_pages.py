"""Whatever the tree and its names, nothing on a page collides, spills or shrinks below 9 pt."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import TextPath

from engine.base.errors import CoppiceError
from engine.drawing.marks import Label
from engine.drawing.options import TreeOptions
from engine.drawing.slide.elements import Panel, Stroke
from engine.drawing.slide.page import compose_slide
from engine.drawing.style import font_families
from engine.drawing.tree.cards import CardCache, CardRole, CardStyle
from engine.drawing.tree.folding import subtree
from engine.drawing.tree.layout import Direction, Part, lay_out
from engine.drawing.tree.pages import compose_cards
from engine.drawing.tree.scene import Scene
from tests.random_trees import WORDS, chain, random_tree

SLACK = 0.05


@cache
def ink(text, bold):
    """Left, top, right and bottom at size 1, by matplotlib's own typesetting and not by Coppice's measures."""
    face = FontProperties(family=list(font_families()), weight="bold" if bold else "normal", size=100)
    path = TextPath((0, 0), text.replace("$", r"\$"), prop=face)
    points = np.asarray(path.vertices)[path.codes != path.CLOSEPOLY] / 100
    return np.array([points[:, 0].min(), -points[:, 1].max(), points[:, 0].max(), -points[:, 1].min()])


def inks(marks):
    labels = [mark for mark in marks if isinstance(mark, Label)]
    boxes = [ink(it.text, it.bold) * it.size + [it.x, it.baseline] * 2 for it in labels]
    return np.reshape(boxes, (-1, 4)), labels


def corners(layout):
    return np.hstack([layout.boxes[:, :2], layout.boxes[:, :2] + layout.boxes[:, 2:]])


def placed(boxes, at):
    return boxes * at.scale + [at.x, at.y] * 2


def n_overlaps(boxes, slack=SLACK):
    depth = np.minimum(boxes[:, None, 2:], boxes[None, :, 2:]) - np.maximum(boxes[:, None, :2], boxes[None, :, :2])
    return int(np.triu((depth > slack).all(axis=2), 1).sum())


def inside(boxes, frame):
    return bool((boxes[:, :2] >= frame[:2] - SLACK).all() and (boxes[:, 2:] <= frame[2:] + SLACK).all())


def check_page(page):
    things = []
    for block, at in page.blocks:
        boxes, labels = inks(block.marks)
        assert all(label.size * at.scale >= 9 for label in labels)
        things.append(placed(boxes, at))
    for piece in page.pieces:
        scene, cards = Scene(piece.layout, page.colouring, piece.continued), corners(piece.layout)
        for item, card in enumerate(cards):
            boxes, labels = inks(scene.card(item))
            assert inside(boxes, card), [label.text for label in labels]
            assert all(label.size * piece.at.scale >= 9 for label in labels)
            assert not n_overlaps(boxes, slack=1), [label.text for label in labels]
        things.append(placed(cards, piece.at))
    assert inside(np.vstack(things), np.array([0, 0, page.width, page.height]))
    assert not n_overlaps(np.vstack(things))


@pytest.mark.parametrize("seed", range(18))
def test_no_cards_overlap_and_no_text_leaves_its_card_or_the_page(seed):
    rng = np.random.default_rng(seed)
    n_classes = [2, 3, 0, 11, 40, 2][seed % 6]
    tree = random_tree(seed, int(rng.choice([1, 4, 12, 40, 120])), n_classes, longest=int(rng.choice([1, 3, 14])))
    tree = replace(
        tree, notes={int(rng.integers(min(tree.n_nodes, 3))): " ".join(rng.choice(WORDS, rng.integers(1, 60)))}
    )
    options = TreeOptions(
        page=["slide", "a4_portrait", "letter", "natural", "slide"][seed % 5],
        direction=str(rng.choice(["best", "down", "right"])),
        part=str(rng.choice(["whole", "whole", "subtree"])),
        selected=int(rng.integers(tree.n_nodes)),
        continued=seed % 4 == 0 and tree.n_nodes < 60,
        rate_of=1 if seed % 6 == 5 else None,
        title=" ".join(rng.choice(WORDS, 40)) if seed % 7 == 0 else None,
    )
    for page in compose_cards(tree, options):
        check_page(page)


@pytest.mark.parametrize("direction", Direction)
@pytest.mark.parametrize("seed", range(2))
def test_a_layout_is_tidy(seed, direction):
    tree = random_tree(seed, 300, longest=2)
    layout = lay_out(CardCache(tree, CardStyle()), Part(frozenset(subtree(tree, 0))), direction)
    boxes, across = corners(layout), int(direction is Direction.RIGHT)
    centres = (boxes[:, across] + boxes[:, across + 2]) / 2
    assert len(layout) == tree.n_nodes
    assert not n_overlaps(boxes)
    for item, children in enumerate(layout.children):
        if children:
            assert centres[item] == pytest.approx((centres[children[0]] + centres[children[-1]]) / 2)
            assert (np.diff(centres[children]) > 0).all()
            assert (boxes[children, 1 - across] > boxes[item, 3 - across]).all()


@pytest.mark.parametrize("direction", Direction)
@pytest.mark.parametrize("seed", range(6))
def test_a_squeezed_layout_is_narrower_and_its_families_stay_apart(seed, direction):
    tree = random_tree(seed, 60, widths=(2, 2, 3), longest=1)
    card_cache, part, across = (
        CardCache(tree, CardStyle()),
        Part(frozenset(range(45))),
        int(direction is Direction.RIGHT),
    )
    tidy, tight = lay_out(card_cache, part, direction), lay_out(card_cache, part, direction, frame=(1, 1))
    least, most = corners(tight)[:, across + 2].max(), corners(tidy)[:, across + 2].max()
    assert least < most
    layout = lay_out(card_cache, part, direction, frame=((least + most) / 2,) * 2)
    boxes = corners(layout)
    centres = (boxes[:, across] + boxes[:, across + 2]) / 2
    assert boxes[:, across + 2].max() <= (least + most) / 2
    assert not n_overlaps(boxes)
    assert (np.diff(centres)[np.diff(layout.depths) == 0] > 0).all()
    for item, children in enumerate(layout.children):
        assert not children or centres[children[0]] - SLACK <= centres[item] <= centres[children[-1]] + SLACK


def test_a_tree_that_fits_is_drawn_whole_and_larger():
    (page,) = compose_cards(random_tree(0, 5, widths=(2,), longest=1), TreeOptions())
    assert not page.pieces[0].layout.stubs
    assert page.pieces[0].at.scale > 1.2
    assert page.remark == ""


def test_a_folded_tree_says_how_much_is_folded():
    tree = random_tree(1, 400, longest=1)
    (page,) = compose_cards(tree, TreeOptions())
    n_drawn = sum(tree.is_leaf[node] for node in page.pieces[0].layout.part.shown)
    assert f"{tree.n_leaves - n_drawn} of {tree.n_leaves} leaves" in page.remark
    assert page.remark in " ".join(label.text for block, _ in page.blocks for label in inks(block.marks)[1])


def test_the_lighter_branches_of_a_wide_split_fold_into_one_card():
    tree = random_tree(0, 2, widths=(50,), longest=1)
    layout = compose_cards(tree, TreeOptions())[0].pieces[0].layout
    shown = [node for node in layout.part.shown if node]
    hidden = [node for node in tree.children(0) if node not in shown]
    (stub,) = layout.stubs
    assert layout.roles[stub] is CardRole.BRANCHES
    assert layout.cards[stub].heading[0][0].text == f"+{len(hidden)} branches"
    assert layout.cards[stub].counts.sum() == tree.rows[hidden].sum()
    assert tree.rows[shown].min() >= tree.rows[hidden].max()


def test_continued_pages_hold_every_leaf_once():
    tree = random_tree(3, 150, longest=1)
    pages = compose_cards(tree, TreeOptions(continued=True))
    pieces = [piece for page in pages for piece in page.pieces]
    drawn = [node for piece in pieces for node in piece.layout.part.shown if tree.is_leaf[node]]
    assert sorted(drawn) == sorted(tree.leaves)
    for piece in pieces:
        for stub in piece.layout.stubs:
            taking_up = pages[piece.continued[stub] - 1].pieces
            assert piece.layout.nodes[stub] in [other.layout.part.root for other in taking_up]


def test_each_part_draws_its_own_nodes():
    tree = random_tree(2, 30, widths=(2,), longest=1)
    node = int(np.flatnonzero(~tree.is_leaf)[1])

    def drawn(**options):
        return set(compose_cards(tree, TreeOptions(page="natural", **options))[0].pieces[0].layout.part.shown)

    assert drawn() == set(range(tree.n_nodes))
    assert drawn(part="visible", unfolded=frozenset({0, 1, 2})) == {0, 1, 2}
    assert drawn(part="subtree", selected=node) == {it for it in range(tree.n_nodes) if node in tree.lineage(it)}


def test_a_huge_tree_at_natural_size_is_refused():
    with pytest.raises(CoppiceError, match="at most 5,000 cards"):
        compose_cards(random_tree(0, 5200, longest=1), TreeOptions(page="natural"))


def check_slide(slide, tree):
    panels = [it for it in slide.elements if isinstance(it, Panel)]
    frames = np.array([(x, y, x + width, y + height) for x, y, width, height in (panel.box for panel in panels)])
    for panel, frame in zip(panels, frames, strict=True):
        boxes, labels = inks(panel.marks())
        assert inside(boxes, frame + np.array([-1, -2, 1, 2])), panel.text  # accents reach above their line
        assert all(label.size >= 9 for label in labels)
    assert inside(frames, np.array([0, 0, slide.width, slide.height]))
    assert not n_overlaps(frames)
    assert set(slide.boxes) == set(range(tree.n_nodes))
    worded = frames[[bool(panel.lines) for panel in panels]]
    for stroke in (it for it in slide.elements if isinstance(it, Stroke)):
        corners = next(stroke.marks()).path.vertices
        for low, high in zip(np.minimum(corners[:-1], corners[1:]), np.maximum(corners[:-1], corners[1:]), strict=True):
            assert not ((high > worded[:, :2] + SLACK) & (low < worded[:, 2:] - SLACK)).all(axis=1).any(), stroke.name
    for leaf in tree.leaves:
        middles = [panel.box[1] + panel.box[3] / 2 for panel in panels if panel.node == leaf]
        assert len(middles) >= 5 and np.ptp(middles) < SLACK


def random_slide(seed):
    rng = np.random.default_rng(seed)
    n_classes, widths = [2, 3, 0, 2, 7][seed % 5], [(2,), (2, 2, 2, 3, 5)][seed % 2]
    tree = random_tree(seed, int(rng.choice([1, 3, 7, 15, 23, 35])), n_classes, widths, int(rng.choice([1, 1, 2, 5])))
    tree = chain(10) if seed % 10 == 8 else tree

    def words(most):
        return " ".join(rng.choice(WORDS, rng.integers(1, most)))

    tree = replace(
        tree,
        focus=1 if seed % 5 in (0, 3) or seed % 10 == 1 else None,
        notes={int(rng.integers(tree.n_nodes)): words(12)} if seed % 3 == 0 else {},
        names={tree.trail(rng.choice(tree.leaves)): words(8)} if seed % 4 == 0 else {},
    )
    options = TreeOptions(
        page=["slide", "slide", "a4", "letter_portrait"][seed % 4],
        title=words(40) if seed % 7 == 0 else None,
        unit=words(3) if seed % 6 == 0 else "",
        warnings=(words(30),) * (seed % 8 == 0),
    )
    return tree, compose_slide(tree, options)


def test_nothing_on_a_slide_collides_and_its_leaves_line_up_with_their_figures():
    drawn = [(slide, tree) for tree, slide in map(random_slide, range(30)) if slide]
    for slide, tree in drawn:
        check_slide(slide, tree)
    kinds = {(slide.arrangement.indented, bool(slide.arrangement.keyed)) for slide, _ in drawn}
    assert len(drawn) >= 15 and len(kinds) == 4
