"""Gates that the first increment cannot pass."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import code
from ..recipe.gate_results import FAILS, GateResult
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import absent_needles, json_results, to_deliver
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Skip
from ..rule_api.registry import rule
from ..rule_api.sample_builders import TWO_PRDS, required, spec

_REMEDY = "ask for it in the first PRD, or make that increment a recipe of its own, with this gate"
_NEXT = {".harness/next.md": "Add `docs/tips.md`."}


def _first_with_value(context: CheckContext, result: GateResult) -> int:
    entry = result.gate.entry
    key, _, name = entry["path"].string.partition(".")
    script = context.first_with_script(name) if key == "scripts" else 0
    return min(filter(None, (script, context.first_with_words(entry["equals"].string))), default=0)


def _later_content(context: CheckContext) -> Iterator[Hit]:
    failing = [each for each in json_results(context) if each.target and each.state == FAILS]
    wanted = [(each.gate, [(each.gate.entry["path"], _first_with_value(context, each))]) for each in failing]
    for gate, needles in absent_needles(context):
        wanted.append((gate, [(needle, context.first_with_words(needle.string)) for needle in needles]))
    for gate, contents in wanted:
        if not context.kind(gate.path) and context.first_to_deliver(gate.path) > 1:
            continue  # the file itself is the finding
        for node, increment in [each for each in contents if each[1] > 1][:1]:
            message = f"{code(node.string)} is first asked for in increment {increment}, but gates increment 1 too"
            later = context.recipe.increments[increment - 1].prd
            is_plain_prose = node.string.replace(" ", "").isalpha() and not later.marks_as_name(node.string)
            is_plain_prose = is_plain_prose and not re.search("[a-z][A-Z]", node.string)
            yield Hit(node, message, _REMEDY, WARNING, guess=is_plain_prose)


@rule(
    "gate-needs-later-increment",
    ERROR,
    "PRD static? app",
    bad=spec(TWO_PRDS) | _NEXT | required("docs/tips.md"),
    good=spec(TWO_PRDS) | _NEXT | required("README.md"),
)
def gate_needs_later_increment(context: CheckContext) -> Hits:
    """A gate needs a file, script or route that only a later PRD asks for.

    Both validators, `requiredFiles` and the smoke routes apply in full from the first increment on, and a failing
    increment ends the run. For a needle or a JSON value, which the generator could add early, this is a warning.
    """
    if len(context.recipe.increments) < 2:
        return
    wanted = []
    for gate in to_deliver(context):
        if isinstance(gate, Skip):
            yield gate
        else:
            wanted.append((gate.node, gate.path, context.first_to_deliver(gate.path), True))
    for command, resolution in context.commands:
        missing = [each for each in resolution.missing if command.role != "baseline" and each.kind == "script"]
        wanted += [(command.node, each.name, context.first_with_script(each.name), each.certain) for each in missing]
    for node, route in context.recipe.smoke_visits:
        if not route.is_pattern and (increment := context.first_with_route(route)) > 1 and not context.app_has(route):
            if unknown := context.project.unknown("app"):
                yield Skip(unknown)
            else:
                wanted.append((node, route.text, increment, True))
    for node, name, increment, certain in wanted:
        if increment > 1:
            message = f"{code(name)} first comes with increment {increment}, but this gate applies to increment 1 too"
            yield Hit(node, message, _REMEDY, guess=not certain, cause=name)
    yield from _later_content(context)
