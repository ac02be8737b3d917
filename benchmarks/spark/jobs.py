"""The whole nightly job, with its default settings, beside the peers' bare jobs."""

import pickle
import shutil
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.contestants import Result
from benchmarks.data import SETS, unseen
from benchmarks.scikit_learn import fit_scikit_learn
from benchmarks.spark.submit import Usage, submit
from benchmarks.spark.tables import distinct_texts, write_rows

BARE_JOBS = "benchmarks/spark/bare_jobs.py"
NEW_ROWS, SMALL_NIGHTS = 1_000, 3
CONFIG = """\
warehouse = "warehouse"
[tasks.reviews]
source = "source"
id = "id"
text = "text"
[tasks.reviews.training]
source = "labelled.parquet"
label = "label"
split = "split"
"""


def trained_project(data: Path, folder: Path) -> Path:
    """A folder with `linear` trained on movies."""
    folder.mkdir()
    shutil.copy(data / "movies.parquet", folder / "labelled.parquet")
    (folder / "kalbur.toml").write_text(CONFIG)
    submit("jobs/train.py", "--config", folder / "kalbur.toml")
    return folder


def night(folder: Path, new_rows: int) -> Usage:
    usage = submit("jobs/classify.py", "--config", folder / "kalbur.toml")
    if f"= {new_rows:,} classified" not in usage.output:
        raise RuntimeError(usage.output)
    return usage


def result(path: str, described: str, contestant: str, rows: int, usage: Usage) -> Result:
    return Result(path, described, contestant, rows, usage.seconds, str(usage))


def small_nights(folder: Path, table: Path, texts: Iterator[str], rows: int) -> dict[str, Usage]:
    """Each contestant's median night. They take turns, on the same new rows."""
    nights: dict[str, list[Usage]] = {"kalbur": [], "bare MERGE": []}
    for number in range(SMALL_NIGHTS):
        write_rows(new := folder / f"new-{number}", texts, rows + number * NEW_ROWS, NEW_ROWS)
        shutil.copytree(new, folder / "source", dirs_exist_ok=True)
        nights["kalbur"].append(night(folder, NEW_ROWS))
        nights["bare MERGE"].append(submit(BARE_JOBS, "merge", new, table))
    return {name: sorted(usages)[SMALL_NIGHTS // 2] for name, usages in nights.items()}


def compare(data: Path, rows: int = 2_000_000) -> pd.DataFrame:
    movies = SETS["movies"].rows(data)
    with TemporaryDirectory() as scratch:
        folder, texts = (
            trained_project(data, Path(scratch) / "project"),
            distinct_texts(unseen(data, movies).tolist(), seed=1),
        )
        write_rows(folder / "source", texts, 0, rows)
        peer = fit_scikit_learn(movies.query("split != 'test'"))
        (folder / "peer").write_bytes(pickle.dumps(peer))
        first = {
            "kalbur": night(folder, rows),
            "scikit-learn, to Parquet": submit(BARE_JOBS, "score", folder / "peer", folder / "source", folder / "out"),
        }
        table = shutil.copytree(folder / "warehouse" / "reviews_classified", folder / "table")
        second = small_nights(folder, table, texts, rows)
    return pd.DataFrame(
        [result("whole job", "spliced texts", name, rows, usage) for name, usage in first.items()]
        + [result("small night", f"{rows:,} classified", name, NEW_ROWS, usage) for name, usage in second.items()]
    )
