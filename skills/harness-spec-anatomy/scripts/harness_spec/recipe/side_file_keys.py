"""Declares the keys, types and defaults of the side files, and what the harness does if one is wrong."""

from __future__ import annotations

from .schema import CRASHES, DROPPED, FAILS, MISLEADS, NOT_APPLIED, SKIPS, STAYS_ON, Field, mapping, string, strings
from .spec_keys import secret_scan

SEVERITIES = ("critical", "major", "minor")
IGNORES_FILE = ".harness/check-spec.yaml"

LABEL_KEYS = ("name", "description", "purpose", "$schema", "$comment", "_comment", "comment", "//")
_BY_CHARACTER = "a string is read one character at a time"


def _asserted_paths(doc: str) -> Field:
    return strings(doc, FAILS, item=string(fault=CRASHES), nullable=True, detail=_BY_CHARACTER)


def _gate_list(doc: str, keys: dict[str, Field]) -> Field:
    return Field("list", doc, CRASHES, nullable=True, item=mapping("One gate.", CRASHES, keys, unread=LABEL_KEYS))


STATIC_SCHEMA = mapping(
    "The static validator: what must be true of the project's files after each attempt.",
    SKIPS,
    {
        "fileAssertions": mapping(
            "Paths that must or must not exist. No globs.",
            SKIPS,
            {
                "required": _asserted_paths("Files or folders that must exist."),
                "forbidden": _asserted_paths("Files or folders that must not exist."),
            },
            nullable=True,
            unread=LABEL_KEYS,
        ),
        "textAssertions": _gate_list(
            "Text that a file must contain.",
            {
                "file": string("The file. It must exist.", CRASHES, required=True),
                "contains": Field(
                    "list",
                    "The needles. The file must contain every one exactly, in the same upper and lower case.",
                    CRASHES,
                    required=True,
                    filled=True,
                    value_fault=SKIPS,
                    item=string(fault=SKIPS, also=Field("number")),
                ),
            },
        ),
        "jsonAssertions": _gate_list(
            "Values that a JSON file must contain.",
            {
                "file": string("The file. If it does not exist, the gate passes.", CRASHES, required=True),
                "path": string("Object keys joined by dots. No indexes or escapes.", CRASHES, required=True),
                "equals": Field(
                    "any", "The expected value. Key order matters. Leave it out to require that the key is absent."
                ),
            },
        ),
        "secretScan": secret_scan(SKIPS)._replace(nullable=True),
    },
    unread=(*LABEL_KEYS, "requiresNoSecrets", "forbiddenCommands"),
)

COMMANDS_SCHEMA = mapping(
    "The command validator: commands that must exit 0 after each attempt.",
    CRASHES,
    {
        "commands": Field(
            "list",
            "The commands. The harness runs all of them, in order.",
            CRASHES,
            required=True,
            item=mapping(
                "One command.",
                CRASHES,
                {
                    "name": string(
                        "The name shown in findings. A command named `install` is skipped if nothing changed.", DROPPED
                    ),
                    "command": string("The shell runs it in the project root.", CRASHES, required=True, filled=True),
                    "timeoutMs": Field(
                        "number",
                        "Time limit in milliseconds.",
                        FAILS,
                        default=600_000,
                        nullable=True,
                        also=string(),
                        detail="the command times out at once",
                    ),
                },
                unread=(*LABEL_KEYS, "requiresNoSecrets"),
            ),
        )
    },
    unread=(*LABEL_KEYS, "requiresNoSecrets", "forbiddenCommands"),
)


def _unchecked_number(doc: str, default: int, *, can_weaken_gate: bool = False) -> Field:
    detail = "the harness uses the value without checking it"
    return Field("number", doc, DROPPED, default=default, nullable=True, detail=detail, can_weaken_gate=can_weaken_gate)


SMOKE_SCHEMA = mapping(
    "The Playwright smoke: starts the app and opens each route.",
    CRASHES,
    {
        "server": mapping(
            "The app's server, which EVALUATE also uses.",
            CRASHES,
            {
                "command": string("Must print `Local: http://...` within 30 s.", CRASHES, required=True, filled=True),
                "url": string(
                    "Required, but the harness takes the address from the command's output.",
                    CRASHES,
                    required=True,
                    filled=True,
                ),
                "timeoutMs": _unchecked_number("How long to wait for `/` to answer, in milliseconds.", 120_000),
            },
            required=True,
        ),
        "routes": Field(
            "list",
            "The pages to open. Every increment must pass all of them.",
            CRASHES,
            required=True,
            filled=True,
            item=mapping(
                "One page.",
                FAILS,
                {
                    "path": string("A concrete path, not a pattern.", FAILS, required=True),
                    "name": string("The name shown in findings.", DROPPED, also=Field("number")),
                },
                unread=LABEL_KEYS,
            ),
        ),
        "defaults": mapping(
            "Limits for every route.",
            DROPPED,
            {
                "timeoutMs": _unchecked_number("The time limit for opening a page, in milliseconds.", 30_000),
                "hydrationTimeoutMs": _unchecked_number(
                    "How long to wait for text on the page, in milliseconds.", 60_000
                ),
                "minBodyTextLength": _unchecked_number(
                    "A page with fewer characters of text fails.", 20, can_weaken_gate=True
                ),
                "failOnConsoleError": Field(
                    "boolean", "Fail on a console error.", STAYS_ON, default=True, nullable=True, can_weaken_gate=True
                ),
            },
            nullable=True,
            can_weaken_gate=True,
        ),
        "forbidden": mapping(
            "Content that must not appear on any route.",
            SKIPS,
            {
                "visibleText": strings(
                    "Text that must not be on the page. Upper and lower case count as the same.",
                    FAILS,
                    item=string(fault=FAILS, filled=True),
                    nullable=True,
                    detail=_BY_CHARACTER,
                )
            },
            nullable=True,
        ),
    },
    unread=LABEL_KEYS,
)

_ASSERTION = mapping(
    "One claim that the evaluator verifies in a browser.",
    MISLEADS,
    {
        "id": string("E1, E2 and so on. Gaps are fine.", MISLEADS, required=True, filled=True),
        "journey": string("The title of the PRD journey it belongs to.", MISLEADS, also=Field("number"), nullable=True),
        "route": string(
            "The page on which the evaluator verifies it.", MISLEADS, nullable=True, also=strings("", MISLEADS)
        ),
        "statement": string("What must be true.", MISLEADS, required=True, filled=True),
        "howToVerify": string(
            "The steps to take in a browser.",
            MISLEADS,
            required=True,
            filled=True,
            also=strings("", MISLEADS, filled=True),
        ),
        "severity": string(
            "Tells the repair agent what matters most. Any failure fails the attempt.", MISLEADS, choices=SEVERITIES
        ),
        "walletRequired": Field(
            "boolean", "The evaluator judges only the controls and what happens without a wallet.", MISLEADS
        ),
        "executableWithTestSigner": Field(
            "boolean", "With CHAIN, the evaluator makes and confirms the transaction.", MISLEADS
        ),
        "verifiableWithoutCredentials": Field("boolean", "A convention: no key is needed.", MISLEADS),
    },
    open=True,
)

CHECKLIST_SCHEMA = mapping(
    "The evaluate checklist. The evaluator is told only the text of this file.",
    SKIPS,
    {
        "assertions": Field("list", "What to verify.", SKIPS, required=True, filled=True, item=_ASSERTION),
        "routes": Field("any", "A convention: the paths that the assertions visit."),
        "evaluationRules": Field("any", "A convention: sentences that tell the evaluator how to judge."),
    },
    open=True,
)

IGNORES_SCHEMA = mapping(
    "Findings to silence, in any file of the recipe.",
    NOT_APPLIED,
    {
        "version": Field("number", "The format of this file.", NOT_APPLIED, default=1, choices=(1,)),
        "ignore": Field(
            "list",
            "One entry for each rule and place.",
            NOT_APPLIED,
            nullable=True,
            item=mapping(
                "One ignore.",
                NOT_APPLIED,
                {
                    "rule": string("The rule id.", NOT_APPLIED, required=True, filled=True),
                    "reason": string("Why the finding does not apply.", NOT_APPLIED, required=True, filled=True),
                    "path": string("Ignore the rule only in this file.", NOT_APPLIED, filled=True),
                    "line": Field("number", "Ignore the rule only on this line.", NOT_APPLIED, positive=True),
                },
            ),
        ),
    },
    nullable=True,
)
