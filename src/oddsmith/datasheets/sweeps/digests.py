"""The digests that results are kept under."""

import json
from functools import cache
from hashlib import blake2b
from pathlib import Path

import oddsmith

_ENGINE = (
    "values.py",
    "dice/*.py",
    "warhammer/*.py",
    "warhammer/engine/*.py",
    "warhammer/bulk/*.py",
)


def text_of(data: object) -> str:
    """Plain data as JSON."""
    return json.dumps(data, separators=(",", ":"))


def digest(text: str) -> int:
    """A 63-bit digest, which fits a BIGINT."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1


@cache
def engine_version() -> str:
    """The release, and a digest of the code and rules that compute a row."""
    root = Path(oddsmith.__file__).parent
    patterns = (*_ENGINE, "warhammer/rulesets/*.toml")
    paths = [path for pattern in patterns for path in sorted(root.glob(pattern), key=str)]
    code = "".join(path.read_text(encoding="utf-8") for path in paths)
    return f"{oddsmith.__version__}+{digest(code):016x}"
