"""Exact odds, and the best play, for tabletop dice combat."""

__version__ = "0.2.0"
