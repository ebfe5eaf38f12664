"""`new` for hedera-harness 3.x."""

from __future__ import annotations

from ....parsing.nodes import Document
from ....project.gate_commands import command_for, dev_server, gate_commands
from ....project.workspaces import Project
from ....releases.known_releases import SPECS_FOLDER, SUCCESSOR_FILE
from ....rule_api.context import CheckContext
from ...write.change import Change
from .. import hand_off
from ..brief import STATES
from ..brief_errors import errors_in_output, increment_errors, raise_if_any
from ..brief_pages import with_pages_in_app
from ..markdown_text import code_span, passage, prose
from ..prd_text import file_lines
from ..recipe_files import Data, page_of, slug
from .files import put_commands, put_specs
from .spec_text import builder_notes, claim_lines, default_state_lines, sections_text


def _project_commands(project: Project, brief: Data) -> dict[str, str]:
    gates = gate_commands(project, brief.get("contracts") or "none")
    builds = [gates.get("contracts-compile"), gates.get("build") or gates.get("types")]
    tests = [gates.get("contracts-test"), command_for(project, project.app, "test", "test")]
    return {
        "install": gates["install"],
        "build": " && ".join(filter(None, builds)),
        "test": " && ".join(dict.fromkeys(filter(None, tests))),
        "serve": brief.get("server") or dev_server(project)[0],
    }


def _element_id(owner: Data, default: str) -> str:
    return str(owner.get("element") or default).strip().removeprefix("#")


def _journey_claims(journey: Data, element: str) -> list[str]:
    """Return a journey's heading and claims. An assertion that names no element uses the journey's element."""
    wallet = "It needs a wallet." if journey.get("wallet") else "It needs no wallet."
    example = f" `{journey['example']}` is one of `{journey['route']}`." if journey.get("example") else ""
    lines = [f"### {prose(journey['title'])}", "", wallet + example, ""]
    lines += claim_lines(page_of(journey, {}), element, journey["outcome"], journey.get("unit") or "")
    for assertion in journey.get("assertions") or ():
        steps = assertion["verify"] if isinstance(assertion["verify"], str) else " ".join(assertion["verify"])
        unit = assertion.get("unit") or journey.get("unit") or ""
        lines += claim_lines(
            page_of(journey, assertion), _element_id(assertion, element), assertion["statement"], unit, steps
        )
    return lines if lines[-1] == "" else [*lines, ""]


def _state_claims(journey: Data, element: str) -> list[str]:
    states = journey.get("states") or {}
    return [
        f"- {STATES[name]}, `{journey['route']}` has `#{element}-{name}`: {prose(text)}"
        for name, text in states.items()
        if text
    ]


def _increment_notes(increment: Data, earlier: list[Data]) -> list[str]:
    """Return the notes for the coding agent: the context, the earlier journeys, the services and the files."""
    notes = [passage(increment["context"]), ""] if increment.get("context") else []
    for step in earlier:
        for journey in step["journeys"]:
            title, outcome = prose(journey["title"]), prose(journey["outcome"])
            notes.append(f"- Built already, and to stay: {title} on `{journey['route']}`. {outcome}")
    notes += [f"- Hedera services: {prose(text)}" for text in increment.get("services") or ()]
    return notes + file_lines(increment)


def _out_of_scope(brief: Data, increment: Data) -> list[str]:
    lines = [f"- {prose(text)}" for text in increment.get("non_goals") or ()]
    lines += [f"- Any change in {code_span(folder)}" for folder in brief.get("forbidden_workspaces") or ()]
    return lines or ["- Anything that no claim asks for."]


def _spec_text(project: Project, brief: Data, increment: Data, earlier: list[Data]) -> str:
    """Return the spec of one increment. `earlier` are the increments before it."""
    claims: list[str] = []
    states: list[str] = []
    for number, journey in enumerate(increment["journeys"], 1):
        element = _element_id(journey, slug(journey["title"], f"journey-{number}"))
        claims += _journey_claims(journey, element)
        states += _state_claims(journey, element)
    states += default_state_lines({name for journey in increment["journeys"] for name in journey.get("states") or ()})
    if kept := increment.get("keep"):
        claims += ["### Pages that are there already", "", *(f"- `{path}` answers with status 200." for path in kept)]
    parts = [f"# {prose(increment['title'])}", prose(brief["description"]), passage(increment["goal"])]
    if known := [f"- {prose(text)}" for step in (*earlier, increment) for text in step.get("given") or ()]:
        parts += ["## Known data", "\n".join(known)]
    notes = builder_notes(project, _increment_notes(increment, earlier))
    parts.append(sections_text(project, claims, states, notes, _out_of_scope(brief, increment)))
    return "\n\n".join(parts)


def _list_unsupported_keys(change: Change, brief: Data) -> None:
    if brief.get("max_attempts"):
        change.left.append(
            f"pass `--max-attempts {brief['max_attempts']}` to the run, because 3.x has no setting for it"
        )
    if (brief.get("agent") or "claude") != "claude":
        change.left.append("`agent` was not written: 3.x runs Claude only")
    if brief.get("stages") or brief.get("chain"):
        change.left.append("`stages` and `chain` were not written: 3.x always tests and judges, and deploys nothing")


def new_for_successor(change: Change, context: CheckContext, brief: Document, force: bool) -> None:
    """Write `harness.yaml` and one spec for each increment of the brief."""
    raise_if_any(increment_errors(brief.root["increments"].items, context, built=[], graded=False, chain=True))
    data = brief.root.plain()
    increments = [with_pages_in_app(change, context.project, step, step["journeys"]) for step in data["increments"]]
    name = slug(data["name"], "feature")
    specs = {}
    for index, increment in enumerate(increments):
        suffix = f"-{index + 1:02}-{slug(increment['title'], 'increment')}" if len(increments) > 1 else ""
        specs[f"{SPECS_FOLDER}/{name}{suffix}.md"] = _spec_text(context.project, data, increment, increments[:index])
    change.switch_recipe_file(SUCCESSOR_FILE)
    put_commands(change, _project_commands(context.project, data))
    put_specs(
        change,
        specs,
        force,
        "choose another `name`, or pass --force to replace it (uncommitted text is kept in a copy)",
    )
    _list_unsupported_keys(change, data)
    hand_off.ask_to_confirm_ids(change, increments)
    raise_if_any(errors_in_output(change, brief))
