"""BERT-base with random weights on one GPU, beside Hugging Face in fp16 on sorted batches. It needs no Spark.

Both have the same number of processes to tokenize in. Kalbur's call the UDF's iterator function on raw text, as Spark's
workers do, so they also clean and prepare it; the peer is spared that.
"""

import argparse
import multiprocessing
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from itertools import chain
from multiprocessing.pool import Pool
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from tokenizers import BertWordPieceTokenizer, Tokenizer
from tokenizers.processors import BertProcessing
from torch.nn.attention import sdpa_kernel
from transformers import AutoTokenizer, BertConfig, BertForSequenceClassification, PreTrainedTokenizerFast

from benchmarks.contestants import WARM_UP, Result, scored, show
from benchmarks.data import pool
from benchmarks.made_up import made_up_texts
from benchmarks.measure import timed
from kalbur.models.candidate import Candidate
from kalbur.models.classifier import Classifier
from kalbur.models.neural.batching import padded
from kalbur.models.neural.device import describe, device_of, find_gpu, scoring_dtype, sent
from kalbur.models.transformer.attention import KERNELS
from kalbur.models.transformer.int8 import CPU
from kalbur.models.transformer.scoring import padded_scorer
from kalbur.models.transformer.stored import Stored, files_of
from kalbur.text import Preparation, clean

CANDIDATE = Candidate.of("transformer")
LABELS = ["olumlu", "olumsuz"]
TASK_ROWS, PEER_BUDGETS = 2560, (16_384, 65_536)  # the peer's tokens in a batch; its best time counts
CHECKED_ROWS = 1000
MADE_UP_ROWS = 100_000  # about as many as the pool has


def compare(data: Path | None = None, processes: int = 12, rows: int | None = None) -> pd.DataFrame:
    """Time both on the pool in `data`, or else on made-up texts.

    With no GPU it runs on the CPU, which only shows that it runs: give it few `rows` there.
    """
    texts = pool(data) if data else made_up_texts(MADE_UP_ROWS)
    texts = pd.Series(texts).sample(frac=1, random_state=0).tolist()[:rows]
    device = device_of(find_gpu())
    with TemporaryDirectory() as scratch:
        model = Path(scratch) / "model"
        classifier = _random_bert(texts, model)
        with _workers(processes, partial(_confidence, model)) as workers:
            ours, our_seconds = timed(
                lambda: np.concatenate(workers.map(partial(_confidence, model), _tasks(texts), 1))
            )
        network = classifier.estimator.stored.network().to(device)
        ways = [partial(_tokenized, model / "weights", budget) for budget in PEER_BUDGETS]
        encoded = classifier.estimator.tokenizer.encode(classifier.preparation.apply(clean(texts[:CHECKED_ROWS])))
        exact = torch.from_numpy(padded_scorer(network)(encoded)).softmax(1)[:, 1].numpy()
        network.to(scoring_dtype(device))
        with _workers(processes, ways[0]) as workers:
            _peer(network, workers, ways[-1], texts[:TASK_ROWS])
            their_seconds = min(timed(_peer, network, workers, tokenize, texts)[1] for tokenize in ways)
    source = "pool" if data else "made-up texts"
    result = partial(Result, "GPU transformer", f"{source}, {np.mean(list(map(len, encoded))):.0f} tokens a row")
    place = f"{describe(device, scoring_dtype(device))}, {processes} processes"
    note = f"{place}; probabilities within {abs(ours[:CHECKED_ROWS] - exact).max():.4f} of fp32"
    return pd.DataFrame(
        [
            result("kalbur", len(texts), our_seconds, note),
            result("Hugging Face, sorted", len(texts), their_seconds, place),
        ]
    )


def _random_bert(texts: list[str], folder: Path) -> Classifier:
    """Its cased vocabulary is learned from the texts. Its preparation knows a tenth of them, as a trained one might."""
    torch.manual_seed(0)
    learner = BertWordPieceTokenizer(lowercase=False, strip_accents=False)
    learner.train_from_iterator(texts, vocab_size=32000, show_progress=False)
    core = Tokenizer.from_str(learner.to_str())
    core.post_processor = BertProcessing(*((mark, core.token_to_id(mark)) for mark in ("[SEP]", "[CLS]")))
    network = BertForSequenceClassification(BertConfig(vocab_size=32000, id2label=dict(enumerate(LABELS))))
    with TemporaryDirectory() as scratch:
        PreTrainedTokenizerFast(tokenizer_object=core, unk_token="[UNK]", pad_token="[PAD]").save_pretrained(scratch)
        Stored.of(network, files_of(Path(scratch))).write(Path(scratch))
        estimator = CANDIDATE.kind.blank(CANDIDATE.settings, LABELS).load(Path(scratch), None)
        classifier = Classifier(
            "transformer", LABELS, Preparation.fit(CANDIDATE.preparation, clean(texts[::10])), estimator
        )
        classifier.save(folder)
    return classifier


@contextmanager
def _workers(processes: int, work: Callable[[list[str]], object]) -> Iterator[Pool]:
    """Processes that have each done the work once, with one thread each and the first GPU."""
    context = multiprocessing.get_context("spawn")
    ready = context.Barrier(processes + 1)
    with patch.dict(os.environ, OMP_NUM_THREADS="1", TOKENIZERS_PARALLELISM="false"):
        workers = context.Pool(processes, _warm_up, (work, ready))
    with workers:
        ready.wait(timeout=600)
        yield workers


def _warm_up(work: Callable[[list[str]], object], ready: Any) -> None:
    try:
        work(WARM_UP * (40 if torch.cuda.is_available() else 1))  # a full batch, for a GPU
    except BaseException:
        ready.abort()  # or the pool would start this process again and again
        raise
    ready.wait()


def _tasks(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + TASK_ROWS] for start in range(0, len(texts), TASK_ROWS)]


def _confidence(model: Path, texts: list[str]) -> np.ndarray:
    """The probability of the second label."""
    predictions = scored(model, texts, gpu=True)
    return np.where(predictions.label == LABELS[1], predictions.confidence, 1 - predictions.confidence)


@cache
def _tokenizer(weights: Path) -> Any:
    core = AutoTokenizer.from_pretrained(weights).backend_tokenizer
    core.enable_truncation(CANDIDATE.settings.max_tokens)
    return core


def _tokenized(weights: Path, budget: int, texts: list[str]) -> list[np.ndarray]:
    rows = sorted((encoding.ids for encoding in _tokenizer(weights).encode_batch_fast(texts)), key=len)
    batches = []
    while rows:
        size = max(1, budget // len(rows[-1]))
        batches.append(padded(rows[-size:], CPU)[0].numpy())
        del rows[-size:]
    return batches


@torch.inference_mode()
def _peer(network: Any, workers: Pool, tokenize: Callable[[list[str]], list[np.ndarray]], texts: list[str]) -> Any:
    """Sorted by characters over the whole pool, then by tokens within each task. The labels stay in that order."""
    labels = []
    with sdpa_kernel(KERNELS):
        for batch in chain.from_iterable(workers.imap(tokenize, _tasks(sorted(texts, key=len)))):
            tokens = sent(batch, network.device)
            labels.append(network(input_ids=tokens, attention_mask=(tokens != 0).long()).logits.argmax(1))
    return torch.cat(labels).cpu()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("data", type=Path, nargs="?", default=None, help="the public sets' folder")
    parser.add_argument("--processes", type=int)
    parser.add_argument("--rows", type=int, help="all of them by default")
    show(compare(**vars(parser.parse_args())))


if __name__ == "__main__":
    main()
