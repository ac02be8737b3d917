"""Where models are kept, which one is in use, and how it reaches the executors."""

import atexit
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZipFile

import pandas as pd
from pyspark.sql import Row
from pyspark.sql import functions as F

from kalbur.errors import InputError
from kalbur.models.classifier import Classifier, verify
from pipelines.schemas import SHARED
from pipelines.warehouse import Warehouse
from udfs.scoring import local_gpu

FOLDER = "_models"


def store(warehouse: Warehouse, model_id: str, classifier: Classifier) -> int:
    """Save the model's folder, and return its size in bytes."""
    with TemporaryDirectory() as scratch:
        classifier.save(Path(scratch) / model_id)
        (warehouse.root / FOLDER / model_id).upload(Path(scratch) / model_id)
        return sum(file.stat().st_size for file in Path(scratch).rglob("*") if file.is_file())


def enlist(warehouse: Warehouse, task: str, models: pd.DataFrame) -> None:
    """List new models, one of them in use. The same commit takes the task's earlier model out of use."""
    with warehouse.lock("models"):
        if not warehouse.has("models"):
            warehouse.create("models", SHARED["models"], {})
        merge = (
            warehouse.delta("models")
            .alias("old")
            .merge(warehouse.frame("models", models).alias("new"), "old.model_id = new.model_id")
        )
        retired = (F.col("old.task") == task) & F.col("old.in_use")
        merge.whenNotMatchedInsertAll().whenNotMatchedBySourceUpdate(retired, {"in_use": F.lit(False)}).execute()


def find_model(warehouse: Warehouse, task: str, model_id: str | None = None) -> Row:
    """The row of `models` for the named model of the task, or else for the one in use."""
    if warehouse.has("models"):
        wanted = F.col("model_id") == model_id if model_id else F.col("in_use")
        if rows := warehouse.read("models").where((F.col("task") == task) & F.col("error").isNull() & wanted).collect():
            return rows[0]
    if model_id:
        raise InputError(f"There is no model '{model_id}' for this task. See `kalbur sql \"select * from models\"`.")
    raise InputError(f"No model has been trained for {task}. Run `spark-submit jobs/train.py --task {task}` first.")


def load(warehouse: Warehouse, model: Row) -> Classifier:
    """The model on the driver, on its GPU if it has one."""
    with fetched(warehouse, model.model_id) as folder:
        return Classifier.load(folder, local_gpu(folder))


@contextmanager
def fetched(warehouse: Warehouse, model_id: str) -> Iterator[Path]:
    """The model's folder on this machine, checked against its checksums."""
    stored = warehouse.root / FOLDER / model_id
    with TemporaryDirectory() as scratch:
        folder = stored.local_path or Path(scratch) / model_id
        if not stored.local_path and stored.exists():
            stored.download(folder)
        verify(folder)
        yield folder


def ship(warehouse: Warehouse, model_id: str) -> None:
    """Have Spark copy the model to every executor, where it unpacks under the model's id."""
    context = warehouse.spark.sparkContext
    with fetched(warehouse, model_id) as folder:
        if any(archive.endswith(f"#{model_id}") for archive in context.listArchives):
            return
        archive = Path(mkdtemp(prefix="kalbur-")) / f"{model_id}.zip"
        atexit.register(shutil.rmtree, archive.parent, ignore_errors=True)  # executors that join later still fetch it
        with ZipFile(archive, "w") as bundle:
            for file in folder.rglob("*"):
                bundle.write(file, file.relative_to(folder))
    context.addArchive(f"{archive.as_uri()}#{model_id}")
