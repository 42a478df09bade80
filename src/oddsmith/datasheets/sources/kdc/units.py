"""A `wh40kdc` unit as a datasheet, with each guess that its data needs recorded."""

from collections import Counter
from functools import cache
from typing import Any

from oddsmith.datasheets.records import Ability, Datasheet, Rule, Wargear
from oddsmith.datasheets.sources.kdc import EDITION, SOURCE
from oddsmith.datasheets.sources.kdc.bundle import Bundle, Raw
from oddsmith.datasheets.sources.kdc.options import wargear_choices
from oddsmith.datasheets.sources.kdc.printed import NO_ABILITIES
from oddsmith.errors import InputError
from oddsmith.names import likeness, name_key, stem
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.profiles import Weapon


def datasheet(bundle: Bundle, unit: Raw) -> Datasheet:
    """One unit. If its data cannot be read at all, it is kept by name as incomplete."""
    head = {
        "name": unit["name"],
        "faction": bundle.factions[unit["faction_id"]]["name"],
        "edition": EDITION,
        "source": SOURCE,
        "keywords": unit["keywords"] + _chapter_keywords(unit),
        "faction_keywords": unit["faction_keywords"],
        "legends": unit["is_legend"],
    }
    try:
        return Datasheet.read(head | _Unit(bundle, unit).fields())
    except InputError as error:
        return Datasheet.read(head | {"incomplete": f"its data cannot be read ({error})"})


def _chapter_keywords(unit: Raw) -> list[str]:
    """Keywords that it has in one army. Only that army's rules ask for them."""
    given = unit.get("conditional_keywords", ())
    return [k["keyword"] for k in given if k.keys() == {"keyword", "required_faction_keyword"}]


def _keyword(raw: Raw) -> str:
    """A weapon keyword as a datasheet prints it."""
    given = raw.get("parameters") or {}
    text = raw["keyword_id"].replace("-", " ").title()
    text = {"Twin Linked": "Twin-linked", "Close Quarters": "Close-quarters"}.get(text, text)
    if subject := given.get("target_keyword"):
        text += f"-{subject}"
    if "threshold" in given or "value" in given:
        text += f" {given['threshold']}+" if "threshold" in given else f" {given['value']}"
    if (needed := given.get("required_target_keywords_any")) and needed != [subject]:
        text += f": {'/'.join(needed).upper()}"
    elif barred := given.get("excluded_target_keywords"):
        text += f": non-{'/'.join(barred).upper()}"
    return text


def _profile(weapon: Raw, raw: Raw) -> Weapon:
    name, mode, stats = weapon["name"], raw["name"], raw["stats"]
    melee = raw["range"] == "Melee"
    if len(weapon["profiles"]) > 1 and mode not in {"Ranged", "Melee"}:
        name = mode if stem(mode).startswith(stem(name)) else f"{name} - {mode.lower()}"
    keywords = [_keyword(each) for each in raw.get("keywords", ())]
    # The data lists Hunter once for each keyword, but any one of them is enough.
    prey = [k.removeprefix("Hunter-") for k in keywords if k.startswith("Hunter-")]
    prey = (raw.get("target_restrictions") or {}).get("required_keywords_any") or prey
    keywords = [k for k in keywords if not k.startswith("Hunter-")]
    return Weapon.read(
        {
            "name": name,
            "attacks": stats["A"],
            "skill": stats.get("WS") or stats.get("BS"),
            "strength": stats["S"],
            "ap": stats["AP"],
            "damage": stats["D"],
            "keywords": [*keywords, f"Hunter-{'/'.join(prey)}"] if prey else keywords,
            "melee": melee,
            "range": None if melee else raw["range"],
        }
    )


class _Unit:
    def __init__(self, bundle: Bundle, unit: Raw) -> None:
        self.bundle, self.unit, self.faction = bundle, unit, unit["faction_id"]
        self.guesses: list[str] = []
        self.incomplete: list[str] = []
        self.items: dict[str, Wargear] = {}
        self._item = cache(self._add_item)
        self.prices = {cost["item_id"]: cost["cost"] for cost in unit.get("wargear_costs", ())}
        self.armed_as = self._namesake() or unit
        self.composition = bundle.compositions.get((self.faction, self.armed_as["id"]))

    def _namesake(self) -> Raw | None:
        """The full datasheet behind a Combat Patrol unit that the data gives no weapons."""
        unit = self.unit
        if unit.get("weapon_ids") or (self.faction, unit["id"]) in self.bundle.compositions:
            return None
        name = f" {stem(unit['name'])} "
        others = [
            other
            for other in self.bundle.units
            if other["faction_id"] == self.faction
            and other.get("weapon_ids")
            and f" {stem(other['name'])} " in name
        ]
        namesake = max(others, key=lambda other: len(other["name"]), default=None)
        standing_in = f"; those of {namesake['name']} stand in" if namesake else ""
        self.incomplete.append(f"the data lacks its weapons{standing_in}")
        return namesake

    def fields(self) -> dict[str, Any]:
        rows = _numbered(self.composition["models"]) if self.composition else self._rows()
        models = [self._model(row, rows) for row in rows]
        for key in filter(self._is_item, self.armed_as.get("weapon_ids", ())):
            self._item(key)
        raw = self.bundle.options[self.faction, self.armed_as["id"]]
        budgets = self.armed_as.get("wargear_budgets", ())
        choices = wargear_choices(raw, budgets, rows, models, self._item)
        abilities = self._abilities(rows, models)
        return {
            "models": models,
            "sizes": self._sizes(rows),
            "wargear": list(self.items.values()),
            **choices,
            "abilities": abilities,
            "leads": self.bundle.bodyguards(self.unit),
            "guesses": list(dict.fromkeys(self.guesses)),
            "incomplete": list(dict.fromkeys(self.incomplete)),
        }

    def _rows(self) -> list[Raw]:
        """A composition for a unit that has none."""
        weapons = self.unit.get("weapon_ids", [])
        if len(weapons) > 1:
            self.guesses.append("the data gives no loadout, so each model carries every weapon")
        name = self.unit["profiles"][0]["name"]
        return [{"name": name, "default_weapon_ids": weapons, **self.unit["model_count"]}]

    def _is_item(self, key: str) -> bool:
        """A unit with no weapons lists itself as one."""
        return key != self.unit["id"] or (self.faction, key) in self.bundle.weapons

    def _add_item(self, key: str) -> str:
        """The key in the datasheet of an id's item. Two ids often name one weapon."""
        own = self.armed_as.get("weapon_ids", ())
        weapons = self.bundle.weapons
        weapon = weapons.get((self.faction, key))
        if key not in own:
            # An option may give another unit's copy of a weapon, with that unit's skill.
            name = stem(weapon["name"] if weapon else key.removesuffix(f"-{self.unit['id']}"))
            mine = filter(None, (weapons.get((self.faction, each)) for each in own))
            weapon = next((each for each in mine if stem(each["name"]) == name), weapon)
        name = weapon["name"] if weapon else self.bundle.wargear.get(key, "")
        if not name:
            name = key.removesuffix(f"-{self.unit['id']}").replace("-", " ").capitalize()
        profiles = tuple(_profile(weapon, raw) for raw in weapon["profiles"]) if weapon else ()
        for item in self.items.values():
            if stem(item.name) == stem(name) and _lines(item.profiles) == _lines(profiles):
                return item.key
        price = next((cost for i, cost in self.prices.items() if stem(i) == stem(name)), None)
        taken = any(item.name == name for item in self.items.values())
        item = Wargear(
            name=name, id=key * taken, profiles=profiles, points=self.prices.get(key, price)
        )
        self.items[item.key] = item
        return item.key

    def _model(self, row: Raw, rows: list[Raw]) -> Raw:
        profile = self._profile_of(row, rows)
        keys = row.get("default_weapon_ids", ())
        if not keys and (variants := row.get("loadout_variants")):
            keys = max(variants, key=lambda variant: variant.get("max_count") or 0)["weapon_ids"]
        keys = list(filter(self._is_item, keys))
        for key in keys:
            known = (self.faction, key) in self.bundle.weapons or key in self.bundle.wargear
            if not known and not self.items[self._item(key)].profiles:
                self.incomplete.append(f"the data lacks its {self.items[self._item(key)].name}")
        leads = len(rows) > 1 and "Character" in self.unit["keywords"]
        return {
            "name": row["name"],
            "toughness": profile["T"],
            "wounds": profile["W"],
            "save": profile["Sv"],
            "invuln": profile["invuln_sv"],
            "keywords": ["Character"] if leads and row.get("is_leader_model") else [],
            "wargear": Counter(map(self._item, keys)),
        }

    def _profile_of(self, row: Raw, rows: list[Raw], quiet: bool = False) -> Raw:
        profiles: list[Raw] = self.unit["profiles"]
        for name in (row["name"], row.get("profile_name")):
            for profile in profiles:
                if len(profiles) == 1 or (name and stem(profile["name"]) == stem(name)):
                    return profile
        best = max(profiles, key=lambda profile: likeness(row["name"], profile["name"]))
        if likeness(row["name"], best["name"]) < 0.8:
            by_wounds = sorted(profiles, key=lambda profile: profile["W"])
            best = by_wounds[-1 if row.get("is_leader_model") and len(rows) > 1 else 0]
        # One name within the other, as "Nob" is within "Boss Nob", leaves no doubt.
        sure = stem(best["name"]).endswith(stem(row["name"])) or row["name"].startswith(
            best["name"]
        )
        if (
            not (quiet or sure)
            and len({(p["T"], p["W"], p["Sv"], p["invuln_sv"]) for p in profiles}) > 1
        ):
            self.guesses.append(f"{row['name']} was given the profile of {best['name']}")
        return best

    def _sizes(self, rows: list[Raw]) -> list[Raw]:
        names = [row["name"] for row in rows]
        tiers = [tier["models"] for tier in (self.composition or {}).get("tiers", ())] or [rows]
        found: dict[int, Counter[str]] = {}
        for tier in tiers:
            for bound in ("min", "max"):
                counts = Counter[str]()
                for row in _numbered(tier):
                    counts[max(names, key=lambda n: likeness(n, row["name"]))] += row[bound]
                found.setdefault(counts.total(), +counts)
        low, high = self.unit["model_count"]["min"], self.unit["model_count"]["max"]
        prices = [p for p in self.unit.get("points", ()) if (p.get("unit_count_min") or 1) == 1]
        if self.armed_as is not self.unit:
            totals = {low, high}
        else:
            totals = {total for total in found if low <= total <= high} | {low, high}
            totals |= {n for p in prices for n in (p["models"], p.get("models_max")) if n}
        # The default is the first size priced, which is not always the smallest.
        default = prices[0]["models"] if prices else low
        return [
            {"models": _resized(found, rows, total), "points": _price(prices, total)}
            for total in sorted(totals, key=lambda total: (total != default, total))
        ]

    def _abilities(self, rows: list[Raw], models: list[Raw]) -> list[Ability]:
        leader = self.unit["id"] in self.bundle.leaders
        abilities = []
        for key in self.unit.get("ability_ids", ()):
            if not (raw := self.bundle.ability(self.faction, key)):
                abilities.append(Ability(name=key, not_modelled="the data has only its name"))
                continue
            if bracket := self.bundle.reader.damaged_at(raw):
                for model in models:
                    model["damaged_at"] = bracket
                continue
            name = stem(raw["name"].partition("(")[0])
            item = next((i.key for i in self.items.values() if stem(i.name) == name), "")
            if not item and key in self.bundle.wargear:
                item = self._item(key)
            kind = {"core": "core", "faction": "army"}.get(raw["ability_type"], "unit")
            ability = self.bundle.reader.ability(raw, "wargear" if item else kind, leader=leader)
            abilities.append(ability.replace(wargear=item) if item else ability)
        if all(each.kind in {"core", "army"} for each in abilities):
            self.guesses.append(NO_ABILITIES)
        saves = [
            Rule(side="defence", scope="model", model=row["name"], effect=Effect.read(effect))
            for row in rows
            for when in ("ranged", "melee")
            if (save := self._profile_of(row, rows, True).get(f"invuln_sv_{when}"))
            for effect in [{"when": when, "invuln": save}]
        ]
        if saves:
            abilities.append(Ability(name="Invulnerable Save", kind="core", rules=tuple(saves)))
        return abilities


def _numbered(rows: list[Raw]) -> list[Raw]:
    """The rows of a composition, with a number after each name that is repeated."""
    seen, renamed = Counter[str](), []
    for row in rows:
        seen[name := row["name"]] += 1
        renamed.append(row | {"name": f"{name} {seen[name]}"} if seen[name] > 1 else row)
    return renamed


def _lines(profiles: tuple[Weapon, ...]) -> list[object]:
    return [
        (p.attacks, p.skill, p.strength, p.ap, p.damage, set(map(name_key, p.keywords)))
        for p in profiles
    ]


def _resized(found: dict[int, Counter[str]], rows: list[Raw], total: int) -> Counter[str]:
    """The largest known composition that fits, made up to a total within each row's limit."""
    below = [size for size in found if size <= total]
    counts = Counter(found[max(below) if below else min(found)])
    most = {row["name"]: row["max"] for row in rows}
    while counts.total() < total:
        counts[max(most, key=lambda name: (counts[name] < most[name], counts[name]))] += 1
    while counts.total() > total:
        counts[counts.most_common(1)[0][0]] -= 1
    return +counts


def _price(prices: list[Raw], total: int) -> float | None:
    fitting = [p for p in prices if total <= (p.get("models_max") or p["models"])]
    return min(fitting, key=lambda price: price["models"])["cost"] if fitting else None
