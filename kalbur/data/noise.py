"""The ways in which people mistype Turkish, for augmentation and for measuring robustness."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from random import Random

from kalbur.data.words import WORD, capitals, in_case_of
from kalbur.text import fold, lower

_KEYBOARD = ["qwertyuıopğü", "asdfghjklşi", "zxcvbnmöç"]  # Turkish Q; each row starts half a key to the right
_TOUCHING = [(0, -1), (0, 1), (-1, 0), (-1, 1), (1, -1), (1, 0)]
_KEYS = {(row, column): key for row, keys in enumerate(_KEYBOARD) for column, key in enumerate(keys)}
NEIGHBOURS = {
    key: "".join(_KEYS.get((row + down, column + right), "") for down, right in _TOUCHING)
    for (row, column), key in _KEYS.items()
}


def nfd(text: str) -> str:
    """With marks apart from their letters, as some macOS programs write them."""
    return unicodedata.normalize("NFD", text)


def typos(text: str, random: Random, rate: float = 0.15) -> str:
    """With one slip of the finger in about `rate` of the words."""

    def mistype(match: re.Match[str]) -> str:
        word = match[0]
        return in_case_of(word, _slip(lower(word), random)) if random.random() < rate else word

    return WORD.sub(mistype, text)


NOISES: dict[str, Callable[[str, Random], str]] = {
    "typos": typos,
    "capitals": lambda text, _: capitals(text),
    "without_turkish_letters": lambda text, _: fold(text),
    "nfd": lambda text, _: nfd(text),
}


def add_noise(texts: Sequence[str], name: str, seed: int = 0) -> list[str]:
    """Apply one of `NOISES` to every text."""
    random = Random(seed)
    return [NOISES[name](text, random) for text in texts]


def _slip(word: str, random: Random) -> str:
    """Hit a neighbouring key, miss a key, hit it twice, or swap two. The first letter is seldom wrong, so it stays."""
    place = random.randrange(1, len(word))
    before, key, after = word[:place], word[place], word[place + 1 :]
    slips = [random.choice(NEIGHBOURS.get(key, key)) + after, after, key + key + after]
    if after:
        slips.append(after[0] + key + after[1:])
    return before + random.choice(slips)
