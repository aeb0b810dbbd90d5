"""Growing on from a node keeps to the tree's own method and limits."""

import numpy as np
import pytest

from tests.learning import mixed_table, workbench


@pytest.mark.parametrize("method", ["guided", "cart"])
def test_growing_on_keeps_to_the_method_and_its_limits(method):
    frame = mixed_table(0, 3000, 2)[["whole", "number", "y"]]
    bench = workbench(frame, method=method, max_leaves=6, max_depth=3, min_leaf="5%")
    tree = bench.grow_on(bench.split_at(bench.bare_root(), 0, 0, [2]), 0)
    assert 3 < tree.n_leaves <= 6 and tree.depth.max() <= 3 and tree.rows.min() >= 150
    is_round = all(key == round(key, 1) for key in tree.questions.keys[np.isfinite(tree.questions.keys)])
    assert is_round == (method == "guided")
