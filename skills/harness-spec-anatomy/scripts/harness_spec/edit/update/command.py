"""`update`: bring a recipe in line with its edited brief, and keep the hand edits."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...parsing.nodes import Document, KeyPath, Node
from ...project.remembered import without
from ...recipe.kept_brief import kept_briefs, merge_data_path, possible_briefs
from ...recipe.model import Recipe
from ...rule_api.hits import Hit
from ..generate import chain_settings
from ..generate.brief import BRIEF_SHAPE
from ..generate.brief_errors import errors_in_output, raise_if_any, schema_errors
from ..generate.checklists import AssertionNumbers
from ..generate.recipe_files import Data
from ..write.change import Change
from ..write.errors import EditError, located_message
from .brief_mistakes import brief_mistakes, stages_of
from .conflicts import Conflict
from .merge_data import MergeData, read_merge_data, write_merge_data
from .merge_files import FileMerger
from .options import Options
from .pairing import BriefVersion, Pairing, assertion_places, pair_briefs, texts_in
from .render import Renderer, blank_context
from .render_recipe import CHECKLIST_ROLE, UNUSED_ASSERTIONS_NOTICE
from .values import with_values

_DEFAULT_OPTIONS = Options()


def _id_number(assertion_id: str) -> int:
    digits = re.search(r"\d{1,9}$", assertion_id)
    return int(digits[0]) if digits else 0


def _no_brief_error(change: Change) -> EditError:
    for path in possible_briefs(change.files, change.location.spec):
        if change.files.kind(path):
            return EditError(
                f"{merge_data_path(path)} is missing, so hand edits cannot be told from generated text; restore it "
                f"from git, or write the recipe again with `harness-spec new {path} --force`, which replaces them"
            )
        if change.files.kind(merge_data_path(path)):
            return EditError(f"{path} is missing; restore it from git")
    return EditError(
        "there is no kept brief here; edit the recipe's files, or write it from a brief with `harness-spec new BRIEF`"
    )


def _read_brief(change: Change, path: str, last: MergeData) -> tuple[Document, Document]:
    """Return the brief as written, and with its values filled in. Raise EditError if it has mistakes."""
    written = change.files.yaml(path)
    if problem := written.problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy))
    filled = with_values(written)
    raise_if_any(schema_errors(filled, BRIEF_SHAPE))

    def mistakes(facts: Data | None) -> list[Hit]:
        return list(brief_mistakes(filled.root, blank_context(change.location, facts), last.release, first_time=False))

    # What the project once had is no mistake now: the feature may have removed a page that the brief keeps.
    if today := mistakes(None):
        earlier = {(hit.place, hit.message) for hit in mistakes(dict(last.facts))}
        raise_if_any(hit for hit in today if (hit.place, hit.message) in earlier)
    return written, filled


def _highest_id_in_checklists(change: Change, last: MergeData) -> int:
    """Return the highest id number in use, which may be that of an assertion that the user added by hand."""
    paths = {file.path for file in last.files if file.role == CHECKLIST_ROLE}
    if last.release.has_recipes:
        paths.update(
            checklist.path for checklist in Recipe(change.files, change.location.spec, last.release).checklists
        )
    assertions = [item for path in paths for item in change.files.json(path).root["assertions"].items]
    return max((_id_number(assertion["id"].string) for assertion in assertions), default=0)


def _kept_numbers(change: Change, last: MergeData, brief: Data, pairing: Pairing) -> AssertionNumbers:
    old = dict(zip(assertion_places(last.brief), last.ids))
    known = [old.get(pairing.assertions.get(place, ())) for place in assertion_places(brief)]
    highest = _highest_id_in_checklists(change, last) if None in known else 0
    return AssertionNumbers(known, max(last.last_id, highest))


def _facts_that_still_hold(last: MergeData, brief: Data, turns_chain_on: bool) -> Data:
    """Return the stored facts, without those that the brief only now starts to rely on."""
    facts = last.facts
    if turns_chain_on:  # a deploy must not drop the contracts or the records that the app has gained since
        facts = without(facts, "listed-contracts", "deploy-records")
    if last.filled_brief.get("server") and not brief.get("server"):
        facts = without(facts, "dev-server")
    return facts


def _findings_in_new_texts(change: Change, brief: Document, last: MergeData) -> Iterator[Hit]:
    """Yield the new findings, except those about a text that was applied before. Those are only printed."""
    applied = set(texts_in(last.filled_brief))
    for hit in errors_in_output(change, brief):
        if not isinstance(hit.at, Node) or hit.at.string not in applied:
            yield hit


def _add_new_notices(change: Change, draft: Change, told: list[str], renamed: dict[str, str]) -> None:
    """Pass on the draft's messages, except those that the user has seen, perhaps under a file's old name."""
    for new, old in renamed.items():
        told = [*told, *(line.replace(old, new) for line in told if old in line)]
    change.done += [line for line in draft.done if line not in told]
    change.left += [line for line in draft.left if line not in told]


def _update_from(change: Change, path: str, options: Options) -> list[Conflict]:
    last = read_merge_data(change.files, path)
    written, filled = _read_brief(change, path, last)
    brief = BriefVersion(written.root.plain(), filled.root.plain())
    pairing = pair_briefs(BriefVersion(last.brief, last.filled_brief), brief, options.same_order)
    turns_chain_on = "CHAIN" in set(stages_of(brief.filled)) - set(stages_of(last.filled_brief))
    facts = _facts_that_still_hold(last, brief.filled, turns_chain_on)
    renderer = Renderer(change.location, last.release, last.measured, facts)
    files, data = renderer.render(brief, _kept_numbers(change, last, brief.written, pairing))

    merger = FileMerger(change, last.release, options)
    merger.plan(last.files, files, {0: 0} if last.increments_merged or data.increments_merged else pairing.increments)
    merger.apply()
    # A user who turns EVALUATE off knows that its assertions stop being used.
    known = [UNUSED_ASSERTIONS_NOTICE] if "EVALUATE" in stages_of(last.filled_brief) else []
    _add_new_notices(change, renderer.draft, [*last.notices, *known], merger.renamed)
    if turns_chain_on and last.release.has_recipes:
        chain_settings.prepare_project(change)
    write_merge_data(change, path, data._replace(files=merger.stored))
    if not change.done and merge_data_path(path) in change.pending:
        change.done.append(f"recorded the brief in {merge_data_path(path)}; no other file needed a change")
    if options.refuse_findings and change.pending:
        raise_if_any(_findings_in_new_texts(change, filled, last))
    return merger.conflicts


def update(change: Change, options: Options = _DEFAULT_OPTIONS) -> list[Conflict]:
    """Apply each kept brief, as `change` has it now. Return the conflicts that `options.prefer` settled."""
    paths = kept_briefs(change.files, change.location.spec)
    if not paths:
        raise _no_brief_error(change)
    return [conflict for path in paths for conflict in _update_from(change, path, options)]


def assertion_in_brief(change: Change, assertion_id: str) -> KeyPath | None:
    """Return where the assertion with this id is in the kept brief, or None if the brief does not have it."""
    [path] = kept_briefs(change.files, change.location.spec)
    last = read_merge_data(change.files, path)
    written, filled = _read_brief(change, path, last)
    brief = BriefVersion(written.root.plain(), filled.root.plain())
    pairing = pair_briefs(BriefVersion(last.brief, last.filled_brief), brief, same_order=False)
    numbers = dict(zip(assertion_places(last.brief), last.ids))
    ids = {f"{last.release.id_letter}{numbers[old]}": new for new, old in pairing.assertions.items()}
    return ids.get(assertion_id.upper())
