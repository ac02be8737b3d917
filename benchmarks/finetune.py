"""Fine-tuning on part of movies, beside Hugging Face's Trainer with the same model, batch size and epochs.

Each keeps its other defaults. Both times run from the backbone's name to a trained network; Kalbur's also holds a
validation after each epoch, which Trainer does not make by default, and the calibration of int8. Kalbur freezes the
word embeddings by default, and Trainer does not.
"""

import argparse
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from transformers import AutoModelForSequenceClassification, AutoTokenizer, Trainer, TrainingArguments, set_seed

from benchmarks.contestants import Result, show
from benchmarks.data import MINILM, SETS
from benchmarks.measure import timed
from kalbur.models.estimator import Examples
from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer.estimator import Transformer
from kalbur.models.transformer.int8 import FEWEST_ROWS
from kalbur.models.transformer.scoring import live_scorer

VALIDATION_SHARE = 0.1


def compare(data: Path, backbone: str = MINILM, rows: int = 1024, epochs: int = 2, seed: int = 0) -> pd.DataFrame:
    table = SETS["movies"].rows(data).sample(frac=1, random_state=seed)
    labels, settings = sorted(set(table.label)), TransformerSettings(backbone=backbone, epochs=epochs, seed=seed)
    sizes = {"train": rows, "validation": max(FEWEST_ROWS, round(rows * VALIDATION_SHARE)), "test": rows}
    train, validation, test = (_examples(table[table.split == split][:size], labels) for split, size in sizes.items())
    AutoModelForSequenceClassification.from_pretrained(backbone)  # neither pays for a download, or for imports
    ours, our_seconds = timed(Transformer(settings, labels).fit, train, validation)
    theirs, their_seconds = timed(_with_trainer, settings, train, len(labels))
    encoded = ours.tokenizer.encode(test.texts)
    result = partial(Result, "fine-tuning", f"movies, {epochs} epochs")
    return pd.DataFrame(
        result(name, len(train.texts), seconds, f"accuracy {np.mean(score(encoded).argmax(1) == test.classes):.2%}")
        for name, seconds, score in (
            ("kalbur", our_seconds, ours.scorer),
            ("Hugging Face Trainer", their_seconds, live_scorer(theirs.eval())),
        )
    )


def _examples(rows: pd.DataFrame, labels: list[str]) -> Examples:
    return Examples(rows.text.tolist(), pd.Index(labels).get_indexer(rows.label), np.ones(len(rows)))


def _with_trainer(settings: TransformerSettings, train: Examples, classes: int) -> Any:
    set_seed(settings.seed)
    tokenizer = AutoTokenizer.from_pretrained(settings.backbone)
    network = AutoModelForSequenceClassification.from_pretrained(settings.backbone, num_labels=classes)
    tokens = tokenizer(train.texts, truncation=True, max_length=settings.max_tokens).input_ids
    dataset = [{"input_ids": row, "label": int(label)} for row, label in zip(tokens, train.classes, strict=True)]
    with TemporaryDirectory() as scratch:
        arguments = TrainingArguments(
            scratch,
            per_device_train_batch_size=settings.batch_size,
            num_train_epochs=settings.epochs,
            seed=settings.seed,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        )
        Trainer(network, arguments, train_dataset=dataset, processing_class=tokenizer).train()
    return network


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("data", type=Path)
    parser.add_argument("--backbone", help="a hub name or a folder")
    for number in ("--rows", "--epochs", "--seed"):
        parser.add_argument(number, type=int)
    show(compare(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
