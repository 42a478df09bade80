"""A process that answers the server's requests, one at a time, until its input ends.

Each message is a line of words, the last being a length, and then that many bytes.
"""

import signal
import sys
from pathlib import Path

from oddsmith.datasheets.store import Store
from oddsmith.web import examples, routes


def main() -> None:
    """Answer from the store that the one argument names."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests, replies, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
    store = Store(Path(sys.argv[1]), fill=False)
    # Everything is loaded now, so that no request waits for it.
    functions = {name: route.function for name, route in routes.ROUTES.items()}
    functions["attack"](examples.SCENARIO)
    replies.write(b"ready\n")
    replies.flush()
    while line := requests.readline():
        name, exact, length = line.decode().split()
        status, text = routes.answer(name, requests.read(int(length)), store, exact == "True")
        replies.write(f"{status} {len(text)}\n{text}".encode("ascii"))
        replies.flush()


if __name__ == "__main__":
    main()
