"""SMOKE in real Chromium."""

import os
import socket

import pytest
from tiny import FEATURE

pytestmark = pytest.mark.usefixtures("browser")
TEXT = "<h1>Welcome to the tiny tip jar</h1>"


def smoke_failures(proved, tree="today"):
    return [name.removeprefix("playwright:route:") for name in proved.having("fail", tree) if "playwright" in name]


@pytest.fixture
def unreachable():
    """A host and port of our own that refuses every connection."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{closed.getsockname()[1]}"


def test_a_new_routes_404_awaits_the_feature_and_the_reference_passes(app, scratch):
    proved = app.smoke(more="forbidden:\n  visibleText: [COULD not be found]\n").prove(*app.branch(FEATURE))

    assert (proved.status, proved.reported) == (0, [])
    assert smoke_failures(proved) == ["tips:status", "tips:console", "tips:forbidden:could-not-be-found"]
    assert {gate["result"] for gate in proved.gates("reference").values()} == {"pass"}
    assert os.listdir(scratch) == []


@pytest.mark.parametrize(
    ("page", "failures", "said"),
    [
        (f"{TEXT}<script>console.error('no wallet')</script>", ["home:console"], "(output: no wallet)"),
        ("<p>Hi</p>", ["home:render"], "shows 2 character(s) of the 20 needed"),
        (f"{TEXT}<p hidden>Application error</p>", ["home:forbidden:application-error"], "forbidden text"),
    ],
)
def test_an_existing_page_that_fails_is_an_error(app, page, failures, said):
    more = "defaults:\n  hydrationTimeoutMs: 1500\nforbidden:\n  visibleText: [Application error]\n"

    proved = app.smoke(more=more).write({"site/index.html": page, **FEATURE}).prove()

    assert smoke_failures(proved) == failures
    assert said in proved.finding("page-fails")["message"]


@pytest.mark.parametrize(("page", "said"), [("hang", "raise `defaults.timeoutMs`"), ("crash", "the server exit")])
def test_a_page_that_never_loads_fails_navigation_and_render(app, page, said):
    app.smoke(more="defaults:\n  timeoutMs: 4000\n  failOnConsoleError: false\n")

    proved = app.write({"site/tips.html": page}).prove()

    assert smoke_failures(proved) == ["tips:navigation", "tips:render"]
    assert said in proved.finding("page-fails")["remedy"]


def test_slow_hydration_passes_with_a_proposed_limit(app):
    late = f"<body><script>setTimeout(() => document.body.innerHTML = '{TEXT}', 4000)</script>"

    proved = app.smoke(more="defaults:\n  hydrationTimeoutMs: 5000\n").write({"site/index.html": late}).prove()

    assert proved.reported == ["note thin-margin"]
    assert "set `defaults.hydrationTimeoutMs` to " in proved.finding("thin-margin")["remedy"]


def test_the_empty_shell_of_a_single_page_app_awaits_the_feature(app):
    app.smoke(more="defaults:\n  hydrationTimeoutMs: 1500\n").write({"site/tips.html": "<div id=root></div>"})

    proved = app.prove()

    assert (smoke_failures(proved), proved.gates()["playwright:route:tips:render"]["expected"]) == (
        ["tips:render"],
        True,
    )


def test_outside_hosts_are_named_once_and_the_feature_is_not_blamed(app, unreachable):
    calls = f"{TEXT}<img src='http://{unreachable}/a.png'><script>fetch('http://{unreachable}/').catch(console.error)</script>"
    app.smoke().write({"site/index.html": calls})

    proved = app.prove(*app.branch({"site/tips.html": calls}))

    text = proved.finding("outside-hosts")["text"]
    assert proved.reported == ["error outside-hosts"]
    assert smoke_failures(proved, "reference") == ["home:console", "tips:console"]
    assert f"`{unreachable}`" in text and "not the feature's fault" in text
    assert "set defaults.failOnConsoleError false`" in text


def test_a_pages_own_error_is_not_hidden_behind_an_outside_host(app, unreachable):
    page = f"{TEXT}<img src='http://{unreachable}/a.png'><script>console.error('no wallet')</script>"

    proved = app.smoke().write({"site/index.html": page}).prove()

    assert sorted(proved.reported) == ["error outside-hosts", "error page-fails"]


def test_outside_hosts_on_the_404_page_alone_are_a_warning(app, unreachable):
    proved = app.smoke().write({"site/404.html": f"{TEXT}<img src='http://{unreachable}/a.png'>"}).prove()

    assert proved.reported == ["warning outside-hosts"]


@pytest.mark.parametrize("home", ["node_modules", "node_modules/hedera-harness/node_modules"])
def test_playwright_is_taken_from_the_project_or_its_harness(app, browser, monkeypatch, home):
    monkeypatch.delenv("NODE_PATH")
    app.smoke().write({f"{home}/playwright/index.js": f"module.exports = require({browser!r});"})

    assert "playwright:route:home:render" in app.prove().having("pass")
