"""Forbidden files that will be there whatever the generator does, and lists of them that disagree."""

from __future__ import annotations

from ..parsing.escaping import code, format_list
from ..project.commands.command_effects import created_by
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import ALWAYS_ASKED_FOR, ancestry, forbidden_gates, to_be_removed
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.name_checks import is_glob
from ..rule_api.registry import rule
from ..rule_api.sample_builders import package, spec, static
from ..rule_api.violation_hits import edit_at


def _lists_with(context: CheckContext, path: str) -> str:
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
    """A forbidden file that is yours is in the project now: an `.env` file, or one that git ignores.

    The clean-tree check accepts it and ASSERT does not, so every attempt fails or the generator deletes your file. Any
    other forbidden path is a gate that the feature may be meant to meet, and gets a note only if no PRD names it.
    """
    created, removals = context.facts.created_by_install, to_be_removed(context)
    for gate in sorted(context.recipe.gates, key=lambda gate: gate.origin == "default"):
        path = gate.path
        if gate.kind != "forbidden" or path in created or path in ALWAYS_ASKED_FOR:
            continue
        if unknown := context.project.unknown(path):
            yield Skip(unknown)
        elif not context.kind(path) or removals.intersection(ancestry(path)[:-1]):
            continue
        elif path not in removals:
            default = " by default" if gate.origin == "default" else ""
            message = f"{code(path)} exists and is forbidden{default}, so every attempt fails or deletes it"
            remedy = f"move it out of the project for the run, or write {_lists_with(context, path)} without it"
            yield Hit(gate.node, message, remedy, cause=path)
        elif not context.first_with_file(path):
            message = f"{code(path)} exists and is forbidden, so the feature must remove it, but no PRD gives that path"
            yield Hit(gate.node, message, "say so in the first PRD, if that is meant", guess=True, cause=path)


@rule(
    "forbids-what-prompt-asks",
    WARNING,
    "static?",
    bad=spec("forbiddenFiles: [.env, GENERATION_NOTES.md]"),
    good=spec("forbiddenFiles: [.env, NOTES.md]"),
)
def forbids_what_prompt_asks(context: CheckContext) -> Hits:
    """A file is forbidden that the harness's own prompt tells the generator to write.

    Those are `template.json`, `README.md`, `AGENTS.md` and `GENERATION_NOTES.md`. An agent that obeys fails the gate.
    """
    prompt = next((text for text in context.recipe.prompt_overrides if text.path.endswith("/generator.md")), None)
    for gate in context.recipe.gates:
        if gate.kind == "forbidden" and gate.path in ALWAYS_ASKED_FOR and (not prompt or gate.path in prompt.content):
            message = (
                f"{code(gate.path)} is forbidden, but the prompt tells the generator to write it, so an attempt is lost"
            )
            yield Hit(
                gate.node, message, "stop forbidding it, and git-ignore it if you do not want it", cause=gate.path
            )


@rule(
    "forbidden-file-created",
    ERROR,
    "package static?",
    bad=package('"scripts": {"postinstall": "shx cp -n .env.example .env"}'),
    good=package('"scripts": {"postinstall": "husky"}'),
    traits=Trait.ABOUT_PROJECT,
)
def forbidden_file_created(context: CheckContext) -> Hits:
    """An install script, or a command of the recipe, creates a forbidden file.

    The baseline's install puts it back however often it is removed. Scaffold HBAR's Foundry workspace does this with
    its `.env`. Commands after the baseline run later than the file checks, so the first attempt may pass: a warning.
    """
    created = context.facts.created_by_install
    left = created_by([program for _, found in context.commands for program in found.programs])
    own = {path: command for command, found in reversed(context.commands) for path in created_by(found.programs)}
    certain = created_by([p for _, found in context.commands for p in found.programs if p.certain and not p.optional])
    removals = to_be_removed(context)
    for gate in forbidden_gates(context):
        if removals.intersection(ancestry(gate.path)[:-1]):
            continue
        if gate.path in created:
            remedy = "stop forbidding it"
            if gate.origin == "default":
                unlist = f"write {_lists_with(context, gate.path)} without it"
                remedy = "take that folder out of `constraints.workspaces`" if "/" in gate.path else unlist
            manifest = created[gate.path].manifest.path
            message = (
                f"{code(gate.path)} is forbidden, but a postinstall in {manifest} creates it, so every attempt fails"
            )
            yield Hit(gate.node, message, remedy)
        elif gate.path in left and (command := own.get(gate.path)):
            in_baseline = command.role == "baseline"
            message = (
                f"this creates the forbidden {code(gate.path)}, so every {'' if in_baseline else 'later '}attempt fails"
            )
            remedy = "set the variables in the command instead, or remove the file at its end"
            if not context.kind(gate.path):
                yield Hit(
                    command.node, message, remedy, ERROR if in_baseline else WARNING, guess=gate.path not in certain
                )
        elif "/" in gate.path and (unknown := context.project.unknown(gate.path)):
            yield Skip(unknown)


_BOTH = static('"fileAssertions": {"forbidden": [".env", "dev.pem"]}')


@rule(
    "forbidden-lists-differ",
    WARNING,
    "static",
    bad=spec("forbiddenFiles: [.env, old.pem]") | _BOTH,
    good=spec("forbiddenFiles: [dev.pem, .env]") | _BOTH,
)
def forbidden_lists_differ(context: CheckContext) -> Hits:
    """`forbiddenFiles` and the static validator's `fileAssertions.forbidden` are both written, and differ.

    The harness enforces both, so a path taken off one list is still forbidden by the other.
    """
    gates = [gate for gate in context.recipe.gates if not is_glob(gate.path)]
    ours, theirs = (
        {g.path for g in gates if g.origin == key} for key in ("forbiddenFiles", "fileAssertions.forbidden")
    )
    if context.settings.written("forbiddenFiles") and theirs and ours != theirs:
        sides = (("here", ours - theirs), (f"in {context.recipe.static.path}", theirs - ours))
        difference = " and ".join(f"{format_list(sorted(paths))} only {where}" for where, paths in sides if paths)
        lists = (
            (context.recipe.spec, ("forbiddenFiles",), theirs - ours),
            (context.recipe.static, ("fileAssertions", "forbidden"), ours - theirs),
        )
        edits = [
            edit_at(document, "set", key_path, [*document.root.follow(key_path).plain(), *sorted(lacking)])
            for document, key_path, lacking in lists
            if lacking
        ]
        fix = tuple(filter(None, edits)) if all(edits) else None
        message = f"the forbidden lists differ: {difference}"
        yield Hit(context.recipe.at("forbiddenFiles"), message, "give each list what the other has", fix=fix)
