"""The LSTM encoder and the classifier on top of it.

Rows are padded at the end and read left to right, so padding never reaches a real token's state.
"""

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import dropout

from kalbur.models.neural.batching import Scorer, padded
from kalbur.models.neural.loop import Levels
from kalbur.models.neural.tokens import Rows
from kalbur.models.settings.neural import RecurrentSettings

BATCH_TOKENS = {"cpu": 4096, "cuda": 65536}


class Encoder(nn.Module):
    def __init__(self, vocabulary: int, settings: RecurrentSettings) -> None:
        super().__init__()
        self.settings = settings
        self.embedding = nn.Embedding(vocabulary, settings.embedding_size)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)
        widths = [settings.embedding_size] + [settings.units] * (settings.layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(width, settings.units, batch_first=True) for width in widths)

    @property
    def device(self) -> torch.device:
        return self.embedding.weight.device

    def forward(self, tokens: Tensor, token_dropout: float, spatial_dropout: float) -> Tensor:
        """The top layer's state at each token."""
        hidden = self._drop(self.embedding(tokens), token_dropout, along=2)
        # Rounding builds up along a row, and oneDNN has no half-precision LSTM on many CPUs.
        with torch.autocast(self.device.type, enabled=False):
            for layer in self.layers:
                hidden = layer(self._drop(hidden, spatial_dropout, along=1))[0]
        return hidden

    def levels(self) -> Levels:
        return [list(part.parameters()) for part in [*reversed(self.layers), self.embedding]]

    def _drop(self, hidden: Tensor, share: float, along: int) -> Tensor:
        """Dropout with one mask for a whole axis: whole tokens, or the same features at every token."""
        if not (self.training and share):
            return hidden
        return hidden * dropout(torch.ones_like(hidden.narrow(along, 0, 1)), share)


class RecurrentClassifier(nn.Module):
    def __init__(self, encoder: Encoder, classes: int) -> None:
        super().__init__()
        self.encoder, self.settings = encoder, encoder.settings
        width = self.settings.units * (3 if self.settings.pooling == "concat" else 1)
        self.head = nn.Linear(width, classes).to(encoder.device)

    def forward(self, rows: Rows) -> Tensor:
        tokens, real = padded(rows, self.encoder.device)
        states = self.encoder(tokens, self.settings.token_dropout, self.settings.spatial_dropout)
        logits: Tensor = self.head(dropout(self._pool(states, real), self.settings.head_dropout, self.training))
        return logits

    def score(self, rows: Rows) -> np.ndarray:
        return Scorer(self._forward_in_fp32, self.head.out_features, BATCH_TOKENS[self.encoder.device.type])(rows)

    def levels(self) -> Levels:
        return [list(self.head.parameters()), *self.encoder.levels()]

    def _forward_in_fp32(self, rows: Rows) -> Tensor:
        """Run the network without TF32, which cuDNN takes by default and which is as coarse as fp16."""
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
            return self.forward(rows)

    def _pool(self, states: Tensor, real: Tensor) -> Tensor:
        lengths = real.sum(1)
        last = states[torch.arange(len(states), device=states.device), lengths - 1]
        if self.settings.pooling == "last":
            return last
        largest = states.masked_fill(~real[..., None], -torch.inf).max(1).values
        return torch.cat([last, largest, (states * real[..., None]).sum(1) / lengths[:, None]], dim=1)
