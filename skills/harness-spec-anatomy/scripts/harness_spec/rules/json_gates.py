"""JSON gates whose file or path does not lead where their author thinks."""

from __future__ import annotations

import re

from ..parsing.escaping import code
from ..parsing.nodes import Node
from ..recipe.gate_results import FAILS
from ..recipe.gates import Gate
from ..recipe.side_file_keys import LABELS
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import json_results
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import json_gate, package, spec, static


def _json_gates(context: CheckContext) -> list[Gate]:
    return [each.gate for each in json_results(context)]


def _obstacle(path: str, target: Node) -> tuple[str, str]:
    """What stops the harness on its way down a JSON path, and how sure that is."""
    steps = path.split(".")[:64]
    node = target
    for index, step in enumerate(steps):
        if node.type == "list":
            return "steps into an array", ERROR
        if not node[step]:
            if any(".".join(steps[index:end]) in node.entries for end in range(index + 2, len(steps) + 1)):
                return "goes through a key that holds a dot", ERROR
            rest = ".".join(steps[index:])
            if re.search(r"\[(\d+|\*|['\"].*)\]|\\\.", rest[:500]) or (index == 0 and step == "$"):
                return "uses brackets, escapes or `$`, which are taken as part of a key", ERROR
            indexed = any(re.fullmatch(r"\d", later) for later in steps[max(index, 1) :])
            return (
                ("seems to step into an array", NOTE) if indexed and not (node.entries and step.isdigit()) else ("", "")
            )
        node = node[step]
    return "", ""


_FILES = package('"files": ["dist"]')


@rule(
    "json-path-unreachable",
    ERROR,
    "static app",
    bad=_FILES | json_gate("package.json", "files.0", '"dist"'),
    good=_FILES | json_gate("package.json", "files", '["dist"]'),
)
def json_path_unreachable(context: CheckContext) -> Hits:
    """A JSON path goes through an array, or through a key that holds a dot.

    The path is split at every dot and each piece is an object key, so the value is always absent. Where the file
    cannot confirm that a number is an index, this is a guess.
    """
    for each in json_results(context):
        path = each.gate.entry["path"]
        obstacle, severity = _obstacle(path.string, each.target)
        if obstacle:
            message = f"{code(path.string)} {obstacle}, so the harness never finds the value"
            yield Hit(
                path, message, "compare the whole array or object above it, or use a needle", guess=severity == NOTE
            )


@rule(
    "json-target-missing",
    WARNING,
    "static PRD app",
    bad=json_gate("tips.json", "version", "1"),
    good=json_gate("tips.json", "version", "1") | spec("requiredFiles: [tips.json]"),
    traits=Trait.SKIPS_GRADING,
)
def json_target_missing(context: CheckContext) -> Hits:
    """A JSON assertion names a file that nothing provides.

    When the file does not exist, the harness skips the assertion and counts it as passed.
    """
    covered = {gate.path for gate in context.recipe.gates if gate.kind in ("required", "text")}
    for gate in _json_gates(context):
        if unknown := context.project.unknown(gate.path):
            yield Skip(unknown)
        elif gate.path not in covered and context.project.lacks(gate.path) and not context.first_with_file(gate.path):
            covered.add(gate.path)
            message = f"{code(gate.path)} does not exist and nothing asks for it, so its assertions pass unchecked"
            yield Hit(gate.node, message, "correct the path, or require the file too")


_NO_EQUALS = static('"jsonAssertions": [{"file": "package.json", "path": "scripts.build"}]')


@rule(
    "json-gate-without-equals",
    WARNING,
    "static PRD app",
    bad=_NO_EQUALS,
    good=json_gate("package.json", "scripts.build", '"next build"'),
)
def json_gate_without_equals(context: CheckContext) -> Hits:
    """A JSON assertion has no `equals`, and its key is one that the project has or the PRD asks for.

    Without `equals` the harness demands that the key is absent, not that it exists. Where a PRD names the key, it
    may ask for just that, so this is a guess.
    """
    for result in json_results(context):
        gate, path = result.gate, result.gate.entry["path"].string
        *parents, name = path.split(".")
        if set(gate.entry.entries) - {"file", "path", *LABELS}:
            continue  # it has `equals`, or a key that was meant as that
        wanted = result.target.follow((*parents, name))
        named = context.first_with_script(name) or context.first_with_file(path)  # perhaps as something to remove
        if wanted or (named and parents == ["scripts"]):
            message = f"without `equals`, this demands that {code(path)} is absent"
            yield Hit(
                gate.entry["path"],
                message,
                "add `equals` with its value, or ask in the PRD to remove it",
                guess=bool(named),
            )


_STRICT = json_gate("tsconfig.json", "strict", "true")


@rule(
    "json-target-not-json",
    WARNING,
    "static app",
    bad=_STRICT | {"tsconfig.json": '{"strict": true} // checked'},
    good=_STRICT | {"tsconfig.json": '{"strict": true}'},
)
def json_target_not_json(context: CheckContext) -> Hits:
    """A JSON assertion's file is not strict JSON.

    The gate fails until the generator rewrites that file. A `tsconfig.json` with comments is the usual case.
    """
    manifests = {each.manifest.path for each in context.project.packages if each.manifest.problem}
    unparsed = [each.gate for each in json_results(context) if each.state == FAILS and not each.target]
    for path, gate in {gate.path: gate for gate in reversed(unparsed)}.items():
        if path not in manifests:
            yield Hit(
                gate.node,
                f"{code(path)} is not strict JSON, so this gate fails whatever its value",
                "use a needle instead",
            )


_STATED = json_gate("package.json", "packageManager", '"yarn@3.2.3"')


@rule(
    "package-manager-differs",
    WARNING,
    "static",
    bad=_STATED | spec("constraints:\n  packageManager: yarn@4.1.0"),
    good=_STATED | spec("constraints:\n  packageManager: yarn"),
)
def package_manager_differs(context: CheckContext) -> Hits:
    """`constraints.packageManager` differs from the one that the static validator asserts.

    The generator is told one and graded on the other. A name without a version agrees with any version.
    """
    declared = context.settings.written("constraints.packageManager")
    ours = declared.string.strip().lower().partition("+")[0]
    for gate in _json_gates(context):
        expected = gate.entry["equals"].string
        theirs = expected.lower().partition("+")[0]
        states_one = theirs and (gate.path, gate.entry["path"].value) == ("package.json", "packageManager")
        if ours and states_one and ours not in (theirs, theirs.partition("@")[0]):
            message = f"the recipe declares {code(declared.string)}, but the static validator asserts {code(expected)}"
            yield Hit(declared, message, "write the same manager in both")
