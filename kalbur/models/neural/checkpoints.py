"""Training state on disk: for each run one safetensors file, with the figures as JSON in its header."""

import hashlib
import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor

from kalbur.errors import InputError

log = logging.getLogger(__name__)


class State(NamedTuple):
    tensors: dict[str, Tensor]
    figures: dict[str, Any]


def fingerprint(facts: object, weights: Iterable[Tensor]) -> str:
    """A name for a run, from its data and settings and the weights that it starts from."""
    digest = hashlib.sha256(json.dumps(facts, sort_keys=True).encode())
    for weight in weights:
        digest.update(weight.detach().cpu().contiguous().numpy().data)
    return digest.hexdigest()[:32]


class Checkpoints:
    """The checkpoints of one fit, which may be several runs. They are removed when its `with` block succeeds."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.runs: set[str] = set()

    def __enter__(self) -> Self:
        if self.folder:
            with self._writing():
                self.folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self.folder and failure is None:
            for file in [file for run in self.runs for file in self.folder.glob(f"{run}.*")]:
                file.unlink(missing_ok=True)

    def load(self, run: str) -> State | None:
        """The last state of the run, if it has one that can be read."""
        self.runs.add(run)
        if not self._file(run).exists():
            return None
        try:
            with safe_open(self._file(run), "pt") as file:
                tensors = {name: file.get_tensor(name).clone() for name in file.keys()}  # noqa: SIM118
                return State(tensors, json.loads(file.metadata()["figures"]))
        except (SafetensorError, OSError, ValueError) as error:
            log.warning("Cannot read the checkpoint %s (%s), so training starts again.", self._file(run), error)
            return None

    def save(self, run: str, state: State) -> None:
        """Replace the run's state in one step: an interruption leaves the old one or the new one."""
        partial = self._file(run).with_suffix(f".{os.getpid()}.partial")
        tensors = {name: tensor.detach().cpu().contiguous() for name, tensor in state.tensors.items()}
        with self._writing():
            try:
                save_file(tensors, partial, {"figures": json.dumps(state.figures)})
                partial.replace(self._file(run))
            finally:
                partial.unlink(missing_ok=True)

    def _file(self, run: str) -> Path:
        assert self.folder
        return self.folder / f"{run}.safetensors"

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (SafetensorError, OSError) as error:
            raise InputError(
                f"Cannot write checkpoints to {self.folder} ({error}). Set `checkpoints` to a folder with room."
            ) from error
