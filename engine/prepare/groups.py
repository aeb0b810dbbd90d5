"""Finds the column that names the same customer, patient or order in several rows."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from engine.base.progress import Progress, check_cancel
from engine.base.views import Flags, Floats, Indices
from engine.base.wording import quoted
from engine.data.encoding import kind_of
from engine.data.schema import Kind
from engine.prepare.naming import entities_named, names_a_key, names_a_place, names_a_time, words_of
from engine.prepare.roles import Suggestion, Topic
from engine.prepare.suggestions import suggest_for

_FIRST_ROWS, _MOST_COLUMNS = 20_000, 40
_FEWEST_NAMED, _FEWEST_UNNAMED = 8, 20
_MOST_ROWS_EACH = 50
_LEAST_REPEATED = 0.02


def find_groups(frame: pd.DataFrame, names: Sequence[str], progress: Progress) -> list[Suggestion]:
    """The group, if there is one among `names`, and then any other identifiers that repeat."""
    found = [name for name in names if _is_named_as_one(frame[name])]
    # Someone's identifier comes before their orders', and the one with fewer values holds the other's rows together.
    if len(found) > 1:
        found.sort(key=lambda name: (not entities_named(name), frame[name].nunique()))
    found = found or _unnamed(frame.iloc[:_FIRST_ROWS], names, progress)
    suggestions = [
        Suggestion(name, Topic.IDENTIFIER, f"{quoted(name)} is named like an identifier.") for name in found[1:]
    ]
    if not found:
        return []
    progress.check()
    name, known = found[0], frame[found[0]].dropna()
    suggestions += other_names(frame, name, [other for other in names if other not in found])
    progress.check()
    reason = f"{quoted(name)} names {known.nunique():,} {entities_named(name) or 'cases'} in {len(known):,} rows"
    return [Suggestion(name, Topic.GROUP, f"{reason}, so the rows of each stay together in every test."), *suggestions]


def other_names(frame: pd.DataFrame, group: str, others: Sequence[str]) -> list[Suggestion]:
    """Columns that also identify a group, as a customer's name does. They repeat, and so look like categories."""
    frame = frame.iloc[:_FIRST_ROWS]
    frame = frame[frame[group].notna()]
    firsts = frame[~frame[group].duplicated()]
    return [
        Suggestion(name, Topic.IDENTIFIER, f"{quoted(name)} differs for each {quoted(group)}, like an identifier.")
        for name in others
        if any(it.topic in (Topic.IDENTIFIER, Topic.FREE_TEXT) for it in suggest_for(firsts[name]))
        and len(frame[[group, name]].drop_duplicates()) <= 1.1 * len(firsts)
    ]


def _is_named_as_one(series: pd.Series) -> bool:
    name = str(series.name)
    is_entity, is_key = bool(entities_named(name)), names_a_key(name)
    if not (is_entity or is_key) or (sizes := _sizes(series, _FEWEST_NAMED)) is None:
        return False
    if is_entity and " " not in words_of(name) and not is_key:  # "subject" and "order" also name plain categories
        has_digits = kind_of(series) is Kind.NUMBER or all(re.search(r"\d", str(it)) for it in sizes.index[:20])
        return has_digits or len(sizes) > 50
    is_thing = not is_entity and " " in words_of(name)  # a `region_id` with few values is a category
    return not is_thing or len(sizes) >= 100 or (len(sizes) >= _FEWEST_UNNAMED and sizes.mean() <= _MOST_ROWS_EACH / 2)


def _sizes(series: pd.Series, fewest: int) -> pd.Series | None:
    """The rows of each value, or None unless they could be identifiers that repeat."""
    kind = kind_of(series)
    if (
        kind is Kind.ORDERED
        or series.dtype.kind in "mM"
        or (kind is Kind.NUMBER and (series.iloc[:1000] % 1 > 0).any())
    ):
        return None
    check_cancel()
    sizes = series.value_counts()
    check_cancel()
    counts = sizes.to_numpy()  # numpy would probe a Series for attributes, and pandas then hash its whole index
    sizes = sizes.iloc[: np.count_nonzero(counts)]  # the largest come first
    repeats = len(sizes) >= fewest and counts[counts > 1].sum() >= _LEAST_REPEATED * len(series)
    return sizes if repeats and sizes.iloc[0] <= max(0.1, 2 / len(sizes)) * sizes.sum() else None


def _unnamed(frame: pd.DataFrame, names: Sequence[str], progress: Progress) -> list[str]:
    """A column of codes within which other columns keep their value, as someone's age and sex do, while some change."""
    names = names[:_MOST_COLUMNS]
    candidates = [name for name in names if _could_be_codes(frame[name])]
    ranks = {name: _ranks(frame[name]) for name in names} if candidates else {}
    scores = {}
    for place, name in enumerate(candidates):
        progress.update(place / len(candidates))
        codes = pd.factorize(frame[name], sort=True)[0]
        order = np.lexsort((np.random.default_rng(0).random(len(codes)), codes))
        order = order[codes[order] >= 0]
        is_same = np.diff(codes[order]) == 0
        others = [other for other in names if other != name]
        kept = [other for other in others if _keeps_its_value(*ranks[other], order, is_same)]
        changing = [other for other in others if other not in kept and np.ptp(ranks[other][0]) > 0]
        is_number = kind_of(frame[name]) is Kind.NUMBER
        traits = [other for other in kept if not (is_number and _follows_the_number(*ranks[other], order, is_same))]
        if changing and (len(traits) > 1 or (kept and any(_numbers_its_rows(frame, name, it) for it in changing))):
            scores[name] = len(kept)
    return [max(scores, key=lambda name: scores[name])] if scores else []


def _could_be_codes(series: pd.Series) -> bool:
    name = str(series.name)
    if names_a_place(name) or names_a_time(name) or (sizes := _sizes(series, _FEWEST_UNNAMED)) is None:
        return False
    if not 1.5 <= sizes.mean() <= _MOST_ROWS_EACH:
        return False
    known = series.dropna()
    return kind_of(series) is not Kind.NUMBER or known.is_monotonic_increasing or np.ptp(known) < 1.5 * len(sizes)


def _ranks(series: pd.Series) -> tuple[Floats, bool]:
    """And whether the distance between them means anything."""
    has_order = kind_of(series) is not Kind.CATEGORY
    return pd.factorize(series, sort=has_order)[0].astype(float), has_order


def _gaps(ranks: Floats, has_order: bool, order: Indices) -> tuple[Floats, float]:
    """How far the value moves from each row to the next in `order`, and how far it does between rows at random."""
    own, shuffled = (np.abs(np.diff(it)) for it in (ranks[order], np.random.default_rng(1).permutation(ranks[order])))
    return (own, float(shuffled.mean())) if has_order else (np.sign(own), float(np.sign(shuffled).mean()))


def _keeps_its_value(ranks: Floats, has_order: bool, order: Indices, is_same: Flags) -> bool:
    gaps, by_chance = _gaps(ranks, has_order, order)
    return bool(gaps[is_same].mean() < 0.1 * by_chance)


def _follows_the_number(ranks: Floats, has_order: bool, order: Indices, is_same: Flags) -> bool:
    """An age band keeps its value within an age too, but unlike a trait of someone it changes little with the next."""
    gaps, by_chance = _gaps(ranks, has_order, order)
    return bool(gaps[~is_same].mean() < 0.3 * by_chance or np.count_nonzero(gaps[~is_same]) < 10)


def _numbers_its_rows(frame: pd.DataFrame, name: str, other: str) -> bool:
    """Whether `other` tells each group's rows apart with few values, as the wave of a panel does."""
    sizes = frame[name].value_counts()
    is_few = sizes[sizes > 0].mean() >= 3 and frame[other].nunique() <= 2 * sizes.iloc[0]
    return bool(is_few and not frame.duplicated([name, other]).any())
