import pytest

from kalbur.errors import InputError
from pipelines.sources import read_source


@pytest.fixture
def read(spark, tmp_path):
    """The rows of a source under tmp_path, sorted."""

    def rows(source, columns=("id", "text"), **options):
        return sorted(map(tuple, read_source(spark, str(source), tmp_path, columns, **options).collect()), key=str)

    return rows


@pytest.fixture
def refusal(spark, tmp_path):
    """The message with which read_source itself refuses a source."""

    def message(source, columns=("id", "text"), **options):
        with pytest.raises(InputError) as raised:
            read_source(spark, str(source), tmp_path, columns, **options)
        return str(raised.value)

    return message


@pytest.fixture
def write(tmp_path):
    def file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return file
