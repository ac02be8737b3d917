"""Do the top words matter? python -m benchmarks.explanations DATA_FOLDER MODEL_FOLDER [--set NAME] [--rows N]

For each method that suits the model, test rows lose their three strongest words, and then three drawn at random.
The table gives the mean fall in the probability of the label that the whole text got.
"""

import argparse
from collections.abc import Iterable
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import SETS
from benchmarks.measure import cpu_timed
from kalbur.explain import Explanation
from kalbur.explain.explanation import methods_for
from kalbur.explain.top_words import EDGE_MARKS
from kalbur.models.classifier import Classifier
from kalbur.terminal import format_table

REMOVED = 3
MIN_WORDS = 2 * REMOVED  # so that the two choices can differ
HEADER = ["method", "rows", "top three", "random three", "difference", "standard error", "CPU ms a row"]


def falls(model: Classifier, texts: list[str], removed: Iterable[Iterable[int]]) -> np.ndarray:
    """For each text, how much probability its label loses without the words at these places."""
    shortened = [
        " ".join(np.delete(np.array(text.split(), object), list(places)))
        for text, places in zip(texts, removed, strict=True)
    ]
    before, after = (model.probabilities(model.scores(each)) for each in (texts, shortened))
    return (before - after)[np.arange(len(texts)), before.argmax(axis=1)]


def strongest(explanation: Explanation) -> np.ndarray:
    return np.argsort([-word.weight for word in explanation.words], kind="stable")[:REMOVED]


def places_of(text: str, top_words: list[str]) -> list[int]:
    """Where each top word first stands."""
    words = text.split()
    trimmed = [word.strip(EDGE_MARKS) for word in words]
    return [(trimmed if word in trimmed else words).index(word) for word in top_words]


def choose(model: Classifier, texts: list[str], method: str) -> list[Iterable[int]]:
    if method == "top_words":
        return list(map(places_of, texts, model.predict(texts, top_words=REMOVED).top_words))
    return list(map(strongest, model.explain(texts, method)))


def measure(model: Classifier, texts: list[str], method: str) -> list[object]:
    chosen, seconds = cpu_timed(choose, model, texts, method)
    random, cost = np.random.default_rng(0), 1000 * seconds / len(texts)
    top = falls(model, texts, chosen)
    drawn = falls(model, texts, (random.choice(len(text.split()), REMOVED, replace=False) for text in texts))
    figures = top.mean(), drawn.mean(), (top - drawn).mean(), pd.Series(top - drawn).sem(), cost
    return [method, len(texts), *(round(float(figure), 3) for figure in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", type=Path)
    parser.add_argument("--set", choices=SETS, default="movies", help="the set that the model was trained on")
    parser.add_argument("--rows", type=int, help="the most test rows; default: all")
    parser.add_argument("--removal-rows", type=int, default=30, help="the same for shap and occlusion, which are slow")
    arguments = parser.parse_args()
    model, rows = Classifier.load(arguments.model), SETS[arguments.set].rows(arguments.data)
    test = rows.text[(rows.split == "test") & (rows.text.str.split().str.len() >= MIN_WORDS)]
    texts, lines = test.sample(frac=1, random_state=0).tolist()[: arguments.rows], []
    for method in (*methods_for(model.name), "top_words"):
        choose(model, ["ısınma turu"], method)
        lines.append(
            measure(model, texts[: arguments.removal_rows if method in ("shap", "occlusion") else None], method)
        )
    print(format_table(HEADER, lines))


if __name__ == "__main__":
    main()
