"""`explain` knows every term of the glossary."""

import re

import pytest

from apps import REPO
from harness_spec.report.explain_pages import reference_pages
from projects import run

GLOSSARY = (REPO / "skills" / "harness-spec-anatomy" / "GLOSSARY.md").read_text(encoding="utf-8")
TERMS = re.findall(r"\*\*([^*]+)\*\*", GLOSSARY)


def test_no_term_is_defined_twice():
    assert len({term.lower() for term in TERMS}) == len(TERMS)


def test_every_term_is_explained_without_quotes():
    pages = reference_pages()
    terms = [term for term in TERMS if term.lower() not in pages]

    entries = run("explain", *" ".join(terms).split()).out.splitlines()

    assert len(entries) == len(terms)
    assert [term for term, entry in zip(terms, entries) if f"**{term}**" not in entry] == []


@pytest.mark.parametrize(
    ("words", "term"),
    [
        (["gate"], "Gate"),
        (["GATES"], "Gate"),
        (["sketches"], "Sketch"),
        (["journeys"], "Journey"),
        (["kept", "copies"], "Kept copy"),
        (["kept brief"], "Kept brief"),
        (["kept-brief"], "Kept brief"),
        (["acceptance", "tests"], "Acceptance test"),
        (["fake", "mirror", "node"], "Fake mirror node"),
        (["today\u2019s", "tree"], "Today's tree"),
        (["judge"], "Evaluator"),
    ],
)
def test_a_term_is_found_as_users_type_it(words, term):
    result = run("explain", *words)

    assert (result.status, result.out.count("\n")) == (0, 1)
    assert result.out.startswith(f"**{term}**")


def test_a_page_wins_over_the_term_of_the_same_name():
    assert run("explain", "brief").out.startswith("# The brief")
    assert run("explain", "cold-read").out.startswith("# The cold read")
    assert run("explain", "cold", "read").out.startswith("**Cold read**")


@pytest.mark.parametrize(
    ("words", "meant"),
    [(["decoi"], "decoy"), (["kept", "breif"], "kept brief"), (["outside", "host"], "outside-hosts")],
)
def test_a_mistyped_term_gets_a_suggestion(words, meant):
    result = run("explain", *words)

    assert (result.status, result.out) == (2, "")
    assert f"did you mean `{meant}`?" in result.err
