"""Opens a backbone's tokenizer in a form that keeps Turkish letters.

transformers 5 builds most tokenizers anew from their vocabulary and their class's defaults. BERT's default is to
lower-case and strip accents, after which a Turkish vocabulary's words can no longer be reached.
"""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from tokenizers import Tokenizer, models
from transformers import AutoTokenizer, PreTrainedTokenizerFast
from transformers.utils import cached_file

from kalbur.errors import InputError
from kalbur.models.transformer.tokenizer import has_capitals
from kalbur.text.casing import fold

WORDS = {"ç": "çok", "ğ": "değil", "ı": "ışık", "ö": "öyle", "ş": "şey", "ü": "üzüm"}
ACCENTED = "çğöşü"  # ı has no accent to strip
OWN_WORDS = 20  # of the vocabulary, that each letter is tried in


def open_tokenizer(source: str) -> Any:
    """Open the first form of the backbone's tokenizer that loses no Turkish letter."""
    rebuilt = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if not hasattr(rebuilt, "backend_tokenizer"):
        raise ValueError("its tokenizer has no form that the tokenizers library can run")
    if rebuilt.backend_tokenizer.get_vocab_size() <= len(rebuilt.all_special_ids):
        raise ValueError("it has no tokenizer files")
    for tokenizer in _forms(source, rebuilt):
        if not (lost := lost_letters(tokenizer)):
            return tokenizer
    raise InputError(
        f"The tokenizer of '{source}' loses the Turkish letters {', '.join(lost)}. Choose a Turkish or multilingual "
        "backbone, or give a folder that holds this one with the tokenizer.json that it was trained with."
    )


def lost_letters(tokenizer: Any) -> list[str]:
    """List the Turkish letters that are dropped, become the unknown token, or lose an accent that the vocabulary has.

    A backbone that was pretrained without accents has a vocabulary without them, and loses nothing by stripping.
    """
    core: Tokenizer = tokenizer.backend_tokenizer
    vocabulary = sorted(core.get_vocab())
    own = {letter: list(islice(_words_with(letter, vocabulary), OWN_WORDS)) for letter in WORDS}
    needs_accents = all(own[letter] for letter in ACCENTED)

    def keeps(letter: str, word: str) -> bool:
        tokens = _tokens(core, word)
        if not tokens or tokenizer.unk_token_id in tokens or tokens == _tokens(core, word.replace(letter, "")):
            return False
        return not needs_accents or tokens != _tokens(core, word.replace(letter, fold(letter)))

    whole_words = isinstance(core.model, models.WordLevel)  # it can write only the words that it has
    return [
        letter
        for letter, word in WORDS.items()
        if (own[letter] or not whole_words) and not any(keeps(letter, each) for each in [letter, word, *own[letter]])
    ]


def _forms(source: str, rebuilt: Any) -> Iterator[Any]:
    """Yield the tokenizer of its own file if rebuilding changed it, the rebuilt one, and that without stripping."""
    if file := cached_file(source, "tokenizer.json", _raise_exceptions_for_missing_entries=False):
        own = Tokenizer.from_file(file)
        sample = " ".join(WORDS.values())
        if _tokens(own, sample) != _tokens(rebuilt.backend_tokenizer, sample):
            marks = {
                role: mark for role, mark in rebuilt.special_tokens_map.items() if own.token_to_id(mark) is not None
            }
            yield PreTrainedTokenizerFast(tokenizer_object=own, **marks)
    yield rebuilt
    uncased = not has_capitals(rebuilt.backend_tokenizer)
    yield AutoTokenizer.from_pretrained(source, trust_remote_code=False, strip_accents=False, do_lower_case=uncased)


def _words_with(letter: str, vocabulary: list[str]) -> Iterator[str]:
    words = (token.lstrip("#▁") for token in vocabulary if letter in token)
    return (word for word in words if len(word) > 1)


def _tokens(core: Tokenizer, text: str) -> list[int]:
    """Tokenize with no marks, and without the padding that a tokenizer's file may ask for."""
    try:
        encoding = core.encode(text, add_special_tokens=False)
    except Exception:  # the library raises no narrower kind, as for a vocabulary without its unknown token
        return []
    return [token for token, real in zip(encoding.ids, encoding.attention_mask, strict=True) if real]
