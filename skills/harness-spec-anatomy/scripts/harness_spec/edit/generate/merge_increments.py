"""Merge several increments into one, for a harness that has one checklist for all increments."""

from __future__ import annotations

from ...recipe.journeys import normalized_words
from .markdown_text import passage, prose
from .recipe_files import Data


def _split_journeys(increments: list[Data]) -> tuple[list[Data], list[str]]:
    """Return the journeys that can be graded at the end, and a bullet for each one that later work replaces."""
    kept: list[Data] = []
    temporary = []
    for increment in increments:
        for journey in increment["journeys"]:
            lasting = [
                assertion
                for assertion in journey["assertions"]
                if assertion.get("repeat") is not False or increment is increments[-1]
            ]
            taken = any(normalized_words(other["title"]) == normalized_words(journey["title"]) for other in kept)
            title = f"{journey['title']}, {increment['title']}" if taken else journey["title"]
            if lasting:
                kept.append({**journey, "title": title, "assertions": lasting})
            else:
                temporary.append(f"- {prose(title)} (`{journey['route']}`): {prose(journey['outcome'])}")
    return kept, temporary


def merge_increments(increments: list[Data]) -> Data:
    """Return one increment that asks for the work of all these."""

    def all_values(key: str) -> list[str]:
        return list(dict.fromkeys(text for increment in increments for text in increment.get(key) or ()))

    journeys, temporary = _split_journeys(increments)
    context = [passage(increment["context"]) for increment in increments if increment.get("context")]
    context += ["Also build this, as far as the journeys do not change it:", "\n".join(temporary)] if temporary else []
    needles: dict[str, list[str]] = {}
    for path, texts in (pair for increment in increments for pair in (increment.get("contains") or {}).items()):
        needles[path] = list(dict.fromkeys([*needles.get(path, ()), *(texts or ())]))
    # What an earlier step leaves out, a later one may be there to build.
    postponed = [text for increment in increments[:-1] for text in increment.get("non_goals") or ()]
    last = increments[-1].get("non_goals") or []
    return {
        **{key: all_values(key) for key in ("services", "given", "files", "keep")},
        "title": "; ".join(increment["title"] for increment in increments),
        "goal": "\n\n".join(passage(increment["goal"]) for increment in increments),
        "context": "\n\n".join(context),
        "interface": "\n\n".join(step["interface"].strip("\n") for step in increments if step.get("interface")),
        "non_goals": [
            *last,
            *(f"Unless a journey asks for it: {text}" for text in dict.fromkeys(postponed) if text not in last),
        ],
        "contains": needles,
        "journeys": journeys,
    }
