"""`python -m evals`."""

from __future__ import annotations

import argparse
import json
import math
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from . import Refused, cases, results, runner
from .graders import grade
from .prepare import SKILLS_IN, prepare
from .studies import commands as studies
from .trial import Trial, Turn

_Act = Callable[[argparse.Namespace], int]


def _positive(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text} is not positive and finite")
    return float(text)


def _count(text: str) -> int:
    return int(_positive(str(int(text))))


def _word(text: str) -> str:
    if not text.strip() or text.startswith("-"):
        raise argparse.ArgumentTypeError("a name is needed")
    return text


def _file(name: str) -> str:
    try:
        return sys.stdin.read() if name == "-" else Path(name).read_text(encoding="utf-8")
    except OSError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def _list(given: argparse.Namespace) -> int:
    for case in cases.select(given.cases):
        print(f"{case.name:24}{case.tools:11}{len(case.messages)} message(s)  {case.messages[0][:60]}")
    return 0


def _run(given: argparse.Namespace) -> int:
    bounds = (given.max_turns, given.max_budget_usd, given.timeout)
    arms = {"with": [True], "without": [False], "both": [True, False]}[given.skills]
    planned = [(case, arm) for case in cases.select(given.cases) for arm in arms if arm or case.kind != "trigger"]
    if not planned:
        raise Refused("trigger prompts need the skills")
    options = runner.Options(runner.find_cli(given.claude), given.model, given.effort, *bounds)
    out = given.out or Path(tempfile.mkdtemp(prefix="evals-"))
    if out.exists() and any(out.iterdir()):
        raise Refused(f"{out} is not empty")
    done = []
    for number, (case, skills) in enumerate(planned, 1):
        keep = out / f"{case.name}.{'with' if skills else 'without'}"
        print(f"[{number}/{len(planned)}] {keep.name} ...", end=" ", file=sys.stderr, flush=True)
        done.append(result := runner.run_case(case._replace(tools=given.tools or case.tools), options, skills, keep))
        results.save(result, keep)
        print(result["status"], file=sys.stderr)
    print(f"{results.summary(done)}\n\nEnvelopes and streams: {out}")
    sound = all(result["status"] != "error" and result["model"]["status"] == "pass" for result in done)
    return 0 if sound and all(result["status"] == "pass" for result in done if result["skills"]) else 1


def _prepare(given: argparse.Namespace) -> int:
    trial = prepare(cases.named(given.case), given.folder, not given.without_skills, given.skills_in)
    print(f"Project: {trial.folder}")
    for number, message in enumerate(trial.case.messages, 1):
        print(f"\nMessage {number} of {len(trial.case.messages)}:\n{message}")
    return 0


def _turn(given: argparse.Namespace) -> int:
    trial = Trial(cases.named(given.case), given.folder)
    messages = trial.case.messages
    if len(trial.turns) >= len(messages):
        raise Refused(f"all {len(messages)} turn(s) are recorded; use `grade`")
    trial.record(given.reply, given.commands)
    sent = len(trial.turns)
    print(f"Message {sent + 1} of {len(messages)}:\n{messages[sent]}" if messages[sent:] else "That was the last turn.")
    return 0


def _grade(given: argparse.Namespace) -> int:
    trial = Trial(cases.named(given.case), given.folder)
    if given.reply is not None or given.commands is not None:  # the last turn, in place of any that was recorded
        trial.turns[len(trial.case.messages) - 1 :] = [Turn(given.reply, None, given.commands)]
    result = results.envelope(trial, grades := grade(trial))
    if trial.start:
        results.save(result, trial.evidence)
    lines = [f"{mark.status:11}{name}{': ' if mark.detail else ''}{mark.detail}" for name, mark in grades.items()]
    text = "\n".join([*lines, f"{results.title(result)}: {result['status']}"])
    print(json.dumps(result, ensure_ascii=False) if given.json else text)
    return {"pass": 0, "fail": 1, "unverified": 3}[result["status"]]


def _summary(given: argparse.Namespace) -> int:
    print(results.summary(results.collect(given.folders)))
    return 0


def _add_studies(command: Callable[[_Act, str], argparse.ArgumentParser]) -> None:
    writers = command(studies.writers, "create study: issue a writer's task for each request and arm")
    builders = command(studies.builders, "create study: issue an honest builder and a faker for each recipe")
    prove = command(studies.prove, "create study: run the free gates on each finished build")
    evaluators = command(studies.evaluators, "create study: serve each build that passed, and issue its evaluator")
    reviewers = command(studies.reviewers, "review study: issue a reviewer's task for each case and arm")
    todo = command(studies.todo, "list a study's tasks that are not done")
    score = command(studies.score, "tabulate a study, or a file that --save wrote")
    stop = command(studies.stop, "end a study's servers")
    for sub in (writers, builders, prove, evaluators, reviewers, todo, score, stop):
        sub.add_argument("study", type=Path, metavar="STUDY", help="a folder outside this checkout")
    for sub in (writers, reviewers):
        sub.add_argument("cases", nargs="*", metavar="CASE", help="a name or a glob (default: all)")
        sub.add_argument("--skills", choices=studies.ARMS, default="both", help="default: both")
        sub.add_argument("--tries", type=_count, default=1, help="in all, for each case and arm (default: 1)")
    for sub in (writers, builders, prove, evaluators):
        sub.add_argument("--minutes", type=_positive, default=240, help="how long a new server lives (default: 240)")
    writers.add_argument("--app", required=True, type=Path, metavar="FOLDER", help="an installed Scaffold HBAR")
    writers.add_argument("--harness", required=True, type=Path, metavar="FOLDER", help="a checkout of hedera-harness")
    writers.add_argument("--round", type=int, choices=(1, 2), default=1, help="2 has the held-back requests")
    evaluators.add_argument("--chromium", default="chromium", metavar="PATH", help="default: the one on PATH")
    score.add_argument("--save", type=Path, metavar="FILE", help="also write the results as JSON")


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(prog="python -m evals", description="Try the skills with a real model.")
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(act: _Act, does: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(act.__name__.lstrip("_"), help=does, description=does, allow_abbrev=False)
        sub.set_defaults(act=act)
        return sub

    _add_studies(command)
    listing, run = command(_list, "list the cases"), command(_run, "run cases in your Claude Code, at your cost")
    for sub in (listing, run):
        sub.add_argument("cases", nargs="*", metavar="CASE", help="a name or a glob (default: all but 'trigger-*')")
    run.add_argument("--model", required=True, type=_word, help="a full model id, not an alias")
    run.add_argument("--effort", required=True, type=_word, help="passed on unchanged")
    for flag, kind, default in (
        ("max-turns", _count, 30),
        ("max-budget-usd", _positive, 2),
        ("timeout", _positive, 600),
    ):
        run.add_argument(f"--{flag}", type=kind, default=default, help=f"for each user message (default: {default})")
    run.add_argument("--skills", choices=("with", "without", "both"), default="both", help="default: both")
    run.add_argument("--tools", choices=runner.PROFILES, help="in place of each case's own profile")
    run.add_argument("--claude", default="claude", metavar="PATH", help="default: the one on PATH")
    run.add_argument("--out", type=Path, metavar="FOLDER", help="default: a new temporary folder")

    preparing = command(_prepare, "lay out a case's project, and print the user's messages")
    turn = command(_turn, "record the end of a turn in another host, and print the next message")
    grading = command(_grade, "score work done in another host")
    for sub in (preparing, turn, grading):
        sub.add_argument("case", metavar="CASE")
        sub.add_argument("folder", type=Path, metavar="FOLDER")
    preparing.add_argument("--without-skills", action="store_true", help="make the control")
    preparing.add_argument("--skills-in", default=SKILLS_IN, metavar="PATH", help=f"default: {SKILLS_IN}")
    for sub in (turn, grading):
        sub.add_argument("--reply", type=_file, metavar="FILE", help="the model's message; - is standard input")
        sub.add_argument("--commands", type=lambda name: _file(name).splitlines(), metavar="FILE", help="one a line")
    grading.add_argument("--json", action="store_true", help="print the envelope")
    summary = command(_summary, "tabulate the results under some folders")
    summary.add_argument("folders", nargs="+", type=Path, metavar="FOLDER")
    return top


def main(argv: list[str] | None = None) -> int:
    given = parser().parse_args(argv)
    try:
        return int(given.act(given))
    except (Refused, OSError) as error:
        print(f"evals: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        return 130
