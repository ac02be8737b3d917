"""The training loop that all torch models share, tried on a transformer."""

import logging
import math

import numpy as np
import pytest
import torch

from kalbur.errors import InputError
from kalbur.models.neural import checkpoints
from kalbur.models.neural.loop import Trainer
from kalbur.models.neural.objective import Classification, Validation
from kalbur.models.neural.schedule import Plan, similar_batches
from kalbur.models.settings.neural import LoopSettings
from kalbur.models.transformer import finetune
from kalbur.models.transformer.backbone import open_backbone
from tests.made_up import tiny_backbone
from tests.models.tuning import compute_in, fit
from tests.small_neural import LABELS, TRAIN, examples, interrupted, same


def validate_as(patch, *accuracies):
    """Make the epochs seem this accurate, and return a list that gets the head's weights after each."""
    heads = []

    def validate(objective):
        heads.append(objective.forward.args[0].classifier.weight.detach().clone())
        return Validation(1.0, accuracies[len(heads) - 1])

    patch.setattr(Classification, "validate", validate)
    return heads


def test_each_lower_level_takes_a_smaller_step(backbone):
    torch.manual_seed(0)
    before = open_backbone(backbone, LABELS).state_dict()
    one_step = {"epochs": 1, "batch_size": len(TRAIN.texts), "learning_rate": 0.01, "weight_decay": 0}
    after = fit(backbone, layer_rate_divisor=2.6, **one_step).stored.weights
    names = ["classifier", *(f"bert.encoder.layer.{n}.output.dense" for n in (1, 0)), "bert.embeddings.word_embeddings"]
    moved = [(after[f"{name}.weight"] - before[f"{name}.weight"]).abs().max().item() for name in names]
    assert moved == pytest.approx([0.01 / 2.6**level for level in range(4)], rel=0.01)  # Adam's first step is its rate


def test_gradual_unfreezing_frees_one_level_after_another(backbone, monkeypatch):
    learned, step = [], Trainer._step

    def watched(trainer, batch):
        before = [level[0].detach().clone() for level in trainer.levels]
        step(trainer, batch)
        learned.append([not torch.equal(old, level[0]) for old, level in zip(before, trainer.levels, strict=True)])

    monkeypatch.setattr(Trainer, "_step", watched)
    fit(backbone, gradual_unfreezing=True, epochs=1, batch_size=len(TRAIN.texts) // 12, warmup_steps=0)
    assert learned == [[level < free for level in range(4)] for free in [1, 1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 4]]


@pytest.mark.parametrize(
    ("settings", "shares"),
    [
        ({}, {0: 0, 5: 0.5, 10: 1, 55: 0.5, 99: 1 / 90}),
        ({"warmup_steps": 20}, {10: 0.5, 20: 1, 60: 0.5}),
        ({"warmup_steps": 100}, {99: 0.99}),
        ({"schedule": "constant", "warmup_steps": 0}, {0: 1, 99: 1}),
        ({"schedule": "slanted_triangular"}, {0: 1 / 32, 10: 1, 55: 16.5 / 32}),
    ],
)
def test_schedules(settings, shares):
    plan = Plan(LoopSettings(epochs=10, batch_size=10, **settings), rows=100, levels=3)
    assert {step: plan.rate_share(step) for step in shares} == pytest.approx(shares)


@pytest.mark.parametrize(
    ("rows", "unfreezing", "epochs"), [(100, False, 10), (4800, False, 5), (8000, True, 6), (10**6, True, 3)]
)
def test_a_smaller_table_gets_more_epochs(rows, unfreezing, epochs):
    assert Plan(LoopSettings(gradual_unfreezing=unfreezing), rows, levels=3).epochs == epochs


def test_batches_hold_each_row_once_beside_rows_of_its_length():
    lengths = np.arange(100) % 10
    batches = similar_batches(lengths, 10, np.random.default_rng(0))
    assert sorted(np.concatenate(batches)) == list(range(100))
    assert [len(set(lengths[batch])) for batch in batches] == [1] * 10


@pytest.mark.parametrize("heavy", [0, 1])
def test_row_weights_settle_a_tie(backbone, heavy):
    classes = np.arange(64) % 2
    tied = TRAIN._replace(texts=["ürün"] * 64, classes=classes, weights=np.where(classes == heavy, 1.8, 0.2))
    logits = fit(backbone, tied, examples(0), epochs=15).scores(["ürün"]).logits
    assert torch.tensor(logits).softmax(1)[0, heavy].item() == pytest.approx(0.9, abs=0.05)


def test_stops_early_with_the_weights_of_the_best_epoch(backbone, monkeypatch):
    heads = validate_as(monkeypatch, 0.5, 0.4, 0.8, 0.7, 0.8, 0.9)
    kept = fit(backbone, epochs=6, patience=2).stored.weights["classifier.weight"]
    assert [torch.equal(head, kept) for head in heads] == [False, False, True, False, False]


def test_does_not_stop_while_levels_are_frozen(backbone, monkeypatch):
    heads = validate_as(monkeypatch, 0.5, 0.4, 0.4, 0.4, 0.4, 0.4)
    fit(backbone, epochs=6, patience=1, gradual_unfreezing=True)
    assert len(heads) == 4


def test_a_run_that_diverges_names_the_fix(backbone, monkeypatch):
    monkeypatch.setattr(Classification, "validate", lambda _: Validation(math.nan, 0.5))
    with pytest.raises(InputError, match="Lower `learning_rate`"):
        fit(backbone)


def test_a_batch_that_does_not_fit_is_split_and_teaches_the_same(tmp_path, monkeypatch):
    compute_in(monkeypatch, torch.float32)
    backbone = tiny_backbone(tmp_path, hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    whole, forward, room = fit(backbone, epochs=2), finetune.padded_forward, 5

    def cramped(network, rows):
        if len(rows) > room:
            raise torch.OutOfMemoryError
        return forward(network, rows)

    monkeypatch.setattr(finetune, "padded_forward", cramped)
    split = fit(backbone, epochs=2)
    np.testing.assert_allclose(split.scores(TRAIN.texts).logits, whole.scores(TRAIN.texts).logits, atol=1e-4)
    room = 0
    with pytest.raises(torch.OutOfMemoryError):
        fit(backbone)


@pytest.mark.parametrize("options", [{}, {"paper": "kavi"}])
def test_a_resumed_run_gives_the_weights_of_an_undisturbed_one(backbone, tmp_path, caplog, options):
    caplog.set_level(logging.INFO)
    with interrupted(after_epochs=2):
        fit(backbone, checkpoints=tmp_path, **options)
    assert [file.suffix for file in tmp_path.iterdir()] == [".safetensors"]
    resumed = fit(backbone, checkpoints=tmp_path, **options)
    assert "resuming after epoch 2 of 6" in caplog.messages
    assert same(resumed.stored.weights, fit(backbone, **options).stored.weights)
    assert not list(tmp_path.iterdir())


def test_a_resumed_run_remembers_its_best_epoch_and_its_patience(backbone, tmp_path, monkeypatch):
    heads = validate_as(monkeypatch, 0.9, 0.5, 0.5, 0.5)
    with interrupted(after_epochs=2):
        fit(backbone, checkpoints=tmp_path)
    kept = fit(backbone, checkpoints=tmp_path).stored.weights["classifier.weight"]
    assert [torch.equal(head, kept) for head in heads] == [True, False, False]


@pytest.mark.parametrize("change", ["settings", "texts", "classes", "weights", "validation", "backbone", "damage"])
def test_a_changed_run_starts_again(tmp_path, caplog, change):
    caplog.set_level(logging.INFO)
    backbone, run = tiny_backbone(tmp_path / "backbone"), {"checkpoints": tmp_path / "state", "epochs": 2}
    with interrupted(after_epochs=1):
        fit(backbone, **run)
    if change == "backbone":
        tiny_backbone(tmp_path / "backbone", initializer_range=0.03)
    if change == "damage":
        next(run["checkpoints"].iterdir()).write_bytes(b"cut short")
    changes = {
        "settings": {"weight_decay": 0.02},
        "texts": {"train": TRAIN._replace(texts=TRAIN.texts[::-1])},
        "classes": {"train": TRAIN._replace(classes=1 - TRAIN.classes)},
        "weights": {"train": TRAIN._replace(weights=0.5 + TRAIN.classes)},
        "validation": {"validation": examples(10)},
    }
    caplog.clear()
    fit(backbone, **run, **changes.get(change, {}))
    assert [line[:12] for line in caplog.messages if "epoch" in line.split()] == ["epoch 1 of 2", "epoch 2 of 2"]


def test_a_failed_save_leaves_the_last_checkpoint(tmp_path, monkeypatch):
    def full_disk(tensors, file, metadata):
        file.write_bytes(b"half")
        raise OSError("No space left on device")

    store = checkpoints.Checkpoints(tmp_path)
    store.save("run", checkpoints.State({"weight": torch.ones(2)}, {"epoch": 1}))
    monkeypatch.setattr(checkpoints, "save_file", full_disk)
    with pytest.raises(InputError, match="No space left"):
        store.save("run", checkpoints.State({"weight": torch.zeros(2)}, {"epoch": 2}))
    assert store.load("run").figures == {"epoch": 1}
    assert [file.name for file in tmp_path.iterdir()] == ["run.safetensors"]
