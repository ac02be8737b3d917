"""BERT's forward pass with no padding: a batch is one flat run of tokens.

It reads a Hugging Face classifier's weights by name, so scoring need not import transformers. The head reads only
the first token, so the last layer computes nothing else.
"""

from collections.abc import Callable, Mapping
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import embedding, gelu, layer_norm, linear

from kalbur.models.neural.device import sent
from kalbur.models.neural.tokens import Rows
from kalbur.models.transformer.attention import attention_for
from kalbur.models.transformer.dense import Dense, MakeProduct, Product

Affine = tuple[Tensor, Tensor]  # a weight and a bias


class Architecture(NamedTuple):
    prefix: str
    pooler: str = "classifier.dense"
    activation: Callable[[Tensor], Tensor] = torch.tanh
    output: str = "classifier.out_proj"


ARCHITECTURES = {
    "bert": Architecture("bert", "bert.pooler.dense", output="classifier"),
    "electra": Architecture("electra", activation=gelu),
    **dict.fromkeys(["roberta", "xlm-roberta", "camembert"], Architecture("roberta")),
}


def can_pack(config: Mapping[str, Any]) -> bool:
    return config["model_type"] in ARCHITECTURES and config["hidden_act"] == "gelu" and not config.get("is_decoder")


class _Block(NamedTuple):
    """Half a layer: attention, or the feed-forward network. Its output is added to its input and normalized."""

    enter: Product
    leave: Product
    norm: Affine


class PackedEncoder:
    """Each block's input arrives with that block's output bias already added, by the norm before it.

    The residual sum is then part of a matrix product, and costs no pass of its own.
    """

    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, Tensor],
        device: torch.device,
        dtype: torch.dtype,
        make: MakeProduct | None = None,
    ) -> None:
        self.weights, self.device, self.dtype = weights, device, dtype
        self.make = make or (lambda _, weight, bias: Dense(weight, bias, device, dtype))
        self.heads, self.epsilon = config["num_attention_heads"], config["layer_norm_eps"]
        self.attention = attention_for(device, dtype, config["hidden_size"] // self.heads)
        prefix, pooler, self.activation, output = ARCHITECTURES[config["model_type"]]
        self.pooler, self.output = (self._placed(self._affine(name), torch.float32) for name in (pooler, output))
        # RoBERTa and its relatives count positions from just after the padding index.
        self._read_embeddings(f"{prefix}.embeddings", config["pad_token_id"] + 1 if prefix == "roberta" else 0)
        self._read_layers([f"{prefix}.encoder.layer.{number}" for number in range(config["num_hidden_layers"])])

    def __call__(self, rows: Rows) -> Tensor:
        lengths = np.fromiter(map(len, rows), np.int64, len(rows))
        attention, hidden = self.attention(lengths, self.device), self._embed(rows, lengths)
        for attending, feeding in zip(self.blocks[::2], self.blocks[1::2], strict=True):
            last = feeding is self.blocks[-1]
            mixed = attention(attending.enter(hidden).view(len(hidden), 3, self.heads, -1), first_only=last)
            hidden = hidden.index_select(0, attention.starts) if last else hidden
            hidden = self._normalize(attending.leave.onto(hidden, mixed), attending.norm)
            hidden = self._normalize(feeding.leave.onto(hidden, feeding.enter.activated(hidden)), feeding.norm)
        return linear(self.activation(linear(hidden.float(), *self.pooler)), *self.output)

    def _embed(self, rows: Rows, lengths: np.ndarray) -> Tensor:
        tokens = np.fromiter(chain.from_iterable(rows), np.int64, lengths.sum())
        positions = np.arange(len(tokens)) - np.repeat(lengths.cumsum() - lengths, lengths)
        words, places = sent(np.stack([tokens, positions]), self.device)
        hidden = embedding(words, self.words).add_(embedding(places, self.positions)).to(self.dtype)
        hidden = self._normalize(hidden, self.embedding_norm)
        return (linear(hidden, *self.project) if self.project else hidden).add_(self.first_shift)

    def _normalize(self, hidden: Tensor, norm: Affine) -> Tensor:
        return layer_norm(hidden, hidden.shape[1:], *norm, self.epsilon)

    def _read_embeddings(self, name: str, first_position: int) -> None:
        words, positions, types = (
            self.weights[f"{name}.{kind}_embeddings.weight"] for kind in ("word", "position", "token_type")
        )
        # On a CPU the words stay as they are, mapped from a file that all processes share.
        dtype = torch.float32 if self.device.type == "cpu" else self.dtype
        self.words, self.positions = self._placed((words, positions[first_position:] + types[0]), dtype)
        self.embedding_norm = self._placed(self._affine(f"{name}.LayerNorm"), self.dtype)
        narrow = f"{name}_project.weight" in self.weights  # ELECTRA's embeddings can be narrower than its layers
        self.project = self._placed(self._affine(f"{name}_project"), self.dtype) if narrow else None

    def _read_layers(self, layers: list[str]) -> None:
        entries, exits = [], []
        for layer in layers:
            entries.append([f"{layer}.attention.self.{part}" for part in ("query", "key", "value")])
            entries.append([f"{layer}.intermediate.dense"])
            exits += [f"{layer}.attention.output", f"{layer}.output"]
        shifts = [self.weights[f"{name}.dense.bias"] for name in exits]
        self.first_shift = shifts[0].to(self.device, self.dtype)
        self.blocks = list(map(self._block, entries, exits, shifts, [*shifts[1:], torch.zeros_like(shifts[0])]))

    def _block(self, entries: list[str], name: str, shift: Tensor, next_shift: Tensor) -> _Block:
        weights, biases = zip(*map(self._affine, entries), strict=True)
        weight = torch.cat(weights) if len(weights) > 1 else weights[0]
        scale, offset = self._affine(f"{name}.LayerNorm")
        return _Block(
            self.make(entries[0], weight, torch.cat(biases) - weight @ shift),
            self.make(f"{name}.dense", self.weights[f"{name}.dense.weight"], torch.zeros_like(shift)),
            self._placed((scale, offset + next_shift), self.dtype),
        )

    def _affine(self, name: str) -> Affine:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def _placed(self, pair: Affine, dtype: torch.dtype) -> Affine:
        return pair[0].to(self.device, dtype), pair[1].to(self.device, dtype)
