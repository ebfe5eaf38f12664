"""`check --fix` and `check --diff`."""

from __future__ import annotations

from argparse import Namespace

from ..checker.build_context import locate_recipe
from ..edit.check_fix import fix
from ..edit.write.change import Change
from ..edit.write.errors import EditError
from ..parsing.escaping import inert
from .check import Fixed
from .terminal import refuse


def _fix_root(root: str, arguments: Namespace, rehearsal: bool = False) -> Fixed:
    with Change(locate_recipe(root)) as change:
        fix(change, arguments.schema)
        if arguments.diff:
            diff = change.diff()
            return diff, {"diff": "".join(f"{line}\n" for line in diff)}
        if rehearsal:
            change.writable()
        else:
            change.write()
    copies = {"copies": change.kept} if change.kept else {}
    return [inert(line) for line in (*change.done, *change.copy_lines)], {"fixed": change.done, **copies}


def fix_roots(arguments: Namespace) -> tuple[list[Fixed], bool]:
    """With whether a fix was refused. Several roots are rehearsed first, so that a refusal changes none."""
    fixes: list[Fixed] = [([], {})] * len(arguments.roots)
    try:
        for root in arguments.roots if len(arguments.roots) > 1 and not arguments.diff else ():
            _fix_root(root, arguments, rehearsal=True)
        for index, root in enumerate(arguments.roots):
            fixes[index] = _fix_root(root, arguments)
    except EditError as refusal:
        refuse(*refusal.reasons)
        return fixes, True
    return fixes, False
