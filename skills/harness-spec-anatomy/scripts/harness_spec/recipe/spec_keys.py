"""Declares the keys, types and defaults of the recipe file. The rules, JSON Schemas and docs are built from this."""

from __future__ import annotations

from ..releases.known_releases import CURRENT, LAST_BEFORE_CURRENT_SCHEMA, Release
from .schema import CRASHES, DROPPED, FAILS, REFUSED, SKIPS, STAYS_ON, Fault, Field, mapping, string, strings

SPEC = ".harness/spec.yaml"
PRD = ".harness/prd.md"
STATIC = ".harness/validators/static.json"
COMMANDS = ".harness/validators/yarn.json"
SMOKE = ".harness/validators/playwright-smoke.yaml"
CHECKLIST = CURRENT.usual_checklist
OLD_CHECKLIST = LAST_BEFORE_CURRENT_SCHEMA.usual_checklist
PROMPTS_FOLDER = ".harness/prompts"
RUNS_FOLDER = ".harness/runs"
JOURNAL = ".harness-spec-journal"  # our own file, which exists only while a change is being written
PROMPT_VARIABLE = r"(\{\{ *[#^/]? *)(\w+)( *\}\})"  # also where it opens or closes a section
SIGNER_FILE = "chain-signer.json"

STAGES = ("ASSERT", "SMOKE", "EVALUATE", "CHAIN")
PACKAGE_MANAGERS = ("yarn", "npm", "pnpm")
AGENT_PROGRAMS = {"claude": "claude", "cursor": "agent"}
DEFAULT_SECRET_PATTERN_NAME = "private-key-assignment"
DEFAULT_SECRET_PATTERN = r"(PRIVATE_KEY|OPERATOR_KEY)\s*=\s*(0x)?[0-9a-fA-F]{32,}"

# Keys that schema 3 refuses, with what to do instead.
RETIRED_KEYS = {
    "contract": "name the evaluate checklist with `eval`",
    "extend": "move `extend.baseline` to `baseline`",
    "logging": "remove it: logs always go to .harness/runs/",
    "skills": "remove it: each run finds its skills by itself",
}
# The loader looks retired keys up in a plain object, so it refuses that object's inherited members too.
JS_MEMBERS = (
    *("constructor", "toString", "toLocaleString", "valueOf", "hasOwnProperty", "isPrototypeOf"),
    *("propertyIsEnumerable", "__proto__", "__defineGetter__", "__defineSetter__"),
    *("__lookupGetter__", "__lookupSetter__"),
)

# Loader fields that may be renamed upstream. A test checks the skills, evals and code against this list.
WATCHED_FIELDS = (
    *("schemaVersion", "agent", "baseline", "prd", "eval", "validators.static", "validators.commands"),
    *("validators.playwright", "validator", "chainValidation", "constraints", "templateMetadata", "requiredFiles"),
    *("forbiddenFiles", "secretScan", "executableWithTestSigner", "maxAttempts"),
)


def _path_or_paths(doc: str, default: str | None = None) -> Field:
    path = string(filled=True)
    return string(doc, filled=True, default=default, also=Field("list", filled=True, item=path))


def _boolean_on_unless_false(doc: str) -> Field:
    return Field("boolean", doc, STAYS_ON)


def secret_scan(wrong_type: Fault) -> Field:
    """Declare the `secretScan` block of the recipe file or the static validator.

    `wrong_type` differs between them, because only the recipe file has defaults for the block.
    """
    everything = "it matches every scanned file"
    pattern = mapping(
        "One pattern.",
        FAILS,
        {
            "name": string("The name shown in findings.", DROPPED),
            "pattern": string(
                "A JavaScript regular expression, compiled with the flag m.",
                FAILS,
                required=True,
                filled=True,
                detail=everything,
            ),
            "allowIn": strings("Exact paths in which a match is allowed.", DROPPED, can_weaken_gate=True),
        },
        detail=everything,
        unread=("description",),
    )
    return mapping(
        "Forbidden files and forbidden text. A list in the recipe file replaces the default list.",
        wrong_type,
        {
            "failOnFiles": strings("Paths that must not exist.", wrong_type, item=string(fault=CRASHES)),
            "patterns": Field(
                "list", "Text that must not be in any scanned file.", wrong_type, item=pattern, can_weaken_gate=True
            ),
        },
    )


def _agent_command_keys(needs: str = "") -> dict[str, Field]:
    return {
        "command": string("A program to run in place of the agent preset.", required=not needs, filled=True),
        "args": strings('Its arguments. "{prompt}" and "{workspace}" are filled in, and need quotes.', needs=needs),
        "env": Field("mapping", "Its extra environment variables.", item=string(), needs=needs),
        "timeoutMs": Field("number", "Its time limit in milliseconds.", DROPPED, default=1_800_000, needs=needs),
    }


_COMMAND = string("The shell runs it in the project root.", required=True, filled=True)
_TIMEOUT = Field("number", "Time limit in milliseconds.", DROPPED, default=600_000)

_BASELINE = mapping(
    "Checks that the project works before the agent starts. A failure here costs nothing.",
    REFUSED,
    {
        "commands": Field(
            "list",
            "They run once, in order. One must be named `install`.",
            required=True,
            filled=True,
            item=mapping(
                "One command.",
                REFUSED,
                {"name": string("The command's name.", DROPPED), "command": _COMMAND, "timeoutMs": _TIMEOUT},
                also=string(),
                unread=("purpose", "description"),
            ),
        )
    },
    required=True,
)

_CHAIN = mapping(
    "CHAIN: funds a test signer on testnet for the evaluator to use.",
    REFUSED,
    {
        "enabled": _boolean_on_unless_false("Only the boolean false turns CHAIN off."),
        "network": string("The only network allowed.", required=True, choices=("testnet",)),
        "operator": mapping(
            "The account that funds the test signer.",
            REFUSED,
            {
                "accountIdEnv": string("Name of the variable that holds its id.", required=True, filled=True),
                "privateKeyEnv": string("Name of the variable that holds its ECDSA key.", required=True, filled=True),
            },
            required=True,
        ),
        "fundingHbar": Field(
            "number",
            "The HBAR that the test signer gets, once for each run.",
            DROPPED,
            default=10,
            positive=True,
            value_fault=REFUSED,
        ),
        "sweepBack": _boolean_on_unless_false("Return the remaining HBAR after the run.")._replace(default=True),
        "expose": mapping(
            "Where the test signer's private key goes.",
            DROPPED,
            {
                "browserLocalStorageKey": string(
                    "The localStorage key that receives it.", DROPPED, default="burnerWallet.pk", filled=True
                ),
                "envVars": strings("Variables of the deploy commands. Every one receives the key.", default=[]),
            },
        ),
        "deploy": mapping(
            "Runs between ASSERT and SMOKE, on every attempt.",
            SKIPS,
            {
                "commands": Field(
                    "list",
                    "They run in order, with the test signer's variables.",
                    required=True,
                    item=mapping(
                        "One command.",
                        REFUSED,
                        {
                            "name": string("The command's name.", required=True, filled=True),
                            "command": _COMMAND,
                            "timeoutMs": _TIMEOUT,
                        },
                        unread=("purpose", "description"),
                    ),
                )
            },
            detail="nothing is deployed",
        ),
    },
    switch=True,
)

_CURRENT_KEYS = {
    "schemaVersion": Field("number", "The recipe format.", required=True, choices=(3,)),
    "name": string("The slug. It names the run's branch.", required=True, filled=True),
    "description": string("One sentence for people. No prompt includes it.", DROPPED),
    "baseline": _BASELINE,
    "agent": string("The agent preset.", DROPPED, default="claude", choices=tuple(AGENT_PROGRAMS), value_fault=REFUSED),
    "prd": _path_or_paths("The PRD, or one for each increment, in order.", PRD),
    "eval": _path_or_paths("The evaluate checklist, or one for each PRD. A single path grades every increment."),
    "maxAttempts": Field("number", "The most attempts for each increment, including the first.", DROPPED, default=3),
    "validators": mapping(
        "Where the files of ASSERT and SMOKE are.",
        DROPPED,
        {
            "static": string("The static validator.", SKIPS, default=STATIC, detail="the default file is used"),
            "commands": string("The command validator.", SKIPS, default=COMMANDS, detail="the default file is used"),
            "playwright": string("The smoke file. Setting it turns SMOKE on.", filled=True),
        },
    ),
    "validator": mapping(
        "EVALUATE's agent. EVALUATE also needs `eval` and `validators.playwright`.",
        REFUSED,
        {
            "enabled": _boolean_on_unless_false("Only the boolean false turns it off."),
            **_agent_command_keys(needs="command"),
        },
        switch=True,
        unread=("provider",),
    ),
    "chainValidation": _CHAIN,
    "constraints": mapping(
        "What the generator is told about the project.",
        DROPPED,
        {
            "packageManager": string(
                "For example yarn@3.2.3. Without it, the prompt forbids yarn, npm and pnpm.", DROPPED
            ),
            "workspaces": strings("Folders whose `.env` is forbidden by default. List each one, without globs."),
            "forbiddenWorkspaces": strings("Folders that the agent is told not to change. Nothing enforces it."),
            "forbiddenCommands": strings(
                "Commands that the agent is told not to run. Nothing enforces it. "
                "The default is `install` and `run` of the other package managers."
            ),
        },
    ),
    "requiredFiles": strings("Paths that must exist after each attempt. The prompt lists them.", default=[]),
    "forbiddenFiles": strings("Paths that must not exist. Replaces the default: `.env`, and one for each workspace."),
    "secretScan": secret_scan(DROPPED),
    "templateMetadata": mapping(
        "The template that the app was made from. Only a repair prompt quotes it.",
        DROPPED,
        {
            "name": string("The template's name, which may differ from the slug.", DROPPED),
            "frontend": string("Its front end.", DROPPED),
            "solidityFramework": string("Its Solidity framework.", DROPPED),
        },
    ),
    "generator": mapping(
        "Replaces the agent preset. Prefer `agent`.", REFUSED, _agent_command_keys(), unread=("provider",)
    ),
}


_OPTIONAL_BASELINE = _BASELINE._replace(required=False)
_PATH = string(required=True, filled=True)
_OLDER_KEYS = {
    "contract": string("The evaluate checklist.", filled=True),
    "skills": strings("Skills to give the generator."),
    "extend": mapping("Holds the baseline.", REFUSED, {"baseline": _OPTIONAL_BASELINE}, open=True),
    "logging": Field("any", "Where logs go."),
}
_SCHEMA_BY_VERSION: dict[str, Field] = {}


def is_declared(key: str) -> bool:
    """Return whether the loader of any release reads this dotted key."""
    return bool(Field("mapping", keys={**_CURRENT_KEYS, **_OLDER_KEYS}).at(tuple(key.split("."))))


def _with_required_keys(field: Field, *names: str) -> Field:
    keys = dict(field.keys or {})
    keys.update({name: keys[name]._replace(required=True, fault=REFUSED, detail="") for name in names})
    return field._replace(keys=keys)


def _build_schema(release: Release) -> Field:
    keys = {name: field for name, field in _CURRENT_KEYS.items() if name not in release.absent_keys}
    keys.update({name: _OLDER_KEYS[name] for name in release.older_keys})
    keys["schemaVersion"] = keys["schemaVersion"]._replace(choices=release.reads)
    if release.has_presets:
        keys["agent"] = keys["agent"]._replace(default=release.default_agent)
    else:
        keys["validator"] = _with_required_keys(keys["validator"], "command")
    if not release.lists_prds:
        keys["prd"] = string("The PRD.", filled=True)
    if "logging" in release.required_keys:
        keys["logging"] = mapping("Where logs go.", REFUSED, {"jsonl": _PATH, "notes": _PATH}, open=True)
    if "validators" in release.required_keys:
        keys["validators"] = _with_required_keys(keys["validators"], "static", "commands")
    if release.clones_seed:
        keys["seed"] = mapping("What `run` clones.", REFUSED, {"repo": _PATH, "ref": _PATH}, open=True)
    for name, field in keys.items():
        needed = name in ("name", *release.required_keys)
        keys[name] = field._replace(required=needed, fault=REFUSED if needed else field.fault)
    refused = () if release.older_keys else (*RETIRED_KEYS, *JS_MEMBERS)
    return mapping("A hedera-harness recipe file.", REFUSED, keys, unread=(*refused, "seed"))


def spec_schema(release: Release = CURRENT) -> Field:
    """Return the schema of the recipe file, as this release's loader reads it."""
    if release.version not in _SCHEMA_BY_VERSION:
        _SCHEMA_BY_VERSION[release.version] = _build_schema(release)
    return _SCHEMA_BY_VERSION[release.version]
