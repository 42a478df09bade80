"""The page's update button. Every download is from a server that the test starts on loopback."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import httpx
import pytest

from oddsmith.datasheets.store import Store
from oddsmith.web import network, server
from tests.importing.test_update import folder  # noqa: F401

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("folder")]


@pytest.fixture
def store(tmp_path):
    return Store(tmp_path / "store.duckdb", fill=False)


def send(store, private, *methods, **options):
    """The replies to requests that are all sent at once."""
    app = server.create_app(store.path, {"127.0.0.1"}, 1, private)

    async def run():
        transport = httpx.ASGITransport(app)
        async with httpx.AsyncClient(transport=transport, base_url="http://127.0.0.1") as client:
            asked = (client.request(method, "/api/page/update", **options) for method in methods)
            return await asyncio.gather(*asked)

    with ThreadPoolExecutor(1) as thread:  # a browser test leaves a loop running in this one
        return thread.submit(asyncio.run, run()).result()


def test_nothing_is_downloaded_until_it_is_asked_for(store):
    assert send(store, True, "GET")[0].json() == {"offered": True}
    assert not store.entries()
    first, second = send(store, True, "POST", "POST")
    assert (first.json()["added"], second.status_code) == (4, 409)
    assert "Fen Waders" in {entry.name for entry in store.entries()}


@pytest.mark.parametrize(
    ("private", "headers", "status"),
    [
        (False, {}, 403),
        (True, {"Origin": "http://other.example"}, 403),
        (True, {"Host": "other.example"}, 400),
    ],
)
def test_only_this_computers_own_page_may_update(store, private, headers, status):
    assert send(store, private, "GET")[0].json() == {"offered": private}
    assert send(store, private, "POST", headers=headers)[0].status_code == status
    assert not store.entries()


def test_a_failed_update_says_why(store, folder):  # noqa: F811
    (folder / "tau.json").write_text("<html>")
    [reply] = send(store, True, "POST")
    assert reply.status_code == 422
    assert "Nothing was imported" in reply.json()["problem"]
    assert not store.entries()


@pytest.mark.parametrize(
    ("addresses", "private"),
    [(["127.0.0.1", "::1"], True), (["127.0.0.1", "192.168.1.20"], False), (["0.0.0.0"], False)],
)
def test_an_app_is_private_only_on_loopback(addresses, private):
    sockets = [SimpleNamespace(getsockname=lambda each=each: (each, 8040)) for each in addresses]
    assert network.is_private(sockets) is private
