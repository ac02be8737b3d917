"""A backbone's tokenizer, run by the tokenizers library alone."""

import json
import re
from collections.abc import Mapping

from tokenizers import Tokenizer

from kalbur.models.neural.tokens import Tokens
from kalbur.text import lower

_CAPITALIZED = re.compile("[A-Z][a-z]")


class BackboneTokenizer(Tokens):
    """Made from the files that Hugging Face saves. It lower-cases by Turkish rules if the backbone is uncased."""

    def __init__(self, files: Mapping[str, bytes], max_tokens: int) -> None:
        core = Tokenizer.from_buffer(files["tokenizer.json"])
        unknown = json.loads(files["tokenizer_config.json"]).get("unk_token")
        super().__init__(core, max_tokens, core.token_to_id(unknown) if unknown else None)
        self.uncased = core.encode("Ab").ids == core.encode("ab").ids or not has_capitals(core)

    def adapt(self, text: str) -> str:
        return lower(text) if self.uncased else text  # their own lower-casing gets İ and I wrong


def has_capitals(core: Tokenizer) -> bool:
    """Tell whether the vocabulary is cased. Some are not, though their tokenizer leaves case alone."""
    size = core.get_vocab_size()
    sample = [core.id_to_token(number) or "" for number in range(0, size, 1 + size // 2000)]
    return sum(bool(_CAPITALIZED.search(token)) for token in sample) > 0.005 * len(sample)
