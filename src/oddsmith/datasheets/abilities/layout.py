"""A rule's text as a run of sentences, with its lists and headings taken apart."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from oddsmith.datasheets.abilities.relevance import topics
from oddsmith.datasheets.markup import BULLET

CHOICE = re.compile(
    r"(?i)(?:select|choose|activate)s? (?:one|up to \w+|two)(?: of (?:the|these)\b|[^.]{0,40}"
    r"(?:below|following))|select either (?!the \[|\[)"
)
_HEADING = re.compile(rf"(?:{BULLET})?([A-Z][\w'!-]{{2,}}(?: [\w'!-]+){{0,4}})(?: \(\w+\))?")
_TITLE = re.compile(r"([A-Z][\w'!-]{0,30}(?: [\w'!-]{1,30}){0,4})(?: \(\w+\))?: (?=[A-Z])")


class Piece(NamedTuple):
    """A sentence. One from a list begins with the words that introduce the list."""

    text: str
    line: int
    option: str = ""
    """Its branch, if it is among those of a choice. `?` is one that has no name."""
    listed: bool = False


def _sentences(paragraph: str) -> list[str]:
    return re.split(r"(?<=\.) (?=[A-Z\[(])|(?<=!) (?=If )", paragraph)


def _lines(text: str) -> list[str]:
    # A line break in the middle of a sentence is an accident of copying.
    text = re.sub(r"(?<=[a-z,])\n(?=[a-z\[])", " ", text)
    text = re.sub(r" \(see [^()]{1,60}\)", "", text)
    text = text.replace("Normal, Advance or", "Normal or Advance or")  # this comma ends no clause
    text = re.split(r"(?im)^(?:designer'?s note|example:|restrictions?:)", text)[0]
    # The results of a die, and the keywords to choose among, belong to the sentence before them.
    results = rf"(D6[^.\n]{{0,150}}:)((?:\n{BULLET}(?:On an?|For each) \d.*)+)"
    text = re.sub(results, lambda m: m[1] + m[2].replace(f"\n{BULLET}", " "), text)
    text = re.sub(r"(?<=wound)(s?)\. (?=On an? \d)", r"\1; ", text)
    text = re.sub(r"(D6[^.:]{0,90})\. (?=On an? \d|For each \d)", r"\1: ", text)
    return [line for line in text.split("\n") if line]


def pieces(text: str) -> Iterator[Piece]:
    """The sentences of a text.

    >>> [piece.text for piece in pieces("It has:\\n■ Wings.\\n■ Horns.")]
    ['It has: Wings.', 'It has: Horns.']
    """
    lines = _lines(text)
    lead, heading, choosing, alternatives = "", "", False, False
    for index, line in enumerate(lines):
        item, listed = line.removeprefix(BULLET), line.startswith(BULLET)
        following = lines[index + 1 : index + 3]
        if not ((listed and lead) or topics(line)) and (title := _HEADING.fullmatch(line)):
            heading, lead = title[1].title() if choosing else "", ""
            continue
        option, opening = heading, lead if listed else ""
        if item.startswith("Or: If "):
            item = f"{item[4:].rstrip('.')} instead."
        elif choosing and item.startswith("Or: "):
            option, item, opening = "?", item[4:], ""
        elif choosing and (titled := _TITLE.match(item)):
            option, item, opening = titled[1].strip(), item[titled.end() :], ""
        elif (titled := _TITLE.match(item)) and not opening and not item.startswith("Or:"):
            item = item[titled.end() :]
        elif listed and alternatives and not choosing:
            option, item = "?", item.removeprefix("Or: ")
        elif listed and choosing and not heading:
            option, opening = "?", ""
            if re.fullmatch(r"\[[^\]]+\]\.?", item) and (whose := re.search(r" for (.*):", lead)):
                option, opening = item.strip("[].").title(), f"{whose[1]} have"
        sentences = _sentences(item)
        if re.search(r"(?:has|have):$", opening) and re.match(r"(?:This|Your|That) \w+'s", item):
            opening = ""
        opening = re.sub(r"(?<=re-roll):$|(?<=attacks):$|(?<='s):$", "", opening)
        sentences[0] = f"{opening} {sentences[0]}".strip()
        if item.endswith(":") and following and following[0].startswith(BULLET):
            lead = sentences[-1] if CHOICE.search(sentences[-1]) else sentences.pop()
            alternatives = any(re.match(f"{BULLET}Or: (?!If )", each) for each in following[1:2])
        elif not listed:
            lead, alternatives = "", False
        choosing |= bool(CHOICE.search(item)) and not re.search(r"\]", item)
        yield from (Piece(sentence, index, option, listed) for sentence in sentences)
