"""Opens Hugging Face networks and tokenizers. No code that a folder holds or names is ever run."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from torch import Tensor, nn
from transformers import MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING, AutoConfig, AutoModelForSequenceClassification

from kalbur.hub import built_in, silence_transformers
from kalbur.models.transformer.stored import files_of
from kalbur.models.transformer.turkish import open_tokenizer

silence_transformers()


def open_backbone(source: str, labels: list[str]) -> Any:
    """A pretrained encoder under a new head. A head that it already has was trained for other labels."""
    config = built_in(AutoConfig.from_pretrained(source, trust_remote_code=False))
    config.id2label, config.label2id = dict(enumerate(labels)), {label: number for number, label in enumerate(labels)}
    config.problem_type = "single_label_classification"
    network, report = AutoModelForSequenceClassification.from_pretrained(
        source,
        config=config,
        dtype=torch.float32,
        trust_remote_code=False,
        weights_only=True,
        ignore_mismatched_sizes=True,
        output_loading_info=True,
    )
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


def open_trained(keys: Mapping[str, Any], weights: Mapping[str, Tensor]) -> Any:
    config = built_in(AutoConfig.for_model(**keys))
    kind = MODEL_FOR_SEQUENCE_CLASSIFICATION_MAPPING[type(config)]
    return kind.from_pretrained(None, config=config, state_dict=dict(weights), dtype=torch.float32)


def tokenizer_files(source: str, embeddings: int) -> dict[str, bytes]:
    """The backbone's tokenizer as Hugging Face saves it, whatever form it came in."""
    tokenizer = open_tokenizer(source)
    if tokenizer.backend_tokenizer.get_vocab_size() > embeddings:
        raise ValueError("its tokenizer has more tokens than the network has embeddings")
    with TemporaryDirectory() as scratch:
        tokenizer.save_pretrained(scratch)
        return files_of(Path(scratch))


def longest_row(network: Any, wanted: int) -> int:
    """No more tokens than there are positions. RoBERTa and its relatives count those from after the padding index."""
    if not (positions := getattr(network.config, "max_position_embeddings", None)) or positions < 0:
        return wanted
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return int(min(wanted, positions - (0 if padding is None else padding + 1)))
