"""`migrate --to 3.x`: write `harness.yaml` and specs from a recipe. The recipe itself is not changed."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...parsing.escaping import format_code, format_list
from ...project.commands.known_programs import purpose
from ...project.gate_commands import dev_server, gate_commands
from ...recipe.acceptance import suite_run_by
from ...recipe.model import Increment, Recipe
from ...recipe.spec_keys import SPEC
from ...releases.known_releases import SPECS_FOLDER, SUCCESSOR, SUCCESSOR_FILE
from ...rule_api.context import CheckContext
from ..generate.markdown_text import code_span
from ..generate.prd_format import CHECKS
from ..generate.recipe_files import slug
from ..generate.successor.files import put_commands, put_specs
from ..generate.successor.spec_text import builder_notes, claim_lines, default_state_lines, sections_text
from ..write.change import Change
from ..write.errors import EditError, located_message


def _isolated(line: str) -> str:
    """Put a command in a subshell if its `cd`, `;`, `|` or comment could affect the next command."""
    if "#" in line:
        return f"({line}\n)"
    return f"({line})" if re.search(r"\bcd |[;|\n]", line) else line


def _join_commands(lines: list[str]) -> str:
    """Return one command line that runs each of these once, in order."""
    lines = list(dict.fromkeys(line.strip() for line in lines))
    if len(lines) == 1:
        return lines[0]
    return " && ".join(_isolated(line) for line in lines)


def _successor_commands(context: CheckContext) -> dict[str, str]:
    """Return the commands of `harness.yaml`.

    The validator's commands up to the build become `build`, and the rest become `test`, so that their order stays.
    """
    usual, commands = gate_commands(context.project, "none"), context.commands
    installs = [command.line for command, _ in commands if command.name == "install" and command.role != "deploy"]
    graded = [pair for pair in commands if pair[0].role == "validator" and pair[0].name != "install"]
    graded = [pair for pair in graded if not suite_run_by(pair[0].line)]  # 3.x hides their folder from git
    builds = [
        n for n, (command, found) in enumerate(graded, 1) if "build" in (command.name, *map(purpose, found.programs))
    ]
    lines, split = [command.line for command, _ in graded], max(builds, default=0)
    return {
        "install": "".join(installs[:1]) or usual["install"],
        "build": _join_commands(lines[:split]) or usual.get("build") or _join_commands(lines[:1]),
        "test": _join_commands(lines[split:]),
        "serve": next((command.line for command, _ in commands if command.role == "server"), "")
        or dev_server(context.project)[0],
    }


def _spec_text(context: CheckContext, increment: Increment) -> str:
    """Return a spec: the PRD as it is, then the assertions and smoke routes, because the judge sees only the spec."""
    prd, claims = increment.prd, []
    assertions = increment.checklist.assertions if increment.checklist else []
    for assertion in assertions:
        route = next((route.text for _, route in assertion.visits), "")
        claims += claim_lines(route, "", assertion.node["statement"].string, steps=" ".join(assertion.steps).strip())
    claims += [f"- {code_span(route.text)} answers with status 200." for _, route in context.recipe.smoke_visits]
    stated = {name for name, word in (("loading", "loading"), ("failure", "fail")) if word in prd.folded}
    outside = [] if prd.out_of_scope_lines else ["- Anything that this spec does not ask for."]
    rest = sections_text(
        context.project, claims, default_state_lines(stated), builder_notes(context.project, []), outside
    )
    text = prd.markdown.text
    return f"{text.content.rstrip()}\n\n{rest}".replace("\r\n", "\n").replace("\n", text.newline)


def _unsupported_gates(recipe: Recipe, commands: dict[str, str]) -> Iterator[str]:
    """Yield the gates and commands of ASSERT that are not carried over."""
    names = {"required": "required files", "forbidden": "forbidden files", "text": "needles", "json": "JSON gates"}
    for kind, name in names.items():
        if paths := [gate.path for gate in recipe.gates if gate.kind == kind]:
            yield f"the {name} ({format_list(paths)}); to keep them, check them in `test`"
    if recipe.patterns:
        yield f"the secret scan ({format_list(pattern.name for pattern in recipe.patterns)})"
    carried = " ".join(commands.values())
    if others := [command.name or command.role for command in recipe.commands if command.line.strip() not in carried]:
        yield f"the command(s) {format_list(others)}"
    if any(command.entry["timeoutMs"] for command in recipe.commands):
        yield "the time limits, `timeoutMs`: each command gets 20 minutes"


def _unsupported_features(context: CheckContext, commands: dict[str, str]) -> Iterator[str]:
    """Yield everything in the recipe that 3.x does not support."""
    recipe, settings = context.recipe, context.settings
    yield from _unsupported_gates(recipe, commands)
    if settings.smoke_on:
        yield "SMOKE's test for console errors, blank pages and `forbidden.visibleText`"
    if recipe.checklists:
        yield "the checklist's ids, severities, wallet flags and `evaluationRules`; its claims also need element ids"
    if settings.written("maxAttempts"):
        yield f"`maxAttempts`; pass `--max-attempts {settings.attempts}` to the run"
    if settings.agent != SUCCESSOR.default_agent:
        yield f"`agent`, which is {format_code(settings.agent)}: 3.x runs Claude only"
    keys = ("description", "chainValidation", "generator", "constraints", "templateMetadata", "skills", "seed")
    written = [key for key in keys if settings.root[key]]
    if settings.root["validator"]["command"]:
        written.append("validator.command")
    if written:
        yield format_list(written, 8)
    if recipe.prompt_overrides:
        yield f"the prompt overrides ({format_list(text.path for text in recipe.prompt_overrides)})"


def migrate_to_successor(change: Change) -> None:
    """Write `harness.yaml` and one spec for each increment, and list what 3.x does not support."""
    if change.location.spec == SUCCESSOR_FILE:
        change.switch_recipe_file(SPEC)
    context = change.context()
    recipe, increments = context.recipe, context.recipe.increments
    for problem in filter(None, (part.file.problem for part in recipe.parts)):
        raise EditError(
            located_message(problem.place, f"{problem.message}, so it cannot be carried over", problem.remedy)
        )
    name = slug(recipe.spec.root["name"].string, "feature")
    specs = {}
    for increment in increments:
        prd_name = slug(posixpath.splitext(posixpath.basename(increment.prd.path))[0].lstrip("0123456789"), "increment")
        suffix = f"-{increment.number:02}-{prd_name}" if len(increments) > 1 else ""
        specs[f"{SPECS_FOLDER}/{name}{suffix}.md"] = _spec_text(context, increment)
    commands = _successor_commands(context)
    change.switch_recipe_file(SUCCESSOR_FILE)
    put_commands(change, commands)
    put_specs(change, specs, force=False, remedy="move it away first")
    change.left += [f"3.x does not support {feature}" for feature in _unsupported_features(context, commands)]
    if recipe.acceptance.on:
        change.left.append("the acceptance tests were left out, because 3.x hides .harness/ from git")
    for path, increment in zip(specs, increments):  # a spec starts with its PRD, so the lines are the same
        for block in increment.prd.markdown.blocks:
            if block.kind == "heading" and block.text == CHECKS:
                change.left.append(f"{path}:{block.line} lists the recipe's gates; drop those that you do not keep")
    if not context.on_successor:
        change.left.append(
            f"move to hedera-harness 3.x; until then, `harness-spec check {SUCCESSOR_FILE}` checks these"
        )
    change.left.append(f"commit the new files. {recipe.spec.path} and its files were not changed, and 3.x ignores them")
