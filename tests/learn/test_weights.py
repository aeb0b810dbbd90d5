import numpy as np
import pytest

from tests.learning import UNPRUNED, grown, mixed_table, predictions, table_of


@pytest.mark.parametrize("method", ["cart", "id3", "c45", "chaid"])
def test_a_count_of_three_is_three_rows(method):
    frame = mixed_table(0, 200).assign(w=lambda it: np.ceil(it.w))
    chosen = {"method": method, "min_leaf": 3} | ({"cp": 0.005} if method == "cart" else {})
    if method == "cart":
        frame = frame.dropna()  # a surrogate's sides are counted in lines of the table
    weighted = grown(frame, weight="w", weights_are_counts=True, **chosen)
    repeated = grown(frame.loc[frame.index.repeat(frame.w)].drop(columns="w"), **chosen)
    assert weighted.n_leaves > 5
    assert weighted.column.tolist() == repeated.column.tolist()
    assert weighted.counts == pytest.approx(repeated.counts)
    assert weighted.gain == pytest.approx(repeated.gain, nan_ok=True)


@pytest.mark.parametrize("method", ["cart", "c45", "chaid"])
def test_only_the_ratios_of_other_weights_matter(method):
    frame = mixed_table(1)
    small, large = (grown(frame.assign(w=frame.w * unit), method=method, weight="w") for unit in (1e-9, 1e9))
    assert small.column.tolist() == large.column.tolist()
    assert small.rows[0] == 300


def test_balanced_classes_move_the_decision_and_not_the_probabilities():
    tree = grown(table_of((70, 2), (20, 8)), balance_classes=True, **UNPRUNED)
    assert tree.counts.tolist() == [[90, 10], [70, 2], [20, 8]]
    assert tree.value[:, 1] == pytest.approx([0.1, 2 / 72, 8 / 28])
    assert tree.prediction[1:].tolist() == [0, 1]


def test_costs_change_the_decision_and_not_the_probabilities():
    frame = table_of((70, 2), (20, 8))
    assert grown(frame, cp=0.01).n_leaves == 1
    tree = grown(frame, cp=0.01, costs={"c1": {"c0": 5}})
    assert tree.value[:, 1] == pytest.approx([0.1, 2 / 72, 8 / 28])
    assert predictions(tree, frame.drop_duplicates("x")).tolist() == ["c0", "c1"]


def test_costs_steer_growth_as_class_weights_would():
    frame = mixed_table(2, n_classes=2).assign(w=lambda it: np.where(it.y == "c1", 5, 1))
    costly = grown(frame, ignore=["w"], costs={"c1": {"c0": 5}}, cp=0.01)
    assert costly.column.tolist() == grown(frame, weight="w", cp=0.01).column.tolist()
    assert costly.column.tolist() != grown(frame, ignore=["w"], cp=0.01).column.tolist()


def test_nearly_weightless_rows_do_not_attract_a_split():
    frame = mixed_table(3, missing=0)[["number", "y"]].sort_values("number").assign(w=1.0)
    frame.iloc[-20:, -1] = 1e-18
    stump = {**UNPRUNED, "max_depth": 1, "weight": "w"}
    assert grown(frame, **stump).gain[0] == pytest.approx(grown(frame.iloc[:-20], **stump).gain[0])
