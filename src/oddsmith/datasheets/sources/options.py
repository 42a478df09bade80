"""Wargear options, read from the sentences in which they are printed."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Any

from oddsmith.datasheets.markup import BULLET, plain
from oddsmith.datasheets.sources.drafts import Draft
from oddsmith.datasheets.sources.prose import NUMBER, number, wargear_in
from oddsmith.names import mentions, same_name, stems

Fields = dict[str, Any]

_SIZE = re.compile(
    r"(?i)(?:for every (?P<every>\d+) [\w' -]+? in (?:this|the) unit"
    r"|if this unit contains (?:only )?(?P<size>\d+)(?: or (?P<side>more|fewer))? models)[,:] ?"
)
_ANOTHER = re.compile(r"\n\s*(?=If this unit contains)")
_REWORDINGS = tuple(
    (re.compile(f"(?i){pattern}"), instead)
    for pattern, instead in (
        (r"\b(?:additional|other) | \([^)]*\)", ""),
        (r"^[il]f (?:this unit's )?(.+?) is ((?:not )?equipped with .+?), it can", r"\1 \2 can"),
        (r"^if (.+?) is ((?:not )?equipped with .+?), its (.+?) can be", r"\1 \2 can have its \3"),
        (r"^(?:it|this unit) can (?:have|be equipped with) ", "1 model can be equipped with "),
        (r"^(?:each|any number) of this model's ", "this model's each "),
        (r"^(?:1|one) of this model's ", "this model's 1 "),
        (r"have each (.+?) it is equipped with", r"have its each \1"),
        (r"one of their ", "their 1 "),
        (r"\b(replaced|equipped) (?=one of|\d)", r"\1 with "),
        (r"^for each (.+?) (this model) is equipped with, it can", r"\2 equipped with \1 can"),
        (r"^up (?=\d)", "up to "),
    )
)  # fmt: skip
"""Rarer wordings, each with the common one that means the same."""
_SWAP = re.compile(
    rf"(?i)(?:up to |the |any number of |all |each |this )?(?:of the )?{NUMBER}?(?P<who>[\w' -]+?)"
    r"(?: in this unit)?(?: (?:that is )?(?P<not>not )?equipped with (?P<has>.+?))?"
    r"(?:'s? (?P<old>.+?) can (?:each )?be replaced with"
    r"| can (?:each )?(?:have (?:their|its) (?P<old2>.+?) (?:can be )?replaced with"
    r"|replace (?:their |its )?(?P<old3>.+?) with|be equipped with))"
    r":? ?(?P<new>.*)"
)
_FOOTNOTE = re.compile(r"\s\*{1,3} ?(?=[A-Z])|\s\s(?=(?:You|Th\w+|A|To|No|Maximum|Designer)\b)")
_UP_TO = re.compile(rf"(?i)up to {NUMBER}(?P<rest>.*)")
_CAP = re.compile(
    r"(?i)same (?:weapon|option)[^.]*? more than (?P<times>once|twice)(?P<grows>[^.]*unless)?"
    r"|duplicates are not allowed|maximum of 1 per (?P<per>\d+)"
)
_NUMBERED = re.compile(r" \(\d+\)$")
_ONE_EACH = re.compile(r"(?i)cannot have duplicates of these|maximum 1 per model")
_NOT_BOTH = re.compile(r"(?i)(?:more than (?:one|1)|with both) (.+?)(?= or more than|[.,)*]|$)")
_RESTRICTION = re.compile(r"(?i)[^.*(\n]*\b(?:cannot(?! be replaced)|can only|maximum)\b[^.*)\n]*")
_FIXED = re.compile(r"(?i)(?:this|that|these) model(?:'s|s') ([^.()]+?) cannot be replaced")
_NO_DUPLICATES = re.compile(r"(?i)cannot take duplicates")


def add_options(draft: Draft, text: str) -> bool:
    """List the options that a sentence gives, and say whether all of it was understood."""
    return all([_add_sentence(draft, each) for each in _ANOTHER.split(text.strip())])  # noqa: C419


def _add_sentence(draft: Draft, text: str) -> bool:
    body = _FOOTNOTE.split(text.strip(), maxsplit=1)[0]
    first, *rest = plain(body).removeprefix(BULLET)[:5000].split("\n")
    bullets = [line.removeprefix(BULLET) for line in rest if line.startswith(BULLET)]
    per, sizes = None, {}
    if size := _SIZE.match(first):
        per, first = size["every"], first[size.end() :]
        bounds = {"min_models": "fewer", "max_models": "more"}
        sizes = {key: size["size"] for key, side in bounds.items() if size["side"] != side}
    sentences = [(first, bullets)] if first else [(bullet, []) for bullet in bullets]
    if either := re.fullmatch(r"(.+?) (can .+?),? or (can .+)", first):
        sentences = [(f"{either[1]} {either[2]}", []), (f"{either[1]} {either[3]}", bullets)]
    found: list[Fields] = []
    for sentence, choices in sentences:
        name = str(len(draft.options) + 1 + (0 if either else len(found)))
        own = sizes | {"choice": name}
        found += [each and each | own for each in _options(draft, sentence, choices, per)]
    draft.limits += [
        {key: option[key] for key in ("choice", "most", "per_models")}
        for option in found
        if "most" in option
    ]
    draft.options += [_capped(option, plain(text)) for option in found if option]
    _add_restrictions(draft, plain(text)[:5000], bullets)
    unread = any(" can " in line for line in rest if not line.startswith(BULLET))
    return bool(found) and all(found) and not unread


def _add_restrictions(draft: Draft, text: str, bullets: list[str]) -> None:
    """Read what the footnotes bar one model from carrying. The rest are left as doubts."""
    for words in _RESTRICTION.findall(text):
        barred = _NOT_BOTH.findall(words)
        if _ONE_EACH.search(words):
            barred = [bullet for bullet in bullets if bullet.endswith("*")]
        groups = [_items(draft, each) for each in barred]
        draft.limits += [{"items": list(group), "each_model": True} for group in groups if group]
        if not ((groups and all(groups)) or _CAP.search(words) or _NO_DUPLICATES.search(words)):
            draft.doubts.append(f"this restriction is not applied: {words.strip()!r}")


def _capped(option: Fields, text: str) -> Fields:
    """A footnote may limit how many models take the same one of a list."""
    if not (cap := _CAP.search(text)):
        return option
    most = 2 if cap["times"] == "twice" else 1
    per = cap["per"] or (option.get("per_models") if cap["grows"] else None)
    if option.get("most", most + 1) <= most and (cap["per"] or not option.get("per_models")):
        return option
    return option | {"most": min(most, option.get("most", most)), "per_models": per}


def _options(draft: Draft, sentence: str, choices: list[str], per: str | None) -> Iterator[Fields]:
    """The fields of each `Option`, and an empty one for whatever is not understood."""
    fixed = _FIXED.search(sentence[:500])
    sentence = re.split(r"\. (?=[A-Z])", sentence[:500])[0]
    for pattern, instead in _REWORDINGS:
        sentence = pattern.sub(instead, sentence)
    match = _SWAP.fullmatch(sentence)
    model = _model(draft, match["who"]) if match else None
    if match is None or model is None:
        yield {}
        return
    # Models of one name that start with different wargear are numbered kinds.
    kinds = [
        kind
        for kind in draft.models
        if not model or _NUMBERED.sub("", kind) == _NUMBERED.sub("", model)
    ]
    carried: Counter[str] = Counter()
    for kind in kinds:
        carried |= Counter(draft.models[kind]["wargear"])
    has = _items(draft, re.sub(r"^either | or ", ";", match["has"] or ""))
    if has is None or (match["not"] and has & carried):
        yield {}
        return
    kept = Counter[str]() if match["not"] else has - carried
    held = (has & carried) | ((fixed and _items(draft, fixed[1])) or Counter[str]()) & carried
    shared: Fields = {"together": True} if sentence.lower().startswith("all ") else {}
    if match["number"] or per:
        shared |= {"most": number(match["number"]), "per_models": per}
    old = match["old"] or match["old2"] or match["old3"] or ""
    swaps = list(_given_up(draft, old, carried))
    mounts = max(copies for _, copies in swaps)
    picks, offers = _picks(match["new"]), list(_taken(draft, match["new"], choices))
    if picks * mounts > 1:
        shared["picks"] = picks * mounts
    for given_up, copies in swaps:
        for taken, times, repeats in offers:
            if given_up is None or not taken:
                yield {}
                continue
            if match["not"]:
                pairs = (sorted({key, new}) for key in has for new in taken - carried)
                draft.limits += [{"items": pair, "each_model": True} for pair in pairs]
            takes = Counter({key: n * copies * times for key, n in taken.items()})
            option = shared | {
                "replaces": dict(given_up + kept),
                "takes": dict(takes + kept),
                "keeps": [] if " or " in (match["has"] or "") else [*held - given_up],
                "repeats": repeats or mounts > 1,
                "shorthand": copies * times > 1,
            }
            needed = given_up | (has & carried)
            able = [k for k in kinds if model and needed <= Counter(draft.models[k]["wargear"])]
            for kind in (able[:1] if "most" in shared else able) or [model]:
                yield {"model": kind} | option


def _model(draft: Draft, who: str) -> str | None:
    """The kind of model that some words name, or "" for any."""
    who = re.sub(r"(?i) ?\bmodels?$", "", who)
    if not who:
        return ""
    words = stems(who)
    ending = [kind for kind in draft.models if stems(kind)[-len(words) :] == words]
    holding = [kind for kind in draft.models if mentions(kind, who) or mentions(who, kind)]
    return same_name(who, draft.models) or next(
        (kinds[0] for kinds in (ending, holding) if len(kinds) == 1), None
    )


def _items(draft: Draft, text: str) -> Counter[str] | None:
    found, unknown = wargear_in(re.sub(r"(?i) ?\(.*\)|additional ", "", text), list(draft.wargear))
    return None if unknown else found


def _given_up(
    draft: Draft, text: str, carried: Counter[str]
) -> Iterator[tuple[Counter[str] | None, int]]:
    """Each thing that may be replaced, and how many times over that is."""
    if text == "ranged weapon":
        text = " or ".join(
            k for k in carried if any(not p.melee for p in draft.wargear[k].profiles)
        )
    for each in re.split(r" or (?:its )?", text):
        items = _items(draft, each.removeprefix("each "))
        most = max((carried[key] for key in items or ()), default=1)
        for copies in range(1, max(most, 1) + 1) if each.startswith("each ") else (1,):
            yield items and Counter({key: n * copies for key, n in items.items()}), copies


def _picks(text: str) -> int:
    up_to = _UP_TO.match(text)
    return min(number(up_to["number"]), 10) if up_to else 1


def _taken(
    draft: Draft, text: str, choices: list[str]
) -> Iterator[tuple[Counter[str] | None, int, bool]]:
    """Each thing that may be taken, how many times over, and whether it may be taken again.

    "Up to 2" gives one and two, unless duplicates are barred.
    """
    most = _picks(text) if not choices or "can take duplicates" in text else 1
    again = _picks(text) > 1 and not _NO_DUPLICATES.search(text)
    if up_to := _UP_TO.match(text):
        text = up_to["rest"]
    elif "different weapons" in text:
        yield None, 1, False  # Each is offered alone, as the pairs that are allowed are not read.
    if not choices and ":" in text:
        choices = re.split(r"(?<! and) (?=\d+ )", text.partition(":")[2].strip())
    for choice in choices or [text]:
        items = _items(draft, re.split(r"\. (?=[A-Z])", choice)[0])
        once = choice.endswith("*") or _NO_DUPLICATES.search(choice)
        for times in range(1, (1 if once else most) + 1):
            yield items, times, again and not once
