"""Read the harness's record files. Any may be huge, cut short or absent, so memory is bounded and nothing raises."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timezone
from functools import partial
from io import BytesIO
from typing import IO, NamedTuple

from ...parsing.files import Files
from ...parsing.json_reader import read_json
from ...parsing.nodes import ABSENT, DocumentError, Node, Text

CHUNK_BYTES = 1 << 20
_KEPT_BYTES = 16 << 10  # of each end of a long string, such as a command's output
MAX_JSON_BYTES = 8 << 20  # once its strings are shortened


class Evidence(NamedTuple):
    """A line of a file that supports a cause."""

    path: str
    line: int = 1
    quote: str = ""  # a log's own words, which are data and never ours


class Line(NamedTuple):
    number: int
    end: int  # the offset of the next one
    text: bytes


def evidence_at(node: Node, quote: str = "") -> Evidence:
    """Return the place of a node as evidence."""
    return Evidence(node.key_or_self.place.path, node.key_or_self.place.line, quote)


def positive_number(node: Node) -> float:
    """Return a count, cost or duration, or 0 if the node cannot be one."""
    return node.value if node.type == "number" and 0 < node.value < 1e12 else 0


def parse_time(text: str) -> float:
    """Return the seconds since the epoch for a UTC time of the harness, also in a folder's name, or else 0."""
    found = re.match(r"(\d{4})-?(\d\d)-?(\d\d)[T_-](\d\d)[:-]?(\d\d)[:-]?(\d\d)(?:[.-](\d{3}))?", text)
    try:
        year, month, day, hour, minute, second, milli = map(int, found.groups("0") if found else ())
        return datetime(year, month, day, hour, minute, second, milli * 1000, timezone.utc).timestamp()
    except ValueError:
        return 0


def parse_json(text: str, path: str = "") -> Node:
    """Return the root of a JSON text, or ABSENT if it is not JSON."""
    try:
        return read_json(Text(path, text)).root
    except DocumentError:
        return ABSENT


def short_lines(file: IO[bytes], kept: int = _KEPT_BYTES) -> Iterator[bytes]:
    """Yield each line, with the middle of a long one left out. A JSON string stays valid across the cut."""
    while line := file.readline(2 * kept):
        if len(line) == 2 * kept and not line.endswith(b"\n"):
            tail = line[kept:]
            while not tail.endswith(b"\n") and (more := file.readline(CHUNK_BYTES)):
                tail = tail[-kept:] + more[-kept:] if len(more) < kept else more
            head = line[:kept]
            cut = head.rfind(b"\\", -6)
            line = (head[:cut] if cut > 0 else head).rstrip(b"\\") + b" ... " + tail[-kept:].lstrip(b'\\"')
        yield line


def _line_spans(chunk: bytes, needle: bytes) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each line that holds the needle."""
    end = 0
    while (found := chunk.find(needle, end)) >= 0:
        end = chunk.find(b"\n", found) + 1 or len(chunk)
        yield chunk.rfind(b"\n", 0, found) + 1, end


class Records:
    """The record files of a project, by relative path. `unread` says which could not be read, and why."""

    def __init__(self, root: str) -> None:
        self.files = Files(root)
        self.unread: dict[str, str] = {}
        self._json: dict[str, Node] = {}

    def has(self, path: str) -> bool:
        return self.files.kind(path) == "file"

    @contextmanager
    def opened(self, path: str) -> Iterator[IO[bytes]]:
        """Open a record. An absent or unreadable one is empty. Links are refused, because one could lead to a key."""
        name = self.files.locate(path)
        file: IO[bytes] = BytesIO()
        if self.files.kind(path) and (not self.has(path) or os.path.islink(name)):
            self.unread[path] = "is not a regular file"
        elif self.has(path):
            try:
                file = open(name, "rb", buffering=CHUNK_BYTES >> 2)  # noqa: SIM115
            except OSError as error:
                self.unread[path] = f"cannot be read ({error.strerror})"
        with file:
            yield file

    def json(self, path: str) -> Node:
        if path not in self._json:
            kept = bytearray()
            with self.opened(path) as file:
                for line in short_lines(file):
                    kept += line
                    if len(kept) > MAX_JSON_BYTES:
                        break
            root = self._json[path] = parse_json(kept.decode("utf-8", "replace"), path)
            if self.has(path) and root.type != "mapping":
                self.unread.setdefault(path, "is cut short, too large or not JSON")
        return self._json[path]

    def head(self, path: str, size: int = CHUNK_BYTES) -> str:
        with self.opened(path) as file:
            return file.read(size).decode("utf-8", "replace")

    def tail(self, path: str, size: int = CHUNK_BYTES) -> bytes:
        with self.opened(path) as file:
            file.seek(max(0, file.seek(0, os.SEEK_END) - size))
            return file.read(size)

    def line_count(self, path: str) -> int:
        with self.opened(path) as file:
            return 1 + sum(chunk.count(b"\n") for chunk in iter(partial(file.read, CHUNK_BYTES), b""))

    def lines_with(self, path: str, *needles: str) -> Iterator[Line]:
        """Yield the lines that hold one of the needles, without splitting the rest of the file into lines."""
        wanted = [needle.encode("utf-8", "replace") for needle in needles if needle]
        number, offset = 1, 0
        with self.opened(path) as file:
            while wanted and (chunk := file.read(CHUNK_BYTES) + file.readline(CHUNK_BYTES)):
                done = 0
                for start, end in sorted({span for needle in wanted for span in _line_spans(chunk, needle)}):
                    number += chunk.count(b"\n", done, start)
                    yield Line(number, offset + end, chunk[start:end])
                    done = start
                number, offset = number + chunk.count(b"\n", done), offset + len(chunk)
