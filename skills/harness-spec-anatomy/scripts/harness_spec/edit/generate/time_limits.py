"""Choose time limits. A limit that is too short loses a run, and one that is too long only reports a hang later."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ...recipe.side_file_keys import COMMANDS_SCHEMA
from .brief import default_of

MeasuredSeconds = Mapping[str, float]  # seconds that earlier runs took, by command line, "server" or "route"

# Scaffold HBAR on two busy cores: a cold install, a build, the first answer from `/`, and a new page's first load.
_USUAL_SECONDS = {"install": 900, "build": 256, "server": 100, "route": 19}
_USUAL_SECONDS |= {"acceptance": 120, "acceptance-contracts": 120}  # a failing test waits before it fails
_MARGIN = {"install": 2}
_USUAL_MARGIN = 5  # the same build has taken 672 s beside other work


def time_limit(step: str, measured: MeasuredSeconds, line: str = "") -> int:
    """Return the limit for a step in milliseconds, rounded up to whole minutes."""
    seconds = max(_USUAL_SECONDS.get(step, 0), measured.get(line or step, 0)) * _MARGIN.get(step, _USUAL_MARGIN)
    return math.ceil(seconds / 60) * 60_000


def command_entry(name: str, line: str, measured: MeasuredSeconds) -> dict[str, object]:
    """Return a command's entry. It has `timeoutMs` only if the harness's default is too short."""
    limit = time_limit(name, measured, line)
    wider = limit > default_of(COMMANDS_SCHEMA, "commands.0.timeoutMs")
    return {"name": name, "command": line, **({"timeoutMs": limit} if wider else {})}
