"""Fits, calibrates and evaluates one model on rows that are already cleaned and split."""

import time
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kalbur.evaluation.calibration import fit_temperature, fit_threshold
from kalbur.evaluation.metrics import Evaluation, evaluate
from kalbur.models.classifier import Classifier
from kalbur.models.estimator import MODELS, Estimator, Examples, ModelKind, Scores
from kalbur.models.settings import Settings
from kalbur.text import Preparation

FOLDS = 5


@dataclass(frozen=True)
class Trained:
    classifier: Classifier
    evaluations: dict[str, Evaluation]  # by split
    held_back: pd.DataFrame  # each label's probability for rows that were scored without being fitted on
    train_seconds: float
    rows_per_second: float


def train_model(
    name: str,
    preparation: str | None,
    rows: pd.DataFrame,
    settings: Settings | None = None,
    *,
    unlabelled: Sequence[str] = (),
    stop_words: Collection[str] | None = None,
    target_precision: float | None = None,
) -> Trained:
    """Train on a frame of `text`, `label` and `split`.

    Three more columns are optional. Rows with one `group` share a fold; rows whose `origin` is not "source" are
    fitted on but never scored; test rows with `leaked` set are left out of a second test figure.
    """
    started = time.perf_counter()
    kind = MODELS[name]
    rows = rows.assign(group=rows.get("group", rows.text), origin=rows.get("origin", "source"))
    seen = rows[rows.split != "test"]
    train, validation = seen[seen.split == "train"], seen[seen.split == "validation"]
    labels = sorted(set(seen.label))
    prepare = Preparation.fit(
        preparation or kind.preparation,
        train.text.tolist(),
        train.label.tolist(),
        unlabelled=unlabelled,
        stop_words=stop_words,
    )
    seen = seen.assign(text=prepare.apply(seen.text.tolist()), number=pd.Index(labels).get_indexer(seen.label))
    train, validation = seen.loc[train.index], seen.loc[validation.index]
    estimator = kind.build(settings or kind.settings(), len(labels)).fit(_examples(train), _examples(validation))
    classifier = Classifier(name, labels, prepare, estimator)
    held_back, scores = validation, estimator.scores(validation.text.tolist())
    evaluations = {"validation": evaluate(validation.label, classifier.decide(scores).label)}
    if kind.fast:
        held_back, scores = _out_of_fold(kind, estimator, seen)
        classifier.estimator = _refit(kind, estimator, seen)
    _calibrate(classifier, scores, held_back.number.to_numpy(), target_precision)
    probabilities = pd.DataFrame(classifier.probabilities(scores), held_back.index, labels, dtype=np.float32)
    train_seconds = time.perf_counter() - started
    tested, rows_per_second = _test(classifier, rows[rows.split == "test"])
    return Trained(classifier, evaluations | tested, probabilities, train_seconds, rows_per_second)


def _examples(rows: pd.DataFrame) -> Examples:
    return Examples(rows.text.tolist(), rows.number.to_numpy(np.int64, copy=True))


def _refit(kind: ModelKind, chosen: Estimator, rows: pd.DataFrame) -> Estimator:
    """A new estimator with the settings that were chosen on validation rows."""
    return kind.build(chosen.settings, chosen.classes).fit(_examples(rows), _examples(rows[:0]))


def _out_of_fold(kind: ModelKind, chosen: Estimator, rows: pd.DataFrame) -> tuple[pd.DataFrame, Scores]:
    groups = pd.factorize(rows.group)[0] if rows.group.nunique() > 1 else np.arange(len(rows))
    fold = np.random.default_rng(0).permutation(groups.max() + 1)[groups] % FOLDS
    real = (rows.origin == "source").to_numpy()
    logits, known = np.zeros((len(rows), chosen.classes), np.float32), np.zeros(len(rows), bool)
    for number in np.unique(fold[real]):
        out = fold == number
        logits[out], known[out] = _refit(kind, chosen, rows[~out]).scores(rows.text[out].tolist())
    return rows[real], Scores(logits[real], known[real])


def _calibrate(classifier: Classifier, scores: Scores, classes: np.ndarray, target_precision: float | None) -> None:
    classifier.temperature = fit_temperature(scores.logits, classes)
    if target_precision is not None:
        confidence = classifier.probabilities(scores).max(axis=1)
        classifier.threshold = fit_threshold(confidence, scores.logits.argmax(axis=1) == classes, target_precision)


def _test(classifier: Classifier, test: pd.DataFrame) -> tuple[dict[str, Evaluation], float]:
    """The figures of the model that ships, by the same call that the nightly job makes."""
    if test.empty:
        return {}, float("nan")
    started = time.perf_counter()
    predicted = classifier.predict(test.text.tolist()).label
    rows_per_second = len(test) / (time.perf_counter() - started)
    evaluations = {"test": evaluate(test.label, predicted)}
    if "leaked" in test and (unseen := ~test.leaked.to_numpy(bool)).any():
        evaluations["test_without_near_duplicates"] = evaluate(test.label[unseen], predicted[unseen])
    return evaluations, rows_per_second
