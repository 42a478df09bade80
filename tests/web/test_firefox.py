"""A smoke test in Firefox, through Marionette: Playwright drives only its own build of it."""

import json
import shutil
import socket
import subprocess
import time

import pytest

from tests.web.conftest import program
from tests.web.driving import PATIENCE
from tests.web.hosting import hosting
from tests.web.test_links import LINKS, SAYS

pytestmark = pytest.mark.slow

PREFERENCES = {
    "marionette.port": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "browser.newtabpage.enabled": False,
    "dom.ipc.processPrelaunch.enabled": False,
}


def eventually(look, wanted=""):
    """What `look` returns, once that is some text which holds `wanted`."""
    deadline = time.monotonic() + 4 * PATIENCE / 1000
    while not ((seen := look()) and wanted in seen):
        assert time.monotonic() < deadline, f"{wanted!r} never came. The last was {seen!r}"
        time.sleep(0.2)
    return seen


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.send("NewSession", capabilities={})

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)) not in (b":", b""):
            length += byte
        return json.loads(self._stream.read(int(length)))

    def send(self, command, **arguments):
        message = json.dumps([0, 1, f"WebDriver:{command}", arguments]).encode()
        self._stream.write(b"%d:%b" % (len(message), message))
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result.get("value")

    def shows(self, selector, text):
        script = "return document.querySelector(arguments[0])?.textContent"
        eventually(lambda: self.send("ExecuteScript", script=script, args=[selector]), text)

    def type(self, selector, keys):
        (element,) = self.send("FindElement", using="css selector", value=selector).values()
        self.send("ElementSendKeys", id=element, text=keys)


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    path = shutil.which("firefox") or program("firefox-esr")
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{key}", {json.dumps(value)});\n' for key, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [path, "--headless", "--marionette", "--no-remote", "--profile", profile]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            told = profile / "MarionetteActivePort"
            port = int(eventually(lambda: told.exists() and told.read_text()))
            with socket.create_connection(("127.0.0.1", port), 120) as connection:
                yield Firefox(connection.makefile("rwb"))
        finally:
            process.terminate()


def play(firefox, url):
    for name in ("typed", "risk", "dice"):
        firefox.send("Navigate", url=url + LINKS[name])
        firefox.shows(".verdict", SAYS[name])
    firefox.type("[data-field=expression]", " + 1")
    firefox.shows(".verdict", f"{6 / 36:.1%} chance that 2d6 >= 9 + 1")
    firefox.send("Navigate", url=url + LINKS["armies"])
    firefox.shows(".results", "Intercessor Squad")


def test_served(firefox, port):
    play(firefox, f"http://127.0.0.1:{port}/")


def test_exported(firefox, site):
    with hosting(site) as (url, _):
        play(firefox, url)
        firefox.shows("#offline", "Ready to use offline.")
