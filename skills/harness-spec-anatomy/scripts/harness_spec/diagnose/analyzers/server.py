"""A dev server that did not come up. The harness keeps none of its output, so little is sure without the console."""

from __future__ import annotations

import posixpath
import re

from ...parsing.escaping import code, format_list
from ...parsing.nodes import ABSENT
from ...project.commands.command_effects import resolve
from ...project.workspaces import Project
from ..artifacts.attempts import Attempt
from ..artifacts.records import Evidence, moment
from ..causes import AGENT, APP, UNKNOWN, Cause, cause
from ..run_context import RunContext
from .error_patterns import PORT, host_cause
from .tracing import files_named, files_run_by

_ADDRESS_SECONDS = 30  # the harness's fixed wait for a `Local:` line
_SETUP = r"(?:.*/)?(?:(?:next|vite)\.config|middleware)\.\w+"
_FRONT_PAGE = r"(?:.*/)?(?:app/(?:\([^/]*\)/)?(?:page|layout)|pages/(?:index|_app|_document))\.\w+"
# What the harness's message says of the server. Each is tried in turn.
_ENDED, _DIED, _MUTE, _NO_FRONT_PAGE, _BAD_FRONT_PAGE, _SLOW = _SYMPTOMS = (
    *("(exit code 0)", "exited before", "did not report"),
    *("(HTTP 4", "(HTTP 5", "did not become ready"),
)
_NAME_IT = "name the command that starts the dev server"


class _Server:
    def __init__(self, context: RunContext, attempt: Attempt, error: Evidence | None) -> None:
        self.context, self.printed = context, context.console.server
        self.command = next(iter(context.commands("server")), None)
        self.entry = self.command.entry if self.command else ABSENT
        self.sources = files_run_by(context, self.command)
        self.evidence = (error or context.run.last_event.evidence, *self.printed[-1:])
        self.symptom = (
            next((each for each in _SYMPTOMS if each in error.quote), "") if error else self._inferred(attempt)
        )

    def _inferred(self, attempt: Attempt) -> str:
        """Without the message: a command that the baseline saw end, or a long wait for a mute server."""
        run, line = self.context.run, self.entry["command"].string
        if any(each["command"].value == line and each["exitCode"].value == 0 for each in run.baseline):
            return _ENDED
        waited = moment(run.status["updatedAt"].string) - attempt.event("generator_finished").time
        texts = [self.context.start.content(path) for path in self.sources]
        mute = any(texts) and not re.search(r"(?i)local:|next|vite", "".join(texts))
        return _MUTE if mute and waited >= _ADDRESS_SECONDS else ""

    def _changed_script(self) -> list[str]:
        context = self.context
        manifests = [path for path in context.changes or () if posixpath.basename(path) == "package.json"]
        if not (manifests and self.command):
            return []
        left = context.disk if set(manifests) & set(context.uncommitted) else context.history.files(context.head)
        same = resolve(Project(left), self.command.node.string).programs == context.resolution(self.command).programs
        return [] if same else manifests

    def broken_by_the_agent(self) -> Cause | None:
        """The run changed what the server reads as it starts, or what its output complains of."""
        context = self.context
        read = [*self.sources, *files_named(context, "\n".join(each.quote for each in self.printed))]
        pattern = f"{_SETUP}|{_FRONT_PAGE}" if self.symptom in (_NO_FRONT_PAGE, _BAD_FRONT_PAGE) else _SETUP
        changed = [path for path in context.changes or () if path in read or re.fullmatch(pattern, path)]
        if changed := changed + self._changed_script():
            message = f"the dev server did not come up after the agent changed {format_list(changed)}"
            remedy = "put that back, and say in the PRD that it must stay"
            return cause(AGENT, message, remedy, context.touched(changed[0]), *self.evidence)
        return None

    def _recipes(self, message: str, remedy: str) -> Cause:
        sources = filter(self.context.start.kind, self.sources)
        return self.context.of_entry(self.entry, message, remedy, *self.evidence, unless_changed=sources)

    def by_its_symptom(self) -> Cause | None:
        context, symptom = self.context, self.symptom
        served = any(each.smoke["routes"].items for each in context.run.attempts)
        if symptom == _SLOW:
            message = "the server gave its address, but `/` did not answer within `server.timeoutMs`"
            return self._recipes(message, "raise it, if the address is right")
        if served:
            message = "the dev server came up in an earlier attempt, and not after the agent's later changes"
            return cause(AGENT, message, "undo them", *self.evidence) if symptom not in ("", _MUTE) else None
        if symptom == _MUTE:
            message = f"the server printed no `Local: http://...` line within the harness's {_ADDRESS_SECONDS} s"
            return self._recipes(message, "have `server.command` print it first, as in `echo Local: URL && ...`")
        if symptom == _ENDED:
            return self._recipes("`server.command` ends instead of serving", _NAME_IT)
        if symptom == _NO_FRONT_PAGE:
            message = "the harness waits for `/` to answer, and this app has no page there"
            return self._recipes(message, "serve or redirect `/`, or turn SMOKE off")
        if not symptom or context.changes is None:
            return None
        if absent := [path for path in self.sources if not context.start.kind(path)]:
            return self._recipes(f"`server.command` runs {code(absent[0])}, which does not exist", _NAME_IT)
        resolution = context.resolution(self.command)
        if symptom == _DIED and (resolution.missing or not (resolution.scripts or self.sources)):
            return self._recipes("`server.command` fails, and is none of the app's scripts", _NAME_IT)
        if context.only_added:
            message = "the dev server failed, and the run had changed no file that the app had"
            return cause(APP, message, "start it by hand, and mend that before the next run", *self.evidence)
        return None


def dead_server(context: RunContext, attempt: Attempt, error: Evidence | None) -> Cause:
    """`error` is the harness's message, where it is known."""
    server, what = _Server(context, attempt, error), "the dev server did not come up"
    if findings := context.findings_at([server.entry]):
        return context.from_finding(findings[0], *server.evidence)
    found = host_cause(what, server.printed, (PORT,)) or server.broken_by_the_agent()
    if server.symptom == _DIED:  # one that lives on may grumble about the network, and be well
        found = found or host_cause(what, server.printed)
    if found := found or server.by_its_symptom():
        return found
    if error:
        return cause(UNKNOWN, what, "start it by hand: `harness-spec prove` does so too", *server.evidence)
    message = "the harness crashed during the checks, and no file of the recipe explains it"
    remedy = (
        "pass the terminal's text with `--console FILE`, or see with `harness-spec prove` whether the server starts"
    )
    return cause(UNKNOWN, message, remedy, *server.evidence)
