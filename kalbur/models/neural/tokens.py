"""From text to rows of token numbers."""

from collections.abc import Callable, Sequence

import numpy as np
from tokenizers import Tokenizer

Rows = list[list[int]]
ScoreRows = Callable[[Rows], np.ndarray]  # gives rows x classes of logits

CHARACTERS_PER_TOKEN = 20  # far above any real text: what lies beyond would be tokenized only to be cut off


class Tokens:
    """A tokenizer with a length limit and no padding."""

    def __init__(self, core: Tokenizer, max_tokens: int, unknown: int | None) -> None:
        self.core, self.max_tokens = core, max_tokens
        core.enable_truncation(max_tokens)
        core.no_padding()
        core.encode_special_tokens = True  # "[SEP]" or "<pad>" in a customer's text is text
        self.empty_tokens = {unknown, core.token_to_id("▁"), *core.encode("").ids} - {None}

    @staticmethod
    def heads(texts: Sequence[str], max_tokens: int) -> list[str]:
        return [text[: max_tokens * CHARACTERS_PER_TOKEN] for text in texts]

    def encode(self, texts: Sequence[str]) -> Rows:
        heads = [self.adapt(head) for head in self.heads(texts, self.max_tokens)]
        return [encoding.ids or [0] for encoding in self.core.encode_batch_fast(heads)]

    def adapt(self, text: str) -> str:
        """The text as the vocabulary expects it."""
        return text

    def known(self, rows: Rows) -> np.ndarray:
        """Whether each row holds anything but marks and unknown tokens."""
        return np.array([not self.empty_tokens.issuperset(row) for row in rows], bool)
