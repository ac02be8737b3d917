"""What a task adds to the built-in masks, and what it exempts from them."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import regex

EDITION = 2  # of the built-in masks. Raise it when they change, and nights mask what is stored again

MASKS = ("TCKN", "TELEFON", "IBAN", "KART", "EPOSTA", "AD", "ADRES", "SIFRE", "CVV", "SKT", "NUMARA", "DOGUM", "PLAKA")
MASK_NAME = "[A-Z][A-Z0-9_]*"
MASK = re.compile(rf"\[{MASK_NAME}\]")


@dataclass(frozen=True)
class Masking:
    """A task's own `patterns`, each under the name of its mask, and the phrases to `allow`."""

    patterns: Mapping[str, str] = field(default_factory=dict)
    allow: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in self.patterns:
            _check_name(name)
        for name, pattern in self.patterns.items():
            _check_pattern(name, pattern, (*MASKS, *self.patterns))
        if isinstance(self.allow, str):
            raise ValueError(f"allow is one string, not a list of phrases. Write it as [{self.allow!r}].")
        for phrase in self.allow:
            if not any(map(str.isalnum, phrase)):
                raise ValueError(f"allow holds {phrase!r}, which has no letter or digit. Remove it, or write a phrase.")
        object.__setattr__(self, "allow", tuple(self.allow))

    def __hash__(self) -> int:
        return hash((frozenset(self.patterns.items()), self.allow))


def _check_name(name: str) -> None:
    if not re.fullmatch(MASK_NAME, name):
        raise ValueError(
            f"{name!r} cannot name a mask, since masks are upper-case ASCII. "
            "Begin with a letter, and use only A to Z, digits and _, as in POLICE_NO."
        )


def _check_pattern(name: str, pattern: str, masks: tuple[str, ...]) -> None:
    try:
        compiled = regex.compile(pattern)
    except regex.error as error:
        raise ValueError(
            f"The pattern {name} is not a regular expression: {error}. "
            "Put a backslash before a mark that stands for itself, and write the pattern in single quotes in TOML."
        ) from error
    if any(not found[0] for text in ("", "a A 1.") for found in compiled.finditer(text)):
        raise ValueError(
            f"The pattern {name} matches the empty string. Make it need a character, such as with + in place of *."
        )
    for mask in masks:
        if compiled.search(f"[{mask}]"):
            raise ValueError(
                f"The pattern {name} matches the mask [{mask}], so it would mask masked text again. "
                "Make it narrower, such as with a digit or a fixed prefix, or give its mask another name."
            )


BUILT_IN = Masking()
