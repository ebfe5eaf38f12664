"""`--keep` reruns whatever a change could affect, and nothing else."""

import errno
import glob
import os
import signal
import stat
import subprocess
from pathlib import Path

import pytest
from tiny import FEATURE, PROVE, until

from harness_spec.prove import kept_folder, project_copy
from harness_spec.recipe.spec_keys import PRD, SMOKE
from projects import run

pytestmark = pytest.mark.slow
EVERYTHING = ["install", "build", "test", "build", "test"]


@pytest.fixture
def prove_again(app, runs, monkeypatch):
    """Prove an app with a reference once, and return a function that proves it again."""
    build = runs.of("build", "rm -rf built; cp -r site built")
    app.baseline(runs.of("install"), build).commands(build=build, test=runs.of("test", "test -d built"))
    app.write({".env.local": "A=1", "node_modules/a/index.js": "1.0.0", ".harness/acceptance/a.cjs": "1"})
    app.write({".gitignore": "node_modules\n.env*\nbuilt\n"}).commit()
    patch = app.diff("feature.patch", FEATURE)

    def prove(*flags):
        monkeypatch.setenv("PYTEST_CURRENT_TEST", "")  # pytest changes it between set-up and test
        return app.prove("--keep", "--patch", patch, *flags)

    assert (prove().status, runs.take()) == (0, EVERYTHING)
    return prove


def same_variables():
    return {**os.environ, "PYTEST_CURRENT_TEST": ""}


def kept_folders(cache):
    return glob.glob(f"{cache}/harness-spec/proofs/*")


def test_a_change_to_the_recipes_own_files_runs_no_command(app, runs, prove_again):
    app.spec("maxAttempts: 5\n").write({PRD: app.read(PRD) + "\nMore.\n", "server.js": app.read("server.js")}).commit()

    proved = prove_again()

    assert (proved.status, runs.take()) == (0, [])
    assert proved.gates("reference")["command:build"]["reused"]


def test_a_change_to_the_kept_brief_and_its_merge_data_runs_no_command(app, runs, prove_again):
    app.write({".harness/brief.yaml": "max_attempts: 5\n", ".harness/brief.lock": "{}\n"}).commit()

    assert prove_again().gates("reference")["command:build"]["reused"]
    assert runs.take() == []


def test_a_changed_file_gate_is_graded_on_the_baselines_output(app, runs, prove_again):
    app.static([*FEATURE, "built/index.html", "built/tips.html"])

    assert (prove_again().having("fail", "reference"), runs.take()) == (["static-required:built/tips.html"], [])


def same_size_and_time(app, _):
    path = app.root / "node_modules/a/index.js"
    before = path.stat()
    path.write_text("1.0.1")
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def new_tool(app, monkeypatch):
    (app.root.parent / "tools/cc").write_text("#!/bin/sh")
    (app.root.parent / "tools/cc").chmod(0o755)


@pytest.fixture
def tools(tmp_path, monkeypatch):
    (tmp_path / "tools").mkdir()
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:{tmp_path}/tools")


CHANGES = {
    "tracked": lambda app, _: app.write({"site/index.html": "other"}),
    "deleted": lambda app, _: app.write({"site/404.html": None}),
    "mode": lambda app, _: (app.root / "server.js").chmod(0o755),
    "ignored": same_size_and_time,
    "env file": lambda app, _: app.write({".env.local": "A=2"}),
    "acceptance test": lambda app, _: app.write({".harness/acceptance/a.cjs": "2"}),
    "variable": lambda _, monkeypatch: monkeypatch.setenv("NETWORK", "other"),
    "tool": new_tool,
    "age": lambda _, monkeypatch: monkeypatch.setattr(kept_folder, "_MAX_AGE_SECONDS", 0),
}


@pytest.mark.parametrize("change", CHANGES)
def test_any_other_change_runs_everything(app, runs, tools, prove_again, monkeypatch, change):
    CHANGES[change](app, monkeypatch)

    assert (prove_again().status, runs.take()) == (0, EVERYTHING)


def test_a_changed_patch_runs_only_the_reference_and_leaves_no_old_file(app, runs, prove_again):
    app.diff("feature.patch", {"other": "x"})

    assert prove_again().having("fail", "reference") == ["static-required:site/tips.html"]
    assert runs.take() == ["build", "test"]


def test_a_new_gate_finds_the_output_of_a_reused_build(app, runs, prove_again):
    build = runs.of("build", "rm -rf built; cp -r site built")
    app.commands(build=build, test=runs.of("new", "test -f built/tips.html"))

    proved = prove_again()

    assert (proved.having("fail")[-1], proved.having("fail", "reference")) == ("command:test", [])
    assert runs.take() == ["new", "new"]
    prove_again()
    assert runs.take() == ["new"]  # the failure on today's tree


def test_smoke_is_reused_until_its_file_changes(app, runs):
    app.smoke(runs.of("server", "node server.js")).commands(build=runs.of("build")).commit()
    first, second = app.prove("--keep"), app.prove("--keep")
    assert runs.take() == ["build", "server"]
    assert (second.data["partial"], second.having("fail")) == (first.data["partial"], first.having("fail"))

    app.write({SMOKE: app.read(SMOKE) + "  - name: more\n    path: /more\n"}).prove("--keep")

    assert runs.take() == ["server"]


def test_a_command_that_names_a_recipe_file_depends_on_it(app):
    app.commands(test=f"grep -q Journeys {PRD}").prove("--keep")

    assert "command:test" in app.write({PRD: "Nothing."}).prove("--keep").having("fail")


def test_a_lower_time_limit_is_tried(app):
    app.commands(build="sleep 0.5").prove("--keep")

    assert "command:build" in app.commands(100, build="sleep 0.5").prove("--keep").having("fail")


def test_a_command_that_leaves_a_program_running_is_not_reused(app, runs):
    app.baseline(runs.of("database", "sleep 60 >/dev/null 2>&1 &"))
    app.prove("--keep")
    app.prove("--keep")

    assert runs.take() == ["database", "database"]


def test_side_effects_of_reused_commands_are_still_reported(app):
    app.baseline("date >>package.json; install -m 755 server.js .git/hooks/pre-commit").commit()

    assert app.prove("--keep").reported == app.prove("--keep").reported == ["note commit-hook", "note tree-left-dirty"]


def test_what_is_kept_is_private_has_no_env_file_and_goes_with_clean(app, cache, tmp_path):
    (tmp_path / "settings").write_text("A=private-value")
    os.symlink(tmp_path / "settings", app.root / ".env.linked")
    app.write({".env.local": "A=private-value"}).baseline("cp .env.local .env.made").commands(a="test -f .env.made")
    for _ in range(2):
        assert "command:a" in app.prove("--keep").having("pass")

    (folder,) = kept_folders(cache)
    assert stat.S_IMODE(os.stat(folder).st_mode) == 0o700
    assert not [path for path in Path(folder).rglob("*") if path.is_file() and b"private-value" in path.read_bytes()]
    assert (run("prove", app.root, "--clean")[0], kept_folders(cache)) == (0, [])


@pytest.fixture
def running(app, tmp_path, runs):
    """Start a `--keep` that waits in its second command, after it has damaged the copy."""
    began = tmp_path / "began"
    wait = f"test -e {began} || {{ rm server.js; touch {began}; sleep 60; }}"
    app.write({".env.local": "A=1"}).baseline(runs.of("install"), wait).commands(test="test -f server.js")
    with subprocess.Popen([*PROVE, app.root, "--keep"], stderr=subprocess.DEVNULL, env=same_variables()) as process:
        until(began.exists)
        yield process
        process.kill()


@pytest.mark.parametrize(("number", "installs"), [(signal.SIGTERM, 1), (signal.SIGKILL, 2)])
def test_an_interrupted_proof_leaves_the_copy_usable_or_gone(app, running, runs, cache, number, installs):
    running.send_signal(number)
    running.wait()

    again = subprocess.run([*PROVE, app.root, "--keep"], capture_output=True, env=same_variables())

    assert (again.returncode, runs.take()) == (0, ["install"] * installs)
    assert not list(Path(cache).rglob(".env*"))


def test_a_second_proof_at_the_same_time_uses_a_temporary_copy(app, running, cache):
    proved = app.prove("--keep")

    assert (proved.status, "another proof is using the kept copy" in proved.log) == (0, True)
    assert (run("prove", app.root, "--clean")[0], len(kept_folders(cache))) == (2, 1)


def test_a_full_disk_removes_the_kept_copy(app, cache, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    app.prove("--keep")
    monkeypatch.setattr(project_copy, "copy_file", full)

    status, _, err = run("prove", app.write({"new": ""}).root, "--keep")

    assert (status, "XDG_CACHE_HOME" in err, kept_folders(cache)) == (2, True, [])


def test_damaged_records_are_not_trusted(runs, cache, prove_again):
    for path in Path(kept_folders(cache)[0]).glob("*.json"):
        path.write_text(path.read_text()[:50])

    assert (prove_again().status, runs.take()) == (0, EVERYTHING)
