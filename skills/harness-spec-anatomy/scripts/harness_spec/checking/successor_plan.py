"""The plan of a hedera-harness 3.x project, where it differs from a recipe's."""

from __future__ import annotations

import shlex

from ..documents.quoting import outline
from ..project.harness import harness_command
from ..recipe.claims import claims_of
from ..recipe.successor import SUCCESSOR_ATTEMPTS
from ..rulebook.subject import Subject
from .rehearsal import Step

CAUTIONS = (
    "Running again starts from your branch and builds everything anew, unless you pass `--continue`.",
    "There is no limit on spending unless you pass `--max-spend`. `--review` shows the checks before the build.",
    "Generation is stopped after 60 minutes, a command after 20, and no attempt starts after 4 hours.",
    "A judge that has no sandbox, or gives no verdict twice, aborts the run after generation is paid for.",
)
WORST_CASE = {"attempts": SUCCESSOR_ATTEMPTS, "evaluations": SUCCESSOR_ATTEMPTS, "deploys": 0, "hbar": 0}


def successor_steps(subject: Subject) -> list[Step]:
    def commands(stage: str, role: str) -> list[Step]:
        return [Step(stage, each.name, outline(each.line)) for each in subject.recipe.commands if each.role == role]

    claims = ", ".join(f"{len(claims_of(spec))} in {spec.path}" for spec in subject.recipe.prds[:10])
    return [
        *commands("DOCTOR", "baseline"),
        Step("DERIVE", f"an agent turns the claims into checks (paid): {claims or 'there is no spec'}", ""),
        Step("GENERATE", "the agent builds (paid)", ""),
        *commands("TEST", "baseline"),
        *commands("EVALUATE", "server"),
        Step("EVALUATE", "a judge grades the app by the spec (paid)", ""),
    ]


def successor_start(subject: Subject, given: str) -> str:
    """For the spec that ROOT names, or else the first."""
    paths, harness = [spec.path for spec in subject.recipe.prds], subject.versions.harness
    spec = next((path for path in paths if given.endswith(path)), "".join(paths[:1]))
    if spec and harness.in_project and harness.release is subject.release:
        return harness_command(subject.project, harness, subject.release, "run --spec", spec)
    return spec and f"harness run --spec {shlex.quote(spec)}"
