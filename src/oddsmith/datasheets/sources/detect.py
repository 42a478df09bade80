"""Importers, which translate a source's files into datasheets and store nothing."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePath, PurePosixPath

from oddsmith import files
from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.sources import archives, bsdata, datacards, user, wahapedia
from oddsmith.datasheets.sources.bsdata.tree import Node, read_catalogue
from oddsmith.errors import InputError
from oddsmith.process import without_collection

__all__ = ["read_files", "read_source"]

_CATALOGUES = (".cat", ".gst")
_ZIPPED_CATALOGUES = (".catz", ".gstz")
_FORMATS = (
    "Game Datacards (.json), BSData (.cat, .gst, .json), "
    "a Wahapedia export (.csv), or your own units (.toml, .yaml, .json, .csv, .xlsx), "
    "as a file, a folder, or a zip or tar archive"
)


def _suffix(name: str) -> str:
    return PurePosixPath(name.lower().removesuffix(".txt")).suffix


def _wanted(name: str) -> bool:
    return _suffix(name) in (*_CATALOGUES, *_ZIPPED_CATALOGUES, *user.SUFFIXES)


def read_source(path: Path, edition: str = "") -> list[Imported]:
    """The datasheets in a file, a folder or an archive, whose format is detected.

    `edition` serves only for files that do not name their own.
    """
    if path.is_dir():
        found = archives.read_folder(path, _wanted)
        named = {(path / name).as_posix(): raw for name, raw in found.items()}
        return read_files(named, str(path), edition)
    raw = files.read_bytes(path, archives.MAX_FILE_BYTES)
    return read_files({path.as_posix(): raw}, str(path), edition, _beside(path, raw))


def _beside(path: Path, raw: bytes) -> Iterator[tuple[str, Node]]:
    """The catalogues in the folder of a lone catalogue, whose links may point into them."""
    if not _is_catalogue(path.name, raw):
        return
    for other in sorted(path.parent.glob("*")):
        if other != path and _suffix(other.name) in (*_CATALOGUES, ".json") and other.is_file():
            # If one that is needed is damaged, the units that need it say so.
            with suppress(InputError):
                raw = files.read_bytes(other, archives.MAX_FILE_BYTES)
                if _is_catalogue(other.name, raw) and (tree := read_catalogue(raw, str(other))):
                    yield str(other), tree


def read_files(
    named: Mapping[str, bytes],
    where: str,
    edition: str = "",
    beside: Iterable[tuple[str, Node]] = (),
) -> list[Imported]:
    """The datasheets in some files, keyed by name, that came from `where`."""
    cards, catalogues, tables, own = {}, {}, {}, {}
    with without_collection():
        for name, raw in _unpacked(named):
            if PurePosixPath(name).name.lower() in wahapedia.TABLES and b"|" in raw[:40]:
                tables[name] = raw
            elif _suffix(name) == ".json" and datacards.is_card_file(raw):
                cards[name] = raw
            elif _is_catalogue(name, raw) and (tree := read_catalogue(raw, name)):
                catalogues[name] = tree
            elif _suffix(name) in user.SUFFIXES:
                own[name] = raw
        imported = bsdata.read(catalogues, dict(beside)) if catalogues else []
        imported += datacards.read(cards, edition) if cards else []
        imported += wahapedia.read(tables, edition) if tables else []
    if imported:
        # A source's download also holds files that are nobody's units.
        passed = tuple(f"{name}: not part of the source's datasheets" for name in own)
        report = imported[0].report
        folder = f"{PurePath(where).as_posix()}/"
        skipped = tuple(line.replace(folder, "") for line in report.skipped + passed)
        imported[0] = imported[0].model_copy(update={"report": report._replace(skipped=skipped)})
    else:
        imported = user.read(own, edition)
    if not any(each.datasheets or each.corrections or each.abilities for each in imported):
        reasons = "".join(f" {line}." for each in imported for line in each.report.skipped[:1])
        raise InputError(f"{where}: there are no datasheets here.{reasons} Import {_FORMATS}.")
    return imported


def _is_catalogue(name: str, raw: bytes) -> bool:
    if _suffix(name) == ".json":
        return not raw or bool(
            re.search(rb'"(?:catalogue|gameSystem)"\s*:', raw[:4000].replace(b"\0", b""))
        )
    return _suffix(name) in (*_CATALOGUES, ".xml")


def _unpacked(named: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
    """Each file, and those in archives. An archive may hold zipped catalogues, but no more."""
    room = archives.MAX_TOTAL_BYTES
    pending = [(name, raw, 0) for name, raw in reversed(list(named.items()))]
    while pending:
        name, raw, depth = pending.pop()
        if depth < 2 and _suffix(name) != ".xlsx" and archives.is_archive(raw):
            members = archives.unpack(raw, name, _wanted, room)
            room -= sum(map(len, members.values()))
            pending += [(f"{name}/{m}", data, depth + 1) for m, data in reversed(members.items())]
        else:
            yield name, raw
