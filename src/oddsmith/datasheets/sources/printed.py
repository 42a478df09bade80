"""Filling a draft from a datasheet that is laid out as it is in print, largely in prose."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from oddsmith.datasheets.markup import label, plain
from oddsmith.datasheets.sources import options, prose
from oddsmith.datasheets.sources.drafts import Draft
from oddsmith.datasheets.statlines import Statline, split_mode
from oddsmith.names import akin, mentions, same_name, stems

CHOSEN = "it is the one chosen for this round"
"""The condition on each of the abilities among which a model chooses."""
_OFFER = re.compile(r"\bcan (?!only)|^(?!.*cannot).*(?:replace|equipped)")
"""What tells an option from a footnote."""


class Profile(NamedTuple):
    """A model's defences, as text."""

    toughness: str
    wounds: str
    save: str
    invuln: str
    invuln_note: str


def add_weapons(draft: Draft, lines: Iterable[Statline]) -> None:
    """List each weapon, with the profiles that share its name."""
    weapons: dict[str, list[Statline]] = {}
    for line in lines:
        weapon = split_mode(line.name)[0]
        known = next((name for name in weapons if name.lower() == weapon.lower()), weapon)
        weapons.setdefault(known, []).append(line)
    for name, profiles in weapons.items():
        draft.add_wargear(name, profiles)


def item(draft: Draft, name: str) -> str:
    """The key of the item that a name means, which is listed if it is new."""
    bare = re.sub(r" \(.*\)$", "", label(name))
    known = same_name(name, draft.wargear) or same_name(bare, draft.wargear)
    return known or draft.add_wargear(bare)


def add_models(
    draft: Draft, lines: Sequence[str], profiles: Mapping[str, Profile]
) -> list[list[prose.ModelRange]]:
    """List each kind of model that these lines name, and return their compositions."""
    compositions = prose.compositions(lines)
    if not compositions:
        compositions = [[prose.ModelRange(draft.name, 1, 1)]]
        draft.incomplete.append("the source gives no composition, so it has one model")
    ranges = [part for parts in compositions for part in parts]
    matched = _matched(draft, ranges, list(profiles)) if profiles else {}
    for kind, name in matched.items():
        draft.add_model(kind, *profiles[name][:3])
    for kind in draft.models:
        profile = profiles[matched[kind]]
        if profile.invuln.strip("-") or re.search(r"\d\+", profile.invuln_note):
            draft.add_invulnerable([kind], profile.invuln, profile.invuln_note)
    return compositions


def _matched(draft: Draft, ranges: list[prose.ModelRange], profiles: list[str]) -> dict[str, str]:
    """The profile of each kind of model. One that several share may be named after the last."""
    rest = next((name for name in profiles if name.upper().startswith("OTHER MODEL")), None)
    found = {
        kind: same_name(kind, profiles)
        or next((n for n in profiles if re.search(r"[,/]| and ", n) and mentions(n, kind)), rest)
        or akin(kind, sorted(profiles, key=lambda name: stems(name)[-1:] != stems(kind)[-1:]))
        for kind in dict.fromkeys(part.name for part in ranges)
    }
    unused = [name for name in profiles if name not in found.values()]
    usual = found[max(ranges, key=lambda part: part.most).name]
    matched = {}
    for place, (kind, name) in enumerate(found.items()):
        later = [usual] * mentions(kind, "sergeant") + list(found.values())[place:]
        matched[kind] = name or next(filter(None, unused + later), profiles[0])
        if not name and len(profiles) > 1:
            draft.guesses.append(f"{kind} was given the profile {matched[kind]}")
            unused = unused[1:]
    return matched


def add_sizes(
    draft: Draft, compositions: list[list[prose.ModelRange]], prices: Iterable[tuple[str, str]]
) -> list[str]:
    """Price the unit from pairs such as "5 models" and "90". Return a line for each one unread."""
    smallest = {part.name: part.least for part in compositions[0]}
    kinds = list(draft.models)
    priced: list[tuple[dict[str, int], int]] = []
    skipped = []
    for text, points in prices:
        if not re.fullmatch(r"\+?\d{1,5}", points):
            continue
        cost, parts = int(points), prose.parts_of(text)
        models: dict[str, int] | None = None
        if points.startswith("+") and (kind := same_name(text, kinds)):
            priced += [(m | {kind: 1}, price + cost) for m, price in priced if not m.get(kind)]
            continue
        if len(parts) == 1 and parts[0].name.lower() in ("model", "models"):
            models = prose.of_size(compositions, parts[0].most)
        elif parts and all(akin(part.name, kinds) for part in parts):
            models = {akin(part.name, kinds) or "": part.most for part in parts}
        elif key := same_name(re.sub(r"(?i)^per ", "", text), draft.wargear):
            draft.wargear[key] = draft.wargear[key].replace(points=cost)
            continue
        if models is None:
            skipped.append(f"{draft.name} ({draft.faction}): the price of {text!r}")
        elif all(models != known for known, _ in priced):  # later ones are for allies or copies
            priced.append((models, cost))
    priced.sort(key=lambda size: sum(size[0].values()))
    if not priced or sum(smallest.values()) < sum(priced[0][0].values()):
        draft.sizes.append({"models": smallest, "points": priced[0][1] if priced else None})
    draft.sizes += [{"models": models, "points": cost} for models, cost in priced]
    return skipped


def add_options(draft: Draft, sentences: Iterable[str]) -> list[str]:
    """List the wargear options, and return a line for each one that was not understood."""
    lines = [
        plain(text).partition("\n")[0][:100]
        for text in dict.fromkeys(sentences)
        if not options.add_options(draft, text) and _OFFER.search(text)
    ]
    draft.doubts += [f"this option was not fully understood: {line!r}" for line in lines]
    return [f"{draft.name} ({draft.faction}): the wargear option {line!r}" for line in lines]


def equip(draft: Draft, text: str) -> None:
    """Give each kind of model what the printed loadout says."""
    equipped: set[str] = set()
    for issue in prose.loadouts(text, list(draft.models)):
        wargear, unknown = prose.wargear_in(issue.items, list(draft.wargear))
        for item in unknown:
            words = set(stems(item))
            alike = [k for k in draft.wargear if words < set(stems(k)) or words > set(stems(k))]
            if len(alike) == 1 and alike[0] not in wargear and not item[0].isdigit():
                wargear[alike[0]] = 1
                draft.guesses.append(f"its default {item!r} was taken to be {alike[0]}")
            else:
                draft.incomplete.append(f"its default {item!r} has no profile")
        if not issue.kinds and draft.models:
            draft.incomplete.append(f"no model matches {issue.subject!r} in its default wargear")
        for kind in issue.kinds:
            if issue.extra and not issue.number:
                draft.models[kind]["wargear"] |= wargear
                continue
            if issue.number:
                kind = _set_apart(draft, kind, issue, kind in equipped)
            elif kind in equipped:
                continue
            equipped.add(kind)
            draft.models[kind]["wargear"] = dict(wargear)
    fielded = {kind for size in draft.sizes for kind, n in size["models"].items() if n}
    bare = [kind for kind in draft.models if kind in fielded - equipped]
    if bare and any(item.profiles for item in draft.wargear.values()):
        draft.incomplete.append(f"the source gives no default wargear for {', '.join(bare)}")


def _set_apart(draft: Draft, kind: str, issue: prose.Issue, equipped: bool) -> str:
    """A new kind for the few models of one that carry something else, unless they are all."""
    numbers = [
        (issue.number or 0)
        * (sum(size["models"].values()) // issue.per_models if issue.per_models else 1)
        for size in draft.sizes
    ]
    pairs = list(zip(draft.sizes, numbers, strict=True))
    if not equipped and all(size["models"].get(kind, 0) == number for size, number in pairs):
        return kind
    name = next(n for copy in range(2, 999) if (n := f"{kind} ({copy})") not in draft.models)
    draft.models[name] = draft.models[kind] | {"name": name}
    for size, number in pairs:
        moved = min(number, size["models"].get(kind, 0))
        size["models"] = size["models"] | {kind: size["models"].get(kind, 0) - moved, name: moved}
    return name
