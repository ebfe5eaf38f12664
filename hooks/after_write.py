"""Claude Code's PostToolUse hook: after a write to a recipe's file, tells the model of its errors and warnings.

It runs after every write in every project, so the package is imported only once a recipe may name the file.
"""

from __future__ import annotations

import json
import os
import re
import sys

_SCRIPTS = os.path.join(os.path.dirname(os.path.realpath(__file__)), "..", "skills", "harness-spec-anatomy", "scripts")
MAX_FINDINGS = 20
MAX_BYTES = 1 << 20
_RECIPE_KEY = re.compile(rb"(?m)^(?:\xef\xbb\xbf)?(?:schemaVersion|baseline):")  # it may follow a BOM


def _written_path() -> str:
    """Return the path of the file that the agent wrote, from the event on standard input, or ""."""
    try:
        event = json.loads(sys.stdin.buffer.read())
        return os.path.abspath(
            os.path.join(event.get("cwd", ""), os.fsdecode(event["tool_input"]["file_path"].encode()))
        )
    except (ValueError, LookupError, TypeError, AttributeError):
        return ""


def _harness_folder(path: str) -> str:
    """Return the nearest `.harness` folder above `path`, or ""."""
    while path != os.path.dirname(path):
        path = os.path.dirname(path)
        if os.path.isdir(folder := os.path.join(path, ".harness")):
            return folder
    return ""


def _candidate_recipes(written: str) -> list[str]:
    """Return the recipe files that may name the written file. A project can have several."""
    parent = os.path.dirname(written)
    commands = os.path.join(os.path.dirname(parent) if os.path.basename(parent) == "specs" else parent, "harness.yaml")
    if os.path.isfile(commands) and (written == commands or os.path.basename(parent) == "specs"):
        return [commands]  # a project of hedera-harness 3.x
    folder = _harness_folder(written)
    if not folder or written.startswith(os.path.join(folder, "runs", "")):
        return []
    found = []
    for name in sorted(os.listdir(folder)):
        path = os.path.join(folder, name)
        if name.endswith((".yaml", ".yml")) and os.path.isfile(path):
            with open(path, "rb") as file:
                text = file.read(MAX_BYTES)
            near = written.startswith(folder + os.sep) or os.fsencode(os.path.basename(written)) in text
            if near and (name == "spec.yaml" or _RECIPE_KEY.search(text)):
                found.append(path)
    return found


def _problem_lines(recipe_file: str, written: str) -> list[str]:
    """Return the recipe's errors and warnings, if the written file is a part of that recipe."""
    from harness_spec.checker.build_context import build_context, locate_recipe
    from harness_spec.checker.check import run_checks
    from harness_spec.project.secret_sources import remember_project_secrets
    from harness_spec.recipe.side_file_keys import IGNORES_FILE
    from harness_spec.report.check_output import finding_line

    location = locate_recipe(recipe_file)
    context = build_context(location, doctor=False)
    recipe = context.recipe
    paths = [location.spec, IGNORES_FILE, *(part.reference.path for part in recipe.parts)]
    paths += [prompt.path for prompt in recipe.prompt_overrides]
    if written not in (os.path.normpath(recipe.files.locate(path)) for path in paths):
        return []
    remember_project_secrets(context.project, context.settings.root)
    return [finding_line(finding._replace(fixable=False)) for finding in run_checks(location, context).result.problems]


def _report(lines: list[str]) -> str:
    more = [f"... and {len(lines) - MAX_FINDINGS} more"] if len(lines) > MAX_FINDINGS else []
    return "\n".join(
        [
            f"harness-spec checked the recipe after this write: {len(lines)} finding(s).",
            *lines[:MAX_FINDINGS],
            *more,
            "Leave findings about the project to the user, such as a `.env` file on disk or the harness's version.",
        ]
    )


def main() -> None:
    written = _written_path()
    try:
        recipe_files = _candidate_recipes(written)
    except OSError:
        return
    if not recipe_files:
        return
    sys.path.insert(0, os.path.normpath(_SCRIPTS))
    from harness_spec.bootstrap import SetupFailed, ensure_libraries

    try:
        ensure_libraries()
    except SetupFailed as error:
        print(json.dumps({"systemMessage": f"harness-spec did not check the recipe: {error}"}))
        return
    if lines := list(dict.fromkeys(line for path in recipe_files for line in _problem_lines(path, written))):
        print(json.dumps({"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": _report(lines)}}))


if __name__ == "__main__":
    main()
