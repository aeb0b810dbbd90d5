"""Finds a survey's sampling weight, and tells it from the weight of a person or a parcel."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from engine.base.wording import quoted
from engine.data.encoding import kind_of
from engine.data.schema import Kind
from engine.prepare.naming import words_of
from engine.prepare.roles import Suggestion, Topic

_WEIGHT = r"(?:weights?|wts?|wgt|wght|gewicht|poids|peso)"
_SAMPLING = re.compile(
    rf"(?:.* )?(?:survey|svy|sampl(?:e|ing)|samp|design|respondent|rak(?:ed|ing)|post ?strat\w*) ?{_WEIGHT}(?: .*)?"
    rf"|(?:per|hh|psp|an|p|d) ?(?:weight|wght)|(?:per|hh|asec)wt|wtss(?:all|ps|nr)?|wt(?:mec|int)\dyr|wtfinl|llcpwt"
    r"|gewichtung|ponderation|ponderador"
)
_EITHER = re.compile(rf"(?:(?:final|fnl|case|person|household|pop) ?)?{_WEIGHT}(?: ?\d| final)?")
_PHYSICAL = re.compile(
    r"\b(?:height|ht|length|width|bmi|mass|dose|diet|feed|species|horsepower|mpg|birth|kg|lbs?|freight|shipping)\b"
)
_FEWEST_ROWS = 50
_LEAST_SPREAD = 0.5
"""The weights of like things have a standard deviation well under this share of their mean."""


def weight_column(frame: pd.DataFrame, names: Sequence[str], labels: Mapping[str, str]) -> list[Suggestion]:
    """The weight if its name or label leaves no doubt, or else a question about the likeliest column."""
    words = {name: (words_of(name), words_of(labels.get(name, ""))) for name in names}
    named = [name for name in names if any(map(_SAMPLING.fullmatch, words[name])) and _varies(frame[name])]
    vague = [name for name in names if any(map(_EITHER.fullmatch, words[name])) and _varies(frame[name])]
    sure = named or [name for name in vague if abs(frame[name].mean() - 1) < 0.002]  # scaled to keep the rows' total
    if len(sure) == 1 and not frame[sure[0]].hasnans:
        return [Suggestion(sure[0], Topic.WEIGHT, f"{quoted(sure[0])} says how much each row counts.")]
    if not sure and len(frame) >= _FEWEST_ROWS and not any(_PHYSICAL.search(it) for it, _ in words.values()):
        sure = [name for name in vague if frame[name].std() > _LEAST_SPREAD * frame[name].mean()]
    reason = "Is {} a sampling weight? If so, rates are wrong without it."
    return [Suggestion(name, Topic.LIKE_A_WEIGHT, reason.format(quoted(name))) for name in sure[-1:]]


def _varies(series: pd.Series) -> bool:
    """As weights can: finite, never negative, and not all alike."""
    if kind_of(series) is not Kind.NUMBER or series.dtype.kind not in "iuf":
        return False
    known = series.dropna().to_numpy(float)
    return len(known) > 1 and bool(np.isfinite(known).all() and 0 <= known.min() < known.max())
