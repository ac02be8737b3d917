"""Scores raw text through the UDF's iterator function, beside the Hugging Face pipeline on the same weights."""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from transformers import pipeline

from benchmarks.data import SETS, pool
from kalbur.models.classifier import Classifier
from kalbur.terminal import format_table
from kalbur.text import clean
from udfs.scoring import score_batches


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path, help="a trained transformer's folder, under <warehouse>/_models")
    parser.add_argument("--rows", type=int, default=2000, help="drawn from each set of texts")
    arguments = parser.parse_args()
    samples = {
        "movies test": SETS["movies"].rows(arguments.data).query("split == 'test'").text,
        "pool": pd.Series(pool(arguments.data)),
    }
    classifier = Classifier.load(arguments.model)
    device = 0 if torch.cuda.is_available() else -1
    peer = pipeline("text-classification", str(arguments.model / "weights"), dtype=torch.float32, device=device)
    options = {"batch_size": 32, "truncation": True, "max_length": classifier.estimator.tokenizer.max_tokens}
    warm_up = [f"ısınma turu {'bir iki üç ' * number}" for number in range(32)]
    list(score_batches(arguments.model, iter([pd.Series(warm_up)])))
    peer(warm_up, **options)
    lines = []
    for name, texts in samples.items():
        texts = texts.sample(min(len(texts), arguments.rows), random_state=0)
        started = time.perf_counter()
        [ours] = score_batches(arguments.model, iter([texts]))
        our_rate = len(texts) / (time.perf_counter() - started)
        prepared = classifier.preparation.apply(clean(texts.tolist()))  # the peer is not charged for this
        started = time.perf_counter()
        theirs = [peer.model.config.label2id[result["label"]] for result in peer(prepared, **options)]
        their_rate = len(texts) / (time.perf_counter() - started)
        same = float(np.mean(np.take(classifier.labels, theirs) == ours.label))
        lines.append([name, len(texts), round(our_rate), round(their_rate, 1), round(our_rate / their_rate, 1), same])
    print(f"{ours.device[0]}, {torch.get_num_threads()} threads")
    print(format_table(["texts", "rows", "Kalbur rows/s", "pipeline rows/s", "ratio", "same label"], lines))


if __name__ == "__main__":
    main()
