"""Downloading a public source into memory, whole or not at all."""

import http.client
import time
import urllib.error
import urllib.request
from collections.abc import Callable
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from oddsmith import __version__
from oddsmith.datasheets.sources import wahapedia
from oddsmith.datasheets.sources.archives import MAX_FILE_BYTES
from oddsmith.errors import InputError, LimitError, shown
from oddsmith.names import name_key, suggest

TIMEOUT = 30.0
_PATIENCE = 20
"""A whole file may take this many times the timeout, however steadily it arrives."""


class Remote(NamedTuple):
    """Where a source is published."""

    url: str
    edition: str = ""
    is_export: bool = False
    """The address is a folder of Wahapedia's tables, and not one file."""


SOURCES = {
    "bsdata-10e": Remote("https://github.com/BSData/wh40k-10e/archive/HEAD.tar.gz", "10e"),
    "bsdata-11e": Remote("https://github.com/BSData/wh40k-11e/archive/HEAD.tar.gz", "11e"),
    "wahapedia-10e": Remote("https://wahapedia.ru/wh40k10ed/", "10e", is_export=True),
    "wahapedia-11e": Remote("https://wahapedia.ru/wh40k11ed/", "11e", is_export=True),
}
_SHORT = {
    "10e": "bsdata-10e",
    "11e": "bsdata-11e",
    "bsdata": "bsdata-11e",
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
    return remote._replace(url=url or remote.url)


def download(
    remote: Remote, timeout: float = TIMEOUT, progress: Progress | None = None
) -> dict[str, bytes]:
    """The source's files, by address. `timeout` is the longest silence, in seconds."""
    if not remote.is_export:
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


_BY_HAND = "Try again later, or download it in a browser and use `oddsmith data import`."


class _Redirects(urllib.request.HTTPRedirectHandler):
    def redirect_request(self, req: urllib.request.Request, *details: Any) -> Any:
        address = details[-1]
        if urlsplit(address).scheme not in ("https", req.type):
            raise InputError(f"{req.full_url}: it redirects to {shown(address)}, which is unsafe.")
        return super().redirect_request(req, *details)


def _get(url: str, timeout: float, progress: Progress | None) -> bytes:
    if not url.lower().startswith(("http://", "https://")):
        raise InputError(
            f"{shown(url)} is not an http or https address. Import a file by its path."
        )
    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"oddsmith/{__version__}"})
        with urllib.request.build_opener(_Redirects).open(request, timeout=timeout) as response:
            return _body(url, response, time.monotonic() + timeout * _PATIENCE, progress)
    except InputError:
        raise
    except urllib.error.HTTPError as error:
        error.close()
        kind = _Absent if error.code == 404 else InputError
        raise kind(f"{url}: the server answered with status {error.code}. {_BY_HAND}") from None
    except (OSError, http.client.HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        if isinstance(cause, TimeoutError):
            problem = f"the download timed out (--timeout is {timeout:g} seconds)"
        elif isinstance(cause, http.client.IncompleteRead | ConnectionResetError):
            problem = "the download was cut off"
        else:
            problem = f"cannot be downloaded ({shown(str(cause))})"
        raise InputError(f"{url}: {problem}. Nothing was imported. {_BY_HAND}") from None


def _body(
    url: str, response: http.client.HTTPResponse, deadline: float, progress: Progress | None
) -> bytes:
    expected, body = response.length, bytearray()
    while max(len(body), expected or 0) <= MAX_FILE_BYTES:
        chunk = response.read1(1 << 16)
        if not chunk:
            if len(body) < (expected or 0):
                raise http.client.IncompleteRead(b"")
            return bytes(body)
        if time.monotonic() > deadline:
            raise TimeoutError
        body += chunk
        if progress and expected:
            progress(len(body), expected)
    raise LimitError(f"{url}: the file is larger than the limit of {MAX_FILE_BYTES / 1e6:g} MB.")
