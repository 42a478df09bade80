"""Two invented armies, with leaders, choices of weapon, switches and wargear options."""

from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot


def profile(name, attacks, strength, ap=0, damage=1, *keywords, melee=False):
    line = {"name": name, "attacks": attacks, "skill": 3, "strength": strength, "ap": ap}
    reach = {"melee": True} if melee else {"range": 24}
    return line | {"damage": damage, "keywords": list(keywords)} | reach


def weapon(name, *line, **more):
    return {"name": name, "profiles": [profile(name, *line, **more)]}


def sheet(name, faction, points, models, wargear, **more):
    """Each model is (name, count, toughness, wounds, save, invuln, wargear)."""
    keys = ("toughness", "wounds", "save", "invuln", "wargear")
    return {
        "name": name,
        "faction": faction,
        "source": "bsdata",
        "models": [{"name": m[0], **dict(zip(keys, m[2:], strict=True))} for m in models],
        "sizes": [{"models": {m[0]: m[1] for m in models}, "points": points}],
        "wargear": wargear,
        **more,
    }


FEN, DUNE = "Fen Wardens", "Dune Raiders"
SPARK = {
    "name": "Spark gun",
    "profiles": [
        profile("Spark gun - spray", "D6", 4, 0, 1, "Blast"),
        profile("Spark gun - bolt", 1, 9, -3, "D6", "Melta 2"),
    ],
}
STEADY = {"side": "attack", "effect": {"reroll_hits": "failed"}, "condition": "it stood still"}
DATASHEETS = [
    sheet(
        "Pike Squad",
        FEN,
        100,
        [
            ("Pike Chief", 1, 4, 2, 3, None, ["Peat gun", "Pike"]),
            ("Pikeman", 4, 4, 2, 3, None, ["Peat gun", "Pike"]),
        ],
        [
            weapon("Peat gun", 2, 4),
            weapon("Pike", 2, 4, -1, melee=True),
            weapon("Maul", 3, 8, -2, 2, melee=True),
            weapon("Bog-mortar", 1, 8, -2, 3) | {"points": 10},
            weapon("Great mortar", 2, 10, -3, 3),
            SPARK,
        ],
        options=[
            {"takes": ["Bog-mortar"], "replaces": ["Peat gun"], "most": 2, "per_models": 5},
            {"takes": ["Spark gun"], "replaces": ["Peat gun"], "model": "Pikeman", "most": 1},
            {"takes": ["Maul"], "replaces": ["Pike"], "model": "Pike Chief"},
            {"takes": ["Great mortar"], "replaces": ["Bog-mortar"]},
        ],
        abilities=[
            {"name": "Steady Aim", "rules": [STEADY]},
            {"name": "Eel Lore", "not_modelled": "it swaps dice", "side": "attack"},
        ],
    ),
    sheet(
        "Reeve",
        FEN,
        60,
        [("Reeve", 1, 4, 4, 3, 4, ["Hook"])],
        [
            weapon("Hook", 4, 5, -1, 2, "Precision", melee=True),
            weapon("Gaff", 6, 5, -1, 2, melee=True),
        ],
        options=[{"takes": ["Gaff"], "replaces": ["Hook"]}],
        keywords=["Character"],
        leads=["Pike Squad"],
        abilities=[
            {
                "name": "Cruel Orders",
                "rules": [
                    {"side": "attack", "needs": "leading", "effect": {"keywords": ["Lethal Hits"]}}
                ],
            }
        ],
    ),
    sheet(
        "Sluice Gun",
        FEN,
        50,
        [("Sluice Gun", 1, 6, 5, 4, None, ["Sluice"])],
        [weapon("Sluice", 3, 8, -1, 1, "Soggy")],
    ),
    sheet(
        "Old Stilter",
        FEN,
        10,
        [("Old Stilter", 1, 4, 3, 4, None, ["Flail"])],
        [weapon("Flail", 9, 9, -4, 3, melee=True)],
        legends=True,
    ),
    sheet(
        "Dune Mob",
        DUNE,
        40,
        [("Raider", 4, 4, 1, 5, None, ["Sling", "Knife"])],
        [
            weapon("Sling", 1, 4, 0, 1, "Rapid Fire 1"),
            weapon("Knife", 2, 3, melee=True),
            weapon("Sabre", 2, 5, melee=True),
        ],
        options=[{"takes": ["Sabre"], "replaces": ["Knife"]}],
    ),
    sheet(
        "Sand Fortress",
        DUNE,
        300,
        [("Sand Fortress", 1, 12, 20, 2, None, ["Sun lens", "Ram"])],
        [
            weapon("Sun lens", "D6", 12, -3, "D3", "Devastating Wounds"),
            weapon("Ram", 3, 8, -1, 2, "Lance", melee=True),
        ],
        keywords=["Vehicle"],
        abilities=[
            {"name": "Mirage", "not_modelled": "it hides", "side": "defence"},
            {"name": "Thick Walls", "rules": [{"side": "defence", "effect": {"fnp": 6}}]},
        ],
    ),
]
IMPORTED = [Imported.read({"origin": {"source": "bsdata"}, "datasheets": DATASHEETS})]
CATALOGUE = Snapshot(IMPORTED)

FENS = """\
Wet Feet (410 Points)

Fen Wardens
Strike Force (2,000 Points)

Attached Units
Attached Unit 1

Reeve (60 points)
• Attached as: Leader (Character)
  • 1x Hook

Pike Squad (100 points)
• Attached as: Bodyguard
  • 1x Pike Chief
    • 1x Maul
      1x Peat gun
  • 4x Pikeman
    • 4x Pike
      3x Peat gun
      1x Spark gun

OTHER DATASHEETS

Pike Squad (100 points)
  • 1x Pike Chief
    • 1x Pike
      1x Peat gun
  • 4x Pikeman
    • 4x Pike
      4x Peat gun

Sluice Gun (50 points)
  • 1x Sluice

Sluice Gun (100 points)
  • 1x Sluice
"""
DUNES = """\
Dry Run (380 Points)

Dune Raiders
Strike Force (2,000 Points)

OTHER DATASHEETS

Dune Mob (40 points)
  • 4x Raider
    • 4x Sling
      4x Knife

Sand Fortress (300 points)
  • 1x Sun lens
    1x Ram

Dune Mob (40 points)
  • 4x Raider
    • 4x Sling
      4x Knife
"""


def cells(answer):
    """Every attack, with the place that `matrix_scenario` takes."""
    for grid in answer["grids"]:
        place = {"attackers": grid["attackers"], "melee": grid["melee"]}
        for row, own in enumerate(grid["cells"]):
            for column, cell in enumerate(own):
                if cell:
                    yield place | {"row": row, "column": column}, cell


def numbers(attack):
    """What a cell should hold, from the answer to an attack."""
    points = attack["points"] or {}
    return {
        "p_wipe": attack["p_wipe"],
        "models_slain": attack["models_slain"]["mean"],
        "wounds_lost": attack["wounds_lost"]["mean"],
        "points_destroyed": points.get("destroyed"),
        "per_100": points.get("per_100"),
    }
