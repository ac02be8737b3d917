import re
import tomllib
from pathlib import Path

import numpy as np
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.svm import SVC

from kalbur.errors import InputError
from kalbur.models.candidate import Candidate
from kalbur.models.kinds.counts import KINDS
from tests.small_counts import examples, fit, predicted, topics

CLASSIC = [name for name, kind in KINDS.items() if kind.implementation == "counts.classic.Classic"]
MANUAL = Path(__file__).parents[2] / "docs" / "count-models.md"


@pytest.mark.parametrize("name", KINDS)
def test_the_heavier_rows_win(name):
    train = topics(40, 2)
    texts, classes = train.texts * 2, np.concatenate([train.classes, 1 - train.classes])
    for weights, expected in (([1.9, 0.1], train.classes), ([0.1, 1.9], 1 - train.classes)):
        model = fit(name, examples(texts, classes, np.repeat(weights, 40)))
        assert np.mean(predicted(model, train.texts) == expected) >= 0.9


@pytest.mark.parametrize("name", KINDS)
def test_two_fits_are_the_same(name):
    train = topics(45, 3)
    first, second = (fit(name, train, "abc").scores(train.texts).logits for _ in range(2))
    np.testing.assert_array_equal(first, second)


@pytest.mark.parametrize("name", KINDS)
def test_takes_train_rows_of_one_class(name):
    train = topics(20, 1)
    assert predicted(fit(name, train._replace(classes=train.classes + 1), "abc"), train.texts) == [1] * 20


@pytest.mark.parametrize("name", CLASSIC)
def test_a_label_with_no_rows_keeps_its_column(name):
    train = topics(80, 2)
    assert predicted(fit(name, train._replace(classes=train.classes * 2), "abc"), train.texts[:6]) == [0, 2] * 3


@pytest.mark.parametrize(
    ("name", "settings", "peer", "method"),
    [
        ("naive_bayes", {"alpha": 1}, MultinomialNB(), "predict_log_proba"),
        ("logistic_regression", {"c": 1}, LogisticRegression(), "decision_function"),
        ("rbf_svc", {"c": 1}, SVC(), "decision_function"),
    ],
)
def test_plain_words_give_scikit_learns_own_pipeline(name, settings, peer, method):
    train, new, words = topics(60, 3), topics(9, 3, seed=1).texts, TfidfVectorizer()
    expected = getattr(peer.fit(words.fit_transform(train.texts), train.classes), method)(words.transform(new))
    model = fit(name, train, "abc", features="words", **settings)
    np.testing.assert_allclose(model.scores(new).logits, expected, atol=0.01)


@pytest.mark.parametrize(("sharpness", "winner"), [(0, 1), (3, 0)])
def test_sharpness_lets_one_close_neighbour_outvote_two_far_ones(sharpness, winner):
    train = examples(["kargo geç", "kargo hızlı geldi", "kargo sağlam geldi"], [0, 1, 1])
    assert predicted(fit("knn", train, features="words", sharpness=sharpness), ["kargo geç"]) == [winner]


def test_only_selected_features_count():
    train = examples(["ürün iyi", "kargo iyi", "ürün kötü", "kargo kötü"], [0, 0, 1, 1])
    model = fit("naive_bayes", train, features="words", select=2)
    assert model.columns.tolist() == [1, 3]
    np.testing.assert_allclose(model.scores(["ürün kargo"]).logits, np.log([[0.5, 0.5]]))


def test_boosting_stops_where_the_validation_loss_is_lowest():
    train = topics(80, 2)
    contrary = train._replace(classes=1 - train.classes)
    assert fit("xgboost", train, validation=contrary).learner.booster.num_boosted_rounds() == 1
    assert fit("xgboost", train, validation=contrary, patience=0).learner.booster.num_boosted_rounds() == 30


def test_rows_with_no_words_are_refused():
    with pytest.raises(InputError, match="No word is left"):
        fit("bow_xgboost", examples(["!", ""], [0, 1]))


def test_a_table_that_is_too_large_is_refused_at_once():
    with pytest.raises(InputError, match=r"rbf_svc takes 30,000 train rows at most.*linear"):
        Candidate.of("rbf_svc").check_size(225_000, 14)
    with pytest.raises(InputError, match="xgboost takes 100 labels at most"):
        Candidate.of("xgboost").check_size(225_000, 1_819)
    Candidate.of("linear").check_size(225_000, 1_819)


def test_the_manual_gives_valid_settings_and_names_every_key():
    manual = MANUAL.read_text(encoding="utf-8")
    for block in re.findall(r"```toml\n(.*?)```", manual, re.DOTALL):
        for task in tomllib.loads(block)["tasks"].values():
            for name in task["training"].keys() & KINDS.keys():
                Candidate.of(name, **task["training"][name])
    keys = {key for kind in KINDS.values() for key in kind.settings.model_fields}
    assert [word for word in sorted({*KINDS, *keys}) if f"`{word}`" not in manual] == []


@pytest.mark.parametrize("classes", [2, 4])
def test_rbf_svc_scores_as_libsvm_does(classes):
    model, texts = fit("rbf_svc", topics(60, classes), "abcd"[:classes]), topics(30, classes, seed=1).texts
    expected = model.learner.model.decision_function(model.features.transform(texts)).reshape(30, -1)
    np.testing.assert_allclose(model.scores(texts).logits[:, -expected.shape[1] :], expected, atol=1e-5)
