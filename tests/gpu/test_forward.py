"""Scoring on the device, against Hugging Face's forward pass in fp32 on the CPU."""

from contextlib import contextmanager

import numpy as np
import pytest
import torch

from kalbur.models.transformer import packed, scoring
from kalbur.models.transformer.stored import Stored
from tests.models.networks import MANY, one_by_one, random_network
from tests.models.tuning import compute_in

pytestmark = pytest.mark.gpu

ARCHITECTURES = [*sorted(packed.ARCHITECTURES), "distilbert"]  # the last takes the general path
TOLERANCES = {torch.float32: 1e-4, torch.float16: 0.01, torch.bfloat16: 0.08}
HUGE_TOKEN = 20


@pytest.mark.parametrize("dtype", TOLERANCES, ids=str)
@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_each_architecture_gives_the_fp32_labels(device, monkeypatch, architecture, dtype):
    if dtype == torch.bfloat16 and device.type == "cuda" and torch.cuda.get_device_capability(device) < (8, 0):
        pytest.skip("this GPU has no bf16")
    compute_in(monkeypatch, dtype)
    network = random_network(architecture)
    rows = MANY[:48]
    exact = one_by_one(network, rows)
    scorers = scoring.scorers_for(Stored.of(network, {}), device)
    logits = scorers.quick(rows)
    assert scorers.device.startswith(str(device))
    np.testing.assert_allclose(logits, exact, atol=TOLERANCES[dtype])
    clear = np.diff(np.sort(exact, axis=1))[:, -1] > TOLERANCES[dtype]  # a closer call may go either way
    assert clear.any()
    np.testing.assert_array_equal(logits.argmax(axis=1)[clear], exact.argmax(axis=1)[clear])
    np.testing.assert_allclose(scorers.fp32(rows), exact, atol=TOLERANCES[torch.float32])


def test_long_rows_at_berts_own_head_size(device, monkeypatch):
    compute_in(monkeypatch, torch.float16)
    network = random_network("bert", hidden_size=64, num_attention_heads=1, max_position_embeddings=512)
    rows = [np.random.default_rng(length).integers(2, 21, length).tolist() for length in (512, 300, 129, 128, 65, 1)]
    logits = scoring.scorers_for(Stored.of(network, {}), device).quick(rows)
    np.testing.assert_allclose(logits, one_by_one(network, rows), atol=TOLERANCES[torch.float16])


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_a_row_that_overflows_fp16_is_scored_again_in_fp32(device, monkeypatch, architecture):
    compute_in(monkeypatch, torch.float16)
    network = random_network(architecture)
    network.get_input_embeddings().weight[HUGE_TOKEN, 0] = 1e5
    rows = MANY[:24]
    overflows = np.array([HUGE_TOKEN in row for row in rows])
    exact = one_by_one(network, rows)
    scorers = scoring.scorers_for(Stored.of(network, {}), device)
    assert 0 < overflows.sum() < len(rows)
    for logits in (scorers.quick(rows), scoring.live_scorer(network.to(device))(rows)):
        np.testing.assert_allclose(logits[overflows], exact[overflows], atol=TOLERANCES[torch.float32])
        np.testing.assert_allclose(logits, exact, atol=TOLERANCES[torch.float16])


@contextmanager
def little_memory(scorer, device):
    """On a GPU, torch's allocator gets 64 MiB beyond what it holds. A CPU has no such limit, so there it is played."""
    if device.type == "cpu":
        forward = scorer.forward

        def cramped(rows):
            if len(rows) > 4:
                raise torch.OutOfMemoryError
            return forward(rows)

        scorer.forward = cramped
        yield
        return
    torch.cuda.empty_cache()
    allowed = torch.cuda.memory_reserved(device) + 64 * 2**20
    torch.cuda.set_per_process_memory_fraction(allowed / torch.cuda.get_device_properties(device).total_memory, device)
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0, device)


def test_a_batch_that_runs_out_of_memory_is_cut_down(device):
    network = random_network("bert", intermediate_size=4096)  # 65,536 tokens take 512 MiB in its feed-forward layer
    scorer = scoring.packed_scorer(network.config.to_dict(), network.state_dict(), device, torch.float16)
    rows = MANY[:12]
    roomy = scorer(rows)  # also lets the GPU's libraries take their workspaces
    copies = 1000 if device.type == "cuda" else 1
    with little_memory(scorer, device):
        logits = scorer(rows * copies)
    assert scorer.batch_tokens < scoring.BATCH_TOKENS[device.type]
    np.testing.assert_allclose(logits, np.tile(roomy, (copies, 1)), atol=TOLERANCES[torch.float16])
