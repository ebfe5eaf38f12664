"""Which hedera-harness a project would run."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..documents.nodes import ABSENT, Node
from .app import Project

CURRENT = "2.0.0-rc.4"
LAST_FOR_SCHEMA_2 = "1.2.2"  # also what npm's `latest` tag gives
SUCCESSOR = 4  # in place of a schema: hedera-harness 3.x reads no recipes


class Harness(NamedTuple):
    version: str = ""  # as installed or written; "" where the project names none
    source: str = ""  # "installed", "dependency" or "script"
    node: Node = ABSENT  # the pin in package.json

    @property
    def floats(self) -> bool:
        return bool(self.source) and self.version in ("", "*", "latest")

    @property
    def schema(self) -> int | None:
        """The newest schema that it reads. None where the version says nothing, such as a git address."""
        if self.floats:
            return 2
        if self.version == "next":
            return 3
        wanted = re.fullmatch(
            r"(?:npm:hedera-harness@)?(\^|~|>=?|=|) ?v?(\d{1,5})(?:\.(\d{1,5}|x|\*))?[\w.+*-]*", self.version
        )
        if not wanted:
            return None
        if wanted[2] == "1":
            return 1 if wanted[3] in ("0", "1") and wanted[1] in ("", "~", "=") else 2
        return {"0": None, "2": 3}.get(wanted[2], SUCCESSOR)

    def reads(self, schema: int) -> bool:
        return schema in {1: (1,), 2: (1, 2), 3: (3,)}.get(self.schema or 0, ())


def find_harness(project: Project) -> Harness:
    pin = project.root.dependencies.get("hedera-harness", ABSENT)
    if installed := project.files.json("node_modules/hedera-harness/package.json").root["version"].string:
        return Harness(installed, "installed", pin)
    if pin.type == "string":
        return Harness(pin.string.strip(), "dependency", pin)
    fetched = r"\b(?:npx|pnpx|dlx|exec)(?: +-[\w-]*)* (?:--package=)?hedera-harness(?:@([^\s\"']+))?(?![\w-])"
    scripts = project.root.manifest.root["scripts"].entries.values()
    found = [Harness(m[1] or "", "script", node) for node in scripts if (m := re.search(fetched, node.string[:2000]))]
    return min(found, key=lambda harness: harness.floats, default=Harness())


def pin_command(project: Project, version: str) -> str:
    exact = {"yarn": "yarn add --dev --exact", "npm": "npm install --save-dev --save-exact", "pnpm": "pnpm add -D -E"}
    in_root = {"pnpm": " -w", "yarn": " -W" if project.classic_yarn else ""}.get(project.manager, "")
    return f"{exact[project.manager]}{in_root if project.workspaces else ''} hedera-harness@{version}"


def harness_command(project: Project, verb: str, spec: str, schema: int) -> str:
    """A command that works in this project, and starts a harness that reads `schema`."""
    harness = find_harness(project)
    if (
        harness.source not in ("installed", "dependency")
        or harness.floats
        or not (harness.reads(schema) or harness.schema is None)
    ):
        return f"npx hedera-harness@{CURRENT if schema == 3 else LAST_FOR_SCHEMA_2} {verb} {spec}"
    if project.root.scripts.get(f"harness:{verb}") == f"hedera-harness {verb} {spec}":
        return f"{'yarn' if project.manager == 'yarn' else project.manager + ' run'} harness:{verb}"
    start = {"yarn": "yarn", "npm": "npx", "pnpm": "pnpm exec"}[project.manager]
    return f"{start} hedera-harness {verb} {spec}"
