"""Each scored row's rule. It is its leaf's, widened where the row holds a value that the leaf's words leave out."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from engine.base.progress import check_cancel
from engine.base.views import Floats, Indices, Ints
from engine.data.encoding import Header, encode_column, plain_level, values_in
from engine.data.schema import UNSEEN, Column, label_of
from engine.model.conditions import Condition, clause, describe_test, joined, names_exceptions
from engine.model.phrases import unmistakable, whole_bounds
from engine.model.rules import RuleWriter
from engine.model.tree import Tree

_MET, _BLANK, _BETWEEN = -1, -2, -3
"""How a value stands to the words of a condition. From 0 up, it is a category that they leave out."""


def row_rules(tree: Tree, frame: pd.DataFrame, ends: Ints) -> pd.Series:
    """`ends` are the last nodes that the rows reached whole."""
    writer, reached = RuleWriter(tree), np.flatnonzero(np.bincount(ends))
    texts = []
    for node in reached.tolist():
        check_cancel()
        texts.append(writer.text(node) + _ending(tree, node))
    places = np.searchsorted(reached, ends)
    header, columns = Header(frame.columns), tree.schema.columns
    cells = {at: held for at in tree.needed_columns if (held := values_in(frame, columns[at], header)) is not None}
    values = {at: encode_column(columns[at], series) for at, series in cells.items()}
    odd = np.zeros(len(frame), bool)
    for at, encoded in values.items():
        odd |= _may_fail(tree, columns[at], encoded)
    spelled = {
        at: _spelled(columns[at], cells[at], values[at]) for at in values if columns[at].has_levels and odd.any()
    }
    for node, rows in _by_node(ends, np.flatnonzero(odd)):
        check_cancel()
        path = list(writer.path(node).values())
        standings = np.empty((len(rows), len(path)), np.int64)
        for place, it in enumerate(path):
            own = spelled[it.column][0][rows] if it.column in spelled else None
            standings[:, place] = _standings(it, columns[it.column], values[it.column][rows], own)
        fails = (standings != _MET).any(axis=1)
        if fails.any():
            kinds, kind_of = np.unique(standings[fails], axis=0, return_inverse=True)
            places[rows[fails]] = len(texts) + kind_of.ravel()  # numpy 2.0.0 gives a column
            for kind in kinds.tolist():
                parts = [
                    _widened(
                        it, columns[it.column], how, spelled[it.column][1][how] if how >= 0 else "", len(path) == 1
                    )
                    for it, how in zip(path, kind, strict=True)
                ]
                texts.append(joined(parts) + _ending(tree, node))
    codes, distinct = pd.factorize(np.array(texts, object))
    return pd.Series(pd.Categorical.from_codes(codes[places], pd.Index(distinct)))


def _ending(tree: Tree, node: int) -> str:
    return "" if tree.is_leaf[node] else f"; no branch for its {tree.schema.columns[tree.column[node]].title}"


def _may_fail(tree: Tree, column: Column, values: Floats) -> np.ndarray:
    """A quick test that clears most rows."""
    form = column.format
    if column.has_levels:
        return ~(values > UNSEEN) | (tree.n_questions.max() > 1)
    if not form.whole:
        return np.isnan(values)
    steps = values / column.step
    return (steps != np.rint(steps)) | (form.least is not None and values < form.least) | (form.is_flag & (values > 1))


def _spelled(column: Column, cells: pd.Series, values: Floats) -> tuple[Indices, list[str]]:
    """Each value's place in a list of the column's labels, followed by those that are new to it."""
    places, is_new = np.nan_to_num(values).astype(np.int64), values == UNSEEN
    codes, new = pd.factorize(cells[is_new])
    places[is_new] = len(column.levels) + codes
    return places, [*column.labels, *(label_of(plain_level(it)) for it in new.tolist())]


def _by_node(ends: Ints, rows: Indices) -> Iterator[tuple[int, Indices]]:
    rows = rows[np.argsort(ends[rows], kind="stable")]
    nodes, firsts = np.unique(ends[rows], return_index=True)
    return zip(nodes.tolist(), np.split(rows, firsts[1:]), strict=False)


def _standings(condition: Condition, column: Column, values: Floats, labels: Indices | None) -> Indices:
    standings = np.full(len(values), _MET)
    if labels is not None and condition.codes is not None:
        takes_new = condition.listed is not None and not condition.present and names_exceptions(condition, column)
        is_named = np.isin(values, condition.levels(column)) | (takes_new & (values == UNSEEN))
        standings = np.where(is_named, _MET, labels)
    elif bounds := whole_bounds(column, condition.low, condition.high):
        standings[(values < bounds[0]) | (values > bounds[1])] = _BETWEEN
    standings[np.isnan(values)] = _MET if condition.missing else _BLANK
    return standings


def _widened(condition: Condition, column: Column, standing: int, label: str, is_alone: bool) -> str:
    if standing == _BLANK:
        condition = replace(condition, missing=True)
    elif standing == _BETWEEN:
        column = replace(column, format=column.format.plain)
    also = unmistakable(label) if label else ""
    return (
        f"{column.title} {describe_test(condition, column, also=also)}"
        if is_alone
        else clause(condition, column, also=also)
    )
