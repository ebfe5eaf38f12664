"""Write a recipe of schema 2 or 3 from a brief into a draft."""

from __future__ import annotations

import re
from pathlib import Path

from ...project.gate_commands import dev_server, hardhat_deploy
from ...project.installed_harness import pin_command
from ...recipe.prd import Prd
from ...recipe.routes import parse_route
from ...recipe.spec_keys import COMMANDS, PRD, SMOKE, STATIC, spec_schema
from ...releases.known_releases import CURRENT, Release
from ...rule_api.context import CheckContext
from ..generate import chain_settings, recipe_files
from ..generate.assert_gates import project_settings, with_page_files
from ..generate.brief import BRIEF_SHAPE, default_of
from ..generate.brief_pages import with_pages_in_app
from ..generate.checklists import AssertionNumbers, ChecklistWriter
from ..generate.extra_files import extra_files
from ..generate.markdown_text import trimmed
from ..generate.merge_increments import merge_increments
from ..generate.prd_text import PrdWriter
from ..generate.recipe_files import Data
from ..generate.time_limits import MeasuredSeconds
from ..write.change import Change
from ..write.editor.render_values import dump_yaml, quoted, yaml_writer
from ..write.generated_file import GeneratedFile
from .brief_mistakes import stages_of

CHECKLIST_ROLE = "checklist"
UNUSED_ASSERTIONS_NOTICE = "the brief's assertions were not written, because EVALUATE is off"


def _recipe_file_text(values: Data, release: Release) -> str:
    """Return the template's paragraphs that have a value. A stage that has no value is shown as a comment."""
    template = (Path(__file__).parents[1] / "template.yaml").read_text(encoding="utf-8")
    checklist_line = "{0.checklist_key}: {0.usual_checklist}"
    paragraphs = []
    for paragraph in template.replace(checklist_line.format(CURRENT), checklist_line.format(release)).split("\n\n"):
        yaml = yaml_writer()
        section = yaml.load(paragraph)
        first = next(iter(section))
        if first in values:
            for key in section:
                section[key] = quoted(values[key])
            paragraphs.append(dump_yaml(yaml, section).rstrip("\n"))
        elif first in ("validators", release.checklist_key, "chainValidation"):
            paragraphs.append(re.sub(r"(?m)^(?!#)", "#   ", paragraph.rstrip()))
    return "\n\n".join(paragraphs) + "\n"


def _chosen_settings(brief: Data, release: Release) -> Data:
    """Return the recipe keys that the brief sets. A default is left out, unless this release has another default."""
    values = {"schemaVersion": release.schema, **{key: trimmed(brief[key]) for key in ("name", "description")}}
    for key, brief_key in (("agent", "agent"), ("maxAttempts", "max_attempts")):
        default = default_of(BRIEF_SHAPE, brief_key)
        if (value := brief.get(brief_key) or default) != default or default != default_of(spec_schema(release), key):
            values[key] = value
    return values


def _increments_for_release(
    change: Change, context: CheckContext, brief: Data, stages: tuple[str, ...], release: Release
) -> list[Data]:
    """Return the increments in a form that this release can grade, with a gate that fails before the work is done."""
    increments = [with_pages_in_app(change, context.project, step, step["journeys"]) for step in brief["increments"]]
    if len(increments) > 1 and "EVALUATE" in stages and not release.lists_checklists:
        change.done.append(
            f"merged the {len(increments)} increments into one, because on {release.version} one checklist grades "
            "them all. Assertions with `repeat: false` in the earlier ones were left out. To keep them apart, run "
            f"`{pin_command(context.project, CURRENT)}` and then `harness-spec new --force` with this brief"
        )
        increments = [merge_increments(increments)]
    first, *later = increments
    return [first if "SMOKE" in stages else with_page_files(context, first, first["journeys"]), *later]


def _chain_block(change: Change, context: CheckContext, brief: Data) -> Data:
    """Return the value of `chainValidation`."""
    wanted, deploy = brief.get("chain") or {}, None
    if brief.get("contracts") == "hardhat":
        files = [increment.get("files") or [] for increment in brief["increments"]]
        tags: list[str] = []
        if "deploy" not in wanted:
            tags = wanted.get("tags") or chain_settings.deploy_tags(change, brief["name"], files)
        deploy = hardhat_deploy(context.project, tags)
    return chain_settings.chain_block(wanted, deploy)


def _smoke_text(context: CheckContext, brief: Data, measured: MeasuredSeconds) -> str:
    """Return a smoke file that visits the first increment's pages, and the kept pages that exist by then."""
    first = brief["increments"][0]
    pages = recipe_files.pages_of(first["journeys"])
    for increment in brief["increments"]:
        pages += [
            path for path in increment.get("keep") or () if increment is first or context.app_has(parse_route(path))
        ]
    command, address = dev_server(context.project)
    server = (brief.get("server") or command, address)
    return recipe_files.smoke_file(pages, server, measured, strict=brief.get("fail_on_console_error", True))


def _write_prds_and_checklists(
    change: Change, increments: list[Data], prds: list[str], checklists: list[str], numbers: AssertionNumbers
) -> None:
    """Write the PRDs and checklists. Call this after the gates are written, because a PRD lists them."""
    for path in (*prds, *checklists):  # so that the files of the last time are not read
        change.put(path, None)
    context = change.context()
    prd_writer, checklist_writer = PrdWriter(context), ChecklistWriter(context.recipe, numbers)
    earlier: list[Prd] = []
    for path, increment in zip(prds, increments):
        change.put(path, prd_writer.text(increment, earlier))
        earlier.append(Prd(change.files.markdown(path)))
    for number, (path, increment) in enumerate(zip(checklists, increments), 1):
        change.put(path, checklist_writer.text(context, number, increment["journeys"]))


def _write_settings(
    change: Change,
    context: CheckContext,
    brief: Data,
    stages: tuple[str, ...],
    release: Release,
    measured: MeasuredSeconds,
) -> None:
    """Write the recipe file and the validators."""
    increments = brief["increments"]
    prds, checklists = _prd_and_checklist_paths(increments, stages, release)
    values, static, commands = project_settings(brief, context.project, measured)
    values.update(_chosen_settings(brief, release))
    if len(prds) > 1:
        values["prd"] = prds
    files = {STATIC: recipe_files.json_file(static), COMMANDS: recipe_files.json_file(commands)}
    if "SMOKE" in stages:
        values["validators"] = {"playwright": SMOKE}
        files[SMOKE] = _smoke_text(context, brief, measured)
    if checklists:
        values[release.checklist_key] = checklists if len(prds) > 1 else checklists[0]
        values["validator"] = {"enabled": True}
    elif any(journey.get("assertions") for increment in increments for journey in increment["journeys"]):
        change.left.append(UNUSED_ASSERTIONS_NOTICE)
    if "CHAIN" in stages:
        values["chainValidation"] = _chain_block(change, context, brief)
    for path, text in {change.location.spec: _recipe_file_text(values, release), **files}.items():
        change.put(path, text)


def _prd_and_checklist_paths(
    increments: list[Data], stages: tuple[str, ...], release: Release
) -> tuple[list[str], list[str]]:
    """Return the paths of the PRDs, and those of the checklists."""
    prds = (
        [recipe_files.prd_path(number, increment["title"]) for number, increment in enumerate(increments, 1)]
        if increments[1:]
        else [PRD]
    )
    return prds, [recipe_files.checklist_path(prd, release) for prd in prds if "EVALUATE" in stages]


def render_recipe(
    draft: Change,
    context: CheckContext,
    brief: Data,
    release: Release,
    measured: MeasuredSeconds,
    numbers: AssertionNumbers,
) -> list[GeneratedFile]:
    """Return all files of the recipe. This replaces the brief's increments with those that the release can grade."""
    stages, spec = stages_of(brief), draft.location.spec
    increments = brief["increments"] = _increments_for_release(draft, context, brief, stages, release)
    prds, checklists = _prd_and_checklist_paths(increments, stages, release)
    _write_settings(draft, context, brief, stages, release, measured)
    _write_prds_and_checklists(draft, increments, prds, checklists, numbers)
    if "CHAIN" in stages:
        chain_settings.fund_signer(draft, (brief.get("chain") or {}).get("funding_hbar"))

    def generated(path: str, role: str = "", increment: int | None = None) -> GeneratedFile:
        return GeneratedFile(path, draft.pending[path] or "", role=role, increment=increment)

    return [
        generated(spec),
        *(generated(path, "prd", index) for index, path in enumerate(prds)),
        *(generated(path) for path in (STATIC, COMMANDS, SMOKE) if path in draft.pending),
        *(generated(path, CHECKLIST_ROLE, index) for index, path in enumerate(checklists)),
        *extra_files(draft, brief, prds),
    ]
