"""The one command that starts a run, ready to paste into a shell."""

from __future__ import annotations

import os
import re
import shlex

from ..project.git import repository_top
from ..project.installed_harness import harness_command
from ..project.source_facts import commit_hooks
from ..recipe.spec_keys import RUNS_FOLDER
from ..rule_api.context import CheckContext

IDLE_VARIABLE = "HARNESS_AGENT_IDLE_TIMEOUT_MS"
CONSOLE_PREFIX, CONSOLE_SUFFIX = "console-", ".log"  # the start time in UTC is between them
_CONSOLE_FILE = f"{RUNS_FOLDER}/{CONSOLE_PREFIX}$(date -u +%Y%m%dT%H%M%SZ){CONSOLE_SUFFIX}"
_DEFAULT_COMMAND_MS = 600_000
_MAX_IDLE_MS = 3_600_000  # the harness stops an agent after an hour anyway


def harness_verb(context: CheckContext) -> str:
    """Return the name of the harness command that starts a run of this recipe."""
    return "run" if context.settings.runs_in_clone else context.release.run_in_place


def idle_limit_ms(context: CheckContext) -> int:
    """Return the idle limit that the run needs, or 0 if the harness's own limit is enough.

    An agent prints nothing while it waits for a command, so it gets as long as the recipe's slowest command may take.
    """
    limits: list[float] = [_DEFAULT_COMMAND_MS]
    for command in context.recipe.commands:
        written = command.entry["timeoutMs"]
        if command.role in ("baseline", "validator") and written.type == "number":
            limits.append(written.plain())
    needed = int(min(max(limits), _MAX_IDLE_MS))
    if needed <= context.release.idle_seconds * 1000:
        return 0
    exported = os.environ.get(IDLE_VARIABLE, "")
    return max(needed, int(exported)) if re.fullmatch(r"[0-9]{1,9}", exported) else needed


def _steps_to_save_console(root: str) -> list[str]:
    """Return the steps that make a place for the console file, where the harness does not count it as a change."""
    steps = [f"mkdir -p {RUNS_FOLDER}"]
    in_subfolder = repository_top(root) not in ("", root)  # the harness overlooks its runs only at the top
    if in_subfolder and not os.path.lexists(os.path.join(root, RUNS_FOLDER, ".gitignore")):
        steps.append(f'echo "*" > {RUNS_FOLDER}/.gitignore')
    return steps


def is_current_folder(folder: str) -> bool:
    """Return whether a command that the user pastes would run in `folder`."""
    try:
        return os.path.samefile(folder, os.curdir)
    except OSError:
        return False


def complete_command(context: CheckContext, harness_line: str) -> str:
    """Add to a harness command its folder, the variables that it needs, and the saving of its console.

    It runs in a bash of its own. So it works in any shell, and changes neither that shell's folder nor its options.
    `pipefail` keeps the harness's exit status, and `tee -i` keeps saving after Ctrl-C. 3.x needs no saved console.
    """
    root = context.project.files.root
    steps = [] if is_current_folder(root) else [f"cd {shlex.quote(root)}"]
    variables = ["HUSKY=0"] if commit_hooks(context.project) else []
    if not context.release.has_recipes:
        line = " ".join([*variables, harness_line])
        return shlex.join(["bash", "-c", " && ".join([*steps, line])]) if steps else line
    if idle_limit := idle_limit_ms(context):
        variables.append(f"{IDLE_VARIABLE}={idle_limit}")
    steps += _steps_to_save_console(root)
    steps.append(" ".join([*variables, harness_line, f"2>&1 | tee -ai {_CONSOLE_FILE}"]))
    return shlex.join(["bash", "-o", "pipefail", "-c", " && ".join(steps)])


def start_command(context: CheckContext) -> str:
    """Return the complete command that runs this recipe."""
    harness, spec = context.versions.harness, context.recipe.spec.path
    line = harness_command(context.project, harness, context.release, harness_verb(context), spec)
    return complete_command(context, line)
