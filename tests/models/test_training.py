import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from kalbur.errors import InputError
from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import MANIFEST, read_manifest, routes_by_label
from kalbur.models.training import predict_fold, train_model
from kalbur.reports.routing import label_figures, routing
from tests.made_up import THINGS, WORDS, reviews, tiny_backbone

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
    [said, _] = routing(trained)
    assert "0.999 cannot be met" in said
    assert "support 0.97 at most" in said
    assert trained.evaluations["test"].summary["routed_share"] == 0
    assert trained.routes_nothing
    reachable = train_model(LINEAR, reviews(70), Options(target_precision=0.97))
    assert "100.0% of those are right" in routing(reachable)[0]
    assert not reachable.routes_nothing


def overlapping_reviews(sizes, seed):
    """Each of a review's five opinions is of the other label three times in ten."""
    random = np.random.default_rng(seed)
    rows = []
    for label, other, size in zip(WORDS, reversed(WORDS), sizes, strict=True):
        for _ in range(size):
            opinions = [random.choice(WORDS[other if random.random() < 0.3 else label]) for _ in range(5)]
            rows.append((" ".join([*random.choice(THINGS, 2), *opinions]), label))
    return pd.DataFrame(rows, columns=["text", "label"])


def test_a_rare_label_is_not_swallowed_and_is_named_as_the_weakest():
    seen = overlapping_reviews([1_000, 100], seed=0)
    seen["split"] = np.where(seen.index % 10 == 0, "validation", "train")
    rows = pd.concat([seen, overlapping_reviews([3_000, 300], seed=1).assign(split="test")], ignore_index=True)
    trained = train_model(LINEAR, rows, Options(target_precision=0.9))
    weakest, common = label_figures(trained).itertuples()
    assert weakest.label == "olumsuz"
    assert weakest.recall < 0.5
    assert weakest.routed_elsewhere <= 0.2
    assert common.routed_precision >= 0.9
    assert common.routed_share > 0.5
    assert "may_be_other_label" in set(trained.test.review_reason)
    _, named, never_routed = routing(trained)
    assert named.startswith("The weakest label is 'olumsuz'")
    assert "at the target for 'olumsuz'" in never_routed


def test_a_label_with_too_few_rows_for_a_promise_is_named():
    rows = reviews(140)
    rows.loc[len(rows)] = (140, "fatura sorusu", "bilgi", "train")
    trained = train_model(LINEAR, rows, Options(target_precision=0.9))
    assert "which takes 15 held-back rows: 'bilgi'." in routing(trained)[-1]
    assert label_figures(trained).iloc[-1][["label", "support", "note"]].tolist() == ["bilgi", 0, "too few rows"]
    assert trained.classifier.predict("fatura sorusu").needs_review.item()
    assert trained.evaluations["test"].summary["routed_share"] > 0.8


def test_a_stored_model_takes_another_target_as_if_it_was_trained_for_it(tmp_path):
    rows = reviews(140)
    train_model(LINEAR, rows).classifier.save(tmp_path)
    assert routes_by_label(read_manifest(tmp_path))
    texts = ["harika güzel süper", "harika berbat", "kötü ama hızlı ve kaliteli"]
    retrained = train_model(LINEAR, rows, Options(target_precision=0.9)).classifier.predict(texts)
    pd.testing.assert_frame_equal(Classifier.load(tmp_path).with_target(0.9).predict(texts), retrained)
    assert not Classifier.load(tmp_path).predict(texts).equals(retrained)


@pytest.mark.parametrize(("stored", "threshold"), [(0.0, 0.5), (0.8, 0.8), (2.0, 2.0)])
def test_a_format_1_model_keeps_its_threshold_and_gains_the_other_checks(tmp_path, monkeypatch, stored, threshold):
    shutil.unpack_archive(Path(__file__).parents[1] / "stored/models-format-1.tar.xz", tmp_path, filter="data")
    manifest = read_manifest(tmp_path / "linear") | {"threshold": stored}
    monkeypatch.setattr("kalbur.models.classifier.verify_own", lambda _: manifest)
    classifier = Classifier.load(tmp_path / "linear")
    assert not classifier.routes_by_label
    assert not routes_by_label(manifest)
    assert classifier.rule.lowest_threshold == threshold
    english = classifier.predict("This is the worst thing that you have ever sent to my house, berbat")
    assert english.review_reason.item() == "unknown_text"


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
