"""What a run would do, step by step, and what its author should know beforehand."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..parsing.escaping import code, format_list, outline
from ..project.commands.known_programs import forks_live_network
from ..project.source_facts import commit_hooks
from ..recipe.gates import Command
from ..recipe.routes import routes_of_files
from ..recipe.spec_keys import STAGES
from ..rule_api.context import CheckContext


class HarnessCommand(NamedTuple):
    command: str
    stages: list[str]
    off: dict[str, str]  # each other stage, with the reason


class PlanStep(NamedTuple):
    stage: str
    name: str
    command: str  # as an outline; "" for what the harness does itself


def run_command(context: CheckContext) -> str:
    return "run" if context.settings.seeded else context.release.run_in_place


def _why_off(context: CheckContext) -> dict[str, str]:
    settings = context.settings
    lacks = {
        f"`{settings.checklist_key}` is not set": not settings.checklists,
        "`validator` is off": not settings.validator_on,
        "it needs SMOKE's server": not settings.smoke_on,
    }
    funded = (
        "only its deploy runs, as EVALUATE is off"
        if settings.deploy_runs
        else "it needs EVALUATE, though the signer is still funded"
    )
    return {
        "SMOKE": "`validators.playwright` is not set",
        "EVALUATE": ", and ".join(reason for reason, lacking in lacks.items() if lacking),
        "CHAIN": funded if settings.chain_on else "`chainValidation` is off",
    }


def harness_commands(context: CheckContext) -> list[HarnessCommand]:
    """With a version mismatch or a missing file, the stages are those that will run once it is mended."""
    settings, why, run = context.settings, _why_off(context), run_command(context)
    loads = settings.loads or context.loads
    found = []
    for command, scope in ((run, STAGES), ("validate", STAGES[:2]), ("validate-semantic", STAGES[2:])):
        halt = "the recipe does not load" if not loads else settings.obstacle if command == run else ""
        stages = [] if halt else [stage for stage in scope if stage in settings.stages]
        off = {s: halt or (why[s] if s in scope else f"`{command}` never runs it") for s in STAGES if s not in stages}
        found.append(HarnessCommand(command, stages, off))
    return found


def steps(context: CheckContext) -> list[PlanStep]:
    """In the order of a run. Those from GENERATE on are repeated in each attempt."""
    recipe, settings = context.recipe, context.settings

    def commands(stage: str, role: str, unread: bool = False) -> list[PlanStep]:
        own: list[Command] = [each for each in recipe.commands if each.role == role]
        found = [PlanStep(stage, each.name or role, outline(each.line)) for each in own]
        return [PlanStep(stage, "unknown, as its file is missing or broken", "")] if unread else found

    smoked = f"visit {', '.join(route.text for _, route in recipe.smoke_visits[:20])}"
    return [
        *commands("BASELINE", "baseline"),
        *[PlanStep("CHAIN", "fund the test signer", "")] * settings.chain_on,
        PlanStep("GENERATE", "the agent builds (paid)", ""),
        PlanStep("ASSERT", "file gates, then the secret scan", ""),
        *commands("ASSERT", "validator", bool(recipe.command_validator.problem)),
        *(commands("CHAIN", "deploy") if settings.deploy_runs else ()),
        *commands("SMOKE", "server", bool(recipe.smoke.problem)),
        *[PlanStep("SMOKE", smoked, "")] * bool(recipe.smoke_visits),
        *[PlanStep("EVALUATE", "an agent grades the checklist (paid)", "")] * settings.evaluate_on,
    ]


def _finished(context: CheckContext) -> Iterator[int]:
    """Increments, but for the last, whose new files and routes are all there."""
    for each in context.recipe.increments[:-1]:
        files = each.prd.deliverables
        routes = [*(journey.page for journey in each.journeys if journey.page), *routes_of_files(" ".join(files))]
        named = files or any(route.segments for route in routes)
        if named and all(map(context.kind, files)) and all(map(context.app_has, routes)):
            yield each.number


def forking(context: CheckContext) -> Iterator[str]:
    for command, resolution in context.commands:
        if command.role in ("baseline", "validator") and (sign := forks_live_network(resolution)):
            line = code(outline(command.node.string))
            yield f"{line} runs on a fork of a live network ({sign}), so it can time out whatever the agent writes."


def cautions(context: CheckContext) -> Iterator[str]:
    settings = context.settings
    yield from forking(context)
    for number in () if settings.seeded else _finished(context):
        advice = f"if it is done, run `harness-spec remove-increment {number}`"
        yield f"All that increment {number} names exists already, and it will be paid for again: {advice}."
    if settings.chain_on and not settings.deploy_runs:
        why = "its deploy commands never run" if settings.deploys else "it has no deploy command"
        yield f"CHAIN deploys nothing, as {why}."
    if settings.deploys:
        names = format_list(each["name"].string for each in settings.deploys)
        yield f"`validate-semantic` skips the deploy ({names}), and never sweeps the signer that it funds."
    for hook in commit_hooks(context.project)[:1]:
        yield f"{hook} crashes a run by refusing a checkpoint, unless you start it with `HUSKY=0`."
    seconds = context.release.idle_seconds
    yield f"An agent that is silent for {seconds} s is stopped. For a long build, raise HARNESS_AGENT_IDLE_TIMEOUT_MS."
