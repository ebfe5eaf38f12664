"""Add `harness.yaml` and specs to a change."""

from __future__ import annotations

from ....parsing.escaping import format_list
from ....releases.known_releases import SUCCESSOR_FILE
from ...write.change import Change
from ...write.editor.render_values import DEFAULT_INDENTS, block_lines
from ...write.errors import EditError

_OPENING = "# The commands of hedera-harness 3.x. `install`, `build` and `test` run before and after each attempt."


def missing_commands(commands: dict[str, str]) -> list[str]:
    return [name for name in ("build", "serve") if not commands.get(name)]


def commands_text(commands: dict[str, str]) -> str:
    """Return the text of `harness.yaml`. Raise EditError if it would lack a command that 3.x needs."""
    if missing := missing_commands(commands):
        raise EditError(
            f"3.x needs {format_list(missing)}, and no script does that; add one, or write {SUCCESSOR_FILE} first"
        )
    lines = block_lines({name: line for name, line in commands.items() if line}, DEFAULT_INDENTS)
    return "\n".join([_OPENING, *lines, ""])


def put_commands(change: Change, commands: dict[str, str]) -> None:
    """Write `harness.yaml`, unless it exists already."""
    if change.files.kind(SUCCESSOR_FILE):
        change.done.append(f"kept {SUCCESSOR_FILE}")
    else:
        change.create(SUCCESSOR_FILE, commands_text(commands))


def put_specs(change: Change, specs: dict[str, str], force: bool, remedy: str) -> None:
    """Write the specs, given by path. Without `force`, refuse with `remedy` if one would be overwritten."""
    changed = {path: text for path, text in specs.items() if change.files.content(path) != text}
    if (existing := list(filter(change.files.kind, changed))) and not force:
        raise EditError(f"{format_list(existing)} would be overwritten; {remedy}")
    for path, text in changed.items():
        change.create(path, text)
    if sum(path.endswith(".md") for path in specs) > 1:
        change.left.append("run the specs one at a time, in order, and merge each run's branch before the next")
