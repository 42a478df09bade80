"""Asking a question of the user's store."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from oddsmith.datasheets.store import open_catalogue
from oddsmith.progress import progress_bar


def ask(
    function: Callable[..., Any], db: Path | None, request: object, bar: str = "", **options: Any
) -> Any:
    """What an api function answers from the store at `db`. `bar` labels its progress bar."""
    with open_catalogue(db) as store:
        if not bar:
            return function(request, store, **options)
        with progress_bar(bar) as progress:
            return function(request, store, progress=progress, **options)
