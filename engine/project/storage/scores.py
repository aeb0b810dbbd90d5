"""What a model said about the rows that it was tested on, and the rows of a test file."""

import numpy as np

from engine.base.views import Floats
from engine.data.schema import Schema
from engine.evaluate.folds import SeparateTable, decides_by_votes, is_single_leaf
from engine.evaluate.metrics import NumberScores
from engine.evaluate.validation import LatestScore, Summary, Validation
from engine.evaluate.validation_plan import METHODS
from engine.evaluate.verdict import warm_caches
from engine.learn.methods import SPECS
from engine.model.combine import REJECTED, Answers, Tally, rules_for
from engine.model.ensemble import Predictor
from engine.project.storage.archive import Json, Record, Writer, require
from engine.project.storage.trees import read_costs


def write_validation(writer: Writer, validation: Validation) -> Json:
    tally = validation.tally and {
        "n_members": int(validation.tally.n_members),
        "voters": writer.array(validation.tally.voters, "int32"),
        "measures": validation.tally.measures,
        "amounts": writer.array(validation.tally.amounts, "float64"),
        "costs": writer.optional(validation.tally.costs, "float64"),
    }
    return {
        "method": validation.method,
        "source": validation.source,
        "rows": writer.array(validation.rows, "int64"),
        "truth": writer.array(validation.truth, "float64"),
        "weights": writer.array(validation.weights, "float64"),
        "outputs": writer.array(validation.outputs, "float64"),
        "decisions": writer.array(validation.decisions, "float64"),
        "baseline": float(validation.baseline),
        "weights_are_counts": bool(validation.weights_are_counts),
        "costs": writer.optional(validation.costs, "float64"),
        "threshold": validation.threshold,
        "measure": validation.chosen_measure,
        "guide": validation.guide
        and {
            "outputs": writer.array(validation.guide.outputs, "float64"),
            "decisions": writer.array(validation.guide.decisions, "float64"),
        },
        "strongest": validation.strongest,
        "is_balanced": validation.is_balanced,
        "design_effect": validation.design_effect,
        "unit": validation.unit,
        "picks": validation.picks,
        "latest": validation.latest and validation.latest._asdict(),
        "tally": tally,
        "summary": validation.summary and _write_summary(validation.summary),
    }


def read_validation(record: Record, model: Predictor) -> Validation:
    schema = model.schema
    rows = record.indices("rows", "int64", None, np.inf)
    validation = Validation(
        method=record.choice("method", list(METHODS)),
        source=record.get("source", str),
        classes=schema.classes,
        format=schema.target.format,
        rows=rows,
        truth=_read_truth(record, "truth", len(rows), schema),
        weights=_read_weights(record, len(rows)),
        outputs=record.finite("outputs", len(rows), schema.n_outputs),
        decisions=record.finite("decisions", len(rows)),
        baseline=record.get("baseline", float),
        weights_are_counts=record.get("weights_are_counts", bool),
        costs=read_costs(record, len(schema.classes)),
        threshold=read_threshold(record, schema),
        focus=model.focus,
        chosen_measure=record.choice("measure", list(SPECS["measure"].options)) if record.has("measure") else "auto",
        is_flat=is_single_leaf(model),
        decides_only=decides_by_votes(model),
        guide=_read_guide(record.record("guide"), len(rows), schema) if record.has("guide") else None,
        strongest=record.several("strongest", str) if record.has("strongest") else (),
        is_balanced=bool(record.optional("is_balanced", bool)),
        design_effect=record.optional("design_effect", float) or 1.0,
        unit=record.optional("unit", str) or "",
        picks=record.several("picks", str) if record.has("picks") else (),
        latest=_read_latest(record.record("latest")) if record.has("latest") else None,
        tally=_read_tally(record.record("tally"), len(rows), schema) if record.has("tally") else None,
        summary=_read_summary(record.record("summary")) if record.has("summary") and not schema.classifies else None,
    )
    require(len(rows) and np.isfinite(validation.baseline), "a score has no rows, or no baseline")
    require(1 <= validation.design_effect < np.inf, "a score has an impossible design effect")
    _check_classes(validation.decisions, REJECTED, schema.n_outputs - 1, schema)
    _check_classes(np.array([validation.baseline]), 0, schema.n_outputs - 1, schema)
    warm_caches(validation)
    return validation


def _read_guide(record: Record, n_rows: int, schema: Schema) -> Answers:
    guide = Answers(record.finite("outputs", n_rows, schema.n_outputs), record.finite("decisions", n_rows))
    _check_classes(np.asarray(guide.decisions, float), 0, schema.n_outputs - 1, schema)
    return guide


def _read_latest(record: Record) -> LatestScore:
    score, low, high, baseline = (record.get(name, float) for name in LatestScore._fields[:4])
    require(min(low, score, high) >= 0 and np.isfinite([score, baseline]).all(), "the latest rows' score is impossible")
    auc = record.several("auc", float) if record.has("auc") else ()
    require(len(auc) in (0, 3) and all(0 <= it <= 1 for it in auc), "the latest rows' AUC is impossible")
    return LatestScore(score, low, high, baseline, record.get("since", str), auc)


def _write_summary(summary: Summary) -> Json:
    scores, (low, high) = summary.scores, summary.interval
    return {
        "rmse": scores.rmse,
        "mae": scores.mae,
        "r2": scores.r2 if np.isfinite(scores.r2) else None,
        "bias": scores.bias,
        "baseline_score": summary.baseline_score,
        "low": low,
        "high": high if np.isfinite(high) else None,
        "lead": summary.lead_over_baseline,
        "guide": summary.of_guide and _write_summary(summary.of_guide),
    }


def _read_summary(record: Record) -> Summary:
    rmse, mae, baseline, low, bias = (
        record.get(key, float) for key in ("rmse", "mae", "baseline_score", "low", "bias")
    )
    r2, high = (record.get(key, float) if record.has(key) else none for key, none in (("r2", np.nan), ("high", np.inf)))
    is_possible = all(0 <= it < np.inf for it in (rmse, mae, baseline, low, abs(bias))) and low <= high
    require(is_possible and record.get("lead", int) in (-1, 0, 1), "a score's summary is impossible")
    guide = _read_summary(record.record("guide")) if record.has("guide") else None
    return Summary(NumberScores(rmse, mae, r2, bias), baseline, (low, high), record.get("lead", int), guide)


def read_threshold(record: Record, schema: Schema) -> float | None:
    threshold = record.optional("threshold", float)
    require(threshold is None or (len(schema.classes) == 2 and 0 < threshold < 1), "a threshold is impossible")
    return threshold


def _read_tally(record: Record, n_rows: int, schema: Schema) -> Tally:
    n_members, measures = record.index("n_members", 2**31), record.several("measures", str)
    blank = np.ones((1, 1, schema.n_outputs))
    needed = Tally.of(blank, blank, rules_for(schema.classifies)).measures
    require(n_members > 0 and set(needed) <= set(measures), "the rules' scores are incomplete")
    amounts = record.array("amounts", "float64", len(measures), n_rows, schema.n_outputs)
    require(not np.isnan(amounts).any(), "a rule's score is no number")
    voters = record.indices("voters", "int32", n_rows, n_members + 1)
    return Tally(n_members, voters, measures, amounts, read_costs(record, len(schema.classes)))


def write_separate(writer: Writer, separate: SeparateTable) -> Json:
    return {
        "name": separate.name,
        "values": writer.array(separate.values, "float64"),
        "target": writer.array(separate.target, "float64"),
        "weights": writer.optional(separate.weights, "float64"),
        "table_rows": writer.array(separate.table_rows, "int64"),
        "groups": writer.optional(separate.groups, "int32"),
    }


def read_separate(record: Record, schema: Schema) -> SeparateTable:
    table_rows = record.indices("table_rows", "int64", None, np.inf)
    values = record.array("values", "float64", len(table_rows), len(schema.columns))
    for column, codes in zip(schema.columns, values.T, strict=True):
        if column.has_levels:
            require(_are_whole(codes[~np.isnan(codes)], -1, len(column.levels) - 1), "a test row has no such level")
    require(len(table_rows), "the test file has no rows")
    return SeparateTable(
        name=record.get("name", str),
        values=values,
        target=_read_truth(record, "target", len(table_rows), schema),
        weights=_read_weights(record, len(table_rows)) if record.has("weights") else None,
        table_rows=table_rows,
        groups=record.indices("groups", "int32", len(table_rows), 2 * (table_rows.max() + 1))
        if record.has("groups")
        else None,
    )


def _read_truth(record: Record, key: str, n_rows: int, schema: Schema) -> Floats:
    truth = record.finite(key, n_rows)
    _check_classes(truth, 0, schema.n_outputs, schema)  # one past the last class: a class that training never saw
    return truth


def _read_weights(record: Record, n_rows: int) -> Floats:
    return record.finite("weights", n_rows, low=float(np.nextafter(0, 1)))


def _check_classes(codes: Floats, lowest: int, highest: int, schema: Schema) -> None:
    require(not schema.classifies or _are_whole(codes, lowest, highest), "a score names a class that does not exist")


def _are_whole(codes: Floats, lowest: int, highest: int) -> bool:
    return bool(((codes >= lowest) & (codes <= highest) & (codes == np.floor(codes))).all())
