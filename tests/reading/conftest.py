import pytest

from engine.reading.files import read_table
from engine.reading.options import ReadOptions


@pytest.fixture
def write(tmp_path):
    def written(content, name="table.csv", encoding="utf-8"):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return written


@pytest.fixture
def read(write):
    """Text to a Table, by way of a file."""
    return lambda text, **options: read_table(write(text), options=ReadOptions(**options))
