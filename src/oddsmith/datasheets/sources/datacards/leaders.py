"""Which units each leader can join."""

import re
from collections.abc import Iterator, Sequence
from string import capwords

from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.datasheets.sources.datacards.cards import Attachment, Card
from oddsmith.datasheets.sources.drafts import Draft
from oddsmith.names import mentions, same_name, stem, stems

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
            kinds = [known] if known else [d.name for d in drafts if _keywords_in(d, name) > 1]
            draft.leads += kinds or [capwords(name) if name.isupper() else name]
        for each in filter(_by_keyword, card.attaches_to):
            for unit in drafts:
                if _keywords_in(unit, each.target) > (0 if _allied(unit, draft) else 1):
                    draft.leads.append(unit.name)
    printed = [(draft, set(map(stem, draft.leads))) for draft in drafts if draft.leads]
    for card, draft in units:
        for rule in filter(None, map(_INHERITS.search, _texts(card))):
            for leader, leads in printed:
                if (
                    stem(rule["unit"]) in leads
                    and _allied(leader, draft)
                    and (not rule["who"] or _is(leader, rule["who"]))
                    and not (rule["not"] and _is(leader, rule["not"]))
                ):
                    leader.leads.append(draft.name)


def _texts(card: Card) -> list[str]:
    abilities = card.abilities.special + card.abilities.other
    return [plain(text) for text in (card.leader, *(each.description for each in abilities))]


def _named(card: Card) -> Iterator[str]:
    yield from (each.target for each in card.attaches_to if not _by_keyword(each))
    yield from card.leads.units if card.leads else ()
    for text in _texts(card):
        if _LIST.search(text) and not card.attaches_to:
            # The last name may run straight on into a sentence.
            yield from re.findall(rf"(?m)^{BULLET}(.+?)(?: [A-Z][a-z]+ [a-z].*\.)?$", text)
        if joins := _JOINS.search(text):
            yield from joins[1].split(" or ")


def _allied(one: Draft, other: Draft) -> bool:
    return one.faction == other.faction or bool({*one.faction_keywords} & {*other.faction_keywords})


def _is(draft: Draft, keywords: str) -> bool:
    """Whether a unit has the keywords of a phrase such as "Warden or Ash Captain"."""
    own = {word for name in (draft.name, *draft.all_keywords()) for word in stems(name)}
    return any(own >= set(stems(each)) for each in re.split(r" or |/", keywords))


def _by_keyword(attachment: Attachment) -> bool:
    return "keyword" in attachment.target_type.lower()


def _keywords_in(draft: Draft, phrase: str) -> int:
    """How many of a unit's keywords a phrase such as "Ash Infantry" is, or 0 if it has more."""
    own = [word for word in draft.all_keywords() if mentions(phrase, word)]
    return len(own) if {each for word in own for each in stems(word)} >= {*stems(phrase)} else 0
