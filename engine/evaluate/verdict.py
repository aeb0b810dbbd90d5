"""A validation in words."""

import math

import numpy as np

from engine.base.wording import count, percent, quoted, rounded_number
from engine.evaluate import metrics
from engine.evaluate.validation import Validation

_LONGEST_CLASS = 40
_ROWS = {
    "kfold": "unseen rows",
    "holdout": "held-out rows",
    "out_of_bag": "out-of-bag rows",
    "test_file": "the test file",
    "none": "its own training rows",
}


def score_text(validation: Validation) -> str:
    """For a list: "94%" or "RMSE 6.4", marked if it is only a training score."""
    text = percent(validation.score) if validation.classifies else f"RMSE {rounded_number(validation.score)}"
    return text if validation.is_unseen else f"{text} (training)"


def verdict(validation: Validation) -> str:
    """The score with its interval beside the baseline's, and a caution where that comparison calls for one."""
    sentences = _about_classes(validation) if validation.classifies else [_about_numbers(validation)]
    return " ".join(filter(None, [*sentences, _caution(validation)]))


def how_measured(validation: Validation) -> str:
    weighted = ", by their weights" if validation.is_weighted else ""
    n_rows = np.count_nonzero(np.bincount(validation.rows))
    sentence = f"Measured on {count(n_rows, 'row')}{weighted}: {validation.source}."
    n_strangers = np.count_nonzero(validation.truth == len(validation.classes)) if validation.classifies else 0
    if n_strangers:
        sentence += f" Counted as wrong: {count(n_strangers, 'row')} of a class that training never saw."
    return sentence


def _about_classes(validation: Validation) -> list[str]:
    score, (low, high), baseline = validation.score, validation.interval, validation.baseline_score
    # A decimal where whole percents would hide the interval, or the lead over the baseline.
    decimals = int(high - low < 0.02 or 0 < abs(score - baseline) < 0.01)
    interval = f" (likely {percent(low, decimals)} to {percent(high, decimals)})" if validation.is_unseen else ""
    sentences = [
        f"{percent(score, decimals)} right on {_ROWS[validation.method]}{interval}; "
        f"always guessing {_class_name(validation, int(validation.baseline))} gets {percent(baseline, decimals)}."
    ]
    if validation.coverage == 0:
        sentences.append("The rule rejects every row.")
    elif validation.coverage < 1:
        sentences.append(
            f"The rule decides {percent(validation.coverage)} of the rows, and gets "
            f"{percent(score / validation.coverage)} of those right."
        )
    if validation.costs is not None:
        own, cheapest = mean_costs(validation, validation.costs)
        sentences.append(
            f"Its mistakes cost {rounded_number(own)} a row; the cheapest fixed guess costs {rounded_number(cheapest)}."
        )
    return sentences


def mean_costs(validation: Validation, costs: np.ndarray) -> tuple[float, float]:
    """Per row: the model's, and that of the best class to give every row. What `costs` does not price costs 1."""
    priced = np.pad(costs, (0, 1), constant_values=1)
    shares = validation.confusion / validation.confusion.sum()
    return float((shares * priced).sum()), float((shares.sum(axis=1) @ priced[:, :-1]).min())


def _about_numbers(validation: Validation) -> str:
    low, high = validation.interval
    has_interval = validation.is_unseen and math.isfinite(high) and low < high
    interval = f", likely {rounded_number(low)} to {rounded_number(high)}" if has_interval else ""
    return (
        f"Typically off by {rounded_number(validation.score)} on {_ROWS[validation.method]} (RMSE{interval}); "
        f"always guessing the mean is off by {rounded_number(validation.baseline_score)}."
    )


def _caution(validation: Validation) -> str:
    if not validation.is_unseen:
        return "This is a training score: expect worse on new rows."
    if validation.costs is not None or validation.coverage < 1:
        return ""  # being right less often was asked for
    lead = validation.lead_over(validation.baseline)
    if lead > 0:
        return ""
    if validation.classifies and (auc := _clear_auc(validation)):
        sought = _class_name(validation, validation.class_of_interest)
        return (
            f"It is not right more often than that, but it does tell which rows are likelier {sought} (AUC {auc:.2f})."
        )
    if lead < 0:
        return "That is worse than guessing."
    is_ahead = (validation.score > validation.baseline_score) == validation.classifies
    if is_ahead and not math.isclose(validation.score, validation.baseline_score):
        return "So small a lead on so few rows could be chance."
    return "That is no better than guessing."


def _clear_auc(validation: Validation) -> float | None:
    """The rarest class's AUC, if it is three standard errors above chance (Mann and Whitney's test)."""
    ranking = validation.ranking(validation.class_of_interest)
    if not ranking.is_defined:
        return None
    share = ranking.hits[-1] / validation.weights.sum()
    error = math.sqrt(1 / (12 * validation.effective_rows * share * (1 - share)))
    return ranking.auc if ranking.auc - 0.5 > 1.5 * metrics.Z_95 * error else None


def _class_name(validation: Validation, index: int) -> str:
    name = validation.classes[index]
    return quoted(name if len(name) <= _LONGEST_CLASS else name[: _LONGEST_CLASS - 1] + "…")
