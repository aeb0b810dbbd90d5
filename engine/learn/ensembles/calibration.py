"""Small regressions that weigh the members' outputs, for stacking and for AdaBoost's probabilities."""

import numpy as np

from engine.base.progress import Progress
from engine.base.views import Floats, Ints
from engine.model.ensemble_combiner import probabilities_of


def fit_logistic(
    member_outputs: Floats, labels: Ints, weights: Floats, ridge: float, progress: Progress
) -> tuple[Floats, Floats]:
    """A weight for each member and an intercept for each class, by Newton's method.

    A class's score is its intercept plus each member's probability of it times that member's weight. With so few
    parameters, the fit holds with many classes and few rows. `ridge` draws the members' weights towards each other.
    """
    n_members, n_rows, n_classes = member_outputs.shape
    penalty = np.eye(n_members + n_classes)
    penalty[:n_members, :n_members] = _ridge_to_mean(n_members, ridge) + 0.1 * np.eye(n_members)
    rows = np.arange(n_rows)

    def fitted(parameters: Floats) -> tuple[Floats, float]:
        scores = np.einsum("m,mrc->rc", parameters[:n_members], member_outputs) + parameters[n_members:]
        chances = probabilities_of(scores, n_classes)
        surprise = -(weights * np.log(np.maximum(chances[rows, labels], 1e-300))).sum()
        return chances, float(surprise + parameters @ penalty @ parameters / 2)

    parameters = np.zeros(len(penalty))
    chances, loss = fitted(parameters)
    for _ in range(50):
        progress.check()
        slope, curvature = _derivatives(member_outputs, labels, weights, chances)
        step = np.linalg.solve(curvature + penalty, slope + penalty @ parameters)
        while (trial := fitted(parameters - step))[1] > loss and np.abs(step).max() > 1e-12:
            step /= 2
        parameters, (chances, loss), before = parameters - step, trial, loss
        if before - loss < 1e-9 * before:
            break
    return parameters[:n_members], parameters[n_members:]


def fit_linear(member_outputs: Floats, numbers: Floats, weights: Floats, ridge: float) -> tuple[Floats, Floats]:
    """A weight for each member and one intercept, by least squares. `ridge` is as in `fit_logistic`."""
    centre = np.average(numbers, weights=weights)
    scale = float(np.abs(numbers - centre).max()) or 1.0
    means = np.average(member_outputs[:, :, 0], axis=1, weights=weights)
    inputs, wanted = (member_outputs[:, :, 0] - means[:, None]) / scale, (numbers - centre) / scale
    variance = np.average(wanted**2, weights=weights) or 1.0
    penalty = variance * (_ridge_to_mean(len(inputs), ridge) + 0.01 * np.eye(len(inputs)))
    slopes = np.linalg.solve((inputs * weights) @ inputs.T + penalty, inputs @ (weights * wanted))
    return np.asarray(slopes, np.float64), np.array([centre - slopes @ means])


def _ridge_to_mean(n_members: int, ridge: float) -> Floats:
    return ridge * (np.eye(n_members) - 1 / n_members)


def _derivatives(member_outputs: Floats, labels: Ints, weights: Floats, chances: Floats) -> tuple[Floats, Floats]:
    weighted = chances * weights[:, None]
    errors = weighted.copy()
    errors[np.arange(len(labels)), labels] -= weights
    centred = member_outputs - np.einsum("mrc,rc->mr", member_outputs, chances)[:, :, None]
    flat, pulled = centred.reshape(len(member_outputs), -1), centred * weighted
    mixed = pulled.sum(axis=1)
    members = pulled.reshape(flat.shape) @ flat.T
    classes = np.diag(weighted.sum(axis=0)) - weighted.T @ chances
    slope = np.concatenate([np.einsum("mrc,rc->m", member_outputs, errors), errors.sum(axis=0)])
    return slope, np.block([[members, mixed], [mixed.T, classes]])
