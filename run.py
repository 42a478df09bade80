"""Set up a private environment in .venv, then run oddsmith or its tests in it.

python run.py attack "10 Hellblaster Squad" "5 Intercessor Squad + Captain"
python run.py test
"""

import compileall
import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
HOME = ROOT / ".venv"
PYTHON = HOME / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# A file's tests stay together, so that they share its fixtures. `test -n 0` uses one process.
PARALLEL = ["--numprocesses=auto", "--maxprocesses=8", "--dist=loadfile"]


def install(extras: str) -> None:
    """Install the project, unless this very pyproject.toml is installed already."""
    digest = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    stamp = HOME / f"installed{extras}"
    if stamp.exists() and stamp.read_text() == digest:
        return
    print(f"Installing oddsmith in {HOME} ...", file=sys.stderr)
    if not PYTHON.exists():
        venv.create(HOME, with_pip=True, symlinks=os.name != "nt")
    pip = [PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    if subprocess.call([*pip, "--editable", f".{extras}"], cwd=ROOT, stdout=sys.stderr):
        sys.exit("The install failed; pip says why above.")
    compileall.compile_dir(ROOT / "src", quiet=1)  # as pip does for a package that it copies
    stamp.write_text(digest)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 - this file runs before pip can check
        sys.exit("oddsmith needs Python 3.11 or newer.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", *PARALLEL, *arguments[1:]], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-m", "oddsmith", *arguments])


if __name__ == "__main__":
    try:
        sys.exit(main(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)
