"""Rules about keys and values that the loader accepts, although they do not match the schema."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.data_edits import Edit
from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Document, KeyPath, Node, format_key_path
from ..recipe.schema import CRASHES, DROPPED, FAILS, SKIPS, STAYS_ON, Field, SchemaViolation
from ..recipe.spec_keys import COMMANDS
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import command, spec, static
from ..rule_api.violation_hits import edit_at, hit_for_violation, key_name, meant_switch

_FILES_WITH_KEYS = "spec static? commands? smoke? checklist?"
_STAGE_KEYS = ("validators", "validators.playwright", "eval", "contract", "validator", "chainValidation")
_PAID_KEYS = ("eval", "contract", "validator", "chainValidation")
_GATE_KEYS = ("requiredFiles", "forbiddenFiles", "secretScan", "validators", "chainValidation.deploy")
_KEYS_THAT_REPLACE_DEFAULTS = ("forbiddenFiles", "secretScan.failOnFiles", "secretScan.patterns")
_REMOVE_KEY = "remove it, or make it a comment"
# Keys that authors often expect and the harness does not have, with what to do instead.
_ALTERNATIVES = {
    "expect": "SMOKE has no expectations for one route, so move them to the evaluate checklist",
    "notContains": "a needle cannot check that text is absent, so use a validator command",
    "matches": "needles are literal, so use `contains` or a validator command",
    "cwd": "start the command with `cd`",
    "env": "set the variable in the command itself",
    "model": "the agent preset picks the model",
    "console": "write `defaults.failOnConsoleError`",
}


class _Advice(NamedTuple):
    """What to do about an unknown key."""

    intended_key: str  # the dotted path of the key that the author meant, or "" if we do not know it
    remedy: str
    fix: Edit | None = None


def _violations(context: CheckContext) -> Iterator[tuple[Document, SchemaViolation]]:
    """Yield every schema violation in the recipe's files, with its file."""
    for document, _, violations in context.recipe.validated_files:
        for violation in violations:
            yield document, violation


def _in_milliseconds(node: Node) -> bool:
    """Tell whether a value is in milliseconds: its key says so, or it is too large to be seconds."""
    name = str(node.key_or_self.value).lower()
    return name.endswith("ms") or (name == "timeout" and node.type == "number" and node.value >= 10_000)


def _was_a_gate(context: CheckContext, document: Document, key_path: KeyPath, intended_key: str) -> bool:
    """Tell whether the author meant an unknown key as a check."""
    recipe = context.recipe
    if document is recipe.spec:
        return intended_key.startswith(_GATE_KEYS) or intended_key == "test"
    in_route = document is recipe.smoke and key_path[0] not in ("server", "defaults")
    return (document is recipe.static or in_route) and not intended_key.endswith((".name", "allowIn"))


def _fits_field(node: Node, field: Field, *, similar_name: bool) -> bool:
    """Tell whether a value was meant for `field`: the names are alike, and a mapping has one of the field's keys."""
    keys = field.keys or {}
    has_known_key = any(key in keys or f"{key}d" in keys for key in node.entries)  # `enable` is a usual slip
    return similar_name and (has_known_key or not node.entries)


def _advice_for_typo(document: Document, violation: SchemaViolation, name: str, *, certain: bool) -> _Advice:
    """Return the advice for an unknown key that looks like the known key `name`."""
    intended_path = (*violation.key_path[:-1], name)
    intended_key, question = format_key_path(intended_path), f"did you mean `{name}`?"
    if document.root.follow(intended_path):
        return _Advice("", f"{question} That key is also set, so merge the two")
    takes_milliseconds = name.endswith("Ms")
    if takes_milliseconds and not _in_milliseconds(violation.node):
        return _Advice(intended_key, f"{question} Its value is in milliseconds")
    field = (violation.field.keys or {})[name]
    if (certain or takes_milliseconds) and not field.can_weaken_gate and field.form_matching(violation.node):
        return _Advice(intended_key, question, edit_at(document, "rename", violation.key_path, name))
    return _Advice(intended_key, question)


def _advice_for_unknown_key(context: CheckContext, document: Document, violation: SchemaViolation) -> _Advice:
    """Return the advice for an unknown key, which may be misspelt, in the wrong place, or not exist at all."""
    _, key_path, _, field, _, similar = violation
    known, in_spec = field.keys or {}, document is context.recipe.spec
    intended_key = context.settings.misplaced(violation) if in_spec else ""
    if key_path == ("eval",) and in_spec and context.release.has_recipes:
        intended_key = "contract"
    if similar and (similar.certain or not intended_key):
        return _advice_for_typo(document, violation, similar.name, certain=similar.certain)
    if "equals" in known and key_path[-1] in ("value", "expected", "expect", "is"):
        return _Advice(
            intended_key, "did you mean `equals`? Without `equals`, the assertion passes only if the key is absent"
        )
    if intended_key:
        return _Advice(intended_key, f"did you mean `{intended_key}`?")
    if in_spec and len(key_path) == 1:
        return _Advice("", _REMOVE_KEY)
    if context.release.has_recipes and key_path[-1] in _ALTERNATIVES:
        return _Advice("", _ALTERNATIVES[str(key_path[-1])])
    return _Advice("", f"remove it: the keys here are {format_list(known, 8)}")


def _with_cautions(advice: _Advice, violation: SchemaViolation) -> _Advice:
    """Return the advice for a key of the recipe file, changed if following it costs money or drops a default."""
    _, _, node, field, _, similar = violation
    key = advice.intended_key
    if key in _KEYS_THAT_REPLACE_DEFAULTS:
        caution = "That key replaces its default, so add the default's entries to it"
        return advice._replace(remedy=f"{advice.remedy} {caution}")
    if key not in _PAID_KEYS:
        return advice
    if similar and key == similar.name and not _fits_field(node, (field.keys or {})[key], similar_name=similar.certain):
        # A similar name alone is no reason to turn on a paid stage.
        if node["commands"]:
            return _Advice("", f"move its commands to the command validator, `{COMMANDS}`")
        return _Advice("", _REMOVE_KEY)
    if node["enabled"].value is not False:
        return advice._replace(remedy=f"{advice.remedy} That key is for a paid stage")
    return advice


def _was_a_stage(node: Node, intended_key: str) -> bool:
    """Tell whether the author meant an unknown key of the recipe file to turn a stage on."""
    if intended_key not in _STAGE_KEYS or node["enabled"].value is False:
        return False
    return intended_key != "validators" or bool(node["playwright"])


def _unknown_key_hit(context: CheckContext, document: Document, violation: SchemaViolation) -> Hit:
    """Return the hit for an unknown key. Its message says what is lost because the harness ignores the key."""
    _, key_path, node, field, _, similar = violation
    in_spec = document is context.recipe.spec
    advice = _advice_for_unknown_key(context, document, violation)
    if in_spec:
        advice = _with_cautions(advice, violation)
    message = f"the harness ignores {format_code(key_name(key_path))}"
    if in_spec and _was_a_stage(node, advice.intended_key):
        message += ", so its stage does not run"
        return Hit(node.key_or_self, message, advice.remedy, ERROR, advice.fix, traits=Trait.SKIPS_GRADING)
    if field.switch and similar and similar.name == "enabled" and not document.root.follow(key_path[:-1])["enabled"]:
        message += ", so the stage is on"
    elif in_spec and advice.intended_key == "test":
        message += ", so no test runs"
    traits = Trait.SKIPS_GRADING if _was_a_gate(context, document, key_path, advice.intended_key) else Trait.NONE
    return Hit(node.key_or_self, message, advice.remedy, fix=advice.fix, traits=traits)


@rule(
    "unknown-key",
    WARNING,
    _FILES_WITH_KEYS,
    bad=spec("maxAttempt: 5"),
    good=spec("maxAttempts: 5"),
    traits=Trait.ANY_HARNESS | Trait.BAD_VALUE,
)
def unknown_key(context: CheckContext) -> Hits:
    """The harness does not read this key.

    The harness warns only about unknown keys at the top level of the recipe file. Everywhere else it silently ignores a
    misspelt key. The finding is an error if a stage does not run because of it.
    """
    for document, violation in _violations(context):
        if violation.kind == "unknown":
            same_key = (document.path, *(step for step in violation.key_path if isinstance(step, str)))
            yield _unknown_key_hit(context, document, violation)._replace(cause=same_key)


@rule(
    "ignored-value",
    WARNING,
    _FILES_WITH_KEYS,
    bad=spec('maxAttempts: "5"'),
    good=spec("maxAttempts: 5"),
    traits=Trait.BAD_VALUE,
)
def ignored_value(context: CheckContext) -> Hits:
    """A value has the wrong type, and the harness silently ignores it.

    The harness uses the default instead. The finding is an error if a check or a deploy does not run because of it.
    """
    checklists = [checklist.document for checklist in context.recipe.checklists]
    for document, violation in _violations(context):
        if violation.kind != "unknown" and violation.fault in (DROPPED, SKIPS) and document not in checklists:
            loses_a_check = violation.fault == SKIPS or violation.key_path == ("validators",)
            hit = hit_for_violation(document, violation)
            yield (
                hit._replace(severity=ERROR, traits=Trait.SKIPS_GRADING)
                if loses_a_check and violation.node.value
                else hit
            )


@rule(
    "switch-not-boolean",
    WARNING,
    bad=spec("validator:\n  enabled: no"),
    good=spec("validator:\n  enabled: false"),
    traits=Trait.BAD_VALUE,
)
def switch_not_boolean(context: CheckContext) -> Hits:
    """A switch is not `true` or `false`, so the harness reads it as on.

    In YAML 1.2, `no` and `off` are strings, and only the boolean `false` turns a stage off. A word that means "on" does
    no harm, so it is only a note.
    """
    for document, violation in _violations(context):
        meant = meant_switch(violation.node)
        if violation.fault == STAYS_ON and not (violation.field.can_weaken_gate and not violation.node.value):
            hit = hit_for_violation(document, violation)
            message = f"{format_code(key_name(violation.key_path))} is not a boolean, so {STAYS_ON}"
            remedy = "write `true` or `false`" if meant is None else f"write `{str(meant).lower()}`, without quotes"
            yield hit._replace(message=message, remedy=remedy, severity=NOTE if meant else WARNING)


@rule(
    "side-file-shape",
    ERROR,
    _FILES_WITH_KEYS,
    bad={COMMANDS: '{"commands": ["yarn build"]}'},
    good=command("yarn build"),
    traits=Trait.BAD_VALUE,
)
def side_file_shape(context: CheckContext) -> Hits:
    """A validator, the smoke file or a secret scan has a structure that crashes the run or can never pass.

    The harness does not check this structure when it loads the recipe. It first uses it after a paid generation.
    """
    for document, violation in _violations(context):
        if violation.fault in (CRASHES, FAILS):
            searched_letter_by_letter = violation.key_path[-1:] == ("contains",) and violation.node.type == "string"
            yield hit_for_violation(document, violation)._replace(
                traits=Trait.SKIPS_GRADING if searched_letter_by_letter else Trait.NONE
            )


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

    The harness uses the last value, so it never checks what the first one asks for.
    """
    for document, _, _ in context.recipe.validated_files:
        for key in document.overridden:
            message = f"{format_code(key.value)} is set again below, so the harness ignores this value"
            yield Hit(key, message, "merge the two values under one key")
