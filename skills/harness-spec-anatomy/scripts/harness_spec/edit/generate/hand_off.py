"""Tell the user what to know or do before a run, if no finding says it."""

from __future__ import annotations

import posixpath

from ...checker.own_commands import own_command
from ...parsing.escaping import format_list
from ...project.gate_commands import contract_tests_use_fork
from ...project.installed_harness import pin_command
from ...project.source_facts import commit_hooks, variables_read
from ...recipe.known_ids import confirmation_urls
from ...rule_api.context import CheckContext
from ..write.change import Change
from .chain_text import gated_contract_kinds
from .recipe_files import Data


def ask_to_confirm_ids(change: Change, increments: list[Data]) -> None:
    """Ask the user to look up the ids in the known data on the mirror node."""
    given = [text for increment in increments for text in increment.get("given") or ()]
    found = confirmation_urls(given)
    for entity, addresses in found.items():
        condition = "" if entity.network_is_certain else f", if it is on {entity.network},"
        change.left.append(f"confirm {entity.name}{condition} at {' or '.join(addresses)}")
    if found:
        change.left.append('a deleted id still has a record, so also look for `"deleted": true` in the answer')


def _list_variables_to_export(change: Change, context: CheckContext) -> None:
    project = context.project
    for path in dict.fromkeys(gate.path for gate in context.recipe.gates if gate.kind == "forbidden"):
        package = project.package_at(posixpath.dirname(path) or ".")
        if package and project.files.kind(path) and (names := variables_read(project, package)):
            change.left.append(
                f"before you move {path} away, export these variables if it sets them: {format_list(names, 30)}"
            )


def list_steps_before_run(change: Change) -> None:
    """Tell the user about skipped tests, `.env` variables, the harness pin and commit hooks."""
    context = change.context()
    project, harness, release = context.project, context.versions.harness, context.release
    for kind in (kind for kind in gated_contract_kinds(context) if contract_tests_use_fork(project, kind)):
        change.done.append(f"left the {kind} tests out of the gates, since they fork a live network")
    _list_variables_to_export(change, context)
    if not harness.source:
        stages = [*context.settings.stages, *context.recipe.acceptance.stages_with_same_needs]
        change.left.append(f"pin the harness: `{pin_command(project, release, stages)}`")
    if hooks := commit_hooks(project):
        plan = own_command(change.location, "plan")
        change.left.append(
            f"run `{project.manager} install` and commit what it rewrites. It activates {hooks[0]}, which crashes a "
            f"run by refusing its commit. "
            f"So start the run with the command that `{plan}` prints, which has `HUSKY=0`"
        )
