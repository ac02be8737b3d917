"""Which rows each stored model has learned from."""

import logging
from collections.abc import Collection
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import Row

from kalbur.data import fingerprints
from kalbur.data.fingerprints import FittedRows
from pipelines.model_files import FOLDER
from pipelines.registry import listed
from pipelines.salts import salt_of
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


def training_secret(warehouse: Warehouse, task: str) -> str:
    """Not the night's secret, which training would make anew if it were lost, and so hide the loss."""
    return salt_of(warehouse, f"{task}.training", may_create=True)


def fitted_rows(warehouse: Warehouse, model: Row) -> FittedRows | None:
    """The rows that the model learned from or was tuned on; None if that can no longer be told."""
    stored = warehouse.root / FOLDER / model.model_id / fingerprints.FILE
    with TemporaryDirectory() as scratch:
        file = Path(scratch) / fingerprints.FILE
        if stored.exists():
            stored.download(file)
        return FittedRows.load(file, training_secret(warehouse, model.task))


def trained_on(warehouse: Warehouse, task: str, ids: Collection[object], texts: Collection[str] = ()) -> list[str]:
    """The stored models that learned from a row with one of these ids or texts, and those whose rows cannot be told."""
    found = []
    for model in (model for model in listed(warehouse, task) if model.path):
        if (fitted := fitted_rows(warehouse, model)) is None:
            log.warning("%s has lost its list of rows, or the secret behind it, so it may hold any", model.model_id)
        if fitted is None or fitted.has_ids(map(str, ids)).any() or fitted.has_texts(texts).any():
            found.append(model.model_id)
    return found
