"""simplemma's Turkish dictionary of word forms, loaded on first use."""

from array import array
from collections.abc import Mapping
from functools import cache
from itertools import islice

from kalbur.text.casing import fold_composed

_BLOCK = 4096
_BUCKETS = 2**20


@cache
def lemmas_by_form() -> Mapping[str, str]:
    """The lemma of every known form."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("tr")


@cache
def edition() -> str:
    """The package and version that the dictionary comes from."""
    from importlib.metadata import version

    return f"simplemma {version('simplemma')}"


def is_word(word: str) -> bool:
    """Whether the dictionary has this lower-case form."""
    return lemmas_by_form().get(word) is not None


def spellings(folded: str) -> list[str]:
    """The known forms that fold to this one, in no set order."""
    return _index().find(folded)


class _FoldedIndex:
    """Forms by the hash of their folded spelling. Flat arrays take a fraction of the memory of a dict."""

    def __init__(self) -> None:
        import numpy as np

        forms, hashes, sizes, blocks = iter(lemmas_by_form()), array("q"), array("q", [0]), []
        while block := list(islice(forms, _BLOCK)):
            hashes.extend(map(hash, fold_composed("\n".join(block)).split("\n")))
            sizes.extend(map(len, block))
            blocks.append("".join(block))
        buckets = np.asarray(hashes) % _BUCKETS
        self._text = "".join(blocks)
        self._hashes = hashes
        self._starts = np.cumsum(sizes).data
        self._by_bucket = np.argsort(buckets).data
        self._bucket_starts = np.cumsum(np.bincount(buckets + 1, minlength=_BUCKETS + 1)).data

    def find(self, folded: str) -> list[str]:
        key = hash(folded)
        bucket = key % _BUCKETS
        return [
            self._text[self._starts[form] : self._starts[form + 1]]
            for form in self._by_bucket[self._bucket_starts[bucket] : self._bucket_starts[bucket + 1]]
            if self._hashes[form] == key
        ]


_index = cache(_FoldedIndex)
