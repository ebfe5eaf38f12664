"""The handlers of `plan` and `inspect`."""

from __future__ import annotations

import json
import os
import re
from argparse import Namespace
from functools import partial
from typing import Any
from urllib.parse import urlsplit

from ..checker.build_context import RecipeLocation
from ..checker.plan import plan_location
from ..recipe.spec_keys import RUNS_FOLDER
from ..report.inspect_output import app_facts
from ..report.plan_output import plan_markdown, plan_text
from .check import exit_code, refuse_missing_roots
from .terminal import Progress, refuse, show, use_colour


def _lost_run(location: RecipeLocation) -> dict[str, Any] | None:
    """Describe the last run, if it was lost for a cause that the recipe still has."""
    if not os.path.isdir(os.path.join(location.project, RUNS_FOLDER)):
        return None
    from ..diagnose.lessons import last_lost_run  # loaded only for a project that has runs

    lost = last_lost_run(location)
    if not lost:
        return None
    return {"run": lost.run, "ending": lost.ending, "causes": [cause.to_dict() for cause in lost.causes]}


def _is_mirror_url(url: str) -> bool:
    """Return whether `url` is an HTTP address to which an API path can be added."""
    try:
        parts = urlsplit(url)
        has_server = bool(parts.hostname) and parts.port != 0 and parts.username is None
    except ValueError:
        return False
    return parts.scheme in ("http", "https") and has_server and not re.search(r"[?#\s]", url)


def run_plan(arguments: Namespace) -> int:
    if arguments.mirror is not None and not arguments.online:
        return refuse("--mirror needs --online")
    if arguments.mirror is not None and not _is_mirror_url(arguments.mirror):
        return refuse("--mirror needs a URL such as http://localhost:5551, with no user name and no query")
    ask = None
    if arguments.online:
        from ..checker.mirror_lookups import ask_mirror  # no network code is loaded without the flag

        ask = partial(ask_mirror, url=arguments.mirror)
    location, files = arguments.opened_roots[0]
    progress = Progress()
    plan = plan_location(
        location,
        files=files,
        doctor=not arguments.no_doctor,
        schema=arguments.schema,
        fail_on=arguments.fail_on,
        progress=progress,
        ask_mirror=ask,
    )
    progress.clear()
    plan = plan._replace(lost_run=_lost_run(location))
    if arguments.format == "json":
        show([json.dumps(plan.to_dict())])
    elif arguments.format == "markdown":
        show(plan_markdown(plan, verbose=arguments.verbose))
    else:
        show(plan_text(plan, colour=use_colour(), short=arguments.short, verbose=arguments.verbose))
    return exit_code([plan.result])


def run_inspect(arguments: Namespace) -> int:
    if not os.path.lexists(arguments.root):
        return refuse_missing_roots([arguments.root])
    from ..diagnose.lessons import lessons  # imported late, so that `plan` does not load it

    location, files = arguments.opened_roots[0]
    found = app_facts(location, files, lessons(location), short=arguments.short)
    members = [f"  {json.dumps(name)}: {json.dumps(value)}" for name, value in found.items()]
    show(["{", ",\n".join(members), "}"])
    return 0
