"""Wahapedia's prose: what a unit is made of, what it carries, and what it may swap."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.names import akin, same_name

_NUMBER = r"(?:(?P<number>\d{1,3}|one|two|three|four|an?) )"
_MOST_PARTS = 60
_WORDS = {"one": 1, "a": 1, "an": 1, "two": 2, "three": 3, "four": 4}
_SUBJECT = re.compile(
    r"(?i)(?:(?:for every|if the unit contains) (?P<per>\d\d?) [^,]*, )?(?:the |every |each )?"
    rf"{_NUMBER}?(?:other )?(?P<rest>.*)"
)


class ModelRange(NamedTuple):
    """How many of one kind of model a composition allows."""

    name: str
    least: int
    most: int


def _number(word: str | None) -> int:
    return 1 if word is None else _WORDS.get(word.lower()) or int(word)


def parts_of(line: str) -> list[ModelRange]:
    """The models in a line such as "1 Warden and 4-9 Sentries".

    >>> parts_of("1 K-9 – EPIC HERO")
    [ModelRange(name='K-9', least=1, most=1)]
    """
    line = re.sub(r"(?i) ?- EPIC HERO| \(.*\)|[*.:]+$", "", plain(line).partition("\n")[0])
    if "models maximum" in line.lower():
        return []
    pieces = re.split(r"(?:,| and) (?=\d+(?:-\d+)? )", line)
    matches = (re.fullmatch(r"(\d{1,3})(?:-(\d{1,3}))? (.+)", piece) for piece in pieces)
    return [ModelRange(m[3].strip("* "), int(m[1]), int(m[2] or m[1])) for m in matches if m]


def compositions(lines: Sequence[str]) -> list[list[ModelRange]]:
    """The alternative compositions. A kind of model has one name in all of them."""
    found: list[list[ModelRange]] = [[]]
    one_a_line = False
    names: list[str] = []
    parts = [parts_of(line) for line in lines]
    if sum(map(len, parts)) > _MOST_PARTS:
        return []
    for line, its_parts in zip(lines, parts, strict=True):
        one_a_line |= "one of the following" in line.lower()
        if one_a_line or plain(line).upper().rstrip(":") == "OR":
            found.append([])
        for part in its_parts:
            # Two lines of one composition never name the same kind, however alike they look.
            others = [name for name in names if name not in [p.name for p in found[-1]]]
            names.append(same_name(part.name, others) or part.name)
            found[-1].append(part._replace(name=names[-1]))
    return [parts for parts in found if parts]


def of_size(options: list[list[ModelRange]], total: int) -> dict[str, int] | None:
    """A composition with this many models, filled from the rank and file first."""
    for parts in options:
        if sum(p.least for p in parts) <= total <= sum(p.most for p in parts):
            counts = {part.name: part.least for part in parts}
            for part in sorted(parts, key=lambda part: (not part.least, part.least - part.most)):
                counts[part.name] += min(part.most - part.least, total - sum(counts.values()))
            return counts
    return None


def wargear_in(text: str, known: Sequence[str]) -> tuple[Counter[str], list[str]]:
    """The known items in a list such as "2 dart guns; hook and line", and the rest of it."""
    found: Counter[str] = Counter()
    unknown = []
    for item in filter(None, (item.strip(" .*") for item in text.split(";"))):
        match = re.fullmatch(rf"(?i){_NUMBER}?(?P<name>.+)", item)
        if match and (name := same_name(match["name"], known)):
            found[name] += _number(match["number"])
        elif len(pieces := re.split(r", | and (?=\d)|\. ", item)) > 1 or (
            len(pieces := item.split(" and ", 1)) > 1
        ):
            more, rest = wargear_in(";".join(pieces), known)
            found += more
            unknown += rest
        elif item.lower() != "nothing":
            unknown.append(item)
    return found, unknown


class Issue(NamedTuple):
    """One sentence of a default loadout."""

    kinds: list[str]
    """Empty if the sentence names no known model."""
    number: int | None
    """How many of the kind it is about, if not all."""
    per_models: int
    """If not 0, `number` is for each so many models in the unit."""
    subject: str
    items: str


def loadouts(text: str, kinds: Sequence[str]) -> Iterator[Issue]:
    """Who is equipped with what."""
    text = re.sub(r"(?i)(equipped with:?)\n", r"\1 ", plain(text))
    text = re.sub(r"(?<=\.) (?=[^.]* equipped with)", "\n", text)
    for line in text.split("\n"):
        sentence = re.match(r"(?i)(.+?) (?:is|are)(?: both| each)? equipped with:? ?(.*)", line)
        if not sentence or re.search(r"(?i)added to this unit|designer", sentence[1]):
            continue
        subject, items = sentence.groups()
        if re.fullmatch(r"(?i)(?:this|every|each|the|all)(?: other)? (?:model|unit)s?", subject):
            yield Issue(list(kinds), None, 0, subject, items)
            continue
        if not (opening := _SUBJECT.fullmatch(subject)):
            continue
        rest = opening["rest"].removesuffix(" model")
        names = [rest] if same_name(rest, kinds) else re.split(r", | and (?:every |the )?", rest)
        named = [kind for name in names if (kind := akin(name, kinds))]
        counted = opening["number"] and opening["number"].lower() not in ("a", "an")
        number = _number(opening["number"]) if counted else None
        yield Issue(named, number, int(opening["per"] or 0), subject, items)


_SWAP = re.compile(
    r"(?i)(?:for every (?P<per>\d+) models in (?:this|the) unit, )?"
    rf"(?:up to |the |any number of |all |each |this )?(?:of the )?{_NUMBER}?(?P<who>[\w' -]+?)"
    r"(?: in this unit)?(?:'s? (?P<old>.+?) can (?:each )?be replaced with"
    r"| can (?:each )?(?:have (?:their|its) (?P<old2>.+?) (?:can be )?replaced with"
    r"|replace (?:their|its) (?P<old3>.+?) with|be equipped with))"
    r":? ?(?P<new>.*)"
)


def options_in(text: str, kinds: Sequence[str], known: Sequence[str]) -> list[dict[str, Any]]:
    """The fields of each `Option` in a sentence, or none if any of it is not understood."""
    first, *bullets = plain(text).split("\n")
    if not (match := _SWAP.fullmatch(first[:500])):
        return []
    old, unknown = wargear_in(match["old"] or match["old2"] or match["old3"] or "", known)
    who = re.sub(r"(?i) ?\bmodels?$", "", match["who"])
    model = who and same_name(who, kinds)
    if unknown or model is None:
        return []
    shared: dict[str, Any] = {"model": model, "replaces": dict(old)}
    if match["number"]:
        shared |= {"most": _number(match["number"]), "per_models": match["per"]}
    options = []
    listed = [line.removeprefix(BULLET) for line in bullets if line.startswith(BULLET)]
    for choice in listed or [match["new"]]:
        new, unknown = wargear_in(re.sub(r" ?\(.*\)", "", choice), known)
        if unknown or not new:
            return []
        options.append(shared | {"takes": dict(new)})
    return options
