from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kalbur.errors import InputError
from kalbur.evaluation.rule import DecisionRule
from kalbur.evaluation.scaling import Scaling
from kalbur.explain import explain, removal, top_words
from kalbur.explain.exact import LINEAR_MODELS
from kalbur.models import classifier as classifiers
from kalbur.models import manifest
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.ensemble import Ensemble
from kalbur.models.estimator import Scores
from kalbur.models.manifest import verify
from kalbur.models.settings import Settings
from kalbur.models.training import fitted
from kalbur.text import PREPARATIONS, Preparation
from tests.made_up import reviews

TEXTS = [
    "Ürün GÜZEL, güzel değil... kargo 3 gün 0555 000 00 00'dan",
    "BERBAT. KÖTÜ KUTU",
    "slm bidaha harika!",
    "",
    "ω",
]


def model(name="linear", preparation=None, labels=2, **given):
    rows = reviews(70)
    if labels == 3:
        rows.loc[rows.text.str.contains("kargo"), "label"] = "kargo"
    fixed = {"c": 1, "naive_bayes": 0.5} if name == "linear" else {}
    return fitted(Candidate.of(name, preparation, **fixed | given), rows).classifier


@pytest.fixture(scope="module")
def linear():
    return model()


def weights(explanation):
    return np.array([word.weight for word in explanation.words])


def assert_adds_up(classifier):
    explanations = explain(classifier, TEXTS)
    logits = classifier.scores([each.text for each in explanations]).logits
    if classifier.name == "naive_bayes":
        logits = logits - logits.mean(axis=1, keepdims=True)
    expected = (logits - logits[TEXTS.index("")])[np.arange(len(TEXTS)), logits.argmax(axis=1)]
    assert {each.method for each in explanations} == {"exact"}
    np.testing.assert_allclose([weights(each).sum() for each in explanations], expected, atol=1e-4)


@pytest.mark.parametrize("labels", [2, 3])
@pytest.mark.parametrize("name", LINEAR_MODELS)
def test_exact_weights_sum_to_the_margin_less_the_bias(name, labels):
    assert_adds_up(model(name, labels=labels))


@pytest.mark.parametrize("preparation", PREPARATIONS)
def test_they_do_so_with_any_preparation(preparation):
    assert_adds_up(model(preparation=preparation))


def test_they_do_so_with_selected_features():
    assert_adds_up(model("linear_svc", select=20))


def test_a_word_gets_its_own_features_and_half_of_each_pair():
    pairs = model("linear_svc", features="pairs")
    text = " ".join(reviews(70).text[2].split()[:2])
    row = pairs.estimator.features.transform(pairs.preparation.apply([text]))
    first, pair, second = row.data * pairs.estimator.learner.model.coef_[0, row.indices]
    [explanation] = explain(pairs, text)
    sign = 2 * pairs.labels.index(explanation.label) - 1
    np.testing.assert_allclose(weights(explanation), sign * np.array([first + pair / 2, second + pair / 2]), atol=1e-6)


def test_a_negator_shares_the_weight_of_its_word():
    [explanation] = explain(model("lexicon"), "xq güzel değil")
    assert explanation.label == "olumsuz"
    assert weights(explanation)[0] == 0 < weights(explanation)[1] == weights(explanation)[2]


class Rule:
    """Log-odds of 1 for each "a", and 2 more if there are both "b" and "c"."""

    def __init__(self):
        self.words = 0

    @staticmethod
    def odds(words):
        return words.count("a") + 2 * ("b" in words and "c" in words)

    def in_full_precision(self):
        return self

    def scores(self, texts):
        self.words += sum(len(text.split()) for text in texts)
        return Scores(np.array([[0, self.odds(text.split())] for text in texts], float), np.ones(len(texts), bool))


def rule():
    return Classifier("lstm", ["no", "yes"], Preparation("raw"), Rule())


def test_occlusion_is_what_the_label_loses():
    assert weights(explain(rule(), "a x b c")[0]).tolist() == [1, 0, 2, 2]


def test_the_log_odds_count_each_labels_bias(monkeypatch):
    classifier = rule()
    classifier.labels = ["no", "yes", "never"]
    classifier.rule = DecisionRule(Scaling(2.0, np.array([0, 0, -50])))
    two_labels = classifier.estimator.scores

    def scores(texts):
        logits, known = two_labels(texts)
        return Scores(np.column_stack([logits, 9 * logits[:, 1]]), known)

    monkeypatch.setattr(classifier.estimator, "scores", scores)
    np.testing.assert_allclose(weights(explain(classifier, "a x b c")[0]), [0.5, 0, 1, 1], atol=1e-6)


def test_shap_gives_the_shapley_values():
    words, gains = ["a", "x", "b", "c", "a"], np.zeros(5)
    for order in permutations(range(5)):
        gains[list(order)] += np.diff([Rule.odds([words[place] for place in order[:size]]) for size in range(6)])
    np.testing.assert_allclose(weights(explain(rule(), " ".join(words), "shap")[0]), gains / 120)


@pytest.mark.parametrize("method", ["shap", "occlusion"])
@pytest.mark.parametrize("length", [40, 100, 20_000])
def test_a_long_text_has_a_bounded_cost(method, length):
    classifier = rule()
    found = weights(explain(classifier, "a " * length, method)[0])
    assert classifier.estimator.words - length <= 1.1 * removal.NEURAL.scored
    np.testing.assert_allclose(found, np.arange(length) < removal.NEURAL.words)


def test_attention_is_hugging_faces_own(train_small):
    import torch

    classifier = train_small("transformer", reviews(40)).classifier
    [explanation, long] = explain(classifier, ["kargo berbat,kötü ürün", "ürün " * 500], "attention")
    network = classifier.estimator.stored.network().eval()
    network.set_attn_implementation("eager")
    tokens = torch.tensor(classifier.estimator.tokenizer.encode(["kargo berbat,kötü ürün"]))
    seen = network(tokens, output_attentions=True).attentions[-1][0, :, 0, 1:-1].mean(0).detach().numpy()
    np.testing.assert_allclose(weights(explanation), np.add.reduceat(seen, [0, 1, 4]) / seen.sum(), atol=1e-6)
    assert weights(long).sum() == pytest.approx(1)
    assert weights(long)[-1] == 0


def test_a_method_that_does_not_suit_is_refused(linear):
    with pytest.raises(InputError, match="Choose from: exact, shap, occlusion"):
        explain(linear, "güzel", "attention")


@settings(max_examples=25)
@given(texts=st.lists(st.lists(st.sampled_from(["güzel", "kötü", "kargo", "süper", "xq"])).map(" ".join), max_size=4))
def test_top_words_are_those_of_the_explanation(linear, texts):
    for found, explanation in zip(linear.predict(texts, top_words=2).top_words, linear.explain(texts), strict=True):
        totals = pd.DataFrame(explanation.words, columns=["text", "weight"]).groupby("text").weight.sum().astype(float)
        np.testing.assert_allclose(totals[found], totals[totals > 0].nlargest(2), atol=1e-6)


def test_top_words_lose_their_punctuation(linear):
    assert linear.predict('"Harika!" ... (Harika)', top_words=5).top_words[0] == ["Harika"]


def test_a_top_word_is_never_long(linear):
    assert linear.predict("harika" * 1000, top_words=1).top_words[0] == [("harika" * 11)[:64]]


def test_other_models_score_each_word_once_and_forget_in_time(monkeypatch):
    classifier = rule()
    assert classifier.predict(["x a a", "b c a"], top_words=2).top_words.tolist() == [["a"], ["a"]]
    assert classifier.estimator.words == 6 + 4
    monkeypatch.setattr(top_words, "MAX_CACHED", 5)
    classifier.predict(["x a y"], top_words=2)
    assert (classifier.estimator.words, classifier.word_logits) == (6 + 4 + 3 + 1, {})


@pytest.mark.parametrize("holder", [list, tuple, iter, np.array, pd.Series, pa.array])
def test_texts_come_in_any_holder(linear, holder):
    assert linear.predict(holder(["harika", "berbat"])).label.tolist() == ["olumlu", "olumsuz"]


def test_a_bare_string_is_one_text_and_a_missing_value_an_empty_one(linear):
    assert linear.predict("harika ürün").text.tolist() == ["harika ürün"]
    predictions = linear.predict(pd.Series([None, "harika", np.nan], index=[7, 5, 3]))
    assert predictions.needs_review.to_dict() == {7: True, 5: False, 3: True}


@pytest.mark.parametrize("texts", [5, None, b"iyi", [5], [["iyi"]], {"text": "iyi"}, pd.DataFrame({"text": ["iyi"]})])
def test_anything_else_is_refused(linear, texts):
    with pytest.raises(InputError, match="string"):
        linear.predict(texts)


@pytest.mark.parametrize("limit", ["MAX_BATCH", "MAX_BATCH_CHARACTERS"])
def test_a_large_call_is_scored_in_parts(linear, monkeypatch, limit):
    whole = linear.predict(TEXTS, top_words=2)
    monkeypatch.setattr(classifiers, limit, 2)
    assert len(list(classifiers._batches(TEXTS))) > 1
    pd.testing.assert_frame_equal(linear.predict(TEXTS, top_words=2), whole)


def test_a_members_files_are_checked_once(linear, tmp_path, monkeypatch):
    both = Ensemble(Settings(), linear.labels)
    monkeypatch.setattr(Ensemble, "save", lambda _, folder: linear.save(folder / "linear"))
    monkeypatch.setattr(Ensemble, "load", lambda _, folder, gpu: Classifier.load(folder / "linear"))
    Classifier("ensemble", linear.labels, Preparation("raw"), both).save(tmp_path)
    checked, checksum = [], manifest._checksum
    monkeypatch.setattr(manifest, "_checksum", lambda file: checked.append(file) or checksum(file))
    Classifier.load(tmp_path)
    assert sorted(checked) == sorted(
        {file for file in tmp_path.rglob("*") if file.is_file()} - {tmp_path / "kalbur.json"}
    )
    (tmp_path / "weights/linear/weights/bias.npz").write_bytes(b"")
    for check in (verify, Classifier.load):
        with pytest.raises(InputError, match=r"damaged weights/bias\.npz"):
            check(tmp_path)
