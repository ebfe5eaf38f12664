"""Several increments as one, for a harness whose one checklist would grade them all from the first on."""

from __future__ import annotations

from ...recipe.journeys import words
from .markdown_text import passage, prose
from .recipe_files import Data


def _journeys(increments: list[Data]) -> tuple[list[Data], list[str]]:
    """Those that can be graded at the end, and the outcomes of those that later work changes altogether."""
    kept: list[Data] = []
    passing = []
    for increment in increments:
        for journey in increment["journeys"]:
            lasting = [a for a in journey["assertions"] if a.get("repeat") is not False or increment is increments[-1]]
            taken = any(words(each["title"]) == words(journey["title"]) for each in kept)
            title = f"{journey['title']}, {increment['title']}" if taken else journey["title"]
            if lasting:
                kept.append({**journey, "title": title, "assertions": lasting})
            else:
                passing.append(f"- {prose(title)} (`{journey['route']}`): {prose(journey['outcome'])}")
    return kept, passing


def as_one(increments: list[Data]) -> Data:
    def every(key: str) -> list[str]:
        return list(dict.fromkeys(text for each in increments for text in each.get(key) or ()))

    journeys, passing = _journeys(increments)
    context = [passage(each["context"]) for each in increments if each.get("context")]
    context += ["Also build this, as far as the journeys do not change it:", "\n".join(passing)] if passing else []
    needles: dict[str, list[str]] = {}
    for path, texts in (pair for each in increments for pair in (each.get("contains") or {}).items()):
        needles[path] = list(dict.fromkeys([*needles.get(path, ()), *(texts or ())]))
    # What an earlier step leaves out, a later one may be there to build.
    put_off = [text for each in increments[:-1] for text in each.get("non_goals") or ()]
    last = increments[-1].get("non_goals") or []
    return {
        **{key: every(key) for key in ("services", "given", "files", "keep")},
        "title": "; ".join(each["title"] for each in increments),
        "goal": "\n\n".join(passage(each["goal"]) for each in increments),
        "context": "\n\n".join(context),
        "non_goals": [*last, *(f"Unless a journey asks for it: {t}" for t in dict.fromkeys(put_off) if t not in last)],
        "contains": needles,
        "journeys": journeys,
    }
