import os

import pytest
from hypothesis import settings

from kalbur.models.candidate import Candidate
from kalbur.models.combine import combine
from kalbur.models.kinds import MODELS
from kalbur.models.training import DEFAULTS, train_model
from tests import small_counts, small_neural
from tests.made_up import reviews, tiny_backbone

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=100, database=None)
settings.load_profile("seeded")

# These change how Spark runs a query, and not its result. The slow tests that start whole jobs run without them.
FOR_TINY_TABLES = {
    "spark.sql.codegen.wholeStage": "false",
    "spark.sql.codegen.factoryMode": "NO_CODEGEN",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.shuffle.partitions": "2",
    "spark.databricks.delta.snapshotPartitions": "1",
}


@pytest.fixture(scope="session")
def spark():
    from pipelines.session import start_spark

    # On tables this small, the JVM's optimising compiler costs more than it saves. Without it, the code cache shrinks.
    compiler = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m"
    settings = " ".join(f"-D{key}={value}" for key, value in FOR_TINY_TABLES.items())
    os.environ["SPARK_SUBMIT_OPTS"] = f"{compiler} {settings}"
    session = start_spark()
    yield session
    session.stop()


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    return tiny_backbone(tmp_path_factory.mktemp("backbone"))


def small_trainer(backbone):
    """A function that trains a named model with settings that suit a few made-up rows."""

    def train(name, rows, options=DEFAULTS):
        if members := MODELS[name].members:
            return combine(Candidate.of(name), [train(member, rows, options) for member in members], rows, options)
        small = (small_counts.SETTINGS | small_neural.SETTINGS).get(name, {})
        return train_model(
            Candidate.of(name, **small, **{"backbone": backbone} if name == "transformer" else {}), rows, options
        )

    return train


@pytest.fixture(scope="session")
def train_small(backbone):
    return small_trainer(backbone)


@pytest.fixture(scope="session", params=list(MODELS))
def model_name(request):
    return request.param


@pytest.fixture(scope="session")
def trained(model_name, train_small):
    return train_small(model_name, reviews(280))
