"""The kinds that their characters give away. Python reads only the pieces of text that an RE2 hint picks."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import compress

from kalbur.text.batches import matches, to_arrow
from kalbur.text.masking.cues import REACH
from kalbur.text.masking.emails import EMAIL_HINT, find_emails
from kalbur.text.masking.numbers import NUMBER_HINT, find_numbers
from kalbur.text.masking.plates import PLATE_HINT, find_plates
from kalbur.text.masking.spans import Span
from kalbur.text.masking.starred import STARRED_HINT, find_starred

IDENTIFIERS: dict[str, Callable[[str], Iterable[Span]]] = {
    EMAIL_HINT: find_emails,
    NUMBER_HINT: find_numbers,
    STARRED_HINT: find_starred,
}
SHAPES = IDENTIFIERS | {PLATE_HINT: find_plates}
SHAPE_HINT = "|".join(SHAPES)

_FEW_PIECES = 8
_PIECE_LENGTH = 500
# No e-mail address holds a space between two long words, and the words around a number count only within reach of it.
_CUT = re.compile(rf" (?<=[a-zçğıöşü]{{6}} )(?=[a-zçğıöşü]{{6}})(?<=\D{{{REACH}}})(?=\D{{{REACH}}})")


def find_by_shape(texts: Sequence[str], *, again: bool) -> dict[int, list[Span]]:
    """The spans in each text that has any. In texts that are read again, only a piece with a mask can be new."""
    pieces = [(place, start, piece) for place, text in enumerate(texts) for start, piece in pieces_of(text)]
    has_long_texts = len(pieces) > 2 * len(texts)
    if again:
        pieces = [(place, start, piece) for place, start, piece in pieces if "[" in piece]
    if has_long_texts and len(pieces) > _FEW_PIECES:  # most of their pieces hold no hint at all
        pieces = list(compress(pieces, matches([piece for _, _, piece in pieces], SHAPE_HINT).tolist()))
    spans = defaultdict(list)
    for find, indexes in _hinted([piece for _, _, piece in pieces]):
        for index in indexes:
            place, offset, piece = pieces[index]
            for start, end, kind in find(piece):
                spans[place].append(Span(offset + start, offset + end, kind))
    return spans


def _hinted(pieces: list[str]) -> Iterator[tuple[Callable[[str], Iterable[Span]], Sequence[int]]]:
    """Each finder, with the pieces that it must read. For a few, that is quicker than to compile its hint."""
    if len(pieces) <= _FEW_PIECES:
        return ((find, range(len(pieces))) for find in SHAPES.values())
    array = to_arrow(pieces)
    return ((find, matches(array, hint).nonzero()[0].tolist()) for hint, find in SHAPES.items())


def pieces_of(text: str) -> Iterator[tuple[int, str]]:
    """A text, cut where the finders give the same for the pieces as for the whole. Each piece comes with its start."""
    start = 0
    while cut := _CUT.search(text, start + _PIECE_LENGTH):
        yield start, text[start : cut.end()]
        start = cut.end()
    yield start, text[start:]
