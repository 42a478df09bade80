"""The flags that describe or change a scenario, as one table."""

from typing import NamedTuple

from oddsmith.warhammer.rules.conditions import TABLE_FACTS


class Flag(NamedTuple):
    """A flag, and where its value goes: the `weapon`, `group`, `names`, or a scenario's table."""

    name: str
    place: str
    field: str
    help: str
    kind: str = "text"
    panel: str = ""
    """Its heading in the help, if it is not listed with the rest."""

    @property
    def parameter(self) -> str:
        """Its name in Python."""
        return f"flag_{self.name.replace('-', '_')}"


def _situation(name: str, help: str, panel: str = "") -> Flag:
    return Flag(name, "situation", name.replace("-", "_"), help, "switch", panel)


FLAGS = (
    Flag("melee", "names", "melee", "Fight instead of shooting.", "switch"),
    Flag("weapon", "names", "weapons", "Use only this weapon or profile. Repeatable.", "list"),
    Flag("with", "names", "with", "Switch an ability on. Repeatable.", "list"),
    Flag("without", "names", "without", "Switch an ability off. Repeatable.", "list"),
    Flag("faction", "names", "faction", "The attacker's faction."),
    Flag("target-faction", "names", "target_faction", "The target's faction."),
    Flag("edition", "names", "edition", "The datasheets' edition: 11e or 10e."),
    Flag("source", "names", "source", "datacards, 40kdc, bsdata, wahapedia or user."),
    Flag("army", "names", "attacker_army", "An army list's file that has the attacker."),
    Flag("target-army", "names", "target_army", "An army list's file that has the target."),
    Flag("db", "store", "db", "The datasheet store's file."),
    Flag("attacks", "weapon", "attacks", "Attacks for each weapon: 15, D6, 2D6+1."),
    Flag("count", "weapon", "count", "Copies of the weapon."),
    Flag("skill", "weapon", "skill", "BS or WS: 3+."),
    Flag("strength", "weapon", "strength", "Strength."),
    Flag("ap", "weapon", "ap", "Armour penetration: -2."),
    Flag("damage", "weapon", "damage", "Damage: 2, D3."),
    Flag("keywords", "weapon", "keywords", "Weapon keywords: 'Lethal Hits, Melta 2'.", "list"),
    Flag("toughness", "unit", "toughness", "The target's Toughness."),
    Flag("target-keywords", "unit", "keywords", "The target's keywords: Infantry.", "list"),
    Flag("save", "group", "save", "Armour save: 4+, or 7 for none."),
    Flag("invuln", "group", "invuln", "Invulnerable save: 4++."),
    Flag("fnp", "group", "fnp", "Feel No Pain: 5+."),
    Flag("models", "group", "count", "Models in the target. Default: too many to wipe out."),
    Flag("wounds", "group", "wounds", "Wounds of each model. Default: 1."),
    Flag("hit-modifier", "effect", "hit_modifier", "Added to hit rolls."),
    Flag("wound-modifier", "effect", "wound_modifier", "Added to wound rolls."),
    Flag("critical-hit", "effect", "critical_hit", "Critical hits on this roll."),
    Flag("critical-wound", "effect", "critical_wound", "Critical wounds on this roll."),
    Flag("reroll-hits", "effect", "reroll_hits", "ones, failed, non-critical or best."),
    Flag("reroll-wounds", "effect", "reroll_wounds", "ones, failed, non-critical or best."),
    Flag("damage-reduction", "effect", "damage_reduction", "Taken from each attack's damage."),
    Flag("halve-damage", "effect", "halve_damage", "The target halves damage.", "switch"),
    Flag("stealth", "effect", "stealth", "The target has Stealth.", "switch"),
    _situation("cover", "The target has cover."),
    _situation("half-range", "The target is within half range."),
    _situation("stationary", "The attacker stayed still."),
    _situation("charged", "The attacker charged."),
    _situation("overwatch", "The attacker fires Overwatch."),
    _situation("indirect", "Indirect Fire weapons fire indirectly."),
    _situation("spotted", "A friendly unit sees the target of indirect fire."),
    _situation("plunging-fire", "The attacker fires from above."),
    _situation("engaged", "The attacker shoots at the unit that it is fighting."),
    _situation("target-engaged", "The target is fighting another unit."),
    _situation("damaged", "The attacker is in its damaged bracket."),
    _situation("one-shot-spent", "One Shot weapons have been used."),
    _situation("split-attacks", "Some melee attacks go elsewhere: no Cleave."),
    Flag("distance", "situation", "distance", "Inches to the target."),
    *(
        _situation(fact.replace("_", "-"), f"{words.capitalize()}.", "Facts that abilities ask for")
        for fact, words in TABLE_FACTS.items()
    ),
    Flag("ruleset", "scenario", "ruleset", "11e, 10e, classic, classic-sequential or a file."),
    Flag("order", "scenario", "order", "best, a heuristic, or groups' names: 'shields, troops'."),
    Flag("goal", "scenario", "goal", "models, survive, wounds, points or 'keep NAME'."),
    Flag("weapon-order", "scenario", "weapon_order", "listed or best."),
    Flag("save-scenario", "output", "path", "Also write the scenario to this file."),
)
