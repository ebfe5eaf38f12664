"""`enable` and `disable`. Each stage needs the one before it."""

from __future__ import annotations

from itertools import count

from ..documents.quoting import listed
from ..project.toolchain import contract_workspaces, dev_server, hardhat_deploy
from ..recipe.model import Increment
from ..recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE, STAGES
from ..rulebook.subject import Subject
from . import drafts
from .change import Change
from .drafts import UNFILLED, Data
from .keys import remove_key, require_usable
from .refusal import Refused, located
from .spare_files import spare_checklists, spare_smoke_files


def _journeys(increment: Increment) -> list[Data]:
    """The PRD's journeys, each with an assertion to fill in. Where it has none, its routes stand in."""
    if problem := increment.prd.markdown.problem:
        raise Refused(located(problem.place, f"{problem.message}, so nothing can be drafted from it", problem.remedy))
    pages = dict.fromkeys(route.text for route in increment.prd.route_list if route.is_page)
    found = [(each.title, each.page.text if each.page else "") for each in increment.journeys]
    blank = {"statement": f"{UNFILLED}: what must be true", "verify": f"{UNFILLED}: how to see it in a browser"}
    return [
        {"title": title, "route": route, "assertions": [dict(blank)]}
        for title, route in found or [(UNFILLED, page) for page in pages or [""]]
    ]


def _set_in(change: Change, block: str, key: str, value: object) -> None:
    if change.spec.root[block].type == "mapping":
        change.edit_spec("set", (block, key), value)
    else:
        change.edit_spec("set", (block,), {key: value})


def _reusing(change: Change, key: str, usual: list[str], spare: list[str]) -> list[str]:
    """`usual`, with spare files in the place of those that do not exist, where the numbers leave no doubt."""
    absent = [path for path in usual if not change.files.kind(path)]
    spare = [path for path in spare if path not in usual]
    if not absent or not spare:
        return usual
    if len(spare) == len(absent):
        places = dict(zip(absent, spare))
        paths = [places.get(path, path) for path in usual]
    elif len(spare) == 1 and absent == usual:  # one checklist grades every increment
        paths = spare
    else:
        change.left.append(f"{listed(spare)} went unused; to use that instead of a draft, set `{key}`")
        return usual
    change.done.append(f"reused {listed(spare)}")
    return paths


def _enable_smoke(change: Change, subject: Subject) -> None:
    path = subject.recipe.smoke.path or SMOKE
    if not subject.settings.smoke_on:
        if subject.settings.root["validators"].value and not subject.settings.root["validators"].entries:
            raise Refused("`validators` is not a mapping; `harness-spec check` says what to write")
        [path] = _reusing(change, "validators.playwright", [SMOKE], spare_smoke_files(change.files))
        _set_in(change, "validators", "playwright", path)
        change.done.append("turned SMOKE on")
    if not change.files.kind(path):
        first = subject.recipe.increments[0]
        graded = (
            [route for _, route in first.checklist.routes if first.prd.routes.matches(route) or subject.app_has(route)]
            if first.checklist
            else []
        )
        journeys = _journeys(first) + [{"route": route.text} for route in graded if not route.method]
        command, address = dev_server(subject.project)
        change.create(path, drafts.smoke_file(journeys, command or f"{UNFILLED}: start the dev server", address))


def _checklist_paths(change: Change, subject: Subject) -> list[str]:
    prds = [each.path for each in subject.settings.prds]
    old = not subject.release.lists_checklists
    if len(prds) > 1 and old:
        raise Refused("before schema 3 one checklist grades every increment; run `harness-spec migrate` first")
    if len(prds) > 1:
        paths = [drafts.checklist_path(prd) for prd in prds]
        unique = len(set(paths)) == len(paths)
        return paths if unique else [f".harness/evals/{number:02}.json" for number in range(1, len(prds) + 1)]
    usual = (OLD_CHECKLIST, CHECKLIST) if old else (CHECKLIST, OLD_CHECKLIST)
    return [next(filter(change.files.kind, usual), usual[0])]


def _enable_evaluate(change: Change, subject: Subject, signer: bool) -> None:
    settings = subject.settings
    paths = [each.path for each in settings.checklists]
    if not paths:
        usual = _checklist_paths(change, subject)
        paths = _reusing(change, settings.checklist_key, usual, spare_checklists(change.files))
        change.edit_spec("set", (settings.checklist_key,), paths if len(paths) > 1 else paths[0])
    if not settings.validator_on:
        _set_in(change, "validator", "enabled", True)
    if not settings.checklists or not settings.validator_on:
        change.done.append("turned EVALUATE on")
    ids = (f"{settings.id_letter}{number}" for number in count(1))
    for path, increment in zip(paths, subject.recipe.increments):
        if not change.files.kind(path):
            journeys = _journeys(increment)
            journeys[-1]["assertions"][0]["signer"] = signer and path == paths[-1]
            change.create(
                path, drafts.checklist_file(settings.root["name"].string, drafts.assertions_of(journeys, ids))
            )


def _enable_chain(change: Change, subject: Subject) -> None:
    project, present = subject.project, subject.settings.root["chainValidation"]
    hardhat = contract_workspaces(project).get("hardhat")
    programs = [program for _, resolution in subject.commands for program in resolution.programs]
    gated = hardhat and any(program.words[0] == "hardhat" for program in programs)
    wanted = drafts.chain_block({}, hardhat_deploy(project) if gated else None)
    if not present.entries:
        change.edit_spec("set", ("chainValidation",), wanted)
    elif not subject.settings.chain_on:
        for key in ("enabled", *(key for key in ("network", "operator") if not present[key])):
            change.edit_spec("set", ("chainValidation", key), wanted[key])
    if not subject.settings.chain_on:
        change.done.append("turned CHAIN on")
    drafts.ignore_signer_file(change, project)


def enable(change: Change, stage: str) -> None:
    before, wanted = change.subject(), STAGES[: STAGES.index(stage) + 1]
    if not before.recipe.increments:
        raise Refused("`prd` names no file; `harness-spec check` says what to write")
    if "SMOKE" in wanted:
        _enable_smoke(change, before)
    if "EVALUATE" in wanted:
        _enable_evaluate(change, before, signer="CHAIN" in wanted)
    if "CHAIN" in wanted:
        _enable_chain(change, before)
    require_usable(before, change.subject())


def disable(change: Change, stage: str) -> None:
    if stage == "ASSERT":
        raise Refused("ASSERT always runs, and cannot be turned off")
    settings, unwanted = change.subject().settings, STAGES[STAGES.index(stage) :]
    if settings.chain_on:
        change.edit_spec("set", ("chainValidation", "enabled"), False)
        change.done.append("turned CHAIN off")
    if "EVALUATE" in unwanted and (settings.validator_on or settings.checklists):
        if settings.validator_on:
            change.edit_spec("set", ("validator", "enabled"), False)
        if settings.checklists:  # a checklist that is named is shown to the generator, even with the stage off
            remove_key(change, (settings.checklist_key,))
        kept = listed(each.path for each in settings.checklists)
        change.done.append("turned EVALUATE off" + (f", and kept {kept}" if kept else ""))
    if "SMOKE" in unwanted and (smoke := settings.validator_file("playwright")):
        remove_key(change, ("validators", "playwright"))
        change.done.append(f"turned SMOKE off, and kept {listed([smoke.path])}")
