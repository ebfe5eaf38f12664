"""Asking the real `hedera-harness doctor`, which has the last word on whether a recipe loads."""

from __future__ import annotations

import os
import re
from functools import cached_property
from typing import NamedTuple

from .process import Child, Outcome, which

SECONDS = 10
UNUSABLE = {
    "missing": "hedera-harness was not found",
    "too-old": "the hedera-harness that was found is too old",
    "other-version": "the hedera-harness that was found reads another schema",
    "hung": f"hedera-harness gave no answer in {SECONDS} s",
    "unreadable": "the answer of hedera-harness could not be read",
}


class Verdict(NamedTuple):
    state: str  # "ok", "warned", "failed", "skipped" or a key of UNUSABLE
    messages: tuple[str, ...] = ()

    @property
    def accepts(self) -> bool:
        return self.state in ("ok", "warned")

    @property
    def refuses_schema_3(self) -> bool:
        return any("schemaVersion 3, but this harness understands up to" in message for message in self.messages)


def read_verdict(outcome: Outcome, spec: str) -> Verdict:
    if outcome.code is None:
        return Verdict("hung")
    if "Expected command" in outcome.err and '"doctor"' not in outcome.err:
        return Verdict("too-old")
    report = re.search(r"(?m)^ *([✔!✘]) recipe — (.*)\n?((?: {6}.*\n?)*)", outcome.out.replace("\r", ""))
    if not report or (outcome.code == 0) != (report[1] != "✘"):
        return Verdict("unreadable")
    if report[1] == "✘":  # further lines quote the file, which may hold a secret
        return Verdict("failed", (report[2].replace(spec, "it").strip(),))
    warnings = tuple(line.strip() for line in report[3].splitlines() if line.strip())
    return Verdict("ok") if report[1] == "✔" else Verdict("warned", warnings or ("it loads with a warning",))


class Doctor:
    """Starts at once, and is waited for only when `verdict` is read."""

    def __init__(self, root: str, spec: str | None) -> None:
        self._spec = spec or ""
        self._child: Child | None = None
        self._instead = "skipped"
        if spec:
            program = which("hedera-harness", os.path.join(root, "node_modules", ".bin")) or which("hedera-harness")
            self._instead = "unreadable" if program else "missing"
            try:
                self._child = Child([program, "doctor", spec, "--recipe-only"], root, SECONDS) if program else None
            except OSError:
                self._child = None

    @cached_property
    def verdict(self) -> Verdict:
        return read_verdict(self._child.finish(), self._spec) if self._child else Verdict(self._instead)
