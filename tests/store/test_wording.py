import pytest

from oddsmith import api
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.datasheets.records import Imported, Rule
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.warhammer.rules.conditions import FACTS
from oddsmith.warhammer.rules.effects import CHANGES
from oddsmith.warhammer.rules.fields import REROLLS


def rule(**effect):
    return Rule.read({"side": "attack", "effect": effect})


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ([rule(reroll_hits="failed")], "re-roll failed hit rolls"),
        ([rule(reroll_wounds=[1, 2])], "re-roll wound rolls of 1 or 2"),
        ([rule(single_rerolls=["hit", "hit"])], "re-roll 2 hit rolls"),
        ([rule(cover=True, when="ranged")], "Benefit of Cover for ranged attacks"),
        ([rule(invuln=4, when="not melee")], "4+ invulnerable save for ranged attacks"),
        ([rule(attacks_modifier="D3", when="not charged")], "+D3 Attacks without a charge"),
        ([rule(hit_modifier=1, when="not target: non-FLY")], "+1 to hit against FLY units"),
        (
            [rule(wound_modifier=-1, when="strength > toughness")],
            "-1 to wound if Strength is more than Toughness",
        ),
        (
            [rule(attacks_modifier=1, when="melee"), rule(strength_modifier=2, when="melee")],
            "+1 Attacks and +2 Strength in melee",
        ),
        ([rule(hit_modifier=1, when="melee"), rule(hit_modifier=1, when="ranged")], "+1 to hit"),
        (
            [rule(invuln=4, when="melee"), rule(invuln=6, when="ranged")],
            "4+ invulnerable save in melee; 6+ invulnerable save for ranged attacks",
        ),
    ],
)
def test_rules_read_as_a_player_says_them(rules, words):
    assert summary(*rules) == words


def test_every_change_and_fact_has_words_of_its_own():
    samples = {"keywords": ["Lance"], "single_rerolls": ["hit"], "ignore_penalties": ["ap"]}
    samples |= {name: "ones" for name, blank in CHANGES.items() if blank == "none"}
    samples |= {name: True for name, blank in CHANGES.items() if blank is False}
    rules = [rule(**{name: samples.get(name, 3)}) for name in CHANGES]
    rules += [rule(reroll_hits=policy) for policy in REROLLS if policy not in ("none", "ones")]
    rules += [rule(hit_modifier=1, when=fact) for fact in FACTS]
    said = {summary(each) for each in rules}
    assert len(said) == len(rules)
    assert not any("_" in words for words in said)


def test_only_abilities_that_may_bear_on_an_attack_are_listed_as_not_applied():
    texts = {
        "Deadly Demise D3": "When it is destroyed, it may inflict mortal wounds.",
        "Fleet": "Add 1 to Advance rolls.",
        "Damaged": "Subtract 1 from the Hit roll.",
        "Running Fire": "After it moves, its weapons have the TWIN-LINKED ability.",
        "Old Grudge": "See page 12.",
    }
    model = {"name": "Crawler", "toughness": 9, "wounds": 9, "save": 3, "damaged_at": 3}
    abilities = [{"name": name, "text": text} for name, text in texts.items()]
    sheet = {"name": "Crawler", "models": [model], "abilities": abilities}
    catalogue = Snapshot([Imported.read({"origin": {"source": "user"}, "datasheets": [sheet]})])
    assert api.matchup({"attacker": "Crawler", "target": "Crawler"}, catalogue)["ignored"] == [
        "Crawler: Running Fire, Old Grudge (no effect on an attack is recorded)"
    ]
