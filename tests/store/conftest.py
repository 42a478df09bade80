import pytest

from oddsmith.datasheets.sources import kdc
from oddsmith.datasheets.store import Store
from tests.store.invented import MITES, imported


@pytest.fixture
def package(monkeypatch):
    """An invented `wh40kdc`, whose release and units a test can change."""
    state = {"stamp": "one", "sheets": [MITES], "reads": 0}

    def translate(progress):
        state["reads"] += 1
        return imported(state["sheets"], source="40kdc")

    monkeypatch.setattr(kdc, "stamp", lambda: state["stamp"])
    monkeypatch.setattr(kdc, "translate", translate)
    return state


@pytest.fixture
def store(tmp_path):
    made = Store(tmp_path / "a folder's name" / "odds.duckdb", fill=False)
    made.save([imported()])
    return made
