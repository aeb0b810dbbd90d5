"""What each column is good for, judged by itself."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.base.wording import percent, quoted
from engine.data.encoding import kind_of
from engine.data.schema import Kind, label_of
from engine.prepare.codes import code_column, stand_ins
from engine.prepare.naming import words_of
from engine.prepare.roles import ColumnPlan, Role, Suggestion, Topic
from engine.prepare.scales import known_order
from engine.reading.receipt import excerpt

_SAMPLE_ROWS = 50_000
_KEY_NAME = re.compile(
    r"(?:.* )?(?:id|uid|uuid|guid|key|rowid|identifier|rownames?)|id .*|#|index|idx|row|obs|case|serial|record"
    r"|unnamed 0|(?:user|cust|customer|client|order|patient|person|emp|employee|student|record|case|item|object)id"
)
_NUMBERING_NAME = re.compile(r"(?:.* )?(?:no|nr|num|number|nummer|numero|code|ref|reference|#|phone|ssn)|column 1")
_TARGET_NAMES = (
    re.compile(r"target|class|label|outcome|y|klasse|classe|clase|sinif"),
    re.compile(
        r"(?:.* )?(?:target|label|outcome)|response|result|diagnosis|species|(?:is |has )?"
        r"(?:churn(?:ed)?|default(?:ed)?|surviv(?:ed|al)|attrition|fraud|spam|exited|approved|converted|purchased)"
    ),
)
_PRICE_NAME = re.compile(r"(?:(?:sales?|selling|sold|house) ?)?price")


def suggest_for(series: pd.Series) -> list[Suggestion]:
    name, kind = str(series.name), kind_of(series)
    known = series.dropna() if series.hasnans else series
    sample = known.iloc[:: len(known) // _SAMPLE_ROWS + 1] if len(known) > _SAMPLE_ROWS else known
    n_values = sample.nunique()
    if len(known) == 0:
        return [Suggestion(name, Topic.CONSTANT, f"{quoted(name)} is empty.")]
    if n_values == 1 and len(known) == len(series) > 1 and (known == known.iloc[0]).all():
        return [Suggestion(name, Topic.CONSTANT, f"{quoted(name)} is the same in every row.")]
    if kind is Kind.DATE:
        if n_values < 12 or (known.max() - known.min()).days < 14:
            return []
        return [Suggestion(name, Topic.DATE_PARTS, f"{quoted(name)} can also be split by month and by weekday.")]
    if kind is Kind.NUMBER and series.dtype.kind != "m":
        reason = _numbering(name, known, n_values / len(sample))
        return (
            [Suggestion(name, Topic.IDENTIFIER, f"{quoted(name)} {reason}.")]
            if reason
            else code_column(series) or stand_ins(series)
        )
    return _for_text(name, known, sample, n_values) if kind is Kind.CATEGORY else []


def guess_target(frame: pd.DataFrame, columns: Sequence[ColumnPlan]) -> str:
    """A column named as targets are, or else the last one that a tree could explain."""
    names = [column.name for column in columns if column.role is Role.PREDICTOR and column.kind is not Kind.DATE]
    for pattern in _TARGET_NAMES:
        for name in reversed(names):
            if pattern.fullmatch(words_of(name)) and not (name.lower() == "y" and {"x", "X"} & set(names[:-2])):
                return name
    fit = (name for name in reversed(names) if kind_of(frame[name]) is Kind.NUMBER or frame[name][:5000].nunique() < 50)
    last = next(fit, names[-1] if names else frame.columns[-1])
    # Weaker signs. A numbered "sub class" is a code, and a price beside a closing yes or no helps to explain that.
    is_amount = frame[last][:5000].nunique() > 10
    for name in reversed(names if is_amount else []):
        words, is_number = words_of(name), kind_of(frame[name]) is Kind.NUMBER
        if _PRICE_NAME.fullmatch(words) if is_number else words.endswith(" class"):
            return name
    return last


def _numbering(name: str, known: pd.Series, distinct_share: float) -> str:
    """Why these numbers only tell the rows apart, if they do."""
    values, words = known.to_numpy(), words_of(name)
    if len(values) < 3 or not all((part == np.floor(part)).all() for part in (values[:100], values)):
        return ""
    recurs = "id" in words.split() and distinct_share > 0.2 and known[:5000].nunique() > 30
    if _KEY_NAME.fullmatch(words) and (distinct_share > 0.9 or recurs):
        return "is named and numbered like an identifier"
    if distinct_share < 0.98:
        return ""
    low, high = float(values.min()), float(values.max())
    if _NUMBERING_NAME.fullmatch(words) and (len(values) >= 20 or high - low + 1 == len(values)):
        return "has a different number in each row, like an identifier"
    if len(values) < 8 or (low >= 1700 and high <= 2100):
        return ""  # years run too
    steps = np.diff(values)
    is_sorted = bool((steps > 0).all() or (steps < 0).all())
    if high - low + 1 == len(values) and (is_sorted or len(values) >= 20):
        return "is a running number"
    if len(values) >= 50 and high - low < (5 if is_sorted else 2) * len(values):
        return "is a running number with gaps"
    return ""


def _for_text(name: str, known: pd.Series, sample: pd.Series, n_values: int) -> list[Suggestion]:
    share = n_values / len(sample)
    if share > 0.5 and n_values >= 5:
        if isinstance(known.dtype, pd.CategoricalDtype):
            share = known.nunique() / len(known)
        texts = sample.iloc[:: len(sample) // 500 + 1].astype(str)
        if share > 0.5 and (texts.str.count(" ").mean() >= 4 or texts.str.len().mean() > 45):
            reason = f"{quoted(name)} is free text, such as {excerpt(texts.iloc[0], 40)}."
            return [Suggestion(name, Topic.FREE_TEXT, reason)]
        if share == 1 or (share > 0.9 and n_values >= 20) or (share > 0.6 and n_values >= 100):
            rows = "each row" if share == 1 else f"{percent(share)} of the rows"
            return [Suggestion(name, Topic.IDENTIFIER, f"{quoted(name)} differs in {rows}, like an identifier.")]
    if 3 <= n_values <= 30 and (order := known_order([label_of(level) for level in known.unique().tolist()])):
        shown = " < ".join(order if len(order) <= 7 else (*order[:3], "…", order[-1]))
        return [Suggestion(name, Topic.SCALE, f"{quoted(name)} looks like a scale: {shown}.", order)]
    return []
