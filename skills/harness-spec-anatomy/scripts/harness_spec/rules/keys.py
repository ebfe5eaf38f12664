"""Keys and values that differ from the declaration, and that the loader lets through."""

from __future__ import annotations

from collections.abc import Iterator

from ..parsing.escaping import code, format_list
from ..parsing.nodes import Document, KeyPath, Node, format_key_path
from ..recipe.schema import CRASHES, DROPPED, FAILS, SKIPS, STAYS_ON, Field, SchemaViolation
from ..recipe.spec_keys import COMMANDS
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import command, spec, static
from ..rule_api.violation_hits import describe, edit_at, key_name, meant_switch

_SIDE_FILES = "spec static? commands? smoke? checklist?"
_STAGE_KEYS = ("validators", "validators.playwright", "eval", "contract", "validator", "chainValidation")
_PAID_KEYS = ("eval", "contract", "validator", "chainValidation")
_GATE_KEYS = ("requiredFiles", "forbiddenFiles", "secretScan", "validators", "chainValidation.deploy")
# Keys that people reach for, and what to do instead.
_INSTEAD = {
    "expect": "SMOKE has no expectations for one route, so move them to the evaluate checklist",
    "notContains": "there is no negative needle, so use a validator command",
    "matches": "needles are literal, so use `contains` or a validator command",
    "cwd": "start the command with `cd`",
    "env": "set the variable in the command itself",
    "model": "the agent preset picks the model",
    "console": "write `defaults.failOnConsoleError`",
}


def _all(context: CheckContext) -> Iterator[tuple[Document, SchemaViolation]]:
    return ((document, each) for document, _, deviations in context.recipe.keyed_files for each in deviations)


def _in_milliseconds(node: Node) -> bool:
    """By its key, or by a size that nobody means as seconds."""
    name = str(node.head.value).lower()
    return name.endswith("ms") or (name == "timeout" and node.type == "number" and node.value >= 10_000)


def _was_a_gate(context: CheckContext, document: Document, key_path: KeyPath, home: str) -> bool:
    """Whether an unknown key asked for a check. `home` is the key that it was meant to be, if that is known."""
    recipe = context.recipe
    if document is recipe.spec:
        return home.startswith(_GATE_KEYS) or home == "test"
    in_route = document is recipe.smoke and key_path[0] not in ("server", "defaults")
    return (document is recipe.static or in_route) and not home.endswith((".name", "allowIn"))


def _fits(node: Node, field: Field, similar_name: bool) -> bool:
    """Tell whether a value was meant for `field`: the names are alike, and a mapping has one of the field's keys."""
    keys = field.keys or {}
    has_known_key = any(key in keys or f"{key}d" in keys for key in node.entries)  # `enable` is a usual slip
    return similar_name and (has_known_key or not node.entries)


def _unknown(context: CheckContext, document: Document, violation: SchemaViolation) -> Hit:
    _, key_path, node, field, _, meant = violation
    known, in_spec = field.keys or {}, document is context.recipe.spec
    home = context.settings.misplaced(violation) if in_spec else ""
    if key_path == ("eval",) and in_spec and context.release.has_recipes:
        home = "contract"
    instead = _INSTEAD.get(str(key_path[-1])) if context.release.has_recipes else None
    fix, remedy = None, instead or f"remove it: the keys here are {format_list(known, 8)}"
    if meant and not (home and not meant.certain):
        home, remedy = format_key_path((*key_path[:-1], meant.name)), f"did you mean `{meant.name}`?"
        if document.root.follow((*key_path[:-1], meant.name)):
            home, remedy = "", f"did you mean `{meant.name}`? That is set too, so merge the two"
        elif meant.name.endswith("Ms") and not _in_milliseconds(node):
            remedy += " Its unit is milliseconds"
        elif (
            (meant.certain or meant.name.endswith("Ms"))
            and not known[meant.name].loosens
            and known[meant.name].form(node)
        ):
            fix = edit_at(document, "rename", key_path, meant.name)
    elif "equals" in known and key_path[-1] in ("value", "expected", "expect", "is"):
        remedy = "did you mean `equals`? Without it the key must be absent"
    elif home:
        remedy = f"did you mean `{home}`?"
    elif not key_path[:-1] and in_spec:
        remedy = "remove it, or make it a comment"
    if in_spec and home in _PAID_KEYS and meant and home == meant.name and not _fits(node, known[home], meant.certain):
        fix = None
        home, remedy = "", "remove it, or make it a comment"  # a mere likeness is no reason to turn on a paid stage
        if node["commands"]:
            remedy = f"move its commands to the command validator, `{COMMANDS}`"
    elif in_spec and home in _PAID_KEYS and node["enabled"].value is not False:
        remedy += " That key is for a paid stage"
    elif in_spec and home in ("forbiddenFiles", "secretScan.failOnFiles", "secretScan.patterns"):
        remedy += " That key replaces its default, so add the default's entries to it"
    if (
        in_spec
        and home in _STAGE_KEYS
        and node["enabled"].value is not False
        and (home != "validators" or node["playwright"])
    ):
        return Hit(
            node.head,
            f"the harness ignores {code(key_name(key_path))}, so its stage does not run",
            remedy,
            ERROR,
            fix,
            traits=Trait.SKIPS_GRADING,
        )
    stays_on = field.switch and meant and meant.name == "enabled" and not document.root.follow(key_path[:-1])["enabled"]
    outcome = ", so the stage is on" if stays_on else ", so no test runs" if in_spec and home == "test" else ""
    hit = Hit(node.head, f"the harness ignores {code(key_name(key_path))}{outcome}", remedy, fix=fix)
    return hit._replace(traits=Trait.SKIPS_GRADING) if _was_a_gate(context, document, key_path, home) else hit


@rule(
    "unknown-key",
    WARNING,
    _SIDE_FILES,
    bad=spec("maxAttempt: 5"),
    good=spec("maxAttempts: 5"),
    traits=Trait.ANY_HARNESS | Trait.BAD_VALUE,
)
def unknown_key(context: CheckContext) -> Hits:
    """The harness does not read this key.

    It warns only of top-level keys in the recipe file. Everywhere else a misspelt key is dropped without a word. The
    finding is an error when that turns a stage off.
    """
    for document, violation in _all(context):
        if violation.kind == "unknown":
            same_key = (document.path, *(step for step in violation.key_path if isinstance(step, str)))
            yield _unknown(context, document, violation)._replace(cause=same_key)


@rule(
    "ignored-value",
    WARNING,
    _SIDE_FILES,
    bad=spec('maxAttempts: "5"'),
    good=spec("maxAttempts: 5"),
    traits=Trait.BAD_VALUE,
)
def ignored_value(context: CheckContext) -> Hits:
    """A value has a type that the harness silently drops.

    The default applies in its place. The finding is an error when a check or a deploy is lost that way.
    """
    checklists = [checklist.document for checklist in context.recipe.checklists]
    for document, violation in _all(context):
        if violation.kind != "unknown" and violation.fault in (DROPPED, SKIPS) and document not in checklists:
            lost = violation.fault == SKIPS or violation.key_path == ("validators",)
            hit = describe(document, violation)
            yield hit._replace(severity=ERROR, traits=Trait.SKIPS_GRADING) if lost and violation.node.value else hit


@rule(
    "switch-not-boolean",
    WARNING,
    bad=spec("validator:\n  enabled: no"),
    good=spec("validator:\n  enabled: false"),
    traits=Trait.BAD_VALUE,
)
def switch_not_boolean(context: CheckContext) -> Hits:
    """A switch is not `true` or `false`, and so is on.

    In YAML 1.2 `no` and `off` are strings, and the harness turns a stage off only for the boolean false. A word that
    means on does no harm, and is a note.
    """
    for document, violation in _all(context):
        meant = meant_switch(violation.node)
        if violation.fault == STAYS_ON and not (violation.field.loosens and not violation.node.value):
            hit = describe(document, violation)
            message = f"{code(key_name(violation.key_path))} is not a boolean, so {STAYS_ON}"
            remedy = "write `true` or `false`" if meant is None else f"write `{str(meant).lower()}`, without quotes"
            yield hit._replace(message=message, remedy=remedy, severity=NOTE if meant else WARNING)


@rule(
    "side-file-shape",
    ERROR,
    _SIDE_FILES,
    bad={COMMANDS: '{"commands": ["yarn build"]}'},
    good=command("yarn build"),
    traits=Trait.BAD_VALUE,
)
def side_file_shape(context: CheckContext) -> Hits:
    """A validator, the smoke file or a secret scan has a shape that crashes the run or can never pass.

    The harness checks none of these shapes, and first uses them after a paid generation.
    """
    for document, violation in _all(context):
        if violation.fault in (CRASHES, FAILS):
            by_letter = violation.key_path[-1:] == ("contains",) and violation.node.type == "string"
            yield describe(document, violation)._replace(traits=Trait.SKIPS_GRADING if by_letter else Trait.NONE)


@rule(
    "duplicate-key",
    WARNING,
    "static? commands? checklist?",
    bad=static('"fileAssertions": {"required": ["package.json"], "required": ["README.md"]}'),
    good=static('"fileAssertions": {"required": ["package.json", "README.md"]}'),
    traits=Trait.SKIPS_GRADING,
)
def duplicate_key(context: CheckContext) -> Hits:
    """A key appears twice in one JSON object.

    The last one wins, and whatever the first asked for is never checked.
    """
    for document, _, _ in context.recipe.keyed_files:
        for key in document.overridden:
            yield Hit(key, f"{code(key.value)} is set again below, so this one is dropped", "merge the two")
