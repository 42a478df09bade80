import sys
import threading
import webbrowser
from pathlib import Path
from typing import Annotated

from oddsmith.cli.options import flag, option
from oddsmith.cli.output import say
from oddsmith.errors import InputError


def app(
    port: Annotated[int, option("0 takes any free port.", min=0, max=65535)] = 8040,
    host: Annotated[str, option("Listen here, and not on 127.0.0.1.")] = "",
    lan: Annotated[
        bool, flag("--lan", "Open it to the home network, and print a QR code.")
    ] = False,
    browser: Annotated[bool, option("Open the page.")] = True,
    seconds: Annotated[float, option("The time allowed a request.", min=0.1)] = 60,
    export: Annotated[Path | None, option("Write a site that needs no server.", "DIR")] = None,
    db: Annotated[Path | None, option("The datasheet store.")] = None,
) -> None:
    """The web app: in this computer's browser, on a phone, or as a static site.

    \b
    oddsmith app
    oddsmith app --lan
    oddsmith app --export site
    """
    from oddsmith.datasheets.store import Store, store_path
    from oddsmith.web import network, server

    store = Store(store_path(db))
    if export:
        if lan or host:
            raise InputError("--export starts no server. Leave out --lan and --host.")
        from oddsmith.web.export import export as write_site

        size = write_site(export, store)
        sources = ", ".join(f"{origin.source} {origin.edition}" for origin in store.origins())
        say(f"Wrote {export} ({size / 1e6:.0f} MB), with the datasheets of: {sources}.")
        say("Put it on any static host. To try it, run 'python -m http.server' in that folder.")
        return

    hosts = [host or network.LOOPBACK]
    if lan and not host:
        hosts.append(network.home_address(network.own_addresses()))
    sockets = network.listen(hosts, port)
    here, there = (network.url(each, sockets[0].getsockname()[1]) for each in (hosts[0], hosts[-1]))
    store.entries()  # fills a new store, which the workers only read

    def ready() -> None:
        say(f"oddsmith is at {here} (Ctrl+C stops it)", "bold")
        if lan:
            say(f"Anyone on this network can use it. On a phone, scan this or open {there}")
            print(network.qr_code(there, sys.stdout.encoding or "ascii"))
        sys.stdout.flush()
        if browser:
            threading.Thread(target=webbrowser.open, args=[here], daemon=True).start()

    names, private = network.host_names(hosts), network.is_private(sockets)
    server.serve(server.create_app(store.path, names, seconds, private), sockets, ready)
