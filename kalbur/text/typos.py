"""What a misspelt word may have been. All of it works on folded, lower-case words."""

import re
from collections.abc import Iterator

from kalbur.text.word_lists import read_list

CHAT_SPELLINGS = dict(pair.replace("+", " ").split("=") for pair in read_list("chat_spellings.txt").split())

_OFTEN_STRETCHED = frozenset(("cok", "hic", "yok", "iyi", "kotu", "guzel", "super", "harika", "berbat"))
_VOWELS = "aeiou"
_DOUBLE = re.compile(r"(.)\1")
# Endings as they are spoken, and the ways in which each is written.
_SPOKEN_ENDINGS = {
    "yom": ("yorum",), "yon": ("yorsun",), "yoz": ("yoruz",), "yonuz": ("yorsunuz",), "yo": ("yor",),
    "yosun": ("yorsun",), "yosunuz": ("yorsunuz",), "yolar": ("yorlar",), "yodu": ("yordu",), "yodum": ("yordum",),
    "yosa": ("yorsa",), "yomus": ("yormus",), "yorm": ("yorum",), "dm": ("dim", "dum"), "tm": ("tim", "tum"),
    "micam": ("mayacagim",), "micem": ("meyecegim",), "micak": ("mayacak",), "micek": ("meyecek",),
    "miycam": ("mayacagim",), "miycem": ("meyecegim",), "mucam": ("mayacagim",), "mucak": ("mayacak",),
    "icam": ("acagim",), "icem": ("ecegim",), "ucam": ("acagim",), "ucem": ("ecegim",),
    "icak": ("acak",), "icek": ("ecek",), "ucak": ("acak",), "icaz": ("acagiz",), "icez": ("ecegiz",),
    "cam": ("acagim", "yacagim", "cagim"), "cem": ("ecegim", "yecegim", "cegim"), "cak": ("acak",), "cek": ("ecek",),
}  # fmt: skip
_ENDINGS = tuple(_SPOKEN_ENDINGS)
_SPOKEN = re.compile(rf"(..+?)({'|'.join(_SPOKEN_ENDINGS)})")


def written_forms(word: str) -> Iterator[str]:
    """Readings so likely that the dictionary's word for them is enough: gelmiyo, alcam, güzell."""
    if word.endswith(_ENDINGS) and (spoken := _SPOKEN.fullmatch(word)):
        yield from (spoken[1] + ending for ending in _SPOKEN_ENDINGS[spoken[2]])
    single, doubles = _DOUBLE.subn(r"\1", word)
    if doubles and len(word) > 4 and word[-1] == word[-2]:  # shorter ones are mostly English: full, call
        yield word[:-1]
    if doubles > 1 or (doubles and single in _OFTEN_STRETCHED):
        yield single


def skeleton(word: str) -> str:
    """What no slip can change: the first letter and the set of consonants."""
    return word[:1] + "".join(sorted(set(word).difference(_VOWELS)))


def slips(word: str) -> Iterator[str]:
    """Readings one slip away: a lost vowel, a lost or extra double, two letters swapped.

    None of them drops a consonant that stands alone, so beğenmdim can never become beğendim.
    """
    for at in range(1, len(word)):
        head, tail = word[:at], word[at:]
        if head[-1] not in _VOWELS and tail[0] not in _VOWELS:
            yield from (head + vowel + tail for vowel in _VOWELS)
        yield head + tail[1:] if head[-1] == tail[0] else head + head[-1] + tail
        yield head + tail[1:2] + tail[0] + tail[2:]
