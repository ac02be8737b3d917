"""Fits, calibrates and evaluates one model on rows that are already cleaned and split.

Rows are a frame of `text`, `label` and `split`. Three more columns are optional: rows with one `group` share a fold;
rows whose `origin` is not "source" are fitted on but never scored; test rows with `leaked` set are left out of a
second test figure.
"""

import time
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from kalbur.data.split import folds
from kalbur.evaluation.metrics import Evaluation, evaluate, evaluate_predictions
from kalbur.evaluation.rule import DecisionRule
from kalbur.evaluation.thresholds import REVIEW_ALL
from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.text import Preparation

FOLDS = 5
MAX_REFIT_ROWS = 50_000  # beyond this no model fits in seconds, and the validation rows are plenty to calibrate on
MAX_REFIT_SIZE = 1_000_000  # rows times labels
DEFAULTS = Options()


@dataclass(frozen=True)
class Trained:
    candidate: Candidate
    classifier: Classifier
    validation: Scores  # of the validation rows, before any refit
    evaluations: dict[str, Evaluation]  # by split
    train_seconds: float
    held_back: pd.DataFrame = field(default_factory=pd.DataFrame)  # probabilities of rows that were not fitted on
    rows_per_second: float | None = None
    test: pd.DataFrame = field(default_factory=pd.DataFrame)  # what `predict` gave for the test rows, by their index

    @property
    def validation_accuracy(self) -> float:
        return self.evaluations["validation"].summary["accuracy"]

    @property
    def routes_nothing(self) -> bool:
        """Whether every row will need review: no label has a threshold, or the guards hold back every test row."""
        rule = self.classifier.rule
        none_routed = "test" in self.evaluations and self.evaluations["test"].summary["routed_share"] == 0
        return rule.lowest_threshold == REVIEW_ALL or (rule.target is not None and none_routed)


def train_model(candidate: Candidate, rows: pd.DataFrame, options: Options = DEFAULTS) -> Trained:
    """The model as it ships, with its validation and test figures."""
    return tested(finished(fitted(candidate, rows, options), rows, options), rows)


def fitted(candidate: Candidate, rows: pd.DataFrame, options: Options = DEFAULTS) -> Trained:
    """Fit on the train rows alone, and evaluate on the validation rows."""
    train, validation = rows[rows.split == "train"], rows[rows.split == "validation"]
    labels = sorted({*train.label, *validation.label})
    estimator = candidate.kind.build(candidate.settings, labels)
    started = time.perf_counter()
    preparation = Preparation.fit(
        candidate.preparation,
        train.text.tolist(),
        train.label.tolist(),
        unlabelled=options.unlabelled,
        stop_words=options.stop_words,
    )
    classifier = Classifier(candidate.model, labels, preparation, estimator)
    examples, held_back = _examples(classifier, train, options), _examples(classifier, validation, DEFAULTS)
    if candidate.kind.unlabelled:
        examples = examples._replace(unlabelled=preparation.apply(options.unlabelled))
    scores = estimator.fit(examples, held_back).scores(held_back.texts)
    evaluations = {"validation": evaluate_scores(validation.label, scores, labels)}
    return Trained(candidate, classifier, scores, evaluations, time.perf_counter() - started)


def evaluate_scores(actual: pd.Series, scores: Scores, labels: list[str]) -> Evaluation:
    """Evaluate the labels with the highest scores, before any calibration."""
    return evaluate(actual, pd.Series(labels).take(scores.logits.argmax(axis=1)))


def finished(trained: Trained, rows: pd.DataFrame, options: Options = DEFAULTS) -> Trained:
    """Fit the decision rule. A fast model is first refitted on train and validation rows, and scored out of fold."""
    started, classifier = time.perf_counter(), replace(trained.classifier)
    classifier.trained_masking = options.masking
    classifier.masking = options.masking
    held_back, scores, seen = rows[rows.split == "validation"], trained.validation, rows[rows.split != "test"]
    if _is_refitted(trained, seen):
        examples = _examples(classifier, seen, options)
        held_back, scores = _out_of_fold(trained, seen, examples)
        classifier.estimator = _refit(trained, examples)
    classes = pd.Index(classifier.labels).get_indexer(held_back.label)
    known = scores.known & classifier.understands(held_back.text.tolist())
    classifier.rule = DecisionRule.fit(scores.logits, classes, known, options.target_precision)
    return replace(
        trained,
        classifier=classifier,
        held_back=pd.DataFrame(classifier.probabilities(scores), held_back.index, classifier.labels, dtype=np.float32),
        train_seconds=trained.train_seconds + time.perf_counter() - started,
    )


def tested(trained: Trained, rows: pd.DataFrame) -> Trained:
    """Add the test figures, by the same call that the nightly job makes."""
    test = rows[rows.split == "test"]
    if test.empty:
        return trained
    started = time.perf_counter()
    predictions = trained.classifier.predict(test.text.tolist()).drop(columns="text").set_axis(test.index)
    rows_per_second = len(test) / (time.perf_counter() - started)
    evaluations = trained.evaluations | {"test": evaluate_predictions(test.label, predictions)}
    if "leaked" in test and (unseen := ~test.leaked.to_numpy(bool)).any():
        evaluations["test_without_near_duplicates"] = evaluate_predictions(test.label[unseen], predictions[unseen])
    return replace(trained, evaluations=evaluations, rows_per_second=rows_per_second, test=predictions)


def predict_fold(
    candidate: Candidate, rows: pd.DataFrame, held_out: pd.Index, options: Options = DEFAULTS
) -> pd.Series:
    """One fold of a cross-validation: labels for `held_out`, from a model that is trained as usual on the rest."""
    rest = rows.drop(held_out).query("split != 'test'")
    if not rest.split.eq("validation").any():
        rest = rest.assign(split=np.where(fold_numbers(rest, FOLDS) == 0, "validation", "train"))
    trained = finished(fitted(candidate, rest, options), rest, options)
    return trained.classifier.predict(rows.text[held_out].tolist()).label.set_axis(held_out)


def fold_numbers(rows: pd.DataFrame, count: int) -> np.ndarray:
    """A fold for each row, with every label spread over the folds and every group kept in one."""
    groups = rows.get("group", rows.text)
    return np.asarray(folds(rows.label, groups if groups.nunique() >= count else rows.index.to_series(), count))


def is_real(rows: pd.DataFrame) -> np.ndarray:
    return np.asarray(rows.origin == "source") if "origin" in rows else np.ones(len(rows), bool)


def _is_refitted(trained: Trained, seen: pd.DataFrame) -> bool:
    return trained.candidate.kind.fast and len(seen) <= min(MAX_REFIT_ROWS, MAX_REFIT_SIZE / seen.label.nunique())


def _examples(classifier: Classifier, rows: pd.DataFrame, options: Options) -> Examples:
    classes = pd.Index(classifier.labels).get_indexer(rows.label).astype(np.int64)
    weights = np.ones(len(rows))
    if options.balanced:
        weights = len(rows) / rows.label.nunique() / np.bincount(classes)[classes]
    return Examples(classifier.preparation.apply(rows.text.tolist()), classes, weights)


def _part(examples: Examples, chosen: np.ndarray) -> Examples:
    texts = [examples.texts[index] for index in np.flatnonzero(chosen)]
    return Examples(texts, examples.classes[chosen], examples.weights[chosen])


def _refit(trained: Trained, examples: Examples) -> Estimator:
    """A new estimator with the settings that were chosen on validation rows."""
    chosen, nothing = trained.classifier.estimator, _part(examples, np.zeros(len(examples.texts), bool))
    return trained.candidate.kind.build(chosen.settings, chosen.labels).fit(examples, nothing)


def _out_of_fold(trained: Trained, rows: pd.DataFrame, examples: Examples) -> tuple[pd.DataFrame, Scores]:
    fold, real = fold_numbers(rows, FOLDS), is_real(rows)
    logits, known = np.zeros((len(rows), len(trained.classifier.labels)), np.float32), np.zeros(len(rows), bool)
    for number in np.unique(fold[real]):
        out = fold == number
        logits[out], known[out] = _refit(trained, _part(examples, ~out)).scores(_part(examples, out).texts)
    return rows[real], Scores(logits[real], known[real])
