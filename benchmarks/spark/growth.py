"""How the nightly job's time and memory grow: with the rows, and with the shape of the source."""

import shutil
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.data import pool
from benchmarks.spark.jobs import night, result, trained_project
from benchmarks.spark.tables import distinct_texts, write_rows

MILLION, TEXTS_IN_A_LONG_ROW = 1_000_000, 4_000


def scale(data: Path) -> pd.DataFrame:
    def long_rows(texts: Iterator[str]) -> Iterator[str]:
        while True:
            yield " ".join(islice(texts, TEXTS_IN_A_LONG_ROW))

    shapes = {  # rows, rows in a file, and their texts
        "one file": (MILLION, MILLION, iter),
        "2,000 files": (MILLION, 500, iter),
        "very long rows": (MILLION // TEXTS_IN_A_LONG_ROW, MILLION, long_rows),
        "10 files": (10 * MILLION, MILLION, iter),
    }
    with TemporaryDirectory() as scratch:
        trained, results = trained_project(data, Path(scratch) / "trained"), []
        for shape, (rows, file_rows, texts_of) in shapes.items():
            folder = shutil.copytree(trained, Path(scratch) / "night")
            write_rows(folder / "source", texts_of(distinct_texts(pool(data), seed=2)), 0, rows, file_rows)
            results.append(result("scale", shape, "kalbur", rows, night(folder, rows)))
            shutil.rmtree(folder)
    return pd.DataFrame(results)
