"""Migrate assertion ids and prompt overrides to schema 3."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from ...parsing.data_edits import Edit
from ...parsing.escaping import format_list
from ...parsing.nodes import KeyPath, Node
from ...recipe.checklist import Checklist
from ...recipe.model import Recipe
from ...recipe.spec_keys import PROMPT_VARIABLE, PROMPTS_FOLDER
from ...releases.known_releases import RENAMED_PROMPT_VARIABLES
from ..write.change import Change

# An id, or a run such as C1-C3. Quoted text is what the app shows, and a path or a query is data too.
_QUOTED = (
    r"""["\u201c][^"\u201c\u201d]*["\u201d]|`[^`]*`|[「『][^「『」』]*[」』]"""
    r"|(?<![A-Za-z0-9])['\u2018][^'\u2018\u2019]*['\u2019](?![A-Za-z])"
)
_MENTION = rf"{_QUOTED}|(?<![A-Za-z0-9_/.#=?&-])(C\d+(?:[-/]C\d+)*)(?![A-Za-z0-9_]|\.\w)"
_OLD_PROMPT, _NEW_PROMPT = f"{PROMPTS_FOLDER}/repair-semantic.md", f"{PROMPTS_FOLDER}/repair-eval.md"


def _new_ids(checklist: Checklist) -> dict[str, str]:
    """Return the E id for each C id. An id keeps its number, unless an E id has that number already."""
    ids = [assertion.id.upper() for assertion in checklist.assertions]
    taken = {int(name[1:]) for name in ids if re.fullmatch(r"E[0-9]{1,9}", name)}
    old = [name for name in dict.fromkeys(ids) if re.fullmatch(r"C[0-9]{1,9}", name)]
    spare = max([0, *taken, *(int(name[1:]) for name in old)]) + 1
    return {name: f"E{spare + i}" if int(name[1:]) in taken else f"E{name[1:]}" for i, name in enumerate(old)}


def _with_new_ids(text: str, ids: dict[str, str]) -> str:
    def rename_ids(mention: re.Match[str]) -> str:
        return re.sub(r"C\d+", lambda one: ids.get(one[0], one[0]), mention[0]) if mention[1] else mention[0]

    return re.sub(_MENTION, rename_ids, text)


def _id_edits(path: str, node: Node, key_path: KeyPath, ids: dict[str, str]) -> Iterator[Edit]:
    """Yield the edits that rename the ids at or below `node`."""
    children: list[tuple[str | int, Node]] = [*enumerate(node.items), *node.entries.items()]
    for step, child in children:
        if step not in ("journey", "route", "routes"):  # these must go on matching the PRD
            yield from _id_edits(path, child, (*key_path, step), ids)
        if isinstance(step, str) and step in ids and not node[ids[step]]:
            yield Edit(path, "rename", (*key_path, step), ids[step])
    text = ids.get(node.string.upper(), node.string) if key_path[-1:] == ("id",) else _with_new_ids(node.string, ids)
    if text != node.string:
        yield Edit(path, "set", key_path, text)


def _line_numbers(nodes: Iterable[Node]) -> str:
    return ", ".join(map(str, sorted({node.place.line for node in nodes})))


def migrate_checklists(change: Change, recipe: Recipe) -> None:
    """Rename the ids C1, C2 and so on to E1, E2 in every checklist."""
    for checklist in recipe.checklists:
        document = checklist.document
        if document.problem and document.problem.kind != "missing":
            change.left.append(f"{document.path} cannot be read, so rename its ids from C1 to E1 and so on by hand")
        elif ids := _new_ids(checklist):
            edits = list(_id_edits(document.path, document.root, (), ids))
            change.edit(document, *edits)
            mentions = _line_numbers(
                document.root.follow(edit.key_path).key_or_self for edit in edits if edit.key_path[-1] != "id"
            )
            also = f", and their mentions on line(s) {mentions}" if mentions else ""
            change.done.append(f"renamed {len(ids)} C id(s) to E in {document.path}{also}")
            after = change.files.json(document.path).root.walk()
            if kept := _line_numbers(node for node in after if ids.keys() & re.findall(r"\bC\d+\b", node.string, re.A)):
                change.left.append(f"on line(s) {kept} of {document.path} a C id looks like app data, and was kept")
            _list_old_id_mentions(change, recipe, set(ids))


def _list_old_id_mentions(change: Change, recipe: Recipe, ids: set[str]) -> None:
    """List the old ids in other files than checklists. That text is the user's, so we do not rewrite it."""
    checklists = {checklist.path for checklist in recipe.checklists}
    others = (recipe.spec, recipe.ignore_file, *(part.file for part in recipe.parts))
    texts = [*(file.text for file in others if file.path not in checklists), *recipe.prompt_overrides]
    for path, text in {text.path: text for text in texts}.items():
        mentions = (found for found in re.finditer(r"(?<![\w#])C\d+\b", text.content, re.A) if found[0] in ids)
        if places := [
            f"{path}:{line}" for line in dict.fromkeys(text.place(mention.start()).line for mention in mentions)
        ]:
            blind = any(prd.path == path for prd in recipe.prds)
            advice = "take it out, so that the PRD stays blind" if blind else "change its C to E"
            change.left.append(f"an old assertion id is named at {', '.join(places)}; {advice}")


def _renamed_variable(variable: re.Match[str]) -> str:
    return variable[1] + RENAMED_PROMPT_VARIABLES.get(variable[2], variable[2]) + variable[3]


def migrate_prompts(change: Change, recipe: Recipe) -> None:
    """Give prompt overrides the file name and the variable names of schema 3."""
    for prompt in recipe.prompt_overrides:
        old = [name for _, name, _ in re.findall(PROMPT_VARIABLE, prompt.content) if name in RENAMED_PROMPT_VARIABLES]
        text = prompt.bom + re.sub(PROMPT_VARIABLE, _renamed_variable, prompt.content)
        if prompt.path == _OLD_PROMPT and (change.files.kind(_NEW_PROMPT) or not prompt.content):
            change.left.append(f"{_OLD_PROMPT} is no longer read; move its text into {_NEW_PROMPT}")
            continue
        if prompt.path == _OLD_PROMPT:
            change.move(_OLD_PROMPT, _NEW_PROMPT, text)
            change.done.append(f"renamed {_OLD_PROMPT} to {_NEW_PROMPT}")
        elif old:
            change.put(prompt.path, text)
        if old:
            change.done.append(f"renamed the variable(s) {format_list(old, 6)} in {prompt.path}")
