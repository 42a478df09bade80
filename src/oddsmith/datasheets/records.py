"""The datasheet as every source is translated into it, and what an importer hands to the store."""

from collections.abc import Iterable, Mapping
from typing import Annotated, NamedTuple, Self

from pydantic import Field, model_validator

from oddsmith import values
from oddsmith.datasheets.choices import MAX_MODELS as MAX_MODELS
from oddsmith.datasheets.choices import Counts as Counts
from oddsmith.datasheets.choices import Limit
from oddsmith.datasheets.choices import Option as Option
from oddsmith.datasheets.overlay import overlaid
from oddsmith.errors import EMPTY, InputError, MissingFieldError, blaming, shown
from oddsmith.names import name_key, suggest
from oddsmith.values import Value
from oddsmith.warhammer.rules.effects import Effect
from oddsmith.warhammer.rules.fields import (
    Amount,
    Extra,
    Measure,
    Positive,
    Roll,
    Save,
    Switch,
    Text,
    Words,
)
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.unit_keywords import UnitKeywords

SOURCES = ("user", "datacards", "40kdc", "bsdata", "wahapedia")
"""In the order that a name is looked for."""
EDITIONS = ("11e", "10e")
"""Likewise. Each is also the name of the ruleset that its datasheets play under."""
TURNS = ("your", "opponent")
KINDS = ("core", "unit", "wargear", "army", "detachment", "enhancement", "stratagem")
IF_TAKEN = "if taken, "
"""A guess that starts so concerns only a unit that carries an item which it names."""
OUTDATED = "this datasheet is from an older codex; `oddsmith data update` gets the current one"
"""Among a datasheet's `guesses`, this puts it after the default source's."""


def _glossary(value: object) -> dict[str, str]:
    if not isinstance(value, Mapping):
        raise InputError(f"{shown(value)} is not a table of names.")
    return {values.text(name): values.text(english) for name, english in value.items()}


def _prose(value: object) -> str:
    if value is None or value is EMPTY:
        return ""
    if not isinstance(value, str):
        raise InputError(f"{shown(value)} is not text.")
    return value.strip()


def _sentences(value: object) -> tuple[str, ...]:
    lines = [value] if isinstance(value, str) else values.listed(value, 1_000_000)
    return tuple(_prose(line) for line in lines if line)


Glossary = Annotated[dict[str, str], values.read_by(_glossary)]
Prose = Annotated[str, values.read_by(_prose)]
Sentences = Annotated[tuple[str, ...], values.read_by(_sentences)]
Source = Annotated[str, values.one_of(*SOURCES)]
Edition = Annotated[str, values.one_of(*EDITIONS)]


class Wargear(Value):
    """A weapon, or an item with no profiles, such as a shield that an ability names."""

    name: Text
    id: Text = ""
    """Needed only to tell apart two items of one datasheet that share a name."""
    profiles: tuple[Weapon, ...] = ()
    """Its ranged profiles are alternatives, and so are its melee ones. Each has its full name
    ("Plasma pistol - supercharge"), `melee`, `range` and its keywords as written, known to the
    ruleset or not. `count` and `bearer` are left alone."""
    points: Measure = None
    """For each copy, on top of the unit's price."""

    @property
    def key(self) -> str:
        """What models, options and abilities call it."""
        return self.id or self.name

    @property
    def slot(self) -> str:
        """The place that it takes on a model, and so what it most likely replaced."""
        guns = [profile for profile in self.profiles if not profile.melee]
        if not guns:
            return "melee" if self.profiles else "other"
        words = {name_key(keyword) for keyword in guns[0].keywords}
        return "pistol" if words & {"pistol", "close quarters"} else "gun"


class Model(Value):
    """One kind of model: a profile and what it carries by default."""

    name: Text
    toughness: Annotated[int, values.whole(1, 100)]
    wounds: Annotated[int, values.whole(1, 1000)]
    save: Save
    invuln: Roll = None
    """Only a save that always holds. Any other is an ability."""
    keywords: UnitKeywords = ()
    """Those that it has beyond the unit's."""
    damaged_at: Positive = None
    wargear: Counts = Field(default_factory=dict)
    """The key of each default item, and how many one model has."""


class Size(Value):
    """One composition of the unit.

    Give at least the smallest and the largest at each price. A number of models between two
    sizes is the larger one less some of its most numerous models, at the larger one's price.
    """

    models: Counts
    """Each kind of model by name. A kind that no size names is an option."""
    points: Measure = None

    @property
    def total(self) -> int:
        """The number of models."""
        return sum(self.models.values())


class Rule(Value):
    """One effect of an ability: whom it helps, and when."""

    side: Annotated[str, values.one_of("attack", "defence")]
    """Whether it acts on the owner's attacks, or on attacks against the owner."""
    effect: Effect = Field(default_factory=Effect)
    """Signs are those of the roll that changes. `when` holds what the engine can test."""
    scope: Annotated[str, values.one_of("unit", "model", "friends")] = "unit"
    """`unit` reaches the whole attached unit. `model` reaches only this datasheet's own models:
    those of `model` if given, or the bearers of the ability's `wargear`. `friends` reaches its
    own unit as `unit` does, and is a switch for every other unit of the army."""
    model: Text = ""
    models: Words = ()
    """Keywords, written as in `only`, that a model must itself have to be reached."""
    needs: Annotated[str, values.one_of("nothing", "leading", "led", "attached")] = "nothing"
    """It holds only while this datasheet leads a unit, is led, or either."""
    only: Words = ()
    """Keywords that the owner must have, each like `Infantry/Mounted` or `non-Titanic`."""
    weapon: Text = ""
    """The names of the weapons that it changes, with `/` between them."""
    pair: Text = ""
    """Names of weapons, likewise, of which a model must carry two to be reached."""
    mortals: Weapon | None = None
    """Mortal wounds outside an attack, as a weapon with `mortal_on`. They are always a switch."""
    each: Annotated[str, values.one_of("unit", "model", "toughness")] = "unit"
    """Their dice are rolled once, for each model reached, or for each point of its Toughness."""
    extra_wounds: Amount = 0
    set_wounds: Positive = None
    """Changes to a model's Wounds characteristic, which no effect can make."""
    extra_range: Amount = 0
    """Inches added to guns. It holds in every situation, so `when` may only test their keywords."""
    option: Text = ""
    """Its branch of a choice. Each branch is a switch of its own, "Ability: option"."""
    step: Switch = False
    """Its branch also comes on when the question states the facts in its `when`."""
    condition: Prose = ""
    """What the engine cannot test, in words. It makes the rule a switch, off until asked for."""
    during: Words = ()
    """Names of the army's state that its switch stands for. Naming one turns it on too."""
    unless: Text = ""
    """The `option` or `condition` of another rule, which takes this one's place while it is on."""

    @model_validator(mode="after")
    def _range_always_holds(self) -> Self:
        for phrase in self.effect.when if self.extra_range else ():
            if phrase != "ranged" and not str(phrase).startswith("weapon:"):
                problem = f"cannot depend on {shown(phrase)}. Make that the rule's `condition`."
                raise InputError(problem, field="extra_range")
        return self


class Ability(Value):
    """A named rule. With no `rules` and no `not_modelled`, it does not change an attack's odds.

    Core abilities are no exception: Feel No Pain 5+ is a defence rule of scope `model` with
    `fnp = 5`, and Stealth one with `stealth = true`, which counts only if every model has it.
    A stratagem, an enhancement and a detachment's rule are off until chosen.
    """

    name: Text
    kind: Annotated[str, values.one_of(*KINDS)] = "unit"
    text: Prose = ""
    rules: tuple[Rule, ...] = ()
    not_modelled: Prose = ""
    """What it does to the odds that `rules` leave out. Every answer lists it."""
    side: Annotated[str, values.one_of("both", "attack", "defence")] = "both"
    """Where `not_modelled` matters."""
    wargear: Text = ""
    """The key of the item that gives it. It holds only while that is carried."""
    faction: Text = ""
    """For an ability that is on no datasheet: whose it is. Absent: every faction's."""
    detachment: Text = ""
    cost: Measure = None
    """A stratagem's command points, or an enhancement's points."""
    phases: Words = ()
    """When a stratagem is used: `command`, `movement`, `shooting`, `charge`, `fight` or `any`."""
    turn: Annotated[str, values.one_of("", *TURNS)] = ""
    """Whose turn it is used in, if only one player's."""
    keywords: Words = ()
    excludes: Words = ()
    """The keywords by which an enhancement's bearer is chosen, and those that it may not have."""
    owner: Text = ""
    """For an ability that reaches friends, as other units are offered it: whose it is."""
    bearer: Words = ()
    """Keywords, written as in a rule's `only`, that an enhancement's bearer must have."""
    basis: Annotated[str, values.one_of("text", "book", "source", "retired")] = "text"
    """Whence its rules: its `text`, or the user; the `book`; a `source`'s own unchecked encoding;
    or such an encoding of a rule that is no longer printed, which holds only when named."""
    translations: Glossary = Field(default_factory=dict)
    """Its name and its detachment's in other languages, each with the English."""


class Datasheet(Value):
    """A unit as its source describes it."""

    name: Text
    faction: Text = ""
    edition: Edition = EDITIONS[0]
    source: Source = "user"
    id: Text = ""
    """The source's own, needed only if one faction has two units of this name."""
    keywords: UnitKeywords = ()
    faction_keywords: UnitKeywords = ()
    legends: Switch = False
    models: tuple[Model, ...] = ()
    sizes: tuple[Size, ...] = ()
    """The first is the default. Absent: one of each model, with no price."""
    wargear: tuple[Wargear, ...] = ()
    """Everything that it can carry, by default or not."""
    options: tuple[Option, ...] = ()
    limits: tuple[Limit, ...] = ()
    doubts: Sentences = ()
    """What its source says about legal wargear that `options` and `limits` do not."""
    abilities: tuple[Ability, ...] = ()
    leads: Words = ()
    """The names of the units that it can join."""
    guesses: Sentences = ()
    """What the importer had to assume. Every answer about the unit repeats these."""
    incomplete: Sentences = ()
    """What is missing. A unit that lacks models, or whose weapons were lost, must say so here."""
    translations: Glossary = Field(default_factory=dict)
    """Its own, its models' and its wargear's names in other languages, each with the English."""

    @property
    def key(self) -> str:
        """What tells it from every other datasheet in a catalogue."""
        names = map(name_key, (self.faction, self.name, self.id))
        return "/".join((self.source, self.edition, *filter(None, names))).replace(" ", "-")

    @property
    def compositions(self) -> tuple[Size, ...]:
        """Its sizes, the default first."""
        return self.sizes or (Size(models={model.name: 1 for model in self.models}),)

    def composition(self, total: int) -> Size:
        """The composition with this many models."""
        sizes = sorted(self.compositions, key=lambda size: size.total)
        size = next((size for size in sizes if size.total >= total), sizes[-1])
        counts, points = dict(size.models), size.points
        if total > size.total:
            counts[max(counts, key=counts.__getitem__)] += total - size.total
            points = points and points * total / size.total
        wounds = {model.name: model.wounds for model in self.models}
        for _ in range(size.total - total):
            # Casualties come from the rank and file; a sergeant, listed first, is the last to go.
            counts[max(reversed(counts), key=lambda n: (counts[n], -wounds[n]))] -= 1
        return Size(models=counts, points=points)

    @model_validator(mode="after")
    def _refers_to_its_own_parts(self) -> Self:
        if not self.name:
            raise MissingFieldError(field="name")
        if not self.models and not self.incomplete:
            raise InputError("list at least one model.", field="models")
        models = _distinct("models", [model.name for model in self.models])
        items = _distinct("wargear", [item.key for item in self.wargear])
        for i, model in enumerate(self.models):
            _among(f"models[{i}].wargear", model.wargear, items)
        for i, size in enumerate(self.sizes):
            _among(f"sizes[{i}].models", size.models, models)
            if not size.total:
                raise InputError("has no models.", field=f"sizes[{i}].models")
        for i, option in enumerate(self.options):
            _among(f"options[{i}]", [*option.takes, *option.replaces], items)
            _among(f"options[{i}].model", [option.model], models)
        for i, ability in enumerate(self.abilities):
            _among(f"abilities[{i}].wargear", [ability.wargear], items)
            _among(f"abilities[{i}].rules", [rule.model for rule in ability.rules], models)
        return self


def _distinct(field: str, names: list[str]) -> list[str]:
    for index, name in enumerate(names):
        if name in names[:index]:
            raise InputError(f"{name!r} is listed twice. Rename one.", field=f"{field}[{index}]")
    return names


def _among(field: str, names: Iterable[str], known: list[str]) -> None:
    for name in names:
        if name and name not in known:
            hint = suggest(name, known) if known else "List it first."
            raise InputError(f"the datasheet has no {name!r}. {hint}", field=field)


class Correction(Value):
    """A user's changes to a source's datasheet, laid over it whenever it is looked up.

    So it outlives a refresh. A user's whole `Datasheet` needs none: it is simply found first.
    """

    name: Text
    faction: Text = ""
    edition: Annotated[str, values.one_of("", *EDITIONS)] = ""
    source: Annotated[str, values.one_of("", *SOURCES)] = ""
    """It applies to every datasheet that agrees with those of these four that are given."""
    changes: Extra
    """Fields of `Datasheet`. Models, wargear, profiles and abilities are matched by name and
    changed field by field; an entry with no name changes all, a new name adds one, and
    `remove = true` drops one. Any other field is replaced whole."""

    @property
    def key(self) -> str:
        """A later correction with the same key replaces this one."""
        return "/".join(map(name_key, (self.source, self.edition, self.faction, self.name)))

    def concerns(self, sheet: Datasheet) -> bool:
        """Whether it applies to this datasheet."""
        return all(
            name_key(getattr(self, field)) in ("", name_key(getattr(sheet, field)))
            for field in ("name", "faction", "edition", "source")
        )

    def apply(self, sheet: Datasheet) -> Datasheet:
        """The corrected datasheet. Its `guesses` say that it was corrected."""
        with blaming(f"your correction to {self.name!r} does not fit"):
            fixed = Datasheet.read(overlaid(sheet.to_data(), self.changes))
        return fixed.replace(guesses=(*fixed.guesses, f"you corrected {', '.join(self.changes)}"))


class Origin(Value):
    """Where some datasheets came from."""

    source: Source
    edition: Edition = EDITIONS[0]
    version: Text = ""
    """A release or a date, if the source gives one."""
    credit: Text = ""
    """The line that its licence, or its authors, ask to be shown."""


class Report(NamedTuple):
    """What an importer read, guessed and skipped. Each line names its file or unit."""

    read: tuple[str, ...] = ()
    guessed: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()


class Imported(Value):
    """One source's datasheets for one edition, which the store takes in one transaction.

    They replace all that this source and edition held for the factions among them. A user's
    datasheets and corrections replace only those with the same `key`.
    """

    origin: Origin
    datasheets: tuple[Datasheet, ...] = ()
    """Each has the origin's `source` and `edition`, and its own `key`."""
    abilities: tuple[Ability, ...] = ()
    """Army rules, detachment rules, enhancements and stratagems, each with its `faction`."""
    corrections: tuple[Correction, ...] = ()
    report: Report = Field(default_factory=Report)
