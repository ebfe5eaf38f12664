"""Forbidden files that will be there whatever the generator does, and lists of them that disagree."""

from __future__ import annotations

from ..documents.quoting import code, listed
from ..project.scripts import created_by
from ..rulebook.deviations import edit_at
from ..rulebook.gate_sets import ALWAYS_ASKED_FOR, ancestry, forbidden_gates, to_be_removed
from ..rulebook.hits import ERROR, WARNING, Hit, Hits, Skip, Trait
from ..rulebook.names import is_glob
from ..rulebook.registry import rule
from ..rulebook.samples import package, spec, static
from ..rulebook.subject import Subject


def _lists_with(subject: Subject, path: str) -> str:
    gates = [gate for gate in subject.recipe.gates if gate.kind == "forbidden" and gate.path == path]
    return listed(gate.key for gate in gates)


@rule(
    "forbidden-file-exists",
    ERROR,
    "static? app",
    bad={".env": "A=1"},
    good={".env.example": "A="},
    traits=Trait.ABOUT_PROJECT,
)
def forbidden_file_exists(subject: Subject) -> Hits:
    """A forbidden file that is yours is in the project now: an `.env` file, or one that git ignores.

    The clean-tree check accepts it and ASSERT does not, so every attempt fails or the generator deletes your file. Any
    other forbidden path is a gate that the feature may be meant to meet, and gets a note only if no PRD names it.
    """
    created, removals = subject.facts.created_by_install, to_be_removed(subject)
    for gate in sorted(subject.recipe.gates, key=lambda gate: gate.origin == "default"):
        path = gate.path
        if gate.kind != "forbidden" or path in created or path in ALWAYS_ASKED_FOR:
            continue
        if unknown := subject.project.unknown(path):
            yield Skip(unknown)
        elif not subject.kind(path) or removals.intersection(ancestry(path)[:-1]):
            continue
        elif path not in removals:
            default = " by default" if gate.origin == "default" else ""
            message = f"{code(path)} exists and is forbidden{default}, so every attempt fails or deletes it"
            remedy = f"move it out of the project for the run, or write {_lists_with(subject, path)} without it"
            yield Hit(gate.node, message, remedy, cause=path)
        elif not subject.first_with_file(path):
            message = f"{code(path)} exists and is forbidden, so the feature must remove it, but no PRD gives that path"
            yield Hit(gate.node, message, "say so in the first PRD, if that is meant", guess=True, cause=path)


@rule(
    "forbids-what-prompt-asks",
    WARNING,
    "static?",
    bad=spec("forbiddenFiles: [.env, GENERATION_NOTES.md]"),
    good=spec("forbiddenFiles: [.env, NOTES.md]"),
)
def forbids_what_prompt_asks(subject: Subject) -> Hits:
    """A file is forbidden that the harness's own prompt tells the generator to write.

    Those are `template.json`, `README.md`, `AGENTS.md` and `GENERATION_NOTES.md`. An agent that obeys fails the gate.
    """
    prompt = next((text for text in subject.recipe.prompt_overrides if text.path.endswith("/generator.md")), None)
    for gate in subject.recipe.gates:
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
def forbidden_file_created(subject: Subject) -> Hits:
    """An install script, or a command of the recipe, creates a forbidden file.

    The baseline's install puts it back however often it is removed. Scaffold HBAR's Foundry workspace does this with
    its `.env`. Commands after the baseline run later than the file checks, so the first attempt may pass: a warning.
    """
    created = subject.facts.created_by_install
    left = created_by([program for _, found in subject.commands for program in found.programs])
    own = {path: command for command, found in reversed(subject.commands) for path in created_by(found.programs)}
    sure = created_by([p for _, found in subject.commands for p in found.programs if p.sure and not p.optional])
    removals = to_be_removed(subject)
    for gate in forbidden_gates(subject):
        if removals.intersection(ancestry(gate.path)[:-1]):
            continue
        if gate.path in created:
            remedy = "stop forbidding it"
            if gate.origin == "default":
                unlist = f"write {_lists_with(subject, gate.path)} without it"
                remedy = "take that folder out of `constraints.workspaces`" if "/" in gate.path else unlist
            manifest = created[gate.path].manifest.path
            message = (
                f"{code(gate.path)} is forbidden, but a postinstall in {manifest} creates it, so every attempt fails"
            )
            yield Hit(gate.node, message, remedy)
        elif gate.path in left and (command := own.get(gate.path)):
            certain = command.role == "baseline"
            message = (
                f"this creates the forbidden {code(gate.path)}, so every {'' if certain else 'later '}attempt fails"
            )
            remedy = "set the variables in the command instead, or remove the file at its end"
            if not subject.kind(gate.path):
                yield Hit(command.node, message, remedy, ERROR if certain else WARNING, guess=gate.path not in sure)
        elif "/" in gate.path and (unknown := subject.project.unknown(gate.path)):
            yield Skip(unknown)


_BOTH = static('"fileAssertions": {"forbidden": [".env", "dev.pem"]}')


@rule(
    "forbidden-lists-differ",
    WARNING,
    "static",
    bad=spec("forbiddenFiles: [.env, old.pem]") | _BOTH,
    good=spec("forbiddenFiles: [dev.pem, .env]") | _BOTH,
)
def forbidden_lists_differ(subject: Subject) -> Hits:
    """`forbiddenFiles` and the static validator's `fileAssertions.forbidden` are both written, and differ.

    The harness enforces both, so a path taken off one list is still forbidden by the other.
    """
    gates = [gate for gate in subject.recipe.gates if not is_glob(gate.path)]
    ours, theirs = (
        {g.path for g in gates if g.origin == key} for key in ("forbiddenFiles", "fileAssertions.forbidden")
    )
    if subject.settings.written("forbiddenFiles") and theirs and ours != theirs:
        sides = (("here", ours - theirs), (f"in {subject.recipe.static.path}", theirs - ours))
        difference = " and ".join(f"{listed(sorted(paths))} only {where}" for where, paths in sides if paths)
        lists = (
            (subject.recipe.spec, ("forbiddenFiles",), theirs - ours),
            (subject.recipe.static, ("fileAssertions", "forbidden"), ours - theirs),
        )
        edits = [
            edit_at(document, "set", trail, [*document.root.follow(trail).plain(), *sorted(lacking)])
            for document, trail, lacking in lists
            if lacking
        ]
        fix = tuple(filter(None, edits)) if all(edits) else None
        message = f"the forbidden lists differ: {difference}"
        yield Hit(subject.recipe.at("forbiddenFiles"), message, "give each list what the other has", fix=fix)
