"""Tell whether a table cell is a person's name."""

import re

from kalbur.text.masking.lexicon import lexicon, traits
from kalbur.text.masking.name_words import PLACE
from kalbur.text.masking.plain import plain

_CELL = re.compile(r"(?:(?:dr|av|prof|doc|sn)\.? )*(?P<name>[a-z]+\**(?:\.? [a-z]+\**){0,3}?)\.?(?: (?:bey|hanim))?")
_PLACE = re.compile(PLACE)


def looks_like_name(value: str) -> bool:
    """Whether a whole table cell is a person's name: a first name, alone or with a surname, in any case."""
    cell = _CELL.fullmatch(" ".join(plain(value).replace(",", " ").replace("-", " ").split()))
    if not cell or cell["name"].startswith(lexicon().not_names) or _PLACE.search(cell[0]):
        return False
    opening, *rest = cell["name"].replace(".", "").split()
    first = traits(opening)
    others = [traits(word) for word in rest if len(word) > 1]
    if not others:
        return first.is_turkish or (first.is_first_name and not first.is_ambiguous)
    if first.is_first_name and not first.is_ambiguous and len(others) == 1:
        return True
    if not all(word.may_be_surname or word.is_turkish for word in others):
        return False
    is_surname_first = first.is_surname and others[0].is_turkish
    return first.is_turkish or first.is_sure_name or is_surname_first or (first.is_rare and others[-1].is_sure_surname)
