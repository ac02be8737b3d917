"""Tasks with a `when`: a second level, for the rows that the first gave one label."""

from collections.abc import Iterable

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from kalbur.config import Task, When
from kalbur.data.labels import LabelSet
from kalbur.errors import InputError, suggest
from pipelines import registry
from pipelines.names import named
from pipelines.rows import kept_names
from pipelines.warehouse import Warehouse


def first_model(warehouse: Warehouse, when: When) -> Row:
    """The first level's model. It must know the label, or the second table would be emptied in silence."""
    model = registry.find_model(warehouse, when.task)
    if not spellings(when, model.labels):
        raise InputError(
            f"`when` names a label that {when.task} lacks: '{when.label}'. {suggest(when.label, model.labels)}"
        )
    return model


def spellings(when: When, labels: Iterable[str]) -> list[str]:
    """Find the label that `when` names. Models may have spelled it in several ways."""
    return LabelSet(labels).spellings_of(when.label)


def second_level(warehouse: Warehouse, task: Task, when: When) -> tuple[DataFrame, Task]:
    """Its source, and the task that reads it: a snapshot of the first table, so that rows enter and leave with it."""
    model = first_model(warehouse, when)
    table, kept = f"{when.task}_classified", list(kept_names(task).values())
    first = warehouse.read(table) if warehouse.has(table) else None
    if first is None or {name.lower() for name in kept} - {name.lower() for name in first.columns}:
        raise InputError(f"Its first level has not run with these settings. Classify {when.task} first.")
    text_hash = F.coalesce("text_hash", "text").alias("text_hash")  # a row that someone else inserted has none
    ever_given = {label for earlier in registry.listed(warehouse, when.task) for label in earlier.labels or ()}
    meant = LabelSet(sorted(ever_given)).spellings_of(spellings(when, model.labels)[0])
    rows = first.where(F.col("label").isin(meant))
    source = rows.select("id", "text", text_hash, *(named(name).alias(name) for name in kept))
    settings = {"id": "id", "text": ["text"], "keep": kept, "updated_at": None, "mode": "snapshot"}
    return source, task.model_copy(update=settings | {"gate": task.gate.model_copy(update={"min_snapshot": 0})})
