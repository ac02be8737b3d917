"""Accuracy by text preparation, and how many labels stay the same when the test rows are typed another way."""

import argparse
from pathlib import Path

import numpy as np

from benchmarks.data import MINILM, SETS
from kalbur.data.noise import NOISES, add_noise
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.training import fitted, tested
from kalbur.text import PREPARATIONS


def stability(classifier: Classifier, texts: list[str]) -> str:
    labels = classifier.predict(texts).label
    same = {name: np.mean(classifier.predict(add_noise(texts, name)).label == labels) for name in NOISES}
    return ", ".join(f"{name} {100 * share:.1f}" for name, share in same.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="linear")
    parser.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS)[:5])
    parser.add_argument("--preparations", nargs="+", choices=PREPARATIONS, default=list(PREPARATIONS))
    arguments = parser.parse_args()
    settings = {"backbone": MINILM} if arguments.model == "transformer" else {}
    for name in arguments.sets:
        rows = SETS[name].rows(arguments.data)
        for preparation in arguments.preparations:
            trained = tested(fitted(Candidate.of(arguments.model, preparation, **settings), rows), rows)
            accuracy = ", ".join(
                f"{split} {100 * found.summary['accuracy']:.1f}" for split, found in trained.evaluations.items()
            )
            same = stability(trained.classifier, rows.text[rows.split == "test"].tolist())
            print(f"{name}, {preparation}: {accuracy}; same label: {same}", flush=True)


if __name__ == "__main__":
    main()
