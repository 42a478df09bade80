"""How datasheets are found, and how a player's choices from one are written down.

The way from a name to a scenario:

- `lookup.find(catalogue, name, Scope(...))` gives a `Datasheet`, with corrections applied.
- `lookup.select(catalogue, "5 Intercessor Squad + Captain", Scope(...))` gives a `Selection`.
  An army list builds its own.
- `fielding.fielded.muster(catalogue, selection, switches)` gives a `Fielded`, and `fight` there
  makes a scenario of two.

`store.open_catalogue(db)` opens the DuckDB store, whose `save(imported)` takes a sequence of
`Imported` in one transaction. `snapshot.Snapshot(imported)` is the same catalogue in memory.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from oddsmith.datasheets.records import SOURCES, Ability, Correction, Datasheet, Origin
from oddsmith.datasheets.states import Losses, Patch


class Entry(NamedTuple):
    """A line of a catalogue's index."""

    key: str
    name: str
    faction: str
    edition: str
    source: str
    legends: bool
    outdated: bool = False
    """Its faction has had a new codex since."""

    @property
    def precedence(self) -> float:
        """Its place among the sources' datasheets of one unit. The lowest is used."""
        return SOURCES.index("40kdc") + 0.5 if self.outdated else SOURCES.index(self.source)


class Scope(NamedTuple):
    """Where to look for a name. A blank field allows any."""

    faction: str = ""
    edition: str = ""
    source: str = ""


class Catalogue(Hashable, Protocol):
    """Somewhere that datasheets are kept."""

    def entries(self) -> Sequence[Entry]:
        """Every datasheet's line, in the order of their keys."""

    def datasheets(self, keys: Sequence[str]) -> list[Datasheet]:
        """The datasheets of these keys, in this order, before any correction."""

    def corrections(self) -> Sequence[Correction]:
        """The user's corrections."""

    def abilities(self, source: str, edition: str, factions: Sequence[str] | None) -> list[Ability]:
        """The abilities on no datasheet of these factions and of every faction. None: all."""

    def origins(self) -> Sequence[Origin]:
        """The version and credit of each source and edition held."""

    def now(self) -> "Catalogue":
        """What it holds at this moment. That never changes, so it can be the key of a cache."""


class Squad(NamedTuple):
    """Some models of one kind, as an army list gives them."""

    model: str
    """Matched forgivingly with the datasheet's kinds of model; a miss is noted in the answer."""
    count: int  # type: ignore[assignment]
    wargear: Mapping[str, int] | None = None
    """All that these models carry between them, by name or key. None: their default."""


@dataclass(frozen=True)
class Selection:
    """A unit as a player fields it."""

    datasheet: Datasheet
    models: int | tuple[Squad, ...] | None = None
    """How many models, or which. None: the default size."""
    wargear: Mapping[str, int] | None = None
    """All that the unit carries, for a list that does not say which models do. A name that the
    datasheet lacks, here or in a `Squad`, is listed in the answer as not applied."""
    leaders: tuple["Selection", ...] = ()
    enhancements: tuple[str, ...] = ()
    """Its own; a leader's are on the leader."""
    detachments: tuple[str, ...] = ()
    """The army's. Their unconditional rules are on, and only their stratagems are offered."""
    points: float | None = None
    """The list's price, without leaders. None: the datasheet's."""
    notes: tuple[str, ...] = ()
    """Lines for the answer to repeat, such as what a list left unresolved."""
    losses: Losses | None = None
    """Its own; a leader's are on the leader. None: the question does not state them."""
    patches: tuple[Patch, ...] = ()
    """They reach its leaders too."""
    foe_stated: bool = False
    """Whether the question states its opponent's losses, which no switch may then assume."""
