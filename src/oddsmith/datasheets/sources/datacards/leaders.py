"""Which units each leader can join."""

import re
from collections.abc import Iterator, Sequence
from string import capwords

from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.datasheets.sources.datacards.cards import Card
from oddsmith.datasheets.sources.drafts import Draft
from oddsmith.names import same_name, stem, stems

_LIST = re.compile(r"(?i)attached to the following units?:")
_JOINS = re.compile(r"(?i)can join one (?!other)(.+?) unit from your army")
_INHERITS = re.compile(
    r"(?i)if an? (?P<who>.*?) ?(?:unit |model )?from your army(?: with the \w+ ability)?"
    r"(?: \(excluding (?P<not>[^)]*)\))? can be attached to an? (?P<unit>.+?)(?: unit)?, "
    r"it can be attached to this unit instead"
)


def link(units: Sequence[tuple[Card, Draft]]) -> None:
    """Fill in every draft's `leads`, spelling each name as its datasheet does."""
    drafts = [draft for _, draft in units]
    names = {stem(draft.name): draft.name for draft in drafts}
    for card, draft in units:
        for name in _named(card):
            known = names.get(stem(name)) or same_name(name, names.values())
            draft.leads.append(known or (capwords(name) if name.isupper() else name))
        for each in card.attaches_to:
            if each.target_type.lower().startswith("keyword"):
                draft.leads += [d.name for d in drafts if _allied(d, draft) and _is(d, each.target)]
    printed = [(draft, set(map(stem, draft.leads))) for draft in drafts if draft.leads]
    for card, draft in units:
        for rule in filter(None, map(_INHERITS.search, _texts(card))):
            for leader, leads in printed:
                if (
                    stem(rule["unit"]) in leads
                    and _allied(leader, draft)
                    and _is(leader, rule["who"])
                    and not (rule["not"] and _is(leader, rule["not"]))
                ):
                    leader.leads.append(draft.name)


def _texts(card: Card) -> list[str]:
    abilities = card.abilities.special + card.abilities.other
    return [plain(text) for text in (card.leader, *(each.description for each in abilities))]


def _named(card: Card) -> Iterator[str]:
    yield from (
        e.target for e in card.attaches_to if not e.target_type.lower().startswith("keyword")
    )
    yield from card.leads.units if card.leads else ()
    for text in _texts(card):
        if _LIST.search(text) and not card.attaches_to:
            # The last name may run straight on into a sentence.
            names = re.findall(rf"(?m)^{BULLET}(.+?)(?: [A-Z][a-z]+ [a-z].*\.)?$", text)
            yield from names
        if joins := _JOINS.search(text):
            yield from joins[1].split(" or ")


def _allied(one: Draft, other: Draft) -> bool:
    return one.faction == other.faction or bool({*one.faction_keywords} & {*other.faction_keywords})


def _is(draft: Draft, keywords: str) -> bool:
    """Whether a unit has the keywords of a phrase such as "Warden or Ash Captain"."""
    own = {word for name in (draft.name, *draft.all_keywords()) for word in stems(name)}
    return any(own >= set(stems(each)) for each in re.split(r" or |/", keywords))
