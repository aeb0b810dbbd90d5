"""A validation in words."""

import math

import numpy as np

from engine.base.wording import count, percent, quoted, rounded_number
from engine.evaluate import metrics
from engine.evaluate.validation import Validation

_LONGEST_CLASS = 40
ROWS_TESTED = {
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


def fine_score_text(validation: Validation, score: float) -> str:
    """For scores of this kind that stand side by side: "94.2%" or "6.412"."""
    return percent(score, 1) if validation.classifies else rounded_number(score, 4)


def verdict(validation: Validation) -> str:
    """The score with its interval beside the baseline's, and a caution where that comparison calls for one."""
    sentences = _about_classes(validation) if validation.classifies else [_about_numbers(validation)]
    return " ".join(filter(None, [*sentences, _caution(validation)]))


def warm_caches(validation: Validation) -> None:
    """Fill the validation's caches on this thread, so that the one that shows it has no sums to do."""
    _ = verdict(validation), how_measured(validation), validation.fingerprint
    if validation.classifies:
        _ = validation.class_of_interest


def how_measured(validation: Validation) -> str:
    weighted = ", by their weights" if validation.is_weighted else ""
    sentence = f"Measured on {count(validation.n_rows, 'row')}{weighted}: {validation.source}."
    if validation.classifies and validation.confusion[-1].any():  # asked first, as it needs no pass over the rows
        strangers = len(validation.rows_in([len(validation.classes)]))
        sentence += f" Counted as wrong: {count(strangers, 'row')} of a class that training never saw."
    return sentence


def _about_classes(validation: Validation) -> list[str]:
    score, (low, high), baseline = validation.score, validation.interval, validation.baseline_score
    # A decimal where whole percents would hide the interval, or the lead over the baseline.
    decimals = int(high - low < 0.02 or 0 < abs(score - baseline) < 0.01)
    interval = f" (likely {percent(low, decimals)} to {percent(high, decimals)})" if validation.is_unseen else ""
    sentences = [
        f"{percent(score, decimals)} right on {ROWS_TESTED[validation.method]}{interval}; "
        f"always guessing {_class_name(validation, int(validation.baseline))} gets {percent(baseline, decimals)}."
    ]
    if validation.coverage == 0:
        sentences.append("The rule rejects every row.")
    elif validation.coverage < 1:
        sentences.append(
            f"The rule decides {percent(validation.coverage)} of the rows, and gets "
            f"{percent(score / validation.coverage)} of those right."
        )
    if validation.threshold is not None:
        sought = validation.class_of_interest
        threshold = validation.threshold if sought else 1 - validation.threshold
        recall = metrics.class_scores(validation.confusion).recall[sought]
        found = "" if np.isnan(recall) else f", and finds {percent(recall)} of them"
        sentences.append(f"It says {_class_name(validation, sought)} from a chance of {100 * threshold:.4g}%{found}.")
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
        f"Typically off by {rounded_number(validation.score)} on {ROWS_TESTED[validation.method]} (RMSE{interval}); "
        f"always guessing the mean is off by {rounded_number(validation.baseline_score)}."
    )


def _caution(validation: Validation) -> str:
    if not validation.is_unseen:
        return "This is a training score: expect worse on new rows."
    if validation.costs is not None or validation.threshold is not None or validation.coverage < 1:
        return ""  # being right less often was asked for
    lead = validation.lead_over_baseline
    if lead > 0:
        return ""
    if validation.classifies and (auc := validation.clear_auc):
        sought = _class_name(validation, validation.class_of_interest)
        return f"That is no sure lead, but it does tell which rows are likelier {sought} (AUC {auc:.2f})."
    if lead < 0:
        return "That is worse than guessing."
    is_ahead = (validation.score > validation.baseline_score) == validation.classifies
    if is_ahead and not math.isclose(validation.score, validation.baseline_score):
        return "So small a lead on so few rows could be chance."
    return "That is no better than guessing."


def _class_name(validation: Validation, index: int) -> str:
    name = validation.classes[index]
    return quoted(name if len(name) <= _LONGEST_CLASS else name[: _LONGEST_CLASS - 1] + "…")
