"""The one adapter to `wh40kdc`, the package of 11th edition datasheets."""

import zlib
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

import oddsmith
from oddsmith.datasheets.records import Imported, Origin
from oddsmith.errors import InputError
from oddsmith.warhammer.bulk import ENGINE

SOURCE = "40kdc"
EDITION = "11e"
CREDIT = (
    "Profiles of October 2026, rules of July 2026 or later. "
    "Powered by 40kdc-data (https://40kdc.alpacasoft.dev); abilities CC BY 4.0."
)
TRANSLATORS = (
    "*.py",
    "dice/*.py",
    *(f"{part}/**/*.{end}" for part in ("datasheets", "warhammer/rules") for end in ("py", "toml")),
)
"""Every file that the import rules let a translation use."""
Progress = Callable[[int, int], None]


def stamp() -> str:
    """Something that changes when the package does, or this translation of it."""
    root = Path(oddsmith.__file__).parent
    paths = sorted(str(path) for pattern in TRANSLATORS for path in root.glob(pattern))
    code = b"".join(Path(path).read_bytes() for path in paths)
    # Importing the package, or even `importlib.metadata`, would slow every command.
    spec = find_spec("wh40kdc")
    if spec is None or spec.origin is None:
        raise InputError("the package wh40kdc is missing. Install oddsmith again.")
    folder = Path(spec.origin).parent
    releases = sorted(path.stem for path in folder.parent.glob("wh40kdc-*.dist-info"))
    size = sum(path.stat().st_size for path in folder.glob("*.json"))
    return f"{' '.join(releases)} {size} {ENGINE} {zlib.crc32(code):08x}"


def translate(progress: Progress = lambda done, total: None) -> Imported:
    """Every datasheet and ability in the installed package. This takes a few seconds."""
    from importlib.metadata import version

    from wh40kdc.data.bundle import raw_data

    from oddsmith.datasheets.abilities.book import lent
    from oddsmith.datasheets.sources.kdc.bundle import Bundle
    from oddsmith.datasheets.sources.kdc.corrections import corrected
    from oddsmith.datasheets.sources.kdc.items import accounted_for
    from oddsmith.datasheets.sources.kdc.printed import with_printed_abilities, with_printed_rules
    from oddsmith.datasheets.sources.kdc.units import datasheet

    bundle = Bundle(raw_data())
    sheets = []
    for unit in bundle.units:
        sheets.append(datasheet(bundle, unit))
        progress(len(sheets), len(bundle.units))
    sheets = [accounted_for(with_printed_abilities(sheet)) for sheet in corrected(sheets)[0]]
    origin = Origin(source=SOURCE, edition=EDITION, version=version("wh40kdc"), credit=CREDIT)
    return Imported(
        origin=origin,
        datasheets=tuple(sheets),
        abilities=(*bundle.timed(with_printed_rules(bundle.shared_abilities())), *lent(sheets)),
    )
