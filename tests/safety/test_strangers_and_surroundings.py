"""A stranger's clone runs none of its code, a check that could not look is not OK, and a monorepo is seen whole."""

import os

import pytest

import apps
from harness_spec.rule_api import sample_builders
from projects import Project, commit_all, git, run


@pytest.fixture
def trap(tmp_path):
    """A script that leaves a mark when it is run."""

    def lay(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#!/bin/sh\n: >"{tmp_path}/ran"\n/bin/cat\n')
        path.chmod(0o755)
        return path

    yield lay
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("linked", ["", "node_modules/.bin/hedera-harness", "node_modules"])
def test_a_doctor_that_git_tracks_is_not_run(project, trap, linked):
    real = {"": sample_builders.DOCTOR, "node_modules": "vendor/.bin/hedera-harness"}.get(linked, "tools/doctor")
    trap(project.root / real)
    commit_all(project.root)
    if linked:
        (project.root / linked).parent.mkdir(parents=True, exist_ok=True)
        (project.root / linked).symlink_to(project.root / ("vendor" if linked == "node_modules" else real))
    result = project.check(doctor=True)

    assert (result.doctor, result.exit_code) == ("untrusted", 3)


@pytest.mark.parametrize("inside_a_repository", [False, True])
def test_a_doctor_that_came_with_a_download_is_not_run(project, trap, inside_a_repository):
    trap(project.root / sample_builders.DOCTOR)
    if inside_a_repository:
        git(project.root.parent, "init", "-q")
    result = project.check(doctor=True)

    assert (result.doctor, result.exit_code) == ("untrusted", 3)


def test_outside_git_the_users_own_doctor_is_run(project, trap, tmp_path, monkeypatch):
    trap(project.root / sample_builders.DOCTOR)
    own = apps.install_harness(tmp_path / "global") / "node_modules" / ".bin"
    monkeypatch.setenv("PATH", f"{own}{os.pathsep}{os.environ['PATH']}")

    assert project.check(doctor=True).doctor == "ok"


def test_a_doctor_that_was_installed_is_run(project):
    commit_all(project.root)
    assert apps.install_harness(project.root) and project.check(doctor=True).doctor == "ok"


@pytest.mark.parametrize("setting", ["filter.x.clean", "filter.x.process", "filter.a=b.clean", "core.fsmonitor"])
def test_nothing_in_gits_settings_is_run(project, trap, tmp_path, setting):
    commit_all(project.lay(sample_builders.chain() | {".gitattributes": "*.md filter=x\n*.json filter=a=b\n"}).root)
    git(project.root, "config", setting, str(trap(tmp_path / "program")))
    git(project.root, "config", "filter.x.required", "true")
    trap(project.root / ".git" / "hooks" / "post-index-change")
    for name in ("README.md", "package.json"):
        os.utime(project.root / name, (1, 1))

    assert project.plan().tree.ready


def test_no_program_is_taken_from_the_project(project, trap, monkeypatch):
    for name in ("git", "node"):
        trap(project.root / "node_modules" / ".bin" / name)
        trap(project.root / name)
    monkeypatch.setenv("PATH", os.pathsep.join([".", f"{project.root}/node_modules/.bin", os.environ["PATH"]]))

    assert project.lay(sample_builders.chain()).plan().scan["files"] > 0


@pytest.mark.parametrize(("command", "sample"), [("plan", {}), ("check", sample_builders.pattern("API_KEY="))])
def test_a_scan_that_node_failed_to_do_is_partial(project, tmp_path, monkeypatch, command, sample):
    shim = Project(tmp_path / "bin").write({"node": "#!/bin/sh\nexit 126\n"}).root
    (shim / "node").chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim}{os.pathsep}{os.environ['PATH']}")
    ran = run(command, project.lay(sample).root, "--no-doctor")

    assert (ran.status, ran.out.splitlines()[-1]) == (3, "check-spec: partial (no finding, but `node` did not finish)")


@pytest.mark.parametrize("repository", [False, True])
@pytest.mark.parametrize(
    ("lines", "hides"),
    [("[^c]*.json", False), ("[!d]*.json", True), ("*.json\n!chain-*", False), ("chain-signer.json/", False)],
)
def test_git_says_what_is_ignored(project, repository, lines, hides):
    project.lay(sample_builders.chain() | {".gitignore": lines})
    if repository:
        git(project.root, "init")

    assert project.rules() == ([] if hides else ["signer-file-not-ignored"])


def test_a_linked_gitignore_is_not_said_to_hide_the_key(project):
    project.lay(
        sample_builders.checklist(sample_builders.assertion()) | {".gitignore": None, ".dockerignore": "node_modules\n"}
    )
    (project.root / ".gitignore").symlink_to(".dockerignore")

    assert "linked .gitignore" in project.edit("enable", "chain").err


def test_an_app_in_a_workspace_takes_manager_lockfile_and_harness_from_its_root(tmp_path):
    top = Project(tmp_path / "top").write({"package.json": "{}", "pnpm-workspace.yaml": "packages: [apps/*]"})
    manifest = '{"scripts": {"build": "next build"}, "devDependencies": {"hedera-harness": "*"}}'
    app, stray = (Project(top.root / name).lay({}).write({"package.json": manifest}) for name in ("apps/web", "other"))

    assert "wrong-package-manager" in app.rules() and "wrong-package-manager" not in stray.rules()
    assert app.check().schema == 2
    top.write({"pnpm-lock.yaml": "packages:\n\n  hedera-harness@2.0.0-rc.4:\n"})
    app.write({"package.json": manifest.replace("*", "latest")})
    assert app.check().schema == 3
    assert apps.install_harness(top.root) and app.check(doctor=True).doctor == "ok"
