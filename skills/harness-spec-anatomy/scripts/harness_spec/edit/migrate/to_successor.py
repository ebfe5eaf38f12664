"""`migrate --to 3.x`: a recipe as `harness.yaml` and specs. The recipe itself is left as it is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...parsing.escaping import code, format_list
from ...project.commands.known_programs import purpose
from ...project.gate_commands import dev_server, gate_commands
from ...recipe.model import Increment
from ...recipe.spec_keys import SPEC
from ...releases.known_releases import SPECS, SUCCESSOR, SUCCESSOR_FILE
from ...rule_api.context import CheckContext
from ..generate.markdown_text import span
from ..generate.prd_text import CHECKS
from ..generate.recipe_files import slug
from ..generate.successor.files import put_commands, put_specs
from ..generate.successor.spec_text import builder_notes, claim_lines, sections_text, usual_states
from ..write.change import Change
from ..write.errors import EditError, located_message


def _joined(lines: list[str]) -> str:
    """A line that changes its folder or has its own `;` or `||` must not reach into the next."""
    lines = list(dict.fromkeys(line.strip() for line in lines))
    return (
        " && ".join(
            f"({line}\n)" if "#" in line else f"({line})" if re.search(r"\bcd |[;|\n]", line) else line
            for line in lines
        )
        if lines[1:]
        else "".join(lines)
    )


def _commands(context: CheckContext) -> dict[str, str]:
    """The validator's commands up to the build become `build`, and the rest `test`, so that their order stays."""
    usual, commands = gate_commands(context.project, "none"), context.commands
    installs = [each.line for each, _ in commands if each.name == "install" and each.role != "deploy"]
    graded = [pair for pair in commands if pair[0].role == "validator" and pair[0].name != "install"]
    builds = [n for n, (each, found) in enumerate(graded, 1) if "build" in (each.name, *map(purpose, found.programs))]
    lines, split = [each.line for each, _ in graded], max(builds, default=0)
    return {
        "install": "".join(installs[:1]) or usual["install"],
        "build": _joined(lines[:split]) or usual.get("build") or _joined(lines[:1]),
        "test": _joined(lines[split:]),
        "serve": next((each.line for each, _ in commands if each.role == "server"), "")
        or dev_server(context.project)[0],
    }


def _spec(context: CheckContext, increment: Increment) -> str:
    """The PRD as it is, and then what the evaluator and SMOKE were told, since the judge has only the spec."""
    prd, claims = increment.prd, []
    for each in increment.checklist.assertions if increment.checklist else ():
        route = next((route.text for _, route in each.visits), "")
        claims += claim_lines(route, "", each.node["statement"].string, steps=" ".join(each.steps).strip())
    claims += [f"- {span(route.text)} answers with status 200." for _, route in context.recipe.smoke_visits]
    stated = {name for name, word in (("loading", "loading"), ("failure", "fail")) if word in prd.folded}
    outside = [] if prd.excluded else ["- Anything that this spec does not ask for."]
    rest = sections_text(context.project, claims, usual_states(stated), builder_notes(context.project, []), outside)
    text = prd.markdown.text
    return f"{text.content.rstrip()}\n\n{rest}".replace("\r\n", "\n").replace("\n", text.newline)


def _without_counterpart(context: CheckContext, commands: dict[str, str]) -> Iterator[str]:
    recipe, settings = context.recipe, context.settings
    for kind, what in (
        ("required", "required files"),
        ("forbidden", "forbidden files"),
        ("text", "needles"),
        ("json", "JSON gates"),
    ):
        if paths := [gate.path for gate in recipe.gates if gate.kind == kind]:
            yield f"the {what} ({format_list(paths)}); to keep them, check them in `test`"
    if recipe.patterns:
        yield f"the secret scan ({format_list(each.name for each in recipe.patterns)})"
    carried = " ".join(commands.values())
    if others := [each.name or each.role for each in recipe.commands if each.line.strip() not in carried]:
        yield f"the command(s) {format_list(others)}"
    if any(each.entry["timeoutMs"] for each in recipe.commands):
        yield "the time limits, `timeoutMs`: each command gets 20 minutes"
    if settings.smoke_on:
        yield "SMOKE's test for console errors, blank pages and `forbidden.visibleText`"
    if recipe.checklists:
        yield "the checklist's ids, severities, wallet flags and `evaluationRules`; its claims also need element ids"
    if settings.written("maxAttempts"):
        yield f"`maxAttempts`; pass `--max-attempts {settings.attempts}` to the run"
    if settings.agent != SUCCESSOR.default_agent:
        yield f"`agent`, which is {code(settings.agent)}: 3.x runs Claude only"
    keys = ("description", "chainValidation", "generator", "constraints", "templateMetadata", "skills", "seed")
    if written := [key for key in keys if settings.root[key]] + ["validator.command"] * bool(
        settings.root["validator"]["command"]
    ):
        yield format_list(written, 8)
    if recipe.prompt_overrides:
        yield f"the prompt overrides ({format_list(text.path for text in recipe.prompt_overrides)})"


def carry_over(change: Change) -> None:
    if change.location.spec == SUCCESSOR_FILE:
        change.turn_to(SPEC)
    context = change.context()
    recipe, increments = context.recipe, context.recipe.increments
    for problem in filter(None, (part.file.problem for part in recipe.parts)):
        raise EditError(
            located_message(problem.place, f"{problem.message}, so it cannot be carried over", problem.remedy)
        )
    name = slug(recipe.spec.root["name"].string, "feature")
    specs = {}
    for each in increments:
        own = slug(posixpath.splitext(posixpath.basename(each.prd.path))[0].lstrip("0123456789"), "increment")
        specs[f"{SPECS}/{name}{f'-{each.number:02}-{own}' if increments[1:] else ''}.md"] = _spec(context, each)
    commands = _commands(context)
    change.turn_to(SUCCESSOR_FILE)
    put_commands(change, commands)
    put_specs(change, specs, False, "move it away first")
    change.left += [f"3.x has no counterpart of {each}" for each in _without_counterpart(context, commands)]
    for path, each in zip(specs, increments):  # a spec starts with its PRD, so the lines are the same
        for block in each.prd.markdown.blocks:
            if block.kind == "heading" and block.text == CHECKS:
                change.left.append(f"{path}:{block.line} lists the recipe's gates; drop those that you do not keep")
    if not context.on_successor:
        change.left.append(
            f"move to hedera-harness 3.x; until then, `harness-spec check {SUCCESSOR_FILE}` checks these"
        )
    change.left.append(f"commit the new files. {recipe.spec.path} and its files are as they were, and 3.x ignores them")
