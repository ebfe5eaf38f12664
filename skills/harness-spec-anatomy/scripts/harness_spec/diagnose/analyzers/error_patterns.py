"""Error codes and fixed messages by which programs say that the machine is at fault."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import NamedTuple

from ...parsing.escaping import redact
from ..artifacts.record_files import Evidence
from ..causes import HOST, MAX_QUOTE, Cause, cause


class ErrorPattern(NamedTuple):
    """A pattern in a program's output, with what it means and what to do."""

    pattern: str
    trouble: str
    remedy: str


NETWORK = ErrorPattern(
    r"\b(?:ENOTFOUND|EAI_AGAIN|ENETUNREACH|EHOSTUNREACH|UND_ERR_CONNECT_TIMEOUT|SELF_SIGNED_CERT_IN_CHAIN)\b"
    r"|\bconnect E(?:TIMEDOUT|CONNREFUSED) (?!127\.|::1|localhost|0\.0\.0\.0)|Could not resolve host|npm \S+ network "
    r"|net::ERR_(?:NAME_|INTERNET_|ADDRESS_UNREACHABLE|NETWORK_|PROXY_|TUNNEL_|CERT_AUTHORITY|CONNECTION_TIMED_OUT)",
    "an outside server could not be reached",
    "run the harness on a network that reaches it",
)
REGISTRY = ErrorPattern(
    r"npm (?:error|ERR!) code (?:E5\d\d|E429|ECONNRE\w+|ETIMEDOUT|EAI_AGAIN|ENOTFOUND|FETCH_ERROR|ERR_SOCKET_TIMEOUT)"
    r"|ERR_PNPM_(?:FETCH_(?:5\d\d|429)|META_FETCH_FAIL)|YN0035:.*Response Code: (?:5\d\d|429)|YN0001:.*RequestError"
    r"|There appears to be trouble with your network connection|Request failed \S*\"5\d\d ",
    "the package registry did not answer",
    "run again when the registry answers",
)
MISSING_TOOL = ErrorPattern(
    r"(?m)sh: (?:(?:line )?\d+: )?\S+: (?:command )?not found|command not found: \S|\bspawn\w* \S+ (?:ENOENT|EACCES)"
    r"|^(?:g?make(?:\[\d+\])?|(?:/usr/bin/)?env): \S+: (?:No such file or directory|Command not found)"
    r"|is not recognized as an internal or external command",
    "a program is not installed",
    "install it, or leave out the command that needs it",
)
BROWSER = ErrorPattern(
    r"browserType\.launch|playwright install|Cannot find \w+ ['\"]playwright|requires .{0,40}\bplaywright\b",
    "Playwright or its browser could not be started",
    "install Playwright beside the harness, and run `npx playwright install --with-deps chromium`",
)
PORT = ErrorPattern(
    r"\bEADDRINUSE\b|Port \d+ is already in use", "its port was taken", "stop the process that holds the port"
)
WATCHES = ErrorPattern(
    r"\bENOSPC\b.*watchers", "the system ran out of file watches", "raise `fs.inotify.max_user_watches`"
)
MACHINE = (
    WATCHES,
    ErrorPattern(r"\bENOSPC\b|No space left on device", "the disk was full", "free some space"),
    ErrorPattern(r"(?m)\bENOMEM\b|heap out of memory|^Killed\r?$", "memory ran out", "give the run more memory"),
    ErrorPattern(r"\bEMFILE\b", "too many files were open", "raise `ulimit -n`"),
)
TOOLING = (*MACHINE, REGISTRY, NETWORK, BROWSER, MISSING_TOOL)
NO_FUNDS = r"(?i)insufficient[_ ](?:payer[_ ]balance|funds)"
LIMIT = ErrorPattern(
    r"(?i)rate.?limit|(?:usage|spend(?:ing)?|session|weekly|hour) limit|hit your limit|credit balance|quota|\b429\b",
    "its account had reached a limit",
    "wait for the limit to reset, or raise it",
)
OVERFLOW = r"(?i)prompt is too long|context[ _](?:window|length|limit)|maximum context|input is too long"
# How test runners name a failed test: TAP, node, Jest, Vitest, Foundry, pytest, and Mocha or Playwright.
_FAILED_TEST = r"""(?mx) ^ [ \t]* (?:
    not\ ok\ \d+
  | [\u2716\u2715\u00d7]\ (?!\d+\ problem|failing\ tests)
  | \u25cf\ (?!Console)
  | FAIL\ .*\ >\ | \[FAIL | FAILED\ | \d+\)\ \S
) .*"""
# These are tried only on the error output of an agent's own program.
AGENT_PROGRAM = (
    ErrorPattern(
        r"(?i)\s/login\b|(?:please|run|to) \S* ?(?:log|sign) ?in\b|not logged in|logged out|invalid api[ _-]?key"
        r"|api[ _-]?key.{0,20}(?:missing|not set|required)|authenticat|unauthori[sz]ed|oauth token|\b401\b",
        "it was not logged in",
        "log the agent's program in, and try it once by hand",
    ),
    LIMIT,
    ErrorPattern(
        r"(?i)overloaded|API Error: (?:5\d\d|Connection)|unable to connect",
        "its service did not answer",
        "try again later",
    ),
    *TOOLING,
)


def line_around(text: str, offset: int) -> str:
    """Return the line of a text at this offset. A long line starts shortly before the offset."""
    start = max(text.rfind("\n", 0, offset) + 1, 0)
    if offset - start > MAX_QUOTE - 20:  # at a space, since half of a secret would not be known for one
        start = text.rfind(" ", start, offset - 60) + 1 or start
    return text[start:].partition("\n")[0].strip()


def error_line(output: str) -> str:
    """Return the line of an output that names the failed test, or that most likely says what went wrong."""
    output = redact(output)
    if test := re.search(_FAILED_TEST, output):
        return test[0].strip()
    found = re.search(r"(?im)^.{0,160}?(?:error|fail|cannot|missing)\b.*\w", output) or re.search(
        r"\S.*\s*\Z", output[-2000:]
    )
    return found[0].strip() if found else ""


def host_cause(what: str, outputs: Iterable[Evidence], patterns: Iterable[ErrorPattern] = TOOLING) -> Cause | None:
    """Return the host's fault, if an output shows one. `what` says what failed. `outputs` quote whole outputs."""
    outputs = list(outputs)
    for known in patterns:
        for output in outputs:
            if found := re.search(known.pattern, output.quote):
                evidence = output._replace(quote=line_around(output.quote, found.end() - 1))
                return cause(HOST, f"{what}: {known.trouble}", known.remedy, evidence)
    return None
