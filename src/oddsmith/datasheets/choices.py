"""The wargear that a datasheet lets its models choose, and the limits on it."""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from oddsmith import reading, values
from oddsmith.values import Value
from oddsmith.warhammer.rules.fields import Positive, Switch, Text, Words

MAX_MODELS = 500


def _counts(value: object) -> dict[str, int]:
    """A table of names and counts, or a list in which a name is repeated to mean several."""
    if isinstance(value, Mapping):
        return {values.text(name): reading.whole(n, 0, MAX_MODELS) for name, n in value.items()}
    names = values.words(value)
    return {name: names.count(name) for name in names}


Counts = Annotated[dict[str, int], values.read_by(_counts)]


class Option(Value):
    """A change of wargear: a model gives up all of `replaces` and takes all of `takes`."""

    takes: Counts
    replaces: Counts = Field(default_factory=dict)
    model: Text = ""
    """The kind of model that may, or any."""
    most: Positive = None
    """How many models may, or how many for each `per_models` in the unit. Absent: all."""
    per_models: Positive = None
    min_models: Positive = None
    max_models: Positive = None
    """The sizes of unit that have this option. Absent: any."""
    keeps: Words = ()
    """Default items that the model must have, and then cannot give up."""
    choice: Text = ""
    """Options with the same name here are alternatives, as in "one of the following"."""
    picks: Positive = None
    """How many times one model may pick from that choice. Absent: once."""
    repeats: Switch = False
    """Whether one model may pick this option again."""
    together: Switch = False
    """If one model picks from its choice, every model that can must."""
    shorthand: Switch = False
    """It only restates several picks, so a whole loadout is built without it."""

    def takers(self, models: int) -> int:
        """How many of a unit's models may take it."""
        if not (self.min_models or 0) <= models <= (self.max_models or models):
            return 0
        if self.per_models:
            return (self.most or 1) * models // self.per_models
        return self.most or models

    def times(self, models: int) -> int:
        """How often it may be taken in a unit, counting each model's repeats."""
        return self.takers(models) * ((self.picks or 1) if self.repeats and not self.most else 1)


class Limit(Value):
    """A cap that options share: on the models that pick from a `choice`, or on some `items`."""

    choice: Text = ""
    items: Words = ()
    model: Text = ""
    """The only kind of model whose `items` count, or any."""
    most: Annotated[int, values.whole(0, MAX_MODELS)] = 1
    per_models: Positive = None
    """`most` is for every full so many models in the unit."""
    each_model: Switch = False
    """It caps the `items` of each model, not of the unit."""

    def allows(self, models: int) -> int:
        """The cap in a unit of this size."""
        return self.most * (models // self.per_models) if self.per_models else self.most

    def counted(self, model: str, carries: Mapping[str, int]) -> int:
        """How many of its `items` a model of this kind has."""
        return sum(carries.get(key, 0) for key in self.items) if self.model in ("", model) else 0
