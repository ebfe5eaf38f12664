"""SMOKE passes only for the app's own server, and only as the harness's own browser would see it."""

import json
import os
import socket
import sys

import pytest
from tiny import FEATURE, SERVER

from harness_spec.process import process_tree
from harness_spec.prove.ports import Listener, parse_netstat
from harness_spec.recipe.spec_keys import PRD, SPEC
from harness_spec.releases.known_releases import RELEASES
from projects import run

pytestmark = pytest.mark.slow
NO_ICON = SERVER.replace("/favicon.ico", "/other.ico")


@pytest.mark.parametrize("successor", [False, True])
def test_another_program_on_the_printed_port_is_not_graded(app, successor):
    with socket.create_server(("127.0.0.1", 0)) as holder:
        port = holder.getsockname()[1]
        serve = f"echo Local: http://localhost:{port}; sleep 60"
        if successor:
            commands = json.dumps({"install": "exit 0", "build": "exit 0", "serve": serve})
            app.write({"package.json": "{}", "specs/a.md": "# A\n", SPEC: None, PRD: None, "harness.yaml": commands})
        else:
            app.smoke(serve)

        assert f"names port {port}, which is already in use" in app.prove().finding("server-fails")["message"]


def test_the_listeners_of_macos_are_read():
    listing = """Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.3000         127.0.0.1.50123        ESTABLISHED
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp6       0      0  ::1.8545               *.*                    LISTEN
"""

    assert parse_netstat(listing) == {Listener(3000, "*.3000"), Listener(8545, "::1.8545")}


@pytest.mark.every_python
@pytest.mark.parametrize(("target", "result"), [("/index", "pass"), ("/none", "fail")])
def test_a_308_is_followed(app, target, result):
    redirect = f'if (request.url === "/") return response.writeHead(308, {{ location: "{target}" }}).end();'
    app.smoke(server="  timeoutMs: 2000\n").write({"server.js": SERVER.replace("const file", f"{redirect} const file")})

    assert app.prove().gates()["playwright:gate"]["result"] == result


def test_a_dead_server_is_noticed_where_orphans_are_not_adopted(app, tmp_path, monkeypatch):
    as_on_macos = tmp_path / "keeper.py"
    as_on_macos.write_text(
        "import runpy, subprocess, sys\nsys.platform = 'darwin'\nsys.modules['ctypes'] = None\n"
        f"runpy.run_path({process_tree._SUPERVISOR!r}, run_name='__main__')\n"
    )
    monkeypatch.setattr(process_tree, "_SUPERVISOR", str(as_on_macos))
    app.smoke(server="  timeoutMs: 20000\n").write({"site/index.html": "crash"})

    assert "exited with status 1 before `/` answered" in app.prove().finding("server-fails")["message"]


def test_a_missing_icon_fails_the_first_page_that_exists(app, browser):
    proved = app.smoke().write({"server.js": NO_ICON, **FEATURE}).prove()

    assert "`/favicon.ico` answers 404" in proved.finding("page-fails")["message"]
    assert proved.having("fail") == ["playwright:route:home:console"]


def test_a_page_that_names_its_icon_needs_no_favicon(app, browser):
    page = '<link rel="icon" href="data:,"><h1>Welcome to the tiny tip jar</h1>'

    assert app.smoke().write({"server.js": NO_ICON, "site/index.html": page}).prove().status == 0


def test_the_full_browser_came_with_1_2_2():
    assert [version for version, release in RELEASES.items() if not release.full_browser][-1] == "1.2.1"


@pytest.mark.skipif(sys.platform != "linux", reason="Google Chrome is looked for at its place on Linux")
def test_a_browser_that_the_harness_would_not_find_gives_a_partial_result(app, browser, tmp_path, monkeypatch):
    if os.path.exists("/opt/google/chrome/chrome"):
        pytest.skip("the harness would find Google Chrome")
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "none"))

    proved = app.smoke().prove()

    assert (proved.status, "playwright:route:home:render" in proved.having("pass")) == (3, True)
    assert "npx playwright install chromium" in proved.data["partial"][0]


def test_it_says_which_stages_it_did_not_try(app):
    assert app.prove().data["not_tried"] == []
    app.baseline("exit 1").smoke().write({".harness/eval.json": '{"assertions": []}'})
    app.spec(
        "eval: .harness/eval.json\nvalidator: {enabled: true}\nchainValidation:\n  enabled: true\n  network: testnet\n"
        "  operator: {accountIdEnv: MY_ID, privateKeyEnv: MY_SIGNER}\n"
    )

    assert app.prove().data["not_tried"] == ["EVALUATE", "CHAIN"]
    assert "Not tried: EVALUATE and CHAIN." in run("prove", app.root, "--no-doctor").out
