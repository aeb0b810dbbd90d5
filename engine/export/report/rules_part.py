"""The parts of a report that list a model's segments and a tree's rules."""

from collections.abc import Mapping

import numpy as np

from engine.base.wording import percent
from engine.evaluate.segments.columns import Part, TableColumn, columns_of
from engine.evaluate.segments.table import GainsTable
from engine.export.report.markup import Html, bullets, joined, table, tag
from engine.model import conditions, rules
from engine.model.cautions import beyond_the_rules
from engine.model.tree import Tree

_MOST_RULES = 300
_MOST_ALTERNATIVES = 40
_MOST_VALUES = 20
_IN_THE_RULES_CELL = ("name", "note", "small", "steadiness")


def rules_part(gains: GainsTable, keys: Mapping[str, Html]) -> Html:
    """`keys` are the classes' labels with their colours."""
    parts = [tag("p", gains.summary), _table(gains, keys)]
    if gains.segments is None:
        return joined([*parts, tag("p", gains.caption, look="muted")])
    tree = gains.segments.tree
    about = tag("p", " ".join([gains.caption, *beyond_the_rules(tree)]), look="muted")
    return joined([*parts, about, _by_class(tree, keys)])


def _table(gains: GainsTable, keys: Mapping[str, Html]) -> Html:
    listed, cut = np.sort(np.argsort(-gains.rates.rows, kind="stable")[:_MOST_RULES]), ""
    if len(listed) < len(gains):
        held = percent(float(gains.rates.share[listed].sum()))
        cut = f"The {_MOST_RULES} largest of {len(gains):,} leaves, with {held} of the rows."
    by_key = {column.key: column for column in columns_of(gains)}
    shown = [it for it in by_key.values() if it.part is Part.MAIN and it.key not in _IN_THE_RULES_CELL]

    def cell(column: TableColumn, row: int) -> str:
        if column.key == "rule":
            name, *asides = (by_key[key].text(row) if key in by_key else "" for key in _IN_THE_RULES_CELL)
            aside = tag("div", " · ".join(filter(None, asides)), look="muted")
            return joined([tag("div", tag("b", name)), gains.rule(row, _MOST_VALUES), aside])
        if column.key == "rate":
            ends = f"{by_key['low'].text(row)} to {by_key['high'].text(row)}"
            return joined([tag("b", column.text(row)), tag("div", ends * ("–" not in ends), look="muted")])
        return keys[column.text(row)] if column.key == "prediction" else column.text(row)

    rows = [[cell(column, row) for column in shown] for row in listed.tolist()]
    figures = [place for place, column in enumerate(shown) if column.values is not None]
    return joined([tag("p", cut), table([column.title for column in shown], rows, figures)])


def _by_class(tree: Tree, keys: Mapping[str, Html]) -> Html:
    by_class = rules.class_rules(tree) if tree.schema.classifies and tree.n_leaves <= _MOST_RULES else {}
    if len(by_class) < 2 or sum(map(len, by_class.values())) > _MOST_ALTERNATIVES:
        return Html("")
    parts = []
    for label, alternatives in by_class.items():
        parts.append(tag("h3", f"{tree.schema.target.title} is ", keys[label], " if"))
        parts.append(bullets(map(conditions.joined, alternatives), "alternatives"))
    return joined(parts)
