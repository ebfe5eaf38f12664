"""Drives Claude Code in print mode through one case."""

from __future__ import annotations

import os
import shutil
import tempfile
import uuid
from pathlib import Path
from typing import Any, NamedTuple

from . import SKILLS, Refused, process, stream
from .cases import Case
from .graders import grade
from .prepare import SKILLS_IN, prepare
from .results import envelope
from .trial import Trial

_READING = ["Read", "Glob", "Grep", "Bash"]
PROFILES = {"none": [], "read-only": _READING, "write": [*_READING, "Write", "Edit"]}


class Options(NamedTuple):
    """The same for every message of a conversation."""

    claude: str
    model: str
    effort: str
    max_turns: int
    max_budget_usd: float
    timeout: float


def find_cli(name: str) -> str:
    if os.name != "posix" or not shutil.which("ps"):
        raise Refused("`run` needs a POSIX system with `ps`, to end a process tree; use `prepare` and `grade` instead")
    if path := shutil.which(name):
        return os.path.abspath(path)
    raise Refused(f"Claude Code was not found as `{name}`; install it and log in, or give its path with --claude")


def _approved(trial: Trial) -> list[str]:
    """What a user would say yes to. Anything else that needs approval is denied."""
    if trial.case.tools == "none":
        return ["Skill"]
    homes = (trial.folder / SKILLS_IN, Path(SKILLS_IN))
    launchers = [home / skill / "scripts" / "run.py" for home in homes for skill in SKILLS]
    commands = [f"python3 {quote}{launcher}{quote}" for launcher in launchers for quote in ('"', "")]
    commands += [f"{start}hedera-harness doctor" for start in ("npx ", "yarn ", "node_modules/.bin/")]
    editing = ["Edit(./**)"] if trial.case.tools == "write" else []
    return ["Skill", *editing, *(f"Bash({command} *)" for command in commands)]


def command(trial: Trial, options: Options) -> list[str]:
    return [
        *(options.claude, "--print", "--output-format", "stream-json", "--verbose"),
        *("--model", options.model, "--effort", options.effort),
        *("--max-turns", str(options.max_turns), "--max-budget-usd", str(options.max_budget_usd)),
        *("--permission-mode", "default", "--setting-sources", "project", "--strict-mcp-config"),
        *("--tools", ",".join(["Skill", *PROFILES[trial.case.tools]]), "--allowedTools", *_approved(trial)),
    ]


def _wrong_setup(init: dict[str, Any], skills: bool, session: str) -> str:
    offered = {str(name).rpartition(":")[2] for name in init.get("skills", [])} & {*SKILLS}
    if offered != ({*SKILLS} if skills else set()):
        return "the CLI did not find the skills" if skills else "the control was offered the skills"
    if init.get("session_id") != session:
        return "the CLI did not continue the conversation"
    return "an MCP server was loaded" if init.get("mcp_servers") else ""


def _converse(trial: Trial, options: Options, skills: bool) -> tuple[list[stream.Stream], str]:
    """The stream of each message that was sent, and what cut the conversation short."""
    session = str(uuid.uuid4())
    streams: list[stream.Stream] = []
    for message in trial.case.messages:
        words = [*command(trial, options), "--resume" if streams else "--session-id", session]
        done = process.run(words, message, trial.folder, options.timeout)
        streams.append(heard := stream.parse(done.out))
        (trial.evidence / f"stream-{len(streams)}.jsonl").write_text(done.out, encoding="utf-8")
        if done.code is None:
            return streams, f"timed out after {options.timeout:g} s"
        if done.code and not (heard.result and heard.problem):
            return streams, f"the CLI exited {done.code}: {done.err.strip()[-300:]}"
        if problem := heard.problem or _wrong_setup(heard.init, skills, session):
            return streams, problem
        trial.record(heard.result["result"], heard.commands, heard.skills)
        if stream.receipt(options.model, heard.models).status == "fail":
            break
    return streams, ""


def run_case(case: Case, options: Options, skills: bool, keep: Path) -> dict[str, Any]:
    """The case's envelope. Its streams and the recipe as it was left are copied to `keep`."""
    with tempfile.TemporaryDirectory() as scratch:
        trial = prepare(case, Path(scratch, "app"), skills)
        streams, error = _converse(trial, options, skills)
        models = [model for reply in streams for model in reply.models]
        receipt = stream.receipt(options.model, models)
        results = [reply.result for reply in streams]
        result = envelope(trial, {"model": receipt, **grade(trial)}, error)
        result.update(
            model={"requested": options.model, "answered": sorted({*models} - {""}), "status": receipt.status},
            options={**options._asdict(), "tools": case.tools},
            turns=sum(result.get("num_turns", 0) for result in results),
            cost_usd=results[-1].get("total_cost_usd"),  # a resumed conversation reports its running total
            denied=[denial for result in results for denial in result.get("permission_denials", [])],
        )
        shutil.copytree(trial.evidence, keep)
        if (trial.folder / ".harness").is_dir():
            shutil.copytree(trial.folder / ".harness", keep / "harness", symlinks=True)
        return result
