"""One invented army, in every format, and the datasheets that it needs."""

import io
import json
import zipfile
from xml.etree import ElementTree

from oddsmith.datasheets.records import Imported
from oddsmith.datasheets.snapshot import Snapshot


def weapon(name, attacks=1, strength=4, *, melee=False, profile=None):
    line = {"name": profile or name, "attacks": attacks, "skill": 3, "strength": strength}
    return {"name": name, "profiles": [line | ({"melee": True} if melee else {"range": 24})]}


def model(name, wounds, *wargear):
    return {"name": name, "toughness": 4, "wounds": wounds, "save": 3, "wargear": list(wargear)}


DATASHEETS = [
    {
        "name": "Reeve with Stilts",
        "faction": "Fen Wardens",
        "keywords": ["Infantry", "Character"],
        "leads": ["Pike Squad"],
        "models": [model("Reeve with Stilts", 4, "Hook and Line", "Reed pistol")],
        "wargear": [weapon("Hook and Line", 5, melee=True), weapon("Reed pistol")],
        "options": [{"takes": ["Reed pistol"]}],
    },
    {
        "name": "Pike Squad",
        "faction": "Fen Wardens",
        "keywords": ["Infantry"],
        "models": [
            model("Pike Warden’s Mate", 2, "Pike", "Peat gun"),
            model("Pikeman", 1, "Pike", "Peat gun"),
        ],
        "sizes": [{"models": {"Pike Warden’s Mate": 1, "Pikeman": 4}, "points": 90}],
        "wargear": [
            weapon("Pike", 2, melee=True),
            weapon("Peat gun", 2),
            weapon("Bog-mortar", 1, 8),
            weapon("Heron Drone", 3, 3, profile="Dart thrower"),
            {"name": "Lantern"},
        ],
    },
    {
        "name": "Marsh Crawler",
        "faction": "Fen Wardens",
        "keywords": ["Vehicle"],
        "models": [model("Marsh Crawler", 12, "Treads", "Sluice cannon")],
        "wargear": [weapon("Treads", 3, melee=True), weapon("Sluice cannon", 2, 9)],
        "options": [{"takes": ["Sluice cannon"]}],
    },
    {
        "name": "Marsh Crawler",
        "faction": "Dune Raiders",
        "models": [model("Marsh Crawler", 9, "Treads")],
        "wargear": [weapon("Treads", 3, melee=True)],
    },
    {
        "name": "Sand Skiff",
        "faction": "Dune Raiders",
        "models": [model("Sand Skiff", 6, "Harpoon")],
        "wargear": [weapon("Harpoon")],
    },
]
ABILITIES = [
    {"name": "Rising Water", "kind": "detachment", "detachment": "Ebb and Flow"},
    {"name": "Thick Fog", "kind": "detachment", "detachment": "Mist Host"},
    {
        "name": "Eel Charm",
        "kind": "enhancement",
        "detachment": "Mist Host",
        "rules": [{"side": "defence", "scope": "model", "effect": {"fnp": 4}}],
    },
]


def imported(*editions):
    return [
        Imported.read(
            {
                "origin": {"source": "bsdata", "edition": edition},
                "datasheets": [s | {"source": "bsdata", "edition": edition} for s in DATASHEETS],
                "abilities": [ability | {"faction": "Fen Wardens"} for ability in ABILITIES],
            }
        )
        for edition in editions
    ]


def catalogue(*editions):
    return Snapshot(imported(*editions or ("11e", "10e")))


EXPECTED = [
    ("Reeve with Stilts", 1, 85, {"Hook and Line": 1, "Reed pistol": 2}),
    ("Pike Squad", 5, 90, {"Pike": 5, "Peat gun": 3, "Bog-mortar": 2, "Heron Drone": 1}),
    ("Marsh Crawler", 1, 1025, {"Treads": 1, "Sluice cannon": 2}),
]

APP = """\
Wet Feet (1,200 Points)

Fen Wardens
Mist Host (2 Detachment Points)
Hold the Ford
Strike Force (2,000 Points)

Attached Units
Attached Unit 1

Reeve with Stilts (85 points)
• Attached as: Leader (Character)
  • Warlord
  • 1x Hook and Line
    2x Reed pistol
  • Enhancement: Eel Charm

Pike Squad (90 points)
• Attached as: Bodyguard
  • 1x Pike Warden’s Mate
    • 1x Pike
      1x Peat gun
      1x Heron Drone
  • 4x Pikeman
    • 4x Pike
      2x Peat gun
      2x Bog-mortar

OTHER DATASHEETS

Marsh Crawler (1,025 points)
  • 1x Treads
    2x Sluice cannon

Exported with App Version: v2.1.0 (1), Data Version: v1
"""

FRENCH = (
    APP.replace("Fen Wardens", "Wardens Fen")
    .replace("Detachment Points", "Points de Détachement")
    .replace("Strike Force (2,000", "Force de Frappe (2\u202f000")
    .replace("Attached Units", "Unités Attachées")
    .replace("Attached Unit 1", "Unité 1 Attachée")
    .replace("Attached as: Leader (Character)", "Attachée en tant que\u00a0: Meneur (Personnage)")
    .replace("Attached as: Bodyguard", "Attachée en tant que : Gardes du Corps")
    .replace("Warlord", "Seigneur de Guerre")
    .replace("Enhancement:", "Optimisation :")
    .replace("OTHER DATASHEETS", "AUTRES FICHES TECHNIQUES")
    .replace("Exported with App Version:", "Exporté avec la Version de l'Appli :")
)

CIRCLES = """\
Wet Feet (1200 Points)

Fen Wardens
Mist Host
Strike Force (2,000 Points)

CHARACTERS

Reeve with Stilts (85 Points)
  • Warlord
  • 1x Hook and Line
  • 2x Reed pistol
  • Enhancements: Eel Charm

BATTLELINE

Pike Squad (90 Points)
  • 1x Pike Warden's Mate
     ◦ 1x Pike
     ◦ 1x Peat gun
     ◦ 1x Heron Drone
  • 4x Pikeman
     ◦ 4x Pike
     ◦ 2x Peat gun
     ◦ 2x Bog‑mortar

OTHER DATASHEETS

Marsh Crawler (1025 Points)
  • 1x Treads
  • 1x Sluice cannon
  • 1x Sluice cannon

Exported with App Version: v1.9.0 (1), Data Version: v1
"""

HEADER = """\
+++++++++++++++++++++++++++++++++++++++++++++++
+ FACTION KEYWORD: Marsh - Fen Wardens
+ DETACHMENT: Mist Host (Thick Fog)
+ FORCE DISPOSITION: Hold the Ford
+ TOTAL ARMY POINTS: 1200pts
+
+ WARLORD: Char1: Reeve with Stilts
+ ENHANCEMENT: Eel Charm (on Char1: Reeve with Stilts)
+++++++++++++++++++++++++++++++++++++++++++++++

"""

NEW_RECRUIT = f"""{HEADER}CHARACTER

Reeve with Stilts (85 pts)
• Hook and Line, Warlord
• 2x Reed pistol
• Eel Charm (+15 pts)

OTHER DATASHEETS

Pike Squad (90 pts)
• 1x Pike Warden's Mate
    • 1x Dart thrower
    • Heron drone, Pike
    • 1x Peat gun
    • 1x Dart thrower
• 4x Pikeman
    • 4x Pike
    • 2x Peat gun, 2x Bog-mortar

Marsh Crawler (1025 pts)
• 1x Treads
• 2x Sluice cannon
"""

WTC_COMPACT = f"""{HEADER}\
Char1: 1x Reeve with Stilts (85 pts): Warlord, Reed pistol, Hook and Line, Reed pistol
Enhancement: Eel Charm (+15 pts)
Leading Pike Squad[1]

5x Pike Squad (90 pts)
• 1x Pike Warden's Mate: Heron Drone, Dart thrower, Pike, Peat gun, Dart thrower
• 2x Pikeman: 2 with Pike, Peat gun
• 2x Pikeman w/ mortar: 2 with Pike, Bog-mortar
Attached to Reeve with Stilts
1x Marsh Crawler (1025 pts): Treads, 2x Sluice cannon
"""

WTC_FULL = f"""{HEADER}CHARACTER

Char1: 1x Reeve with Stilts (85 pts)
1 with Hook and Line, 2x Reed pistol, Warlord
Enhancement: Eel Charm (+15 pts)

BATTLELINE

5x Pike Squad (90 pts)
• 1x Pike Warden's Mate
    1 with Heron Drone, Pike, Peat gun
• 4x Pikeman
    2 with Pike, Peat gun
    2 with Pike, Bog-mortar

1x Marsh Crawler (1025 pts)
1 with Treads, 2x Sluice cannon
"""

SIMPLE = """\
Marsh - Fen Wardens - Wet Feet - [2000 pts]

# ++ Army Roster ++ [1200 pts]
## Configuration
Battle Size: Strike Force (2000 Point limit)
Detachment: Mist Host

## Character [85 pts]
Reeve with Stilts [85 pts]: Eel Charm [15 pts], Warlord, Hook and Line, 2x Reed pistol

## Battleline [1115 pts]
Pike Squad [90 pts]:
• 1x Pike Warden's Mate: Heron Drone (Dart thrower), Pike, Peat gun
• 2x Pikeman: Pike, Peat gun
• 2x Pikeman: Pike, Bog-mortar
Marsh Crawler [1025 pts]: Treads, 2x Sluice cannon
"""

WARORGAN = """\
Wet Feet [1200 points]
Fen Wardens
Battle Size: Strike Force (2000 point limit)

Detachments: Mist Host (2/3 Detachment Points)
Force Disposition: Hold The Ford

Damp Little Band

  Reeve With Stilts (85 points)
    • Warlord
    • Hook and Line and 2 Reed pistol
    • Eel Charm [+15 points]

  Pike Squad (90 points)
    • 1 Pike Mate with Heron drone with dart thrower and pike and Peat gun
    • 2 Pikeman with Pike and Peat gun
    • 1 Pikeman with Bog-mortar and Pike
    • 1 Pikeman with Bog-mortar and Pike

Vehicle

  Marsh Crawler (1025 points)
    • 2 Sluice cannon and Treads

Created with WarOrgan
"""

TEXTS = {
    "app": APP,
    "french": FRENCH,
    "circles": CIRCLES,
    "new-recruit": NEW_RECRUIT,
    "wtc-compact": WTC_COMPACT,
    "wtc-full": WTC_FULL,
    "simple": SIMPLE,
    "warorgan": WARORGAN,
}


def profile(name, kind, **characteristics):
    cells = [{"name": key, "$text": value} for key, value in characteristics.items()]
    return {"name": name, "typeName": kind, "characteristics": cells}


def body(name, wounds):
    return profile(name, "Unit", M='6"', T="4", SV="3+", W=str(wounds), LD="7+", OC="1")


def selection(name, kind, number, *children, points=0, profiles=(), **more):
    costs = [{"name": "pts", "value": points}, {"name": " Omens", "value": 3}]
    own = {"name": name, "type": kind, "number": number, "costs": costs}
    return own | {"profiles": list(profiles), "selections": list(children)} | more


def armed(name, number, attacks, strength=4, *, melee=False, called=None):
    reach = {"Range": "Melee", "WS": "3+"} if melee else {"Range": '24"', "BS": "3+"}
    line = reach | {"A": str(attacks), "S": str(strength), "AP": "0", "D": "1", "Keywords": "-"}
    kind = "Melee Weapons" if melee else "Ranged Weapons"
    return selection(name, "upgrade", number, profiles=[profile(called or name, kind, **line)])


def roster(system="Warhammer 40,000 10th Edition"):
    charm = profile("Eel Charm", "Abilities", Description="The bearer smells of eels.")
    ward = profile("Invulnerable Save", "Abilities", Description="4+")
    reeve = selection(
        "Reeve with Stilts",
        "model",
        1,
        selection(
            "Hook and pistols",
            "upgrade",
            1,
            armed("Hook and Line", 1, 5, melee=True),
            armed("Reed pistol", 2, 1),
        ),
        selection("Warlord", "upgrade", 1),
        selection("Eel Charm", "upgrade", 1, points=15, profiles=[charm]),
        points=70,
        profiles=[body("Reeve with Stilts", 4), ward],
        categories=[{"name": "Character"}, {"name": "Faction: Fen Wardens"}],
    )
    mate = selection(
        "Pike Warden's Mate",
        "model",
        1,
        armed("Pike", 1, 2, melee=True),
        armed("Peat gun", 1, 2),
        armed("Heron Drone", 1, 3, 3, called="Dart thrower"),
        profiles=[body("Pike Warden's Mate", 2)],
    )
    gunners = selection(
        "Pikeman", "model", 2, armed("Pike", 2, 2, melee=True), armed("Peat gun", 2, 2)
    )
    mortar = selection(
        "Pikeman", "model", 1, armed("Pike", 1, 2, melee=True), armed("Bog-mortar", 1, 1, 8)
    )
    pikes = selection(
        "Pike Squad",
        "unit",
        1,
        *(mate, gunners, mortar, mortar),
        points=90,
        profiles=[body("Pike Squad", 1)],
        categories=[{"name": "Infantry"}],
    )
    crawler = selection(
        "Marsh Crawler",
        "model",
        1,
        armed("Treads", 1, 3, melee=True),
        armed("Sluice cannon", 2, 2, 9),
        points=1025,
        profiles=[body("Marsh Crawler", 12)],
        rules=[{"name": "Feel No Pain 5+"}],
    )
    detachment = selection("Detachment", "upgrade", 1, selection("Mist Host", "upgrade", 1))
    units = [detachment, selection("Show Legends", "upgrade", 1), reeve, pikes, crawler]
    return {
        "name": "Wet Feet",
        "gameSystemName": system,
        "costs": [{"name": "pts", "value": 1200}],
        "forces": [{"catalogueName": "Marsh - Fen Wardens", "selections": units}],
    }


def as_json(tree):
    return json.dumps({"roster": tree})


def as_ros(tree):
    def element(tag, node):
        made = ElementTree.Element(tag)
        for key, value in node.items():
            if isinstance(value, list):
                child = key[:-3] + "y" if key.endswith("ies") else key[:-1]
                ElementTree.SubElement(made, key).extend(element(child, each) for each in value)
            elif key == "$text":
                made.text = value
            else:
                made.set(key, str(float(value) if key == "value" else value))
        return made

    root = element("roster", tree | {"xmlns": "http://www.battlescribe.net/schema/rosterSchema"})
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def zipped(**members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def summary(army):
    units = army.to_data()["units"]
    return [(unit["name"], unit["models"], unit["points"], unit["wargear"]) for unit in units]
