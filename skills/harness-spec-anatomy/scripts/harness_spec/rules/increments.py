"""Gates that the first increment cannot pass."""

from __future__ import annotations

from collections.abc import Iterator

from ..documents.quoting import code
from ..recipe.gates import Gate, json_gate_holds
from .gates import absent_needles, to_deliver
from .registry import ERROR, WARNING, Hit, Hits, Skip, rule
from .samples import TWO_PRDS, required, spec
from .subject import Subject

_REMEDY = "remove it here, and assert it in that increment's checklist"
_NEXT = {".harness/next.md": "Add `docs/tips.md`."}


def _first_with_value(subject: Subject, gate: Gate) -> int:
    target, (key, _, name) = subject.project.files.json(gate.path).root, gate.entry["path"].string.partition(".")
    if not target or json_gate_holds(gate, target):
        return 0
    script = subject.first_with_script(name) if key == "scripts" else 0
    return min(filter(None, (script, subject.first_with_words(gate.entry["equals"].string))), default=0)


def _later_content(subject: Subject) -> Iterator[Hit]:
    for gate in subject.recipe.gates:
        if gate.kind not in ("text", "json"):
            continue
        if not subject.project.files.kind(gate.path) and subject.first_to_deliver(gate.path) > 1:
            continue  # the file itself is the finding
        if gate.kind == "json":
            wanted = [(gate.entry["path"], _first_with_value(subject, gate))]
        else:
            wanted = [(needle, subject.first_with_words(needle.string)) for needle in absent_needles(subject, gate)]
        for node, increment in wanted:
            if increment > 1:
                message = f"{code(node.string)} is first asked for in increment {increment}, but gates increment 1 too"
                yield Hit(node, message, _REMEDY, WARNING)
                break


@rule(
    "gate-needs-later-increment",
    ERROR,
    "PRD static?",
    bad=spec(TWO_PRDS) | _NEXT | required("docs/tips.md"),
    good=spec(TWO_PRDS) | _NEXT | required("README.md"),
)
def gate_needs_later_increment(subject: Subject) -> Hits:
    """A gate needs a file, script or route that only a later PRD asks for.

    Both validators, `requiredFiles` and the smoke routes apply in full from the first increment on, and a failing
    increment ends the run. For a needle or a JSON value, which the generator could add early, this is a warning.
    """
    if len(subject.recipe.increments) < 2:
        return
    wanted = []
    for gate in to_deliver(subject):
        if isinstance(gate, Skip):
            yield gate
        else:
            wanted.append((gate.node, gate.path, subject.first_to_deliver(gate.path)))
    for command, resolution in subject.commands:
        missing = [each.name for each in resolution.missing if command.role != "baseline"]
        wanted += [(command.node, name, subject.first_with_script(name)) for name in missing]
    for node, route in subject.recipe.smoke_visits:
        if not route.is_pattern and (increment := subject.first_with_route(route)) > 1 and not subject.app_has(route):
            if unknown := subject.project.unknown("app"):
                yield Skip(unknown)
            else:
                wanted.append((node, route.text, increment))
    for node, name, increment in wanted:
        if increment > 1:
            message = f"{code(name)} first comes with increment {increment}, but this gate applies to increment 1 too"
            yield Hit(node, message, _REMEDY)
    yield from _later_content(subject)
