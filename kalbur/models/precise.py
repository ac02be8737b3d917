"""A model in full precision, for whatever rests on small differences between scores."""

from copy import copy

from kalbur.models.classifier import Classifier


def in_full_precision(classifier: Classifier) -> Classifier:
    """Give the same model, scoring in fp32 or better. The one that is given keeps its own precision."""
    precise = copy(classifier)
    precise.estimator = classifier.estimator.in_full_precision()
    return precise
