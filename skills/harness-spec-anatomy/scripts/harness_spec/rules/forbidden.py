"""Forbidden files that will be there whatever the generator does, and lists of them that disagree."""

from __future__ import annotations

from ..documents.quoting import code, listed
from ..project.scripts import created_by
from ..rulebook.gate_sets import forbidden_gates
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
    "static?",
    bad={".env": "A=1"},
    good={".env.example": "A="},
    traits=Trait.ABOUT_PROJECT,
)
def forbidden_file_exists(subject: Subject) -> Hits:
    """A forbidden file is in the project now.

    Being git-ignored does not help: the clean-tree check accepts it and ASSERT does not, so every attempt fails or the
    generator deletes your file. It is named and never read. A path that the PRD asks to remove is not reported.
    """
    created = subject.facts.created_by_install
    for gate in forbidden_gates(subject):
        if unknown := subject.project.unknown(gate.path):
            yield Skip(unknown)
        elif subject.kind(gate.path) and gate.path not in created:
            removed = any(each.asks_to_remove(gate.path) for each in subject.recipe.prds[:1])
            if not removed or ".env" in gate.path:
                default = " by default" if gate.origin == "default" else ""
                message = f"{code(gate.path)} exists and is forbidden{default}, so every attempt fails or deletes it"
                remedy = (
                    f"move it out of the project for the run, or write {_lists_with(subject, gate.path)} without it"
                )
                yield Hit(gate.node, message, remedy)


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
    for gate in forbidden_gates(subject):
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
                yield Hit(command.node, message, remedy, ERROR if certain else WARNING)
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
        yield Hit(
            subject.recipe.at("forbiddenFiles"),
            f"the forbidden lists differ: {difference}",
            "make them equal, or keep one",
        )
