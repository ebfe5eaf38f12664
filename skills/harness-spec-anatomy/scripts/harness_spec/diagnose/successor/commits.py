"""The commits of a 3.x run. Its records name none, so they are found on the run's branch by their subjects."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from functools import cached_property

from ...parsing.nodes import Node
from ...project.git import run_git
from ...recipe.prd import Prd
from ...releases.known_releases import SUCCESSOR_FILE
from ..analyzers.command_files import files_in_commit
from ..analyzers.error_patterns import TOOLING, host_cause
from ..artifacts.history import History
from ..artifacts.record_files import Evidence, evidence_at
from ..passes.graded_work import Repair, Work
from ..source_text import is_test
from .run import STAGES, SuccessorRun, stage_index

MAX_COMMITS = 500


def _command(node: Node) -> str:
    if node["cwd"].string:
        return f"cd {shlex.quote(node['cwd'].string)} && {node['run'].string}"
    return node.string or node["run"].string


class SuccessorCommits:
    def __init__(self, run: SuccessorRun) -> None:
        self.run = run
        self.history = History(run.records.files.root)
        self.branch = run.result["branch"].string or f"harness/{run.name}"
        self.tip = self.history.tip(self.branch)

    def _log(self, *words: str) -> list[list[str]]:
        """Return the hash, first parent and subject of each commit, newest first."""
        options = ("--first-parent", f"--max-count={MAX_COMMITS}", "--format=%H%x00%P%x00%s")
        lines = run_git(self.history.root, "rev-list", *options, *words, "--").out.split("\n")
        rows = (line.split("\0", 2) for line in lines if line.count("\0") >= 2)
        return [[commit, parents.partition(" ")[0], subject] for commit, parents, subject in rows]

    @cached_property
    def checkpoints(self) -> dict[int, tuple[str, str]]:
        """Each attempt's commit and its parent. The numbers fall until this run's first commit."""
        found: dict[int, tuple[str, str]] = {}
        for commit, parent, subject in self._log(self.tip) if self.tip else []:
            if match := re.match(r"harness: attempt (\d{1,4}) ", subject):
                if found and int(match[1]) >= min(found):
                    break
                found[int(match[1])] = commit, parent
        return found

    @cached_property
    def base(self) -> str:
        """The newest commit before the first attempt that another branch has. The agent may commit too."""
        if not self.checkpoints:
            return ""
        parent = self.checkpoints[min(self.checkpoints)][1]
        own = self._log(parent, "--not", f"--exclude={self.branch}", "--branches") if parent else []
        return own[-1][1] if own else parent

    def commit_of(self, attempt: int) -> str:
        """Return the commit that an attempt was graded on. An attempt that changed nothing has none of its own."""
        numbers = [number for number in self.checkpoints if number <= attempt]
        return self.checkpoints[max(numbers)][0] if numbers else self.base

    def output(self, attempt: int, failure: Node) -> str:
        stage = failure["stage"].string if failure["stage"].value in STAGES else "serve"
        tail = self.run.records.tail(f"{self.run.folder}/attempt-{attempt}/{stage}.txt", 1 << 16)
        return tail.decode("utf-8", "replace") or failure["error"].string

    def _repair(self, failed: int, closing: int, failure: Node) -> Repair | None:
        before, after = self.commit_of(failed), self.commit_of(closing)
        if failure["kind"].value != "stage":
            said = failure["what"].string
            return Repair(
                failure["where"].string, "evaluator", closing, before, after, evidence_at(failure, said), [], said
            )
        output, files = self.output(failed, failure), self.history.files(before)
        if host_cause("", [Evidence("", 1, output)], TOOLING):
            return None
        named = files_in_commit(files, output)
        expected = "\n".join(files.content(path) for path in named if is_test(path))
        return Repair(failure["stage"].string, "command", closing, before, after, evidence_at(failure), named, expected)

    def _repairs(self) -> Iterator[Repair | None]:
        still_open: dict[str, tuple[int, Node]] = {}
        for number, outcome in self.run.outcomes.items():
            failures = {(node["stage"] or node["where"]).string: node for node in outcome["failures"].items}
            reached = min(map(stage_index, failures.values()), default=len(STAGES))
            for name, (failed, failure) in list(still_open.items()):
                if outcome and name not in failures and stage_index(failure) <= reached:
                    del still_open[name]
                    yield self._repair(failed, number, failure)
            still_open.update({name: (number, failure) for name, failure in failures.items()})

    @cached_property
    def work(self) -> Work | None:
        """None if the commits are not here."""
        if not self.history.has(self.base):
            return None
        start = self.history.files(self.base)
        config = start.yaml(SUCCESSOR_FILE).root
        specs = [path for path in start.paths if path.startswith("specs/")]
        named = [path for path in specs if self.run.spec.endswith(path)]
        saved = f"{self.run.folder}/spec.md"
        prd = self.run.records.files.markdown(saved) if not named else start.markdown(named[0])
        return Work(
            history=self.history,
            base=self.base,
            head=self.commit_of(max(self.checkpoints)),
            gate_commands=[_command(config[stage]) for stage in STAGES if _command(config[stage])],
            other_commands=[_command(config["serve"])],
            recipe_files=[SUCCESSOR_FILE, *named],
            validators=[],
            prds=[Prd(prd)],
            repairs=list(filter(None, self._repairs())),
            was_evaluated=True,
        )
