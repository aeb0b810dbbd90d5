"""The Tree tab."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QImage, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSplitter,
    QStackedLayout,
    QVBoxLayout,
    QWidget,
)

from engine.base.progress import Progress
from engine.drawing.options import TreeOptions
from engine.drawing.pages import compose
from engine.drawing.tree.layout import Direction
from engine.model.conditions import describe_path
from engine.model.tree import Tree
from engine.project import picturing
from engine.project.nodes import NodeRows
from engine.project.run import Run
from gui.actions import Command
from gui.canvas.explorer import Explorer
from gui.canvas.tree_view import TreeView
from gui.dialogs.picture import clipboard_image, copy_image
from gui.kit import Placeholder, having, plain_tooltip
from gui.pages.page import Page
from gui.pages.tree import memory
from gui.pages.tree.colours import ColourMenu, Legend
from gui.pages.tree.commands import tree_commands
from gui.pages.tree.export_dialog import TreeDialog
from gui.pages.tree.find import FindField
from gui.pages.tree.headline import Headline, verdict_of
from gui.pages.tree.look import LookMenu
from gui.pages.tree.panel import NodePanel
from gui.pages.tree.size import SizeBar
from gui.pages.tree.steering import Steering
from gui.session import Session
from gui.tabs import Tab

_MOST_CLASSES_BESIDE_THE_TOOLS = 6
_IN_THE_CONTEXT_MENU = (
    "split-node",
    "grow-on",
    "cut-back",
    "note-node",
    "leave-out",
    "",
    "node-rows",
    "unfold-all",
    "export-subtree",
)


class TreePage(Page):
    tab = Tab.TREE
    title = "Tree"

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._shown_run: Run | None = None
        self._source: Tree | None = None
        """The tree that the explorer's is, or is a recount of."""
        self._recounted: tuple[Tree, Tree] | None = None
        self._wording = session.document.wording
        self._sought: int | None = None
        """The node to bring into view at the next refresh."""
        self._last_export = TreeOptions()
        self.view = TreeView()
        self.explorer = Explorer(self.view, session.jobs)
        self.steering = Steering(session, self)
        self.headline = Headline(session, self.steering)
        self.legend = Legend()
        self.find_field = FindField()
        self.size_bar = SizeBar(session)
        self.panel = NodePanel(session, self.steering)
        self.colour_menu = ColourMenu(session, self)
        self.colour_button = _button("Colour  ", "What colour stands for, and which colour each class has.")
        self.colour_button.setMenu(self.colour_menu)
        self.look_menu = LookMenu(session, self)
        self.look_button = _button("Layout  ", "Segments or cards, what a card shows, and which rows are counted.")
        self.look_button.setMenu(self.look_menu)
        self.turn_button = _button("Turn", "Grow the tree from the top down, or from left to right.")
        self.fit_button = _button("Fit", "Bring all that is unfolded into view.")
        self.export_button = _button(
            "Export…", "Save the tree for PowerPoint or as a picture, or copy it, and word its title."
        )
        self._commands = tree_commands(
            self,
            self.view,
            self.explorer,
            self.steering,
            self.find_field,
            self.panel,
            export=self.export,
            copy_picture=self.copy_picture,
            fold_to_fit=self.fold_to_fit,
            turn=self.turn,
            look=self.look_menu,
            show_rows=self.show_rows,
        )
        self._arrange()
        self._connect()

    def commands(self) -> list[Command]:
        return self._commands

    def refresh(self) -> None:
        run, tree = self.session.run, self.session.shown_tree
        self._stack.setCurrentIndex(int(tree is not None))
        if run is not None and tree is not None:
            self.headline.refresh()
            self.size_bar.refresh()
            self.colour_button.setVisible(tree.schema.classifies)
            options = picturing.picture_options(self.session.document)
            if options.all_rows and not (self._recounted and self._recounted[0] is tree):
                self._recount(run, tree, options)
                return
            self._show_tree(run, self._recounted[1] if options.all_rows and self._recounted else tree, options)
            self._source = tree
            if self._sought is not None and self._sought in (self.session.node, *self.session.lit_path):
                self.explorer.reveal(self._sought)
            self._mark()
            self._fill_in()
        self._shown_run, self._sought = run, None

    def turn(self) -> None:
        down = self.explorer.direction is Direction.DOWN
        self.explorer.restyle(Direction.RIGHT if down else Direction.DOWN, self.explorer.rate_of)

    def fold_to_fit(self) -> None:
        self.session.select_node(0)
        self.explorer.fold_to_fit()

    def show_rows(self) -> None:
        session, run, tree, node = self.session, self.session.run, self.session.shown_tree, self.session.node
        if run is not None and tree is not None:
            show = partial(session.show_rows, title=describe_path(tree, node, 3))
            session.jobs.start("Finding the rows", lambda _: NodeRows.of(run, tree, node).table_positions, show, "rows")

    def export(self, part: str = "whole") -> None:
        if tree := self.session.shown_tree:
            options = replace(self._picture_options(), part=part)
            options = replace(options, title=None, subtitle=None) if part == "subtree" else options
            dialog = TreeDialog(self, self.session, tree, options)
            dialog.exported.connect(self.session.inform)
            dialog.finished.connect(self._remember_export)
            dialog.open()

    def copy_picture(self) -> None:
        session, run, tree = self.session, self.session.run, self.session.shown_tree
        if run is None or tree is None:
            return
        options = self._picture_options()

        def done(image: QImage) -> None:
            copy_image(image)
            session.inform("Copied the picture.")

        def work(progress: Progress) -> QImage:
            first = compose(picturing.drawn_tree(run, tree, options), options, progress)[0]
            return clipboard_image(first.figure(), options.dpi)

        session.jobs.start("Copying the picture", work, done, key="copy")

    def _picture_options(self) -> TreeOptions:
        """The page as it was last chosen, and the tree as it is on screen."""
        self.ensure_fresh()
        run = self.session.run
        is_scored = run is not None and run.validation is not None and run.model is self.session.shown_tree
        return replace(
            picturing.picture_options(self.session.document, self._last_export),
            part="whole",
            score=verdict_of(run) if run and is_scored else "",
            rate_of=self.explorer.rate_of,
            unfolded=frozenset(self.explorer.shown),
            selected=self.session.node,
        )

    def _remember_export(self) -> None:
        if isinstance(dialog := self.sender(), TreeDialog):
            self._last_export = dialog.options

    def _recount(self, run: Run, tree: Tree, options: TreeOptions) -> None:
        def done(recounted: Tree) -> None:
            self._recounted = tree, recounted
            self.invalidate()

        self.view.is_stale, self._source = True, None
        work = partial(picturing.drawn_tree, run, tree, options)
        self.session.jobs.start("Counting all the rows", lambda _: work(), done, key="recount", quiet=True)

    def _follow_wording(self) -> None:
        if self._wording != self.session.document.wording:
            self._wording = self.session.document.wording
            self.invalidate()

    def _show_tree(self, run: Run, tree: Tree, options: TreeOptions) -> None:
        explorer, before, node = self.explorer, self._shown_run, self.session.node
        if explorer.colours != self.session.document.colours:
            explorer.colours = self.session.document.colours
            explorer.recolour()
        slide = options if options.wants_slide else None
        if explorer.tree is tree and before is not None and self._source is not None:
            explorer.set_look(slide, options.card)
            return
        explorer.slide, explorer.card = slide, options.card
        if explorer.tree is None or explorer.tree.schema.target != tree.schema.target:
            explorer.rate_of = None
            self._place_legend(is_long=len(tree.schema.classes) > _MOST_CLASSES_BESIDE_THE_TOOLS)
        if before is None:
            memory.restore(explorer, self.session.document.view.get(memory.KEY), run, tree, node)
        elif (
            before.id == run.id and not options.is_member and (before.sizes is not run.sizes or before.step == run.step)
        ):
            explorer.follow_edit(tree, node)
        else:
            explorer.open(tree, node)
        self.find_field.search(tree)

    def _choose(self, node: int) -> None:
        """Leaving a lit path puts its light out."""
        if self.session.lit_path and node not in self.session.lit_path:
            self.session.light_path(())
        self.session.select_node(node, reveal=False)

    def _take_focus(self, tab: str) -> None:
        """So that the arrow keys move in the tree that was just grown or asked for, unless the user is typing."""
        focused = self.window().focusWidget()
        if tab == self.tab and not (isinstance(focused, QLineEdit) and focused.isModified()):
            QTimer.singleShot(0, self.view, self.view.setFocus)

    def _seek_node(self, node: int) -> None:
        self._sought = node
        self.invalidate()

    def _seek_path(self, nodes: tuple[int, ...]) -> None:
        self._seek_node(nodes[-1] if nodes else self.session.node)

    def _fill_in(self) -> None:
        """The panel and the slider's curve wait for the picture, which their jobs would slow."""
        if not self.view.is_stale and self._source is self.session.shown_tree:
            self.size_bar.score_sizes()
            if not self.panel.isHidden():
                self.panel.refresh()

    def _mark(self) -> None:
        self.view.mark(self.session.node, self.session.lit_path, self.find_field.found)

    def _follow_explorer(self) -> None:
        explorer, run = self.explorer, self.session.run
        assert self.view.scene is not None
        self.legend.show_colouring(self.view.scene.colouring)
        self.legend.setHidden(explorer.shows_slide)
        self.headline.name_rows(not explorer.shows_slide)
        is_too_large = explorer.slide is not None and not explorer.shows_slide
        self.headline.smaller_button.setVisible(is_too_large and self.steering.can_grow_smaller())
        self.turn_button.setHidden(explorer.shows_slide)
        self.colour_menu.for_cards = not explorer.shows_slide
        self.colour_menu.rate_of = explorer.rate_of
        if run is not None:
            self.session.save_view(memory.KEY, memory.state_of(explorer, run))
        self._fill_in()
        self.commands_changed.emit()

    def _forget(self) -> None:
        self._shown_run = self._recounted = None
        self.panel.forget()

    def _show_menu(self, place: QPoint) -> None:
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        commands = {command.id: command for command in self._commands}
        for name in _IN_THE_CONTEXT_MENU:
            if command := commands.get(name):
                menu.addAction(command.title, command.run).setEnabled(command.enabled())
            else:
                menu.addSeparator()
        menu.popup(place)

    def _connect(self) -> None:
        session = self.session
        self.refresh_on(session.run_changed, session.member_changed, session.colours_changed)
        session.node_selected.connect(self._seek_node)
        session.path_lit.connect(self._seek_path)
        session.page_requested.connect(self._take_focus)
        session.changed.connect(self._follow_wording)
        self.look_menu.chosen.connect(self.invalidate)
        session.replaced.connect(self._forget)
        session.theme_changed.connect(self.explorer.recolour)
        self.explorer.changed.connect(self._follow_explorer)
        self.view.node_chosen.connect(self._choose)
        self.view.escaped.connect(lambda: session.light_path(()))
        # Not Qt's standard Delete: on Linux that includes Ctrl+D, and a MacBook's delete key is Backspace.
        for key in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            QShortcut(QKeySequence(key), self.view, self.steering.cut_back).setContext(
                Qt.ShortcutContext.WidgetShortcut
            )
        self.view.menu_wanted.connect(self._show_menu)
        self.find_field.found_changed.connect(self._mark)
        self.find_field.node_chosen.connect(self._choose)
        self.find_field.dismissed.connect(self.view.setFocus)
        self.colour_menu.rate_chosen.connect(lambda rate_of: self.explorer.restyle(self.explorer.direction, rate_of))
        self.panel.rows_wanted.connect(self.show_rows)
        self.turn_button.clicked.connect(self.turn)
        self.fit_button.clicked.connect(lambda: self.view.fit())
        self.export_button.clicked.connect(lambda: self.export())

    def _place_legend(self, is_long: bool) -> None:
        """The tools go beside the legend, or beside the headline if the legend needs the whole width."""
        for widget in (self.headline, self._tools, self.legend):
            self._top.removeWidget(widget)
        self._top.addWidget(self.headline, 0, 0, 1, 1 if is_long else 2)
        self._top.addWidget(self._tools, 0 if is_long else 1, 1, Qt.AlignmentFlag.AlignTop)
        self._top.addWidget(self.legend, 1, 0, 1, 2 if is_long else 1)

    def _arrange(self) -> None:
        self._top = having(QGridLayout(), spacing=6)
        self._top.setContentsMargins(12, 8, 10, 0)
        self._top.setColumnStretch(0, 1)
        self._tools = QWidget()
        tools = having(QHBoxLayout(self._tools), spacing=6)
        tools.setContentsMargins(0, 0, 0, 0)
        tools.addWidget(self.look_button)
        tools.addWidget(self.colour_button)
        tools.addWidget(self.find_field)
        self._place_legend(is_long=False)
        bottom = having(QHBoxLayout(), spacing=6)
        bottom.setContentsMargins(12, 2, 10, 8)
        bottom.addWidget(self.size_bar, 1000)
        bottom.addStretch(1)
        for button in (self.turn_button, self.fit_button, self.export_button):
            bottom.addWidget(button)
        picture = QWidget()
        column = having(QVBoxLayout(picture), spacing=0)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self._top)
        column.addWidget(self.view, 1)
        column.addLayout(bottom)
        splitter = QSplitter(childrenCollapsible=False)
        splitter.addWidget(picture)
        splitter.addWidget(self.panel)
        splitter.setStretchFactor(0, 1)
        splitter.setSizes([1, 21 * self.fontMetrics().height()])
        self._stack = QStackedLayout(self)
        self._stack.addWidget(Placeholder("Choose the column to explain, and press Grow."))
        self._stack.addWidget(splitter)


def _button(title: str, help: str) -> QPushButton:
    button = QPushButton(title, autoDefault=False)
    button.setToolTip(plain_tooltip(help))
    return button
