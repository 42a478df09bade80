import functools
import os
import shutil
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from oddsmith import cli
from oddsmith.datasheets.store import Store
from tests.web.driving import Visitor
from tests.web.serving import running

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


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
    path = program("chromium")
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
def exported(browser, site):
    """A second visit to the exported site, in a subfolder of a host that has since gone."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=site.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            visitor = Visitor(browser, f"http://127.0.0.1:{host.server_port}/{site.name}/")
            visitor.page.get_by_text("Ready to use offline.").wait_for()
        finally:
            host.shutdown()
    visitor.page.context.new_cdp_session(visitor.page).send("Network.clearBrowserCache")
    visitor.page.reload()
    return visitor


@pytest.fixture(params=["served", "exported"])
def visitor(request):
    visitor = request.getfixturevalue(request.param)
    visitor.faults.clear()
    yield visitor
    assert visitor.faults == []
