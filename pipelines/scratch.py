"""Spark's scratch folder in local mode. It holds rows that are not yet masked, and a killed job cannot remove it."""

import atexit
import fcntl
import os
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import gettempdir, mkdtemp

PREFIX = "kalbur-scratch-"


@cache
def scratch_folder() -> Path:
    """A private folder, locked for as long as this process lives. Those of dead processes are removed first."""
    sweep(Path(gettempdir()))
    draft = Path(mkdtemp())
    _lock(os.open(draft, os.O_RDONLY))
    folder = draft.rename(draft.with_name(PREFIX + draft.name))  # no sweep sees it before it is locked
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def sweep(parent: Path) -> None:
    for folder in parent.glob(f"{PREFIX}*"):
        with suppress(OSError):  # it is in use, or another user's
            handle = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
            try:
                _lock(handle)
                shutil.rmtree(folder)
            finally:
                os.close(handle)


def _lock(handle: int) -> None:
    fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
