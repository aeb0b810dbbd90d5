"""A validation in words."""

import math

import numpy as np

from engine.base.wording import count, listing, percent, quoted, rounded_number
from engine.evaluate import metrics
from engine.evaluate.measures import ACCURACY, AUC, BALANCED, RMSE, Measure
from engine.evaluate.validation import LatestScore, Validation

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
    """For a list: "94%", "AUC 0.81" or "RMSE 6.4", marked if it is a training score, of the latest rows, or picked."""
    latest = validation.latest if validation.is_worse_lately else None
    text = _latest_text(validation, latest) if latest else _short(validation, *validation.lead[:2])
    marks = {"training": not validation.is_unseen, "latest": latest, "picked": validation.picks}
    marked = ", ".join(mark for mark, applies in marks.items() if applies)
    return f"{text} ({marked})" if marked else text


def _short(validation: Validation, measure: Measure, score: float) -> str:
    figure = measure.figure(score, False, validation.format)
    return (
        figure if measure is ACCURACY else f"{figure} balanced" if measure is BALANCED else f"{measure.noun} {figure}"
    )


def _latest_text(validation: Validation, latest: LatestScore) -> str:
    is_by_auc = validation.ranks_worse_lately or (validation.lead.measure is AUC and not validation.is_worse_lately)
    if latest.auc and is_by_auc:
        return _short(validation, AUC, latest.auc[0])
    return _short(validation, ACCURACY if validation.classifies else RMSE, latest.score)


def verdict(validation: Validation) -> str:
    """The score with its interval beside the baseline's, and a caution where that comparison calls for one."""
    sentences = _about_classes(validation) if validation.classifies else [_about_numbers(validation)]
    if validation.is_worse_lately:
        sentences[0] = f"With the dates mixed: {sentences[0]}"
    sentences += [_caution(validation), _about_guide(validation), about_picks(validation)]
    return " ".join(filter(None, [about_latest(validation), *sentences]))


def about_latest(validation: Validation) -> str:
    """Empty unless the model does clearly worse on the latest rows."""
    if validation.latest is None or not validation.is_worse_lately:
        return ""
    score, _, _, baseline, since, auc = validation.latest
    if validation.ranks_worse_lately:
        found = f"{AUC.text(auc[0], False)} on the latest rows, from {since} on, where chance has 0.50"
    elif validation.classifies:
        found = f"{percent(score)} right on the latest rows, from {since} on, where guessing gets {percent(baseline)}"
    else:
        own, guessed = validation.format.rounded(score), validation.format.rounded(baseline)
        found = f"RMSE {own} on the latest rows, from {since} on, where guessing the mean has {guessed}"
    return f"{found}: the pattern seems to change over time, so new rows may do no better."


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
        sentence += f" On the latest rows, from {latest.since} on: {_latest_text(validation, latest)}."
    return sentence


def _about_classes(validation: Validation) -> list[str]:
    score, baseline = validation.score, validation.baseline_score
    low, high = validation.range_on_new_rows(validation.score_by(ACCURACY))
    # A decimal where whole percents would hide the interval, or the lead over the baseline.
    decimals = int(high - low < 0.02 or 0 < abs(score - baseline) < 0.01)
    interval = f" (likely {percent(low, decimals)} to {percent(high, decimals)})" if validation.is_unseen else ""
    guessing = f"always guessing {_class_name(validation, int(validation.baseline))} gets {percent(baseline, decimals)}"
    if validation.lead.measure is ACCURACY:
        sentences = [f"{percent(score, decimals)} right on {tested_on(validation)}{interval}; {guessing}."]
    else:
        sentences = [_about_lead(validation), f"It gets {percent(score, decimals)} right; {guessing}."]
    if validation.coverage == 0:
        sentences.append("The rule decides no row, as no class has enough votes.")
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
    elif validation.is_balanced and validation.lead.measure is not BALANCED:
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


def _about_lead(validation: Validation) -> str:
    """AUC or balanced accuracy, in words first."""
    (measure, score, _), rows = validation.lead, tested_on(validation)
    interval = validation.range_on_new_rows(validation.lead)
    likely = ", likely " + " to ".join(measure.figure(end, False) for end in interval) if validation.is_unseen else ""
    figures, sought = f"({measure.text(score, False)}{likely})", validation.class_of_interest
    name, totals = _class_name(validation, sought), validation.confusion.sum(axis=1)
    if not 0 < totals[sought] < totals.sum():
        return f"{'All' if totals[sought] else 'None'} of the rows tested are {name}, so there is nothing to rank."
    if measure is AUC and validation.is_flat:
        return f"It can't tell which rows are likelier {name}."
    if measure is AUC:
        return f"On {rows}, the top fifth holds {percent(validation.found_in_top)} of the {name} ones {figures}."
    if validation.focus is None:
        return f"On {rows}, it finds {percent(score)} of each class on average {figures}."
    found = validation.confusion[sought, sought] / totals[sought]
    return (
        f"On {rows}, it finds {percent(found)} of the {name} ones, and rightly passes over "
        f"{percent(max(2 * score - found, 0))} of the others {figures}."
    )


def _about_guide(validation: Validation) -> str:
    """What a guided tree's simplicity costs."""
    if (guide := validation.of_guide) is None:
        return ""
    (measure, own, _), guides = validation.lead, guide.lead.value
    if not guide.is_surely_better(validation, measure):
        return "" if validation.is_flat else "Its guide, an ensemble, does not do clearly better."
    cost = measure.gap_text(own, guides, is_fine=False)
    if measure is not RMSE and measure.figure(own, False) == measure.figure(guides, False):
        return "Its guide, an ensemble, does about as well."
    return f"Simplicity costs {cost}: its guide, an ensemble, gets {measure.text(guides, False, validation.format)}."


def mean_costs(validation: Validation, costs: np.ndarray) -> tuple[float, float]:
    """Per row: the model's, and that of the best class to give every row. What `costs` does not price costs 1."""
    priced = np.pad(costs, (0, 1), constant_values=1)
    shares = validation.confusion / validation.confusion.sum()
    return float((shares * priced).sum()), float((shares.sum(axis=1) @ priced[:, :-1]).min())


def _about_numbers(validation: Validation) -> str:
    (low, high), amount = validation.range_on_new_rows(validation.lead), validation.format.rounded
    has_interval = validation.is_unseen and math.isfinite(high) and low < high
    interval = f" (likely {amount(low)} to {amount(high)})" if has_interval else ""
    return (
        f"Off by {amount(validation.number_scores.mae)} on average on {tested_on(validation)}. "
        f"RMSE {amount(validation.score)}{interval}; always guessing the mean has RMSE "
        f"{amount(validation.baseline_score)}."
    )


def _caution(validation: Validation) -> str:
    if not validation.is_unseen:
        return "This is a training score: expect worse on new rows."
    if (lead := validation.lead).measure in (AUC, BALANCED):
        n_ways = 2 if lead.measure is AUC or validation.focus is not None else len(validation.classes)
        is_doubtful = lead.interval[0] <= 1 / n_ways and not validation.is_flat
        return "That could be chance." if is_doubtful else ""
    if validation.costs is not None or validation.threshold or validation.is_balanced or validation.coverage < 1:
        return ""  # being right less often was asked for
    if validation.lead_over_baseline > 0:
        return ""
    if validation.classifies and (auc := validation.clear_auc):
        sought = _class_name(validation, validation.class_of_interest)
        return f"That is no sure lead, but it does tell which rows are likelier {sought} (AUC {auc:.2f})."
    if validation.lead_over_baseline < 0:
        return "That is worse than guessing."
    is_ahead = (validation.score > validation.baseline_score) == validation.classifies
    if is_ahead and not math.isclose(validation.score, validation.baseline_score):
        return "So small a lead on so few rows could be chance."
    return "That is no better than guessing."


def _class_name(validation: Validation, index: int) -> str:
    name = validation.classes[index]
    return quoted(name if len(name) <= _LONGEST_CLASS else name[: _LONGEST_CLASS - 1] + "…")
