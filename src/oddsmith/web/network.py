"""Where the server listens, what it may be called, and its address as a QR code."""

import io
import socket
from collections.abc import Iterable, Sequence
from ipaddress import IPv4Address, ip_address

import ifaddr
import segno

from oddsmith.errors import InputError

LOOPBACK = "127.0.0.1"
_EVERYWHERE = {"0.0.0.0", "::"}


def own_addresses() -> list[str]:
    """This machine's IPv4 addresses, as its adapters give them."""
    every = (address.ip for adapter in ifaddr.get_adapters() for address in adapter.ips)
    return [ip for ip in every if isinstance(ip, str)]


def home_address(addresses: Iterable[str]) -> str:
    """The private address likeliest to be the home network's, and not a VPN's or a container's.

    >>> home_address(["127.0.0.1", "172.17.0.1", "10.8.0.2", "192.168.1.20"])
    '192.168.1.20'
    """
    private = [
        ip
        for ip in map(IPv4Address, addresses)
        if ip.is_private and not (ip.is_loopback or ip.is_link_local)
    ]
    if not private:
        raise InputError("this machine is on no home network. Join one, or give --host ADDRESS.")
    return str(min(private, key=lambda ip: (ip.packed[0] != 192, ip.packed[0] != 10)))


def host_names(hosts: Sequence[str]) -> set[str]:
    """What a Host header may say to a server that listens on these."""
    names = {"localhost", LOOPBACK, "::1", *hosts}
    if not _EVERYWHERE.isdisjoint(hosts):
        names.update(own_addresses())
    if any(host != LOOPBACK for host in hosts):
        names |= {socket.gethostname(), f"{socket.gethostname()}.local"}
    return {name.lower() for name in names}


def listen(hosts: Sequence[str], port: int) -> list[socket.socket]:
    """A socket on each host, all on one port. Port 0 takes any that is free."""
    sockets: list[socket.socket] = []
    for host in hosts:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        try:
            sockets.append(socket.create_server((host, port), family=family))
        except (OSError, TypeError) as error:
            for each in sockets:
                each.close()
            problem = f"cannot listen on {host}, port {port}: {error}."
            raise InputError(f"{problem} Try another --port or --host.") from None
        # Without this, a reply's body waits 40 ms for its headers to be acknowledged.
        sockets[-1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        port = sockets[-1].getsockname()[1]
    return sockets


def is_private(sockets: Iterable[socket.socket]) -> bool:
    """Whether only this computer can reach them."""
    return all(ip_address(each.getsockname()[0]).is_loopback for each in sockets)


def url(host: str, port: int) -> str:
    """The address to open.

    >>> url("::1", 80), url("0.0.0.0", 8040)
    ('http://[::1]:80/', 'http://127.0.0.1:8040/')
    """
    host = LOOPBACK if host in _EVERYWHERE else f"[{host}]" if ":" in host else host
    return f"http://{host}:{port}/"


def qr_code(text: str, encoding: str) -> str:
    """A QR code for a terminal, in half blocks if its encoding has them, or else in colours."""
    drawn = io.StringIO()
    compact = b"?" not in "▀▄█".encode(encoding, "replace")
    segno.make_qr(text).terminal(drawn, compact=compact, border=2)
    return drawn.getvalue()
