"""Trees with every kind of split, trees of every method, and rows that sit on their thresholds."""

from dataclasses import replace
from datetime import timedelta
from functools import cache

import numpy as np
import pandas as pd

import engine
from engine.api import Model
from engine.data.encoding import date_part_columns, encode_rows
from engine.data.schema import EPOCH, Column, Kind, Schema
from engine.learn.methods import resolve
from engine.model.questions import SPREAD, STAY, Question, Questions
from engine.project.document import Document
from engine.project.run import Run
from tests import random_trees

AWKWARD = (*random_trees.AWKWARD, 'say "hi"', "a\\n", "a*", "A*", "SORT(A1:.B2)", "{a,b}")
UNRULY = ("two\nlines", " padded ", "x" * 300, "_x0041_", "#N/A", "007", "%s {0}", "'; DROP TABLE data; --")
DAY = 86_400.0
CUTS = {
    "select": [-1e9, -2.5, 0.0, 1e-9, 0.1, 0.3, 2.45, 16_777_216.0, 1e21],
    'weight "kg"': np.random.default_rng(1).normal(size=60).tolist(),
    "O'Neil's -- #1": [float(step) for step in range(60)],
    "when": [-30_000 * DAY, 11_016 * DAY, 18_321 * DAY, 18_321.5 * DAY, 19_000 * DAY + 0.25, 19_782 * DAY + 61],
}
COLUMNS = (
    *(Column(name, Kind.DATE if name == "when" else Kind.NUMBER) for name in CUTS),
    *date_part_columns("when"),
    Column("=名前 <i>", Kind.CATEGORY, AWKWARD),
    Column("place", Kind.CATEGORY, (0, 1, 2.5, 30)),
    Column("flag", Kind.CATEGORY, (False, True)),
    Column("size\n%s", Kind.ORDERED, ("low", "mid", "high")),
)
UNRULY_COLUMN = Column("Prediction", Kind.CATEGORY, UNRULY)
POLICIES = ("branch", "surrogate", "spread", "stay")


def tricky_tree(seed, policy, n_nodes=18, classes=AWKWARD[4:7], depth=0, costs=False, unruly=False):
    """A random tree that asks about `COLUMNS`, below a chain `depth` long. With no `classes` the target is a number."""
    random = np.random.default_rng(seed)
    columns = (*COLUMNS, UNRULY_COLUMN) if unruly else COLUMNS
    shape = random_trees.random_tree(seed, n_nodes, widths=(2,) if policy == "surrogate" else (2, 2, 3, 4), longest=1)
    n_children = [2, *[2, 0] * depth, *shape.n_children[1:]] if depth else shape.n_children
    if depth:
        n_children[2 * depth - 1] = shape.n_children[0]
    target = Column("target", Kind.CATEGORY if classes else Kind.NUMBER, tuple(classes))
    tree = random_trees.tree_of_shape(n_children, Schema(shape.schema.columns, target), random)
    asked, missing = [[] for _ in n_children], np.full(tree.n_nodes, STAY, np.int32)
    for node in np.flatnonzero(~tree.is_leaf):
        links_below = max(depth - int(tree.depth[node]), 0)
        asked[node], missing[node] = _split(random, columns, policy, int(tree.n_children[node]), links_below)
    return replace(
        tree,
        schema=Schema(columns, target),
        n_questions=np.array([len(own) for own in asked], np.int32),
        questions=Questions.of([question for own in asked for question in own]),
        missing=missing,
        unseen_stays=policy == "stay" or (policy in ("spread", "surrogate") and seed % 3 == 0),
        costs=random.integers(1, 6, (len(classes),) * 2) * (1 - np.eye(len(classes))) if costs else None,
    )


def _split(random, columns, policy, width, links_below):
    if links_below:  # each link keeps all values but the highest, so that rows do reach the bottom
        first = Question.cuts(2, [float(links_below)])
    elif policy in ("branch", "stay") and width == 2 and random.random() < 0.2:
        return [Question.cuts(int(random.integers(len(columns))), [])], 1
    else:
        first = _question(random, columns, width)
    surrogates = [_question(random, columns, 2, True) for _ in range(random.integers(4) * (policy == "surrogate"))]
    if policy in ("spread", "stay") and random.random() < 0.8:
        return [first], SPREAD if policy == "spread" else STAY
    return [first, *surrogates], int(random.integers(width))


def _question(random, columns, width, may_flip=False):
    index = int(random.choice([at for at, column in enumerate(columns) if not 0 < len(column.levels) < width]))
    column = columns[index]
    if not column.has_levels:
        question = Question.cuts(index, random.choice(CUTS[column.name], width - 1, replace=False).tolist())
        return Question(index, False, question.keys, (1, 0)) if may_flip and random.random() < 0.5 else question
    seen = random.permutation(len(column.levels))[: random.integers(width, len(column.levels) + 1)]
    return Question.groups(index, [seen[branch::width].tolist() for branch in range(width)])


def tricky_rows(seed, n_rows=120, closest=False):
    """Values on each threshold and beside it, missing ones and unseen ones. `closest` goes to the very next float."""
    return _tricky_rows(seed, n_rows, closest).copy()


@cache
def _tricky_rows(seed, n_rows, closest):
    random = np.random.default_rng(seed)
    pools = {}
    for name, cuts in CUTS.items():
        steps = [np.spacing(abs(cut) or 1e-30) if closest else max(abs(cut), 1e-9) * 1e-12 for cut in cuts]
        if name == "when":
            seconds = [cut + step for cut in cuts for step in (0, 1e-6 if closest and cut > 0 else 1, -1, DAY * 45)]
            seconds += (random.integers(-40_000, 40_000, 20) * DAY).tolist()
            pools[name] = pd.Series([EPOCH + timedelta(seconds=second) for second in seconds])
        else:
            near = [cut + side * step for cut, step in zip(cuts, steps, strict=True) for side in (-1, 0, 0, 1)]
            pools[name] = pd.Series([*near, np.inf, -np.inf])
    pools["=名前 <i>"] = pd.Series([*AWKWARD, "r&d", "O'Neil ", "ab", ""])
    pools["place"] = pd.Series([0, 1, 2.5, 30, 7])
    pools["flag"] = pd.Series([False, True], dtype=object)
    pools["size\n%s"] = pd.Series(["low", "mid", "high", "HIGH"])
    pools["Prediction"] = pd.Series([*UNRULY, "7", "padded", "A"])
    gaps = random.choice([0, 0.2, 0.6], n_rows)
    picked = {
        name: pool[random.integers(len(pool), size=n_rows)].reset_index(drop=True) for name, pool in pools.items()
    }
    return pd.DataFrame({name: values.mask(random.random(n_rows) < gaps) for name, values in picked.items()})


METHODS = {
    "guided": {"method": "guided"},
    "cart": {"method": "cart", "missing": "surrogate", "pruning": "none", "max_depth": 4},
    "id3": {"method": "id3", "max_depth": 3},
    "c45": {"method": "c45"},
    "chaid": {"method": "chaid", "alpha_split": 0.5, "min_leaf": 5, "max_depth": 3},
    "cart regression": {"method": "cart", "target": "amount", "pruning": "none", "max_depth": 4},
    "chaid regression": {"method": "chaid", "target": "amount", "min_leaf": 5, "max_depth": 3},
    "cart shared rows": {"method": "cart", "missing": "fractional", "pruning": "none", "max_depth": 4},
    "cart costs": {"method": "cart", "pruning": "none", "max_depth": 3, "costs": {"=1+1": {"O'Neil": 6}}},
    "one leaf": {"method": "cart", "min_split": 10_000},
}
SHAPES = {
    **{
        f"{policy} {name}": {"seed": 4 * place + step, "policy": policy, **target}
        for place, (name, target) in enumerate(
            {
                "text": {},
                "number": {"classes": ()},
                "costs": {"costs": True, "unruly": True},
                "flags": {"classes": (False, True)},
                "codes": {"classes": (0, 1, 5)},
            }.items()
        )
        for step, policy in enumerate(POLICIES)
    },
    "giant surrogate": {"seed": 3, "policy": "surrogate", "n_nodes": 4000, "depth": 50},
    "giant spread": {"seed": 3, "policy": "spread", "n_nodes": 3200, "depth": 50},
}
CASES = [*METHODS, *SHAPES]


@cache
def training_table():
    """A table with awkward names and missing values, which lacks some of the categories of `tricky_rows`."""
    frame = tricky_rows(99, 500).replace([np.inf, -np.inf, "", "ab", "r&d", "HIGH", "A"], np.nan)
    frame = frame[frame["place"] != 7].infer_objects().astype({"place": "category"})
    signal = (
        frame['weight "kg"'].fillna(0.5) + frame["=名前 <i>"].isin(AWKWARD[::2]) * 1.5 - (frame["size\n%s"] == "low")
    )
    signal += (frame["when"].dt.year > 2010) + np.random.default_rng(0).normal(0, 0.3, len(frame))
    return frame.assign(amount=signal * 1000, target=pd.qcut(signal, 3, AWKWARD[4:7]).astype(str))


@cache
def trained(name):
    settings = {"target": "target", **METHODS[name]}
    ignored = {"amount", "target"} - {settings["target"]}
    return engine.train(training_table(), ignore=ignored, date_parts=["when"], **settings)


@cache
def model_for(name):
    if name in METHODS:
        return trained(name)
    tree = tricky_tree(**SHAPES[name])
    run = Run(title=name, settings=resolve("cart", {}, tree.schema.classifies), model=tree)
    return Model(tree, None, lambda: Document().adding(run))


def exported(model, path):
    model.export(path)
    return path.read_bytes().decode()


def rows_for(name, n_rows=120, closest=False):
    """A trained tree's thresholds are not known beforehand, so rows are put on them here."""
    frame, tree = tricky_rows(CASES.index(name), n_rows, closest), tree_of(name)
    for row, node in enumerate(np.flatnonzero(~tree.is_leaf)[: n_rows // 2] if name in METHODS else ()):
        column, cut = tree.schema.columns[tree.column[node]], tree.split(node).questions[0].keys[0]
        if column.kind is Kind.NUMBER:
            frame.loc[row::7, column.name] = frame.loc[row::7, column.name].mask(lambda it: it.index % 2 == 0, cut)
    return frame


def tree_of(name):
    return model_for(name)._predictor


def assert_agrees(model, frame, predictions, probabilities, spelled=lambda label: label):
    """`spelled` gives a class as a program that answers in text would write it."""
    wanted = model.predict(frame)
    if wanted.dtype == float:
        np.testing.assert_allclose(np.array(predictions, float), wanted, rtol=1e-11, atol=1e-9)
    else:
        assert list(predictions) == list(map(spelled, wanted))
        np.testing.assert_allclose(np.array(probabilities, float), model.predict_proba(frame), rtol=0, atol=1e-12)


def ends_of(name):
    tree = tree_of(name)
    return tree.ends(encode_rows(tree.schema.columns, rows_for(name), tree.used_columns))
