"""These tests take a GPU if there is one, and otherwise the CPU. They import nothing that a bare GPU host lacks."""

import pytest


@pytest.fixture(scope="session")
def device():
    from kalbur.models.neural.device import device_of, find_gpu

    return device_of(find_gpu())
