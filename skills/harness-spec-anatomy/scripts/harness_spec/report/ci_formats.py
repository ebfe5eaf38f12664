"""Results for CI: GitHub workflow commands and SARIF 2.1.0. Both name files from the current folder."""

from __future__ import annotations

import os
import posixpath
import re
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..checker.result import Finding, Result
from ..parsing.escaping import escape_annotation, escape_unprintable
from ..parsing.files import decode_system_name
from ..parsing.nodes import Position
from ..rules import RULES
from .check_output import format_places
from .explain_pages import rule_page


def _path(result: Result, place: Position) -> str:
    folder = decode_system_name(os.path.relpath(result.project)).replace(os.sep, "/")
    return posixpath.normpath(posixpath.join(folder, place.path))


def workflow_commands(result: Result) -> list[str]:
    """Return a GitHub annotation for each finding."""
    lines = []
    for finding in result.findings:
        level = "notice" if finding.severity == "note" else finding.severity
        path = escape_annotation(_path(result, finding.place), True)
        place = f"file={path},line={finding.line},col={finding.column}"
        also = f" (also at {format_places(list(finding.also))})" if finding.also else ""
        message = escape_annotation(f"{finding.message}; {finding.remedy}{also}")
        lines.append(f"::{level} {place},title={finding.rule}::{message}")
    return lines


def _location(result: Result, place: Position) -> dict[str, Any]:
    return {
        "physicalLocation": {
            "artifactLocation": {"uri": quote(_path(result, place), errors="replace")},
            "region": {"startLine": place.line, "startColumn": place.column},
        }
    }


def _message(text: str) -> dict[str, str]:
    """Return a SARIF message. Escape `[a](b)`, which would be a link, and braces, which would be placeholders."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", text.replace("](", "]\\("))}


def _sarif_result(result: Result, finding: Finding) -> dict[str, Any]:
    related = [_location(result, place) for place in finding.also]
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": _message(escape_unprintable(f"{finding.message}; {finding.remedy}")),
        "locations": [_location(result, finding.place)],
        **({"relatedLocations": related} if related else {}),
    }


def sarif(results: list[Result]) -> dict[str, Any]:
    """Return one SARIF log for all results."""
    rules = [
        {
            "id": rule.id,
            "shortDescription": _message(rule.paragraphs[0]),
            "fullDescription": _message(" ".join(rule.paragraphs)),
            "help": {**_message("\n\n".join(rule.paragraphs)), "markdown": _message(rule_page(rule))["text"]},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    partial = [
        {"level": "warning", "message": _message(f"The result is partial: {reason}.")}
        for result in results
        for reason in result.partial
    ]
    run = {
        "tool": {"driver": {"name": "harness-spec", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": partial}],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(result, finding) for result in results for finding in result.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
