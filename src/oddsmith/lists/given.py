"""An army list as a request gives it: text, or a file's bytes."""

import base64
from collections.abc import Mapping
from functools import lru_cache
from typing import Annotated

from oddsmith import values
from oddsmith.datasheets import lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.errors import InputError, blaming, shown
from oddsmith.lists.army import Army
from oddsmith.lists.resolve import read_army
from oddsmith.values import Value, given
from oddsmith.warhammer.rules.fields import Names, Text


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise InputError(f"{shown(value)} is not text.")
    return value


def _bytes(value: object) -> bytes:
    try:
        return base64.b64decode("".join(_text(value).split()), validate=True)
    except ValueError:
        raise InputError(f"{shown(value)} is not base64. Plain text goes in 'text'.") from None


class _Request(Value):
    text: Annotated[str | None, values.read_by(_text)] = None
    base64: Annotated[bytes | None, values.read_by(_bytes)] = None
    name: Text = ""
    faction: Text = ""
    edition: Text = ""
    source: Text = ""
    attach: Names = ()


def army_from(request: object, catalogue: Catalogue, scope: Scope | None = None) -> Army:
    """The army in a request, or in a list's bare text. `scope` fills in what that leaves out.

    A list is read once while the catalogue stays the same, so its army must not be changed.
    """
    if isinstance(request, Mapping) and "units" in request:
        raise InputError(
            "this is an answer about a list, and lacks its profiles. "
            "Give the list itself, as 'text' or as 'base64'."
        )
    asked = _Request.read({"text": request} if isinstance(request, str) else given(request))
    content = asked.base64 if asked.text is None else asked.text
    if content is None or (asked.text is not None and asked.base64 is not None):
        raise InputError("give the list either as 'text' or as 'base64'.")
    own = Scope(asked.faction, asked.edition, asked.source)
    scope = lookup.read_scope(*(a or b for a, b in zip(own, scope or Scope(), strict=True)))
    with blaming(asked.name):
        return _read(content, catalogue.now(), scope, asked.attach)


_read = lru_cache(maxsize=8)(read_army)
