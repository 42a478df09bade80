"""What a program can see of oddsmith, in the form in which `released/` holds it."""

import inspect
import json

from oddsmith import api
from oddsmith.datasheets.store import Store
from oddsmith.web import routes


def parameters(function):
    """In order, with `*` before those that need their name and `=` after those with a default."""
    names = []
    for each in inspect.signature(function).parameters.values():
        if each.kind is each.KEYWORD_ONLY and "*" not in names:
            names.append("*")
        if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            names.append(each.name if each.default is each.empty else f"{each.name}=")
    return names


def fields(kind):
    """The fields of a value, a named tuple or a dataclass."""
    holders = ("model_fields", "_fields", "__dataclass_fields__")
    return [name for holder in holders for name in getattr(kind, holder, ())]


def commands(command, path="oddsmith"):
    """Each command's line, and its flags."""
    names = (name for each in command.params for name in (*each.opts, *each.secondary_opts))
    found = {path: [name for name in names if name.startswith("-")]}
    for name, inner in getattr(command, "commands", {}).items():
        found |= commands(inner, f"{path} {name}")
    return found


def keys(answer, path=""):
    """The path of every key in an answer, such as `batches[].saves[].needs`."""
    if isinstance(answer, list):
        return {key for item in answer for key in keys(item, f"{path}[]")}
    if not isinstance(answer, dict):
        return set()
    paths = {f"{path}.{key}".lstrip("."): value for key, value in answer.items()}
    return {*paths, *(key for inner, value in paths.items() for key in keys(value, inner))}


def stocked(folder, units):
    """A store that holds just these units."""
    store = Store(folder / "odds.duckdb", fill=False)
    (folder / "units.json").write_text(json.dumps({"units": units}), encoding="utf-8")
    api.import_datasheets({"path": folder / "units.json"}, store)
    return store


def ask(question, request, store):
    """The reply of a route such as `/api/risk`, or of a function of `api` that has none."""
    if question.startswith("/api/"):
        reply = routes.answer(question.removeprefix("/api/"), json.dumps(request), store)
        return json.loads(reply[1])
    try:
        return json.loads(json.dumps(getattr(api, question)(request, store)))
    except ValueError as error:
        return {"error": str(error)}
