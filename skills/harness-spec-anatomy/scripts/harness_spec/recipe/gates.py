"""Collects the gates, secret patterns and commands from the recipe file and its side files."""

from __future__ import annotations

import json
import math
import posixpath
import re
import shlex
from typing import Any, Literal, NamedTuple

from ..parsing.nodes import ABSENT, Node
from .loader_model import Settings
from .spec_keys import DEFAULT_SECRET_PATTERN, DEFAULT_SECRET_PATTERN_NAME

GateKind = Literal["required", "forbidden", "text", "json"]
CommandRole = Literal["baseline", "validator", "server", "deploy"]


class Gate(NamedTuple):
    """One condition that a file must meet after each attempt."""

    kind: GateKind
    path: str  # as the harness resolves it
    node: Node  # the path as written; for a default, the workspace that causes it, or the file's root
    origin: str  # the key that holds it, or "default"
    entry: Node = ABSENT  # the whole text or JSON assertion
    default: tuple[str, str] | None = None  # for a default: the key that would replace it, and its path

    @property
    def key(self) -> str:
        """Return the key that holds this gate. For a default gate, return the key that would replace it."""
        return self.default[0] if self.default else self.origin

    @property
    def written(self) -> str:
        """Return the path as the harness's findings give it."""
        return self.default[1] if self.default else self.node.string

    @property
    def needles(self) -> list[Node]:
        return [needle for needle in self.entry["contains"].items if needle.type in ("string", "number")]


class SecretPattern(NamedTuple):
    """A regular expression of the secret scan."""

    name: str
    source: str
    allowed: list[Node]
    node: Node  # ABSENT for the default


class Command(NamedTuple):
    """A command line that the harness runs."""

    role: CommandRole
    node: Node
    entry: Node
    label: str = ""  # on 3.x, its key
    folder: str = ""  # on 3.x, its `cwd`

    @property
    def name(self) -> str:
        return self.label or self.entry["name"].string

    @property
    def line(self) -> str:
        """Return the line that runs this command from the project root."""
        return f"cd {shlex.quote(self.folder)} && {self.node.string}" if self.folder else self.node.string


def asserted_path(written: str) -> str:
    """Return the path that a gate tests. The harness appends it to the project root, so a leading `/` is dropped."""
    return posixpath.normpath(written.lstrip("/"))


def _path_gates(kind: GateKind, node: Node, origin: str) -> list[Gate]:
    return [Gate(kind, asserted_path(item.string), item, origin) for item in node.strings]


def gates_of(settings: Settings, static: Node) -> list[Gate]:
    """Return the gates of the recipe file, with its defaults, and then those of the static validator."""
    found = _path_gates("required", settings.written("requiredFiles"), "requiredFiles")
    causes = [settings.root, *settings.written("constraints.workspaces").strings]
    for key in ("forbiddenFiles", "secretScan.failOnFiles"):
        if settings.written(key):
            found += _path_gates("forbidden", settings.written(key), key)
        elif settings.release.has_defaults:
            defaults = zip(settings.default_forbidden_files, causes)
            found += [
                Gate("forbidden", asserted_path(path), cause, "default", default=(key, path))
                for path, cause in defaults
            ]
    return found + _static_validator_gates(static)


def _static_validator_gates(static: Node) -> list[Gate]:
    found = _path_gates("required", static["fileAssertions"]["required"], "fileAssertions.required")
    found += _path_gates("forbidden", static["fileAssertions"]["forbidden"], "fileAssertions.forbidden")
    found += _path_gates("forbidden", static["secretScan"]["failOnFiles"], "secretScan.failOnFiles")
    for entry in static["jsonAssertions"].items:
        if entry["file"].type == entry["path"].type == "string":
            found.append(Gate("json", asserted_path(entry["file"].string), entry["file"], "jsonAssertions", entry))
    for entry in static["textAssertions"].items:
        if entry["file"].type == "string":
            found.append(Gate("text", asserted_path(entry["file"].string), entry["file"], "textAssertions", entry))
    return found


def patterns_of(settings: Settings, static: Node) -> list[SecretPattern]:
    """Return the secret patterns of the recipe file (or the default one) and of the static validator."""
    written = settings.written("secretScan.patterns")
    by_default = settings.release.has_defaults and not written
    found = [SecretPattern(DEFAULT_SECRET_PATTERN_NAME, DEFAULT_SECRET_PATTERN, [], ABSENT)] if by_default else []
    for entry in written.items + static["secretScan"]["patterns"].items:
        if source := entry["pattern"].string:
            found.append(
                SecretPattern(entry["name"].string or "unnamed", source, entry["allowIn"].strings, entry["pattern"])
            )
    return found


def commands_of(settings: Settings, validator: Node, smoke: Node) -> list[Command]:
    """Return every command of the recipe that is not blank."""
    entries: dict[CommandRole, list[Node]] = {
        "baseline": settings.baseline["commands"].items,
        "validator": [entry for entry in validator["commands"].items if entry.entries],
        "deploy": settings.deploys,
        "server": [smoke["server"]] if smoke["server"].entries else [],
    }
    found = [Command(role, entry["command"] or entry, entry) for role, listed in entries.items() for entry in listed]
    return [command for command in found if command.node.string.strip()]


def _is_array_index(key: str) -> bool:
    return bool(re.fullmatch(r"0|[1-9][0-9]{0,8}", key))


def _as_javascript_writes(value: Any) -> Any:
    """Return data as `JSON.stringify` writes it: integer keys first and in order, and infinite numbers as null."""
    if isinstance(value, dict):
        indexes = sorted(filter(_is_array_index, value), key=int)
        return {key: _as_javascript_writes(value[key]) for key in (*indexes, *value)}
    if isinstance(value, list):
        return [_as_javascript_writes(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def comparable_json(node: Node) -> str:
    """Return the JSON text by which the harness compares values. An absent value gives "", and null gives "null"."""
    return json.dumps(_as_javascript_writes(node.plain()), ensure_ascii=False) if node else ""


def accepted_values(gate: Gate) -> set[str]:
    """Return the JSON texts that pass a JSON gate. A gate that expects `[x]` also accepts `x`."""
    expected = gate.entry["equals"]
    accepted = {comparable_json(expected)}
    if len(expected.items) == 1:
        accepted.add(comparable_json(expected[0]))
    return accepted


def json_gate_holds(gate: Gate, target: Node) -> bool:
    return comparable_json(target.follow(tuple(gate.entry["path"].string.split(".")))) in accepted_values(gate)
