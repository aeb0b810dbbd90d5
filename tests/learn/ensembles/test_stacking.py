import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from engine.base.progress import Progress
from engine.learn.ensembles.calibration import fit_linear, fit_logistic
from tests.learning import grown, matrix_of, mixed_table, predictions

QUICK = {"method": "stacking", "members": ["id3", "c45"], "n_trees": 4}


def test_the_logistic_stacker_finds_the_weights_that_a_general_optimiser_does():
    random = np.random.default_rng(0)
    labels, weights = random.integers(3, size=400), random.uniform(50, 150, 400)
    member_outputs = random.dirichlet(np.ones(3), (2, 400)) + np.multiply.outer([0.3, 0.05], np.eye(3)[labels])

    def loss(parameters):
        scores = np.tensordot(parameters[:2], member_outputs, 1) + parameters[2:]
        return -np.average(log_softmax(scores, axis=1)[np.arange(400), labels], weights=weights)

    slopes, _ = fit_logistic(member_outputs, labels, weights, 0.0, Progress())
    assert slopes == pytest.approx(minimize(loss, np.zeros(5)).x[:2], abs=0.01)


def test_the_linear_stacker_recovers_a_known_mix_at_any_scale():
    member_outputs = np.random.default_rng(0).normal(size=(3, 5000, 1)) * 1e120
    numbers = 0.7 * member_outputs[0, :, 0] + 0.3 * member_outputs[1, :, 0] + 2e120
    slopes, start = fit_linear(member_outputs, numbers, np.ones(5000), 1.0)
    assert [*slopes, start[0] / 1e120] == pytest.approx([0.7, 0.3, 0, 2], abs=0.01)


@pytest.mark.parametrize("stack_on", ["folds", "holdout"])
@pytest.mark.parametrize("stacker", ["logistic", "tree"])
def test_the_stacker_does_not_trust_members_that_know_noise_by_heart(stack_on, stacker):
    frame = mixed_table(0, 400, 2).assign(y=np.random.default_rng(0).choice(["a", "b"], 400))
    model = grown(frame, stack_on=stack_on, stacker=stacker, **QUICK)
    assert np.mean(predictions(model.members[0], frame) == frame["y"]) > 0.8
    assert model.outputs(matrix_of(model, frame)).max(axis=1).mean() < 0.65


@pytest.mark.parametrize("n_classes", [2, 0])
def test_a_tree_stacker_learns_from_the_members_answers(n_classes):
    model, unseen = grown(mixed_table(0, 400, n_classes), stacker="tree", **QUICK), mixed_table(1, 600, n_classes)
    assert model.combiner.tree.schema.columns[0].name == ("Tree 1: c0" if n_classes else "Tree 1")
    truth = (unseen["y"] == "c1") if n_classes else unseen["y"]
    assert np.corrcoef(model.outputs(matrix_of(model, unseen))[:, -1], truth)[0, 1] > 0.35


def test_members_keep_off_a_held_out_part_but_learn_from_all_after_folds():
    frame = mixed_table(0, 200)
    assert grown(frame, stack_on="holdout", stack_share=0.4, **QUICK).members[0].rows[0] == 120
    model = grown(frame, **QUICK)
    assert model.members[0].rows[0] == 200
    assert model.member_methods == ("ID3", "C4.5", "ID3", "C4.5")
