"""File, JSON and text gates on today's tree, with the harness's own semantics."""

from __future__ import annotations

from typing import NamedTuple

from ..documents.nodes import Unusable
from ..recipe.gates import Gate, json_gate_holds
from ..rules.subject import Subject

_MOST_TARGET_BYTES = 64 * 1024 * 1024


class GateToday(NamedTuple):
    kind: str
    target: str
    today: str  # "holds" or "fails"
    detail: str


def _text_gate(subject: Subject, gate: Gate, texts: dict[str, str]) -> tuple[bool, str]:
    if gate.path not in texts:
        try:
            texts[gate.path] = subject.project.files.data(gate.path, _MOST_TARGET_BYTES).decode("utf-8", "replace")
        except Unusable as problem:
            return False, problem.message
    written = gate.entry["contains"]
    needles = list(written.string) or [
        needle.string if needle.type == "string" else str(needle.value) for needle in gate.needles
    ]
    lacking = [needle for needle in needles if needle not in texts[gate.path]]
    return not lacking, ("lacks " if lacking else "has ") + ", ".join(
        f'"{needle}"' for needle in (lacking or needles)[:5]
    )


def gates_today(subject: Subject) -> list[GateToday]:
    files = subject.project.files
    texts: dict[str, str] = {}
    found = []
    for gate in subject.recipe.gates:
        exists = bool(files.kind(gate.path))
        holds, detail = exists == (gate.kind == "required"), ""
        if gate.kind == "text":
            holds, detail = _text_gate(subject, gate, texts)
        elif gate.kind == "json":
            target = files.json(gate.path)
            holds = not exists or (not target.problem and not target.text.bom and json_gate_holds(gate, target.root))
            detail = gate.entry["path"].string + ("" if gate.entry["equals"] else " must be absent")
            detail += "" if exists else " (skipped, as the file does not exist)"
        found.append(GateToday(gate.kind, gate.path, "holds" if holds else "fails", detail))
    return list(dict.fromkeys(found))
