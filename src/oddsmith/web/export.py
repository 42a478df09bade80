"""The app as a static site, in which Pyodide runs this package."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from oddsmith.files import unwritten, writing
from oddsmith.web import STATIC

# These go together: the wheels are built for this Pyodide's Python and platform.
_PYODIDE = "pyodide@314.0.8"
_TARGET = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")
_WHEELS = ("numpy==2.6.0rc1", "pydantic==2.14.4", "defusedxml==0.7.1", "charset-normalizer==3.5.3")
_RUNTIME = "pyodide.mjs pyodide.asm.mjs pyodide.asm.wasm pyodide-lock.json python_stdlib.zip"
_MANIFEST = "oddsmith-site.json"


def export(folder: Path, catalogue: Catalogue) -> int:
    """Write the site, and return its size in bytes. Only an earlier export is written over."""
    stale = _earlier_files(folder)
    if not (npm := shutil.which("npm")):
        raise InputError("exporting needs npm, to fetch Pyodide. Install Node.js.")
    try:
        with TemporaryDirectory() as scratch:
            names = _build(site := Path(scratch, "site"), npm, catalogue)
            # No file takes its place until all are written, so two versions are never mixed.
            with ExitStack() as drafts:
                for name in names:
                    (folder / name).parent.mkdir(parents=True, exist_ok=True)
                    draft = drafts.enter_context(writing(folder / name))
                    draft.write_bytes((site / name).read_bytes())
        for path in stale - {folder / name for name in names}:
            path.unlink()
    except OSError as error:
        place = error.filename or "the temporary folder"
        raise unwritten(folder, f"{error.strerror}: {place}") from None
    return sum((folder / name).stat().st_size for name in names)


def _build(site: Path, npm: str, catalogue: Catalogue) -> list[str]:
    for source in filter(Path.is_file, STATIC.rglob("*")):
        (copy := site / source.relative_to(STATIC)).parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(source.read_bytes())
    _fetch_pyodide(npm, site.parent, site / "pyodide")
    pip = [sys.executable, "-m", "pip", "download", "--only-binary", ":all:", *_TARGET]
    _run("pip", [*pip, "--dest", str(site / "python"), *_WHEELS], site.parent)
    _pack_source(site / "python" / "oddsmith.zip")
    snapshot = json.dumps(Snapshot.of(catalogue).to_data(), separators=(",", ":"))
    (site / "datasheets.json").write_text(snapshot, encoding="utf-8")
    return _finish(site)


def _earlier_files(folder: Path) -> set[Path]:
    try:
        if not folder.exists() or (folder.is_dir() and all(map(Path.is_dir, folder.rglob("*")))):
            return set()
        listed = set(json.loads((folder / _MANIFEST).read_bytes())["files"])
    except (OSError, ValueError, LookupError, TypeError):
        problem = "is neither an empty folder nor an earlier export. Name a new folder."
        raise InputError(f"{folder} {problem}") from None
    return {path for path in folder.rglob("*") if path.relative_to(folder).as_posix() in listed}


def _run(tool: str, command: list[str], folder: Path) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    if done.returncode:
        said = " ".join(done.stderr.strip().splitlines()[-3:])
        raise InputError(f"{tool} could not fetch what the site needs. It said: {said}")


def _fetch_pyodide(npm: str, scratch: Path, folder: Path) -> None:
    _run("npm", [npm, "pack", _PYODIDE, "--ignore-scripts"], scratch)
    folder.mkdir()
    with tarfile.open(next(scratch.glob("*.tgz"))) as package:
        for name in _RUNTIME.split():
            member = package.extractfile(f"package/{name}")
            assert member
            (folder / name).write_bytes(member.read())


def _pack_source(path: Path) -> None:
    package = STATIC.parents[1]
    with zipfile.ZipFile(path, "w") as archive:
        for source in sorted(package.rglob("*")):
            if source.is_file() and source.suffix != ".pyc" and STATIC not in source.parents:
                # An undated entry keeps the site's version the same until its content changes.
                entry = zipfile.ZipInfo(source.relative_to(package.parent).as_posix())
                archive.writestr(entry, source.read_bytes(), zipfile.ZIP_DEFLATED)


def _finish(site: Path) -> list[str]:
    """Point the page at the browser's engine, and tell the workers what the site holds."""
    index, keeper = site / "index.html", site / "offline.js"
    index.write_bytes(index.read_bytes().replace(b'data-engine="server"', b'data-engine="browser"'))
    files = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for name in files:
        digest.update((site / name).read_bytes())
    files.append(_MANIFEST)
    manifest = json.dumps({"version": digest.hexdigest()[:16], "files": files})
    (site / _MANIFEST).write_text(manifest, encoding="utf-8")
    keeper.write_bytes(f"const SITE = {manifest};\n".encode() + keeper.read_bytes())
    return files
