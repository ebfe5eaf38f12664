"""The rule about gates that the first increment cannot pass, because they need a later one."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import format_code
from ..parsing.nodes import Node
from ..recipe.gate_results import FAILS, GateResult
from ..recipe.gates import Gate
from ..recipe.prd import Prd
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import absent_needles, gates_awaiting_a_file, json_results
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import TWO_PRDS, required, spec

_REMEDY = "ask for it in the first PRD, or move that increment and this gate to a separate recipe"
_SECOND_PRD = {".harness/next.md": "Add `docs/tips.md`."}


def _first_with_value(context: CheckContext, result: GateResult) -> int:
    """Return the number of the first increment whose PRD asks for a JSON gate's script or value, or 0."""
    entry = result.gate.entry
    key, _, name = entry["path"].string.partition(".")
    script = context.first_with_script(name) if key == "scripts" else 0
    return min(filter(None, (script, context.first_with_words(entry["equals"].string))), default=0)


def _is_plain_prose(text: str, prd: Prd) -> bool:
    """Tell whether the text is only ordinary words, which the PRD may contain by chance."""
    is_camel_case = re.search("[a-z][A-Z]", text)
    return text.replace(" ", "").isalpha() and not is_camel_case and not prd.marks_as_name(text)


def _later_content_hits(context: CheckContext) -> Iterator[Hit]:
    """Yield a hit for each gate with a needle or JSON value that only a later PRD asks for."""
    wanted: list[tuple[Gate, list[tuple[Node, int]]]] = []
    for result in json_results(context):
        if result.target and result.state == FAILS:
            wanted.append((result.gate, [(result.gate.entry["path"], _first_with_value(context, result))]))
    for gate, needles in absent_needles(context):
        wanted.append((gate, [(needle, context.first_with_words(needle.string)) for needle in needles]))
    for gate, contents in wanted:
        if not context.kind(gate.path) and context.first_to_deliver(gate.path) > 1:
            continue  # The file itself is reported.
        for node, increment in contents:
            if increment > 1:
                text = format_code(node.string)
                message = f"{text} is first asked for in increment {increment}, but increment 1 is checked for it too"
                later_prd = context.recipe.increments[increment - 1].prd
                yield Hit(node, message, _REMEDY, WARNING, guess=_is_plain_prose(node.string, later_prd))
                break


def _too_early_hit(node: Node, name: str, increment: int, *, certain: bool = True) -> Hit:
    message = f"{format_code(name)} first comes with increment {increment}, but this gate applies to increment 1 too"
    return Hit(node, message, _REMEDY, guess=not certain, cause=name)


def _later_file_hits(context: CheckContext) -> Hits:
    for gate in gates_awaiting_a_file(context):
        if isinstance(gate, Skip):
            yield gate
        elif (increment := context.first_to_deliver(gate.path)) > 1:
            yield _too_early_hit(gate.node, gate.path, increment)


def _later_script_hits(context: CheckContext) -> Hits:
    for command, resolution in context.commands:
        if command.role == "baseline":
            continue
        for missing in resolution.missing:
            if missing.kind == "script" and (increment := context.first_with_script(missing.name)) > 1:
                yield _too_early_hit(command.node, missing.name, increment, certain=missing.certain)


def _later_route_hits(context: CheckContext) -> Hits:
    for node, route in context.recipe.smoke_visits:
        if not route.is_pattern and (increment := context.first_with_route(route)) > 1 and not context.app_has(route):
            if unknown := context.project.why_unknown("app"):
                yield Skip(unknown)
            else:
                yield _too_early_hit(node, route.text, increment)


@rule(
    "gate-needs-later-increment",
    ERROR,
    "PRD static? app",
    bad=spec(TWO_PRDS) | _SECOND_PRD | required("docs/tips.md"),
    good=spec(TWO_PRDS) | _SECOND_PRD | required("README.md"),
)
def gate_needs_later_increment(context: CheckContext) -> Hits:
    """A gate needs a file, script or route that only a later PRD asks for.

    The harness applies both validators, `requiredFiles` and all smoke routes to every increment. So the first increment
    fails, and that ends the run. For a needle or a JSON value this is a warning, because the generator could add it
    early.
    """
    if len(context.recipe.increments) < 2:
        return
    yield from _later_file_hits(context)
    yield from _later_script_hits(context)
    yield from _later_route_hits(context)
    yield from _later_content_hits(context)
