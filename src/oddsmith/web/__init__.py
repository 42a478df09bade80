"""The web app: one front end, which a server or a browser's own Python answers."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
