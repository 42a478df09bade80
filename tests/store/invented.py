"""Invented units, whose odds can be worked out by hand."""

from oddsmith.datasheets.records import Ability, Datasheet, Imported, Origin


def weapon(name, attacks=1, strength=4, **more):
    return {"name": name, "attacks": attacks, "skill": 3, "strength": strength} | more


def item(name, **profile):
    return {"name": name, "profiles": [weapon(name, **profile)]}


def rule(side, effect, **more):
    return {"side": side, "effect": effect} | more


BODY = {"toughness": 4, "wounds": 2, "save": 3}
KIT = ["Ash rifle", "Ash pistol", "Knife"]
WARDENS = {
    "name": "Ash Wardens",
    "faction": "Cinder Court",
    "keywords": ["Infantry"],
    "models": [
        {"name": "Warden Sergeant", "wargear": KIT, **BODY},
        {"name": "Warden", "wargear": KIT, **BODY},
    ],
    "sizes": [
        {"models": {"Warden Sergeant": 1, "Warden": 4}, "points": 80},
        {"models": {"Warden Sergeant": 1, "Warden": 9}, "points": 150},
    ],
    "wargear": [
        item("Ash rifle", attacks=2),
        item("Ash pistol", keywords=["Pistol"]),
        item("Knife", attacks=3, melee=True),
        item("Maul", attacks=2, strength=8, melee=True),
        {
            "name": "Ember gun",
            "points": 5,
            "profiles": [
                weapon("Ember gun - low", strength=6),
                weapon("Ember gun - high", strength=8, keywords=["Hazardous", "Smouldering"]),
            ],
        },
        {"name": "Tower shield"},
    ],
    "options": [
        {"model": "Warden", "replaces": ["Ash rifle"], "takes": ["Ember gun"], "per_models": 5},
        {"model": "Warden Sergeant", "replaces": ["Knife"], "takes": ["Maul"]},
        {"model": "Warden Sergeant", "takes": ["Tower shield"]},
    ],
    "abilities": [
        {
            "name": "Steady Aim",
            "rules": [rule("attack", {"when": "ranged", "hit_modifier": 1}, condition="on a hill")],
        },
        {
            "name": "Tower shield",
            "kind": "wargear",
            "wargear": "Tower shield",
            "rules": [rule("defence", {"invuln": 5}, scope="model", extra_wounds=1)],
        },
        {"name": "Firebomb", "not_modelled": "it deals mortal wounds", "side": "attack"},
        {"name": "Forced March"},
    ],
}
CAPTAIN = {
    "name": "Warden Captain",
    "faction": "Cinder Court",
    "keywords": ["Infantry", "Character", "Psyker"],
    "leads": ["Ash Wardens"],
    "models": [{"name": "Captain", **BODY, "wounds": 4, "invuln": 4, "wargear": ["Sabre"]}],
    "sizes": [{"models": {"Captain": 1}, "points": 70}],
    "wargear": [item("Sabre", attacks=5, melee=True)],
    "abilities": [
        {"name": "Feel No Pain 5+", "rules": [rule("defence", {"fnp": 5}, scope="model")]},
        {"name": "Stealth", "rules": [rule("defence", {"stealth": True}, scope="model")]},
        {
            "name": "Rallying Cry",
            "rules": [rule("attack", {"reroll_wounds": "ones"}, needs="leading")],
        },
        {"name": "Duellist", "rules": [rule("attack", {"attacks_modifier": 1}, scope="model")]},
    ],
}
MITES = {
    "name": "Bog Mites",
    "faction": "Mire",
    "keywords": ["Swarm"],
    "models": [{"name": "Mite", "toughness": 4, "wounds": 1, "save": 7, "wargear": ["Bite"]}],
    "sizes": [{"models": {"Mite": 40}, "points": 40}],
    "wargear": [item("Bite", melee=True)],
}
CARTS = [
    {"name": "Cart", "faction": faction, "models": [{"name": "Cart", **BODY, "wounds": wounds}]}
    for faction, wounds in (("Cinder Court", 8), ("Mire", 9))
]
SHARED = [
    {
        "name": "Vows",
        "kind": "army",
        "rules": [
            rule("attack", {"keywords": ["Lethal Hits"]}, option="Wrath"),
            rule("defence", {"fnp": 6}, option="Patience"),
        ],
    },
    {
        "name": "Banked Coals",
        "kind": "detachment",
        "detachment": "Hearth Guard",
        "rules": [
            rule("attack", {"improve_ap": 1}, only="Infantry"),
            rule("attack", {"strength_modifier": 3}, only="Vehicle"),
        ],
    },
    {
        "name": "Duck",
        "kind": "stratagem",
        "detachment": "Hearth Guard",
        "rules": [rule("defence", {"hit_modifier": -1})],
    },
    {
        "name": "Iron Heart",
        "kind": "enhancement",
        "detachment": "Hearth Guard",
        "rules": [rule("defence", {"damage_reduction": 1}, scope="model")],
    },
]


def imported(sheets=(WARDENS, CAPTAIN, MITES, *CARTS), source="bsdata", edition="11e", **more):
    place = {"source": source, "edition": edition}
    shared = SHARED if WARDENS in sheets else ()
    return Imported(
        origin=Origin(version="7", credit="Made up.", **place),
        datasheets=[Datasheet.read(sheet | place) for sheet in sheets],
        abilities=[Ability.read(each | {"faction": "Cinder Court"}) for each in shared],
        **more,
    )
