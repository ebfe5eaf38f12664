"""`check` compares the "Already built" section with the PRDs that it repeats."""

import pytest

import apps
from briefs import full_brief, pin

FIRST, SECOND, THIRD = (f".harness/prds/{name}.md" for name in ("01-tip-jar", "02-leaderboard", "03-receipts"))


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    data = full_brief()
    data["increments"][0]["context"] += "\n| Seat | Price |\n|---|---|\n| Front | 2 HBAR |\n\n> 1. 席は2つです。\n"
    assert pin(empty, "2.0.0-rc.4").brief("new", data).status == 0
    return empty.write({".harness/brief.yaml": None, ".harness/brief.lock": None})


def stale(app):
    return [(found.severity, found.path) for found in app.findings() if found.rule == "already-built-stale"]


def replace(app, path, old, new):
    assert old in app.read(path)
    app.write({path: app.read(path).replace(old, new)})


@pytest.mark.parametrize(
    ("old", "new"),
    [("2 HBAR", "2.5 HBAR"), ("A spinner.", "A skeleton."), ("come in tinybars", "come in HBAR"), ("席は2", "席は3")],
)
def test_a_change_of_the_first_prd_is_reported_in_each_copy(app, old, new):
    replace(app, FIRST, old, new)
    assert stale(app) == [("warning", SECOND), ("warning", THIRD)]


def test_formatting_and_comments_are_no_difference(app):
    assert stale(app) == []
    replace(app, FIRST, "A spinner.", "A *spinner*. <!-- ask about its colour -->")
    replace(app, SECOND, "sees the tips of", "sees the tips\n    of")
    replace(app, THIRD, "\n", "\r\n")
    assert stale(app) == []


def test_added_words_are_only_notes(app):
    replace(app, FIRST, "come in tinybars.", "come in tinybars. Show them in HBAR.")
    replace(app, THIRD, "  - Visitors see tips.\n", "  - Visitors see tips.\n  - Leave my footer alone!\n")
    assert stale(app) == [("note", SECOND), ("note", THIRD), ("note", THIRD)]


@pytest.mark.parametrize(
    "words", [("rename-route", "/tips", "/gifts"), ("remove-journey", "See the tips"), ("remove-increment", 1)]
)
def test_an_edit_command_leaves_no_stale_copy(app, words):
    assert app.edit(*words).status == 0
    assert stale(app) == []
