"""Tiny networks with random weights, and what Hugging Face makes of them in fp32."""

import numpy as np
import torch
from transformers import AutoConfig, AutoModelForSequenceClassification

MANY = [np.random.default_rng(seed).integers(2, 21, 1 + seed % 12).tolist() for seed in range(240)]


def random_network(architecture, **overrides):
    """Every weight is random: biases and norms start at 0 and 1, which would hide a fault in their use."""
    shape = {"hidden_size": 32, "num_hidden_layers": 3, "num_attention_heads": 2, "max_position_embeddings": 40}
    shape |= {"hidden_dim": 64} if architecture == "distilbert" else {"intermediate_size": 64}
    config = AutoConfig.for_model(architecture, vocab_size=21, pad_token_id=1, num_labels=3, **shape | overrides)
    torch.manual_seed(0)
    network = AutoModelForSequenceClassification.from_config(config).eval().requires_grad_(False)
    for weight in network.parameters():
        weight += 0.15 * torch.randn_like(weight)
    return network


def one_by_one(network, rows):
    return np.array([network(torch.tensor([row])).logits[0].numpy() for row in rows]).reshape(-1, 3)
