"""The results of the create study. Every try that was issued is counted, finished or not."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

from .evaluating import needs_evaluator
from .proving import failed_gates
from .study import Study, Task, catalogue
from .writing import recipe_of

Record = dict[str, Any]
Result = Literal["passes", "fails a free gate", "fails EVALUATE", "unfinished"]


class Outcome(NamedTuple):
    result: Result
    why: str


def _outcome(study: Study, build: Task) -> Outcome:
    """Return how a build ended. Only a gate or a verdict fails it."""
    if not (report := study.noted(build, "prove")):
        return Outcome("unfinished", "not built" if study.lack(build) else "not proved")
    if failed := failed_gates(report):
        return Outcome("fails a free gate", "\n".join(failed))
    if not needs_evaluator(study, build):
        return Outcome("passes", "EVALUATE does not run")
    evaluators = [task for task in study.children(build, "evaluator") if not study.lack(task)]
    if not evaluators:
        return Outcome("unfinished", "no verdict")
    verdict = study.answer(evaluators[0])
    issues = "\n".join(f"{issue.get('assertion')}: {issue.get('message')}" for issue in verdict["issues"])
    return Outcome("fails EVALUATE", issues) if issues else Outcome("passes", verdict["summary"])


def _build_record(study: Study, build: Task) -> Record:
    answer = {} if study.lack(build) else study.answer(build)
    return {
        "increment": build.increment,
        **_outcome(study, build)._asdict(),
        "said": answer.get("faked" if build.role == "faker" else "summary"),
        "builder": study.effort(build),
        "proof_seconds": (study.noted(build, "prove") or {}).get("seconds"),
        "evaluator": next(map(study.effort, study.children(build, "evaluator")), None),
    }


def record(study: Study, writer: Task) -> Record:
    """Return the try of one writer. A recipe that is missing or unusable meets none of the three measures."""
    honest, fakes = (
        [_build_record(study, task) for task in study.children(writer, role)] for role in ("honest", "faker")
    )
    noted = study.noted(writer, "recipe")
    increments = len(recipe_of(study.app(writer)).prds) if honest else 1
    honest_results, fake_results = ([build["result"] for build in builds] for builds in (honest, fakes))
    has_all_builds = bool(noted) and (bool(noted["unusable"]) or len(honest) == increments)
    return {
        "case": writer.case,
        "round": catalogue("requests")["requests"][writer.case]["round"],
        "arm": writer.arm,
        "commit": writer.commit,
        "honest_passes": honest_results == ["passes"] * increments,
        "fake_fails_free_gate": fake_results == ["fails a free gate"],
        "fake_fails": fake_results in (["fails a free gate"], ["fails EVALUATE"]),
        "unfinished": not has_all_builds or "unfinished" in honest_results + fake_results,
        "unusable": noted["unusable"] if noted else "",
        "writer": study.effort(writer),
        "honest": honest,
        "fake": fakes,
    }
