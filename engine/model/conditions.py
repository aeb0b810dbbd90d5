"""The conditions that lead to a node, merged per column and put in the user's own words."""

from __future__ import annotations

import math
from dataclasses import dataclass

from engine.base.wording import listing
from engine.data.schema import Column, Kind, Schema
from engine.model.questions import Question
from engine.model.tree import Tree


@dataclass(frozen=True)
class Condition:
    """A value meets it by lying in `low < x ≤ high` and, if there are `codes`, being one of them."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    missing: bool = False
    """Whether a missing value meets it too, and training rows showed that."""

    @property
    def only_missing(self) -> bool:
        return self.low >= self.high or self.codes == frozenset()

    def __and__(self, other: Condition) -> Condition:
        sets = [codes for codes in (self.codes, other.codes) if codes is not None]
        codes = frozenset.intersection(*sets) if sets else None
        low, high = max(self.low, other.low), min(self.high, other.high)
        return Condition(self.column, low, high, codes, self.missing and other.missing)


def question_condition(question: Question, branch: int, missing: bool = False) -> Condition:
    places = [place for place, answer in enumerate(question.branches) if answer == branch]
    if question.exact or not places:
        codes = frozenset(int(question.keys[place]) for place in places)
        return Condition(question.column, codes=codes, missing=missing or not places)
    low = question.keys[places[0] - 1] if places[0] else -math.inf
    return Condition(question.column, low, question.keys[places[-1]], missing=missing)


def branch_condition(tree: Tree, node: int) -> Condition:
    """What the parent asks of the rows that it sends to `node`. Surrogates and spread rows are not spelled out."""
    parent = tree.parent[node]
    branch = int(node - tree.first_child[parent])
    takes_missing = tree.missing[parent] == branch and tree.n_questions[parent] == 1 and tree.missing_rows[parent] > 0
    return question_condition(tree.questions[tree.question_starts[parent]], branch, bool(takes_missing))


def path_conditions(tree: Tree, node: int) -> list[Condition]:
    """One condition per column on the way to `node`, in the order first asked."""
    merged: dict[int, Condition] = {}
    for step in tree.lineage(node)[1:]:
        condition = branch_condition(tree, step)
        merged[condition.column] = merged.get(condition.column, condition) & condition
    return list(merged.values())


def describe_test(condition: Condition, column: Column, most_values: int | None = None) -> str:
    """The words after the column's name, such as "≤ 264" or "is Rain or Sunny". Past `most_values`: "or 7 more"."""
    if condition.only_missing:
        return "is missing"
    if condition.codes is None and condition.low == -math.inf and condition.high == math.inf:
        return "is anything" if condition.missing else "is not missing"
    if condition.codes is None:
        test = _describe_interval(condition, column)
    else:
        test = _describe_levels(sorted(condition.codes), column, most_values)
    return f"{test}, or missing" if condition.missing else test


def describe(condition: Condition, schema: Schema, most_values: int | None = None) -> str:
    column = schema.columns[condition.column]
    return f"{column.name} {describe_test(condition, column, most_values)}"


def describe_path(tree: Tree, node: int, most_values: int | None = None) -> str:
    parts = [describe(condition, tree.schema, most_values) for condition in path_conditions(tree, node)]
    return " and ".join(parts) or "All rows"


def _describe_interval(condition: Condition, column: Column) -> str:
    above, up_to = ("is after", "is up to") if column.kind is Kind.DATE else (">", "≤")
    if condition.low == -math.inf:
        return f"{up_to} {column.text(condition.high)}"
    if condition.high == math.inf:
        return f"{above} {column.text(condition.low)}"
    return f"{above} {column.text(condition.low)} and {up_to.removeprefix('is ')} {column.text(condition.high)}"


def _describe_levels(codes: list[int], column: Column, most_values: int | None) -> str:
    labels = [column.labels[code] for code in codes]
    if column.kind is Kind.ORDERED and len(codes) > 2 and codes[-1] - codes[0] + 1 == len(codes):
        return f"is {labels[0]} to {labels[-1]}"
    return f"is {listing(labels, 'or', most_values)}"
