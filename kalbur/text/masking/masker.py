"""Gather the spans of every kind, and cover them until none is left."""

from collections.abc import Mapping, Sequence

from kalbur.text.masking.allowed import Allowed
from kalbur.text.masking.by_shape import IDENTIFIERS, find_by_shape
from kalbur.text.masking.by_word import find_by_word
from kalbur.text.masking.patterns import find_patterns
from kalbur.text.masking.spans import Span, cover
from kalbur.text.masking_rules import BUILT_IN, Masking

_MAX_PASSES = 32


def mask(text: str, masking: Masking = BUILT_IN) -> str:
    """Mask the personal data of one text."""
    return mask_all([text], masking, [0]).get(0, text)


def mask_identifiers(text: str) -> str:
    """Mask only identity, phone and card numbers, IBANs and e-mail addresses, as labels and headers need."""
    while spans := [span for find in IDENTIFIERS.values() for span in find(text)]:
        text = cover(text, spans)
    return text


def mask_all(texts: Sequence[str], masking: Masking, hinted: Sequence[int]) -> dict[int, str]:
    """The masked form of each text that has personal data, by its place.

    `hinted` has the place of every text that `SHAPE_HINT` matches; no mask gives a shape to another text. A mask can
    lay bare something else, so a text that changed is read again.
    """
    masked: dict[int, str] = {}
    places: Sequence[int] = range(len(texts))
    has_hint = set(hinted)
    passes = 0
    while texts:
        passes += 1
        changed = _mask_once(texts, masking, hinted, passes)
        places = [places[index] for index in changed]
        texts = list(changed.values())
        hinted = [index for index, place in enumerate(places) if place in has_hint]
        masked.update(zip(places, texts, strict=True))
    return masked


def _mask_once(texts: Sequence[str], masking: Masking, hinted: Sequence[int], passes: int) -> dict[int, str]:
    """Shapes go first, so that the words around them read the same as in a text that was masked before."""
    hide = _cover_all if passes > _MAX_PASSES else cover
    shapes = _shapes(texts, masking, hinted, again=passes > 1)
    changed = {place: hide(texts[place], spans) for place, spans in shapes.items()}
    texts = list(texts)
    for place, text in changed.items():
        texts[place] = text
    return changed | {place: hide(texts[place], spans) for place, spans in find_by_word(texts, masking.allow).items()}


def _shapes(texts: Sequence[str], masking: Masking, hinted: Sequence[int], *, again: bool) -> Mapping[int, list[Span]]:
    by_index = find_by_shape([texts[place] for place in hinted], again=again)
    spans = {hinted[index]: found for index, found in by_index.items()}
    if masking.patterns:
        for place, text in enumerate(texts):
            if found := find_patterns(text, masking.patterns):
                spans[place] = [*found, *spans.get(place, ())]
    if masking.allow:
        spans = {place: Allowed(texts[place], masking.allow).outside(found) for place, found in spans.items()}
    return {place: found for place, found in spans.items() if found}


def _cover_all(text: str, spans: list[Span]) -> str:
    """A pattern that matches next to its own mask would creep along a text, one match a pass."""
    return cover(text, [Span(0, len(text), spans[0].kind)])
