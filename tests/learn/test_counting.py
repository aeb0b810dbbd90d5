import numpy as np
import pandas as pd
import pytest

from engine.data.sample import sample_for
from engine.learn import training
from engine.learn.counting import counted_tree, splits_of
from engine.model.questions import Question, Split
from engine.model.tree import Stop
from tests.learning import mixed_table, prepared


@pytest.mark.parametrize("n_classes", [0, 3])
@pytest.mark.parametrize(
    "chosen", [{"missing": "value"}, {"missing": "surrogate"}, {"missing": "fractional", "branching": "multiway"}]
)
def test_a_trees_own_splits_and_rows_give_the_tree(n_classes, chosen):
    data, settings = prepared(mixed_table(0, n_classes=n_classes), weight="w", pruning="none", max_depth=4, **chosen)
    tree = training.fit(data, settings).model
    again, origins = counted_tree(data, settings, sample_for(data), splits_of(tree))
    assert origins == [tree.address(node) for node in range(tree.n_nodes)]
    for name in ("n_children", "missing", "missing_rows", "counts", "weight", "value", "variance"):
        assert getattr(again, name) == pytest.approx(getattr(tree, name)), name
    if chosen["missing"] != "surrogate":
        assert again.gain == pytest.approx(tree.gain, nan_ok=True)


def test_what_no_row_reaches_is_left_out():
    data, settings = prepared(pd.DataFrame({"x": range(10), "y": list("ppppqpqqqq")}))
    splits = {
        (): Split((Question.cuts(0, [20]),), 0),
        (0,): Split((Question.cuts(0, [3.5, 3.7]),), 0),
        (0, 2): Split((Question.cuts(0, [5.5]),), 1),
        (1,): Split((Question.cuts(0, [30]),), 0),
    }
    tree, origins = counted_tree(data, settings, sample_for(data), splits, Stop.MAX_LEAVES)
    assert origins == [(0,), (0, 0), (0, 2), (0, 2, 0), (0, 2, 1)]
    assert tree.counts.tolist() == [[5, 5], [4, 0], [1, 5], [1, 1], [0, 4]]
    assert tree.questions[0].keys == (3.5, np.inf)
    assert tree.stop.tolist() == [Stop.SPLIT, Stop.PURE, Stop.SPLIT, Stop.MAX_LEAVES, Stop.PURE]
    assert tree.gain[0] == pytest.approx(0.5 - 0.6 * 10 / 36)
