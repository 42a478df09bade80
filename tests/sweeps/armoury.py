"""Invented weapons and units that between them have every keyword and every kind of defence."""

from oddsmith.datasheets.records import Datasheet, Imported, Origin
from oddsmith.datasheets.store import Store

KEYWORDS = [
    [],
    ["Anti-Vehicle 4+", "Devastating Wounds"],
    ["Anti-Infantry 2+", "Anti-Fly 3+", "Precision"],
    ["Assault", "Pistol", "Hazardous", "Extra Attacks"],
    ["Blast", "Indirect Fire"],
    ["Cleave 2", "Lance"],
    ["Conversion", "Sustained Hits D3"],
    ["Devastating Wounds", "Sustained Hits 1", "Twin-linked"],
    ["Devastating Wounds: non-MONSTER/VEHICLE", "Psychic"],
    ["Heavy", "Lethal Hits"],
    ["Hunter-Monster/Vehicle", "Melta 2"],
    ["Ignores Cover", "Torrent"],
    ["One Shot", "Rapid Fire D3"],
]


def weapon(number):
    """Each number gives another weapon. Lists of coprime lengths mix the characteristics."""
    keywords = KEYWORDS[number % len(KEYWORDS)]
    melee = "Lance" in keywords or number % 11 == 3
    return {
        "name": f"Arm {number}",
        "attacks": [1, 3, "D6", 6, "D3+1"][number % 5],
        "skill": None if "Torrent" in keywords else [3, 4, 2][number % 3],
        "strength": [3, 4, 5, 6, 8, 12, "D6+3"][number % 7],
        "ap": -(number // 2 % 4),
        "damage": [1, 2, "D3", "D6+1"][number % 4],
        "keywords": keywords,
        "melee": melee,
        "range": None if melee else [12, 24, 48][number % 3],
    }


def group(count, wounds, save, **more):
    return {"count": count, "wounds": wounds, "save": save, **more}


def unit(toughness, keywords, *groups, **more):
    return {"toughness": toughness, "keywords": keywords, "groups": list(groups), **more}


UNITS = [
    unit(3, "Infantry", group(10, 1, 5)),
    unit(3, "Infantry", group(10, 1, 3), stealth=True),
    unit(4, "Infantry, Fly", group(5, 2, 3, fnp=5)),
    unit(4, "Infantry", group(5, 2, 3, fnp_psychic=4, fnp_mortal=5)),
    unit(10, "Vehicle", group(1, 12, 2), effects=[{"damage_reduction": 1}]),
    unit(10, "Vehicle, Aircraft", group(1, 12, 3), effects=[{"when": "ranged", "invuln": 5}]),
    unit(9, "Monster", group(1, 12, 3, halve_damage=True, negate_first_failed_save=True)),
    unit(
        5, "Beast", group(3, 3, 4), effects=[{"when": "strength > toughness", "wound_modifier": -1}]
    ),
    unit(5, "Beast", group(3, 3, 4), effects=[{"when": "damage = 1", "save_modifier": 1}]),
    unit(5, "Beast", group(3, 3, 4), effects=[{"when": "weapon: Blast", "worsen_ap": 1}]),
    unit(5, "Infantry", group(2, 3, 7, invuln=4), group(3, 2, 3)),
    unit(4, "Infantry", group(4, 1, 4), group(1, 3, 4, fnp=6)),
    unit(4, "Infantry", group(3, 2, 3), group(1, 4, 2, character=True, toughness=5)),
    unit(
        4,
        "Infantry",
        *(group(3, 2, 3), group(2, 3, 3), group(1, 4, 3, character=True)),
        effects=[{"reroll_saves": "failed"}],
    ),
    unit(4, "Drone", group(2, 2, 3, damage_to="pets"), group(2, 1, 6, name="pets")),
]


def sheet(number, toughness=None, weapons=6):
    """A datasheet with weapons of its own. Every third has a chief who is tougher to kill."""
    troops = {"name": "Trooper", "toughness": toughness or 3 + number, "wounds": 1 + number % 4}
    models = [troops | {"save": 2 + number % 5}]
    models += [troops | {"name": "Chief", "wounds": 5, "save": 2}] * (number % 3 == 0)
    profiles = [weapon(weapons * number + place) for place in range(weapons)]
    return Datasheet.read(
        {
            "name": f"Cohort {chr(ord('A') + number)}",
            "faction": ["Ashen Host", "Tide Court"][number % 2],
            "keywords": [["Infantry"], ["Vehicle"]][number % 2],
            "models": models,
            "sizes": [{"models": {m["name"]: 1 if m["wounds"] == 5 else 5 for m in models}}],
            "wargear": [{"name": each["name"], "profiles": [each]} for each in profiles],
        }
    )


def keep(store, *sheets, **more):
    store.save([Imported(origin=Origin(source="user"), datasheets=sheets, **more)])


def stocked(path, count=6, fill=False):
    """A store of so many datasheets, with six weapons each."""
    store = Store(path, fill=fill)
    keep(store, *map(sheet, range(count)))
    return store


def rows(store, sql):
    """A query's rows, as `oddsmith data sql` gives them."""
    from oddsmith.datasheets import query

    table = query.run(store, sql)
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


def figures(answer):
    """The four numbers of a row, from the answer of `api.attack`."""
    slain = answer["models_slain"]
    return [slain["mean"], slain["sd"], answer["wounds_lost"]["mean"], answer["p_wipe"]]


FIGURES = ("mean_slain", "sd_slain", "mean_wounds_lost", "p_wipe")
