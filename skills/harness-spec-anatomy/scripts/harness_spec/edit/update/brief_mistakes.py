"""Find the mistakes in a whole brief that its schema cannot show."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator

from ...parsing.nodes import Node
from ...project.gate_commands import contract_workspaces, dev_server
from ...recipe.spec_keys import STAGES
from ...releases.known_releases import Release
from ...rule_api.context import CheckContext
from ...rule_api.hits import Hit
from ..generate.brief_errors import increment_errors, path_errors, requested_files
from ..generate.recipe_files import Data


def stages_of(brief: Data) -> tuple[str, ...]:
    """Return the stages that the brief names, and all stages before them."""
    return STAGES[: 1 + max((STAGES.index(stage.strip().upper()) for stage in brief.get("stages") or ()), default=0)]


def _chain_errors(brief: Node, stages: tuple[str, ...], first_time: bool) -> Iterator[Hit]:
    if first_time and brief["chain"].entries and "CHAIN" not in stages:
        yield Hit(
            brief["chain"].key_or_self, "`chain` has no effect without the CHAIN stage", "add `chain` to `stages`"
        )
    if brief["chain"]["tags"].items and (brief["chain"]["deploy"] or brief["contracts"].string != "hardhat"):
        remedy = "use it with `contracts: hardhat` and without `deploy`"
        yield Hit(brief["chain"]["tags"].key_or_self, "`tags` belongs to the deploy command that `new` writes", remedy)
    if (
        first_time
        and "CHAIN" in stages
        and not any(node["signer"].value is True for node in brief["increments"].walk())
    ):
        message = "CHAIN would fund a test signer that no assertion uses"
        yield Hit(brief["stages"], message, "set `signer: true` on the assertion that makes a transaction")


def brief_mistakes(brief: Node, context: CheckContext, release: Release, first_time: bool) -> Iterator[Hit]:
    """Yield the mistakes. After the `first_time`, CHAIN can be switched on and off without changing other keys."""
    stages, increments, project = stages_of(brief.plain()), brief["increments"].items, context.project
    if not release.has_recipes:
        yield from increment_errors(increments, context, built=[], graded=False, chain=True)
        return
    may_sign = "CHAIN" in stages or not first_time
    yield from increment_errors(increments, context, built=[], graded="EVALUATE" in stages, chain=may_sign)
    yield from path_errors(brief["forbidden_workspaces"].strings)
    if brief["max_attempts"].type == "number" and brief["max_attempts"].value % 1:
        yield Hit(brief["max_attempts"], "this is not a whole number", "write a whole number that is 1 or more")
    yield from _chain_errors(brief, stages, first_time)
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
