"""A pasted or half-filled value is read rightly, refused or reported, and never passed over."""

import json

import pytest

from oddsmith import api, files
from oddsmith.datasheets.sources.detect import read_files
from oddsmith.datasheets.store import Store
from oddsmith.errors import InputError
from oddsmith.warhammer import Unit, Weapon, load_ruleset
from tests.dice.commands import answered

# It hits on 3+, and a third of the saves fail. It wounds on a 6, or with Anti on 2+.
PLAIN, ANTI = 2 / 3 / 6 / 3, 2 / 3 * 5 / 6 / 3
GUN = {"attacks": 1, "skill": 3, "strength": 4, "keywords": ["Anti-Vehicle 2+"]}
GROUP = {"wounds": 1, "save": 3}
HEADER = "unit,keywords,points,T,Sv,W,weapon,range,A,BS,S,AP,D,weapon keywords\n"
CART = f"{HEADER}Cart,Vehicle,85,10,3+,1,Gun,24,10,3+,4,0,1,Anti-Vehicle 2+\n"


def fight(gun=GUN, group=GROUP, **target):
    return {"weapons": [gun], "target": {"toughness": 10, "groups": [group]} | target}


def imported(text, name="mine.csv"):
    [read] = read_files({name: text.encode()}, name)
    return read


@pytest.mark.parametrize(
    "pasted",
    [
        "KEYWORDS: Vehicle",
        "**KEYWORDS:** Vehicle",
        "KEYWORDS – ALL MODELS: Vehicle, Smoke",
        "Smoke, Vehicle FACTION KEYWORDS: Fen Host",
        "Vehicle/Smoke",
        "Smoke | Vehicle",
        "Fen Cart\nVehicle",
        "Vehicle Smoke",
        "VEHICLE\u00a0IMPERIUM",
        "Dedicated Transport Vehicle Fen Cart",
    ],
)
def test_pasted_keywords_trigger_anti(pasted, tmp_path):
    flags = "--attacks 1 --skill 3 --strength 4 --toughness 10 --save 3 --models 1"
    store = Store(str(tmp_path / "odds.duckdb"), fill=False)
    store.save([imported(CART.replace(",Vehicle,", f',"{pasted}",').replace("24,10", "24,1"))])
    for answer in (
        answered(f"attack {flags} --keywords 'Anti-Vehicle 2+' --target-keywords '{pasted}'"),
        api.attack(fight(keywords=[pasted])),
        api.attack(fight(group=GROUP | {"keywords": pasted})),
        api.attack(api.matchup({"attacker": "Cart", "target": "Cart"}, store)),
    ):
        assert (answer["unsaved"]["mean"], answer["ignored"]) == (pytest.approx(ANTI), [])


@pytest.mark.parametrize(
    "keyword",
    ["Epic Hero", "Ash Company Strider", "Gnarled Chaos Beast", "Fen Infantry", "Reeve w/ Stilts"],
)
def test_a_keyword_of_several_words_stays_whole(keyword):
    assert Unit(keywords=keyword).keywords == (keyword,)


def test_several_words_among_others_stay_together():
    read = Unit(keywords="Infantry Epic Hero Ash Company Strider").keywords
    assert read == ("Infantry", "Epic Hero", "Ash Company Strider")


@pytest.mark.parametrize(
    ("anti", "keyword", "fix"),
    [
        ("Vehicle", "Fen Recovery Vehicle", "put commas"),
        ("Vehicle", "Vehicles Cart", "put commas"),
        ("Monster Vehicle", "Vehicle", "Put /"),
        ("Vehicle", "VehicleSmoke", "spelling"),
        ("Vehicle", "Vehical", "spelling"),
        ("Vehical", "Vehicle", "spelling"),
    ],
)
def test_a_near_miss_does_not_trigger_and_is_reported(anti, keyword, fix):
    answer = api.attack(fight(GUN | {"keywords": f"Anti-{anti} 2+"}, keywords=keyword))
    assert answer["unsaved"]["mean"] == pytest.approx(PLAIN)
    assert [fix in line for line in answer["ignored"]] == [True]


YAML = """\
name:
weapons:
  - attacks: 1
    strength: 4
    keywords:
    skill: 3+
    ap: 0
    use_lethal_hits: yes
target:
  toughness: 10
  groups:
    - wounds: 1
      invuln: null
      save: null
"""


def test_yaml_may_leave_a_list_or_a_name_empty_and_null_is_no_armour():
    assert api.attack(files.parse(YAML, "yaml"))["unsaved"]["mean"] == pytest.approx(2 / 3 / 6)


@pytest.mark.parametrize("line", ["save: null", "invuln: null", "skill: 3+", "ap: 0", "hits: yes"])
def test_an_empty_number_or_switch_in_yaml_is_refused(line):
    field = line.split()[0]
    with pytest.raises(InputError, match=f"{field} .*empty"):
        api.attack(files.parse(YAML.replace(line, field), "yaml"))


def test_blank_ap_and_damage_cells_are_reported():
    assert imported(CART).report.guessed == ()
    assert imported(CART.replace("4,0,1", "4,,")).report.guessed == (
        "Cart: Gun has no AP, so it was taken as 0",
        "Cart: Gun has no Damage, so it was taken as 1",
    )


@pytest.mark.parametrize(
    "text",
    [
        f"```csv\n{CART}```",
        f"```\n{CART}```\n",
        CART.replace("85,10", "8.5E+01,1.00E+01").replace("24,10", '"2,4E+01",1E+01'),
    ],
)
def test_a_table_in_a_fence_or_in_scientific_notation(text):
    [cart] = imported(text).datasheets
    [gun] = cart.wargear[0].profiles
    assert (cart.sizes[0].points, cart.models[0].toughness) == (85, 10)
    assert (gun.range, gun.attacks.mean) == (24, 10)


def test_a_name_may_be_null_unless_it_is_needed():
    assert Weapon.read(GUN | {"name": None}).name == ""
    with pytest.raises(InputError, match="name: this field is needed"):
        imported(json.dumps({"name": None, "toughness": 4} | GROUP), "mine.json")


def capitalised(data):
    if isinstance(data, dict):
        return {name.replace("_", " ").title(): capitalised(each) for name, each in data.items()}
    return list(map(capitalised, data)) if isinstance(data, list) else data


def test_a_scenarios_fields_in_another_case():
    scenario = fight({"one_of": [GUN]}, effects=[{"wound_modifier": 2}])
    scenario["ruleset"] = {"extends": "10e", "wound": {"modifier_cap": 2}}
    assert api.attack(capitalised(scenario))["unsaved"]["mean"] == pytest.approx(3 * PLAIN)
    assert load_ruleset({"Extends": "10e"}).allocation == load_ruleset("10e").allocation


def test_a_units_fields_and_a_corrections_in_another_case():
    cart = {"name": "Cart", "toughness": 9, "weapons": [GUN | {"name": "Gun"}]} | GROUP
    fix = {"name": "Cart", "weapons": [{"name": "Gun", "strength": 7}]}
    read = imported(json.dumps(capitalised({"units": [cart], "corrections": [fix]})), "mine.json")
    fixed = read.corrections[0].apply(read.datasheets[0])
    assert (fixed.models[0].toughness, fixed.wargear[0].profiles[0].strength.mean) == (9, 7)


def test_a_bearer_in_another_case():
    models = [{"name": name, "toughness": 4} | GROUP for name in ("Reeve", "Pike")]
    unit = {"name": "Watch", "models": models, "weapons": [GUN | {"name": "Gun", "bearer": "PIKE"}]}
    [watch] = imported(json.dumps(unit), "mine.json").datasheets
    assert [model.wargear for model in watch.models] == [{}, {"Gun": 1}]


def test_a_field_in_two_cases_is_refused():
    with pytest.raises(InputError, match=r"target\.toughness: this field is given twice"):
        api.attack(fight(Toughness=4))


def test_no_spelling_of_ruleset_opens_a_file_for_a_server(tmp_path):
    (tmp_path / "club.toml").write_text('extends = "10e"')
    scenario = fight() | {"Ruleset": str(tmp_path / "club.toml")}
    assert api.attack(scenario)["ruleset"] == "club"
    with pytest.raises(InputError, match="no ruleset is named"):
        api.attack(scenario, folder=None)


def test_the_words_around_a_fence_are_no_part_of_the_table():
    table = "unit,toughness,save,wounds\nCart,10,3+,9\n"
    [cart] = imported(f"Here it is:\n```csv\n{table}```\nEnjoy\n").datasheets
    assert cart.name == "Cart"
