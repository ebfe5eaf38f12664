"""Questions about the gates of a recipe that several rules ask."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ..parsing.env_files import is_private_env_file
from ..parsing.nodes import Node
from ..recipe.gate_results import FAILS, HOLDS, SKIPPED, GateResult
from ..recipe.gates import Gate
from ..recipe.model import Increment
from ..recipe.spec_keys import PRD
from .context import CheckContext
from .hits import Skip
from .name_checks import is_glob

# The generator's prompt always asks for these files.
ALWAYS_ASKED_FOR = ("template.json", "README.md", "AGENTS.md", "GENERATION_NOTES.md")
SKELETON_APP = "packages/nextjs/package.json"
_MAX_PATH_DEPTH = 50
_MAX_NEEDLES = 200


def has_control_character(path: str) -> bool:
    """Tell whether the path has a control character, which no real path has."""
    return bool(re.search(r"[\x00-\x1f]", path))


def _one_gate_per_path(gates: Iterable[Gate]) -> list[Gate]:
    """Return one gate for each path. A gate that the user wrote wins over a default."""
    first: dict[str, Gate] = {}
    for gate in sorted(gates, key=lambda gate: gate.origin == "default"):
        first.setdefault(gate.path, gate)
    return list(first.values())


def forbidden_gates(context: CheckContext) -> list[Gate]:
    """Return one gate for each forbidden path."""
    return _one_gate_per_path(gate for gate in context.recipe.gates if gate.kind == "forbidden")


def needed_gates(context: CheckContext) -> list[Gate]:
    """Return one gate for each file that must exist. Globs and impossible paths are left out."""
    gates = (gate for gate in context.recipe.gates if gate.kind in ("required", "text"))
    return _one_gate_per_path(gate for gate in gates if not is_glob(gate.path) and not has_control_character(gate.path))


def parents_and_path(path: str) -> list[str]:
    """Return the path's parent folders and the path itself: `a/b` gives `a` and `a/b`."""
    steps = path.split("/")[:_MAX_PATH_DEPTH]
    return ["/".join(steps[:length]) for length in range(1, len(steps) + 1)]


def required_by_init(context: CheckContext) -> set[str]:
    """Return the files that the gates from `init` require, even in a project that does not have them.

    Files of the recipe are left out, because `missing-file` reports them.
    """
    untouched = context.recipe.static.root["name"].value == "my-feature-static"
    return ({PRD, SKELETON_APP} if untouched else {PRD}) - {part.reference.path for part in context.recipe.parts}


def gates_awaiting_a_file(context: CheckContext) -> Iterator[Gate | Skip]:
    """Yield the gates whose file does not exist yet, unless another rule reports that file."""
    reported_elsewhere = {part.reference.path for part in context.recipe.parts} | {*ALWAYS_ASKED_FOR}
    reported_elsewhere |= required_by_init(context)
    forbidden = {gate.path for gate in forbidden_gates(context)}
    for gate in needed_gates(context):
        if unknown := context.project.why_unknown(gate.path):
            yield Skip(unknown)
        elif (
            context.project.lacks(gate.path)
            and gate.path not in reported_elsewhere
            and forbidden.isdisjoint(parents_and_path(gate.path))
        ):
            yield gate


def json_results(context: CheckContext) -> list[GateResult]:
    """Return today's results of the JSON gates, without those whose path is a glob."""
    return [result for result in context.facts.gates if result.gate.kind == "json" and not is_glob(result.gate.path)]


def absent_needles(context: CheckContext) -> list[tuple[Gate, list[Node]]]:
    """Return each text gate that fails today, with the needles that its file lacks."""
    found: dict[int, tuple[Gate, list[Node]]] = {}
    for result in context.facts.gates:
        gate = result.gate
        if (
            gate.kind == "text"
            and result.state == FAILS
            and gate.needles
            and not context.project.why_unknown(gate.path)
        ):
            found.setdefault(id(gate), (gate, []))[1].extend([result.needle] if result.needle else gate.needles)
    return [(gate, needles[:_MAX_NEEDLES]) for gate, needles in found.values()]


def nothing_fails_today(context: CheckContext) -> bool:
    """Tell whether all file, needle and JSON gates pass today. Return False if that cannot be seen."""
    if not context.recipe.static.root or context.settings.runs_in_clone:
        return False
    return all(
        result.state in (HOLDS, SKIPPED) and not context.project.why_unknown(result.gate.path)
        for result in context.facts.gates
    )


def ungated_deliverables(context: CheckContext, increment: Increment) -> list[str]:
    """Return the PRD's deliverables that no gate checks. A PRD may give only the end of a gate's path."""
    endings: set[str] = set()
    for gate in context.recipe.gates:
        steps = gate.path.split("/")
        endings.update("/".join(steps[start:]) for start in range(min(len(steps), _MAX_PATH_DEPTH)))
    return [path for path in increment.prd.deliverables if path.removeprefix("./") not in endings]


def paths_the_feature_may_remove(context: CheckContext) -> set[str]:
    """Return the existing forbidden paths that the feature may be meant to remove.

    Git-ignored paths and `.env` files are left out, because they are the user's own.
    """
    present = (gate.path for gate in forbidden_gates(context) if context.kind(gate.path))
    return {path for path in present if not is_private_env_file(path) and path not in (context.facts.ignored or ())}
