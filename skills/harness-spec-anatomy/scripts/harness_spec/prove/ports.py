"""List the TCP ports that have a listener. It reads the system's table, and sends nothing to any port."""

from __future__ import annotations

import contextlib
import os
from typing import NamedTuple

from ..process.child import Child

_LINUX_TABLES = ("/proc/net/tcp", "/proc/net/tcp6")
_LINUX_LISTENING = "0A"


class Listener(NamedTuple):
    port: int
    socket: str  # tells two listeners on one port apart: the inode on Linux, else the address


def parse_netstat(listing: str) -> set[Listener]:
    """Reads the output of macOS's `netstat`, where an address is written as `127.0.0.1.3000` or `*.3000`."""
    rows = [line.split() for line in listing.splitlines()]
    return {Listener(int(row[3].rpartition(".")[2]), row[3]) for row in rows if row[5:6] == ["LISTEN"]}


def listeners() -> set[Listener]:
    found: set[Listener] = set()
    if not os.path.exists(_LINUX_TABLES[0]):
        with contextlib.suppress(OSError):
            netstat = ["/usr/sbin/netstat", "-an", "-p", "tcp"]
            found = parse_netstat(Child(netstat, os.path.dirname(netstat[0]), 10).finish().out)
        return found
    for table in filter(os.path.exists, _LINUX_TABLES):
        with open(table, encoding="ascii") as lines:
            rows = [row for row in map(str.split, lines) if row[3] == _LINUX_LISTENING]
        found.update(Listener(int(row[1].rpartition(":")[2], 16), row[9]) for row in rows)
    return found
