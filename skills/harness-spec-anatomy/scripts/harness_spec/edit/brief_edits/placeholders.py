"""Change a text of the brief, and keep as many of its `${name}` placeholders as possible."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping

from ...parsing.escaping import format_code
from ...parsing.nodes import Document, Node
from ...recipe.kept_brief import kept_briefs
from ..update.values import with_values
from ..write.change import Change
from ..write.errors import EditError, located_message
from .editor import BriefEditor

Values = Mapping[str, str]


def declared_values(brief: BriefEditor) -> dict[str, str]:
    """Return the text that each declared name stands for."""
    return {name: node.string or node.source for name, node in brief.filled["values"].entries.items()}


def with_kept_values(change: Change, addition: Document) -> Document:
    """Return a journey or increments that are to be added, with their own values and the kept brief's filled in."""
    paths = kept_briefs(change.files, change.location.spec)
    values = {
        **(change.files.yaml(paths[0]).root["values"].entries if paths else {}),
        **addition.root["values"].entries,
    }
    if not values or not addition.root.entries:
        return addition
    root = addition.root.with_value({**addition.root.entries, "values": addition.root.with_value(values)})
    filled = with_values(Document(addition.text, root)).root
    return Document(addition.text, filled.with_value({key: filled[key] for key in addition.root.entries}))


def add_values(brief: BriefEditor, values: Node) -> None:
    """Declare these values in the kept brief. Raise EditError if it gives one of the names another value."""
    for name, value in values.entries.items():
        kept = brief.written["values"][name]
        if kept and kept.plain() != value.plain():
            message = f"{brief.path} gives {format_code(name)} another value"
            raise EditError(located_message(value.place, message, "use the same value, or another name"))
        brief.set(("values", name), value.plain())


def names_in(text: str, values: Values) -> list[str]:
    return [name for name in values if f"${{{name}}}" in text]


def filled_in(text: str, values: Values) -> str:
    return re.sub(r"\$\{([^{}]+)\}", lambda found: values.get(found[1], found[0]), text)


def rewritten(written: str, values: Values, rewrite: Callable[[str], str]) -> str:
    """Return a text that gives `rewrite` of the filled text. A placeholder is filled in only if that is needed."""
    wanted = rewrite(filled_in(written, values))
    choices = [{}, *({name: values[name]} for name in names_in(written, values))]
    candidates = (rewrite(filled_in(written, choice)) for choice in choices)
    return next((text for text in candidates if filled_in(text, values) == wanted), wanted)


def with_placeholders(text: str, old_written: str, values: Values) -> str:
    """Return `text` with the placeholders that `old_written` had, wherever their values stand as whole words."""
    names = {values[name]: name for name in names_in(old_written, values) if values[name]}
    if not names:
        return text
    choices = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    whole_value = rf"(?<![A-Za-z0-9])(?<!\d[.,])(?:{choices})(?![A-Za-z0-9]|[.,]\d)"
    return re.sub(whole_value, lambda found: f"${{{names[found[0]]}}}", text)
