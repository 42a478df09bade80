"""What an answer should say of its own footing."""

from collections.abc import Sequence

from oddsmith.underworlds.matchup import Matchup


def caveats(matchups: Sequence[Matchup]) -> list[str]:
    """How the request was read, and each unconfirmed rule on which the answer rests."""
    notes: dict[str, None] = {}
    for each in matchups:
        edition, attacker, abilities = each.edition, each.attacker(), each.abilities(crit=True)
        levels = each.support_levels
        counted = attacker.innate_crits + attacker.innate_successes
        applies = {
            f"Only the side with more supporters benefits: the attack has support level "
            f"{levels[0]} and the defence {levels[1]}. Later seasons may count each side "
            "separately.": edition.net_support and each.support and each.defence_support,
            "Magic dice have no support faces.": each.magic and levels[0],
            "Unconfirmed: two or more crits deal the caster 1 damage.": each.magic,
            "Unconfirmed: an innate symbol is added to the roll, and must count as a success.": (
                each.innate or each.defence_innate
            ),
            f"An innate symbol is no success for {each.attack}.": counted < len(each.innate),
            "Only misses are re-rolled; best play can do better.": (
                each.reroll_policy == "misses" and attacker.rerolls + each.defence_rerolls
            ),
            "A staggered target gives the attacker a re-roll and (unconfirmed) loses guard.": (
                each.staggered or "stagger" in abilities
            ),
            "Unconfirmed: brutal stops the save's support faces counting.": "brutal" in abilities,
            "Unconfirmed: cover lets the save count its single-support face.": each.cover,
            f"Unconfirmed: no successes on either side is a "
            f"{'draw' if edition.blank_draws else 'fail'}.": not edition.crits_first,
            f"Unconfirmed: standing fast never takes damage below {edition.stand_fast_floor}.": (
                edition.stand_fast and each.damage == 1
            ),
        }
        notes |= {note: None for note, holds in applies.items() if holds}
    return list(notes)
