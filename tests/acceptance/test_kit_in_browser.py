"""The gate `acceptance` in real Chromium. Each start of the gate costs seconds, so one start checks several things."""

import os
import shutil
import signal
import socket
import subprocess
import time

import pytest
from kit_project import FIXTURES, IMPORT

pytestmark = pytest.mark.slow
READ_TOPIC = """
test("%s", async ({ page, mirror }) => {
  const topic = mirror.topic({ messages: %s });
  await page.goto("/any/route");
  await page.getByLabel("Id").fill(topic.id);
  await page.getByRole("button", { name: "Load" }).click();
  await expect(page.getByRole("status")).toHaveText("2 rows");
  %s
});
"""
NEWEST = 'await expect(page.getByTestId("row").first()).toHaveText(topic.messages.at(-1).text, { timeout: 500 });'


@pytest.fixture
def outside():
    """A listener of our own, at a loopback address that the kit takes for an outside server."""
    with socket.socket() as listener:
        try:
            listener.bind(("127.0.0.2", 0))
        except OSError:
            pytest.skip("this system has only one loopback address")
        listener.listen()
        listener.setblocking(False)
        yield listener


def test_honest_pages_pass_and_fakes_fail_with_a_short_report(web_kit):
    before = web_kit.set_up((FIXTURES / "builds.spec.cjs").read_text()).files()

    run = web_kit.run()

    assert len(run.outcomes) == 10
    assert run.outcomes == {title: "failed" if "fault=" in title else "passed" for title in run.outcomes}
    assert run.status == 1
    assert len(run.stderr.strip()) <= 1200
    for part in (
        run.result["seed"],
        "FAILED topic fault=hard-coded",
        "Expected",
        '"Hello"',
        "200 GET testnet /topics/",
    ):
        assert part in run.stderr
    assert "holders fault=first-page" in run.stdout
    assert web_kit.files() == before
    assert list(web_kit.temporary.glob("acceptance-*")) == []


def test_states_reach_browser_and_server_and_no_outside_host_is_reached(web_kit, outside):
    values = {"outside": "{}:{}".format(*outside.getsockname())}

    run = web_kit.set_up((FIXTURES / "states.spec.cjs").read_text(), values=values).run()

    assert (run.status, run.stderr) == (0, "")
    assert "6 of 6 tests passed" in run.stdout
    assert "NOT SUPPORTED by the fake mirror node GET testnet /schedules" in run.stdout
    assert run.test("outside")["blockedHosts"] == ["127.0.0.2"]
    with pytest.raises(BlockingIOError):
        outside.accept()


def test_a_sketch_passes_and_the_decoy_fails_only_tests_of_content(web_kit):
    tests = [("drawn", "2", NEWEST), ("given", '["a", "Hello"]', NEWEST), ("count", "2", "")]
    first = IMPORT + "".join(READ_TOPIC % test for test in tests)
    web_kit.set_up(first, IMPORT + 'test("later", unwritten);', server={"command": "exit 1"})
    switches = {"sketch": FIXTURES / "reader.html", "increment": 1, "seed": "same", "wait_ms": 15000}

    plain, decoy = web_kit.run(**switches), web_kit.run(**switches, decoy=1)

    assert (plain.status, set(plain.outcomes.values())) == (0, {"passed"})
    assert decoy.outcomes == {"drawn": "failed", "given": "failed", "count": "passed"}
    assert plain.test("drawn")["calls"] == decoy.test("drawn")["calls"]


def test_skipped_empty_and_unwritten_tests_do_not_pass(web_kit):
    tests = """
        test.skip("skipped", () => {});
        test("expected to fail", () => { test.fail(); expect(1).toBe(2); });
        test("no check", () => {});
        test("unwritten", () => unwritten());
    """

    run = web_kit.set_up(IMPORT + tests, IMPORT).run()

    assert run.status == 1
    assert run.outcomes == {
        "skipped": "skipped",
        "expected to fail": "skipped",
        "no check": "empty",
        "unwritten": "unwritten",
        "(no tests)": "empty",
    }


@pytest.mark.parametrize(
    ("text", "command", "reason", "said"),
    [
        ('test("a", () => {', "node app.cjs", "tests", "01-part.spec.cjs"),
        ('test.only("a", () => {});', "node app.cjs", "tests", ".only"),
        ('test("a", () => {});', "echo no production build && exit 1", "server", "no production build"),
        ('test("a", () => {});', "echo 'no key'; yes '    at frame' | head -300; exit 1", "server", "printed:\nno key"),
    ],
)
def test_a_broken_test_file_or_server_cannot_start(web_kit, text, command, reason, said):
    run = web_kit.set_up(IMPORT + text, server={"command": command}).run()

    assert (run.status, run.result["reason"]) == (2, reason)
    assert said in run.stderr


def test_without_a_browser_the_message_gives_the_command(web_kit, monkeypatch, tmp_path):
    if os.path.exists("/opt/google/chrome/chrome") or os.path.exists("/Applications/Google Chrome.app"):
        pytest.skip("Chrome is installed")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "node").symlink_to(shutil.which("node"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "bin"))

    run = web_kit.set_up(IMPORT + 'test("a", () => {});').run()

    assert (run.status, run.result["reason"]) == (2, "browser")
    assert "\nnpx playwright install chromium\n" in run.stderr


def test_a_gate_that_is_stopped_stops_the_server(web_kit):
    wait = """test("a", async ({ page, baseURL }) => {
      require("node:fs").writeFileSync("port", new URL(baseURL).port);
      await page.waitForTimeout(60000);
    });"""
    port = web_kit.set_up(IMPORT + wait).root / "port"

    with subprocess.Popen(["node", web_kit.kit / "run.cjs"], env=web_kit.environment()) as gate:
        while gate.poll() is None and not (port.exists() and port.read_text()):
            time.sleep(0.1)
        gate.send_signal(signal.SIGTERM)

    assert gate.returncode == 2
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("localhost", int(port.read_text())))


def test_goto_waits_for_reacts_controls_but_not_for_a_link_in_raw_html(web_kit):
    page = """<p><b><a href="/">link</a></b></p><button>Load</button><script>
        window.__next_f = [];
        document.querySelector("p").__reactProps$1 = { dangerouslySetInnerHTML: {} };
        setTimeout(() => { document.querySelector("button").__reactProps$1 = {}; }, 500);
        setTimeout(() => { window.waitedInVain = true; }, 9500);
    </script>"""
    test = """test("a", async ({ page }) => {
        await page.goto("/");
        const seen = await page.evaluate(() => [document.querySelector("button").__reactProps$1, window.waitedInVain]);
        expect(seen).toEqual([{}, undefined]);
    });"""

    run = web_kit.set_up(IMPORT + test).run(sketch=web_kit.write("page.html", page))

    assert run.outcomes == {"a": "passed"}
