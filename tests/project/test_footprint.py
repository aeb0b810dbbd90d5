"""A job is refused before it starts, or else it fits."""

import tracemalloc
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from engine.base import memory
from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import training
from engine.learn.methods import METHODS
from engine.model.ensemble import tree_bytes
from engine.project.frames import table_and_plan
from engine.project.growing import fit_run, grow_run
from engine.project.recipe import Recipe
from engine.project.scoring import score_run

FOREST = Recipe.of("forest", {"n_trees": 10, "threads": 1})


def noise(n_rows=1000, n_classes=40):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3))).assign(y=rng.integers(n_classes, size=n_rows).astype(str))
    return table_and_plan(frame, "y")


@pytest.fixture
def computer(monkeypatch):
    """One whose free memory is its `size`, less what has been allocated since."""
    computer = SimpleNamespace(size=0)
    monkeypatch.setattr(memory, "_ALWAYS_FITS", 0)
    free = lambda: SimpleNamespace(available=computer.size - tracemalloc.get_traced_memory()[0])  # noqa: E731
    monkeypatch.setattr(memory.psutil, "virtual_memory", free)
    tracemalloc.start()
    yield computer
    tracemalloc.stop()


def test_a_job_is_refused_at_the_start_or_done_within_the_memory(computer, monkeypatch):
    sizes_grown, fit, outcomes = [], training.fit, []
    monkeypatch.setattr(training, "fit", lambda *given: sizes_grown.append(given[1].n_trees) or fit(*given))
    for computer.size in np.geomspace(10e6, 120e6, 8):
        sizes_grown.clear()
        tracemalloc.clear_traces()
        try:
            score_run(grow_run(*noise(), FOREST, Progress()), Progress())
        except CoppiceError as error:
            assert "fewer trees" in str(error) and sizes_grown in ([], [1])
            outcomes.append("refused")
        else:
            assert computer.size / 3 < tracemalloc.get_traced_memory()[1] < computer.size or "done" in outcomes
            outcomes.append("done")
    assert outcomes == sorted(outcomes, reverse=True) and len(set(outcomes)) == 2


def test_a_model_that_will_not_be_cross_validated_needs_no_room_for_folds(computer):
    computer.size = 1e12
    computer.size = 3.5 * sum(map(tree_bytes, fit_run(*noise(2000, 3), FOREST, Progress()).model.members))
    tracemalloc.clear_traces()
    with pytest.raises(CoppiceError, match="held-out rows"):
        grow_run(*noise(2000, 3), FOREST, Progress())
    fit_run(*noise(2000, 3), FOREST, Progress())
    grow_run(*noise(2000, 3), Recipe.of("forest", FOREST.chosen, ValidationPlan(validation="holdout")), Progress())


@pytest.mark.parametrize("method", METHODS)
def test_the_tree_that_is_grown_to_measure_changes_no_model(method, monkeypatch):
    recipe = Recipe.of(method, {"n_trees": 3, "max_depth": 3})
    usual = fit_run(*noise(60, 3), recipe, Progress())
    monkeypatch.setattr(memory, "fits", lambda _: False)
    rows = usual.data.matrix()
    assert np.array_equal(fit_run(*noise(60, 3), recipe, Progress()).model.outputs(rows), usual.model.outputs(rows))
