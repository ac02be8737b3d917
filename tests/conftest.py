import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def spark():
    from pipelines.session import start_spark

    session = start_spark()
    yield session
    session.stop()
