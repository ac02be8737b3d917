"""Several training processes on one machine."""

import os

import pytest

from kalbur.errors import InputError
from kalbur.models.neural.local_team import on_this_machine
from tests.models import team_work


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def test_they_listen_on_loopback_only(monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "eth0")
    addresses, parent = on_this_machine(2, 1, team_work.listening_addresses)
    assert [own - {"::1"} for own in addresses] == [{"127.0.0.1"}] * 2
    assert parent == os.getpid()  # so no launcher stands between, with a port of its own


@pytest.mark.slow
def test_the_error_that_came_first_is_raised_and_stops_the_others():
    with pytest.raises(InputError, match="The second process has failed"):
        on_this_machine(2, 1, team_work.fail_in_the_second)
