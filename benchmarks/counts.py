"""Measure how fast the count-based models score: python -m benchmarks.counts DATA_FOLDER [SECTION ...]

Times are process CPU time on one core, from raw text, in Spark's batches of 10,000. Each timing starts with a newly
loaded model, and reads every text once.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.data import SETS, unseen
from benchmarks.measure import cpu_timed
from benchmarks.scikit_learn import fit_scikit_learn
from benchmarks.sections import Sections
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.kinds import counts
from kalbur.models.training import fitted, train_model
from kalbur.terminal import format_table

BATCH = 10_000
LENGTHS = {"tweets": (1, 280), "complaints": (400, 100_000)}  # in characters
PEER_ROWS = {"tweets": 4_000, "complaints": 1_000}  # its speed does not depend on how many it is given
SLOW, SLOW_ROWS = ("knn", "doc2vec_xgboost"), 1_000
WARM_UP = ["Ã§ok güzel, isinma turu"]


def speed(predict: Callable[[list[str]], object], texts: list[str]) -> int:
    """Rows a second, once the libraries are loaded."""
    predict(WARM_UP)
    _, seconds = cpu_timed(lambda: [predict(texts[start : start + BATCH]) for start in range(0, len(texts), BATCH)])
    return round(len(texts) / seconds)


def linear(options: argparse.Namespace) -> None:
    """`linear` beside scikit-learn's word and character TF-IDF with LinearSVC, both fitted on each set."""
    lines = []
    for name, labelled in SETS.items():
        rows, folder = labelled.rows(options.data), options.work / name
        if not folder.exists():
            train_model(Candidate.of("linear"), rows).classifier.save(folder)
        seen, test, others = rows[rows.split != "test"], rows[rows.split == "test"], unseen(options.data, rows)
        theirs = fit_scikit_learn(seen)
        labels = Classifier.load(folder).predict(test.text).label, theirs.predict(test.text)
        line = [name, rows.label.nunique(), *(round(100 * float(np.mean(found == test.label)), 2) for found in labels)]
        for kind, lengths in LENGTHS.items():
            texts = others[others.str.len().between(*lengths)].tolist()
            own, other = speed(Classifier.load(folder).predict, texts), speed(theirs.predict, texts[: PEER_ROWS[kind]])
            line += [own, other, round(own / other, 1)]
        lines.append(line)
    speeds = [title for kind in LENGTHS for title in (kind, "peer", "ratio")]
    print(format_table(["set", "labels", "accuracy", "peer", *speeds], lines))


def models(options: argparse.Namespace) -> None:
    """Every count-based model, fitted on the train rows of movies, without and with three top words."""
    rows, lines = SETS["movies"].rows(options.data), []
    texts = unseen(options.data, rows).tolist()[:BATCH]
    for name in counts.KINDS:
        if not (folder := options.work / "models" / name).exists():
            fitted(Candidate.of(name), rows).classifier.save(folder)
        some = texts[: SLOW_ROWS if name in SLOW else None]
        speeds = [speed(partial(Classifier.load(folder).predict, top_words=count), some) for count in (0, 3)]
        lines.append([name, *speeds])
    print(format_table(["model", "rows/s", "with top words"], lines))


def main() -> None:
    sections = Sections(__doc__, linear, models)
    with TemporaryDirectory() as scratch:
        sections.add_argument("--work", type=Path, default=scratch, help="keep the models here, and reuse them")
        sections.run()


if __name__ == "__main__":
    main()
