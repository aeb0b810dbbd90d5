"""A run is an entry in the Models list: a model, how it was grown, and a score that is truly its own."""

from __future__ import annotations

import uuid
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from engine.base.cache import Cache
from engine.base.errors import CoppiceError
from engine.base.views import Floats, Indices, Longs
from engine.data.dataset import Dataset
from engine.data.profile import Profile, thinned
from engine.data.sample import class_totals, sample_for
from engine.evaluate.folds import SeparateTable
from engine.evaluate.validation import Validation
from engine.learn.settings import Settings
from engine.model.ensemble import Predictor
from engine.model.pruning_path import PruningPath
from engine.model.tree import Tree
from engine.prepare.plan import Plan
from engine.project.recipe import Recipe

_OF_THE_ROWS = ("data", "table_rows", "train_rows", "held_out", "separate", "seen_rows")


class Refreshed(NamedTuple):
    """About a tree whose splits were chosen on earlier rows, and only counted on its own."""

    by_hand: bool
    """Whether they were edited."""
    may_repeat: bool
    """Whether those rows were gone, so that it could not be told which of its own are the same."""


@dataclass(frozen=True, eq=False, kw_only=True)
class Run:
    id: str = field(default_factory=lambda: uuid.uuid4().hex)
    title: str
    recipe: Recipe = field(default_factory=Recipe)
    """What the user asked for."""
    settings: Settings
    """What that came to, with every default as it was at the time."""
    model: Predictor
    sizes: PruningPath | None = None
    step: int = 0
    """The place of `model` among `sizes`."""
    remarks: tuple[str, ...] = ()
    edited: bool = False
    """With these rows in view."""
    refreshed: Refreshed | None = None
    threshold: float | None = None
    """The probability above which the second of two classes is predicted, if the user set it."""
    picked: tuple[str, ...] = ()
    """ "rule" or "model", where the user or a comparison chose that with its score in view."""
    plan: Plan | None = None
    validation: Validation | None = None
    """None until `score_run` has measured this very model."""
    kept_profiles: Mapping[str, Profile] = field(default_factory=dict, compare=False)
    """What `profiles` gives once the rows are gone. Until then, those of the columns that formulas read."""
    kept_scores: tuple[Profile, ...] = ()
    """For an ensemble that was saved without its data: how each of its outputs was spread."""
    data: Dataset | None = None
    """None in a project that was saved without its data; and then so are the fields below."""
    table_rows: Longs | None = None
    """For each row of `data`, its position in the table's frame."""
    train_rows: Indices | None = None
    held_out: Indices | None = None
    held_out_as: str = ""
    """Which rows those are, in words, if they were not drawn at random."""
    separate: SeparateTable | None = None
    """The rows of the test file."""
    seen_rows: Indices | None = None
    """For a refreshed tree: the rows that the earlier tree learned from, which can't test its splits."""
    cache: Cache = field(default_factory=Cache, repr=False, compare=False)
    """Its table's."""

    @property
    def is_resized(self) -> bool:
        return self.sizes is not None and self.step != self.sizes.chosen

    @property
    def picks(self) -> tuple[str, ...]:
        """All that was chosen with the score in view, and so flatters it."""
        own = {"size": self.is_resized, "splits": self.edited, "threshold": self.threshold is not None}
        return (*(name for name, is_picked in own.items() if is_picked), *self.picked)

    @property
    def is_by_hand(self) -> bool:
        """Whether it was edited, on these rows or before it was refreshed."""
        return self.edited or bool(self.refreshed and self.refreshed.by_hand)

    @property
    def origin(self) -> list[str]:
        """How its splits came about, if they were not just grown on its rows."""
        kept = ["The splits were kept from earlier rows."] * bool(self.refreshed)
        return kept + ["The tree was edited by hand."] * self.is_by_hand

    @property
    def needs_score(self) -> bool:
        return self.validation is None and self.data is not None

    def learned_from(self, position: int) -> bool:
        """Whether the row at this position in the table's frame is one of its training rows."""
        if self.table_rows is None:
            return False
        return position in (self.table_rows if self.train_rows is None else self.table_rows[self.train_rows])

    @property
    def class_totals(self) -> Floats:
        """The weight of each class among the training rows or, without those, as near as is known."""
        model, n_classes = self.model, self.model.schema.n_outputs
        if self.data is not None:
            return class_totals(self.data, sample_for(self.data, self.train_rows))
        if self.validation is not None and self.validation.classifies:
            return self.validation.confusion.sum(axis=1)[:-1]
        return model.value[0] if isinstance(model, Tree) else np.ones(n_classes)

    @property
    def profiles(self) -> Mapping[str, Profile]:
        """What the columns that the model reads were like, by name. New rows are compared with these."""
        if (data := self.data) is None:
            return self.kept_profiles
        columns, known = data.schema.columns, self.cache.latest("profiles", data, dict[int, Profile])
        used = sorted(self.model.used_columns | (self.sizes.largest.used_columns if self.sizes else set()))
        for at in (at for at in used if at not in known):
            known[at] = Profile.of(columns[at], data.column(at, thinned(data.n_rows)))
        inputs = {it.name for at in used for it in columns[at].inputs}
        of_inputs = {name: profile for name, profile in self.kept_profiles.items() if name in inputs}
        return of_inputs | {columns[at].name: known[at] for at in used if not columns[at].derivation}

    @property
    def required_data(self) -> Dataset:
        if self.data is None:
            raise CoppiceError("This needs the table, and the project was saved without it.")
        return self.data


def detached(run: Run) -> Run:
    """Parted from its table. It keeps its model and its score."""
    gone: dict[str, Any] = dict.fromkeys(_OF_THE_ROWS)
    return replace(run, kept_profiles=run.profiles, held_out_as="", cache=Cache(), **gone)


def rejoined(run: Run, earlier: Run) -> Run:
    """With the rows that it had as `earlier`, before it was detached."""
    return replace(run, held_out_as=earlier.held_out_as, **{name: getattr(earlier, name) for name in _OF_THE_ROWS})
