"""`enable` and `disable`. Each stage needs the one before it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..documents.edits import Edit, edited
from ..documents.quoting import listed
from ..project.toolchain import dev_server, hardhat_deploy
from ..recipe.model import Increment
from ..recipe.shapes import deviations
from ..recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, SMOKE, STAGES
from ..rulebook.subject import Subject
from . import chain, drafts
from .chain_text import CHAIN_HEADING, chain_lines, gated_contracts
from .change import Change
from .checklists import ChecklistWriter
from .commented import SMOKE_KEY, put_away, take_up
from .drafts import UNFILLED, Data
from .increments import one_checklist_only
from .keys import require_usable
from .prd_edits import PrdEditor
from .prd_text import kept_pages
from .refusal import Refused, located
from .spare_files import spare_checklists, spare_smoke_files
from .time_limits import Measured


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


def _loads(subject: Subject, key: str) -> Callable[[Any], bool]:
    """Whether a block from a comment has no wrong value, once it is switched on. What it lacks is added later."""

    def test(value: Any) -> bool:
        if not isinstance(value, dict):
            return False
        root = edited(subject.settings.root, Edit("", "set", (key,), {**value, "enabled": True}))
        found = deviations(root, subject.settings.shape)
        return not any(each.trail[0] == key and each.kind in ("type", "value") for each in found)

    return test


def _names(change: Change, usual: list[str]) -> Callable[[Any], bool]:
    """Whether paths from a comment are as many as `usual`, and lead to files."""

    def test(value: Any) -> bool:
        paths = value if isinstance(value, list) else [value]
        return len(paths) == len(usual) and all(isinstance(it, str) and change.files.kind(it) for it in paths)

    return test


def _reusing(change: Change, key: str, usual: list[str], spare: list[str]) -> list[str]:
    """`usual`, with spare files in the place of those that do not exist, where the numbers leave no doubt."""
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
        change.left.append(f"{listed(spare)} went unused; to use that instead of {listed(usual)}, set `{key}`")
        return usual
    change.done.append(f"reused {listed(spare)}")
    return paths


def _enable_smoke(change: Change, subject: Subject, measured: Measured) -> None:
    if not subject.settings.smoke_on:
        if subject.settings.root["validators"].value and not subject.settings.root["validators"].entries:
            raise Refused("`validators` is not a mapping; `harness-spec check` says what to write")
        if not take_up(change, SMOKE_KEY, lambda path: path != SMOKE and _names(change, [SMOKE])(path)):
            [path] = _reusing(change, "validators.playwright", [SMOKE], spare_smoke_files(change.files))
            if not take_up(change, SMOKE_KEY, lambda shown: shown == path):
                _set_in(change, "validators", "playwright", path)
        change.done.append("turned SMOKE on")
    path = change.subject().recipe.smoke.path or SMOKE
    if not change.files.kind(path):
        first = subject.recipe.increments[0]
        routes = [route for _, route in first.checklist.routes] if first.checklist else []
        graded = [route for route in routes if first.prd.routes.matches(route) or subject.app_has(route)]
        kept = [route for route in kept_pages(first.prd) if subject.app_has(route)]
        pages = drafts.pages_of(_journeys(first)) + [route.text for route in (*graded, *kept) if not route.method]
        command, address = dev_server(subject.project)
        server = (command or f"{UNFILLED}: start the dev server", address)
        change.create(path, drafts.smoke_file(pages, server, measured))


def _usual_checklists(change: Change, subject: Subject) -> list[str]:
    prds, release = [each.path for each in subject.settings.prds], subject.release
    if len(prds) > 1:
        paths = [drafts.checklist_path(prd, release) for prd in prds]
        unique = len(set(paths)) == len(paths)
        return paths if unique else [f".harness/evals/{number:02}.json" for number in range(1, len(prds) + 1)]
    return [
        next(filter(change.files.kind, (release.usual_checklist, CHECKLIST, OLD_CHECKLIST)), release.usual_checklist)
    ]


def _name_checklists(change: Change, subject: Subject) -> None:
    key, usual = subject.settings.checklist_key, _usual_checklists(change, subject)
    if take_up(change, (key,), lambda shown: shown not in (usual, *usual) and _names(change, usual)(shown)):
        return
    if len(usual) > 1 and not subject.release.lists_checklists:
        raise one_checklist_only(subject, "join the PRDs into one")
    paths = _reusing(change, key, usual, spare_checklists(change.files))
    value = paths if len(paths) > 1 else paths[0]
    if not take_up(change, (key,), lambda shown: shown == value):
        change.edit_spec("set", (key,), value)


def _enable_evaluate(change: Change, subject: Subject, signer: bool) -> None:
    settings = subject.settings
    if not settings.checklists:
        _name_checklists(change, subject)
    if not settings.validator_on:
        take_up(change, ("validator",), _loads(subject, "validator"))
        _set_in(change, "validator", "enabled", True)
    if not settings.checklists or not settings.validator_on:
        change.done.append("turned EVALUATE on")
    recipe = change.subject().recipe
    writer = ChecklistWriter(recipe)
    for increment in recipe.increments:
        if increment.checklist and not change.files.kind(increment.checklist.path):
            journeys = _journeys(increment)
            journeys[-1]["assertions"][0]["signer"] = signer and increment.checklist is recipe.checklists[-1]
            change.create(increment.checklist.path, writer.text(subject, increment.number, journeys))


def _write_chain_block(change: Change, subject: Subject) -> None:
    """From the author's commented block, where there is one, with whatever that lacks."""
    key, deploy = "chainValidation", None
    take_up(change, (key,), _loads(subject, key))
    present = change.spec.root[key]
    if "hardhat" in gated_contracts(subject) and not present["deploy"]:
        files = [each.prd.deliverables for each in subject.recipe.increments]
        deploy = hardhat_deploy(subject.project, chain.deploy_tags(change, subject.settings.value("name") or "", files))
    wanted = chain.chain_block({"env_vars": [it.string for it in present["expose"]["envVars"].strings]}, deploy)
    if not present.entries:
        change.edit_spec("set", (key,), wanted)
        return
    for name in (name for name in wanted if name == "enabled" or not present[name]):
        change.edit_spec("set", (key, name), wanted[name])
    if deploy and present["expose"]:
        change.edit_spec("set", (key, "expose", "envVars"), wanted["expose"]["envVars"])


def _enable_chain(change: Change, subject: Subject) -> None:
    present, is_new = subject.settings.root["chainValidation"], not subject.settings.root["chainValidation"].entries
    if is_new:
        _write_chain_block(change, subject)
        chain.fund_signer(change, change.spec.root["chainValidation"]["fundingHbar"].value)
        before, after = chain_lines(subject), chain_lines(change.subject())
        for prd in (prd for prd in subject.recipe.prds if not prd.markdown.problem):
            PrdEditor(change, prd.path).revise_section(CHAIN_HEADING, before, after, create=True)
        change.done.append("told each PRD who deploys and signs")
    elif not subject.settings.chain_on:
        wanted = chain.chain_block({}, None)
        for key in ("enabled", *(key for key in ("network", "operator") if not present[key])):
            change.edit_spec("set", ("chainValidation", key), wanted[key])
    if not subject.settings.chain_on:
        change.done.append("turned CHAIN on")
    chain.prepare_project(change, is_new)


def enable(change: Change, stage: str, measured: Measured) -> None:
    before, wanted = change.subject(), STAGES[: STAGES.index(stage) + 1]
    if not before.recipe.increments:
        raise Refused("`prd` names no file; `harness-spec check` says what to write")
    if "SMOKE" in wanted:
        _enable_smoke(change, before, measured)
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
        if settings.deploys:
            change.left.append("nothing is deployed now; see that no PRD counts on a deploy")
    if "EVALUATE" in unwanted and (settings.validator_on or settings.checklists):
        if settings.validator_on:
            change.edit_spec("set", ("validator", "enabled"), False)
        if settings.checklists:  # a checklist that is named is shown to the generator, even with the stage off
            put_away(change, (settings.checklist_key,))
        kept = listed(each.path for each in settings.checklists)
        change.done.append("turned EVALUATE off" + (f", and kept {kept}" if kept else ""))
    if "SMOKE" in unwanted and (smoke := settings.validator_file("playwright")):
        put_away(change, SMOKE_KEY)
        change.done.append(f"turned SMOKE off, and kept {listed([smoke.path])}")
