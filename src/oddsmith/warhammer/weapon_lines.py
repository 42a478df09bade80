"""A batch's weapons in a datasheet's shorthand, with the numbers that are rolled with."""

from functools import lru_cache

from oddsmith.dice import Dice
from oddsmith.warhammer.compile import rolls
from oddsmith.warhammer.compile.active_effects import KeywordUse, Modifiers
from oddsmith.warhammer.compile.batch import Harm
from oddsmith.warhammer.compile.compiled import Compiled
from oddsmith.warhammer.compile.salvo import Salvo
from oddsmith.warhammer.compile.target import Target
from oddsmith.warhammer.engine.blows import damage_dealt
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.ruleset import Ruleset

# The fields by which an effect can do a keyword's work without granting it.
_KEYWORDS = {
    "lethal_hits": "Lethal Hits",
    "sustained_hits": "Sustained Hits",
    "devastating_wounds": "Devastating Wounds",
    "precision": "Precision",
    "hazardous": "Hazardous",
    "psychic": "Psychic",
    "ignores_cover": "Ignores Cover",
}


def profile(salvo: Salvo) -> str:
    """A batch's weapons after every effect, against the target as it first stands."""
    lines, target = [], salvo.compiler.target
    for weapon, part in zip(salvo.weapons, salvo.parts(), strict=True):
        line = _mortals(weapon, target) if weapon.mortal_on else _attack(weapon, part, target)
        keywords = _keywords(part.keywords, part.modifiers)
        lines.append(f"{weapon.count} x {line}" + (f" [{keywords}]" if keywords else ""))
    return " + ".join(lines)


def _mortals(weapon: Weapon, target: Target) -> str:
    dice = "1 die" if weapon.attacks == Dice((), 1) else f"{weapon.attacks} dice"
    if weapon.mortal_per_model:
        dice += f" for each model of the target ({target.models})"
    said = [dice, f"each {weapon.mortal_on}+ deals {weapon.damage} mortal"]
    said += [f"or {wounds} on a {roll}{'+' * (roll < 6)}" for roll, wounds in weapon.mortal_tiers]
    said += [f"at most {weapon.mortal_most} in all"] if weapon.mortal_most else []
    return ", ".join(said) + ("" if weapon.mortal_spills else " to one model")


def _attack(weapon: Weapon, part: Compiled, target: Target) -> str:
    volley = rolls.volley(weapon, part.modifiers, target.models)
    harms = (part.batch.harm[pool] for pool in target.alive(target.start))
    damage = dict.fromkeys(_damage(weapon.damage, harm, target.ruleset) for harm in harms)
    skill, _, ap, melee = part.identity
    said = [
        _changed("A", volley.attacks, volley.bonus),
        *([f"{'WS' if melee else 'BS'}{skill}+"] if skill else []),
        _changed("S", weapon.strength, Dice((), part.modifiers.total("strength_modifier"))),
        f"AP{ap}",
        " or ".join(_labelled("D", each) for each in damage),
    ]
    return " ".join(said)


def _labelled(letter: str, value: str) -> str:
    return f"{letter}{value}" if value[0].isdigit() else f"{letter}:{value}"


@lru_cache(maxsize=1024)
def _changed(letter: str, printed: Dice, bonus: Dice) -> str:
    total = printed.plus(bonus)
    shown = total if total.sides else max(total.bonus, min(printed.bonus, 1))
    return _labelled(letter, str(shown))


@lru_cache(maxsize=1024)
def _damage(dice: Dice, harm: Harm, ruleset: Ruleset) -> str:
    """A number, or a sum of dice such as `(D6+2)/2-1`."""
    order, final = ruleset.damage_order, ruleset.zero_damage_is_final
    random = harm.bonus.sides or (dice.sides and harm.set_to is None)
    if not random or (final and harm.set_to == 0):
        return str(damage_dealt(harm, dice.bonus, harm.bonus.bonus, ruleset))
    scaled = ""
    factors = {
        "multiply": f"x{harm.multiplier}" * (harm.multiplier > 1),
        "divide": "/2" * harm.halve,
    }
    for step in order:
        if step == "set" and harm.set_to is not None:
            scaled, dice = "", Dice((), harm.set_to)
        elif step in ("add", "subtract"):
            dice = dice.plus(harm.bonus if step == "add" else Dice((), -harm.reduction))
        elif factors.get(step):
            scaled, dice = f"({_sum(scaled, dice)}){factors[step]}", Dice()
    return _sum(scaled, dice)


def _sum(first: str, dice: Dice) -> str:
    if not first:
        return str(dice)
    return f"{first}+{dice}".replace("+-", "-") if dice else first


@lru_cache(maxsize=1024)
def _keywords(uses: tuple[KeywordUse, ...], modifiers: Modifiers) -> str:
    spelt = {use.name: use.spelling for use in uses}
    brought = {rule for use in uses for rule in use.rules}
    for rule in modifiers.rules:
        for field, name in _KEYWORDS.items():
            if rule.touches({field}) and rule not in brought:
                spelt[name] = name
    if spelt.get("Sustained Hits") == "Sustained Hits":
        best = max(modifiers["sustained_hits"], key=lambda dice: dice.mean, default="")
        spelt["Sustained Hits"] = f"Sustained Hits {best}".strip()
    return ", ".join(spelt.values())
