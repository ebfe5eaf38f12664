"""What a run needs of this machine. It is shown in the plan, and is never a finding."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import code, outline
from ..process.child import Child, which
from ..project.commands.known_programs import HOST_TOOLS
from ..recipe.spec_keys import AGENT_PROGRAMS
from ..releases.version_ranges import rules_out
from ..rule_api.context import CheckContext
from ..rule_api.name_checks import is_variable_name

_OPERATOR = {
    "accountIdEnv": ("CHAIN's operator account", r"\d+\.\d+\.\d+", "it must look like 0.0.123, with nothing after it"),
    "privateKeyEnv": (
        "CHAIN's operator key",
        r"(?i)(?:0x)?(?:[0-9a-f]{64}|30[0-9a-f]{2,40}2b8104000a[0-9a-f]{64,220}|30[0-9a-f]{60,90}2b8104000a[0-9a-f]*)",
        "it must be an ECDSA key in hex, with nothing after it",
    ),
}


class Need(NamedTuple):
    need: str
    why: str
    present: bool | None  # None where it was not tested
    fault: str = ""  # where it is there, but not as it must be


def _start_node(root: str) -> Child | None:
    try:
        return Child(["node", "--version"], root, 10)
    except OSError:
        return None


def _programs(context: CheckContext) -> dict[str, str]:
    settings = context.settings
    preset = AGENT_PROGRAMS.get(settings.agent, settings.agent)
    manager = settings.written("constraints.packageManager").string.partition("@")[0].strip() or context.project.manager
    found = {"git": "branches and checkpoints", manager: "the package manager"}
    found[settings.root["generator"]["command"].string or preset] = "the generator (its login is not tested)"
    if settings.evaluate_on:
        found.setdefault(settings.root["validator"]["command"].string or preset, "the evaluator")
    for command, resolution in context.commands:
        reached = [
            *resolution.tools,
            *(p.words[0] for p in resolution.programs if p.words[0] in HOST_TOOLS and not p.optional),
        ]
        for tool in reached:
            through = " through make" if "make" in resolution.tools and tool in HOST_TOOLS else ""
            found.setdefault(tool, f"reached by {code(outline(command.node.string))}{through}")
    return found


def _node_needs(context: CheckContext, version: str) -> Iterator[Need]:
    wanted = {"node 20 or newer": (">=20", "the harness")}
    for package in [context.project.top.root, *context.project.packages]:
        if allowed := package.manifest.root["engines"]["node"].string.strip():
            wanted.setdefault(f"node {allowed}", (allowed, f"`engines.node` in {package.manifest.path}"))
    for name, (allowed, why) in wanted.items():
        wrong = rules_out(allowed, version)
        yield Need(name, why, bool(version) and not wrong, f"this machine has {version}" if wrong else "")


def host_needs(context: CheckContext) -> list[Need]:
    settings, files = context.settings, context.project.files
    node = _start_node(files.root)
    found = [
        Need(name, why, bool(files.kind(name)) if "/" in name else bool(which(name)))
        for name, why in _programs(context).items()
    ]
    version = node.finish().out.strip().lstrip("v") if node else ""
    found[:0] = _node_needs(context, version if re.fullmatch(r"\d+\.\d+\.\d+", version) else "")
    if not context.release.has_recipes:
        found += [
            Need(name, "the judge; the run's own DOCTOR tests the browser", None) for name in ("Chromium", "a sandbox")
        ]
    if settings.smoke_on:
        found.append(Need("a Playwright browser", "SMOKE and EVALUATE; `prove` and the full `doctor` test it", None))
    for key, (why, form, fault) in _OPERATOR.items():
        name = settings.root["chainValidation"]["operator"][key].string
        if settings.chain_on and is_variable_name(name):
            value = os.environ.get(name, "").strip()
            sound = bool(re.fullmatch(form, value))
            found.append(Need(name, f"{why}, exported in the shell", sound, fault if value and not sound else ""))
    return found
