"""The exported site's engine, which starts with only some of its packs.

A question that reaches for a missing one is abandoned, and asked again once the worker has
fetched it. So nothing has to list what each question needs.
"""

import importlib
import json
import re
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith.web import routes

_COMMAND = r"[`'](?:oddsmith (?:data|army|attack|turn|matrix|best|app)|attack --)"
_CLAUSE = r"(?:(?![.;] )[^\n])*"
_ADVICE = re.compile(
    rf" \([^()]*{_COMMAND}[^()]*\)"  # in brackets
    rf"|(?:;|, or) {_CLAUSE}{_COMMAND}{_CLAUSE}?(?=\.? *$|[.;] )"  # as a last clause
    rf"|(?:^|(?<=\. ))(?:(?![.;] |, or | \()[^\n])*{_COMMAND}{_CLAUSE}(?:\. |$)"  # as a sentence
)


class _Missing(BaseException):
    """Names a pack. It is no `Exception`, so that nothing on the way can take it for a failure."""


class Engine:
    """Answers from `routes`. `packages` names those that each absent pack holds."""

    def __init__(self, packages: Mapping[str, Sequence[str]]) -> None:
        self._absent = dict(packages)
        self._datasheets: Any = None
        sys.meta_path.insert(0, self)

    def find_spec(self, name: str, *_: object) -> None:
        """Called by `import`."""
        for pack, packages in self._absent.items():
            if name in packages:
                raise _Missing(pack)

    def add(self, pack: str) -> None:
        """Note that a pack's files are now in the working folder."""
        del self._absent[pack]
        importlib.invalidate_caches()

    def catalogue(self) -> Any:
        if "datasheets" in self._absent:
            raise _Missing("datasheets")
        if self._datasheets is None:
            from oddsmith.datasheets.snapshot import Snapshot

            self._datasheets = Snapshot.from_data(json.loads(Path("datasheets").read_bytes()))
        return self._datasheets

    def answer(self, route: str, body: str, exact: bool, begin: Callable[[], None]) -> list[Any]:
        """A status and its text, or else one pack's name. It calls `begin` after the imports."""
        try:
            if route in routes.ROUTES:
                _ = routes.ROUTES[route].function
            begin()
            catalogue: Any = _Deferred(self.catalogue)
            status, text = routes.answer(route, body, catalogue, exact)
        except _Missing as missing:
            return list(missing.args)
        if re.search(_COMMAND, text):
            text = json.dumps(without_commands(json.loads(text)))
        return [status, text]


class _Deferred:
    """Stands for what `make` returns, which is not called until that is used."""

    def __init__(self, make: Callable[[], Any]) -> None:
        self._make = make

    def __getattr__(self, name: str) -> Any:
        return getattr(self._make(), name)


def without_commands(answer: Any) -> Any:
    """An answer less its advice to run a command, which a visitor to a site cannot follow.

    >>> without_commands(["No such unit. Try 'oddsmith data list'.", "Run `oddsmith army`."])
    ['No such unit.']
    """
    if isinstance(answer, dict):
        return {key: without_commands(value) for key, value in answer.items()}
    if isinstance(answer, list):
        return [left for each in answer if (left := without_commands(each)) or left == each]
    if isinstance(answer, str) and re.search(_COMMAND, answer):
        return _ADVICE.sub("", answer).strip()
    return answer
