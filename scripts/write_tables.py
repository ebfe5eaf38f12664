"""Writes the key tables of the anatomy skill's reference pages, from the package's declarations.

A page marks a table's place with `<!-- generated: NAME -->` and `<!-- end generated -->`.
`scripts/regenerate.py` writes the result.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from harness_spec.parsing.nodes import KeyPath
from harness_spec.recipe import schema, side_file_keys, spec_keys
from harness_spec.recipe.schema import Field

ROOT = Path(__file__).resolve().parents[1]
PAGES = tuple(f"skills/harness-spec-anatomy/references/{name}.md" for name in ("spec-files", "eval-checklist-guide"))

_REGION = re.compile(r"^<!-- generated: (\S+) -->\n.*?^<!-- end generated -->$", re.M | re.S)
_FAULT_WORDS = {
    schema.REFUSED: "refused",
    schema.CRASHES: "crash",
    schema.FAILS: "fails",
    schema.SKIPS: "unchecked",
    schema.DROPPED: "ignored",
    schema.STAYS_ON: "on",
}


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(header), "|" + "---|" * len(header), *map(line, rows)])


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."


def _key_cell(key_path: KeyPath) -> str:
    return "`" + "".join("[]" if step == 0 else f".{step}" for step in key_path)[1:] + "`"


def _type_cell(field: Field) -> str:
    """Describe a field's type, without the required keys, which have rows of their own."""
    words = re.sub(r"\ba ", "", field._replace(keys=None).expected)
    if field.item and field.item.also:
        words += f" or {field.item.also.type}s"
    return words


def _default_cell(field: Field) -> str:
    if field.required:
        return "required"
    if field.default is None:
        return ""
    return f"`{field.default if isinstance(field.default, str) else json.dumps(field.default)}`"


def _fault_cell(field: Field) -> str:
    if field.type == "any":
        return ""
    word = _FAULT_WORDS[field.fault]
    if field.detail:
        word = field.detail if field.fault == schema.DROPPED else f"{word} ({field.detail})"
    if field.value_fault:
        word += f"; {'an empty one' if field.filled else 'a bad value'}: {_FAULT_WORDS[field.value_fault]}"
    return word


def _key_table(shape: Field, *, folded: str = "", faults: bool = True) -> str:
    """Return a table with one row for each key. The keys below `folded` are left to another table."""
    header = ("Key", "Type", "Default", "Meaning", "If wrong")
    rows = []
    for key_path, field in shape.declared_keys():
        if key_path[0] != folded or len(key_path) == 1:
            row = [_key_cell(key_path), _type_cell(field), _default_cell(field), field.doc]
            if faults:
                row.append(_fault_cell(field))
            rows.append(row)
    return _table(header if faults else header[:-1], rows)


def _tables() -> dict[str, str]:
    return {
        "legend": _table(("Word", "Result"), ((word, _sentence(fault)) for fault, word in _FAULT_WORDS.items())),
        "recipe-file": _key_table(spec_keys.spec_schema()),
        "static-validator": _key_table(side_file_keys.STATIC_SCHEMA, folded="secretScan"),
        "command-validator": _key_table(side_file_keys.COMMANDS_SCHEMA),
        "smoke": _key_table(side_file_keys.SMOKE_SCHEMA),
        "checklist": _key_table(side_file_keys.CHECKLIST_SCHEMA, faults=False),
        "ignores": _key_table(side_file_keys.IGNORES_SCHEMA, faults=False),
        "retired": _table(
            ("Key", "Instead"), ((f"`{key}`", _sentence(to)) for key, to in spec_keys.RETIRED_KEYS.items())
        ),
    }


def generated() -> dict[str, str]:
    """Return each page's whole text with fresh tables, by its path in the repository."""
    tables = _tables()
    texts = {page: (ROOT / page).read_text(encoding="utf-8") for page in PAGES}
    marked = sorted(name for text in texts.values() for name in _REGION.findall(text))
    if marked != sorted(tables):
        raise ValueError(f"the pages must mark each of {sorted(tables)} once, but mark {marked}")

    def filled(region: re.Match[str]) -> str:
        return f"<!-- generated: {region[1]} -->\n\n{tables[region[1]]}\n\n<!-- end generated -->"

    return {page: _REGION.sub(filled, text) for page, text in texts.items()}
