"""All that is known of one run: its records, its commits, and the recipe as it was when the run started."""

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
from ..project.git import Tree, TreeProbe
from ..recipe.gates import Command
from ..recipe.model import Recipe
from ..releases.known_releases import RELEASES, Release
from ..rule_api.context import CheckContext
from ..rule_api.hits import ERROR, NOTE, SEVERITIES, Trait
from .artifacts.console import Console
from .artifacts.history import History
from .artifacts.records import Evidence, at
from .artifacts.runs import Run
from .causes import RECIPE, Cause, cause

_MOST_LEFTOVERS = 200
_NOT_SOURCE = r".*\.(?:md|lock)|.*lock\.(?:json|yaml)|\.harness/.*|\.gitignore"


def _spans(node: Node, place: Position) -> bool:
    start, end = node.head.place, node.text.place(max(node.start, node.end - 1))
    return place.path == start.path and start[1:] <= place[1:] <= end[1:]


class RunContext:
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
        """The one that made the run, as far as its layout and the project's pin tell."""
        return RELEASES["1.1.1"] if self.run.mode not in ("in-place-run", "") else self.check_context.release

    def _checked(self, check_context: CheckContext) -> list[Finding]:
        """An ignore silences `check`, and changes nothing of what the harness does."""
        result = run_checks(self.location, check_context).result
        ignored = [each.finding for each in result.ignored if each.finding.severity != NOTE]
        return [each for each in result.findings + ignored if not each.traits & Trait.ABOUT_PIN]

    @cached_property
    def findings(self) -> list[Finding]:
        return self._checked(self.check_context)

    @cached_property
    def today(self) -> CheckContext:
        return build_context(self.location) if self.has_base else self.check_context

    @cached_property
    def findings_today(self) -> list[Finding]:
        return self._checked(self.today)

    def findings_at(self, nodes: Iterable[Node], mildest: str = ERROR) -> list[Finding]:
        """What `check` says of these entries of the recipe, apart from that they check too little."""
        entries, wanted = list(filter(None, nodes)), SEVERITIES[: SEVERITIES.index(mildest) + 1]
        grave = (each for each in (self.findings if entries else []) if each.severity in wanted)
        return [
            each
            for each in grave
            if not each.traits & Trait.SKIPS_GRADING
            and any(_spans(node, place) for node in entries for place in (each.place, *each.also))
        ]

    def from_finding(self, finding: Finding, *evidence: Evidence | None) -> Cause:
        same = [each for each in self.findings_today if (each.rule, each.path) == (finding.rule, finding.path)]
        exact = (each for each in same if each.message == finding.message)
        today = min(exact, key=lambda each: abs(each.line - finding.line), default=None)
        place = Evidence(finding.path, finding.line)
        found = cause(RECIPE, f"{finding.message} [{finding.rule}]", finding.remedy, place, *evidence)
        return found._replace(remains=bool(today), finding=today)

    def of_entry(
        self, entry: Node, message: str, remedy: str, *evidence: Evidence | None, unless_changed: Iterable[str] = ()
    ) -> Cause:
        """A fault of one entry of the recipe. It remains while the entry does, unless one of those files is changed."""
        remains = self.kept(entry) and self.unchanged(*unless_changed)
        return cause(RECIPE, message, remedy, at(entry), *evidence, remains=remains)

    def was_tracked(self, path: str) -> bool:
        return self.has_base and self.history.files(self.run.base).tracks(path)

    def kept(self, node: Node) -> bool:
        """Whether today's recipe still has this entry, wherever in its file."""
        files = (each.document for each in self.today.recipe.keyed_files if each.document.path == node.place.path)
        value = node.plain()
        return bool(node) and any(
            each.type == node.type and each.plain() == value for f in files for each in f.root.walk()
        )

    def unchanged(self, *paths: str) -> bool:
        """Whether these files are today as they were when the run started."""
        return all(self.disk.content(p).split() == self.start.content(p).split() and self.disk.kind(p) for p in paths)

    @property
    def increment(self) -> int:
        return self.run.attempts[-1].increment if self.run.attempts else 1

    @property
    def prd_paths(self) -> list[str]:
        return [each.path for each in self.check_context.settings.prds[: self.increment]]

    def commands(self, role: str) -> list[Command]:
        return [command for command in self.recipe.commands if command.role == role]

    def resolution(self, command: Command | None) -> Resolution:
        return next((found for each, found in self.check_context.commands if each == command), Resolution())

    @cached_property
    def app_has_moved(self) -> bool:
        """Whether the app has been changed since the run, which may have mended it."""
        since = self.history.changes(self.head if self.on_branch else self.run.base, "HEAD") or {}
        return any(not path.startswith(".harness/") for path in (*since, *self.tree.changed))

    @cached_property
    def tree(self) -> Tree:
        found = TreeProbe(self.location.project).tree()
        return found._replace(changed=tuple(path.removeprefix(self.history.prefix) for path in found.changed))

    @property
    def on_branch(self) -> bool:
        return bool(self.history.branch) and self.history.branch == self.run.session["branch"].string

    def is_as_left(self, path: str) -> bool:
        """Return whether a file is today as the run's last checkpoint has it."""
        left = self.history.files(self.head)
        return self.disk.content(path).splitlines() == left.content(path).splitlines()

    @cached_property
    def uncommitted(self) -> dict[str, Evidence]:
        """What the last attempt left without a checkpoint. The harness's own list keeps the user's later edits out."""
        run = self.run
        if not run.last or run.last.after:
            return {}
        if run.left_dirty is not None:
            return {path.removeprefix(self.history.prefix): line for path, line in run.left_dirty.items()}
        changed = self.tree.changed[:_MOST_LEFTOVERS] if self.on_branch else ()
        return {path: Evidence(path) for path in changed if run.cleaned_up or run.last.wrote(path)}

    @property
    def head(self) -> str:
        """The run's last checkpoint."""
        return next((each.after for each in reversed(self.run.attempts) if each.after), self.run.base)

    @cached_property
    def changes(self) -> dict[str, str] | None:
        """What the run changed, each path with git's letter. None where its commits are gone."""
        committed = self.history.changes(self.run.base, self.head)
        if committed is None:
            return None
        return {**{path: "M" if self.start.kind(path) else "A" for path in self.uncommitted}, **committed}

    @property
    def only_added(self) -> bool:
        """Whether the run is known to have left every source file of the app as it was."""
        return self.changes is not None and not self.altered

    @property
    def altered(self) -> list[str]:
        return [
            path for path, how in (self.changes or {}).items() if how != "A" and not re.fullmatch(_NOT_SOURCE, path)
        ]

    def touched(self, path: str) -> Evidence | None:
        """Where the run is seen to have changed a path."""
        seen = next(filter(None, (attempt.wrote(path) for attempt in self.run.attempts)), None)
        return seen or self.uncommitted.get(path) or (Evidence(path) if path in (self.changes or {}) else None)

    @cached_property
    def idle(self) -> bool:
        """Whether the agent is known to have changed nothing in the last increment."""
        attempts = [each for each in self.run.attempts if each.increment == self.increment]
        known = all(each.after or self.run.left_dirty is not None for each in attempts)
        committed = any(each.after != each.before for each in attempts if each.after)
        return bool(attempts and self.run.base) and known and not committed and not self.uncommitted
