"""Turn a brief into the files of hedera-harness 3.x."""

from __future__ import annotations

from ....project.gate_commands import command_for, dev_server, gate_commands
from ....project.workspaces import Project
from ....releases.known_releases import SPECS_FOLDER, SUCCESSOR_FILE
from ...write.change import Change
from ...write.generated_file import GeneratedFile
from ..acceptance_text import interface_lines, name_lines
from ..brief import STATES
from ..brief_pages import with_pages_in_app
from ..markdown_text import code_span, passage, prose
from ..prd_text import file_lines
from ..recipe_files import Data, page_of, slug
from .files import commands_text, missing_commands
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
    for journey in increment["journeys"]:
        notes += name_lines(journey)
    notes += file_lines(increment)
    return [*notes, "", *interface, ""] if (interface := interface_lines(increment)) else notes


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
    if brief.get("acceptance"):
        change.left.append("`acceptance` was not written: 3.x has no command gates, and hides `.harness/` from git")
    if brief.get("stages") or brief.get("chain"):
        change.left.append("`stages` and `chain` were not written: 3.x always tests and judges, and deploys nothing")


def render_for_successor(draft: Change, project: Project, brief: Data) -> list[GeneratedFile]:
    """Return `harness.yaml` and one spec for each increment of the brief."""
    increments = [with_pages_in_app(draft, project, step, step["journeys"]) for step in brief["increments"]]
    name, commands = slug(brief["name"], "feature"), _project_commands(project, brief)
    files = []
    if not missing_commands(commands) or not project.files.kind(SUCCESSOR_FILE):
        files.append(GeneratedFile(SUCCESSOR_FILE, commands_text(commands)))
    for index, increment in enumerate(increments):
        suffix = f"-{index + 1:02}-{slug(increment['title'], 'increment')}" if len(increments) > 1 else ""
        text = _spec_text(project, brief, increment, increments[:index])
        files.append(GeneratedFile(f"{SPECS_FOLDER}/{name}{suffix}.md", text, role="spec", increment=index))
    _list_unsupported_keys(draft, brief)
    return files
