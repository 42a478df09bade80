"""Whole loadouts, against every legal one written out by hand and fought through `attack`."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, product
from random import Random

import numpy as np
import pytest

from oddsmith import api
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Selection, Squad
from oddsmith.datasheets.kits import doubts
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.states import Losses
from oddsmith.errors import InputError, LimitError
from oddsmith.fielding import loadouts, outfitting
from oddsmith.fielding.ceilings import Ceilings
from oddsmith.fielding.fielded import fight, muster, written
from oddsmith.fielding.judge import Judge
from oddsmith.fielding.panel import read_target
from oddsmith.fielding.stances import Stance
from oddsmith.warhammer.rules.scenario import Scenario
from tests.matrix.armies import CATALOGUE, FEN, SPARK, sheet, weapon

MOB = {
    "name": "Mob",
    "points": 80,
    "toughness": 3,
    "groups": [{"count": 9, "wounds": 1, "save": 6}],
}
GUARD = {
    "name": "Guard",
    "points": 120,
    "toughness": 5,
    "groups": [
        {"count": 2, "wounds": 3, "save": 3, "invuln": 5},
        {"wounds": 4, "save": 2, "fnp": 6, "character": True},
    ],
}
TANK = {"name": "Tank", "points": 150, "toughness": 9, "groups": [{"wounds": 9, "save": 3}]}
KEYWORDS = ["Blast", "Devastating Wounds", "Lethal Hits", "Sustained Hits 1", "Twin-linked"]


def gun(draw, name):
    line = draw.choice([1, 2, "D6"]), draw.randint(3, 10), -draw.randint(0, 3)
    return weapon(
        name, *line, draw.choice([1, 2, 3, "D6"]), *draw.sample(KEYWORDS, draw.randint(0, 1))
    )


def wardens(seed, **changes):
    """One in five may take a Lance or a Scatter; the chief a Blaster or a Sling, and a Lantern."""
    draw = Random(seed)
    lantern = {"side": "attack", "effect": {"reroll_hits": "ones"}}
    swap = {"replaces": ["Rifle"]}
    unit = sheet(
        "Wardens",
        FEN,
        100,
        [("Chief", 1, 4, 2, 3, None, ["Rifle"]), ("Warden", 4, 4, 2, 3, None, ["Rifle"])],
        [
            weapon("Rifle", 2, 4),
            gun(draw, "Lance") | {"points": 5},
            SPARK | {"name": "Scatter"},
            gun(draw, "Blaster"),
            gun(draw, "Sling"),
            {"name": "Lantern", "points": 10},
        ],
        source="user",
        options=[
            swap | {"takes": ["Lance"], "model": "Warden", "choice": "heavy", "per_models": 5},
            swap | {"takes": ["Scatter"], "model": "Warden", "choice": "heavy", "per_models": 5},
            swap | {"takes": ["Blaster"], "model": "Chief"},
            swap | {"takes": ["Sling"], "model": "Chief"},
            {"takes": ["Lantern"], "model": "Chief"},
        ],
        limits=[{"choice": "heavy", "per_models": 5}],
        abilities=[{"name": "Lantern", "wargear": "Lantern", "rules": [lantern]}],
    )
    unit["sizes"].append({"models": {"Chief": 1, "Warden": 9}, "points": 200})
    return Snapshot([Imported.read({"origin": {"source": "user"}, "datasheets": [unit | changes]})])


def brute_force(catalogue, size, targets, by="wounds", losses=None):
    """Each legal loadout's wargear, and its rating against each target."""
    found, datasheet = [], lookup.find(catalogue, "Wardens")
    heavies = combinations_with_replacement(["Rifle", "Lance", "Scatter"], size // 5)
    for own, lanterns, heavy in product(["Rifle", "Blaster", "Sling"], (0, 1), heavies):
        guns = [*heavy, *["Rifle"] * (size - 1 - len(heavy))]
        squads = [Squad("Chief", 1, {own: 1, "Lantern": lanterns})]
        squads += [Squad("Warden", 1, {each: 1}) for each in guns]
        unit = muster(catalogue, Selection(datasheet, tuple(squads), losses=losses))
        ratings, points = [], (100 if size == 5 else 200) + 10 * lanterns + 5 * guns.count("Lance")
        for target in targets:
            odds = api.attack(fight(unit, written(Stance(read_target(target))), False).to_data())
            counts = [(each.get("count", 1), each["wounds"]) for each in target["groups"]]
            share = {
                "wounds": odds["wounds_lost"]["mean"] / sum(n * wounds for n, wounds in counts),
                "slain": odds["models_slain"]["mean"] / sum(n for n, _ in counts),
                "kill": odds["p_wipe"],
            }[by]
            ratings.append(100 * share * target["points"] / points)
        found.append((dict(Counter([own, *guns, *["Lantern"] * lanterns])), ratings))
    return found


def ask(catalogue, size=5, **request):
    return api.best({"for": f"{size} Wardens", "phase": "shooting"} | request, catalogue)


def check(seed, size, by):
    catalogue, panel = wardens(seed), [MOB, GUARD, TANK]
    every = brute_force(catalogue, size, panel, by)
    answer = ask(catalogue, size, panel=panel, by=by, top=3)
    first = answer["loadouts"][0]
    assert first["rating"] == pytest.approx(max(np.mean(each) for _, each in every), abs=1e-8)
    for row in answer["loadouts"]:
        [ratings] = [each for wargear, each in every if wargear == row["wargear"]]
        assert row["rating"] == pytest.approx(np.mean(ratings), abs=1e-9)
        assert row.keys() >= answer["options"][0].keys()
    [all_round] = [each for wargear, each in every if wargear == first["wargear"]]
    for target, row in enumerate(answer["trade_offs"]):
        most = max(each[target] for _, each in every)
        assert (row["rating"], row["all_round"]) == pytest.approx(
            (most, all_round[target]), abs=1e-8
        )
        assert row["gives_up"] == pytest.approx(
            1 - row["all_round"] / most if most else 0, abs=1e-4
        )
    [search] = answer["searches"]
    assert (search["combinations"], search["proven"]) == (len(every), True)
    return search["tried"] / len(every)


def test_the_best_equals_brute_force_without_trying_them_all():
    assert check(0, 10, "wounds") < 0.6


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(1, 7))
def test_the_best_equals_brute_force_for_many_units(seed):
    check(seed, (5, 9, 10, 10)[seed % 4], ("wounds", "slain", "kill")[seed % 3])


def test_top_0_lists_every_legal_loadout_in_order():
    every = sorted(brute_force(wardens(1), 5, [TANK]), key=lambda each: -each[1][0])
    rows = ask(wardens(1), against=TANK, top=0)["loadouts"]
    assert [row["rating"] for row in rows] == pytest.approx([rating for _, [rating] in every])
    assert all(wargear in [row["wargear"] for row in rows] for wargear, _ in every)
    assert [row["rank"] for row in rows] == list(range(1, 19))


def test_a_dominated_option_is_dropped():
    gear = [weapon("Rifle", 2, 4), weapon("Blaster", 2, 6, -1), weapon("Sling", 2, 5)]
    options = [
        {"takes": [n], "replaces": ["Rifle"], "model": "Chief"} for n in ("Sling", "Blaster")
    ]
    answer = ask(wardens(0, wargear=gear, options=options, abilities=[]), against=TANK)
    rows = [(row["rank"], row["option"]) for row in answer["loadouts"]]
    assert rows == [(1, "Chief: Blaster for Rifle"), (None, "Default wargear")]


def test_losses_fall_on_a_loadout_that_was_legal_at_full_strength():
    every = brute_force(wardens(2), 10, [TANK], losses=Losses(models_left=4))
    first = ask(wardens(2), 10, against=TANK, attacker_models_left=4)["loadouts"][0]
    wargear, [rating] = max(every, key=lambda each: each[1])
    assert (first["wargear"], first["rating"]) == (wargear, pytest.approx(rating))


def test_a_target_with_losses():
    request = {"against": "Sand Fortress", "target_wounds_left": 2, "phase": "shooting"}
    for asked, kind in ((request, "units"), (request | {"for": "Sluice Gun"}, "loadouts")):
        row = next(r for r in api.best(asked, CATALOGUE)[kind] if r["name"] == "Sluice Gun")
        pair = {"attacker": "Sluice Gun", "target": "Sand Fortress", "target_wounds_left": 2}
        expected = api.attack(api.matchup(pair, CATALOGUE))["p_wipe"]
        assert row["cells"][0]["p_wipe"] == pytest.approx(expected)
    with pytest.raises(InputError, match="need one unit"):
        api.best({"against": "Horde", "attacker_models_left": 2}, CATALOGUE)
    with pytest.raises(InputError, match="need one target"):
        api.best({"for": "Pike Squad", "target_models_left": 2}, CATALOGUE)


def test_a_chain_of_options_and_a_leader_by_hand():
    wall = {"name": "Wall", "points": 150, "toughness": 4, "groups": [{"wounds": 150, "save": 7}]}
    request = {"for": "Pike Squad", "against": wall, "phase": "shooting", "top": 1}
    first = api.best(request, CATALOGUE, exact=True)["loadouts"][0]
    assert first["wargear"] == {"Peat gun": 2, "Pike": 5, "Great mortar": 2, "Spark gun": 1}
    hits = Fraction(2, 3) * (4 * Fraction(1, 2) + (4 * 3 + Fraction(7, 2)) * Fraction(5, 6))
    assert Fraction(first["damage"]) == hits
    led = api.best({"for": "Pike Squad + Reeve", "against": wall, "phase": "melee"}, CATALOGUE)
    assert led["loadouts"][0]["option"] == "Pike Chief: Maul for Pike, Reeve: Gaff for Hook"
    assert led["loadouts"][0]["squads"][1] == [
        {"model": "Reeve", "count": 1, "wargear": {"Gaff": 1}}
    ]


def test_it_says_what_the_data_leaves_open():
    assert ask(wardens(0), against=MOB)["legality"] == []
    vague = [{"takes": [name], "replaces": ["Rifle"], "most": 1} for name in ("Lance", "Sling")]
    shared, idle = ask(wardens(0, options=vague), against=MOB)["legality"]
    assert "exclude each other or share a limit" in shared
    assert idle == "Wardens: the data does not say who may take Scatter, Blaster"


def test_an_option_alone_keeps_to_a_shared_limit():
    options = [{"takes": ["Lance"], "replaces": ["Rifle"]}]
    catalogue = wardens(0, options=options, limits=[{"items": ["Lance"], "per_models": 5}])
    rows = ask(catalogue, 10, against=TANK)["options"]
    assert {(row["option"], row["uncapped"]) for row in rows} == {
        ("Default wargear", False),
        ("2 x Lance for Rifle", False),
    }


def test_models_that_choose_together_never_mix():
    swap = {"replaces": ["Rifle"]}
    options = [swap | {"takes": [name], "together": True} for name in ("Blaster", "Sling")]
    options.append(swap | {"takes": ["Lance"], "model": "Warden", "most": 1})
    catalogue = wardens(3, options=options, limits=[])
    every = ask(catalogue, against=TANK, top=0)["loadouts"]
    assert {frozenset(row["wargear"].items()) for row in every} == {
        frozenset((+Counter({gun: 5 - lances, "Lance": lances})).items())
        for gun, lances in product(["Rifle", "Blaster", "Sling"], (0, 1))
    }
    assert ask(catalogue, against=TANK, top=1)["loadouts"][0] == every[0]


def test_wahapedia_as_the_release_stored_it_is_doubted():
    options = [{"takes": ["Lance"], "replaces": ["Rifle"]}]
    stored = lookup.find(wardens(0, options=options), "Wardens").replace(source="wahapedia")
    assert "import it again" in doubts(stored)[0]


def test_attack_takes_a_ranked_loadout_by_name():
    request = {"for": "Pike Squad + Reeve", "against": GUARD, "top": 4, "attacker_models_left": 4}
    rows = api.best(request, CATALOGUE)["loadouts"]
    assert any("Reeve: Gaff for Hook]" in row["unit"] for row in rows)
    for row in rows:
        pair = {"attacker": row["unit"], "target": GUARD, "melee": row["melee"]}
        odds = api.attack(api.matchup(pair | {"attacker_models_left": 4}, CATALOGUE))
        assert odds["wounds_lost"]["mean"] == pytest.approx(row["cells"][0]["wounds_lost"])
        assert muster(CATALOGUE, lookup.select(CATALOGUE, row["unit"])).points == row["points"]


def test_wargear_in_brackets_as_a_player_types_it():
    text = "pike squad [2x bog mortars for peat gun; pike chief: no pike] + reeve [gaff for hook]"
    members = muster(CATALOGUE, lookup.select(CATALOGUE, text)).members
    assert [sorted(figure.carries) for member in members for figure in member.figures] == [
        ["Peat gun"],
        *[["Peat gun", "Pike"]] * 2,
        *[["Bog-mortar", "Pike"]] * 2,
        ["Gaff"],
    ]


@pytest.mark.parametrize(
    ("changes", "problem"),
    [
        ("Spark gun", "say what it replaces, as in 'Spark gun for Peat gun'"),
        ("6 x Maul for Pike", "5 of the models can"),
        ("Pike Chef: Maul for Pike", "no model 'Pike Chef'.*Pike Chief"),
        ("Mauul for Pike", "no wargear 'Mauul'.*Maul"),
        ("0 x Maul for Pike", "is not like"),
    ],
)
def test_wargear_in_brackets_that_cannot_be_meant(changes, problem):
    with pytest.raises(InputError, match=problem):
        lookup.select(CATALOGUE, f"Pike Squad [{changes}]")


def test_a_unit_to_be_armed_has_no_brackets():
    with pytest.raises(InputError, match="leave that out"):
        api.best({"for": "Pike Squad [Maul for Pike]"}, CATALOGUE)


def test_a_search_that_is_cut_short_says_so(monkeypatch):
    monkeypatch.setattr(outfitting, "MAX_TRIED", 2)
    answer = ask(wardens(0), against=MOB, top=0)
    assert not answer["searches"][0]["proven"]
    assert "too many loadouts" in answer["notes"][-1]
    monkeypatch.setattr(loadouts, "MAX_CELLS", 10)
    answer = ask(wardens(0), against=MOB)
    assert (answer["loadouts"], "too many" in answer["left_out"][0]) == ([], True)


def test_a_loadout_that_cannot_be_worked_out_leaves_the_ranking_unproven(monkeypatch):
    share = Judge.share

    def refusing(judge, entrant, target):
        if "Blaster" in entrant.about.get("wargear", ()):
            raise LimitError("it is too large.")
        return share(judge, entrant, target)

    monkeypatch.setattr(Judge, "share", refusing)
    answer = ask(wardens(0), against=MOB, top=0)
    assert not answer["searches"][0]["proven"]
    assert "Blaster" in answer["left_out"][0]


def test_it_says_when_it_leaves_other_orders_of_fire_untried(monkeypatch):
    options = [{"takes": [name], "replaces": ["Rifle"], "most": 1} for name in ("Lance", "Sling")]
    catalogue = wardens(0, options=options)
    assert "not all tried" not in ask(catalogue, against=GUARD)["notes"][-1]
    monkeypatch.setattr(outfitting, "_SHUFFLE_UNTIL", 0)
    assert "not all tried" in ask(catalogue, against=GUARD)["notes"][-1]


def test_pruning_changes_no_ranking_of_units_or_weapons():
    for by in ("wounds", "kill"):
        request = {"against": "Dune Mob", "by": by, "legends": True}
        few, every = (api.best(request | {"top": top}, CATALOGUE) for top in (2, 0))
        for kind in ("units", "weapons"):
            assert few[kind] == [row for row in every[kind] if row["rank"] <= 2]


@pytest.mark.parametrize("seeds", [range(15), pytest.param(range(15, 200), marks=pytest.mark.slow)])
def test_no_attack_exceeds_its_ceiling(seeds):
    for seed in seeds:
        draw = Random(seed)
        more = [{}, {}, {"reroll_hits": "best"}, {"single_rerolls": ["wound", "damage"]}]
        guns = [gun(draw, name)["profiles"][0] | {"count": draw.randint(1, 3)} for name in "abc"]
        target = draw.choice([MOB, GUARD, TANK, GUARD | {"groups": GUARD["groups"][:1]}])
        hurt = [each | {"wounds_lost": draw.randrange(each["wounds"])} for each in target["groups"]]
        scenario = {
            "ruleset": draw.choice(["11e", "10e", "classic"]),
            "weapons": [each | {"effects": [draw.choice(more)]} for each in guns],
            "target": target | {"groups": hurt},
        }
        read, odds = Scenario.read(scenario), api.attack(scenario)
        ceilings = Ceilings([read])
        wounds = sum(each.total_wounds - each.wounds_lost for each in read.target.groups)
        models = sum(each.count for each in read.target.groups)
        truth = {"kill": odds["p_wipe"], "slain": odds["models_slain"]["mean"] / models}
        for by, share in (truth | {"wounds": odds["wounds_lost"]["mean"] / wounds}).items():
            bound = 1 - np.vdot(ceilings.of(read.weapons), ceilings.shortfalls(by))
            assert bound >= share - 1e-12, (seed, by)
            if models == 1 and not any(
                "single_rerolls" in w["effects"][0] for w in scenario["weapons"]
            ):
                assert bound == pytest.approx(share, abs=0.05), (seed, by)
