"""The lstm and ulmfit models."""

import logging
import math

import numpy as np
import pytest
import torch

from kalbur.models.kinds import MODELS
from kalbur.models.neural import device
from kalbur.models.neural.checkpoints import Checkpoints
from kalbur.models.neural.loop import Trainer
from kalbur.models.recurrent import network
from kalbur.models.recurrent.language_model import LanguageModel, NextToken
from kalbur.models.recurrent.network import Encoder, RecurrentClassifier
from kalbur.models.recurrent.vocabulary import START, UNKNOWN, Vocabulary
from kalbur.models.settings.neural import LstmSettings
from tests.made_up import WORDS
from tests.small_neural import LABELS, SETTINGS, TRAIN, VALIDATION, accuracy, examples, interrupted, same

WITH_UNLABELLED = TRAIN._replace(unlabelled=examples(50, seed=3).texts)


def fit(name, train=TRAIN, validation=VALIDATION, **settings):
    kind = MODELS[name]
    return kind.build(kind.settings(**SETTINGS[name] | settings), LABELS).fit(train, validation)


def tiny(**settings):
    torch.manual_seed(0)
    return Encoder(12, LstmSettings(embedding_size=16, units=16, **settings))


def test_an_unseen_word_form_is_made_of_known_pieces(tmp_path):
    Vocabulary.learn(["kargo geldi", "evler", "ler"] * 2, 100, max_tokens=8).save(tmp_path / "vocabulary.json")
    vocabulary = Vocabulary.load(tmp_path / "vocabulary.json", max_tokens=8)
    rows = vocabulary.encode(["kargoler", "ωω", "", "<s>", "kargo " * 50])
    pieces = [vocabulary.core.id_to_token(number) for number in rows[0]]
    assert (pieces[:2], "".join(pieces[2:])) == (["<s>", "▁kargo"], "ler")
    assert (rows[1][-1], rows[2], rows[3].count(START), len(rows[4])) == (UNKNOWN, [START], 1, 8)
    assert vocabulary.known(rows).tolist() == [True, False, False, False, True]


@pytest.mark.parametrize("pooling", ["concat", "last"])
@pytest.mark.parametrize("batch_tokens", [1, 20, 4096])
def test_any_batching_gives_the_logits_of_one_row_at_a_time(pooling, batch_tokens, monkeypatch):
    monkeypatch.setitem(network.BATCH_TOKENS, "cpu", batch_tokens)
    classifier = RecurrentClassifier(tiny(pooling=pooling, layers=2), 3).eval()
    rows = [[START, *range(2, 2 + length)] for length in (3, 0, 9, 1, 9, 5)]
    np.testing.assert_allclose(classifier.score(rows), [classifier.score([row])[0] for row in rows], atol=1e-6)


def test_concat_pooling_joins_the_last_the_largest_and_the_mean_state():
    states = torch.tensor([[[-1.0], [-5.0], [9.0]]])
    pooled = RecurrentClassifier(tiny(), 2)._pool(states, torch.tensor([[True, True, False]]))
    assert pooled.tolist() == [[-5, -1, -3]]


def test_spatial_dropout_drops_the_same_features_at_every_token():
    encoder, seen = tiny(), []
    encoder.layers[0].register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0] == 0))
    encoder(torch.arange(12).repeat(20, 1), token_dropout=0, spatial_dropout=0.5)
    assert torch.equal(seen[0].any(1), seen[0].all(1))
    assert seen[0].float().mean().item() == pytest.approx(0.5, abs=0.1)


def test_the_sampled_softmax_reaches_the_entropy_of_the_text():
    rows = [[START, 2, 4, 6]] * 150 + [[START, 3, 4, 7]] * 50  # one uncertain token of three; the last needs memory
    model = LanguageModel(tiny(), rows)
    objective = NextToken(model, rows, rows)
    settings = LstmSettings(epochs=150, patience=150, batch_size=200, learning_rate=0.05)
    Trainer(model, model.levels(), objective, settings).run(Checkpoints(None))
    entropy = -(0.75 * math.log(0.75) + 0.25 * math.log(0.25)) / 3
    assert objective.validate().loss == pytest.approx(entropy, abs=0.01)


def test_ulmfit_carries_a_label_over_to_words_seen_only_in_unlabelled_text():
    labelled = [word for words in WORDS.values() for word in words[:3]]
    train = TRAIN._replace(texts=labelled * 24, classes=np.tile([0, 0, 0, 1, 1, 1], 24))
    train = train._replace(unlabelled=examples(600, seed=4).texts)
    model = fit("ulmfit", train, examples(0), pretraining_epochs=8, pretraining_rate=0.03, adaptation_epochs=0)
    others = [word for words in WORDS.values() for word in words[3:]]
    assert model.scores(others).logits.argmax(1).tolist() == [0, 0, 0, 1, 1, 1]


@pytest.mark.parametrize(("name", "epochs"), [("lstm", 2), ("ulmfit", 1), ("ulmfit", 2), ("ulmfit", 5)])
def test_a_run_resumes_in_any_stage(name, epochs, tmp_path, caplog):
    def epochs_run():
        return sum(message.startswith("epoch") for message in caplog.messages)

    caplog.set_level(logging.INFO)
    undisturbed, needed = fit(name, WITH_UNLABELLED), epochs_run()
    with interrupted(after_epochs=epochs):
        fit(name, WITH_UNLABELLED, checkpoints=tmp_path)
    resumed = fit(name, WITH_UNLABELLED, checkpoints=tmp_path)
    assert same(resumed.network.state_dict(), undisturbed.network.state_dict())
    assert epochs_run() == 2 * needed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["lstm", "ulmfit"])
def test_trains_where_the_device_has_half_precision(name, monkeypatch):
    monkeypatch.setattr(device, "training_dtype", lambda _: torch.bfloat16)
    assert accuracy(fit(name, WITH_UNLABELLED)) >= 0.95


@pytest.mark.parametrize("name", ["lstm", "ulmfit"])
def test_takes_texts_that_are_all_empty(name):
    blank = TRAIN._replace(texts=[""] * len(TRAIN.texts), unlabelled=[""])
    scores = fit(name, blank, blank, epochs=1).scores(["", "kargo"])
    assert np.isfinite(scores.logits).all()
    assert scores.known.tolist() == [False, False]


def test_the_municipal_papers_network():
    settings = LstmSettings(paper="municipal")
    model = MODELS["lstm"].build(settings, LABELS).fit(examples(640), VALIDATION)
    assert (settings.spatial_dropout, settings.batch_size, settings.epochs) == (0.2, 64, 10)
    assert model.network.head.weight.shape == (2, 100)
    assert accuracy(model) >= 0.95
