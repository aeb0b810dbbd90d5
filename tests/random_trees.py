"""Trees of any shape with awkward names, made without data."""

import numpy as np

from engine.data.schema import Column, Kind, Schema
from engine.model.questions import STAY, Question, Questions
from engine.model.tree import Stop, Tree

AWKWARD = ("<15.75", "$10 - $20", "_other", "R&D", "<b>x</b>", "O'Neil", "=1+1", "東京", "$10_$20")
WORDS = (
    *AWKWARD,
    *("age", "total_day_minutes", "Müşteri sınıfı", "κλάση πελάτη", "Среднемесячный доход", "WWWWWWWW", "iiii"),
    *("東京都の顧客満足度調査", "고객 만족도", "مستوى الدخل", "רמת הכנסה", "e\u0301te\u0301", "two\nlines", "a\x07b"),
    "Donaudampfschifffahrtsgesellschaftskapitänsmützenabzeichen",
)


def random_schema(rng, n_classes, longest=6, n_levels=40):
    def names(n):
        return tuple(f"{' '.join(rng.choice(WORDS, rng.integers(1, longest + 1)))} {place}" for place in range(n))

    number, category, other, target = names(4)
    columns = (
        Column(number, Kind.NUMBER),
        *(Column(name, Kind.CATEGORY, names(n_levels)) for name in (category, other)),
    )
    return Schema(columns, Column(target, Kind.CATEGORY if n_classes else Kind.NUMBER, names(n_classes)))


def random_tree(seed, n_nodes, n_classes=3, widths=(2, 2, 2, 2, 3, 5, 14), longest=6):
    """About `n_nodes` nodes, with a numeric target if there are no classes."""
    rng = np.random.default_rng(seed)
    n_children, waiting = [], 1
    while waiting:
        splits = len(n_children) + waiting < n_nodes and (waiting == 1 or rng.random() < 0.62)
        n_children.append(int(rng.choice(widths)) if splits else 0)
        waiting += n_children[-1] - 1
    return tree_of_shape(n_children, random_schema(rng, n_classes, longest, max(40, *widths)), rng)


def chain(depth):
    rng = np.random.default_rng(0)
    return tree_of_shape([2, *[0, 2] * (depth - 1), 0, 0], random_schema(rng, 2, longest=1), rng)


def tree_of_shape(n_children, schema, rng):
    """`n_children` is level by level. Leaves get random rows, and every other node the sum of its children's."""
    n_children, n = np.array(n_children, np.int32), len(n_children)
    parents = np.repeat(np.arange(n), n_children)
    counts = np.ceil(rng.dirichlet(np.full(schema.n_outputs, 0.3), n) * rng.integers(1, 300, (n, 1)) - 0.4).clip(0)
    counts[:, 0] += counts.sum(axis=1) == 0
    means = rng.normal(50, 20, n)
    sums = np.column_stack([counts, counts[:, 0] * means, counts[:, 0] * (means**2 + 25)]) * (n_children == 0)[:, None]
    for child in range(n - 1, 0, -1):
        sums[parents[child - 1]] += sums[child]
    counts, rows = sums[:, :-2], sums[:, :-2].sum(axis=1)
    value = counts / rows[:, None] if schema.classifies else (sums[:, -2] / rows)[:, None]
    questions = [_question(rng, schema, int(width)) for width in n_children if width]
    return Tree(
        schema,
        n_children,
        (n_children > 0).astype(np.int32),
        Questions.of(questions),
        missing=np.full(n, STAY, np.int32),
        missing_rows=np.zeros(n),
        counts=counts,
        weight=rows,
        value=value,
        variance=np.zeros(n) if schema.classifies else sums[:, -1] / rows - value[:, 0] ** 2,
        gain=np.where(n_children > 0, 0.1, np.nan),
        log_p=np.full(n, np.nan),
        stop=np.where(n_children > 0, Stop.SPLIT, Stop.PURE).astype(np.int32),
        criterion="gini",
    )


def _question(rng, schema, width):
    column = int(rng.integers(len(schema.columns)))
    if not schema.columns[column].has_levels:
        return Question.cuts(column, (rng.random() * 1000 + np.arange(width - 1) * 7.5).round(2).tolist())
    codes = rng.permutation(len(schema.columns[column].levels))[: width * int(rng.choice([1, 1, 2, 9]))]
    return Question.groups(column, np.array_split(codes, width))
