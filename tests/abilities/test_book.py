"""The book is well formed, and serves only the texts that it was written from."""

import pytest

from oddsmith.datasheets.abilities import book
from oddsmith.datasheets.abilities.reader import Interpreter
from oddsmith.datasheets.abilities.vocabulary import Vocabulary
from oddsmith.datasheets.abilities.wording import summary
from oddsmith.warhammer import load_ruleset

ENTRIES = [entry for codex in book.codexes() for entry in codex.entries]


def test_every_rule_reads_does_something_and_is_put_in_few_words():
    rules = [rule for entry in ENTRIES for rule in entry.ability().rules]
    assert len(rules) > 2500
    assert all(summary(rule) for rule in rules)
    assert max(len(rule.condition + rule.effect.not_modelled) for rule in rules) < 160
    assert load_ruleset("11e").sift({k for rule in rules for k in rule.effect.keywords})[1] == []


def test_one_text_has_one_meaning():
    for entry in ENTRIES:
        if entry.digest:
            assert entry.fields.get("rules") == book.by_digest()[entry.digest].fields.get("rules")


@pytest.mark.parametrize(
    ("text", "basis", "invuln"),
    [
        ("The warden's <b>lantern</b> wards on a 4+.", "book", [4]),
        ("THE WARDEN’S LANTERN WARDS ON A 4+", "book", [4]),
        ("The warden's lantern wards on a 5+.", "text", []),
    ],
)
def test_a_changed_text_never_gets_the_old_effect(text, basis, invuln, monkeypatch):
    digest = book.digest("The warden's lantern wards on a 4+.")
    entry = book.Entry("unit", "", "", digest, {"rules": [{"side": "defence", "invuln": 4}]})
    monkeypatch.setattr(book, "by_digest", lambda: {digest: entry})
    ability = Interpreter(Vocabulary({})).read("Lantern", text)
    assert (ability.basis, [rule.effect.invuln for rule in ability.rules]) == (basis, invuln)


def test_an_ability_that_is_named_for_a_core_one_is_applied():
    ability = Interpreter(Vocabulary({})).read("Feel No Pain 5+", "See the core rules.")
    assert [rule.effect.fnp for rule in ability.rules] == [5]
