"""The public functions, and the thin Model that they return."""

from __future__ import annotations

import math
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.files import FilePath
from engine.base.progress import Progress
from engine.base.views import Floats
from engine.base.wording import count, quoted
from engine.data.dataset import Dataset
from engine.data.encoding import encode_rows, find_column
from engine.learn import methods
from engine.model.combine import combine
from engine.model.describing import size_text
from engine.model.ensemble import Ensemble, Predictor
from engine.model.segments import Segments
from engine.model.tree import Tree
from engine.predict.reasons import contributions
from engine.project import growing, scoring, segmenting, sources, storage
from engine.project.document import Document
from engine.project.frames import mark_spellings, storable, table_and_plan
from engine.project.origins import FILES_READ
from engine.project.run import Run
from engine.reading import files
from engine.reading.table import Table

__all__ = ["Model", "Node", "combine", "load", "read_table", "train"]


def read_table(path: FilePath, sheet: str | int | None = None) -> Table:
    """The table in a file. `frame` is a DataFrame, and `notes` says what was decided in reading it."""
    table = files.read_table(path, sheet)
    FILES_READ.add(table)
    mark_spellings(table)
    return table


def train(frame: pd.DataFrame, target: str, method: str = "cart", **settings: Any) -> Model:
    """Grow a tree or an ensemble on every column that is not in `ignore`. Kinds of column come from the dtypes."""
    _require_frame(frame)
    table, plan = table_and_plan(frame, target, settings.get("weight"), settings.get("formulas"))
    run = growing.fit_run(table, *sources.as_typed(table, plan, method, settings), Progress())
    labels = _labels_in(table.frame, run.required_data) if run.model.schema.classifies else None
    return Model(run.model, labels, partial(_project_of, run, table, labels, FILES_READ.behind(table)))


def load(path: FilePath) -> Model:
    """The current model of a .coppice project."""
    document = storage.load_project(path)
    if document.run is None:
        raise CoppiceError(f"{os.path.basename(path)} holds a table but no model. Open it, press Grow, and save it.")
    return Model(document.run.model, document.labels.get(document.run.id), lambda: document)


@dataclass(frozen=True)
class Node:
    """A node of a tree. At a leaf there are no children, and the rest is None."""

    _tree: Tree = field(repr=False)
    _number: int

    @property
    def column(self) -> str | None:
        """The column that the node splits on."""
        return self._tree.schema.columns[self._tree.column[self._number]].name if self._splits else None

    @property
    def children(self) -> list[Node]:
        return [Node(self._tree, child) for child in self._tree.children(self._number)]

    @property
    def gain(self) -> float | None:
        """By the tree's criterion: the fall in impurity, the gain ratio, the share of variance removed, χ² or F."""
        return float(self._tree.gain[self._number]) if self._splits else None

    @property
    def p_value(self) -> float | None:
        """Adjusted. None unless the split was tested."""
        log_p = self._tree.log_p[self._number]
        return math.exp(log_p) if self._splits and not math.isnan(log_p) else None

    @property
    def _splits(self) -> bool:
        return not self._tree.is_leaf[self._number]

    def __repr__(self) -> str:
        if not self._splits:
            return "<Node: leaf>"
        return f"<Node: {quoted(self.column)}, {count(len(self.children), 'branch', 'branches')}>"


class Model:
    """A tree or an ensemble, from `train` or `load`."""

    def __init__(
        self,
        predictor: Predictor,
        labels: pd.Series | None,
        make_project: Callable[[], Document],
        member: int | None = None,
    ) -> None:
        self._predictor, self._make_project, self._member = predictor, make_project, member
        self._labels = pd.Series(predictor.schema.target.levels) if labels is None else labels

    @property
    def n_leaves(self) -> int:
        return self._predictor.n_leaves

    @property
    def root(self) -> Node:
        if not isinstance(self._predictor, Tree):
            raise AttributeError("An ensemble has no root, but each of its members has one.")
        return Node(self._predictor, 0)

    @property
    def members(self) -> list[Model]:
        """An ensemble's trees. A single tree has none."""
        trees = self._predictor.members if isinstance(self._predictor, Ensemble) else ()
        return [
            Model(tree, self._labels if tree.schema.classifies else None, self._own_project, index)
            for index, tree in enumerate(trees)
        ]

    def predict(self, frame: pd.DataFrame) -> pd.Series:
        """A class or a number for each row. It is missing where the majority rule rejects the row."""
        answers: Any = self._predictor.decide(self._matrix(frame))
        if self._predictor.schema.classifies:
            answers = self._labels.array.take(answers.astype(np.int64), allow_fill=True)
        return pd.Series(answers, frame.index, name=self._predictor.schema.target.name)

    def predict_proba(self, frame: pd.DataFrame) -> pd.DataFrame:
        """One column for each class."""
        schema = self._predictor.schema
        if not schema.classifies:
            raise CoppiceError(f"{quoted(schema.target.name)} is a number, so it has no probabilities. Use predict.")
        return pd.DataFrame(self._predictor.outputs(self._matrix(frame)), frame.index, self._labels.tolist())

    def explain(self, frame: pd.DataFrame) -> pd.DataFrame:
        """`base`, and each predictor's Shapley contribution. A row sums to the estimate or the focus's probability.

        Gradient boosting gives log-odds. With no focus, each row is explained for the class that it is predicted.
        Where the rule is no sum, rows sum to the members' mean, and `attrs["note"]` says so.
        """
        _require_frame(frame)
        return contributions(self._predictor, frame, Progress())

    def segments(self) -> pd.DataFrame:
        """A row for each leaf, highest rate first, with its rule, its size, and its rate with a 95% range.

        An ensemble has a row for each tenth of its score, on unseen rows. Those are scored now if they have to be.
        """
        if isinstance(self._predictor, Tree):
            return Segments.of(self._predictor).frame()
        project, run = self._project, self._project.run
        assert run is not None
        scored = scoring.score_run(run, Progress()) if run.needs_score else run
        return segmenting.gains_table(project.updating(scored), Progress()).frame()

    def save(self, path: FilePath, with_data: bool = True) -> None:
        """Write a .coppice project, which `load` and the window open."""
        if self._member is not None:
            whole = self._project
            whole.guard.keeping([whole.home.path], "holds the whole ensemble").check(path)
            storage.save_project(self._member_alone(), path, with_data=False)
        else:
            storage.save_project(self._project, path, with_data)

    def export(
        self, path: FilePath, dialect: str | None = None, *, columns: Collection[str] = (), layout: str | None = None
    ) -> None:
        """Write a picture, rules, code, a workbook or a report. The extension chooses the format.

        A workbook holds the columns that the model reads and its target, and also the `columns` named here.
        A picture's `layout` is "slide" or "cards". A query runs in SQLite, DuckDB and PostgreSQL, unless its
        `dialect` is "sqlserver", "mysql", "oracle", "snowflake", "bigquery" or "spark".
        """
        from engine.project.exporting import export_run  # matplotlib takes a second to load
        from engine.project.picturing import with_layout

        export_run(
            with_layout(self._project, layout),
            path,
            member=self._member,
            ticked=[columns] if isinstance(columns, str) else list(map(str, columns)),
            dialect=dialect,
        )

    def __repr__(self) -> str:
        return f"<Model of {quoted(self._predictor.schema.target.name)}: {size_text(self._predictor)}>"

    @cached_property
    def _project(self) -> Document:
        """Made at the first save or export, so that training does not pay for it."""
        return self._make_project()

    def _own_project(self) -> Document:
        return self._project

    def _member_alone(self) -> Document:
        whole = self._project.run
        assert whole is not None and isinstance(whole.model, Ensemble) and self._member is not None
        settings = methods.resolve("cart", {}, self._predictor.schema.classifies)
        run = Run(title=whole.model.member_title(self._member), settings=settings, model=self._predictor)
        run = replace(run, plan=whole.plan, kept_profiles=whole.profiles)
        return Document(labels={run.id: self._labels} if len(self._labels) else {}).adding(run)

    def _matrix(self, frame: pd.DataFrame) -> Floats:
        _require_frame(frame)
        model = self._predictor
        return encode_rows(model.schema.columns, frame, model.needed_columns, model.used_columns)


def _require_frame(frame: object) -> None:
    if not isinstance(frame, pd.DataFrame):
        hint = " Pass its frame." if isinstance(frame, Table) else ""
        raise CoppiceError(f"The rows must be a pandas DataFrame, not a {type(frame).__name__}.{hint}")


def _labels_in(frame: pd.DataFrame, data: Dataset) -> pd.Series:
    """Each class as the target holds it, so that predictions have the target's dtype."""
    a_row_of_each = np.zeros(data.schema.n_outputs, np.int64)
    a_row_of_each[data.labels] = data.table_rows
    target = data.schema.target
    if target.derivation:
        return pd.Series(target.levels)
    place = find_column(frame, target.name)
    assert place is not None
    return pd.Series(frame.iloc[:, place].array.take(a_row_of_each))


def _project_of(run: Run, table: Table, labels: pd.Series | None, files: tuple[Path, ...]) -> Document:
    assert run.plan is not None
    table, plan = storable(table, run.plan)
    named = {} if labels is None else {run.id: labels}
    return Document(table, plan, labels=named, other_sources=files).adding(growing.with_sizes(replace(run, plan=plan)))
