"""Invented catalogues and exports, laid out as the real sources are."""

import io
import json
import tarfile
import zipfile
from xml.etree import ElementTree

SYSTEMS = {"11e": "sys-352e-adc2-7639-d610", "10e": "sys-352e-adc2-7639-d6a9"}
STATS = ("T", "Sv", "W", "InSv", "Range", "A", "BS", "WS", "S", "AP", "D", "Keywords")


def profile(kind, name, **stats):
    cells = [{"name": stat, "typeId": stat, "$text": text} for stat, text in stats.items()]
    return {"id": f"{kind} {name}", "name": name, "typeName": kind, "characteristics": cells}


def body(name, t="4", sv="3+", w="2", **more):
    return profile("Unit", name, T=t, Sv=sv, W=w, **more)


def gun(name, a="2", s="4", ap="-1", d="1", keywords="-"):
    stats = {"Range": '24"', "A": a, "BS": "3+", "S": s, "AP": ap, "D": d, "Keywords": keywords}
    return profile("Ranged Weapons", name, **stats)


def blade(name):
    return profile("Melee Weapons", name, Range="Melee", A="3", WS="3+", S="4", AP="0", D="1")


def ability(name, text):
    return profile("Abilities", name, Description=text)


def limits(least=None, most=None):
    return [
        {"id": kind, "type": kind, "value": value, "field": "selections", "scope": "parent"}
        for kind, value in (("min", least), ("max", most))
        if value is not None
    ]


def entry(name, kind, least=None, most=None, points=0, **parts):
    costs = [{"name": "pts", "value": points}]
    node = {"id": name, "name": name, "type": kind, "costs": costs}
    return node | {"constraints": limits(least, most)} | parts


def item(name, *profiles, least=1, **parts):
    return entry(name, "upgrade", least, least or 1, profiles=list(profiles), **parts)


def group(name, least, most, *entries, **parts):
    node = {"id": name, "name": name, "constraints": limits(least, most)}
    return node | {"selectionEntries": list(entries)} | parts


def link(target, kind="selectionEntry", **parts):
    return {"id": f"to {target}", "name": target, "targetId": target, "type": kind} | parts


def modifier(kind, field, value, *conditions, **more):
    node = {"type": kind, "field": field, "value": value}
    return node | ({"conditions": list(conditions)} if conditions else {}) | more


def condition(kind, value, child, scope):
    return {"type": kind, "value": value, "field": "selections", "scope": scope, "childId": child}


def categories(*names):
    return [{"id": f"is {name}", "name": name, "targetId": f"category {name}"} for name in names]


def wardens():
    """Four to nine troopers and a sergeant, with most of the traps that the format sets."""
    rifle = link("Ash rifle", constraints=limits(1, 1))
    trooper = entry("Warden", "model", most=9, entryLinks=[rifle])
    gunner = entry(
        "Warden w/ arc lance",
        "model",
        most=1,
        selectionEntries=[
            item("Arc lance", gun("➤ Arc lance - wide", a="D6"), gun("➤ Arc lance - thin", s="8+"))
        ],
    )
    sergeant = entry(
        "Warden Sergeant",
        "model",
        1,
        1,
        profiles=[body("Warden Sergeant", w="3")],
        selectionEntries=[item("Two ember pistols", gun("Ember pistol", keywords="Pistol,"))],
        selectionEntryGroups=[
            group(
                "Melee weapon",
                1,
                1,
                item(
                    "Slab shield",
                    ability("Slab", "The bearer has a 4+ invulnerable save."),
                    least=0,
                ),
                item("Cinder blade", blade("Cinder blade"), least=0),
                defaultSelectionEntryId="stale",
            )
        ],
    )
    later_copy = {"type": "and", "localConditionGroups": [{"type": "atLeast", "value": 1}]}
    hidden = modifier("set", "hidden", True, condition("lessThan", 1, "Ash Vigil", "force"))
    return entry(
        "Ash Wardens",
        "unit",
        points=90,
        profiles=[body("Warden"), ability("Invulnerable Save", "5+")],
        categoryLinks=categories("Infantry", "Faction: Ashen Host"),
        selectionEntries=[sergeant],
        selectionEntryGroups=[
            group("Crusaders", 4, 9, gunner, trooper, defaultSelectionEntryId="Warden"),
            group("Crusade", 1, 1, item("Relic gun", gun("Relic gun"))),
        ],
        infoLinks=[
            link("Feel No Pain", "rule", modifiers=[modifier("append", "name", "6+"), hidden])
        ],
        modifiers=[
            modifier("set", "points", 170, condition("greaterThan", 5, "model", "Ash Wardens")),
            modifier("increment", "points", 10, conditionGroups=[later_copy]),
        ],
    )


def captain():
    leads = "This model can be attached to the following units:\n■ ^^**ASH WARDENS**^^"
    drill = (
        "While this model is leading a unit, each time a model in that unit makes an attack, "
        "add 1 to the Hit roll."
    )
    return entry(
        "Warden Captain [Legends]",
        "model",
        points=70,
        profiles=[
            body("Captain", w="5"),
            ability("Invulnerable Save", "This unit has a 4+ invulnerable save."),
            ability("Leader", leads),
            ability("Drill", drill),
        ],
        categoryLinks=categories("Character", "Infantry", "Faction: Ashen Host"),
        selectionEntries=[item("Ash staff", gun("Ash staff"), blade("Ash staff"))],
        infoLinks=[link("Feel No Pain", "rule", modifiers=[modifier("append", "name", "5+")])],
    )


def detachments():
    text = "Each time an Ashen Host model from your army makes an attack, re-roll a Hit roll of 1."
    vigil = item("Ash Vigil", least=0, rules=[{"id": "w", "name": "Watch", "description": text}])
    return entry("Detachment", "upgrade", selectionEntryGroups=[group("Detachments", 1, 1, vigil)])


def bsdata(edition="11e", units=None):
    """Each file's name and bytes: JSON for 11e, and XML for 10e."""
    units = [wardens(), captain(), detachments()] if units is None else units
    system = {
        "id": SYSTEMS.get(edition, edition),
        "name": "A game",
        "costTypes": [{"id": "points", "name": "pts"}],
        "profileTypes": [{"characteristicTypes": [{"id": s, "name": s} for s in STATS]}],
        "sharedRules": [{"id": "Feel No Pain", "name": "Feel No Pain", "description": "Tough."}],
    }
    ours = {"gameSystemId": system["id"]}
    library = ours | {"id": "armoury", "name": "Library - Armoury", "library": True}
    library["sharedSelectionEntries"] = [item("Ash rifle", gun("Ash rifle"), least=0)]
    host = ours | {"id": "host", "name": "Xenos - Ashen Host", "sharedSelectionEntries": units}
    host["entryLinks"] = [link(unit["id"]) for unit in units]
    trees = {"game": ("gameSystem", system), "armoury": ("catalogue", library)}
    trees["host"] = ("catalogue", host)
    if edition == "11e":
        return {f"{n}.json": json.dumps({tag: t}).encode() for n, (tag, t) in trees.items()}
    return {
        f"{name}.{'cat' if tag == 'catalogue' else 'gst'}": ElementTree.tostring(_xml(tag, tree))
        for name, (tag, tree) in trees.items()
    }


def _xml(tag, node):
    element = ElementTree.Element(f"{{http://example.invalid/schema}}{tag}")
    for key, value in node.items():
        if isinstance(value, list):
            element.append(holder := _xml(key, {}))
            holder.extend(_xml("item", each) for each in value)
        elif key == "$text":
            element.text = value
        elif key == "description":
            element.append(_xml(key, {"$text": value}))
        else:
            element.set(key, str(value).lower() if isinstance(value, bool) else str(value))
    return element


WAHAPEDIA = {
    "Factions": "id|name\nAH|Ashen Host",
    "Datasheets": (
        "id|name|faction_id|loadout|damaged_description|link\n"
        "001|Ash Wardens|AH|<b>The Warden Sergeant is equipped with:</b> 2 ember pistols.<br>"
        "<b>1 Warden is equipped with:</b> arc lance.<br>"
        "<b>Every other Warden is equipped with:</b> ash rifle.||x/wh40k10ed/a\n"
        "002|K-9 Strider|AH|<b>This model is equipped with:</b> stomp and kick.|While this model "
        "has 1-4 wounds remaining, each time this model makes an attack, subtract 1 from the Hit "
        "roll.|x/wh40k10ed/b"
    ),
    "Abilities": "id|name|faction_id|description\n08|Feel No Pain||Tough.\n08|Feel No Pain|AH|So.",
    "Datasheets_models": (
        "datasheet_id|name|T|Sv|inv_sv|inv_sv_descr|W\n001|WARDEN|4|3+|-||2\n"
        "001|WARDEN SERGEANT|4|3+|-||3\n002|K-9|9|2+|5|* Against ranged attacks only|12"
    ),
    "Datasheets_wargear": (
        "datasheet_id|dice|name|description|range|type|A|BS_WS|S|AP|D\n"
        '001||Ash rifle|<a href="x">rapid fire 1</a>|24|Ranged|2 |3|4|-1|1\n'
        "001||Ember pistol|pISTOl. zesty|12|Ranged|1|3|4|-0|1\n"
        "001||Arc lance – wide|torrent|12|Ranged|2d6|N/A|4|0|1\n"
        "001||Arc lance - thin||24|Ranged|1|3|9|-3|D6+1\n"
        "001||||||0|-|-|-|-\n002||Stomp and kick||Melee|Melee|4|4|8|-1|2"
    ),
    "Datasheets_unit_composition": (
        "datasheet_id|description\n001|1 Warden Sergeant\n001|4‑9 Wardens\n"
        '002|1 K-9 – <span class="kwb">EPIC</span> <span class="kwb">HERO</span>'
    ),
    "Datasheets_models_cost": (
        "datasheet_id|description|cost\n001|5 models|90\n001|10 models|170\n"
        "001|LATER COPIES|\n001|5 models|100\n002|1 model|140"
    ),
    "Datasheets_options": (
        "datasheet_id|description\n001|For every 5 models in this unit, 1 Warden’s ash rifle can "
        "be replaced with 1 arc lance.\n001|On a whim, anything is equipped."
    ),
    "Datasheets_abilities": (
        "datasheet_id|ability_id|name|description|type|parameter\n002|08|||Core| 6+"
    ),
    "Datasheets_keywords": (
        "datasheet_id|keyword|model|is_faction_keyword\n001|Infantry||false\n001|||false\n"
        "001|Psyker|WARDEN SERGEANT ONLY|false\n001|Ashen Host||true\n002|Vehicle||false"
    ),
    "Datasheets_leader": "leader_id|attached_id\n002|001\n002|001",
    "Stratagems": (
        "faction_id|name|type|detachment|description\nAH|DIG IN|x|Ash Vigil|<b>WHEN:</b> Fight "
        "phase.<br><b>TARGET:</b> One Infantry unit from your army.<br><b>EFFECT:</b> Until the "
        "end of the phase, models in your unit have a 4+ invulnerable save."
    ),
}


def wahapedia(**changed):
    """Each table's name and bytes, with the byte-order mark and the trailing bars."""
    tables = {name: text.replace("\n", "|\r\n") + "|\r\n" for name, text in WAHAPEDIA.items()}
    tables["Stratagems"] = tables["Stratagems"].replace("Fight ", "Fight\r\n")
    return {f"{name}.csv": text.encode("utf-8-sig") for name, text in (tables | changed).items()}


def written(folder, files):
    for name, raw in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(raw)
    return folder


def zipped(files, method=zipfile.ZIP_DEFLATED):
    raw = io.BytesIO()
    with zipfile.ZipFile(raw, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return raw.getvalue()


def tarred(files, compression="gz"):
    raw = io.BytesIO()
    with tarfile.open(fileobj=raw, mode=f"w:{compression}") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(data, str):
                member.type, member.linkname, data = tarfile.SYMTYPE, data, b""
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return raw.getvalue()
