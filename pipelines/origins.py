"""Which tasks read the same rows, however they spell their source and wherever the project's folder is."""

import json
import os
from hashlib import sha256
from pathlib import Path

from kalbur.config import Task
from pipelines.sources.columns import key
from pipelines.sources.formats import is_uri, looks_like_table

MOVABLE = "~"  # begins an origin that is relative to the project's folder


def place_of(folder: Path, task: Task) -> str:
    """Spell the task's source in one way: a local path in full, a URI without a last slash, a table in lower case."""
    source = task.source.strip()
    if source.startswith("file:"):
        source = "/" + source.removeprefix("file:").lstrip("/")
    if is_uri(source):
        return source.rstrip("/")
    path = folder / os.path.expanduser(source)
    if looks_like_table(source) and not path.exists():
        return source.replace("`", "").lower()
    return os.path.realpath(path)


def ids_of(folder: Path, task: Task) -> tuple[str, str]:
    """What the tasks in which an id means the same row have in common."""
    return place_of(folder, task), key(task.id or "")


def id_origins(folder: Path, task: Task) -> list[str]:
    """Name the task's source and `id`, so that a new task name or a new level brings no forgotten row back."""
    as_in_format_1 = _digest(str(folder.resolve() / task.source), key(task.id or ""))
    return sorted({f"#{as_in_format_1}", *_origins(folder, task, key(task.id or ""))})


def content_origins(folder: Path, task: Task) -> list[str]:
    """The same for rows that are known by their content. Behind another `where`, like rows may be other people's."""
    return _origins(folder, task, key(task.id or ""), task.where or "")


def _origins(folder: Path, task: Task, *settings: str) -> list[str]:
    place = place_of(folder, task)
    origins = [f"#{_digest(place, *settings)}"]
    if Path(place).is_absolute():
        origins.append(MOVABLE + _digest(os.path.relpath(place, folder.resolve()), *settings))
    return origins


def _digest(*parts: str) -> str:
    return sha256(json.dumps(parts).encode()).hexdigest()[:16]
