"""The tuned transformer path, against Hugging Face's own forward pass."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import AutoModelForSequenceClassification

from kalbur.models.transformer.packed import ARCHITECTURES, can_pack
from kalbur.models.transformer.scoring import scorer_for
from tests.made_up import tiny_backbone

ROWS = st.lists(st.lists(st.integers(2, 20), min_size=1, max_size=12), max_size=9)


@pytest.fixture(scope="module", params=[*sorted(ARCHITECTURES), "distilbert"])
def network(request, tmp_path_factory):
    folder = tiny_backbone(tmp_path_factory.mktemp("network"), request.param, initializer_range=0.3)
    return AutoModelForSequenceClassification.from_pretrained(folder, num_labels=3).eval()


def one_by_one(network, rows):
    with torch.no_grad():
        return np.array([network(torch.tensor([row])).logits[0].numpy() for row in rows]).reshape(-1, 3)


@settings(max_examples=15)
@given(rows=ROWS, batch_tokens=st.integers(1, 60))
def test_any_batching_gives_the_logits_of_one_row_at_a_time(network, rows, batch_tokens):
    scorer = scorer_for(network)
    scorer.batch_tokens = batch_tokens
    assert can_pack(network.config) == (network.config.model_type != "distilbert")
    np.testing.assert_allclose(scorer(rows), one_by_one(network, rows), atol=1e-4)


def test_batches_shrink_when_memory_runs_out(network):
    scorer, rows = scorer_for(network), [[5] * length for length in range(1, 11)]
    forward, room = scorer.forward, 20

    def cramped(batch):
        if sum(map(len, batch)) > room:
            raise torch.OutOfMemoryError
        return forward(batch)

    scorer.forward = cramped
    np.testing.assert_allclose(scorer(rows), one_by_one(network, rows), atol=1e-4)
    room = 5
    with pytest.raises(torch.OutOfMemoryError):
        scorer(rows)
