"""A real `oddsmith app` on loopback, and requests to it."""

import http.client
import json
import re
import subprocess
import sys
from contextlib import closing, contextmanager


@contextmanager
def running(db, *flags, **options):
    """The process and its port, once it answers."""
    command = [sys.executable, "-m", "oddsmith", "app", "--port", "0", "--no-browser", "--db", db]
    with subprocess.Popen(
        [*command, *flags], stdout=subprocess.PIPE, encoding="utf-8", **options
    ) as process:
        try:
            address = re.search(r"http://127\.0\.0\.1:(\d+)/", process.stdout.readline())
            assert address, "the server did not start"
            yield process, int(address[1])
        finally:
            process.terminate()


def fetch(port, path, body=None, headers=None):
    """The status and the text of a GET or, given a body, of a POST."""
    if body is not None and not isinstance(body, bytes):
        body = json.dumps(body).encode()
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=120)) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        response = connection.getresponse()
        return response.status, response.read().decode()
