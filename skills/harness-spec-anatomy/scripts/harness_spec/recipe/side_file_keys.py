"""Declares the keys, types and defaults of the side files, and what the harness does if one is wrong."""

from __future__ import annotations

from .schema import CRASHES, DROPPED, FAILS, MISLEADS, NOT_APPLIED, SKIPS, STAYS_ON, Field, mapping, string, strings
from .spec_keys import secret_scan

SEVERITIES = ("critical", "major", "minor")
IGNORES = ".harness/check-spec.yaml"

LABELS = ("name", "description", "purpose", "$schema", "$comment", "_comment", "comment", "//")
_BY_CHARACTER = "a string is taken one character at a time"


def _asserted_paths(doc: str) -> Field:
    return strings(doc, FAILS, item=string(fault=CRASHES), nullable=True, detail=_BY_CHARACTER)


def _gate_list(doc: str, keys: dict[str, Field]) -> Field:
    return Field("list", doc, CRASHES, nullable=True, item=mapping("One gate.", CRASHES, keys, unread=LABELS))


STATIC_SHAPE = mapping(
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
            unread=LABELS,
        ),
        "textAssertions": _gate_list(
            "Text that a file must hold.",
            {
                "file": string("The file. It must exist.", CRASHES, required=True),
                "contains": Field(
                    "list",
                    "Needles: literal, case-sensitive, all required.",
                    CRASHES,
                    required=True,
                    filled=True,
                    value_fault=SKIPS,
                    item=string(fault=SKIPS, also=Field("number")),
                ),
            },
        ),
        "jsonAssertions": _gate_list(
            "Values that a JSON file must hold.",
            {
                "file": string("The file. If it does not exist, the gate passes.", CRASHES, required=True),
                "path": string("Object keys joined by dots. No indexes or escapes.", CRASHES, required=True),
                "equals": Field("any", "The value, key order included. Leave it out to assert that the key is absent."),
            },
        ),
        "secretScan": secret_scan(SKIPS)._replace(nullable=True),
    },
    unread=(*LABELS, "requiresNoSecrets", "forbiddenCommands"),
)

COMMANDS_SHAPE = mapping(
    "The command validator: commands that must exit 0 after each attempt.",
    CRASHES,
    {
        "commands": Field(
            "list",
            "All of them run, in order.",
            CRASHES,
            required=True,
            item=mapping(
                "One command.",
                CRASHES,
                {
                    "name": string(
                        "Labels the finding. One named `install` is skipped while nothing changed.", DROPPED
                    ),
                    "command": string("Run by the shell in the project root.", CRASHES, required=True, filled=True),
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
                unread=(*LABELS, "requiresNoSecrets"),
            ),
        )
    },
    unread=(*LABELS, "requiresNoSecrets", "forbiddenCommands"),
)


def _unchecked_number(doc: str, default: int, *, loosens: bool = False) -> Field:
    detail = "it is used as it stands, unchecked"
    return Field("number", doc, DROPPED, default=default, nullable=True, detail=detail, loosens=loosens)


SMOKE_SHAPE = mapping(
    "The Playwright smoke: starts the app and opens each route.",
    CRASHES,
    {
        "server": mapping(
            "The app's server, which EVALUATE borrows.",
            CRASHES,
            {
                "command": string("Must print `Local: http://...` within 30 s.", CRASHES, required=True, filled=True),
                "url": string(
                    "Required, though the address is taken from the output.", CRASHES, required=True, filled=True
                ),
                "timeoutMs": _unchecked_number("How long to wait for / to answer.", 120_000),
            },
            required=True,
        ),
        "routes": Field(
            "list",
            "Pages to open. They apply from the first increment on.",
            CRASHES,
            required=True,
            filled=True,
            item=mapping(
                "One page.",
                FAILS,
                {
                    "path": string("A concrete path, not a pattern.", FAILS, required=True),
                    "name": string("Labels the finding.", DROPPED, also=Field("number")),
                },
                unread=LABELS,
            ),
        ),
        "defaults": mapping(
            "Limits for every route.",
            DROPPED,
            {
                "timeoutMs": _unchecked_number("For each navigation.", 30_000),
                "hydrationTimeoutMs": _unchecked_number("How long to wait for body text.", 60_000),
                "minBodyTextLength": _unchecked_number("The least text that counts as a page.", 20, loosens=True),
                "failOnConsoleError": Field(
                    "boolean", "Fail on a console error.", STAYS_ON, default=True, nullable=True, loosens=True
                ),
            },
            nullable=True,
            loosens=True,
        ),
        "forbidden": mapping(
            "What no route may show.",
            SKIPS,
            {
                "visibleText": strings(
                    "Case-insensitive substrings of the page text.",
                    FAILS,
                    item=string(fault=FAILS, filled=True),
                    nullable=True,
                    detail=_BY_CHARACTER,
                )
            },
            nullable=True,
        ),
    },
    unread=LABELS,
)

_ASSERTION = mapping(
    "One claim that the evaluator verifies in a browser.",
    MISLEADS,
    {
        "id": string("E1, E2 and so on. Gaps are fine.", MISLEADS, required=True, filled=True),
        "journey": string("The title of the PRD journey it belongs to.", MISLEADS, also=Field("number"), nullable=True),
        "route": string("The page it is verified on.", MISLEADS, nullable=True, also=strings("", MISLEADS)),
        "statement": string("The claim.", MISLEADS, required=True, filled=True),
        "howToVerify": string(
            "The steps, in a browser.", MISLEADS, required=True, filled=True, also=strings("", MISLEADS, filled=True)
        ),
        "severity": string("Guides repair. A failure of any severity fails the attempt.", MISLEADS, choices=SEVERITIES),
        "walletRequired": Field("boolean", "Only the controls and the no-wallet behaviour are judged.", MISLEADS),
        "executableWithTestSigner": Field("boolean", "With CHAIN, the transaction is made and confirmed.", MISLEADS),
        "verifiableWithoutCredentials": Field("boolean", "A convention: no key is needed.", MISLEADS),
    },
    open=True,
)

CHECKLIST_SHAPE = mapping(
    "The evaluate checklist. Its raw text is all that the evaluator is told.",
    SKIPS,
    {
        "assertions": Field("list", "What to verify.", SKIPS, required=True, filled=True, item=_ASSERTION),
        "routes": Field("any", "A convention: the paths that the assertions visit."),
        "evaluationRules": Field("any", "A convention: sentences that tell the evaluator how to judge."),
    },
    open=True,
)

IGNORES_SHAPE = mapping(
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
                    "path": string("Only in this file.", NOT_APPLIED, filled=True),
                    "line": Field("number", "Only on this line.", NOT_APPLIED, positive=True),
                },
            ),
        ),
    },
    nullable=True,
)
