"""The default source's abilities, from the book and from the review, on invented units."""

from fractions import Fraction
from math import prod

import pytest
from wh40kdc.data.bundle import raw_data

from oddsmith import api
from oddsmith.datasheets.abilities.matching import has_keywords
from oddsmith.datasheets.records import Datasheet
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.datasheets.sources import kdc
from oddsmith.datasheets.sources.kdc import abilities
from oddsmith.datasheets.sources.kdc.review import findings, review_keys, reviewed
from oddsmith.warhammer.rules.ruleset_files import load_ruleset

pytestmark = pytest.mark.slow
TAU, MARINES, GUARD = "T’au Empire", "Adeptus Astartes", "Astra Militarum"


@pytest.fixture(scope="module")
def translated():
    """The package, and what the review could call each ability that it was shown."""
    keys = set()

    def noting(ability, faction):
        keys.update(review_keys(ability, faction))
        return reviewed(ability, faction)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(abilities, "reviewed", noting)
        return kdc.translate(), keys


@pytest.fixture
def package(translated):
    return translated[0]


def test_the_review_names_only_abilities_that_exist(translated):
    assert findings().keys() - translated[1] == set()


def test_the_review_asks_only_for_keywords_that_some_unit_has():
    units = [[u["name"], *u["keywords"], *u["faction_keywords"]] for u in raw_data()["units"]]
    phrases = {p for f in findings().values() for rule in f.get("rules", ()) for p in rule.only}
    words = {word for phrase in phrases for word in phrase.removeprefix("non-").split("/")}
    assert [w for w in words if not any(has_keywords(unit, w) for unit in units)] == []


def test_the_review_grants_only_weapon_keywords_that_the_rules_have():
    rules = [rule for found in findings().values() for rule in found.get("rules", ())]
    granted = {keyword for rule in rules for keyword in rule.effect.keywords}
    assert {str(load_ruleset(kdc.EDITION).keyword(keyword)) for keyword in granted} == granted


def lone_model(package, name, faction="Mire", keywords=(), ability=None, basis=None, save=7):
    """Toughness 4, with one attack at skill 4+ and Strength 4, at range or in melee."""
    shot = {"attacks": 1, "skill": 4, "strength": 4}
    named = (a for sheet in package.datasheets for a in sheet.abilities if a.name == ability)
    own = (a for a in named if basis in (None, a.basis))
    model = {"name": name, "toughness": 4, "wounds": 9, "save": save, "wargear": ["Dart", "Claw"]}
    return Datasheet.read(
        {"name": name, "source": kdc.SOURCE, "faction": faction, "keywords": list(keywords)}
        | {"models": [model], "abilities": [next(own).replace(wargear="")] if ability else []}
        | {
            "wargear": [
                {"name": "Dart", "profiles": [shot | {"range": 24}]},
                {"name": "Claw", "profiles": [shot | {"melee": True}]},
            ]
        }
    )


def answer(package, attacker, target, **request):
    sheets = lone_model(package, "Lurker", **attacker), lone_model(package, "Croak", **target)
    catalogue = Snapshot([package.replace(datasheets=sheets)])
    scenario = api.matchup({"attacker": "Lurker", "target": "Croak"} | request, catalogue)
    return api.attack(scenario, exact=True)


def on(*names, **request):
    return {"with": list(names)} | request


GUIDED = "For the Greater Good"
SHAS = {"faction": TAU, "keywords": [GUIDED]}
VEHICLE = {"keywords": ["Vehicle"]}
KROOT = {"faction": TAU, "keywords": ["Kroot"]}
GRIM = {"ability": "Grim Demeanour"}


# The steps are the chances to hit, to wound and to fail a save. With no ability: 1/2 and 1/2.
@pytest.mark.parametrize(
    ("attacker", "target", "request_", "steps"),
    [
        # BS 3+ and then +1 to hit is 2+. Two bonuses to hit would be capped at 3+.
        (SHAS | GRIM, {}, on(GUIDED, "Grim Demeanour"), "5/6 1/2"),
        # Stealth gives cover, which undoes the better BS unless a Markerlight removes it.
        (SHAS, {"ability": "Stealth"}, on(GUIDED), "1/2 1/2"),
        (SHAS, {"ability": "Stealth"}, on(f"{GUIDED}: Markerlight"), "2/3 1/2"),
        ({"faction": MARINES}, {}, on("Oath of Moment"), "3/4 1/2"),
        ({"faction": MARINES}, {}, on("Oath of Moment: Codex Detachment"), "3/4 2/3"),
        # The second step of an ability is a switch of its own.
        (GRIM, {}, on("Grim Demeanour"), "2/3 1/2"),
        (GRIM, {}, on("Grim Demeanour: Below Half-strength"), "2/3 2/3"),
        # It needs no switch, and adds 1 to hit and to wound only against large targets.
        ({"ability": "Tank Hunters", "basis": "book"}, VEHICLE, {}, "2/3 2/3"),
        ({"ability": "Tank Hunters", "basis": "book"}, {}, {}, "1/2 1/2"),
        # Only Kroot have the 5+ invulnerable save.
        ({}, KROOT, on("Kroot Hunting Pack"), "1/2 1/2 2/3"),
        ({}, {"faction": TAU}, on("Kroot Hunting Pack"), "1/2 1/2"),
        # The order makes a 4+ Save 3+, and leaves a tank's 3+ alone.
        ({}, {"faction": GUARD, "save": 4}, on("Take Cover!"), "1/2 1/2 1/3"),
        (
            {},
            {"faction": GUARD, "save": 3, "keywords": ["Vehicle"]},
            on("Take Cover!"),
            "1/2 1/2 1/3",
        ),
        # -1 to hit, in melee only.
        ({}, {"faction": "Death Guard"}, on("Skullsquirm Blight", melee=True), "1/3 1/2"),
        ({}, {"faction": "Death Guard"}, on("Skullsquirm Blight"), "1/2 1/2"),
        # The Feel No Pain is against mortal wounds alone.
        ({}, {"ability": "Watcher in the Dark"}, on("Watcher in the Dark"), "1/2 1/2"),
    ],
)
def test_a_mended_ability_gives_the_printed_odds(package, attacker, target, request_, steps):
    expected = prod(map(Fraction, steps.split()))
    found = answer(package, attacker, target, **request_)
    assert Fraction(found["wounds_lost"]["mean"]) == expected


def test_a_dropped_switch_changes_nothing_and_the_answer_says_so(package):
    name = "Breaching Fire"
    found = answer(package, {"ability": name, "basis": "source"}, {}, **on(name))
    assert found["wounds_lost"]["mean"] == "1/4"
    assert f"Lurker: {name} (it helps other units, not this one)" in found["ignored"]
