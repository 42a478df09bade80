"""The `wh40kdc` adapter: its traps on invented data, and then the whole package."""

from collections import defaultdict

import pytest

from oddsmith import api
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources import kdc
from oddsmith.datasheets.sources.kdc.abilities import Reader
from oddsmith.datasheets.sources.kdc.bundle import Bundle
from oddsmith.datasheets.sources.kdc.options import wargear_choices
from oddsmith.datasheets.sources.kdc.units import datasheet
from oddsmith.datasheets.store import Store


def leaf(kind, target="unit", **modifier):
    return {"type": kind, "target": target, "modifier": modifier}


def plus(roll, value=1, target="unit", **more):
    operation = "add" if value > 0 else "subtract"
    return leaf("roll-modifier", target, roll=roll, operation=operation, value=abs(value), **more)


def fact(kind, **parameters):
    return {"type": kind, "parameters": parameters}


def given(condition, effect):
    return {"type": "conditional", "condition": condition, "effect": effect}


def either(operator, *operands):
    return {"operator": operator, "operands": list(operands)}


def ability(effect, kind="unit", leader=False, **more):
    raw = {"ability_id": "knack", "name": "Knack", "behavior": "passive", "effect": effect}
    raw |= {"scope": {"duration": "permanent", "range": "unit"}}
    raw |= {"game_version": {"dataslate": "pre-launch-provisional"}}
    return Reader({"Vehicle", "Monster"}, set()).ability(raw | more, kind, leader=leader)


LARGE = either("or", *(fact("target-has-keyword", keyword=k) for k in ("Vehicle", "Monster")))


@pytest.mark.parametrize(
    ("effect", "side", "does"),
    [
        (plus("hit"), "attack", "+1 to hit"),
        (plus("wound", -1, "attacker"), "defence", "-1 to wound"),
        (
            plus("hit", -1, incoming=True, attack_type="ranged"),
            "defence",
            "-1 to hit for ranged attacks",
        ),
        (leaf("stat-modifier", stat="AP", operation="add", value=-1), "attack", "AP improved by 1"),
        (leaf("re-roll", roll="hit", subset="ones"), "attack", "re-roll hit rolls of 1"),
        (leaf("keyword-grant", keyword="sustained-hits", value=2), "attack", "Sustained Hits 2"),
        (
            leaf("feel-no-pain", threshold=4, scope="mortal"),
            "defence",
            "Feel No Pain 4+ against mortal wounds",
        ),
        (given(fact("phase-is", phase="fight"), plus("hit")), "attack", "+1 to hit in melee"),
        (given(LARGE, plus("hit")), "attack", "+1 to hit against VEHICLE or MONSTER units"),
        (
            given(either("not", LARGE), plus("hit")),
            "attack",
            "+1 to hit except against VEHICLE or MONSTER units",
        ),
    ],
)
def test_what_is_understood_in_full_is_on(effect, side, does):
    [rule] = ability(effect).rules
    assert (rule.side, summary(rule), rule.condition) == (side, does, "")


@pytest.mark.parametrize(
    ("effect", "more"),
    [
        (given(fact("within-range-of-objective"), plus("hit")), {}),
        (given(fact("target-has-keyword", keyword="A"), plus("hit")), {}),
        (given(fact("charged-this-turn"), plus("hit", -1, "attacker")), {}),
        (plus("hit", -1, "enemy-within-aura"), {}),
        (plus("hit"), {"behavior": "activated"}),
        (plus("hit"), {"community_notes": "auto-generated, partial"}),
        (plus("hit"), {"name": "Breach and Clear"}),
    ],
)
def test_what_the_engine_cannot_test_is_a_switch(effect, more):
    [rule] = ability(effect, **more).rules
    assert rule.condition


@pytest.mark.parametrize(
    "effect",
    [
        plus("hit", -1),
        plus("hit", vs_keywords=["Titan"]),
        leaf("stat-modifier", stat="AP", operation="add", value=1),
        leaf("mortal-wounds", count=3),
        {"type": "dice-gated", "dice": "D6", "threshold": 4, "on_success": plus("hit")},
    ],
)
def test_what_is_doubtful_is_reported_and_not_applied(effect):
    found = ability(effect)
    assert (found.rules, bool(found.not_modelled)) == ((), True)


def test_a_leaders_save_is_its_own_unless_it_is_for_leading():
    save = leaf("invulnerable-save", invuln_sv=4)
    [own] = ability(save, leader=True).rules
    [shared] = ability(given(fact("is-attached"), save), leader=True).rules
    assert (own.scope, shared.scope, shared.needs) == ("model", "unit", "attached")


def test_each_branch_of_a_choice_is_named():
    choice = {"type": "choice", "options": [plus("hit"), plus("wound")]}
    assert [rule.option for rule in ability(choice).rules] == ["+1 to hit", "+1 to wound"]


def raw_weapon(key, reach=12, keywords=()):
    profile = {"name": key, "range": reach, "keywords": list(keywords)}
    profile["stats"] = {"A": 1, "S": 4, "AP": 0, "D": 1, "BS": 3}
    return {"faction_id": "mire", "id": key, "name": key.title(), "profiles": [profile]}


def raw_unit(key, name, **more):
    profiles = [
        {"name": who, "T": 4, "W": wounds, "Sv": 5, "invuln_sv": None}
        for who, wounds in (("Lurker", 1), ("Boss Croak", 3))
    ]
    unit = {"id": key, "name": name, "faction_id": "mire", "is_legend": False}
    unit |= {"keywords": [], "faction_keywords": [], "model_count": {"min": 5, "max": 10}}
    return unit | {"profiles": profiles} | more


def test_the_gaps_in_a_unit_are_recorded():
    prey = [{"keyword_id": "hunter", "parameters": {"target_keyword": k}} for k in ("Fly", "Beast")]
    prices = [{"models": 5, "cost": 50}, {"models": 6, "models_max": 10, "cost": 90}]
    prices += [{"models": 5, "cost": 60, "unit_count_min": 3}]
    rows = [
        {"name": "Croak", "min": 1, "max": 1, "default_weapon_ids": ["claw", "dart", "dart"]},
        {"name": "Lurker", "min": 4, "max": 9, "default_weapon_ids": ["claw", "lantern"]},
    ]
    home = {"faction_id": "mire", "unit_id": "lurkers"}
    bundle = Bundle(
        defaultdict(
            list,
            factions=[{"id": "mire", "name": "Mire"}],
            units=[
                raw_unit("lurkers", "Lurkers", weapon_ids=["claw", "dart", "net"], points=prices),
                raw_unit("patrol", "Night Patrol Lurkers"),
            ],
            weapons=[raw_weapon("claw", "Melee"), raw_weapon("dart"), raw_weapon("net", 6, prey)],
            wargear=[{"id": "lantern", "name": "Lantern"}],
            unit_compositions=[home | {"models": rows}],
            wargear_options=[home | {"replaces": ["dart"], "replacement": ["net"]}],
        )
    )
    sheet, patrol = (datasheet(bundle, unit) for unit in bundle.units)
    assert [(model.wounds, model.wargear) for model in sheet.models] == [
        (3, {"Claw": 1, "Dart": 2}),
        (1, {"Claw": 1, "Lantern": 1}),
    ]
    assert sheet.guesses == ("the data has no ability of its own, so check the printed datasheet",)
    assert [(size.total, size.points) for size in sheet.sizes] == [(5, 50), (6, 90), (10, 90)]
    assert sheet.wargear[-1].profiles[0].keywords == ("Hunter-Fly/Beast",)
    assert patrol.incomplete == ("the data lacks its weapons; those of Lurkers stand in",)
    assert patrol.wargear == sheet.wargear


def test_an_effect_that_the_data_lacks_is_not_modelled():
    deploys = leaf("deep-strike")
    assert ability(deploys, name="Enemy Spotted").not_modelled
    assert not ability(deploys).not_modelled


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return Store(tmp_path_factory.mktemp("real") / "odds.duckdb")


def test_the_readme_question_is_answered_from_the_real_package(real):
    request = {"attacker": "10 Hellblaster Squad", "target": "5 Intercessor Squad + Captain"}
    scenario = api.matchup(request, real)
    groups = [(g.get("count", 1), g.get("character", False)) for g in scenario["target"]["groups"]]
    assert groups == [(5, False), (1, True)]
    assert kdc.CREDIT in scenario["notes"][0]
    assert len(api.attack(scenario)["models_slain"]["pmf"]) == 7


@pytest.mark.slow
def test_a_stratagem_is_offered_as_its_newest_text_has_it(real):
    def usable(attacker, detachment):
        request = {"attacker": attacker, "target": "Horde", "melee": True, "with": [detachment]}
        return {each["name"]: each["condition"] for each in api.options(request, real)["usable"]}

    # Its codex of autumn 2026 lets it be used in the Fight phase too.
    assert (
        usable("Intercessor Squad", "Ceramite Sentinels")["Augmented Targeting: Lethal Hits"] == ""
    )
    assert "has destroyed an enemy" in usable("Chaos Lord", "Pactbound Zealots")["Eye of the Gods"]


@pytest.mark.slow
def test_every_unit_can_attack_and_be_attacked(real):
    catalogue, armed = Snapshot.of(real), 0
    assert len(catalogue.entries()) > 1000
    for entry in catalogue.entries():
        requests = (
            {"attacker": entry.key, "target": "5 Intercessor Squad + Captain"},
            {"attacker": entry.key, "target": entry.key, "melee": True},
            {"attacker": "10 Hellblaster Squad", "target": entry.key},
        )
        answers = [api.attack(api.matchup(request, catalogue)) for request in requests]
        assert all(sum(a["wounds_lost"]["pmf"]) == pytest.approx(1) for a in answers), entry.key
        assert answers[2]["wounds_lost"]["mean"] > 0, entry.key
        armed += any(answer["wounds_lost"]["mean"] for answer in answers[:2])
    assert armed > 0.98 * len(catalogue.entries())


@pytest.mark.slow
def test_every_switch_that_any_unit_may_use_gives_an_answer(real):
    catalogue = Snapshot.of(real)
    units = {entry.faction: entry.key for entry in catalogue.entries()}
    shared = [
        a for a in catalogue.abilities("40kdc", "11e", None) if a.rules and a.faction in units
    ]
    for_any_unit = [a for a in shared if all(not r.only and r.needs == "nothing" for r in a.rules)]
    assert len(for_any_unit) > 150
    for each in for_any_unit:
        on = {f"{each.name}: {r.option}" if r.option else each.name for r in each.rules}
        on |= {each.detachment} - {""}
        unit = units[each.faction]
        request = {"attacker": unit, "target": unit, "melee": "melee" in str(each.rules)}
        scenario = api.matchup(request | {"with": sorted(on)}, catalogue)
        assert sum(api.attack(scenario)["wounds_lost"]["pmf"]) == pytest.approx(1), each.name


def test_an_option_listed_under_two_limits_keeps_the_lower():
    swap = {"replaces": ["gun"], "replacement": ["torch"]}
    given = [swap | {"model_constraint": {"max_count": n, "per_n_models": 10}} for n in (2, 1)]
    found = wargear_choices(given, [], [], [], str)
    assert [(each["most"], each["per_models"]) for each in found["options"]] == [(1, 10)]
    assert found["doubts"] == ["the data lists torch under two limits; the lower was used"]
