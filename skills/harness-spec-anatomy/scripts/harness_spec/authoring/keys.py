"""`set` and `unset`: one key of the recipe file."""

from __future__ import annotations

import re

from ..checking.engine import run_rules
from ..checking.result import Finding
from ..documents import limits
from ..documents.edits import Edit, edited
from ..documents.nodes import Node, Text, Trail, Unusable, dotted
from ..documents.quoting import code, listed
from ..documents.yaml_reader import read_yaml
from ..recipe.shapes import Field, deviations
from ..recipe.spec_keys import RETIRED
from ..recipe.spelling import nearest
from ..rulebook.deviations import describe
from ..rulebook.hits import Trait
from ..rulebook.subject import Subject
from ..rules import RULES
from .change import Change
from .editor import steps_to
from .refusal import Refused

_QUOTE_IT = """put quotes inside the argument, as in '"Tips: #1"'"""


def _trail(subject: Subject, key: str) -> Trail:
    steps = re.sub(r"\[(\d+)\]", r".\1", key).split(".")
    if not all(steps) or len(steps) > limits.MAX_DEPTH:
        raise Refused(f"{code(key)} is not a dotted key, such as `constraints.packageManager`")
    trail: Trail = ()
    for step in steps:
        in_list = subject.recipe.spec.root.follow(trail).type != "mapping" and re.fullmatch(r"[0-9]{1,6}", step)
        trail = (*trail, int(step) if in_list else step)
    return trail


def _require_known(subject: Subject, trail: Trail) -> None:
    shape = subject.settings.shape
    for length, step in enumerate(trail):
        if shape.at(trail[: length + 1]):
            continue
        if not length and step in RETIRED:
            raise Refused(f"schema 3 has retired `{step}`; {RETIRED[str(step)]}")
        parent = shape.at(trail[:length])
        known = (parent and parent.keys) or {}
        homes = [dotted(home) for home, _ in shape.outline() if home[-1] == step and 0 not in home]
        near = nearest(str(step), known)
        meant = dotted((*trail[:length], near.name)) if near else homes[0] if len(homes) == 1 else ""
        hint = f"did you mean `{meant}`?" if meant else f"the keys here are {listed(known, 20) or 'none'}"
        raise Refused(f"the harness does not read {code(dotted(trail[: length + 1]))}; {hint}")


def _require_room(root: Node, trail: Trail) -> None:
    """Reaching below a value must not wipe it out."""
    for length, step in enumerate(trail):
        parent, name = root.follow(trail[:length]), code(dotted(trail[:length]))
        if parent.value is not None and parent.type != ("list" if isinstance(step, int) else "mapping"):
            raise Refused(f"{name} is a {parent.type}, so it has no {code(step)}; set {name} as a whole")
        if isinstance(step, int) and step > len(parent.items):
            raise Refused(f"{name} has {len(parent.items)} item(s), counted from 0; the next is {len(parent.items)}")


def _value(written: str, field: Field | None) -> object:
    wants_text = bool(field and field.type == "string" and not field.also)
    try:
        document = read_yaml(Text("VALUE", written))
    except Unusable as problem:
        raise Refused(f"VALUE is {problem.message}; {_QUOTE_IT if wants_text else problem.remedy}") from None
    if document.comments:
        raise Refused(f"in YAML a `#` starts a comment, which would cut VALUE short; {_QUOTE_IT}")
    if wants_text and document.root.type in ("list", "mapping"):
        raise Refused(f"in YAML this VALUE is a {document.root.type}, where a string is needed; {_QUOTE_IT}")
    return document.root.plain()


def _faults(subject: Subject) -> list[Finding]:
    """Other findings than these may be one step of several, and pass."""
    rules = [rule for rule in RULES.values() if rule.traits & Trait.BAD_VALUE]
    return [each for each in run_rules(subject, rules).hits if each.path == subject.recipe.spec.path]


def require_usable(before: Subject, after: Subject, trail: Trail = ()) -> None:
    """Refuses a fault that is new, or that lies in the value at `trail`."""
    spec = after.recipe.spec
    node, known = spec.root.follow(trail), {(each.rule, each.message) for each in _faults(before)}
    span = (node.head.place, spec.text.place(node.end)) if trail and node else None
    reasons = [
        f"{each.message}; {each.remedy}"
        for each in _faults(after)
        if (each.rule, each.message) not in known or (span and span[0] <= each.place <= span[1])
    ]
    if span and len(trail) > 1 and trail[1] != "enabled" and spec.root[trail[0]]["enabled"].value is False:
        # The loader skips a stage that is off, but the value must be right for when it is on.
        switched_on = edited(spec.root, Edit(spec.path, "set", (trail[0], "enabled"), True))
        own = [each for each in deviations(switched_on, after.settings.shape) if each.trail[: len(trail)] == trail]
        reasons += [f"{hit.message}; {hit.remedy}" for hit in (describe(spec, each) for each in own)]
    if after.release != before.release and after.settings.agent != before.settings.agent:
        reasons.append("the default agent would change with the schema; run `harness-spec migrate`, or set `agent`")
    if reasons:
        raise Refused(*reasons)


def set_key(change: Change, key: str, written: str) -> None:
    before = change.subject()
    trail, spec = _trail(before, key), change.spec
    _require_known(before, trail)
    value = _value(written, before.settings.shape.at(trail))
    _require_room(spec.root, trail)
    if trail[0] == "chainValidation" and trail[1:2] not in ((), ("enabled",)) and not spec.root[trail[0]]:
        raise Refused("the recipe has no `chainValidation` yet; run `harness-spec enable chain` first")
    for step in steps_to(spec.path, spec.root.follow(trail), trail, value):
        change.edit(change.spec, step)
    if change.pending:
        change.done.append(f"set {code(dotted(trail))}")
    require_usable(before, change.subject(), trail)


def remove_key(change: Change, trail: Trail) -> None:
    """With every parent that it leaves empty.

    Braces under a block key stay, as `set` never writes those, unless empty ones would turn a stage on.
    """
    root = change.spec.root
    holds_off = trail[1:] == ("enabled",) and root.follow(trail).value is False
    while len(trail) > 1:
        parent, grandparent = root.follow(trail[:-1]), root.follow(trail[:-2])
        if len(parent.value) > 1 or (parent.style == "flow" and grandparent.style == "block" and not holds_off):
            break
        trail = trail[:-1]
    change.edit_spec("remove", trail)


def unset_key(change: Change, key: str) -> None:
    before = change.subject()
    trail = _trail(before, key)
    if not change.spec.root.follow(trail):
        _require_known(before, trail)
        return
    remove_key(change, trail)
    change.done.append(f"unset {code(dotted(trail))}")
    if trail[1:] == ("enabled",) and change.spec.root[trail[0]]:
        change.left.append(f"the harness reads {code(trail[0])} as on without `enabled`; `disable` turns a stage off")
    require_usable(before, change.subject())
