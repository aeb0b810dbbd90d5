"""What an edit carries over from the tree before it: subtrees' notes and names, and the rates to expect."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.base.views import Floats, Indices, Ints
from engine.model.shrinkage import expected_values
from engine.model.tree import Tree

Kept = Mapping[int, int]
"""For nodes of the new tree at and below the edit, the node of the old one that each carries on."""


def matching_branches(before: Ints, after: Ints, sizes: Floats) -> dict[int, int]:
    """For each new branch, the old one that it carries on. Those that share most rows are paired first.

    A pair then gives way if that lets one more branch carry on. So when a large category moves to another branch,
    each branch keeps its own subtree and name.
    """
    known = (before >= 0) & (after >= 0)
    width = int(before.max()) + 1
    pairs, places = np.unique(after[known].astype(np.int64) * width + before[known], return_inverse=True)
    matches: dict[int, int] = {}
    options: dict[int, list[int]] = {}
    for pair in pairs[np.argsort(-np.bincount(places, sizes[known]), kind="stable")].tolist():
        new, old = divmod(pair, width)
        options.setdefault(new, []).append(old)
        if new not in matches and old not in matches.values():
            matches[new] = old
    for new in options:
        if new not in matches:
            matches |= _augmenting_path(new, options, matches)
    return matches


def _augmenting_path(start: int, options: Mapping[int, list[int]], matches: Mapping[int, int]) -> dict[int, int]:
    """The fewest changes of partner that give `start` one too, or none."""
    holders, seen = {old: new for new, old in matches.items()}, set()
    paths: list[tuple[int, dict[int, int]]] = [(start, {})]
    for new, changes in paths:
        for old in (it for it in options[new] if it not in seen):
            seen.add(old)
            if old not in holders:
                return {**changes, new: old}
            paths.append((holders[old], {**changes, new: old}))
    return {}


def with_words(old: Tree, new: Tree, node: int, kept: Kept) -> Tree:
    """With the notes and names of the kept nodes. No other node below `node` inherits a name."""
    notes = {**new.notes, **{now: old.notes[was] for now, was in kept.items() if was in old.notes}}
    way = old.trail(node)
    below = (*way, int(new.column[node]))

    def leads_below(trail: tuple[tuple[int, int], ...]) -> bool:
        return len(trail) > len(way) and (*trail[: len(way)], trail[len(way)][0]) == below

    names = {trail: name for trail, name in old.names.items() if not leads_below(trail)}
    names |= {new.trail(now): name for now, was in kept.items() if (name := old.name_of(was))}
    return replace(new, notes=notes, names=names)


def with_expectations(old: Tree, new: Tree, changed: Indices, kept: Kept) -> Tree:
    """Where a tree's values are rates to expect, as a guided tree's are, those of the `changed` nodes stay so.

    A new node gets its rows' own rate, shrunk. A kept node's value moves with its own rate, and towards the shrunk
    one as far as its number of rows has changed.
    """
    if old.observed is None or new.observed is None:
        return new
    after, value = expected_values(replace(new, value=new.observed), new.rows), new.value.copy()
    value[changed] = after[changed]
    now, was = list(kept), list(kept.values())
    alike = (np.minimum(new.rows[now], old.rows[was]) / np.maximum(new.rows[now], old.rows[was]))[:, None]
    value[now] = alike * (old.value[was] + new.observed[now] - old.observed[was]) + (1 - alike) * after[now]
    if new.schema.classifies:
        shares = np.maximum(value[changed], after[changed] / 10)
        value[changed] = shares / shares.sum(axis=1, keepdims=True)
    return replace(new, value=value)
