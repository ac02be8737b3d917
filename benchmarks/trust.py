"""Measure confidence, review and safe retraining: python -m benchmarks.trust DATA_FOLDER [SECTION ...]"""

import argparse
from collections.abc import Callable

import numpy as np
import pandas as pd

from benchmarks.data import SETS
from benchmarks.sections import Sections
from kalbur.data.corrected import ORIGIN
from kalbur.data.words import text_key
from kalbur.evaluation.promotion import decide
from kalbur.models.candidate import Candidate, Options
from kalbur.models.classifier import Classifier
from kalbur.models.training import train_model
from kalbur.review.choice import BREADTH, candidates_for, choose

TARGET, SEEDS = 0.95, 5
FIRST_LABELS, REVIEWED, JUDGING_ROWS = 500, 500, 2_000
CURRENT_ROWS = 2_000
# More rows, and the share of labels that is flipped; None shuffles them.
CHANGES = {
    "none": (0, 0),
    "50 more rows": (50, 0),
    "1,000 more rows": (1_000, 0),
    "a fifth of the labels flipped": (0, 0.2),
    "labels swapped": (0, 1),
    "labels shuffled": (0, None),
}


def confidence(options: argparse.Namespace) -> None:
    lines = []
    for name in options.sets:
        rows = SETS[name].rows(options.data)
        for model in options.models:
            test = train_model(Candidate.of(model), rows, Options(target_precision=TARGET)).evaluations["test"].summary
            figures = ("accuracy", "calibration_error", "routed_share", "routed_precision")
            lines.append({"set": name, "model": model} | {figure: test[figure] for figure in figures})
    print(pd.DataFrame(lines).round(4).to_string(index=False))


def linear_on(rows: pd.DataFrame) -> Classifier:
    """Fitted on all these rows; the first tenth are its validation rows."""
    split = np.where(np.arange(len(rows)) < (rows.origin == "source").sum() // 10, "validation", "train")
    return train_model(Candidate.of("linear"), rows.assign(split=split)).classifier


def answers(classifier: Classifier, rows: pd.DataFrame) -> np.ndarray:
    return classifier.predict(rows.text.tolist()).label.to_numpy()


def unsure(pool: pd.DataFrame, count: int = REVIEWED, breadth: int = BREADTH) -> pd.DataFrame:
    return choose(pool.nsmallest(candidates_for(count), "confidence"), count, breadth=breadth)


def half_and_half(pool: pd.DataFrame) -> pd.DataFrame:
    least_sure = unsure(pool, REVIEWED // 2, breadth=1)
    return pd.concat([least_sure, pool.drop(least_sure.index).head(REVIEWED // 2)])


# The pool is in a random order.
RULES: dict[str, Callable[[pd.DataFrame], pd.DataFrame]] = {
    "no review": lambda pool: pool.head(0),
    "random": lambda pool: pool.head(REVIEWED),
    "least sure": lambda pool: unsure(pool, breadth=1),
    "half and half": half_and_half,
    "kalbur review export": unsure,
}


def review(options: argparse.Namespace) -> None:
    """True labels stand in for the reviewer. The rule is chosen on `other rows`, which are not test rows."""
    rows = SETS["movies"].rows(options.data).assign(origin="source")
    test, lines = rows[rows.split == "test"], []
    for seed in range(SEEDS):
        rest = rows[rows.split != "test"].sample(frac=1, random_state=seed)
        first, other, pool = rest[:FIRST_LABELS], rest[-JUDGING_ROWS:], rest[FIRST_LABELS:-JUDGING_ROWS]
        scored = linear_on(first).predict(pool.text.tolist()).set_axis(pool.index)
        pool = pool.assign(confidence=scored.confidence, needs_review=scored.needs_review, origin=ORIGIN)
        for rule, pick in RULES.items():
            picked = pick(pool)
            model = linear_on(pd.concat([first, picked[first.columns]]))
            right = {"other rows": answers(model, other) == other.label, "test": answers(model, test) == test.label}
            mended = (scored.label[picked.index] != picked.label).sum()
            lines.append(
                {"rule": rule, "labels mended": mended} | {side: 100 * hits.mean() for side, hits in right.items()}
            )
    print(pd.DataFrame(lines).groupby("rule", sort=False).agg(["mean", "min", "max"]).round(2).to_string())


def retraining(options: argparse.Namespace) -> None:
    """How often a model of a changed table replaces one of 2,000 rows. A change spoils the test labels too."""
    rows = SETS["movies"].rows(options.data).assign(origin="source")
    test = rows[rows.split == "test"].assign(key=lambda test: test.text.map(text_key))
    opposite, lines = dict(zip(labels := sorted(set(rows.label)), labels[::-1], strict=True)), []
    for seed in range(SEEDS):
        random, rest = np.random.default_rng(seed), rows[rows.split != "test"].sample(frac=1, random_state=seed)
        earlier = test.assign(current=answers(linear_on(rest[:CURRENT_ROWS]), test))
        for change, (more, share) in CHANGES.items():
            table = pd.concat([rest[: CURRENT_ROWS + more], earlier])
            flipped = table.label.mask(random.random(len(table)) < (share or 0), table.label.map(opposite))
            table["label"] = random.permutation(table.label) if share is None else flipped
            new = answers(linear_on(table[table.split != "test"]), test)
            decision = decide(table[table.split == "test"].assign(new=new), earlier.assign(new=new))
            lines.append({"change": change, "put in use": decision.use, "accuracy": 100 * (new == test.label).mean()})
    summary = pd.DataFrame(lines).groupby("change", sort=False).agg({"put in use": "sum", "accuracy": "mean"})
    print(summary.round(1).to_string())


def main() -> None:
    sections = Sections(__doc__, confidence, review, retraining)
    sections.add_argument("--models", nargs="+", default=["linear"], help="for `confidence`")
    sections.add_argument("--sets", nargs="+", choices=SETS, default=["movies", "telecom_sentiment"], help="likewise")
    sections.run()


if __name__ == "__main__":
    main()
