"""Frozen, validated values, and validation errors in a user's words."""

import re
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from functools import cache
from itertools import filterfalse
from typing import Annotated, Any, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator
from pydantic_core import CoreSchema, core_schema

from oddsmith import reading
from oddsmith.errors import EMPTY, InputError, MissingFieldError, shown
from oddsmith.names import name_key, suggest

_SCALARS = frozenset({str, int, float, bool, type(None)})


class Value(BaseModel):
    """An immutable record in which an unknown field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, data: object) -> object:
        fields = _defaults(cls).keys()
        if isinstance(data, dict) and not data.keys() <= fields:
            return by_field(data, fields)
        return data

    @classmethod
    def read(cls, data: object) -> Self:
        """Validate plain data, raising `InputError` with the first wrong field's path."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            raise _explain(cls, error) from None

    def replace(self, **changes: object) -> Self:
        """A validated copy with some fields changed."""
        return self.read({name: getattr(self, name) for name in self.model_fields_set} | changes)

    def to_data(self) -> dict[str, Any]:
        """Plain data that `read` turns back into this value, without the defaults."""
        changed = self.__repr_args__()
        return {name: v if type(v) in _SCALARS else to_data(v) for name, v in changed}

    def __repr_args__(self) -> list[tuple[str, Any]]:
        fields, given = vars(self), self.__pydantic_fields_set__
        defaults = _defaults(type(self))
        return [
            (name, fields[name])
            for name in defaults
            if name in given and fields[name] != defaults[name]
        ]


@cache
def _defaults(kind: type[Value]) -> dict[str, Any]:
    return {name: f.get_default(call_default_factory=True) for name, f in kind.model_fields.items()}


def by_field(table: Mapping[Any, Any], known: Container[str] | None = None) -> dict[str, Any]:
    """A table with its fields spelt as ours are. One that is not `known` stays as it was typed.

    >>> by_field({"Toughness": 4, "Wounds lost": 1})
    {'toughness': 4, 'wounds_lost': 1}
    """
    fields: dict[str, Any] = {}
    for typed, value in table.items():
        name = name_key(str(typed)).replace(" ", "_")
        if known is not None and name not in known:
            name = str(typed)
        if name in fields:
            raise InputError("this field is given twice. Keep one.", field=name[:70])
        fields[name] = value
    return fields


def to_data(value: Any) -> Any:
    """Lists, tables and scalars in place of values, as a file or JSON holds them."""
    if hasattr(value, "to_data"):
        return value.to_data()
    if isinstance(value, list | tuple):
        return [item if type(item) in _SCALARS else to_data(item) for item in value]
    if isinstance(value, Mapping):
        return {name: to_data(item) for name, item in value.items()}
    if callable(value):
        raise InputError(f"{shown(value)} is a Python function, which a file cannot hold.")
    return value


class read_by:
    """Annotation for a field that one function reads.

    Unlike pydantic's `PlainValidator`, it builds no schema for the type, which shortens start-up.
    """

    def __init__(self, reader: Callable[[Any], Any]) -> None:
        self.reader = reader

    def __get_pydantic_core_schema__(self, source: object, handler: object) -> CoreSchema:
        return core_schema.no_info_plain_validator_function(self.reader)

    def __get_pydantic_json_schema__(self, schema: object, handler: object) -> dict[str, Any]:
        return {}


Switch = Annotated[bool, read_by(reading.yes_or_no)]


def whole(lowest: int, highest: int) -> read_by:
    """Annotation for a whole number within bounds."""
    return read_by(lambda value: reading.whole(value, lowest, highest))


def optional(reader: Callable[[Any], Any]) -> read_by:
    """Annotation for a field that may be blank, which reads as None."""
    return read_by(lambda value: None if reading.is_blank(value) else reader(value))


def word_from(value: object, words: tuple[str, ...]) -> str:
    """The one of `words` that the value spells, whatever its case and punctuation."""
    if isinstance(value, str):
        if value in words:
            return value
        for word in words:
            if name_key(word) == name_key(value):
                return word
    listed = ", ".join(words)
    raise InputError(f"{shown(value)} is not one of: {listed}.")


def one_of(*words: str) -> read_by:
    """Annotation for a choice among words."""
    return read_by(lambda value: word_from(value, words))


def text(value: object) -> str:
    """A name or a line of text. A number, as a spreadsheet leaves it, counts."""
    if value is None or value is EMPTY:
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InputError(f"{shown(value)} is not text.")
    line = str(value).strip()
    if len(line) > 2000:
        raise InputError(f"{shown(value)} is longer than 2,000 characters.")
    return line


def listed(value: object, most: int = 500) -> tuple[Any, ...]:
    """The items of a list, or of one text that commas, semicolons or `] [` divide."""
    if isinstance(value, str):
        value = re.split(r"[,;]|(?<=\]) *(?=\[)", value)
    if value is None:
        return ()
    if not isinstance(value, list | tuple | set | frozenset):
        raise InputError(f"{shown(value)} is not a list.")
    return tuple(filterfalse(reading.is_blank, at_most(value, most)))


def at_most(items: Collection[Any], most: int) -> tuple[Any, ...]:
    """Some items, unless there are too many."""
    if len(items) > most:
        raise InputError(f"has {len(items):,} items; the limit is {most}.")
    return tuple(items)


def words(value: object) -> tuple[str, ...]:
    """A list of names."""
    return tuple(map(text, listed(value)))


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)


def _fields_at(model: type[BaseModel], path: tuple[int | str, ...]) -> list[str]:
    for step in path:
        if step in model.model_fields:
            model = next(_models_in(model.model_fields[str(step)].annotation), model)
    return list(model.model_fields)


def _explain(model: type[BaseModel], error: ValidationError) -> InputError:
    # A misspelt field also leaves the right one missing; the misspelling is the cause.
    problem = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path, kind = problem["loc"], problem["type"]
    field = "".join(f"[{s}]" if isinstance(s, int) else f".{s[:70]}" for s in path).lstrip(".")
    context: Mapping[str, Any] = problem.get("ctx", {})
    if isinstance(cause := context.get("error"), InputError):
        return cause.within(field)
    if kind == "missing":
        return MissingFieldError(field=field)
    if kind == "extra_forbidden":
        message = f"there is no such field. {suggest(str(path[-1]), _fields_at(model, path[:-1]))}"
    elif kind in {"model_type", "dict_type"}:
        message = f"{shown(problem['input'])} is not a table of fields."
    elif kind in {"tuple_type", "list_type"}:
        message = f"{shown(problem['input'])} is not a list."
    elif kind == "too_long":
        message = f"has too many items; the limit is {context['max_length']}."
    else:
        message = f"{shown(problem['input'])}: {problem['msg']}."
    return InputError(message, field=field)


def given(request: object) -> object:
    """A request without the keys that were left blank."""
    if isinstance(request, Mapping):
        return {key: value for key, value in request.items() if value is not None}
    return request
