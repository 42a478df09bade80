"""The file that `--game` names."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from oddsmith import files
from oddsmith.errors import InputError, blaming
from oddsmith.fielding.game import Game


def read_game(path: Path) -> Game:
    """A game as its file has it."""
    data = files.read_document(path)
    with blaming(path):
        return Game.read(data)


def game_request(path: str | Path) -> dict[str, Any]:
    """A game as the api takes it, with the lists that it names read in."""
    game = read_game(Path(path))
    with blaming(path):
        return game.with_lists(Path(path).parent).to_data()


@contextmanager
def in_game(path: str | Path | None) -> Iterator[None]:
    """Name the file in an error about a request's `game`."""
    try:
        yield
    except InputError as error:
        head, _, rest = error.field.partition(".")
        if not path or head != "game":
            raise
        with blaming(path):
            raise type(error)(error.problem, field=rest) from None
