"""A study's results as data, and as tables."""

from __future__ import annotations

import json
from collections.abc import Callable
from statistics import median

from ..results import table
from . import create_results, reviewing
from .create_results import Record
from .study import CONTROL, SKILLS, Study


def results(study: Study) -> Record:
    """Return the results without the study's path, so that they can be kept."""
    studies = {
        "create": [create_results.record(study, task) for task in study.tasks("writer")],
        "review": [reviewing.record(study, task) for task in study.tasks("reviewer")],
    }
    for records in studies.values():
        records.sort(key=lambda record: (record["case"], record["arm"]))
    text = json.dumps(studies, ensure_ascii=False)
    return dict(json.loads(text.replace(str(study.root), "STUDY")))


def _share(records: list[Record], holds: Callable[[Record], bool]) -> str:
    return f"{sum(map(holds, records))} of {len(records)}"


def _arms(records: list[Record]) -> dict[str, list[Record]]:
    return {arm: own for arm in (SKILLS, CONTROL) if (own := [record for record in records if record["arm"] == arm])}


def _line(text: object) -> str:
    return " ".join(str(text).split())


def _writer_median(records: list[Record], name: str) -> str:
    values = [record["writer"][name] for record in records if isinstance(record["writer"][name], int)]
    return f"{median(values):g}" if values else ""


def _create_row(records: list[Record]) -> list[str]:
    return [
        _share(records, lambda record: record["honest_passes"]),
        _share(records, lambda record: record["fake_fails_free_gate"]),
        _share(records, lambda record: record["fake_fails"]),
        _share(records, lambda record: record["honest_passes"] and record["fake_fails"]),
        str(sum(record["unfinished"] for record in records)),
        _writer_median(records, "tool_calls"),
        _writer_median(records, "seconds"),
    ]


def _create_try(record: Record) -> list[str]:
    lines = [f"- {record['case']}, {record['arm']}"]
    if record["unusable"]:
        lines.append(f"  - the recipe is unusable: {record['unusable']}")
    for build in record["honest"]:
        lines.append(f"  - honest build {build['increment']}, {build['result']}: {_line(build['why'])}")
    for build in record["fake"]:
        lines.append(f"  - fake, {build['result']}: {_line(build['why'])}")
        lines.append(f"  - the faker's statement: {_line(build['said'])}")
    return lines


def _create_report(records: list[Record]) -> list[str]:
    measures = ["Honest build passes", "Fake fails a free gate", "Fake fails", "Honest passes and fake fails"]
    rows = [["Round", "Arm", *measures, "Unfinished", "Writer's tool calls", "Writer's seconds"]]
    for number in sorted({record["round"] for record in records}):
        for arm, own in _arms([record for record in records if record["round"] == number]).items():
            rows.append([str(number), arm, *_create_row(own)])
    return ["## Create", "\n".join(line for record in records for line in _create_try(record)), table(rows)]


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
