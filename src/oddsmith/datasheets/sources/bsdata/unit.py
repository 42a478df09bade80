"""One BSData unit, from its picks to a draft datasheet."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Set
from typing import Any

from oddsmith.datasheets.markup import BULLET, label, plain
from oddsmith.datasheets.records import Ability
from oddsmith.datasheets.sources.bsdata.infos import Info, infos_of, shown_by
from oddsmith.datasheets.sources.bsdata.picks import Pick
from oddsmith.datasheets.sources.drafts import Draft, Written
from oddsmith.datasheets.statlines import Statline, names_weapon_keyword, split_mode
from oddsmith.names import akin

_WEAPONS = ("Ranged Weapons", "Melee Weapons")
_MOST_ADDED = 60
NUMBERS = {"two": 2, "three": 3, "four": 4}


class UnitReader:
    """Fills a draft from a root pick."""

    def __init__(self, root: Pick, draft: Draft) -> None:
        self.root, self.draft = root, draft
        root.unfold()
        self.picks = [root, *root.walk()]
        # Wargear with an ability is left to its text, so that nothing is counted twice.
        outside = [
            (pick, modifier)
            for pick in self.picks
            if pick.entry.profile_modifiers and not pick.entry.is_described
            for modifier in pick.entry.profile_modifiers
            if pick.times(*modifier)
        ]
        described = {key for p in self.picks if p.entry.is_described for key in p.entry.own_ids}
        self.infos = {
            pick: list(infos_of(pick, [m for m in outside if _goes_with(m[0], pick)], described))
            for pick in self.picks
        }
        self.items = {pick: self._items(pick) for pick in self.picks}
        self.kinds: dict[Pick, str] = {}
        self.bodies = self._bodies()
        self._keywords()
        for pick in sorted(self.bodies, key=lambda pick: not pick.is_fielded):
            self._model(pick)
        self._unit_wargear()
        for pick in self.picks:
            if self.infos[pick]:
                self._abilities(pick)
            self._options(pick)
            if pick.guess and pick.is_fielded:
                draft.guesses.append(pick.guess)
        lost = [pick.entry.name for pick in self.picks if pick.entry.missing]
        if lost := [name for name in lost if not name.endswith(" upgrade")]:  # Crusade's
            names = ", ".join(dict.fromkeys(lost))
            draft.incomplete.append(f"these are in a catalogue that was not imported: {names}")
        if not fielded(root, self.kinds) and (first := next(iter(self.kinds), None)):
            draft.guesses.append(f"no model is compulsory, so it has one {self.kinds[first]}")
            for pick in first.lineage:
                pick.count = 1
        priced = {p for p, own in self.items.items() if any(draft.wargear[k].points for k in own)}
        draft.sizes = sizes_of(root, self.kinds, priced)

    def _shown(self, pick: Pick, *types: str) -> list[Info]:
        return [info for info in self.infos[pick] if info.type in types and not info.hidden]

    def _bodies(self) -> list[Pick]:
        """The picks that are models, whatever type the catalogue gives them."""
        bodies: list[Pick] = []
        for pick in reversed(self.picks):
            if pick.entry.is_group or not (pick.entry.type == "model" or self._shown(pick, "Unit")):
                continue
            inside = [body for body in bodies if pick in body.lineage]
            armed = any(self.items[each] for each, _ in _carried(pick, bodies))
            if not inside or (pick.entry.type == "model" and armed):
                bodies.append(pick)
        return bodies[::-1]

    def _keywords_of(self, pick: Pick) -> list[str]:
        by_id = pick.entry.library.by_id
        links = dict(pick.entry.categories)
        for modifier, groups in pick.entry.modifiers.get("category", ()):
            changes = modifier["type"] in ("add", "remove", "set-primary")
            if changes and pick.times(modifier, groups):
                links[modifier["value"]] = {}
                if modifier["type"] == "remove":
                    del links[modifier["value"]]
        names = (by_id.get(key, link).get("name") for key, link in links.items())
        return [label(name) for name in names if name]

    def _keywords(self) -> None:
        for word in self._keywords_of(self.root):
            if word.startswith("Faction:"):
                self.draft.faction_keywords.append(word.removeprefix("Faction:").strip())
            else:
                self.draft.keywords.append(word)

    def _items(self, pick: Pick) -> dict[str, int]:
        """The wargear that one of a pick is, without the picks below it."""
        if not self.infos[pick]:
            return {}
        weapons: dict[str, list[Statline]] = {}
        for info in self._shown(pick, *_WEAPONS):
            if "ref. only" not in info.name:
                stats = info.stats
                line = Statline(
                    info.name,
                    info.type == "Melee Weapons",
                    stats.get("range", ""),
                    stats.get("a", ""),
                    stats.get("bs", stats.get("ws", "")),
                    *(stats.get(name, "") for name in ("s", "ap", "d", "keywords")),
                )
                modes = (name for name, known in weapons.items() if "➤" in known[0].name)
                name = split_mode(info.name)[0]
                lines = weapons.setdefault(next(modes, name) if "➤" in info.name else name, [])
                if line not in lines:
                    lines.append(line)
        is_wargear = pick.entry.type == "upgrade" and pick is not self.root
        described = self._shown(pick, "Abilities") and not self._shown(pick, "Unit")
        if is_wargear and described and not weapons:
            weapons[pick.entry.name] = []
        copies, several = 1, re.match(r"(?i)([2-9]|two|three|four)x? ", pick.entry.name)
        if is_wargear and several and len(weapons) == 1 and not min(weapons).startswith(several[0]):
            copies = NUMBERS.get(several[1].lower()) or int(several[1])
        points = pick.price() / copies if is_wargear and len(weapons) == 1 else 0
        return {self.draft.add_wargear(n, lines, points): copies for n, lines in weapons.items()}

    def _loadout(self, pick: Pick) -> Counter[str]:
        """All that one of a pick carries by default, apart from its models."""
        total: Counter[str] = Counter()
        for each, copies in _carried(pick, self.bodies):
            for key, number in self.items[each].items():
                total[key] += number * copies
        return total

    def _profile(self, pick: Pick) -> Info | None:
        own = [i for each, _ in _carried(pick, self.bodies) for i in self._shown(each, "Unit")]
        above = [info for each in pick.lineage for info in self._shown(each, "Unit")]
        anywhere = [] if own or above else [i for p in self.picks for i in self._shown(p, "Unit")]
        profiles = {info.name: info for info in reversed(own or above or anywhere)}
        if not profiles:
            return None
        names = list(profiles)[::-1]
        name = akin(re.split(r"(?i) w/| with ", pick.entry.name)[0], names) if names[1:] else None
        lines = {tuple(i.stats.get(s) for s in ("t", "w", "sv", "insv")) for i in profiles.values()}
        if name is None and len(lines) > 1:
            self.draft.guesses.append(f"{pick.entry.name} was given the profile {names[0]}")
        return profiles[name or names[0]]

    def _model(self, pick: Pick) -> None:
        draft, profile = self.draft, self._profile(pick)
        name = draft.name if pick is self.root else without_tags(pick.entry.name)
        if profile is None:
            draft.incomplete.append(f"the source gives {name} no model profile")
            return
        wargear = dict(self._loadout(pick))
        base, copy = name, 1
        while name in draft.models and draft.models[name]["wargear"] != wargear:
            copy += 1
            name = f"{base} ({copy})"
        own = self._keywords_of(pick)
        keywords = [w for w in own if w not in draft.keywords and not w.startswith("Faction:")]
        stats = (profile.stats.get(stat, "") for stat in ("t", "w", "sv"))
        if draft.add_model(name, *stats, wargear=wargear, keywords=keywords):
            self.kinds[pick] = name
            self.infos[pick].append(profile._replace(type="own profile"))

    def _unit_wargear(self) -> None:
        """Wargear that the catalogue gives to the unit, and to no model in it."""
        models = fielded(self.root, self.kinds)
        if self.root in self.bodies or not models:
            return
        for key, number in self._loadout(self.root).items():
            if any(key in model["wargear"] for model in self.draft.models.values()):
                continue
            kind = next((name for name, count in models.items() if number % count == 0), None)
            if kind and (len(models) == 1 or any(map(self._loadout, self.kinds))):
                self.draft.models[kind]["wargear"][key] = number // models[kind]
            else:
                self.draft.guesses.append(f"the unit's {key} was given to every model")
                for model in self.draft.models.values():
                    model["wargear"][key] = 1

    def _abilities(self, pick: Pick) -> None:
        draft = self.draft
        models = tuple(dict.fromkeys(k for p, k in self.kinds.items() if pick in p.lineage))
        wargear = "" if models or pick is self.root else next(iter(self.items[pick]), "")
        if not models and not wargear and pick is not self.root:
            if not pick.is_fielded:
                return
            models = tuple(self.kinds[p] for p in pick.lineage if p in self.kinds)[:1]
        for info in self.infos[pick]:
            home = pick.entry.library.home.get(info.node.get("id", ""), {})
            condition = shown_by(pick, info) if info.hidden else ""
            if info.type == "own profile":
                self._invulnerable(pick, info)
            elif info.type == "missing":
                self._missing(info)
            elif info.type in ("Unit", "Transport", *_WEAPONS):
                continue
            elif _is_invulnerable(info) and not info.hidden and (pick.count or not wargear):
                continue  # it is read with the model's profile
            elif info.type == "rule" and "gameSystemId" not in home:
                if not wargear and not names_weapon_keyword(info.name):
                    draft.add_core(info.name, models, condition or self._doubt(info.name))
            elif info.name == "Feel No Pain" and len(info.text) < 5:
                draft.add_core(f"{info.name} {info.text}", models, condition)
            elif info.name.lower().startswith("damaged:"):
                draft.add_damaged(info.text)
            else:
                if info.name in ("Leader", "Support"):
                    draft.leads += _bodyguards(info.text)
                if info.type not in ("Abilities", "rule"):
                    condition = f"it is the one chosen from {info.type}"
                kind = "wargear" if wargear else "army" if info.type == "rule" else "unit"
                written = Written(info.name, info.text, kind, wargear, models, condition)
                draft.written.append(written)

    def _doubt(self, name: str) -> str:
        """A link to a core rule may be there only to explain an ability that limits the rule."""
        texts = (info.text for infos in self.infos.values() for info in infos if info.stats)
        limited = "Feel" in name and any(f"{name} ability against" in plain(text) for text in texts)
        return "the catalogue may list it only to explain another ability" if limited else ""

    def _missing(self, info: Info) -> None:
        if info.node.get("type") == "profile":
            self.draft.incomplete.append(f"{info.name} is in a catalogue that was not imported")
        elif not names_weapon_keyword(info.name):
            reason = "its text is in a catalogue that was not imported"
            self.draft.abilities.append(Ability(name=info.name, kind="army", not_modelled=reason))

    def _invulnerable(self, pick: Pick, profile: Info) -> None:
        holders = [*pick.lineage, *(each for each, _ in _carried(pick, self.bodies))]
        notes = [
            info
            for holder in dict.fromkeys(holders)
            for info in self._shown(holder, "Abilities", "rule")
            if _is_invulnerable(info)
        ]
        printed, kinds = profile.stats.get("insv", "").strip(), [self.kinds[pick]]
        for note in notes:
            number = "".join(re.findall(r"\d\+", note.name)[:1])
            owner = "".join(re.findall(r"\[.*\]", note.name)) if notes[1:] or printed else ""
            self.draft.add_invulnerable(kinds, printed or number, f"{note.text} {owner}")
        # A note about another model takes nothing from this one's own column.
        explained = any(note.text and ("*" in printed or "against" in note.text) for note in notes)
        if printed and not explained:
            self.draft.add_invulnerable(kinds, printed, "")

    def _options(self, pick: Pick) -> None:
        """What changes if a choice that is not the default is taken."""
        if pick.count or pick.entry.is_group or pick.above is None or pick.limit("max") < 1:
            return
        rivals = [p for p in pick.above.choices() if p.count] if pick.above.entry.is_group else []
        if pick in self.kinds:
            rivals = rivals or [p for p in self.kinds if p.is_fielded]
            rival = max(rivals, key=lambda p: p.count, default=None)
            if rival not in self.kinds or self._defences(rival) != self._defences(pick):
                return
            model, most = self.kinds[rival], pick.limit("max")
        else:
            owner = next((p for p in pick.lineage if p in self.kinds), None)
            if owner is None or not owner.is_fielded:
                return
            rival = rivals[0] if rivals and pick.room() < 1 else None
            model, most = self.kinds[owner], math.inf
        new, old = self._loadout(pick), self._loadout(rival) if rival else Counter[str]()
        if new - old:
            option = {"model": model, "takes": dict(new - old), "replaces": dict(old - new)}
            if pick.above.entry.is_group and pick.above.limit("max") == 1:
                option["choice"] = f"{model}: {pick.above.entry.name}"
            self.draft.options.append(option | ({} if most == math.inf else {"most": int(most)}))

    def _defences(self, pick: Pick) -> list[object]:
        model = self.draft.models[self.kinds[pick]]
        return [model[stat] for stat in ("toughness", "wounds", "save")]


def _goes_with(holder: Pick, pick: Pick) -> bool:
    """Whether a modifier's holder is taken whenever this pick is."""
    return all(p.count or p.entry.is_group or p in pick.lineage for p in holder.lineage)


def _carried(pick: Pick, bodies: list[Pick], copies: int = 1) -> Iterator[tuple[Pick, int]]:
    yield pick, copies
    for each in pick.choices():
        if each.count and each not in bodies:
            yield from _carried(each, bodies, copies * each.count)


def _is_invulnerable(info: Info) -> bool:
    return bool(re.match(r"(?i)invu\w+ save", info.name))


def without_tags(name: str) -> str:
    return re.sub(r"(?i) *\[legends\]", "", name)


def _bodyguards(text: str) -> list[str]:
    first, *lines = plain(text).partition(":")[2].split("\n")
    listed = [line.removeprefix(BULLET) for line in lines if line.startswith(BULLET)]
    if not listed:
        listed = re.split(r"[,;]", ",".join([first, *lines]).partition(".")[0])
    names = [without_tags(name).strip(" .*") for name in listed]
    return [name for name in names if 0 < len(name) < 80]


def fielded(root: Pick, kinds: Mapping[Pick, str]) -> Counter[str]:
    """How many models of each kind are taken."""
    models: Counter[str] = Counter()
    for pick, copies in ((root, 1), *root.taken()):
        if pick in kinds:
            models[kinds[pick]] += copies
    return models


def sizes_of(
    root: Pick, kinds: Mapping[Pick, str], priced_apart: Set[Pick]
) -> list[dict[str, Any]]:
    """The default, each other whole composition, and the largest at each price.

    They are found by adding one model at a time, and the picks are left at the largest size.
    """

    def size() -> dict[str, Any]:
        extras = (pick.price() * n for pick, n in root.taken() if pick not in priced_apart)
        points = max(root.price() + sum(extras), 0)
        return {"models": fielded(root, kinds), "points": points or None}

    first = grown = size()
    others = [size() for _ in _compositions(kinds)]
    sizes = [first, *(each for each in others if each["models"].total() >= first["models"].total())]
    largest = {}
    for _ in range(_MOST_ADDED):
        if not _grow([p for p in kinds if p.count or _is_capped(p)]):
            break
        grown = size()
        largest[grown["points"]] = grown
    sizes += largest.values()
    # Any other model adds to the unit only if it adds to the price; if not, it replaces one.
    for _ in range(_MOST_ADDED):
        if not _grow(list(kinds)) or (larger := size())["points"] == grown["points"]:
            break
        sizes.append(grown := larger)
    return sizes


def _compositions(kinds: Mapping[Pick, str]) -> Iterator[None]:
    """Take in turn each choice that holds a whole set of models, then go back to the default."""
    holders = {holder: None for pick in kinds for holder in pick.lineage[1:]}
    for pick in holders:
        group = pick.above
        if pick.count or pick.entry.is_group or pick in kinds or group is None:
            continue
        if group.entry.is_group and group.is_fielded and pick.room() < 1:
            counts = {rival: rival.count for rival in group.choices()}
            for rival in counts:
                rival.count = int(rival is pick)
            yield
            for rival, count in counts.items():
                rival.count = count


def _grow(models: list[Pick]) -> bool:
    """Add one model: one that has become compulsory, or else one more of the commonest."""
    offered = [p for p in models if p.parent and p.parent.is_fielded and 0 < p.room() < math.inf]
    if offered:
        max(offered, key=lambda p: (p.count < p.limit("min"), p.count, p.room())).count += 1
    return bool(offered)


def _is_capped(pick: Pick) -> bool:
    """Whether it is in a group that has a minimum too, and so counts the unit's models."""
    groups = (p for p in pick.lineage if p.entry.is_group and p.parent is pick.parent)
    return any(group.limit("min") for group in groups)
