"""What a run needs of this machine. It is shown in the plan, and is never a finding."""

from __future__ import annotations

import os
from typing import NamedTuple

from ..documents.quoting import code, outline
from ..project.process import Child, which
from ..project.programs import HOST_TOOLS
from ..recipe.spec_keys import AGENT_PROGRAMS
from ..rulebook.names import is_variable_name
from ..rulebook.subject import Subject


class Need(NamedTuple):
    need: str
    why: str
    present: bool | None  # None where it was not tested


def _start_node(root: str) -> Child | None:
    try:
        return Child(["node", "--version"], root, 10)
    except OSError:
        return None


def _programs(subject: Subject) -> dict[str, str]:
    settings = subject.settings
    preset = AGENT_PROGRAMS.get(settings.agent, settings.agent)
    manager = settings.written("constraints.packageManager").string.partition("@")[0].strip() or subject.project.manager
    found = {"git": "branches and checkpoints", manager: "the package manager"}
    found[settings.root["generator"]["command"].string or preset] = "the generator (its login is not tested)"
    if settings.evaluate_on:
        found.setdefault(settings.root["validator"]["command"].string or preset, "the evaluator")
    for command, resolution in subject.commands:
        reached = [
            *resolution.tools,
            *(p.words[0] for p in resolution.programs if p.words[0] in HOST_TOOLS and not p.optional),
        ]
        for tool in reached:
            through = " through make" if "make" in resolution.tools and tool in HOST_TOOLS else ""
            found.setdefault(tool, f"reached by {code(outline(command.node.string))}{through}")
    return found


def host_needs(subject: Subject) -> list[Need]:
    settings, files = subject.settings, subject.project.files
    node = _start_node(files.root)
    found = [
        Need(name, why, bool(files.kind(name)) if "/" in name else bool(which(name)))
        for name, why in _programs(subject).items()
    ]
    major = node.finish().out.lstrip("v").partition(".")[0] if node else ""
    found.insert(0, Need("node 20 or newer", "the harness", major.isdigit() and int(major) >= 20))
    if settings.smoke_on:
        found.append(Need("a Playwright browser", "SMOKE and EVALUATE; the full `doctor` tests it", None))
    for key, why in (("accountIdEnv", "CHAIN's operator account"), ("privateKeyEnv", "CHAIN's operator key (ECDSA)")):
        name = settings.root["chainValidation"]["operator"][key].string
        if settings.chain_on and is_variable_name(name):
            found.append(Need(name, f"{why}, exported in the shell", bool(os.environ.get(name))))
    return found
