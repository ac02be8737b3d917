"""Finds a model in the warehouse without Spark: delta-rs reads the `models` table, and Arrow fetches the folder."""

import atexit
import re
import shutil
from os import PathLike
from os.path import expanduser
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import pyarrow as pa
from deltalake import DeltaTable
from deltalake.exceptions import DeltaError, TableNotFoundError
from pyarrow import fs

from kalbur.config_file import load_config
from kalbur.errors import InputError, suggest, without_credentials
from kalbur.models.classifier import Classifier
from kalbur.models.manifest import MANIFEST

_COLUMNS = ["task", "model_id", "in_use", "path", "error"]
_BY_HAND = "copy the model's folder from _models to this machine, and give that folder as the model"


def load_model(source: str | PathLike[str], task: str | None = None, model: str | None = None) -> Classifier:
    """`source` is a config, a config's folder or a model's folder. `model` is an id or, again, a folder."""
    path = Path(expanduser(source))
    if model and (re.search(r"[/\\]", model) or Path(model).is_dir()):
        return Classifier.load(_model_folder(Path(expanduser(model))))
    if path.is_dir() and not (path / "kalbur.toml").exists():
        return Classifier.load(_model_folder(path))
    config = load_config(path / "kalbur.toml" if path.is_dir() else path)
    tasks = list(config.select(task))
    if len(tasks) > 1 and not model:
        raise InputError(f"The config has several tasks. Name one with --task, or task= in Python: {', '.join(tasks)}.")
    folder = fetch_model(config.warehouse, tasks, model)
    classifier = Classifier.load(folder)
    classifier.masking = config.tasks[folder.name.partition("-")[0]].masking.rules  # as the task's nights mask
    return classifier


def fetch_model(warehouse: str, tasks: list[str], model_id: str | None) -> Path:
    """The folder of the named model, or of the one in use. One that is not on this machine is copied here."""
    root = _plain(warehouse)
    try:
        path = _choose(_listed(root), tasks, model_id)
        return _download(f"{root}/{path}") if "://" in root else Path(root, path)
    except (DeltaError, OSError, pa.ArrowException) as error:
        cause = f"Cannot read the warehouse {warehouse} without Spark: {str(error).strip()}"
        fix = f"Check its credentials, which come from the environment and not from Hadoop's settings, or {_BY_HAND}."
        raise InputError(without_credentials(f"{cause}\n{fix}")) from error


def _model_folder(folder: Path) -> Path:
    if not (folder / MANIFEST).is_file():
        raise InputError(f"{folder} is no model's folder: it has no {MANIFEST}. Models are in the warehouse's _models.")
    return folder


def _plain(warehouse: str) -> str:
    """From Hadoop's way to name a place to Arrow's."""
    root = re.sub(r"^s3[an]://", "s3://", re.sub(r"^file:(?://)?", "", warehouse)).rstrip("/")
    if re.match(r"(?!(?:s3|gs|abfss?)://)[a-zA-Z][\w+.-]+:/", root):
        raise InputError(f"Only Spark can read the warehouse {without_credentials(warehouse)}. Instead, {_BY_HAND}.")
    return root


def _listed(root: str) -> list[dict[str, Any]]:
    table = f"{root}/models"
    if "://" not in root and not Path(table).is_dir():
        return []
    try:
        return list(DeltaTable(table).to_pyarrow_table(columns=_COLUMNS).to_pylist())
    except TableNotFoundError:
        return []


def _choose(listed: list[dict[str, Any]], tasks: list[str], model_id: str | None) -> str:
    """The model's folder, relative to the warehouse."""
    models = {row["model_id"]: row for row in listed if row["task"] in tasks and row["error"] is None}
    model_id = model_id or next((name for name, row in models.items() if row["in_use"]), None)
    if not models or not model_id:
        raise InputError(f"No model is in use for {' or '.join(tasks)}. Run `kalbur train` first.")
    if model_id not in models:
        raise InputError(f"There is no model '{model_id}' for {' or '.join(tasks)}. {suggest(model_id, models)}")
    if not models[model_id]["path"]:
        raise InputError(f"The folder of the model {model_id} was pruned. Choose another from `kalbur models`.")
    return str(models[model_id]["path"])


def _download(uri: str) -> Path:
    """The copy lasts as long as the process, since weights may be mapped from their files."""
    scratch = Path(mkdtemp(prefix="kalbur-"))
    atexit.register(shutil.rmtree, scratch, ignore_errors=True)
    files, folder = _open(uri)
    local = scratch / folder.rpartition("/")[2]
    for found in files.get_file_info(fs.FileSelector(folder, recursive=True)):
        target = local / Path(found.path).relative_to(folder)
        if found.is_file and ".." not in target.relative_to(local).parts:
            target.parent.mkdir(parents=True, exist_ok=True)
            with files.open_input_stream(found.path, compression=None) as content, target.open("wb") as copy:
                shutil.copyfileobj(content, copy, 1 << 23)
    return local


def _open(uri: str) -> tuple[fs.FileSystem, str]:
    """On S3, region and endpoint come from the environment, as they do for delta-rs."""
    if uri.startswith("s3://"):
        return fs.S3FileSystem(), uri.removeprefix("s3://")
    files, path = fs.FileSystem.from_uri(uri)
    return files, path
