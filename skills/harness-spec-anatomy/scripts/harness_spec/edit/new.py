"""`new`: write a whole recipe from a brief and the project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from ..checker.build_context import build_context
from ..parsing.escaping import format_list
from ..parsing.nodes import Document, Node
from ..project.gate_commands import contract_workspaces, dev_server, hardhat_deploy, release_to_write
from ..project.installed_harness import pin_command
from ..recipe.init_skeleton import began_as_skeleton, is_untouched_skeleton
from ..recipe.model import Recipe
from ..recipe.prd import Prd
from ..recipe.routes import parse_route
from ..recipe.spec_keys import COMMANDS, PRD, SMOKE, SPEC, STAGES, STATIC, spec_schema
from ..releases.known_releases import CURRENT, SUCCESSOR_FILE, Release
from ..rule_api.context import CheckContext
from ..rule_api.hits import Hit
from .generate import chain_settings, hand_off, recipe_files
from .generate.assert_gates import project_settings, with_page_files
from .generate.brief import BRIEF_SHAPE, default_of
from .generate.brief_errors import (
    errors_in_output,
    increment_errors,
    path_errors,
    raise_if_any,
    requested_files,
    schema_errors,
)
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter
from .generate.markdown_text import trimmed
from .generate.merge_increments import merge_increments
from .generate.prd_text import PrdWriter
from .generate.recipe_files import Data
from .generate.successor.new import new_for_successor
from .generate.time_limits import MeasuredSeconds
from .write.change import Change
from .write.editor.render_values import dump_yaml, quoted, yaml_writer
from .write.errors import EditError


def _stages(brief: Node) -> tuple[str, ...]:
    """Return the stages that the brief names, and all stages before them."""
    return STAGES[: 1 + max((STAGES.index(stage.string.upper()) for stage in brief["stages"].items), default=0)]


def _chain_errors(brief: Node, stages: tuple[str, ...]) -> Iterator[Hit]:
    if brief["chain"].entries and "CHAIN" not in stages:
        yield Hit(
            brief["chain"].key_or_self, "`chain` has no effect without the CHAIN stage", "add `chain` to `stages`"
        )
    if brief["chain"]["tags"].items and (brief["chain"]["deploy"] or brief["contracts"].string != "hardhat"):
        remedy = "use it with `contracts: hardhat` and without `deploy`"
        yield Hit(brief["chain"]["tags"].key_or_self, "`tags` belongs to the deploy command that `new` writes", remedy)
    if "CHAIN" in stages and not any(node["signer"].value is True for node in brief["increments"].walk()):
        message = "CHAIN would fund a test signer that no assertion uses"
        yield Hit(brief["stages"], message, "set `signer: true` on the assertion that makes a transaction")


def _brief_errors(brief: Node, context: CheckContext) -> Iterator[Hit]:
    """Yield the mistakes in a brief that its schema cannot show."""
    stages, increments, project = _stages(brief), brief["increments"].items, context.project
    yield from increment_errors(increments, context, built=[], graded="EVALUATE" in stages, chain="CHAIN" in stages)
    yield from path_errors(brief["forbidden_workspaces"].strings)
    if brief["max_attempts"].type == "number" and brief["max_attempts"].value % 1:
        yield Hit(brief["max_attempts"], "this is not a whole number", "write a whole number that is 1 or more")
    yield from _chain_errors(brief, stages)
    if "SMOKE" in stages and not brief["server"].string and not dev_server(project)[0]:
        yield Hit(brief["stages"], "SMOKE needs a dev server, and no script starts one", "set `server` to its command")
    if brief["contracts"].string not in ("", "none", *contract_workspaces(project)):
        yield Hit(brief["contracts"], f"the project has no {brief['contracts'].string} workspace", "write `none`")
    forbidden_folders = tuple(
        f"{posixpath.normpath(folder.string)}/" for folder in brief["forbidden_workspaces"].strings
    )
    for file in (file for increment in increments for file in requested_files(increment)):
        if posixpath.normpath(file.string).startswith(forbidden_folders):
            yield Hit(file, "this file is in a forbidden workspace", "remove one of the two")


def _recipe_file_text(values: Data, release: Release) -> str:
    """Return the template's paragraphs that have a value. A stage that has no value is shown as a comment."""
    template = Path(__file__).with_name("template.yaml").read_text(encoding="utf-8")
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
            f"`{pin_command(context.project, CURRENT)}` and then run this command again with --force"
        )
        increments = [merge_increments(increments)]
    first, *later = increments
    return [first if "SMOKE" in stages else with_page_files(context, first, first["journeys"]), *later]


def _overwrite_error(recipe: Recipe, paths: list[str]) -> EditError:
    if began_as_skeleton(recipe):
        remedy = "it came from `init`, but you may have edited it, so"
    elif recipe.usable and not recipe.spec.root["schemaVersion"]:
        remedy = "if this old recipe came with the template,"
    else:
        remedy = "extend the recipe with `add-journey`, `add-increment`, `enable` or `set`, or"
    return EditError(
        f"{format_list(paths)} would be overwritten; {remedy} pass --force to replace it "
        "(uncommitted text is kept in a copy)"
    )


def _prepare_to_replace(change: Change, context: CheckContext, paths: list[str], force: bool) -> None:
    """Refuse to replace files without `force`, apart from `init`'s unedited ones. List the files that become unused."""
    recipe, files = context.recipe, context.project.files
    skeleton = [recipe.spec.path, PRD, STATIC, COMMANDS] if is_untouched_skeleton(recipe) else []
    existing = [path for path in paths if files.kind(path) and path not in skeleton]
    if existing and not force:
        raise _overwrite_error(recipe, existing)
    if skeleton and PRD not in paths and files.kind(PRD):
        change.put(PRD, None)
        change.done.append(f"removed the placeholder {PRD}")
    unused = [part.reference.path for part in recipe.parts if part.reference.path not in (*paths, *skeleton)]
    if any(files.kind(path) for path in unused):
        change.left.append(f"the recipe no longer uses {format_list(unused)}")


def _require_app(context: CheckContext) -> None:
    """Raise EditError if the project has no usable package.json."""
    project = context.project
    problem = project.root.manifest.problem
    if not project.root.manifest.root.entries:
        why = problem.message if problem else "it holds no keys"
        init = f"`npx hedera-harness@{CURRENT.version} init` creates an app in an empty folder"
        raise EditError(f"a recipe needs an app, but there is no usable package.json here ({why}); {init}")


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


def _write_prds_and_checklists(change: Change, increments: list[Data], prds: list[str], checklists: list[str]) -> None:
    """Write the PRDs and checklists. Call this after the gates are written, because a PRD lists them."""
    context = change.context()
    prd_writer, checklist_writer = PrdWriter(context), ChecklistWriter(context.recipe, fresh=True)
    earlier: list[Prd] = []
    for path, increment in zip(prds, increments):
        change.put(path, prd_writer.text(increment, earlier))
        earlier.append(Prd(change.files.markdown(path)))
    for number, (path, increment) in enumerate(zip(checklists, increments), 1):
        change.put(path, checklist_writer.text(context, number, increment["journeys"]))


def _write_files(
    change: Change,
    context: CheckContext,
    brief: Data,
    stages: tuple[str, ...],
    release: Release,
    measured: MeasuredSeconds,
) -> None:
    """Write the recipe file and all files that it names."""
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
        change.left.append("the brief's assertions were not written, because EVALUATE is off")
    if "CHAIN" in stages:
        values["chainValidation"] = _chain_block(change, context, brief)
    for path, text in {change.location.spec: _recipe_file_text(values, release), **files}.items():
        change.put(path, text)
    _write_prds_and_checklists(change, increments, prds, checklists)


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


def new(change: Change, brief: Document, force: bool, schema: int | None, measured: MeasuredSeconds) -> None:
    """Write a recipe from `brief`. With `force`, replace the files that exist."""
    if schema and change.location.spec == SUCCESSOR_FILE:
        change.switch_recipe_file(SPEC)
    context = build_context(change.location)
    _require_app(context)
    raise_if_any(schema_errors(brief, BRIEF_SHAPE))
    if context.on_successor and not schema:
        return new_for_successor(change, context, brief, force)
    if context.recipe.foreign:
        raise EditError(f"{context.recipe.spec.path} is another tool's file; name another recipe file with --root")
    raise_if_any(_brief_errors(brief.root, context))

    data, stages, release = brief.root.plain(), _stages(brief.root), release_to_write(context.versions.harness, schema)
    data["increments"] = _increments_for_release(change, context, data, stages, release)
    prds, checklists = _prd_and_checklist_paths(data["increments"], stages, release)
    paths = [change.location.spec, *prds, STATIC, COMMANDS, *([SMOKE] if "SMOKE" in stages else []), *checklists]
    _prepare_to_replace(change, context, paths, force)
    change.done += [f"wrote {path}" for path in paths]
    _write_files(change, context, data, stages, release, measured)
    if "CHAIN" in stages:
        chain_settings.fund_signer(change, (data.get("chain") or {}).get("funding_hbar"))
        chain_settings.prepare_project(change)
    hand_off.ask_to_confirm_ids(change, data["increments"])
    hand_off.list_steps_before_run(change)
    raise_if_any(errors_in_output(change, brief))
