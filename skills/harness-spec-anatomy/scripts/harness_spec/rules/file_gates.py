"""Rules about file and text gates that check nothing, or that no attempt can pass."""

from __future__ import annotations

import re

from ..parsing.escaping import format_code, format_list
from ..parsing.nodes import Node
from ..recipe.gate_results import needle_text
from ..recipe.gates import Gate, accepted_values
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import (
    SKELETON_APP,
    absent_needles,
    forbidden_gates,
    gates_awaiting_a_file,
    has_control_character,
    needed_gates,
    parents_and_path,
    required_by_init,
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
    """A path contains a glob, `~` or a variable.

    The harness reads every path literally. A forbidden path of this kind never matches. A required one can never exist,
    so that finding is an error. Brackets are fine: `app/[id]/page.tsx` is a real path.
    """
    paths = [
        (gate.node, gate.kind in ("required", "text")) for gate in context.recipe.gates if gate.origin != "default"
    ]
    paths += [(workspace, False) for workspace in context.settings.written("constraints.workspaces").strings]
    for node, must_exist in paths:
        if not is_glob(node.string):
            continue
        problem, remedy = f"the harness reads {format_code(node.string)} literally", "list each path in full"
        if must_exist:
            yield Hit(node, f"{problem}, so no attempt can pass", remedy, ERROR)
        else:
            yield Hit(node, f"{problem}, so it never matches", remedy, traits=Trait.SKIPS_GRADING)


@rule(
    "impossible-path",
    ERROR,
    "static?",
    bad=required(r"docs\new.md"),
    good=required("README.md"),
    traits=Trait.BAD_VALUE,
)
def impossible_path(context: CheckContext) -> Hits:
    r"""A gate's path contains a NUL, a line break or another control character.

    No file has such a name, so the gate never matches or never passes. A Windows path in JSON can cause this: the `\n`
    in `docs\new.md` is a line break.
    """
    for gate in context.recipe.gates:
        if gate.origin != "default" and has_control_character(gate.path):
            message = f"{format_code(gate.path)} contains a control character, so no file can have that name"
            yield Hit(gate.node, message, "remove the character, and write the path with `/`")


@rule("contradictory-gates", ERROR, "static?", bad=required(".env"), good=required("README.md"))
def contradictory_gates(context: CheckContext) -> Hits:
    """Two gates cannot both pass.

    A required path is also forbidden or is inside a forbidden folder, or one JSON value must equal two different
    things.
    """
    forbidden = {gate.path: gate for gate in forbidden_gates(context)}
    for gate in needed_gates(context):
        if ban := next((forbidden[path] for path in parents_and_path(gate.path) if path in forbidden), None):
            where = "by default" if ban.origin == "default" else f"at {ban.node.place.path}:{ban.node.place.line}"
            message = (
                f"{format_code(gate.path)} must exist, but {format_code(ban.path)} is forbidden {where}, "
                "so no attempt can pass"
            )
            yield Hit(gate.node, message, "remove one of the two gates")
    first_by_json_path: dict[tuple[str, str], Gate] = {}
    for gate in context.recipe.gates:
        if gate.kind == "json":
            earlier = first_by_json_path.setdefault((gate.path, gate.entry["path"].string), gate)
            if earlier is not gate and not accepted_values(earlier) & accepted_values(gate):
                message = (
                    f"line {earlier.entry.place.line} expects a different value at this path, so no attempt can pass"
                )
                yield Hit(gate.entry["path"], message, "remove one of the two gates")


@rule(
    "text-target-is-folder",
    ERROR,
    "static app",
    bad=static('"textAssertions": [{"file": "app", "contains": ["Tips"]}]'),
    good=static('"textAssertions": [{"file": "README.md", "contains": ["Tips"]}]'),
)
def text_target_is_folder(context: CheckContext) -> Hits:
    """A text assertion names a folder.

    The harness tries to read the folder as a file, and crashes after the first paid generation.
    """
    for gate in context.recipe.gates:
        if gate.kind == "text" and context.kind(gate.path) in ("folder", "special"):
            message = f"{format_code(gate.path)} is not a file, so reading it crashes the run"
            yield Hit(gate.node, message, "write the path of one file")


@rule("template-json-required", WARNING, "static? app", bad=required("template.json"), good=required("README.md"))
def template_json_required(context: CheckContext) -> Hits:
    """A gate requires `template.json`.

    The scaffolder deletes that file. The gate passes in the template's own repository, and fails in every app that is
    made from the template. In the template's repository the finding is a note. If a PRD asks for the file, it is not
    reported.
    """
    for gate in needed_gates(context):
        if gate.path == "template.json" and (context.kind(gate.path) or not context.first_with_file(gate.path)):
            message = "`template.json` is required, but the scaffolder deletes it, so a scaffolded app fails this gate"
            remedy = (
                "remove the gate; a JSON assertion on that file can stay, because it is skipped if the file is absent"
            )
            yield Hit(gate.node, message, remedy, NOTE if context.kind(gate.path) else WARNING)


_INIT_VALIDATOR = '"name": "my-feature-static", "fileAssertions": {"required": ["%s"]}'


def _asserts_other_manager(context: CheckContext, gate: Gate) -> bool:
    """Tell whether a gate demands a `packageManager` that the project does not have and no PRD asks for."""
    if (gate.kind, gate.path, gate.entry["path"].value) != ("json", "package.json", "packageManager"):
        return False
    declared, expected = context.project.root.manifest.root["packageManager"], gate.entry["equals"].string
    if declared and context.settings.written("constraints.packageManager").value == declared.value:
        return False  # `package-manager-differs` reports this case
    return expected != declared.string and not any(expected in document.text for document in context.recipe.prds)


@rule(
    "gate-does-not-fit",
    ERROR,
    "static package",
    bad=static(_INIT_VALIDATOR % SKELETON_APP),
    good=json_gate("package.json", "packageManager", '"yarn@3.2.3"'),
)
def gate_does_not_fit(context: CheckContext) -> Hits:
    """A gate was written for a different project.

    `hedera-harness init` always writes a static validator for a Yarn 3.2.3 monorepo. In any other project, the
    generator can pass it only by changing your package manager or your folders.
    """
    project, declared = context.project, context.project.root.manifest.root["packageManager"]
    from_init = required_by_init(context)
    for gate in context.recipe.gates:
        if _asserts_other_manager(context, gate):
            expected = gate.entry["equals"]
            actual = format_code(declared.string) if declared else "none"
            message = f"`packageManager` must equal {format_code(expected.string)}, but the project has {actual}"
            yield Hit(expected, message, "write the project's own value, or remove the gate")
        elif gate.kind == "required" and gate.path in from_init and project.lacks(gate.path):
            message = f"{format_code(gate.path)} is required by a gate from `init`, but this project has no such file"
            yield Hit(gate.node, message, "remove the gate")


def _not_in_any_prd(context: CheckContext, needles: list[Node]) -> list[Node]:
    """Return the needles that no PRD quotes."""
    return [
        needle
        for needle in needles
        if not any(document.contains_needle(needle_text(needle)) for document in context.recipe.prds)
    ]


_REGEX_SYNTAX = re.compile(
    r"""
    \\[sdwb.(]                           # an escape, such as \d
    | \.[*+]                             # .* or .+
    | ^\^ | \w\$$                        # an anchor at the start or the end
    | \[\w-\w[^\]]*\]                    # a range, such as [a-z]
    | ^\(?[\w -]*\w\|\w[\w |-]*\)?$      # only alternatives, such as (one|two)
    | \(\?[:i=]                          # a special group
    """,
    re.VERBOSE,
)
_MAX_SEARCHED_LENGTH = 500
_BUILD_FOLDERS = {".next", "dist", "out", "artifacts", "typechain-types"}


def _needle_sample(text: str) -> dict[str, str | None]:
    return static(f'"textAssertions": [{{"file": "README.md", "contains": ["{text}"]}}]')


@rule(
    "needle-is-a-pattern",
    NOTE,
    "static PRD app",
    bad=_needle_sample("^# Tips?$"),
    good=_needle_sample("# Tips"),
    guess=True,
)
def needle_is_a_pattern(context: CheckContext) -> Hits:
    """A needle looks like a regular expression.

    Needles are literal text, so the gate passes only if the generator writes the pattern itself into the file.
    """
    for _, needles in absent_needles(context):
        for needle in _not_in_any_prd(context, needles):
            if _REGEX_SYNTAX.search(needle.string[:_MAX_SEARCHED_LENGTH]):
                message = (
                    f"the harness searches for {format_code(needle.string)} as literal text, "
                    "not as a regular expression"
                )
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
    """The static validator requires a file or a needle that no PRD mentions.

    The generator's first prompt contains the PRD and `requiredFiles`, but not the validators. The generator learns
    about this gate only when a paid attempt fails.
    """
    in_prompt = {gate.path for gate in context.recipe.gates if gate.origin == "requiredFiles"}
    for gate in gates_awaiting_a_file(context):
        if isinstance(gate, Skip):
            yield gate
        elif gate.path not in in_prompt and not context.first_to_deliver(gate.path):
            message = (
                f"{format_code(gate.path)} does not exist and no PRD names it, so the generator is not told to write it"
            )
            remedy = "list the file under Deliverables in the PRD"
            if _BUILD_FOLDERS.intersection(gate.path.split("/")[:-1]):
                remedy = "remove the gate if a build creates the file, because file checks run before the commands"
            yield Hit(gate.node, message, remedy)
    for gate, absent in absent_needles(context):
        hidden = [needle for needle in _not_in_any_prd(context, absent) if not _REGEX_SYNTAX.search(needle.string)]
        if hidden:
            needles = format_list(needle.value for needle in hidden)
            message = f"no PRD mentions {needles}, so the generator cannot know that {format_code(gate.path)} needs it"
            yield Hit(hidden[0], message, "quote the text in the PRD, or remove the needle")
