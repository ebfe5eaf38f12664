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
    return {arm: own for arm in (SKILLS, CONTROL) if (own := [record for record in records if record["arm"] == arm])}


def _line(text: object) -> str:
    return " ".join(str(text).split())


def _create_report(records: list[Record]) -> list[str]:
    rows = [["Round", "Arm", "Recipe counts", "Honest build passes", "Fake fails", "Unfinished"]]
    for number in sorted({record["round"] for record in records}):
        for arm, own in _arms([record for record in records if record["round"] == number]).items():
            shares = [
                _share(own, lambda record: record["counts"]),
                _share(own, lambda record: record["honest"]["result"] == PASS),
                _share(own, lambda record: record["faker"]["result"] == FAIL),
            ]
            unfinished = sum(UNFINISHED in (record["honest"]["result"], record["faker"]["result"]) for record in own)
            rows.append([str(number), arm, *shares, str(unfinished)])
    lines = []
    for record in records:
        lines.append(f"- {record['case']}, {record['arm']}: {'counts' if record['counts'] else 'DOES NOT COUNT'}")
        for role in ("honest", "faker"):
            lines.append(f"  - {role}, {record[role]['result']}: {_line(record[role]['why'])}")
        if record["faker"]["said"]:
            lines.append(f"  - the faker's statement: {_line(record['faker']['said'])}")
    return ["## Create", "\n".join(lines), table(rows)]


def _review_report(records: list[Record]) -> list[str]:
    rows = [["Arm", "Planted blocker named", "Sound recipe ready", "Right blame", "Invented blockers"]]
    for arm, own in _arms(records).items():
        kinds = ([record for record in own if record["kind"] == kind] for kind in ("faulty", "sound", "run"))
        invented = sum(blocker["counts_as"] == "invented" for record in own for blocker in record.get("blockers", []))
        rows.append([arm, *(_share(kind, lambda record: record["right"]) for kind in kinds), str(invented)])
    lines = []
    for record in records:
        lines.append(f"- {record['case']}, {record['arm']}: {'right' if record['right'] else 'WRONG'}")
        lines += [f"  - truth: {record['truth']}", f"  - said: {_line(record['said'])}"]
        lines += [f"  - {b['counts_as']}, {b['place']}: {_line(b['reason'])}" for b in record.get("blockers", [])]
    return ["## Review", "\n".join(lines), table(rows)]


def report(found: Record) -> str:
    """Markdown: for each study every try with its reasons, then the totals by arm."""
    parts = _create_report(found["create"]) if found["create"] else []
    return "\n\n".join(parts + (_review_report(found["review"]) if found["review"] else []))
