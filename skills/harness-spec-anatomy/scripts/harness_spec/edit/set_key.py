"""`set`: change one key of the recipe file."""

from __future__ import annotations

from ..parsing.escaping import format_code
from ..parsing.nodes import DocumentError, KeyPath, Node, Text, format_key_path
from ..parsing.yaml_reader import read_yaml
from ..recipe.schema import Field
from .shared_steps.recipe_keys import parse_key, require_known_key, require_valid_values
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


def set_key(change: Change, key: str, written: str) -> None:
    """Set one key of the recipe file to the YAML value `written`."""
    before = change.context()
    key_path, spec = parse_key(before, key), change.spec
    require_known_key(before, key_path)
    value = _parse_value(written, before.settings.shape.at(key_path))
    _require_parents_fit(spec.root, key_path)
    if key_path[0] == "chainValidation" and key_path[1:2] not in ((), ("enabled",)) and not spec.root[key_path[0]]:
        raise EditError("the recipe has no `chainValidation` yet; run `harness-spec enable chain` first")
    for step in edits_to_reach(spec.path, spec.root.follow(key_path), key_path, value):
        change.edit(change.spec, step)
    if change.pending:
        change.done.append(f"set {format_code(format_key_path(key_path))}")
    require_valid_values(before, change.context(), key_path)
