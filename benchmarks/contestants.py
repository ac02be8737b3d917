"""What the comparisons share: one result row for each contestant, and Kalbur's way in."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from kalbur.terminal import format_table
from udfs.batches import score_batches

WARM_UP = [f"ısınma turu {'bir iki üç ' * number}" for number in range(32)]


class Result(NamedTuple):
    path: str
    input: str
    contestant: str
    rows: int
    seconds: float
    note: str


def scored(model: Path, texts: Sequence[str], gpu: bool = False) -> pd.DataFrame:
    """From raw text, through the UDF's iterator function."""
    [predictions] = score_batches(model, iter([pd.Series(texts)]), local=gpu)
    return predictions


def show(results: pd.DataFrame) -> None:
    results = results.assign(
        rows_per_second=(results.rows / results.seconds).round(1), seconds=results.seconds.round(2)
    )
    print(format_table(list(results.columns), results.to_dict("split")["data"]))
