"""Invented units in the three forms of Game Datacards' files."""

import json


def weapon(name, *modes, melee=False, strength="4", keywords=(), **more):
    line = {"range": "Melee" if melee else '18"', "attacks": "2", "skill": "3+", "ap": "-1"}
    line |= {"strength": strength, "damage": "1", "keywords": list(keywords)}
    names = [f"{name} – {mode}" for mode in modes] or [name]
    return {"profiles": [line | {"name": each} for each in names], **more}


def card(name, **changes):
    """A lone model with a gun."""
    return {
        "name": name,
        "keywords": ["Infantry"],
        "factions": ["Fen Host"],
        "stats": [{"name": name, "t": "4", "w": "5", "sv": "3+"}],
        "rangedWeapons": [weapon("Reed gun")],
        "abilities": {},
        "composition": [f"**1 {name}**"],
        "loadout": "**This model is equipped with:** reed gun.",
        "wargear": ["None"],
        "points": [{"models": "1", "cost": "60", "keyword": None}],
    } | changes


KEEN = "Each time this model makes a melee attack, add 1 to the **Hit** roll."
WADERS = card(
    "Fen Waders",
    stats=[
        {"name": "Wader", "t": "4", "w": "2", "sv": "4+"},
        {"name": "Heron", "t": "3", "w": "1", "sv": "6+"},
    ],
    composition=["**1 Wader Elder**", "**4‑9 Waders**", "**0-1 Heron**"],
    loadout=(
        "**The Wader Elder and every Wader is equipped with:** reed gun; 2 eel knives.\n"
        "**A Heron is equipped with:** beak."
    ),
    rangedWeapons=[weapon("Reed gun"), weapon("Peat mortar", "Lob", "Flat", strength="7")],
    meleeWeapons=[weapon("Eel knife", melee=True), weapon("Beak", melee=True)],
    abilities={
        "faction": [{"name": "Rising Water"}],
        "core": [{"name": "Feel No Pain 6+", "restriction": "(Heron model only)"}],
        "other": [{"name": "Keen", "description": KEEN}],
        "wargear": [
            {"name": "Wicker Shield", "description": "The bearer has a 4+ invulnerable save."},
            {"name": "Gnat", "description": "The bearer is equipped with the following weapon:"},
        ],
        "invul": {"value": "5+", "info": "*Excluding the Heron.*"},
    },
    wargear=[
        "For every 5 models in this unit, 1 Wader’s reed gun can be replaced with 1 peat mortar."
    ],
    wargearOptions=[{"instruction": "", "options": [{"name": "Peat Mortar", "cost": "15"}]}],
    points=[
        {"models": "10", "cost": "170"},
        {"models": "5", "cost": "70", "keyword": "Allied"},
        {"models": "5", "cost": "90"},
        {"models": "6", "cost": "105"},
    ],
    fluff="They smell of the marsh.",
)
REEVE = card(
    "Fen Reeve",
    keywords=["Infantry", "Character", "Reeve"],
    leader="This model can be attached to the following units:  ■ **FEN WADERS** ■ ***OLD ORDER**",
)
BARGE = card(
    "Fen Barge",
    keywords=["Vehicle"],
    stats=[{"name": "Fen Barge", "t": "9", "w": "12", "sv": "3+"}],
    loadout="**This model is equipped with:** 2 reed guns.",
    abilities={
        "invul": {"value": "5+", "info": "*Against ranged attacks only*"},
        "damaged": {"range": "1-4", "description": "With 1-4 wounds left, it has -1 to hit."},
    },
)
SHARED = {
    "rules": {
        "army": [
            {
                "name": "Rising Water",
                "rules": [
                    {"type": "header", "text": "Flood"},
                    {"type": "text", "text": "The <b>tide</b> turns.\rIt rises."},
                    {"type": "image", "text": "-"},
                    {"type": "quote", "text": "**Example:** Ann gets wet."},
                ],
            }
        ],
        "detachment": [
            {"detachment": "Punt Fleet", "rules": [{"name": "Poles", "rules": [{"text": KEEN}]}]}
        ],
    },
    "enhancements": [
        {"name": "Old Oar", "cost": "20", "description": KEEN, "detachment": "Punt Fleet"}
        | {"keywords": ["Reeve"], "excludes": ["Vehicle"]}
    ],
    "stratagems": [
        {"name": "Duck", "cost": 2, "phase": ["shooting"], "detachment": "Punt Fleet"}
        | {"when": "At dusk.", "target": "One unit.", "effect": "It hides.", "fluff": "Quack."}
    ],
}


def _translated(data, key=""):
    if isinstance(data, dict):
        return {name: _translated(value, name) for name, value in data.items()}
    if isinstance(data, list):
        return [_translated(each, key) for each in data]
    texts = ("name", "description", "text", "composition", "loadout", "wargear", "leader", "target")
    return {"de": "Sumpf", "en": data} if key in texts else data


def faction(cards=(WADERS, REEVE, BARGE), name="Fen Host", edition="11e", version=912, **more):
    """The bytes of a faction's file. In 11th edition its text comes in several languages."""
    data = SHARED | {"datasheets": [each | {"source": f"40k-{edition}"} for each in cards]}
    data = _translated(data | more) if edition == "11e" else data | more
    head = {"name": name, "compatibleDataVersion": version, "updated": "2031-04-05T10:00:00Z"}
    return json.dumps(head | data, indent=1, ensure_ascii=False).encode()
