"""New values as text. ruamel.yaml writes the YAML, but never sees the user's file, whose comments it would move."""

from __future__ import annotations

import io
import json
import re
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from ....parsing.yaml_reader import scalar


class Indents(NamedTuple):
    mapping: int = 2
    dash: int = 2  # from a key to the dashes of its list


USUAL = Indents()


def round_trip(indents: Indents = USUAL) -> YAML:
    yaml = YAML()
    yaml.width = 1 << 30
    yaml.indent(mapping=indents.mapping, sequence=indents.dash + 2, offset=indents.dash)
    return yaml


def dumped(yaml: YAML, data: Any) -> str:
    stream = io.StringIO()
    yaml.dump(data, stream)
    text = stream.getvalue()
    if "\\U" not in text or "\\\\U" in repr(data):  # the second is a backslash of the user's own
        return text
    return re.sub(r"\\U([0-9A-F]{8})", lambda code: chr(int(code[1], 16)), text)  # older releases escape emoji


def quoted(value: Any, quote: str = "") -> Any:
    """`value` with every string marked so that it stays on one line, and stays a string in either YAML version."""
    if isinstance(value, dict):
        return {quoted(name): quoted(child, quote) for name, child in value.items()}
    if isinstance(value, list):
        return [quoted(child, quote) for child in value]
    if not isinstance(value, str):
        return value
    if quote == "'" and value.isprintable():
        return SingleQuotedScalarString(value)
    plain = not quote and value.isprintable() and scalar(value) == value == scalar(value, legacy=True)
    return value if plain and not value.startswith(("?", ":")) else DoubleQuotedScalarString(value)


def block(value: Any, indents: Indents, quote: str = "") -> list[str]:
    """The lines of a mapping, or of a list with its dashes in the first column."""
    lines = dumped(round_trip(indents), quoted(value, quote)).split("\n")[:-1]
    margin = len(lines[0]) - len(lines[0].lstrip(" "))
    return [line[margin:] for line in lines]


def inline(value: Any, quote: str = "", in_flow: bool = False) -> str:
    if not in_flow and not isinstance(value, (dict, list)):
        return block([value], USUAL, quote)[0][2:]
    if isinstance(value, dict):  # inside a list, ruamel would leave the braces off a mapping of one key
        return "{" + ", ".join(f"{inline(k, '', True)}: {inline(v, quote, True)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(inline(item, quote, True) for item in value) + "]"
    yaml = round_trip()
    yaml.default_flow_style = True
    return "null" if value is None else dumped(yaml, [quoted(value, quote)]).strip()[1:-1]


def json_text(value: Any, escaped: bool = False) -> str:
    return json.dumps(value, ensure_ascii=escaped)
