"""`new` for hedera-harness 3.x."""

from __future__ import annotations

from ....parsing.nodes import Document
from ....project.gate_commands import command_for, dev_server, gate_commands
from ....project.workspaces import Project
from ....releases.known_releases import SPECS, SUCCESSOR_FILE
from ....rule_api.context import CheckContext
from ...write.change import Change
from .. import hand_off
from ..brief import STATES
from ..brief_errors import caused_faults, increment_faults, refuse_any
from ..brief_pages import with_pages_in_app
from ..markdown_text import passage, prose, span
from ..prd_text import file_lines
from ..recipe_files import Data, page_of, slug
from .files import put_commands, put_specs
from .spec_text import builder_notes, claim_lines, sections_text, usual_states


def _commands(project: Project, brief: Data) -> dict[str, str]:
    gates = gate_commands(project, brief.get("contracts") or "none")
    builds = [gates.get("contracts-compile"), gates.get("build") or gates.get("types")]
    tests = [gates.get("contracts-test"), command_for(project, project.app, "test", "test")]
    return {
        "install": gates["install"],
        "build": " && ".join(filter(None, builds)),
        "test": " && ".join(dict.fromkeys(filter(None, tests))),
        "serve": brief.get("server") or dev_server(project)[0],
    }


def _element(owner: Data, otherwise: str) -> str:
    return str(owner.get("element") or otherwise).strip().removeprefix("#")


def _claims(journey: Data, element: str) -> list[str]:
    """An assertion that names no element is about the journey's."""
    wallet = "It needs a wallet." if journey.get("wallet") else "It needs no wallet."
    example = f" `{journey['example']}` is one of `{journey['route']}`." if journey.get("example") else ""
    lines = [f"### {prose(journey['title'])}", "", wallet + example, ""]
    lines += claim_lines(page_of(journey, {}), element, journey["outcome"], journey.get("unit") or "")
    for each in journey.get("assertions") or ():
        steps = each["verify"] if isinstance(each["verify"], str) else " ".join(each["verify"])
        unit = each.get("unit") or journey.get("unit") or ""
        lines += claim_lines(page_of(journey, each), _element(each, element), each["statement"], unit, steps)
    return lines if lines[-1] == "" else [*lines, ""]


def _spec(project: Project, brief: Data, increment: Data, earlier: list[Data]) -> str:
    claims: list[str] = []
    states: list[str] = []
    given = {name for journey in increment["journeys"] for name in journey.get("states") or ()}
    for number, journey in enumerate(increment["journeys"], 1):
        element = _element(journey, slug(journey["title"], f"journey-{number}"))
        claims += _claims(journey, element)
        for name, text in (journey.get("states") or {}).items():
            states += [f"- {STATES[name]}, `{journey['route']}` has `#{element}-{name}`: {prose(text)}"] if text else []
    if kept := increment.get("keep"):
        claims += ["### Pages that are there already", "", *(f"- `{path}` answers with status 200." for path in kept)]
    built = [
        f"- Built already, and to stay: {prose(j['title'])} on `{j['route']}`. {prose(j['outcome'])}"
        for each in earlier
        for j in each["journeys"]
    ]
    notes = [*([passage(increment["context"]), ""] if increment.get("context") else []), *built]
    notes += [f"- Hedera services: {prose(text)}" for text in increment.get("services") or ()] + file_lines(increment)
    outside = [f"- {prose(text)}" for text in increment.get("non_goals") or ()]
    outside += [f"- Any change in {span(folder)}" for folder in brief.get("forbidden_workspaces") or ()]
    known = [f"- {prose(text)}" for each in (*earlier, increment) for text in each.get("given") or ()]
    opening = [f"# {prose(increment['title'])}", prose(brief["description"]), passage(increment["goal"])]
    opening += ["## Known data", "\n".join(known)] if known else []
    rest = sections_text(
        project,
        claims,
        states + usual_states(given),
        builder_notes(project, notes),
        outside or ["- Anything that no claim asks for."],
    )
    return "\n\n".join([*opening, rest])


def _say_what_is_lost(change: Change, brief: Data) -> None:
    if brief.get("max_attempts"):
        change.left.append(f"pass `--max-attempts {brief['max_attempts']}` to the run, since no file of 3.x holds that")
    if (brief.get("agent") or "claude") != "claude":
        change.left.append("`agent` was not written: 3.x runs Claude only")
    if brief.get("stages") or brief.get("chain"):
        change.left.append("`stages` and `chain` were not written: 3.x always tests and judges, and deploys nothing")


def new_for_successor(change: Change, context: CheckContext, brief: Document, force: bool) -> None:
    refuse_any(increment_faults(brief.root["increments"].items, context, [], False, True))
    data = brief.root.plain()
    increments = [with_pages_in_app(change, context.project, step, step["journeys"]) for step in data["increments"]]
    name = slug(data["name"], "feature")
    names = [f"{name}-{n:02}-{slug(each['title'], 'increment')}" for n, each in enumerate(increments, 1)]
    specs = {
        f"{SPECS}/{each if increments[1:] else name}.md": _spec(
            context.project, data, increments[index], increments[:index]
        )
        for index, each in enumerate(names)
    }
    change.turn_to(SUCCESSOR_FILE)
    put_commands(change, _commands(context.project, data))
    put_specs(change, specs, force, "choose another `name`, or pass --force to replace it and keep a copy")
    _say_what_is_lost(change, data)
    hand_off.confirm_ids(change, increments)
    refuse_any(caused_faults(change, brief))
