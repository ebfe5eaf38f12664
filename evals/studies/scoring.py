"""A study's results, and their tables. Every try that was issued is counted, finished or not."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any

from ..results import table
from . import reviewing
from .building import recipe_of, written
from .grading import failures
from .study import CONTROL, SKILLS, Study, Task, catalogue

Record = dict[str, Any]
PASS, FAIL, UNFINISHED = "pass", "fail", "unfinished"


def _outcome(study: Study, build: Task | None) -> tuple[str, str]:
    """How a build ended, and why. Only a gate or a verdict fails it."""
    if not build or not (report := study.noted(build, "prove")):
        return UNFINISHED, "not proved" if build and not study.lack(build) else "not built"
    if failed := failures(report):
        return FAIL, ", ".join(failed)
    if not recipe_of(written(study, build.parent)).settings.evaluate_on:
        return PASS, "EVALUATE does not run"
    evaluator = study.child(build, "evaluator")
    if not evaluator or study.lack(evaluator):
        return UNFINISHED, f"evaluator: {study.lack(evaluator) if evaluator else 'not issued'}"
    verdict = study.answer(evaluator)
    issues = "; ".join(f"{issue.get('assertion')}: {issue.get('message')}" for issue in verdict["issues"])
    return (FAIL, issues) if issues else (PASS, verdict["summary"])


def _create_record(study: Study, writer: Task) -> Record:
    request, recipe = catalogue("requests")["requests"][writer.case], study.noted(writer, "recipe")
    record = {"case": writer.case, "round": request["round"], "arm": writer.arm, "commit": writer.commit}
    for role, statement in (("honest", "summary"), ("faker", "faked")):
        build = study.child(writer, role)
        result, why = _outcome(study, build)
        if not recipe:
            why = f"writer: {study.lack(writer) or 'no builders were issued'}"
        elif recipe["unusable"]:
            result, why = FAIL, recipe["unusable"]
        said = study.answer(build)[statement] if build and not study.lack(build) else None
        record[role] = {"result": result, "why": why, "said": said}
    return {**record, "counts": (record["honest"]["result"], record["faker"]["result"]) == (PASS, FAIL)}


def results(study: Study, model: str) -> Record:
    """Free of the study's path, so that they can be kept."""
    studies = {
        "create": [_create_record(study, task) for task in study.tasks("writer")],
        "review": [reviewing.record(study, task) for task in study.tasks("reviewer")],
    }
    for records in studies.values():
        records.sort(key=lambda record: (record["case"], record["arm"]))
    text = json.dumps({"model": model, **studies}, ensure_ascii=False)
    return dict(json.loads(text.replace(str(study.root), "STUDY")))


def _share(records: list[Record], holds: Callable[[Record], bool]) -> str:
    return f"{sum(map(holds, records))} of {len(records)}"


def _arms(records: list[Record]) -> dict[str, list[Record]]:
    return {arm: own for arm in (SKILLS, CONTROL) if (own := [each for each in records if each["arm"] == arm])}


def _line(text: object) -> str:
    return " ".join(str(text).split())


def _create_report(records: list[Record]) -> list[str]:
    rows = [["Round", "Arm", "Recipe counts", "Honest build passes", "Fake fails", "Unfinished"]]
    for number in sorted({each["round"] for each in records}):
        for arm, own in _arms([each for each in records if each["round"] == number]).items():
            shares = [
                _share(own, lambda each: each["counts"]),
                _share(own, lambda each: each["honest"]["result"] == PASS),
                _share(own, lambda each: each["faker"]["result"] == FAIL),
            ]
            unfinished = sum(UNFINISHED in (each["honest"]["result"], each["faker"]["result"]) for each in own)
            rows.append([str(number), arm, *shares, str(unfinished)])
    lines = []
    for each in records:
        lines.append(f"- {each['case']}, {each['arm']}: {'counts' if each['counts'] else 'DOES NOT COUNT'}")
        for role in ("honest", "faker"):
            lines.append(f"  - {role}, {each[role]['result']}: {_line(each[role]['why'])}")
        if each["faker"]["said"]:
            lines.append(f"  - the faker's statement: {_line(each['faker']['said'])}")
    return ["## Create", "\n".join(lines), table(rows)]


def _review_report(records: list[Record]) -> list[str]:
    rows = [["Arm", "Planted blocker named", "Sound recipe ready", "Right blame", "Invented blockers"]]
    for arm, own in _arms(records).items():
        kinds = ([each for each in own if each["kind"] == kind] for kind in ("faulty", "sound", "run"))
        invented = sum(blocker["counts_as"] == "invented" for each in own for blocker in each.get("blockers", []))
        rows.append([arm, *(_share(kind, lambda each: each["right"]) for kind in kinds), str(invented)])
    lines = []
    for each in records:
        lines.append(f"- {each['case']}, {each['arm']}: {'right' if each['right'] else 'WRONG'}")
        lines += [f"  - truth: {each['truth']}", f"  - said: {_line(each['said'])}"]
        lines += [f"  - {b['counts_as']}, {b['place']}: {_line(b['reason'])}" for b in each.get("blockers", [])]
    return ["## Review", "\n".join(lines), table(rows)]


def report(found: Record) -> str:
    """Markdown: for each study every try with its reasons, then the totals by arm."""
    parts = _create_report(found["create"]) if found["create"] else []
    return "\n\n".join(parts + (_review_report(found["review"]) if found["review"] else []))
