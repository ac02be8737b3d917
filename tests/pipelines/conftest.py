import shutil

import pytest

from tests.made_up import reviews
from tests.project import Project


@pytest.fixture(scope="session")
def first_training(spark, tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("trained"))
    project.write(reviews(280), name="labelled")
    project.configure(training='split = "split"', terms_rows=100)
    assert project.kalbur("train") == 0
    return project


@pytest.fixture
def project(first_training, tmp_path):
    """A folder with a trained linear model. Its name would trip any code that takes a path for a URI or for SQL."""
    folder = shutil.copytree(first_training.folder, tmp_path / "müşteri işleri")
    project = Project(folder)
    project.configure()
    return project
