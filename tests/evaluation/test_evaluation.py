import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.metrics import f1_score, precision_score

from kalbur.evaluation.calibration import calibration_error, fit_temperature
from kalbur.evaluation.levels import evaluate_levels
from kalbur.evaluation.metrics import evaluate, evaluate_predictions
from kalbur.evaluation.promotion import beats_chance, decide
from kalbur.evaluation.thresholds import REVIEW_ALL, fit_threshold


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


@given(st.lists(st.tuples(st.sampled_from([0.5, 0.6, 0.9, 1.0]), st.booleans())), st.floats(0.01, 0.99))
def test_a_threshold_keeps_equal_confidences_together_and_its_promise(rows, target):
    confidence, right = np.array([c for c, _ in rows]), np.array([r for _, r in rows], bool)
    routed = confidence - 1e-8 >= fit_threshold(confidence, right, target)
    assert not routed.any() or right[routed].mean() > target


def test_routing_and_calibration_figures():
    predictions = pd.DataFrame(
        {"label": list("aaab"), "confidence": [1, 1, 0.5, 0.5], "needs_review": [False, False, False, True]}
    )
    summary = evaluate_predictions(pd.Series(list("aabb")), predictions).summary
    assert [summary[key] for key in ("routed_share", "routed_precision", "calibration_error")] == [0.75, 2 / 3, 0]
    assert calibration_error(np.array([0.9, 0.9, 0.6]), np.array([True, False, True])) == pytest.approx(0.4)


def test_each_labels_routing_figures():
    predictions = pd.DataFrame({"label": list("aaabc"), "confidence": 1.0, "needs_review": [False] * 3 + [True] * 2})
    classes = evaluate_predictions(pd.Series(list("aabbb")), predictions).classes.set_index("label")
    np.testing.assert_allclose(
        classes[["routed_share", "routed_elsewhere", "routed_precision"]],
        [[1, 0, 2 / 3], [1 / 3, 1 / 3, np.nan], [np.nan] * 3],
    )


def answers(count, new_wrong=(), current_wrong=(), prefix="row"):
    rows = pd.DataFrame({"key": [f"{prefix}{n}" for n in range(count)], "label": ["ab"[n % 2] for n in range(count)]})
    other = rows.label.map({"a": "b", "b": "a"})
    new, current = (rows.label.mask(rows.index.isin(wrong), other) for wrong in (new_wrong, current_wrong))
    return rows.assign(new=new, current=current)


@pytest.mark.parametrize(
    ("fresh", "earlier", "use", "says"),
    [
        (answers(100, [1], [2]), answers(0), True, "99 of 100 right"),
        (answers(100, [1, 3], [2]), answers(0), False, "may be chance"),
        (answers(100, range(50), range(50, 100)), answers(40, range(20)), False, "current model's own test rows"),
        (answers(100, range(50), range(100)), answers(0), False, "no better than guessing"),
        (answers(100, [], range(50)), answers(40, range(21), range(21, 40)), True, "no worse"),  # labels were mended
        (answers(12), answers(12), False, "needs 20"),
        (answers(12), answers(12, prefix="old"), True, "24 of 24"),
        (answers(0), answers(0), False, "needs 20"),
    ],
)
def test_a_model_is_put_in_use_only_if_it_is_no_worse(fresh, earlier, use, says):
    decision = decide(fresh, earlier)
    assert decision.use == use
    assert says in decision.reason


def test_guessing_is_told_from_skill_where_one_label_has_most_rows():
    random, actual = np.random.default_rng(0), pd.Series(["usual"] * 285 + ["rare"] * 15)
    finds_most = pd.Series(["rare"] * 20 + ["usual"] * 268 + ["rare"] * 12)  # less accurate than always "usual"
    assert beats_chance(actual, finds_most)
    assert not beats_chance(actual, pd.Series(["usual"] * 300))
    assert sum(beats_chance(actual, pd.Series(random.permutation(finds_most))) for _ in range(200)) <= 8


def test_routing_by_label_is_worth_a_gap_that_may_be_chance_but_no_clear_one():
    by_chance = answers(100, range(6), range(95, 100))
    clearly = answers(100, range(20))
    assert [decide(by_chance, answers(0), routes_better).use for routes_better in (False, True)] == [False, True]
    assert not decide(clearly, answers(0), routes_better=True).use
