"""The `models` table: which models there are, and which is in use."""

from collections.abc import Collection

import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

from kalbur.errors import InputError
from kalbur.models.manifest import verify
from pipelines.model_files import FOLDER, fetched
from pipelines.warehouse import Warehouse


def listed(warehouse: Warehouse, task: str) -> list[Row]:
    """The task's rows of `models`, the newest first."""
    rows = warehouse.read("models").where(F.col("task") == task).collect() if warehouse.has("models") else []
    return sorted(rows, key=lambda row: (row.trained_at.timestamp(), row.model_id), reverse=True)


def find_model(warehouse: Warehouse, task: str, model_id: str | None = None) -> Row:
    """The row of `models` for the named model of the task, or else for the one in use."""
    for model in listed(warehouse, task):
        if model.model_id == model_id.strip() if model_id else model.in_use:
            if model.path is None:
                raise InputError(f"The model {model_id} {'failed' if model.error else 'was pruned'}. Choose another.")
            return model
    if model_id:
        raise InputError(f"There is no model '{model_id}' for this task. `kalbur models` lists them.")
    raise InputError(
        f"No model is in use for {task}. Run `spark-submit jobs/train.py --task {task}` first, or see `kalbur models`."
    )


def enlist(warehouse: Warehouse, task: str, models: pd.DataFrame, promoted: str | None) -> None:
    """List new models. If one is promoted, the same commit takes the task's earlier model out of use."""
    models = models.assign(in_use=models.model_id == promoted)
    earlier = listed(warehouse, task) if promoted else []
    models["use_order"] = pd.Series(_next_place(earlier), models.index, dtype=object).where(models.in_use, None)
    if not earlier:
        warehouse.append("models", warehouse.frame("models", models))
        return
    with warehouse.lock("models"):
        new = warehouse.frame("models", models).alias("new")
        merge = warehouse.delta("models").alias("old").merge(new, "old.model_id = new.model_id")
        retired = (F.col("old.task") == task) & F.col("old.in_use")
        merge.whenNotMatchedInsertAll().whenNotMatchedBySourceUpdate(retired, {"in_use": F.lit(False)}).execute()


def promote(warehouse: Warehouse, task: str, model_id: str) -> Row:
    """Put a stored model in use, whatever its figures."""
    with warehouse.lock("models"):
        model = find_model(warehouse, task, model_id)
        if not model.in_use:
            _switch(warehouse, model, model.model_id, _next_place(listed(warehouse, task)))
    return model


def roll_back(warehouse: Warehouse, task: str) -> Row:
    """Return to the model that was in use before. The one that is left drops out, so a second call goes further."""
    with warehouse.lock("models"):
        history = _history(listed(warehouse, task))
        if len(history) < 2:
            raise InputError("No stored model was in use before this one. See `kalbur models`, and promote one.")
        _switch(warehouse, history[1], history[0].model_id, None)
    return history[1]


def _history(models: list[Row]) -> list[Row]:
    """The model in use, then those that rollbacks would reach."""
    used = [model for model in models if model.path and model.use_order]
    return sorted(used, key=lambda model: (model.in_use, model.use_order), reverse=True)


def _next_place(models: list[Row]) -> int:
    return max((model.use_order or 0 for model in models), default=0) + 1


def _switch(warehouse: Warehouse, model: Row, moved: str, place: int | None) -> None:
    """One commit puts `model` in use, if its files are whole, and gives `moved` its place in the history."""
    with fetched(warehouse, model.model_id) as folder:
        verify(folder)
    order = F.when(F.col("model_id") == moved, F.lit(place).cast("long")).otherwise(F.col("use_order"))
    changes: dict = {"in_use": F.col("model_id") == model.model_id, "use_order": order}
    warehouse.delta("models").update(F.col("task") == model.task, changes)


def prunable(warehouse: Warehouse, task: str, keep: int) -> list[str]:
    """Stored models older than the newest `keep`, but for the one in use and, unless `keep` is 0, the one before it."""
    stored = [model for model in listed(warehouse, task) if model.path]
    needed = {model.model_id for model in _history(stored)[: 2 if keep else 1]}
    return [model.model_id for model in stored[keep:] if model.model_id not in needed]


def strays(warehouse: Warehouse, task: str) -> list[str]:
    """Folders that a killed training or `remove` left. Hold the task's train lock: a live training has some too."""
    stored = {model.model_id for model in listed(warehouse, task) if model.path}
    return [name for name in (warehouse.root / FOLDER).children() if name.startswith(f"{task}-") and name not in stored]


def remove(warehouse: Warehouse, model_ids: Collection[str]) -> list[str]:
    """Delete these models' folders, and return those that went: one may have been put in use meanwhile."""
    if not model_ids:
        return []
    with warehouse.lock("models"):
        tasks = {model_id.partition("-")[0] for model_id in model_ids}
        free = {model_id for task in tasks for model_id in prunable(warehouse, task, keep=0)} & set(model_ids)
        if free:
            warehouse.delta("models").update(F.col("model_id").isin(*free), {"path": "null"})
        going = sorted({model_id for task in tasks for model_id in strays(warehouse, task)} & set(model_ids))
        for model_id in going:
            (warehouse.root / FOLDER / model_id).delete()
    return going
