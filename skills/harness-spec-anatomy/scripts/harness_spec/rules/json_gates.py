"""Rules about JSON assertions whose file or path is not what their author expects."""

from __future__ import annotations

import re
from typing import NamedTuple

from ..parsing.escaping import format_code
from ..parsing.nodes import Node
from ..recipe.gate_results import FAILS
from ..recipe.gates import Gate
from ..recipe.side_file_keys import LABEL_KEYS
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import json_results
from ..rule_api.hits import ERROR, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import json_gate, package, spec, static

_MAX_PATH_STEPS = 64
_MAX_SEARCHED_LENGTH = 500
_BRACKETS_OR_ESCAPED_DOT = re.compile(r"\[(\d+|\*|['\"].*)\]|\\\.")


class _Obstacle(NamedTuple):
    """The reason why the harness cannot follow a JSON path."""

    description: str
    guess: bool = False


def _json_gates(context: CheckContext) -> list[Gate]:
    return [result.gate for result in json_results(context)]


def _obstacle_at_absent_key(node: Node, steps: list[str], index: int) -> _Obstacle | None:
    """Return why `node` has no key `steps[index]`, or None if the generator can simply add that key."""
    step = steps[index]
    if any(".".join(steps[index:end]) in node.entries for end in range(index + 2, len(steps) + 1)):
        return _Obstacle("goes through a key that contains a dot")
    rest = ".".join(steps[index:])
    if _BRACKETS_OR_ESCAPED_DOT.search(rest[:_MAX_SEARCHED_LENGTH]) or (index == 0 and step == "$"):
        return _Obstacle("uses brackets, escapes or `$`, which are read as part of a key")
    has_index = any(re.fullmatch(r"\d", later) for later in steps[max(index, 1) :])
    is_numeric_key = bool(node.entries) and step.isdigit()
    if has_index and not is_numeric_key:
        return _Obstacle("seems to go into an array", guess=True)
    return None


def _find_obstacle(path: str, target: Node) -> _Obstacle | None:
    """Return what stops the harness from following `path` in the JSON value `target`, if anything does."""
    steps = path.split(".")[:_MAX_PATH_STEPS]
    node = target
    for index, step in enumerate(steps):
        if node.type == "list":
            return _Obstacle("goes into an array")
        if not node[step]:
            return _obstacle_at_absent_key(node, steps, index)
        node = node[step]
    return None


_HAS_FILES_ARRAY = package('"files": ["dist"]')


@rule(
    "json-path-unreachable",
    ERROR,
    "static app",
    bad=_HAS_FILES_ARRAY | json_gate("package.json", "files.0", '"dist"'),
    good=_HAS_FILES_ARRAY | json_gate("package.json", "files", '["dist"]'),
)
def json_path_unreachable(context: CheckContext) -> Hits:
    """A JSON path goes through an array, or through a key that contains a dot.

    The harness splits the path at every dot and reads each part as an object key, so it never finds the value. The
    finding is a guess if the file does not show that a number in the path is an array index.
    """
    for result in json_results(context):
        path = result.gate.entry["path"]
        if obstacle := _find_obstacle(path.string, result.target):
            message = f"{format_code(path.string)} {obstacle.description}, so the harness never finds the value"
            remedy = "compare the whole array or object that contains the value, or use a needle"
            yield Hit(path, message, remedy, guess=obstacle.guess)


@rule(
    "json-target-missing",
    WARNING,
    "static PRD app",
    bad=json_gate("tips.json", "version", "1"),
    good=json_gate("tips.json", "version", "1") | spec("requiredFiles: [tips.json]"),
    traits=Trait.SKIPS_GRADING,
)
def json_target_missing(context: CheckContext) -> Hits:
    """A JSON assertion names a file that does not exist, and that no PRD or gate asks for.

    If the file does not exist, the harness skips the assertion and counts it as passed.
    """
    covered = {gate.path for gate in context.recipe.gates if gate.kind in ("required", "text")}
    for gate in _json_gates(context):
        if unknown := context.project.why_unknown(gate.path):
            yield Skip(unknown)
        elif gate.path not in covered and context.project.lacks(gate.path) and not context.first_with_file(gate.path):
            covered.add(gate.path)
            message = f"{format_code(gate.path)} does not exist and nothing asks for it, so its assertions always pass"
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
    """A JSON assertion has no `equals`, but the project has its key or a PRD names it.

    Without `equals`, the assertion passes only if the key is absent. It does not check that the key exists. If a PRD
    names the key, the finding is a guess, because the PRD may ask to remove it.
    """
    for result in json_results(context):
        gate, path = result.gate, result.gate.entry["path"].string
        *parents, name = path.split(".")
        if set(gate.entry.entries) - {"file", "path", *LABEL_KEYS}:
            continue  # it has `equals`, or a key that was meant as that
        current_value = result.target.follow((*parents, name))
        named = context.first_with_script(name) or context.first_with_file(path)  # perhaps as something to remove
        if current_value or (named and parents == ["scripts"]):
            message = f"without `equals`, this assertion passes only if {format_code(path)} is absent"
            remedy = "add `equals` with the expected value, or ask in the PRD to remove the key"
            yield Hit(gate.entry["path"], message, remedy, guess=bool(named))


_ASSERTS_STRICT = json_gate("tsconfig.json", "strict", "true")


@rule(
    "json-target-not-json",
    WARNING,
    "static app",
    bad=_ASSERTS_STRICT | {"tsconfig.json": '{"strict": true} // checked'},
    good=_ASSERTS_STRICT | {"tsconfig.json": '{"strict": true}'},
)
def json_target_not_json(context: CheckContext) -> Hits:
    """A JSON assertion names a file that is not strict JSON.

    The gate fails until the generator rewrites that file. The usual case is a `tsconfig.json` with comments.
    """
    broken_manifests = {member.manifest.path for member in context.project.packages if member.manifest.problem}
    unparsed = [result.gate for result in json_results(context) if result.state == FAILS and not result.target]
    first_gate_by_file = {gate.path: gate for gate in reversed(unparsed)}
    for path, gate in first_gate_by_file.items():
        if path not in broken_manifests:
            message = f"{format_code(path)} is not strict JSON, so this gate fails even if the value is right"
            yield Hit(gate.node, message, "use a text assertion instead")


_ASSERTS_YARN = json_gate("package.json", "packageManager", '"yarn@3.2.3"')


@rule(
    "package-manager-differs",
    WARNING,
    "static",
    bad=_ASSERTS_YARN | spec("constraints:\n  packageManager: yarn@4.1.0"),
    good=_ASSERTS_YARN | spec("constraints:\n  packageManager: yarn"),
)
def package_manager_differs(context: CheckContext) -> Hits:
    """`constraints.packageManager` differs from the package manager that the static validator expects.

    The prompt tells the generator to use one, and the gate checks for the other. A name without a version matches any
    version.
    """
    declared = context.settings.written("constraints.packageManager")
    declared_version = declared.string.strip().lower().partition("+")[0]
    for gate in _json_gates(context):
        expected = gate.entry["equals"].string
        asserted_version = expected.lower().partition("+")[0]
        asserts_manager = asserted_version and (gate.path, gate.entry["path"].value) == (
            "package.json",
            "packageManager",
        )
        if (
            declared_version
            and asserts_manager
            and declared_version not in (asserted_version, asserted_version.partition("@")[0])
        ):
            message = (
                f"the recipe declares {format_code(declared.string)}, "
                f"but the static validator asserts {format_code(expected)}"
            )
            yield Hit(declared, message, "write the same package manager in both files")
