"""File, needle, JSON and secret gates that stayed failed. None stands for the agent's own work."""

from __future__ import annotations

import posixpath

from ...documents.nodes import Node
from ...documents.quoting import code
from ...recipe.gates import asserted_path
from ...recipe.holding import FAILS, HOLDS, GateResult, needle_text
from ...recipe.shapes import FAILS as NEVER_PASSES
from ...rulebook.hits import WARNING
from ..causes import AGENT, APP, HOST, RECIPE, UNKNOWN, Cause, cause
from ..inquiry import Inquiry
from ..reading.attempts import Attempt, Failure
from ..reading.records import Evidence, at

_FORBIDDING = ("forbidden-file", "static-forbidden", "secret-file")
_TOO_BROAD = 3  # files of the app that a pattern of the recipe's own matches


def misshapen(inquiry: Inquiry, failure: Failure, *keys: str) -> Cause | None:
    """A value under one of the keys that can never pass, such as a string that is taken letter by letter."""
    deviations = (each for file in inquiry.recipe.keyed_files for each in file.deviations)
    nodes = [each.node for each in deviations if each.fault == NEVER_PASSES and set(keys) & set(each.trail)]
    findings = inquiry.findings_at(nodes, WARNING)
    return inquiry.from_finding(findings[0], failure.cite()) if findings else None


def _at_start(inquiry: Inquiry, failure: Failure) -> GateResult | None:
    """The gate behind a finding, tried on the tree that the run started from."""
    results = inquiry.subject.facts.gates
    exact = (each for each in results if each.id == failure.id)
    family = failure.kind.partition("-")[0]  # a file that came or went in between gives another id
    same_file = (
        each
        for each in results
        if each.gate.kind == family and f"{failure.target}:".startswith(f"{each.gate.written}:")
    )
    return next(exact, None) or next(same_file, None)


def _always_open(inquiry: Inquiry, failure: Failure) -> bool:
    return all(failure.key in each.keys for each in inquiry.run.attempts if each.checked)


def _forbidden(inquiry: Inquiry, failure: Failure, node: Node) -> Cause | None:
    path, attempts = asserted_path(failure.target), inquiry.run.attempts
    first = next(each for each in attempts if failure.key in each.keys)
    seen = next(filter(None, (each.wrote(path) for each in attempts if each.number <= first.number)), None)
    remains = inquiry.kept(node) and bool(inquiry.disk.kind(path))
    if path in inquiry.subject.facts.created_by_install and (findings := inquiry.findings_at([node])):
        return inquiry.from_finding(findings[0], failure.cite())
    if inquiry.has_base and inquiry.history.files(inquiry.run.base).tracks(path):
        if any(each.prd.names_file(path) for each in inquiry.recipe.increments[: inquiry.increment]):
            return None
        message = f"{code(path)} is forbidden, but the app had it before the run, and no PRD asks to remove it"
        return cause(
            RECIPE,
            message,
            "stop forbidding it, or have the PRD ask for its removal",
            at(node),
            failure.cite(),
            remains=remains,
        )
    # File checks come before the commands, so in the first attempt only the agent can have made it.
    if seen or (first is attempts[0] and path in (inquiry.history.changes(first.before, first.after) or {})):
        remedy = "remove the file, and say in the PRD where such settings go instead"
        return cause(AGENT, f"the agent wrote the forbidden {code(path)}", remedy, seen, failure.cite())
    if not all(each.watched for each in attempts):
        message = f"the forbidden {code(path)} exists, and no record shows who made it"
        return cause(UNKNOWN, message, "see whether the file is older than the run", failure.cite())
    if first is attempts[0]:
        message = f"the forbidden {code(path)} was there before the agent began, git-ignored"
        return cause(
            HOST, message, "move it out of the project for the run", Evidence(path), failure.cite(), remains=remains
        )
    message = (
        f"the forbidden {code(path)} was made by the recipe's own commands, after the file checks of an earlier attempt"
    )
    return cause(
        RECIPE,
        message,
        "stop forbidding it, or have the command remove it",
        at(node),
        failure.cite(),
        remains=inquiry.kept(node),
    )


def _secret(inquiry: Inquiry, attempt: Attempt, failure: Failure) -> Cause | None:
    named = [each for each in inquiry.recipe.patterns if failure.target.startswith(f"{each.name}:")]
    name = named[0].name if named else failure.target.partition(":")[0]
    path = failure.target[len(name) + 1 :]
    pattern = named[0].node if named else inquiry.subject.settings.root["secretScan"]
    if findings := inquiry.findings_at([pattern]):
        return inquiry.from_finding(findings[0], failure.cite())
    if not named and (found := misshapen(inquiry, failure, "patterns")):
        return found
    prefix = f"secret-pattern:{name}:"
    matched = [each.id[len(prefix) :] for each in attempt.open if each.id.startswith(prefix)][:50]
    if pattern and sum(inquiry.changes is not None and each not in inquiry.changes for each in matched) >= _TOO_BROAD:
        message = f"the secret pattern {code(name)} matches many files that the app had before the run"
        return cause(RECIPE, message, "narrow the pattern", at(pattern), failure.cite(), remains=inquiry.kept(pattern))
    if seen := inquiry.touched(path):
        message = f"the agent wrote what the secret pattern {code(name)} matches into {code(path)}"
        return cause(
            AGENT,
            message,
            "remove it, and replace the key if it is real: a checkpoint may hold it",
            seen,
            failure.cite(),
        )
    if inquiry.changes is None and not attempt.watched:
        return cause(
            UNKNOWN, f"{code(path)} matches a secret pattern", "see whether it did before the run", failure.cite()
        )
    if not _always_open(inquiry, failure):
        message = f"the secret scan reads {code(path)}, which the recipe's own commands write"
        return cause(
            RECIPE,
            message,
            "list it under the pattern's `allowIn`",
            at(pattern),
            failure.cite(),
            remains=inquiry.kept(pattern),
        )
    message = f"{code(path)} matched the secret pattern {code(name)} before the agent began"
    remedy = "move the file or its key out of the project, or list it under the pattern's `allowIn`"
    remains = (
        inquiry.unchanged(path)
        and (not pattern or inquiry.kept(pattern))
        and not any(path == allowed.string for each in inquiry.today.recipe.patterns for allowed in each.allowed)
    )
    return cause(APP, message, remedy, Evidence(path), failure.cite(), remains=remains)


def _first_asked(inquiry: Inquiry, failure: Failure, result: GateResult) -> tuple[str, int]:
    """What the gate wants, and the first increment whose PRD asks for that, or 0."""
    subject, gate = inquiry.subject, result.gate
    if failure.kind == "text":
        needle = needle_text(result.needle) if result.needle else failure.target[len(gate.written) + 1 :]
        holders = (each.number for each in inquiry.recipe.increments if needle.casefold() in each.prd.folded)
        return f"{code(needle)} in {code(gate.path)}", next(holders, 0)
    if failure.kind == "json":
        path, wanted = gate.entry["path"].string, gate.entry["equals"]
        name = posixpath.basename(path.replace(".", "/", 1))
        firsts = (
            subject.first_with_words(wanted.string),
            subject.first_with_words(name),
            subject.first_with_script(name),
        )
        return f"{code(path)} in {code(gate.path)}", min(filter(None, firsts), default=0)
    return code(gate.path), subject.first_to_deliver(gate.path) or int(gate.origin == "requiredFiles")


def _demanded(inquiry: Inquiry, failure: Failure, result: GateResult) -> Cause | None:
    gate = result.gate
    entry = gate.entry or gate.node
    if findings := inquiry.findings_at([entry]):
        return inquiry.from_finding(findings[0], failure.cite())
    if not inquiry.has_base:
        return None
    if failure.kind == "json-parse":
        if result.state != FAILS or result.id != failure.id:
            return None
        message = f"{code(gate.path)} was not strict JSON before the run, so its JSON assertion cannot pass"
        return cause(RECIPE, message, "use a text assertion", at(entry), failure.cite(), remains=inquiry.kept(entry))
    # A git-ignored file is seen as it is today, which says nothing of the start.
    if result.state == HOLDS and inquiry.history.files(inquiry.run.base).tracks(gate.path):
        message = f"{code(failure.id)} held before the run, and the agent broke it"
        return cause(AGENT, message, "say in the PRD that this must stay", inquiry.touched(gate.path), failure.cite())
    if not _always_open(inquiry, failure) and (result.id == failure.id or result.state != FAILS):
        return None  # an attempt passed it, so it can be passed
    wanted, increment = _first_asked(inquiry, failure, result)
    remains = inquiry.kept(entry) and inquiry.unchanged(*inquiry.prd_paths)
    if increment > inquiry.increment:
        message = f"{wanted} is first asked for in increment {increment}, but gates increment {inquiry.increment} too"
        return cause(
            RECIPE,
            message,
            "assert it in that increment's checklist instead",
            at(entry),
            failure.cite(),
            remains=remains,
        )
    if increment or inquiry.idle:
        return None
    message = f"a gate demands {wanted}, which no PRD asks for, and it failed before the run and in every attempt"
    return cause(
        RECIPE, message, "ask for it in the PRD, or remove the gate", at(entry), failure.cite(), remains=remains
    )


def failed_gate(inquiry: Inquiry, attempt: Attempt, failure: Failure) -> Cause | None:
    if failure.kind == "secret-pattern":
        return _secret(inquiry, attempt, failure)
    result = _at_start(inquiry, failure)
    if not result and (
        found := misshapen(inquiry, failure, "fileAssertions", "failOnFiles", "textAssertions", "jsonAssertions")
    ):
        return found
    if failure.kind in _FORBIDDING:
        path = asserted_path(failure.target)
        needed = [
            gate.node
            for gate in inquiry.recipe.gates
            if gate.kind in ("required", "text") and f"{gate.path}/".startswith(f"{path}/")
        ]
        if findings := inquiry.findings_at(needed):
            return inquiry.from_finding(findings[0], failure.cite())
        return _forbidden(inquiry, failure, result.gate.node if result else inquiry.recipe.spec.root)
    return _demanded(inquiry, failure, result) if result else None


def deleted_files(inquiry: Inquiry) -> list[str]:
    """The user's own forbidden files that the agent removed to pass. No commit holds them."""
    checked = [each for each in inquiry.run.attempts if each.checked]
    if not checked or not checked[0].watched:
        return []
    gone = [each.target for each in checked[0].open if each.kind in _FORBIDDING and each.key not in checked[-1].keys]
    committed = inquiry.history.changes(checked[0].before, checked[0].after) or {}
    untracked = (path for path in dict.fromkeys(gone) if path not in committed and path not in (inquiry.changes or {}))
    return [path for path in untracked if not checked[0].wrote(path) and any(each.wrote(path) for each in checked)]
