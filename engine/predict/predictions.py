"""What a model says about new rows, and what the user should know about those rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from engine.base.progress import Progress
from engine.base.views import Floats, Ints
from engine.base.wording import count, listing, percent, quoted
from engine.data.encoding import Header, absent_from, encode_rows, values_in
from engine.data.profile import Profile
from engine.data.schema import UNSEEN, label_of
from engine.model.combine import REJECTED, Answers
from engine.model.ensemble import Predictor
from engine.model.tree import Tree
from engine.predict.drift import differences
from engine.predict.names import Names, probability_titles
from engine.predict.row_rules import row_rules
from engine.prepare.plan import Plan, prepare
from engine.reading.receipt import examples
from engine.reading.table import Table

_CELLS_AT_ONCE = 1 << 21
_MOST_CLASSES_NAMED = 5


@dataclass(frozen=True, eq=False)
class Scored:
    """Arrays have one entry per row of the table."""

    model: Predictor
    table: Table
    answers: Answers
    ends: Ints | None
    """For a single tree: the last node that each row reached whole."""
    remarks: tuple[str, ...]
    read: pd.DataFrame | None = None
    """The rows as the model read them, if the table holds them otherwise."""
    reasons: tuple[pd.Series, ...] = ()
    """Each row's largest contributions in words, once `with_reasons` has found them."""

    @cached_property
    def added(self) -> dict[str, pd.Series]:
        """The columns that go after the table's own, under names that none of those has."""
        schema, (outputs, decisions) = self.model.schema, self.answers
        columns = [("prediction", _coded(decisions, schema.target.keys) if schema.classifies else pd.Series(decisions))]
        columns += [(title, pd.Series(outputs[:, at])) for at, title in enumerate(probability_titles(schema))]
        columns += [(f"reason {rank}", texts) for rank, texts in enumerate(self.reasons, 1)]
        if isinstance(self.model, Tree) and self.ends is not None:
            leaves = self.model.leaf_number[self.ends]
            columns.append(("leaf", pd.Series(pd.arrays.IntegerArray(leaves, leaves == 0))))
            columns.append(
                ("rule", row_rules(self.model, self.table.frame if self.read is None else self.read, self.ends))
            )
        names = Names(self.table.frame.columns)
        return {names.new(title): values for title, values in columns}

    @cached_property
    def preview(self) -> pd.DataFrame:
        """For the screen: what the model says, rounded, and then the rows as it read them."""
        decimals = 3 - int(np.log10(np.abs(self.answers.outputs).max(initial=0) or 1).clip(max=1))
        added = pd.DataFrame(self.added, copy=False).round(decimals)
        return pd.concat([added, self.table.frame.reset_index(drop=True)], axis="columns")

    @cached_property
    def summary(self) -> str:
        schema, decisions = self.model.schema, self.answers.decisions
        rows = count(len(decisions), "row")
        if len(decisions) == 0:
            return f"{rows}."
        if not schema.classifies:
            low, high, mean = (
                schema.target.amount(it, 4) for it in (decisions.min(), decisions.max(), decisions.mean())
            )
            return f"{rows}: {schema.target.title} from {low} to {high}, and {mean} on average."
        totals = np.bincount(decisions[decisions != REJECTED].astype(np.int64), minlength=1)
        ranked = [at for at in np.argsort(-totals, kind="stable") if totals[at]]
        shares = [
            f"{totals[at]:,} {quoted(schema.classes[at])} ({percent(totals[at] / len(decisions))})" for at in ranked
        ]
        return f"{rows}: {listing(shares, most=_MOST_CLASSES_NAMED) or 'none decided'}."


def score_own_table(model: Predictor, table: Table, plan: Plan | None, progress: Progress) -> Scored:
    """Every row of the table that the model was grown on with `plan`, those that were filtered out too."""
    frame = prepare(table, replace(plan, filters=())) if plan else table.frame
    return replace(score_table(model, Table(frame), progress), table=table, read=frame)


def score_new_table(
    model: Predictor, profiles: Mapping[str, Profile], table: Table, progress: Progress, any_unit: bool = False
) -> Scored:
    """With remarks on how the rows differ from those that the model learned from. Another unit is refused."""
    columns = [model.schema.columns[at] for at in sorted(model.needed_columns)]
    differing = differences(columns, profiles, table.frame, table.units, any_unit)
    scored = score_table(model, table, progress)
    return replace(scored, remarks=(*differing, *scored.remarks))


def score_table(model: Predictor, table: Table, progress: Progress) -> Scored:
    frame, columns = table.frame, model.schema.columns
    size = max(_CELLS_AT_ONCE // max(len(columns), model.schema.n_outputs), 1)
    answers, ends = [], []
    unseen: dict[str, Counter[str]] = {}
    for start in range(0, max(len(frame), 1), size):
        stage = progress.part(start / max(len(frame), 1), min((start + size) / max(len(frame), 1), 1), "Predicting")
        stage.update(0)
        block = frame.iloc[start : start + size]
        matrix = encode_rows(columns, block, model.needed_columns, model.used_columns)
        if isinstance(model, Tree):
            outputs = model.outputs(matrix)
            answers.append(Answers(outputs, model.decision(outputs)))
            ends.append(model.ends(matrix))
        else:
            answers.append(model.answers(matrix, stage))
        header = Header(block.columns)
        for index in sorted(model.needed_columns):
            if columns[index].has_levels and (is_new := matrix[:, index] == UNSEEN).any():
                values = values_in(block[is_new], columns[index], header)
                assert values is not None
                unseen.setdefault(columns[index].name, Counter()).update(map(label_of, values.tolist()))
    pooled = Answers(*map(np.concatenate, zip(*answers, strict=True)))
    last_nodes = np.concatenate(ends) if ends else None
    remarks = [*(_about_unseen(*it) for it in unseen.items()), *_about_undecided(model, pooled, last_nodes)]
    remarks += _about_absent(model, frame)
    remarks += [note for note in table.notes if note in table.doubts or note.startswith("Left out")]
    if not table.file_names:
        return Scored(model, table, pooled, last_nodes, tuple(remarks))
    typed = table.typed and {
        theirs: table.typed[str(ours)] for ours, theirs in zip(frame, table.file_names, strict=True)
    }
    as_in_file = replace(table, frame=frame.set_axis(list(table.file_names), axis="columns"), typed=typed)
    return Scored(model, as_in_file, pooled, last_nodes, tuple(remarks), read=frame)


def _about_unseen(name: str, values: Counter[str]) -> str:
    named = examples([value for value, _ in values.most_common()])
    return f"{quoted(name)} has {count(values.total(), 'row')} with a category that the model never saw: {named}."


def _about_undecided(model: Predictor, answers: Answers, ends: Ints | None) -> list[str]:
    if isinstance(model, Tree):
        n_rows = int((~model.is_leaf[ends]).sum())
        sentence = "No single leaf for {}: a split had no branch for the value, so the leaves below it were blended."
    else:
        n_rows = int((answers.decisions == REJECTED).sum()) if model.schema.classifies else 0
        sentence = "No prediction for {}: too few of the members agreed."
    return [sentence.format(count(n_rows, "row"))] if n_rows else []


def _about_absent(model: Predictor, frame: pd.DataFrame) -> list[str]:
    """A column that only surrogates read matters where a value is missing."""
    header, columns = Header(frame.columns), model.schema.columns
    absent = absent_from(header, (columns[at] for at in sorted(model.used_columns)))
    needed = (values_in(frame, columns[at], header) for at in model.needed_columns)
    if not absent or not any(values is not None and values.hasnans for values in needed):
        return []
    return [f"The table lacks {examples(absent)}, which the model would use in place of missing values."]


def _coded(codes: Floats | np.ndarray, texts: tuple[str, ...]) -> pd.Series:
    return pd.Series(pd.Categorical.from_codes(codes.astype(np.int64), pd.Index(texts)))
