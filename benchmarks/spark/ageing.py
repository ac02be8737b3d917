"""Whether a night slows with the warehouse's age: python -m benchmarks.spark.ageing DATA_FOLDER"""

import shutil
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.data import pool
from benchmarks.spark.jobs import NEW_ROWS, night, trained_project
from benchmarks.spark.tables import distinct_texts, write_rows
from jobs.cli import main

NIGHTS = 109  # every tenth night is the slowest: it reads nine commits past a Delta checkpoint, and writes the next
MAX_RATIO = 1.5


def age(data: Path, scratch: Path) -> dict[str, Path]:
    """Copies of a warehouse, each with a night due. The nights between run in this process, to save starting Spark."""
    folder, texts, due = trained_project(data, scratch / "project"), distinct_texts(pool(data), seed=3), {}
    classify, maintain = ([job, "--config", str(folder / "kalbur.toml")] for job in ("classify", "maintain"))
    with (scratch / "log").open("w") as log, redirect_stdout(log):
        for number in range(NIGHTS + 1):
            write_rows(folder / "source", texts, number * NEW_ROWS, NEW_ROWS)
            if number in (1, NIGHTS):
                due[f"night {number + 1}"] = shutil.copytree(folder, scratch / str(number))
            if main(classify if number < NIGHTS else maintain):
                raise RuntimeError("A night failed.")
    return due | {f"night {NIGHTS + 1}, after maintain": folder}


def check(due: dict[str, Path]) -> int:
    """The exit code: 1 if any night is too slow beside the first of them."""
    seconds = {name: night(folder, NEW_ROWS).seconds for name, folder in due.items()}
    young = next(iter(seconds.values()))
    for name, taken in seconds.items():
        print(f"{name}: {taken:.1f} s, {taken / young:.2f}x")
    return int(max(seconds.values()) > MAX_RATIO * young)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        sys.exit(check(age(Path(sys.argv[1]).absolute(), Path(scratch))))
