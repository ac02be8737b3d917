"""Opens Hugging Face networks and tokenizers. No code that a folder holds or names is ever run."""

import re
from typing import Any

import torch
from torch import nn
from transformers import AutoConfig, AutoModelForSequenceClassification, AutoTokenizer

from kalbur.models.neural.tokens import Tokens
from kalbur.text import lower

_CAPITALIZED = re.compile("[A-Z][a-z]")


def open_backbone(source: str, labels: list[str]) -> Any:
    """A pretrained encoder under a new head. A head that it already has was trained for other labels."""
    network, report = _open(source, labels, ignore_mismatched_sizes=True, output_loading_info=True)
    unloaded = {*report["missing_keys"], *(mismatch[0] for mismatch in report["mismatched_keys"])}
    prefix = f"{network.base_model_prefix}."
    if lost := sorted(name for name in unloaded if name.startswith(prefix) and "pooler" not in name):
        raise ValueError(f"its weights do not fit its config, so {lost[0]} would start from random values")
    encoder = set(network.base_model.modules())
    for name, module in network.named_modules():
        if isinstance(module, nn.Linear) and module not in encoder and f"{name}.weight" not in report["missing_keys"]:
            nn.init.normal_(module.weight, std=getattr(network.config, "initializer_range", 0.02))
            if module.bias is not None:
                nn.init.zeros_(module.bias)
    return network


def open_trained(folder: str, labels: list[str]) -> Any:
    return _open(folder, labels, use_safetensors=True, local_files_only=True)


def _open(source: str, labels: list[str], **options: bool) -> Any:
    config = AutoConfig.from_pretrained(source, trust_remote_code=False)
    config.id2label, config.label2id = dict(enumerate(labels)), {label: number for number, label in enumerate(labels)}
    config.problem_type = "single_label_classification"
    config._attn_implementation = None  # a config can name a kernel on the hub here, which would be fetched and run
    return AutoModelForSequenceClassification.from_pretrained(
        source, config=config, dtype=torch.float32, trust_remote_code=False, weights_only=True, **options
    )


class BackboneTokenizer(Tokens):
    """A backbone's own tokenizer, with Turkish lower-casing if it is uncased."""

    def __init__(self, source: str, max_tokens: int) -> None:
        self.pretrained: Any = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        if not hasattr(self.pretrained, "backend_tokenizer"):
            raise ValueError("its tokenizer has no form that the tokenizers library can run")
        super().__init__(self.pretrained.backend_tokenizer, max_tokens, self.pretrained.unk_token_id)
        if self.core.get_vocab_size() <= len(self.pretrained.all_special_ids):
            raise ValueError("it has no tokenizer files")
        self.uncased = self.core.encode("Ab").ids == self.core.encode("ab").ids or not self._has_capitals()

    def adapt(self, text: str) -> str:
        return lower(text) if self.uncased else text  # their own lower-casing gets İ and I wrong

    def _has_capitals(self) -> bool:
        """Some vocabularies were learned from lower-cased text, though their tokenizer leaves case alone."""
        size = self.core.get_vocab_size()
        sample = [self.core.id_to_token(number) or "" for number in range(0, size, 1 + size // 2000)]
        return sum(bool(_CAPITALIZED.search(token)) for token in sample) > 0.005 * len(sample)
