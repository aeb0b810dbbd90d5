"""Everything that a project holds, as one immutable value."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from engine.base.files import Guard
from engine.evaluate.segments.choices import SegmentChoices
from engine.prepare.plan import Plan
from engine.project.origins import Home
from engine.project.run import Run
from engine.reading.table import Table


@dataclass(frozen=True, eq=False)
class Document:
    table: Table | None = None
    """None in a project that was saved without its data."""
    plan: Plan | None = None
    runs: tuple[Run, ...] = ()
    current: str | None = None
    """The id of the run on show."""
    colours: Mapping[str, str] = field(default_factory=dict)
    """The class colours that the user chose: "#rrggbb" by class label."""
    segments: SegmentChoices = field(default_factory=SegmentChoices)
    wording: Mapping[str, str] = field(default_factory=dict)
    """The user's own titles and words for pictures, under the keys that `picturing` gives them."""
    view: Mapping[str, Any] = field(default_factory=dict)
    """JSON values in which pages keep what was on screen."""
    labels: Mapping[str, pd.Series] = field(default_factory=dict)
    """By run id, for a model trained from Python: each class as the caller's target held it, in its dtype."""
    home: Home = field(default_factory=Home, compare=False)
    other_sources: tuple[Path, ...] = ()
    """Files that the rows came from, besides the table's own: for a DataFrame, those that were read to make it."""
    source_stamps: tuple[str, ...] = ()
    """How a copy without the data, which holds no paths, knows the files that it came from."""

    @property
    def is_empty(self) -> bool:
        return self.table is None and not self.runs

    @property
    def run(self) -> Run | None:
        return next((run for run in self.runs if run.id == self.current), None)

    @property
    def sources(self) -> tuple[Path, ...]:
        own = (self.table.path,) if self.table and self.table.path else ()
        return (*own, *self.other_sources)

    @property
    def guard(self) -> Guard:
        """For every write that is made on the project's behalf."""
        home = self.home
        tests = {Path(name) for run in self.runs if (name := run.recipe.validation.test_file)}
        return (
            Guard(kept_stamps=self.source_stamps, expected={home.path: home.stamp} if home.path else {})
            .keeping(place for source in self.sources for place in home.places_of(source))
            .keeping((place for test in tests for place in home.places_of(test)), "is the project's test file")
        )

    def adding(self, run: Run) -> Document:
        """A title that is taken gets a number."""
        taken = {other.title for other in self.runs}
        if run.title in taken:
            run = replace(run, title=next(title for n in count(2) if (title := f"{run.title} {n}") not in taken))
        return replace(self, runs=(*self.runs, run), current=run.id)

    def updating(self, run: Run) -> Document:
        """With `run` in the place of the one that has its id."""
        return replace(self, runs=tuple(run if other.id == run.id else other for other in self.runs))

    def removing(self, run: Run) -> Document:
        runs = tuple(other for other in self.runs if other.id != run.id)
        current = self.current if self.current != run.id else runs[-1].id if runs else None
        return replace(self, runs=runs, current=current)
