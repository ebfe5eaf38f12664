"""The plan of a hedera-harness 3.x project, where it differs from a recipe's."""

from __future__ import annotations

import shlex

from ..project.installed_harness import harness_command
from ..recipe.successor_claims import claims_of
from ..recipe.successor_recipe import SUCCESSOR_ATTEMPTS
from ..rule_api.context import CheckContext
from .run_steps import PlanStep, command_steps
from .start_command import complete_command

CAUTIONS = (
    "A second run starts from your branch and builds everything again, unless you pass `--continue`.",
    "There is no limit on spending unless you pass `--max-spend`. `--review` shows the checks before the build.",
    "The harness stops generation after 60 minutes, and a command after 20. It starts no attempt after 4 hours.",
    "If the judge has no sandbox, or twice gives no verdict, the run stops after you have paid for generation.",
)
WORST_CASE = {"attempts": SUCCESSOR_ATTEMPTS, "evaluations": SUCCESSOR_ATTEMPTS, "deploys": 0, "hbar": 0}


def successor_steps(context: CheckContext) -> list[PlanStep]:
    """Return the steps of a 3.x run, in order."""
    claims = ", ".join(f"{len(claims_of(spec))} in {spec.path}" for spec in context.recipe.prds[:10])
    return [
        *command_steps(context, "DOCTOR", "baseline"),
        PlanStep("DERIVE", f"an agent turns the claims into checks (paid): {claims or 'there is no spec'}", ""),
        PlanStep("GENERATE", "the agent builds (paid)", ""),
        *command_steps(context, "TEST", "baseline"),
        *command_steps(context, "EVALUATE", "server"),
        PlanStep("EVALUATE", "a judge grades the app by the spec (paid)", ""),
    ]


def successor_start(context: CheckContext, given: str) -> str:
    """Return the command that runs the spec that ROOT names, or else the first spec. With no spec, return ""."""
    paths, harness = [spec.path for spec in context.recipe.prds], context.versions.harness
    if not paths:
        return ""
    spec = next((path for path in paths if given.endswith(path)), paths[0])
    if harness.in_project and harness.release is context.release:
        line = harness_command(context.project, harness, context.release, "run --spec", spec)
    else:
        line = f"harness run --spec {shlex.quote(spec)}"
    return complete_command(context, line)
