"""Which rows each stored model has learned from."""

import logging
from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory

from pyspark.sql import Row

from kalbur.data import fingerprints
from kalbur.data.fingerprints import Fingerprinter, Fingerprints, FittedRows
from pipelines import salts
from pipelines.model_files import FOLDER
from pipelines.registry import listed
from pipelines.warehouse import Warehouse

log = logging.getLogger(__name__)


SECRET = "fingerprints.salt"  # no task's name has a dot


def fingerprinter_of(warehouse: Warehouse) -> Fingerprinter:
    """Open the warehouse's secret for fingerprints, and the one that format 1 kept for each task's trainings.

    Neither is a night's secret, which training would make anew if it were lost, and so hide the loss.
    """
    names = (warehouse.root / salts.FOLDER).children()
    earlier = [(warehouse.root / salts.FOLDER / name).read_text() for name in names if name.endswith(".training")]
    with nullcontext() if SECRET in names else warehouse.lock(SECRET):  # two jobs must not each make one
        return Fingerprinter(salts.salt_of(warehouse, SECRET, may_create=True), tuple(earlier))


def fitted_rows(warehouse: Warehouse, model: Row) -> FittedRows | None:
    """The rows that the model learned from or was tuned on; None if that can no longer be told."""
    stored = warehouse.root / FOLDER / model.model_id / fingerprints.FILE
    with TemporaryDirectory() as scratch:
        file = Path(scratch) / fingerprints.FILE
        if stored.exists():
            stored.download(file)
        return FittedRows.load(file, fingerprinter_of(warehouse))


def trained_on(
    warehouse: Warehouse, task: str, ids: Collection[object], texts: Collection[Fingerprints] = ()
) -> list[str]:
    """The stored models that learned from a row with one of these ids or texts, and those whose rows cannot be told."""
    found = []
    for model in (model for model in listed(warehouse, task) if model.path):
        if (fitted := fitted_rows(warehouse, model)) is None:
            log.warning("%s has lost its list of rows, or the secret behind it, so it may hold any", model.model_id)
        if fitted is None or fitted.has_ids(map(str, ids)).any() or fitted.has_texts(texts).any():
            found.append(model.model_id)
    return found
