"""A model of the harness's loader: what it refuses, and the settings it ends up with."""

from __future__ import annotations

import math
import os
import posixpath
from functools import cached_property
from typing import Any, NamedTuple

from ..parsing.nodes import ABSENT, KeyPath, Node, format_key_path, trim
from ..releases.known_releases import RELEASES, Release, newest_reading
from .schema import REFUSED, Field, SchemaViolation, find_violations
from .spec_keys import JS_MEMBERS, MANAGERS, PRD, RETIRED, is_declared, spec_shape


class Reference(NamedTuple):
    """A file that the recipe names, or gets by default (then `node` is ABSENT)."""

    key: str
    path: str
    node: Node


class Refusal(NamedTuple):
    """A load error that depends on more than one value's shape."""

    key: str
    node: Node
    message: str
    remedy: str


def written_schema(root: Node) -> int:
    """The schema that a recipe file was written for, whichever harness will be given it."""
    version = root["schemaVersion"]
    if version:
        return {"1": 1, "2": 2}.get(str(version.value) if version.type in ("number", "string") else "", 3)
    misspelt = any(name.lower().replace("_", "") == "schemaversion" for name in root.entries)
    return 3 if misspelt or root["eval"] or not root.entries else 1


def own_release(root: Node) -> Release:
    """The newest release that runs a recipe file as it is written."""
    schema = written_schema(root)
    cloning = [each for each in RELEASES.values() if each.clones_seed and schema in each.reads]
    return cloning[-1] if cloning and root["seed"] else newest_reading(schema)


def is_recipe(root: Node) -> bool:
    """False for another tool's file of the same name, which has at most a key or two that any file might have."""
    telling = [name for name in root.entries if name not in ("name", "description") and "." not in name]
    ours = [name for name in telling if is_declared(name) or name == "seed"]
    return not telling or bool(root["schemaVersion"] and root["baseline"]) or 3 * len(ours) >= len(telling)


class Settings:
    """The recipe file through one release's loader. A value that the loader would drop reads as its default."""

    def __init__(self, root: Node, release: Release, project_root: str, shape: Field | None = None) -> None:
        self.root = root
        self.release = release
        self.project_root = project_root
        self.shape = shape or spec_shape(release)
        self.deviations: list[SchemaViolation] = find_violations(root, self.shape)
        self._wrong = {d.key_path for d in self.deviations if d.kind in ("type", "value", "unneeded")}

    def written(self, key: str) -> Node:
        """The node at a dotted key, if the loader takes it."""
        key_path: KeyPath = tuple(key.split("."))
        return ABSENT if key_path in self._wrong else self.root.follow(key_path)

    def value(self, key: str) -> Any:
        node, field = self.written(key), self.shape.at(tuple(key.split(".")))
        return node.plain() if node else field and field.default

    def _reference(self, key: str, node: Node, default: str = "") -> Reference:
        path = posixpath.normpath(node.string if node else default)
        inside = self.project_root.replace(os.sep, "/").rstrip("/") + "/"
        return Reference(key, path.removeprefix(inside), node)

    def _references(self, key: str) -> list[Reference]:
        node = self.root[key]
        return [self._reference(key, item) for item in node.items or [node] if trim(item.string)]

    @cached_property
    def prds(self) -> list[Reference]:
        return self._references("prd") if self.root["prd"] else [self._reference("prd", ABSENT, PRD)]

    @property
    def checklist_key(self) -> str:
        """A `contract` left in a schema 3 recipe is one fault, so the checklist behind it is still read."""
        return "contract" if self.root["contract"] and not self.root["eval"] else self.release.checklist_key

    @property
    def id_letter(self) -> str:
        """Ids go with the key that names their checklist."""
        return next(each.id_letter for each in RELEASES.values() if each.checklist_key == self.checklist_key)

    @cached_property
    def checklists(self) -> list[Reference]:
        return self._references(self.checklist_key)

    @property
    def paired(self) -> bool:
        return self.root[self.checklist_key].type == "list"

    def validator_file(self, name: str) -> Reference | None:
        key = f"validators.{name}"
        path = self.value(key)
        return None if path is None else self._reference(key, self.written(key), path)

    @property
    def agent(self) -> str:
        return trim(self.value("agent") or self.release.default_agent)

    @property
    def attempts(self) -> float:
        """How many are made for each increment."""
        limit = self.value("maxAttempts")
        return 0 if not limit > 0 else limit if math.isinf(limit) else math.ceil(limit)

    def _on(self, key: str) -> bool:
        return self.root[key].type == "mapping" and self.root[key]["enabled"].value is not False

    @property
    def validator_on(self) -> bool:
        return self._on("validator")

    @property
    def chain_on(self) -> bool:
        return self._on("chainValidation")

    @property
    def smoke_on(self) -> bool:
        return bool(self.written("validators.playwright"))

    @property
    def evaluate_on(self) -> bool:
        return self.smoke_on and self.validator_on and bool(self.checklists)

    @property
    def stages(self) -> list[str]:
        """What a run does once it starts. CHAIN grades nothing without EVALUATE, though the signer is still funded."""
        on = {"SMOKE": self.smoke_on, "EVALUATE": self.evaluate_on, "CHAIN": self.chain_on and self.evaluate_on}
        return ["ASSERT", *(stage for stage, running in on.items() if running)]

    @property
    def obstacle(self) -> str:
        """Why a recipe that loads still makes no attempt, or ""."""
        if self.validator_on and not self.checklists:
            return f"preflight fails: `validator` is on without `{self.checklist_key}`"
        return "" if self.attempts else "`maxAttempts` allows no attempt"

    @property
    def seeded(self) -> bool:
        """Whether the run works in a clone of another repository."""
        return self.release.clones_seed and bool(self.root["seed"]["repo"].string)

    @property
    def baseline(self) -> Node:
        homes = {"baseline": self.root["baseline"], "extend": self.root["extend"]["baseline"]}
        return next((node for key, node in homes.items() if node and self.shape.at((key,))), ABSENT)

    @property
    def deploy_runs(self) -> bool:
        return bool(self.deploys) and self.smoke_on and (self.release.deploys_without_evaluator or self.evaluate_on)

    @property
    def deploys(self) -> list[Node]:
        return self.root["chainValidation"]["deploy"]["commands"].items if self.chain_on else []

    @property
    def package_manager(self) -> str:
        """The declared manager's name, or "" where none of the three is declared."""
        declared = trim(self.written("constraints.packageManager").string).lower()
        return next((manager for manager in MANAGERS if declared.startswith(manager)), "")

    @property
    def default_forbidden_files(self) -> list[str]:
        return [".env", *(f"{folder.string}/.env" for folder in self.written("constraints.workspaces").strings)]

    @property
    def default_forbidden_commands(self) -> list[str]:
        return [f"{tool} {verb}" for tool in MANAGERS if tool != self.package_manager for verb in ("install", "run")]

    def listed(self, key: str, default: list[str]) -> list[str]:
        node = self.written(key)
        return [item.string for item in node.strings] if node else default

    @cached_property
    def refusals(self) -> list[Refusal]:
        found = [
            Refusal(name, node.head, f"`{name}` is refused by the loader", RETIRED.get(name, "remove it"))
            for name, node in self.root.entries.items()
            if name in self.shape.unread and (name in RETIRED or name in JS_MEMBERS)
        ]
        commands = self.baseline["commands"]
        named = any(item["name"].value == "install" for item in commands.items)
        if commands.items and not named:
            message = "no baseline command has the name `install`"
            found.append(Refusal("baseline", commands.head, message, "give the install command `name: install`"))
        if "baseline" not in self.release.required_keys and self.root.entries and not (self.baseline or self.seeded):
            home = "baseline" if self.shape.at(("baseline",)) else "extend.baseline"
            found.append(
                Refusal("baseline", self.root, f"`{home}` is missing", "add it, with a command named `install`")
            )
        checklists, prds = len(self.root["eval"].items), len(self.root["prd"].items) or 1
        if self.release.lists_checklists and checklists not in (0, prds) and ("prd",) not in self._wrong:
            message = f"`eval` lists {checklists} checklist(s) for {prds} PRD(s)"
            found.append(Refusal("eval", self.root["eval"].head, message, "list one for each PRD, in the same order"))
        return found

    @cached_property
    def refused_keys(self) -> list[str]:
        """The top-level key of every load error."""
        shaped = [str(d.key_path[0]) if d.key_path else "schemaVersion" for d in self.deviations if d.fault == REFUSED]
        return [*shaped, *(refusal.key for refusal in self.refusals)]

    @property
    def loads(self) -> bool:
        return bool(self.root) and not self.refused_keys

    def misplaced(self, violation: SchemaViolation) -> str:
        """The dotted key elsewhere in the file that an unknown key is the name of."""
        name = violation.key_path[-1]
        homes = [t for t, _ in self.shape.outline() if t[-1] == name and 0 not in t and not self.root.follow(t)]
        return format_key_path(homes[0]) if len(homes) == 1 else ""

    @cached_property
    def _faulty_keys(self) -> set[str]:
        """Dotted keys whose value is wrong, or that a misspelt or misplaced key was meant to be."""
        found = set()
        for violation in self.deviations:
            if violation.kind != "unknown":
                found.add(format_key_path(violation.key_path))
            elif violation.meant:
                found.add(format_key_path((*violation.key_path[:-1], violation.meant.name)))
            elif home := self.misplaced(violation):
                found.add(home)
        if self.root["eval"] and "eval" in self.release.absent_keys:
            found.add(self.release.checklist_key)
        return found

    def is_faulty(self, key: str) -> bool:
        """Whether this dotted key, or one above it, has a wrong value or was misspelt."""
        steps = key.split(".")
        return any(".".join(steps[:length]) in self._faulty_keys for length in range(len(steps) + 1))

    def resolved(self) -> dict[str, Any]:
        attempts = self.value("maxAttempts")
        format_command = {math.inf: "Infinity", -math.inf: "-Infinity"}.get(attempts, "NaN")
        return {
            "schemaVersion": written_schema(self.root),
            "name": self.value("name"),
            "prd": [prd.path for prd in self.prds],
            "eval": [checklist.path for checklist in self.checklists] or None,
            "agent": self.agent,
            "maxAttempts": attempts if math.isfinite(attempts) else format_command,
            "evaluate_enabled": self.validator_on,
            "chain_enabled": self.chain_on,
            "forbiddenFiles": self.listed("forbiddenFiles", self.default_forbidden_files),
            "forbiddenCommands": self.listed("constraints.forbiddenCommands", self.default_forbidden_commands),
        }
