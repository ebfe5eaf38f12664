"""Migrate the keys of the recipe file to schema 3."""

from __future__ import annotations

import re

from ...parsing.data_edits import EditAction
from ...parsing.escaping import format_code
from ...parsing.nodes import KeyPath, Node, format_key_path, js_trim
from ...project.workspaces import Project
from ...recipe.spec_keys import AGENT_PROGRAMS
from ..write.change import Change
from ..write.errors import EditError, located_message

# Arguments that the presets pass anyway. Any other, or another model, makes a call custom.
_SHARED_ARGUMENTS = r"-p|--print|\{prompt\}|--output-format[\n=]stream-json"
_STOCK_ARGUMENTS = {
    "cursor": rf"{_SHARED_ARGUMENTS}|--trust|--force|--approve-mcps|--stream-partial-output|--sandbox\nenabled"
    r"|--workspace\n\{workspace\}|--model\ncomposer-2\.5",
    "claude": rf"{_SHARED_ARGUMENTS}|--verbose",
}
_PRESET_TIMEOUT = 3_600_000
_CALL_KEYS = ("provider", "command", "args", "timeoutMs")


def _matching_preset(call: Node) -> str:
    """Return the agent preset that makes the same call as this `generator` or `validator` block, or ""."""
    arguments = "".join(f"{argument.value}\n" for argument in call["args"].items)
    for agent, program in AGENT_PROGRAMS.items():
        plain = set(call.entries) <= {"enabled", *_CALL_KEYS} and call["timeoutMs"].value in (None, _PRESET_TIMEOUT)
        if (
            plain
            and call["command"].value == program
            and re.fullmatch(rf"(?:(?:{_STOCK_ARGUMENTS[agent]})\n)*", arguments)
        ):
            return agent
    return ""


def _remove_block(change: Change, key_path: KeyPath, action: EditAction = "remove", value: object = None) -> None:
    """Remove or replace a block. Comments between its lines are removed too, and printed for the user."""
    spec = change.spec
    node = spec.root.follow(key_path)
    first_line = node.key_or_self.place.line
    inner = tuple(
        comment
        for comment in spec.comments
        if comment.start < node.end and spec.text.place(comment.start).line > first_line
    )
    change.edit_spec(action, key_path, value, dropped=inner)
    change.done += [
        f"this comment was removed with {format_code(format_key_path(key_path))}: {comment.text}" for comment in inner
    ]


def _remove_retired_key(change: Change, key: str, why: str) -> None:
    if change.spec.root[key]:
        change.done.append(f"removed `{key}`: {why}")
        _remove_block(change, (key,))


def _move_to_baseline(change: Change, outer: str, inner: str) -> None:
    """Make `outer.inner` the baseline, in place of `outer`."""
    change.done.append(f"moved `{outer}.{inner}` to `baseline`")
    for sibling in [name for name in change.spec.root[outer].entries if name != inner]:
        change.done.append(f"removed {format_code(f'{outer}.{sibling}')}, which is no longer read")
        _remove_block(change, (outer, sibling))
    if change.spec.root[outer].style == "block":
        change.edit_spec("rename", (outer, inner), "baseline")
        change.edit_spec("unwrap", (outer,))
    else:
        change.edit_spec("set", (outer,), change.spec.root[outer][inner].plain())
        change.edit_spec("rename", (outer,), "baseline")


def _migrate_baseline(change: Change) -> None:
    """Give the recipe a `baseline` with a command named `install`, and remove `extend` and `seed`."""
    root = change.spec.root
    install = {"name": "install", "command": f"{Project(change.files).manager} install"}
    if root["baseline"]:
        pass
    elif root["extend"]["baseline"]:
        _move_to_baseline(change, "extend", "baseline")
    elif root["seed"]["preflight"]["commands"].items:
        _move_to_baseline(change, "seed", "preflight")
    else:
        change.edit_spec("set", ("baseline",), {"commands": [install]})
        change.done.append(f"added the `baseline` that schema 3 needs, with `{install['command']}`")
    _remove_retired_key(change, "extend", "`baseline` takes its place")
    _remove_retired_key(change, "seed", "nothing is cloned, so the recipe must be in the app's own .harness/")
    commands = change.spec.root["baseline"]["commands"].items
    if commands and not any(command["name"].value == "install" for command in commands):
        installs = (i for i, command in enumerate(commands) if re.search(r"install|npm ci\b", str(command.plain())))
        index = next(installs, len(commands))
        if index < len(commands) and commands[index].entries:
            change.edit_spec("set", ("baseline", "commands", index, "name"), "install")
        elif index < len(commands):
            change.edit_spec("set", ("baseline", "commands", index), {**install, "command": commands[index].value})
        else:
            change.edit_spec("set", ("baseline", "commands"), [install, *(command.plain() for command in commands)])
        change.done.append("gave the baseline the command named `install` that schema 3 needs")


def _migrate_agent(change: Change) -> None:
    """Keep the same agent, although the default has changed. Replace calls that equal a preset with `agent`."""
    root = change.spec.root
    written, stock, validator = js_trim(root["agent"].string), _matching_preset(root["generator"]), root["validator"]
    # `agent` also picks the preset evaluator, so a generator cannot become it where the two differ.
    preset_evaluates = (
        validator.type == "mapping" and validator["enabled"].value is not False and not validator["command"]
    )
    agent = written or ("cursor" if preset_evaluates else stock) or "cursor"
    if stock == agent and not root["agent"]:
        change.done.append(f"replaced the default `generator` with `agent: {agent}`")
        _remove_block(change, ("generator",), "set", agent)
        change.edit_spec("rename", ("generator",), "agent")
    else:
        if not written:
            change.edit_spec("set", ("agent",), agent)
            change.done.append(f"wrote `agent: {agent}`, which was the default and no longer is")
        if stock == agent:
            _remove_retired_key(change, "generator", f"it is the default call of `agent: {agent}`")
    if _matching_preset(validator) == agent:
        change.done.append(f"kept only `enabled` in `validator`: the rest was the default call of `agent: {agent}`")
        if not validator["enabled"]:
            change.edit_spec("set", ("validator", "enabled"), True)
        for key in filter(validator.entries.get, _CALL_KEYS):
            _remove_block(change, ("validator", key))


def _migrate_contract_key(change: Change) -> None:
    contract, named = change.spec.root["contract"], change.spec.root["eval"]
    if contract.value is None or contract.plain() == named.plain():
        _remove_retired_key(change, "contract", "it names no checklist of its own")
    elif named:
        raise EditError(
            located_message(contract.key_or_self.place, "`contract` and `eval` name different checklists", "remove one")
        )
    else:
        change.edit_spec("rename", ("contract",), "eval")
        change.done.append("renamed `contract` to `eval`")


def migrate_recipe_file(change: Change, schema: int) -> None:
    """Migrate a recipe file that is written in `schema`."""
    root = change.spec.root
    if schema < 3 or not root["schemaVersion"]:
        change.edit_spec("prepend", ("schemaVersion",), 3)
        change.done.append("set `schemaVersion` to 3")
    if schema < 3:
        _migrate_agent(change)
    if schema < 3 or root["extend"] or root["seed"]:
        _migrate_baseline(change)
    _migrate_contract_key(change)
    _remove_retired_key(change, "skills", "each run finds its skills by itself")
    _remove_retired_key(change, "logging", "logs always go to .harness/runs/")
