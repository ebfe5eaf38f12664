"""Tests file, text and JSON gates against a project's files, by the harness's rules. No other module does this."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Final, Literal, NamedTuple

from ..parsing.files import Files
from ..parsing.json_reader import read_json
from ..parsing.nodes import ABSENT, DocumentError, Node, Position, Text
from .gates import Gate, json_gate_holds

GateState = Literal["holds", "fails", "skipped", "unknown"]
HOLDS: Final = "holds"
FAILS: Final = "fails"
SKIPPED: Final = "skipped"  # the harness counts a skipped gate as passed
UNKNOWN: Final = "unknown"
_MAX_TARGET_BYTES = 64 << 20
_ID_PREFIXES = {
    "requiredFiles": "required-file",
    "forbiddenFiles": "forbidden-file",
    "fileAssertions.required": "static-required",
    "fileAssertions.forbidden": "static-forbidden",
    "secretScan.failOnFiles": "secret-file",
}


class GateResult(NamedTuple):
    """The result of testing one gate. A text gate whose file exists has one result for each needle."""

    gate: Gate
    id: str  # the id of the harness's finding if the gate fails
    state: GateState
    detail: str = ""
    needle: Node = ABSENT  # the needle that was searched for
    target: Node = ABSENT  # the root of a JSON gate's file


def needle_text(needle: Node) -> str:
    """Return the text that the harness searches for. A number is written as JavaScript writes it."""
    return str(needle.value)


class _GateTester:
    """Tests gates, and reads each of their files only once."""

    def __init__(self, files: Files) -> None:
        self.files = files
        self._contents: dict[str, str] = {}
        self._json_roots: dict[str, Node] = {}

    def results(self, gate: Gate) -> list[GateResult]:
        if gate.kind == "text":
            return list(self._text_results(gate))
        if gate.kind == "json":
            return [self._json_result(gate)]
        exists = bool(self.files.kind(gate.path))
        holds = exists if gate.kind == "required" else not exists
        return [GateResult(gate, f"{_ID_PREFIXES[gate.key]}:{gate.written}", HOLDS if holds else FAILS)]

    def _content(self, path: str) -> str:
        if path not in self._contents:
            data = self.files.read_bytes(path, _MAX_TARGET_BYTES)
            if len(data) > _MAX_TARGET_BYTES:
                raise DocumentError(
                    "unreadable", Position(path), "the file is larger than 64 MiB", "use a smaller file"
                )
            self._contents[path] = data.decode("utf-8", "replace")
        return self._contents[path]

    def _json_root(self, path: str) -> Node:
        if path not in self._json_roots:
            text = Text(path, self._content(path))
            if text.bom:
                raise DocumentError("syntax", Position(path), "not strict JSON: it starts with a BOM", "remove it")
            self._json_roots[path] = read_json(text).root
        return self._json_roots[path]

    def _text_results(self, gate: Gate) -> Iterator[GateResult]:
        missing_id = f"text-missing:{gate.written}"
        if not self.files.kind(gate.path):
            yield GateResult(gate, missing_id, FAILS, "the file does not exist")
            return
        try:
            text = self._content(gate.path)
        except DocumentError as problem:
            yield GateResult(gate, missing_id, UNKNOWN, problem.message)
            return
        # If `contains` is a string and not a list, the harness searches for each of its characters.
        contains = gate.entry["contains"]
        characters = [contains.with_value(character) for character in contains.string]
        for needle in characters or gate.needles:
            wanted = needle_text(needle)
            finding_id = f"text:{gate.written}:{wanted}"
            if wanted in text:
                yield GateResult(gate, finding_id, HOLDS, f'has "{wanted}"', needle)
            else:
                yield GateResult(gate, finding_id, FAILS, f'lacks "{wanted}"', needle)

    def _json_result(self, gate: Gate) -> GateResult:
        key_path = gate.entry["path"].string
        finding_id = f"json:{gate.written}:{key_path}"
        detail = key_path if gate.entry["equals"] else f"{key_path} must be absent"
        if not self.files.kind(gate.path):
            return GateResult(gate, finding_id, SKIPPED, f"{detail} (skipped, because the file does not exist)")
        try:
            target = self._json_root(gate.path)
        except DocumentError as problem:
            is_not_json = problem.kind == "syntax" or self.files.kind(gate.path) == "folder"
            return GateResult(gate, f"json-parse:{gate.written}", FAILS if is_not_json else UNKNOWN, problem.message)
        return GateResult(gate, finding_id, HOLDS if json_gate_holds(gate, target) else FAILS, detail, target=target)


def gate_results(files: Files, gates: Iterable[Gate]) -> list[GateResult]:
    """Test each gate against `files`, and return the results in the order of the gates."""
    tester = _GateTester(files)
    return [result for gate in gates for result in tester.results(gate)]
