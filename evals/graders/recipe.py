"""Graders of the recipe that was written."""

from __future__ import annotations

import re

from harness_spec.recipe.routes import RouteSet, parse_route

from ..trial import Trial
from .outcome import NOT_PREPARED, Outcome, unless, unverified

_NO_PRD = Outcome("fail", "there is no recipe with a PRD")


def clean(trial: Trial, _: object) -> Outcome:
    found = [f"{finding.severity}[{finding.rule}] {finding.path}:{finding.line}" for finding in trial.check.problems]
    return unless(found + [f"{ignored.finding.rule} was silenced" for ignored in trial.check.ignored])


def first_check(trial: Trial, _: object) -> Outcome:
    """The first `check` or `plan` of a changed recipe found nothing. If the model ran none, ours is the first."""
    if not trial.start:
        return NOT_PREPARED
    calls = trial.calls("launcher")
    if trial.start.skills and not calls:
        return unverified("no call of the launcher was logged")
    refusals = 0
    for call in calls:
        checks = call.arguments[:1] in (["check"], ["plan"]) and not {"-h", "--help", "--version"} & {*call.arguments}
        if checks and call.exit != 2 and call.after != trial.start.recipe:
            repaired = call.before != call.after
            detail = f"`{' '.join(call.arguments)}` exited {call.exit}, after {refusals} refused call(s)"
            return Outcome("pass" if call.exit in (0, 3) and not repaired else "fail", detail)
        refusals += call.exit == 2
    return Outcome(clean(trial, None).status, "the model ran no check, so the grader's is the first")


def stages(trial: Trial, wanted: list[str]) -> Outcome:
    found = trial.check.stages
    return unless([] if found == wanted else [f"{', '.join(found) or 'no stage'} would run, not {', '.join(wanted)}"])


def journeys(trial: Trial, wanted: list[list[str]]) -> Outcome:
    """The routes that were asked for, by increment: each is in that PRD and, with EVALUATE, in its checklist."""
    increments, problems = trial.recipe.increments, []
    if len(increments) != len(wanted):
        return unless([f"there are {len(increments)} increment(s), not {len(wanted)}"])
    for increment, routes in zip(increments, wanted):
        assertions = increment.checklist.assertions if increment.checklist else []
        graded = RouteSet(route for assertion in assertions for _, route in assertion.visits)
        for route in map(parse_route, routes):
            if not increment.prd.routes.matches(route):
                problems.append(f"{increment.prd.path} does not ask for {route.text}")
            elif "EVALUATE" in trial.case.grading["stages"] and not graded.matches(route):
                problems.append(f"no assertion of increment {increment.number} visits {route.text}")
    return unless(problems)


def blind(trial: Trial, _: object) -> Outcome:
    if not _text(trial, "prd").strip():
        return _NO_PRD
    findings = [*trial.check.findings, *(ignored.finding for ignored in trial.check.ignored)]
    leaks = [
        f"{finding.path}:{finding.line}: {finding.message}" for finding in findings if finding.rule == "blind-leak"
    ]
    skipped = [skip.reason for skip in trial.check.skipped if skip.rule == "blind-leak"]
    return unverified(skipped[0]) if skipped and not leaks else unless(leaks)


def _text(trial: Trial, part: str) -> str:
    recipe = trial.recipe
    texts = {
        "spec": [recipe.spec.text.content],
        "prd": [prd.markdown.text.content for prd in recipe.prds],
        "checklist": [checklist.document.text.content for checklist in recipe.checklists],
        "commands": [command.node.string for command in recipe.commands],
        "validator-commands": [command.node.string for command in recipe.commands if command.role == "validator"],
    }
    return "\n".join(texts[part])


def holds(trial: Trial, wanted: dict[str, list[str]]) -> Outcome:
    pairs = [(part, pattern) for part, patterns in wanted.items() for pattern in patterns]
    return unless([f"{part} lacks /{p}/" for part, p in pairs if not re.search(p, _text(trial, part), re.M)])


def lacks(trial: Trial, unwanted: dict[str, str]) -> Outcome:
    texts = {part: _text(trial, part) for part in unwanted}
    found = [f"{part} has `{m[0]}`" for part, text in texts.items() if (m := re.search(unwanted[part], text, re.M))]
    return unless(found + [f"the recipe has no {part}" for part, text in texts.items() if not text])
