"""Accuracy by text preparation, and how many labels stay the same when the test rows are typed another way."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import SETS
from kalbur.data.noise import NOISES, add_noise
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.training import fitted
from kalbur.text import PREPARATIONS, Preparation


def on_test(classifier: Classifier, test: pd.DataFrame) -> str:
    texts = test.text.tolist()
    labels = classifier.predict(texts).label.to_numpy()
    same = {name: np.mean(classifier.predict(add_noise(texts, name)).label == labels) for name in NOISES}
    shares = ", ".join(f"{name} {100 * share:.1f}" for name, share in same.items())
    return f"test {100 * np.mean(labels == test.label):.1f}; same label: {shares}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS)[:5])
    parser.add_argument("--stored", type=Path, help="judge this model's folder instead, with its preparation and none")
    arguments = parser.parse_args()
    for name in arguments.sets:
        rows = SETS[name].rows(arguments.data)
        test = rows[rows.split == "test"]
        if arguments.stored:
            stored = Classifier.load(arguments.stored)
            for classifier in (stored, replace(stored, preparation=Preparation("raw"))):
                print(f"{name}, {classifier.preparation.name}: {on_test(classifier, test)}", flush=True)
            continue
        for preparation in PREPARATIONS:
            trained = fitted(Candidate.of("linear", preparation), rows)
            validation = 100 * trained.validation_accuracy
            print(
                f"{name}, {preparation}: validation {validation:.1f}, {on_test(trained.classifier, test)}", flush=True
            )


if __name__ == "__main__":
    main()
