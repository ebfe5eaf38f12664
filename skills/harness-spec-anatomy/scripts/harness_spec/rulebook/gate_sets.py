"""The gates of a recipe, as several rules sort them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..documents.nodes import Node
from ..recipe.gates import Gate
from ..recipe.holding import FAILS, HOLDS, SKIPPED, GateResult
from ..recipe.model import Increment
from ..recipe.spec_keys import PRD
from .hits import Skip
from .names import is_glob
from .subject import Subject

ALWAYS_ASKED_FOR = ("template.json", "README.md", "AGENTS.md", "GENERATION_NOTES.md")  # by the generator's prompt
SKELETON_APP = "packages/nextjs/package.json"


def is_impossible(path: str) -> bool:
    return bool(re.search(r"[\x00-\x1f]", path))


def _once(gates: Iterable[Gate]) -> list[Gate]:
    """One for each path, and a written one before a default."""
    first: dict[str, Gate] = {}
    for gate in sorted(gates, key=lambda gate: gate.origin == "default"):
        first.setdefault(gate.path, gate)
    return list(first.values())


def forbidden_gates(subject: Subject) -> list[Gate]:
    return _once(gate for gate in subject.recipe.gates if gate.kind == "forbidden")


def needed_gates(subject: Subject) -> list[Gate]:
    gates = (gate for gate in subject.recipe.gates if gate.kind in ("required", "text"))
    return _once(gate for gate in gates if not is_glob(gate.path) and not is_impossible(gate.path))


def ancestry(path: str) -> list[str]:
    steps = path.split("/")[:50]
    return ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]


def required_by_init(subject: Subject) -> set[str]:
    """What `init` requires whether or not the project has it. A file of the recipe is `missing-file`'s to report."""
    untouched = subject.recipe.static.root["name"].value == "my-feature-static"
    return ({PRD, SKELETON_APP} if untouched else {PRD}) - {part.reference.path for part in subject.recipe.parts}


def to_deliver(subject: Subject) -> Iterator[Gate | Skip]:
    """Needed files that are not there yet, and that no other rule speaks of."""
    spoken_of = {part.reference.path for part in subject.recipe.parts} | {*ALWAYS_ASKED_FOR}
    spoken_of |= required_by_init(subject)
    forbidden = {gate.path for gate in forbidden_gates(subject)}
    for gate in needed_gates(subject):
        if unknown := subject.project.unknown(gate.path):
            yield Skip(unknown)
        elif (
            subject.project.lacks(gate.path)
            and gate.path not in spoken_of
            and forbidden.isdisjoint(ancestry(gate.path))
        ):
            yield gate


def json_results(subject: Subject) -> list[GateResult]:
    return [each for each in subject.facts.gates if each.gate.kind == "json" and not is_glob(each.gate.path)]


def absent_needles(subject: Subject) -> list[tuple[Gate, list[Node]]]:
    """Each text gate that fails today, with the needles that its file lacks."""
    found: dict[int, tuple[Gate, list[Node]]] = {}
    for each in subject.facts.gates:
        gate = each.gate
        if gate.kind == "text" and each.state == FAILS and gate.needles and not subject.project.unknown(gate.path):
            found.setdefault(id(gate), (gate, []))[1].extend([each.needle] if each.needle else gate.needles)
    return [(gate, needles[:200]) for gate, needles in found.values()]


def nothing_fails_today(subject: Subject) -> bool:
    """Of the file, needle and JSON gates. False where that cannot be seen."""
    seen = subject.recipe.static.root and not subject.settings.seeded
    return bool(seen) and all(
        each.state in (HOLDS, SKIPPED) and not subject.project.unknown(each.gate.path) for each in subject.facts.gates
    )


def ungated_deliverables(subject: Subject, increment: Increment) -> list[str]:
    """A PRD may give only the end of a gate's path."""
    gated = {gate.path for gate in subject.recipe.gates}
    endings = {"/".join(path.split("/")[start:]) for path in gated for start in range(min(path.count("/") + 1, 50))}
    return [path for path in increment.prd.deliverables if path.removeprefix("./") not in endings]


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return (name.startswith(".env") or name.endswith(".env")) and not name.endswith(("example", "sample", "template"))


def to_be_removed(subject: Subject) -> set[str]:
    """Forbidden paths that exist, and that the feature may be meant to remove. What git ignores is the user's own."""
    present = (gate.path for gate in forbidden_gates(subject) if subject.kind(gate.path))
    return {path for path in present if not is_env_file(path) and path not in (subject.facts.ignored or ())}
