"""Without a C compiler the kernels run as plain Python, and must grow the same trees."""

import json
import shutil
import subprocess
import sys

import pytest

from engine.base.kernels import uncompiled_kernels
from tests.learning import grown, mixed_table
from tests.tables import ROOT

CASES = [
    (3, {"prune_folds": 2}),
    (0, {"cp": 0.01, "weight": "w"}),
    (3, {"method": "id3", "discretise": "kmeans", "dynamic_intervals": True, "n_intervals": 3}),
    (3, {"method": "c45"}),
    (3, {"method": "chaid", "alpha_split": 0.9, "exhaustive": True}),
    (0, {"method": "chaid", "discretise": "equal_width"}),
    (2, {"criterion": "error", "pruning": "reduced_error", "missing": "value"}),
    (2, {"method": "guided", "max_leaves": 4, "min_gain": 0.01, "weight": "w"}),
    (2, {"method": "forest", "n_trees": 1}),
]


def fingerprints():
    models = [grown(mixed_table(0, 80, n_classes), threads=1, **chosen) for n_classes, chosen in CASES]
    trees = [getattr(model, "members", [model])[0] for model in models]
    return [
        [*tree.column.tolist(), *tree.questions.keys.tolist(), *tree.gain[~tree.is_leaf].tolist()] for tree in trees
    ]


@pytest.mark.skipif(bool(uncompiled_kernels()), reason="there are no compiled kernels to compare with")
def test_uncompiled_kernels_grow_the_same_trees(tmp_path):
    for folder in ("engine", "tests"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.so", "*.pyd"))
    script = (
        "import json; from tests.learn.test_uncompiled import *; from engine.splits import search_kernel;"
        "assert search_kernel.__file__.endswith('.py'); print(json.dumps(fingerprints()))"
    )
    run = subprocess.run(
        [sys.executable, "-W", "error::RuntimeWarning", "-c", script], cwd=tmp_path, capture_output=True
    )
    assert run.returncode == 0, run.stderr.decode()
    for plain, compiled in zip(json.loads(run.stdout), fingerprints(), strict=True):
        assert plain == pytest.approx(compiled)
