from dataclasses import replace
from itertools import islice

import pytest

from engine.base.errors import CoppiceError
from engine.base.progress import Progress
from engine.evaluate.validation_plan import ValidationPlan
from engine.learn import training
from engine.learn.methods import METHODS
from engine.project.comparing import comparable, compare_all
from engine.project.recipe import Recipe
from tests.evaluate.cases import planned, scored, signal_table


@pytest.fixture
def few_trees(monkeypatch):
    """Ensembles get two trees, and stacking fails."""
    fit = training.fit

    def quick_fit(data, settings, rows, progress):
        if settings.method == "stacking":
            raise CoppiceError("It has too few rows.")
        return fit(data, replace(settings, n_trees=2), rows, progress)

    monkeypatch.setattr(training, "fit", quick_fit)


def compared(frame, existing=(), chosen=None, **testing):
    return compare_all(
        *planned(frame), Recipe.of("cart", chosen or {}, ValidationPlan(**testing)), existing, Progress()
    )


def test_every_method_meets_the_same_folds_and_one_that_fails_is_named(few_trees):
    results = list(compared(signal_table(100), chosen={"seed": 3, "max_depth": 1}, validation="out_of_bag"))
    results.remove("Stacking was left out. It has too few rows.")
    assert [run.settings.method for run in results] == [method for method in METHODS if method != "stacking"]
    assert len({tuple(run.validation.rows) for run in results}) == 1
    assert len(comparable(results, None)) == len(results)
    assert (results[0].settings.seed, results[0].settings.max_depth) == (3, None)


def test_a_number_is_not_put_to_methods_that_need_classes(few_trees):
    assert [run.title for run in islice(compared(signal_table(100, 0)), 4)] == ["CART", "CHAID", "Guided", "Bagging"]


def test_a_model_that_is_already_there_is_not_grown_again():
    frame = signal_table(100)
    shallow, usual = scored(frame, max_depth=1), scored(frame)
    assert next(compared(frame, [shallow, usual])) is usual


def test_only_scores_on_the_same_unseen_rows_are_compared():
    frame = signal_table(100)
    cart, chaid, reseeded = scored(frame), scored(frame, "chaid"), scored(frame, seed=1)
    trained = scored(frame, testing={"validation": "none"})
    runs = [cart, chaid, reseeded, trained]
    assert [entry.id for entry in comparable(runs, cart)] == [cart.id, chaid.id]
    assert [entry.id for entry in comparable(runs, trained)] == [reseeded.id]
