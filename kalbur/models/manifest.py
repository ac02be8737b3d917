"""The manifest of a model's folder: what the model is, and a checksum of each of its files."""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kalbur.errors import InputError

FORMAT = 2
MANIFEST = "kalbur.json"
RULE = "rule.npz"  # format 1 has a temperature and a threshold in the manifest instead


def write_manifest(folder: Path, facts: dict[str, Any]) -> None:
    """Call it once every other file is written."""
    files = {file.relative_to(folder).as_posix(): _checksum(file) for file in _own_files(folder)}
    manifest = {"format": FORMAT, **facts, "files": files}
    manifest["checksum"] = _digest(manifest)
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), encoding="utf-8")


def read_manifest(folder: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
        newer = manifest["format"] > FORMAT
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise _damaged(folder, MANIFEST) from error
    if newer:
        raise InputError(f"The model {folder.name} was stored by a newer Kalbur. Upgrade, or train again.")
    if manifest.pop("checksum", None) != _digest(manifest):
        raise _damaged(folder, MANIFEST)
    return manifest


def routes_by_label(manifest: dict[str, Any]) -> bool:
    """Whether the model has a threshold and a guard for each label. A format 1 model needs retraining for those."""
    return bool(manifest.get("routes_by_label"))


def verify(folder: Path) -> dict[str, Any]:
    """The manifest of a model whose files are the ones that were saved. Any other model is refused."""
    manifest = verify_own(folder)
    for name in manifest["files"]:
        if name.endswith(f"/{MANIFEST}"):
            verify((folder / name).parent)
    return manifest


def verify_own(folder: Path) -> dict[str, Any]:
    """As `verify`, but without the files of members, which check their own when they are loaded."""
    manifest = read_manifest(folder)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise _damaged(folder, name)
    return manifest


def _own_files(folder: Path) -> Iterator[Path]:
    """Every file below the folder. A member's manifest stands for that member's files."""
    for path in sorted(folder.iterdir()):
        if (path / MANIFEST).is_file():
            yield path / MANIFEST
        else:
            yield from _own_files(path) if path.is_dir() else [path]


def _digest(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _damaged(folder: Path, name: str) -> InputError:
    return InputError(f"The model {folder.name} has a missing or damaged {name}. Restore its folder, or train again.")


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
