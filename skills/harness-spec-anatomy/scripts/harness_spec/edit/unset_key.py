"""`unset`: remove one key from the recipe file, the smoke file or the command validator."""

from __future__ import annotations

from contextlib import nullcontext

from ..parsing.escaping import format_code
from .brief_edits.settings import change_setting
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.recipe_keys import remove_key, require_known_key, require_valid_side_file, require_valid_values
from .shared_steps.setting_files import find_setting, is_smoke_key, setting_name, sync_time_limits
from .write.change import Change


def _unset(change: Change, key: str) -> None:
    before = change.context()
    setting = find_setting(before, key)
    key_path = setting.key_path
    if not setting.node:
        require_known_key(setting)
        return
    remove_key(change, key_path, setting.document)
    change.done.append(f"unset {setting_name(change, setting)}")
    if key_path[1:] == ("enabled",) and change.spec.root[key_path[0]]:
        change.left.append(
            f"the harness reads {format_code(key_path[0])} as on without `enabled`; `disable` turns a stage off"
        )
    if setting.document.path == change.location.spec:
        require_valid_values(before, change.context())
    else:
        require_valid_side_file(before, change.context(), setting)
    sync_time_limits(change, before, setting)


def unset_key(change: Change, key: str) -> None:
    """Remove one key, if it is there."""

    def edit(target: Change) -> None:
        with including_disabled_files(target) if is_smoke_key(key) else nullcontext():
            _unset(target, key)

    change_setting(change, key, edit)
