"""Whoever can write to a model's folder can also mend its checksums, so these tests go round the manifest."""

import json
import pickle
from contextlib import suppress

import numpy as np
import pytest
import torch
from scipy import sparse
from skops import io
from skops.io.exceptions import UntrustedTypesFoundException

from kalbur.errors import InputError
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import MANIFEST, read_manifest
from kalbur.models.transformer.backbone import open_trained
from kalbur.models.transformer.estimator import Transformer
from tests import small_counts
from tests.made_up import tiny_backbone
from tests.models.tuning import fit
from tests.small_neural import LABELS, same


class Trap:
    """Unpickling it makes a file."""

    def __init__(self, mark):
        self.mark = mark

    def __reduce__(self):
        return open, (str(self.mark), "w")


def add_keys(file, **keys):
    file.write_text(json.dumps(json.loads(file.read_text()) | keys))


def name_own_code(folder, mark):
    (folder / "own.py").write_text(f"open({str(mark)!r}, 'w')\nclass Own: pass")
    own = {"AutoConfig": "own.Own", "AutoModelForSequenceClassification": "own.Own", "AutoTokenizer": ["own.Own"] * 2}
    for name in ("config.json", "tokenizer_config.json"):
        add_keys(
            folder / name, auto_map=own, trust_remote_code=True, attn_implementation="own", experts_implementation="own"
        )


def test_no_file_of_any_model_is_unpickled(trained, tmp_path, monkeypatch):
    folder, trap = tmp_path / "model", Trap(tmp_path / "ran")
    trained.classifier.save(folder)
    monkeypatch.setattr("kalbur.models.classifier.verify_own", read_manifest)
    files = [path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST]
    assert {file.suffix for file in files} <= {".json", ".npz", ".safetensors", ".skops", ".txt"}
    for file in files:
        content = file.read_bytes()
        if file.suffix == ".npz":
            with np.load(file) as stored:
                arrays = dict.fromkeys(stored, np.array([trap]))
            np.savez(file, **arrays)
            with pytest.raises(ValueError, match="allow_pickle"):
                Classifier.load(folder)
        file.write_bytes(pickle.dumps(trap))
        with suppress(Exception):  # each library has its own way to refuse it
            Classifier.load(folder)
        file.write_bytes(content)
    assert not trap.mark.exists()
    assert Classifier.load(folder).labels == trained.classifier.labels


def test_a_skops_file_with_an_unknown_type_is_refused(tmp_path):
    model = small_counts.fit("naive_bayes", small_counts.topics(20, 2))
    model.save(tmp_path)
    io.dump(InputError("not a model"), tmp_path / "model.skops")
    with pytest.raises(UntrustedTypesFoundException, match="InputError"):
        model.load(tmp_path, None)


def test_weights_that_point_outside_their_matrix_are_refused(tmp_path):
    model = small_counts.fit("linear", small_counts.topics(20, 2), c=1, naive_bayes=0)
    model.save(tmp_path)
    weights = sparse.load_npz(tmp_path / "weights.npz")
    weights.indices[-1] = weights.shape[0]
    sparse.save_npz(tmp_path / "weights.npz", weights)
    with pytest.raises(ValueError, match="indices must be <"):
        model.load(tmp_path, None)


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_the_code_that_a_transformer_names_is_ignored(architecture, tmp_path):
    backbone, folder, mark = tmp_path / "backbone", tmp_path / "model", tmp_path / "ran"
    tiny_backbone(backbone, architecture)
    name_own_code(backbone, mark)
    model = fit(backbone, epochs=1)
    model.save(folder)
    name_own_code(folder, mark)
    (folder / "chat_template.jinja").write_text(f"{{{{ lipsum.__globals__.__builtins__.open({str(mark)!r}, 'w') }}}}")
    loaded = Transformer(model.settings, LABELS).load(folder, None)
    assert same(loaded.stored.network().state_dict(), model.stored.weights)
    np.testing.assert_array_equal(loaded.scores(["harika"]).logits, model.scores(["harika"]).logits)
    with pytest.raises(ValueError, match="quantized"):
        open_trained(loaded.stored.config | {"quantization_config": {"quant_method": "own"}}, loaded.stored.weights)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(OSError, match="safetensors"):
        Transformer(model.settings, LABELS).load(folder, None)
    assert not mark.exists()


@pytest.mark.parametrize("needs", ["its own class", "a pickle"])
def test_a_backbone_that_needs_its_own_code_is_refused(tmp_path, needs):
    backbone, mark = tmp_path / "backbone", tmp_path / "ran"
    tiny_backbone(backbone)
    if needs == "a pickle":
        (backbone / "model.safetensors").unlink()
        torch.save({"weight": Trap(mark)}, backbone / "pytorch_model.bin")
    else:
        name_own_code(backbone, mark)
        add_keys(backbone / "config.json", model_type="own")
    with pytest.raises(InputError, match="Cannot load the model"):
        fit(backbone)
    assert not mark.exists()
