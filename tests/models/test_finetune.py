"""Fine-tuning any backbone into a stored transformer."""

import json
import pickle
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from transformers import AutoModel, AutoModelForSequenceClassification, AutoTokenizer, PreTrainedTokenizerFast

from kalbur.errors import InputError
from kalbur.models.transformer import estimator, finetune
from kalbur.models.transformer.backbone import open_backbone, tokenizer_files
from kalbur.models.transformer.tokenizer import BackboneTokenizer
from tests.made_up import tiny_backbone
from tests.models.tuning import compute_in, fit
from tests.small_neural import LABELS, VALIDATION, accuracy, same

ARCHITECTURES = ["bert", "distilbert", "electra", "roberta", "xlm-roberta"]


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_learns_and_loads(architecture, tmp_path):
    model = fit(tiny_backbone(tmp_path / "backbone", architecture))
    assert accuracy(model) >= 0.95
    model.save(tmp_path / "model")
    texts = [*VALIDATION.texts, "harika " * 500]  # far more tokens than the backbone has positions
    loaded = estimator.Transformer(model.settings, LABELS).load(tmp_path / "model", None)
    np.testing.assert_array_equal(loaded.scores(texts).logits, model.scores(texts).logits)
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(loaded)).scores(texts).logits, model.scores(texts).logits)
    inputs = AutoTokenizer.from_pretrained(tmp_path / "model")(texts[:5], padding=True, return_tensors="pt")
    theirs = AutoModelForSequenceClassification.from_pretrained(tmp_path / "model")(**inputs).logits.detach()
    np.testing.assert_allclose(model.scores(texts[:5]).logits, theirs, atol=0.1 if "16" in model.device else 1e-4)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_levels_run_from_the_head_to_the_embeddings(architecture, tmp_path):
    network = open_backbone(tiny_backbone(tmp_path, architecture), LABELS)
    name_of = {weight: name for name, weight in network.named_parameters()}
    levels = [[name_of[weight] for weight in level] for level in finetune.levels_of(network)]
    assert sum(map(len, levels)) == len(name_of)
    for names, marks in zip(
        levels, [["classifier", "pooler"], ["layer.1."], ["layer.0."], ["embeddings"]], strict=True
    ):
        assert all(any(mark in name for mark in marks) for name in names)


def test_frozen_embeddings_stay_as_they_were(backbone):
    weights = fit(backbone, freeze_embeddings=True, epochs=1).stored.weights
    original = AutoModel.from_pretrained(backbone).get_input_embeddings().weight
    assert torch.equal(weights["bert.embeddings.word_embeddings.weight"], original)


@pytest.mark.parametrize(
    ("normalizer", "extra", "tokens"),
    [
        (normalizers.Lowercase(), [], ["iade", "ışık"]),
        (None, [], ["iade", "ışık"]),  # only its vocabulary is uncased
        (None, ["Ab", "İADE", "IŞIK"], ["İADE", "IŞIK"]),
    ],
)
def test_only_an_uncased_tokenizer_gets_turkish_lower_case(tmp_path, normalizer, extra, tokens):
    words = ["[UNK]", "ab", "iade", "ışık", "işik", *extra, *(["A", "b"] if not normalizer else [])]
    core = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, unk_token="[UNK]"))
    core.normalizer, core.pre_tokenizer = normalizer, pre_tokenizers.Whitespace()
    PreTrainedTokenizerFast(tokenizer_object=core, unk_token="[UNK]").save_pretrained(tmp_path)
    tokenizer = BackboneTokenizer(tokenizer_files(str(tmp_path), 100), 8)
    assert [words[number] for number in tokenizer.encode(["İADE IŞIK"])[0]] == tokens


@pytest.mark.parametrize(
    ("labels", "problem_type"),
    [(2, "single_label_classification"), (5, "multi_label_classification"), (1, "regression")],
)
def test_a_head_trained_for_something_else_is_replaced(tmp_path, labels, problem_type):
    backbone = tiny_backbone(tmp_path / "backbone")
    old = AutoModelForSequenceClassification.from_pretrained(backbone, num_labels=labels, problem_type=problem_type)
    torch.nn.init.constant_(old.classifier.weight, 9.0)
    old.save_pretrained(backbone)
    model = fit(backbone)
    model.save(tmp_path / "model")
    config = json.loads((tmp_path / "model/config.json").read_text())
    assert accuracy(model) >= 0.95
    assert model.stored.weights["classifier.weight"].abs().max() < 1
    assert config["id2label"] == {"0": "olumlu", "1": "olumsuz"}
    assert config["problem_type"] == "single_label_classification"


def test_half_precision_never_reaches_the_saved_weights(backbone, tmp_path, monkeypatch):
    compute_in(monkeypatch, torch.bfloat16)
    model = fit(backbone)
    model.save(tmp_path / "first")
    estimator.Transformer(model.settings, LABELS).load(tmp_path / "first", None).save(tmp_path / "second")
    saved = load_file(tmp_path / "first/model.safetensors")
    assert model.device == "cpu (bfloat16)"
    assert accuracy(model) >= 0.95
    assert {weight.dtype for weight in saved.values()} == {torch.float32}
    assert not torch.equal(saved["classifier.weight"], saved["classifier.weight"].bfloat16().float())
    assert same(saved, load_file(tmp_path / "second/model.safetensors"))
    assert AutoModel.from_pretrained(tmp_path / "first").dtype == torch.float32


@pytest.mark.parametrize("lost", ["*", "model.safetensors", "tokenizer*"])
def test_an_incomplete_backbone_names_the_fix(backbone, tmp_path, lost):
    folder = shutil.copytree(backbone, tmp_path / "backbone")
    for file in folder.glob(lost):
        file.unlink()
    with pytest.raises(InputError, match=r"(?s)Cannot load the model '.*backbone'.*give a folder"):
        fit(folder)


def test_a_missing_backbone_names_the_fix(tmp_path):
    with pytest.raises(InputError, match=r"(?s)Cannot load the model '.*nowhere'.*Check the name"):
        fit(tmp_path / "nowhere")
