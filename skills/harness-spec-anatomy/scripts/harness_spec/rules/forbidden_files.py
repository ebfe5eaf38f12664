"""Rules about forbidden files that the generator cannot avoid, and lists of forbidden files that disagree."""

from __future__ import annotations

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document, KeyPath
from ..project.commands.command_effects import files_created_by
from ..recipe.gates import Command, Gate
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import ALWAYS_ASKED_FOR, forbidden_gates, parents_and_path, paths_the_feature_may_remove
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.name_checks import is_glob
from ..rule_api.registry import rule
from ..rule_api.sample_builders import package, spec, static
from ..rule_api.violation_hits import edit_at


def _keys_that_forbid(context: CheckContext, path: str) -> str:
    """Return the keys of the lists that forbid `path`, formatted for a message."""
    gates = [gate for gate in context.recipe.gates if gate.kind == "forbidden" and gate.path == path]
    return format_list(gate.key for gate in gates)


@rule(
    "forbidden-file-exists",
    ERROR,
    "static? app",
    bad={".env": "A=1"},
    good={".env.example": "A="},
    traits=Trait.ABOUT_PROJECT,
)
def forbidden_file_exists(context: CheckContext) -> Hits:
    """One of your own files is forbidden and is in the project now: an `.env` file, or a file that git ignores.

    The harness starts the run with this file present, but ASSERT rejects it. So every attempt fails, or the generator
    deletes your file. Any other forbidden path may be something that the feature should remove. It gets a note only if
    no PRD names it.
    """
    created, removals = context.facts.created_by_install, paths_the_feature_may_remove(context)
    for gate in sorted(context.recipe.gates, key=lambda gate: gate.origin == "default"):
        path = gate.path
        if gate.kind != "forbidden" or path in created or path in ALWAYS_ASKED_FOR:
            continue
        if unknown := context.project.why_unknown(path):
            yield Skip(unknown)
        elif not context.kind(path) or removals.intersection(parents_and_path(path)[:-1]):
            continue
        elif path not in removals:
            default = " by default" if gate.origin == "default" else ""
            message = (
                f"{format_code(path)} exists and is forbidden{default}, "
                "so every attempt fails or the generator deletes it"
            )
            remedy = f"move it out of the project for the run, or write {_keys_that_forbid(context, path)} without it"
            yield Hit(gate.node, message, remedy, cause=path)
        elif not context.first_with_file(path):
            message = (
                f"{format_code(path)} exists and is forbidden, so the feature must remove it, "
                "but no PRD gives that path"
            )
            yield Hit(gate.node, message, "if you want it removed, say so in the first PRD", guess=True, cause=path)


@rule(
    "forbids-what-prompt-asks",
    WARNING,
    "static?",
    bad=spec("forbiddenFiles: [.env, GENERATION_NOTES.md]"),
    good=spec("forbiddenFiles: [.env, NOTES.md]"),
)
def forbids_what_prompt_asks(context: CheckContext) -> Hits:
    """The recipe forbids a file that the harness's own prompt tells the generator to write.

    These files are `template.json`, `README.md`, `AGENTS.md` and `GENERATION_NOTES.md`. A generator that follows the
    prompt fails the gate.
    """
    prompt = next((text for text in context.recipe.prompt_overrides if text.path.endswith("/generator.md")), None)
    for gate in context.recipe.gates:
        if gate.kind == "forbidden" and gate.path in ALWAYS_ASKED_FOR and (not prompt or gate.path in prompt.content):
            message = (
                f"{format_code(gate.path)} is forbidden, but the prompt asks the generator for it, so an attempt fails"
            )
            remedy = "stop forbidding it, and add it to `.gitignore` if you do not want it committed"
            yield Hit(gate.node, message, remedy, cause=gate.path)


def _created_by_install_hit(context: CheckContext, gate: Gate) -> Hit:
    """Return the hit for a forbidden file that a `postinstall` script creates."""
    if gate.origin != "default":
        remedy = "stop forbidding it"
    elif "/" in gate.path:
        remedy = "remove that folder from `constraints.workspaces`"
    else:
        remedy = f"write {_keys_that_forbid(context, gate.path)} without it"
    manifest = context.facts.created_by_install[gate.path].manifest.path
    message = (
        f"{format_code(gate.path)} is forbidden, but the postinstall script in {manifest} creates it, "
        "so every attempt fails"
    )
    return Hit(gate.node, message, remedy)


def _created_by_command_hit(path: str, command: Command, *, certain: bool) -> Hit:
    """Return the hit for a forbidden file that a command of the recipe creates."""
    if command.role == "baseline":
        severity, attempts = ERROR, "every attempt"
    else:
        severity, attempts = WARNING, "every later attempt"
    message = f"this command creates the forbidden file {format_code(path)}, so {attempts} fails"
    remedy = "set the variables in the command instead, or make the command delete the file when it ends"
    return Hit(command.node, message, remedy, severity, guess=not certain)


@rule(
    "forbidden-file-created",
    ERROR,
    "package static?",
    bad=package('"scripts": {"postinstall": "shx cp -n .env.example .env"}'),
    good=package('"scripts": {"postinstall": "husky"}'),
    traits=Trait.ABOUT_PROJECT,
)
def forbidden_file_created(context: CheckContext) -> Hits:
    """An install script or a command of the recipe creates a forbidden file.

    If you delete the file, the baseline's install creates it again. Scaffold HBAR's Foundry workspace does this with
    its `.env`. Commands outside the baseline run after the file checks, so the first attempt may pass. For them the
    finding is a warning.
    """
    programs = [program for _, resolution in context.commands for program in resolution.programs]
    left_behind = files_created_by(programs)
    certainly_left = files_created_by([program for program in programs if program.certain and not program.optional])
    first_creator: dict[str, Command] = {}
    for command, resolution in context.commands:
        for path in files_created_by(resolution.programs):
            first_creator.setdefault(path, command)
    removals = paths_the_feature_may_remove(context)
    for gate in forbidden_gates(context):
        path = gate.path
        if removals.intersection(parents_and_path(path)[:-1]):
            continue
        if path in context.facts.created_by_install:
            yield _created_by_install_hit(context, gate)
        elif path in left_behind and path in first_creator:
            if not context.kind(path):
                yield _created_by_command_hit(path, first_creator[path], certain=path in certainly_left)
        elif "/" in path and (unknown := context.project.why_unknown(path)):
            yield Skip(unknown)


def _append_edit(document: Document, key_path: KeyPath, paths: list[str]) -> Edit | None:
    """Return an edit that adds `paths` to the end of the list at `key_path`."""
    return edit_at(document, "set", key_path, [*document.root.follow(key_path).plain(), *paths])


_STATIC_FORBIDS = static('"fileAssertions": {"forbidden": [".env", "dev.pem"]}')


@rule(
    "forbidden-lists-differ",
    WARNING,
    "static",
    bad=spec("forbiddenFiles: [.env, old.pem]") | _STATIC_FORBIDS,
    good=spec("forbiddenFiles: [dev.pem, .env]") | _STATIC_FORBIDS,
)
def forbidden_lists_differ(context: CheckContext) -> Hits:
    """`forbiddenFiles` and the static validator's `fileAssertions.forbidden` are both set, and they differ.

    The harness applies both lists. If you remove a path from one list, the other still forbids it.
    """
    recipe = context.recipe
    gates = [gate for gate in recipe.gates if not is_glob(gate.path)]
    in_spec = {gate.path for gate in gates if gate.origin == "forbiddenFiles"}
    in_static = {gate.path for gate in gates if gate.origin == "fileAssertions.forbidden"}
    if not context.settings.written("forbiddenFiles") or not in_static or in_spec == in_static:
        return
    only_in_spec, only_in_static = sorted(in_spec - in_static), sorted(in_static - in_spec)
    differences, edits = [], []
    if only_in_spec:
        differences.append(f"{format_list(only_in_spec)} only here")
        edits.append(_append_edit(recipe.static, ("fileAssertions", "forbidden"), only_in_spec))
    if only_in_static:
        differences.append(f"{format_list(only_in_static)} only in {recipe.static.path}")
        edits.insert(0, _append_edit(recipe.spec, ("forbiddenFiles",), only_in_static))
    fix = tuple(filter(None, edits)) if all(edits) else None
    message = f"the forbidden lists differ: {' and '.join(differences)}"
    yield Hit(recipe.nearest_node("forbiddenFiles"), message, "put the same paths in both lists", fix=fix)
