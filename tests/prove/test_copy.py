"""What the copy holds, where it lies, and who removes it."""

import os
import shutil
import subprocess
from types import SimpleNamespace

import pytest
from tiny import FEATURE, PROVE, until

from harness_spec.prove import parallel_copy, project_copy, workspace
from projects import Project, run

pytestmark = pytest.mark.slow
KEY = "made-up-operator-value"


@pytest.mark.parametrize(
    ("links", "command"),
    [
        ({"app/node_modules": "{outside}"}, "test -f node_modules/a/file && rm -r node_modules/*"),
        ({"app/link": "../outside/a/file"}, "grep mine link && echo lost >link"),
        ({"app/link": "../outside/new"}, "echo new >link"),
        ({"app/link": "../outside/a", "outside/a/next": "../b"}, "grep mine link/next/file && rm link/next/file"),
        ({"app/one": "../outside/a", "app/two": "../outside"}, "echo new >one/file && grep new two/a/file"),
        ({"app/link": "../outside", "outside/back": "../app"}, "rm link/back/server.js && test ! -e server.js"),
        ({"app/link": "../outside/a", "app/up": "link/../b"}, "grep mine up/file && rm up/file"),
        ({"app/loop": "../outside/loop", "outside/loop": "../app/loop", "app/null": "/dev/null"}, "test -c null"),
    ],
)
def test_no_command_reaches_the_users_files_through_a_link(app, tmp_path, links, command):
    everything = Project(tmp_path).write({"outside/a/file": "mine", "outside/b/file": "mine"})
    for link, target in links.items():
        os.symlink(target.format(outside=tmp_path / "outside"), tmp_path / link)
    app.baseline(command)
    before = everything.snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert everything.snapshot() == before


def test_nor_through_a_link_that_the_reference_adds(app, tmp_path):
    (tmp_path / "notes").write_text("mine")
    app.commands(test="grep mine link && echo lost >link")

    proved = app.prove(*app.branch(FEATURE, lambda: os.symlink(tmp_path / "notes", app.root / "link")))

    assert (proved.having("fail", "reference"), (tmp_path / "notes").read_text()) == ([], "mine")


@pytest.mark.parametrize(
    "files",
    [
        {".env.local": f"A=1\nHEDERA_OPERATOR_KEY={KEY}\nB=2\n"},
        {".env.local": f'\ufeffexport HEDERA_OPERATOR_KEY = "{KEY}"\r\nA=1\r\nB=2\r\n'},
        {".env.local": f"A=1\nB=2\nDEPLOYER=0x{KEY}", "deep/er/test.env": f"MY_SIGNER='{KEY}'"},
    ],
)
def test_no_env_file_of_the_copy_has_the_operators_key(app, files):
    app.spec("chainValidation:\n  network: testnet\n  operator: {accountIdEnv: MY_ID, privateKeyEnv: MY_SIGNER}\n")
    app.write(files).baseline("! grep -r 'made-up-operato[r]' . && grep A=1 .env.local && grep B=2 .env.local")
    before = app.snapshot()

    assert "baseline:install" in app.prove().having("pass")
    assert app.snapshot() == before


def test_nor_has_a_linked_env_file_or_a_variable_with_another_name(app, tmp_path, monkeypatch):
    (tmp_path / "settings").write_text(f"A=1\nHEDERA_OPERATOR_KEY={KEY}\n")
    os.symlink(tmp_path / "settings", app.root / ".env.local")
    monkeypatch.setenv("HEDERA_OPERATOR_KEY", KEY)
    monkeypatch.setenv("DEPLOYER", KEY)
    app.baseline('! grep made-up .env.local && grep A=1 .env.local && test -z "$DEPLOYER"')

    assert "baseline:install" in app.prove().having("pass")


def test_the_next_proof_removes_a_killed_proofs_copy_but_not_a_running_ones(app, tmp_path, scratch):
    app.baseline(f"test -e {tmp_path}/began || {{ touch {tmp_path}/began; sleep 60; }}")

    with subprocess.Popen([*PROVE, app.root], stderr=subprocess.DEVNULL) as first:
        try:
            until((tmp_path / "began").exists)
            app.prove()
            while_running = os.listdir(scratch)
        finally:
            first.kill()
    app.prove()

    assert (len(while_running), os.listdir(scratch)) == (1, [])


def test_a_noexec_temporary_folder_is_refused_before_any_command(app, tmp_path, scratch, monkeypatch):
    access = os.access
    monkeypatch.setattr(os, "access", lambda path, mode: not str(path).startswith(scratch) and access(path, mode))

    status, _, err = run("prove", app.baseline(f"touch {tmp_path}/ran").root, "--no-doctor")

    assert (status, "noexec" in err, (tmp_path / "ran").exists()) == (2, True, False)


@pytest.mark.parametrize(
    ("free", "said", "status"),
    [(0, "", 2), (10**8, "No space left on device", 2), (10**11, "No space left on device", 1), (10**8, "oops", 1)],
)
def test_a_failure_on_a_full_disk_is_not_blamed_on_the_app(app, monkeypatch, free, said, status):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free))

    assert run("prove", app.baseline(f"echo {said}; exit 1").root, "--no-doctor")[0] == status


def test_pnpm_keeps_the_store_that_the_project_was_installed_from(app):
    app.write({"node_modules/.modules.yaml": "storeDir: /disk/store/v10\n"})

    assert "baseline:install" in app.baseline('test "$npm_config_store_dir" = /disk/store').prove().having("pass")


def test_many_files_are_copied_by_other_processes_with_the_same_result(app, monkeypatch):
    for module in (parallel_copy, workspace):
        monkeypatch.setattr(module, "FILES_PER_PROCESS", 3)
    one_by_one, copy_file = [], project_copy.copy_file
    monkeypatch.setattr(project_copy, "copy_file", lambda *paths: one_by_one.append(paths[0]) or copy_file(*paths))
    app.write({"lib/料金.txt": "fees", "lib/run": "#!/bin/sh\n", "lib/.env": f"HEDERA_OPERATOR_KEY={KEY}\n"})
    (app.root / "lib/run").chmod(0o755)
    os.symlink("run", app.root / "lib/link")
    app.baseline(f"grep fees lib/*.txt && test -L lib/link && lib/link && test -f lib/.env && ! grep {KEY} lib/.env")

    assert "baseline:install" in app.prove().having("pass")
    assert not [path for path in one_by_one if "/lib/" in path]
