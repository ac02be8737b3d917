"""The `transformer` model: any Hugging Face encoder with a classification head."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

import torch

from kalbur.hub import loading, silence_transformers
from kalbur.models.estimator import Estimator, Examples, Scores
from kalbur.models.neural.device import describe, device_of, find_gpu, scoring_dtype
from kalbur.models.neural.objective import Encoded
from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer.backbone import BackboneTokenizer, open_backbone, open_trained
from kalbur.models.transformer.finetune import fine_tune
from kalbur.models.transformer.packed import first_position
from kalbur.models.transformer.scoring import scorer_for

silence_transformers()


class Transformer(Estimator):
    settings: TransformerSettings
    network: Any

    def fit(self, train: Examples, validation: Examples) -> Self:
        torch.manual_seed(self.settings.seed)
        with loading(self.settings.backbone):
            self.network = open_backbone(self.settings.backbone, self.labels)
            self._open_tokenizer(self.settings.backbone)
            if self.tokenizer.core.get_vocab_size() > self.network.get_input_embeddings().num_embeddings:
                raise ValueError("its tokenizer has more tokens than the network has embeddings")
        self.network.to(device_of(find_gpu()))
        encode = self.tokenizer.encode
        fine_tune(self.network, self.settings, Encoded.of(train, encode), Encoded.of(validation, encode))
        self.weights = {name: weight.to("cpu", copy=True) for name, weight in self.network.state_dict().items()}
        return self._ready(self.network.device)

    def scores(self, texts: Sequence[str]) -> Scores:
        rows = self.tokenizer.encode(texts)
        return Scores(self.scorer(rows), self.tokenizer.known(rows))

    def save(self, folder: Path) -> None:
        """An ordinary Hugging Face folder, in fp32, so that each device can round it to its own precision."""
        self.network.save_pretrained(folder, state_dict=dict(self.weights))
        self.network.config.dtype = torch.float32
        self.network.config.save_pretrained(folder)
        self.tokenizer.pretrained.save_pretrained(folder)

    def load(self, folder: Path, gpu: int | None) -> Self:
        self.network = open_trained(str(folder), self.labels)
        self._open_tokenizer(str(folder))
        self.weights = self.network.state_dict()  # mapped from the file, so they take no memory of their own
        return self._ready(device_of(gpu))

    def _open_tokenizer(self, source: str) -> None:
        positions = getattr(self.network.config, "max_position_embeddings", None) or self.settings.max_tokens
        self.tokenizer = BackboneTokenizer(
            source, min(self.settings.max_tokens, positions - first_position(self.network))
        )

    def _ready(self, device: torch.device) -> Self:
        dtype = scoring_dtype(device)
        self.scorer = scorer_for(self.network.to(device, dtype).eval())
        self.device = describe(device, dtype)
        return self
