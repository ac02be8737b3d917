"""A few steps of training on the device."""

import logging

import numpy as np
import pytest
import torch

from kalbur.models.candidate import Candidate
from tests.models.tuning import compute_in, fit
from tests.small_neural import LABELS, SETTINGS, TRAIN, VALIDATION, accuracy, interrupted

pytestmark = pytest.mark.gpu


def on_the_cpu(model, folder):
    model.save(folder)
    return type(model)(model.settings, LABELS).load(folder, None)


@pytest.mark.parametrize("dtype", [None, torch.float16], ids=["its own precision", "fp16 with loss scaling, as a T4"])
def test_a_transformer_learns_and_then_scores_alike_on_a_cpu(device, backbone, tmp_path, monkeypatch, dtype):
    if dtype:
        compute_in(monkeypatch, dtype)
    model = fit(backbone)
    assert model.device.startswith(str(device))
    assert accuracy(model) >= 0.95
    here, there = (each.in_full_precision().scores(TRAIN.texts) for each in (model, on_the_cpu(model, tmp_path)))
    np.testing.assert_allclose(here.logits, there.logits, atol=1e-4)


@pytest.mark.parametrize("name", ["lstm", "ulmfit"])
def test_an_lstm_does_so_too(device, tmp_path, name):
    candidate = Candidate.of(name, **SETTINGS[name])
    model = candidate.kind.build(candidate.settings, LABELS).fit(TRAIN, VALIDATION)
    assert model.device.startswith(str(device))
    assert accuracy(model) >= 0.9
    there = on_the_cpu(model, tmp_path).scores(TRAIN.texts)
    np.testing.assert_allclose(model.scores(TRAIN.texts).logits, there.logits, atol=1e-3)


def test_training_resumes_from_a_checkpoint(backbone, tmp_path, caplog):
    caplog.set_level(logging.INFO)
    with interrupted(after_epochs=1):
        fit(backbone, checkpoints=tmp_path)
    assert accuracy(fit(backbone, checkpoints=tmp_path)) >= 0.95
    assert "resuming after epoch 1 of 6" in caplog.messages
