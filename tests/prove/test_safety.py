"""The project stays as it was, nothing outlives a proof, and no secret gets out."""

import errno
import os
import signal
import subprocess
import sys
import tempfile

import pytest
from tiny import FEATURE, PROVE, App, is_running, prove, until

from harness_spec.prove import project_copy
from harness_spec.rule_api import sample_builders
from projects import Project, git, run

# Leaves its session, drops its variables, ignores SIGTERM and loses its parent.
ESCAPE = """import os, signal, sys, time
if os.fork():
    sys.exit()
os.setsid()
signal.signal(signal.SIGTERM, signal.SIG_IGN)
with open(sys.argv[1], "w") as file:
    file.write(str(os.getpid()))
os.execve("/bin/sleep", ["sleep", "120"], {})
"""
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux hands orphans to an ancestor")


@pytest.fixture
def escaping(app, tmp_path):
    """A command line, and the file to which its runaway process writes its id."""
    app.write({"escape.py": ESCAPE})
    pid = tmp_path / "pid"
    return f"{sys.executable} escape.py {pid} >/dev/null 2>&1; until test -s {pid}; do sleep 0.1; done", pid


def test_commands_change_only_the_copy_which_is_then_removed(app, scratch):
    app.baseline(
        "echo >>server.js; rm -r site; git add -A; git config a.b c; mkdir -p built/x; chmod 500 built"
    ).commit()
    before = app.snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert (app.snapshot(), os.listdir(scratch)) == (before, [])


def test_the_copy_has_ignored_files_but_no_runs_signer_or_pipe(app):
    app.write({"node_modules/a/index.js": "", ".harness/runs/1/log": "", "chain-signer.json": "{}"})
    os.mkfifo(app.root / "pipe")
    app.baseline("test -f node_modules/a/index.js && test ! -e .harness/runs && test ! -e chain-signer.json")

    assert "baseline:install" in app.prove().having("pass")


@pytest.mark.parametrize(
    ("target", "through"),
    [
        ("{root}/site", "link"),
        ("../app/site", "link"),
        ("site", "link"),
        ("..", "link/app/site"),
        ("{alias}/site", "link"),
    ],
)
def test_a_link_into_the_project_leads_into_the_copy(app, tmp_path, target, through):
    os.symlink(app.root, tmp_path / "alias")
    os.symlink(target.format(root=app.root, alias=tmp_path / "alias"), app.root / "link")
    before = app.baseline(f"echo changed >{through}/index.html && grep changed site/index.html").snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert app.snapshot() == before


def test_a_link_out_of_the_project_still_works_and_is_named(app, tmp_path):
    (tmp_path / "tool").write_text("true")
    os.symlink("../tool", app.root / "link")

    proved = app.baseline("sh link").prove()

    assert (proved.status, "as links lead there: `../tool`" in proved.log) == (0, True)


_COMMITS = "git config a.b c && touch new && git add -A && git -c user.name=a -c user.email=a@example.com commit -m x"


def test_git_in_the_copy_of_a_worktree_writes_to_neither_repository(app, tmp_path):
    flags = app.baseline(f"test $(git branch --show-current) = side && {_COMMITS}").branch(FEATURE)
    git(app.root, "worktree", "add", "-b", "side", tmp_path / "side")
    before = Project(tmp_path).snapshot()

    assert prove(tmp_path / "side", *flags).status == 0
    assert Project(tmp_path).snapshot() == before


def test_nor_does_git_in_a_submodule_or_with_a_hooks_variables(app, tmp_path, monkeypatch):
    library = App(tmp_path / "library").commit()
    git(app.commit().root, "-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    git(app.root, "config", "core.worktree", app.root)
    before = app.baseline(f"(cd lib && {_COMMITS}) && {_COMMITS} && git rm -q server.js").snapshot()
    monkeypatch.setenv("GIT_DIR", str(app.root / ".git"))

    assert "baseline:install" in app.prove().having("pass")
    assert app.snapshot() == before


@pytest.mark.parametrize("folder", [".git/hooks", "site"])
def test_an_absolute_folder_of_hooks_is_the_copys(app, folder):
    git(app.commit().root, "config", "core.hooksPath", app.root / folder)
    before = app.baseline('touch "$(git rev-parse --git-path hooks)/pre-push"').snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert app.snapshot() == before


def test_a_temporary_folder_inside_the_project_is_not_copied_into_itself(app, monkeypatch):
    (app.root / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(app.root / "tmp"))
    flags = app.patch(FEATURE)

    assert (app.prove(*flags).status, os.listdir(app.root / "tmp")) == (0, [])


def test_a_full_disk_is_a_refusal_that_leaves_nothing(app, scratch, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(project_copy, "copy_file", full)

    status, _, err = run("prove", app.root)

    assert (status, "set TMPDIR" in err, os.listdir(scratch)) == (2, True, [])


def test_a_json_gate_shows_no_secret_value(app):
    gate = {"file": "config.json", "path": "api.token"}

    proved = app.write({"config.json": '{"api": {"token": "plainwords"}}'}).static(jsonAssertions=[gate]).prove()

    assert "json:config.json:api.token" in proved.having("fail")
    assert "plainwords" not in str(proved)


def test_variables_that_point_into_the_project_point_into_the_copy(app, monkeypatch):
    monkeypatch.setenv("INIT_CWD", str(app.root))
    before = app.baseline('touch "$INIT_CWD/new" && test -f new').snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert app.snapshot() == before


def test_a_repository_that_merely_lies_above_is_not_copied(app, tmp_path):
    git(tmp_path, "init")
    (tmp_path / "other").touch()

    assert "baseline:install" in app.baseline("test ! -e ../other").prove().having("pass")


def test_a_workspace_root_above_is_copied_without_git_too(app, tmp_path):
    (tmp_path / "package.json").write_text('{"workspaces": ["app"]}')

    assert "baseline:install" in app.baseline("test -f ../package.json").prove().having("pass")


@only_linux
def test_a_time_out_ends_a_process_that_left_its_session_at_once(app, escaping):
    line, pid = escaping

    proved = app.commands(2000, slow=f"{line}; sleep 120", after=f"! kill -0 $(cat {pid})").prove()

    assert "command:slow" in proved.having("fail")
    assert "command:after" in proved.having("pass")


@only_linux
def test_what_the_baseline_leaves_running_serves_later_commands_and_ends_with_the_proof(app, escaping):
    line, pid = escaping

    proved = app.baseline(line).commands(uses=f"kill -0 $(cat {pid})").prove()

    assert "command:uses" in proved.having("pass")
    assert not is_running(pid.read_text())


@only_linux
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_ends_everything_even_when_it_is_repeated(app, escaping, scratch, number):
    line, pid = escaping
    app.baseline(f"{line}; sleep 120")
    default = (
        f"import os, signal, sys; signal.signal({signal.SIGINT:d}, signal.SIG_DFL); os.execv(sys.argv[1], sys.argv[1:])"
    )

    with subprocess.Popen(
        [sys.executable, "-c", default, *PROVE, app.root], stderr=subprocess.PIPE, text=True
    ) as proof:
        until(lambda: pid.exists() and pid.read_text())
        proof.send_signal(number)
        log = next((line for line in proof.stderr if "stopped" in line), "")
        proof.send_signal(number)
        log += proof.stderr.read()

    if number == signal.SIGKILL:
        until(lambda: not is_running(pid.read_text()))
    else:
        assert (proof.returncode, is_running(pid.read_text()), os.listdir(scratch)) == (128 + number, False, [])
        assert "Traceback" not in log


def test_no_agent_or_deploy_starts_and_no_child_gets_the_operators_variables(app, tmp_path, monkeypatch):
    for name in ("MY_ID", "MY_SIGNER", "HEDERA_OPERATOR_KEY", "ORDINARY"):
        monkeypatch.setenv(name, "some value")
    paid = f"command: touch {tmp_path}/paid"
    app.smoke(f"env >{tmp_path}/server; node server.js").baseline(f"env >{tmp_path}/baseline").spec(
        f"generator:\n  {paid}\nvalidator:\n  {paid}\nchainValidation:\n  network: testnet\n"
        f"  operator: {{accountIdEnv: MY_ID, privateKeyEnv: MY_SIGNER}}\n"
        f"  deploy:\n    commands:\n      - name: deploy\n        {paid}\n"
    )
    app.write({sample_builders.DOCTOR: f"#!/bin/sh\nenv >{tmp_path}/doctor\n"})
    (app.root / sample_builders.DOCTOR).chmod(0o755)
    git(app.root, "init", "-q")  # outside git, the project's doctor is not run

    run("prove", app.root)

    for child in ("baseline", "server", "doctor"):
        lines = (tmp_path / child).read_text().splitlines()
        assert [line for line in lines if line.endswith("=some value")] == ["ORDINARY=some value"]
    assert not (tmp_path / "paid").exists()
    assert os.environ["MY_ID"] == "some value"


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_output_shows_no_value_of_a_secret_variable(app, monkeypatch, form):
    monkeypatch.setenv("SERVICE_TOKEN", "plainwordsone")
    monkeypatch.setenv("HEDERA_OPERATOR_KEY", "plainwordstwo")
    app.write({".env.local": 'DB_PASSWORD="plainwordsthree"\n', "held": "plainwordstwo"})
    app.baseline(f'. ./.env.local; echo "Error: $SERVICE_TOKEN $DB_PASSWORD $(cat held) {"ab" * 32}"; exit 1')

    _, out, err = run("prove", app.root, "--no-doctor", "--format", form)

    assert "Error: " in out and out.count("hidden") >= 4
    assert "plainwords" not in out + err and "abab" not in out + err
