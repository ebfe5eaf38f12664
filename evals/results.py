"""The envelope of one trial, and the summary of many."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from . import Refused
from .graders.outcome import Outcome
from .trial import Trial

_ARMS = {True: "with skills", False: "without skills", None: "skills unknown"}


def envelope(trial: Trial, grades: dict[str, Outcome], error: str = "") -> dict[str, Any]:
    """It is a pass only when the conversation ended well and every grader had evidence and passed."""
    statuses = {outcome.status for outcome in grades.values()}
    return {
        "case": trial.case.name,
        "skills": trial.start.skills if trial.start else None,
        "status": "error" if error else next(status for status in ("fail", "unverified", "pass") if status in statuses),
        "error": error or None,
        "final_message": trial.reply,
        "model": {"requested": None, "answered": [], "status": "unverified"},
        "turns": None,
        "cost_usd": None,
        "grades": {name: outcome._asdict() for name, outcome in grades.items()},
    }


def save(result: dict[str, Any], folder: Path) -> None:
    (folder / "result.json").write_text(json.dumps(result, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")


def collect(folders: list[Path]) -> list[dict[str, Any]]:
    paths = sorted({path.resolve() for folder in folders for path in folder.rglob("result.json")})
    if not paths:
        raise Refused("no result.json was found; `run` and `grade` write them")
    return [json.loads(path.read_bytes()) for path in paths]


def title(result: dict[str, Any]) -> str:
    return f"{result['case']}, {_ARMS[result['skills']]}"


def _share(statuses: list[str]) -> str:
    unknown = statuses.count("unverified")
    return f"{statuses.count('pass')}/{len(statuses)}" + (f" ({unknown} unverified)" if unknown else "")


def table(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    rows = [rows[0], ["-" * width for width in widths], *rows[1:]]
    return "\n".join(f"| {' | '.join(map(str.ljust, row, widths))} |" for row in rows)


def summary(results: list[dict[str, Any]]) -> str:
    """Two Markdown tables: each trial, then the totals with and without the skills."""
    trials = [["Trial", "Status", "Turns", "USD", "Not passed"]]
    for result in sorted(results, key=title):
        missed = result["error"] or ", ".join(n for n, grade in result["grades"].items() if grade["status"] != "pass")
        cost = "-" if result["cost_usd"] is None else f"{result['cost_usd']:.2f}"
        cells = [str(result["turns"] or "-"), cost, " ".join(missed.split())[:100]]
        trials.append([title(result), result["status"], *cells])
    totals = [["Total", "Passed", "Clean at first check"]]
    for skills, arm in _ARMS.items():
        if own := [result for result in results if result["skills"] is skills]:
            checks = [trial["grades"]["first-check"]["status"] for trial in own if "first-check" in trial["grades"]]
            totals.append([arm, _share([result["status"] for result in own]), _share(checks) if checks else "-"])
    return f"{table(trials)}\n\n{table(totals)}"
