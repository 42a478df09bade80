"""What only the exported site does."""

import json
import re

import pytest

from oddsmith import api
from oddsmith.datasheets.records import OUTDATED
from oddsmith.errors import InputError
from oddsmith.web.browser import without_commands
from tests.web.driving import shows
from tests.web.hosting import TYPES, hosting


@pytest.mark.parametrize(
    ("said", "left"),
    [
        (OUTDATED, "this datasheet is from an older codex"),
        ("Pike is not fired (`oddsmith data fetch bsdata-11e` may add it)", "Pike is not fired"),
        ("No such unit. Try 'oddsmith data list'. Or spell it.", "No such unit. Or spell it."),
        ("The nearest is 'Boyz'; `oddsmith army` shows them, all.", "The nearest is 'Boyz'."),
        ("Merge some groups, or try `attack --order`.", "Merge some groups."),
        ("Unread. Correct it, or run `oddsmith data update` if newer.", "Unread. Correct it."),
        ("None. Run `oddsmith data fetch bsdata-10e`, and leave out --source.", "None."),
        ("The 'oddsmith' gang; 3.5 inches (or so).", "The 'oddsmith' gang; 3.5 inches (or so)."),
    ],
)
def test_advice_to_run_a_command_is_left_out(said, left):
    assert without_commands({"notes": [said, "", 0]}) == {"notes": [left, "", 0]}


@pytest.mark.slow
def test_a_visitor_is_told_to_run_nothing(exported, catalogue):
    request = {"name": "zzzzqqqq"}
    with pytest.raises(InputError, match="oddsmith data"):
        api.datasheet(request, catalogue)
    ask = "async (r) => (await import('./engine.js')).ask('datasheet', r).catch((e) => e.message)"
    said = exported.page.evaluate(ask, request)
    assert "zzzzqqqq" in said
    assert "oddsmith" not in said


def packs_in(names):
    return {name.split("/")[1].split(".")[0] for name in names if name.startswith("packs/")}


@pytest.mark.slow
def test_a_page_fetches_only_what_it_needs(first_visit, site):
    assert packs_in(first_visit.for_dice_games) == {"wasm", "stdlib", "core"}
    listed = json.loads((site / "oddsmith-site.json").read_text())["packs"]
    assert sum(listed[name]["size"] for name in ("wasm", "stdlib", "core")) < 10_000_000
    assert packs_in(first_visit.for_all) == set(listed)
    assert sum("packs/wasm" in name for name in first_visit.for_all) == 1


@pytest.mark.slow
def test_a_download_shows_its_progress_and_survives_a_break(first_visit):
    said = "\n".join(text for text, _ in first_visit.statuses)
    assert re.search(r"Downloading the engine \(\d\.\d MB\).*Starting the engine", said, re.S)
    assert re.search("Downloading the 40k rules.*No connection", said, re.S)
    assert any(0 < share < 1 for _, share in first_visit.statuses)
    assert sum("packs/warhammer" in name for name in first_visit.for_all) == 2


@pytest.mark.slow
def test_a_host_that_gives_scripts_as_plain_text_is_named(browser, site):
    with hosting(site, TYPES | {".js": "text/plain"}) as (url, _), browser.new_page() as page:
        page.goto(url)
        shows(page.locator("main"), "must serve .js files as text/javascript")
