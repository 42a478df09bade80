"""The catalogue that a question reads."""

from collections.abc import Iterator
from contextlib import contextmanager

from oddsmith.datasheets.catalogue import Catalogue


@contextmanager
def reading(catalogue: Catalogue | None) -> Iterator[Catalogue]:
    """The catalogue given, or else the user's store, as it is at one moment."""
    if catalogue is not None:
        with catalogue.at_once():
            yield catalogue
        return
    from oddsmith.datasheets.store import open_catalogue

    with open_catalogue() as store, store.at_once():
        yield store
