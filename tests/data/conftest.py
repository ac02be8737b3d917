from random import Random

import pytest


@pytest.fixture(scope="session")
def sentences():
    """Makes sentences of invented words, no two of them alike."""

    def make(count, seed=0, words=10):
        random = Random(seed)
        return [" ".join("".join(random.choices("abcdefgkloprtuvy", k=6)) for _ in range(words)) for _ in range(count)]

    return make
