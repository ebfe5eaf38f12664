"""SMOKE as far as it goes without a browser: the server, and each route's status."""

import socket

import pytest
from tiny import FEATURE, SERVER, is_running

from harness_spec.prove import smoke_stage

SMOKE = ".harness/validators/playwright-smoke.yaml"


def test_without_a_browser_statuses_are_asked_for_and_the_result_is_partial(app, tmp_path):
    proved = app.smoke(f"echo $$ >{tmp_path}/pid; exec node server.js").prove()

    results = {name: gate["result"] for name, gate in proved.gates().items() if gate["stage"] == "SMOKE"}
    assert (proved.status, proved.data["status"], proved.reported) == (3, "partial", [])
    assert {name: result for name, result in results.items() if result != "not-run"} == {
        "playwright:gate": "pass",
        "playwright:route:home:status": "pass",
        "playwright:route:tips:status": "fail",
    }
    assert len(results) == 9
    assert "playwright install chromium" in proved.data["partial"][0]
    assert not is_running((tmp_path / "pid").read_text())


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ('throw new Error("no config")', "exited with status 1 before it printed a `Local: http://...` line (output: "),
        (SERVER.replace("Local:", "Listening on"), "printed no `Local: http://...` line within 3 s"),
        (SERVER.replace("Local:", "\\x1b[1mLocal\\x1b[22m:"), "put `NO_COLOR=1` before the command"),
        (SERVER.replace("/index", "/none"), "answers 404 for `/`"),
        (SERVER.replace('page === "hang"', "true"), "raise `server.timeoutMs`"),
        (SERVER.replace('page === "crash"', "true"), "exited with status 1 before `/` answered"),
    ],
    ids=["dies", "silent", "coloured", "no root", "hangs", "dies later"],
)
def test_a_server_that_would_crash_the_run_is_one_error(app, monkeypatch, source, said):
    monkeypatch.setattr(smoke_stage, "LOCAL_SECONDS", 3)

    proved = app.smoke(server="  timeoutMs: 1500\n").write({"server.js": source}).prove()

    finding = proved.finding("server-fails")
    assert (finding["severity"], finding["path"], finding["line"]) == ("error", SMOKE, 2)
    assert said in finding["text"]
    assert [name for name in proved.having("fail") if "playwright" in name] == ["playwright:gate"]
    assert "playwright:route:home:status" in proved.having("not-run")


@pytest.fixture
def taken():
    with socket.create_server(("127.0.0.1", 0)) as holder:
        yield holder.getsockname()[1]


@pytest.mark.parametrize("command", ["APP_PORT={0} node server.js", "echo Local: http://127.0.0.1:{0}; sleep 60"])
def test_a_port_in_use_is_named_and_its_holder_is_not_graded(app, taken, command):
    proved = app.smoke(command.format(taken), f"http://127.0.0.1:{taken}").prove()

    text = proved.finding("server-fails")["text"]
    assert f"port {taken}" in text and "stop the program that holds the port" in text


def test_a_server_that_moves_to_a_free_port_is_followed(app, taken):
    assert "playwright:gate" in app.smoke(url=f"http://127.0.0.1:{taken}").prove().having("pass")


def test_proxy_variables_do_not_reach_the_local_server(app, taken, monkeypatch):
    monkeypatch.setenv("http_proxy", f"http://127.0.0.1:{taken}")
    monkeypatch.setenv("no_proxy", "")

    assert "playwright:gate" in app.smoke(server="  timeoutMs: 5000\n").prove().having("pass")


def test_an_existing_page_that_is_broken_is_an_error_with_the_servers_words(app):
    proved = app.smoke(more="  - name: old\n    path: /古い\n").write({"site/古い.html": "throw"}).prove()

    finding = proved.finding("page-fails")
    assert finding["line"] == 10
    assert "answers 500" in finding["message"] and "TypeError: tips is not iterable" in finding["message"]


def test_a_server_that_dies_on_a_page_is_one_error_for_all_that_follow(app):
    proved = app.smoke(more="  - name: last\n    path: /last\n").write({"site/tips.html": "crash"}).prove()

    assert "`/tips` finds the server gone" in proved.finding("page-fails")["message"]
    assert "playwright:route:last:navigation" in proved.having("fail")


def test_a_404_is_not_expected_where_the_page_file_exists(app):
    assert app.smoke().write({"app/tips/page.tsx": ""}).prove().reported == ["error page-fails"]


def test_after_a_red_assert_smoke_runs_today_but_not_on_the_reference(app):
    proved = app.smoke().commands(build="exit 1").prove(*app.branch(FEATURE))

    assert proved.gates()["playwright:gate"]["result"] == "pass"
    assert {g["result"] for g in proved.gates("reference").values() if g["stage"] == "SMOKE"} == {"not-run"}


def test_a_reference_that_kills_the_server_is_an_error(app):
    proved = app.smoke().prove(*app.branch({**FEATURE, "server.js": "oops("}))

    assert proved.having("fail", "reference") == ["playwright:gate"]
    assert "SyntaxError" in proved.finding("reference-fails")["message"]
