"""`migrate --to 3.x`: a recipe as `harness.yaml` and specs. The recipe itself is left as it is."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from ...documents.quoting import code, listed
from ...project.programs import purpose
from ...project.toolchain import dev_server, gate_commands
from ...recipe.model import Increment
from ...recipe.spec_keys import SPEC
from ...releases.table import SPECS, SUCCESSOR, SUCCESSOR_FILE
from ...rulebook.subject import Subject
from ..change import Change
from ..drafts import slug
from ..markup import span
from ..prd_text import CHECKS
from ..refusal import Refused, located
from .files import put_commands, put_specs
from .spec_text import builder_notes, claim_lines, sections_text, usual_states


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


def _commands(subject: Subject) -> dict[str, str]:
    """The validator's commands up to the build become `build`, and the rest `test`, so that their order stays."""
    usual, commands = gate_commands(subject.project, "none"), subject.commands
    installs = [each.line for each, _ in commands if each.name == "install" and each.role != "deploy"]
    graded = [pair for pair in commands if pair[0].role == "validator" and pair[0].name != "install"]
    builds = [n for n, (each, found) in enumerate(graded, 1) if "build" in (each.name, *map(purpose, found.programs))]
    lines, split = [each.line for each, _ in graded], max(builds, default=0)
    return {
        "install": "".join(installs[:1]) or usual["install"],
        "build": _joined(lines[:split]) or usual.get("build") or _joined(lines[:1]),
        "test": _joined(lines[split:]),
        "serve": next((each.line for each, _ in commands if each.role == "server"), "")
        or dev_server(subject.project)[0],
    }


def _spec(subject: Subject, increment: Increment) -> str:
    """The PRD as it is, and then what the evaluator and SMOKE were told, since the judge has only the spec."""
    prd, claims = increment.prd, []
    for each in increment.checklist.assertions if increment.checklist else ():
        route = next((route.text for _, route in each.visits), "")
        claims += claim_lines(route, "", each.node["statement"].string, steps=" ".join(each.steps).strip())
    claims += [f"- {span(route.text)} answers with status 200." for _, route in subject.recipe.smoke_visits]
    stated = {name for name, word in (("loading", "loading"), ("failure", "fail")) if word in prd.folded}
    outside = [] if prd.excluded else ["- Anything that this spec does not ask for."]
    rest = sections_text(subject.project, claims, usual_states(stated), builder_notes(subject.project, []), outside)
    text = prd.markdown.text
    return f"{text.content.rstrip()}\n\n{rest}".replace("\r\n", "\n").replace("\n", text.newline)


def _without_counterpart(subject: Subject, commands: dict[str, str]) -> Iterator[str]:
    recipe, settings = subject.recipe, subject.settings
    for kind, what in (
        ("required", "required files"),
        ("forbidden", "forbidden files"),
        ("text", "needles"),
        ("json", "JSON gates"),
    ):
        if paths := [gate.path for gate in recipe.gates if gate.kind == kind]:
            yield f"the {what} ({listed(paths)}); to keep them, check them in `test`"
    if recipe.patterns:
        yield f"the secret scan ({listed(each.name for each in recipe.patterns)})"
    carried = " ".join(commands.values())
    if others := [each.name or each.role for each in recipe.commands if each.line.strip() not in carried]:
        yield f"the command(s) {listed(others)}"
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
        yield listed(written, 8)
    if recipe.prompt_overrides:
        yield f"the prompt overrides ({listed(text.path for text in recipe.prompt_overrides)})"


def carry_over(change: Change) -> None:
    if change.location.spec == SUCCESSOR_FILE:
        change.turn_to(SPEC)
    subject = change.subject()
    recipe, increments = subject.recipe, subject.recipe.increments
    for problem in filter(None, (part.file.problem for part in recipe.parts)):
        raise Refused(located(problem.place, f"{problem.message}, so it cannot be carried over", problem.remedy))
    name = slug(recipe.spec.root["name"].string, "feature")
    specs = {}
    for each in increments:
        own = slug(posixpath.splitext(posixpath.basename(each.prd.path))[0].lstrip("0123456789"), "increment")
        specs[f"{SPECS}/{name}{f'-{each.number:02}-{own}' if increments[1:] else ''}.md"] = _spec(subject, each)
    commands = _commands(subject)
    change.turn_to(SUCCESSOR_FILE)
    put_commands(change, commands)
    put_specs(change, specs, False, "move it away first")
    change.left += [f"3.x has no counterpart of {each}" for each in _without_counterpart(subject, commands)]
    for path, each in zip(specs, increments):  # a spec starts with its PRD, so the lines are the same
        for block in each.prd.markdown.blocks:
            if block.kind == "heading" and block.text == CHECKS:
                change.left.append(f"{path}:{block.line} lists the recipe's gates; drop those that you do not keep")
    if not subject.on_successor:
        change.left.append(
            f"move to hedera-harness 3.x; until then, `harness-spec check {SUCCESSOR_FILE}` checks these"
        )
    change.left.append(f"commit the new files. {recipe.spec.path} and its files are as they were, and 3.x ignores them")
