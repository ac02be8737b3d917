"""A trained model with all that it needs: text preparation, label names, calibration and review threshold."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from kalbur.errors import InputError
from kalbur.models.estimator import Estimator, Scores
from kalbur.models.kinds import MODELS
from kalbur.text import Preparation, clean

FORMAT = 1
MANIFEST = "kalbur.json"


@dataclass
class Classifier:
    name: str
    labels: list[str]
    preparation: Preparation
    estimator: Estimator
    temperature: float = 1.0
    threshold: float = 0.0  # a lower confidence needs review

    def predict(self, texts: Sequence[str]) -> pd.DataFrame:
        """For each raw text: `text` (repaired and masked), `label`, `confidence`, `runner_up` and `needs_review`."""
        cleaned = clean(texts)
        return self.decide(self.scores(cleaned)).assign(text=pd.Series(cleaned, dtype=object))

    def scores(self, cleaned: Sequence[str]) -> Scores:
        return self.estimator.scores(self.preparation.apply(cleaned))

    def probabilities(self, scores: Scores) -> np.ndarray:
        return np.asarray(softmax(scores.logits.astype(np.float64) / self.temperature, axis=1))

    def decide(self, scores: Scores) -> pd.DataFrame:
        ranked = np.argsort(-scores.logits, axis=1, kind="stable")
        confidence = self.probabilities(scores).max(axis=1)
        names = np.array(self.labels, dtype=object)
        return pd.DataFrame(
            {
                "label": names[ranked[:, 0]],
                "confidence": confidence,
                "runner_up": names[ranked[:, 1]],
                "needs_review": ~(scores.known & (confidence >= self.threshold)),
            }
        )

    def save(self, folder: Path) -> None:
        for name, part in (("preparation", self.preparation), ("weights", self.estimator)):
            (folder / name).mkdir(parents=True)
            part.save(folder / name)
        manifest = {
            "format": FORMAT,
            "model": self.name,
            "settings": self.estimator.settings.model_dump(mode="json"),
            "labels": self.labels,
            "temperature": self.temperature,
            "threshold": self.threshold,
            "files": {
                file.relative_to(folder).as_posix(): _checksum(file) for file in folder.rglob("*") if file.is_file()
            },
        }
        manifest["checksum"] = _digest(manifest)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2, ensure_ascii=False), encoding="utf-8")

    @classmethod
    def load(cls, folder: Path | str, gpu: int | None = None) -> Self:
        folder = Path(folder)
        manifest = verify(folder)
        kind, labels = MODELS[manifest["model"]], manifest["labels"]
        estimator = kind.build(kind.settings(**manifest["settings"]), labels).load(folder / "weights", gpu)
        preparation = Preparation.load(folder / "preparation")
        return cls(manifest["model"], labels, preparation, estimator, manifest["temperature"], manifest["threshold"])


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


def verify(folder: Path) -> dict[str, Any]:
    """The manifest of a model whose files are the ones that were saved. Any other model is refused."""
    manifest = read_manifest(folder)
    for name, checksum in manifest["files"].items():
        if not (folder / name).is_file() or _checksum(folder / name) != checksum:
            raise _damaged(folder, name)
    return manifest


def _digest(manifest: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(manifest, sort_keys=True).encode()).hexdigest()


def _damaged(folder: Path, name: str) -> InputError:
    return InputError(f"The model {folder.name} has a missing or damaged {name}. Restore its folder, or train again.")


def _checksum(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
