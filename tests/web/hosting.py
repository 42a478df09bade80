"""A static host with none of the courtesies: no compression, and few types."""

import threading
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import PurePath

# What nginx has long known. It gives .mjs no script's type, and nor does Windows.
TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "application/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


@contextmanager
def hosting(site, types=TYPES, cut=None):
    """The site's address, in a subfolder, and a growing list of the files asked for.

    The first download whose name holds `cut` is broken off.
    """
    asked = []

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *args):
            super().__init__(*args, directory=site.parent)

        def guess_type(self, path):
            return types.get(PurePath(path).suffix, "application/octet-stream")

        def log_request(self, *_):
            asked.append(self.path.removeprefix(f"/{site.name}/"))

        def copyfile(self, source, output):
            if cut and cut in self.path and sum(cut in name for name in asked) == 1:
                output.write(source.read(1000))
            else:
                super().copyfile(source, output)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{host.server_port}/{site.name}/", asked
        finally:
            host.shutdown()
