"""Builds the bad and good samples of rules. A sample holds only what differs from a small, valid project."""

from __future__ import annotations

from typing import Optional

from ..recipe.acceptance import FOLDER, SETTINGS, WEB
from ..recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from ..releases.known_releases import SUCCESSOR_FILE

SampleFiles = dict[str, Optional[str]]

HOST = "(host)"  # not a file: the system that the check runs on
DOCTOR = "node_modules/.bin/hedera-harness"

SMOKE_ON = f"validators:\n  playwright: {SMOKE}\n"
EVALUATE_ON = f"{SMOKE_ON}eval: {CHECKLIST}\nvalidator:\n  enabled: true\n"
CHAIN_BLOCK = (
    "chainValidation:\n  network: testnet\n  operator:\n"
    "    accountIdEnv: HEDERA_OPERATOR_ID\n    privateKeyEnv: HEDERA_OPERATOR_KEY\n"
)
TWO_PRDS = f"prd:\n  - {PRD}\n  - .harness/next.md\n"
JOURNEY = "## Journeys\n\n1. **See tips.** On `/tips` a visitor sees the latest tips.\n"
ACCEPTANCE_TEST = (
    'test("See tips", async ({ page }) => {\n'
    '  await page.goto("/tips");\n'
    '  await expect(page.getByText("latest tips")).toBeVisible();\n'
    "});"
)


def spec(text: str) -> SampleFiles:
    """Return a sample with this text in the recipe file."""
    return {SPEC: text}


def prd(text: str) -> SampleFiles:
    """Return a sample with this PRD."""
    return {PRD: text}


def static(members: str) -> SampleFiles:
    """Return a sample whose static validator has these JSON members."""
    return {STATIC: f"{{{members}}}"}


def required(path: str) -> SampleFiles:
    """Return a sample whose static validator requires this file."""
    return static(f'"fileAssertions": {{"required": ["{path}"]}}')


def json_gate(file: str, path: str, equals: str) -> SampleFiles:
    """Return a sample with one JSON gate. `equals` is JSON text."""
    return static(f'"jsonAssertions": [{{"file": "{file}", "path": "{path}", "equals": {equals}}}]')


def command(line: str, more: str = "") -> SampleFiles:
    """Return a sample with one validator command. `more` holds further JSON members."""
    return {COMMANDS: f'{{"commands": [{{"name": "gate", "command": "{line}"{more}}}]}}'}


def pattern(source: str) -> SampleFiles:
    """Return a sample with one secret pattern."""
    return spec(f"secretScan:\n  patterns:\n    - name: private-key-assignment\n      pattern: '{source}'")


def smoke(*paths: str, server: str = "yarn dev") -> SampleFiles:
    """Return a sample in which SMOKE visits these paths."""
    routes = "".join(f"\n  - path: {path}" for path in paths)
    return spec(SMOKE_ON) | {SMOKE: f"server:\n  command: {server}\n  url: http://localhost:3000\nroutes:{routes}"}


def assertion(number: int = 1, **changes: str | bool) -> str:
    """Return the JSON text of a valid assertion, with `changes` applied."""
    fields = {"id": f"E{number}", "journey": "See tips", "route": "/tips", "statement": "A tip is listed."}
    members = []
    for name, value in {**fields, "howToVerify": "Open /tips.", **changes}.items():
        written = f'"{value}"' if isinstance(value, str) else str(value).lower()
        members.append(f'"{name}": {written}')
    return "{" + ", ".join(members) + "}"


def checklist(*assertions: str) -> SampleFiles:
    """Return a sample in which EVALUATE grades these assertions."""
    return spec(EVALUATE_ON) | {CHECKLIST: '{"assertions": [\n  ' + ",\n  ".join(assertions) + "\n]}"}


def chain(more: str = "") -> SampleFiles:
    """Return a sample with CHAIN on. `more` is added to the `chainValidation` block."""
    return checklist(assertion(executableWithTestSigner=True)) | spec(EVALUATE_ON + CHAIN_BLOCK + more)


def acceptance(test: str = ACCEPTANCE_TEST, prd_path: str = PRD, server: str = "yarn dev") -> SampleFiles:
    """Return a sample with the acceptance gate and one test file. The kit's files are only stand-ins."""
    gates = f'{{"name": "build", "command": "yarn build"}},\n  {{"name": "acceptance", "command": "{WEB.command}"}}'
    increment = f'{{"prd": "{prd_path}", "test": "01-tips.spec.cjs"}}'
    return {
        COMMANDS: f'{{"commands": [\n  {gates}\n]}}',
        SETTINGS: f'{{"server": {{"command": "{server}"}},\n "increments": [{increment}]}}',
        f"{FOLDER}/01-tips.spec.cjs": test,
        f"{FOLDER}/{WEB.runner}": "// the kit",
        f"{FOLDER}/{WEB.library}": "// the kit",
    }


def package(members: str) -> SampleFiles:
    """Return a sample whose package.json has these JSON members."""
    return {"package.json": f"{{{members}}}"}


def pinned(version: str) -> SampleFiles:
    """Return a sample that pins this version of hedera-harness."""
    return package(f'"devDependencies": {{"hedera-harness": "{version}"}}')


def successor(claims: str = "", commands: str = "") -> SampleFiles:
    """Return a valid project of hedera-harness 3.x, with more claims or other commands."""
    commands = commands or "install: yarn install\nbuild: yarn build\nserve: yarn dev"
    text = f"# Tips\n\n- On `/tips`, `#total` shows 2 HBAR.\n{claims}\n"
    files: SampleFiles = {
        SPEC: None,
        SUCCESSOR_FILE: commands,
        "specs/tips.md": text,
        ".claude/skills/hts/SKILL.md": "Skill.",
    }
    return files | pinned("3.0.0")


def doctor(report: str, status: int) -> SampleFiles:
    """Return a sample whose `doctor` prints this report and exits with this status."""
    return {DOCTOR: f"#!/bin/sh\nprintf '  {report}\\n'\nexit {status}"}
