"""The app as a static site, in which Pyodide runs this package."""

import hashlib
import json
import shutil
import subprocess
import sys
import tarfile
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from oddsmith.datasheets.catalogue import Catalogue
from oddsmith.datasheets.snapshot import Snapshot
from oddsmith.errors import InputError
from oddsmith.files import unwritten, writing
from oddsmith.web import STATIC, packs, routes

# These go together: the wheels are built for this Pyodide's Python and platform.
_PYODIDE = "pyodide@314.0.8"
_TARGET = ("--python-version", "3.14", "--platform", "pyemscripten_2026_0_wasm32")
_WHEELS = ("numpy==2.6.0rc1", "pydantic==2.14.4", "defusedxml==0.7.1", "charset-normalizer==3.5.3")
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
    wheels = site.parent / "wheels"
    pip = [sys.executable, "-m", "pip", "download", "--only-binary", ":all:", *_TARGET]
    runtime = _fetch_pyodide(npm, site.parent)
    _run("pip", [*pip, "--dest", str(wheels), *_WHEELS], site.parent)
    (site / "pyodide").mkdir()
    for name in ("pyodide", "pyodide.asm"):
        # Many hosts give .mjs a type that a browser will not run.
        (site / "pyodide" / f"{name}.js").write_bytes(runtime[f"{name}.mjs"])
    choices = routes.answer("page/choices", "{}", catalogue)
    (site / "choices.json").write_text(choices.text, encoding="utf-8")
    contents = {
        "wasm": runtime["pyodide.asm.wasm"],
        "stdlib": packs.loosened(runtime["python_stdlib.zip"]),
        **packs.python_packs(wheels.iterdir()),
        "datasheets": json.dumps(Snapshot.of(catalogue).to_data(), separators=(",", ":")).encode(),
    }
    listed = packs.write(site, contents)
    listed["wasm"]["lock"] = json.loads(runtime["pyodide-lock.json"]) | {"packages": {}}
    return _finish(site, listed)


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


def _fetch_pyodide(npm: str, scratch: Path) -> dict[str, bytes]:
    _run("npm", [npm, "pack", _PYODIDE, "--ignore-scripts"], scratch)
    with tarfile.open(next(scratch.glob("*.tgz"))) as package:
        members = {Path(each.name).name: package.extractfile(each) for each in package}
        return {name: member.read() for name, member in members.items() if member}


def _finish(site: Path, listed: dict[str, Any]) -> list[str]:
    """Point the page at the browser's engine, and tell the workers what the site holds."""
    index, keeper = site / "index.html", site / "offline.js"
    index.write_bytes(index.read_bytes().replace(b'data-engine="server"', b'data-engine="browser"'))
    files = sorted(path.relative_to(site).as_posix() for path in site.rglob("*") if path.is_file())
    digest = hashlib.sha256()
    for name in files:
        digest.update((site / name).read_bytes())
    files.append(_MANIFEST)
    manifest = json.dumps({"version": digest.hexdigest()[:16], "files": files, "packs": listed})
    (site / _MANIFEST).write_text(manifest, encoding="utf-8")
    keeper.write_bytes(f"const SITE = {manifest};\n".encode() + keeper.read_bytes())
    return files
