"""Files pasted from a page or typed by hand: each is read rightly, or its faulty line is quoted."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oddsmith import files, reading
from oddsmith.errors import InputError

FORMS = {
    "toml": 'skill = "3+"\nap = -2',
    "yaml": 'skill: "3+"\nap: -2',
    "json": '{"skill": "3+", "ap": -2}',
}


@pytest.mark.parametrize("form", FORMS)
def test_a_code_fence_and_no_break_spaces(form):
    pasted = f"```{form}\n{FORMS[form]}\n```\n".replace(" ", "\u00a0")
    assert files.parse(pasted, form) == {"skill": "3+", "ap": -2}


def test_curly_quotes_are_straightened_only_in_a_file_that_fails():
    assert files.parse("skill = “3+”\nap = –2", "toml") == {"skill": "3+", "ap": -2}
    assert files.parse('name = "the “Axe”"', "toml") == {"name": "the “Axe”"}


@pytest.mark.parametrize(
    ("form", "text", "line", "fix"),
    [
        ("toml", "a = 1\nskill = 3+\n", "line 2, 'skill = 3+'", "in quotes"),
        ("toml", "damage = D6\n", "line 1, 'damage = D6'", "in quotes"),
        ("toml", "```\ndamage = D6\n```", "line 2, 'damage = D6'", "in quotes"),
        ("toml", 'name = "the “Axe”"\ndamage = D6\n', "line 2", "in quotes"),
        ("toml", "cover = True\n", "line 1", "lower case"),
        ("toml", "ap: 2\n", "line 1", "Put ="),
        ("toml", 'ruleset = "C:\\Users\\club.toml"\n', "line 1", "path with /"),
        ("yaml", "a: 1\nap:-2\nb: 2\n", "line 2, 'ap:-2'", "space after the colon"),
        ("yaml", "a:\n\tb: 2\n", "line 2, 'b: 2'", "not tabs"),
        ("json", '{"a": 1,\n}', "line ", "no comma"),
        ("json", "// mine\n{}", "line 1, '// mine'", "no comments"),
    ],
)
def test_a_syntax_error_quotes_its_line_with_the_fix(form, text, line, fix):
    with pytest.raises(InputError) as caught:
        files.parse(text, form)
    assert line in str(caught.value)
    assert fix in str(caught.value)


def test_yaml_has_no_octal_no_base_sixty_and_no_dates():
    read = files.parse("[010, 1:30, 2026-01-02, 10, -2, 3.0, yes, off, null]", "yaml")
    assert read == ["010", "1:30", "2026-01-02", 10, -2, 3.0, True, False, None]
    assert reading.whole(read[0], 0, 99) == 10


def test_yaml_merges_still_work():
    assert files.parse("[&a {x: 1}, {<<: *a, y: 2}]", "yaml") == [{"x": 1}, {"x": 1, "y": 2}]


@pytest.mark.parametrize("text", ["1,000", "1.000", "1 000"])
def test_a_separator_of_thousands_is_named(text):
    with pytest.raises(InputError, match="as in 1000"):
        reading.whole(text, 0, 5000)


PIECES = st.sampled_from(
    [
        *(f"!!{tag} " for tag in ("int", "bool", "float", "timestamp", "set", "omap", "binary")),
        *("a", "1", "0x", "-", ": ", " = ", "\n", "  ", ",", "[", "]", "{", "}", "=", "<<", "&a "),
        *("*a", '"', '""', "“", "```", '"\\UFFFFFFFF"', "\x01", "\u2028", "? ", ".", "#"),
    ]
)


@settings(max_examples=300)
@given(st.lists(PIECES, max_size=8).map("".join), st.sampled_from(list(FORMS)))
def test_any_text_is_read_or_refused_in_one_line(text, form):
    try:
        files.parse(text, form)
    except InputError as error:
        message = str(error)
    else:
        message = ""
    assert "\n" not in message


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
@pytest.mark.parametrize("name", ["Kâhl", "T’au", "Ûthar the Destined", "Boyz – mob ×2"])
def test_text_is_read_in_any_usual_encoding(name, encoding):
    for text in (f'{{"name": "{name}"}}', f"unit,model,toughness\n{name},Boy,5\n"):
        assert files.decode(text.replace("\n", "\r\n").encode(encoding)) == text
