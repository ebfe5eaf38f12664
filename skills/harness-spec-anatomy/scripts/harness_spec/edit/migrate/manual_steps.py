"""List the steps that the user must still take after a migration."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ...checker.gates_today import gates_today
from ...parsing.escaping import format_code, format_list
from ...project.installed_harness import pin_command
from ...releases.known_releases import CURRENT
from ...rule_api.context import CheckContext
from ...rule_api.hits import Trait
from ..write.change import Change


def _pin_steps(context: CheckContext) -> Iterator[str]:
    """Yield the steps that make the project run the current harness."""
    project, release = context.project, context.versions.harness.release
    if not release or release.reads != CURRENT.reads:
        yield f"move the harness pin: {pin_command(project, CURRENT)}"
    stale = rf"hedera-harness(?:@(?!{re.escape(CURRENT.version)})|\S* extend\b)"
    if scripts := [name for name, line in project.root.scripts.items() if re.search(stale, line)]:
        yield f"in package.json, make {format_list(scripts)} call the pinned `hedera-harness`; `extend` is now `run`"


def _gate_steps(change: Change, before: CheckContext, after: CheckContext) -> Iterator[str]:
    """Yield a step for each gate that the migration or the new pin breaks."""
    held = {(gate.kind, gate.target) for gate in gates_today(before) if gate.today == "holds"}
    for state in gates_today(after):
        if state.today == "fails" and state.target in change.pending and (state.kind, state.target) in held:
            yield f"a {state.kind} gate on {format_code(state.target)} fails after these changes; update it"
    for gate in after.recipe.gates:
        asserts_pin = gate.kind == "json" and gate.entry["path"].string.endswith("ependencies.hedera-harness")
        if asserts_pin or re.search(r"harness[: ]extend|hedera-harness@1\.", gate.entry.source):
            place = gate.node.place
            yield f"the gate at {place.path}:{place.line} asserts the old harness's pin or command; update it"


def list_manual_steps(change: Change, before: CheckContext, after: CheckContext) -> None:
    """Tell the user what the migration could not do."""
    left = change.left
    left.extend(_pin_steps(after))
    if not change.pending:
        return
    left.extend(_gate_steps(change, before, after))
    if before.versions.written == 1 and not after.settings.root["secretScan"]:
        left.append("schema 3 scans for secrets by default; `harness-spec plan` shows what the scan finds today")
    if obsolete := list(filter(after.project.files.kind, ("skills-index.json", ".harness/skills"))):
        left.append(f"{format_list(obsolete)} is no longer read, and can be deleted")
    if not after.settings.loads:
        left.append("the recipe still does not load, for a reason other than its schema; `harness-spec check` names it")
    elif count := sum(not finding.traits & Trait.ABOUT_PIN for finding in change.checked().problems):
        left.append(f"fix the {count} finding(s) that `harness-spec check` then reports")
    left.append("commit the changes, since a run does not start with uncommitted changes")
