"""The other things that users wait for, each as a command started afresh."""

import subprocess
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from benchmarks.contestants import Result
from benchmarks.measure import timed
from benchmarks.spark.jobs import CONFIG

COMMANDS = {  # each with its exit code
    ("--help",): 0,
    ("classify", "--task", "misspelt"): 2,
    ("train",): 0,
    ("predict", "harika bir film"): 0,
    ("sql", "select * from models"): 0,
}


def compare(data: Path, rows: int = 200) -> pd.DataFrame:
    """With so few labelled rows, training's time is its fixed cost."""
    with TemporaryDirectory() as scratch:
        pd.read_parquet(data / "movies.parquet").sample(rows, random_state=0).to_parquet(f"{scratch}/labelled.parquet")
        (Path(scratch) / "kalbur.toml").write_text(CONFIG)
        results, run = [], partial(subprocess.run, cwd=scratch, capture_output=True, text=True)
        for command, code in COMMANDS.items():
            done, seconds = timed(run, ["kalbur", *command])
            if done.returncode != code:
                raise RuntimeError(done.stderr)
            results.append(Result("waits", " ".join(command), "kalbur", 1, seconds, ""))
    return pd.DataFrame(results)
