"""Run the part of ASSERT that only reads files: paths, needles, JSON values and the secret scan."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..parsing.escaping import clip
from ..parsing.files import Files
from ..parsing.nodes import ABSENT, Node
from ..project.secret_scanner import SecretScanner
from ..recipe.gate_results import FAILS, UNKNOWN, GateResult, gate_results
from ..recipe.gates import comparable_json
from ..recipe.model import Recipe
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, FAIL, NOT_RUN, PASS, GateOutcome
from .javascript_values import to_text


def _failure_reason(result: GateResult) -> str:
    gate = result.gate
    if gate.kind == "json" and result.target:
        path = gate.entry["path"].string
        found, wanted = (
            comparable_json(result.target.follow(tuple(path.split(".")))),
            comparable_json(gate.entry["equals"]),
        )
        # As assignments, so that a value is hidden where its key calls it a secret.
        has, wants = (clip(f"{path} = {value}", 200) if value else f"no {path}" for value in (found, wanted))
        return f"has {has}, where the gate wants {wants}"
    if result.needle:
        return result.detail
    return {"forbidden": "exists", "json": f"does not parse ({result.detail})"}.get(gate.kind, "does not exist")


def _feature_may_remove(context: CheckContext, path: str) -> bool:
    """Return whether a forbidden path came with the project. Only the user can move an ignored or `.env` file."""
    users_own = path in (context.facts.ignored or ()) or posixpath.basename(path).startswith(".env")
    return bool(context.kind(path)) and not users_own


def file_outcomes(context: CheckContext, root: str) -> Iterator[GateOutcome]:
    """Yield the result of each file gate on the tree at `root`."""
    for result in gate_results(Files(root), context.recipe.gates):
        gate = result.gate
        outcome = GateOutcome(result.id, ASSERT, gate.kind, gate.path, (result.needle or gate.node).place, PASS)
        if result.state == FAILS:
            awaits_feature = gate.kind != "forbidden" or _feature_may_remove(context, gate.path)
            outcome = outcome._replace(result=FAIL, reason=_failure_reason(result), awaits_feature=awaits_feature)
        yield outcome._replace(result=NOT_RUN, reason=result.detail) if result.state == UNKNOWN else outcome


def _patterns(recipe: Recipe) -> list[tuple[GateOutcome, str, list[Node]]]:
    """Return each secret pattern's gate, source and allowed paths. An entry with no pattern matches every file."""
    found = []

    def add(name: str, source: str, allowed: list[Node], node: Node) -> None:
        found.append((GateOutcome(f"secret-pattern:{name}", ASSERT, "secret", name, node.place), source, allowed))

    for pattern in recipe.patterns:
        if pattern.node is ABSENT:  # a default of the harness
            add(pattern.name, pattern.source, pattern.allowed, recipe.nearest_node("secretScan"))
    entries = recipe.settings.written("secretScan.patterns").items + recipe.static.root["secretScan"]["patterns"].items
    for entry in entries:
        add(to_text(entry["name"]), entry["pattern"].string, entry["allowIn"].strings, entry["pattern"] or entry)
    return found


def secret_gates(recipe: Recipe) -> list[GateOutcome]:
    return [gate for gate, _, _ in _patterns(recipe)]


def secret_outcomes(recipe: Recipe, root: str) -> Iterator[GateOutcome]:
    """Yield one gate for each file that a pattern matches, and one for each pattern that matches no file."""
    patterns = _patterns(recipe)
    sources = [(source, [path.string for path in allowed]) for _, source, allowed in patterns]
    own_folders = recipe.settings.release.scans_own_folders
    judgement = SecretScanner(root, sources, scan=True, as_written=True, harness_folders=own_folders).result()
    for index, (gate, _, _) in enumerate(patterns):
        matches = sorted((path, line) for pattern, path, line in judgement.matches if pattern == index)
        for path, line in matches:
            yield gate._replace(id=f"{gate.id}:{path}", result=FAIL, reason=f"matches {path}:{line}")
        if not matches:
            slow = "the pattern is too slow" if index in judgement.slow else ""
            trouble = judgement.trouble or judgement.invalid.get(index, slow)
            yield gate._replace(result=NOT_RUN if trouble else PASS, reason=trouble)
