"""Write new values as text. ruamel.yaml never sees the user's file, because it would move the comments."""

from __future__ import annotations

import io
import json
import re
from typing import Any, NamedTuple

from ruamel.yaml import YAML
from ruamel.yaml.scalarstring import DoubleQuotedScalarString, SingleQuotedScalarString

from ....parsing.yaml_reader import parse_plain_scalar


class Indents(NamedTuple):
    mapping: int = 2
    dash: int = 2  # from a key to the dashes of its list


DEFAULT_INDENTS = Indents()


def yaml_writer(indents: Indents = DEFAULT_INDENTS) -> YAML:
    """Return a ruamel.yaml instance that keeps comments and never wraps a line."""
    yaml = YAML()
    yaml.width = 1 << 30
    yaml.indent(mapping=indents.mapping, sequence=indents.dash + 2, offset=indents.dash)
    return yaml


def dump_yaml(yaml: YAML, data: Any) -> str:
    """Return `data` as YAML text, with emoji left unescaped."""
    stream = io.StringIO()
    yaml.dump(data, stream)
    text = stream.getvalue()
    if "\\U" not in text or "\\\\U" in repr(data):  # the second is a backslash of the user's own
        return text
    return re.sub(r"\\U([0-9A-F]{8})", lambda code: chr(int(code[1], 16)), text)  # older releases escape emoji


def quoted(value: Any, quote: str = "") -> Any:
    """Return `value` with every string marked so that it stays on one line, and stays a string in YAML 1.1 and 1.2."""
    if isinstance(value, dict):
        return {quoted(name): quoted(child, quote) for name, child in value.items()}
    if isinstance(value, list):
        return [quoted(child, quote) for child in value]
    if not isinstance(value, str):
        return value
    if quote == "'" and value.isprintable():
        return SingleQuotedScalarString(value)
    plain = (
        not quote
        and value.isprintable()
        and parse_plain_scalar(value) == value == parse_plain_scalar(value, legacy=True)
    )
    return value if plain and not value.startswith(("?", ":")) else DoubleQuotedScalarString(value)


def block_lines(value: Any, indents: Indents, quote: str = "") -> list[str]:
    """Return the lines of a mapping, or of a list with its dashes in the first column."""
    lines = dump_yaml(yaml_writer(indents), quoted(value, quote)).split("\n")[:-1]
    margin = len(lines[0]) - len(lines[0].lstrip(" "))
    return [line[margin:] for line in lines]


def inline_text(value: Any, quote: str = "", in_flow: bool = False) -> str:
    """Return `value` as YAML on one line. `in_flow` says that it will be inside brackets."""
    if not in_flow and not isinstance(value, (dict, list)):
        return block_lines([value], DEFAULT_INDENTS, quote)[0][2:]
    if isinstance(value, dict):  # inside a list, ruamel would leave the braces off a mapping of one key
        return (
            "{"
            + ", ".join(
                f"{inline_text(key, '', True)}: {inline_text(child, quote, True)}" for key, child in value.items()
            )
            + "}"
        )
    if isinstance(value, list):
        return "[" + ", ".join(inline_text(item, quote, True) for item in value) + "]"
    yaml = yaml_writer()
    yaml.default_flow_style = True
    return "null" if value is None else dump_yaml(yaml, [quoted(value, quote)]).strip()[1:-1]


def json_text(value: Any, escaped: bool = False) -> str:
    return json.dumps(value, ensure_ascii=escaped)
