"""A look at a task's training data that stores no model."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from pyspark.sql import functions as F

from kalbur.config import Task
from kalbur.text import Preparation
from pipelines.data_tables import write_audit, write_exploration
from pipelines.dataset import Dataset, load_dataset
from pipelines.labelled import training_of
from pipelines.run import recorded_run
from pipelines.warehouse import Warehouse


@dataclass(frozen=True)
class Exploration:
    stats: pd.DataFrame  # this run's rows of `label_stats`
    terms: pd.DataFrame  # and those of `terms` for all labels together
    findings: pd.Series
    stop_words: list[str]


def explore(warehouse: Warehouse, folder: Path, name: str, task: Task) -> Exploration:
    names = dict.fromkeys([*training_of(task).preparations, "full"])
    with recorded_run(warehouse, name, "explore") as run:
        data = load_dataset(run, folder, task)
        preparations = {name: _fitted(name, data) for name in names}
        stats = write_exploration(run, task, data.rows, list(preparations.values()))
        findings = write_audit(run, data)
    terms = pd.DataFrame(columns=["preparation", "n", "term", "count"])
    if task.terms_rows:
        terms = warehouse.read("terms").where((F.col("run_id") == run.id) & F.col("label").isNull()).toPandas()
    return Exploration(stats, terms, findings, preparations["full"].stop_words)


def _fitted(name: str, data: Dataset) -> Preparation:
    train = data.rows[data.rows.split == "train"]
    texts, labels = train.text.tolist(), train.label.tolist()
    return Preparation.fit(name, texts, labels, unlabelled=data.options.unlabelled, stop_words=data.options.stop_words)
