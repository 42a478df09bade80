"""A `wh40kdc` unit's wargear options, and the limits that they share."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import gcd

from oddsmith.datasheets.sources.kdc.bundle import Raw
from oddsmith.names import likeness

Item = Callable[[str], str]
"""The key in the datasheet of an id's item."""


def wargear_choices(
    given: Sequence[Raw],
    budgets: Sequence[Raw],
    rows: Sequence[Raw],
    models: Sequence[Raw],
    item: Item,
) -> Raw:
    """The datasheet's `options`, `limits` and `doubts`."""
    budget_of = {item(key): budget for budget in budgets for key in budget["items"]}
    options, limits = [], [limit for budget in budgets for limit in _budgeted(budget, item)]
    additions: dict[object, str] = {}
    for number, raw in enumerate(given, 1):
        limit = raw.get("model_constraint") or {}
        model = limit.get("model_name", "")
        if model:
            model = max(models, key=lambda each: likeness(model, each["name"]))["name"]
        # A list of additions is sometimes given twice.
        offered = raw.get("replacement_choice") or [raw["replacement"]]
        gist = model, frozenset(tuple(sorted(map(item, each))) for each in offered)
        name = str(number) if raw.get("replaces") else additions.setdefault(gist, str(number))
        shared = {"model": model, "choice": name}
        cap = {"most": limit.get("max_count"), "per_models": limit.get("per_n_models")}
        if limit.get("any_number") and cap["most"]:
            shared |= {"picks": cap["most"], "repeats": True}
            cap["most"] = None
        elif any(cap.values()):
            limits.append(cap | {"choice": name, "most": cap["most"] or 1})
        for choice in offered:
            takes, own = Counter(map(item, choice)), cap
            budget = next((budget_of[key] for key in takes if key in budget_of), None)
            if budget and not any(cap.values()):
                own = {"most": budget["count"] or None, "per_models": budget["per_models"] or None}
            replaces = Counter(map(item, raw.get("replaces", ())))
            options.append(shared | own | {"takes": takes, "replaces": replaces})
    limits += [limit for row in rows for limit in _variant_limits(row, given, item)]
    options = [option | {"shorthand": _restates(option, options)} for option in options]
    again = _repeated(options)
    twice = ", ".join(dict.fromkeys(" + ".join(each["takes"]) for each in again))
    return {
        "options": [each for each in options if each not in again],
        "limits": limits,
        "doubts": [f"the data lists {twice} under two limits; the lower was used"] if again else [],
    }


def _repeated(options: Sequence[Raw]) -> list[Raw]:
    """Each "1 in so many" option that another list gives too, with an allowance no higher."""
    limited = (each for each in options if each["per_models"])
    first: dict[object, str] = {}
    again = []
    for each in sorted(limited, key=lambda each: (each["most"] or 1) / each["per_models"]):
        swap = each["model"], frozenset(each["takes"].items()), frozenset(each["replaces"])
        if first.setdefault(swap, each["choice"]) != each["choice"]:
            again.append(each)
    return again


def _variant_limits(row: Raw, given: Sequence[Raw], item: Item) -> Iterator[Raw]:
    """The most of an item that the variants of a kind of model carry, at the largest size."""
    offered = {
        key
        for raw in given
        for choice in raw.get("replacement_choice") or [raw["replacement"]]
        for key in choice
    } - set(row.get("default_weapon_ids", ()))
    most = Counter[str]()
    for variant in row.get("loadout_variants", ()):
        for key in filter(offered.__contains__, variant["weapon_ids"]):
            most[item(key)] += variant.get("max_count") or row["max"]
    for key, count in most.items():
        if count < row["max"]:
            yield {"items": [key], "model": row["name"], "most": count}


def _budgeted(budget: Raw, item: Item) -> Iterator[Raw]:
    """A budget is a ratio: "1 for every 5" may be written as 2 for 10."""
    items, per = list(dict.fromkeys(map(item, budget["items"]))), budget["per_models"]
    common = gcd(budget["count"], per) if per else 1
    yield {"items": items, "most": budget["count"] // common, "per_models": per // common or None}
    if most := budget.get("duplicate_limit"):
        yield from ({"items": [key], "most": most, "per_models": per or None} for key in items)


def _restates(option: Raw, options: Sequence[Raw]) -> bool:
    """Whether two other options add up to it, as a hull gun and sponsons are also listed as one."""
    parts = [
        each
        for each in options
        if each["model"] == option["model"] and each["takes"] < option["takes"]
    ]
    return any(
        one["choice"] != other["choice"]
        and all(one[key] + other[key] == option[key] for key in ("takes", "replaces"))
        for one in parts
        for other in parts
    )
