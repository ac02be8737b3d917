"""The `lstm` model: an LSTM classifier that starts from random weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import torch
from safetensors.torch import load_file, save_file

from kalbur.models.estimator import Examples
from kalbur.models.neural.checkpoints import Checkpoints
from kalbur.models.neural.device import describe, device_of, find_gpu
from kalbur.models.neural.estimator import NeuralEstimator
from kalbur.models.neural.loop import Trainer
from kalbur.models.neural.objective import Classification, Encoded
from kalbur.models.neural.tokens import Rows
from kalbur.models.recurrent.network import Encoder, RecurrentClassifier
from kalbur.models.recurrent.vocabulary import Vocabulary
from kalbur.models.settings.neural import RecurrentSettings

VOCABULARY, WEIGHTS = "vocabulary.json", "weights.safetensors"


class Lstm(NeuralEstimator):
    settings: RecurrentSettings
    tokenizer: Vocabulary

    def fit(self, train: Examples, validation: Examples) -> Self:
        settings = self.settings
        torch.manual_seed(settings.seed)
        self.tokenizer = Vocabulary.learn([*train.texts, *train.unlabelled], settings.vocabulary, settings.max_tokens)
        encoder = Encoder(len(self.tokenizer), settings).to(device_of(find_gpu()))
        seen, held_back = Encoded.of(train, self.tokenizer.encode), Encoded.of(validation, self.tokenizer.encode)
        with Checkpoints(settings.checkpoints) as checkpoints:
            self._pretrain(encoder, seen.rows, held_back.rows, train.unlabelled, checkpoints)
            self.network = RecurrentClassifier(encoder, self.classes)
            objective = Classification(seen, held_back, self.network, self.network.score)
            Trainer(self.network, self.network.levels(), objective, settings).run(checkpoints)
        return self._place(find_gpu())

    def save(self, folder: Path) -> None:
        self.tokenizer.save(folder / VOCABULARY)
        weights = self.network.state_dict()  # copied, because on a GPU a layer's weights share one buffer
        save_file({name: weight.to("cpu", copy=True) for name, weight in weights.items()}, folder / WEIGHTS)

    def _read(self, folder: Path) -> None:
        self.tokenizer = Vocabulary.load(folder / VOCABULARY, self.settings.max_tokens)
        self.network = RecurrentClassifier(Encoder(len(self.tokenizer), self.settings), self.classes).eval()
        self.network.load_state_dict(load_file(folder / WEIGHTS))

    def _place(self, gpu: int | None) -> Self:
        device = device_of(gpu)
        self.scorer = self.network.to(device).score
        self.fp32_scorer = self.scorer
        self.device = describe(device, torch.float32)
        return self

    def _pretrain(
        self, encoder: Encoder, train: Rows, validation: Rows, unlabelled: Sequence[str], checkpoints: Checkpoints
    ) -> None:
        """What the encoder learns before it sees a label. Here, nothing."""
