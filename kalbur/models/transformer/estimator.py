"""The `transformer` model: any Hugging Face encoder with a classification head."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from tokenizers import Tokenizer
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from kalbur.hub import loading, silence_transformers
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer.device import describe, device_of, find_gpu, scoring_dtype
from kalbur.models.transformer.finetune import FineTuner
from kalbur.models.transformer.packed import first_position
from kalbur.models.transformer.scoring import Scorer
from kalbur.text import lower

CHARACTERS_PER_TOKEN = 20  # far above any real text: what lies beyond would be tokenized only to be cut off

silence_transformers()


class Transformer(Estimator):
    settings: TransformerSettings

    def fit(self, train: Examples, validation: Examples) -> Self:
        torch.manual_seed(self.settings.seed)
        with loading(self.settings.backbone):
            self._open(self.settings.backbone, ignore_mismatched_sizes=True)
        self.network.to(device_of(find_gpu()))
        tuner = FineTuner(self.network, self.settings, len(train.texts))
        tuner.run((self._encode(train.texts), train.classes), (self._encode(validation.texts), validation.classes))
        self.weights = {name: weight.to("cpu", copy=True) for name, weight in self.network.state_dict().items()}
        return self._ready(self.network.device)

    def scores(self, texts: Sequence[str]) -> Scores:
        rows = self._encode(texts)
        known = np.array([not self.empty_tokens.issuperset(row) for row in rows], bool)
        return Scores(self.scorer(rows), known)

    def save(self, folder: Path) -> None:
        """An ordinary Hugging Face folder, in fp32, so that each device can round it to its own precision."""
        self.network.save_pretrained(folder, state_dict=dict(self.weights))
        self.network.config.dtype = torch.float32
        self.network.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def load(self, folder: Path, gpu: int | None) -> Self:
        self._open(str(folder), use_safetensors=True, local_files_only=True)
        self.weights = self.network.state_dict()  # mapped from the file, so they take no memory of their own
        return self._ready(device_of(gpu))

    def _open(self, source: str, **options: bool) -> None:
        self.network: Any = AutoModelForSequenceClassification.from_pretrained(
            source, num_labels=self.classes, dtype=torch.float32, trust_remote_code=False, **options
        )
        self.tokenizer: Any = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        positions = getattr(self.network.config, "max_position_embeddings", None) or self.settings.max_tokens
        self.max_tokens = min(self.settings.max_tokens, positions - first_position(self.network))
        self.encoder: Tokenizer = self.tokenizer.backend_tokenizer
        self.encoder.enable_truncation(self.max_tokens)
        self.encoder.no_padding()
        self.encoder.encode_special_tokens = True  # "[SEP]" or "<pad>" in a customer's text is text
        self.uncased = self.encoder.encode("Ab").ids == self.encoder.encode("ab").ids
        marks = {self.tokenizer.unk_token_id, self.encoder.token_to_id("▁"), *self.encoder.encode("").ids}
        self.empty_tokens = marks - {None}

    def _ready(self, device: torch.device) -> Self:
        dtype = scoring_dtype(device)
        self.scorer = Scorer(self.network.to(device, dtype).eval())
        self.device = describe(device, dtype)
        return self

    def _encode(self, texts: Sequence[str]) -> list[list[int]]:
        heads = [text[: self.max_tokens * CHARACTERS_PER_TOKEN] for text in texts]
        if self.uncased:  # their own lower-casing gets İ and I wrong
            heads = [lower(head) for head in heads]
        return [encoding.ids or [0] for encoding in self.encoder.encode_batch_fast(heads)]
