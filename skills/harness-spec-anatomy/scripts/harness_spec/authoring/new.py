"""`new`: a whole recipe from a brief and the project."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from ..checking.gather import gather
from ..documents.nodes import Document, Node
from ..documents.quoting import listed
from ..project.app import Project
from ..project.harness import SUCCESSOR_FILE
from ..project.scripts import created_by_install
from ..project.toolchain import app_package, contract_workspaces, dev_server, gate_commands, hardhat_deploy
from ..recipe.skeleton import is_untouched_skeleton
from ..recipe.spec_keys import COMMANDS, PRD, SMOKE, STAGES, STATIC
from ..releases.table import CURRENT
from ..rulebook.hits import Hit
from . import drafts
from .brief import BRIEF_SHAPE
from .brief_faults import caused_faults, increment_faults, path_faults, refuse_any, shape_faults
from .change import Change
from .drafts import Data
from .editor.fragments import dumped, quoted, round_trip
from .prd_text import prd_text
from .refusal import Refused

_STAGE_KEYS = ("validators", "eval", "chainValidation")


def _stages(brief: Node) -> tuple[str, ...]:
    return STAGES[: 1 + max((STAGES.index(each.string.upper()) for each in brief["stages"].items), default=0)]


def _faults(brief: Node, project: Project) -> Iterator[Hit]:
    stages, increments = _stages(brief), brief["increments"].items
    yield from increment_faults(increments, "EVALUATE" in stages, "CHAIN" in stages)
    yield from path_faults(brief["forbidden_workspaces"])
    if brief["max_attempts"].type == "number" and brief["max_attempts"].value % 1:
        yield Hit(brief["max_attempts"], "this is not a whole number", "write one from 1 up")
    if brief["chain"].entries and "CHAIN" not in stages:
        yield Hit(brief["chain"].head, "`chain` has no effect without that stage", "add `chain` to `stages`")
    if "CHAIN" in stages and not any(node["signer"].value is True for node in brief["increments"].walk()):
        message = "CHAIN would fund a test signer that no assertion uses"
        yield Hit(brief["stages"], message, "set `signer: true` on the assertion that makes a transaction")
    if "SMOKE" in stages and not brief["server"].string and not dev_server(project)[0]:
        yield Hit(brief["stages"], "SMOKE needs a dev server, and no script starts one", "name its command as `server`")
    if brief["contracts"].string not in ("", "none", *contract_workspaces(project)):
        yield Hit(brief["contracts"], f"the project has no {brief['contracts'].string} workspace", "write `none`")
    closed = tuple(f"{posixpath.normpath(each.string)}/" for each in brief["forbidden_workspaces"].strings)
    for file in (file for increment in increments for file in increment["files"].strings):
        if posixpath.normpath(file.string).startswith(closed):
            yield Hit(file, "this file lies in a forbidden workspace", "remove one of the two")


def _recipe_file(values: Data) -> str:
    """The template's paragraphs that have a value. A stage that has none is shown as a comment."""
    paragraphs = []
    for paragraph in Path(__file__).with_name("template.yaml").read_text(encoding="utf-8").split("\n\n"):
        yaml = round_trip()
        section = yaml.load(paragraph)
        first = next(iter(section))
        if first in values:
            for key in section:
                section[key] = quoted(values[key])
            paragraphs.append(dumped(yaml, section).rstrip())
        elif first in _STAGE_KEYS:
            paragraphs.append(re.sub(r"(?m)^(?!#)", "#   ", paragraph.rstrip()))
    return "\n\n".join(paragraphs) + "\n"


def _project_settings(brief: Data, project: Project) -> tuple[Data, Data, Data]:
    """The recipe file's share, the static validator and the command validator."""
    contracts = brief.get("contracts") or "none"
    commands = [{"name": name, "command": line} for name, line in gate_commands(project, contracts).items()]
    created, app = created_by_install(project), app_package(project)
    workspaces = [app.folder] if app is not project.root and app.path(".env") not in created else []
    forbidden = [path for path in (".env", *(f"{folder}/.env" for folder in workspaces)) if path not in created]
    declared = project.declared_manager if project.declared_manager.startswith(project.manager) else ""
    constraints = {
        "packageManager": declared or project.manager,
        "workspaces": workspaces,
        "forbiddenWorkspaces": brief.get("forbidden_workspaces"),
    }
    values: Data = {"baseline": {"commands": commands}, "constraints": {k: v for k, v in constraints.items() if v}}
    if ".env" in created:
        values.update(forbiddenFiles=forbidden, secretScan={"failOnFiles": forbidden})
    required = dict.fromkeys([app.manifest.path, *(brief["increments"][0].get("files") or ())])
    static: Data = {"fileAssertions": {"required": list(required), "forbidden": forbidden}}
    if declared and (written := project.root.manifest.root["packageManager"].string):
        static["jsonAssertions"] = [{"file": "package.json", "path": "packageManager", "equals": written}]
    return values, static, {"commands": commands}


def _files(change: Change, brief: Data, stages: tuple[str, ...], project: Project) -> dict[str, str]:
    increments, several = brief["increments"], len(brief["increments"]) > 1
    prds = [drafts.prd_path(n, each["title"]) if several else PRD for n, each in enumerate(increments, 1)]
    values, static, commands = _project_settings(brief, project)
    values.update(schemaVersion=3, name=brief["name"].strip(), description=brief["description"].strip())
    for key, chosen, default in (("agent", "agent", "claude"), ("maxAttempts", "max_attempts", 3)):
        values.update({key: brief[chosen]} if brief.get(chosen) not in (None, default) else {})
    values.update({"prd": prds} if several else {})
    files = {path: prd_text(each, project.manager, path != prds[0]) for path, each in zip(prds, increments)}
    files.update({STATIC: drafts.json_file(static), COMMANDS: drafts.json_file(commands)})
    if "SMOKE" in stages:
        values["validators"] = {"playwright": SMOKE}
        command, address = dev_server(project)
        files[SMOKE] = drafts.smoke_file(increments[0]["journeys"], brief.get("server") or command, address)
    if "EVALUATE" in stages:
        checklists = [drafts.checklist_path(prd) for prd in prds]
        values.update(eval=checklists if several else checklists[0], validator={"enabled": True})
        ids, assertions = (f"E{number}" for number in count(1)), list[Data]()
        for path, each in zip(checklists, increments):
            assertions = drafts.critical(assertions) + drafts.assertions_of(each["journeys"], ids)
            files[path] = drafts.checklist_file(values["name"], assertions)
    elif any(journey.get("assertions") for each in increments for journey in each["journeys"]):
        change.left.append("the brief's assertions were not written, as EVALUATE is off")
    if "CHAIN" in stages:
        deploy = hardhat_deploy(project) if brief.get("contracts") == "hardhat" else None
        values["chainValidation"] = drafts.chain_block(brief.get("chain") or {}, deploy)
        if brief.get("contracts") in ("hardhat", "foundry") and "deploy" not in values["chainValidation"]:
            change.left.append("CHAIN deploys nothing; to deploy, set `chainValidation.deploy.commands`")
    return {change.location.spec: _recipe_file(values), **files}


def new(change: Change, brief: Document, force: bool = False) -> None:
    subject = gather(change.location)
    project, recipe = subject.project, subject.recipe
    problem = project.root.manifest.problem
    if not project.root.manifest.root.entries:
        why = problem.message if problem else "it holds no keys"
        init = f"`npx hedera-harness@{CURRENT.version} init` scaffolds one in an empty folder"
        raise Refused(f"a recipe lives inside an app, but there is no usable package.json here ({why}); {init}")
    if project.files.kind(SUCCESSOR_FILE) and not project.files.kind(recipe.spec.path) and not force:
        raise Refused(f"with {SUCCESSOR_FILE}, this project belongs to hedera-harness 3.x, which reads no recipes")
    if recipe.foreign:
        raise Refused(f"{recipe.spec.path} is another tool's file; name another recipe file with --root")
    refuse_any(shape_faults(brief, BRIEF_SHAPE))
    refuse_any(_faults(brief.root, project))

    stages = _stages(brief.root)
    files = _files(change, brief.root.plain(), stages, project)
    skeleton = [recipe.spec.path, PRD, STATIC, COMMANDS] if is_untouched_skeleton(recipe) else []
    taken = [path for path in files if project.files.kind(path) and path not in skeleton]
    if taken and not force:
        remedy = "extend the recipe with `add-increment`, `enable` or `set`, or pass --force to replace it"
        raise Refused(f"{listed(taken)} would be overwritten; {remedy}")
    for path, text in files.items():
        change.create(path, text)
    if skeleton and PRD not in files and project.files.kind(PRD):
        change.put(PRD, None)
        change.done.append(f"removed the placeholder {PRD}")
    if "CHAIN" in stages:
        drafts.ignore_signer_file(change, project)
    refuse_any(caused_faults(change, brief))
