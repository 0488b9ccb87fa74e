"""From the scores of a ridge to class probabilities, or to values."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize, minimize_scalar

from aeon_ene.similarity.ridge import Tuned
from aeon_ene.similarity.supervision import Supervision

_LOG_SHARPNESS = -2, 7
_BIAS_SPREAD = 3.0  # of the normal prior on each class's bias
_FREEDOM = 6  # about the degrees of freedom that the choice of weights and penalty uses
_NEAR, _FAR = 1.4, 3.2  # times the usual isolation: where trust starts to fall, and where it ends


def _log_softmax(logits: np.ndarray) -> np.ndarray:
    shifted = logits - logits.max(axis=1, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=1, keepdims=True))


class Calibration(NamedTuple):
    """A softmax of the scores, which gives way to the class priors far from the training cases."""

    sharpness: float
    biases: np.ndarray
    priors: np.ndarray
    usual_isolation: float  # that few training cases of any class exceed

    def __call__(self, scores: np.ndarray, isolation: np.ndarray) -> np.ndarray:
        probabilities = np.exp(_log_softmax(scores * self.sharpness + self.biases))
        if self.usual_isolation == np.inf:
            return probabilities
        ratio = np.minimum(np.maximum(isolation / self.usual_isolation, _NEAR), _FAR)
        trust = (np.log(_FAR / ratio) / np.log(_FAR / _NEAR))[:, None]
        # A trace of the scores remains, so that they still decide between equal priors.
        return self.priors + np.maximum(trust, 1e-3) * (probabilities - self.priors)


def _softmax_of_least_loss(tuned: Tuned, with_biases: bool) -> tuple[float, np.ndarray]:
    """As in Platt's method, targets keep some doubt; else perfect scores would give certainty."""
    scores, (count, classes) = tuned.scores, tuned.scores.shape
    doubt, weights = 0.5 / (count + 2), tuned.judges.weights[:, None]
    wanted = weights * np.where(tuned.judges.targets > 0, 1 - doubt, doubt / (classes - 1))

    def loss(exponent: float) -> float:
        return -float((wanted * _log_softmax(scores * np.exp(exponent))).sum())

    def loss_and_gradient(point: np.ndarray) -> tuple[float, np.ndarray]:
        logits, biases = scores * np.exp(point[0]), point[1:]
        logs, pull = _log_softmax(logits + biases), biases / _BIAS_SPREAD**2
        excess = weights * np.exp(logs) - wanted
        gradient = np.append((excess * logits).sum(), excess.sum(axis=0) + pull)
        return biases @ pull / 2 - (wanted * logs).sum(), gradient

    point = np.zeros(classes + 1)
    point[0] = minimize_scalar(loss, bounds=_LOG_SHARPNESS, options={"xatol": 1e-6}).x
    if with_biases:
        bounds = [_LOG_SHARPNESS, *[(None, None)] * classes]
        point = minimize(loss_and_gradient, point, jac=True, bounds=bounds, tol=1e-12).x
    return float(np.exp(point[0])), point[1:]


def shrinkage(tuned: Tuned) -> float:
    """James and Stein's factor on predicted values, which is 0 if they do no better than luck."""
    targets, weights = tuned.judges.targets[:, 0], tuned.judges.weights
    error = weights @ np.square(tuned.scores[:, 0] - targets)
    explained = weights @ np.square(targets) - error
    if explained <= 0:
        return 0.0
    groups = len(np.unique(tuned.judges.groups))
    return float(max(1 - _FREEDOM / groups * error / explained, 0))


def usual_isolation(known: Supervision, isolation: np.ndarray) -> float:
    """The isolation that nine in ten cases of the most scattered class stay under."""
    strata, isolation = known.strata[known.weights > 0], isolation[known.weights > 0]
    return max(
        float(np.quantile(isolation[strata == code], 0.9, method="lower"))
        for code in np.unique(strata)
    )


def calibrate(tuned: Tuned, known: Supervision, isolation: np.ndarray) -> Calibration:
    """Fit to the left-out scores, and to each training case's distance from other groups.

    A ridge with a small penalty passes through every case whatever its weight. So where weights
    differ, a bias for each class is what moves the decision.
    """
    classes, used = known.targets.shape[1], known.weights > 0
    if len(tuned.scores):
        sharpness, biases = _softmax_of_least_loss(tuned, np.ptp(known.weights[used]) > 1e-9)
    else:
        sharpness, biases = 4 + 3 * np.log(classes), np.zeros(classes)
    priors = np.bincount(known.strata, known.weights, classes) / known.weights.sum()
    usual = usual_isolation(known, isolation) or np.inf
    return Calibration(float(sharpness), biases, priors, usual)
