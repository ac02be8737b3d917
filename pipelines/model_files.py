"""Models' folders: into the warehouse, and from there to the driver and the executors."""

import atexit
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any
from zipfile import ZipFile

from pyspark import SparkFiles
from pyspark.sql import Row

from kalbur.data import fingerprints
from kalbur.data.fingerprints import FittedRows
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import MANIFEST, read_manifest, verify
from pipelines.distributed import use_driver_gpus
from pipelines.session import is_local
from pipelines.warehouse import Warehouse
from udfs.batches import local_gpu

FOLDER = "_models"
CARD = "MODEL_CARD.md"


def store(
    warehouse: Warehouse, model_id: str, classifier: Classifier, fitted: FittedRows | None = None, card: str = ""
) -> int:
    """Save the model's folder, and return the model's own size in bytes. No checksum covers the card: add to it."""
    with TemporaryDirectory() as scratch:
        classifier.save(folder := Path(scratch) / model_id)
        size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        if fitted:
            fitted.save(folder / fingerprints.FILE)
        (folder / CARD).write_text(card, encoding="utf-8")
        (warehouse.root / FOLDER / model_id).upload(folder)
    return size


def load(warehouse: Warehouse, model: Row) -> Classifier:
    """The model on the driver, on its GPU if it has one."""
    use_driver_gpus(warehouse.spark.sparkContext)
    with fetched(warehouse, model.model_id) as folder:
        return Classifier.load(folder, local_gpu(folder))


def manifest_of(warehouse: Warehouse, model_id: str) -> dict[str, Any]:
    """Read a model's manifest, without fetching its weights."""
    stored = warehouse.root / FOLDER / model_id / MANIFEST
    with TemporaryDirectory() as scratch:
        folder = Path(scratch) / model_id
        if stored.exists():
            stored.download(folder / MANIFEST)
        return read_manifest(folder)


@contextmanager
def fetched(warehouse: Warehouse, model_id: str) -> Iterator[Path]:
    """The model's folder on this machine. `Classifier.load` checks it."""
    stored = warehouse.root / FOLDER / model_id
    with TemporaryDirectory() as scratch:
        folder = stored.local_path or Path(scratch) / model_id
        if not stored.local_path and stored.exists():
            stored.download(folder)
        yield folder


@lru_cache(maxsize=1)  # each part of a night asks
def ship(warehouse: Warehouse, model_id: str) -> None:
    """Put the model among every executor's Spark files, under its id.

    A damaged one is refused here, not in a task, and so in local mode is a GPU that torch cannot use.
    """
    context = warehouse.spark.sparkContext
    with fetched(warehouse, model_id) as folder:
        verify(folder)
        if is_local(str(context.master)):  # the workers read the driver's own folder of Spark files
            _check_gpu(folder)
            if not (target := Path(SparkFiles.getRootDirectory()) / model_id).exists():
                shutil.copytree(folder, target.with_suffix(".partial"), dirs_exist_ok=True).rename(target)
            return
        if any(archive.endswith(f"#{model_id}") for archive in context.listArchives):
            return
        archive = Path(mkdtemp(prefix="kalbur-")) / f"{model_id}.zip"
        atexit.register(shutil.rmtree, archive.parent, ignore_errors=True)  # executors that join later still fetch it
        with ZipFile(archive, "w") as bundle:
            for file in folder.rglob("*"):
                bundle.write(file, file.relative_to(folder))
    context.addArchive(f"{archive.as_uri()}#{model_id}")


def _check_gpu(folder: Path) -> None:
    if (gpu := local_gpu(folder)) is not None:
        from kalbur.models.neural.usable import require_usable  # a count-based model does without torch

        require_usable(gpu)
