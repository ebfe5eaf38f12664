"""`add-increment`: another PRD, and its checklist."""

from __future__ import annotations

import re
from itertools import count

from ..documents.nodes import Document
from ..documents.quoting import code, listed
from ..recipe.loader import Reference, written_schema
from ..recipe.model import Recipe
from . import drafts
from .brief import INCREMENT_SHAPE, INCREMENTS_SHAPE
from .brief_faults import caused_faults, increment_faults, refuse_any, shape_faults
from .change import Change
from .drafts import Data
from .keys import require_usable
from .prd_text import prd_text
from .refusal import Refused, located


def _append(change: Change, key: str, present: list[Reference], path: str) -> None:
    if change.spec.root[key].type == "list":
        change.edit_spec("set", (key, len(change.spec.root[key].items)), path)
    else:
        change.edit_spec("set", (key,), [*(each.node.string or each.path for each in present), path])


def _first_free_number(recipe: Recipe) -> int:
    ids = (re.search(r"\d{1,9}$", each.id) for checklist in recipe.checklists for each in checklist.assertions)
    return 1 + max((int(found[0]) for found in ids if found), default=0)


def _earlier_critical(recipe: Recipe) -> list[Data]:
    every = [each.node.plain() for checklist in recipe.checklists for each in checklist.assertions]
    return list({str({**each, "id": ""}): each for each in drafts.critical(every)}.values())


def add_increment(change: Change, brief: Document) -> None:
    """The brief is one increment, or has several under `increments`."""
    before = change.subject()
    settings, recipe = before.settings, before.recipe
    graded = bool(settings.checklists)
    if written_schema(recipe.spec.root) == 1 or (graded and settings.checklist_key == "contract"):
        raise Refused("before schema 3 one checklist grades every increment; run `harness-spec migrate` first")
    if settings.is_faulty("prd") or settings.is_faulty("eval") or "eval" in settings.refused_keys:
        raise Refused("`prd` or `eval` is wrong in the recipe file; `harness-spec check` says how")
    for problem in filter(None, (checklist.document.problem for checklist in recipe.checklists)):
        raise Refused(located(problem.place, problem.message, problem.remedy))
    whole = bool(brief.root["increments"])
    increments = brief.root["increments"].items if whole else [brief.root]
    refuse_any(shape_faults(brief, INCREMENTS_SHAPE if whole else INCREMENT_SHAPE))
    refuse_any(increment_faults(increments, graded, settings.chain_on))

    ids = (f"E{number}" for number in count(_first_free_number(recipe)))
    assertions, seen = _earlier_critical(recipe), set()
    for each in assertions:  # checklists may each have started again from E1
        each["id"] = next(ids) if str(each.get("id")).upper() in seen else each.get("id")
        seen.add(str(each["id"]).upper())
    for number, increment in enumerate((each.plain() for each in increments), len(settings.prds) + 1):
        prd = drafts.prd_path(number, increment["title"])
        files = {prd: prd_text(increment, before.project.manager, follows=True)}
        _append(change, "prd", settings.prds, prd)
        if graded:
            assertions = drafts.critical(assertions) + drafts.assertions_of(increment["journeys"], ids)
            files[drafts.checklist_path(prd)] = drafts.checklist_file(settings.root["name"].string, assertions)
            _append(change, "eval", settings.checklists * len(settings.prds), drafts.checklist_path(prd))
        for path, text in files.items():
            if change.files.kind(path):
                raise Refused(f"{code(path)} exists and would be overwritten; move it away, or choose another title")
            change.create(path, text)
        change.done.append(f"added increment {number} to {recipe.spec.path}")
    if whole and (unused := [key for key in brief.root.entries if key != "increments"]):
        change.left.append(f"the brief's {listed(unused)} changed nothing; use `set` or `enable` for that")
    if not graded and any(node["assertions"].items for node in brief.root.walk()):
        change.left.append("the brief's assertions were not written, as the recipe names no checklist")
    require_usable(before, change.subject())
    refuse_any(caused_faults(change, brief))
