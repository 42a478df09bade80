"""Real lists, from the `rosters` folder in the one that ODDSMITH_REAL_DATA names."""

import os
import re
from collections import Counter
from pathlib import Path

import pytest

from oddsmith import api
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources.detect import read_source
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.fielding.fielded import muster
from oddsmith.lists import fighting_units, read_army

FOLDER = Path(os.environ.get("ODDSMITH_REAL_DATA", ""))
pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not (FOLDER / "rosters").is_dir(), reason="ODDSMITH_REAL_DATA names no folder of lists"
    ),
]
FIVE = ["app", "app-french", "newrecruit-gw", "wtc-compact", "warorgan"]


def expected():
    """Each file's units and points, from the table in the folder's README."""
    table = {}
    for row in (FOLDER / "README.md").read_text(encoding="utf-8").splitlines():
        if match := re.match(r"\| `([^`]+)`.*?\| [A-Z] \| (\d+) \| ([\d,]+) \|", row):
            pattern = re.sub(r"-tau-a-app\.txt", "-tau-a-*", match[1])
            for path in (FOLDER / "rosters").glob(pattern):
                table[path.name] = int(match[2]), int(match[3].replace(",", ""))
    return table


@pytest.fixture(scope="module")
def default(tmp_path_factory):
    return Snapshot.of(Store(tmp_path_factory.mktemp("real") / "store.duckdb"))


@pytest.fixture(scope="module")
def tenth():
    return Snapshot(read_source(FOLDER / "bsdata-10e.tar.xz"))


def read(name, catalogue):
    return read_army((FOLDER / "rosters" / name).read_bytes(), catalogue)


def test_every_list_gives_its_units_and_points(default):
    names = [path.name for path in (FOLDER / "rosters").iterdir() if path.name[:2] != "9e"]
    armies = {name: read(name, default) for name in names}
    assert {name: (len(a.units), a.points) for name, a in armies.items()} == expected()
    assert all(army.edition == name[:3] for name, army in armies.items())


def test_every_unit_can_fight(default, tenth):
    for name in expected():
        catalogue = tenth if name.startswith("10e") else default
        army = read(name, catalogue)
        assert [u.models for u in army.units] == [u.models for u in read(name, Snapshot()).units]
        for fighter in fighting_units(army):
            assert fighter.selection, (name, fighter.problem)
            unit = muster(catalogue, fighter.selection)
            members = [
                army.units[fighter.number - 1],
                *army.leaders(army.units[fighter.number - 1]),
            ]
            assert sum(g.count for g in unit.defence(None).unit.groups) == sum(
                m.models for m in members
            )
            assert unit.offence(False).weapons or unit.offence(True).weapons, (name, fighter.name)


def test_the_ninth_edition_is_refused_by_name(default):
    with pytest.raises(InputError, match="9th Edition"):
        read("9e-chaos-daemons.rosz", default)


def test_five_formats_give_one_army(default):
    def units(army):
        for unit in army.to_data()["units"]:
            gear = Counter()
            for name, count in unit["wargear"].items():
                gear[name.lower()] += count
            # New Recruit's two files give one model of each Sunforge squad another drone.
            if "Sunforge" in unit["name"]:
                gear["gun drone"] += gear.pop("marker drone", 0)
            facts = (unit[key] for key in ("name", "models", "points", "enhancements", "warlord"))
            yield (*facts, sorted(gear.items()))

    armies = {form: read(f"11e-tau-a-{form}.txt", default) for form in FIVE}
    for army in armies.values():
        assert sorted(units(army)) == sorted(units(armies["app"]))
        assert (army.detachments, army.unresolved) == (armies["app"].detachments, [])
    pairs = {
        form: sorted((a.units[u.attached_to - 1].name, u.name) for u in a.units if u.attached_to)
        for form, a in armies.items()
    }
    assert len(pairs["app"]) == 5
    assert pairs["app"] == pairs["app-french"] == pairs["warorgan"]


def test_five_formats_give_one_matrix(default):
    pairs = ["Farsight + Sunforge", "Enforcer + Fireknife", "Coldstar + Starscythe"]
    pairs += ["Coldstar + Starscythe", "Coldstar + Sunforge"]

    def rows(form):
        text = (FOLDER / "rosters" / f"11e-tau-a-{form}.txt").read_text(encoding="utf-8")
        attach = pairs if "FACTION KEYWORD" in text else []
        if attach:
            text = re.sub(r"(?s)(Sunforge Shas.vre.*?)Marker Drone", r"\1Gun Drone", text)
        answer = api.matrix({"army": {"text": text, "attach": attach}}, default)
        return sorted(
            [
                round(cell["share"], 9)
                for grid in answer["grids"]
                for cell in grid["cells"][row]
                if cell
            ]
            for row in range(len(answer["army"]["units"]))
        )

    first, *others = map(rows, FIVE)
    assert others == [first] * 4


def test_model_counts_agree_with_the_wh40kdc_importer(default):
    from wh40kdc import Dataset
    from wh40kdc.imports import try_import_roster

    dataset = Dataset.embedded()
    # It counts the French export's "Attachée en tant que" lines as models.
    for name in (name for name in expected() if name.endswith(".txt") and "french" not in name):
        text = (FOLDER / "rosters" / name).read_text(encoding="utf-8")
        theirs = try_import_roster(text, dataset)["roster"]["units"]
        ours = read(name, default).units
        assert [unit.models for unit in ours] == [unit["model_count"] for unit in theirs], name
