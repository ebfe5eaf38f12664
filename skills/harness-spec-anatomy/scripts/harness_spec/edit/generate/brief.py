"""The schema of a brief. A brief holds the user's decisions, and nothing that can be read from the project."""

from __future__ import annotations

from typing import Any

from ...recipe.schema import Fault, Field, mapping, string, strings
from ...recipe.side_file_keys import SEVERITIES
from ...recipe.spec_keys import AGENT_PROGRAMS, STAGES, spec_schema

_REFUSED: Fault = "the brief is refused"
STATES = {"loading": "While it loads", "empty": "With nothing to show", "failure": "When it fails"}


def default_of(shape: Field, key: str) -> Any:
    """Return the default of a dotted key. Use 0 as the step into a list."""
    field = shape.at(tuple(key.split(".")))
    return field and field.default


def _text(doc: str, required: bool = False, **options: Any) -> Field:
    return string(doc, _REFUSED, required=required, filled=True, nullable=not required, **options)


def _texts(doc: str) -> Field:
    return strings(doc, _REFUSED, item=_text("", required=True), nullable=True)


def _flag(doc: str) -> Field:
    return Field("boolean", doc, _REFUSED, default=False)


_FOR_SUCCESSOR = {
    "element": _text("On 3.x, the id of the element that shows it. By default, the slug of the journey's title."),
    "unit": _text("On 3.x, the unit of its amounts, such as HBAR."),
}
_ASSERTION = mapping(
    "One claim that the evaluator verifies in a browser.",
    _REFUSED,
    {
        "statement": _text("The claim.", required=True),
        "verify": _text("The steps, in a browser.", required=True, also=_texts("")._replace(filled=True)),
        "severity": _text("Guides repair. Later checklists repeat critical ones.", choices=SEVERITIES, default="major"),
        "signer": _flag("The evaluator makes the transaction with the test signer. Needs the chain stage."),
        "route": _text("The page, where it is not the journey's."),
        "repeat": Field("boolean", "Whether later checklists repeat it. False for what later work changes.", _REFUSED),
        "spends_hbar": Field(
            "number", "What the test signer pays in it. Count 15 for a new token.", _REFUSED, positive=True
        ),
        **_FOR_SUCCESSOR,
    },
)

_JOURNEY = mapping(
    "What one user does, and ends up with.",
    _REFUSED,
    {
        "title": _text("Assertions are traced to it by this title.", required=True),
        "route": _text("Its page, such as /tips or /tips/[id].", required=True),
        "example": _text("A real path for a route that is a pattern."),
        "outcome": _text("What the user sees at the end.", required=True),
        "wallet": _flag("Whether it needs a wallet."),
        "names": _texts("The labels, button names and test ids that its acceptance tests use. The PRD prints them."),
        "states": mapping(
            "What the page shows on the way.",
            _REFUSED,
            {name: _text(f"{words}.") for name, words in STATES.items()},
            nullable=True,
        ),
        "assertions": Field("list", "At least one, with the evaluate stage.", _REFUSED, item=_ASSERTION, nullable=True),
        **_FOR_SUCCESSOR,
    },
)

_FILES = _texts("Files to deliver, from the project root. Those of the first increment become gates.")
_CONTAINS = Field("mapping", "By file, exact texts that it must hold.", _REFUSED, item=_texts(""), nullable=True)
ADDED_JOURNEY_SHAPE = _JOURNEY._replace(keys={**(_JOURNEY.keys or {}), "files": _FILES, "contains": _CONTAINS})

INCREMENT_SHAPE = mapping(
    "One step that leaves the app working. It gets a PRD and a checklist.",
    _REFUSED,
    {
        "title": _text("The PRD's heading.", required=True),
        "goal": _text("The change, in Markdown.", required=True),
        "context": _text("In Markdown: what exists, what to reuse, the units and the decisions."),
        "keep": _texts("Existing pages that must still work. SMOKE visits them."),
        "services": _texts("The Hedera services that it uses."),
        "non_goals": _texts("What must be left out."),
        "given": _texts("Known data, such as an account or a topic. It goes into the PRD."),
        "interface": _text("In Solidity: the contracts, functions, events and errors that its contract test uses."),
        "files": _FILES,
        "contains": _CONTAINS,
        "journeys": Field(
            "list", "The first should need no wallet.", _REFUSED, required=True, filled=True, item=_JOURNEY
        ),
    },
)

_DEPLOY = mapping(
    "One command.",
    _REFUSED,
    {"name": _text("Labels the command."), "command": _text("Run by the shell in the project root.", required=True)},
    also=_text("", required=True),
)

_STAGE = _text("", required=True, choices=tuple(stage.lower() for stage in STAGES))
_KEYS = {
    "name": _text("The slug.", required=True),
    "description": _text("One sentence for people.", required=True),
    "values": Field(
        "mapping", "By name, a text or a number. Write `${name}` in any text to use it.", _REFUSED, nullable=True
    ),
    "stages": strings("Each brings those before it.", _REFUSED, item=_STAGE, default=["assert"], nullable=True),
    "agent": _text("The agent preset.", choices=tuple(AGENT_PROGRAMS), default=default_of(spec_schema(), "agent")),
    "max_attempts": Field(
        "number",
        "Attempts for each increment.",
        _REFUSED,
        default=default_of(spec_schema(), "maxAttempts"),
        positive=True,
        nullable=True,
    ),
    "forbidden_workspaces": _texts("Folders that the generator is told to leave alone."),
    "contracts": _text(
        "The workspace that the gates also cover.", choices=("none", "hardhat", "foundry"), default="none"
    ),
    "acceptance": _flag("Whether tests against a fake mirror node grade each increment. Not on 3.x."),
    "server": _text("The dev server's command, where the project has no script that starts one."),
    "fail_on_console_error": Field(
        "boolean", "False where pages log errors for outside servers that the run cannot reach.", _REFUSED, default=True
    ),
    "chain": mapping(
        "Settings of the chain stage. The defaults come from the project.",
        _REFUSED,
        {
            "funding_hbar": Field(
                "number", "HBAR for the test signer. By default, enough for every attempt.", _REFUSED, positive=True
            ),
            "deploy": Field("list", "Commands that deploy, on every attempt.", _REFUSED, item=_DEPLOY),
            "tags": _texts("The hardhat-deploy tags to run. By default the slug, unless that would drop a contract."),
            "env_vars": _texts("Variables of those commands. Every one receives the private key."),
        },
        nullable=True,
    ),
    "increments": Field("list", "Built in order.", _REFUSED, required=True, filled=True, item=INCREMENT_SHAPE),
}
BRIEF_SHAPE = mapping("A brief for `harness-spec new`.", _REFUSED, _KEYS, unread=("$schema",))
INCREMENTS_SHAPE = BRIEF_SHAPE._replace(
    keys={name: field._replace(required=name == "increments") for name, field in _KEYS.items()}
)
