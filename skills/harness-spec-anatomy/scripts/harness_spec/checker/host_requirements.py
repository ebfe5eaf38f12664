"""What a run needs of this machine. It is shown in the plan, and is never a finding."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import command_outline, format_code
from ..process.child import Child, which
from ..project.commands.known_programs import HOST_TOOLS
from ..project.watch_limit import count_paths, raise_limit_command, watch_limit
from ..recipe.acceptance import WEB
from ..recipe.spec_keys import AGENT_PROGRAMS
from ..releases.version_ranges import range_excludes
from ..rule_api.context import CheckContext
from ..rule_api.name_checks import is_variable_name

ACCOUNT_ID = re.compile(r"\d+\.\d+\.\d+", re.ASCII)
_ECDSA_KEY = re.compile(
    r"""
    (?:0x)?
    (?: [0-9a-f]{64}                                      # the raw key
      | 30 [0-9a-f]{2,40}  2b8104000a [0-9a-f]{64,220}    # DER, with the curve's id before the key
      | 30 [0-9a-f]{60,90} 2b8104000a [0-9a-f]*           # DER, with the curve's id after the key
    )
    """,
    re.VERBOSE | re.IGNORECASE,
)
# For each key of `chainValidation.operator`: what its variable is for, its valid form, and what to say of another.
_OPERATOR_VARIABLES = {
    "accountIdEnv": ("CHAIN's operator account", ACCOUNT_ID, "it must look like 0.0.123, with nothing after it"),
    "privateKeyEnv": ("CHAIN's operator key", _ECDSA_KEY, "it must be an ECDSA key in hex, with nothing after it"),
}


class HostNeed(NamedTuple):
    need: str
    why: str
    present: bool | None  # None if it was not tested
    fault: str = ""  # what is wrong, if it is there but cannot be used


class Watches(NamedTuple):
    """The paths that the harness would watch, and how many Linux allows."""

    paths: int
    limit: int
    installed: bool  # else the baseline's install will add many paths
    raise_command: str  # "" if today's paths fit


def count_watches(context: CheckContext) -> Watches | None:
    """Compare the project's size with the watch limit. Return None if the run has no such limit."""
    limit, files = watch_limit(), context.project.files
    if not limit:
        return None
    paths = count_paths(files.root)
    installed = bool(files.kind("node_modules") or files.kind(".pnp.cjs"))
    return Watches(paths, limit, installed, raise_limit_command(paths) if paths > limit else "")


def _watch_need(watches: Watches) -> HostNeed:
    name, why = "file watches", f"the project has {watches.paths:,} paths, and this host can watch {watches.limit:,}"
    if watches.raise_command:
        return HostNeed(name, why, False, f"run `{watches.raise_command}`")
    if not watches.installed:
        return HostNeed(name, f"{why}; an install adds many paths, so plan again after it", None)
    return HostNeed(name, why, True)


def _start_node(root: str) -> Child | None:
    try:
        return Child(["node", "--version"], root, 10)
    except OSError:
        return None


def _programs(context: CheckContext) -> dict[str, str]:
    """Return each program that a run starts, with the reason."""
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
            *(
                program.words[0]
                for program in resolution.programs
                if program.words[0] in HOST_TOOLS and not program.optional
            ),
        ]
        for tool in reached:
            through = " through make" if "make" in resolution.tools and tool in HOST_TOOLS else ""
            found.setdefault(tool, f"reached by {format_code(command_outline(command.node.string))}{through}")
    return found


def _node_needs(context: CheckContext, version: str) -> Iterator[HostNeed]:
    wanted = {"node 20 or newer": (">=20", "the harness")}
    for package in [context.project.top.root, *context.project.packages]:
        if allowed := package.manifest.root["engines"]["node"].string.strip():
            wanted.setdefault(f"node {allowed}", (allowed, f"`engines.node` in {package.manifest.path}"))
    for name, (allowed, why) in wanted.items():
        wrong = range_excludes(allowed, version)
        yield HostNeed(name, why, bool(version) and not wrong, f"this machine has {version}" if wrong else "")


def _operator_needs(context: CheckContext) -> Iterator[HostNeed]:
    for key, (why, valid_form, fault) in _OPERATOR_VARIABLES.items():
        name = context.settings.root["chainValidation"]["operator"][key].string
        if is_variable_name(name):
            value = os.environ.get(name, "").strip()
            valid = bool(valid_form.fullmatch(value))
            yield HostNeed(name, f"{why}, exported in the shell", valid, fault if value and not valid else "")


def host_needs(context: CheckContext, watches: Watches | None = None) -> list[HostNeed]:
    """Return the programs and variables that a run needs, and whether this machine has them."""
    files = context.project.files
    node = _start_node(files.root)
    programs = []
    for name, why in _programs(context).items():
        found = files.kind(name) if "/" in name else which(name)
        programs.append(HostNeed(name, why, bool(found)))
    version = node.finish().out.strip().lstrip("v") if node else ""
    needs = [*_node_needs(context, version if re.fullmatch(r"\d+\.\d+\.\d+", version) else ""), *programs]
    if watches:
        needs.append(_watch_need(watches))
    if not context.release.has_recipes:
        for name in ("Chromium", "a sandbox"):
            needs.append(HostNeed(name, "the judge; the run's own DOCTOR tests the browser", None))
    if context.settings.smoke_on:
        needs.append(
            HostNeed("a Playwright browser", "SMOKE and EVALUATE; `prove` and the full `doctor` test it", None)
        )
    elif WEB in context.recipe.acceptance.gates:
        needs.append(HostNeed("a Playwright browser", "the acceptance tests; `prove` tests it", None))
    if context.settings.chain_on:
        needs += _operator_needs(context)
    return needs
