"""Explain a forbidden file or a secret that stayed. The question is who put it there."""

from __future__ import annotations

import re

from ...parsing.escaping import format_code
from ...parsing.nodes import ABSENT
from ...recipe.gates import SecretPattern, asserted_path
from ...recipe.spec_keys import DEFAULT_SECRET_PATTERN
from ..artifacts.attempts import Attempt, Failure
from ..artifacts.record_files import Evidence, evidence_at
from ..causes import AGENT, APP, HOST, RECIPE, UNKNOWN, Blame, Cause, cause
from ..run_context import RunContext
from .file_gates import wrong_type_cause

FORBIDDING = ("forbidden-file", "static-forbidden", "secret-file")
_TOO_MANY_MATCHES = 3  # files of the app that a pattern of the recipe's own matches


def _first_sight(context: RunContext, failure: Failure, path: str) -> tuple[bool, Evidence | None]:
    """Return whether it failed from the first attempt on, and where the agent had changed the path by then."""
    attempts = context.run.attempts
    first = next(index for index, attempt in enumerate(attempts) if failure.key in attempt.keys)
    seen = next(filter(None, (attempt.wrote(path) for attempt in attempts[: first + 1])), None)
    # File checks come before the commands, so in the first attempt only the agent can have made it.
    if not seen and path in (context.history.changes(attempts[0].before, attempts[0].after) or {}):
        seen = Evidence(path) if first == 0 else None
    return first == 0, seen


def _who_made(context: RunContext, failure: Failure, path: str) -> tuple[Blame, str, str, Evidence | None] | None:
    """Return the blame, message, remedy and evidence, or None if the PRD asks to remove the file."""
    name = format_code(path)
    if context.was_tracked(path):
        if any(increment.prd.names_file(path) for increment in context.recipe.increments[: context.increment]):
            return None
        message = f"{name} is forbidden, but the app had it before the run, and no PRD asks to remove it"
        return RECIPE, message, "stop forbidding it, or have the PRD ask for its removal", None
    from_the_start, seen = _first_sight(context, failure, path)
    if seen:
        return AGENT, f"the agent wrote the forbidden {name}", "remove it, and say in the PRD what to do instead", seen
    if not all(attempt.watched for attempt in context.run.attempts):
        return UNKNOWN, f"no record shows who made the forbidden {name}", "see whether it is older than the run", None
    if from_the_start and context.disk.kind(path) != "folder":
        message = f"the forbidden {name} was there before the agent began, git-ignored"
        return HOST, message, "move it out of the project for the run", Evidence(path)
    message = f"{name} is forbidden, but the project's own commands make it"
    return RECIPE, message, "stop forbidding it, or have the command remove it", None


def explain_forbidden_file(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return why a forbidden file stayed, or None if the PRD asked for its removal and the agent left it."""
    path, gates = asserted_path(failure.target), context.recipe.gates
    own = [gate.node for gate in gates if (gate.kind, gate.path) == ("forbidden", path)]
    needed = [gate.node for gate in gates if gate.kind != "forbidden" and f"{gate.path}/".startswith(f"{path}/")]
    if not own and (found := wrong_type_cause(context, failure, "fileAssertions", "failOnFiles")):
        return found
    if findings := context.findings_at(
        needed + (own if path in context.check_context.facts.created_by_install else [])
    ):
        return context.from_finding(findings[0], failure.cite())
    if not (verdict := _who_made(context, failure, path)):
        return None
    blame, message, remedy, evidence = verdict
    still_forbidden = any((gate.kind, gate.path) == ("forbidden", path) for gate in context.today.recipe.gates)
    remains = still_forbidden and (blame == RECIPE or bool(context.disk.kind(path)))
    return cause(
        blame, message, remedy, evidence or evidence_at(next(iter(own), ABSENT)), failure.cite(), remains=remains
    )


def _too_broad(context: RunContext, attempt: Attempt, pattern: SecretPattern) -> bool:
    prefix = f"secret-pattern:{pattern.name}:"
    matched = (failure.id[len(prefix) :] for failure in attempt.open if failure.id.startswith(prefix))
    return bool(pattern.node) and sum(map(context.was_tracked, matched)) >= _TOO_MANY_MATCHES


def explain_secret(context: RunContext, attempt: Attempt, failure: Failure) -> Cause | None:
    """Return who is at fault for a file that matches a secret pattern."""
    named = (known for known in context.recipe.patterns if failure.target.startswith(f"{known.name}:"))
    pattern = next(named, SecretPattern(failure.target.partition(":")[0], "", [], ABSENT))
    path, name, said = failure.target[len(pattern.name) + 1 :], format_code(pattern.name), failure.cite()
    if findings := context.findings_at([pattern.node]):
        return context.from_finding(findings[0], said)
    if not pattern.source and (found := wrong_type_cause(context, failure, "patterns")):
        return found
    if _too_broad(context, attempt, pattern):
        return context.blame_entry(
            pattern.node,
            f"the secret pattern {name} matches many files of the app",
            "make the pattern more exact",
            said,
        )
    from_the_start, seen = _first_sight(context, failure, path)
    # Python reads only the default pattern as JavaScript does.
    old = (
        pattern.source == DEFAULT_SECRET_PATTERN
        and context.was_tracked(path)
        and re.search(DEFAULT_SECRET_PATTERN, context.start.content(path))
    )
    if seen and not old:
        message = f"the agent wrote what the secret pattern {name} matches into {format_code(path)}"
        return cause(
            AGENT, message, "remove it, and replace the key if it is real: a checkpoint may hold it", seen, said
        )
    if not attempt.watched and context.changes is None:
        return cause(
            UNKNOWN, f"{format_code(path)} matches a secret pattern", "see whether it did before the run", said
        )
    return _match_not_by_the_agent(context, pattern, path, said, from_the_start=from_the_start)


def _match_not_by_the_agent(
    context: RunContext, pattern: SecretPattern, path: str, said: Evidence, *, from_the_start: bool
) -> Cause:
    """Return who is at fault for a match that the agent did not write."""
    name = format_code(pattern.name)
    today = [known for known in context.today.recipe.patterns if known.source == pattern.source]
    scanned = any(path not in [allowed.string for allowed in known.allowed] for known in today)
    remedy = "list the file under the pattern's `allowIn`"
    if not from_the_start:
        message = f"the secret scan reads {format_code(path)}, which the project's own commands write"
        return cause(RECIPE, message, remedy, evidence_at(pattern.node), said, remains=scanned)
    message = f"{format_code(path)} matched the secret pattern {name} before the agent began"
    remains = scanned and context.unchanged(path)
    if path.startswith(".harness/") or path in (part.reference.path for part in context.recipe.parts):
        message = f"the secret pattern {name} matches {format_code(path)}, which is a file of the recipe itself"
        return cause(RECIPE, message, f"change that text, or {remedy}", Evidence(path), said, remains=remains)
    return cause(APP, message, f"move the key out of the project, or {remedy}", Evidence(path), said, remains=remains)


def deleted_files(context: RunContext) -> list[str]:
    """Return the user's own forbidden files that the agent removed in order to pass. No commit holds them."""
    checked = [attempt for attempt in context.run.attempts if attempt.checked]
    if not checked or not checked[0].watched:
        return []
    gone = (
        failure for failure in checked[0].open if failure.kind in FORBIDDING and failure.key not in checked[-1].keys
    )
    older = (failure.target for failure in gone if not _first_sight(context, failure, failure.target)[1])
    return [path for path in dict.fromkeys(older) if not context.was_tracked(path) and context.touched(path)]
