"""One case: what a model says about it, and why it takes the path that it does."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pandas as pd

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.base.typed_numbers import typed_text, with_plain_digits
from engine.base.views import Floats
from engine.base.wording import count, listing, percent
from engine.data.encoding import Header, encode_rows
from engine.data.profile import Profile
from engine.data.schema import Column, Kind, label_of, sources_of
from engine.model.combine import REJECTED
from engine.model.conditions import branch_label, describe, describe_test, question_condition, shown_condition
from engine.model.ensemble import Predictor
from engine.model.phrases import whole_bounds
from engine.model.questions import Question
from engine.model.tree import TIE, Tree
from engine.predict.drift import differences
from engine.predict.predictions import score_table
from engine.reading.files import read_case
from engine.reading.options import ReadOptions
from engine.reading.table import Table

_MOST_VALUES = 4


@dataclass(frozen=True)
class Trace:
    nodes: tuple[int, ...]
    """Every node that the case, or a share of it, passes."""
    end: int
    """The last one that it reaches whole."""
    steps: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    prediction: str
    chances: tuple[tuple[int, float], ...]
    """Each class's index with its probability, the likeliest first."""
    trace: Trace
    remarks: tuple[str, ...]
    case: pd.DataFrame
    """The one row, as it was read."""


def asked_columns(model: Predictor) -> tuple[list[Column], list[Column]]:
    """The table's columns that the model splits on, the busiest first; and those that only stand in."""
    trees = [model] if isinstance(model, Tree) else model.members
    splits = pd.DataFrame({name: np.concatenate([getattr(it, name) for it in trees]) for name in ("column", "rows")})
    ranked = splits[splits["column"] >= 0].groupby("column")["rows"].sum().sort_values(ascending=False, kind="stable")
    needed, used = (
        sources_of(model.schema.columns[at] for at in own) for own in (ranked.index, sorted(model.used_columns))
    )
    names = {column.name for column in needed}
    return needed, [column for column in used if column.name not in names]


def row_as_typed(table: Table, row: int, columns: list[Column], decimal_comma: bool = False) -> dict[str, str]:
    """A row as a user would type it."""
    texts, frame, header = {}, table.frame, Header(table.frame.columns)
    for column in columns:
        place = header.find(column.name)
        value = None if place is None else frame.iloc[row : row + 1, place].tolist()[0]
        text = "" if value is None or pd.isna(value) else label_of(value)
        if isinstance(value, float) and column.kind is Kind.NUMBER and text:
            text = typed_text(value, decimal_comma)
        texts[column.name] = text.removesuffix(" 00:00:00") if column.kind is Kind.DATE else text
    return texts


def predict_case(
    model: Predictor,
    shown: Tree,
    texts: Mapping[str, str],
    like: Table | None,
    decimal_comma: bool = False,
    profiles: Mapping[str, Profile] | None = None,
) -> Outcome:
    """`texts` are by column, and the columns not given are missing. The trace is through `shown`."""
    schema = model.schema
    asked = sources_of(schema.columns[at] for at in sorted(model.used_columns) or [0])
    numbers = {column.name for column in asked if column.kind is Kind.NUMBER}
    typed = {column.name: _as_key(column, texts.get(column.name, "")) for column in asked}
    typed |= {name: _plain_number(name, typed[name], decimal_comma) for name in numbers & typed.keys()}
    table = read_case(typed, schema, ReadOptions(decimal="point"), like)
    read = [schema.columns[at] for at in sorted(model.needed_columns)]
    doubts = (*differences(read, profiles or {}, table.frame, table.units), *table.doubts)
    (outputs,), (decision,) = score_table(model, table, Progress()).answers
    trace = trace_of(shown, encode_rows(schema.columns, table.frame, shown.used_columns))
    if not schema.classifies:
        return Outcome(schema.target.amount(float(decision), 4), (), trace, doubts, table.frame)
    chances = tuple((int(at), float(outputs[at])) for at in np.argsort(-outputs, kind="stable"))
    if decision == REJECTED:
        return Outcome("No decision", chances, trace, ("Too few of the members agree.", *doubts), table.frame)
    leaning = ["It is not the likeliest class, but the best by the model's costs, threshold or rule."]
    remarks = leaning * bool(outputs[int(decision)] < outputs.max() - TIE)
    return Outcome(schema.classes[int(decision)], chances, trace, (*remarks, *doubts), table.frame)


def _as_key(column: Column, text: str) -> str:
    """A category may be given by its label."""
    return column.keys[column.labels.index(text)] if text in column.labels and text not in column.keys else text


def _plain_number(name: str, text: str, decimal_comma: bool) -> str:
    try:
        return with_plain_digits(text, decimal_comma)
    except CoppiceError as error:
        raise type(error)(f"{name}: {error}") from None


def trace_of(tree: Tree, matrix: Floats) -> Trace:
    """For a matrix of one row."""
    (row,), end = matrix, int(tree.ends(matrix)[0])
    _, landings, shares = tree.landings(matrix)
    steps = [_step(tree, row, node, child) for node, child in pairwise(tree.lineage(end))]
    if tree.is_leaf[end]:
        steps.append(f"It ends in leaf {tree.leaf_number[end]}, with {count(tree.rows[end], 'training row')}.")
    elif landings.tolist() == [end]:
        steps.append(f"{_gap(tree, row, end)}, so it gets the prediction for the {count(tree.rows[end], 'row')} here.")
    else:
        places = [(tree.leaf_number[landings[at]], percent(shares[at])) for at in np.argsort(-shares, kind="stable")]
        pieces = [f"{share} to {f'leaf {leaf}' if leaf else 'a split'}" for leaf, share in places]
        steps.append(f"{_gap(tree, row, end)}, so it is shared: {listing(pieces, most=_MOST_VALUES)}.")
    passed = {0}
    for node in landings.tolist():
        while node not in passed:
            passed.add(node)
            node = int(tree.parent[node])
    return Trace(tuple(sorted(passed)), end, tuple(steps))


def _step(tree: Tree, row: Floats, node: int, child: int) -> str:
    own, *surrogates = tree.split(node).questions
    condition, column = shown_condition(tree, child), tree.schema.columns[own.column]
    heading, value = describe(condition, tree.schema, _MOST_VALUES), row[own.column]
    is_named = own.exact and value >= 0 and condition.takes(int(value))
    if is_named and condition.n_levels(column) > 1:
        branch = branch_label(tree, child, _MOST_VALUES)
        return f"{column.title} is {column.text(value)}, so it takes the branch “{branch}”"
    if (
        not own.exact
        and (bounds := whole_bounds(column, condition.low, condition.high))
        and not bounds[0] <= value <= bounds[1]
    ):
        exactly = describe_test(condition, replace(column, format=column.format.plain))
        heading = heading if math.isnan(value) else f"{column.title} {exactly}"
    if is_named or _answers(own, row) or (condition.missing and math.isnan(value)):
        return heading
    stand_in = next((question for question in surrogates if _answers(question, row)), None)
    if stand_in is None:
        return f"{_gap(tree, row, node)}, so it takes the branch for such rows: {heading}"
    met = describe(question_condition(stand_in, int(child - tree.first_child[node])), tree.schema, _MOST_VALUES)
    return f"{_gap(tree, row, node)}; “{met}” stands in for “{heading}”"


def _answers(question: Question, row: Floats) -> bool:
    value = row[question.column]
    return value in question.keys if question.exact else not math.isnan(value)


def _gap(tree: Tree, row: Floats, node: int) -> str:
    column = tree.column[node]
    cause = "is missing" if math.isnan(row[column]) else "has a value that this split never saw"
    return f"{tree.schema.columns[column].title} {cause}"
