"""Makes an `ensemble` or a `cascade` of models that are already trained."""

import time
from collections.abc import Sequence

import pandas as pd

from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.ensemble import Ensemble
from kalbur.models.training import DEFAULTS, Trained, evaluate_scores, finished, tested
from kalbur.text import Preparation


def combine(
    candidate: Candidate, members: Sequence[Trained], rows: pd.DataFrame, options: Options = DEFAULTS
) -> Trained:
    """It is tuned on the validation rows, as the members scored them before any refit. Its time includes theirs."""
    started, (linear, transformer) = time.perf_counter(), members
    labels, truth = linear.classifier.labels, rows.label[rows.split == "validation"]
    combined = candidate.kind.blank(candidate.settings, labels)
    assert isinstance(combined, Ensemble)
    combined.join([member.classifier for member in members])
    scores = combined.tune(linear.validation, transformer.validation, pd.Index(labels).get_indexer(truth))
    classifier = Classifier(candidate.model, labels, Preparation(candidate.preparation), combined)
    seconds = sum(member.train_seconds for member in members) + time.perf_counter() - started
    evaluations = {"validation": evaluate_scores(truth, scores, labels)}
    return tested(finished(Trained(candidate, classifier, scores, evaluations, seconds), rows, options), rows)
