"""A target with more models than an attack can slay, for questions that name no size."""

from oddsmith.errors import InputError
from oddsmith.warhammer.compile.batch import Batch
from oddsmith.warhammer.compile.compiler import Compiler
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.scenario import Scenario

MOST_MODELS = 2000


def with_endless_target(scenario: Scenario, margin: int = 1) -> Scenario:
    """A scenario of one weapon and one group, with that group made too large to wipe out.

    It stays so if the attack is then changed to slay `margin` times as many.
    """
    (weapon,), (group,) = scenario.weapons, scenario.target.groups
    assert isinstance(weapon, Weapon)

    def sized(models: int) -> Scenario:
        return scenario.replace(
            target=scenario.target.replace(groups=[group.replace(count=models)])
        )

    def against(models: int) -> Batch:
        compiler = Compiler(sized(models))
        return compiler.compile(weapon, compiler.target.first_view).batch

    batch, rules = against(1), scenario.ruleset
    if batch != against(5):
        raise InputError(
            "is needed, since this attack depends on the target's size.", field="target.count"
        )
    most = margin * sum(v.copies * max(v.attacks.max + v.bonus.max, 1) for v in batch.volleys)
    for roll in (*batch.chains[0], *batch.after_save[0]):
        most *= 1 + roll.adds.max + roll.most_mortals
    if rules.damage_spills or rules.devastating_spills:
        most *= batch.damage.max + batch.harm[0].bonus.max
    if most >= MOST_MODELS:
        raise InputError(
            f"is needed, since up to {most:,} models could be slain.", field="target.count"
        )
    return sized(most + 1).replace(notes=(*scenario.notes, ENDLESS))


ENDLESS = "The target has more models than this attack can slay."
