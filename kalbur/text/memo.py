"""A bounded cache, so that work is done once per distinct word."""

from collections.abc import Callable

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

    def rewrite(self, text: str) -> str:
        """The results for the words of a text, joined by single spaces."""
        return " ".join(filter(None, map(self.__getitem__, text.split())))
