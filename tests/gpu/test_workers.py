"""The UDF's iterator function in several worker processes that have one GPU."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
import pytest

from kalbur.models.classifier import Classifier
from kalbur.models.neural.estimator import CHUNK_ROWS
from kalbur.models.precise import in_full_precision
from tests.gpu import worker
from tests.made_up import reviews

pytestmark = pytest.mark.gpu


def test_workers_share_one_network_and_each_gets_its_own_answers(device, train_small, tmp_path):
    train_small("transformer", reviews(280)).classifier.save(tmp_path)
    workers = 4 if device.type == "cuda" else 2
    rows = 2 * CHUNK_ROWS if device.type == "cuda" else 30
    texts = [reviews(rows + number, seed=number).text.tolist()[number:] for number in range(workers)]
    context = multiprocessing.get_context("forkserver")  # as Spark's workers are forked from one daemon
    context.set_forkserver_preload([worker.__name__, "kalbur.models.transformer.estimator"])
    with context.Manager() as manager, ProcessPoolExecutor(workers, context) as pool:
        all_done = manager.Barrier(workers)
        tasks = [pool.submit(worker.score, tmp_path, device.index, [own[:9], own[9:]], all_done) for own in texts]
        reports = [task.result() for task in tasks]
    assert sum(report.servers for report in reports) == 1
    assert not any(report.touched_gpu for report in reports)
    on_the_cpu = in_full_precision(Classifier.load(tmp_path))
    for own, report in zip(texts, reports, strict=True):
        expected = on_the_cpu.predict(own, top_words=2)
        assert report.predictions.device.str.startswith("cuda:").all()
        assert report.predictions.text.tolist() == own
        assert np.mean(report.predictions.label == expected.label) >= 0.995
        assert np.mean(abs(report.predictions.confidence - expected.confidence)) < 0.01
        assert np.mean(report.predictions.top_words == expected.top_words) >= 0.9  # two words may all but tie
