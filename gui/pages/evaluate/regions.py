"""What the model decides across two columns."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout

from engine.base.progress import Progress
from engine.drawing.charts.regions import draw_regions
from engine.evaluate.regions import Regions, decision_regions, leading_columns
from engine.project.run import Run
from gui.pages.view import NO_DATA, View, add_choice, offer
from gui.session import Session


class RegionsView(View):
    title = "Regions"
    tip = "A map of what the model predicts across two columns, with real rows on top."

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._chosen: tuple[str, ...] = ()
        """The names of the two columns that the user picked."""
        self._shown: tuple[str, ...] = ()
        top = QHBoxLayout()
        self.across = add_choice(top, "Across", "The column along the bottom.")
        self.up = add_choice(top, "Up", "The column up the side.")
        top.addStretch()
        for choice in (self.across, self.up):
            choice.activated.connect(self._choose)
        self.map = self.chart("Decision regions")
        self.body.addLayout(top)
        self.body.addWidget(self.map, 1)
        self.refresh_on(session.colours_changed)

    def show_run(self, run: Run) -> None:
        data, names, chosen = run.data, [column.name for column in run.model.schema.columns], self._chosen
        if data is None or len(names) < 2:
            self.say("Regions need two columns, and this model has one." if data else NO_DATA)
            return

        def work(progress: Progress) -> Regions:
            is_chosen = chosen and all(name in names for name in chosen)
            across, up = [names.index(name) for name in chosen] if is_chosen else leading_columns(run.model)[:2]
            return decision_regions(run.model, data, across, up, progress)

        def show(regions: Regions) -> None:
            for choice, axis in [(self.across, regions.across), (self.up, regions.up)]:
                offer(choice, [column.label or column.name for column in run.model.schema.columns], 0)
                choice.setCurrentIndex(names.index(axis.column.name))
            self._shown = regions.across.column.name, regions.up.column.name
            self.map.show_chart(partial(draw_regions, regions=regions, colours=self.colours(run)))

        self.work_out("Mapping the decisions", work, show)

    def _choose(self) -> None:
        if run := self.session.run:
            across, up = (run.model.schema.columns[choice.currentIndex()].name for choice in (self.across, self.up))
            # Picking the other axis's column swaps the two.
            self._chosen = (across, up) if across != up else self._shown[::-1]
            self.invalidate()
