"""`enable`: turn a stage on, and the earlier stages that it needs."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..parsing.data_edits import Edit, with_edit_applied
from ..parsing.escaping import format_list
from ..project.gate_commands import dev_server, hardhat_deploy
from ..recipe.model import Increment
from ..recipe.schema import find_violations
from ..recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE, STAGES
from ..rule_api.context import CheckContext
from .brief_edits import stages as brief_stages
from .brief_edits.apply import generated_texts, open_brief, update_from_brief
from .brief_edits.editor import BriefEditor
from .generate import chain_settings, recipe_files
from .generate.acceptance import enable_acceptance
from .generate.chain_text import CHAIN_HEADING, chain_lines, gated_contract_kinds
from .generate.checklists import ChecklistWriter
from .generate.prd_text import kept_pages
from .generate.recipe_files import UNFILLED, Data
from .generate.time_limits import MeasuredSeconds
from .shared_steps.change_copy import edited_copy
from .shared_steps.commented_keys import SMOKE_KEY, uncomment
from .shared_steps.preconditions import single_checklist_error
from .shared_steps.recipe_keys import require_valid_values
from .shared_steps.unused_side_files import spare_checklists, spare_smoke_files
from .write.change import Change
from .write.errors import EditError, located_message
from .write.prd_lines import PrdEditor


def _draft_journeys(increment: Increment) -> list[Data]:
    """Return the PRD's journeys, each with an assertion to fill in. If it has no journeys, use its routes."""
    if problem := increment.prd.markdown.problem:
        raise EditError(
            located_message(problem.place, f"{problem.message}, so nothing can be drafted from it", problem.remedy)
        )
    pages = dict.fromkeys(route.text for route in increment.prd.route_list if route.is_page)
    found = [(journey.title, journey.page.text if journey.page else "") for journey in increment.journeys]
    return [
        {"title": title, "route": route, "assertions": [brief_stages.blank_assertion()]}
        for title, route in found or [(UNFILLED, page) for page in pages or [""]]
    ]


def _set_in_block(change: Change, block: str, key: str, value: object) -> None:
    """Set `block.key`, and create the block if it is not a mapping yet."""
    if change.spec.root[block].type == "mapping":
        change.edit_spec("set", (block, key), value)
    else:
        change.edit_spec("set", (block,), {key: value})


def _is_valid_block(context: CheckContext, key: str) -> Callable[[Any], bool]:
    """Return a test for a commented block: it has no wrong value once it is switched on.

    Missing keys are added later.
    """

    def test(value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        root = with_edit_applied(context.settings.root, Edit("", "set", (key,), {**value, "enabled": True}))
        found = find_violations(root, context.settings.shape)
        return not any(violation.key_path[0] == key and violation.kind in ("type", "value") for violation in found)

    return test


def _names_existing_files(change: Change, usual: list[str]) -> Callable[[Any], bool]:
    """Return a test for commented paths: there are as many as in `usual`, and each is a file."""

    def test(value: Any) -> bool:
        paths = value if isinstance(value, list) else [value]
        return len(paths) == len(usual) and all(isinstance(path, str) and change.files.kind(path) for path in paths)

    return test


def _with_spare_files(change: Change, key: str, usual: list[str], spare: list[str]) -> list[str]:
    """Return `usual`, with spare files in place of the missing ones if it is clear which replaces which."""
    absent = [path for path in usual if not change.files.kind(path)]
    spare = [path for path in spare if path not in usual]
    if not spare:
        return usual
    if len(spare) == len(absent):
        places = dict(zip(absent, spare))
        paths = [places.get(path, path) for path in usual]
    elif len(spare) == 1 and absent == usual:  # one checklist grades every increment
        paths = spare
    else:
        change.left.append(
            f"{format_list(spare)} is not used; to use that instead of {format_list(usual)}, set `{key}`"
        )
        return usual
    change.done.append(f"reused {format_list(spare)}")
    return paths


def _pages_to_visit(context: CheckContext) -> list[str]:
    """Return the pages for a new smoke file: those that exist once the first increment is built."""
    first = context.recipe.increments[0]
    routes = [route for _, route in first.checklist.routes] if first.checklist else []
    graded = [route for route in routes if first.prd.routes.matches(route) or context.app_has(route)]
    kept = [route for route in kept_pages(first.prd) if context.app_has(route)]
    return recipe_files.pages_of(_draft_journeys(first)) + [
        route.text for route in (*graded, *kept) if not route.method
    ]


def _enable_smoke(change: Change, context: CheckContext, measured: MeasuredSeconds) -> None:
    if not context.settings.smoke_on:
        if context.settings.root["validators"].value and not context.settings.root["validators"].entries:
            raise EditError("`validators` is not a mapping; run `harness-spec check` to see what to write")
        if not uncomment(
            change, SMOKE_KEY, lambda path: path != SMOKE and _names_existing_files(change, [SMOKE])(path)
        ):
            [path] = _with_spare_files(change, "validators.playwright", [SMOKE], spare_smoke_files(change.files))
            if not uncomment(change, SMOKE_KEY, lambda shown: shown == path):
                _set_in_block(change, "validators", "playwright", path)
        change.done.append("turned SMOKE on")
    path = change.context().recipe.smoke.path or SMOKE
    if not change.files.kind(path):
        pages = _pages_to_visit(context)
        command, address = dev_server(context.project)
        server = (command or f"{UNFILLED}: start the dev server", address)
        change.create(path, recipe_files.smoke_file(pages, server, measured))


def _default_checklist_paths(change: Change, context: CheckContext) -> list[str]:
    prds, release = [prd.path for prd in context.settings.prds], context.release
    if len(prds) > 1:
        paths = [recipe_files.checklist_path(prd, release) for prd in prds]
        unique = len(set(paths)) == len(paths)
        return paths if unique else [f".harness/evals/{number:02}.json" for number in range(1, len(prds) + 1)]
    return [
        next(filter(change.files.kind, (release.usual_checklist, CHECKLIST, OLD_CHECKLIST)), release.usual_checklist)
    ]


def _set_checklist_paths(change: Change, context: CheckContext) -> None:
    """Make the recipe name its checklists. Paths in a comment come first, then unused files, then the defaults."""
    key, usual = context.settings.checklist_key, _default_checklist_paths(change, context)
    if uncomment(
        change, (key,), lambda shown: shown not in (usual, *usual) and _names_existing_files(change, usual)(shown)
    ):
        return
    if len(usual) > 1 and not context.release.lists_checklists:
        raise single_checklist_error(context, "join the PRDs into one")
    paths = _with_spare_files(change, key, usual, spare_checklists(change.files))
    value = paths if len(paths) > 1 else paths[0]
    if not uncomment(change, (key,), lambda shown: shown == value):
        change.edit_spec("set", (key,), value)


def _enable_evaluate(change: Change, context: CheckContext, signer: bool) -> None:
    settings = context.settings
    if not settings.checklists:
        _set_checklist_paths(change, context)
    if not settings.validator_on:
        uncomment(change, ("validator",), _is_valid_block(context, "validator"))
        _set_in_block(change, "validator", "enabled", True)
    if not settings.checklists or not settings.validator_on:
        change.done.append("turned EVALUATE on")
    recipe = change.context().recipe
    writer = ChecklistWriter(recipe)
    for increment in recipe.increments:
        if increment.checklist and not change.files.kind(increment.checklist.path):
            journeys = _draft_journeys(increment)
            journeys[-1]["assertions"][0]["signer"] = signer and increment.checklist is recipe.checklists[-1]
            change.create(increment.checklist.path, writer.text(context, increment.number, journeys))


def _write_chain_block(change: Change, context: CheckContext) -> None:
    """Write `chainValidation`. Start from the author's commented block if there is one, and add what it lacks."""
    key, deploy = "chainValidation", None
    uncomment(change, (key,), _is_valid_block(context, key))
    present = change.spec.root[key]
    if "hardhat" in gated_contract_kinds(context) and not present["deploy"]:
        files = [increment.prd.deliverables for increment in context.recipe.increments]
        deploy = hardhat_deploy(
            context.project, chain_settings.deploy_tags(change, context.settings.value("name") or "", files)
        )
    wanted = chain_settings.chain_block(
        {"env_vars": [variable.string for variable in present["expose"]["envVars"].strings]}, deploy
    )
    if not present.entries:
        change.edit_spec("set", (key,), wanted)
        return
    for name in (name for name in wanted if name == "enabled" or not present[name]):
        change.edit_spec("set", (key, name), wanted[name])
    if deploy and present["expose"]:
        change.edit_spec("set", (key, "expose", "envVars"), wanted["expose"]["envVars"])


def _enable_chain(change: Change, context: CheckContext) -> None:
    present, is_new = context.settings.root["chainValidation"], not context.settings.root["chainValidation"].entries
    if is_new:
        _write_chain_block(change, context)
        chain_settings.fund_signer(change, change.spec.root["chainValidation"]["fundingHbar"].value)
        before, after = chain_lines(context), chain_lines(change.context())
        for prd in (prd for prd in context.recipe.prds if not prd.markdown.problem):
            PrdEditor(change, prd.path).revise_section(CHAIN_HEADING, before, after, create=True)
        change.done.append("wrote in each PRD who deploys and signs")
    elif not context.settings.chain_on:
        wanted = chain_settings.chain_block({}, None)
        for key in ("enabled", *(key for key in ("network", "operator") if not present[key])):
            change.edit_spec("set", ("chainValidation", key), wanted[key])
    if not context.settings.chain_on:
        change.done.append("turned CHAIN on")
    chain_settings.prepare_project(change, just_turned_on=is_new)


def _enable_in_place(change: Change, stage: str, measured: MeasuredSeconds) -> None:
    if stage == brief_stages.ACCEPTANCE:
        enable_acceptance(change)
        return
    before, wanted = change.context(), STAGES[: STAGES.index(stage) + 1]
    if not before.recipe.increments:
        raise EditError("`prd` names no file; run `harness-spec check` to see what to write")
    if "SMOKE" in wanted:
        _enable_smoke(change, before, measured)
    if "EVALUATE" in wanted:
        _enable_evaluate(change, before, signer="CHAIN" in wanted)
    if "CHAIN" in wanted:
        _enable_chain(change, before)
    require_valid_values(before, change.context())


def _takes_users_own_files(brief: BriefEditor, in_place: Change) -> bool:
    """Return whether the in-place form starts to use a smoke file or a checklist that the brief did not write."""
    change = brief.change
    known = {*generated_texts(brief), *(part.reference.path for part in change.context().recipe.parts)}
    paths = (part.reference.path for part in in_place.context().recipe.parts)
    return any(path not in known and change.files.kind(path) for path in paths)


def _enable_with_brief(brief: BriefEditor, stage: str, measured: MeasuredSeconds) -> None:
    change, before = brief.change, brief.written.plain()
    in_place = edited_copy(change, lambda copy: _enable_in_place(copy, stage, measured))
    if stage == brief_stages.ACCEPTANCE:
        brief_stages.switch_acceptance(brief, True)
    elif _takes_users_own_files(brief, in_place):
        change.left.append(f"{brief.path} was not changed, because this stage uses files that you wrote")
    else:
        has_server = dev_server(change.context().project)[0]
        brief_stages.enable(brief, stage, "" if has_server else f"{UNFILLED}: start the dev server")
    if brief.written.plain() != before:
        if stage == "CHAIN" and change.spec.root["chainValidation"]["enabled"].value is False:
            change.edit_spec("set", ("chainValidation", "enabled"), True)  # a block that `disable` kept
        in_place.left.clear()  # `update` says the same
        update_from_brief(brief, in_place)


def enable(change: Change, stage: str, measured: MeasuredSeconds) -> None:
    """Turn on `stage` and the stages before it, or the acceptance tests, and write the files that they need."""
    if brief := open_brief(change):
        _enable_with_brief(brief, stage, measured)
    _enable_in_place(change, stage, measured)  # after an update, this only restores what a hand edit took away
