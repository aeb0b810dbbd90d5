"""Shortcuts for tests of learning: small tables, and trees with their insides showing."""

import numpy as np
import pandas as pd

from engine.data.dataset import encode_table
from engine.data.encoding import encode_rows
from engine.data.sample import sample_for
from engine.edit.steering import Workbench
from engine.learn import methods, training
from engine.model.conditions import branch_condition
from engine.prepare.roles import ROLE_SPECS

UNPRUNED = {"pruning": "none", "max_depth": None, "min_leaf": 1, "min_split": 2}


def prepared(frame, target="y", method="cart", **chosen):
    roles = {name: spec.check(chosen.pop(name)) for name, spec in ROLE_SPECS.items() if name in chosen}
    data = encode_table(frame, target, task=chosen.get("task", "auto"), threads=chosen.get("threads"), **roles)
    return data, methods.resolve(method, chosen, data.schema.classifies)


def fitted(frame, target="y", method="cart", **chosen):
    return training.fit(*prepared(frame, target, method, **chosen))


def grown(frame, target="y", method="cart", **chosen):
    return fitted(frame, target, method, **chosen).model


def workbench(frame, target="y", method="cart", **chosen):
    data, settings = prepared(frame, target, method, **chosen)
    return Workbench(data, settings, sample_for(data))


def root_candidates(frame, target="y", method="cart", **chosen):
    """Each column's best split of the whole table, by name."""
    bench = workbench(frame, target, method, **chosen)
    root = bench.bare_root()
    return {root.schema.columns[it.column].name: it for it in bench.candidates(root, 0)}


def table_of(*children):
    """A table whose column x parts the rows into children with these class counts."""
    rows = [(f"v{x}", f"c{y}") for x, counts in enumerate(children) for y, n in enumerate(counts) for _ in range(n)]
    return pd.DataFrame(rows, columns=["x", "y"])


def matrix_of(tree, frame):
    return encode_rows(tree.schema.columns, frame, range(len(tree.schema.columns)))


def predictions(tree, frame):
    decided = tree.decide(matrix_of(tree, frame))
    return np.array(tree.schema.target.levels, object)[decided] if tree.schema.classifies else decided


def column_at(tree, node):
    return None if tree.is_leaf[node] else tree.schema.columns[tree.column[node]].name


def groups_at(tree, node):
    """The labels that lead to each child, with None for missing."""
    labels, groups = tree.schema.columns[tree.column[node]].labels, []
    for child in tree.children(node):
        condition = branch_condition(tree, child)
        groups.append({labels[code] for code in condition.codes} | ({None} if condition.missing else set()))
    return groups


def assert_same_tree(first, second):
    for name in ("n_children", "n_questions", "missing", "counts", "weight", "value", "gain", "log_p", "stop"):
        np.testing.assert_array_equal(getattr(first, name), getattr(second, name), name)
    for name, array in vars(first.questions).items():
        np.testing.assert_array_equal(array, getattr(second.questions, name), name)


def mixed_table(seed, n_rows=300, n_classes=3, missing=0.1):
    """Every kind of column, with ties, missing values and a weight column w. No classes means a numeric target."""
    random = np.random.default_rng(seed)
    number, whole, code = random.normal(size=n_rows), random.integers(6, size=n_rows), random.integers(5, size=n_rows)
    grade = random.integers(4, size=n_rows)
    frame = pd.DataFrame(
        {
            "number": number,
            "echo": (number + random.normal(size=n_rows) / 2).round(1),
            "whole": whole.astype(float),
            "colour": np.array(list("abcde"), object)[code],
            "grade": pd.Categorical.from_codes(grade, ["low", "mid", "high", "top"], ordered=True),
            "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(40, size=n_rows), "D"),
        }
    )
    frame = frame.mask(random.random(frame.shape) < missing)
    signal = number + whole / 3 + code % 2 + grade / 2 + random.normal(size=n_rows)
    y = np.char.add("c", (signal.argsort().argsort() * n_classes // n_rows).astype(str)) if n_classes else signal
    return frame.assign(w=random.uniform(0.2, 3, n_rows), y=y)
