"""How the launcher gets its three libraries."""

import shutil
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from clients.sandbox import client

NOTICE = "harness-spec: first run, installing pyyaml, ruamel.yaml and markdown-it-py into "


@pytest.fixture
def check(machine, published, tmp_path):
    """Checks the sound example through a copy of a skill, and gives standard error."""
    skill = shutil.copytree(published / "skills" / "review-harness-spec", tmp_path / "skill")

    def run(status=0):
        words = ("check", published / "examples" / "sound", "--no-doctor")
        done = machine.run("python3", skill / "scripts" / "run.py", *words, status=status)
        assert done.stdout.endswith("check-spec: OK\n") if status == 0 else done.stdout == ""
        assert "Traceback" not in done.stderr
        return done.stderr

    return run


def cached(machine):
    return list(machine.home.glob(".cache/harness-spec/*"))


def fake_uv(machine, script):
    (machine.bin / "uv").write_text(f"#!/bin/sh\n{script}\n")
    (machine.bin / "uv").chmod(0o755)


def test_pip_fills_the_cache_once_and_nothing_else(machine, check):
    said = check()

    (cache,) = cached(machine)
    assert said == f"{NOTICE}{cache}\n"
    assert {path.read_text().strip() for path in cache.glob("*.dist-info/INSTALLER")} == {"pip"}
    machine.run("python3", "-c", "import yaml", status=1)
    del machine.env["PIP_FIND_LINKS"]
    assert check() == ""


def test_pip_that_is_set_to_install_for_the_user_still_fills_the_cache(machine, check):
    settings = machine.home / "pip.conf"
    settings.write_text("[install]\nuser = true\n")
    machine.env["PIP_CONFIG_FILE"] = str(settings)
    check()

    assert len(cached(machine)) == 1


def test_ctrl_c_during_the_first_run_is_one_line_and_leaves_nothing(machine, check):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would pass it on as ignored
    fake_uv(machine, "kill -INT $PPID; sleep 5")

    assert check(status=130).splitlines()[1:] == ["harness-spec: interrupted"]
    assert cached(machine) == []


def test_uv_comes_before_pip(machine, check):
    machine.add("uv")

    check()

    assert {path.read_text().strip() for path in cached(machine)[0].glob("*.dist-info/INSTALLER")} == {"uv"}


@pytest.mark.usefixtures("pipless")
def test_uv_needs_no_pip(machine, check):
    machine.add("uv")

    assert check().startswith(NOTICE)


def test_pip_takes_over_when_uv_fails(machine, check):
    fake_uv(machine, "exit 2")

    assert check().count(NOTICE) == 1


def test_libraries_that_are_there_are_used(machine, check):
    machine.add("python3", sys.executable)

    assert (check(), cached(machine)) == ("", [])


@pytest.mark.parametrize(
    ("package", "version"), [("yaml", "5.4.1"), ("markdown_it", "5.0.0"), ("ruamel/yaml", "0.16.0")]
)
def test_an_unsuitable_version_is_never_imported(machine, check, tmp_path, package, version):
    machine.add("python3", sys.executable)
    machine.add("uv")
    folder = tmp_path / "site" / package
    folder.mkdir(parents=True)
    (tmp_path / "site" / package.partition("/")[0] / "__init__.py").touch()
    (folder / "__init__.py").write_text(f'__version__ = "{version}"\nraise SystemExit("imported")\n')
    machine.env["PYTHONPATH"] = str(tmp_path / "site")

    assert check().startswith(NOTICE)


def test_two_first_runs_at_once_share_one_cache(machine, check):
    # Neither installs until both have found the cache missing.
    wait = ': >"$HOME/waiting-$$"\nuntil [ "$(ls "$HOME" | grep -c waiting)" = 2 ]; do sleep 0.02; done'
    fake_uv(machine, f'{wait}\nexec "{client("uv")}" "$@"')

    with ThreadPoolExecutor() as pool:
        said = list(pool.map(check, [0, 0]))

    (cache,) = cached(machine)
    assert said == [f"{NOTICE}{cache}\n"] * 2
    assert check() == ""


@pytest.mark.usefixtures("pipless")
def test_with_no_installer_it_names_a_command_that_fixes_it(machine, check):
    reason, command = check(status=2).splitlines()

    assert "neither uv nor pip is here" in reason
    assert cached(machine) == []
    machine.run("sh", "-c", command)
    assert check().startswith(NOTICE)


@pytest.mark.parametrize("installer", ["pip", "uv"])
def test_with_no_network_it_names_a_command_that_fixes_it(request, machine, check, installer):
    if installer == "uv":
        request.getfixturevalue("pipless")
        machine.add("uv")
    del machine.env["PIP_FIND_LINKS"], machine.env["UV_FIND_LINKS"]

    _, reason, command = check(status=2).splitlines()

    assert reason.startswith("harness-spec: the libraries could not be installed (")
    assert cached(machine) == []
    machine.offer_wheels()
    machine.run("sh", "-c", command)
    assert check() == ""


def test_the_cache_follows_xdg_cache_home(machine, check, tmp_path):
    machine.add("uv")
    machine.env["XDG_CACHE_HOME"] = str(tmp_path / "other cache")

    assert check().startswith(f"{NOTICE}{tmp_path}/other cache/harness-spec/")


def test_a_cache_that_cannot_be_written_says_how_to_move_it(machine, check):
    (machine.home / ".cache").touch()

    assert "Set XDG_CACHE_HOME" in check(status=2)


def test_a_damaged_cache_says_what_to_delete(machine, check):
    machine.add("uv")
    check()
    (cache,) = cached(machine)
    shutil.rmtree(cache / "yaml")

    assert f"Delete {cache} " in check(status=2)
