"""Files, folders, archives and XML from strangers, read into memory within fixed limits.

Nothing is ever unpacked to disk. Every refusal is an `InputError` that names the file.
"""

import bz2
import gzip
import io
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from xml.etree import ElementTree

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from oddsmith.errors import InputError, LimitError, blaming, shown
from oddsmith.files import read_bytes

MAX_FILE_BYTES = 64_000_000
MAX_TOTAL_BYTES = 256_000_000
MAX_FILES = 20_000
MAX_XML_TAGS = 1_500_000
MAX_XML_DEPTH = 120
# Catalogues shrink to about a twentieth. A small archive is harmless at any ratio.
_MAX_RATIO = 200
_ALWAYS_ALLOWED = 8_000_000

_ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_COMPRESSED: dict[bytes, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    b"\x1f\x8b": lambda file: gzip.GzipFile(fileobj=file),
    b"\xfd7zXZ\0": lzma.LZMAFile,
    b"BZh": bz2.BZ2File,
}
_DAMAGE = (zipfile.BadZipFile, tarfile.TarError, lzma.LZMAError, zlib.error, EOFError, OSError)
_NONSENSE = (ValueError, OverflowError, NotImplementedError, RecursionError)

Wanted = Callable[[str], bool]


def _everything(name: str) -> bool:
    return True


def is_archive(raw: bytes) -> bool:
    """Whether these bytes start like a zip, or like a tar file, plain or compressed."""
    return raw.startswith((*_ZIP, *_COMPRESSED)) or raw[257:262] == b"ustar"


def read_folder(folder: Path, wanted: Wanted = _everything) -> dict[str, bytes]:
    """The wanted files in and below a folder, by their paths from it. Hidden ones are left out."""
    files: dict[str, bytes] = {}
    room = MAX_TOTAL_BYTES
    try:
        for path in _walk(folder):
            name = path.relative_to(folder).as_posix()
            if wanted(name):
                files[name] = read_bytes(path, MAX_FILE_BYTES)
                room -= len(files[name])
                if room < 0:
                    raise LimitError(
                        f"{folder}: the files come to more than {MAX_TOTAL_BYTES / 1e6:g} MB. "
                        "Name a smaller folder."
                    )
    except OSError as error:
        raise InputError(f"{error.filename}: cannot be read ({error.strerror}).") from None
    return files


def _walk(top: Path) -> Iterator[Path]:
    pending, seen = [(top, frozenset[Path]())], 0
    while pending:
        folder, above = pending.pop()
        real = folder.resolve()
        if any(parent.is_relative_to(real) for parent in above):
            raise InputError(f"{folder}: this link leads back to a folder above it. Remove it.")
        for path in sorted(folder.iterdir()):
            seen += 1
            if seen > MAX_FILES:
                raise LimitError(f"{top}: has over {MAX_FILES:,} files. Name a smaller folder.")
            if not _is_hidden(path.name):
                mode = path.stat().st_mode
                if stat.S_ISDIR(mode):
                    pending.append((path, above | {real}))
                elif stat.S_ISREG(mode):
                    yield path


def _is_hidden(name: str) -> bool:
    """Version control, and the litter of macOS and Excel."""
    return any(part.startswith((".", "__MACOSX", "~$")) for part in name.split("/"))


def unpack(
    raw: bytes, name: str, wanted: Wanted = _everything, limit: int = MAX_TOTAL_BYTES
) -> dict[str, bytes]:
    """The wanted files of a zip or tar archive, by their paths in it. `name` is for messages."""
    room = min(limit, max(_ALWAYS_ALLOWED, _MAX_RATIO * len(raw)))
    with blaming(name):
        try:
            return _unpacked(raw, wanted, room)
        except InputError:
            raise
        except (*_DAMAGE, *_NONSENSE) as error:
            reason = str(error).splitlines()[0][:80]
            problem = f"the archive is cut short or damaged ({reason}). Download or save it again."
            raise InputError(problem) from None


def _unpacked(raw: bytes, wanted: Wanted, room: int) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    members = list(_zip_members(raw) if raw.startswith(_ZIP) else _tar_members(raw, room))
    if sum(size for _, size, _ in members) > room:
        raise _too_large(room)
    for path, size, read in members:
        if read is None or _is_hidden(path) or not wanted(path):
            continue
        if size > MAX_FILE_BYTES:
            raise _too_large(MAX_FILE_BYTES)
        if path in files:
            raise InputError(f"the archive holds {shown(path)} twice. Pack it again.")
        files[path] = read()
    return files


def _too_large(limit: int) -> LimitError:
    return LimitError(
        f"the archive unpacks to more than {limit / 1e6:.0f} MB, as a zip bomb would. "
        "If you trust it, unpack it and name the files that you need."
    )


_Member = tuple[str, int, Callable[[], bytes] | None]


def _inside(path: str, index: int) -> str:
    """A member's path, refused if unpacking it would write outside the archive's folder."""
    if index >= MAX_FILES:
        raise LimitError(f"the archive holds more than {MAX_FILES:,} files.")
    parts = path.replace("\\", "/").split("/")
    if ".." in parts or re.match(r"[/\\]|[A-Za-z]:", path):
        raise InputError(f"the path {shown(path)} leaves the archive. Do not trust this file.")
    return "/".join(part for part in parts if part not in ("", "."))


def _refuse_link(path: str) -> bytes:
    raise InputError(f"{shown(path)} is a link. Pack the file itself.")


def _zip_members(raw: bytes) -> Iterator[_Member]:
    archive = zipfile.ZipFile(io.BytesIO(raw))
    for index, member in enumerate(archive.infolist()):
        path = _inside(member.filename, index)

        def read(member: zipfile.ZipInfo = member) -> bytes:
            if member.flag_bits & 1:
                raise InputError("the archive has a password. Unpack it first.")
            # Only these two methods stop at the size asked for, should the header lie.
            if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                raise InputError("the archive uses an unusual compression. Unpack it first.")
            with archive.open(member) as file:
                return file.read(member.file_size + 1)

        if stat.S_ISLNK(member.external_attr >> 16):
            yield path, 0, partial(_refuse_link, path)
        else:
            yield path, member.file_size, None if member.is_dir() else read


def _tar_members(raw: bytes, room: int) -> Iterator[_Member]:
    for magic, opener in _COMPRESSED.items():
        if raw.startswith(magic):
            raw = opener(io.BytesIO(raw)).read(room + 1)
            break
    if len(raw) > room:
        raise _too_large(room)
    end = 0
    with tarfile.open(fileobj=io.BytesIO(raw), mode="r:") as archive:
        for index, member in enumerate(archive):
            path = _inside(member.name, index)
            if member.size < 0 or member.issparse():
                raise ValueError("a file has an impossible size")
            start, stop = member.offset_data, member.offset_data + member.size
            end = stop + -stop % tarfile.BLOCKSIZE
            read = partial(bytes, memoryview(raw)[start:stop])
            if member.issym() or member.islnk():
                yield path, 0, partial(_refuse_link, path)
            else:
                yield path, member.size, read if member.isfile() else None
    # A tar file cut between two members would otherwise pass for a whole one.
    if raw[end : end + tarfile.BLOCKSIZE] != bytes(tarfile.BLOCKSIZE):
        raise EOFError("its end is missing")


def parse_xml(raw: bytes, name: str) -> ElementTree.Element:
    """The root of an XML file that has no DTD, and so no entities. Tags keep their namespace.

    The tree is at most `MAX_XML_DEPTH` deep, so it may be walked by recursion.
    """
    if raw.count(b"<") > MAX_XML_TAGS:
        raise LimitError(f"{name}: the XML has more than {MAX_XML_TAGS:,} tags.")
    try:
        # A DTD can only come before the root, so the slow, guarded parser need read no further.
        next(iterparse(io.BytesIO(raw), ("start",), forbid_dtd=True))
        root = ElementTree.fromstring(raw)
    except DefusedXmlException:
        raise InputError(
            f"{name}: the XML declares a DTD or entities, which no catalogue or army list needs. "
            "Do not trust this file."
        ) from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        problem = f"the XML is cut short or damaged ({error}). Download or save it again."
        raise InputError(f"{name}: {problem}") from None
    level = [root]
    for _ in range(MAX_XML_DEPTH):
        level = [child for element in level for child in element]
    if level:
        raise LimitError(f"{name}: the XML is nested more than {MAX_XML_DEPTH} deep.")
    return root
