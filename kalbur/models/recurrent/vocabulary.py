"""Subwords learned from the user's text. Turkish has too many word forms for a vocabulary of whole words."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

from tokenizers import Tokenizer, models, pre_tokenizers, processors, trainers

from kalbur.models.neural.tokens import Tokens

UNKNOWN, START = 0, 1
_MARKS = ["<unk>", "<s>"]


class Vocabulary(Tokens):
    """Every row begins with START, so none is empty."""

    @classmethod
    def learn(cls, texts: Sequence[str], size: int, max_tokens: int) -> Self:
        core = Tokenizer(models.BPE(unk_token=_MARKS[UNKNOWN], fuse_unk=True))
        core.pre_tokenizer = pre_tokenizers.Sequence([pre_tokenizers.BertPreTokenizer(), pre_tokenizers.Metaspace()])
        core.post_processor = processors.TemplateProcessing(
            f"{_MARKS[START]} $A", special_tokens=[(_MARKS[START], START)]
        )
        trainer = trainers.BpeTrainer(vocab_size=size, min_frequency=2, special_tokens=_MARKS, show_progress=False)
        core.train_from_iterator(cls.heads(texts, max_tokens), trainer)
        return cls(core, max_tokens, UNKNOWN)

    @classmethod
    def load(cls, file: Path, max_tokens: int) -> Self:
        return cls(Tokenizer.from_file(str(file)), max_tokens, UNKNOWN)

    def save(self, file: Path) -> None:
        self.core.save(str(file), pretty=False)

    def __len__(self) -> int:
        return int(self.core.get_vocab_size())
