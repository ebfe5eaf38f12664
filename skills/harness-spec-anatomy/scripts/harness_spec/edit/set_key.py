"""`set`: change one key of the recipe file, the smoke file or the command validator."""

from __future__ import annotations

from contextlib import nullcontext

from ..parsing.escaping import format_code
from ..parsing.nodes import DocumentError, KeyPath, Node, Text, format_key_path
from ..parsing.yaml_reader import read_yaml
from ..recipe.schema import Field
from .brief_edits.settings import change_setting
from .shared_steps.commented_keys import including_disabled_files
from .shared_steps.recipe_keys import require_known_key, require_valid_side_file, require_valid_values
from .shared_steps.setting_files import find_setting, is_smoke_key, setting_name, sync_time_limits
from .write import list_edits
from .write.change import Change
from .write.editor import edits_to_reach
from .write.errors import EditError

_QUOTING_ADVICE = """put quotes inside the argument, as in '"Tips: #1"'"""


def _require_parents_fit(root: Node, key_path: KeyPath) -> None:
    """Raise EditError if setting this key would overwrite a parent of another type, or leave a gap in a list."""
    for length, step in enumerate(key_path):
        parent, name = root.follow(key_path[:length]), format_code(format_key_path(key_path[:length]))
        if parent.value is not None and parent.type != ("list" if isinstance(step, int) else "mapping"):
            raise EditError(f"{name} is a {parent.type}, so it has no {format_code(step)}; set {name} as a whole")
        if isinstance(step, int) and step > len(parent.items):
            raise EditError(f"{name} has {len(parent.items)} item(s), counted from 0; the next is {len(parent.items)}")


def _parse_value(written: str, field: Field | None) -> object:
    """Return the data that the command's VALUE stands for in YAML."""
    wants_text = bool(field and field.type == "string" and not field.also)
    try:
        document = read_yaml(Text("VALUE", written))
    except DocumentError as problem:
        raise EditError(f"VALUE is {problem.message}; {_QUOTING_ADVICE if wants_text else problem.remedy}") from None
    if document.comments:
        raise EditError(f"in YAML a `#` starts a comment, so the rest of VALUE would be lost; {_QUOTING_ADVICE}")
    if wants_text and document.root.type in ("list", "mapping"):
        raise EditError(f"in YAML this VALUE is a {document.root.type}, where a string is needed; {_QUOTING_ADVICE}")
    return document.root.plain()


def _set(change: Change, key: str, written: str) -> None:
    before = change.context()
    setting = find_setting(before, key)
    document, key_path = setting.document, setting.key_path
    require_known_key(setting)
    value = _parse_value(written, setting.shape.at(key_path))
    _require_parents_fit(document.root, key_path)
    if key_path[0] == "chainValidation" and key_path[1:2] not in ((), ("enabled",)) and not document.root[key_path[0]]:
        raise EditError("the recipe has no `chainValidation` yet; run `harness-spec enable chain` first")
    steps = list(edits_to_reach(document.path, setting.node, key_path, value))
    for step in steps:
        change.edit(list_edits.current(change, document), step)
    if steps:
        change.done.append(f"set {setting_name(change, setting)}")
    if document.path == change.location.spec:
        require_valid_values(before, change.context(), key_path)
    else:
        require_valid_side_file(before, change.context(), setting)
    sync_time_limits(change, before, setting)


def set_key(change: Change, key: str, written: str) -> None:
    """Set one key to the YAML value `written`."""

    def edit(target: Change) -> None:
        with including_disabled_files(target) if is_smoke_key(key) else nullcontext():
            _set(target, key, written)

    change_setting(change, key, edit)
