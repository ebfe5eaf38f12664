"""Find the file that holds a key for `set` and `unset`, and keep a command's two time limits equal."""

from __future__ import annotations

import re
from typing import NamedTuple

from ...parsing import limits
from ...parsing.data_edits import Edit
from ...parsing.escaping import format_code
from ...parsing.nodes import Document, KeyPath, Node, format_key_path
from ...recipe.model import Recipe
from ...recipe.schema import Field
from ...recipe.side_file_keys import COMMANDS_SCHEMA, SMOKE_SCHEMA
from ...rule_api.context import CheckContext
from ..write import list_edits
from ..write.change import Change
from ..write.errors import EditError, located_message

_LIMIT = "timeoutMs"


class Setting(NamedTuple):
    """A key, with the file that holds it and the schema of that file."""

    document: Document
    shape: Field
    key_path: KeyPath

    @property
    def node(self) -> Node:
        return self.document.root.follow(self.key_path)


def is_smoke_key(key: str) -> bool:
    """Return whether a dotted key belongs to the smoke file."""
    return bool(SMOKE_SCHEMA.at((re.split(r"[.\[]", key)[0],)))


def _file_for(context: CheckContext, first_step: str) -> tuple[Document, Field]:
    """Return the file whose top level has this key, and its schema. By default that is the recipe file."""
    recipe, step = context.recipe, (first_step,)
    if recipe.spec.root[first_step] or context.settings.shape.at(step) or not context.release.has_recipes:
        return recipe.spec, context.settings.shape
    if SMOKE_SCHEMA.at(step):
        if not recipe.smoke.path:
            raise EditError(
                f"{format_code(first_step)} is a key of the smoke file, and the recipe has none; "
                "run `harness-spec enable smoke` first"
            )
        return recipe.smoke, SMOKE_SCHEMA
    if COMMANDS_SCHEMA.at(step) and recipe.command_validator.path:
        return recipe.command_validator, COMMANDS_SCHEMA
    return recipe.spec, context.settings.shape


def find_setting(context: CheckContext, key: str) -> Setting:
    """Return the setting for a dotted key such as `baseline.commands[0].name` or `server.timeoutMs`."""
    steps = re.sub(r"\[(\d+)\]", r".\1", key).split(".")
    if not all(steps) or len(steps) > limits.MAX_DEPTH:
        raise EditError(f"{format_code(key)} is not a dotted key, such as `constraints.packageManager`")
    document, shape = _file_for(context, steps[0])
    if problem := document.problem:
        raise EditError(located_message(problem.place, problem.message, problem.remedy))
    if document.root.type != "mapping":
        raise EditError(
            located_message(document.root.place, "the file holds no keys", "run `harness-spec check` to see why")
        )
    key_path: KeyPath = ()
    for step in steps:
        in_list = document.root.follow(key_path).type != "mapping" and re.fullmatch(r"[0-9]{1,6}", step)
        key_path = (*key_path, int(step) if in_list else step)
    return Setting(document, shape, key_path)


def setting_name(change: Change, setting: Setting) -> str:
    """Return a setting's key for a message, with its file unless that is the recipe file."""
    name = format_code(format_key_path(setting.key_path))
    return name if setting.document.path == change.location.spec else f"{name} in {setting.document.path}"


def _command_lists(recipe: Recipe) -> list[Setting]:
    """Return the baseline's commands and the command validator's."""
    return [
        Setting(recipe.spec, recipe.settings.shape, ("baseline", "commands")),
        Setting(recipe.command_validator, COMMANDS_SCHEMA, ("commands",)),
    ]


def _command_line(entry: Node) -> str:
    return (entry["command"] or entry).string.strip()


def _copy_time_limit(change: Change, entry: Node, commands: Setting) -> None:
    """Give the time limit of `entry` to each of `commands` that runs the same command line."""
    limit, line = entry[_LIMIT], _command_line(entry)
    for index, other in enumerate(commands.node.items):
        if _command_line(other) != line or other[_LIMIT].value == limit.value:
            continue
        path, key_path = commands.document.path, (*commands.key_path, index)
        if not other.entries:  # the baseline also takes a command as a plain string
            edit = Edit(path, "set", key_path, {"command": other.string, _LIMIT: limit.value})
        else:
            edit = Edit(path, "set" if limit else "remove", (*key_path, _LIMIT), limit.value)
        change.edit(list_edits.current(change, commands.document), edit)
        change.done.append(f"gave {format_code(line)} the same time limit in {path}")


def sync_time_limits(change: Change, before: CheckContext, setting: Setting) -> None:
    """Repeat a change of a command's time limit in the other file that runs this command."""
    if not before.release.has_recipes:
        return
    old, new = _command_lists(before.recipe), _command_lists(change.context().recipe)
    for was, edited, other in zip(old, new, reversed(new)):
        if edited.document.path != setting.document.path:
            continue
        old_limits = {_command_line(entry): entry[_LIMIT].value for entry in was.node.items}
        for index, entry in enumerate(edited.node.items):
            limit = entry[_LIMIT].value
            was_named = setting.key_path == (*edited.key_path, index, _LIMIT)
            if was_named or old_limits.get(_command_line(entry), limit) != limit:
                _copy_time_limit(change, entry, other)
