"""Files that a release wrote. Never regenerate them: every later version must open them whole."""

import gzip
import json
from pathlib import Path

from oddsmith import api
from oddsmith.datasheets.store import Store

FORMATS = Path(__file__).with_name("formats")


def test_a_format_1_store_opens_whole(tmp_path):
    path = tmp_path / "old.duckdb"
    path.write_bytes(gzip.decompress((FORMATS / "store-1.duckdb.gz").read_bytes()))
    store = Store(path, fill=False)
    expected = json.loads((FORMATS / "store-1.json").read_text(encoding="utf-8"))
    assert sorted(entry.name for entry in store.entries()) == expected["names"]
    scenario = api.matchup(expected["request"], store)
    answer, saved = (api.attack(each, exact=True) for each in (scenario, expected["scenario"]))
    assert answer["wounds_lost"] == saved["wounds_lost"]
    assert answer["wounds_lost"]["mean"] != "0"
    assert answer["applied"] == saved["applied"]
    assert answer["points"] == saved["points"]
