"""`unset`: remove one key from the recipe file."""

from __future__ import annotations

from ..parsing.escaping import format_code
from ..parsing.nodes import format_key_path
from .shared_steps.recipe_keys import parse_key, remove_key, require_known_key, require_valid_values
from .write.change import Change


def unset_key(change: Change, key: str) -> None:
    """Remove one key from the recipe file, if it is there."""
    before = change.context()
    key_path = parse_key(before, key)
    if not change.spec.root.follow(key_path):
        require_known_key(before, key_path)
        return
    remove_key(change, key_path)
    change.done.append(f"unset {format_code(format_key_path(key_path))}")
    if key_path[1:] == ("enabled",) and change.spec.root[key_path[0]]:
        change.left.append(
            f"the harness reads {format_code(key_path[0])} as on without `enabled`; `disable` turns a stage off"
        )
    require_valid_values(before, change.context())
