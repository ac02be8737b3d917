"""A trained transformer on the CPU, beside the Hugging Face pipeline, ONNX Runtime and OpenVINO on the same weights.

Each has one thread, as a Spark worker has. Kalbur starts from raw text; the peers get it cleaned and prepared for free.
"""

import argparse
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from scipy.special import softmax
from transformers import pipeline

from benchmarks.contestants import WARM_UP, Result, scored, show
from benchmarks.engines import Engines
from benchmarks.measure import timed
from kalbur.models.classifier import Classifier
from kalbur.text import clean

PIPELINE = "Hugging Face pipeline"
AGREEMENT = 0.995
CALIBRATION_ROWS = 128  # for OpenVINO's int8, from the kinds of text that are timed


def compare(data: Path, model: Path, tweets: int = 1000, complaints: int = 200) -> pd.DataFrame:
    """A note gives the share of rows with the fp32 label, and starts with "too few" if that is under AGREEMENT."""
    classifier, texts = Classifier.load(model), _texts(data)
    samples = {"short tweets": texts["short tweets"][:tweets], "long complaints": texts["long complaints"][:complaints]}
    spare = [*texts["short tweets"][-CALIBRATION_ROWS * 7 // 8 :], *texts["long complaints"][-CALIBRATION_ROWS // 8 :]]
    max_tokens, results = classifier.estimator.settings.max_tokens, []
    with _one_thread(), TemporaryDirectory() as scratch:
        engines = Engines(model / "weights", max_tokens, Path(scratch))
        peers = {PIPELINE: _pipeline(model, max_tokens), **dict(engines.all(_prepared(classifier, spare)))}
        for peer in peers.values():
            peer(WARM_UP)
        scored(model, WARM_UP)
        for name, raw in samples.items():
            ours, our_seconds = timed(scored, model, raw)
            prepared = _prepared(classifier, raw)
            runs = {contestant: timed(peer, prepared) for contestant, peer in peers.items()}
            answers = {"kalbur": (pd.Index(classifier.labels).get_indexer(ours.label), ours.confidence, our_seconds)}
            for contestant, (logits, seconds) in runs.items():
                answers[contestant] = logits.argmax(1), softmax(logits / classifier.temperature, 1).max(1), seconds
            for contestant, (classes, confidence, seconds) in answers.items():
                note = _note(np.mean(classes == answers[PIPELINE][0]), np.mean(abs(confidence - answers[PIPELINE][1])))
                results.append(Result("CPU transformer", name, contestant, len(raw), seconds, note))
    return pd.DataFrame(results)


def _texts(data: Path) -> dict[str, list[str]]:
    tweets, telecom = (pd.read_parquet(data / f"{name}.parquet").text for name in ("bounti", "telecom"))
    kinds = {"short tweets": tweets, "long complaints": telecom[telecom.str.len() > 500]}
    return {name: texts.drop_duplicates().sample(frac=1, random_state=0).tolist() for name, texts in kinds.items()}


def _prepared(classifier: Classifier, texts: list[str]) -> list[str]:
    return list(map(classifier.estimator.tokenizer.adapt, classifier.preparation.apply(clean(texts))))


def _pipeline(model: Path, max_tokens: int):
    peer = pipeline("text-classification", str(model / "weights"), dtype=torch.float32, device=-1)
    options = {"batch_size": 32, "truncation": True, "max_length": max_tokens, "function_to_apply": "none"}
    numbers = peer.model.config.label2id

    def logits(texts: list[str]) -> np.ndarray:
        rows = [sorted(row, key=lambda entry: numbers[entry["label"]]) for row in peer(texts, top_k=None, **options)]
        return np.array([[entry["score"] for entry in row] for row in rows])

    return logits


def _note(same: float, drift: float) -> str:
    return f"{'too few: ' if same < AGREEMENT else ''}{same:.2%} fp32 labels; confidence off by {drift:.4f}"


@contextmanager
def _one_thread() -> Iterator[None]:
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        with patch.dict(os.environ, TOKENIZERS_PARALLELISM="false"):
            yield
    finally:
        torch.set_num_threads(threads)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, help="a trained transformer's folder, under <warehouse>/_models")
    parser.add_argument("--tweets", type=int, default=1000)
    parser.add_argument("--complaints", type=int, default=200)
    show(compare(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
