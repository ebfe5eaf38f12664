"""Rules about commands that the package manager refuses, or skips without an error."""

from __future__ import annotations

import re

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..project.commands.resolution import IdlePart, Missing, Resolution
from ..project.workspaces import Package
from ..recipe.gates import Command
from ..recipe.typo_suggestions import closest_name
from ..rule_api.command_rule_helpers import (
    ALL_COMMANDS,
    describe_failure_cost,
    edit_to_replace_word,
    edit_to_set_command,
    uses_of_other_managers,
)
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Severity, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.required_inputs import missing_input
from ..rule_api.sample_builders import JOURNEY, command, package, prd, spec

_NEEDS = f"package {ALL_COMMANDS}"
_MAX_NAMES_COMPARED = 500


def _workspaces_like(name: str, resolution: Resolution) -> list[Package]:
    """Return the workspaces that `name` seems to mean, in a form that the package manager does not accept."""
    bare_name = name.removeprefix("./").rstrip("/")
    return [
        workspace
        for workspace in resolution.workspaces
        if any(known == bare_name or known.endswith(f"/{bare_name}") for known in (workspace.name, workspace.folder))
    ]


def _is_asked_for(context: CheckContext, recipe_command: Command, kind: str, name: str, resolution: Resolution) -> bool:
    """Tell whether a PRD asks the agent to add `name`. That cannot help the baseline, which runs before the agent."""
    if recipe_command.role == "baseline" or kind == "command":
        return False
    if kind == "script":
        return bool(context.first_with_script(name))
    bare_name = name.removeprefix("./").removesuffix("/package.json")
    named = context.first_with_script(name) or context.first_with_words(bare_name)
    return bool(named) and not (kind in ("workspace", "filter") and _workspaces_like(name, resolution))


def _not_asked_for(
    context: CheckContext, recipe_command: Command, found: list[Missing], resolution: Resolution
) -> list[Missing]:
    """Return what no PRD asks for. A workspace or folder whose name is only a word of a sentence stays, as a guess."""
    unasked = []
    for missing in found:
        is_word = missing.kind in ("workspace", "folder") and missing.name.isalpha()
        if not _is_asked_for(context, recipe_command, missing.kind, missing.name, resolution):
            unasked.append(missing)
        elif is_word and not any(document.marks_as_name(missing.name) for document in context.recipe.prds):
            unasked.append(missing._replace(certain=False))
    return unasked


def _sorted_letters(name: str) -> list[str]:
    return sorted(filter(str.isalnum, name.lower()))


def _alternatives(missing: Missing, resolution: Resolution) -> tuple[list[str], bool]:
    """Return the names that the author may have meant, and whether the first of them is certain."""
    name = missing.name
    if missing.kind == "workspace" and (same := _workspaces_like(name, resolution)):
        return [workspace.name or workspace.folder for workspace in same], len(same) == 1
    scripts = missing.package.scripts if missing.package else ()
    known = [workspace.name for workspace in resolution.workspaces] if missing.kind == "workspace" else list(scripts)
    if near := closest_name(name, known[:_MAX_NAMES_COMPARED]):
        return [near.name], near.certain and _sorted_letters(near.name) == _sorted_letters(name)
    return [other for other in known if other.endswith(f":{name}")], False


def _missing_hit(context: CheckContext, recipe_command: Command, missing: Missing, resolution: Resolution) -> Hit:
    """Return the hit for a name that the command uses and the project does not have."""
    name, owner = missing.name, missing.package
    manifest = owner.manifest.path if owner else ""
    problem = {
        "script": f"{manifest} has no script" if owner else "no selected workspace has a script",
        "binary": f"{manifest} has no script or dependency binary named",
        "workspace": "there is no workspace",
        "folder": "there is no folder",
        "command": "npm has no command",
    }[missing.kind]
    alternatives, is_only_choice = _alternatives(missing, resolution)
    if missing.kind == "command":
        alternatives, is_only_choice = [f"run {name}"], bool(owner and name in owner.scripts)
        remedy = f"write {format_code('npm run ' + name)}"
    elif alternatives:
        remedy = f"did you mean {format_list(alternatives, 3)}?"
    elif recipe_command.role == "baseline":
        remedy = "correct the name, or add it to the project"
    else:
        remedy = "correct the name, add it to the project, or ask for it in the PRD"
    fix = (
        edit_to_replace_word(context, recipe_command, name, alternatives[0])
        if is_only_choice and missing.certain and not missing.nested
        else None
    )
    problem = "the project has no workspaces" if name == "*" and not owner else f"{problem} {format_code(name)}"
    message = f"{problem}, so {describe_failure_cost(recipe_command, missing.certain)}"
    cause = (missing.kind, name, manifest)
    return Hit(recipe_command.node, message, remedy, fix=fix, guess=not missing.certain, cause=cause)


def _is_misnamed(missing: Missing) -> bool:
    """Tell whether `missing-script` reports this. An unknown npm command is usually a script without `run`."""
    if missing.kind == "command":
        return missing.tool == "npm"
    return missing.kind in ("script", "binary", "workspace", "folder")


@rule("missing-script", ERROR, _NEEDS, bad=command("yarn biuld"), good=command("yarn build"), traits=Trait.ANY_HARNESS)
def missing_script(context: CheckContext) -> Hits:
    """A command names a script, binary, workspace or folder that does not exist.

    The rule follows scripts through other scripts, workspaces and `run-s`, as the project's package manager does. A
    name that the PRD asks for does not need to exist yet, except in the baseline, which runs before generation. The
    finding is a guess if the command line is more complex than commands joined by `&&`, or if a dependency that is not
    installed may provide a binary with that name.
    """
    prd_skip = missing_input(context, "PRD")
    for recipe_command, resolution in context.commands:
        if resolution.absent:
            yield Skip(resolution.absent, partial=True)
        if uses_of_other_managers(context, resolution):
            continue
        misnamed = list(filter(_is_misnamed, resolution.missing))
        unasked = _not_asked_for(context, recipe_command, misnamed, resolution)
        if unasked:
            first = max(unasked, key=lambda missing: missing.certain)
            prd_cannot_help = recipe_command.role == "baseline" or first.kind == "command"
            yield (
                prd_skip
                if prd_skip and not prd_cannot_help
                else _missing_hit(context, recipe_command, first, resolution)
            )


@rule(
    "missing-manifest",
    ERROR,
    f"app {ALL_COMMANDS}",
    bad={"package.json": None},
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS,
)
def missing_manifest(context: CheckContext) -> Hits:
    """A command needs a `package.json` that does not exist.

    A recipe belongs inside an app that already works. Without `package.json`, no script can run or be checked. The
    finding is a guess if an earlier program may create the file.
    """
    may_be_created, reported = False, set()
    for recipe_command, resolution in context.commands:
        for missing in resolution.missing:
            asked = recipe_command.role != "baseline" and (
                missing_input(context, "PRD") or context.first_with_file(missing.name)
            )
            if missing.kind == "manifest" and not asked and missing.name not in reported:
                reported.add(missing.name)
                certain = missing.certain and not may_be_created
                message = (
                    f"{missing.tool} needs {missing.name}, which does not exist, "
                    f"so {describe_failure_cost(recipe_command, certain)}"
                )
                at_root = missing.name == "package.json"
                remedy = (
                    "put `.harness/` in the app's root" if at_root else "name the folder that contains `package.json`"
                )
                yield Hit(recipe_command.node, message, remedy, guess=not certain)
                if at_root and not certain:
                    yield Skip("there is no package.json", partial=True)
        if recipe_command.role == "baseline" and resolution.programs and not resolution.uses:
            may_be_created = True


@rule(
    "command-refused",
    ERROR,
    _NEEDS,
    bad=command("yarn -s build"),
    good=command("yarn run --silent build"),
    traits=Trait.ANY_HARNESS,
)
def command_refused(context: CheckContext) -> Hits:
    """The project's package manager does not accept a flag or a command.

    Each package manager has its own flags and commands, and Yarn 3 removed many that Yarn 1 had. Yarn 3 also reads an
    unquoted `lint:*` as a file pattern, and fails when no file matches. The finding is a guess for releases after npm
    11, pnpm 10 and Yarn 4.
    """
    for recipe_command, resolution in context.commands:
        refused = [
            missing for missing in resolution.missing if not _is_misnamed(missing) and missing.kind != "manifest"
        ]
        if not refused or uses_of_other_managers(context, resolution):
            continue
        first = refused[0]
        name, tool = format_code(first.name), f"this project's {first.tool}"
        problem, remedy = {
            "flag": (
                f"{tool} does not accept {name} there",
                "remove the flag, or use one that this package manager has",
            ),
            "command": (f"{tool} has no command {name}", "use a command that this version of the package manager has"),
            "files": (f"Yarn's shell reads {name} as a file pattern", "put quotes around it in the script"),
        }[first.kind]
        message = f"{problem}, so {describe_failure_cost(recipe_command, first.certain)}"
        yield Hit(recipe_command.node, message, remedy, guess=not first.certain, cause=name)


def _as_filter(workspace: Package, written: str) -> str:
    """Return the pnpm filter that selects `workspace`: its folder if the author wrote that, or else its name."""
    if workspace.folder == written or not workspace.name:
        return f"./{workspace.folder}"
    return workspace.name


def _idle_severity(recipe_command: Command, idle: IdlePart, resolution: Resolution) -> Severity:
    """Return the severity for a part of a command that runs nothing. It is a note if the author may intend that."""
    if (idle.kind == "if-present" and recipe_command.role != "server") or (idle.nested and resolution.programs):
        return NOTE
    if recipe_command.role == "baseline" or resolution.programs:
        return WARNING
    return ERROR


def _idle_hit(context: CheckContext, recipe_command: Command, idle: IdlePart, resolution: Resolution) -> Hit:
    """Return the hit for a part of a command that does not run what it names."""
    name, tool, fix = format_code(idle.name), idle.tool, None
    if idle.kind == "shadowed":
        message = f"{format_code(f'{tool} {idle.name}')} is built into {tool}, so the script {name} does not run"
        remedy = f"write {format_code(f'{tool} run {idle.name}')}"
        return Hit(recipe_command.node, message, remedy, WARNING, guess=not idle.certain, cause=idle)
    problem, remedy = f"there is no script {name} to run", "correct the name, or ask for the script in the PRD"
    if idle.kind == "filter":
        meant = [_as_filter(workspace, idle.name) for workspace in _workspaces_like(idle.name, resolution)]
        problem = f"{name} matches no workspace"
        remedy = (
            f"write {format_list(meant, 3)}" if meant else "write a workspace's name, or `./` followed by its folder"
        )
        if len(meant) == 1 and idle.certain and not idle.nested:
            fix = edit_to_replace_word(context, recipe_command, idle.name, meant[0])
    outcome = {
        "baseline": "the baseline skips that check",
        "validator": "this gate skips that check" if resolution.programs else "this gate proves nothing",
        "deploy": "that part of the deploy does not happen",
        "server": "that part is not started"
        if resolution.programs
        else describe_failure_cost(recipe_command, idle.certain),
    }[recipe_command.role]
    message = f"{problem}, and {tool} does not treat that as an error, so {outcome}"
    severity = _idle_severity(recipe_command, idle, resolution)
    return Hit(recipe_command.node, message, remedy, severity, fix, guess=not idle.certain, cause=idle)


_PNPM_PROJECT = {
    **package('"packageManager": "pnpm@10.0.0"'),
    **spec(
        "baseline:\n  commands:\n    - name: install\n      command: pnpm install\n"
        "constraints:\n  packageManager: pnpm@10.0.0"
    ),
    **prd(f"Use pnpm, even where you are told to use Yarn.\n\n{JOURNEY}"),
    "pnpm-workspace.yaml": "packages: []",
}


@rule(
    "command-runs-nothing",
    ERROR,
    _NEEDS,
    bad=_PNPM_PROJECT | command("pnpm --filter web build"),
    good=_PNPM_PROJECT | command("pnpm --filter app build"),
    traits=Trait.ANY_HARNESS | Trait.SKIPS_GRADING,
)
def command_runs_nothing(context: CheckContext) -> Hits:
    """A command exits without running the script that it names.

    pnpm exits with status 0 when a filter matches nothing, and a filter that names a folder must start with `./`. If a
    script has the name of a built-in command, such as Yarn 1's `check`, the built-in command runs instead. If the
    command has `--if-present`, the finding is a note.
    """
    for recipe_command, resolution in context.commands:
        if resolution.missing or uses_of_other_managers(context, resolution):
            continue
        for idle in resolution.idle:
            kind = "filter" if idle.kind == "filter" else "script"
            if idle.kind == "if-present" and (resolution.programs or recipe_command.role == "baseline"):
                continue
            if idle.kind == "shadowed" or not _is_asked_for(context, recipe_command, kind, idle.name, resolution):
                yield _idle_hit(context, recipe_command, idle, resolution)
                break


def _rewrite_for_project_manager(context: CheckContext, recipe_command: Command, resolution: Resolution) -> Edit | None:
    """Return an edit that makes the command use the project's package manager, or None if that is not safe.

    Only a plain install and a plain script of the root package mean the same to Yarn, npm and pnpm.
    """
    if len(context.project.managers) != 1:
        return None
    manager, line = context.project.managers[0], recipe_command.node.string.strip()
    if re.fullmatch(r"yarn|(yarn|p?npm) install|p?npm i", line):
        return edit_to_set_command(context, recipe_command.node, f"{manager} install")
    script = re.fullmatch(r"(?:yarn|p?npm) (?:run )?([\w:-]+)", line)
    if script and resolution.scripts == [script[1]] and script[1] in context.project.root.scripts:
        return edit_to_set_command(context, recipe_command.node, f"{manager} run {script[1]}")
    return None


@rule(
    "wrong-package-manager",
    ERROR,
    _NEEDS,
    bad=command("npm install"),
    good=command("npx tsc --noEmit"),
    traits=Trait.ANY_HARNESS,
)
def wrong_package_manager(context: CheckContext) -> Hits:
    """A command or `constraints.packageManager` names a package manager that the project does not use.

    The rule reads the project's package manager from `packageManager` in `package.json`, or else from the lockfile. A
    different one fails or installs other versions, and it leaves a second lockfile. If it only runs a script, it may
    work, so the finding is a warning. A folder that has its own `package.json` and is not a workspace may use any
    package manager.
    """
    managers, declared = context.project.managers, context.settings.package_manager
    uses = [
        (recipe_command, resolution, use)
        for recipe_command, resolution in context.commands
        for use in uses_of_other_managers(context, resolution)
    ]
    installers = {use.tool for _, _, use in uses if use.installs and use.certain}
    for recipe_command, resolution, use in uses:
        message = f"this command uses {use.tool}, but the project uses {managers[0]}"
        severity = ERROR if use.tool in installers else WARNING
        fix = _rewrite_for_project_manager(context, recipe_command, resolution)
        remedy = f"rewrite the command for {managers[0]}"
        yield Hit(recipe_command.node, message, remedy, severity, fix, guess=not use.certain, cause=use.tool)
    if managers and declared and declared not in managers:
        node = context.settings.written("constraints.packageManager")
        fix = (
            edit_to_set_command(context, node, context.project.declared_manager or managers[0])
            if len(managers) == 1
            else None
        )
        message = f"the project uses {managers[0]}, but with this value the prompt forbids it"
        yield Hit(node, message, f"change the value to {managers[0]}", fix=fix, cause=declared)
