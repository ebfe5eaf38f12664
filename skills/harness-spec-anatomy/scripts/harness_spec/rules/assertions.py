"""Rules about the shape, severities and ids of the assertions in a checklist."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document
from ..recipe.checklist import Assertion
from ..recipe.schema import SKIPS, SchemaViolation
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import assertion, checklist
from ..rule_api.violation_hits import edit_at, hit_for_violation

_VALID = checklist(assertion())


def _checklist_violations(context: CheckContext) -> Iterator[tuple[Document, SchemaViolation]]:
    """Yield the checklists' schema violations, except unknown keys, which another rule reports."""
    checklists = [checklist_file.document for checklist_file in context.recipe.checklists]
    for document, _, violations in context.recipe.validated_files:
        if document in checklists:
            yield from ((document, violation) for violation in violations if violation.kind != "unknown")


@rule("checklist-shape", WARNING, "checklist?", bad=checklist(assertion(statement="")), good=_VALID)
def checklist_shape(context: CheckContext) -> Hits:
    """The checklist has no assertions, or an assertion has no id, statement or steps.

    The harness never validates this file. With no assertions the evaluator passes any app, so that case is an error.
    """
    for document, violation in _checklist_violations(context):
        if violation.key_path[-1:] == ("severity",):
            continue
        if violation.fault == SKIPS:
            hit = hit_for_violation(document, violation._replace(fault="the evaluator has nothing to grade"))
            yield hit._replace(severity=ERROR, traits=Trait.SKIPS_GRADING)
        else:
            key_in_assertion = violation.key_path[2:]
            yield hit_for_violation(document, violation)._replace(
                cause=(document.path, violation.kind, key_in_assertion)
            )


@rule(
    "unknown-severity",
    WARNING,
    "checklist?",
    bad=checklist(assertion(severity="blocker")),
    good=checklist(assertion(severity="critical")),
)
def unknown_severity(context: CheckContext) -> Hits:
    """An assertion's severity is not `critical`, `major` or `minor`.

    The evaluator copies the severity into its report. The harness discards a reported issue that has any other
    severity.
    """
    for document, violation in _checklist_violations(context):
        if violation.key_path[-1:] == ("severity",):
            message = (
                f"the severity {format_code(violation.node.source)} is unknown, so the harness may discard a failure"
            )
            meant = violation.node.string.strip().lower()
            fix = edit_at(document, "set", violation.key_path, meant) if meant in violation.field.choices else None
            yield Hit(violation.node, message, f"write {violation.field.expected}", fix=fix, cause=meant)


@rule(
    "duplicate-id",
    WARNING,
    "checklist?",
    bad=checklist(assertion(), assertion()),
    good=checklist(assertion(), assertion(5)),
)
def duplicate_id(context: CheckContext) -> Hits:
    """Two assertions of one checklist have the same id.

    The harness ignores the letter case of ids and keeps the last assertion. A repair prompt may then describe the wrong
    assertion.
    """
    for checklist_file in context.recipe.checklists:
        first_with_id: dict[str, Assertion] = {}
        for current in checklist_file.assertions:
            earlier = first_with_id.setdefault(current.id.upper(), current)
            if current.node["id"].string.strip() and earlier is not current:
                line = earlier.node["id"].place.line
                message = f"{format_code(current.id)} is also the id on line {line}, so repair prompts confuse the two"
                yield Hit(current.node["id"], message, "give it an unused id")


@rule("id-format", WARNING, "checklist?", bad=checklist(assertion(id="C1")), good=_VALID)
def id_format(context: CheckContext) -> Hits:
    """An assertion's id is not `E` and digits, or `C` and digits before schema 3.

    The harness searches the evaluator's report for ids of that form. Any other id reaches a repair prompt only if the
    evaluator puts it in the right field.
    """
    letter = context.settings.id_letter
    for checklist_file in context.recipe.checklists:
        ids = [current.node["id"] for current in checklist_file.assertions if current.node["id"].string.strip()]
        if wrong_ids := [node for node in ids if not re.fullmatch(rf"{letter}[0-9]+", node.string.upper())]:
            names = format_list(node.string for node in wrong_ids)
            message = f"the harness looks for ids such as `{letter}1`, so repair prompts may miss {names}"
            yield Hit(wrong_ids[0], message, f"number them `{letter}1`, `{letter}2` and so on")
