import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.datasheets.sources.prose import compositions, of_size
from oddsmith.errors import InputError
from tests.importing.invented import wahapedia


@pytest.fixture(scope="module")
def imported():
    return read_files(wahapedia(), "here")[0]


def test_a_squad(imported):
    wardens = imported.datasheets[0]
    assert (wardens.edition, wardens.faction_keywords) == ("10e", ("Ashen Host",))
    assert [(size.models, size.points) for size in wardens.sizes] == [
        ({"Warden Sergeant": 1, "Wardens": 3, "Wardens (2)": 1}, 90),
        ({"Warden Sergeant": 1, "Wardens": 8, "Wardens (2)": 1}, 170),
    ]
    assert [(m.wounds, m.keywords, m.wargear) for m in wardens.models] == [
        (3, ("Psyker",), {"Ember pistol": 2}),
        (2, (), {"Ash rifle": 1}),
        (2, (), {"Arc lance": 1}),
    ]
    assert [[weapon.keywords for weapon in item.profiles] for item in wardens.wargear] == [
        [("rapid fire 1",)],
        [("pISTOl", "zesty")],
        [("torrent",), ()],
    ]
    [option] = wardens.options
    assert (option.takes, option.most, option.per_models) == ({"Arc lance": 1}, 1, 5)
    assert not wardens.incomplete


def test_a_walker(imported, store):
    store.save([imported])
    assert imported.datasheets[1].leads == ("Ash Wardens",)
    request = {"attacker": "K-9 Strider", "target": "K-9 Strider", "melee": True}
    scenario = api.matchup(request, store)
    [group] = scenario["target"]["groups"]
    assert (group["fnp"], group["damaged_at"], group.get("invuln")) == (6, 4, None)
    # 4 attacks, 4+ to hit, 5+ to wound, a 3+ save, damage 2 and Feel No Pain 6+
    assert api.attack(scenario, exact=True)["wounds_lost"]["mean"] == "10/27"


def test_a_record_may_break_across_lines(imported):
    [stratagem] = imported.abilities
    [rule] = stratagem.rules
    assert (stratagem.name, stratagem.detachment) == ("Dig In", "Ash Vigil")
    assert (rule.effect.invuln, rule.effect.when, rule.only) == (4, ("melee",), ("INFANTRY",))


def test_the_report_names_what_was_left_out(imported):
    skipped = "\n".join(imported.report.skipped)
    for part in ("'zesty'", "On a whim", "Enhancements.csv"):
        assert part in skipped


def test_the_newest_export_is_read():
    files = {
        f"{folder}/{name}": raw
        for folder, date in (("a", "2026-02-01"), ("b", "2025-12-01"))
        for name, raw in wahapedia(Last_update=f"last_update|\n{date} 10:00:00|\n").items()
    }
    [imported] = read_files(files, "here")
    assert imported.origin.version == "2026-02-01"
    assert "b: an older export than a" in imported.report.skipped


def test_alternative_compositions():
    options = compositions(["1 Herder and 10 Imps", "OR", "2 Herders and 20 Imps"])
    assert of_size(options, 22) == {"Herder": 2, "Imps": 20}
    assert of_size(options, 15) is None


def test_a_cut_or_absent_table_is_refused():
    files = wahapedia()
    with pytest.raises(InputError, match=r"Datasheets_wargear\.csv: the file is cut short"):
        read_files(files | {"Datasheets_wargear.csv": files["Datasheets_wargear.csv"][:-9]}, "here")
    del files["Datasheets_models.csv"]
    with pytest.raises(InputError, match=r"also needs Datasheets_models\.csv"):
        read_files(files, "here")


def test_a_table_cut_between_records_leaves_its_units_incomplete():
    files = wahapedia()
    for table in ("wargear", "models", "keywords", "unit_composition"):
        name = f"Datasheets_{table}.csv"
        cut = files[name][: files[name].index(b"\n002|") + 1]
        assert read_files(files | {name: cut}, "here")[0].datasheets[1].incomplete, table


def test_hunter_profiles_and_the_core_damaged_ability_of_11th_edition(store):
    tables = {name: raw.replace(b"40k10ed", b"40k11ed") for name, raw in wahapedia().items()}
    tables["Datasheets.csv"] = tables["Datasheets.csv"].replace(b"1-4", b"few")
    tables["Abilities.csv"] += b"09|Damaged||Hurt.|\r\n"
    tables["Datasheets_abilities.csv"] += b"002|09|||Core|5|\r\n"
    tables["Datasheets_wargear.csv"] += (
        b"002||Stomp and kick - Hunter||Melee|Melee|9|2|14|-4|6|\r\n"
    )
    store.save(read_files(tables, "here"))
    assert lookup.find(store, "K-9 Strider").models[0].damaged_at == 5

    def wounds_lost(keyword):
        target = {"toughness": 4, "keywords": [keyword], "groups": [{"wounds": 60, "save": 7}]}
        profiles = lookup.find(store, "K-9 Strider").wargear[0].profiles
        answer = api.attack({"weapons": [profiles[1].to_data()], "target": target})
        return answer["wounds_lost"]["mean"]

    assert wounds_lost("Infantry") == 0
    assert wounds_lost("Vehicle") == pytest.approx(9 * 5 / 6 * 5 / 6 * 6)
