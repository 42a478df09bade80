"""The one parser of weapon keywords. What each keyword does is in the ruleset."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, NamedTuple, Self

from pydantic import Field, model_validator

from oddsmith import reading, values
from oddsmith.dice import Dice
from oddsmith.errors import InputError, blaming, in_field, shown
from oddsmith.names import name_key, suggest, tidy
from oddsmith.values import Value
from oddsmith.warhammer.rules.conditions import parse_term
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.fields import Extra, Positive, Switch, Words, read_dice

_VALUE = re.compile(
    r"(?i)(?:^|[ (])\(?((?:\d* ?d\d+|\d+(?:\.0)?)(?: ?\+ ?(?:\d*d)?\d+)*) ?[+\"]?\)?$"
)


class UnknownKeywordError(InputError):
    """The ruleset has no keyword of this name."""


class KeywordRule(Value):
    """How a keyword is written, and its effects. In those, `X` is its value and `K` its subject."""

    value: Annotated[str, values.one_of("none", "dice", "roll")] = "none"
    default: Positive = None
    """The value when none is written."""
    fixed: Switch = False
    """A written value is not used: the default always is."""
    subject: Switch = False
    """It names unit keywords, as Anti does."""
    aliases: Words = ()
    absent: Switch = False
    """These rules lack it: it has no effect, and the answer says so."""
    effects: Annotated[tuple[Extra, ...], Field(max_length=20)] = ()

    @model_validator(mode="after")
    def _effects_parse(self) -> Self:
        self.effects_with("", Dice((), 2), "VEHICLE", "")
        return self

    def effects_with(self, name: str, value: Dice, subject: str, condition: str) -> list[Effect]:
        """The effects, for one spelling's value, subject and `: KEYWORD` condition."""
        made = []
        for index, template in enumerate(map(values.by_field, self.effects)):
            data: dict[str, Any] = {
                field: str(value) if setting == "X" else setting
                for field, setting in template.items()
            }
            when = [
                re.sub(r" X$", f" {value}", phrase).replace(
                    ": K", f": {subject}", phrase.endswith(": K")
                )
                for phrase in values.words(template.get("when"))
            ]
            data |= {"name": name, "when": [*when, f"target: {condition}"] if condition else when}
            with in_field(f"effects[{index}]"):
                made.append(Effect.read(data))
        return made


class Keyword(NamedTuple):
    """A weapon keyword, read. `str` gives its usual spelling."""

    name: str
    value: Dice | None = None
    subject: str = ""
    condition: str = ""
    is_roll: bool = False

    def __str__(self) -> str:
        subject = f"-{self.subject}" if self.subject else ""
        value = "" if self.value is None else f" {self.value}{'+' if self.is_roll else ''}"
        return f"{self.name}{subject}{value}{f': {self.condition}' if self.condition else ''}"


def parse_keyword(text: str, rules: Mapping[str, KeywordRule]) -> Keyword:
    """Read `[LETHAL HITS]`, `anti fly 2` or `Sustained Hits D3: non-MONSTER/VEHICLE`."""
    if len(text) > 200:
        raise UnknownKeywordError(f"{shown(text)} is too long to be a weapon keyword.")
    head, colon, condition = (part.strip() for part in tidy(text).strip("[]*,. ").partition(":"))
    written = None
    # "Lethal Hits 1: VEHICLE" is the rule's spelling, and "Anti: VEHICLE 4+" a common one.
    if match := _VALUE.search(head):
        head, written = head[: match.start()], match[1]
    elif match := _VALUE.search(condition):
        condition, written = condition[: match.start()], match[1]
        colon = colon if condition else ""
    name, subject = _find(text, head.strip(), rules)
    rule = rules[name]
    if rule.subject and not subject:
        subject, colon, condition = condition, "", ""
    if rule.subject and not subject:
        example = f"{name}-VEHICLE{' 4+' if rule.value == 'roll' else ''}"
        raise InputError(f"{shown(text)} must name a unit keyword, as in {example!r}.")
    with blaming(shown(text)):
        for keywords in ([subject] if subject else []) + ([condition] if colon else []):
            if re.search(r"[\d:+]", keywords):
                raise InputError(f"{keywords!r} is not a unit keyword.")
            parse_term(f"target: {keywords}")
        value = _value(name, written, rule)
    return Keyword(name, value, _spelt(subject), _spelt(condition), rule.value == "roll")


def _find(text: str, head: str, rules: Mapping[str, KeywordRule]) -> tuple[str, str]:
    squeezed = name_key(head).replace(" ", "")
    for name, rule in rules.items():
        if any(name_key(s).replace(" ", "") == squeezed for s in (name, *rule.aliases)):
            return name, ""
    for name, rule in rules.items():
        if rule.subject and (match := re.match(rf"(?i){re.escape(name)}[- ]+(.+)", head)):
            return name, match[1]
    raise UnknownKeywordError(f"{shown(text)} is not a weapon keyword. {suggest(head, rules)}")


def _value(name: str, written: str | None, rule: KeywordRule) -> Dice | None:
    if written is None:
        if rule.value != "none" and rule.default is None:
            raise InputError(
                f"{name} needs a value, such as {'4+' if rule.value == 'roll' else 1}."
            )
        return None
    if rule.value == "none":
        raise InputError(f"{name} takes no value.")
    if rule.value == "roll":
        return Dice((), reading.roll_needed(written))
    return read_dice(written, 0, 100)


def _spelt(keywords: str) -> str:
    plain = "/".join(part.strip() for part in keywords.upper().split("/"))
    return re.sub(r"^NON[- ]+", "non-", plain)
