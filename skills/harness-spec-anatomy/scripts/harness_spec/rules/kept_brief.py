"""The rule about the brief that `new` keeps."""

from __future__ import annotations

from ..parsing.nodes import Position
from ..recipe.kept_brief import MERGE_DATA_FORMAT, brief_path, digest, merge_data_path
from ..recipe.spec_keys import SPEC
from ..rule_api.context import CheckContext
from ..rule_api.hits import WARNING, Hit, Hits, Trait
from ..rule_api.registry import Sample, rule


def _sample(brief: str) -> Sample:
    merge_data = f'{{"format": {MERGE_DATA_FORMAT}, "brief": "{digest({"max_attempts": 2})}"}}'
    return {brief_path(SPEC): brief, merge_data_path(brief_path(SPEC)): merge_data}


@rule(
    "brief-not-applied",
    WARNING,
    bad=_sample("max_attempts: 5"),
    good=_sample("max_attempts: 2 # enough"),
    traits=Trait.ANY_HARNESS,
)
def brief_not_applied(context: CheckContext) -> Hits:
    """The kept brief has changes that the recipe does not have yet.

    The harness never reads the brief, so a run would build and grade the old version. A change to comments or layout
    alone does not count. This is also reported if the brief or its merge data cannot be read.
    """
    for brief in context.facts.briefs:
        if problem := brief.problem:
            yield Hit(problem.place, f"{problem.message}, so the recipe may not match its brief", problem.remedy)
        elif not brief.applied:
            yield Hit(
                Position(brief.text.path), "the brief has changes that were not applied", "run `harness-spec update`"
            )
