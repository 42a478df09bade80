"""The plain words under a source's HTML and Markdown, and names compared loosely."""

import html
import re
from functools import lru_cache

from oddsmith.names import tidy

BULLET = "■ "
_LONGEST = 20_000


@lru_cache(maxsize=8192)
def plain(text: str) -> str:
    r"""Text without markup: a paragraph a line, and each item of a list after a `BULLET`.

    >>> plain("Pick <b>one</b>:<ul><li>^^**Left**^^</li><li>Right</li></ul>").split("\n")
    ['Pick one:', '■ Left', '■ Right']
    """
    text = text[:_LONGEST]
    if "<" in text:
        text = re.sub(r"(?i)<li\b[^<>]*>", f"\n{BULLET}", text)
        text = re.sub(r"(?i)</?(?:br|ul|ol|p|div|tr|td|table)\b[^<>]*>", "\n", text)
        text = re.sub(r"</?[A-Za-z][^<>]*>", "", text)
    text = html.unescape(text).replace("**", "").replace("^", "")
    text = re.sub(r"(?m)[■•▪▫◦●]|^[ \t\xa0]*[-*][ \xa0]", f"\n{BULLET}", text)
    lines = (tidy(line) for line in text.split("\n"))
    return "\n".join(line for line in lines if line and line != BULLET.strip())


@lru_cache(maxsize=16384)
def label(text: str) -> str:
    """A name without markup, on one line."""
    if re.search(r"[<&*^]", text):
        text = plain(text)
    return " ".join(text[:200].split())
