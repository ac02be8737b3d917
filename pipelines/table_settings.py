"""The settings that a classified table's rows were written with. They are stored as the table's properties."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Self
from urllib.parse import quote, unquote

from kalbur.text import Masking
from kalbur.text.masking_rules import EDITION
from pipelines.warehouse import Warehouse

UNSETTLED = "unsettled"  # as `masking`: rows are being rewritten, and the next night must do it again


@dataclass(frozen=True)
class TableSettings:
    id: str = ""
    updated_at: str = ""
    masking: str | None = None  # a `masking_digest`; None in format 1
    kept: Mapping[str, str] = field(default_factory=dict)  # how each kept column is masked
    # The types that a kept column had before it was widened. Its values are still hashed as those, so no id changes.
    hashed_as: Mapping[str, list[str]] = field(default_factory=dict)

    @classmethod
    def read(cls, warehouse: Warehouse, table: str) -> Self | None:
        """Read the table's settings; None if there is no such table."""
        if not warehouse.has(table):
            return None
        stored = {name: unquote(value) for name, value in warehouse.properties(table).items()}
        return cls(
            id=stored.get("kalbur.id", ""),
            updated_at=stored.get("kalbur.updated_at", ""),
            masking=stored.get("kalbur.masking"),
            kept=json.loads(stored.get("kalbur.kept", "{}")),
            hashed_as=json.loads(stored.get("kalbur.hashed_as", "{}")),
        )

    @property
    def properties(self) -> dict[str, str]:
        """The values are percent-encoded, so they hold no quote."""
        values = {
            "kalbur.id": self.id,
            "kalbur.updated_at": self.updated_at,
            "kalbur.masking": self.masking,
            "kalbur.kept": json.dumps(self.kept, sort_keys=True),
            "kalbur.hashed_as": json.dumps(self.hashed_as, sort_keys=True),
        }
        return {name: quote(value) for name, value in values.items() if value is not None}


def masking_digest(masking: Masking) -> str:
    """Name a masking in a way that shows when it changes, and does not show the names that it allows."""
    described = json.dumps([dict(masking.patterns), sorted(masking.allow)], sort_keys=True)
    return f"{EDITION}-{sha256(described.encode()).hexdigest()[:12]}"
