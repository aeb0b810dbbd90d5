"""What must hold of every entry in the table of methods, so that a new one is covered at once."""

import pytest

import engine
from engine.learn.method import TASKS, Method
from engine.learn.methods import METHODS, SPECS, resolve
from engine.model.ensemble import Ensemble
from tests.evaluate.cases import scored, signal_table
from tests.tables import ROOT

every_method = pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)


@every_method
@pytest.mark.parametrize("task", TASKS)
def test_it_does_the_tasks_that_it_lists_and_refuses_the_others(method, task, tmp_path):
    frame = signal_table(300, 2 if task == "classification" else 0)
    if task not in method.tasks:
        with pytest.raises(engine.CoppiceError):
            engine.train(frame, "y", method.name)
        return
    model = engine.train(frame, "y", method.name, n_trees=4, prune_folds=3)
    assert isinstance(model._predictor, Ensemble) == method.is_ensemble
    assert bool(method.is_ensemble and model._predictor.rules) == method.takes_rule
    assert model.n_leaves > max(len(model.members), 1)
    model.save(tmp_path / "saved.coppice")
    assert engine.load(tmp_path / "saved.coppice").predict(frame).equals(model.predict(frame))


@every_method
def test_it_has_an_out_of_bag_score_only_if_it_says_so(method):
    run = scored(signal_table(120), method.name, {"validation": "out_of_bag", "folds": 2}, n_trees=4, prune_folds=2)
    assert (run.validation.method == "out_of_bag") == method.has_out_of_bag


@every_method
def test_forms_show_only_what_it_reads_and_the_manual_names_it(method):
    settings = resolve(method.name, {}, "classification" in method.tasks)
    assert all(method.heeds(name) for name, spec in SPECS.items() if spec.applies(settings))
    assert f"`{method.name}`" in (ROOT / "docs" / "interface.md").read_text("utf-8")


@pytest.mark.parametrize("flaw", [{"reads": ("depth",)}, {"defaults": {"n_trees": 3}}, {"tasks": ("ranking",)}])
def test_an_entry_that_does_not_add_up_fails_loudly(flaw):
    with pytest.raises(ValueError, match="can't heed"):
        Method(**{"name": "new", "title": "New", "fit": print, "reads": ()} | flaw)
