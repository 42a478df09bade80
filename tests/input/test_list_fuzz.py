"""A damaged army list is read or refused, and nothing else."""

import json
from random import Random

import pytest

from oddsmith import api
from oddsmith.errors import InputError
from tests.lists import lists

CATALOGUE = lists.catalogue()
PIECES = (
    *("0x ", "999x ", "99999999999999999999", "-1", "1,000", " with ", " and ", "Leading ", "[1]"),
    *("Attached to ", "Enhancement: ", " (90 pts)", " points)", "Pike Squad", "Char1: ", "\n  "),
    *"•◦+#:,()[]\n\t\u00a0²٣İ",
)
ODD_VALUES = (None, True, 0, -1, 2.5, 10**30, "", "x", "1e999", "nan", [], [1], [[]], {}, [{}])


def damaged_text(rng, text):
    for _ in range(rng.randint(1, 6)):
        start = rng.randrange(len(text))
        other = rng.randrange(len(text))
        put = rng.choice([rng.choice(PIECES), "", text[other : other + rng.randint(1, 60)]])
        text = text[:start] + put + text[start + rng.choice([0, 0, 1, 5, 40]) :]
    return text


def places(node):
    for key, child in node.items() if isinstance(node, dict) else enumerate(node):
        yield node, key
        if isinstance(child, dict | list):
            yield from places(child)


def damaged_json(rng, text):
    tree = json.loads(text)
    for node, key in rng.sample(list(places(tree)), 2):
        node[key] = rng.choice(ODD_VALUES)
    return json.dumps(tree)


def text_of(content):
    return content.decode() if isinstance(content, bytes) else content


SOURCES = {name: (damaged_text, text) for name, text in lists.TEXTS.items()} | {
    "json": (damaged_json, text_of(lists.as_json(lists.roster()))),
    "ros": (damaged_text, text_of(lists.as_ros(lists.roster()))),
}


@pytest.mark.parametrize("name", SOURCES)
@pytest.mark.parametrize("count", [40, pytest.param(400, marks=pytest.mark.slow)])
def test_only_an_input_error_escapes_a_list(name, count):
    (damage, text), read = SOURCES[name], 0
    for seed in range(count):
        try:
            answer = api.army({"text": damage(Random(seed), text)}, CATALOGUE)
        except InputError:
            continue
        read += 1
        json.dumps(answer, allow_nan=False)
        assert all(unit["models"] is None or unit["models"] >= 0 for unit in answer["units"])
    assert read >= count / 20
