"""The user's own units, abilities and corrections: reading them, and writing them out again."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from oddsmith import files, reading, values
from oddsmith.datasheets import records
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.vocabulary import Vocabulary
from oddsmith.datasheets.records import EDITIONS, Ability, Correction, Datasheet, Imported
from oddsmith.datasheets.sources.drafts import Draft, unknown_keywords
from oddsmith.datasheets.sources.user import flat_table, sheets
from oddsmith.datasheets.statlines import split_mode
from oddsmith.errors import EMPTY, InputError, MissingFieldError, blaming, in_field, shown
from oddsmith.names import name_key, suggest
from oddsmith.warhammer.rules.profiles import Weapon
from oddsmith.warhammer.rules.ruleset_files import FORMAT, check_format

SUFFIXES = (*files.FORMATS, *sheets.SUFFIXES)
_LISTS = ("units", "corrections", "abilities")
_DEFAULTS = ("faction", "edition")
_MODEL_FIELDS = ("count", "toughness", "wounds", "save", "invuln")
_COMMON_KEYWORDS = "Aircraft Beast Fly Infantry Monster Mounted Swarm Titanic Vehicle Walker"
_MOST_ENTRIES = 20_000

Data = dict[str, Any]


def _table(value: object) -> Data:
    if not isinstance(value, Mapping):
        raise InputError(f"{shown(value)} is not a table of fields.")
    table = values.by_field(value)
    if table.get("name") in (None, EMPTY):
        table.pop("name", None)
    return table


def _entries(data: Data, field: str) -> list[Any]:
    value = data.pop(field, None)
    with in_field(field):
        return [value] if isinstance(value, Mapping) else list(values.listed(value, _MOST_ENTRIES))


def _tables(data: Data, field: str) -> list[Data]:
    entries = _entries(data, field)
    with in_field(field):
        return [_table(entry) for entry in entries]


def _ability(entry: object, keywords: Sequence[str] = ()) -> Ability:
    """An ability as given, or, if it has no `rules`, as its name or its text says."""
    data = {"name": entry} if isinstance(entry, str) else _table(entry)
    ability = Ability.read(data)
    if "rules" in data or ability.not_modelled:
        return ability
    core = Draft("", "")
    core.add_core(ability.name)
    if core.abilities and core.abilities[0].rules:
        return core.abilities[0].replace(wargear=ability.wargear)
    if not ability.text:
        return ability.replace(not_modelled="it has no text and no rules")
    vocabulary = Vocabulary([*_COMMON_KEYWORDS.split(), "Character", "Psyker", *keywords])
    whose = {field: getattr(ability, field) for field in ("wargear", "faction", "detachment")}
    return Interpreter(vocabulary).read(ability.name, ability.text, ability.kind).replace(**whose)


def _weapon(data: Data) -> Weapon:
    weapon = Weapon.read(flat_table.with_melee(data))
    if not weapon.name:
        raise MissingFieldError(field="name")
    automatic = weapon.mortal_on or "torrent" in map(name_key, weapon.keywords)
    if "skill" not in data and not automatic:
        raise InputError('give a roll such as 3+, or "N/A" if it always hits.', field="skill")
    return weapon


def _bearer(typed: str, names: list[str]) -> str:
    if not typed or typed in names:
        return typed
    alike = [name for name in names if name_key(name) == name_key(typed)]
    if len(alike) != 1:
        raise InputError(f"no model is named {typed!r}. {suggest(typed, names)}", field="bearer")
    return alike[0]


def _arm(data: Data, models: list[Data]) -> None:
    """Turn the short form, `weapons`, into wargear for each model that lists none of its own."""
    items: dict[str, list[Weapon]] = {}
    unlisted = [model for model in models if "wargear" not in model]
    names = [str(model.get("name")) for model in models]
    for index, entry in enumerate(_tables(data, "weapons")):
        with in_field(f"weapons[{index}]"):
            weapon = _weapon(entry)
            bearer = _bearer(weapon.bearer, names)
            name, profile = split_mode(weapon.name)[0], weapon.replace(count=1, bearer="")
            profiles = items.setdefault(name, [])
            if profile not in profiles:
                if any((p.name, p.melee) == (profile.name, profile.melee) for p in profiles):
                    raise InputError(f"two different weapons are named {name!r}. Rename one.")
                profiles.append(profile)
        for model in unlisted:
            if weapon.count and bearer in ("", model.get("name")):
                model.setdefault("wargear", {})[name] = weapon.count
    short = [{"name": name, "profiles": profiles} for name, profiles in items.items()]
    data["wargear"] = _tables(data, "wargear") + short


def read_unit(entry: object) -> Datasheet:
    """A datasheet from its full form or its short one, which `docs/importing.md` describes."""
    data = _table(entry)
    if not isinstance(data.get("models", []), list | tuple | Mapping):
        data["count"] = data.pop("models")
    shared = {field: data.pop(field) for field in _MODEL_FIELDS if field in data}
    models = _tables(data, "models") or ([{"name": data.get("name", "")}] if shared else [])
    models = [shared | model for model in models]
    _arm(data, models)
    if "points" in data or any("count" in model for model in models):
        counts = {}
        for index, model in enumerate(models):
            with in_field(f"models[{index}].count"):
                counts[str(model.get("name"))] = reading.whole(model.pop("count", 1), 0, 500)
        fielded = {name: count for name, count in counts.items() if count}
        first = {"models": fielded, "points": data.pop("points", None)}
        data["sizes"] = [first, *_tables(data, "sizes")]
    written = _entries(data, "abilities")
    if not reading.is_blank(fnp := data.pop("fnp", None)):
        with in_field("fnp"):
            written.append(f"Feel No Pain {reading.roll_needed(fnp)}+")
    sheet = Datasheet.read(data | {"models": models, "source": "user"})
    abilities: list[Ability] = []
    for index, ability in enumerate(written):
        with in_field(f"abilities[{index}]"):
            abilities.append(_ability(ability, [*sheet.keywords, *sheet.faction_keywords]))
    return sheet.replace(abilities=abilities)


def _correction(entry: object) -> Correction:
    data = _table(entry)
    whom = {field: data.pop(field) for field in Correction.model_fields if field in data}
    changes = _table(whom.pop("changes", {})) | data
    stats = [field for field in _MODEL_FIELDS[1:] if field in changes]
    if every_model := {field: changes.pop(field) for field in stats}:
        changes["models"] = [every_model, *_tables(changes, "models")]
    if weapons := _tables(changes, "weapons"):
        changes["wargear"] = _tables(changes, "wargear") + [
            {"name": split_mode(str(weapon.get("name", "")))[0], "profiles": [weapon]}
            for weapon in weapons
        ]
    for field in changes:
        if field not in Datasheet.model_fields:
            known = [*Datasheet.model_fields, *_MODEL_FIELDS[1:], "weapons"]
            hint = "Correct `sizes`." if field in ("points", "count") else suggest(field, known)
            raise InputError(f"a correction cannot change this. {hint}", field=field)
    if not changes:
        raise InputError("the correction changes nothing. Give a field such as toughness.")
    return Correction.read(whom | {"changes": changes})


def _document(name: str, raw: bytes, guessed: list[str], skipped: list[str]) -> Data:
    if name.lower().removesuffix(".txt").endswith(sheets.SUFFIXES):
        rows = sheets.read_rows(raw, name, flat_table.is_header)
        skipped += [f"{name}: the column {shown(c)}" for c in flat_table.unread_columns(rows)]
        document = flat_table.to_document(rows)
        guessed += flat_table.blank_cells(document)
        return document
    data = files.parse(files.decode(raw), files.format_of(Path(name)))
    if isinstance(data, list) or (isinstance(data, dict) and "name" in values.by_field(data)):
        return {"units": data}
    document = _table({} if data is None else data)
    known = ("format", *_DEFAULTS, *_LISTS)
    for field in document:
        if field not in known:
            raise InputError(f"there is no such field. {suggest(field, known)}", field=field)
    with in_field("format"):
        check_format(document.get("format", FORMAT))
    return document


def read(raws: Mapping[str, bytes], edition: str = "") -> list[Imported]:
    """What these files hold, by edition. One wrong entry refuses them all."""
    units: dict[str, Datasheet] = {}
    corrections: dict[str, Correction] = {}
    abilities: list[tuple[str, Ability]] = []
    guessed: list[str] = []
    skipped: list[str] = []
    for name, raw in raws.items():
        with blaming(name):
            document = _document(name, raw, guessed, skipped)
            defaults = {"edition": edition} if edition else {}
            defaults |= {field: document[field] for field in _DEFAULTS if field in document}
            for field in _LISTS:
                for index, entry in enumerate(_tables(document, field)):
                    with blaming(f"{field}[{index}] {shown(entry.get('name', ''))}"):
                        entry = defaults | entry
                        if field == "units":
                            _add(units, read_unit(entry))
                        elif field == "corrections":
                            _add(corrections, _correction(entry))
                        else:
                            its = values.word_from(entry.pop("edition", EDITIONS[0]), EDITIONS)
                            abilities.append((its, _ability({"kind": "army"} | entry)))
    imported = []
    for each in EDITIONS:
        own = tuple(sheet for sheet in units.values() if sheet.edition == each)
        fixes = tuple(c for c in corrections.values() if (c.edition or EDITIONS[0]) == each)
        shared = tuple(ability for its, ability in abilities if its == each)
        if own or fixes or shared:
            origin = records.Origin(source="user", edition=each)
            report = records.Report(
                tuple(raws), (*guessed, *_rangeless(own)), (*skipped, *_not_applied(own))
            )
            held: Data = {"datasheets": own, "corrections": fixes, "abilities": shared}
            imported.append(Imported(origin=origin, report=report, **held))
    return imported


def _add(known: dict[str, Any], entry: Datasheet | Correction) -> None:
    if known.setdefault(entry.key, entry) != entry:
        raise InputError("it is given twice, differently. Keep one, or rename one.")


def _rangeless(own: Sequence[Datasheet]) -> tuple[str, ...]:
    return tuple(
        f"{sheet.name}: {weapon.name or item.name} has no range, so it is a gun that is always in "
        'range. For a melee weapon, give the range "Melee"'
        for sheet in own
        for item in sheet.wargear
        for weapon in item.profiles
        if weapon.range is None and not weapon.melee
    )


def _not_applied(own: Sequence[Datasheet]) -> Iterator[str]:
    yield from unknown_keywords(own)
    for sheet in own:
        for ability in sheet.abilities:
            if ability.not_modelled:
                yield f"{sheet.name}: {ability.name} is not modelled ({ability.not_modelled})"


def write(
    path: Path,
    units: Sequence[Datasheet],
    corrections: Sequence[Correction] = (),
    abilities: Sequence[tuple[str, Ability]] = (),
) -> None:
    """Write a file that reads back as the same units, in the format that its ending names."""
    document: Data = {
        "format": FORMAT,
        "units": [_unit_data(sheet) for sheet in units],
        "corrections": [correction.to_data() for correction in corrections],
        "abilities": [_ability_data(each) | {"edition": its} for its, each in abilities],
    }
    if path.suffix.lower() in sheets.SUFFIXES:
        sheets.write_rows(path, flat_table.from_document(document))
    elif path.suffix.lower() in files.FORMATS:
        files.write_document(path, {field: value for field, value in document.items() if value})
    else:
        raise InputError(f"{path}: the file's name must end in one of {', '.join(SUFFIXES)}.")


def _ability_data(ability: Ability) -> Data:
    # Even an empty `rules` is written, so that the text is not read a second time.
    return ability.to_data() | {"kind": ability.kind, "rules": values.to_data(ability.rules)}


def _unit_data(sheet: Datasheet) -> Data:
    data = {"name": sheet.name, "edition": sheet.edition} | sheet.to_data()
    data.pop("source", None)
    if sheet.abilities:
        data["abilities"] = [_ability_data(ability) for ability in sheet.abilities]
    return data
