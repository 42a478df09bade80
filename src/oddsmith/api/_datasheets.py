"""Datasheets by name."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

from pydantic import Field

from oddsmith import values
from oddsmith.api import requests
from oddsmith.api.answers import units as answers
from oddsmith.datasheets import compare, lookup
from oddsmith.datasheets.catalogue import Catalogue, Scope
from oddsmith.errors import InputError
from oddsmith.fielding import named
from oddsmith.fielding.fielded import muster
from oddsmith.fielding.overview import overview
from oddsmith.fielding.switches import Switches
from oddsmith.values import Value, given
from oddsmith.warhammer.rules.fields import Names, Text


class _Browse(Value):
    name: Text = ""
    faction: Text = ""
    edition: Text = ""
    source: Text = ""

    @property
    def scope(self) -> Scope:
        return lookup.read_scope(self.faction, self.edition, self.source)


class _Show(_Browse):
    name: Text
    switched_on: Names = Field((), alias="with")
    without: Names = ()


def matchup(request: requests.Matchup, catalogue: Catalogue | None = None) -> requests.Scenario:
    """The scenario in which one unit attacks another, ready for `attack` or for a file.

    `attacker` and `target` are texts such as "5 Intercessor Squad + Captain", or name units of
    `attacker_army` and `target_army`. The other keys are `melee`, `weapons`, `with`, `without`,
    `faction`, `target_faction`, `edition`, `source`, `situation`, `panel`, `attacker_state`,
    `target_state`, `game`, `side` and `reply`. `target` may be a panel's, or a scenario's.
    """
    asked = named.Pairing.read(given(request))
    with reading(catalogue) as found:
        data = named.matchup(asked, found).to_data()
    del data["format"]
    for key in ("strike_back", "ignored", "available", "notes")[0 if asked.melee else 1 :]:
        data.setdefault(key, [])
    return cast(requests.Scenario, data)


def datasheet(request: requests.Datasheet, catalogue: Catalogue | None = None) -> answers.Datasheet:
    """One unit: its `target` for a scenario, its `points` and its default `weapons`.

    `name` may give a size and leaders, as in `matchup`. The other keys are `faction`,
    `edition`, `source`, `with` and `without`. `weapons` holds every profile that is carried;
    `shooting` and `fighting` hold them as a scenario does, with the choices among them.
    """
    asked = _Show.read(given(request))
    switches = Switches(asked.switched_on, asked.without)
    with reading(catalogue) as found:
        unit = muster(found, lookup.select(found, asked.name, asked.scope), switches)
    return cast(answers.Datasheet, values.to_data(overview(unit, switches)))


def datasheets(request: requests.Browse, catalogue: Catalogue | None = None) -> answers.Datasheets:
    """The `units` of a `faction`, `edition` and `source`, or those most like a `name`."""
    asked = _Browse.read(given(request))
    with reading(catalogue) as found:
        entries = lookup.in_scope(found, asked.scope)
        sources = [dict(origin) for origin in found.origins()]
    entries = lookup.matches(asked.name, entries) if asked.name else entries
    units = [entry._asdict() for entry in entries]
    return cast(answers.Datasheets, {"units": units, "sources": sources})


def disagreements(
    request: requests.Browse, catalogue: Catalogue | None = None
) -> answers.Disagreements:
    """Where sources of one edition differ, for the units of a `name`, `faction` or `edition`.

    `agreement` counts, for each pair of sources, the facts compared and those that agree.
    """
    asked = _Browse.read(given(request))
    with reading(catalogue) as found:
        entries = lookup.in_scope(found, asked.scope._replace(source=""))
        entries = lookup.matches(asked.name, entries) if asked.name else entries
        if asked.name and not entries:
            raise InputError(f"no datasheet is named like {asked.name!r}.", field="name")
        sheets = lookup.corrected(found, [entry.key for entry in entries])
    return cast(answers.Disagreements, compare.disagreements(sheets, asked.scope.source))


def coverage(request: requests.Scope, catalogue: Catalogue | None = None) -> answers.Coverage:
    """How many combat abilities are modelled, for the `factions` of each source.

    `outdated` lists the printed texts of Game Datacards that the book has not read.
    """
    from oddsmith.datasheets.abilities import coverage as counting

    scope = _Browse.read(given(request)).scope
    with reading(catalogue) as found:
        return cast(answers.Coverage, counting.coverage(found, lookup.in_scope(found, scope)))


@contextmanager
def reading(catalogue: Catalogue | None) -> Iterator[Catalogue]:
    """The catalogue given, or else the user's store, as it is at one moment."""
    if catalogue is None:
        from oddsmith.datasheets.store import lasting_store, store_path

        catalogue = lasting_store(store_path())
    yield catalogue.now()
