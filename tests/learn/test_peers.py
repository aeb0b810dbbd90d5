"""Trees against those of Weka's J48, rpart and scikit-learn."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_regression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.learning import UNPRUNED, column_at, fitted, grown, predictions
from tests.tables import reference, sample, shared_path

SAMPLED = ["churn.churn", "penguins.species"]
COMPLETE = ["attrition", "credit-g", "glass", "ionosphere", "iris", "segment"]
WITH_MISSING = ["credit", "labor", "soybean", "vote"]
RPART = {"missing": "surrogate", "cp": 0.01, "min_split": 20, "min_leaf": 7, "max_depth": 30}


def case(name, peer):
    """A table, its target and the peer's tree. "penguins.sex" is a sample, whose tree `peer_trees/make.R` wrote."""
    table, _, target = name.partition(".")
    if not target:
        return *reference(name), shared_path("reference", "trees", f"{name}.{peer}.txt").read_text()
    frame = sample(table).drop(columns="Day", errors="ignore")
    printed = (Path(__file__).parent / "peer_trees" / f"{name}.{peer}.txt").read_text()
    return frame.dropna() if peer == "rpart" else frame, target, printed


@pytest.mark.parametrize("name", [*SAMPLED, "play-tennis.PlayTennis", "loans.Defaulted", *COMPLETE, *WITH_MISSING])
def test_c45_equals_j48(name):
    frame, target, printed = case(name, "j48")
    weights = [float(it) for it in re.findall(r"\(([\d.]+)(?:/[\d.]+)?\)$", printed, re.MULTILINE)]
    tree = grown(frame, target, "c45")
    assert sorted(tree.weight[tree.is_leaf]) == pytest.approx(sorted(filter(None, weights)), abs=0.0051)
    assert (predictions(tree, frame) == frame[target]).sum() == int(re.search(r"rows: (\d+)", printed)[1])


@pytest.mark.parametrize(
    "name", [*SAMPLED, "penguins.sex", "penguins.body_mass_g", *COMPLETE, "concrete", "sacramento"]
)
def test_cart_equals_rpart(name):
    frame, target, printed = case(name, "rpart")
    lines = re.findall(r"^ *(\d+)\) ([\w-]+).*? (\d+) +[\d.e+]+ +(?:[\d.]+|[^\d ].*\))[ *]*$", printed, re.MULTILINE)
    sizes, columns = {int(at): int(n) for at, _, n in lines}, {int(at) // 2: column for at, column, _ in lines}
    tree = grown(frame, target, **RPART)
    ours = [(tree.depth[node], tree.rows[node], column_at(tree, node) or "") for node in range(tree.n_nodes)]
    assert sorted(ours) == sorted((at.bit_length() - 1, n, columns.get(at, "")) for at, n in sizes.items())


def numeric_table(criterion):
    if criterion == "variance":
        x, y = make_regression(300, 5, noise=20, random_state=0)
        peer = DecisionTreeRegressor()
    else:
        x, y = make_classification(400, 6, n_informative=4, n_classes=3, flip_y=0.1, random_state=0)
        peer = DecisionTreeClassifier(criterion=criterion)
    frame = pd.DataFrame(x.astype(np.float32)).assign(w=np.random.default_rng(0).integers(1, 200, len(y)), y=y)
    return (
        frame,
        peer,
        {"criterion": criterion, "weight": "w", "task": "auto" if y.dtype == float else "classification"},
    )


@pytest.mark.parametrize("criterion", ["gini", "entropy", "variance"])
def test_unpruned_gains_equal_scikit_learns(criterion):
    frame, peer, chosen = numeric_table(criterion)
    tree, theirs = grown(frame, **chosen, **UNPRUNED), peer.fit(frame.iloc[:, :-2].to_numpy(), frame.y, frame.w).tree_
    pairs, n_compared = [(0, 0)], 0
    for node, other in pairs:
        children = [theirs.children_left[other], theirs.children_right[other]]
        assert tree.is_leaf[node] == (children[0] < 0)
        if not tree.is_leaf[node]:
            fall = theirs.impurity[other] - np.average(
                theirs.impurity[children], weights=theirs.weighted_n_node_samples[children]
            )
            assert tree.gain[node] == pytest.approx(
                fall / theirs.impurity[other] if criterion == "variance" else fall, rel=1e-5
            )
            n_compared += 1
            if tree.column[node] == theirs.feature[other]:  # else a tie went the other way
                pairs += zip(tree.children(node), children, strict=True)
    assert n_compared > 50


@pytest.mark.parametrize("criterion", ["gini", "variance"])
def test_pruning_sequence_equals_scikit_learns(criterion):
    frame, peer, chosen = numeric_table(criterion)
    sizes = fitted(frame, **chosen, min_leaf=8).sizes
    path = peer.set_params(min_samples_leaf=8).cost_complexity_pruning_path(
        frame.iloc[:, :-2].to_numpy(), frame.y, frame.w
    )
    risks = []
    for tree in map(sizes.tree, range(len(sizes))):
        impurity = tree.variance if criterion == "variance" else 1 - (tree.value**2).sum(axis=1)
        risks.append(np.average(impurity[tree.is_leaf], weights=tree.weight[tree.is_leaf]))
    assert len(risks) > 15
    assert risks[::-1] == pytest.approx(path.impurities)
    assert [sizes.tree(step).n_leaves for step in range(len(sizes))] == sizes.n_leaves.tolist()
