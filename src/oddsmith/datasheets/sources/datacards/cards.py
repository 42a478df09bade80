"""The shape of a faction's file, in which both editions and every language come to English text."""

import re
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator
from pydantic.alias_generators import to_camel

from oddsmith.datasheets.markup import label
from oddsmith.errors import InputError


def _english(value: object) -> object:
    if isinstance(value, dict):
        value = value.get("en", value or "")
    if isinstance(value, int | float):
        return str(value).removesuffix(".0")
    return re.sub(r"\r\n?", "\n", value) if isinstance(value, str) else value


def _unstarred(value: object) -> object:
    """Stars mark emphasis and footnotes, and at the start of a line would be taken for bullets."""
    text = _english(value)
    return text.replace("*", "") if isinstance(text, str) else text


def _name(value: object) -> object:
    text = _unstarred(value)
    return label(text) if isinstance(text, str) else text


Stat = Annotated[str, BeforeValidator(_english)]
"""Text in which a star is a footnote that matters."""
Prose = Annotated[str, BeforeValidator(_unstarred)]
Name = Annotated[str, BeforeValidator(_name)]


class _Part(BaseModel):
    model_config = ConfigDict(alias_generator=to_camel, frozen=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _present(cls, data: object) -> object:
        """Null is absent, and 10th edition writes some abilities as a bare name."""
        if isinstance(data, dict):
            return {key: value for key, value in data.items() if value is not None}
        return {"name": data} if isinstance(data, str) else data


class Named(_Part):
    """An ability, or a list of abilities to choose from."""

    name: Name
    description: Prose = ""
    is_psychic: bool = False
    restriction: Prose = ""
    abilities: tuple["Named", ...] = ()


class _Invulnerable(_Part):
    value: Stat = ""
    info: Prose = ""


class _Damaged(_Part):
    range: Prose = ""
    description: Prose = ""


class _Abilities(_Part):
    core: tuple[Named, ...] = ()
    faction: tuple[Named, ...] = ()
    other: tuple[Named, ...] = ()
    special: tuple[Named, ...] = ()
    wargear: tuple[Named, ...] = ()
    primarch: tuple[Named, ...] = ()
    invul: _Invulnerable | None = None
    damaged: _Damaged | None = None


class _Stats(_Part):
    name: Name = ""
    t: Stat
    w: Stat
    sv: Stat


class _Profile(_Part):
    name: Name
    range: Stat = ""
    attacks: Stat = ""
    skill: Stat = ""
    strength: Stat = ""
    ap: Stat = ""
    damage: Stat = ""
    keywords: tuple[Name, ...] = ()


class _Weapon(_Part):
    profiles: tuple[_Profile, ...]
    abilities: tuple[Named, ...] = ()


class _Price(_Part):
    models: Stat
    cost: Stat
    keyword: Name = ""
    faction: Name = ""
    detachment: Name = ""


class _Item(_Part):
    name: Name
    cost: Stat = ""


class _Instruction(_Part):
    instruction: Stat = ""
    options: tuple[_Item, ...] = ()


class Attachment(_Part):
    """A unit that a leader can join, by its name or its keywords."""

    target: Name
    target_type: str = "datasheet"


class _Leads(_Part):
    units: tuple[Name, ...] = ()


class Card(_Part):
    """A datasheet."""

    name: Name
    id: Stat = ""
    legends: bool = False
    keywords: tuple[Name, ...] = ()
    factions: tuple[Name, ...] = ()
    stats: tuple[_Stats, ...] = ()
    ranged_weapons: tuple[_Weapon, ...] = ()
    melee_weapons: tuple[_Weapon, ...] = ()
    abilities: _Abilities
    composition: tuple[Prose, ...] = ()
    loadout: Prose = ""
    wargear: tuple[Stat, ...] = ()
    wargear_options: tuple[_Instruction, ...] = ()
    points: tuple[_Price, ...] = ()
    leader: Prose = ""
    leads: _Leads | None = None
    attaches_to: tuple[Attachment, ...] = ()


class _Block(_Part):
    type: str = "text"
    title: Prose = ""
    sub_title: Prose = ""
    text: Prose = ""
    trigger: Prose = ""
    effect: Prose = ""


class Rule(_Part):
    """An army's or a detachment's rule."""

    name: Name
    rules: tuple[_Block, ...] = ()


class _Detachment(_Part):
    detachment: Name
    faction: Name = ""
    rules: tuple[Rule, ...] = ()


class _Rules(_Part):
    army: tuple[Rule, ...] = ()
    detachment: tuple[_Detachment, ...] = ()


class _Purchase(_Part):
    name: Name
    cost: Stat = ""
    detachment: Name = ""


class _Stratagem(_Purchase):
    phase: tuple[Name, ...] = ()
    turn: Stat = ""
    when: Prose = ""
    target: Prose = ""
    effect: Prose = ""
    restrictions: Prose = ""


class _Enhancement(_Purchase):
    description: Prose = ""
    keywords: tuple[Name, ...] = ()
    excludes: tuple[Name, ...] = ()


class Faction(_Part):
    """A whole file. Its datasheets are read one by one, so that an odd one costs only itself."""

    name: Name
    parent_name: Name = Field("", alias="parent_name")
    source: str = ""
    updated: str = ""
    compatible_data_version: int = 0
    datasheets: tuple[dict[str, Any], ...] = ()
    rules: _Rules | None = None
    stratagems: tuple[_Stratagem, ...] = ()
    enhancements: tuple[_Enhancement, ...] = ()
    detachment_names: Any = Field((), alias="detachments")
    enhancement_names: Any = Field((), alias="enhancements")
    """These two are as the file has them, in every language."""


P = TypeVar("P", bound=_Part)


def checked(kind: type[P], data: object) -> P:
    """Some JSON as this part of a file, or an error that names the field that does not fit."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{place} is not as Game Datacards writes it ({first['msg']})") from None
