"""Sweeps as a user meets them: rows, filters, the grid, the cache and refusals."""

import json
import random
import shutil
from collections import Counter
from pathlib import Path

import duckdb
import pytest

import oddsmith
from oddsmith import api, cli
from oddsmith.datasheets.records import Ability, Correction, Imported, Origin
from oddsmith.datasheets.sources import kdc
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.sweeps import chunks, grid, job, ledger
from oddsmith.warhammer import load_ruleset
from tests.sweeps.armoury import FIGURES, figures, keep, rows, sheet, stocked, weapon

WEAPONS, UNITS = 36, 6
ALL = WEAPONS * UNITS


@pytest.fixture
def store(tmp_path):
    return stocked(tmp_path / "odd's.duckdb")


def counts(store, **request):
    answer = api.sweep(request, store)
    return answer["rows"], answer["computed"], answer["cached"]


def served(store, where="true"):
    return rows(store, f"SELECT count(*) n FROM sweep WHERE {where}")[0]["n"]


def check(store, row, **scenario):
    """A row against the single attack, whose target comes from `data show`."""
    target = api.datasheet({"name": row["target"]}, store)["target"]
    arm = weapon(int(row["weapon"].split()[1])) | {"count": row["copies"]}
    expected = figures(api.attack({"weapons": [arm], "target": target} | scenario))
    assert [row[name] for name in FIGURES] == pytest.approx(expected, abs=1e-9)


def test_every_pair_has_one_row(store):
    assert counts(store) == (ALL, ALL, 0)
    found = rows(store, "FROM sweep ORDER BY ALL")
    assert len({(row["weapon_key"], row["target_key"]) for row in found}) == len(found) == ALL
    assert {(row["ruleset"], row["order_policy"]) for row in found} == {("11e", "best")}
    assert {row["leading_group"] for row in found} == {"Trooper", "Chief"}
    assert served(store, "weapon_key IN (SELECT weapon_key FROM weapons WHERE name = 'Arm 7')") == 6
    for row in random.Random(2).sample(found, 12):
        check(store, row)


def test_a_second_sweep_computes_nothing(store, monkeypatch):
    assert counts(store, faction="Tide Court", targets=["cohort b", "Cohort C"]) == (36, 36, 0)
    assert counts(store) == (ALL, ALL - 36, 36)
    monkeypatch.delattr(chunks, "compute")
    assert counts(store) == (ALL, 0, ALL)
    assert served(store) == ALL


def test_filters(store):
    melee = sum(weapon(number)["melee"] for number in range(WEAPONS))
    assert counts(store, melee=True, target_faction="Ashen Host")[0] == melee * 3
    assert counts(store, melee=False)[0] == (WEAPONS - melee) * UNITS
    assert counts(store, attackers="Cohort A", weapons=["arm 1", "arm 2"])[0] == 2 * UNITS


def test_only_a_changed_datasheet_is_computed_again(store):
    counts(store)
    keep(store, sheet(1, toughness=12))
    assert served(store, "target = 'Cohort B'") == 0
    assert served(store) == (WEAPONS - 6) * (UNITS - 1)
    assert counts(store) == (ALL, WEAPONS, ALL - WEAPONS)
    assert served(store) == ALL
    check(store, rows(store, "FROM sweep WHERE target = 'Cohort B' AND weapon = 'Arm 0'")[0])


def test_a_correction_or_an_army_rule_outdates_rows(store):
    counts(store)
    changes = {"wargear": [{"name": "Arm 0", "profiles": [{"attacks": 9}]}]}
    keep(store, corrections=[Correction(name="cohort a", changes=changes)])
    assert served(store, "attacker = 'Cohort A'") == 0 < served(store)
    assert counts(store) == (ALL, UNITS, ALL - UNITS)
    rule = {"side": "defence", "effect": {"fnp": 4}}
    keep(store, abilities=[Ability(name="Grit", kind="army", faction="Tide Court", rules=[rule])])
    assert served(store, "target_faction = 'Tide Court'") == 0
    assert counts(store) == (ALL, ALL // 2, ALL // 2)
    check(store, rows(store, "FROM sweep WHERE target = 'Cohort B' AND weapon = 'Arm 1'")[0])


@pytest.mark.slow
def test_a_changed_ruleset_policy_or_engine_is_computed_anew(store, tmp_path, monkeypatch):
    house, few = tmp_path / "house.toml", {"attackers": "Cohort A"}
    for text in ("best_save = 3", "best_save = 4"):
        house.write_text(text)
        assert counts(store, **few, ruleset=str(house)) == (36, 36, 0)
    [row] = rows(store, "FROM sweep WHERE target = 'Cohort F' AND weapon = 'Arm 0'")
    check(store, row, ruleset={"best_save": 4})
    assert counts(store, **few, ruleset=str(house), order="listed") == (36, 36, 0)
    assert served(store) == 72
    for module in (chunks, grid, ledger, job):
        monkeypatch.setattr(module, "ENGINE", "99.0")
    assert counts(store, **few, ruleset=str(house)) == (36, 36, 0)
    assert served(store) == len(rows(store, "FROM sweep_results")) == 36


@pytest.mark.slow
def test_the_grid(store):
    request = {
        "targets": "Cohort D",
        "situations": ["none", "Half range, cover", "cover; half_range"],
        "buffs": ["−1 to hit", "+1 AP, +1 to hit"],
        "copies": [1, 3],
    }
    assert counts(store, **request) == (8 * WEAPONS, 8 * WEAPONS, 0)
    where = "situation = 'cover, half_range' AND copies = 3 AND weapon IN ('Arm 12', 'Arm 25')"
    effects = {
        "-1 to hit": {"hit_modifier": -1},
        "+1 to hit, +1 AP": {"hit_modifier": 1, "improve_ap": 1},
    }
    found = rows(store, f"FROM sweep WHERE {where}")
    assert len(found) == 4
    for row in found:
        situation, attacker = {"cover": True, "half_range": True}, [effects[row["buffs"]]]
        check(store, row, situation=situation, attacker={"effects": attacker})


def test_the_export_holds_just_this_sweep(store, tmp_path):
    counts(store, buffs="+1 AP")
    path = tmp_path / "it's.parquet"
    api.sweep({"faction": "Ashen Host"}, store, export=path)
    written = duckdb.read_parquet(str(path)).order("ALL").fetchall()
    where = "faction = 'Ashen Host' AND buffs = 'none'"
    kept = rows(store, f"SELECT * EXCLUDE setting_key FROM sweep WHERE {where} ORDER BY ALL")
    assert written == [tuple(row.values()) for row in kept]
    assert len(written) == ALL // 2


def test_two_sweeps_at_once_double_no_row(store):
    def meddle(done, total):
        if not done:
            counts(store, faction="Tide Court", target_faction="Ashen Host")

    api.sweep({"chunk_size": 100, "workers": 1}, store, progress=meddle)
    assert served(store) == len(rows(store, "FROM sweep_results")) == ALL


def test_what_is_left_out_is_said(store):
    odd = [weapon(1) | {"name": "Whisperer", "keywords": ["Eerie"]}, weapon(2) | {"skill": None}]
    wargear = [{"name": each["name"], "profiles": [each]} for each in odd]
    keep(
        store,
        sheet(6).replace(name='O\'Dd \\ "one"', wargear=wargear),
        sheet(7).replace(models=[], sizes=[], wargear=[], incomplete="no profile"),
    )
    answer = api.sweep({"situations": "engaged"}, store)
    assert answer["rows"] == served(store) == (WEAPONS + 1) * (UNITS + 1)
    assert served(store, "target = 'O''Dd \\ \"one\"'") == WEAPONS + 1
    assert ["Eerie" in line for line in answer["ignored"]] == [True]
    assert ["no profile" in line or "Torrent" in line for line in answer["skipped"]] == [True] * 2
    assert any("no keywords" in note for note in answer["notes"])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"buffs": "+1 to hti"}, "buffs: .* Did you mean '\\+1 to hit'"),
        ({"situations": "covr"}, "situations: .* Did you mean 'cover'"),
        ({"situations": "distance"}, "distance=18"),
        ({"situations": "distance=far"}, "situations.distance"),
        ({"targets": "Cohart B"}, "targets: .* Nearest: 'Cohort B'"),
        ({"weapons": "?"}, "weapons: no name"),
        ({"faction": "Nobody"}, "no faction"),
        ({"ruleset": "9e"}, "ruleset: no ruleset"),
        ({"ruleset": load_ruleset().extend(wound_table=lambda s, t: 4)}, "ruleset: .* function"),
        ({"order": "Chief"}, "order: .* best-save-first"),
        ({"copies": [0]}, "copies: 0"),
        ({"workers": 0}, "workers: 0"),
        ({"workers": 2, "scheduler": "x"}, "one or the other"),
        ({"buffs": "each", "situations": "each", "copies": [*range(1, 30)]}, "limit is 5,000"),
        ({"weapon": "Arm"}, "Did you mean 'weapons'"),
    ],
)
def test_bad_requests_change_nothing(store, asked, message):
    before = store.path.read_bytes()
    with pytest.raises(InputError, match=message):
        api.sweep(asked, store)
    assert store.path.read_bytes() == before


def test_the_command(store, tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("oddsmith.datasheets.store.Store.__init__.__kwdefaults__", {"fill": False})
    command = ["sweep", "--db", str(store.path)]
    assert cli.run([*command, "--export", str(tmp_path / "no" / "a.parquet")]) == 2
    assert cli.run([*command, "--clear", "--melee"]) == 2
    assert cli.run([*command, "--target", "Cohort A", "--copies", "1", "--copies", "2"]) == 0
    assert "72" in capsys.readouterr().out
    assert cli.run([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["cached"] == WEAPONS
    assert cli.run([*command, "--clear"]) == 0
    assert counts(store) == (ALL, ALL, 0)


@pytest.mark.slow
def test_a_sample_of_the_default_data_equals_the_engine(tmp_path):
    store, draw, ruleset = Store(tmp_path / "all.duckdb"), random.Random(7), load_ruleset()
    busy = dict.fromkeys(("cover", "half_range", "stationary", "charged", "indirect"), True)
    situations = {"none": {}, ", ".join(busy): busy}
    situations["distance=13, one_shot_spent"] = {"distance": 13, "one_shot_spent": True}
    answer = api.sweep({"situations": list(situations)}, store)
    assert answer["rows"] == served(store) > 3 * 4_150_000

    arms = {row["weapon_key"]: row for row in rows(store, "FROM weapons ORDER BY weapon_key")}
    having = {}
    for row in rows(store, "FROM weapon_keywords WHERE keyword IS NOT NULL ORDER BY ALL"):
        having.setdefault(row["text"], []).append(row["weapon_key"])
    units = rows(store, "SELECT key, len(group_names) > 1 mixed FROM sweep_targets ORDER BY key")
    keys = [row["key"] for row in units if row["mixed"]] + [
        r["key"] for r in draw.sample(units, 120)
    ]
    chosen = [draw.choice(own) for own in having.values() for _ in range(5)]
    chosen += draw.sample(list(arms), 400)
    pairs = ", ".join(f"('{key}', '{draw.choice(keys)}')" for key in chosen)
    sample = rows(
        store,
        f"FROM sweep NATURAL JOIN (VALUES {pairs}) v(weapon_key, target_key)",
    )
    assert len(sample) >= 2000

    targets, seen = {key: api.datasheet({"name": key}, store) for key in keys}, Counter()
    for row in sample:
        arm, target = arms[row["weapon_key"]], targets[row["target_key"]]
        fields = ("attacks", "skill", "ap", "damage", "melee", "range")
        keywords = [text for text in arm["keywords"] if text in having]
        profile = {field: arm[field] for field in fields} | {"keywords": keywords}
        profile["strength"] = arm["strength_dice"] or arm["strength"]
        scenario = {
            "weapons": [profile],
            "target": target["target"],
            "situation": situations[row["situation"]],
        }
        expected = figures(api.attack(scenario))
        assert [row[name] for name in FIGURES] == pytest.approx(expected, abs=1e-9), row
        seen.update(ruleset.keyword(text).name for text in keywords)
    assert seen.keys() == ruleset.keywords.keys()


def test_a_sweep_outlives_a_new_translation_of_the_default_data(tmp_path, monkeypatch):
    default = Imported(origin=Origin(source="40kdc"), datasheets=[sheet(7).replace(source="40kdc")])
    monkeypatch.setattr(kdc, "translate", lambda report: default)
    path, size = tmp_path / "kept.duckdb", 3 * 6 * 3
    monkeypatch.setattr(kdc, "stamp", lambda: "first")
    assert counts(stocked(path, 2, fill=True)) == (size, size, 0)
    monkeypatch.setattr(kdc, "stamp", lambda: "second")
    reopened = Store(path)
    assert api.sql({"query": "SELECT count(*) n FROM sweep"}, reopened)["rows"] == [{"n": size}]
    assert counts(reopened) == (size, 0, size)


@pytest.mark.parametrize(
    "name",
    [
        "datasheets/abilities/wording.py",
        "datasheets/abilities/matching.py",
        "datasheets/records.py",
    ],
)
def test_the_store_is_refreshed_when_a_translator_changes(name, tmp_path, monkeypatch):
    copy = shutil.copytree(Path(oddsmith.__file__).parent, tmp_path / "oddsmith")
    before = kdc.stamp()
    monkeypatch.setattr(oddsmith, "__file__", str(copy / "__init__.py"))
    assert kdc.stamp() == before
    (copy / name).write_text("CHANGED = True")
    assert kdc.stamp() != before


def test_a_changed_datasheet_keeps_just_the_rows_whose_numbers_stand(store):
    counts(store)
    keep(store, sheet(1, toughness=12), sheet(2).replace(leads="Cohort A"))
    found = api.sql({"query": "SELECT target, count(*) n FROM sweep GROUP BY 1"}, store)["rows"]
    assert {row["target"][-1]: row["n"] for row in found} == dict.fromkeys("ACDEF", WEAPONS)
