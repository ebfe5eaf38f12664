"""The commands that look: check, plan, inspect and explain."""

from __future__ import annotations

import json
import os
from argparse import Namespace
from typing import Any

from ..checking.check import check as check_root
from ..checking.gather import locate
from ..checking.result import Result
from ..documents.files import from_system
from ..documents.quoting import code
from ..report.text import inert, last_line, result_lines
from .terminal import USAGE, Progress, colour, refuse, show


def _exit_code(results: list[Result]) -> int:
    absent = [result.root for result in results if not os.path.lexists(result.root)]
    if absent:
        return refuse(*(f"{code(from_system(root))} does not exist" for root in absent))
    return max((result.exit_code for result in results), key=(0, 3, 1).index)


def _fix(root: str, arguments: Namespace) -> tuple[list[str], dict[str, Any], bool]:
    """What to print, what to add to the JSON, and whether a fix was refused."""
    from ..authoring.fix import fix
    from ..authoring.refusal import Refused

    try:
        change = fix(locate(root), arguments.schema)
        diff = change.diff()
        if not arguments.diff:
            change.write()
    except Refused as refusal:
        return [], {}, bool(refuse(*refusal.reasons))
    if arguments.diff:
        return diff, {"diff": "".join(f"{line}\n" for line in diff)}, False
    return [inert(line) for line in change.done], {"fixed": change.done}, False


def check(arguments: Namespace) -> int:
    results, refused = [], False
    for root in arguments.roots:
        lines, extra, failed = _fix(root, arguments) if arguments.fix or arguments.diff else ([], {}, False)
        result = check_root(root, doctor=not arguments.no_doctor, schema=arguments.schema)
        results.append(result)
        refused = refused or failed
        heading = [inert(f"== {from_system(root)}")] if len(arguments.roots) > 1 else []
        if arguments.format == "json":
            show([json.dumps({**result.to_dict(), "root": from_system(root), **extra})])
        elif arguments.format == "text":
            show([*heading, *lines, *result_lines(result, colour())])
        elif arguments.format == "github":
            from ..report.ci import workflow_commands

            show([*heading, *workflow_commands(result), result_lines(result)[-1]])
    if arguments.format == "sarif":
        from ..report.ci import sarif

        show([json.dumps(sarif(results), indent=2)])
    elif arguments.format != "json":
        show([last_line(results, colour())])
    return USAGE if refused else _exit_code(results)


def plan(arguments: Namespace) -> int:
    from ..checking.plan import plan as rehearse
    from ..report.plan import plan_markdown, plan_text

    progress = Progress()
    rehearsal = rehearse(arguments.root, doctor=not arguments.no_doctor, schema=arguments.schema, progress=progress)
    progress.clear()
    if arguments.format == "json":
        show([json.dumps(rehearsal.to_dict())])
    else:
        show(plan_markdown(rehearsal) if arguments.format == "markdown" else plan_text(rehearsal, colour()))
    return _exit_code([rehearsal.result])


def inspect(arguments: Namespace) -> int:
    from ..report.facts import facts

    if not os.path.lexists(arguments.root):
        return refuse(f"{code(from_system(arguments.root))} does not exist")
    members = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in facts(locate(arguments.root)).items()]
    show(["{", ",\n".join(members), "}"])
    return 0


def explain(arguments: Namespace) -> int:
    from ..recipe.spelling import guess
    from ..report.manual import index_page, pages, rule_page
    from ..rules import RULES

    topics = pages()
    names = [topic.lower().removesuffix(".md") for topic in arguments.topics]
    for name in names:
        if name not in RULES and name not in topics:
            near = guess(name, [*RULES, *topics])
            hint = f"did you mean `{near.name}`?" if near else "`harness-spec explain` lists them"
            return refuse(f"there is no rule or topic {code(name)}; {hint}")
    found = [rule_page(RULES[name]) if name in RULES else topics[name].read_text(encoding="utf-8") for name in names]
    show(found or [index_page()])
    return 0


COMMANDS = {"check": check, "plan": plan, "inspect": inspect, "explain": explain}
