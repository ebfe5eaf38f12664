"""Everything that is known about one run: its records, its commits, and the recipe that it started with."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from ..checker.build_context import RecipeLocation, build_context
from ..checker.check import run_checks
from ..checker.result import Finding
from ..parsing.files import Files
from ..parsing.nodes import Node, Position
from ..project.commands.command_effects import Resolution
from ..project.git import TreeProbe, TreeState
from ..recipe.gates import Command
from ..recipe.model import Recipe
from ..releases.known_releases import RELEASES, Release
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, SEVERITIES, Trait
from .artifacts.console import Console
from .artifacts.history import History
from .artifacts.record_files import Evidence, evidence_at
from .artifacts.runs import Run
from .causes import RECIPE, Cause, cause

MAX_UNCOMMITTED_FILES = 200
_NOT_SOURCE = r".*\.(?:md|lock)|.*lock\.(?:json|yaml)|\.harness/.*|\.gitignore"  # docs, lockfiles and the recipe


def _contains(node: Node, place: Position) -> bool:
    """Return whether a position lies inside a node or its key."""
    start, end = node.key_or_self.place, node.text.place(max(node.start, node.end - 1))
    return place.path == start.path and start[1:] <= place[1:] <= end[1:]


class RunContext:
    """One run, with the project as it was at the start and as it is today."""

    def __init__(self, location: RecipeLocation, run: Run, console: Console, earlier: Iterable[Run] = ()) -> None:
        self.earlier = earlier  # the runs before this one, newest first
        self.location = location
        self.run, self.console = run, console
        self.history = History(location.project)
        self.disk = run.records.files
        self.has_base = self.history.has(run.base)  # without it, today's recipe stands in, and proves less
        self.start: Files = self.history.files(run.base) if self.has_base else self.disk

    @cached_property
    def check_context(self) -> CheckContext:
        return build_context(self.location, files=self.start)

    @property
    def recipe(self) -> Recipe:
        return self.check_context.recipe

    @property
    def release(self) -> Release:
        """Return the release that made the run, as far as the run's layout and the project's pin show it."""
        return RELEASES["1.1.1"] if self.run.mode not in ("in-place-run", "") else self.check_context.release

    def _run_checks(self, check_context: CheckContext) -> list[Finding]:
        """Return the findings of `check`, also ignored ones: an ignore does not change what the harness does."""
        result = run_checks(self.location, check_context).result
        ignored = [ignore.finding for ignore in result.ignored if ignore.finding.severity != NOTE]
        return [finding for finding in result.findings + ignored if not finding.traits & Trait.ABOUT_PIN]

    @cached_property
    def findings(self) -> list[Finding]:
        return self._run_checks(self.check_context)

    @cached_property
    def today(self) -> CheckContext:
        return build_context(self.location) if self.has_base else self.check_context

    @cached_property
    def findings_today(self) -> list[Finding]:
        return self._run_checks(self.today)

    def findings_at(self, nodes: Iterable[Node], mildest: str = ERROR) -> list[Finding]:
        """Return the findings of `check` inside these recipe entries, except those about checking too little."""
        entries = [node for node in nodes if node]
        if not entries:
            return []
        severities = SEVERITIES[: SEVERITIES.index(mildest) + 1]
        return [
            finding
            for finding in self.findings
            if finding.severity in severities
            and not finding.traits & Trait.SKIPS_GRADING
            and any(_contains(node, place) for node in entries for place in (finding.place, *finding.also))
        ]

    def from_finding(self, finding: Finding, *evidence: Evidence | None) -> Cause:
        """Return a finding of `check` as a cause. It remains if `check` still reports it today."""
        wanted = finding.rule, finding.path, finding.message
        same = (other for other in self.findings_today if (other.rule, other.path, other.message) == wanted)
        today = min(same, key=lambda other: abs(other.line - finding.line), default=None)
        place = Evidence(finding.path, finding.line)
        found = cause(RECIPE, f"{finding.message} [{finding.rule}]", finding.remedy, place, *evidence)
        return found._replace(remains=bool(today), finding=today)

    def blame_entry(
        self, entry: Node, message: str, remedy: str, *evidence: Evidence | None, unless_changed: Iterable[str] = ()
    ) -> Cause:
        """Return a cause that blames one recipe entry.

        It remains while today's recipe has the entry, and no file of `unless_changed` has changed.
        """
        remains = self.still_has(entry) and self.unchanged(*unless_changed)
        return cause(RECIPE, message, remedy, evidence_at(entry), *evidence, remains=remains)

    def was_tracked(self, path: str) -> bool:
        return self.has_base and self.history.files(self.run.base).tracks(path)

    def still_has(self, node: Node) -> bool:
        """Return whether today's recipe still has this entry, anywhere in the same file."""
        if not node:
            return False
        documents = (file.document for file in self.today.recipe.validated_files)
        nodes = (found for document in documents if document.path == node.place.path for found in document.root.walk())
        value = node.plain()
        return any(found.type == node.type and found.plain() == value for found in nodes)

    def unchanged(self, *paths: str) -> bool:
        """Return whether these files are today as they were when the run started."""
        return all(self.disk.content(p).split() == self.start.content(p).split() and self.disk.kind(p) for p in paths)

    @property
    def increment(self) -> int:
        """Return the number of the increment that the run ended in."""
        return self.run.attempts[-1].increment if self.run.attempts else 1

    @property
    def prd_paths(self) -> list[str]:
        return [prd.path for prd in self.check_context.settings.prds[: self.increment]]

    def commands(self, role: str) -> list[Command]:
        return [command for command in self.recipe.commands if command.role == role]

    def resolution(self, command: Command | None) -> Resolution:
        """Return the programs and scripts that a command of the starting recipe runs."""
        return next((found for other, found in self.check_context.commands if other == command), Resolution())

    @cached_property
    def app_changed_since(self) -> bool:
        """Return whether the app has changed since the run. The change may have fixed the fault."""
        since = self.history.changes(self.head if self.on_branch else self.run.base, "HEAD") or {}
        return any(not path.startswith(".harness/") for path in (*since, *self.tree.changed))

    @cached_property
    def tree(self) -> TreeState:
        found = TreeProbe(self.location.project).tree()
        return found._replace(changed=tuple(path.removeprefix(self.history.prefix) for path in found.changed))

    @property
    def on_branch(self) -> bool:
        """Return whether the run's branch is checked out."""
        return bool(self.history.branch) and self.history.branch == self.run.session["branch"].string

    def is_as_left(self, path: str) -> bool:
        """Return whether a file is today as the run's last checkpoint has it."""
        left = self.history.files(self.head)
        return self.disk.content(path).splitlines() == left.content(path).splitlines()

    @cached_property
    def uncommitted(self) -> dict[str, Evidence]:
        """Return the files that the last attempt left without a checkpoint.

        The harness's own list is preferred, because it does not hold the user's later edits.
        """
        run = self.run
        if not run.last or run.last.after:
            return {}
        if run.left_dirty is not None:
            return {path.removeprefix(self.history.prefix): line for path, line in run.left_dirty.items()}
        changed = self.tree.changed[:MAX_UNCOMMITTED_FILES] if self.on_branch else ()
        return {path: Evidence(path) for path in changed if run.cleaned_up or run.last.wrote(path)}

    @property
    def head(self) -> str:
        """Return the run's last checkpoint."""
        return next((attempt.after for attempt in reversed(self.run.attempts) if attempt.after), self.run.base)

    @cached_property
    def changes(self) -> dict[str, str] | None:
        """Return each path that the run changed, with git's letter, or None if its commits are gone."""
        committed = self.history.changes(self.run.base, self.head)
        if committed is None:
            return None
        return {**{path: "M" if self.start.kind(path) else "A" for path in self.uncommitted}, **committed}

    @property
    def only_added(self) -> bool:
        """Return whether the run is known to have left every existing source file as it was."""
        return self.changes is not None and not self.altered

    @property
    def altered(self) -> list[str]:
        """Return the source files that existed before the run, and that it changed or deleted."""
        return [
            path for path, how in (self.changes or {}).items() if how != "A" and not re.fullmatch(_NOT_SOURCE, path)
        ]

    def touched(self, path: str) -> Evidence | None:
        """Return the evidence that the run changed a path, if there is any."""
        seen = next(filter(None, (attempt.wrote(path) for attempt in self.run.attempts)), None)
        return seen or self.uncommitted.get(path) or (Evidence(path) if path in (self.changes or {}) else None)

    @cached_property
    def agent_changed_nothing(self) -> bool:
        """Return whether the agent is known to have changed nothing in the last increment."""
        attempts = [attempt for attempt in self.run.attempts if attempt.increment == self.increment]
        known = all(attempt.after or self.run.left_dirty is not None for attempt in attempts)
        committed = any(attempt.after != attempt.before for attempt in attempts if attempt.after)
        return bool(attempts and self.run.base) and known and not committed and not self.uncommitted
