"""Every download here is from a server that the test starts on loopback."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from oddsmith import api, cli
from oddsmith.datasheets.sources import fetch
from oddsmith.errors import InputError
from tests.importing.invented import bsdata, tarred, wahapedia

ARCHIVE = tarred(bsdata("10e"))
FILES = {"bsdata-10e": ARCHIVE, "page": b"<html>Busy</html>"}
FILES |= {f"wahapedia-10e/{name}": raw for name, raw in wahapedia().items()}
FILES |= {"blocked/Datasheets.csv": FILES["page"]}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, stop = self.path[1:], self.server.stop
        if path in FILES:
            self.answer(200, FILES[path], {"Content-Length": len(FILES[path])})
        elif path == "cut":
            self.answer(200, ARCHIVE[:500], {"Content-Length": len(ARCHIVE)})
        elif path == "cut-unannounced":
            self.answer(200, ARCHIVE[:500])
        elif path == "cut-chunked":
            self.answer(200, b"ff\r\nabc", {"Transfer-Encoding": "chunked"})
        elif path == "huge":
            self.answer(200, b"", {"Content-Length": 10**12})
        elif path in ("moved", "loop"):
            self.answer(302, b"", {"Location": "/bsdata-10e" if path == "moved" else "/loop"})
        elif path == "to-ftp":
            self.answer(302, b"", {"Location": f"ftp://127.0.0.1:{self.server.server_port}/"})
        elif path == "silent":
            stop.wait(10)
        elif path == "stalled":
            self.answer(200, b"abc", {"Content-Length": 9})
            stop.wait(10)
        elif path == "drip":
            self.answer(200, b"")
            with suppress(OSError):
                while not stop.wait(0.01):
                    self.wfile.write(b"x")
        else:
            self.answer(503 if path == "busy" else 404, b"")

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


@pytest.fixture(autouse=True)
def address(monkeypatch):
    """The server's address. It also stands in for every source's own."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.stop = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        for name, remote in fetch.SOURCES.items():
            monkeypatch.setitem(fetch.SOURCES, name, remote._replace(url=f"{url}/{name}"))
        yield url
        server.stop.set()
        server.shutdown()


@pytest.mark.parametrize(
    ("source", "origin"), [("10e", "bsdata"), ("BSData 10e", "bsdata"), ("wahapedia", "wahapedia")]
)
def test_a_source_is_one_request_away(source, origin, store):
    steps = []
    answer = api.fetch_datasheets({"source": source}, store, progress=lambda *s: steps.append(s))
    assert answer["added"] == 2
    assert ("means 10th edition" in str(answer["notes"])) == (source == "wahapedia")
    assert {(entry.source, entry.edition) for entry in store.entries()} == {(origin, "10e")}
    assert steps[-1][0] == steps[-1][1]
    assert api.fetch_datasheets({"source": source}, store)["unchanged"] == 2


def test_the_command_follows_a_redirect(address, store, capsys):
    assert cli.run(["data", "fetch", f"{address}/moved", "--db", str(store.path), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sources"][0]["units"] == 2


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("cut", "cut off"),
        ("cut-chunked", "cut off"),
        ("cut-unannounced", "cut short"),
        ("silent", "timed out"),
        ("stalled", "timed out"),
        ("drip", "timed out"),
        ("huge", "larger than the limit"),
        ("absent", "status 404"),
        ("busy", "status 503"),
        ("loop", "maximum allowed redirects"),
        ("to-ftp", "unsafe"),
        ("page", "no datasheets"),
    ],
)
def test_a_failed_download_leaves_the_store_as_it_was(path, message, address, store):
    api.fetch_datasheets({"source": "10e"}, store)
    before = store.path.read_bytes()
    timeout = 0.05 if message == "timed out" else 30
    with pytest.raises(InputError, match=message):
        api.fetch_datasheets(
            {"source": "10e", "url": f"{address}/{path}", "timeout": timeout}, store
        )
    assert store.path.read_bytes() == before


def test_a_page_in_place_of_a_table(address, store):
    with pytest.raises(InputError, match="a page, not a table"):
        api.fetch_datasheets({"source": "wahapedia", "url": f"{address}/blocked"}, store)


def test_wrong_requests(store, tmp_path):
    with pytest.raises(InputError, match="Did you mean 'wahapedia-1"):
        api.fetch_datasheets({"source": "wahapeda"}, store)
    with pytest.raises(InputError, match="not an http or https address"):
        api.fetch_datasheets({"source": (tmp_path / "a.zip").as_uri()}, store)
    for url in ("http://", "http://127.0.0.1:port/"):
        with pytest.raises(InputError, match="cannot be downloaded"):
            api.fetch_datasheets({"source": url}, store)
