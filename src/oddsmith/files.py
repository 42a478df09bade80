"""Users' TOML, YAML and JSON files, in whatever encoding their editor chose."""

import codecs
import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

from oddsmith.errors import InputError, LimitError

MAX_BYTES = 2_000_000
MAX_YAML_NODES = 100_000
MAX_DEPTH = 100
FORMATS = {".toml": "toml", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}


def decode(raw: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252 bytes, with `\\n` ending each line."""
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encodings = ["utf-16"]
    elif b"\0" in raw[:2]:
        encodings = ["utf-16-le" if raw[0] else "utf-16-be"]
    else:
        encodings = ["utf-8-sig", "cp1252"]
    for encoding in encodings:
        try:
            text = raw.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return text.replace("\r\n", "\n").replace("\r", "\n")
    raise InputError("this is not a text file. Save it as UTF-8.")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    """A file's content, refused unread past `limit`."""
    try:
        with path.open("rb") as file:
            raw = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"{path}: cannot be read ({error.strerror}).") from None
    if len(raw) > limit:
        raise LimitError(f"{path}: the file is larger than the limit of {limit / 1e6:g} MB.")
    return raw


def read_document(path: Path, limit: int = MAX_BYTES) -> Any:
    """The plain data in a TOML, YAML or JSON file. Errors name the file."""
    raw = read_bytes(path, limit)
    try:
        return parse(decode(raw), format_of(path))
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None


def format_of(path: Path) -> str:
    """The format that a file's ending names. Notepad's extra `.txt` is passed over."""
    suffix = Path(path.name.lower().removesuffix(".txt")).suffix
    if suffix not in FORMATS:
        raise InputError("the file's name must end in .toml, .yaml or .json.")
    return FORMATS[suffix]


def parse(text: str, form: str) -> Any:
    """Plain data from text in the format `toml`, `yaml` or `json`."""
    try:
        if form == "toml":
            return _parse_toml(text)
        if form == "json":
            return json.loads(text, object_pairs_hook=_no_repeats)
        return _parse_yaml(text)
    except RecursionError:
        raise LimitError("the brackets are nested too deeply.") from None
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"this is not valid {form.upper()}: {error}") from None


def _no_repeats(pairs: list[tuple[Any, Any]]) -> dict[Any, Any]:
    table: dict[Any, Any] = {}
    for key, value in pairs:
        if key in table:
            raise InputError(f"{key!r} is given twice in one table. Keep one of them.")
        table[key] = value
    return table


def _parse_toml(text: str) -> Any:
    # tomllib takes time and memory that grow with the square of a dotted key's length.
    part = r"""\.[ \t]*+(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+"""
    if text.count(".") >= MAX_DEPTH and re.search(f"(?:{part}){{{MAX_DEPTH}}}", text):
        raise LimitError("the dotted keys are nested too deeply.")
    return tomllib.loads(text)


def _check_yaml_size(text: str) -> None:
    """Refuse a long or deep document as it streams by, since building it is slow."""
    import yaml

    nodes = depth = 0
    with suppress(yaml.YAMLError):  # the loader that follows explains it better
        for event in yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)):
            nodes += isinstance(event, yaml.NodeEvent)
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_DEPTH:
                raise LimitError("the brackets are nested too deeply.")
            if nodes > MAX_YAML_NODES:
                raise LimitError(f"the YAML holds more than {MAX_YAML_NODES:,} values.")


def _parse_yaml(text: str) -> Any:
    import yaml

    _check_yaml_size(text)
    try:
        # Aliases are counted as if written out, before anything is built from them.
        pending, seen = [yaml.compose(text, yaml.SafeLoader)], 0
        while pending:
            node, seen = pending.pop(), seen + 1
            if seen + len(pending) > MAX_YAML_NODES:
                raise LimitError(f"the YAML expands to more than {MAX_YAML_NODES:,} values.")
            if isinstance(node, yaml.MappingNode):
                _no_repeats([(k.value, v) for k, v in node.value if isinstance(k.value, str)])
                pending += [part for pair in node.value for part in pair]
            elif isinstance(node, yaml.SequenceNode):
                pending += node.value
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise ValueError(" ".join(str(error).split())) from None


def write_document(path: Path, data: Any) -> None:
    """Write plain data in the format that the file's ending names."""
    try:
        form = format_of(path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if form == "json":
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    elif form == "yaml":
        import yaml

        text = yaml.safe_dump(data, allow_unicode=True, sort_keys=False)
    else:
        import tomli_w

        text = tomli_w.dumps(_without_none(data))
    try:
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}).") from None


def _without_none(data: Any) -> Any:
    """TOML has no null; every field that may be empty also reads the word "none"."""
    if isinstance(data, dict):
        return {key: _without_none(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_without_none(value) for value in data]
    return "none" if data is None else data
