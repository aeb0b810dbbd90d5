"""A validation in words."""

import math

import numpy as np

from engine.base.wording import count, listing, percent, quoted, rounded_number
from engine.evaluate import metrics
from engine.evaluate.validation import Validation

_LONGEST_CLASS = 40
ROWS_TESTED = {
    "kfold": "unseen rows",
    "holdout": "held-out rows",
    "latest": "the latest rows",
    "marked": "the marked rows",
    "out_of_bag": "out-of-bag rows",
    "test_file": "the test file",
    "none": "its own training rows",
}


def tested_on(validation: Validation) -> str:
    """Such as "unseen rows" or, where the rows of each stayed together, "unseen customers"."""
    rows = ROWS_TESTED[validation.method]
    if not validation.unit or not validation.is_unseen:
        return rows
    is_drawn = validation.method in ("kfold", "holdout", "out_of_bag")
    return f"unseen {validation.unit}" if is_drawn else f"unseen {validation.unit} in {rows}"


def score_text(validation: Validation) -> str:
    """For a list: "94%" or "RMSE 6.4", marked if it is a training score, of the latest rows, or was picked."""
    latest = validation.latest if validation.is_worse_lately else None
    text = _plain_score(validation, latest.score if latest else validation.score)
    marks = {"training": not validation.is_unseen, "latest": latest, "picked": validation.picks}
    marked = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{text} ({marked})" if marked else text


def _plain_score(validation: Validation, score: float) -> str:
    return percent(score) if validation.classifies else f"RMSE {rounded_number(score)}"


def fine_score_text(validation: Validation, score: float) -> str:
    """For scores of this kind that stand side by side: "94.2%" or "6.412"."""
    return percent(score, 1) if validation.classifies else rounded_number(score, 4)


def verdict(validation: Validation) -> str:
    """The score with its interval beside the baseline's, and a caution where that comparison calls for one."""
    sentences = _about_classes(validation) if validation.classifies else [_about_numbers(validation)]
    if validation.is_worse_lately:
        sentences[0] = f"With the dates mixed: {sentences[0]}"
    return " ".join(filter(None, [about_latest(validation), *sentences, _caution(validation), about_picks(validation)]))


def about_latest(validation: Validation) -> str:
    """Empty unless the model does clearly worse on the latest rows."""
    if validation.latest is None or not validation.is_worse_lately:
        return ""
    score, _, _, baseline, since = validation.latest
    if validation.classifies:
        found = f"{percent(score)} right on the latest rows, from {since} on, where guessing gets {percent(baseline)}"
    else:
        own, guessed = rounded_number(score), rounded_number(baseline)
        found = f"RMSE {own} on the latest rows, from {since} on, where guessing the mean has {guessed}"
    return f"{found}: the pattern changes over time, so expect that on new rows."


def about_picks(validation: Validation) -> str:
    if not validation.picks:
        return ""
    were = "was" if len(validation.picks) == 1 and validation.picks != ("splits",) else "were"
    return f"The {listing(validation.picks)} {were} picked with this score in view, so it may flatter."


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
    if validation.latest and not validation.is_worse_lately:
        latest = validation.latest
        sentence += f" On the latest rows, from {latest.since} on: {_plain_score(validation, latest.score)}."
    return sentence


def _about_classes(validation: Validation) -> list[str]:
    score, (low, high), baseline = validation.score, validation.interval, validation.baseline_score
    # A decimal where whole percents would hide the interval, or the lead over the baseline.
    decimals = int(high - low < 0.02 or 0 < abs(score - baseline) < 0.01)
    interval = f" (likely {percent(low, decimals)} to {percent(high, decimals)})" if validation.is_unseen else ""
    sentences = [
        f"{percent(score, decimals)} right on {tested_on(validation)}{interval}; "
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
    elif validation.is_balanced:
        recall = metrics.class_scores(validation.confusion).recall
        sentences.append(
            f"With the classes balanced, it finds {percent(float(np.nanmean(recall)))} of each on average."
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
    interval = f" (likely {rounded_number(low)} to {rounded_number(high)})" if has_interval else ""
    return (
        f"Off by {rounded_number(validation.number_scores.mae)} on average on {tested_on(validation)}. "
        f"RMSE {rounded_number(validation.score)}{interval}; always guessing the mean has RMSE "
        f"{rounded_number(validation.baseline_score)}."
    )


def _caution(validation: Validation) -> str:
    if not validation.is_unseen:
        return "This is a training score: expect worse on new rows."
    if validation.costs is not None or validation.threshold or validation.is_balanced or validation.coverage < 1:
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
