"""The digests that results are kept under."""

import json
from hashlib import blake2b


def text_of(data: object) -> str:
    """Plain data as JSON."""
    return json.dumps(data, separators=(",", ":"))


def digest(text: str) -> int:
    """A 63-bit digest, which fits a BIGINT."""
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) >> 1
