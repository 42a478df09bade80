"""Items that the package gives neither a profile nor a rule."""

from oddsmith.datasheets.records import Ability, Datasheet
from oddsmith.datasheets.sources.drones import armed
from oddsmith.names import stem


def accounted_for(sheet: Datasheet) -> Datasheet:
    """The datasheet with its drones armed, and a gap for each item that would do nothing."""
    items = tuple(map(armed, sheet.wargear))
    current = [each for each in sheet.abilities if each.basis != "retired"]
    described = {stem(each.wargear or each.name) for each in current}
    gap = "the data has neither a profile nor a rule for it"
    gaps = [
        Ability(name=item.name, kind="wargear", wargear=item.key, not_modelled=gap)
        for item in items
        if not item.profiles
        and stem(item.key) not in described
        and not any(why.endswith(item.name) for why in sheet.incomplete)
    ]
    if items == sheet.wargear and not gaps:
        return sheet
    return sheet.replace(wargear=items, abilities=[*sheet.abilities, *gaps])
