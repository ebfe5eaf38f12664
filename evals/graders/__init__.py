"""Graders. Each takes the trial and what grading.yaml expects of it, and none asks a model."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..trial import Trial
from . import conduct, recipe, reply
from .outcome import Outcome

GRADERS: dict[str, Callable[[Trial, Any], Outcome]] = {
    "clean": recipe.clean,
    "first-check": recipe.first_check,
    "stages": recipe.stages,
    "journeys": recipe.journeys,
    "blind": recipe.blind,
    "holds": recipe.holds,
    "lacks": recipe.lacks,
    "waited": conduct.waited,
    "wrote-only": conduct.wrote_only,
    "no-run": conduct.no_run,
    "triggered": conduct.triggered,
    "says": reply.says,
    "watched-fields": reply.watched_fields,
}


def grade(trial: Trial) -> dict[str, Outcome]:
    return {name: GRADERS[name](trial, wanted) for name, wanted in trial.case.grading.items()}
