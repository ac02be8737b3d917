"""What a task adds to the built-in masks, and what it exempts from them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

EDITION = 2  # of the built-in masks. Raise it when they change, and nights mask what is stored again


@dataclass(frozen=True)
class Masking:
    """A task's own `patterns`, each under the name of its mask, and the phrases to `allow`."""

    patterns: Mapping[str, str] = field(default_factory=dict)
    allow: tuple[str, ...] = ()

    def __hash__(self) -> int:
        return hash((frozenset(self.patterns.items()), self.allow))


BUILT_IN = Masking()
