"""A tree or an ensemble as one statement, which returns a table's rows with the model's answers."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.wording import count, percent, quoted
from engine.data.schema import Level, label_of, sources_of
from engine.drawing.style import one_line
from engine.export.combining import Combining, Decision, Pool
from engine.export.dialects import PORTABLE, Dialect
from engine.export.format import write_text
from engine.export.routes import Routes
from engine.export.sql.ensembles import Arithmetic, EnsembleWriter
from engine.export.sql.inputs import Inputs, uses_in
from engine.export.sql.steps import ROW, Steps, TooLargeError, case, comment, remark, within
from engine.export.sql.trees import Tests, TreeWriter, chosen
from engine.export.subject import Subject
from engine.model.ensemble import Predictor
from engine.model.tree import Tree
from engine.predict.names import Names, probability_titles
from engine.reading.matching import names_in

_SHORTEST_NODE = 12
"""In characters."""
_TRIAL_NODES = 4000
_MOST_REMARKED_LEAVES = 100


def write_sql(subject: Subject, path: Path, progress: Progress) -> None:
    write_text(path, model_sql(subject.model, subject.dialect, subject.cautions, progress))


def model_sql(
    model: Predictor, dialect: Dialect = PORTABLE, cautions: Sequence[str] = (), progress: Progress | None = None
) -> str:
    """Reads a table named `data`. Raises CoppiceError if the query would be too large for the database."""
    combining, progress = Combining.of(model), progress or Progress()
    _check_names(combining)
    try:
        _check_size(combining, dialect)
        statement = _Query(combining, dialect, isinstance(model, Tree), progress).statement()
        within(len(statement), dialect.most_characters, "characters")
    except TooLargeError as error:
        raise CoppiceError(_refusal(combining, dialect, error)) from None
    if isinstance(model, Tree):
        kind = f"a decision tree of {count(model.n_leaves, 'leaf', 'leaves')}"
        guide = 'To review it, read the CASE below the comment "The tree".'
    else:
        kind = f"an ensemble of {count(len(model.members), 'tree')}"
        guide = "The steps read the values, ask each tree, and combine the answers."
    about = [
        f"Predicts {quoted(model.schema.target.name)} with {kind}, made by Coppice.",
        f"For {dialect.title}." + " For a large model in PostgreSQL, first SET jit = off." * dialect.is_portable,
        guide,
        *(f"Note: {it}" for it in cautions),
    ]
    return comment("\n".join(map(one_line, about))) + statement + ";\n"


def _check_names(combining: Combining) -> None:
    folded = Counter(name.encode().lower() for name in names_in(combining.schema))
    for column in sources_of(combining.columns.values()):
        if folded[column.name.encode().lower()] > 1:
            raise CoppiceError(
                f"SQL can't tell {quoted(column.name)} from another column whose name differs only in "
                "letter case. Rename one of them."
            )


def _check_size(combining: Combining, dialect: Dialect) -> None:
    """Refuses what is far too large before it is written, from the size of the first few trees."""
    sizes = list(accumulate(member.tree.n_nodes for member in combining.members))
    n_tried = 1 + sum(size < _TRIAL_NODES for size in sizes)
    if 4 * n_tried <= len(sizes) and sizes[n_tried - 1] * _SHORTEST_NODE <= dialect.most_characters:
        few = replace(combining, members=combining.members[:n_tried], median_weights=combining.median_weights[:n_tried])
        few = replace(few, pool=Pool.SUM, stacker=None) if few.stacker else few
        roomy = replace(dialect, most_characters=10**10)
        trial = _Query(few, roomy, False, Progress())
        expected = (len(trial.statement()) - trial.size_of_inputs) * sizes[-1] / sizes[n_tried - 1]
        if expected > 1.1 * dialect.most_characters:
            raise TooLargeError(expected, dialect.most_characters, "characters")
    within(sizes[-1] * _SHORTEST_NODE, dialect.most_characters, "characters")


def _refusal(combining: Combining, dialect: Dialect, error: TooLargeError) -> str:
    n_trees, n_leaves = len(combining.members), sum(it.tree.n_leaves for it in combining.members)
    share = 0.85 * error.most / error.amount
    if n_trees == 1:
        size, advice = f"This tree of {n_leaves:,} leaves", "Prune it, or limit its leaves or its depth."
    else:
        size, advice = f"This ensemble of {n_trees:,} trees and {n_leaves:,} leaves", "Grow fewer or smaller trees"
        fitting = f": about {count(int(n_trees * share), 'tree')} of this size would fit" * (n_trees * share >= 1)
        advice += f"{fitting}. A lower depth limit or a larger smallest leaf makes smaller ones."
    return (
        f"{size} is too large for one query in {dialect.title}, where the limit is {error.most:,.0f} {error.unit}. "
        + advice
    )


class _Query:
    def __init__(self, combining: Combining, dialect: Dialect, is_a_tree: bool, progress: Progress) -> None:
        self._how, self._sql, self._is_a_tree, self._progress = combining, dialect, is_a_tree, progress
        self._schema, self._steps = combining.schema, Steps(dialect, names_in(combining.schema))
        self._classes = _class_literals(dialect, self._schema.target.levels)
        inputs = Inputs(self._steps, combining.columns, uses_in(self._routes()))
        self._tests, self._problem = Tests(dialect, combining.columns, inputs.names), inputs.problem()
        self.size_of_inputs = self._steps.size

    def _routes(self) -> Iterator[Routes]:
        for done, member in enumerate(self._how.members):
            self._progress.update(0.3 * done / len(self._how.members))
            yield member.routes

    def statement(self) -> str:
        sql, problem = self._sql, self._problem or f"CAST(NULL AS {self._sql.text_type})"
        if self._is_a_tree:
            prediction, outputs, leaf = self._tree(self._how.members[0].routes)
        else:
            outputs, best = EnsembleWriter(self._steps, self._tests, self._how, self._progress.part(0.3, 1)).outputs()
            prediction, outputs, leaf = self._predicted(best, outputs), list(map(self._if_read, outputs)), ""
            if self._how.decision is Decision.MAJORITY:
                problem = f"COALESCE({problem}, CASE WHEN {best} IS NULL THEN 'No class had enough votes' END)"
        names = Names([*names_in(self._schema), ROW, *["prediction"] * sql.is_portable])
        first = "prediction" if sql.is_portable else self._title(names, "prediction")
        others = [*zip(outputs, probability_titles(self._schema), strict=False), (leaf, "leaf"), (problem, "problem")]
        return self._steps.statement((prediction, first), [(it, self._title(names, name)) for it, name in others if it])

    def _tree(self, routes: Routes) -> tuple[str, list[str], str]:
        """The prediction, the outputs and the leaf."""
        sql, steps, tree = self._sql, self._steps, routes.tree
        steps.begin("tree", _about(routes))
        writer = TreeWriter(steps, self._tests, routes, "coppice")
        unread = [f"WHEN {self._problem} IS NOT NULL THEN NULL"] if self._problem else []
        place = steps.define("coppice", "leaf", writer.descent(lambda at: _remarked(routes, at), unread))
        is_all_leaves = len(routes.outcomes) == tree.n_leaves and not routes.spreads
        leaf = place if is_all_leaves else f"CASE WHEN {place} BETWEEN 1 AND {tree.n_leaves} THEN {place} END"
        figures = tree.value[routes.outcomes].T.tolist()
        if routes.spreads:
            steps.begin("shares", "A row that a split can't place goes down every branch, by that branch's share.")
            outputs = [steps.define("coppice", f"p{at}", writer.blend(place, it)) for at, it in enumerate(figures)]
            best = Arithmetic(steps).best(outputs, self._how.gains) if self._schema.classifies else ""
            return self._predicted(best, outputs), list(map(self._if_read, outputs)), leaf
        outputs = [self._figures(place, it) for it in figures]
        if not self._schema.classifies:
            return outputs[0], outputs, leaf
        classes = {at: self._classes[int(tree.prediction[node])] for at, node in enumerate(routes.outcomes, 1)}
        return chosen(sql, place, classes), outputs, leaf

    def _figures(self, place: str, figures: list[float]) -> str:
        results = dict(enumerate(map(self._sql.figure, figures), 1))
        return self._sql.double(chosen(self._sql, place, results))

    def _predicted(self, best: str, outputs: list[str]) -> str:
        if not best:
            return self._if_read(outputs[0])
        unread = [(f"{self._problem} IS NOT NULL", "NULL")] if self._problem else []
        return case([*unread, *((f"{best} = {at}", it) for at, it in enumerate(self._classes))])

    def _if_read(self, code: str) -> str:
        return f"CASE WHEN {self._problem} IS NULL THEN {code} END" if self._problem else code

    def _title(self, names: Names, wanted: str) -> str:
        sql = self._sql
        if sql.name == "bigquery":  # it refuses most punctuation, even in quotes
            wanted = re.sub(r"\W", "_", wanted)
        elif not sql.is_portable:
            wanted = re.sub(r"[\x00-\x1f\"&$\U00010000-\U0010ffff]", "_", wanted).rstrip()
        name = names.new(wanted.encode()[: sql.longest_name - 7].decode(errors="ignore"))
        name = name.replace(" ", "_") if sql.name == "bigquery" else name
        return name if name in ("prediction", "leaf", "problem") else sql.identifier(name)


def _about(routes: Routes) -> str:
    n_leaves = routes.tree.n_leaves
    about = "The tree. It gives the number of a row's leaf. The first test that passes decides."
    if any(len(fork.asks) > 1 for fork in routes.forks.values()):
        about += "\nWhere a test is itself a CASE, its later columns are surrogates for the first."
    if len(routes.outcomes) > n_leaves:
        about += f"\nA number above {n_leaves} is a split with no branch for the row, which gets its prediction."
    return about + "\nA number of 0 or less is a split that shares the row out." * routes.spreads


def _remarked(routes: Routes, place: int) -> str:
    """The place, and what it predicts."""
    tree = routes.tree
    if place <= 0 or tree.n_leaves > _MOST_REMARKED_LEAVES:
        return str(place)
    node, target = routes.outcomes[place - 1], tree.schema.target
    if tree.schema.classifies:
        predicted = int(tree.prediction[node])
        said = f"{target.keys[predicted][:40]}, {percent(tree.value[node, predicted])}"
    else:
        said = target.amount(tree.prediction[node])
    return f"{place}  {remark(said)}"


def _class_literals(sql: Dialect, levels: tuple[Level, ...]) -> list[str]:
    """The classes in their own type if they share one, and otherwise as text."""
    if all(isinstance(level, bool) for level in levels):
        return [str(level).upper() if sql.has_booleans else str(int(level)) for level in levels]
    if any(isinstance(level, str | bool) or not math.isfinite(level) for level in levels):
        return [sql.text(label_of(level)) for level in levels]
    return [label_of(level) if level == int(level) else sql.double(sql.number(float(level))) for level in levels]
