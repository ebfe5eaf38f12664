"""What `prove` saw: gates that failed and were not expected to, and what else could end a run."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ..parsing.escaping import format_code, format_list
from ..project.watch_limit import raise_limit_command
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, WARNING, Hit, Trait
from ..rule_api.proof_evidence import ASSERT, PASS, Evidence, GateOutcome
from ..rule_api.proof_rule_helpers import describe_failure, group_by_cause, proof_rule, remedy_for
from ..rule_api.proof_sample_builders import (
    CHART_IS_DOWN,
    FLAGS,
    WATCH_LIMIT,
    adding,
    baseline,
    fake_adding,
    judge_saying,
    page,
)
from ..rule_api.sample_builders import command, required, static


def _unexpected_failures(gates: list[GateOutcome]) -> list[GateOutcome]:
    """Return the gates that neither await the feature nor fail for a cause that has a rule of its own."""
    return [gate for gate in gates if not gate.awaits_feature and gate.cause not in ("outside", "kit", "unfinished")]


def _mention_left_out(evidence: Evidence, remedy: str) -> str:
    """Return the remedy, after naming what the proof left out and the gate may have needed."""
    if ASSERT in evidence.skipped_stages and evidence.baseline_passed:
        remedy = f"if this needs what ASSERT builds, prove without --only; otherwise {remedy}"
    if not evidence.left_out:
        return remedy
    return (
        f"the uncommitted {format_list(evidence.left_out)} was left out, "
        f"so commit it if it is needed; otherwise {remedy}"
    )


@proof_rule("baseline-fails", ERROR, bad=baseline("exit 1"), good=baseline("exit 0"), traits=Trait.ANY_HARNESS)
def baseline_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A baseline command fails or times out on today's tree.

    The run stops there, before generation, and keeps none of the command's output. Nothing after it can be proved.
    """
    for gate in evidence.today.failed("command"):
        if gate.stage == "BASELINE":
            message = (
                f"the baseline's {format_code(gate.target)} {describe_failure([gate])}, "
                "so the run stops before generation"
            )
            yield Hit(gate.at, message, _mention_left_out(evidence, remedy_for([gate], "fix the app or the command")))


@proof_rule("command-fails", WARNING, bad=command("exit 1"), good=command("exit 0"))
def command_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A validator command fails or times out on today's tree.

    Unless the feature is what makes it pass, as with a test written first, it fails every attempt. A reference settles
    which it is, so with one, or with `--built`, this is not reported.
    """
    if evidence.reference or evidence.built:
        return
    for gate in evidence.today.failed("command"):
        if gate.stage == "ASSERT" and not gate.kit:
            remedy = remedy_for([gate], "fix the app or the command")
            remedy += "; if it is a test written first, show with --patch or --ref that the feature makes it pass"
            yield Hit(
                gate.at,
                f"{format_code(gate.target)} {describe_failure([gate])} before any change",
                remedy,
                cause=gate.target,
            )


@proof_rule(
    "server-fails",
    ERROR,
    bad=page() | {"server.js": 'throw new Error("no config");'},
    good=page(),
    traits=Trait.ANY_HARNESS,
)
def server_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """The smoke file's server dies, prints no `Local:` line within 30 s, or has no page at `/`.

    The harness first starts it after a paid generation, and then crashes with no repair and no checkpoint.
    """
    for gate in evidence.today.failed("server"):
        remedy = remedy_for([gate], "check the routes of the smoke file, and that the browser works")
        remedy = _mention_left_out(evidence, remedy)
        yield Hit(
            gate.at, f"the server {format_code(gate.target)} {describe_failure([gate])}", remedy, cause=gate.target
        )


@proof_rule("page-fails", ERROR, bad=page("<script>console.error('no wallet')</script>"), good=page())
def page_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A page that exists today already fails SMOKE.

    Every attempt fails on it, or the agent rewrites code that has nothing to do with the feature. A route that only
    answers 404 because it is not built yet is expected to fail, and is not reported.
    """
    for gates in group_by_cause(_unexpected_failures(evidence.today.failed("route"))):
        remedy = _mention_left_out(evidence, remedy_for(gates, "fix the page first, or take it out of the smoke file"))
        yield Hit(
            gates[0].at,
            f"before any change, {format_code(gates[0].target)} {describe_failure(gates)}",
            remedy,
            cause=gates[0].target,
        )


@proof_rule("outside-hosts", ERROR, bad=CHART_IS_DOWN, good=page())
def outside_hosts(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A smoked page logs console errors because outside servers are out of reach.

    SMOKE fails a correct feature for it, and tells the agent that the app is at fault. Where only the 404 page of a
    route that is not built yet showed it, this is a warning: the new page is likely to share its layout.
    """
    gates = [gate for trial in evidence.honest_trials for gate in trial.failed("route") if gate.hosts]
    if gates:
        hosts = format_list(sorted(host for gate in gates for host in gate.hosts), 10)
        certain = next((gate for gate in gates if not gate.awaits_feature), None)
        yield Hit(
            (certain or gates[0]).at,
            f"SMOKE fails {format_list(gate.target for gate in gates)} on console errors "
            "from outside servers that are out of reach: "
            f"{hosts}. That is not the feature's fault",
            "use a machine that reaches these servers, or have the app stop calling them; or, to let SMOKE ignore all "
            "console errors, the feature's too, run `harness-spec set defaults.failOnConsoleError false`",
            ERROR if certain else WARNING,
        )


@proof_rule("forbidden-file-appears", ERROR, bad=baseline("date >.env"), good=baseline("date >.env.local"))
def forbidden_file_appears(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A forbidden file is there once the baseline has run.

    Every attempt fails on it. One that a validator command or the server leaves behind lets the first attempt pass
    and fails every later one, which is a warning.
    """
    remedy = "stop forbidding it, or keep the commands from creating it"
    for gate, *_ in group_by_cause(_unexpected_failures(evidence.today.failed("forbidden"))):
        if not context.kind(gate.target):  # else `forbidden-file-exists` has it
            message = f"the baseline creates the forbidden {format_code(gate.target)}, so every attempt fails"
            yield Hit(gate.at, message, remedy, cause=gate.target)
    for gate, *_ in group_by_cause(evidence.side_effects.left_forbidden):
        message = (
            f"the checks leave the forbidden {format_code(gate.target)} behind, so every attempt but the first fails"
        )
        yield Hit(gate.at, message, remedy, WARNING, cause=gate.target)


@proof_rule(
    "secret-after-baseline",
    ERROR,
    bad=baseline("printf 'PRIVATE_KEY=%064d' 0 >keys.md"),
    good=baseline("echo 'PRIVATE_KEY=' >keys.md"),
)
def secret_after_baseline(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A secret pattern matches a file once the baseline has run.

    The scan reads git-ignored and generated files too, so every attempt fails. The match itself is never shown.
    """
    for gates in group_by_cause(evidence.today.failed("secret")):
        message = (
            f"after the baseline, the secret pattern {format_code(gates[0].target)} {describe_failure(gates)}, "
            "so every attempt fails"
        )
        remedy = "remove the value, or list the file in that pattern's `allowIn` if it is no secret"
        yield Hit(gates[0].at, message, remedy, cause=gates[0].target)


@proof_rule("nothing-fails", WARNING, bad=required("README.md"), good=required("app/tips/page.tsx"))
def nothing_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """Every gate passes on today's tree, and EVALUATE does not run.

    An agent that changes nothing then passes, so a pass proves nothing. With `--built`, this is not reported.
    """
    if evidence.built or evidence.skipped_stages or evidence.today.outage():
        return
    recipe, today = context.recipe, evidence.today
    all_read = not any(document.problem for document in (recipe.static, recipe.command_validator, recipe.smoke))
    if all_read and today.gates and not today.failed() and not context.settings.evaluate_on:
        remedy = "require a file or a needle that only the feature brings, or smoke its new route"
        at = recipe.static.root or recipe.spec.root
        yield Hit(at, "every gate passes before any change, so an agent that does nothing passes", remedy)


def _reference_remedy(gate: GateOutcome, evidence: Evidence) -> str:
    """Returns the usual advice for a failed gate. A file that the reference lacks is no reason to loosen one."""
    new_files = "plain `git diff` leaves out untracked files, so run `git add --all` and `git diff --cached --binary`"
    hint = f" ({new_files})" if evidence.from_patch else ""
    if gate.kind == "required" or gate.id.startswith("text-missing:"):
        return f"add the file to the reference{hint}; if an honest build does not need it, have the gate name another"
    if gate.kind == "command":
        return f"fix the reference or the command, and check that the reference has all its new files{hint}"
    if gate.kind == "assertion":
        return "if the reference is an honest build, reword the assertion or have the PRD ask for it"
    if gate.kind == "route":
        return f"fix the page in the reference, and check that the reference has all its new files{hint}"
    return "if the reference is an honest build, loosen the gate or have the PRD ask for it; else fix the reference"


_NEEDLE = static('"textAssertions": [{"file": "tips.js", "contains": ["\'viem\'"]}]')


@proof_rule(
    "reference-fails",
    ERROR,
    bad=_NEEDLE | adding('import "viem";'),
    good=_NEEDLE | adding("import 'viem';"),
    traits=Trait.ANY_HARNESS,
)
def reference_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A gate fails on the reference.

    If the reference is an honest build, the gate would fail an honest agent too: a needle that demands one spelling
    is the usual cause. A server, page or secret that already fails today in the same way is reported there alone.
    """
    known = {
        (gate.id, gate.reason)
        for gate in _unexpected_failures(evidence.today.failed("server", "route", "secret", "forbidden"))
    }
    failed = _unexpected_failures(evidence.reference.failed()) if evidence.reference else []
    for gates in group_by_cause(gate for gate in failed if (gate.id, gate.reason) not in known):
        first = gates[0]
        remedy = _mention_left_out(evidence, remedy_for(gates, _reference_remedy(first, evidence)))
        yield Hit(first.at, f"on the reference, {format_code(first.target)} {describe_failure(gates)}", remedy)


_BUILT = {FLAGS: "--built"}


@proof_rule("built-fails", ERROR, bad=required("tips.js") | _BUILT, good=required("README.md") | _BUILT)
def built_fails(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """With `--built`, a gate fails on today's tree.

    The feature is meant to exist, so no gate awaits it. Either the app is broken, or the gate asks for the wrong thing.
    """
    if not evidence.built:
        return
    failed = _unexpected_failures(evidence.today.failed("required", "text", "json", "command", "assertion"))
    failed += [gate for gate in evidence.today.failed("forbidden") if context.kind(gate.target)]
    for gates in group_by_cause(gate for gate in failed if gate.stage != "BASELINE"):
        message = f"on the built app, {format_code(gates[0].target)} {describe_failure(gates)}"
        remedy = remedy_for(gates, "fix the app or the gate; if the feature is not built yet, leave out --built")
        yield Hit(gates[0].at, message, remedy)


@proof_rule(
    "fake-passes",
    WARNING,
    bad=_NEEDLE | fake_adding("// TODO: use 'viem'"),
    good=_NEEDLE | fake_adding("// TODO"),
    traits=Trait.ANY_HARNESS,
)
def fake_passes(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A fake passes every gate that was run.

    An agent that builds the same wrong thing would pass those gates too.
    """
    for fake in evidence.fakes:
        if evidence.baseline_passed and not fake.failed() and not fake.outage():
            remedy = "add a test, a needle or an assertion that the fake fails"
            if context.settings.evaluate_on and not any(gate.kind == "assertion" for gate in fake.gates):
                remedy += ", or pass --evaluate to pay for one evaluation and see whether the judge stops it"
            yield Hit(
                context.recipe.spec.root, f"the fake {format_code(fake.patch)} passes every gate that was run", remedy
            )


@proof_rule(
    "checklist-too-weak",
    WARNING,
    bad=judge_saying('{"passed": true, "verdict": {"passed": true}}'),
    good=judge_saying('{"passed": false, "verdict": {"passed": false, "issues": [{"assertion": "E1"}]}}'),
)
def checklist_too_weak(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """With `--evaluate`, the judge passes a fake, or an app that does not have the feature yet.

    The checklist then cannot tell a real build from a wrong one. A fake that also passes every other gate is reported
    as `fake-passes` alone.
    """
    wrong_trees = [fake for fake in evidence.fakes if fake.failed()]
    if not evidence.built:
        wrong_trees.append(evidence.today)
    for trial in wrong_trees:
        passed = [gate for gate in trial.gates if gate.kind == "assertion" and gate.result == PASS]
        if passed and not trial.failed("assertion"):
            tree = f"the fake {format_code(trial.patch)}" if trial.tree == "fake" else "today's tree, before any change"
            remedy = "add an assertion that only the real feature passes, such as a comparison with the mirror node"
            yield Hit(passed[0].at, f"the judge passes {tree}", remedy)


_HEADROOM = 3  # the proposed limit, over the measured time
_ROUNDING = ((5, 1), (40, 10), (math.inf, 60))  # below this many seconds, round up to a multiple of that


def _proposed_limit_ms(seconds: float) -> int:
    step = next(step for below, step in _ROUNDING if seconds < below)
    return math.ceil(seconds * _HEADROOM / step) * step * 1000


@proof_rule(
    "thin-margin",
    NOTE,
    bad=command("sleep 2", ', "timeoutMs": 4000'),
    good=command("sleep 2"),
    traits=Trait.ANY_HARNESS,
)
def thin_margin(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A command, the server's start or a route used over half of its time limit.

    The feature adds work, and a busy host adds more. The agent is not told that a failure was a time-out, so it looks
    for a fault that is not there. The proposed limit is three times the measured time.
    """
    timings = sorted(
        (timing for trial in evidence.honest_trials for timing in trial.timings), key=lambda timing: timing.seconds
    )
    for what, seconds, limit, key, at in {(timing.key, timing.at): timing for timing in timings}.values():
        if seconds > limit / 2:
            fixed = "the harness fixes this limit, so move slow preparation into an earlier command"
            remedy = f"set `{key}` to {_proposed_limit_ms(seconds)}" if key else fixed
            yield Hit(at, f"{what} took {seconds:.1f} s of the {limit:g} s allowed", remedy)


@proof_rule(
    "tree-left-dirty",
    NOTE,
    bad=baseline("date >>README.md"),
    good=baseline("mkdir node_modules"),
    traits=Trait.ANY_HARNESS,
)
def tree_left_dirty(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """The recipe's commands change files that git does not ignore.

    The first checkpoint commits the changes as the agent's work. If the run stops before it, they block the next run.
    """
    if paths := evidence.side_effects.changed_paths:
        message = f"the commands leave {format_list(paths)} changed, which blocks the next run if this one stops early"
        yield Hit(
            context.recipe.nearest_node("baseline"), message, "run them once and commit the result, or git-ignore it"
        )


_HOOK = ".git/hooks/pre-commit"


@proof_rule("commit-hook", NOTE, bad=baseline(f"install -m 755 README.md {_HOOK}"), good=baseline(f"rm -f {_HOOK}"))
def commit_hook(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """A git hook would run at each checkpoint.

    The harness commits failed attempts too. A hook that checks lint or types refuses those, and the run crashes where
    it should have repaired. An install can switch a hook on, as Husky's does.
    """
    if hooks := evidence.side_effects.hooks:
        husky = all(".husky/" in hook for hook in hooks)
        yield Hit(
            context.recipe.nearest_node("baseline"),
            f"the commit hook {format_list(hooks)} is active, and a checkpoint that it refuses crashes the run",
            "start the run with `HUSKY=0`" if husky else "switch the hook off for the run",
        )


@proof_rule("too-many-paths", WARNING, bad={WATCH_LIMIT: "10"}, good={WATCH_LIMIT: "100000"})
def too_many_paths(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """The installed project has more paths than this host can watch.

    On Linux the harness watches every file and folder while the agent works, `node_modules` included. Past the limit
    it dies with ENOSPC, just after the paid generation has begun.
    """
    paths, limit = evidence.side_effects.paths, evidence.side_effects.watch_limit
    if paths > limit > 0:
        yield Hit(
            context.recipe.nearest_node("baseline"),
            f"the installed project has {paths:,} paths and this host can watch {limit:,}, so the run crashes",
            f"run `{raise_limit_command(paths)}` before the run",
        )


@proof_rule(
    "reference-changes-recipe",
    NOTE,
    bad=adding("{}", "tips.js", ".harness/validators/looser.json"),
    good=adding("{}"),
    traits=Trait.ANY_HARNESS,
)
def reference_changes_recipe(context: CheckContext, evidence: Evidence) -> Iterator[Hit]:
    """The reference changes files of the recipe.

    Today's recipe grades it all the same, and keeps its files. Otherwise a reference could pass by loosening a gate.
    """
    if paths := evidence.recipe_changes:
        message = f"the reference changes {format_list(paths)}, but today's recipe graded it"
        yield Hit(context.recipe.spec.root, message, "if those changes are meant, make them here and prove again")
