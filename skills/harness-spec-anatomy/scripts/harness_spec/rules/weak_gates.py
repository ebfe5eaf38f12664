"""Rules about gates that a build without the feature can pass, or that test something other than the feature."""

from __future__ import annotations

import posixpath
import re

from ..parsing.escaping import format_code
from ..parsing.nodes import Position
from ..project.commands.command_effects import files_created_by
from ..project.commands.known_programs import is_check, is_housekeeping, script_file
from ..project.commands.resolution import Resolution
from ..project.commands.shell_line import read_line
from ..recipe.gates import Command
from ..rule_api.command_rule_helpers import describe_failure_cost
from ..rule_api.context import CheckContext
from ..rule_api.gate_queries import needed_gates
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Hits, Skip, Trait
from ..rule_api.registry import rule
from ..rule_api.sample_builders import JOURNEY, command, prd, required

_BUILD_FOLDERS = {"dist", "build", "out", ".next", ".output", "node_modules"}
_TEST_FILE = r"[._](?:test|spec|t)\.\w+$|(?:^|/)(?:tests?|__tests__)/"
_PAGE_FILE = re.compile(
    r"""
    (?:(?P<package>.*?)/)??
    (?P<router>
        (?:src/)?app (?=/(?:.*/)?(?:page|route)\.[jt]sx?$)  # App Router: only a page or route file
        | (?:src/)?pages (?=/.*\.[jt]sx$)                   # Pages Router: any component file
    )
    /.*
    """,
    re.VERBOSE,
)
_MAX_PATH_LENGTH = 1000


def _gate_commands(context: CheckContext) -> list[tuple[Command, Resolution]]:
    """Return the commands that grade an attempt. On 3.x those are `build` and `test`."""
    return [
        (gate, resolution)
        for gate, resolution in context.commands
        if gate.role == "validator" or gate.label in ("build", "test")
    ]


def _check_with_lost_failure(resolution: Resolution) -> str:
    """Return the name of a check whose failure is lost, or "". A preparing step may fail if a real check follows."""
    working = [program for program in resolution.programs if not is_housekeeping(program)]
    nothing_counts = all(program.failure_lost for program in working)
    names = [program.words[0] for program in working if program.failure_lost and (nothing_counts or is_check(program))]
    if nothing_counts:
        names += resolution.scripts_with_lost_failure
    return names[0] if names else ""


@rule(
    "gate-cannot-fail",
    WARNING,
    "commands?",
    bad=command("yarn build | tail -20"),
    good=command("yarn build"),
    traits=Trait.ANY_HARNESS | Trait.SKIPS_GRADING,
)
def gate_cannot_fail(context: CheckContext) -> Hits:
    """A gate's command exits with status 0 even when its check fails.

    The harness reads only the exit status. In `A | tail`, `A || true` and `A; B`, that is the status of the last
    command. The rule also reads the package scripts that a command runs, so the cause may be in `package.json`.
    """
    for gate, resolution in _gate_commands(context):
        if name := _check_with_lost_failure(resolution):
            in_own_line = any(step.failure_lost for step in read_line(gate.line).steps)
            where = "this command" if in_own_line else "a script that this command runs"
            message = f"{where} ignores the exit status of {format_code(name)}, so the gate passes even if that fails"
            remedy = "remove the pipe or the `||` part, and join commands with `&&`"
            yield Hit(gate.node, message, remedy, traits=Trait.NONE if in_own_line else Trait.ABOUT_PROJECT)


_ASKS_FOR_TESTS = prd(f"{JOURNEY}\nAdd unit tests.")


@rule(
    "passes-without-tests",
    NOTE,
    "commands static PRD",
    bad=_ASKS_FOR_TESTS | command("npx vitest run --passWithNoTests"),
    good=_ASKS_FOR_TESTS | command("npx vitest run"),
    guess=True,
)
def passes_without_tests(context: CheckContext) -> Hits:
    """A PRD mentions tests, but the test gate passes when there are none.

    The command has `--passWithNoTests` and no gate requires a test file, so the generator can pass without writing a
    test.
    """
    mentioned = any(re.search(r"\btests\b|テスト(?!ネット)", document.folded) for document in context.recipe.prds)
    if not mentioned or any(re.search(_TEST_FILE, gate.path) for gate in needed_gates(context)):
        return
    flags = {"--passWithNoTests", "--passWithNoTests=true", "--pass-with-no-tests"}
    for gate, resolution in _gate_commands(context):
        for flag in sorted(flags.intersection(word for program in resolution.programs for word in program.words)):
            message = (
                f"this command has {format_code(flag)} and no test file is required, so it passes without any test"
            )
            yield Hit(gate.node, message, "require the test file, or remove the flag")


def _missing_script_hit(gate: Command, path: str, *, certain: bool) -> Hit:
    """Return the hit for a script file that `gate` runs and nothing provides."""
    message = f"{format_code(path)} does not exist and no PRD asks for it, so {describe_failure_cost(gate, certain)}"
    traits = Trait.NONE if posixpath.basename(path) in gate.line else Trait.ABOUT_PROJECT
    return Hit(gate.node, message, "add the script, or correct the path", guess=not certain, cause=path, traits=traits)


@rule(
    "gate-script-missing",
    ERROR,
    "commands PRD app",
    bad=command("bash .harness/accept.sh"),
    good=command("bash .harness/accept.sh") | {".harness/accept.sh": "test -d app"},
)
def gate_script_missing(context: CheckContext) -> Hits:
    """A validator command runs a script file that does not exist, and that no PRD asks for.

    Every attempt fails, or the generator writes the script and so grades its own work. The finding is a guess if an
    earlier command may create the file.
    """
    expected = {gate.path for gate in needed_gates(context)} | set(context.facts.created_by_install)
    expected.update(context.recipe.acceptance.missing_kit_files)  # `acceptance-kit-missing` reports these
    expected |= files_created_by([program for _, resolution in context.commands for program in resolution.programs])
    for gate, resolution in _gate_commands(context):
        for position, program in enumerate(resolution.programs):
            path = script_file(program)
            if not path or program.optional or context.kind(path) or path in expected or context.first_with_file(path):
                continue
            if unknown := context.project.why_unknown(path):
                yield Skip(unknown)
            elif _BUILD_FOLDERS.isdisjoint(path.split("/")):
                may_be_compiled = position > 0 and path.endswith("js") and not path.startswith(".harness/")
                yield _missing_script_hit(gate, path, certain=program.certain and not may_be_compiled)


_REQUIRES_PAGE = required("app/tips/page.tsx")


@rule(
    "solution-in-project",
    WARNING,
    "static app",
    bad=_REQUIRES_PAGE
    | {".harness/tips.patch": "--- /dev/null\n+++ b/app/tips/page.tsx\n@@ -0,0 +1 @@\n+export default Tips;"},
    good=_REQUIRES_PAGE,
    traits=Trait.ABOUT_PROJECT | Trait.ABOUT_WHOLE_FILE,
)
def solution_in_project(context: CheckContext) -> Hits:
    """The project contains a patch or a copied file that provides what a gate asks for.

    The generator can read it and apply it, so a pass does not show that the PRD is enough. An uncommitted patch outside
    `.harness/` is only a note, because a run does not start until you move or commit it.
    """
    for path, delivers, stays_for_run in context.facts.solutions:
        message = f"{format_code(path)} contains a finished {format_code(delivers)}, and the generator can read it"
        remedy = "move it out of the project before the run; `harness-spec prove --patch FILE` takes any path"
        yield Hit(Position(path), message, remedy, WARNING if stays_for_run else NOTE)


def _is_another_app(context: CheckContext, folder: str) -> bool:
    """Tell whether a folder is a package that is not the Next.js app, or one that the feature adds."""
    project, manifest = context.project, f"{folder}/package.json"
    if folder == "." or any(app.folder == folder for app in project.next_apps):
        return False
    gated = any(gate.path == manifest for gate in needed_gates(context))
    return (
        gated
        or bool(context.first_with_file(manifest))
        or any(workspace.folder == folder for workspace in project.workspaces)
    )


def _served_path(context: CheckContext, path: str) -> str:
    """Return where a misplaced page file belongs, or "" if `path` is no page or is in the right place."""
    routers = context.project.pages.routers
    page = _PAGE_FILE.fullmatch(path[:_MAX_PATH_LENGTH])
    if not page or _is_another_app(context, page["package"] or "."):
        return ""
    parent, kind = posixpath.split(path[: page.end("router")])
    if parent in map(posixpath.dirname, routers) or path.startswith(tuple(f"{router}/" for router in routers)):
        return ""
    if kind == "pages" and page["package"]:  # a folder such as `components/pages` holds no routes
        return ""
    return posixpath.join(posixpath.dirname(routers[0]), kind) + path[page.end("router") :]


@rule("page-outside-app", WARNING, "static? package", bad=required("web/app/tips/page.tsx"), good=_REQUIRES_PAGE)
def page_outside_app(context: CheckContext) -> Hits:
    """A gate requires a page file in a folder that Next.js does not serve.

    A correct build puts the page inside the app, and so fails the gate. A file at the gate's path passes the gate, but
    visitors never see it.
    """
    project = context.project
    if not project.next_apps or not project.pages.routers or project.absent_workspaces:
        return
    for gate in needed_gates(context):
        if not context.kind(gate.path) and (served := _served_path(context, gate.path)):
            message = f"Next.js does not serve that folder, so {format_code(gate.path)} would never be a page"
            yield Hit(gate.node, message, f"write {format_code(served)}, here and in the PRD")
