"""The conditions that lead to a node, merged per column and put in the user's own words.

A row that meets the words of a node's conditions goes to that node. The training rows there all meet them, except
those that `Tree.indirect_rows` counts.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import reduce
from operator import and_

from engine.data.schema import Column, Kind, Schema
from engine.model.phrases import interval_phrase, list_phrase, scale_phrase
from engine.model.questions import Question
from engine.model.tree import Tree

_FEW, _SEVERAL = 3, 5
"""A list this short is given whole, even if that of the other values is shorter."""
_MOST_COMPARED = 12


@dataclass(frozen=True)
class Condition:
    """A value meets it by lying in `low < x ≤ high` and, if there are `codes`, being one of them."""

    column: int
    low: float = -math.inf
    high: float = math.inf
    codes: frozenset[int] | None = None
    missing: bool = False
    """Whether a missing value meets it too, and training rows showed that."""
    listed: frozenset[int] | None = None
    """If set, any category that is not one of these meets it too: its branch takes those that the node never saw."""
    present: bool = False
    """Whether it asks outright that there be a value."""

    @property
    def only_missing(self) -> bool:
        """Going by the training rows."""
        return self.low >= self.high or self.codes == frozenset()

    def takes(self, code: int) -> bool:
        return self.codes is None or code in self.codes or (self.listed is not None and code not in self.listed)

    def n_levels(self, column: Column) -> int:
        return len(self.codes or ()) + (0 if self.listed is None else len(column.levels) - len(self.listed))

    def levels(self, column: Column) -> list[int]:
        """The codes of all the column's categories that meet it."""
        return sorted(self.codes or ()) if self.listed is None else list(filter(self.takes, range(len(column.levels))))

    def __and__(self, other: Condition) -> Condition:
        sets = [it for it in (self, other) if it.codes is not None]
        codes = listed = None
        if sets:
            codes = frozenset(code for it in sets for code in it.codes or () if self.takes(code) and other.takes(code))
            if all(it.listed is not None for it in sets):
                listed = frozenset().union(*(it.listed or () for it in sets))
        low, high = max(self.low, other.low), min(self.high, other.high)
        missing, present = self.missing and other.missing, self.present or other.present
        return Condition(self.column, low, high, codes, missing, listed, present)


def question_condition(question: Question, branch: int, missing: bool = False) -> Condition:
    places = [place for place, answer in enumerate(question.branches) if answer == branch]
    if question.exact or not places:
        codes = frozenset(int(question.keys[place]) for place in places)
        return Condition(question.column, codes=codes, missing=missing or not places)
    low = question.keys[places[0] - 1] if places[0] else -math.inf
    present = len(places) == len(question.keys) and not missing
    return Condition(question.column, low, question.keys[places[-1]], missing=missing, present=present)


def branch_condition(tree: Tree, node: int) -> Condition:
    """What the parent asks of the rows that it sends to `node`. Surrogates and spread rows are not spelled out."""
    parent = tree.parent[node]
    branch, question = int(node - tree.first_child[parent]), tree.questions[tree.question_starts[parent]]
    takes_rest = tree.missing[parent] == branch and tree.n_questions[parent] == 1
    condition = question_condition(question, branch, bool(takes_rest and tree.missing_rows[parent] > 0))
    if takes_rest and question.exact and not tree.unseen_stays:
        return replace(condition, listed=frozenset(map(int, question.keys)))
    return condition


def shown_condition(tree: Tree, node: int) -> Condition:
    """`branch_condition`, without the categories that earlier splits have sent elsewhere."""
    own = branch_condition(tree, node)
    if own.listed is None or len(own.listed) == len(tree.schema.columns[own.column].levels):
        return own
    steps = [step for step in tree.lineage(node)[1:-1] if tree.column[tree.parent[step]] == own.column]
    return replace(reduce(and_, (branch_condition(tree, step) for step in steps), own), missing=own.missing)


def path_conditions(tree: Tree, node: int) -> list[Condition]:
    """One condition per column on the way to `node`, in the order first asked."""
    merged: dict[int, Condition] = {}
    for step in tree.lineage(node)[1:]:
        condition = branch_condition(tree, step)
        merged[condition.column] = merged.get(condition.column, condition) & condition
    return list(merged.values())


def branch_label(tree: Tree, node: int, most_values: int | None = None) -> str:
    """The words for a branch that is seen beside its siblings: "3 or less", "Sales or HR", "any other"."""
    condition = shown_condition(tree, node)
    column = tree.schema.columns[condition.column]
    if not condition.n_levels(column):
        return describe_test(condition, column).removeprefix("is ")
    codes = condition.levels(column)
    words = scale_phrase(column, codes)
    if not words and len(codes) > _FEW and _is_the_rest(tree, node, column):
        words = "any other"
    elif not words:
        words = column.labels[codes[0]] if len(codes) == 1 else list_phrase(column, codes, most_values)
    return f"{words}, or missing" if condition.missing else words


def describe_test(condition: Condition, column: Column, most_values: int | None = None, also: str = "") -> str:
    """The words after the column's title, such as "is 264 or less". `also` is one more value that meets it."""
    extras = [also] * bool(also) + ["missing"] * condition.missing
    if condition.codes is None and condition.low == -math.inf and condition.high == math.inf:
        return "is anything" if condition.missing else "is not missing"
    if condition.only_missing and not condition.n_levels(column):
        # Without `missing`, an earlier split of this column sent only some blanks this way.
        return "is " + (", or ".join(extras) or "missing in some cases")
    if condition.codes is None:
        words = interval_phrase(column, condition.low, condition.high)
    elif others := _exceptions(condition, column):
        named = list_phrase(column, others, most_values)
        words = f"any known value but {named}" if condition.listed is None or condition.present else f"not {named}"
        return "is " + ", or ".join([*extras, words])
    else:
        codes = condition.levels(column)
        words = scale_phrase(column, codes) or list_phrase(column, codes, most_values)
    return "is " + ", or ".join([words, *extras])


def describe(condition: Condition, schema: Schema, most_values: int | None = None) -> str:
    column = schema.columns[condition.column]
    return f"{column.title} {describe_test(condition, column, most_values)}"


def clause(condition: Condition, column: Column, most_values: int | None = None, also: str = "") -> str:
    """A condition as one of several that are joined by "and": in brackets, if it offers alternatives."""
    words = f"{column.title} {describe_test(condition, column, most_values, also)}"
    n_named = len(_exceptions(condition, column)) or condition.n_levels(column)
    is_range = condition.codes is None or (n_named > 2 and bool(scale_phrase(column, condition.levels(column))))
    n_alternatives = (1 if is_range else n_named) + condition.missing + bool(also)
    return f"({words})" if n_alternatives > 1 else words


def clauses(conditions: list[Condition], schema: Schema, most_values: int | None = None) -> list[str]:
    if len(conditions) == 1:
        return [describe(conditions[0], schema, most_values)]
    return [clause(it, schema.columns[it.column], most_values) for it in conditions]


def joined(conditions: Iterable[str]) -> str:
    return " and ".join(conditions) or "All rows"


def describe_path(tree: Tree, node: int, most_values: int | None = None) -> str:
    return joined(clauses(path_conditions(tree, node), tree.schema, most_values))


def names_exceptions(condition: Condition, column: Column) -> bool:
    """Whether its words list the categories that fail it, as there are fewer of those."""
    return bool(_exceptions(condition, column))


def _exceptions(condition: Condition, column: Column) -> list[int]:
    n_levels = condition.n_levels(column)
    if n_levels <= (_SEVERAL if condition.listed is None else _FEW) or 2 * n_levels <= len(column.levels):
        return []
    if column.kind is Kind.ORDERED and scale_phrase(column, condition.levels(column)):
        return []
    return sorted(set(condition.listed or range(len(column.levels))) - (condition.codes or set()))


def _is_the_rest(tree: Tree, node: int, column: Column) -> bool:
    """Whether the branch has more categories than any sibling, and no category that can come here is left over."""
    parent = int(tree.parent[node])
    if tree.n_children[parent] > _MOST_COMPARED:
        return False
    branches = {child: shown_condition(tree, child) for child in tree.children(parent)}
    largest = max(
        branches,
        key=lambda child: (branches[child].n_levels(column), child == tree.first_child[parent] + tree.missing[parent]),
    )
    if largest != node or branches[node].listed is not None:
        return largest == node
    above = next((it for it in path_conditions(tree, parent) if it.column == tree.column[parent]), None)
    n_coming = above.n_levels(column) if above and above.codes is not None else len(column.levels)
    return sum(it.n_levels(column) for it in branches.values()) >= n_coming
