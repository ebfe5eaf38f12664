"""Whether a file, needle or JSON gate holds on a tree, by the harness's rules. Nothing else tests a gate."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from ..parsing.files import Files
from ..parsing.json_reader import read_json
from ..parsing.nodes import ABSENT, DocumentError, Node, Text
from .gates import Gate, json_gate_holds

HOLDS, FAILS, SKIPPED, UNKNOWN = "holds", "fails", "skipped", "unknown"  # the harness counts a skipped gate as passed
MOST_TARGET_BYTES = 64 << 20
_ID_PREFIXES = {
    "requiredFiles": "required-file",
    "forbiddenFiles": "forbidden-file",
    "fileAssertions.required": "static-required",
    "fileAssertions.forbidden": "static-forbidden",
    "secretScan.failOnFiles": "secret-file",
}


class GateResult(NamedTuple):
    """A text gate whose file exists has one for each needle."""

    gate: Gate
    id: str  # of the harness's finding, were it to fail
    state: str
    detail: str = ""
    needle: Node = ABSENT  # where one is lacking or found
    target: Node = ABSENT  # the root of a JSON gate's file


def needle_text(needle: Node) -> str:
    """A number is searched for as JavaScript writes it."""
    return str(needle.value)


def gate_results(files: Files, gates: Iterable[Gate]) -> list[GateResult]:
    @cache
    def content(path: str) -> str:
        data = files.data(path, MOST_TARGET_BYTES)
        if len(data) > MOST_TARGET_BYTES:
            raise DocumentError("unreadable", Text(path, "").place(0), "the file is larger than 64 MiB", "gate another")
        return data.decode("utf-8", "replace")

    @cache
    def parsed(path: str) -> Node:
        text = Text(path, content(path))
        if text.bom:
            raise DocumentError("syntax", text.place(0), "not strict JSON: it starts with a BOM", "remove it")
        return read_json(text).root

    def text_results(gate: Gate) -> Iterator[GateResult]:
        missing = f"text-missing:{gate.written}"
        if not files.kind(gate.path):
            yield GateResult(gate, missing, FAILS, "the file does not exist")
            return
        try:
            text, written = content(gate.path), gate.entry["contains"]
        except DocumentError as problem:
            yield GateResult(gate, missing, UNKNOWN, problem.message)
            return
        for needle in [written.holding(letter) for letter in written.string] or gate.needles:
            wanted = needle_text(needle)
            state, verb = (HOLDS, "has") if wanted in text else (FAILS, "lacks")
            yield GateResult(gate, f"text:{gate.written}:{wanted}", state, f'{verb} "{wanted}"', needle)

    def json_result(gate: Gate) -> GateResult:
        path = gate.entry["path"].string
        name, detail = f"json:{gate.written}:{path}", path + ("" if gate.entry["equals"] else " must be absent")
        if not files.kind(gate.path):
            return GateResult(gate, name, SKIPPED, f"{detail} (skipped, as the file does not exist)")
        try:
            target = parsed(gate.path)
        except DocumentError as problem:
            unparsed = problem.kind == "syntax" or files.kind(gate.path) == "folder"
            return GateResult(gate, f"json-parse:{gate.written}", FAILS if unparsed else UNKNOWN, problem.message)
        return GateResult(gate, name, HOLDS if json_gate_holds(gate, target) else FAILS, detail, target=target)

    found: list[GateResult] = []
    for gate in gates:
        if gate.kind == "text":
            found += text_results(gate)
        elif gate.kind == "json":
            found.append(json_result(gate))
        else:
            holds = bool(files.kind(gate.path)) == (gate.kind == "required")
            found.append(GateResult(gate, f"{_ID_PREFIXES[gate.key]}:{gate.written}", HOLDS if holds else FAILS))
    return found
