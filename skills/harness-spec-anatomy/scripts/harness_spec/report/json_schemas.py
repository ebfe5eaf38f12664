"""JSON Schemas for editors, from the declared keys. Draft 7 is the one that VS Code and Cursor read in full."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from ..recipe.schema import Field

Schema = dict[str, Any]

_TYPES = {"mapping": "object", "list": "array"}
_FILLED: dict[str, Schema] = {"string": {"pattern": r"\S"}, "list": {"minItems": 1}, "mapping": {"minProperties": 1}}
_SWITCHED_OFF = {"properties": {"enabled": {"const": False}}, "required": ["enabled"]}


def _keys(field: Field, keys: Mapping[str, Field]) -> Schema:
    unread = {name: {"description": "Allowed, but not read.", "doNotSuggest": True} for name in field.unread}
    schema: Schema = {"properties": {name: _schema(child) for name, child in keys.items()}}
    schema["properties"].update({name: child for name, child in unread.items() if name not in keys})
    if not field.open:
        schema["additionalProperties"] = False
    if required := [name for name, child in keys.items() if child.required]:
        schema.update({"if": _SWITCHED_OFF, "else": {"required": required}} if field.switch else {"required": required})
    if needs := {name: [child.needs] for name, child in keys.items() if child.needs}:
        schema["dependencies"] = needs
    return schema


def _limits(field: Field) -> Schema:
    """Return the keywords that limit a value. They apply only to the field's own type, so forms can be merged."""
    schema = _keys(field, field.keys) if field.keys else {}
    if field.item:
        schema["items" if field.type == "list" else "additionalProperties"] = _schema(field.item)
    if field.filled:
        schema.update(_FILLED.get(field.type, {}))
    if field.positive:
        schema["exclusiveMinimum"] = 0
    return schema


def _schema(field: Field) -> Schema:
    forms = [field]
    while forms[-1].also:
        forms.append(forms[-1].also)
    schema: Schema = {"description": field.doc} if field.doc else {}
    if field.type != "any":
        types = [_TYPES.get(form.type, form.type) for form in forms]
        if field.nullable:
            types.append("null")
        schema["type"] = types if len(types) > 1 else types[0]
    if field.choices:
        schema["enum"] = [*field.choices, None] if field.nullable else list(field.choices)
    if field.default is not None:
        schema["default"] = field.default
    for form in forms:
        schema.update(_limits(form))
    return schema


def json_schema(shape: Field, title: str, retired: Mapping[str, str] | None = None) -> Schema:
    """Return a file's schema. `retired` names top-level keys to refuse, each with the advice that an editor shows."""
    schema = {"$schema": "http://json-schema.org/draft-07/schema#", "title": title, **_schema(shape)}
    for name, advice in (retired or {}).items():
        schema["properties"][name] = {"not": {}, "deprecationMessage": f"`{name}` is retired: {advice}"}
    return schema
