"""The gates of a recipe, as several rules sort them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..parsing.nodes import Node
from ..recipe.gate_results import FAILS, HOLDS, SKIPPED, GateResult
from ..recipe.gates import Gate
from ..recipe.model import Increment
from ..recipe.spec_keys import PRD
from .context import CheckContext
from .hits import Skip
from .name_checks import is_glob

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


def forbidden_gates(context: CheckContext) -> list[Gate]:
    return _once(gate for gate in context.recipe.gates if gate.kind == "forbidden")


def needed_gates(context: CheckContext) -> list[Gate]:
    gates = (gate for gate in context.recipe.gates if gate.kind in ("required", "text"))
    return _once(gate for gate in gates if not is_glob(gate.path) and not is_impossible(gate.path))


def ancestry(path: str) -> list[str]:
    steps = path.split("/")[:50]
    return ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]


def required_by_init(context: CheckContext) -> set[str]:
    """What `init` requires whether or not the project has it. A file of the recipe is `missing-file`'s to report."""
    untouched = context.recipe.static.root["name"].value == "my-feature-static"
    return ({PRD, SKELETON_APP} if untouched else {PRD}) - {part.reference.path for part in context.recipe.parts}


def to_deliver(context: CheckContext) -> Iterator[Gate | Skip]:
    """Needed files that are not there yet, and that no other rule speaks of."""
    spoken_of = {part.reference.path for part in context.recipe.parts} | {*ALWAYS_ASKED_FOR}
    spoken_of |= required_by_init(context)
    forbidden = {gate.path for gate in forbidden_gates(context)}
    for gate in needed_gates(context):
        if unknown := context.project.unknown(gate.path):
            yield Skip(unknown)
        elif (
            context.project.lacks(gate.path)
            and gate.path not in spoken_of
            and forbidden.isdisjoint(ancestry(gate.path))
        ):
            yield gate


def json_results(context: CheckContext) -> list[GateResult]:
    return [each for each in context.facts.gates if each.gate.kind == "json" and not is_glob(each.gate.path)]


def absent_needles(context: CheckContext) -> list[tuple[Gate, list[Node]]]:
    """Each text gate that fails today, with the needles that its file lacks."""
    found: dict[int, tuple[Gate, list[Node]]] = {}
    for each in context.facts.gates:
        gate = each.gate
        if gate.kind == "text" and each.state == FAILS and gate.needles and not context.project.unknown(gate.path):
            found.setdefault(id(gate), (gate, []))[1].extend([each.needle] if each.needle else gate.needles)
    return [(gate, needles[:200]) for gate, needles in found.values()]


def nothing_fails_today(context: CheckContext) -> bool:
    """Of the file, needle and JSON gates. False where that cannot be seen."""
    seen = context.recipe.static.root and not context.settings.seeded
    return bool(seen) and all(
        each.state in (HOLDS, SKIPPED) and not context.project.unknown(each.gate.path) for each in context.facts.gates
    )


def ungated_deliverables(context: CheckContext, increment: Increment) -> list[str]:
    """A PRD may give only the end of a gate's path."""
    gated = {gate.path for gate in context.recipe.gates}
    endings = {"/".join(path.split("/")[start:]) for path in gated for start in range(min(path.count("/") + 1, 50))}
    return [path for path in increment.prd.deliverables if path.removeprefix("./") not in endings]


def is_env_file(path: str) -> bool:
    name = path.rpartition("/")[2]
    return (name.startswith(".env") or name.endswith(".env")) and not name.endswith(("example", "sample", "template"))


def to_be_removed(context: CheckContext) -> set[str]:
    """Forbidden paths that exist, and that the feature may be meant to remove. What git ignores is the user's own."""
    present = (gate.path for gate in forbidden_gates(context) if context.kind(gate.path))
    return {path for path in present if not is_env_file(path) and path not in (context.facts.ignored or ())}
