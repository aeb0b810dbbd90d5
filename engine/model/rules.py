"""A tree as rules: one for each leaf, and for each class an OR of ANDs."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cache

from engine.base.wording import count, percent
from engine.model.conditions import Condition, branch_condition, clause, describe, joined
from engine.model.node_rates import class_of, node_rates, own_values
from engine.model.questions import SPREAD
from engine.model.tree import TIE, Tree

Path = dict[int, Condition]
"""The merged condition on each column, in the order first asked."""


@dataclass(frozen=True)
class Rule:
    number: int
    """The leaf's, from 1, left to right."""
    node: int
    conditions: tuple[str, ...]
    prediction: str

    @property
    def text(self) -> str:
        return joined(self.conditions)


class RuleWriter:
    """Puts paths into words. What nodes have in common is worked out once, so a deep tree costs no more per leaf."""

    def __init__(self, tree: Tree, most_values: int | None = None) -> None:
        self._tree = tree
        self._paths: dict[int, Path] = {0: {}}
        self._describe = cache(lambda condition: describe(condition, tree.schema, most_values))
        self._clause = cache(lambda condition: clause(condition, tree.schema.columns[condition.column], most_values))

    def path(self, node: int) -> Path:
        unknown = []
        while node not in self._paths:
            unknown.append(node)
            node = int(self._tree.parent[node])
        path = self._paths[node]
        for step in reversed(unknown):
            path = self._paths[step] = _narrowed(path, branch_condition(self._tree, step))
        return path

    def words(self, path: Path) -> tuple[str, ...]:
        return tuple(map(self._describe if len(path) == 1 else self._clause, path.values()))

    def text(self, node: int) -> str:
        return joined(self.words(self.path(node)))

    def full_text(self, node: int) -> str:
        """With a word on the rows that are there without meeting it."""
        return "; includes ".join(filter(None, [self.text(node), indirect_text(self._tree, node)]))


def indirect_text(tree: Tree, node: int) -> str:
    """How many of the node's rows don't meet its rule, and how they came. Empty if all meet it."""
    if tree.indirect_rows is None or tree.indirect_rows[node] < 0.05:
        return ""
    way = "shared in" if tree.missing[tree.parent[node]] == SPREAD else "placed by surrogates"
    return f"{count(float(tree.indirect_rows[node]), 'row')} with a missing value, {way}"


def prediction_text(tree: Tree, node: int) -> str:
    if tree.schema.classifies:
        return tree.schema.classes[int(tree.prediction[node])]
    return tree.schema.target.amount(float(tree.prediction[node]), 4)


def why_predicted(tree: Tree, node: int, of_class: int | None = None) -> str:
    """Empty unless the node's rate, shown for `of_class` as in `node_rates`, would suggest another prediction."""
    if not tree.schema.classifies:
        return ""
    own, predicted = own_values(tree)[node], int(tree.prediction[node])
    if tree.decision(own[None])[0] != predicted:
        return f"expect {percent(float(node_rates(tree, of_class).expected[node]), 1)} on new rows"
    if tree.costs is None or own[predicted] >= own.max() - TIE:
        return ""
    if len(own) > 2:
        return "least costly"
    rated = predicted if (chosen := class_of(tree, of_class)) is None else chosen
    missed, mistaken = tree.costs[rated, 1 - rated], tree.costs[1 - rated, rated]
    return f"the threshold is {percent(float(mistaken / (missed + mistaken)))}"


def leaf_rules(tree: Tree, most_values: int | None = None) -> list[Rule]:
    """One rule per leaf, left to right."""
    writer = RuleWriter(tree, most_values)
    return [
        Rule(number, node, writer.words(writer.path(node)), prediction_text(tree, node))
        for number, node in enumerate(tree.leaves.tolist(), 1)
    ]


def class_rules(tree: Tree) -> dict[str, list[tuple[str, ...]]]:
    """For each class that some leaf predicts, the alternatives that lead to it.

    A branch whose leaves all agree is one alternative, and so are sibling branches that agree.
    """
    agreed = [int(prediction) for prediction in tree.prediction]  # -1 where the leaves below differ
    for node in reversed(range(tree.n_nodes)):
        if below := {agreed[child] for child in tree.children(node)}:
            agreed[node] = below.pop() if len(below) == 1 else -1
    writer = RuleWriter(tree)
    alternatives: dict[int, list[tuple[str, ...]]] = {} if agreed[0] < 0 else {agreed[0]: [()]}
    waiting = [0] if agreed[0] < 0 else []
    while waiting:
        node = waiting.pop()
        children = tree.children(node)
        for label in {agreed[child] for child in children} - {-1}:
            united = _united([branch_condition(tree, child) for child in children if agreed[child] == label])
            paths = [_narrowed(writer.path(node), condition) for condition in united]
            alternatives.setdefault(label, []).extend(map(writer.words, paths))
        waiting += [child for child in reversed(children) if agreed[child] < 0]
    return {tree.schema.classes[label]: alternatives[label] for label in sorted(alternatives)}


def _narrowed(path: Path, condition: Condition) -> Path:
    return path | {condition.column: path.get(condition.column, condition) & condition}


def _united(siblings: list[Condition]) -> list[Condition]:
    """The fewest conditions that hold where any of a split's `siblings` does."""
    united: list[Condition] = []
    for condition in sorted(siblings, key=lambda sibling: sibling.only_missing):
        last = united[-1] if united else None
        if last is not None and condition.only_missing:
            united[-1] = replace(last, missing=True, listed=last.listed or condition.listed, present=False)
        elif last is not None and last.codes is not None and condition.codes is not None:
            missing, listed = last.missing or condition.missing, last.listed or condition.listed
            united[-1] = replace(last, codes=last.codes | condition.codes, missing=missing, listed=listed)
        elif last is not None and last.high == condition.low:
            united[-1] = replace(last, high=condition.high, missing=last.missing or condition.missing)
        else:
            united.append(condition)
    return united
