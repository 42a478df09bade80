"""The book: what each printed ability does, known by a digest of its text.

A file of `pages` is one codex. Its tables go by kind, then by datasheet or detachment, then by
name. An entry that is only a digest does nothing to an attack's odds.
"""

import hashlib
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from oddsmith.datasheets.markup import plain
from oddsmith.datasheets.records import KINDS, Ability, Datasheet, Rule

EDITION = "11e"
_MORTALS = {"dice": "attacks", "wounds": "damage", "keywords": "keywords"}


class Entry(NamedTuple):
    """One ability in the book. `owner` is its datasheet or detachment."""

    kind: str
    owner: str
    name: str
    digest: str
    fields: Mapping[str, Any]

    def ability(self) -> Ability:
        """The ability, without its text or its place in an army."""
        rules = [read_rule(fields) for fields in self.fields.get("rules", ())]
        head = {"name": self.name, "kind": self.kind, "basis": "book"}
        return Ability.read({**head, **self.fields, "rules": rules})


class Codex(NamedTuple):
    """One faction's part of the book."""

    faction: str
    superseded: bool
    """A newer codex exists, so these entries serve only the very texts that they came from."""
    entries: tuple[Entry, ...]
    core: Mapping[str, list[str]]
    """For each datasheet, its core abilities that bear on an attack."""
    armies: Mapping[str, list[str]]
    """For each army rule, the datasheets that have it."""


def digest(text: str) -> str:
    """What two copies of a text share, whatever their markup.

    >>> digest("Re-roll **hit rolls**.") == digest("re‑roll hit rolls") != digest("+1 to hit")
    True
    """
    bare = unicodedata.normalize("NFKD", plain(text)).lower()
    kept = "".join(re.findall(r"[a-z0-9+]|-(?=d?\d)", bare))
    return hashlib.blake2b(kept.encode(), digest_size=5).hexdigest()


def read_rule(fields: Mapping[str, Any]) -> Rule:
    """A rule as the book writes it: its own fields and its effect's in one table."""
    own = {name: value for name, value in fields.items() if name in Rule.model_fields}
    effect = {name: value for name, value in fields.items() if name not in own}
    if "gap" in effect:
        effect["not_modelled"] = effect.pop("gap")
    if mortals := own.get("mortals"):
        named = {_MORTALS.get(key, f"mortal_{key}"): value for key, value in mortals.items()}
        own["mortals"] = {"attacks": 1} | named
    return Rule.read({"side": "attack", "effect": effect} | own)


@cache
def codexes() -> tuple[Codex, ...]:
    """The whole book."""
    pages = sorted(files("oddsmith.datasheets.abilities").joinpath("pages").iterdir(), key=str)
    return tuple(_codex(tomllib.loads(page.read_text(encoding="utf-8"))) for page in pages)


def _codex(page: dict[str, Any]) -> Codex:
    listed = page.pop("core", {}), page.pop("armies", {})
    return Codex(page["faction"], page.get("superseded", False), tuple(_entries(page)), *listed)


def _entries(page: Mapping[str, Any]) -> Iterator[Entry]:
    for kind in KINDS:
        for owner, abilities in page.get(kind, {}).items():
            for name, written in abilities.items():
                fields = {"digest": written} if isinstance(written, str) else dict(written)
                yield Entry(kind, owner, name, fields.pop("digest", ""), fields)


@cache
def by_digest() -> dict[str, Entry]:
    """An entry for each text that the book has read."""
    return {entry.digest: entry for codex in codexes() for entry in codex.entries if entry.digest}


def known(text: str) -> Entry | None:
    """The entry for this very text, if the book has read it."""
    return by_digest().get(digest(text)) if text else None


def lent(sheets: Iterable[Datasheet]) -> list[Ability]:
    """The datasheets' abilities that reach friends, as the rest of their army is offered them."""
    found: dict[tuple[str, str, str], Ability] = {}
    for sheet in sheets:
        for ability in sheet.abilities:
            rules = tuple(rule for rule in ability.rules if rule.scope == "friends")
            if rules and ability.kind != "army":
                place = {"faction": sheet.faction, "owner": sheet.name, "wargear": ""}
                copy = ability.model_copy(update=place | {"rules": rules, "not_modelled": ""})
                found.setdefault((sheet.faction, ability.name, repr(rules)), copy)
    return list(found.values())


def core_stratagems(edition: str) -> list[Ability]:
    """Those that every army has."""
    pages = (codex for codex in codexes() if not codex.faction and edition == EDITION)
    return [entry.ability() for codex in pages for entry in codex.entries]
