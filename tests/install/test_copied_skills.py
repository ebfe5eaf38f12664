"""Skill folders as installers leave them, on Python 3.9 with none of the libraries."""

import shutil

import pytest

from clients.first_recipe import creates_and_checks
from clients.sandbox import SKILLS


@pytest.mark.parametrize("name", SKILLS)
def test_each_skill_works_alone_inside_the_project(machine, published, tmp_path, name):
    app = tmp_path / "app"
    skill = shutil.copytree(published / "skills" / name, app / ".agents" / "skills" / name)

    assert "first run" in creates_and_checks(machine, app, "python3", skill / "scripts" / "run.py")


def test_the_shim_checks(machine, published, tmp_path):
    skill = shutil.copytree(published / "skills" / "harness-spec-anatomy", tmp_path / "a skill")

    done = machine.run("bash", skill / "scripts" / "check-spec.sh", published / "examples" / "sound", "--no-doctor")

    assert done.stdout.endswith("check-spec: OK\n")


@pytest.fixture(params=["dropped", "text files"])
def unlinked(request, published, tmp_path):
    """Codex drops links, and git without symlinks writes each as a text file."""
    skills = shutil.copytree(published / "skills", tmp_path / "skills", symlinks=True)
    for link in [path for path in skills.rglob("*") if path.is_symlink()]:
        target = link.readlink()
        link.unlink()
        if request.param == "text files":
            link.write_text(str(target))
    return skills


def test_without_links_a_skill_uses_the_anatomy_skill_beside_it(machine, unlinked, tmp_path):
    launcher = unlinked / "create-harness-spec" / "scripts" / "run.py"

    creates_and_checks(machine, tmp_path / "app", "python3", launcher)

    assert machine.run("python3", launcher, "explain", "brief").stdout.startswith("# The brief")


def test_without_links_or_the_anatomy_skill_it_says_what_to_install(machine, unlinked):
    shutil.rmtree(unlinked / "harness-spec-anatomy")

    done = machine.run("python3", unlinked / "review-harness-spec" / "scripts" / "run.py", "check", status=2)

    assert done.stderr == "harness-spec: its code is missing. Install the harness-spec-anatomy skill beside this one\n"
