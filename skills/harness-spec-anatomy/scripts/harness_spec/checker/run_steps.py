"""What a run would do, step by step, and what its author should know beforehand."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ..parsing.escaping import command_outline, format_code, format_list
from ..project.commands.known_programs import forks_live_network
from ..project.source_facts import commit_hooks
from ..recipe.routes import routes_of_files
from ..recipe.spec_keys import STAGES
from ..rule_api.context import CheckContext
from .build_context import RecipeLocation
from .own_commands import own_command
from .start_command import IDLE_VARIABLE, harness_verb, idle_limit_ms

STAGES_OF_VALIDATE_COMMANDS = {"validate": ("ASSERT", "SMOKE"), "validate-semantic": ("EVALUATE", "CHAIN")}


class HarnessCommand(NamedTuple):
    command: str
    stages: list[str]
    off: dict[str, str]  # each other stage, with the reason


class PlanStep(NamedTuple):
    stage: str
    name: str
    command: str  # as an outline; "" for what the harness does itself


def _why_off(context: CheckContext) -> dict[str, str]:
    """Return, for each optional stage, the reason to give if it is off."""
    settings = context.settings
    lacks = {
        f"`{settings.checklist_key}` is not set": not settings.checklists,
        "`validator` is off": not settings.validator_on,
        "it needs SMOKE's server": not settings.smoke_on,
    }
    funded = (
        "only its deploy runs, because EVALUATE is off"
        if settings.deploy_runs
        else "it needs EVALUATE, but the run still funds the test signer"
    )
    return {
        "SMOKE": "`validators.playwright` is not set",
        "EVALUATE": ", and ".join(reason for reason, lacking in lacks.items() if lacking),
        "CHAIN": funded if settings.chain_on else "`chainValidation` is off",
    }


def _harness_command(
    context: CheckContext, command: str, possible_stages: Sequence[str], obstacle: str = ""
) -> HarnessCommand:
    if not (context.settings.loads or context.loads):
        obstacle = "the recipe does not load"
    if obstacle:
        return HarnessCommand(command, [], dict.fromkeys(STAGES, obstacle))
    stages = [stage for stage in possible_stages if stage in context.settings.stages]
    why_off = _why_off(context)
    off = {}
    for stage in STAGES:
        if stage not in possible_stages:
            off[stage] = f"`{command}` never runs it"
        elif stage not in stages:
            off[stage] = why_off[stage]
    return HarnessCommand(command, stages, off)


def harness_commands(context: CheckContext) -> list[HarnessCommand]:
    """Return the stages that each command of the harness performs.

    If the version is wrong or a file is missing, these are the stages that will run after that is fixed.
    """
    return [
        _harness_command(context, harness_verb(context), STAGES, context.settings.obstacle),
        *(_harness_command(context, command, stages) for command, stages in STAGES_OF_VALIDATE_COMMANDS.items()),
    ]


def command_steps(context: CheckContext, stage: str, role: str) -> list[PlanStep]:
    """Return a step for each of the recipe's commands that has this role."""
    commands = [command for command in context.recipe.commands if command.role == role]
    return [PlanStep(stage, command.name or role, command_outline(command.line)) for command in commands]


def _unknown_steps(stage: str) -> list[PlanStep]:
    return [PlanStep(stage, "unknown, because its file is missing or broken", "")]


def steps(context: CheckContext) -> list[PlanStep]:
    """Return the steps of a run, in order. Each attempt repeats the steps from GENERATE on."""
    recipe, settings = context.recipe, context.settings
    found = command_steps(context, "BASELINE", "baseline")
    if settings.chain_on:
        found.append(PlanStep("CHAIN", "fund the test signer", ""))
    found.append(PlanStep("GENERATE", "the agent builds (paid)", ""))
    found.append(PlanStep("ASSERT", "file gates, then the secret scan", ""))
    found += (
        _unknown_steps("ASSERT") if recipe.command_validator.problem else command_steps(context, "ASSERT", "validator")
    )
    if settings.deploy_runs:
        found += command_steps(context, "CHAIN", "deploy")
    found += _unknown_steps("SMOKE") if recipe.smoke.problem else command_steps(context, "SMOKE", "server")
    if recipe.smoke_visits:
        routes = ", ".join(route.text for _, route in recipe.smoke_visits[:20])
        found.append(PlanStep("SMOKE", f"visit {routes}", ""))
    if settings.evaluate_on:
        found.append(PlanStep("EVALUATE", "an agent grades the checklist (paid)", ""))
    return found


def _finished_increments(context: CheckContext) -> Iterator[int]:
    """Yield the number of each increment whose files and routes all exist. The last increment is left out."""
    if context.settings.runs_in_clone:
        return
    for increment in context.recipe.increments[:-1]:
        files = increment.prd.deliverables
        routes = [*(journey.page for journey in increment.journeys if journey.page), *routes_of_files(" ".join(files))]
        named = files or any(route.segments for route in routes)
        if named and all(map(context.kind, files)) and all(map(context.app_has, routes)):
            yield increment.number


def fork_cautions(context: CheckContext) -> Iterator[str]:
    """Yield a caution for each command that runs on a fork of a live network."""
    for command, resolution in context.commands:
        if command.role in ("baseline", "validator") and (sign := forks_live_network(resolution)):
            line = format_code(command_outline(command.node.string))
            yield f"{line} runs on a fork of a live network ({sign}), so it can time out even with correct code."


def cautions(context: CheckContext, location: RecipeLocation) -> Iterator[str]:
    """Yield what the user should know before the run. None of it is a finding."""
    settings = context.settings
    yield from fork_cautions(context)
    for number in _finished_increments(context):
        advice = f"If it is done, run `{own_command(location, 'remove-increment', str(number), root_option=True)}`"
        yield f"Increment {number}'s files and routes already exist, so you would pay for it again. {advice}."
    if settings.chain_on and not settings.deploy_runs:
        why = "its deploy commands never run" if settings.deploys else "it has no deploy command"
        yield f"CHAIN deploys nothing, because {why}."
    if settings.deploys:
        names = format_list(deploy["name"].string for deploy in settings.deploys)
        yield f"`validate-semantic` skips the deploy ({names}). It does not return its test signer's HBAR."
    if hooks := commit_hooks(context.project):
        yield f"The run crashes if {hooks[0]} refuses one of its commits. So the start command has `HUSKY=0`."
    seconds = context.release.idle_seconds
    if needed := idle_limit_ms(context):
        yield f"An agent is stopped after {seconds} s of silence. The start command raises that to {needed // 1000} s."
    else:
        yield f"An agent is stopped after {seconds} s of silence. Raise {IDLE_VARIABLE} for a longer build."
