import json

import pytest

from oddsmith import api
from oddsmith.datasheets.kits import Armoury
from oddsmith.datasheets.sources.detect import read_files, read_source
from oddsmith.errors import InputError, LimitError
from tests.importing import invented as make


def read(edition="11e", units=None):
    [imported] = read_files(make.bsdata(edition, units), "here")
    return imported


def only(unit):
    [sheet] = read(units=[unit]).datasheets
    return sheet


@pytest.mark.parametrize("edition", ["11e", "10e"])
def test_a_squad(edition):
    wardens = read(edition).datasheets[0]
    assert (wardens.name, wardens.faction, wardens.edition) == (
        "Ash Wardens",
        "Ashen Host",
        edition,
    )
    assert [(size.models, size.points) for size in wardens.sizes] == [
        ({"Warden Sergeant": 1, "Warden": 4}, 90),
        ({"Warden Sergeant": 1, "Warden": 9}, 170),
    ]
    assert {m.name: (m.wounds, m.invuln, m.wargear) for m in wardens.models} == {
        "Warden Sergeant": (3, 5, {"Ember pistol": 2, "Cinder blade": 1}),
        "Warden": (2, 5, {"Ash rifle": 1}),
        "Warden w/ arc lance": (2, 5, {"Arc lance": 1}),
    }
    items = {item.name: item.profiles for item in wardens.wargear}
    assert "Relic gun" not in items
    assert [(w.name, str(w.strength)) for w in items["Arc lance"]] == [
        ("Arc lance - wide", "4"),
        ("Arc lance - thin", "8"),
    ]
    assert [(o.model, o.takes, o.replaces, o.most) for o in wardens.options] == [
        ("Warden Sergeant", {"Slab shield": 1}, {"Cinder blade": 1}, None),
        ("Warden", {"Arc lance": 1}, {"Ash rifle": 1}, 1),
    ]
    assert "'Melee weapon' has no default, so it has Cinder blade" in wardens.guesses
    assert not wardens.incomplete


def test_xml_and_json_agree():
    tenth, eleventh = (read(edition).datasheets for edition in ("10e", "11e"))
    assert [sheet.replace(edition="11e") for sheet in tenth] == list(eleventh)


def test_a_leader_keeps_its_saves_and_shares_its_drill(store):
    store.save([read()])
    shown = api.datasheet({"name": "Ash Wardens + Warden Captain"}, store)
    saves = {g["name"]: (g["invuln"], g.get("fnp")) for g in shown["target"]["groups"]}
    assert saves == {"Warden": (5, None), "Warden Sergeant": (5, None), "Warden Captain": (4, 5)}
    assert shown["points"] == 160
    assert any(line.startswith("Drill") for line in shown["applied"])
    assert any(
        line.startswith("Feel No Pain 6+") and "Ash Vigil" in line for line in shown["available"]
    )
    captain = read().datasheets[1]
    assert (captain.leads, captain.legends) == (("Ash Wardens",), True)


def test_a_detachment_changes_the_odds(store):
    store.save([read()])
    request = {"attacker": "Ash Wardens", "target": "Ash Wardens", "weapons": ["Ash rifle"]}
    hits = [
        api.attack(api.matchup(request | {"with": on}, store), exact=True)["hits"]["mean"]
        for on in ([], ["Ash Vigil"])
    ]
    assert hits == ["16/3", "56/9"]  # 8 shots at 2/3, then at 7/9


def test_an_absent_library_makes_a_unit_incomplete_and_not_unarmed():
    files = make.bsdata()
    del files["armoury.json"]
    wardens, captain = read_files(files, "here")[0].datasheets
    assert "Ash rifle" in wardens.incomplete[0]
    assert not captain.incomplete


@pytest.mark.parametrize("name", ["Invulnerable Save", "Drill"])
def test_an_absent_profile_is_named(name):
    parts = {"profiles": [make.body("Hulk")], "infoLinks": [make.link(name, "profile")]}
    assert name in only(make.entry("Hulk", "model", **parts)).incomplete[0]


def test_a_lone_catalogue_finds_its_links_beside_it(tmp_path):
    make.written(tmp_path, make.bsdata() | {"other.json": b"{"})
    assert read_source(tmp_path / "host.json")[0].datasheets == read().datasheets


def test_whole_compositions_and_prices_by_model():
    def mob(size):
        imps = make.entry("Imp", "model", size, size, points=5, profiles=[make.body("Imp")])
        return make.entry(f"{size} Imps", "upgrade", selectionEntries=[imps])

    choice = make.group("Composition", 1, 1, mob(10), mob(20), defaultSelectionEntryId="10 Imps")
    sheet = only(make.entry("Imps", "upgrade", selectionEntryGroups=[choice]))
    assert [(size.total, size.points) for size in sheet.sizes] == [(10, 50), (20, 100)]


def test_modifiers_reach_profiles_elsewhere_in_the_tree():
    tougher = make.modifier("increment", "W", 1, scope="model", affects="profiles.Unit")
    harder = make.modifier("increment", "D", 2, affects="self.entries.profiles.Ranged Weapons")
    never = harder | {"conditions": [make.condition("atLeast", 1, "elsewhere", "force")]}
    gear = [
        make.item("Plates", modifiers=[tougher]),
        make.item("Spare plates", least=0, modifiers=[tougher]),
        make.item("Gun", make.gun("Gun", d="D6")),
    ]
    parts = {"profiles": [make.body("Hulk")], "selectionEntries": gear}
    sheet = only(make.entry("Hulk", "model", modifiers=[harder, never], **parts))
    assert sheet.models[0].wounds == 3
    assert str(sheet.wargear[0].profiles[0].damage) == "D6+2"


def test_wargear_with_a_text_and_a_modifier_counts_once(store):
    tougher = make.modifier("increment", "W", 1, scope="model", affects="profiles.Unit")
    text = make.ability("Plates", "Add 1 to the bearer’s Wounds characteristic.")
    parts = {"selectionEntries": [make.item("Plates", text, modifiers=[tougher])]}
    again = make.modifier("increment", "W", 1, make.condition("atLeast", 1, "Plates", "self"))
    body = make.body("Hulk") | {"modifiers": [again]}
    store.save([read(units=[make.entry("Hulk", "model", profiles=[body], **parts)])])
    assert api.datasheet({"name": "Hulk"}, store)["target"]["groups"][0]["wounds"] == 3


@pytest.mark.parametrize(
    ("column", "note", "always", "limited"),
    [
        ("4+", None, 4, []),
        ("5+ (Ranged)", None, None, [(5, ("ranged",), False)]),
        (
            "5+*",
            "It has a 5+ invulnerable save against melee attacks.",
            None,
            [(5, ("melee",), False)],
        ),
        ("6+", "It is improved to 4+ against Psychic Attacks.", 6, [(4, ("psychic",), False)]),
        ("5+*", None, None, [(5, (), True)]),
    ],
)
def test_invulnerable_saves(column, note, always, limited):
    notes = [make.ability("Invulnerable Save", note)] if note else []
    sheet = only(make.entry("Hulk", "model", profiles=[make.body("Hulk", InSv=column), *notes]))
    rules = [rule for ability in sheet.abilities for rule in ability.rules]
    assert sheet.models[0].invuln == always
    assert [(r.effect.invuln, r.effect.when, bool(r.condition)) for r in rules] == limited


def test_a_group_of_one_is_an_exclusive_choice():
    guns = [make.item(name, make.gun(name), least=0) for name in ("Ash gun", "Soot gun")]
    tank = make.entry(
        "Tank",
        "model",
        points=50,
        profiles=[make.body("Tank")],
        selectionEntries=[make.item("Flare", make.gun("Flare"), least=0)],
        selectionEntryGroups=[make.group("Turret", 0, 1, *guns)],
    )
    sheet = only(tank)
    kits = Armoury(sheet, sheet.models).kits(sheet.models[0], ["Ash gun", "Soot gun", "Flare"])
    assert {frozenset(kit.carries) for kit in kits} == {
        frozenset(turret + flare)
        for turret in ([], ["Ash gun"], ["Soot gun"])
        for flare in ([], ["Flare"])
    }


def test_an_optional_model_does_not_help_a_unit_that_lacks_it():
    text = make.ability("Salve", "Models in this unit have the Feel No Pain 5+ ability.")
    models = [make.entry("Imp", "model", 5, 5), make.entry("Medic", "model", 0, 1, profiles=[text])]
    sheet = only(make.entry("Imps", "unit", profiles=[make.body("Imp")], selectionEntries=models))
    assert sheet.abilities[0].rules[0].condition == "the unit includes Medic"


def test_a_weapon_with_no_fixed_profile_is_named():
    gear = [make.item("Oddity", make.gun("Oddity", s="*"))]
    sheet = only(make.entry("Hulk", "model", profiles=[make.body("Hulk")], selectionEntries=gear))
    assert "Oddity" in sheet.incomplete[0]
    assert "'*'" in sheet.incomplete[0]


def test_another_edition_is_skipped_among_others_and_refused_alone():
    stray = {"old/host.cat": make.bsdata("10e")["host.cat"]}
    [imported] = read_files(make.bsdata() | stray, "here")
    assert imported.report.skipped[0].startswith("old/host.cat")
    with pytest.raises(InputError, match="Only Warhammer 40,000 11e and 10e"):
        read_files(make.bsdata("ninth"), "here")


@pytest.mark.parametrize("key", ["entryLinks", "infoLinks"])
def test_a_link_cycle_is_refused(key):
    kind = "infoGroup" if key == "infoLinks" else "selectionEntry"
    loop = make.entry("Loop", "unit", **{key: [make.link("Loop", kind)]})
    with pytest.raises(InputError, match=r"host\.json.*'Loop' form a cycle"):
        read(units=[loop])


def test_links_that_multiply_are_refused():
    levels = [
        make.entry(
            f"L{n}", "unit" if n == 0 else "upgrade", entryLinks=[make.link(f"L{n + 1}")] * 9
        )
        for n in range(12)
    ]
    with pytest.raises(LimitError, match="too many choices"):
        read(units=levels)


@pytest.mark.parametrize("wrong", [7, "text", [7], [{}], None])
@pytest.mark.parametrize("key", ["entryLinks", "sharedSelectionEntries", "name"])
def test_a_misshapen_catalogue_never_crashes(key, wrong):
    files = make.bsdata()
    tree = json.loads(files["host.json"])
    tree["catalogue"][key] = [wrong]
    with pytest.raises(InputError):
        read_files(files | {"host.json": json.dumps(tree).encode()}, "here")
