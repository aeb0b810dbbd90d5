"""The criteria and searches written the slow and obvious way."""

import itertools

import numpy as np
import pandas as pd
from scipy import stats


def impurity(criterion, y, w):
    if criterion == "variance":
        return np.average((y - np.average(y, weights=w)) ** 2, weights=w)
    shares = np.bincount(y, w) / w.sum()
    bits = stats.entropy(shares, base=2)
    return {"gini": 1 - (shares**2).sum(), "error": 1 - shares.max(), "entropy": bits, "gain_ratio": bits}[criterion]


def gain(criterion, y, w, branches):
    """Rows whose branch is -1 lack the value: the gain on the others is scaled by their share."""
    known = branches >= 0
    parts = [branches == branch for branch in np.unique(branches[known])]
    if criterion == "chi_square":
        observed = np.array([np.bincount(y[part], w[part], y.max() + 1) for part in parts])
        by_branch = sum((1 - w[it].sum() / w[known].sum()) * np.average(w[it], weights=w[it]) for it in parts)
        per_row = max(np.average(w[known], weights=w[known]), by_branch / (len(parts) - 1))
        observed = observed[:, observed.sum(axis=0) > 0] / per_row
        expected = np.outer(observed.sum(axis=1), observed.sum(axis=0)) / observed.sum()
        return ((observed - expected) ** 2 / expected).sum()
    fall = w[known].sum() * impurity(criterion, y[known], w[known])
    fall = (fall - sum(w[part].sum() * impurity(criterion, y[part], w[part]) for part in parts)) / w.sum()
    if criterion == "gain_ratio":
        return fall / stats.entropy([w[part].sum() for part in [*parts, ~known]], base=2)
    return fall / impurity(criterion, y, w) if criterion == "variance" else fall


def two_way_splits(series, missing):
    """Every allowed way to give the rows a branch."""
    codes, values = pd.factorize(series, sort=True)
    has_order = series.dtype != object and (series.dtype != "category" or series.cat.ordered)
    if has_order and not pd.api.types.is_string_dtype(series.dtype):
        sides = [np.arange(len(values)) > top for top in range(len(values) - 1)]
    else:
        sides = [np.array([0, *rest]) for rest in itertools.product([0, 1], repeat=len(values[1:])) if any(rest)]
    for side in sides:
        for absent in (0, 1) if missing == "value" else (-1,):
            yield np.append(side, absent).astype(int)[codes]
    if missing != "fractional" and (codes < 0).any():
        yield (codes < 0).astype(int)


def best_gain(criterion, series, y, w, missing, min_leaf):
    splits = [it for it in two_way_splits(series, missing) if min((it == 0).sum(), (it == 1).sum()) >= min_leaf]
    return max((gain(criterion, y, w, it) for it in splits), default=None)
