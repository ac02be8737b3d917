"""Each precision is forced here, so that no result depends on what the processor has."""

import numpy as np
import pytest
import torch

from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.combine import combine
from kalbur.models.transformer import scoring
from kalbur.models.transformer.int8 import CPU, Rounding, has_int8
from tests.made_up import WORDS, reviews
from tests.models.tuning import compute_in

TEXTS = reviews(40, seed=5).text.tolist()
ROUGH = ["bfloat16", "float16", *(["int8"] if has_int8(CPU) else [])]


@pytest.fixture(scope="module")
def folders(train_small, tmp_path_factory):
    """Each kind of model that holds a transformer, stored without int8 and with it."""
    folder = tmp_path_factory.mktemp("precision")
    rows = reviews(140)
    with pytest.MonkeyPatch.context() as patch:
        compute_in(patch, torch.float32)
        members = [train_small(name, rows) for name in ("linear", "transformer")]
    models = {name: combine(Candidate.of(name), members, rows).classifier for name in ("ensemble", "cascade")}
    for model in models.values():
        model.estimator.share = 0.9
    models["cascade"].estimator.threshold = 2  # every row reaches the transformer
    models["transformer"] = members[1].classifier
    transformer = models["transformer"].estimator
    for name, rounding in (("float", None), ("int8", Rounding({}))):
        transformer.stored = transformer.stored.with_rounding(rounding)
        for kind, model in models.items():
            model.save(folder / name / kind)
    return folder


def load(folders, kind, precision):
    with pytest.MonkeyPatch.context() as patch:
        compute_in(patch, torch.bfloat16 if precision == "int8" else getattr(torch, precision))
        classifier = Classifier.load(folders / ("int8" if precision == "int8" else "float") / kind)
    assert classifier.estimator.device == f"cpu ({precision})"
    return classifier


def weights(classifier, method):
    return [word.weight for explanation in classifier.explain(TEXTS[:3], method) for word in explanation.words]


@pytest.mark.parametrize("precision", ROUGH)
@pytest.mark.parametrize("kind", ["transformer", "ensemble", "cascade"])
def test_explanations_are_the_same_in_every_precision(folders, kind, precision):
    rough = load(folders, kind, precision)
    exact = load(folders, kind, "float32")
    before = rough.scores(TEXTS).logits
    for method in ("shap", "occlusion"):
        np.testing.assert_allclose(weights(rough, method), weights(exact, method), atol=1e-6)
    columns = ["label", "top_words"]
    assert rough.predict(TEXTS, top_words=3)[columns].equals(exact.predict(TEXTS, top_words=3)[columns])
    np.testing.assert_array_equal(rough.scores(TEXTS).logits, before)
    assert not np.array_equal(before, exact.scores(TEXTS).logits)


@pytest.mark.parametrize("precision", ["float32", "bfloat16", "float16"])
def test_the_top_word_gives_the_label_whatever_the_model_was_trained_in(train_small, monkeypatch, precision):
    compute_in(monkeypatch, getattr(torch, precision))
    predictions = train_small("transformer", reviews(280)).classifier.predict(TEXTS, top_words=2)
    assert predictions.label.tolist() == reviews(40, seed=5).label.tolist()
    assert np.mean([row.top_words[0] in WORDS[row.label] for row in predictions.itertuples() if row.top_words]) > 0.8


def test_the_fp32_copy_is_made_once_and_only_when_it_is_needed(folders, monkeypatch):
    made = []
    make = scoring.packed_scorer
    monkeypatch.setattr(scoring, "packed_scorer", lambda *given: made.append(given[3]) or make(*given))
    classifier = load(folders, "transformer", "float16")
    classifier.predict(TEXTS)
    assert made == [torch.float16]
    classifier.explain(TEXTS[:2])
    classifier.predict(TEXTS, top_words=1)
    assert made == [torch.float16, torch.float32]
