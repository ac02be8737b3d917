"""The decision rule, on made-up scores."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import softmax

from kalbur.errors import InputError
from kalbur.evaluation.calibration import fit_calibration
from kalbur.evaluation.metrics import evaluate_predictions
from kalbur.evaluation.rule import DecisionRule
from kalbur.evaluation.thresholds import REVIEW_ALL, fit_threshold, rows_for_a_promise


def scores(sizes, clarity=2.5, seed=0):
    """Logits and classes. A row's own logit is `clarity` above the noise, whatever its label's size."""
    classes = np.repeat(np.arange(len(sizes)), sizes)
    logits = np.random.default_rng(seed).normal(size=(len(classes), len(sizes)))
    logits[np.arange(len(classes)), classes] += clarity
    return logits, classes


def favouring_the_first(sizes, seed=0):
    logits, classes = scores(sizes, seed=seed)
    logits[:, 0] += 3
    return logits, classes


def fit(logits, classes, target=0.9):
    return DecisionRule.fit(logits, classes, np.ones(len(classes), bool), target)


def decide(rule, logits):
    return rule.decide(logits, np.ones(len(logits), bool), range(logits.shape[1]))


def by_label(rule, logits, classes):
    predictions = decide(rule, logits).astype({"label": int})
    return evaluate_predictions(pd.Series(classes), predictions).classes.set_index("label")


@pytest.mark.parametrize("sizes", [(1_500, 150), (1_500, 30), (900, 300, 100, 40)])
def test_a_rare_label_is_not_swallowed_on_new_rows(sizes):
    rule = fit(*favouring_the_first(sizes))
    labels = by_label(rule, *favouring_the_first([20 * size for size in sizes], seed=1))
    assert labels.routed_elsewhere.max() <= 0.2
    assert labels.routed_precision.min() >= 0.89
    assert labels.routed_share[0] > 0.6


@settings(max_examples=40)
@given(st.lists(st.integers(1, 120), min_size=2, max_size=5), st.floats(0, 4), st.floats(0.55, 0.97), st.booleans())
def test_no_label_with_enough_rows_loses_more_than_twice_the_allowed_error(sizes, clarity, target, tied):
    logits, classes = scores(sizes, clarity)
    logits = logits.round() if tied else logits
    rule = fit(logits, classes, target)
    promised = by_label(rule, logits, classes).drop(rule.too_few_rows())
    assert (promised.routed_elsewhere <= 2 * (1 - target)).all()
    sure = decide(rule, logits).assign(actual=classes).query("review_reason != 'unsure' and label in @promised.index")
    assert ((sure.label == sure.actual).groupby(sure.label).mean() >= target).all()


@pytest.mark.parametrize("target", [0.6, 0.8, 0.9, 0.95, 0.99])
def test_the_rows_for_a_promise_are_the_fewest_that_show_it(target):
    rows = rows_for_a_promise(target)
    assert fit_threshold(np.ones(rows), np.ones(rows, bool), target) < 1
    assert fit_threshold(np.ones(rows - 1), np.ones(rows - 1, bool), target) == REVIEW_ALL
    assert fit(*scores([rows, rows - 1]), target).too_few_rows().tolist() == [1]


def test_a_label_with_too_few_rows_has_its_look_alikes_reviewed():
    rule = fit(*favouring_the_first([600, 6]))
    labels = by_label(rule, *favouring_the_first([2_000, 2_000], seed=1))
    assert labels.routed_elsewhere[1] < 0.4
    assert labels.routed_share[0] > 0.85


def test_a_stray_label_does_not_send_the_other_labels_rows_to_review():
    logits, classes = scores([500, 500, 1], clarity=5)
    logits[:, 2] = 0
    assert decide(fit(logits, classes), logits).needs_review.mean() < 0.03


def test_labels_with_too_few_rows_are_routed_together_where_they_are_sure():
    logits, classes = scores([5] * 40, clarity=5)
    rule = fit(logits, classes)
    routed = decide(rule, scores([5] * 40, clarity=5, seed=1)[0]).assign(actual=classes).query("not needs_review")
    assert len(routed) > 0.6 * len(classes)
    assert routed.confidence.min() >= 0.9
    assert (routed.label == routed.actual).mean() > 0.9


def test_each_row_has_its_first_reason():
    rule = DecisionRule(thresholds=np.array([0.5, 0.8, 0.5]), guards=np.array([2, 2, 0.1]))
    rows = [
        ([0.70, 0.25, 0.05], True, None),
        ([0.25, 0.70, 0.05], True, "unsure"),
        ([0.45, 0.35, 0.20], True, "unsure"),
        ([0.60, 0.25, 0.15], True, "may_be_other_label"),
        ([0.05, 0.05, 0.90], True, None),
        ([0.98, 0.01, 0.01], False, "unknown_text"),
        ([0.45, 0.35, 0.20], False, "unknown_text"),
    ]
    probabilities, known, reasons = zip(*rows, strict=True)
    decided = rule.decide(np.log(probabilities), np.array(known), list("abc"))
    assert decided.review_reason.tolist() == list(reasons)
    assert decided.needs_review.tolist() == [reason is not None for reason in reasons]
    assert "".join(decided.runner_up) == "babbabb"


@pytest.mark.parametrize("target", [None, 0.3])
def test_a_row_below_a_half_needs_review_whatever_the_target(target):
    logits, classes = scores([300] * 4, clarity=1)
    decided = decide(fit(logits, classes, target), logits)
    assert 0 < decided.needs_review.mean() < 1
    assert decided.needs_review.equals(decided.confidence < 0.5)


def test_text_that_is_never_routed_does_not_vouch_for_a_threshold():
    logits, classes = scores([100, 100], clarity=9)
    assert DecisionRule.fit(logits, classes, classes == 0, 0.9).thresholds[1] == REVIEW_ALL


@pytest.mark.parametrize("target", [None, 0.8, 0.95])
def test_a_stored_rule_takes_any_target(tmp_path, target):
    logits, classes = favouring_the_first([600, 100, 8])
    fit(logits, classes, 0.9).save(tmp_path / "rule.npz")
    stored = DecisionRule.load(tmp_path / "rule.npz")
    pd.testing.assert_frame_equal(decide(stored, logits), decide(fit(logits, classes, 0.9), logits))
    pd.testing.assert_frame_equal(
        decide(stored.with_target(target), logits), decide(fit(logits, classes, target), logits)
    )


def test_a_target_that_cannot_be_set_is_refused():
    with pytest.raises(InputError, match="Train again"):
        DecisionRule().with_target(0.9)
    with pytest.raises(InputError, match="between 0 and 1"):
        fit(*scores([20, 20])).with_target(90)


def test_calibration_undoes_a_known_scale_and_bias():
    random = np.random.default_rng(0)
    logits = random.normal(size=(20_000, 3)) * 2
    classes = random.multinomial(1, softmax(logits, axis=1)).argmax(axis=1)
    scaling = fit_calibration((logits + np.array([2, 0, -2])) * 5, classes)
    assert scaling.temperature == pytest.approx(5, rel=0.03)
    np.testing.assert_allclose(scaling.biases, [-2, 0, 2], atol=0.1)
    assert scaling.matrix is None


def test_the_matrix_refines_the_probabilities_and_changes_no_label(tmp_path):
    random = np.random.default_rng(0)
    true_logits = random.normal(size=(10_000, 4)) * 2
    classes = random.multinomial(1, softmax(true_logits, axis=1)).argmax(axis=1)
    logits = true_logits + random.normal(size=(10_000, 1)) * 50  # which no softmax notices
    logits[:, 0] += true_logits[:, 1] - true_logits[:, 2]
    fit(logits, classes).save(tmp_path / "rule.npz")
    rule = DecisionRule.load(tmp_path / "rule.npz")
    decided = decide(rule.with_target(None), logits)
    assert decided.label.tolist() == rule.scaling._replace(matrix=None).apply(logits).argmax(axis=1).tolist()
    truth = softmax(true_logits, axis=1)[np.arange(len(classes)), decided.label.astype(int)]
    assert np.abs(decided.confidence - truth)[truth > 0.5].mean() < 0.01
    assert decided.needs_review[truth < 0.4].mean() > 0.99


@pytest.mark.parametrize("sizes", [(500, 500), (2_000, 100)], ids=["nothing to mend", "balanced on purpose"])
def test_biases_change_no_label_unless_they_help_the_rare_ones_too(sizes):
    assert fit_calibration(*scores(sizes)).biases is None
