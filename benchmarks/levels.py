"""Two levels against one flat model, on telecom, in 10 folds: sentiment first, then a topic for negative rows."""

import argparse
from pathlib import Path

import pandas as pd

from benchmarks.data import SETS
from kalbur.evaluation.levels import evaluate_levels
from kalbur.models.candidate import Candidate
from kalbur.models.training import fold_numbers, predict_fold
from kalbur.terminal import format_table

NEGATIVE = "olumsuz"
PAIRS = [("word2vec_xgboost", "doc2vec_xgboost"), ("bow_xgboost", "bow_xgboost")]
FLAT = "bow_xgboost"


def out_of_fold(model: str, rows: pd.DataFrame, label: pd.Series, wanted: pd.Series, folds: pd.Series) -> pd.Series:
    """Labels for the `wanted` rows, each from a model fitted on the other folds' labelled rows."""
    parts = []
    for fold in sorted(set(folds)):
        held_out = rows.index[wanted & (folds == fold)]
        used = rows.assign(label=label)[(label.notna() & (folds != fold)) | rows.index.isin(held_out)]
        parts.append(predict_fold(Candidate.of(model), used, held_out))
    return pd.concat(parts).reindex(rows.index)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--folds", type=int, default=10)
    arguments = parser.parse_args()
    rows = SETS["telecom_sentiment"].rows(arguments.data).assign(split="train")
    first, second = rows.sentiment, rows.topic.where(rows.sentiment == NEGATIVE)
    path = first.mask(second.notna(), first + "/" + second)
    folds, everything = pd.Series(fold_numbers(rows.assign(label=path), arguments.folds)), first.notna()
    lines = []

    def judge(name: str, first_predicted: pd.Series, second_predicted: pd.Series, told_sentiment: bool = True) -> None:
        table = pd.DataFrame(
            {"first": first, "second": second, "first_predicted": first_predicted, "second_predicted": second_predicted}
        )
        # The flat model cannot be told the true sentiment, so it has no figure for the topic alone.
        topic = (second_predicted == second)[second.notna()].mean() if told_sentiment else float("nan")
        figures = (first_predicted == first).mean(), topic, evaluate_levels(table, NEGATIVE).summary["accuracy"]
        lines.append([name, *(round(100 * float(figure), 1) for figure in figures)])

    for one, two in PAIRS:
        sentiment = out_of_fold(one, rows, first, everything, folds)
        judge(f"{one}, then {two}", sentiment, out_of_fold(two, rows, second, second.notna(), folds))
    flat = out_of_fold(FLAT, rows, path, everything, folds).str.partition("/")
    judge(f"one flat {FLAT}", flat[0], flat[2], told_sentiment=False)
    print(format_table(["models", "sentiment", "topic", "both"], lines))


if __name__ == "__main__":
    main()
