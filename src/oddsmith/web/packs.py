"""The exported site's downloads. Each is fetched when a question first needs it.

A pack is gzipped here and opened by the page, so its size and its type owe nothing to the host.
"""

import gzip
import hashlib
import io
import re
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from oddsmith.web import STATIC

_LATER = {
    "warhammer": [f"oddsmith.{name}" for name in ("warhammer", "datasheets", "lists", "fielding")],
    "extras": ["numpy.random", "numpy.fft", "numpy.polynomial"],
}
"""The packages that some pages never import. All others are in the pack `core`."""

_NEVER = re.compile(
    r"/(tests|include|_examples|__pycache__)/|\.(pyi|pxd|a)$|/RECORD$"
    r"|^(numpy/(f2py|testing)|pydantic/v1|oddsmith/(cli|charts))/"
)


def python_packs(wheels: Iterable[Path]) -> dict[str, bytes]:
    """This package and the wheels that it needs, as a zip for each pack."""
    packs: dict[str, dict[str, bytes]] = {name: {} for name in ("core", *_LATER)}
    for path, content in _files(wheels):
        if not _NEVER.search(path):
            package = ".".join(path.split("/")[:2])
            pack = next((name for name, held in _LATER.items() if package in held), "core")
            packs[pack][path] = content
    return {name: _zipped(files) for name, files in packs.items()}


def loosened(archive: bytes) -> bytes:
    """A zip without its own compression, which gzip then beats by seeing all its files at once."""
    with zipfile.ZipFile(io.BytesIO(archive)) as opened:
        return _zipped({name: opened.read(name) for name in opened.namelist()})


def write(site: Path, packs: Mapping[str, bytes]) -> dict[str, Any]:
    """Write each under a name that changes with its content, and return what the page must know."""
    (site / "packs").mkdir()
    listed = {}
    for name, content in packs.items():
        file = f"packs/{name}.{hashlib.sha256(content).hexdigest()[:12]}.bin"
        size = (site / file).write_bytes(gzip.compress(content, 6, mtime=0))
        listed[name] = {"file": file, "size": size, "packages": _LATER.get(name, [])}
    return listed


def _files(wheels: Iterable[Path]) -> Iterator[tuple[str, bytes]]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as opened:
            yield from ((name, opened.read(name)) for name in opened.namelist())
    package = STATIC.parents[1]
    for source in package.rglob("*"):
        if source.is_file() and STATIC not in source.parents:
            yield source.relative_to(package.parent).as_posix(), source.read_bytes()


def _zipped(files: Mapping[str, bytes]) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            # An undated entry keeps the pack's name the same until its content changes.
            archive.writestr(zipfile.ZipInfo(name), files[name])
    return buffer.getvalue()
