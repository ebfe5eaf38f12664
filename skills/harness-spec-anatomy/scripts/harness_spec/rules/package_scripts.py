"""Commands that the package manager refuses, or passes over."""

from __future__ import annotations

import re

from ..parsing.data_edits import Edit
from ..parsing.escaping import code, format_list
from ..project.commands.resolution import Idle, Missing, Resolution
from ..project.workspaces import Package
from ..recipe.gates import Command
from ..recipe.typo_suggestions import nearest
from ..rule_api.command_rule_helpers import ALL_COMMANDS, cost, foreign_uses, rewritten, with_word
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.required_inputs import missing_input
from ..rule_api.sample_builders import JOURNEY, command, package, prd, spec

_NEEDS = f"package {ALL_COMMANDS}"


def _workspaces_like(name: str, resolution: Resolution) -> list[Package]:
    """Those that it names, though not in a way that this manager takes."""
    plain = name.removeprefix("./").rstrip("/")
    return [
        each
        for each in resolution.workspaces
        if any(known == plain or known.endswith(f"/{plain}") for known in (each.name, each.folder))
    ]


def _is_asked_for(context: CheckContext, each: Command, kind: str, name: str, resolution: Resolution) -> bool:
    """Whether the agent is to add it. The baseline runs before the agent does."""
    if each.role == "baseline" or kind == "command":
        return False
    if kind == "script":
        return bool(context.first_with_script(name))
    named = context.first_with_script(name) or context.first_with_words(
        name.removeprefix("./").removesuffix("/package.json")
    )
    return bool(named) and not (kind in ("workspace", "filter") and _workspaces_like(name, resolution))


def _unasked(context: CheckContext, gate: Command, found: list[Missing], resolution: Resolution) -> list[Missing]:
    """Return what no PRD asks for. A workspace or folder whose name is only a word of a sentence stays, as a guess."""
    unasked = []
    for missing in found:
        is_word = missing.kind in ("workspace", "folder") and missing.name.isalpha()
        if not _is_asked_for(context, gate, missing.kind, missing.name, resolution):
            unasked.append(missing)
        elif is_word and not any(brief.marks_as_name(missing.name) for brief in context.recipe.prds):
            unasked.append(missing._replace(certain=False))
    return unasked


def _letters(name: str) -> list[str]:
    return sorted(filter(str.isalnum, name.lower()))


def _alternatives(missing: Missing, resolution: Resolution) -> tuple[list[str], bool]:
    """What may have been meant, and whether nothing else can have been."""
    name = missing.name
    if missing.kind == "workspace" and (same := _workspaces_like(name, resolution)):
        return [each.name or each.folder for each in same], len(same) == 1
    scripts = missing.package.scripts if missing.package else ()
    known = [each.name for each in resolution.workspaces] if missing.kind == "workspace" else list(scripts)
    if near := nearest(name, known[:500]):
        return [near.name], near.certain and _letters(near.name) == _letters(name)
    return [other for other in known if other.endswith(f":{name}")], False


def _missing(context: CheckContext, each: Command, missing: Missing, resolution: Resolution) -> Hit:
    name, holder = missing.name, missing.package
    manifest = holder.manifest.path if holder else ""
    what = {
        "script": f"{manifest} has no script" if holder else "no selected workspace has a script",
        "binary": f"{manifest} has no script, and no dependency with a binary,",
        "workspace": "there is no workspace",
        "folder": "there is no folder",
        "command": "npm has no command",
    }[missing.kind]
    alike, same_name = _alternatives(missing, resolution)
    if missing.kind == "command":
        alike, same_name = [f"run {name}"], bool(holder and name in holder.scripts)
        remedy = f"write {code('npm run ' + name)}"
    elif alike:
        remedy = f"did you mean {format_list(alike, 3)}?"
    else:
        remedy = f"correct the name, {'or add it' if each.role == 'baseline' else 'add it, or ask for it in the PRD'}"
    fix = with_word(context, each, name, alike[0]) if same_name and missing.certain and not missing.nested else None
    what = "the project has no workspaces" if name == "*" and not holder else f"{what} {code(name)}"
    message = f"{what}, so {cost(each, missing.certain)}"
    cause = (missing.kind, name, manifest)
    return Hit(each.node, message, remedy, fix=fix, guess=not missing.certain, cause=cause)


def _is_misnamed(missing: Missing) -> bool:
    return missing.kind in ("script", "binary", "workspace", "folder") or (missing.kind, missing.tool) == (
        "command",
        "npm",
    )


@rule("missing-script", ERROR, _NEEDS, bad=command("yarn biuld"), good=command("yarn build"), traits=Trait.ANY_HARNESS)
def missing_script(context: CheckContext) -> Hits:
    """A command names a script, binary, workspace or folder that does not exist.

    Scripts are followed through chains, workspaces and `run-s`, as the project's package manager would. One that the
    PRD asks for may be missing, except in the baseline, which runs before generation. It is a guess where the line is
    more than commands joined by `&&`, or where a dependency that is not installed may have a binary of that name.
    """
    unread_prd = missing_input(context, "PRD")
    for each, resolution in context.commands:
        if resolution.absent:
            yield Skip(resolution.absent, partial=True)
        found = [] if foreign_uses(context, resolution) else list(filter(_is_misnamed, resolution.missing))
        unasked = _unasked(context, each, found, resolution)
        if unasked:
            first = max(unasked, key=lambda one: one.certain)
            settled = each.role == "baseline" or first.kind == "command"
            yield unread_prd if unread_prd and not settled else _missing(context, each, first, resolution)


@rule(
    "missing-manifest",
    ERROR,
    f"app {ALL_COMMANDS}",
    bad={"package.json": None},
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS,
)
def missing_manifest(context: CheckContext) -> Hits:
    """A command needs a `package.json` where there is none.

    A recipe belongs inside an app that already works. Without the manifest, no script can be run, and none can be
    checked either. It is a guess where an earlier program may write the file.
    """
    made, reported = False, set()
    for each, resolution in context.commands:
        for missing in resolution.missing:
            asked = each.role != "baseline" and (missing_input(context, "PRD") or context.first_with_file(missing.name))
            if missing.kind == "manifest" and not asked and missing.name not in reported:
                reported.add(missing.name)
                certain = missing.certain and not made
                message = f"{missing.tool} needs {missing.name}, which does not exist, so {cost(each, certain)}"
                at_root = missing.name == "package.json"
                remedy = "put `.harness/` in the app's root" if at_root else "name the folder that holds the manifest"
                yield Hit(each.node, message, remedy, guess=not certain)
                if at_root and not certain:
                    yield Skip("there is no package.json", partial=True)
        made |= each.role == "baseline" and bool(resolution.programs) and not resolution.uses


@rule(
    "command-refused",
    ERROR,
    _NEEDS,
    bad=command("yarn -s build"),
    good=command("yarn run --silent build"),
    traits=Trait.ANY_HARNESS,
)
def command_refused(context: CheckContext) -> Hits:
    """The project's package manager does not take a flag or a command.

    Each has its own, and Yarn 3 dropped many of Yarn 1's. Its shell also takes an unquoted `lint:*` for file names,
    and fails on finding none. For a release later than npm 11, pnpm 10 or Yarn 4, this is a guess.
    """
    for each, resolution in context.commands:
        refused = [one for one in resolution.missing if not _is_misnamed(one) and one.kind != "manifest"]
        for missing in refused[:1] if not foreign_uses(context, resolution) else ():
            name, tool = code(missing.name), f"this project's {missing.tool}"
            what, remedy = {
                "flag": (f"{tool} does not take {name} there", "remove the flag, or use this manager's own"),
                "command": (f"{tool} has no command {name}", "write it as this release of the manager has it"),
                "files": (f"Yarn's shell takes {name} for file names", "put it in quotes in the script"),
            }[missing.kind]
            yield Hit(
                each.node, f"{what}, so {cost(each, missing.certain)}", remedy, guess=not missing.certain, cause=name
            )


def _idle(context: CheckContext, each: Command, idle: Idle, resolution: Resolution) -> Hit:
    name, tool, fix = code(idle.name), idle.tool, None
    if idle.kind == "shadowed":
        what = f"{code(f'{tool} {idle.name}')} is built into {tool}, so the script {name} does not run"
        return Hit(
            each.node, what, f"write {code(f'{tool} run {idle.name}')}", WARNING, guess=not idle.certain, cause=idle
        )
    what, remedy = f"there is no script {name} to run", "correct the name, or ask for the script in the PRD"
    if idle.kind == "filter":
        same = _workspaces_like(idle.name, resolution)
        meant = [f"./{one.folder}" if one.folder == idle.name or not one.name else one.name for one in same]
        what = f"{name} matches no workspace"
        remedy = f"write {format_list(meant, 3)}" if meant else "give a workspace's name, or its folder after `./`"
        if len(meant) == 1 and idle.certain and not idle.nested:
            fix = with_word(context, each, idle.name, meant[0])
    outcome = {
        "baseline": "the baseline proves less than it seems to",
        "validator": "this gate proves less than it seems to" if resolution.programs else "this gate proves nothing",
        "deploy": "that part of the deploy does not happen",
        "server": "that part is not started" if resolution.programs else cost(each, idle.certain),
    }[each.role]
    allowed = (idle.kind == "if-present" and each.role != "server") or (idle.nested and resolution.programs)
    severity = NOTE if allowed else WARNING if each.role == "baseline" or resolution.programs else ERROR
    message = f"{what}, and {tool} passes over that with exit 0, so {outcome}"
    return Hit(each.node, message, remedy, severity, fix, guess=not idle.certain, cause=idle)


_PNPM = {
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
    bad=_PNPM | command("pnpm --filter web build"),
    good=_PNPM | command("pnpm --filter app build"),
    traits=Trait.ANY_HARNESS | Trait.SKIPS_GRADING,
)
def command_runs_nothing(context: CheckContext) -> Hits:
    """A command exits without running the script that it names.

    pnpm exits 0 when a filter matches nothing, and a folder is a filter only after `./`. A built-in command, such as
    Yarn 1's `check`, wins over a script of its name. Where `--if-present` allows for the absence, this is a note.
    """
    for each, resolution in context.commands:
        for idle in resolution.idle if not resolution.missing and not foreign_uses(context, resolution) else ():
            kind = "filter" if idle.kind == "filter" else "script"
            if idle.kind == "if-present" and (resolution.programs or each.role == "baseline"):
                continue
            if idle.kind == "shadowed" or not _is_asked_for(context, each, kind, idle.name, resolution):
                yield _idle(context, each, idle, resolution)
                break


def _for_own_manager(context: CheckContext, each: Command, resolution: Resolution) -> Edit | None:
    """A plain install, or a plain script of the root's, means the same to all three."""
    own, text = context.project.managers, each.node.string.strip()
    script = re.fullmatch(r"(?:yarn|p?npm) (?:run )?([\w:-]+)", text)
    if len(own) == 1 and re.fullmatch(r"yarn|(yarn|p?npm) install|p?npm i", text):
        return rewritten(context, each.node, f"{own[0]} install")
    if len(own) == 1 and script and resolution.scripts == [script[1]] and script[1] in context.project.root.scripts:
        return rewritten(context, each.node, f"{own[0]} run {script[1]}")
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
    """A command, or `constraints.packageManager`, names another package manager than the project's.

    The project's is taken from `packageManager` in `package.json`, else from its lockfile. Another one fails or
    installs other versions, and leaves a second lockfile behind. One that only runs a script may work, so that is a
    warning. A folder with a manifest of its own that is no workspace may use any.
    """
    own, declared = context.project.managers, context.settings.package_manager
    uses = [(each, found, use) for each, found in context.commands for use in foreign_uses(context, found)]
    installers = {use.tool for _, _, use in uses if use.installs and use.certain}
    for each, resolution, use in uses:
        message = f"this command uses {use.tool}, but the project uses {own[0]}"
        severity, fix = ERROR if use.tool in installers else WARNING, _for_own_manager(context, each, resolution)
        yield Hit(each.node, message, f"write it for {own[0]}", severity, fix, not use.certain, use.tool)
    if own and declared and declared not in own:
        node = context.settings.written("constraints.packageManager")
        fix = rewritten(context, node, context.project.declared_manager or own[0]) if len(own) == 1 else None
        message = f"the project uses {own[0]}, which this makes the prompt forbid"
        yield Hit(node, message, f"declare {own[0]}", fix=fix, cause=declared)
