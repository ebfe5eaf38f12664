"""Keys and values that differ from the declaration, and that the loader lets through."""

from __future__ import annotations

from collections.abc import Iterator

from ..documents.nodes import Document, Node, Trail, dotted
from ..documents.quoting import code, listed
from ..recipe.shapes import CRASHES, DROPPED, FAILS, SKIPS, STAYS_ON, Deviation, Field
from ..recipe.spec_keys import COMMANDS
from ..rulebook.deviations import describe, edit_at, key_name, meant_switch
from ..rulebook.hits import ERROR, NOTE, WARNING, Hit, Hits, Trait
from ..rulebook.registry import rule
from ..rulebook.samples import command, spec, static
from ..rulebook.subject import Subject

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


def _all(subject: Subject) -> Iterator[tuple[Document, Deviation]]:
    return ((document, each) for document, _, deviations in subject.recipe.keyed_files for each in deviations)


def _in_milliseconds(node: Node) -> bool:
    """By its key, or by a size that nobody means as seconds."""
    name = str(node.head.value).lower()
    return name.endswith("ms") or (name == "timeout" and node.type == "number" and node.value >= 10_000)


def _was_a_gate(subject: Subject, document: Document, trail: Trail, home: str) -> bool:
    """Whether an unknown key asked for a check. `home` is the key that it was meant to be, if that is known."""
    recipe = subject.recipe
    if document is recipe.spec:
        return home.startswith(_GATE_KEYS) or home == "test"
    in_route = document is recipe.smoke and trail[0] not in ("server", "defaults")
    return (document is recipe.static or in_route) and not home.endswith((".name", "allowIn"))


def _fits(node: Node, field: Field, similar_name: bool) -> bool:
    """Tell whether a value was meant for `field`: the names are alike, and a mapping has one of the field's keys."""
    keys = field.keys or {}
    has_known_key = any(key in keys or f"{key}d" in keys for key in node.entries)  # `enable` is a usual slip
    return similar_name and (has_known_key or not node.entries)


def _unknown(subject: Subject, document: Document, deviation: Deviation) -> Hit:
    _, trail, node, field, _, meant = deviation
    known, in_spec = field.keys or {}, document is subject.recipe.spec
    home = subject.settings.misplaced(deviation) if in_spec else ""
    if trail == ("eval",) and in_spec and subject.release.has_recipes:
        home = "contract"
    instead = _INSTEAD.get(str(trail[-1])) if subject.release.has_recipes else None
    fix, remedy = None, instead or f"remove it: the keys here are {listed(known, 8)}"
    if meant and not (home and not meant.sure):
        home, remedy = dotted((*trail[:-1], meant.name)), f"did you mean `{meant.name}`?"
        if document.root.follow((*trail[:-1], meant.name)):
            home, remedy = "", f"did you mean `{meant.name}`? That is set too, so merge the two"
        elif meant.name.endswith("Ms") and not _in_milliseconds(node):
            remedy += " Its unit is milliseconds"
        elif (
            (meant.sure or meant.name.endswith("Ms")) and not known[meant.name].loosens and known[meant.name].form(node)
        ):
            fix = edit_at(document, "rename", trail, meant.name)
    elif "equals" in known and trail[-1] in ("value", "expected", "expect", "is"):
        remedy = "did you mean `equals`? Without it the key must be absent"
    elif home:
        remedy = f"did you mean `{home}`?"
    elif not trail[:-1] and in_spec:
        remedy = "remove it, or make it a comment"
    if in_spec and home in _PAID_KEYS and meant and home == meant.name and not _fits(node, known[home], meant.sure):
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
            f"the harness ignores {code(key_name(trail))}, so its stage does not run",
            remedy,
            ERROR,
            fix,
            traits=Trait.SKIPS_GRADING,
        )
    stays_on = field.switch and meant and meant.name == "enabled" and not document.root.follow(trail[:-1])["enabled"]
    outcome = ", so the stage is on" if stays_on else ", so no test runs" if in_spec and home == "test" else ""
    hit = Hit(node.head, f"the harness ignores {code(key_name(trail))}{outcome}", remedy, fix=fix)
    return hit._replace(traits=Trait.SKIPS_GRADING) if _was_a_gate(subject, document, trail, home) else hit


@rule(
    "unknown-key",
    WARNING,
    _SIDE_FILES,
    bad=spec("maxAttempt: 5"),
    good=spec("maxAttempts: 5"),
    traits=Trait.ANY_HARNESS | Trait.BAD_VALUE,
)
def unknown_key(subject: Subject) -> Hits:
    """The harness does not read this key.

    It warns only of top-level keys in the recipe file. Everywhere else a misspelt key is dropped without a word. The
    finding is an error when that turns a stage off.
    """
    for document, deviation in _all(subject):
        if deviation.kind == "unknown":
            same_key = (document.path, *(step for step in deviation.trail if isinstance(step, str)))
            yield _unknown(subject, document, deviation)._replace(cause=same_key)


@rule(
    "ignored-value",
    WARNING,
    _SIDE_FILES,
    bad=spec('maxAttempts: "5"'),
    good=spec("maxAttempts: 5"),
    traits=Trait.BAD_VALUE,
)
def ignored_value(subject: Subject) -> Hits:
    """A value has a type that the harness silently drops.

    The default applies in its place. The finding is an error when a check or a deploy is lost that way.
    """
    checklists = [checklist.document for checklist in subject.recipe.checklists]
    for document, deviation in _all(subject):
        if deviation.kind != "unknown" and deviation.fault in (DROPPED, SKIPS) and document not in checklists:
            lost = deviation.fault == SKIPS or deviation.trail == ("validators",)
            hit = describe(document, deviation)
            yield hit._replace(severity=ERROR, traits=Trait.SKIPS_GRADING) if lost and deviation.node.value else hit


@rule(
    "switch-not-boolean",
    WARNING,
    bad=spec("validator:\n  enabled: no"),
    good=spec("validator:\n  enabled: false"),
    traits=Trait.BAD_VALUE,
)
def switch_not_boolean(subject: Subject) -> Hits:
    """A switch is not `true` or `false`, and so is on.

    In YAML 1.2 `no` and `off` are strings, and the harness turns a stage off only for the boolean false. A word that
    means on does no harm, and is a note.
    """
    for document, deviation in _all(subject):
        meant = meant_switch(deviation.node)
        if deviation.fault == STAYS_ON and not (deviation.field.loosens and not deviation.node.value):
            hit = describe(document, deviation)
            message = f"{code(key_name(deviation.trail))} is not a boolean, so {STAYS_ON}"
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
def side_file_shape(subject: Subject) -> Hits:
    """A validator, the smoke file or a secret scan has a shape that crashes the run or can never pass.

    The harness checks none of these shapes, and first uses them after a paid generation.
    """
    for document, deviation in _all(subject):
        if deviation.fault in (CRASHES, FAILS):
            by_letter = deviation.trail[-1:] == ("contains",) and deviation.node.type == "string"
            yield describe(document, deviation)._replace(traits=Trait.SKIPS_GRADING if by_letter else Trait.NONE)


@rule(
    "duplicate-key",
    WARNING,
    "static? commands? checklist?",
    bad=static('"fileAssertions": {"required": ["package.json"], "required": ["README.md"]}'),
    good=static('"fileAssertions": {"required": ["package.json", "README.md"]}'),
    traits=Trait.SKIPS_GRADING,
)
def duplicate_key(subject: Subject) -> Hits:
    """A key appears twice in one JSON object.

    The last one wins, and whatever the first asked for is never checked.
    """
    for document, _, _ in subject.recipe.keyed_files:
        for key in document.overridden:
            yield Hit(key, f"{code(key.value)} is set again below, so this one is dropped", "merge the two")
