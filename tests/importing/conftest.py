import pytest

from oddsmith.datasheets.store import Store


@pytest.fixture
def store(tmp_path):
    """A real, empty DuckDB store."""
    return Store(tmp_path / "store.duckdb", fill=False)
