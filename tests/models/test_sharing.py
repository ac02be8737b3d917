"""Many processes, one copy of the network on each GPU."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from kalbur.errors import KalburError
from kalbur.models.classifier import Classifier
from kalbur.models.estimator import SharedGpu
from kalbur.models.neural import estimator, sharing
from kalbur.models.neural.sharing import Order, SharedScorer
from tests.fake_gpu import Counter
from tests.made_up import reviews


@pytest.fixture
def order(tmp_path):
    return Order(Counter, None, [], tmp_path, 0)


def test_clients_share_one_server_for_each_gpu_until_the_last_leaves(order):
    with ThreadPoolExecutor(6) as pool:
        clients = list(pool.map(SharedScorer, [order._replace(gpu=number % 2) for number in range(6)]))
        answers = list(pool.map(lambda n: clients[n]([[n, 1]] * 5000).tolist(), range(6)))
    assert answers == [[[2, number + 1]] * 5000 for number in range(6)]
    devices = sorted({client.device for client in clients})
    assert [(device[:6], device[-6:]) for device in devices] == [("cuda:0", "load 1"), ("cuda:1", "load 1")]
    servers = [client.server for client in clients if hasattr(client, "server")]
    for client in clients[:-1]:
        client.connection.close()
    assert clients[-1]([[4]]).tolist() == [[1, 4]]
    clients[-1].connection.close()
    assert [server.wait(30) for server in servers] == [0, 0]
    assert not order.address.exists()


def test_the_server_scores_in_the_precision_that_each_request_asks_for(order):
    client = SharedScorer(order)
    assert [client([[2]], fp32).tolist() for fp32 in (False, True, False)] == [[[1, 2]], [[1, 2.5]], [[1, 2]]]


def test_a_killed_server_is_replaced(order):
    client = SharedScorer(order)
    client.server.kill()
    client.server.wait()
    assert client([[2]]).tolist() == [[1, 2]]


def test_the_servers_error_reaches_the_client(order):
    with pytest.raises(KalburError, match="CUDA error: out of memory"):
        SharedScorer(order._replace(settings="broken"))
    assert SharedScorer(order).device.endswith("load 1")


def test_a_folder_that_others_can_open_is_refused(order, tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "gettempdir", lambda: tmp_path)
    order.address.parent.chmod(0o777)
    with pytest.raises(KalburError, match="only you can open"):
        SharedScorer(order)


@pytest.mark.parametrize("name", ["cascade", pytest.param("lstm", marks=pytest.mark.slow)])
def test_a_shared_model_gives_its_own_answers(name, train_small, tmp_path, monkeypatch):
    classifier, texts = train_small(name, reviews(140)).classifier, [*reviews(9, seed=4).text, *["ωω", ""] * 3]
    classifier.save(tmp_path)
    monkeypatch.setattr(sharing, "SERVER", "tests.fake_gpu")
    monkeypatch.setattr(estimator, "CHUNK_ROWS", 4)
    shared = Classifier.load(tmp_path, SharedGpu(3))
    assert shared.estimator.device.startswith("cuda:3")
    pd.testing.assert_frame_equal(shared.predict(texts), classifier.predict(texts), atol=0.01)
