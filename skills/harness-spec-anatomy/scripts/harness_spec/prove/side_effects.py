"""Find what the recipe's commands did to today's tree, apart from passing or failing."""

from __future__ import annotations

import os

from ..project.git import TreeProbe
from ..project.watch_limit import count_paths, watch_limit
from ..rule_api.proof_evidence import PASS, SideEffects
from .builds import CURRENT_PRD
from .commit_hooks import commit_hooks
from .tree_run import TreeRun

_STEP = "today: side effects"


def host_state(root: str) -> SideEffects:
    """Return the hooks and the number of paths that a tree has now."""
    limit = watch_limit()
    return SideEffects(hooks=tuple(commit_hooks(root)), paths=count_paths(root) if limit else 0, watch_limit=limit)


def find_side_effects(run: TreeRun, project: str, changed_before: set[str], before: SideEffects) -> SideEffects:
    """Return the side effects after today's gates. `before` is the state of the project before the baseline."""
    run.workspace.prepare()
    runner = run.runner
    now = host_state(runner.root)
    changed = {path for path in TreeProbe(runner.root).tree().changed if not path.endswith(CURRENT_PRD)}
    changed -= changed_before
    new_hooks, paths = {*now.hooks} - {*before.hooks}, now.paths
    if run.keeping:
        # A reused step does not repeat what it did to `.git`, and a reused SMOKE does not write its files again.
        earlier = run.keeping.folder.find(_STEP, "")
        if earlier and any(gate.reused == "kept" for gate in run.trial.gates):
            changed.update(path for path in earlier["changed"] if f"{run.workspace.top}/{path}" in run.stage_output)
            new_hooks.update(earlier["hooks"])
            paths = max(paths, earlier["paths"])
        run.keeping.folder.put(_STEP, "", changed=[*changed], hooks=[*new_hooks], paths=paths)
    left_forbidden = tuple(
        gate
        for gate in run.trial.gates
        if (gate.kind, gate.result) == ("forbidden", PASS)
        and (runner.has(gate.target) or os.path.join(project, gate.target) in run.stage_output)
    )
    hooks = tuple(dict.fromkeys([*now.hooks, *sorted(new_hooks)]))
    return SideEffects(tuple(sorted(changed)), left_forbidden, hooks, paths, now.watch_limit)
