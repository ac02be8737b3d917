"""Makes confidence mean what it says, from scores of rows that the model was not fitted on."""

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax

ONE_SIDED_90 = 1.2816
REVIEW_ALL = 2.0  # a threshold that no confidence reaches


def fit_temperature(logits: np.ndarray, classes: np.ndarray) -> float:
    """The divisor of the logits that gives the lowest log loss."""
    doubt = 1 / (len(classes) + 2)  # Platt's correction: a few rows, all right, do not prove certainty

    def loss(log_temperature: float) -> float:
        log_p = log_softmax(logits / np.exp(log_temperature), axis=1)
        return -float((1 - doubt) * log_p[np.arange(len(classes)), classes].mean() + doubt * log_p.mean())

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 5), method="bounded").x))


def fit_threshold(confidence: np.ndarray, correct: np.ndarray, precision: float) -> float:
    """The lowest confidence from which Wilson's lower bound on precision still reaches the target."""
    order = np.argsort(-confidence, kind="stable")
    ranked, n, z = confidence[order], np.arange(1, len(order) + 1), ONE_SIDED_90
    seen = np.cumsum(correct[order]) / n
    bound = (seen + z**2 / (2 * n) - z * np.sqrt(seen * (1 - seen) / n + z**2 / (4 * n**2))) / (1 + z**2 / n)
    last_of_its_value = np.append(ranked[1:] < ranked[:-1], True)
    enough = np.flatnonzero((bound >= precision) & last_of_its_value)
    return float(ranked[enough[-1]]) if len(enough) else REVIEW_ALL
