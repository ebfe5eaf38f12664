"""Register the rules that judge what `prove` saw. Every other command reports them as skipped."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Iterator

from .context import CheckContext
from .hits import Hit, Hits, Skip, Trait
from .proof_evidence import Evidence, GateOutcome
from .registry import Rule, Sample, rule

ProofCheck = Callable[[CheckContext, Evidence], Iterator[Hit]]

PROOF_RULES: dict[str, ProofCheck] = {}  # by rule id
# By a gate's kind and the cause of its failure.
_REMEDIES = {
    ("command", "timeout"): "raise its `timeoutMs` if it is only slow, or use a command that exits",
    ("command", "endless"): "use a command that exits, as the harness fixes this limit",
    ("command", "tests"): "if the build does what the PRD says, fix the test or have the PRD ask for it; "
    "else fix the build",
    ("server", "unnamed"): "have it print its address, such as `http://localhost:3000`, once it listens",
    ("command", "missing"): "install the program that it cannot find, or correct the command",
    ("server", "port"): "stop the program that holds the port, or give the server another",
    (
        "server",
        "silent",
    ): "have it print `Local: http://localhost:PORT` once it listens, as the harness reads no other form",
    ("server", "colours"): "put `NO_COLOR=1` before the command",
    ("server", "root"): "serve a page or a redirect at `/`, which the harness waits for whatever the routes are",
    ("server", "timeout"): "raise `server.timeoutMs`",
    ("server", "address"): "have it print its own address before any other, and only once it listens there",
    ("server", "exit"): "make the command start the app and stay running",
    ("route", "timeout"): "raise `defaults.timeoutMs` in the smoke file",
    ("route", "icon"): 'add a `favicon.ico`, or a `<link rel="icon">` to the layout',
    ("route", "died"): "find what makes the server exit",
}


def remedy_for(gates: list[GateOutcome], usual: str) -> str:
    """Return the remedy for the first gate's cause of failure, or `usual` if it has no special one."""
    return _REMEDIES.get((gates[0].kind, gates[0].cause), usual)


def proof_rule(
    name: str, severity: str, *, bad: Sample, good: Sample, traits: Trait = Trait.NONE
) -> Callable[[ProofCheck], Rule]:
    def register(judge: ProofCheck) -> Rule:
        @functools.wraps(judge)
        def check(_: CheckContext) -> Hits:
            yield Skip("only `prove` runs the recipe", broken=False)

        PROOF_RULES[name] = judge
        return rule(name, severity, "", bad=bad, good=good, traits=traits)(check)

    return register


def group_by_cause(gates: Iterable[GateOutcome]) -> list[list[GateOutcome]]:
    """Group the gates of one route, one dead server, one secret pattern or one missing path."""
    groups: dict[object, list[GateOutcome]] = {}
    for gate in gates:
        cause: object = gate
        if gate.cause == "died":
            cause = gate.cause
        elif gate.kind in ("required", "forbidden") or gate.id.startswith("text-missing:"):
            cause = ("path", gate.target)
        elif gate.kind in ("route", "secret"):
            cause = (gate.kind, gate.target)
        groups.setdefault(cause, []).append(gate)
    return list(groups.values())


def describe_failure(gates: list[GateOutcome]) -> str:
    """Say what happened to gates with one cause, with the key lines of their output."""
    reasons = list(dict.fromkeys(gate.reason for gate in gates))
    more = f" and {len(reasons) - 5} more" if len(reasons) > 5 else ""
    lines = list(dict.fromkeys(line for gate in gates for line in gate.output))
    return ", ".join(reasons[:5]) + more + (f" (output: {' | '.join(lines[:6])})" if lines else "")
