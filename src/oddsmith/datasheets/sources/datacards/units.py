"""One card as a draft of a datasheet."""

import re
from collections.abc import Sequence

from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.datasheets.records import Ability
from oddsmith.datasheets.sources import drones, printed, prose
from oddsmith.datasheets.sources.datacards.cards import Card
from oddsmith.datasheets.sources.drafts import Draft, Written
from oddsmith.datasheets.statlines import Statline, split_mode
from oddsmith.names import akin, loose, mentions, name_key, same_name

_DEFAULT = "Default Wargear"
_EQUIPPED = re.compile(r"(?i)\b(?:is|are)(?: both| each)? equipped with")
_ARMED = re.compile(r"(?i)the bearer is equipped with (?:1 (.+?)(?: and |\.|$)|the following)")


def draft_of(card: Card, faction: str, skipped: list[str]) -> Draft:
    """All of a card but whom it leads. What cannot be read is added to `skipped`."""
    key = "legends" if card.legends else card.id  # it may share its successor's id
    draft = Draft(card.name, faction, key, card.legends, faction_keywords=[*card.factions])
    _wargear(draft, card)
    # Either of these may run on into the other.
    lines = [line for text in (*card.composition, card.loadout) for line in plain(text).split("\n")]
    end = next((place for place, line in enumerate(lines) if _EQUIPPED.search(line)), len(lines))
    save = card.abilities.invul
    profiles = {
        each.name or card.name: printed.Profile(
            each.t, each.w, each.sv, *((save.value, save.info) if save else ("", ""))
        )
        for each in card.stats
    }
    parts = [_counted(line, card.name) for line in lines[:end]]
    compositions = printed.add_models(draft, parts, profiles)
    if unpriced := printed.add_sizes(draft, compositions, _prices(draft, card)):
        skipped += unpriced
        draft.guesses.append("the data prices a size that its composition does not allow")
    _keywords(draft, card)
    _mark_characters(draft, parts)
    printed.equip(draft, _loadout(draft, card, lines[end:]))
    skipped += printed.add_options(draft, _options(card))
    _abilities(draft, card)
    return draft


def _counted(line: str, unit: str) -> str:
    """A line of a composition as "1 Warden", which it may spell "• 1 Warden model" or "Warden"."""
    line = re.sub(r"(?<=[^\d\s]) models?\b(?! maximum)", "", line.removeprefix(BULLET))
    return f"1 {line}" if loose(line.partition(" - ")[0]) == loose(unit) else line


def _wargear(draft: Draft, card: Card) -> None:
    lines = [
        Statline(
            p.name, melee, p.range, p.attacks, p.skill, p.strength, p.ap, p.damage,
            ", ".join(p.keywords),
        )
        for melee, weapons in ((False, card.ranged_weapons), (True, card.melee_weapons))
        for weapon in weapons
        for p in weapon.profiles
    ]  # fmt: skip
    printed.add_weapons(draft, _renamed(draft, card, lines))
    for ability in card.abilities.wargear:
        printed.item(draft, ability.name)
    for instruction in card.wargear_options:
        for option in instruction.options:
            key = printed.item(draft, option.name)
            if option.cost.isdecimal() and int(option.cost):
                draft.wargear[key] = draft.wargear[key].replace(points=option.cost)


def _renamed(draft: Draft, card: Card, lines: list[Statline]) -> list[Statline]:
    """A profile under its item's name, where that is the only item and profile left over."""
    items = {option.name for each in card.wargear_options for option in each.options}
    weapons = {split_mode(line.name)[0] for line in lines}
    known = [*weapons, *(each.name.partition(" (")[0] for each in card.abilities.wargear)]
    bare = [name for name in items if not same_name(name, known)]
    spare = [name for name in weapons if not same_name(name, items)]
    if len(bare) != 1 or len(spare) != 1:
        return lines
    draft.guesses.append(f"{bare[0]} was given the profile that the data calls {spare[0]!r}")
    return [
        line._replace(name=split_mode(line.name)[1].replace(spare[0], bare[0], 1))
        if split_mode(line.name)[0] == spare[0]
        else line
        for line in lines
    ]


def _prices(draft: Draft, card: Card) -> list[tuple[str, str]]:
    """Each size's price in an army of its own faction."""
    usual = [p for p in card.points if not (p.keyword or p.faction or p.detachment)]
    costs: dict[str, list[str]] = {}
    for price in usual or card.points:
        costs.setdefault(price.models, []).append(price.cost)
    for models, found in costs.items():
        found[:] = sorted(set(found), key=lambda cost: cost.zfill(9))
        if len(found) > 1:
            draft.guesses.append(
                f"the data prices a unit of {models} at {' or '.join(found)} points; "
                "the first is used"
            )
    return [(f"{models} models", found[0]) for models, found in costs.items()]


def _loadout(draft: Draft, card: Card, sentences: list[str]) -> str:
    """The printed loadout, made up from the app's lists of default wargear where it falls short."""
    lists = [
        [printed.item(draft, option.name) for option in each.options]
        for each in card.wargear_options
        if each.instruction == _DEFAULT
    ]
    text = "\n".join(sentences)
    if len(lists) != len(draft.models):
        return text
    said = list(prose.loadouts(text, list(draft.models)))
    if len(lists) == len(said) == 1:
        counts, _ = prose.wargear_in(said[0].items, list(draft.wargear))
        if not (unsaid := [key for key in lists[0] if key not in counts]):
            return text
        draft.guesses.append(f"its loadout does not name {', '.join(unsaid)}, so it has one")
        lists = [[*(f"{count} {key}" for key, count in counts.items()), *unsaid]]
    elif said:
        return text
    else:
        draft.guesses.append("the data has no loadout, so each model has one of each default item")
    pairs = zip(draft.models, lists, strict=True)
    return "\n".join(f"Every {kind} is equipped with: {'; '.join(keys)}" for kind, keys in pairs)


def _options(card: Card) -> Sequence[str]:
    """The printed sentences, or the app's own if an outdated one has been left among them."""
    given = list(
        dict.fromkeys(e.instruction for e in card.wargear_options if e.instruction != _DEFAULT)
    )
    bodies = (text.partition("\n\n* ")[0] for text in given)  # A footnote looks like a bullet.
    listed = all(BULLET in plain(text) for text in bodies if "following" in text)
    return given if listed and 0 < len(given) < len(card.wargear) else card.wargear


def _mark_characters(draft: Draft, lines: list[str]) -> None:
    """The data pools the models' keywords. Character is the Epic Heroes', or the first model's."""
    if len(draft.models) > 1 and "character" in map(name_key, draft.keywords):
        heroes = {p.name for line in lines if "EPIC HERO" in line for p in prose.parts_of(line)}
        for kind in [kind for kind in draft.models if kind in heroes] or list(draft.models)[:1]:
            draft.models[kind].setdefault("keywords", []).append("Character")


def _keywords(draft: Draft, card: Card) -> None:
    """Some cards list them as "ALL MODELS: Infantry, Fly | WARDEN: Character"."""
    words = draft.keywords
    for word in filter(None, (w.strip() for each in card.keywords for w in each.split("|"))):
        owner, _, word = word.rpartition(": ")
        if owner:
            kind = None if owner.upper().startswith("ALL") else akin(owner, draft.models)
            words = draft.models[kind].setdefault("keywords", []) if kind else draft.keywords
        words.append(word)


def _abilities(draft: Draft, card: Card) -> None:
    abilities = card.abilities
    for core in abilities.core:
        draft.add_core(
            core.name, [kind for kind in draft.models if mentions(core.restriction, kind)]
        )
    draft.abilities += [Ability(name=rule.name, kind="army") for rule in abilities.faction]
    own = abilities.other + abilities.special
    draft.written += [Written(a.name, a.description, psychic=a.is_psychic) for a in own]
    for choice in abilities.primarch:
        chosen = printed.CHOSEN if len(choice.abilities) > 1 else ""
        draft.written += [
            Written(a.name, a.description, condition=chosen, psychic=a.is_psychic)
            for a in choice.abilities
        ]
    for ability in abilities.wargear:
        key = printed.item(draft, ability.name)
        draft.written.append(Written(ability.name, ability.description, "wargear", key))
        if armed := _ARMED.match(text := plain(ability.description)):
            _arm(draft, key, armed[1], Ability(name=ability.name, kind="wargear", text=text))
    for weapon in card.ranged_weapons + card.melee_weapons:
        for ability in weapon.abilities if weapon.profiles else ():
            key = printed.item(draft, split_mode(weapon.profiles[0].name)[0])
            draft.written.append(Written(ability.name, ability.description, "wargear", key))
    _mark_unknown_items(draft)
    if abilities.damaged and abilities.damaged.range and abilities.damaged.description:
        draft.add_damaged(abilities.damaged.description)


def _mark_unknown_items(draft: Draft) -> None:
    """An item with no profile and no ability is one whose rules the data has lost."""
    described = {each.wargear for each in draft.written}
    for key, item in draft.wargear.items():
        if not item.profiles and key not in described:
            gap = "the data has neither a profile nor a rule for it"
            draft.abilities.append(Ability(name=key, kind="wargear", wargear=key, not_modelled=gap))
            if any(key in model["wargear"] for model in draft.models.values()):
                draft.incomplete.append(f"its default {key!r} has no profile")


def _arm(draft: Draft, key: str, weapon: str | None, ability: Ability) -> None:
    """Give an item such as a drone the weapon that it carries, or say that the data lacks it."""
    if weapon and (known := same_name(weapon, draft.wargear)):
        draft.wargear[key] = draft.wargear[key].replace(profiles=draft.wargear[known].profiles)
    draft.wargear[key] = drones.armed(draft.wargear[key])
    if not draft.wargear[key].profiles:
        gap = "its weapon's attacks, for which the data has no profile"
        draft.abilities.append(ability.replace(wargear=key, not_modelled=gap, side="attack"))
