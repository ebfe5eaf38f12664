"""Chooses a recipe's commands from the project's scripts, by what they run and not by their names."""

from __future__ import annotations

import re
import shlex
from typing import NamedTuple

from ..releases.known_releases import CURRENT, Release, newest_release_for_schema
from .commands.command_effects import Program, resolve, resolve_script
from .commands.known_programs import ENDLESS_PURPOSES, filters_forge_tests, purpose
from .installed_harness import Harness
from .remembered import remembered
from .workspaces import Package, Project

HARDHAT_CONFIGS = ("hardhat.config.ts", "hardhat.config.cts", "hardhat.config.js", "hardhat.config.cjs")
_RUN_SCRIPT = {"yarn": "yarn", "npm": "npm run", "pnpm": "pnpm run"}
_RUN_BINARY = {"yarn": "yarn", "npm": "npx", "pnpm": "pnpm exec"}


class Deploy(NamedTuple):
    command: str
    key_variable: str


def release_to_write(harness: Harness, schema: int | None = None) -> Release:
    """Return the release to write a recipe for.

    It is that of `--schema`, else the pinned one if it runs our recipes inside the project, else the current one.
    """
    if schema:
        return newest_release_for_schema(schema)
    pinned = harness.release
    return pinned if pinned and pinned.has_recipes and pinned.has_presets else CURRENT


def contract_workspaces(project: Project) -> dict[str, Package]:
    """Return the first package that uses Hardhat and the first that uses Foundry, by the tool's name."""
    config_files = {"hardhat": HARDHAT_CONFIGS, "foundry": ("foundry.toml",)}
    programs = {"hardhat": "hardhat ", "foundry": "forge "}
    found: dict[str, Package] = {}
    for package in [*project.workspaces, project.root]:
        for kind, names in config_files.items():
            runs_it = any(line.startswith(programs[kind]) for line in package.scripts.values())
            if runs_it or any(project.files.kind(package.path(name)) for name in names):
                found.setdefault(kind, package)
    return found


def command_in_package(project: Project, package: Package, words: str, *, script: bool) -> str:
    """Return the command that runs a script, or else a binary, in `package` from the project's root."""
    manager, name = project.manager, shlex.quote(package.name or f"./{package.folder}")
    run = _RUN_SCRIPT[manager] if script else _RUN_BINARY[manager]
    if package is project.root:
        return f"{run} {words}"
    if manager == "npm":
        where = f"--workspace {shlex.quote(package.folder)}"
        return f"npm run {words} {where}" if script else f"npm exec {where} -- {words}"
    if manager == "yarn":
        return f"yarn workspace {name} {words}" if package.name else f"yarn --cwd {name} {words}"
    return f"pnpm --filter {name} {'run' if script else 'exec'} {words}"


def _script_command(project: Project, package: Package, name: str) -> str:
    """Return the command for a script. It uses `run` if Yarn has a command of the same name, such as `check`."""
    command = command_in_package(project, package, shlex.quote(name), script=True)
    if project.manager == "yarn" and name not in resolve(project, command).scripts:
        return command_in_package(project, package, f"run {shlex.quote(name)}", script=True)
    return command


def _is_unfit(program: Program, wanted: str) -> bool:
    """Return whether a program spoils a gate: it never ends, rewrites files, skips tests or uses a live network."""
    live = any(re.match(r"--(fork-url|rpc-url)|hedera_?(test|main)net$", word, re.I) for word in program.words)
    return purpose(program) in {*ENDLESS_PURPOSES, "rewrite"} - {wanted} or filters_forge_tests(program) or live


@remembered("command")
def command_for(project: Project, package: Package, wanted: str, name: str = "") -> str:
    """Return the command of the simplest script that does `wanted` in `package` alone.

    If there is none, use the script called `name`. If that is missing too, return "".
    """
    choices = []
    for owner in dict.fromkeys([project.root, package]):
        for script in list(owner.scripts)[:300]:
            resolution = resolve_script(project, owner, script)
            programs = resolution.programs
            fits = not resolution.missing and not any(
                _is_unfit(program, wanted) or program.folder != package.folder for program in programs
            )
            does_it = any(purpose(program) == wanted for program in programs)
            if fits and programs and (does_it or (script == name and owner is package)):
                length = sum(len(program.words) for program in programs)
                rank = (not does_it, owner is not project.root, (name or wanted) not in script, length, len(script))
                choices.append((rank, _script_command(project, owner, script)))
    return min(choices)[1] if choices else ""


def _hardhat_config(project: Project, package: Package) -> str:
    config = "".join(project.files.content(package.path(f"hardhat.config.{end}")) for end in ("ts", "js", "cjs"))
    return re.sub(r"(?m)^\s*//.*", "", config)


@remembered("tests-use-fork")
def contract_tests_use_fork(project: Project, contracts: str) -> bool:
    """Return whether the contracts' tests run on a fork of a live network, which makes them slow and unreliable."""
    package = contract_workspaces(project).get(contracts)
    if not package:
        return False
    if contracts == "foundry":
        return bool(re.search(r"(?m)^\s*eth_rpc_url\s*=", project.files.content(package.path("foundry.toml"))))
    tests = (line for line in package.scripts.values() if "hardhat test" in line)
    forking = re.search(r"\bforking\s*:\s*\{([^}]*)", _hardhat_config(project, package))
    always = forking and not re.search(r"\benabled\s*:\s*(?!\s|true\b)", forking[1])
    return bool(always) or any(re.search(r"\w*FORK\w*=(true|1)\b", line) for line in tests)


def gate_commands(project: Project, contracts: str) -> dict[str, str]:
    """Return the gate commands by name, for the app and the chosen contracts only.

    The root's `lint` is not used if it may need the tools of other workspaces.

    The build comes before the type check, since it renews the types that an abandoned run leaves in `.next`.
    """
    app = project.app
    commands = {"install": f"{project.manager} install"}
    if package := contract_workspaces(project).get(contracts):
        steps = ["compile"] if contract_tests_use_fork(project, contracts) else ["compile", "test"]
        for step in steps:
            commands[f"contracts-{step}"] = command_for(project, package, f"{contracts}-{step}", step)
    for name in ("lint", "build", "types"):
        commands[name] = command_for(project, app, name, "" if name == "types" else name)
    return {name: command for name, command in commands.items() if command}


@remembered("dev-server")
def dev_server(project: Project) -> tuple[str, str]:
    """Return the dev server's command and address. The command is "" if the project has none."""
    app = project.app
    command = command_for(project, app, "dev", "dev")
    words = " ".join(word for program in resolve(project, command).programs for word in program.words)
    port = re.search(r"(?:-p|--port)[ =](\d{2,5})", words)
    if words.startswith("vite"):  # the harness's FORCE_COLOR=0 turns its colours on, which hides the address
        command = f"NO_COLOR=1 {command}"
    return command, f"http://localhost:{port[1] if port else 3000}"


def _hardhat_testnet(project: Project, package: Package) -> str:
    """Return the name that Hardhat's config gives to testnet, or ""."""
    found = re.search(r"""(?i)["']?\b((?:hedera[_-]?)?testnet)["']?\s*:\s*\{""", _hardhat_config(project, package))
    return found[1] if found else ""


@remembered("deploy-records")
def has_deploy_records(project: Project) -> bool:
    """Return whether hardhat-deploy has records of testnet contracts here. Git usually ignores them."""
    package = contract_workspaces(project).get("hardhat")
    if not package:
        return False
    names = project.files.names(package.path(f"deployments/{_hardhat_testnet(project, package)}"))
    return any(name.endswith(".json") for name in names)


def hardhat_deploy(project: Project, tags: list[str]) -> Deploy | None:
    """Return a command that calls `hardhat deploy` directly, past the scaffold's password wrapper.

    `--reset` gives each attempt fresh contracts. It is left out if it would delete the user's own records.
    """
    package = contract_workspaces(project).get("hardhat")
    if not package:
        return None
    config, network = _hardhat_config(project, package), _hardhat_testnet(project, package)
    names = re.findall(r"""process\.env(?:\.|\[["'])(\w*(?:PRIVATE|OPERATOR|DEPLOYER)_KEY)\b""", config)
    if not network or not names:
        return None
    reset = "" if has_deploy_records(project) else " --reset"
    only = f" --tags {shlex.quote(','.join(tags))}" if tags else ""
    words = f"hardhat deploy --network {network}{reset}{only}"
    return Deploy(command_in_package(project, package, words, script=False), names[0])
