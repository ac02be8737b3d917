"""Makes confidence mean what it says, from scores of rows that the model was not fitted on."""

import numpy as np
from scipy.optimize import minimize, minimize_scalar
from scipy.special import log_softmax

from kalbur.evaluation.scaling import Scaling, centred

BINS = 15
MAX_SIZE = 2_000_000  # rows times labels that biases and the matrix are fitted on
MAX_MATRIX_LABELS = 50
MAX_STEPS = 200
MATRIX_PENALTY = 30  # the precision of the normal prior on each of its entries; that on a bias is 1
LEAST_LOSS_SAVED = 0.02  # the share of the log loss that a richer calibration must save
MOST_ACCURACY_RISKED = 0.002


def fit_calibration(logits: np.ndarray, classes: np.ndarray) -> Scaling:
    """Fit a temperature, then a bias for each label and a matrix ("matrix scaling"), each if it clearly helps."""
    temperature = fit_temperature(logits, classes)
    sample = np.random.default_rng(0).permutation(len(classes))[: MAX_SIZE // logits.shape[1]]
    scaling = _with_biases(Scaling(temperature), logits[sample], classes[sample])
    if 2 < logits.shape[1] <= MAX_MATRIX_LABELS:
        return _with_matrix(scaling, logits[sample], classes[sample])
    return scaling


def fit_temperature(logits: np.ndarray, classes: np.ndarray) -> float:
    """The divisor of the logits that gives the lowest log loss."""

    def loss(log_temperature: float) -> float:
        return _log_loss(log_softmax(logits / np.exp(log_temperature), axis=1), classes)

    return float(np.exp(minimize_scalar(loss, bounds=(-5, 5), method="bounded").x))


def calibration_error(confidence: np.ndarray, correct: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, over bins of equal width."""
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, confidence - correct)).sum() / len(confidence))


def _doubt(classes: np.ndarray) -> float:
    """Platt's correction: a few rows, all right, do not prove certainty."""
    return 1 / (len(classes) + 2)


def _log_loss(log_p: np.ndarray, classes: np.ndarray) -> float:
    doubt = _doubt(classes)
    return -float((1 - doubt) * log_p[np.arange(len(classes)), classes].mean() + doubt * log_p.mean())


def _with_biases(scaling: Scaling, logits: np.ndarray, classes: np.ndarray) -> Scaling:
    plain = scaling.apply(logits)
    scale, biases, _ = _fit_affine(centred(plain), classes, with_matrix=False)
    richer = Scaling(scaling.temperature / scale, biases)
    biased = richer.apply(logits)
    helps = _saves_loss(plain, biased, classes, len(biases)) and _spares_labels(plain, biased, classes)
    return richer if helps else scaling


def _with_matrix(scaling: Scaling, logits: np.ndarray, classes: np.ndarray) -> Scaling:
    plain = scaling.apply(logits)
    scale, offsets, cross = _fit_affine(centred(plain), classes, with_matrix=True)
    labels = len(offsets)
    richer = scaling._replace(matrix=scale * np.eye(labels) + cross.reshape(labels, labels), offsets=offsets)
    return richer if _saves_loss(plain, richer.apply(logits), classes, (labels - 1) ** 2) else scaling


def _fit_affine(logits: np.ndarray, classes: np.ndarray, with_matrix: bool) -> tuple[float, np.ndarray, np.ndarray]:
    """Minimise the penalised log loss of `scale * logits + biases + logits @ cross`, and return those three.

    `cross` is flat, and empty without a matrix.
    """
    rows, labels = logits.shape
    wanted = np.full(logits.shape, _doubt(classes) / labels)
    wanted[np.arange(rows), classes] += 1 - _doubt(classes)
    penalties = np.repeat([0, 1, MATRIX_PENALTY], [1, labels, labels**2 if with_matrix else 0])

    def unpack(parameters: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
        return float(np.exp(parameters[0])), parameters[1 : 1 + labels], parameters[1 + labels :]

    def loss_and_gradient(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scale, biases, cross = unpack(parameters)
        calibrated = scale * logits + biases
        if with_matrix:
            calibrated += logits @ cross.reshape(labels, labels)
        log_p = log_softmax(calibrated, axis=1)
        excess = np.exp(log_p) - wanted
        cross_gradient = (logits.T @ excess).ravel() if with_matrix else cross
        gradient = np.concatenate([[scale * np.vdot(excess, logits)], excess.sum(axis=0), cross_gradient])
        return rows * _log_loss(log_p, classes) + penalties @ parameters**2 / 2, gradient + penalties * parameters

    start = np.zeros(len(penalties))
    bounds = [(-5, 5), *[(None, None)] * (len(start) - 1)]
    return unpack(minimize(loss_and_gradient, start, jac=True, bounds=bounds, options={"maxiter": MAX_STEPS}).x)


def _saves_loss(simpler: np.ndarray, richer: np.ndarray, classes: np.ndarray, parameters: int) -> bool:
    """Whether the log loss falls by more than the new parameters give by chance (Akaike), and enough to matter."""
    before, after = (len(classes) * _log_loss(log_softmax(logits, axis=1), classes) for logits in (simpler, richer))
    return before - after > max(parameters, LEAST_LOSS_SAVED * before)


def _spares_labels(plain: np.ndarray, calibrated: np.ndarray, classes: np.ndarray) -> bool:
    """Whether the labels that change cost neither accuracy nor mean recall.

    Without the second, calibration would undo what class weights and oversampling did for the rare labels.
    """
    gains = np.subtract(calibrated.argmax(axis=1) == classes, plain.argmax(axis=1) == classes, dtype=float)
    keeps_accuracy = gains.sum() - np.linalg.norm(gains) >= -MOST_ACCURACY_RISKED * len(gains)  # less a standard error
    keeps_recall = (gains / np.bincount(classes)[classes]).sum() >= 0
    return bool(keeps_accuracy and keeps_recall)
