"""A tree on pages: one that it is folded to fit, and on request further ones for what was folded."""

from __future__ import annotations

from collections import deque
from collections.abc import Set
from dataclasses import dataclass, field

from matplotlib.figure import Figure

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import count
from engine.drawing.colours import Theme
from engine.drawing.marks import Drawing, Label, Placement
from engine.drawing.options import TreeOptions
from engine.drawing.style import new_figure
from engine.drawing.tree import title_and_legend
from engine.drawing.tree.cards import CardStyle, page_link
from engine.drawing.tree.colouring import Colouring
from engine.drawing.tree.fitting import CARD_WIDTHS, Fitter, Viewport, filling
from engine.drawing.tree.folding import subtree
from engine.drawing.tree.layout import Direction, Layout, Part, lay_out
from engine.drawing.tree.scene import Scene
from engine.drawing.tree.summary import strongest_predictors
from engine.drawing.tree.title_and_legend import Block
from engine.model.conditions import describe_path
from engine.model.describing import member_note
from engine.model.tree import Tree

MOST_PAGES = 99
MOST_NATURAL_CARDS = 5000
_MARGIN_X, _MARGIN_TOP, _MARGIN_BOTTOM = 28.0, 20.0, 14.0
_AIR = 10.0
_MOST_SCALE = 2.0
_NARROWEST_PAGE = 480.0
_NARROWEST_CAPTION = 260.0
_CAPTION_ROOM = 56.0
_PIECE_GAP = 26.0


@dataclass(eq=False)
class Piece:
    """A tree or a subtree, in its place on a page."""

    layout: Layout
    at: Placement
    continued: dict[int, int] = field(default_factory=dict)
    """By stub, the number of the page that takes it up."""


@dataclass(eq=False)
class PicturePage:
    width: float
    height: float
    colouring: Colouring
    pieces: list[Piece] = field(default_factory=list)
    blocks: list[tuple[Block, Placement]] = field(default_factory=list)
    remark: str = ""
    """What had to be folded, if anything."""

    def figure(self) -> Figure:
        figure = new_figure((self.width / 72, self.height / 72), self.colouring.theme)
        figure.set_layout_engine(None)
        for block, at in self.blocks:
            figure.add_artist(Drawing(block.marks, at))
        for piece in self.pieces:
            figure.add_artist(Drawing(list(Scene(piece.layout, self.colouring, piece.continued).marks()), piece.at))
        return figure


def default_title(tree: Tree, options: TreeOptions) -> str:
    if ensemble := options.ensemble:
        which, target = ensemble.member_title(ensemble.members.index(tree)), ensemble.schema.target.title
        return f"{which} of an ensemble of {len(ensemble.members):,} that predicts {target}"
    return f"What predicts {tree.schema.target.title}"


def default_subtitle(tree: Tree, options: TreeOptions) -> str:
    root = options.root
    size = f"{count(tree.rows[root], 'row')} in {count(int(tree.leaves_below[root]), 'leaf', 'leaves')}."
    if options.ensemble:
        return f"{size} {member_note(options.ensemble)}"
    return f"{strongest_predictors(tree, None if root else options.validation)} {size}".strip()


def compose_cards(tree: Tree, options: TreeOptions, progress: Progress | None = None) -> list[PicturePage]:
    return _Composer(tree, options, progress or Progress()).pages()


class _Composer:
    def __init__(self, tree: Tree, options: TreeOptions, progress: Progress) -> None:
        self.tree, self.options, self.progress = tree, options, progress
        self.theme: Theme = options.theme
        self.colouring = Colouring(tree, self.theme, options.colours, options.rate_of)
        self.continues = options.continued and options.page_size is not None
        self.fitter = Fitter(tree, CardStyle(rate_of=options.rate_of, shows=options.card, page_links=self.continues))
        self.root = options.root
        self.within: Set[int] | None = options.unfolded if options.part == "visible" else None
        self.directions = tuple(Direction) if options.direction == "best" else (Direction(options.direction),)
        self.title = default_title(tree, options) if options.title is None else options.title

    def pages(self) -> list[PicturePage]:
        if self.options.page_size is None:
            return [self._natural_page()]
        pages = [self._fitted_page(*self.options.page_size)]
        if self.continues:
            self._continue(pages)
        first = pages[0]
        first.remark = _remark(self._n_folded(pages), int(self.tree.leaves_below[self.root]), len(pages))
        self._add_footnote(first)
        return pages

    def _natural_page(self) -> PicturePage:
        part = Part(frozenset(self.within or subtree(self.tree, self.root)), self.root)
        if len(part.shown) > MOST_NATURAL_CARDS:
            raise CoppiceError(
                f"At natural size a picture holds at most {MOST_NATURAL_CARDS:,} cards, and this one would have "
                f"{len(part.shown):,}. Choose a page, or export a part of the tree."
            )
        layouts = [lay_out(self.fitter.card_cache(CARD_WIDTHS[way][1]), part, way) for way in self.directions]
        layout = min(layouts, key=lambda layout: max(layout.width, 1.6 * layout.height))
        layout, _ = filling(layout, Viewport(1.06 * layout.width, 1.06 * layout.height))
        page = PicturePage(max(layout.width + 2 * _MARGIN_X, _NARROWEST_PAGE), 0.0, self.colouring)
        top = self._add_heading(page, self._subtitle())
        page.height = top + layout.height + self._foot_height(page)
        page.pieces.append(Piece(layout, Placement((page.width - layout.width) / 2, top)))
        self._add_footnote(page)
        return page

    def _fitted_page(self, width: float, height: float) -> PicturePage:
        page = PicturePage(width, height, self.colouring)
        top = self._add_heading(page, self._subtitle())
        viewport = Viewport(width - 2 * _MARGIN_X, height - top - self._foot_height(page), _MOST_SCALE)
        start = Part(frozenset({self.root}), self.root)
        layout, scale = filling(self.fitter.fit(viewport, start, self.directions, self.within, self.progress), viewport)
        spare_x, spare_y = viewport.width - layout.width * scale, viewport.height - layout.height * scale
        page.pieces.append(Piece(layout, Placement(_MARGIN_X + spare_x / 2, top + spare_y / 2, scale)))
        return page

    def _subtitle(self) -> str:
        tree, root = self.tree, self.root
        text = default_subtitle(tree, self.options) if self.options.subtitle is None else self.options.subtitle
        where = f"Where {describe_path(tree, root, 4)}." if root else ""
        return " ".join(filter(None, [where, text, self.options.score if self.options.scored else ""]))

    def _add_heading(self, page: PicturePage, subtitle: str) -> float:
        """The legend goes beside the title if it can, and otherwise under it. Returns where the tree may start."""
        width = page.width - 2 * _MARGIN_X
        heading = title_and_legend.heading(self.title, subtitle, width, self.theme)
        page.blocks.append((heading, Placement(_MARGIN_X, _MARGIN_TOP)))
        bottom = _MARGIN_TOP + heading.height
        if self.options.legend:
            legend = title_and_legend.legend(self.colouring, width)
            if legend.height < 20 and heading.first_width + 3 * _AIR + legend.width <= width:
                at = Placement(_MARGIN_X + width - legend.width, _MARGIN_TOP + 8)
            else:
                at = Placement(_MARGIN_X, bottom + _AIR / 2)
            page.blocks.append((legend, at))
            bottom = max(bottom, at.y + legend.height + _AIR / 3)
        return bottom + _AIR if bottom > _MARGIN_TOP else bottom

    def _footnote(self, page: PicturePage, remark: str) -> Block:
        block = Block()
        key = title_and_legend.card_key(self.colouring, self.options.card) if self.options.legend else ""
        width = page.width - 2 * _MARGIN_X
        block.write(" ".join(filter(None, [key, *self.options.caveats, remark])), width, self.theme.muted, most_lines=8)
        block.write(" ".join(self.options.warnings), width, self.theme.text, bold=True, most_lines=8)
        return block

    def _foot_height(self, page: PicturePage) -> float:
        longest_remark = _remark(self.tree.n_leaves * 10, self.tree.n_leaves * 11, 1 + self.continues * MOST_PAGES)
        return _AIR + self._footnote(page, longest_remark if self.options.page_size else "").height + _MARGIN_BOTTOM

    def _add_footnote(self, page: PicturePage) -> None:
        block = self._footnote(page, page.remark)
        page.blocks.append((block, Placement(_MARGIN_X, page.height - _MARGIN_BOTTOM - block.height)))

    def _n_folded(self, pages: list[PicturePage]) -> int:
        """The leaves on no page, or 0 if every node that was asked for is drawn."""
        drawn = set().union(*(piece.layout.part.shown for page in pages for piece in page.pieces))
        if self.within is not None and self.within <= drawn:
            return 0
        return int(self.tree.leaves_below[self.root] - self.tree.is_leaf[list(drawn)].sum())

    def _continue(self, pages: list[PicturePage]) -> None:
        """Take up the stubs in turn. Small subtrees share a page, in rows."""
        waiting = deque((pages[0].pieces[0], stub, 1) for stub in pages[0].pieces[0].layout.stubs)
        blank = PicturePage(pages[0].width, pages[0].height, self.colouring)
        top = self._add_heading(blank, "")
        right, bottom = blank.width - _MARGIN_X, blank.height - _MARGIN_BOTTOM - 2 * _AIR
        viewport = Viewport(right - _MARGIN_X, bottom - top - _CAPTION_ROOM)
        x = y = row_bottom = bottom
        while waiting:
            source, stub, source_page = waiting.popleft()
            self.progress.update(len(pages) / (len(pages) + len(waiting) + 1))
            layout = self._rest_of(source.layout, stub, viewport)
            if len(layout.part.shown) == 1:
                continue
            caption = self._caption(layout, source_page, viewport.width)
            width, height = max(layout.width, caption.width), caption.height + _AIR / 2 + layout.height
            if x + width > right:
                x, y = _MARGIN_X, row_bottom + _PIECE_GAP
            if y + height > bottom:
                if len(pages) == MOST_PAGES:
                    return
                pages.append(self._numbered(blank, len(pages) + 1))
                x, y, row_bottom = _MARGIN_X, top, top
            piece = Piece(layout, Placement(x, y + height - layout.height))
            pages[-1].pieces.append(piece)
            pages[-1].blocks.append((caption, Placement(x, y)))
            source.continued[stub] = len(pages)
            waiting.extend((piece, stub, len(pages)) for stub in layout.stubs)
            x, row_bottom = x + width + _PIECE_GAP, max(row_bottom, y + height)

    def _rest_of(self, source: Layout, stub: int, viewport: Viewport) -> Layout:
        node = source.nodes[stub]
        drawn = {child for child in source.part.shown if self.tree.parent[child] == node}
        start = Part(frozenset({node}), node, drawn | (source.part.elsewhere if node == source.part.root else set()))
        return self.fitter.fit(viewport, start, self.directions, self.within, self.progress)

    def _caption(self, layout: Layout, source_page: int, widest: float) -> Block:
        block = Block()
        block.marks.append(Label(f"From {page_link(source_page)}", 0, 9, self.theme.accent, link=f"#{source_page}"))
        block.height, width = 12.0, min(max(layout.width, _NARROWEST_CAPTION), widest)
        block.write(describe_path(self.tree, layout.part.root, 3), width, self.theme.muted, most_lines=3)
        return block

    def _numbered(self, blank: PicturePage, number: int) -> PicturePage:
        block = Block()
        block.write(str(number), blank.width, self.theme.muted)
        at = Placement(blank.width - _MARGIN_X - block.width, blank.height - _MARGIN_BOTTOM - block.height)
        return PicturePage(blank.width, blank.height, self.colouring, blocks=[*blank.blocks, (block, at)])


def _remark(n_folded: int, n_leaves: int, n_pages: int) -> str:
    continued = f"Continued on {count(n_pages - 1, 'more page')}. " if n_pages > 1 else ""
    amount = f"{n_folded:,} of {n_leaves:,}" if n_folded < n_leaves else f"all {n_leaves:,}"
    return (continued + (f"Folded to fit: the + labels stand for {amount} leaves." if n_folded else "")).strip()
