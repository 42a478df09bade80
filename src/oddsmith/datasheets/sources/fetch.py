"""Downloading a public source into memory, whole or not at all."""

import re
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

from oddsmith import __version__
from oddsmith.datasheets.sources import datacards, wahapedia
from oddsmith.datasheets.sources.archives import MAX_FILE_BYTES
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import name_key, suggest

if TYPE_CHECKING:
    import ssl

    import httpx

TIMEOUT = 30.0
_PATIENCE = 20
"""A whole file may take this many times the timeout, however steadily it arrives."""


class Remote(NamedTuple):
    """Where a source is published."""

    url: str
    edition: str = ""
    folder_of: str = ""
    """The source whose files the address is a folder of, unless it is that of one file."""
    note: str = ""


_CARDS = "https://raw.githubusercontent.com/game-datacards/datasources/main"
SOURCES = {
    "datacards-10e": Remote(f"{_CARDS}/10th/gdc/", "10e", datacards.SOURCE),
    "datacards-11e": Remote(f"{_CARDS}/11th/gdc/", "11e", datacards.SOURCE),
    "bsdata-10e": Remote("https://github.com/BSData/wh40k-10e/archive/HEAD.tar.gz", "10e"),
    "bsdata-11e": Remote("https://github.com/BSData/wh40k-11e/archive/HEAD.tar.gz", "11e"),
    "wahapedia-10e": Remote("https://wahapedia.ru/wh40k10ed/", "10e", "wahapedia"),
    "wahapedia-11e": Remote("https://wahapedia.ru/wh40k11ed/", "11e", "wahapedia"),
}
_SHORT = {
    "10e": "bsdata-10e",
    "11e": "bsdata-11e",
    "bsdata": "bsdata-11e",
    "datacards": "datacards-11e",
    "wahapedia": "wahapedia-10e",
}

Progress = Callable[[int, int], None]


class _Absent(InputError):
    """The server has no such file."""


def locate(source: str, url: str = "") -> Remote:
    """The source of this name, at its own address or at `url`. An address alone is one file."""
    if "://" in source:
        return Remote(source)
    name = name_key(source).replace(" ", "-")
    remote = SOURCES.get(_SHORT.get(name, name))
    if remote is None:
        raise InputError(f"{shown(source)} is not a source. {suggest(source, SOURCES)}")
    note = "'wahapedia' means 10th edition. For 11th, fetch wahapedia-11e." * (name == "wahapedia")
    return remote._replace(url=url or remote.url, note=note)


def download(
    remote: Remote, timeout: float = TIMEOUT, progress: Progress | None = None
) -> dict[str, bytes]:
    """The source's files, by address. `timeout` is the longest silence, in seconds."""
    if remote.folder_of == datacards.SOURCE and not _ONE_FILE.search(remote.url):
        return _cards(remote, timeout, progress)
    if remote.folder_of != "wahapedia":
        return {remote.url.partition("?")[0]: _get(remote.url, timeout, progress)}
    found = {}
    tables = [*wahapedia.NEEDED, *wahapedia.OPTIONAL]
    for done, table in enumerate(tables, 1):
        url = f"{remote.url.rstrip('/')}/{table}.csv"
        try:
            found[url] = _get(url, timeout, None)
        except _Absent:
            if table in wahapedia.NEEDED:
                raise
        if url in found and b"|" not in found[url][:40]:
            raise InputError(f"{url}: the server sent a page, not a table. {_BY_HAND}")
        if progress:
            progress(done, len(tables))
    return found


def _cards(remote: Remote, timeout: float, progress: Progress | None) -> dict[str, bytes]:
    """The faction files that there are in a folder, or else in a copy of the repository."""
    root, names = remote.url.rstrip("/"), datacards.file_names(remote.edition)
    for folder in (root, f"{root}/{remote.edition.removesuffix('e')}th/gdc"):
        found = {}
        for done, name in enumerate(names, 1):
            url = f"{folder}/{name}"
            with suppress(_Absent):
                found[url] = _get(url, timeout, None)
            if url in found and not datacards.is_card_file(found[url]):
                raise InputError(
                    f"{url}: this is no faction's file. Nothing was imported. {_BY_HAND}"
                )
            if progress:
                progress(done, len(names))
        if found:
            return found
    raise InputError(f"{remote.url}: no faction's file is there. Nothing was imported. {_BY_HAND}")


def notes(remote: Remote, downloaded: Collection[str]) -> list[str]:
    """What the user should know of a download that succeeded."""
    if remote.note:
        return [remote.note]
    if remote.folder_of != datacards.SOURCE or _ONE_FILE.search(remote.url):
        return []
    found = {url.rpartition("/")[2] for url in downloaded}
    absent = ", ".join(name for name in datacards.file_names(remote.edition) if name not in found)
    if not absent:
        return []
    return [f"Not on the server, so their factions are left as they were: {absent}."]


_ONE_FILE = re.compile(r"(?i)\.(?:json|zip|tar|t?gz|xz|bz2)(?:\?|$)")
_BY_HAND = "Try again later, or download it in a browser and use `oddsmith data import`."


@cache
def _certificates() -> "ssl.SSLContext":
    """Those that this computer trusts. They are slow to load, and a source has many files."""
    import ssl

    return ssl.create_default_context()


def _get(url: str, timeout: float, progress: Progress | None) -> bytes:
    import httpx

    if not url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"{shown(url)} is not an http or https address. Import a file by its path."
        )
    try:
        with (
            httpx.Client(
                headers={"User-Agent": f"oddsmith/{__version__}", "Accept-Encoding": "identity"},
                verify=_certificates(),
                timeout=timeout,
                event_hooks={"response": [_check_redirect]},
            ) as client,
            client.stream("GET", url, follow_redirects=True) as response,
        ):
            if response.is_success:
                return _body(url, response, time.monotonic() + timeout * _PATIENCE, progress)
            kind = _Absent if response.status_code == 404 else InputError
            raise kind(f"{url}: the server answered with status {response.status_code}. {_BY_HAND}")
    except InputError:
        raise
    except (httpx.TimeoutException, TimeoutError):
        problem = f"the download timed out (--timeout is {timeout:g} seconds)"
    except (httpx.RemoteProtocolError, httpx.ReadError):
        problem = "the download was cut off"
    except (httpx.HTTPError, httpx.InvalidURL, ValueError, ImportError) as error:
        problem = f"cannot be downloaded ({error})"  # ImportError: a SOCKS proxy needs a package
    raise InputError(f"{url}: {problem}. Nothing was imported. {_BY_HAND}")


def _check_redirect(response: "httpx.Response") -> None:
    target = response.url.join(response.headers.get("location", ""))
    if target.scheme not in ("https", response.url.scheme):
        raise InputError(f"{response.url}: it redirects to {shown(str(target))}, which is unsafe.")


def _body(
    url: str, response: "httpx.Response", deadline: float, progress: Progress | None
) -> bytes:
    expected, body = int(response.headers.get("content-length", 0)), bytearray()
    chunks = response.iter_raw()
    while max(len(body), expected) <= MAX_FILE_BYTES:
        if not (chunk := next(chunks, b"")):
            return bytes(body)
        if time.monotonic() > deadline:
            raise TimeoutError
        body += chunk
        if progress and expected:
            progress(len(body), expected)
    raise LimitError(f"{url}: the file is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
