"""Work on a whole batch in Arrow, and call Python only once for each distinct word."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pyarrow as pa

_MAX_WORDS = 300_000
_MAX_WORD_LENGTH = 64


class Memo(dict[str, str]):
    """The results of a function by word. A hit is a plain dictionary look-up; a full cache starts again."""

    def __init__(self, function: Callable[[str], str]) -> None:
        self._function = function

    def __missing__(self, word: str) -> str:
        result = self._function(word)
        if len(self) >= _MAX_WORDS:
            self.clear()
        if len(word) <= _MAX_WORD_LENGTH:
            self[word] = result
        return result


def matches(texts: Sequence[str], pattern: str) -> list[bool]:
    """Whether each text holds this RE2 pattern."""
    import pyarrow.compute as pc

    return pc.match_substring_regex(_to_arrow(texts), pattern).to_pylist()


def rewrite(texts: Sequence[str], memo: Memo, only: str = ".") -> list[str]:
    """Replace each chunk between spaces, or each that holds the RE2 pattern `only`, and join them by single spaces."""
    import pyarrow as pa
    import pyarrow.compute as pc

    rows = pc.ascii_split_whitespace(_to_arrow(texts))
    chunks = rows.flatten().dictionary_encode()
    chosen = pc.match_substring_regex(chunks.dictionary, only)
    results = _to_arrow(list(map(memo.__getitem__, chunks.dictionary.filter(chosen).to_pylist())))
    distinct = pc.replace_with_mask(chunks.dictionary, chosen, results)
    nothing, space = _to_arrow(["", " "])
    # Each chunk brings its own space, so that one that is dropped leaves none behind.
    spaced = pc.if_else(pc.equal(distinct, nothing), nothing, pc.binary_join_element_wise(distinct, nothing, space))
    joined = pc.binary_join(pa.ListArray.from_arrays(rows.offsets, spaced.take(chunks.indices)), nothing)
    return pc.ascii_rtrim(joined, " ").to_pylist()


def rewrite_by_kind(texts: Sequence[str], kinds: Sequence[int], memos: Sequence[Memo]) -> list[str]:
    """Rewrite each text with the memo that its kind points to."""
    results = [
        iter(rewrite([text for text, kind in zip(texts, kinds, strict=True) if kind == wanted], memo))
        for wanted, memo in enumerate(memos)
    ]
    return [next(results[kind]) for kind in kinds]


def _to_arrow(texts: Sequence[str]) -> pa.Array:
    """Arrow refuses a lone surrogate. Written as an entity, it still shows that its row needs repair."""
    import pyarrow as pa

    return pa.array([text.encode("utf-8", "xmlcharrefreplace") for text in texts], pa.large_binary()).view(
        pa.large_string()
    )
