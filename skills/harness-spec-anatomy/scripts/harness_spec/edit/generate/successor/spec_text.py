"""Write the sections of a spec. The judge sees only the spec, so everything to grade must be a claim in it."""

from __future__ import annotations

import re

from ....project.workspaces import Project
from ....recipe.successor_claims import NOTES, OUT_OF_SCOPE, STATES
from ..evaluation_rules import MIRROR_NODE, NO_WALLET, connects_burner_wallet
from ..markdown_text import one_line, prose

_DEFAULT_STATES = {
    "loading": "While data is loading, the page says so.",
    "failure": "When a request fails, the page says so in place of the data.",
}


def claim_lines(route: str, element: str, text: str, unit: str = "", steps: str = "") -> list[str]:
    """Return one bullet for each sentence of `text`. The steps follow the last bullet as a paragraph."""
    where = " ".join(filter(None, [route and f"on `{route}`", element and f"in `#{element}`"]))
    lead, tail = f"{where[:1].upper()}{where[1:]}: " if where else "", f" (in {prose(unit)})" if unit else ""
    pieces = re.split(r"""("[^"]*"|`[^`]*`)""", one_line(text))
    pieces[::2] = [re.sub(r"(?<=[.!?])(?<!\.[a-z]\.) (?=[A-Z])|(?<=\u3002)(?=.)", "\n", piece) for piece in pieces[::2]]
    lines = [f"- {lead}{prose(sentence)}{tail}" for sentence in "".join(pieces).split("\n")]
    return [*lines, "", f"  To see it: {prose(steps)}", ""] if steps else lines


def default_state_lines(given: set[str]) -> list[str]:
    """Return a bullet for each loading or failure state that is not in `given`."""
    return [f"- {text}" for name, text in _DEFAULT_STATES.items() if name not in given]


def builder_notes(project: Project, lines: list[str]) -> list[str]:
    """Return the section for the coding agent, with `lines` in it."""
    install = f"- After adding a package to a workspace, run `{project.manager} install` at the root."
    notes = [
        "The judge cannot see the code, so nothing in this section is a claim.",
        "",
        *lines,
        "- Give each element the id that its claim names.",
        f"- The project uses {project.manager}. Give each new setting a default in the code.",
    ]
    if project.workspaces:
        notes.append(install)
    return notes


def _judge_notes(project: Project) -> list[str]:
    """Return paragraphs, since a bullet would be a claim."""
    return [MIRROR_NODE, "", NO_WALLET] if connects_burner_wallet(project) else [MIRROR_NODE]


def sections_text(
    project: Project, claims: list[str], states: list[str], notes: list[str], out_of_scope: list[str]
) -> str:
    """Return the sections of a spec from "Claims" on. Empty ones are left out."""
    sections = {
        "Claims": claims,
        STATES: states,
        "Notes for the judge": _judge_notes(project),
        NOTES: notes,
        OUT_OF_SCOPE: out_of_scope,
    }
    parts = [f"## {heading}\n\n" + "\n".join(lines).rstrip("\n") for heading, lines in sections.items() if lines]
    return "\n\n".join(parts) + "\n"
