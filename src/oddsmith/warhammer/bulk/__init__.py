"""Many weapons against many units at once, as products of offences and response tables."""

ENGINE = "0.1.0+645780394b2ba8c5"
"""Stored results under any other name are computed again. So change it when a result changes,
and only then. A test holds it to a stored sweep."""
