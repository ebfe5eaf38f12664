"""What a migration leaves to the user."""

from __future__ import annotations

import re

from ...checker.gates_today import gates_today
from ...parsing.escaping import code, format_list
from ...project.installed_harness import pin_command
from ...releases.known_releases import CURRENT
from ...rule_api.context import CheckContext
from ...rule_api.hits import Trait
from ..write.change import Change


def list_leftovers(change: Change, before: CheckContext, after: CheckContext) -> None:
    project, harness, left = after.project, after.versions.harness, change.left
    if not harness.release or harness.release.reads != CURRENT.reads:
        left.append(f"move the harness pin: {pin_command(project, CURRENT)}")
    stale = rf"hedera-harness(?:@(?!{re.escape(CURRENT.version)})|\S* extend\b)"
    if scripts := [name for name, line in project.root.scripts.items() if re.search(stale, line)]:
        left.append(
            f"in package.json, make {format_list(scripts)} call the pinned `hedera-harness`; `extend` is now `run`"
        )
    if not change.pending:
        return
    held = {(gate.kind, gate.target) for gate in gates_today(before) if gate.today == "holds"}
    for gate in gates_today(after):
        if gate.today == "fails" and gate.target in change.pending and (gate.kind, gate.target) in held:
            left.append(f"a {gate.kind} gate on {code(gate.target)} fails after these changes; update it")
    for each in after.recipe.gates:
        pinned = each.kind == "json" and each.entry["path"].string.endswith("ependencies.hedera-harness")
        if pinned or re.search(r"harness[: ]extend|hedera-harness@1\.", each.entry.source):
            place = each.node.place
            left.append(f"the gate at {place.path}:{place.line} asserts the old harness's pin or command; update it")
    if before.versions.written == 1 and not after.settings.root["secretScan"]:
        left.append("schema 3 scans for secrets by default; `harness-spec plan` shows what the scan finds today")
    if obsolete := list(filter(project.files.kind, ("skills-index.json", ".harness/skills"))):
        left.append(f"{format_list(obsolete)} is no longer read, and can be deleted")
    if not after.settings.loads:
        left.append("the recipe still does not load, for a reason other than its schema; `harness-spec check` names it")
    elif count := sum(not each.traits & Trait.ABOUT_PIN for each in change.checked().problems):
        left.append(f"deal with the {count} finding(s) that `harness-spec check` then reports")
    left.append("commit the changes, since a run refuses a dirty tree")
