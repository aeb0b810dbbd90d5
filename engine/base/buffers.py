"""Arrays that a kernel fills, when it can't know beforehand how long they must be."""

from typing import Any

import numpy as np

from engine.base.memory import require_memory

TOO_MANY_NODES = "Set a depth limit, or ignore the columns that have very many values."
_LONGEST = 2**30  # places in them are kept in 32 bits


def enlarged(length: int, *arrays: Any) -> list[Any]:
    """Copies of the arrays whose last axis has twice that length."""
    olds = [np.asarray(array) for array in arrays]
    per_place = sum(old.itemsize * int(np.prod(old.shape[:-1])) for old in olds)
    require_memory(2.0 * length * per_place if length < _LONGEST else np.inf, TOO_MANY_NODES)
    news = [np.empty_like(old, shape=(*old.shape[:-1], 2 * length)) for old in olds]
    for old, new in zip(olds, news, strict=True):
        new[..., : old.shape[-1]] = old
    return news
