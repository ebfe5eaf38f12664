"""File and text gates that check nothing, or that no attempt can pass."""

from __future__ import annotations

import re

from ..parsing.escaping import code, format_list
from ..parsing.nodes import Node
from ..recipe.gate_results import needle_text
from ..recipe.gates import Gate, accepted_values
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import (
    SKELETON_APP,
    absent_needles,
    ancestry,
    forbidden_gates,
    is_impossible,
    needed_gates,
    required_by_init,
    to_deliver,
)
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.name_checks import is_glob
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, json_gate, prd, required, spec, static


@rule(
    "glob-in-path",
    WARNING,
    "static?",
    bad=spec('forbiddenFiles: [.env, "*.pem"]'),
    good=spec("forbiddenFiles: [.env, dev.pem]"),
    traits=Trait.BAD_VALUE,
)
def glob_in_path(context: CheckContext) -> Hits:
    """A path holds a glob, `~` or a variable.

    The harness takes every path literally. A forbidden one then never matches, and a required one can never exist,
    which is an error. Brackets are fine: `app/[id]/page.tsx` is a real path.
    """
    workspaces = context.settings.written("constraints.workspaces").strings
    written = [(gate.node, gate.kind) for gate in context.recipe.gates if gate.origin != "default"]
    for node, kind in [*written, *((workspace, "forbidden") for workspace in workspaces)]:
        if is_glob(node.string):
            fails = kind in ("required", "text")
            message = (
                f"{code(node.string)} is taken literally, so {'no attempt can pass' if fails else 'it never matches'}"
            )
            hit = Hit(node, message, "list each path in full")
            yield hit._replace(severity=ERROR) if fails else hit._replace(traits=Trait.SKIPS_GRADING)


@rule(
    "impossible-path",
    ERROR,
    "static?",
    bad=required(r"docs\new.md"),
    good=required("README.md"),
    traits=Trait.BAD_VALUE,
)
def impossible_path(context: CheckContext) -> Hits:
    r"""A gate's path holds a NUL, a line break or another control character.

    No file has that name, so the gate never matches or never passes. A Windows path in JSON does this: the `\n` of
    `docs\new.md` is a line break.
    """
    for gate in context.recipe.gates:
        if gate.origin != "default" and is_impossible(gate.path):
            message = f"{code(gate.path)} holds a control character, so it names no file"
            yield Hit(gate.node, message, "remove it, and write the path with `/`")


@rule("contradictory-gates", ERROR, "static?", bad=required(".env"), good=required("README.md"))
def contradictory_gates(context: CheckContext) -> Hits:
    """Two gates cannot both hold.

    A path is required and forbidden, lies inside a forbidden folder, or one JSON value must equal two things.
    """
    forbidden = {gate.path: gate for gate in forbidden_gates(context)}
    for gate in needed_gates(context):
        if ban := next((forbidden[path] for path in ancestry(gate.path) if path in forbidden), None):
            where = "by default" if ban.origin == "default" else f"at {ban.node.place.path}:{ban.node.place.line}"
            message = f"{code(gate.path)} must exist, but {code(ban.path)} is forbidden {where}, so no attempt can pass"
            yield Hit(gate.node, message, "remove one of the two")
    first: dict[tuple[str, str], Gate] = {}
    for gate in context.recipe.gates:
        if gate.kind == "json":
            other = first.setdefault((gate.path, gate.entry["path"].string), gate)
            if other is not gate and not accepted_values(other) & accepted_values(gate):
                message = f"line {other.entry.place.line} wants another value at this path, so no attempt can pass"
                yield Hit(gate.entry["path"], message, "remove one of the two")


@rule(
    "text-target-is-folder",
    ERROR,
    "static app",
    bad=static('"textAssertions": [{"file": "app", "contains": ["Tips"]}]'),
    good=static('"textAssertions": [{"file": "README.md", "contains": ["Tips"]}]'),
)
def text_target_is_folder(context: CheckContext) -> Hits:
    """A text assertion names a folder.

    Reading it crashes the run after the first paid generation.
    """
    for gate in context.recipe.gates:
        if gate.kind == "text" and context.kind(gate.path) in ("folder", "special"):
            yield Hit(gate.node, f"{code(gate.path)} is not a file, so reading it crashes the run", "name one file")


@rule("template-json-required", WARNING, "static? app", bad=required("template.json"), good=required("README.md"))
def template_json_required(context: CheckContext) -> Hits:
    """`template.json` is required.

    The scaffolder deletes that file, so the gate holds in a template's own repository and fails in every app made
    from it. In that repository this is a note. A `template.json` that a PRD asks for is not reported.
    """
    for gate in needed_gates(context):
        if gate.path == "template.json" and (context.kind(gate.path) or not context.first_with_file(gate.path)):
            message = "`template.json` is required, but the scaffolder deletes it, so a scaffolded app fails this gate"
            remedy = "remove the gate; a JSON assertion on that file is skipped where it is absent"
            yield Hit(gate.node, message, remedy, NOTE if context.kind(gate.path) else WARNING)


_SKELETON = '"name": "my-feature-static", "fileAssertions": {"required": ["%s"]}'


@rule(
    "gate-does-not-fit",
    ERROR,
    "static package",
    bad=static(_SKELETON % SKELETON_APP),
    good=json_gate("package.json", "packageManager", '"yarn@3.2.3"'),
)
def gate_does_not_fit(context: CheckContext) -> Hits:
    """A gate describes another project than this one.

    `init` writes a static validator for a Yarn 3.2.3 monorepo, whatever it finds. Elsewhere the generator can pass it
    only by changing your package manager or layout.
    """
    project, declared = context.project, context.project.root.manifest.root["packageManager"]
    from_init = required_by_init(context)
    for gate in context.recipe.gates:
        expected = gate.entry["equals"].string
        if (gate.kind, gate.path, gate.entry["path"].value) == ("json", "package.json", "packageManager"):
            asked = any(expected in each.text for each in context.recipe.prds)
            differs_from_recipe = (
                declared and context.settings.written("constraints.packageManager").value == declared.value
            )
            if expected != declared.string and not asked and not differs_from_recipe:
                found = code(declared.string) if declared else "none"
                message = f"`packageManager` must equal {code(expected)}, but the project has {found}"
                yield Hit(gate.entry["equals"], message, "write the project's own value, or remove the gate")
        elif gate.kind == "required" and gate.path in from_init and project.lacks(gate.path):
            yield Hit(
                gate.node,
                f"{code(gate.path)} is required, as `init` does, but this project has no such file",
                "remove the gate",
            )


def _unquoted(context: CheckContext, needles: list[Node]) -> list[Node]:
    return [needle for needle in needles if not any(each.quotes(needle_text(needle)) for each in context.recipe.prds)]


_PATTERN_SIGNS = r"\\[sdwb.(]|\.[*+]|^\^|\w\$$|\[\w-\w[^\]]*\]|^\(?[\w -]*\w\|\w[\w |-]*\)?$|\(\?[:i=]"


def _needle(text: str) -> dict[str, str | None]:
    return static(f'"textAssertions": [{{"file": "README.md", "contains": ["{text}"]}}]')


@rule("needle-is-a-pattern", NOTE, "static PRD app", bad=_needle("^# Tips?$"), good=_needle("# Tips"), guess=True)
def needle_is_a_pattern(context: CheckContext) -> Hits:
    """A needle reads like a regular expression.

    Needles are literal text, so the gate passes only if the generator writes the pattern itself into the file.
    """
    for _, needles in absent_needles(context):
        for needle in _unquoted(context, needles):
            if re.search(_PATTERN_SIGNS, needle.string[:500]):
                message = f"{code(needle.string)} is searched for as literal text, not as a regular expression"
                yield Hit(needle, message, "write the exact text, or match it in a validator command")


@rule(
    "only-validator-knows",
    NOTE,
    "static PRD app",
    guess=True,
    bad=required("docs/tips.md"),
    good=required("docs/tips.md") | prd(f"Write `docs/tips.md`.\n\n{JOURNEY}"),
)
def only_validator_knows(context: CheckContext) -> Hits:
    """A file or needle is demanded that only the static validator mentions.

    The generator's first prompt holds the PRD and `requiredFiles`, not the validators, so it will learn of this by
    failing a paid attempt.
    """
    told = {gate.path for gate in context.recipe.gates if gate.origin == "requiredFiles"}
    for gate in to_deliver(context):
        if isinstance(gate, Skip):
            yield gate
        elif gate.path not in told and not context.first_to_deliver(gate.path):
            message = f"{code(gate.path)} does not exist and no PRD names it, so the generator cannot know of it"
            built = {".next", "dist", "out", "artifacts", "typechain-types"} & set(gate.path.split("/")[:-1])
            remedy = "remove the gate if a build makes it, since file checks run before the commands"
            yield Hit(gate.node, message, remedy if built else "name it under Deliverables")
    for gate, needles_lacking in absent_needles(context):
        if hidden := [n for n in _unquoted(context, needles_lacking) if not re.search(_PATTERN_SIGNS, n.string)]:
            needles = format_list(needle.value for needle in hidden)
            message = f"no PRD mentions {needles}, so the generator cannot know that {code(gate.path)} needs it"
            yield Hit(hidden[0], message, "quote it in the PRD, or drop the needle")
