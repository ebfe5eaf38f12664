"""Models the harness's loader: which recipe files it refuses, and which settings it gets from the others."""

from __future__ import annotations

import math
import os
import posixpath
from functools import cached_property
from typing import Any, NamedTuple

from ..parsing.nodes import ABSENT, KeyPath, Node, format_key_path, js_trim
from ..releases.known_releases import RELEASES, Release, newest_release_for_schema
from .schema import REFUSED, Field, SchemaViolation, find_violations
from .spec_keys import JS_MEMBERS, PACKAGE_MANAGERS, PRD, RETIRED_KEYS, is_declared, spec_schema


class FileReference(NamedTuple):
    """A file that the recipe names, or gets by default (then `node` is ABSENT)."""

    key: str
    path: str
    node: Node


class LoadError(NamedTuple):
    """A load error that the check of each value's type cannot find."""

    key: str
    node: Node
    message: str
    remedy: str


def written_schema(root: Node) -> int:
    """Return the schema version that a recipe file was written for."""
    version = root["schemaVersion"]
    if version:
        return {"1": 1, "2": 2}.get(str(version.value) if version.type in ("number", "string") else "", 3)
    misspelt = any(name.lower().replace("_", "") == "schemaversion" for name in root.entries)
    return 3 if misspelt or root["eval"] or not root.entries else 1


def release_for_recipe(root: Node) -> Release:
    """Return the newest release that runs a recipe file as it is written."""
    schema = written_schema(root)
    cloning = [release for release in RELEASES.values() if release.clones_seed and schema in release.reads]
    return cloning[-1] if cloning and root["seed"] else newest_release_for_schema(schema)


def is_recipe(root: Node) -> bool:
    """Return whether a file is a recipe file. Another tool's file of the same name shares few keys with one."""
    distinctive = [name for name in root.entries if name not in ("name", "description") and "." not in name]
    known = [name for name in distinctive if is_declared(name) or name == "seed"]
    return not distinctive or bool(root["schemaVersion"] and root["baseline"]) or 3 * len(known) >= len(distinctive)


class Settings:
    """The settings that one release's loader gets from a recipe file.

    If the loader would drop a value, its default is used.
    """

    def __init__(self, root: Node, release: Release, project_root: str, shape: Field | None = None) -> None:
        self.root = root
        self.release = release
        self.project_root = project_root
        self.shape = shape or spec_schema(release)
        self.violations: list[SchemaViolation] = find_violations(root, self.shape)
        self._dropped_paths = {
            violation.key_path for violation in self.violations if violation.kind in ("type", "value", "unneeded")
        }

    def written(self, key: str) -> Node:
        """Return the node at a dotted key, or ABSENT if it is missing or the loader drops it."""
        key_path: KeyPath = tuple(key.split("."))
        return ABSENT if key_path in self._dropped_paths else self.root.follow(key_path)

    def value(self, key: str) -> Any:
        """Return the value at a dotted key, or else its default."""
        node, field = self.written(key), self.shape.at(tuple(key.split(".")))
        return node.plain() if node else field and field.default

    def _reference(self, key: str, node: Node, default: str = "") -> FileReference:
        path = posixpath.normpath(node.string if node else default)
        inside = self.project_root.replace(os.sep, "/").rstrip("/") + "/"
        return FileReference(key, path.removeprefix(inside), node)

    def _references(self, key: str) -> list[FileReference]:
        node = self.root[key]
        return [self._reference(key, item) for item in node.items or [node] if js_trim(item.string)]

    @cached_property
    def prds(self) -> list[FileReference]:
        return self._references("prd") if self.root["prd"] else [self._reference("prd", ABSENT, PRD)]

    @property
    def checklist_key(self) -> str:
        """Return the key that names the checklists.

        A `contract` key in a schema 3 recipe is reported once. Its checklist is still read.
        """
        return "contract" if self.root["contract"] and not self.root["eval"] else self.release.checklist_key

    @property
    def id_letter(self) -> str:
        """Return the letter that assertion ids start with. It depends on the key that names the checklist."""
        return next(release.id_letter for release in RELEASES.values() if release.checklist_key == self.checklist_key)

    @cached_property
    def checklists(self) -> list[FileReference]:
        return self._references(self.checklist_key)

    @property
    def has_checklist_per_prd(self) -> bool:
        """Return whether the checklists are a list, with one for each PRD."""
        return self.root[self.checklist_key].type == "list"

    def validator_file(self, name: str) -> FileReference | None:
        """Return the file that `validators.<name>` names, or its default."""
        key = f"validators.{name}"
        path = self.value(key)
        return None if path is None else self._reference(key, self.written(key), path)

    @property
    def agent(self) -> str:
        return js_trim(self.value("agent") or self.release.default_agent)

    @property
    def attempts(self) -> float:
        """Return the number of attempts that each increment gets."""
        limit = self.value("maxAttempts")
        if limit <= 0 or math.isnan(limit):
            return 0
        return math.inf if math.isinf(limit) else math.ceil(limit)

    def _is_enabled(self, key: str) -> bool:
        return self.root[key].type == "mapping" and self.root[key]["enabled"].value is not False

    @property
    def validator_on(self) -> bool:
        return self._is_enabled("validator")

    @property
    def chain_on(self) -> bool:
        return self._is_enabled("chainValidation")

    @property
    def smoke_on(self) -> bool:
        return bool(self.written("validators.playwright"))

    @property
    def evaluate_on(self) -> bool:
        return self.smoke_on and self.validator_on and bool(self.checklists)

    @property
    def stages(self) -> list[str]:
        """Return the stages of a run. CHAIN grades nothing without EVALUATE, though the signer is still funded."""
        on = {"SMOKE": self.smoke_on, "EVALUATE": self.evaluate_on, "CHAIN": self.chain_on and self.evaluate_on}
        return ["ASSERT", *(stage for stage, running in on.items() if running)]

    @property
    def obstacle(self) -> str:
        """Return why a recipe that loads still makes no attempt, or ""."""
        if self.validator_on and not self.checklists:
            return f"preflight fails: `validator` is on without `{self.checklist_key}`"
        return "" if self.attempts else "`maxAttempts` allows no attempt"

    @property
    def runs_in_clone(self) -> bool:
        """Return whether the run works in a clone of another repository."""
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
        """Return the declared package manager's name, or "" if it is not yarn, npm or pnpm."""
        declared = js_trim(self.written("constraints.packageManager").string).lower()
        return next((manager for manager in PACKAGE_MANAGERS if declared.startswith(manager)), "")

    @property
    def default_forbidden_files(self) -> list[str]:
        return [".env", *(f"{folder.string}/.env" for folder in self.written("constraints.workspaces").strings)]

    @property
    def default_forbidden_commands(self) -> list[str]:
        return [
            f"{tool} {verb}" for tool in PACKAGE_MANAGERS if tool != self.package_manager for verb in ("install", "run")
        ]

    def listed(self, key: str, default: list[str]) -> list[str]:
        """Return the strings of the list at a dotted key, or `default`."""
        node = self.written(key)
        return [item.string for item in node.strings] if node else default

    @cached_property
    def refusals(self) -> list[LoadError]:
        """Return the load errors that are not schema violations."""
        found = [
            LoadError(name, node.key_or_self, f"`{name}` is refused by the loader", RETIRED_KEYS.get(name, "remove it"))
            for name, node in self.root.entries.items()
            if name in self.shape.unread and (name in RETIRED_KEYS or name in JS_MEMBERS)
        ]
        return found + self._baseline_refusals() + self._checklist_count_refusals()

    def _baseline_refusals(self) -> list[LoadError]:
        found = []
        commands = self.baseline["commands"]
        has_install = any(item["name"].value == "install" for item in commands.items)
        if commands.items and not has_install:
            message = "no baseline command has the name `install`"
            found.append(
                LoadError("baseline", commands.key_or_self, message, "give the install command `name: install`")
            )
        if (
            "baseline" not in self.release.required_keys
            and self.root.entries
            and not (self.baseline or self.runs_in_clone)
        ):
            key = "baseline" if self.shape.at(("baseline",)) else "extend.baseline"
            found.append(
                LoadError("baseline", self.root, f"`{key}` is missing", "add it, with a command named `install`")
            )
        return found

    def _checklist_count_refusals(self) -> list[LoadError]:
        checklists, prds = len(self.root["eval"].items), len(self.root["prd"].items) or 1
        if self.release.lists_checklists and checklists not in (0, prds) and ("prd",) not in self._dropped_paths:
            message = f"`eval` lists {checklists} checklist(s) for {prds} PRD(s)"
            return [
                LoadError("eval", self.root["eval"].key_or_self, message, "list one for each PRD, in the same order")
            ]
        return []

    @cached_property
    def refused_keys(self) -> list[str]:
        """Return the top-level key of every load error."""
        paths = [violation.key_path for violation in self.violations if violation.fault == REFUSED]
        keys = [str(path[0]) if path else "schemaVersion" for path in paths]
        return keys + [refusal.key for refusal in self.refusals]

    @property
    def loads(self) -> bool:
        return bool(self.root) and not self.refused_keys

    def misplaced(self, violation: SchemaViolation) -> str:
        """Return the dotted key where an unknown key belongs, if exactly one unused key has its name. Else ""."""
        name = violation.key_path[-1]
        candidates = [
            path
            for path, _ in self.shape.declared_keys()
            if path[-1] == name and 0 not in path and not self.root.follow(path)
        ]
        return format_key_path(candidates[0]) if len(candidates) == 1 else ""

    @cached_property
    def _faulty_keys(self) -> set[str]:
        """Return the dotted keys whose value is wrong, and those that were misspelt or misplaced."""
        found = set()
        for violation in self.violations:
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
        """Return whether this dotted key, or one above it, has a wrong value or was misspelt."""
        steps = key.split(".")
        return any(".".join(steps[:length]) in self._faulty_keys for length in range(len(steps) + 1))

    def resolved(self) -> dict[str, Any]:
        """Return the main settings as JSON data, with the defaults filled in."""
        attempts = self.value("maxAttempts")
        non_finite_name = {math.inf: "Infinity", -math.inf: "-Infinity"}.get(attempts, "NaN")
        return {
            "schemaVersion": written_schema(self.root),
            "name": self.value("name"),
            "prd": [prd.path for prd in self.prds],
            "eval": [checklist.path for checklist in self.checklists] or None,
            "agent": self.agent,
            "maxAttempts": attempts if math.isfinite(attempts) else non_finite_name,
            "evaluate_enabled": self.validator_on,
            "chain_enabled": self.chain_on,
            "forbiddenFiles": self.listed("forbiddenFiles", self.default_forbidden_files),
            "forbiddenCommands": self.listed("constraints.forbiddenCommands", self.default_forbidden_commands),
        }
