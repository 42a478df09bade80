import pytest

from oddsmith import api
from oddsmith.datasheets.catalogue import Scope
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError, LimitError
from oddsmith.fielding.fielded import muster
from oddsmith.lists import pick, read_army
from tests.lists import lists
from tests.lists.lists import as_json, as_ros, profile, roster, selection, summary, zipped

NOTHING = Snapshot()
FORMS = {
    "json": as_json,
    "json in UTF-16": lambda tree: as_json(tree).encode("utf-16"),
    "json in a code block": lambda tree: f"```json\n{as_json(tree)}\n```\n",
    "json with en dashes": lambda tree: as_json(tree).replace(" - ", " – "),
    "ros": as_ros,
    "ros pasted": lambda tree: "\n" + as_ros(tree).decode(),
    "rosz": lambda tree: zipped(**{"another name.ROS": as_ros(tree)}),
}


def units_of(tree):
    return tree["forces"][0]["selections"]


def target(tree, name):
    return muster(NOTHING, pick(read_army(as_json(tree), NOTHING), name)).defence(None).unit


@pytest.mark.parametrize("form", FORMS)
def test_it_needs_no_catalogue(form):
    army = read_army(FORMS[form](roster()), NOTHING)
    pikes = ("Pike Squad", 5, 90, {"Pike": 5, "Peat gun": 3, "Bog-mortar": 2, "Dart thrower": 1})
    assert summary(army) == [lists.EXPECTED[0], pikes, lists.EXPECTED[2]]
    assert (army.edition, army.faction, army.detachments) == ("10e", "Fen Wardens", ("Mist Host",))
    assert (army.units[0].warlord, army.units[0].enhancements) == (True, ("Eel Charm",))
    assert army.unresolved == []


def test_profiles_and_rules_come_from_the_file():
    tree = roster()
    assert [(g.count, g.wounds) for g in target(tree, "Pike Squad").groups] == [(4, 1), (1, 2)]
    assert [(g.invuln, g.fnp) for g in target(tree, "Reeve").groups] == [(4, None)]
    assert [(g.wounds, g.fnp) for g in target(tree, "Crawler").groups] == [(12, 5)]
    crawler = muster(NOTHING, pick(read_army(as_ros(tree), NOTHING), "Crawler"))
    assert [(w.count, str(w.strength)) for w in crawler.offence(False).weapons] == [(2, "9")]


def test_copies_of_a_unit_keep_their_own_profiles():
    tree = roster()
    units_of(tree).append(units_of(tree)[-1] | {"profiles": [lists.body("Marsh Crawler", 14)]})
    assert [target(tree, f"Crawler #{n}").groups[0].wounds for n in (1, 2)] == [12, 14]


def test_an_enhancements_text_is_applied_to_its_bearer():
    tree = roster()
    charm = units_of(tree)[2]["selections"][-1]
    text = "The bearer has the Feel No Pain 4+ ability."
    charm["profiles"] = [profile("Eel Charm", "Abilities", Description=text)]
    groups = target(tree, "Pike Squad + Reeve").groups
    assert [(group.character, group.fnp) for group in groups] == [(False, None)] * 2 + [(True, 4)]


def test_wounds_that_the_export_has_added_are_not_added_again():
    tree = roster()
    plating = profile(
        "Plating", "Abilities", Description="Add 1 to the bearer's Wounds characteristic."
    )
    units_of(tree)[-1]["selections"].append(selection("Plating", "upgrade", 1, profiles=[plating]))
    assert target(tree, "Crawler").groups[0].wounds == 12


def test_a_source_overrides_the_files_profiles():
    tree = roster()
    units_of(tree)[-1]["profiles"] = [lists.body("Marsh Crawler", 99)]
    for scope, wounds in ((Scope(), 99), (Scope(source="bsdata"), 12), (Scope(edition="11e"), 12)):
        army = read_army(as_json(tree), lists.catalogue(), scope)
        assert army.units[2].datasheet.models[0].wounds == wounds
        assert army.unresolved == []


def test_eleventh_edition_and_allied_forces():
    tree = roster("Warhammer 40,000 11th Edition")
    allies = {"catalogueName": "Dune Raiders", "selections": [units_of(tree).pop()]}
    tree["forces"][0]["forces"] = [allies]
    army = read_army(as_ros(tree), NOTHING)
    assert (army.edition, army.faction, army.points) == ("11e", "Fen Wardens", 1200)
    assert army.units[2].datasheet.faction == "Dune Raiders"


def test_a_negative_number_is_shown_and_not_counted():
    tree = roster()
    units_of(tree)[3]["selections"].append(selection("Pikeman", "model", -3))
    army = read_army(as_json(tree), NOTHING)
    assert army.units[1].models == 5
    assert [(problem.name, problem.unit) for problem in army.unresolved] == [("-3x Pikeman", 2)]


def test_a_unit_without_a_profile_is_listed_as_incomplete():
    tree = roster()
    units_of(tree)[-1]["profiles"] = []
    army = read_army(as_json(tree), NOTHING)
    assert (army.points, army.units[2].models) == (1200, 1)
    assert army.units[2].datasheet.incomplete


ROS = as_ros(roster())
BAD = {
    "9th Edition": as_ros(roster("Warhammer 40,000 9th Edition")),
    "Age of Bogs": as_json(roster("Age of Bogs")),
    "XML is cut short": ROS[:900],
    "not valid JSON": as_json(roster())[:900],
    "archive is cut short": zipped(**{"a.ros": ROS})[:300],
    "entities": b'<?xml version="1.0"?><!DOCTYPE r [<!ENTITY a "b">]><roster name="&a;"/>',
    "leaves the archive": zipped(**{"../a.ros": ROS}),
    "holds 0 .ros": zipped(**{"a.txt": ROS}),
    "holds 2 .ros": zipped(**{"a.ros": ROS, "b.ros": ROS}),
    "data import": '{"catalogue": {}}',
    "has no units": as_json(roster() | {"forces": []}),
    "not laid out as": as_json(roster() | {"forces": [{"selections": [7]}]}),
    "number of 'Reed pistol' is null": as_json(roster()).replace('"number": 2', '"number": null'),
    "cost of 'Pike Squad' is 'n/a'": as_json(roster()).replace('"value": 90', '"value": "n/a"'),
    "an entry in 'Treads' has no name": as_json(roster()).replace(
        '"Treads", "typeN', 'null, "typeN'
    ),
    "JSON has no comments": f"// mine\n{as_json(roster())}",
    "not a whole number": as_json(roster()).replace('"number": 2', '"number": 1e99'),
}


@pytest.mark.parametrize("words", BAD)
def test_refusals(words):
    with pytest.raises(InputError, match=words):
        read_army(BAD[words], NOTHING)


def test_a_zip_bomb_is_refused():
    with pytest.raises(LimitError, match="zip bomb"):
        read_army(zipped(**{"a.ros": b" " * 30_000_000}), NOTHING)


@pytest.mark.parametrize("form", [as_json, as_ros])
@pytest.mark.parametrize("end", ["leader", "bodyguard"])
def test_an_association_attaches_by_id(form, end):
    tree = roster("Warhammer 40,000 11th Edition")
    reeve, pikes = units_of(tree)[2:4]
    units_of(tree).append(second := pikes | {"id": "b"})
    reeve["id"], pikes["id"] = "r", "a"
    if end == "leader":
        reeve["associations"] = [{"type": "outgoing", "to": "b", "name": "Supporting"}]
    else:
        second["incomingAssociations"] = [{"type": "incoming", "from": "r", "name": "Supporting"}]
    army = read_army(form(tree), NOTHING)
    roles = [(unit.role, unit.attached_to) for unit in army.units]
    assert roles == [("support", 4), ("", None), ("", None), ("bodyguard", None)]


def test_an_association_with_nothing_is_unresolved():
    tree = roster()
    units_of(tree)[2]["associations"] = [{"type": "outgoing", "to": "gone", "name": "Leading"}]
    assert [(u.kind, u.unit) for u in read_army(as_json(tree), NOTHING).unresolved] == [
        ("attachment", 1)
    ]


WEAPONS = "characteristic of the bearer's melee weapons."


@pytest.mark.parametrize(
    ("text", "attacks", "needs"),
    [
        (f"Add 2 to the Attacks {WEAPONS}", 5, 4),
        (f"Add 1 to the Strength {WEAPONS}", 5, 4),
        (
            "Each time the bearer makes a melee attack, add 1 to the Strength characteristic of "
            "that attack.",
            5,
            3,
        ),
        (
            f"Add 1 to the Attacks {WEAPONS} While the bearer is within range of an objective "
            f"marker, add 3 to the Attacks {WEAPONS[:-1]} instead.",
            7,
            4,
        ),
    ],
    ids=["attacks", "strength", "of an attack", "instead"],
)
def test_an_enhancement_counts_once(text, attacks, needs):
    tree = roster()
    units_of(tree)[2]["selections"][-1]["profiles"] = [
        profile("Eel Charm", "Abilities", Description=text)
    ]
    army = {"attacker_army": as_json(tree), "target_army": as_json(tree)}
    asked = {"attacker": "Reeve", "target": "Crawler", "melee": True} | army
    answer = api.attack(api.matchup(asked, NOTHING) | {"situation": {"on_objective": True}})
    assert (answer["attacks"]["mean"], answer["batches"][0]["wound"]) == (attacks, [needs])
