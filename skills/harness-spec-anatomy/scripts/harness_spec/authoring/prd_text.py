"""A PRD from one increment of a brief."""

from __future__ import annotations

import re
from typing import Any

from ..documents.quoting import printable


def one_line(text: str) -> str:
    return printable(re.sub(r"[ \t\r\n]+", " ", text).strip())


def prose(text: str) -> str:
    """One line that opens no block, tag or link. The rest is left alone, since the generator reads it raw."""
    pieces = re.split(r"((?<![\\`])`[^`]+`(?!`))", one_line(text))
    pieces[::2] = [
        re.sub(r"\\(?=[!-/:-@\[-`{-~]|$)|`|<(?=[A-Za-z!/?])|(?<=\])[(:]", r"\\\g<0>", p) for p in pieces[::2]
    ]
    line = re.sub(r"^(\d+)([.)](?: |$))", r"\1\\\2", "".join(pieces))
    return re.sub(r"^(?:[#>|]|[-+*=_](?=[-+*=_ ]|$)|~~~)", r"\\\g<0>", line)


def _journey(number: int, journey: dict[str, Any]) -> str:
    title = re.sub(r"\\.|(\*)", lambda found: "\\*" if found[1] else found[0], prose(journey["title"]))
    example = f", such as `{journey['example']}`" if journey.get("example") else ""
    wallet = "with a wallet" if journey.get("wallet") else "no wallet needed"
    return f"{number}. **{title}** (`{journey['route']}`{example}; {wallet}): {prose(journey['outcome'])}"


def _bullets(texts: list[str] | None, otherwise: str) -> list[str]:
    return [f"- {prose(text)}" for text in texts or ()] or [otherwise]


def prd_text(increment: dict[str, Any], manager: str, follows: bool) -> str:
    """`follows` is true for every increment but the first."""
    journeys = increment["journeys"]
    setting = "This changes a working app. Keep what it already does"
    setting += ", the earlier increments included." if follows else "."
    if manager != "yarn":
        setting += f" The project uses {manager}: use it for every command, even where you are told to use Yarn."
    deliverables = [f"- `{path}`" for path in increment.get("files") or ()]
    deliverables += [f"- The route `{route}`" for route in dict.fromkeys(journey["route"] for journey in journeys)]
    sections = {
        "Goal": [prose(increment["goal"]), "", setting],
        "Journeys": [_journey(number, journey) for number, journey in enumerate(journeys, 1)],
        "Known data": _bullets(increment["given"], "") if increment.get("given") else [],
        "Hedera services": _bullets(increment.get("services"), "None beyond what the journeys need."),
        "Non-goals": _bullets(increment.get("non_goals"), "Anything that the journeys do not ask for."),
        "Deliverables": deliverables,
    }
    parts = [f"## {heading}\n\n" + "\n".join(lines) for heading, lines in sections.items() if lines]
    return "\n\n".join([f"# {prose(increment['title'])}", *parts]) + "\n"
