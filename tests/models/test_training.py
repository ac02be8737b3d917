import json
from pathlib import Path

import numpy as np
import pytest

from kalbur.errors import InputError
from kalbur.model_card import routing
from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import MANIFEST
from kalbur.models.training import predict_fold, train_model
from tests.made_up import reviews, tiny_backbone

LINEAR = Candidate.of("linear")


def test_test_rows_have_no_effect_on_the_model():
    rows = reviews(140)
    spoilt = rows.assign(label=rows.label.mask(rows.split == "test", "başka"))
    one, other = (train_model(LINEAR, table).classifier for table in (rows, spoilt))
    assert one.predict(rows.text.tolist()).equals(other.predict(rows.text.tolist()))


def test_a_fast_model_is_refitted_on_validation_rows_but_judged_on_them_before_that():
    rows = reviews(140)
    rows.loc[rows.split == "validation", ["text", "label"]] = ("fatura sorusu", "bilgi")
    trained = train_model(LINEAR, rows)
    assert trained.validation_accuracy == 0
    assert trained.classifier.predict(["fatura sorusu"]).label.item() == "bilgi"


def test_held_back_rows_are_never_fitted_on():
    random = np.random.default_rng(0)
    rows = reviews(420).assign(
        text=[
            f"{number:x}z".translate(str.maketrans("0123456789", "ghijklmnop"))
            for number in random.integers(2**60, size=420)
        ]
    )
    seen = rows[rows.split != "test"]
    assert (train_model(LINEAR, rows).held_back.idxmax(axis=1) == seen.label).mean() < 0.6
    assert (predict_fold(LINEAR, rows, seen.index[:150]) == seen.label[:150]).mean() < 0.62


def test_balanced_weights_favour_the_small_label():
    rows = reviews(280)
    rows = rows[(rows.label == "olumlu") | (rows.id < 30)]
    plain, balanced = (train_model(LINEAR, rows, Options(balanced=choice)).classifier for choice in (False, True))
    assert balanced.scores(["ürün"]).logits[0, 1] > plain.scores(["ürün"]).logits[0, 1]


def test_target_precision_sends_unsure_rows_to_review():
    classifier = train_model(LINEAR, reviews(280), Options(target_precision=0.9)).classifier
    assert classifier.predict(["harika güzel süper", "harika berbat"]).needs_review.tolist() == [False, True]


def test_a_target_that_cannot_be_met_is_told_with_one_that_can():
    trained = train_model(LINEAR, reviews(70), Options(target_precision=0.999))
    assert "0.999 cannot be met" in routing(trained, 0.999)
    assert "support 0.97 at most" in routing(trained, 0.999)
    assert trained.evaluations["test"].summary["routed_share"] == 0
    reachable = train_model(LINEAR, reviews(70), Options(target_precision=0.97))
    assert "100.0% of those are right" in routing(reachable, 0.97)


def test_a_model_too_slow_for_the_table_names_the_alternative():
    with pytest.raises(InputError, match="Use linear"):
        Candidate.of("rbf_svc").check_size(rows=225_000, labels=14)


def test_an_edited_manifest_is_refused(tmp_path):
    train_model(LINEAR, reviews(70)).classifier.save(tmp_path)
    for damaged in ((tmp_path / MANIFEST).read_text().replace("olumlu", "olumsuz"), "{}", "[]"):
        (tmp_path / MANIFEST).write_text(damaged)
        with pytest.raises(InputError, match="damaged kalbur"):
            Classifier.load(tmp_path)


def test_a_backbone_whose_weights_do_not_load_is_refused(tmp_path):
    config = Path(tiny_backbone(tmp_path)) / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | {"vocab_size": 99}))
    with pytest.raises(InputError, match="word_embeddings"):
        train_model(Candidate.of("transformer", backbone=str(tmp_path)), reviews(70))


def test_a_model_from_a_newer_release_is_refused(tmp_path):
    (tmp_path / MANIFEST).write_text('{"format": 99}')
    with pytest.raises(InputError, match="newer Kalbur"):
        Classifier.load(tmp_path)
