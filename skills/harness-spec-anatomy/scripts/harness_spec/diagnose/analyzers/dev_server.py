"""Explain a dev server that did not come up. The harness keeps none of its output, so the console helps."""

from __future__ import annotations

import posixpath
import re
from enum import Enum

from ...parsing.escaping import format_code, format_list
from ...parsing.nodes import ABSENT
from ...project.commands.command_effects import resolve
from ...project.workspaces import Project
from ..artifacts.attempts import Attempt
from ..artifacts.record_files import Evidence, parse_time
from ..causes import AGENT, APP, UNKNOWN, Cause, cause
from ..run_context import RunContext
from .command_files import files_named, files_run_by
from .error_patterns import PORT, host_cause

_ADDRESS_SECONDS = 30  # the harness's fixed wait for a `Local:` line
_SETUP = r"(?:.*/)?(?:(?:next|vite)\.config|middleware)\.\w+"
_FRONT_PAGE = r"(?:.*/)?(?:app/(?:\([^/]*\)/)?(?:page|layout)|pages/(?:index|_app|_document))\.\w+"
_NAME_IT = "name the command that starts the dev server"
_START_IT = "start it by hand: `harness-spec prove` does so too"
_PASS_THE_CONSOLE = (
    "pass the terminal's text with `--console FILE`, or see with `harness-spec prove` whether the server starts"
)


class _Symptom(Enum):
    """How the server failed, with the words of the harness's message that show it. They are tried in this order."""

    ENDED = "(exit code 0)"
    DIED = "exited before"
    NO_ADDRESS = "did not report"
    NO_FRONT_PAGE = "(HTTP 4"
    BAD_FRONT_PAGE = "(HTTP 5"
    SLOW = "did not become ready"


_FRONT_PAGE_SYMPTOMS = (_Symptom.NO_FRONT_PAGE, _Symptom.BAD_FRONT_PAGE)


class _Server:
    def __init__(self, context: RunContext, attempt: Attempt, error: Evidence | None) -> None:
        self.context, self.printed = context, context.console.server
        self.command = next(iter(context.commands("server")), None)
        self.entry = self.command.entry if self.command else ABSENT
        self.sources = files_run_by(context, self.command)
        self.evidence = (error or context.run.last_event.evidence, *self.printed[-1:])
        self.has_message = error is not None
        if error:
            self.symptom = next((symptom for symptom in _Symptom if symptom.value in error.quote), None)
        else:
            self.symptom = self._infer_symptom(attempt)

    def _infer_symptom(self, attempt: Attempt) -> _Symptom | None:
        """Work out the symptom without the message: the baseline saw the command end, or the wait was long."""
        run, line = self.context.run, self.entry["command"].string
        if any(result["command"].value == line and result["exitCode"].value == 0 for result in run.baseline):
            return _Symptom.ENDED
        waited = parse_time(run.status["updatedAt"].string) - attempt.event("generator_finished").time
        texts = [self.context.start.content(path) for path in self.sources]
        mute = any(texts) and not re.search(r"(?i)local:|next|vite", "".join(texts))
        return _Symptom.NO_ADDRESS if mute and waited >= _ADDRESS_SECONDS else None

    def _changed_script(self) -> tuple[list[str], bool]:
        """Return the manifests in which the run changed the server's script, and whether that script is now gone."""
        context = self.context
        manifests = [path for path in context.changes or () if posixpath.basename(path) == "package.json"]
        if not (manifests and self.command):
            return [], False
        left = context.disk if set(manifests) & set(context.uncommitted) else context.history.files(context.head)
        before, after = context.resolution(self.command), resolve(Project(left), self.command.node.string)
        if before.programs == after.programs:
            return [], False
        return manifests, bool(after.missing) and not before.missing

    def _changed_start_files(self) -> list[str]:
        """Return the files that the run changed and that the server reads at its start."""
        pattern = f"{_SETUP}|{_FRONT_PAGE}" if self.symptom in _FRONT_PAGE_SYMPTOMS else _SETUP
        return [path for path in self.context.changes or () if path in self.sources or re.fullmatch(pattern, path)]

    def broken_by_the_agent(self) -> Cause | None:
        """Return the cause if evidence ties the failure to a change. A change alone is no evidence."""
        context = self.context
        named = files_named(context, "\n".join(line.quote for line in self.printed))
        changed = [path for path in context.changes or () if path in named]
        if self.has_message and self.symptom in (_Symptom.ENDED, *_FRONT_PAGE_SYMPTOMS):  # its code ran, and did this
            changed += [path for path in self._changed_start_files() if path not in changed]
        manifests, is_gone = self._changed_script()
        if is_gone or self.has_message:
            changed += [path for path in manifests if path not in changed]
        if not changed:
            return None
        message = f"the dev server did not come up after the agent changed {format_list(changed)}"
        remedy = "put that back, and say in the PRD that it must stay"
        return cause(AGENT, message, remedy, context.touched(changed[0]), *self.evidence)

    def perhaps_broken_by_the_agent(self) -> Cause | None:
        """Return an open question if the run changed what starts the server, so that its symptom settles nothing."""
        changed = self._changed_start_files() + self._changed_script()[0]
        if not changed:
            return None
        what = "the dev server did not come up" if self.has_message else "the harness crashed during the checks"
        message = f"{what}. The agent changed {format_list(changed)}, but nothing shows that this stopped the server"
        remedy = _START_IT if self.has_message else _PASS_THE_CONSOLE
        return cause(UNKNOWN, message, remedy, self.context.touched(changed[0]), *self.evidence)

    def _blame_recipe(self, message: str, remedy: str) -> Cause:
        sources = filter(self.context.start.kind, self.sources)
        return self.context.blame_entry(self.entry, message, remedy, *self.evidence, unless_changed=sources)

    def by_its_symptom(self) -> Cause | None:
        context, symptom = self.context, self.symptom
        served = any(attempt.smoke["routes"].items for attempt in context.run.attempts)
        if symptom == _Symptom.SLOW:
            message = "the server gave its address, but `/` did not answer within `server.timeoutMs`"
            return self._blame_recipe(message, "raise it, if the address is right")
        if served:
            message = "the dev server came up in an earlier attempt, and not after the agent's later changes"
            return (
                cause(AGENT, message, "undo the agent's later changes", *self.evidence)
                if symptom not in (None, _Symptom.NO_ADDRESS)
                else None
            )
        if symptom == _Symptom.NO_ADDRESS:
            message = f"the server printed no `Local: http://...` line within the harness's {_ADDRESS_SECONDS} s"
            return self._blame_recipe(message, "have `server.command` print it first, as in `echo Local: URL && ...`")
        if symptom == _Symptom.ENDED:
            return self._blame_recipe("`server.command` ends instead of serving", _NAME_IT)
        if symptom == _Symptom.NO_FRONT_PAGE:
            message = "the harness waits for `/` to answer, and this app has no page there"
            return self._blame_recipe(message, "serve or redirect `/`, or turn SMOKE off")
        if not symptom or context.changes is None:
            return None
        if absent := [path for path in self.sources if not context.start.kind(path)]:
            return self._blame_recipe(f"`server.command` runs {format_code(absent[0])}, which does not exist", _NAME_IT)
        resolution = context.resolution(self.command)
        if symptom == _Symptom.DIED and (resolution.missing or not (resolution.scripts or self.sources)):
            return self._blame_recipe("`server.command` fails, and is none of the app's scripts", _NAME_IT)
        if context.only_added:
            message = "the dev server failed, and the run had changed no file that the app had"
            return cause(APP, message, "start it by hand, and fix that before the next run", *self.evidence)
        return None


def explain_dead_server(context: RunContext, attempt: Attempt, error: Evidence | None) -> Cause:
    """Return why the dev server did not come up. `error` is the harness's message, if it is known."""
    server, what = _Server(context, attempt, error), "the dev server did not come up"
    if findings := context.findings_at([server.entry]):
        return context.from_finding(findings[0], *server.evidence)
    found = host_cause(what, server.printed, (PORT,)) or server.broken_by_the_agent()
    if server.symptom == _Symptom.DIED:  # one that lives on may print network errors and still work
        found = found or host_cause(what, server.printed)
    if found := found or server.perhaps_broken_by_the_agent() or server.by_its_symptom():
        return found
    if error:
        return cause(UNKNOWN, what, _START_IT, *server.evidence)
    message = "the harness crashed during the checks, and no file of the recipe explains it"
    return cause(UNKNOWN, message, _PASS_THE_CONSOLE, *server.evidence)
