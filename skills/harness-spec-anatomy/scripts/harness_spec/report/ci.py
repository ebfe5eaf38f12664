"""Results for CI: GitHub workflow commands and SARIF 2.1.0. Both name files from the current folder."""

from __future__ import annotations

import os
import posixpath
import re
from typing import Any
from urllib.parse import quote

from .. import __version__
from ..checking.result import Finding, Result
from ..documents.files import from_system
from ..documents.quoting import printable
from ..project.doctor import UNUSABLE
from ..rules import RULES
from .manual import rule_page


def _path(result: Result, finding: Finding) -> str:
    folder = from_system(os.path.relpath(result.project)).replace(os.sep, "/")
    return posixpath.normpath(posixpath.join(folder, finding.path))


def _escaped(text: str, in_property: bool = False) -> str:
    text = printable(text).replace("%", "%25").replace("##[", "##\\[")
    return text.replace(":", "%3A").replace(",", "%2C") if in_property else text


def workflow_commands(result: Result) -> list[str]:
    lines = []
    for finding in result.findings:
        level = "notice" if finding.severity == "note" else finding.severity
        place = f"file={_escaped(_path(result, finding), True)},line={finding.line},col={finding.column}"
        lines.append(f"::{level} {place},title={finding.rule}::{_escaped(f'{finding.message}; {finding.remedy}')}")
    return lines


def _sarif_result(result: Result, finding: Finding) -> dict[str, Any]:
    location = {
        "artifactLocation": {"uri": quote(_path(result, finding), errors="replace")},
        "region": {"startLine": finding.line, "startColumn": finding.column},
    }
    # In a SARIF message, `[a](b)` is a link and `{0}` a placeholder.
    text = re.sub(r"\{\d+\}", r"{\g<0>}", printable(f"{finding.message}; {finding.remedy}").replace("](", "]\\("))
    return {
        "ruleId": finding.rule,
        "ruleIndex": list(RULES).index(finding.rule),
        "level": finding.severity,
        "message": {"text": text},
        "locations": [{"physicalLocation": location}],
    }


def sarif(results: list[Result]) -> dict[str, Any]:
    rules = [
        {
            "id": rule.id,
            "shortDescription": {"text": rule.paragraphs[0]},
            "fullDescription": {"text": " ".join(rule.paragraphs)},
            "help": {"text": "\n\n".join(rule.paragraphs), "markdown": rule_page(rule)},
            "defaultConfiguration": {"level": rule.severity},
        }
        for rule in RULES.values()
    ]
    partial = [
        {"level": "warning", "message": {"text": f"The result is partial: {UNUSABLE[result.doctor]}."}}
        for result in results
        if result.doctor in UNUSABLE
    ]
    run = {
        "tool": {"driver": {"name": "harness-spec", "version": __version__, "rules": rules}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": partial}],
        "columnKind": "unicodeCodePoints",
        "results": [_sarif_result(result, finding) for result in results for finding in result.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
