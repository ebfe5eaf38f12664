"""ASSERT before its commands: files, needles, JSON values and the secret scan."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ..parsing.escaping import clip
from ..parsing.files import Files
from ..parsing.nodes import ABSENT, Node
from ..project.secret_scanner import SecretScanner
from ..recipe.gate_results import FAILS, UNKNOWN, GateResult, gate_results
from ..recipe.gates import serialised
from ..recipe.model import Recipe
from ..rule_api.context import CheckContext
from ..rule_api.proof_evidence import ASSERT, FAIL, NOT_RUN, PASS, GateOutcome
from .javascript_values import label


def _reason(held: GateResult) -> str:
    gate = held.gate
    if gate.kind == "json" and held.target:
        path = gate.entry["path"].string
        found, wanted = serialised(held.target.follow(tuple(path.split(".")))), serialised(gate.entry["equals"])
        # As assignments, so that a value is hidden where its key calls it a secret.
        has, wants = (clip(f"{path} = {value}", 200) if value else f"no {path}" for value in (found, wanted))
        return f"has {has}, where the gate wants {wants}"
    if held.needle:
        return held.detail
    return {"forbidden": "exists", "json": f"does not parse ({held.detail})"}.get(gate.kind, "does not exist")


def _to_be_removed(context: CheckContext, path: str) -> bool:
    """A forbidden path that came with the project. One that is git-ignored or an `.env` file is the user's to move."""
    users_own = path in (context.facts.ignored or ()) or posixpath.basename(path).startswith(".env")
    return bool(context.kind(path)) and not users_own


def file_outcomes(context: CheckContext, root: str) -> Iterator[GateOutcome]:
    for held in gate_results(Files(root), context.recipe.gates):
        gate = held.gate
        outcome = GateOutcome(held.id, ASSERT, gate.kind, gate.path, (held.needle or gate.node).place, PASS)
        if held.state == FAILS:
            awaited = gate.kind != "forbidden" or _to_be_removed(context, gate.path)
            outcome = outcome._replace(result=FAIL, reason=_reason(held), awaited=awaited)
        yield outcome._replace(result=NOT_RUN, reason=held.detail) if held.state == UNKNOWN else outcome


def _patterns(recipe: Recipe) -> list[tuple[GateOutcome, str, list[Node]]]:
    """An entry without a pattern is an empty one, which matches every file."""
    default = [(p.name, p.source, p.allowed, recipe.at("secretScan")) for p in recipe.patterns if p.node is ABSENT]
    entries = recipe.settings.written("secretScan.patterns").items + recipe.static.root["secretScan"]["patterns"].items
    written = [(label(e["name"]), e["pattern"].string, e["allowIn"].strings, e["pattern"] or e) for e in entries]
    return [
        (GateOutcome(f"secret-pattern:{name}", ASSERT, "secret", name, node.place), source, allowed)
        for name, source, allowed, node in default + written
    ]


def secret_gates(recipe: Recipe) -> list[GateOutcome]:
    return [gate for gate, _, _ in _patterns(recipe)]


def secret_outcomes(recipe: Recipe, root: str) -> Iterator[GateOutcome]:
    """One for each file that a pattern matches, or one for a pattern that matches none."""
    patterns = _patterns(recipe)
    sources = [(source, [path.string for path in allowed]) for _, source, allowed in patterns]
    judgement = SecretScanner(root, sources, scan=True, as_written=True).judgement()
    for index, (gate, _, _) in enumerate(patterns):
        matches = sorted((path, line) for pattern, path, line in judgement.matches if pattern == index)
        for path, line in matches:
            yield gate._replace(id=f"{gate.id}:{path}", result=FAIL, reason=f"matches {path}:{line}")
        if not matches:
            slow = "the pattern is too slow" if index in judgement.slow else ""
            trouble = judgement.trouble or judgement.invalid.get(index, slow)
            yield gate._replace(result=NOT_RUN if trouble else PASS, reason=trouble)
