"""What ASSERT and SMOKE demand, gathered from the recipe file and its side files."""

from __future__ import annotations

import json
import math
import posixpath
import shlex
from typing import Any, NamedTuple

from ..parsing.nodes import ABSENT, Node
from .loader_model import Settings
from .spec_keys import DEFAULT_PATTERN, DEFAULT_PATTERN_NAME


class Gate(NamedTuple):
    kind: str  # "required", "forbidden", "text" or "json"
    path: str  # as the harness resolves it
    node: Node  # the path as written; for a default, the nearest thing to its cause
    origin: str  # the key that holds it, or "default"
    entry: Node = ABSENT  # the whole text or JSON assertion
    default: tuple[str, str] | None = None  # for a default: the key that would replace it, and its path

    @property
    def key(self) -> str:
        return self.default[0] if self.default else self.origin

    @property
    def written(self) -> str:
        """The path as the harness's findings give it."""
        return self.default[1] if self.default else self.node.string

    @property
    def needles(self) -> list[Node]:
        return [needle for needle in self.entry["contains"].items if needle.type in ("string", "number")]


class Pattern(NamedTuple):
    name: str
    source: str
    allowed: list[Node]
    node: Node  # ABSENT for the default


class Command(NamedTuple):
    role: str  # "baseline", "validator", "server" or "deploy"
    node: Node
    entry: Node
    label: str = ""  # on 3.x, its key
    folder: str = ""  # on 3.x, its `cwd`

    @property
    def name(self) -> str:
        return self.label or self.entry["name"].string

    @property
    def line(self) -> str:
        """As a shell in the project root would run it."""
        return f"cd {shlex.quote(self.folder)} && {self.node.string}" if self.folder else self.node.string


def asserted_path(written: str) -> str:
    """Asserted paths are appended to the project root, so a leading slash means nothing."""
    return posixpath.normpath(written.lstrip("/"))


def _listed(kind: str, node: Node, origin: str) -> list[Gate]:
    return [Gate(kind, asserted_path(item.string), item, origin) for item in node.strings]


def gates_of(settings: Settings, static: Node) -> list[Gate]:
    found = _listed("required", settings.written("requiredFiles"), "requiredFiles")
    causes = [settings.root, *settings.written("constraints.workspaces").strings]
    for key in ("forbiddenFiles", "secretScan.failOnFiles"):
        if settings.written(key):
            found += _listed("forbidden", settings.written(key), key)
        elif settings.release.has_defaults:
            defaults = zip(settings.default_forbidden_files, causes)
            found += [
                Gate("forbidden", asserted_path(path), cause, "default", default=(key, path))
                for path, cause in defaults
            ]
    for kind in ("required", "forbidden"):
        found += _listed(kind, static["fileAssertions"][kind], f"fileAssertions.{kind}")
    found += _listed("forbidden", static["secretScan"]["failOnFiles"], "secretScan.failOnFiles")
    for kind, needed in (("json", "path"), ("text", "file")):
        for entry in static[f"{kind}Assertions"].items:
            if entry["file"].type == entry[needed].type == "string":
                found.append(Gate(kind, asserted_path(entry["file"].string), entry["file"], f"{kind}Assertions", entry))
    return found


def patterns_of(settings: Settings, static: Node) -> list[Pattern]:
    written = settings.written("secretScan.patterns")
    by_default = settings.release.has_defaults and not written
    found = [Pattern(DEFAULT_PATTERN_NAME, DEFAULT_PATTERN, [], ABSENT)] if by_default else []
    for entry in written.items + static["secretScan"]["patterns"].items:
        if source := entry["pattern"].string:
            found.append(Pattern(entry["name"].string or "unnamed", source, entry["allowIn"].strings, entry["pattern"]))
    return found


def commands_of(settings: Settings, validator: Node, smoke: Node) -> list[Command]:
    entries = {
        "baseline": settings.baseline["commands"].items,
        "validator": [entry for entry in validator["commands"].items if entry.entries],
        "deploy": settings.deploys,
        "server": [smoke["server"]] if smoke["server"].entries else [],
    }
    found = [Command(role, entry["command"] or entry, entry) for role, listed in entries.items() for entry in listed]
    return [command for command in found if command.node.string.strip()]


def _js_order(value: Any) -> Any:
    """JavaScript lists an object's integer keys first, in order, and writes an infinite number as null."""
    if isinstance(value, dict):
        indexes = sorted(
            (k for k in value if k.isascii() and k.isdigit() and len(k) < 10 and str(int(k)) == k), key=int
        )
        return {key: _js_order(value[key]) for key in (*indexes, *value)}
    if isinstance(value, list):
        return [_js_order(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def serialised(node: Node) -> str:
    """The text by which the harness compares values. Absent differs from null."""
    return json.dumps(_js_order(node.plain()), ensure_ascii=False) if node else ""


def accepted_values(gate: Gate) -> set[str]:
    """Expected `[x]` also accepts an actual `x`."""
    expected = gate.entry["equals"]
    return {serialised(expected), *([serialised(expected[0])] if len(expected.items) == 1 else [])}


def json_gate_holds(gate: Gate, target: Node) -> bool:
    return serialised(target.follow(tuple(gate.entry["path"].string.split(".")))) in accepted_values(gate)
