"""Backbones as they are found on the hub: tokenizers that transformers rebuilds, and old checkpoints."""

import json
import shutil
from string import ascii_lowercase

import pytest
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import AutoTokenizer

from kalbur.errors import InputError
from kalbur.hub import loading
from kalbur.models.transformer.backbone import open_backbone, tokenizer_files
from kalbur.models.transformer.tokenizer import BackboneTokenizer
from tests.small_neural import LABELS

TEXT = "Çok güzel değil ışık şöyle"
MARKS = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"]
UNCASED = ["çok", "güzel", "değil", "ışık", "şöyle"]
CASED = [*UNCASED, "Çok", "Ab"]
STRIPPED = ["cok", "guzel", "degil", "ısık", "soyle"]


def bert_tokenizer(folder, words, letters="çğıöşü", own_file=False, **config):
    """Write a WordPiece vocabulary as BERT's are published. `own_file` adds a tokenizer.json that keeps accents."""
    alphabet = ascii_lowercase + letters
    vocabulary = [*MARKS, *words, *alphabet, *(f"##{letter}" for letter in alphabet)]
    (folder / "vocab.txt").write_text("\n".join(vocabulary), encoding="utf-8")
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"} | config))
    if own_file:
        core = Tokenizer(models.WordPiece({token: number for number, token in enumerate(vocabulary)}))
        core.normalizer = normalizers.BertNormalizer(lowercase=False, strip_accents=False)
        core.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        core.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
        core.save(str(folder / "tokenizer.json"))
    return str(folder)


@pytest.mark.parametrize(
    ("words", "form", "tokens"),
    [
        (CASED, {"do_lower_case": False}, TEXT.split()),
        (CASED, {}, TEXT.split()),  # rebuilt as uncased
        (CASED, {"own_file": True}, TEXT.split()),
        (CASED, {"own_file": True, "tokenizer_class": "RobertaTokenizer"}, TEXT.split()),  # rebuilt as another kind
        (UNCASED, {"do_lower_case": True}, UNCASED),
        (STRIPPED, {"do_lower_case": True, "letters": "ı"}, STRIPPED),  # it was pretrained without accents
    ],
)
def test_turkish_text_reaches_the_vocabularys_own_words(tmp_path, words, form, tokens):
    files = tokenizer_files(bert_tokenizer(tmp_path, words, **form), 100)
    tokenizer = BackboneTokenizer(files, 16)
    [row] = tokenizer.encode([TEXT])
    assert [tokenizer.core.id_to_token(number) for number in row] == ["[CLS]", *tokens, "[SEP]"]
    stored = tmp_path / "stored"
    stored.mkdir()
    for name, content in files.items():
        (stored / name).write_bytes(content)
    assert AutoTokenizer.from_pretrained(stored)(TEXT).input_ids == row


def test_a_sentencepiece_vocabulary_under_berts_name_keeps_its_own_tokenizer(tmp_path):
    pieces = ["<unk>", *(f"▁{word}" for word in UNCASED), *"▁çğıöşü"]
    core = Tokenizer(models.Unigram([(piece, -1.0) for piece in pieces], unk_id=0))
    core.pre_tokenizer = pre_tokenizers.Metaspace()
    core.save(str(tmp_path / "tokenizer.json"))
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "BertTokenizer"}))
    tokenizer = BackboneTokenizer(tokenizer_files(str(tmp_path), len(pieces)), 16)
    assert tokenizer.encode([TEXT]) == [[1, 2, 3, 4, 5]]


def test_a_vocabulary_that_cannot_write_turkish_is_refused(tmp_path):
    backbone = bert_tokenizer(tmp_path, ["Ab", "very", "good"], letters="çöü", do_lower_case=False)
    with pytest.raises(InputError, match=r"loses the Turkish letters ğ, ı, ş\. Choose a Turkish or multilingual"):
        tokenizer_files(backbone, 100)


@pytest.fixture
def as_bin(backbone, tmp_path):
    """A function that gives the backbone with only a .bin, under the names that norms once had, and its weights."""

    def save(**options):
        folder = shutil.copytree(backbone, tmp_path / "backbone", ignore=shutil.ignore_patterns("*.safetensors"))
        weights = {name: 2 * weight for name, weight in load_file(f"{backbone}/model.safetensors").items()}
        old = {
            name.replace("Norm.weight", "Norm.gamma").replace("Norm.bias", "Norm.beta"): weight
            for name, weight in weights.items()
        }
        torch.save(old, folder / "pytorch_model.bin", **options)
        return folder, weights

    return save


def assert_loads(folder, weights):
    with loading(str(folder)):
        loaded = open_backbone(str(folder), LABELS).base_model.state_dict()
    torch.testing.assert_close(dict(loaded), weights)


def test_a_bin_checkpoint_loads(as_bin):
    assert_loads(*as_bin())


def test_one_from_before_torch_1_6_loads_or_is_refused_with_the_fix(as_bin):
    folder, weights = as_bin(_use_new_zipfile_serialization=False)
    try:
        assert_loads(folder, weights)
    except InputError as error:  # which of the two depends on torch's version
        assert "Convert it once with torch 2.11" in str(error)
        assert f"from_pretrained('{folder}')" in str(error)


@pytest.mark.parametrize("size", [0, 1000])
def test_one_that_is_cut_short_is_refused(as_bin, size):
    folder, weights = as_bin()
    file = folder / "pytorch_model.bin"
    file.write_bytes(file.read_bytes()[:size])
    with pytest.raises(InputError, match="Cannot load the model"):
        assert_loads(folder, weights)
