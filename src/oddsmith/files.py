"""Users' TOML, YAML, JSON and CSV files, in whatever encoding their editor chose."""

import csv
import io
import json
import os
import re
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from charset_normalizer import from_bytes

from oddsmith.errors import EMPTY, InputError, LimitError, blaming, shown

MAX_BYTES = 2_000_000
MAX_YAML_NODES = 100_000
MAX_DEPTH = 100
FORMATS = {".toml": "toml", ".json": "json", ".yaml": "yaml", ".yml": "yaml"}
FENCE = re.compile(r"(?m)^ {0,3}(?:```|~~~) ?\w*+ *$")
"""A line that opens or closes a Markdown block of code."""

# With ascii among them, the library settles on clean UTF-8 without weighing the others.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "cp1252"]
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_PASTED = str.maketrans("\u00a0\u2007\u202f“”„–−", '   """--')
# For each format, a line's usual fault and its fix. The first that matches is given.
_FIXES = {
    "toml": {
        r'=\s*"[^"]*\\': "Write a path with / in place of each \\.",
        r"=\s*(True|False|TRUE|FALSE)\b": "Write true or false in lower case.",
        r"^\s*[\w-]+\s*:": "Put = between a field and its value.",
        r"""=[\s\[]*+(?!(true|false|-?\d+)\s*(#|$))[^"'{]""": (
            'Put anything but a plain number in quotes, as in "3+" or "D6".'
        ),
    },
    "yaml": {
        r"^ *\t": "Indent with spaces, not tabs.",
        r"^[\s-]*\w+:\S": "Put a space after the colon.",
    },
    "json": {
        r"^\s*(//|#|/\*)": "JSON has no comments. Remove it.",
        r"^\s*[\]}],?\s*$|,\s*[\]}]": "The last item of a list or table takes no comma.",
    },
}
# YAML 1.1 would read 010 as 8, 1:30 as 90 and 2024-01-01 as a date. All but these forms are text.
_YAML_FORMS = {
    "int": r"[+-]?(0|[1-9][0-9]*)",
    "float": r"[+-]?([0-9]+\.[0-9]*|\.[0-9]+)(e[+-][0-9]+)?",
    "bool": "true|false|yes|no|on|off",
    "null": "null|~",
    "merge": "<<",
}


class _SyntaxError(Exception):
    """What a parser found wrong, and on which line, from 1. The line is 0 if it does not say."""

    def __init__(self, reason: str, line: int = 0) -> None:
        self.reason, self.line = reason, line


def decode(raw: bytes) -> str:
    """Text from UTF-8, UTF-16 or Windows-1252 bytes, with `\\n` ending each line."""
    match = from_bytes(raw, cp_isolation=_ENCODINGS).best()
    if match is None or "\0" in str(match):
        raise InputError("this is not a text file. Save it as UTF-8.")
    return str(match).replace("\r\n", "\n").replace("\r", "\n")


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
    with blaming(path):
        form, text = format_of(path), decode(raw)
        if not text.strip():
            raise InputError("the file is empty.")
        return parse(text, form)


def format_of(path: Path) -> str:
    """The format that a file's ending names. Notepad's extra `.txt` is passed over."""
    suffix = Path(path.name.lower().removesuffix(".txt")).suffix
    if suffix not in FORMATS:
        raise InputError("the file's name must end in .toml, .yaml or .json.")
    return FORMATS[suffix]


def parse(text: str, form: str) -> Any:
    """Plain data from text in the format `toml`, `yaml` or `json`.

    Text that fails is tried again without what pasting adds: a code fence, curly quotes,
    long dashes and no-break spaces.
    """
    try:
        return _parse(text, form)
    except _SyntaxError as error:
        fault = error
    mended = FENCE.sub("", text).translate(_PASTED)
    if mended != text:
        try:
            return _parse(mended, form)
        except _SyntaxError as error:
            if error.line >= fault.line:
                fault, text = error, mended
    raise InputError(f"this is not valid {form.upper()}: {_explain(fault, text, form)}")


def _parse(text: str, form: str) -> Any:
    try:
        return {"toml": _parse_toml, "json": _parse_json, "yaml": _parse_yaml}[form](text)
    except RecursionError:
        raise LimitError("the brackets are nested too deeply.") from None
    except InputError:
        raise
    except (ValueError, OverflowError) as error:  # a number or an escape that Python cannot hold
        raise _SyntaxError(str(error).partition(";")[0]) from None


def _explain(fault: _SyntaxError, text: str, form: str) -> str:
    reason = f"{fault.reason[:1].upper()}{fault.reason[1:200]}."
    if not fault.line:
        return reason
    line = "".join(text.split("\n", fault.line)[fault.line - 1 : fault.line])
    fixes = (fix for sign, fix in _FIXES[form].items() if re.search(sign, line[:200]))
    return f"line {fault.line}, {shown(line.strip())}. {reason} {next(fixes, '')}".rstrip()


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_no_repeats)
    except json.JSONDecodeError as error:
        if not text[error.pos :].strip():
            raise _SyntaxError("it ends too soon" if text.strip() else "it is empty") from None
        reason = f"{error.msg.removesuffix(' at')} at column {error.colno}"
        raise _SyntaxError(reason, error.lineno) from None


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
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        if place := re.search(r" \(at line (\d+), (column \d+)\)$", str(error)):
            reason = f"{str(error)[: place.start()]} at {place[2]}"
            raise _SyntaxError(reason, int(place[1])) from None
        raise _SyntaxError(str(error)) from None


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

    class Loader(yaml.SafeLoader):
        yaml_constructors = yaml.SafeLoader.yaml_constructors | {"!empty": lambda *_: EMPTY}

    _check_yaml_size(text)
    try:
        loader = Loader(text)
        root = loader.get_single_node()
        # Aliases are counted as if written out, before anything is built from them.
        pending, seen = [root], 0
        while pending:
            node, seen = pending.pop(), seen + 1
            if seen + len(pending) > MAX_YAML_NODES:
                raise LimitError(f"the YAML expands to more than {MAX_YAML_NODES:,} values.")
            if isinstance(node, yaml.MappingNode):
                _no_repeats([(k.value, v) for k, v in node.value if isinstance(k.value, str)])
                pending += [part for pair in node.value for part in pair]
            elif isinstance(node, yaml.SequenceNode):
                pending += node.value
            elif isinstance(node, yaml.ScalarNode):
                form = _YAML_FORMS.get(node.tag.rpartition(":")[2])
                if node.tag.endswith(":null") and not node.value:
                    node.tag = node.tag if node is root else "!empty"
                elif not (form and re.fullmatch(form, node.value.lower())):
                    node.tag = loader.DEFAULT_SCALAR_TAG
        return root and loader.construct_document(root)
    except yaml.MarkedYAMLError as error:
        # A key without its colon shows only on the line after it.
        unfinished = error.context == "while scanning a simple key"
        mark = error.context_mark if unfinished else error.problem_mark
        raise _SyntaxError(str(error.problem), mark.line + 1 if mark else 0) from None
    except yaml.YAMLError as error:
        raise _SyntaxError(str(error).partition("\n")[0]) from None


def write_document(path: Path, data: Any) -> None:
    """Write plain data in the format that the file's ending names."""
    with blaming(path):
        form = format_of(path)
    if form == "json":
        text = json.dumps(data, indent=2, ensure_ascii=False) + "\n"
    elif form == "yaml":
        import yaml

        text = yaml.safe_dump(data, allow_unicode=True, sort_keys=False)
    else:
        import tomli_w

        text = tomli_w.dumps(_without_none(data), multiline_strings=True)
    with writing(path) as draft:
        draft.write_text(text, encoding="utf-8")


@contextmanager
def writing(path: Path) -> Iterator[Path]:
    """A draft to write, which takes the place of `path` only when it is whole and on the disk.

    Every file that a user names is written through this. A link still leads to the file, and the
    file keeps its permissions.
    """
    try:
        if path.exists() and not (path.is_file() or path.is_dir()):
            yield path  # a pipe or a device holds nothing to lose, and must not be replaced
            return
        real = Path(os.path.realpath(path))
        if existed := real.exists():
            real.open("ab").close()  # refuses a folder, or a file that is read-only
        draft = real.with_name(f".oddsmith-{os.urandom(6).hex()}.new")
        draft.touch(real.stat().st_mode & 0o777 | 0o200 if existed else 0o666, exist_ok=False)
        try:
            yield draft
            with draft.open("ab") as file:
                os.fsync(file.fileno())
            if existed:
                with suppress(OSError):  # some disks have no permissions
                    draft.chmod(real.stat().st_mode)
            draft.replace(real)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise unwritten(path, error.strerror or str(error)) from None


def unwritten(path: Path, reason: str) -> InputError:
    """The error of a write that failed."""
    return InputError(f"{path}: cannot be written ({reason}).")


def _without_none(data: Any) -> Any:
    """TOML has no null; every field that may be empty also reads the word "none"."""
    if isinstance(data, dict):
        return {key: _without_none(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_without_none(value) for value in data]
    return "none" if data is None else data


def csv_text(rows: Iterable[Iterable[object]], delimiter: str = ",") -> str:
    """A table in which text that a spreadsheet would run as a formula gains an apostrophe.

    >>> csv_text([["=1+1", -1, "Boyz"]])
    "'=1+1,-1,Boyz\\r\\n"
    """
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )
    return text.getvalue()


def put_text(cell: Any, text: str) -> None:
    """Fill a workbook's cell with text that is never run as a formula."""
    cell.value, cell.data_type = text, "s"


def unguarded(cell: str) -> str:
    """A cell without the apostrophe that `csv_text` gave it."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
