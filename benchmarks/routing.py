"""Measure each label's promises: python -m benchmarks.routing DATA_FOLDER [SECTION ...]"""

import argparse
from dataclasses import replace

import numpy as np
import pandas as pd

from benchmarks.data import SETS
from benchmarks.sections import Sections
from kalbur.evaluation.metrics import evaluate_predictions
from kalbur.evaluation.rule import DecisionRule
from kalbur.models.candidate import Candidate, Options
from kalbur.models.training import Trained, fold_numbers, train_model
from kalbur.reports.routing import label_figures, routing

DRAWS = 5
SKEWS = (10, 50)
COMMON_ROWS = 1_500
COMMON = "positive"
RARE = "negative"


def rows_of(name: str, options: argparse.Namespace) -> pd.DataFrame:
    """With --nested, a fifth of the other rows stands in for the test rows. Settings are chosen that way."""
    if not options.nested:
        return SETS[name].rows(options.data)
    rows = SETS[name].without_test_rows(options.data)
    return rows.assign(split=rows.split.mask(fold_numbers(rows, 5) == 0, "test"))


def train(rows: pd.DataFrame, options: argparse.Namespace) -> Trained:
    return train_model(Candidate.of(options.model), rows, Options(target_precision=options.target))


def skewed_draw(rows: pd.DataFrame, common_rows: int, skew: int, seed: int) -> pd.DataFrame:
    shuffled = rows.sample(frac=1, random_state=seed)
    common = shuffled[shuffled.label == COMMON].head(common_rows)
    return pd.concat([common, shuffled[shuffled.label == RARE].head(round(len(common) / skew))])


def skewed(options: argparse.Namespace) -> None:
    """Movies with few negative rows, in percent. `of all` is over every negative test row, and so less noisy."""
    rows = rows_of("movies", options)
    test = rows[rows.split == "test"]
    rare = test[test.label == RARE]
    lines = []
    for skew in SKEWS:
        for seed in range(DRAWS):
            seen = skewed_draw(rows[rows.split != "test"], COMMON_ROWS, skew, seed)
            seen["split"] = np.where(fold_numbers(seen, 10) == 0, "validation", "train")
            trained = train(pd.concat([seen, skewed_draw(test, len(test), skew, seed)]), options)
            labels = label_figures(trained).set_index("label")
            of_all = evaluate_predictions(rare.label, trained.classifier.predict(rare.text)).classes.set_index("label")
            figures = {
                "routed": trained.evaluations["test"].summary["routed_share"],
                "rare routed elsewhere": labels.routed_elsewhere[RARE],
                "of all": of_all.routed_elsewhere[RARE],
                "right as common": labels.routed_precision[COMMON],
                "right as rare": labels.routed_precision[RARE],
                "rare routed": labels.routed_share[RARE] - labels.routed_elsewhere[RARE],
            }
            lines.append({"skew": skew, "draw": seed} | figures)
    table = 100 * pd.DataFrame(lines).set_index(["skew", "draw"])
    print(table.round(1).to_string())
    print(table.groupby("skew").mean().round(1).to_string())


def sets(options: argparse.Namespace) -> None:
    """Each label of each set, and accuracy with and without calibration."""
    for name in options.sets:
        rows = rows_of(name, options)
        trained = train(rows, options)
        test = rows[rows.split == "test"]
        plain = replace(trained.classifier, rule=DecisionRule()).predict(test.text)
        accuracy = trained.evaluations["test"].summary["accuracy"]
        print(f"\n{name}: accuracy {accuracy:.2%}, and {(plain.label == test.label).mean():.2%} uncalibrated")
        print(*routing(trained), sep="\n")
        print(label_figures(trained).round(3).to_string(index=False), flush=True)


def main() -> None:
    sections = Sections(__doc__, skewed, sets)
    sections.add_argument("--model", default="linear")
    sections.add_argument("--target", type=float, default=0.9)
    sections.add_argument("--sets", nargs="+", choices=SETS, default=list(SETS), help="for `sets`")
    sections.add_argument("--nested", action="store_true", help="score rows held out of the train rows")
    sections.run()


if __name__ == "__main__":
    main()
