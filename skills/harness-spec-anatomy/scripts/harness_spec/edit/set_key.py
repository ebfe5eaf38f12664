"""`set` and `unset`: one key of the recipe file."""

from __future__ import annotations

import re

from ..checker.result import Finding
from ..checker.rule_runner import run_rules
from ..parsing import limits
from ..parsing.data_edits import Edit, edited
from ..parsing.escaping import code, format_list
from ..parsing.nodes import DocumentError, KeyPath, Node, Text, format_key_path
from ..parsing.yaml_reader import read_yaml
from ..recipe.schema import Field, find_violations
from ..recipe.spec_keys import RETIRED
from ..recipe.typo_suggestions import nearest
from ..rule_api.context import CheckContext
from ..rule_api.hits import Trait
from ..rule_api.violation_hits import describe
from ..rules import RULES
from .write.change import Change
from .write.editor import steps_to
from .write.errors import EditError

_QUOTE_IT = """put quotes inside the argument, as in '"Tips: #1"'"""


def _trail(context: CheckContext, key: str) -> KeyPath:
    steps = re.sub(r"\[(\d+)\]", r".\1", key).split(".")
    if not all(steps) or len(steps) > limits.MAX_DEPTH:
        raise EditError(f"{code(key)} is not a dotted key, such as `constraints.packageManager`")
    key_path: KeyPath = ()
    for step in steps:
        in_list = context.recipe.spec.root.follow(key_path).type != "mapping" and re.fullmatch(r"[0-9]{1,6}", step)
        key_path = (*key_path, int(step) if in_list else step)
    return key_path


def _require_known(context: CheckContext, key_path: KeyPath) -> None:
    shape = context.settings.shape
    for length, step in enumerate(key_path):
        if shape.at(key_path[: length + 1]):
            continue
        if not length and step in RETIRED:
            raise EditError(f"schema 3 has retired `{step}`; {RETIRED[str(step)]}")
        parent = shape.at(key_path[:length])
        known = (parent and parent.keys) or {}
        homes = [format_key_path(home) for home, _ in shape.outline() if home[-1] == step and 0 not in home]
        near = nearest(str(step), known)
        meant = format_key_path((*key_path[:length], near.name)) if near else homes[0] if len(homes) == 1 else ""
        hint = f"did you mean `{meant}`?" if meant else f"the keys here are {format_list(known, 20) or 'none'}"
        raise EditError(f"the harness does not read {code(format_key_path(key_path[: length + 1]))}; {hint}")


def _require_room(root: Node, key_path: KeyPath) -> None:
    """Reaching below a value must not wipe it out."""
    for length, step in enumerate(key_path):
        parent, name = root.follow(key_path[:length]), code(format_key_path(key_path[:length]))
        if parent.value is not None and parent.type != ("list" if isinstance(step, int) else "mapping"):
            raise EditError(f"{name} is a {parent.type}, so it has no {code(step)}; set {name} as a whole")
        if isinstance(step, int) and step > len(parent.items):
            raise EditError(f"{name} has {len(parent.items)} item(s), counted from 0; the next is {len(parent.items)}")


def _value(written: str, field: Field | None) -> object:
    wants_text = bool(field and field.type == "string" and not field.also)
    try:
        document = read_yaml(Text("VALUE", written))
    except DocumentError as problem:
        raise EditError(f"VALUE is {problem.message}; {_QUOTE_IT if wants_text else problem.remedy}") from None
    if document.comments:
        raise EditError(f"in YAML a `#` starts a comment, which would cut VALUE short; {_QUOTE_IT}")
    if wants_text and document.root.type in ("list", "mapping"):
        raise EditError(f"in YAML this VALUE is a {document.root.type}, where a string is needed; {_QUOTE_IT}")
    return document.root.plain()


def _faults(context: CheckContext) -> list[Finding]:
    """Other findings than these may be one step of several, and pass."""
    rules = [rule for rule in RULES.values() if rule.traits & Trait.BAD_VALUE]
    return [each for each in run_rules(context, rules).hits if each.path == context.recipe.spec.path]


def require_usable(before: CheckContext, after: CheckContext, key_path: KeyPath = ()) -> None:
    """Refuses a fault that is new, or that lies in the value at `trail`."""
    spec = after.recipe.spec
    node, known = spec.root.follow(key_path), {(each.rule, each.message) for each in _faults(before)}
    span = (node.head.place, spec.text.place(node.end)) if key_path and node else None
    reasons = [
        f"{each.message}; {each.remedy}"
        for each in _faults(after)
        if (each.rule, each.message) not in known or (span and span[0] <= each.place <= span[1])
    ]
    if span and len(key_path) > 1 and key_path[1] != "enabled" and spec.root[key_path[0]]["enabled"].value is False:
        # The loader skips a stage that is off, but the value must be right for when it is on.
        switched_on = edited(spec.root, Edit(spec.path, "set", (key_path[0], "enabled"), True))
        own = [
            each
            for each in find_violations(switched_on, after.settings.shape)
            if each.key_path[: len(key_path)] == key_path
        ]
        reasons += [f"{hit.message}; {hit.remedy}" for hit in (describe(spec, each) for each in own)]
    if after.release != before.release and after.settings.agent != before.settings.agent:
        reasons.append("the default agent would change with the schema; run `harness-spec migrate`, or set `agent`")
    if reasons:
        raise EditError(*reasons)


def set_key(change: Change, key: str, written: str) -> None:
    before = change.context()
    key_path, spec = _trail(before, key), change.spec
    _require_known(before, key_path)
    value = _value(written, before.settings.shape.at(key_path))
    _require_room(spec.root, key_path)
    if key_path[0] == "chainValidation" and key_path[1:2] not in ((), ("enabled",)) and not spec.root[key_path[0]]:
        raise EditError("the recipe has no `chainValidation` yet; run `harness-spec enable chain` first")
    for step in steps_to(spec.path, spec.root.follow(key_path), key_path, value):
        change.edit(change.spec, step)
    if change.pending:
        change.done.append(f"set {code(format_key_path(key_path))}")
    require_usable(before, change.context(), key_path)


def remove_key(change: Change, key_path: KeyPath) -> None:
    """With every parent that it leaves empty.

    Braces under a block key stay, as `set` never writes those, unless empty ones would turn a stage on.
    """
    root = change.spec.root
    holds_off = key_path[1:] == ("enabled",) and root.follow(key_path).value is False
    while len(key_path) > 1:
        parent, grandparent = root.follow(key_path[:-1]), root.follow(key_path[:-2])
        if len(parent.value) > 1 or (parent.style == "flow" and grandparent.style == "block" and not holds_off):
            break
        key_path = key_path[:-1]
    change.edit_spec("remove", key_path)


def unset_key(change: Change, key: str) -> None:
    before = change.context()
    key_path = _trail(before, key)
    if not change.spec.root.follow(key_path):
        _require_known(before, key_path)
        return
    remove_key(change, key_path)
    change.done.append(f"unset {code(format_key_path(key_path))}")
    if key_path[1:] == ("enabled",) and change.spec.root[key_path[0]]:
        change.left.append(
            f"the harness reads {code(key_path[0])} as on without `enabled`; `disable` turns a stage off"
        )
    require_usable(before, change.context())
