"""BERT's forward pass with no padding: a batch is one flat run of tokens.

Rows come sorted by length, so attention takes each run of equally long rows as one block and needs no mask.
The head reads only the first token, so the last layer computes nothing else.
"""

from itertools import groupby
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

ARCHITECTURES = {"bert", "electra", "roberta", "xlm-roberta", "camembert"}


def can_pack(config: Any) -> bool:
    return config.model_type in ARCHITECTURES and not getattr(config, "is_decoder", False)


class _Layer(nn.Module):
    def __init__(self, layer: Any, heads: int) -> None:
        super().__init__()
        attention = layer.attention.self
        parts = [attention.query, attention.key, attention.value]
        self.heads = heads
        self.qkv = nn.Linear(attention.query.in_features, 3 * attention.query.out_features, device="meta")
        self.qkv.weight = nn.Parameter(torch.cat([part.weight for part in parts]), requires_grad=False)
        self.qkv.bias = nn.Parameter(torch.cat([part.bias for part in parts]), requires_grad=False)
        self.attended, self.intermediate, self.output = layer.attention.output, layer.intermediate, layer.output

    def forward(self, hidden: Tensor, blocks: list[tuple[int, int]], only: Tensor | None) -> Tensor:
        """`blocks` gives (rows, length) for each run of equal rows; `only`, the first tokens if no other is needed."""
        mixed = []
        pieces = self.qkv(hidden).split([rows * length for rows, length in blocks])
        for (rows, length), piece in zip(blocks, pieces, strict=True):
            query, key, value = piece.view(rows, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
            attention = scaled_dot_product_attention(query if only is None else query[:, :, :1], key, value)
            mixed.append(attention.transpose(1, 2).reshape(-1, hidden.shape[1]))
        hidden = self.attended(torch.cat(mixed), hidden if only is None else hidden[only])
        result: Tensor = self.output(self.intermediate(hidden), hidden)
        return result


class PackedEncoder(nn.Module):
    """Runs a Hugging Face sequence classifier's own weights."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        base, config = network.base_model, network.config
        self.embeddings = base.embeddings
        self.project = getattr(base, "embeddings_project", nn.Identity())
        self.layers = nn.ModuleList(_Layer(layer, config.num_attention_heads) for layer in base.encoder.layer)
        self.pooler = getattr(base, "pooler", None) or nn.Identity()
        self.head = network.classifier
        self.first_position = first_position(network)

    def forward(self, rows: list[list[int]]) -> Tensor:
        device = self.embeddings.word_embeddings.weight.device
        lengths = torch.tensor([len(row) for row in rows])
        starts = lengths.cumsum(0) - lengths
        tokens = torch.tensor([[token for row in rows for token in row]])
        positions = torch.arange(tokens.shape[1]) - starts.repeat_interleave(lengths) + self.first_position
        tokens, positions, starts = tokens.to(device), positions[None].to(device), starts.to(device)
        embedded = self.embeddings(input_ids=tokens, token_type_ids=torch.zeros_like(tokens), position_ids=positions)
        hidden = self.project(embedded)[0]
        blocks = [(len(list(run)), length) for length, run in groupby(map(len, rows))]
        for layer in self.layers:
            hidden = layer(hidden, blocks, starts if layer is self.layers[-1] else None)
        logits: Tensor = self.head(self.pooler(hidden[:, None]))
        return logits


def first_position(network: Any) -> int:
    """RoBERTa and its relatives count positions from just after the padding index."""
    padding = getattr(getattr(network.base_model, "embeddings", None), "padding_idx", None)
    return 0 if padding is None else int(padding) + 1
