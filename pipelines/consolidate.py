"""Clusters a task's labels."""

from pathlib import Path

from kalbur.config import Task
from kalbur.data.consolidate import Consolidation, consolidate
from pipelines.dataset import split_rows
from pipelines.labelled import read_labelled, training_of
from pipelines.warehouse import Warehouse


def cluster_labels(
    warehouse: Warehouse, folder: Path, name: str, task: Task, k: int | None, min_rows: int
) -> Consolidation:
    """Clusters of the table's own labels: a mapping that the config already names is set aside."""
    unmapped = task.model_copy(update={"training": training_of(task).model_copy(update={"label_mapping": None})})
    rows, _ = split_rows(read_labelled(warehouse, folder, name, unmapped).rows)
    return consolidate(rows, k, min_rows)
