"""A datasheet's prose: what a unit is made of, and what it carries."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from oddsmith.datasheets.markup import plain
from oddsmith.names import akin, same_name

NUMBER = r"(?:(?P<number>\d{1,3}|one|two|three|four|an?) )"
_MOST_PARTS = 60
_WORDS = {"one": 1, "a": 1, "an": 1, "two": 2, "three": 3, "four": 4}
_SUBJECT = re.compile(
    r"(?i)(?:(?:for every|if the unit contains) (?P<per>\d\d?) [^,]*, )?(?:the |every |each )?"
    rf"{NUMBER}?(?:other )?(?P<rest>.*)"
)


class ModelRange(NamedTuple):
    """How many of one kind of model a composition allows."""

    name: str
    least: int
    most: int


def number(word: str | None) -> int:
    """What `NUMBER` matched, which is 1 if it matched nothing."""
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
    """A composition with this many models, filled from the rank and file first.

    A total between the rank and file's smallest and largest is one with optional models.
    """
    for parts in options:
        if sum(p.least for p in parts) <= total <= sum(p.most for p in parts):
            counts = {part.name: part.least for part in parts}
            spare = sum(part.most for part in parts if not part.least)
            extras = total <= sum(counts.values()) + spare
            extras &= total != sum(part.most for part in parts if part.least)
            for part in sorted(parts, key=lambda p: (bool(p.least) == extras, p.least - p.most)):
                counts[part.name] += min(part.most - part.least, total - sum(counts.values()))
            return counts
    return None


def wargear_in(text: str, known: Sequence[str]) -> tuple[Counter[str], list[str]]:
    """The known items in a list such as "2 dart guns; hook and line", and the rest of it."""
    found: Counter[str] = Counter()
    unknown = []
    for item in filter(None, (item.strip(" .*") for item in text.split(";"))):
        match = re.fullmatch(rf"(?i){NUMBER}?(?P<name>.+)", item)
        if match and (name := same_name(match["name"], known)):
            found[name] += number(match["number"])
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
    extra: bool = False
    """The items are on top of what an earlier sentence gave."""


def loadouts(text: str, kinds: Sequence[str]) -> Iterator[Issue]:
    """Who is equipped with what."""
    text = re.sub(r"(?i)(equipped with:?)\n", r"\1 ", plain(text))
    text = re.sub(r"(?<=\.) (?=[^.]* equipped with)", "\n", text)
    for line in text.split("\n"):
        sentence = re.match(
            r"(?i)(.+?) (?:is|are)(?: both| each|( additionally| also))? equipped with:? ?(.*)",
            line,
        )
        if not sentence or re.search(r"(?i)added to this unit|designer", sentence[1]):
            continue
        subject, extra, items = sentence.groups()
        if re.fullmatch(r"(?i)(?:this|every|each|the|all)(?: other)? (?:model|unit)s?", subject):
            yield Issue(list(kinds), None, 0, subject, items)
            continue
        if not (opening := _SUBJECT.fullmatch(subject)):
            continue
        rest = opening["rest"].removesuffix(" model")
        names = [rest] if same_name(rest, kinds) else re.split(r", | and (?:every |the )?", rest)
        named = [kind for name in names if (kind := akin(name, kinds))]
        counted = opening["number"] and opening["number"].lower() not in ("a", "an")
        count = number(opening["number"]) if counted else None
        yield Issue(named, count, int(opening["per"] or 0), subject, items, bool(extra))
