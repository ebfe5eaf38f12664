"""`new`: a whole recipe from a brief and the project."""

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
from ..recipe.prd import Prd
from ..recipe.routes import parse_route
from ..recipe.spec_keys import COMMANDS, PRD, SMOKE, SPEC, STAGES, STATIC, spec_shape
from ..releases.known_releases import CURRENT, SUCCESSOR_FILE, Release
from ..rule_api.context import CheckContext
from ..rule_api.hits import Hit
from .generate import chain_settings, hand_off, recipe_files
from .generate.assert_gates import project_settings, with_page_files
from .generate.brief import BRIEF_SHAPE, default_of
from .generate.brief_errors import caused_faults, files_of, increment_faults, path_faults, refuse_any, shape_faults
from .generate.brief_pages import with_pages_in_app
from .generate.checklists import ChecklistWriter
from .generate.markdown_text import trimmed
from .generate.merge_increments import as_one
from .generate.prd_text import PrdWriter
from .generate.recipe_files import Data
from .generate.successor.new import new_for_successor
from .generate.time_limits import Measured
from .write.change import Change
from .write.editor.render_values import dumped, quoted, round_trip
from .write.errors import EditError


def _stages(brief: Node) -> tuple[str, ...]:
    return STAGES[: 1 + max((STAGES.index(each.string.upper()) for each in brief["stages"].items), default=0)]


def _faults(brief: Node, context: CheckContext) -> Iterator[Hit]:
    stages, increments, project = _stages(brief), brief["increments"].items, context.project
    yield from increment_faults(increments, context, [], "EVALUATE" in stages, "CHAIN" in stages)
    yield from path_faults(brief["forbidden_workspaces"].strings)
    if brief["max_attempts"].type == "number" and brief["max_attempts"].value % 1:
        yield Hit(brief["max_attempts"], "this is not a whole number", "write one from 1 up")
    if brief["chain"].entries and "CHAIN" not in stages:
        yield Hit(brief["chain"].head, "`chain` has no effect without that stage", "add `chain` to `stages`")
    if brief["chain"]["tags"].items and (brief["chain"]["deploy"] or brief["contracts"].string != "hardhat"):
        remedy = "use it with `contracts: hardhat` and without `deploy`"
        yield Hit(brief["chain"]["tags"].head, "`tags` belongs to the deploy command that `new` writes", remedy)
    if "CHAIN" in stages and not any(node["signer"].value is True for node in brief["increments"].walk()):
        message = "CHAIN would fund a test signer that no assertion uses"
        yield Hit(brief["stages"], message, "set `signer: true` on the assertion that makes a transaction")
    if "SMOKE" in stages and not brief["server"].string and not dev_server(project)[0]:
        yield Hit(brief["stages"], "SMOKE needs a dev server, and no script starts one", "name its command as `server`")
    if brief["contracts"].string not in ("", "none", *contract_workspaces(project)):
        yield Hit(brief["contracts"], f"the project has no {brief['contracts'].string} workspace", "write `none`")
    closed = tuple(f"{posixpath.normpath(each.string)}/" for each in brief["forbidden_workspaces"].strings)
    for file in (file for increment in increments for file in files_of(increment)):
        if posixpath.normpath(file.string).startswith(closed):
            yield Hit(file, "this file lies in a forbidden workspace", "remove one of the two")


def _recipe_file(values: Data, release: Release) -> str:
    """The template's paragraphs that have a value. A stage that has none is shown as a comment."""
    template = Path(__file__).with_name("template.yaml").read_text(encoding="utf-8")
    named = "{0.checklist_key}: {0.usual_checklist}"
    paragraphs = []
    for paragraph in template.replace(named.format(CURRENT), named.format(release)).split("\n\n"):
        yaml = round_trip()
        section = yaml.load(paragraph)
        first = next(iter(section))
        if first in values:
            for key in section:
                section[key] = quoted(values[key])
            paragraphs.append(dumped(yaml, section).rstrip("\n"))
        elif first in ("validators", release.checklist_key, "chainValidation"):
            paragraphs.append(re.sub(r"(?m)^(?!#)", "#   ", paragraph.rstrip()))
    return "\n\n".join(paragraphs) + "\n"


def _choices(brief: Data, release: Release) -> Data:
    """A default is not restated, unless it is another one in this release."""
    values = {"schemaVersion": release.schema, **{key: trimmed(brief[key]) for key in ("name", "description")}}
    for key, chosen in (("agent", "agent"), ("maxAttempts", "max_attempts")):
        usual = default_of(BRIEF_SHAPE, chosen)
        if (value := brief.get(chosen) or usual) != usual or usual != default_of(spec_shape(release), key):
            values[key] = value
    return values


def _fitted(
    change: Change, context: CheckContext, brief: Data, stages: tuple[str, ...], release: Release
) -> list[Data]:
    """The increments, as this release can grade them and with something that fails before the work is done."""
    increments = [with_pages_in_app(change, context.project, step, step["journeys"]) for step in brief["increments"]]
    if len(increments) > 1 and "EVALUATE" in stages and not release.lists_checklists:
        change.done.append(
            f"made the {len(increments)} increments one, without assertions that only hold on the way, since on "
            f"{release.version} one checklist grades them all. To keep them apart, run "
            f"`{pin_command(context.project, CURRENT)}` and then `new --force`"
        )
        increments = [as_one(increments)]
    first, *later = increments
    return [first if "SMOKE" in stages else with_page_files(context, first, first["journeys"]), *later]


def _make_room(change: Change, context: CheckContext, paths: list[str], force: bool) -> list[str]:
    """Gives the files that will be replaced or removed."""
    recipe, files = context.recipe, context.project.files
    skeleton = [recipe.spec.path, PRD, STATIC, COMMANDS] if is_untouched_skeleton(recipe) else []
    taken = [path for path in paths if files.kind(path) and path not in skeleton]
    if taken and not force:
        remedy = "extend the recipe with `add-journey`, `add-increment`, `enable` or `set`, or"
        if began_as_skeleton(recipe):
            remedy = "it came from `init`, but may hold your words:"
        elif recipe.usable and not recipe.spec.root["schemaVersion"]:
            remedy = "if this old recipe came with the template,"
        raise EditError(
            f"{format_list(taken)} would be overwritten; {remedy} pass --force to replace it and keep a copy"
        )
    if skeleton and PRD not in paths and files.kind(PRD):
        change.put(PRD, None)
        change.done.append(f"removed the placeholder {PRD}")
    if unused := [p.reference.path for p in recipe.parts if p.reference.path not in (*paths, *skeleton)]:
        change.left += [f"the recipe no longer uses {format_list(unused)}"] if any(map(files.kind, unused)) else []
    return [*skeleton, *taken]


def _require_app(context: CheckContext) -> None:
    project = context.project
    problem = project.root.manifest.problem
    if not project.root.manifest.root.entries:
        why = problem.message if problem else "it holds no keys"
        init = f"`npx hedera-harness@{CURRENT.version} init` scaffolds one in an empty folder"
        raise EditError(f"a recipe lives inside an app, but there is no usable package.json here ({why}); {init}")


def _chain_block(change: Change, context: CheckContext, brief: Data) -> Data:
    wanted, deploy = brief.get("chain") or {}, None
    if brief.get("contracts") == "hardhat":
        files = [each.get("files") or [] for each in brief["increments"]]
        tags = (
            [] if "deploy" in wanted else wanted.get("tags") or chain_settings.deploy_tags(change, brief["name"], files)
        )
        deploy = hardhat_deploy(context.project, tags)
    return chain_settings.chain_block(wanted, deploy)


def _write(
    change: Change, context: CheckContext, brief: Data, stages: tuple[str, ...], release: Release, measured: Measured
) -> None:
    increments, (prds, checklists) = brief["increments"], _paths(brief["increments"], stages, release)
    values, static, commands = project_settings(brief, context.project, measured)
    values.update(_choices(brief, release), **({"prd": prds} if len(prds) > 1 else {}))
    files = {STATIC: recipe_files.json_file(static), COMMANDS: recipe_files.json_file(commands)}
    if "SMOKE" in stages:
        values["validators"] = {"playwright": SMOKE}
        kept = [path for each in increments for path in each.get("keep") or ()]
        now = [path for path in kept if path in (increments[0].get("keep") or ()) or context.app_has(parse_route(path))]
        command, address = dev_server(context.project)
        server, strict = (brief.get("server") or command, address), brief.get("fail_on_console_error", True)
        files[SMOKE] = recipe_files.smoke_file(
            [*recipe_files.pages_of(increments[0]["journeys"]), *now], server, measured, strict
        )
    if checklists:
        values.update({release.checklist_key: checklists if len(prds) > 1 else checklists[0]})
        values["validator"] = {"enabled": True}
    elif any(journey.get("assertions") for each in increments for journey in each["journeys"]):
        change.left.append("the brief's assertions were not written, as EVALUATE is off")
    if "CHAIN" in stages:
        values["chainValidation"] = _chain_block(change, context, brief)
    for path, text in {change.location.spec: _recipe_file(values, release), **files}.items():
        change.put(path, text)

    gated = change.context()
    prd_writer, checklist_writer, earlier = PrdWriter(gated), ChecklistWriter(gated.recipe, fresh=True), list[Prd]()
    for path, increment in zip(prds, increments):
        change.put(path, prd_writer.text(increment, earlier))
        earlier.append(Prd(change.files.markdown(path)))
    for number, (path, increment) in enumerate(zip(checklists, increments), 1):
        change.put(path, checklist_writer.text(gated, number, increment["journeys"]))


def _paths(increments: list[Data], stages: tuple[str, ...], release: Release) -> tuple[list[str], list[str]]:
    """Of the PRDs, and of the checklists."""
    prds = (
        [recipe_files.prd_path(n, each["title"]) for n, each in enumerate(increments, 1)] if increments[1:] else [PRD]
    )
    return prds, [recipe_files.checklist_path(prd, release) for prd in prds if "EVALUATE" in stages]


def new(change: Change, brief: Document, force: bool, schema: int | None, measured: Measured) -> None:
    if schema and change.location.spec == SUCCESSOR_FILE:
        change.turn_to(SPEC)
    context = build_context(change.location)
    _require_app(context)
    refuse_any(shape_faults(brief, BRIEF_SHAPE))
    if context.on_successor and not schema:
        return new_for_successor(change, context, brief, force)
    if context.recipe.foreign:
        raise EditError(f"{context.recipe.spec.path} is another tool's file; name another recipe file with --root")
    refuse_any(_faults(brief.root, context))

    data, stages, release = brief.root.plain(), _stages(brief.root), release_to_write(context.versions.harness, schema)
    data["increments"] = _fitted(change, context, data, stages, release)
    prds, checklists = _paths(data["increments"], stages, release)
    paths = [change.location.spec, *prds, STATIC, COMMANDS, *([SMOKE] if "SMOKE" in stages else []), *checklists]
    replaced = _make_room(change, context, paths, force)
    change.done += [f"wrote {path}" for path in paths]
    _write(change, context, data, stages, release, measured)
    if "CHAIN" in stages:
        chain_settings.fund_signer(change, (data.get("chain") or {}).get("funding_hbar"))
        chain_settings.prepare_project(change)
    change.keep_copies(replaced)
    hand_off.confirm_ids(change, data["increments"])
    hand_off.before_the_run(change)
    refuse_any(caused_faults(change, brief))
