"""The checks that every named model passes. tests/pipelines/test_udfs.py runs the same models inside Spark."""

import numpy as np
import pandas as pd
import pytest

from kalbur.models.candidate import Options
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import verify
from tests.made_up import WORDS, reviews

TEXTS = reviews(40, seed=5).text.tolist()


def test_learns(trained):
    assert trained.evaluations["test"].summary["accuracy"] >= 0.85


def test_survives_save_and_load(trained, tmp_path):
    trained.classifier.save(tmp_path)
    verify(tmp_path)
    pd.testing.assert_frame_equal(Classifier.load(tmp_path).predict(TEXTS), trained.classifier.predict(TEXTS))


def test_a_row_does_not_depend_on_its_batch(trained):
    together = trained.classifier.predict(TEXTS[:8])
    alone = pd.concat([trained.classifier.predict([text]) for text in TEXTS[:8]], ignore_index=True)
    assert alone.label.tolist() == together.label.tolist()
    np.testing.assert_allclose(alone.confidence, together.confidence, atol=0.02)


def test_takes_an_empty_batch(trained):
    predictions = trained.classifier.predict([])
    assert predictions.empty
    assert set(predictions.columns) == {"text", "label", "confidence", "runner_up", "needs_review", "review_reason"}


def test_a_text_with_nothing_known_needs_review(trained):
    nothing = ["ωωω", "привет мир", "", " \n", "👍🙄", "?!...", "asdfgh qwrtzp", "123", "0555 000 00 00", "@ürün"]
    predictions = trained.classifier.predict([*nothing, "ürün harika güzel ωωω"])
    assert predictions.needs_review.tolist() == [True] * len(nothing) + [False]
    assert predictions.review_reason.tolist() == ["unknown_text"] * len(nothing) + [None]
    assert predictions.confidence.between(0.5, 1).all()


def test_english_with_a_known_word_needs_review(trained):
    text = "Please tell me what you have done with my telefon, this is the third time that I am writing to you"
    assert trained.classifier.predict(text).review_reason.item() == "unknown_text"
    assert trained.classifier.explain(text, "occlusion")[0].review_reason == "unknown_text"


def test_explains_every_word_as_it_was_written(trained):
    texts = ["Kargo  berbat,\nkırık bozuk ürün 0555 000 00 00", "", "."]
    explanations, predictions = trained.classifier.explain(texts), trained.classifier.predict(texts)
    assert [(each.text, each.label) for each in explanations] == list(
        zip(predictions.text, predictions.label, strict=True)
    )
    assert [[word.text for word in each.words] for each in explanations] == [text.split() for text in predictions.text]
    assert np.isfinite([word.weight for each in explanations for word in each.words]).all()


def test_the_top_word_is_one_that_gives_the_label(trained):
    predictions = trained.classifier.predict([*TEXTS, ""], top_words=2)
    assert predictions.top_words.iloc[-1] == []
    assert predictions.top_words.map(len).max() == 2
    assert (
        np.mean([words[0] in WORDS[label] for words, label in predictions[["top_words", "label"]].to_numpy() if words])
        > 0.8
    )


@pytest.mark.parametrize("split", ["train", "validation"])
def test_takes_a_class_of_one_row(model_name, train_small, split):
    rows = reviews(70)
    rows.loc[len(rows)] = (70, "fatura sorusu", "bilgi", split)
    classifier = train_small(model_name, rows, Options(balanced=True)).classifier
    assert classifier.labels == ["bilgi", "olumlu", "olumsuz"]
    assert np.isfinite(classifier.scores(TEXTS).logits).all()
    assert classifier.scores(TEXTS).logits.shape == (len(TEXTS), 3)
