"""Reading all that the rules will ask about, so that no rule opens a file, lists a folder or starts a program."""

from __future__ import annotations

import os

from ..project import git
from ..project.commands.command_effects import Resolution, created_by_install, resolve
from ..project.commands.known_programs import is_password_wrapper, script_file
from ..project.doctor import Doctor, Verdict
from ..project.gate_commands import HARDHAT_CONFIGS
from ..project.secret_scanner import SecretScanner
from ..project.solution_search import find_solutions
from ..project.source_facts import has_burner_wallet
from ..project.workspaces import Project
from ..recipe.gate_results import FAILS, GateResult, gate_results, needle_text
from ..recipe.gates import Command
from ..recipe.kept_brief import brief_state, is_brief_path, kept_briefs
from ..recipe.loader_model import is_recipe
from ..recipe.model import Recipe
from ..recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SIGNER_FILE, SMOKE, SPEC
from ..releases.known_releases import SUCCESSOR_FILE
from ..rule_api.context import Facts
from ..rule_api.schema_versions import Versions

_ALWAYS_LOOKED_AT = (
    SUCCESSOR_FILE,
    SPEC,
    ".claude/skills",
    SMOKE,
    CHECKLIST,
    OLD_CHECKLIST,
    ".gitignore",
    "app",
    "template.json",
)
MAX_OTHER_RECIPES = 20


def _wrapper_sources(project: Project, commands: list[tuple[Command, Resolution]]) -> dict[str, str]:
    """Return the source of each deploy script that asks for a password, by its folder."""
    sources = {}
    for command, resolution in commands:
        if command.role != "deploy":
            continue
        for wrapper in filter(is_password_wrapper, resolution.programs):
            paths = [f"{wrapper.folder}/{word}" for word in wrapper.words if "WithPK" in word]
            sources[wrapper.folder] = "".join(map(project.files.content, paths))
    return sources


def _other_recipes(recipe: Recipe, project: Project) -> list[str]:
    """Return the other recipe files: those beside this one, and those that a package script runs.

    If this one is missing, also look in other folders.
    """
    files, folder = recipe.files, recipe.spec.path.rpartition("/")[0]
    paths = [f"{folder}/{name}" for name in files.names(folder)]
    for script in project.root.scripts.values():
        if "harness" in script:
            paths += [word.strip("\"'").removeprefix("./") for word in script.split()]
    if not files.kind(recipe.spec.path):
        paths += [f"harness/{name}" for name in files.names("harness")]
        paths += filter(files.kind, (f"{name}/spec.yaml" for name in files.names(".")))
    others = [path for path in dict.fromkeys(paths) if path.endswith((".yaml", ".yml")) and path != recipe.spec.path]
    return [
        path
        for path in others[:MAX_OTHER_RECIPES]
        if not is_brief_path(path) and files.yaml(path).root["name"] and is_recipe(files.yaml(path).root)
    ]


def _undelivered_files(recipe: Recipe, gates: list[GateResult]) -> dict[str, list[str]]:
    """Return the files that the feature must add or change, each with the needles that it lacks today."""
    asked_for = [path for prd in recipe.prds for path in prd.deliverables if "/" in path]
    wanted: dict[str, list[str]] = {path: [] for path in asked_for if not recipe.files.kind(path)}
    for result in gates:
        if result.state == FAILS and result.gate.kind in ("required", "text"):
            needles = wanted.setdefault(result.gate.path, [])
            if result.needle:
                needles.append(needle_text(result.needle))
    return wanted


def _doctor_verdict(doctor: Doctor, recipe: Recipe, versions: Versions) -> Verdict:
    """Return doctor's verdict. If doctor reads another schema than the one we check, its refusal does not count."""
    verdict = doctor.verdict()
    if verdict.refuses_schema_3 and versions.forced:
        return Verdict("too-old")
    about_version = verdict.state == "failed" and "schemaVersion" in verdict.messages[0]
    if about_version and versions.agree and versions.model.older_keys and recipe.settings.loads:
        return Verdict("other-version")
    return verdict


def _look_up_paths(recipe: Recipe, commands: list[tuple[Command, Resolution]]) -> None:
    """Look up each path that a rule may ask about. `Files` remembers the answers."""
    files = recipe.files
    allowed = (path.string for pattern in recipe.patterns for path in pattern.allowed)
    asked_for = (path for prd in recipe.prds for path in prd.deliverables)
    for path in (*_ALWAYS_LOOKED_AT, *recipe.settings.default_forbidden_files, *allowed, *asked_for):
        files.kind(path)
    scripts = (script_file(program) for _, found in commands for program in found.programs)
    for path in filter(None, (*scripts, recipe.settings.root["seed"]["repo"].string)):
        files.kind(path)


def _acceptance_has_hardhat(recipe: Recipe) -> bool:
    folder = recipe.acceptance.settings.root["contracts"]["folder"].string or "."
    return recipe.acceptance.on and any(recipe.files.kind(f"{folder}/{name}") for name in HARDHAT_CONFIGS)


def collect_facts(
    recipe: Recipe, project: Project, versions: Versions, doctor: Doctor, scanner: SecretScanner
) -> Facts:
    """Read everything that the rules need. `doctor` and `scanner` are already running, so wait for them last."""
    files = recipe.files
    present = [gate.path for gate in recipe.gates if gate.kind == "forbidden" and files.kind(gate.path)]
    ignorable = [*present, SIGNER_FILE] if recipe.settings.chain_on else present
    probe = None if files.pending else git.IgnoreProbe(files.root, ignorable)
    recipe.read_all()
    project.read_all()
    lines = {line: resolve(project, line) for line in {command.line for command in recipe.commands}}
    commands = [(command, lines[command.line]) for command in recipe.commands]
    _look_up_paths(recipe, commands)
    gates = gate_results(files, recipe.gates)
    return Facts(
        commands=commands,
        created_by_install=created_by_install(project),
        gates=gates,
        solutions=find_solutions(files, _undelivered_files(recipe, gates)),
        ignored=probe.ignored() if probe else git.ignored_paths(files, ignorable),
        burner_wallet=recipe.settings.chain_on and has_burner_wallet(project, project.app),
        gitignore_is_link=os.path.islink(files.locate(".gitignore")),
        wrapper_sources=_wrapper_sources(project, commands),
        other_recipes=_other_recipes(recipe, project) if recipe.settings.release.has_recipes else [],
        briefs=[brief_state(files, path) for path in kept_briefs(files, recipe.spec.path)],
        scan_result=scanner.result(),
        doctor=_doctor_verdict(doctor, recipe, versions),
        windows=os.name == "nt",
        acceptance_server=resolve(project, recipe.acceptance.settings.root["server"]["command"].string),
        acceptance_has_hardhat=_acceptance_has_hardhat(recipe),
    )
