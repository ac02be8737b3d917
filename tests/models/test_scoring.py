"""The fast transformer paths, against Hugging Face's own forward pass."""

import subprocess
import sys
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torch.nn.functional import scaled_dot_product_attention

from kalbur.models.settings.neural import TransformerSettings
from kalbur.models.transformer import attention, int8, packed, scoring
from kalbur.models.transformer.estimator import Transformer
from kalbur.models.transformer.finetune import narrow_last_layer
from kalbur.models.transformer.int8 import CPU, Int8, Rounding, has_int8
from kalbur.models.transformer.stored import Stored
from tests.models.networks import MANY, one_by_one, random_network
from tests.models.tuning import fit
from tests.small_neural import LABELS, SETTINGS, TRAIN, examples

ROWS = st.lists(st.lists(st.integers(2, 20), min_size=1, max_size=12), max_size=9)
needs_int8 = pytest.mark.skipif(not has_int8(CPU), reason="int8 is for x86 CPUs")


@pytest.fixture(scope="module", params=sorted(packed.ARCHITECTURES))
def network(request):
    return random_network(request.param)


@pytest.fixture(autouse=True, scope="module")
def in_fp32():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scoring, "scoring_dtype", lambda _: torch.float32)
        yield


def scorer_of(network):
    return scoring.scorers_for(Stored.of(network, {}), CPU).quick


@settings(max_examples=15)
@given(rows=ROWS, batch_tokens=st.integers(1, 60))
def test_any_batching_gives_the_logits_of_one_row_at_a_time(network, rows, batch_tokens):
    scorer = replace(scorer_of(network), batch_tokens=batch_tokens)
    assert not scorer.pads
    np.testing.assert_allclose(scorer(rows), one_by_one(network, rows), atol=1e-4)


@pytest.mark.parametrize(
    ("architecture", "options", "is_packed"),
    [
        ("distilbert", {}, False),
        ("bert", {"hidden_act": "relu"}, False),
        ("bert", {"is_decoder": True}, False),
        ("electra", {"embedding_size": 32}, True),
    ],
)
def test_other_networks_take_the_general_path(architecture, options, is_packed):
    network = random_network(architecture, **options)
    assert scorer_of(network).pads != is_packed
    np.testing.assert_allclose(scorer_of(network)(MANY[:20]), one_by_one(network, MANY[:20]), atol=1e-4)


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float16, 0.01), (torch.bfloat16, 0.08)])
def test_half_precision_stays_close(network, dtype, tolerance):
    scorer = scoring.packed_scorer(network.config.to_dict(), network.state_dict(), CPU, dtype)
    np.testing.assert_allclose(scorer(MANY[:20]), one_by_one(network, MANY[:20]), atol=tolerance)


@pytest.mark.parametrize("architecture", sorted(packed.ARCHITECTURES))
def test_training_computes_only_the_first_token_of_the_last_layer(architecture):
    network = random_network(architecture)
    whole = scoring.padded_forward(network, MANY[:12])
    narrow_last_layer(network)
    assert network.base_model(torch.tensor([MANY[11]])).last_hidden_state.shape == (1, 1, 32)
    np.testing.assert_allclose(scoring.padded_forward(network, MANY[:12]), whole, atol=1e-5)


@pytest.fixture
def flash_on_cpu():
    """Gives torch's CUDA operator a CPU kernel that demands what FlashAttention demands. Lists its calls."""
    calls = []

    def kernel(query, key, value, query_bounds, key_bounds, longest_query, longest_key, dropout, causal, *_, **__):
        assert (dropout, causal) == (0, False)
        assert all(part.dim() == 3 and part.stride(2) == 1 and part.dtype == torch.half for part in (query, key, value))
        for bounds, longest, tokens in ((query_bounds, longest_query, query), (key_bounds, longest_key, key)):
            assert (bounds.dtype, bounds.is_contiguous()) == (torch.int32, True)
            assert (bounds[0], bounds[-1], bounds.diff().max()) == (0, len(tokens), longest)
        rows = [
            scaled_dot_product_attention(*(part.transpose(0, 1) for part in (query[a:b], key[c:d], value[c:d])))
            for (a, b), (c, d) in zip(pairwise(query_bounds), pairwise(key_bounds), strict=True)
        ]
        calls.append(len(query))
        return torch.cat(rows, dim=1).transpose(0, 1).contiguous(), *(torch.zeros(2) for _ in range(4))

    library = torch.library.Library("aten", "IMPL")
    library.impl("_flash_attention_forward", kernel, "CPU")
    yield calls
    library._destroy()


def test_the_gpu_path_attends_to_a_whole_batch_in_one_call(network, flash_on_cpu, monkeypatch):
    monkeypatch.setattr(packed, "attention_for", lambda *_: attention.VarlenAttention)
    scorer, rows = scoring.packed_scorer(network.config.to_dict(), network.state_dict(), CPU, torch.half), MANY[:20]
    np.testing.assert_allclose(scorer(rows), one_by_one(network, rows), atol=0.01)
    assert flash_on_cpu == [sum(map(len, rows))] * 2 + [len(rows)]


@pytest.mark.parametrize(
    ("capability", "dtype", "head_size", "flash"),
    [
        ((9, 0), torch.float16, 64, True),
        ((9, 0), torch.float32, 64, False),
        ((7, 5), torch.float16, 64, False),
        ((8, 0), torch.float16, 26, False),
    ],
)
def test_flash_attention_is_taken_only_where_it_runs(monkeypatch, capability, dtype, head_size, flash):
    monkeypatch.setattr(torch.cuda, "get_device_capability", lambda _: capability)
    assert (attention.attention_for(torch.device("cuda", 0), dtype, head_size) is attention.VarlenAttention) == flash


@pytest.mark.parametrize("architecture", ["bert", "distilbert"])
def test_batches_shrink_when_memory_runs_out(architecture):
    network, rows = random_network(architecture), [[5] * length for length in range(1, 11)]
    scorer = scorer_of(network)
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


@needs_int8
def test_int8_gives_the_fp32_labels_in_any_batch(network):
    scorer, _, device = scoring.scorers_for(scoring.calibrated(Stored.of(network, {}), MANY), CPU)
    rows = [row[::-1] for row in MANY[:80]]
    logits, exact = scorer(rows), one_by_one(network, rows)
    assert device == "cpu (int8)"
    assert 1e-3 < abs(logits - exact).max() < 0.1
    np.testing.assert_array_equal(logits.argmax(1), exact.argmax(1))
    np.testing.assert_allclose([scorer([row])[0] for row in rows[:12]], logits[:12], atol=0.01)
    assert scorer([]).shape == (0, 3)


@needs_int8
def test_the_largest_integers_do_not_overflow():
    inputs, weight = torch.tensor([[0.0] + [1.0] * 63, [0.0] * 64]), torch.tensor([[1.0], [-1.0], [0.0]]).repeat(1, 64)
    np.testing.assert_allclose(Int8(weight, torch.ones(3), None)(inputs), [[64, -62, 1], [1, 1, 1]], atol=1e-3)


@needs_int8
def test_one_very_large_input_does_not_drown_the_others():
    torch.manual_seed(0)
    inputs, weight, bias = torch.randn(200, 64), torch.randn(16, 64), torch.randn(16)
    inputs[:, 0] = 100 + 10 * inputs[:, 0]
    plain, levelled = (
        (Int8(weight, bias, moments)(inputs) - inputs @ weight.T - bias).abs().mean()
        for moments in (None, torch.stack([inputs.mean(0), inputs.std(0)]))
    )
    assert levelled < plain / 4


def test_only_rows_within_the_margin_are_scored_again():
    rough = np.array([[0, 2, 1.9], [0, 2, 1], [-3, -3.1, -9]], np.float32)
    logits = Rounding({}, 0.5).checked(lambda _: rough.copy(), lambda rows: np.array(rows), [[1] * 3, [2] * 3, [3] * 3])
    assert logits.tolist() == [[1, 1, 1], [0, 2, 1], [3, 3, 3]]


@needs_int8
@pytest.mark.parametrize("obstacle", ["few rows", "coarse", "all in doubt"])
def test_int8_is_left_off_unless_the_rows_vouch_for_it(monkeypatch, obstacle):
    network = random_network("bert")
    if obstacle == "coarse":
        monkeypatch.setattr(int8, "LARGEST_WEIGHT", 1)
    if obstacle == "all in doubt":
        monkeypatch.setattr(int8, "MAX_RESCORED", 0)
        network.classifier.bias -= torch.tensor(np.median(one_by_one(network, MANY[:40]), axis=0))
    stored = scoring.calibrated(Stored.of(network, {}), MANY[:199] if obstacle == "few rows" else MANY)
    assert scoring.scorers_for(stored, CPU).device == "cpu (float32)"


@needs_int8
def test_a_stored_model_scores_in_int8(backbone, tmp_path):
    options = TransformerSettings(**SETTINGS["transformer"] | {"epochs": 2}, backbone=backbone)
    model = Transformer(options, LABELS).fit(TRAIN, examples(200, seed=1))
    model.save(tmp_path)
    loaded = Transformer(model.settings, LABELS).load(tmp_path, None)
    assert loaded.device == "cpu (int8)"
    np.testing.assert_array_equal(loaded.scores(TRAIN.texts).logits, model.scores(TRAIN.texts).logits)
    refused = Transformer(options.model_copy(update={"int8": False}), LABELS).fit(TRAIN, examples(200, seed=1))
    assert refused.device == "cpu (float32)"


@pytest.mark.slow
def test_scoring_does_without_transformers(backbone, tmp_path):
    fit(backbone, validation=examples(200, seed=1), epochs=2).save(tmp_path)
    script = f"""
import sys, pathlib
from kalbur.models.transformer.estimator import Transformer, TransformerSettings
Transformer(TransformerSettings(), {LABELS}).load(pathlib.Path(sys.argv[1]), None).scores(["harika"])
print({{"transformers", "torch._dynamo", "sklearn"}} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "set()\n"
