"""The Python package, from a wheel and from a git URL."""

import shutil
import sys
import zipfile

import pytest

import harness_spec
from clients.first_recipe import creates_and_checks
from clients.sandbox import Sandbox, client


@pytest.fixture(scope="module")
def wheel(published, tmp_path_factory):
    """Built by way of the source distribution, from a copy that is gone before the wheel is used."""
    folder = tmp_path_factory.mktemp("wheel")
    builder = Sandbox(folder / "builder")
    builder.offer_wheels()
    source = shutil.copytree(published, folder / "source", symlinks=True)
    builder.run(client("uv"), "build", "--python", sys.executable, "--out-dir", folder, source)
    shutil.rmtree(source)
    return folder / f"harness_spec-{harness_spec.__version__}-py3-none-any.whl"


def test_the_wheel_holds_every_file_of_the_package_and_nothing_else(wheel, published):
    home = published / "skills" / "harness-spec-anatomy" / "scripts"
    files = [*home.glob("harness_spec/**/*"), *home.glob("harness_spec/references/*")]

    with zipfile.ZipFile(wheel) as archive:
        held = {name for name in archive.namelist() if ".dist-info/" not in name}

    assert held == {path.relative_to(home).as_posix() for path in files if path.is_file()}
    assert "harness_spec/py.typed" in held


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_pip_installs_both_commands_and_the_api(machine, wheel, published, tmp_path, source):
    programs, app = tmp_path / "venv" / "bin", tmp_path / "app"
    machine.run("python3", "-m", "venv", programs.parent)

    machine.run(programs / "pip", "install", wheel if source == "wheel" else f"git+{published.as_uri()}")

    assert "first run" not in creates_and_checks(machine, app, programs / "harness-spec")
    assert machine.run(programs / "check-spec", app, "--no-doctor").stdout.endswith("check-spec: OK\n")
    program = "import harness_spec; print(harness_spec.check(doctor=False).status)"
    assert machine.run(programs / "python", "-c", program, cwd=app).stdout == "clean\n"


def test_uv_runs_it_from_a_git_url(machine, published, tmp_path):
    uvx = (client("uv"), "tool", "run", "--quiet", "--python", sys.executable, "--from", f"git+{published.as_uri()}")
    del machine.env["UV_OFFLINE"]  # which also forbids a local clone

    creates_and_checks(machine, tmp_path / "app", *uvx, "--no-index", "harness-spec")
