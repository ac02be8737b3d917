"""Measure training on a large table: python -m benchmarks.scale DATA_FOLDER [--rows N] [--labels N] [--model NAME]

A row is a run of real words, with a few words of its label scattered through it. Labels differ widely in size,
related ones share words, and a tenth of the rows are mislabelled, so that the solver has real work to do.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.data import pool
from benchmarks.measure import cpu_timed, peak_bytes, timed
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.training import train_model
from kalbur.text import clean

MEAN_WORDS, LEAST_WORDS = 33, 8
CUES_IN_A_ROW = 4
CUES_OF_A_LABEL, CUES_OF_A_FAMILY, LABELS_IN_A_FAMILY = 20, 60, 7
CUE_RANKS = slice(500, 30_000)  # by how common a word is
MISLABELLED = 0.1
TEST_ROWS = 0.05  # beyond those trained on


def real_words(data: Path) -> np.ndarray:
    """The distinct texts of the data folder, as one run of words."""
    return np.array(" ".join(pool(data)).split(), object)


def draw_cues(words: np.ndarray, labels: int, random: np.random.Generator) -> np.ndarray:
    """Labels x cue words. A label takes its own from those of its family."""
    usable = [word for word in pd.Series(words).value_counts().index[CUE_RANKS] if word.isalpha()]
    families = random.choice(np.array(usable, object), (labels // LABELS_IN_A_FAMILY + 1, CUES_OF_A_FAMILY))
    return random.permuted(families[np.arange(labels) // LABELS_IN_A_FAMILY], axis=1)[:, :CUES_OF_A_LABEL]


def draw_text(words: np.ndarray, cues: np.ndarray, random: np.random.Generator) -> str:
    length = LEAST_WORDS + int(random.exponential(MEAN_WORDS - LEAST_WORDS + 0.5))
    start = random.integers(len(words) - length)
    text = words[start : start + length].copy()
    text[random.integers(length, size=CUES_IN_A_ROW)] = cues[random.integers(len(cues), size=CUES_IN_A_ROW)]
    return " ".join(text)


def make_table(words: np.ndarray, rows: int, labels: int) -> pd.DataFrame:
    random, total = np.random.default_rng(0), rows + round(rows * TEST_ROWS)
    cues, sizes = draw_cues(words, labels, random), random.permutation(1 / np.arange(3, labels + 3))
    meant, other = random.choice(labels, (2, total), p=sizes / sizes.sum())
    texts = clean([draw_text(words, cues[label], random) for label in meant])
    given = np.where(random.random(total) < MISLABELLED, other, meant)
    split = np.select([np.arange(total) >= rows, np.arange(total) % 10 == 0], ["test", "validation"], "train")
    return pd.DataFrame({"text": texts, "label": given.astype(str).tolist(), "split": split}).drop_duplicates("text")


def rows_per_cpu_second(classifier: Classifier, table: pd.DataFrame) -> float:
    texts = table.text[table.split == "test"]
    return len(texts) / cpu_timed(classifier.predict, texts)[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--rows", type=int, default=225_000, help="train and validation rows")
    parser.add_argument("--labels", type=int, default=14)
    parser.add_argument("--model", default="linear")
    arguments = parser.parse_args()
    table = make_table(real_words(arguments.data), arguments.rows, arguments.labels)
    seen, length = table[table.split != "test"], table.text.str.count(" ").mean() + 1
    print(f"{len(seen):,} distinct rows of {length:.1f} words in {seen.label.nunique():,} labels", flush=True)
    (trained, cpu), wall = timed(cpu_timed, train_model, Candidate.of(arguments.model), table)
    print(f"settings     {trained.classifier.estimator.settings}")
    print(f"wall time    {wall:.0f} s")
    print(f"CPU time     {cpu:.0f} s")
    print(f"peak memory  {peak_bytes() / 1e9:.1f} GB")
    print(f"scoring      {rows_per_cpu_second(trained.classifier, table):,.0f} rows/s")
    print(f"accuracy     {trained.evaluations['test'].summary['accuracy']:.1%}, with {MISLABELLED:.0%} mislabelled")


if __name__ == "__main__":
    main()
