import os
import shutil
from types import SimpleNamespace

import pytest

from oddsmith import cli
from oddsmith.datasheets.store import Store
from tests.web.driving import PATIENCE, Visitor
from tests.web.hosting import hosting
from tests.web.serving import running

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
WATCH_STATUS = """window.statuses = [];
addEventListener("DOMContentLoaded", () => {
    const line = document.getElementById("status");
    const note = () => statuses.push([line.textContent, line.lastChild?.value ?? 0]);
    new MutationObserver(note).observe(line, { subtree: true, childList: true, attributes: true });
});"""


def program(name):
    """Where a program is. Without it a test is skipped, or under CI fails."""
    if path := shutil.which(name):
        return path
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH")


@pytest.fixture(scope="session")
def catalogue(tmp_path_factory):
    store = Store(tmp_path_factory.mktemp("store") / "datasheets.duckdb")
    store.entries()
    return store


@pytest.fixture(scope="package")
def port(catalogue):
    with running(catalogue.path) as (_, number):
        yield number


@pytest.fixture(scope="package")
def browser():
    # The shell has no toolbar or history to keep up, which costs much of a whole browser's time.
    path = shutil.which("chromium-headless-shell") or program("chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture(scope="session")
def site(catalogue, tmp_path_factory):
    program("npm")
    folder = tmp_path_factory.mktemp("host") / "odds"
    assert cli.run(["app", "--export", str(folder), "--db", str(catalogue.path)]) == 0
    return folder


@pytest.fixture(scope="package")
def served(browser, port):
    return Visitor(browser, f"http://127.0.0.1:{port}/")


@pytest.fixture(scope="package")
def first_visit(browser, site):
    """A visitor to the exported site, the files fetched, and all that the status line said."""
    with hosting(site, cut="packs/warhammer") as (url, asked):
        visitor = Visitor(browser, url, "#/risk", WATCH_STATUS)
        visitor.page.locator(".verdict").wait_for(timeout=4 * PATIENCE)
        visitor.open("underworlds")
        visitor.open("dice")
        visitor.page.get_by_role("button", name="Keep the rest too").wait_for()
        for_dice_games = list(asked)
        visitor.open("40k")
        visitor.page.get_by_text("Ready to use offline.").wait_for()
    statuses = visitor.page.evaluate("statuses")
    return SimpleNamespace(
        visitor=visitor, for_dice_games=for_dice_games, for_all=asked, statuses=statuses
    )


@pytest.fixture(scope="package")
def exported(first_visit):
    """A second visit to the exported site, whose host has since gone."""
    visitor = first_visit.visitor
    visitor.page.context.new_cdp_session(visitor.page).send("Network.clearBrowserCache")
    visitor.page.reload()
    visitor.page.locator(".verdict").wait_for(timeout=4 * PATIENCE)
    return visitor


@pytest.fixture(params=["served", "exported"])
def visitor(request):
    visitor = request.getfixturevalue(request.param)
    visitor.faults.clear()
    yield visitor
    assert visitor.faults == []
