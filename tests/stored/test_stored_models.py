"""A tiny model of each kind, as earlier releases stored it, with the answers that it gave then.

Never write one again: add one when a format version changes. `python -m tests.stored.test_stored_models FILE` writes
one with today's code, from made-up rows.
"""

import json
import shutil
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pytest

from kalbur.models.classifier import Classifier
from kalbur.models.kinds import MODELS
from kalbur.models.manifest import verify
from tests.conftest import small_trainer
from tests.made_up import reviews, tiny_backbone

STORED = ["models-format-1.tar.xz", "models-format-2.tar.xz"]
ANSWERS = "answers.json"
TEXTS = [
    *reviews(20, seed=9).text,
    "KARGO ÇOK YAVAŞ, ürün kırık!",
    "urun cok guzel ve hizli",
    "paket bozuk, beni 0555 000 00 00 numarasından arayın",
    "Ben Ayşe Örnekoğlu, müşteri no: 12345678, telefon berbat",
    "",
]


def write(file):
    with TemporaryDirectory() as folder, TemporaryDirectory() as backbone:
        train = small_trainer(tiny_backbone(Path(backbone)))
        answers = {}
        for name in MODELS:
            train(name, reviews(140)).classifier.save(Path(folder, name))
            predictions = Classifier.load(Path(folder, name)).predict(TEXTS)
            answers[name] = predictions[["label", "confidence", "runner_up"]].to_dict("list")
        Path(folder, ANSWERS).write_text(json.dumps(answers))
        shutil.make_archive(str(file).removesuffix(".tar.xz"), "xztar", folder)


@pytest.fixture(scope="module", params=STORED)
def stored(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("stored")
    shutil.unpack_archive(Path(__file__).with_name(request.param), folder, filter="data")
    return folder


@pytest.mark.parametrize("name", MODELS)
def test_it_opens_and_answers_as_it_did(stored, name):
    then = pd.DataFrame(json.loads((stored / ANSWERS).read_text())[name])
    verify(stored / name)
    now = Classifier.load(stored / name).predict(TEXTS)
    assert now.label.tolist() == then.label.tolist()
    assert now.runner_up.tolist() == then.runner_up.tolist()
    # A neural model scores in the precision that suits the processor.
    np.testing.assert_allclose(now.confidence, then.confidence, atol=0.03 if MODELS[name].neural else 1e-4)


if __name__ == "__main__":
    write(Path(sys.argv[1]).absolute())
