"""Reasons for the rows of a table: as numbers, and as the columns of a scored file."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from engine.base.progress import Progress, check_cancel
from engine.base.views import Floats
from engine.base.wording import quoted
from engine.data.encoding import encode_rows
from engine.data.schema import Schema
from engine.model.ensemble import Predictor
from engine.model.reasons import N_TOLD, Reasons, caveat, change_text, fact, largest, reasons_for
from engine.model.shapley import Explanation, explain, players_of
from engine.predict.names import Names
from engine.predict.predictions import Scored

_BASE = "base"
_CELLS_AT_ONCE, _ROWS_AT_ONCE = 1 << 21, 1 << 15


def contributions(model: Predictor, frame: pd.DataFrame, progress: Progress) -> pd.DataFrame:
    """`base`, and a column per predictor. Only gradient boosting is left in log-odds."""
    found = explain(model, _matrix(model, frame), progress)
    found = found if getattr(model, "adds_steps", False) else found.without_log_odds()
    names = [model.schema.columns[at].name for at in found.columns]
    names = [Names(names).new(name) if name == _BASE else name for name in names]
    table = pd.DataFrame(np.column_stack([found.base, found.contributions]), frame.index, [_BASE, *names], copy=False)
    table.attrs["note"] = caveat(model)
    return table


def case_reasons(model: Predictor, case: pd.DataFrame, progress: Progress) -> Reasons:
    return reasons_for(model, _matrix(model, case), progress)


def with_reasons(scored: Scored, progress: Progress) -> Scored:
    """With each row's largest contributions in words, whichever way they point."""
    model, frame = scored.model, scored.table.frame if scored.read is None else scored.read
    size = min(max(_CELLS_AT_ONCE // max(len(model.schema.columns), 1), 1), _ROWS_AT_ONCE)
    blocks = []
    for start in range(0, len(frame), size):
        stage = progress.part(start / len(frame), min((start + size) / len(frame), 1), "Finding the reasons")
        stage.update(0)
        matrix = _matrix(model, frame.iloc[start : start + size])
        blocks.append(_in_words(model.schema, matrix, explain(model, matrix, stage).without_log_odds()))
    texts = (pa.chunked_array([block[rank] for block in blocks], pa.string()) for rank in range(N_TOLD))
    reasons = tuple(pd.Series(pd.array(it, "str")) for it in texts)
    return replace(scored, reasons=reasons, remarks=(*filter(None, [caveat(model)]), *scored.remarks))


def _matrix(model: Predictor, frame: pd.DataFrame) -> Floats:
    """A date is read even if only its parts are split on, since the reason names it."""
    players, player_of = players_of(model.schema)
    named = {players[player_of[at]] for at in model.needed_columns}
    return encode_rows(model.schema.columns, frame, model.needed_columns, model.used_columns | named)


def _in_words(schema: Schema, matrix: Floats, found: Explanation) -> list[pa.Array]:
    order, matters = largest(found.contributions, N_TOLD)
    ending = pa.scalar(")")
    if schema.classifies:
        ending = pa.array([f" for {quoted(label)})" for label in schema.classes]).take(found.classes)
    texts = [pa.nulls(len(matrix), pa.string())] * N_TOLD
    for rank, places in enumerate(order.T):
        facts = np.full(len(matrix), None, object)
        for place in np.unique(places).tolist():
            rows, column = np.flatnonzero((places == place) & matters[:, rank]), found.columns[place]
            facts[rows] = _each(partial(fact, schema.columns[column]), matrix[rows, column])
        changes = _each(partial(change_text, schema), found.contributions[np.arange(len(matrix)), places])
        texts[rank] = pc.binary_join_element_wise(pa.array(facts, pa.string()), " (", pa.array(changes), ending, "")
    return texts


def _each(write: Callable[[float], str], numbers: Floats) -> Any:
    """Writes each distinct number once."""
    check_cancel()
    distinct, places = np.unique(numbers, return_inverse=True)
    return np.array([write(number) for number in distinct.tolist()], object)[places]
