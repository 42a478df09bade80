"""The corrections to `wh40kdc`, and wargear that must not be silent, on both sources."""

import os
from collections import Counter
from pathlib import Path

import pytest
from wh40kdc.data.bundle import raw_data

from oddsmith import api
from oddsmith.datasheets import compare
from oddsmith.datasheets.lookup import family
from oddsmith.datasheets.records import OUTDATED, Ability, Datasheet
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources import kdc
from oddsmith.datasheets.sources.detect import read_source
from oddsmith.datasheets.sources.kdc.bundle import Bundle
from oddsmith.datasheets.sources.kdc.corrections import corrected
from oddsmith.datasheets.sources.kdc.items import accounted_for
from oddsmith.datasheets.sources.kdc.units import datasheet
from oddsmith.names import loose

FOLDER = os.environ.get("ODDSMITH_REAL_DATA", "")
REAL_DATA = [pytest.mark.slow, pytest.mark.skipif(not FOLDER, reason="no real data is given")]
MARINES, GUARD, CHILDREN = "Adeptus Astartes", "Death Guard", "Emperor’s Children"


@pytest.fixture(scope="module")
def uncorrected():
    bundle = Bundle(raw_data())
    return {(s.faction, s.name): s for s in (datasheet(bundle, unit) for unit in bundle.units)}


@pytest.fixture(scope="module")
def default():
    return kdc.translate()


@pytest.fixture(scope="module")
def printed():
    return read_source(Path(FOLDER, "datacards-11e.tar.xz"))[0]


@pytest.fixture(scope="module", params=["default", pytest.param("printed", marks=REAL_DATA)])
def catalogue(request, default):
    imported = [request.getfixturevalue("printed")] if request.param == "printed" else []
    return Snapshot([default, *imported])


@pytest.mark.slow
def test_every_correction_finds_its_fault_in_the_pinned_package(uncorrected):
    assert corrected(uncorrected.values())[1] == []


def test_a_package_that_has_changed_wins_line_by_line(uncorrected):
    data = uncorrected[GUARD, "Defiler"].to_data()
    [lascannon] = next(i for i in data["wargear"] if i["name"] == "Hades lascannon")["profiles"]
    lascannon["skill"] = 2
    [sheet], idle = corrected([Datasheet.read(data)])
    guns = {p.name: (p.skill, p.keywords) for item in sheet.wargear for p in item.profiles}
    assert guns["Hades lascannon"] == (2, ("Rapid Fire 1",))
    assert guns["Hades battle cannon"] == (3, ("Blast", "Lethal Hits"))
    assert "Death Guard, Defiler: Hades lascannon" in idle


def test_a_package_that_is_already_right_is_left_alone(uncorrected):
    right, _ = corrected(uncorrected.values())
    assert corrected(right)[0] == right


def test_a_package_that_gains_the_missing_datasheet_wins(uncorrected):
    theirs = uncorrected[MARINES, "Land Raider"].replace(name="Defiler", faction=CHILDREN)
    sheets, _ = corrected([uncorrected["Chaos Space Marines", "Defiler"], theirs])
    assert [s.models for s in sheets if s.faction == CHILDREN] == [theirs.models]


@pytest.mark.parametrize(
    ("faction", "leader", "joins", "does_not"),
    [
        ("Chaos Space Marines", "Sorcerer", "Legionaries", "Rubric Marines"),
        ("Thousand Sons", "Sorcerer", "Rubric Marines", "Legionaries"),
        ("Agents of the Imperium", "Inquisitor", "Intercessor Squad", "Infantry"),
    ],
)
def test_a_leader_joins_the_units_of_its_own_list(uncorrected, faction, leader, joins, does_not):
    assert {joins, does_not} & set(uncorrected[faction, leader].leads) == {joins}


def test_an_item_whose_only_rule_is_retired_is_a_gap():
    model = {"name": "Lurker", "toughness": 4, "wounds": 1, "save": 4, "wargear": ["Lamp", "Bell"]}
    rules = [
        Ability(name="Glow", wargear="Lamp", basis="book"),
        Ability(name="Toll", wargear="Bell", basis="retired"),
    ]
    items = [{"name": "Lamp"}, {"name": "Bell"}]
    sheet = Datasheet.read({"name": "L", "models": [model], "wargear": items, "abilities": rules})
    assert [a.wargear for a in accounted_for(sheet).abilities if a.not_modelled] == ["Bell"]


def army(faction, unit, *lines):
    head = f"Test (300 Points)\n\n{faction}\nIncursion (1,000 Points)\n\nOTHER DATASHEETS\n"
    return "\n".join([head, f"{unit} (300 Points)", *(f"  {line}" for line in lines)])


def models(*kinds):
    """Each kind is its count and name, then its items with their totals."""
    return [f"{'   ◦' if i else '•'} {line}" for kind in kinds for i, line in enumerate(kind)]


DEFILER = ["• 2x Excruciator cannon", "• 1x Hades battle cannon", "• 1x Hades lascannon"]
SUNFORGE = models(
    ["1x Crisis Sunforge Shas’vre", "2x Fusion blaster", "2x Gun Drone"],
    ["2x Crisis Sunforge Shas’ui", "4x Fusion blaster", "2x Gun Drone"],
)
PRIME = ["• 1x Lash whip", "• 1x Rending claw", "• 1x Scything talons"]


@pytest.mark.parametrize(
    ("faction", "unit", "lines", "more", "attacks"),
    [
        # 2 x 6 + (D6+3) + 2 + 4, with no Rapid Fire.
        (GUARD, "Defiler", [*DEFILER, "• 1x Heavy reaper autocannon"], {}, "49/2"),
        # 2 x 6 + (D6+3) + 2 + (D6+3).
        (CHILDREN, "Defiler", [*DEFILER, "• 1x Heavy baleflamer"], {}, "27"),
        ("Space Marines", "Land Raider", [], {"weapons": ["godhammer lascannon"]}, "4"),
        # The whip's 8 are Extra Attacks, beside the talons' 6.
        ("Tyranids", "Tyranid Prime with Lash Whip", PRIME, {"melee": True}, "14"),
        # Six blasters of one shot, and four drones of two.
        ("T’au Empire", "Crisis Sunforge Battlesuits", SUNFORGE, {}, "14"),
        # Two of the four have a lascannon, of one shot.
        ("Chaos Space Marines", "Havocs", [], {"weapons": ["havoc lascannon"]}, "2"),
    ],
)
@pytest.mark.slow
def test_a_listed_unit_has_its_printed_attacks(catalogue, faction, unit, lines, more, attacks):
    target = "10 Necron Warriors" if more.get("melee") else "Doomsday Ark"
    request = {"attacker": unit, "attacker_army": army(faction, unit, *lines), "target": target}
    scenario = api.matchup(request | more, catalogue) | {"situation": {"half_range": True}}
    assert api.attack(scenario, exact=True)["attacks"]["mean"] == attacks


@pytest.mark.parametrize(("drones", "wounds"), [(1, 5), (2, 6)])
def test_each_shield_drone_adds_a_wound(catalogue, drones, wounds):
    unit = "Crisis Sunforge Battlesuits"
    lines = models(
        ["1x Crisis Sunforge Shas’vre", "2x Fusion blaster", f"{drones}x Shield Drone"],
        ["2x Crisis Sunforge Shas’ui", "4x Fusion blaster"],
    )
    request = {"attacker": "Tyrannofex", "target": unit}
    scenario = api.matchup(request | {"target_army": army("T’au Empire", unit, *lines)}, catalogue)
    assert sorted(group["wounds"] for group in scenario["target"]["groups"]) == [4, wounds]


def loadout(sheet):
    names, size = {item.key: item.name for item in sheet.wargear}, sheet.compositions[0].models
    return Counter(
        loose(names[key].partition("(")[0])
        for model in sheet.models
        for key in Counter(model.wargear).elements()
        for _ in range(size.get(model.name, 0))
    )


@pytest.mark.slow
@pytest.mark.skipif(not FOLDER, reason="no real data is given")
def test_the_default_agrees_with_the_print_where_the_codex_is_the_same(default, printed):
    cards = [sheet for sheet in printed.datasheets if OUTDATED not in sheet.guesses]
    differing, compared = {"models": [], "weapons": [], "loadouts": []}, Counter()
    for card, ours in compare.pairs([*cards, *default.datasheets]):
        if family(card.faction) == family(ours.faction):
            facts = [f for f in compare.facts(card, ours) if f[0] != "points"]
            for kind, about, *values in [*facts, ("loadouts", "", loadout(card), loadout(ours))]:
                compared[kind] += 1
                differing[kind] += [f"{ours.name} {about}".strip()] * (values[0] != values[1])
    for kind, names in differing.items():
        print(f"{kind}: {compared[kind] - len(names)} of {compared[kind]} agree; not {names}")
    assert compared["models"] > 750
    assert differing["models"] == []
    assert all(len(names) <= 5 for names in differing.values())


@pytest.mark.parametrize(
    ("faction", "unit", "profiles"),
    [
        (MARINES, "Commander Dante", {(5, 6, 2, 4)}),
        (MARINES, "Deathwing Terminator Squad", {(6, 3, 2, 4)}),
        (MARINES, "Lion El’Jonson", {(10, 16, 2, 3)}),
        (MARINES, "Crusader Squad", {(5, 2, 3, None), (4, 2, 4, None)}),
        (MARINES, "Redemptor Dreadnought", {(10, 12, 2, None)}),
        ("Orks", "Gunwagon", {(12, 16, 3, 6)}),
    ],
)
def test_a_unit_has_the_new_codexs_profiles(default, faction, unit, profiles):
    [sheet] = (s for s in default.datasheets if (s.faction, s.name) == (faction, unit))
    assert {(m.toughness, m.wounds, m.save, m.invuln) for m in sheet.models} == profiles


def test_profiles_that_share_a_name_are_mended_apart(uncorrected):
    [sheet], _ = corrected([uncorrected[MARINES, "Watch Master"]])
    spears = {(p.melee, str(p.strength), str(p.damage)) for i in sheet.wargear for p in i.profiles}
    assert spears == {(False, "5", "2"), (True, "6", "2")}


def test_a_datasheet_that_the_new_codex_dropped_says_so(default):
    [sheet] = (s for s in default.datasheets if s.name == "Tactical Squad")
    assert any("the new codex dropped it" in guess for guess in sheet.guesses)


def test_a_detachment_in_the_book_has_no_stand_in_for_its_rule(default):
    saga = (a for a in default.abilities if a.detachment == "Saga of the Bold")
    assert [a.name for a in saga if a.kind == "detachment"] == ["Heroes All"]
