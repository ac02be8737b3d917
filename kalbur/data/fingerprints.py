"""Keyed hashes by which a text is known however it is masked. They tell nothing without the warehouse's secret."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from itertools import chain
from pathlib import Path
from typing import Self
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from kalbur import format_1
from kalbur.data.words import text_key
from kalbur.text.repair import repair

FILE = "fitted_rows.npz"

Fingerprints = Sequence[int]  # of one text. Two texts are twins if they share any


@dataclass(frozen=True)
class Fingerprinter:
    """Makes fingerprints with the warehouse's secret, and with those that format 1 hashed its masked texts with."""

    secret: str
    format_1_secrets: tuple[str, ...] = ()

    def of(self, raw: Sequence[str], cleaned: Sequence[str]) -> list[Fingerprints]:
        """Fingerprint each text as it was typed, and as it is masked today."""
        unmasked = [text if text == masked else repair(text) for text, masked in zip(raw, cleaned, strict=True)]
        columns = [_hashes(self.secret, map(text_key, texts)) for texts in (unmasked, cleaned)]
        if self.format_1_secrets:
            keys = list(map(text_key, format_1.clean(raw)))
            columns += [_hashes(secret, keys) for secret in self.format_1_secrets]
        return [tuple(dict.fromkeys(row)) for row in np.column_stack(columns).tolist()]

    def to_store(self, raw: Sequence[str | None], cleaned: Sequence[str | None]) -> list[Fingerprints | None]:
        """Fingerprint the texts in which something was masked. Any other can be told from what is stored."""
        pairs = enumerate(zip(raw, cleaned, strict=True))
        masked = {place: (text, after) for place, (text, after) in pairs if text and after and _hides(text, after)}
        found = self.of([text for text, _ in masked.values()], [after for _, after in masked.values()])
        by_place = dict(zip(masked, found, strict=True))
        return [by_place.get(place) for place in range(len(raw))]

    def of_stored(self, texts: Sequence[str], stored: Iterable[Fingerprints | None]) -> list[Fingerprints]:
        """Join the fingerprints of stored texts to those that were stored beside them."""
        pairs = zip(self.of(texts, texts), stored, strict=True)
        return [own if beside is None else (*own, *map(int, beside)) for own, beside in pairs]


def have_any(rows: Iterable[Fingerprints], known: np.ndarray) -> np.ndarray:
    """Tell for each row whether one of its fingerprints is known."""
    rows = list(rows)
    owner = np.repeat(np.arange(len(rows)), list(map(len, rows)))
    return np.bincount(owner[np.isin(flattened(rows), known)], minlength=len(rows)) > 0


def flattened(rows: Iterable[Fingerprints]) -> np.ndarray:
    """Put all rows' fingerprints in one array."""
    return np.fromiter(chain.from_iterable(rows), np.int64)


@dataclass(frozen=True)
class FittedRows:
    """The rows that a model has learned from."""

    secret: str
    texts: np.ndarray
    ids: np.ndarray

    @classmethod
    def of(cls, secret: str, texts: Iterable[Fingerprints], ids: Iterable[str]) -> Self:
        return cls(secret, np.unique(flattened(texts)), np.unique(_hashes(secret, ids)))

    def has_texts(self, texts: Iterable[Fingerprints]) -> np.ndarray:
        """Tell for each text whether it or a twin is among the rows."""
        return have_any(texts, self.texts)

    def has_ids(self, ids: Iterable[str]) -> np.ndarray:
        return np.isin(_hashes(self.secret, ids), self.ids)

    def save(self, file: Path) -> None:
        np.savez(file, texts=self.texts, ids=self.ids, seal=_hashes(self.secret, [""]))

    @classmethod
    def load(cls, file: Path, fingerprinter: Fingerprinter) -> Self | None:
        """Read what `save` wrote. None if the file is lost, or its secret: then no row would match, in silence."""
        try:
            with np.load(file) as stored:
                seal, texts, ids = (stored[name].view("<i8") for name in ("seal", "texts", "ids"))
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None
        for secret in (fingerprinter.secret, *fingerprinter.format_1_secrets):
            if np.array_equal(seal, _hashes(secret, [""])):
                return cls(secret, texts, ids)
        return None


def data_version(rows: pd.DataFrame) -> str:
    """A digest of the texts, labels and splits, whatever the order of the rows."""
    hashes = pd.util.hash_pandas_object(rows[["text", "label", "split"]], index=False, categorize=False)
    return blake2b(np.sort(hashes.to_numpy()).astype("<u8").tobytes(), digest_size=6).hexdigest()


def _hides(raw: str, cleaned: str) -> bool:
    return raw != cleaned and "[" in cleaned


def _hashes(secret: str, values: Iterable[str]) -> np.ndarray:
    key = blake2b(secret.encode()).digest()
    digests = (blake2b(value.encode(errors="replace"), key=key, digest_size=8).digest() for value in values)
    return np.frombuffer(b"".join(digests), "<i8")
