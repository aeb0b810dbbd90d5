import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_classification, make_friedman1
from sklearn.ensemble import AdaBoostClassifier, AdaBoostRegressor
from sklearn.tree import DecisionTreeClassifier

from engine.data.schema import Column, Kind, Schema
from engine.model.ensemble_combiner import Combiner
from tests.learning import grown, matrix_of, mixed_table, predictions


@pytest.mark.parametrize("n_classes", [2, 4])
def test_it_is_scikit_learns_samme(n_classes):
    x, y = make_classification(300, 6, n_informative=4, n_classes=n_classes, flip_y=0.1, random_state=0)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y.astype(str))
    ours = grown(frame, method="adaboost", n_trees=15, max_depth=1, learning_rate=0.7)
    peer = AdaBoostClassifier(DecisionTreeClassifier(max_depth=1), n_estimators=15, learning_rate=0.7).fit(x, y)
    says = ours.combiner.weights
    np.testing.assert_allclose(says / says.sum(), peer.estimator_weights_ / peer.estimator_weights_.sum())
    np.testing.assert_array_equal(predictions(ours, frame).astype(int), peer.predict(x))


def test_it_stops_at_a_tree_that_makes_no_mistake():
    assert len(grown(pd.DataFrame({"x": range(20), "y": ["a"] * 10 + ["b"] * 10}), method="adaboost").members) == 1


def test_its_chances_are_about_as_sure_as_it_is_right():
    model, unseen = grown(mixed_table(0, 600, 2), method="adaboost", n_trees=20), mixed_table(1, 2000, 2)
    sureness = model.outputs(matrix_of(model, unseen)).max(axis=1).mean()
    assert sureness == pytest.approx(np.mean(predictions(model, unseen) == unseen["y"]), abs=0.06)


def test_for_a_number_it_is_as_good_as_scikit_learns():
    x, y = make_friedman1(800, 5, random_state=0)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=y)
    model = grown(frame[:400], method="adaboost", n_trees=25)
    peer = AdaBoostRegressor(n_estimators=25, learning_rate=0.5, random_state=0).fit(x[:400], y[:400])
    assert np.std(predictions(model, frame[400:]) - y[400:]) < 1.1 * np.std(peer.predict(x[400:]) - y[400:])


def test_a_weighted_median():
    member_outputs, schema = (
        np.array([[5.0, 1.0], [1.0, 2.0], [3.0, 9.0]])[:, :, None],
        Schema((), Column("y", Kind.NUMBER)),
    )
    assert Combiner("median", np.array([4.0, 1, 2])).answers(member_outputs, schema, None).decisions.tolist() == [5, 1]
    assert Combiner("median", np.ones(3)).answers(member_outputs, schema, None).decisions.tolist() == [3, 2]
