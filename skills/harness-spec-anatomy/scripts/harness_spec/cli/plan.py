"""`plan` and `inspect`."""

from __future__ import annotations

import json
import os
from argparse import Namespace

from ..checker.build_context import locate_recipe
from ..checker.plan import plan as rehearse
from ..recipe.spec_keys import RUNS
from ..report.inspect_output import facts
from ..report.plan_output import plan_markdown, plan_text
from .check import exit_code, refuse_absent
from .terminal import Progress, colour, show


def plan(arguments: Namespace) -> int:
    progress = Progress()
    rehearsal = rehearse(
        arguments.root,
        doctor=not arguments.no_doctor,
        schema=arguments.schema,
        fail_on=arguments.fail_on,
        progress=progress,
    )
    progress.clear()
    location = locate_recipe(arguments.root)
    if os.path.isdir(os.path.join(location.project, RUNS)):
        from ..diagnose.lessons import last_lost_run

        if lost := last_lost_run(location):
            causes = [cause.to_dict() for cause in lost.causes]
            rehearsal = rehearsal._replace(lost_run={"run": lost.run, "ending": lost.ending, "causes": causes})
    if arguments.format == "json":
        show([json.dumps(rehearsal.to_dict())])
    else:
        show(
            plan_markdown(rehearsal)
            if arguments.format == "markdown"
            else plan_text(rehearsal, colour(), arguments.short)
        )
    return exit_code([rehearsal.result])


def inspect(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse_absent([arguments.root])
    from ..diagnose.lessons import lessons  # `plan` need not pay for it

    location = locate_recipe(arguments.root)
    found = facts(location, lessons(location), arguments.short)
    members = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in found.items()]
    show(["{", ",\n".join(members), "}"])
    return 0
