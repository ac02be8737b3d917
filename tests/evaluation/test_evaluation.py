import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import f1_score, precision_score

from kalbur.evaluation.calibration import REVIEW_ALL, fit_temperature, fit_threshold
from kalbur.evaluation.levels import evaluate_levels
from kalbur.evaluation.metrics import evaluate


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from("abd")), min_size=1))
def test_metrics_agree_with_scikit_learn_and_with_each_other(pairs):
    actual, predicted = (pd.Series(side) for side in zip(*pairs, strict=True))
    result = evaluate(actual, predicted)
    summary = result.summary
    assert summary["f1_macro"] == pytest.approx(f1_score(actual, predicted, average="macro"))
    assert summary["precision_weighted"] == pytest.approx(
        precision_score(actual, predicted, average="weighted", zero_division=0)
    )
    assert summary["accuracy_low"] <= summary["accuracy"] <= summary["accuracy_high"]
    assert result.confusion["count"].sum() == result.classes.support.sum() == len(pairs)


def test_the_temperature_undoes_a_known_scale():
    random = np.random.default_rng(0)
    logits = random.normal(size=(20_000, 3)) * 2
    classes = random.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    assert fit_temperature(logits * 5, classes) == pytest.approx(5, rel=0.03)


def test_the_threshold_reaches_its_target_or_says_that_it_cannot():
    random = np.random.default_rng(0)
    confidence = random.uniform(0.5, 1, 20_000)
    right = random.random(20_000) < confidence
    assert 0.9 < right[confidence >= fit_threshold(confidence, right, 0.9)].mean() < 0.905
    assert fit_threshold(confidence[:5], np.ones(5, bool), 0.9) == REVIEW_ALL


def test_both_levels_must_be_right():
    rows = pd.DataFrame(
        [
            ("bad", "bill", "bad", "bill"),  # right
            ("bad", "bill", "bad", "speed"),
            ("bad", "bill", "good", "bill"),
            ("good", None, "bad", "bill"),
            ("good", None, "good", "bill"),  # right
            ("bad", None, "bad", "bill"),  # right: it has no second label to get wrong
        ],
        columns=["first", "second", "first_predicted", "second_predicted"],
    )
    assert evaluate_levels(rows, "bad").summary["accuracy"] == 0.5
