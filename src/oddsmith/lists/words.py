"""The words of a text list in every language, from `languages.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files

from oddsmith.names import name_key

_LANGUAGES = tomllib.loads(files(__package__).joinpath("languages.toml").read_text("utf-8"))
_FACTIONS: dict[str, str] = {
    name_key(name): english
    for words in _LANGUAGES.values()
    for name, english in words.get("factions", {}).items()
}


@cache
def pattern(*kinds: str, languages: tuple[str, ...] = (*_LANGUAGES,)) -> str:
    """A regular expression for any word of these kinds."""
    words = (word for each in languages for k in kinds for word in _LANGUAGES[each].get(k, ()))
    ending = "s?" * kinds[0].endswith("heading")
    return f"(?:{'|'.join(words).replace('(', '(?:')}){ending}"


def means(text: str, *kinds: str) -> bool:
    """Whether a text is one of these kinds of word.

    >>> means("SEÑOR DE LA GUERRA", "warlord"), means("Seigneur", "warlord")
    (True, False)
    """
    return bool(re.fullmatch(pattern(*kinds), name_key(text)))


def is_translated(text: str) -> bool:
    """Whether any line, label or bracket of a list is in another language than English."""
    kinds = ("points", "detachment_points", "block", "character_heading", "heading", "role_label")
    words = pattern(*kinds, "warlord", "footer", languages=(*_LANGUAGES,)[1:])
    pieces = map(name_key, re.split(r"[\n:(]", text))
    return any(re.fullmatch(rf"[\d ]*{words}s?", piece) for piece in pieces)


def english_faction(name: str) -> str:
    """A faction's English name, if this is a translation of it."""
    return _FACTIONS.get(name_key(name), name)
