"""A change lands whole or not at all, and the exit status says which."""

import os
import signal
import subprocess
import sys

import pytest

import apps
from harness_spec.checker.build_context import locate_recipe
from harness_spec.edit.write.change import Change
from harness_spec.recipe.spec_keys import CHECKLIST, JOURNAL, PRD, SPEC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, Project, commit_all, git, run

HOME = apps.REPO / "skills" / "harness-spec-anatomy" / "scripts"
LAUNCHER = [sys.executable, str(HOME / "run.py")]
OLD = (
    sample_builders.spec("schemaVersion: 2\n" + sample_builders.EVALUATE_ON.replace("eval:", "contract:"))
    | {
        CHECKLIST: f'{{"assertions": [{sample_builders.assertion(id="C1")}]}}',
        ".harness/prompts/repair-semantic.md": "Fix.",
    }
    | sample_builders.pinned("1.2.2")
)
# Runs a command, and sends itself a signal at the Nth call that changes the disk.
STOPPED = """import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job starts with it ignored
sys.path.insert(0, sys.argv[1])
from harness_spec.cli.main import main
left = int(sys.argv[3])
def stopping(real):
    def call(*words, **options):
        global left
        left -= 1
        if left == 0:
            os.kill(os.getpid(), int(sys.argv[2]))
        return real(*words, **options)
    return call
os.replace, os.fsync = stopping(os.replace), stopping(os.fsync)
sys.exit(main(sys.argv[4:]))
"""
as_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a file away")


def stopped(project, how, step):
    command = [sys.executable, "-c", STOPPED, HOME, str(how.value), str(step), "migrate", project.root]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.mark.parametrize("step", [1, 2, 5, 8, 9, 10])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL], ids=lambda how: how.name)
def test_a_change_that_is_stopped_is_undone_by_then_or_by_the_next_command(empty, how, step):
    before = empty.lay(OLD).snapshot()
    ran = stopped(empty, how, step)

    if how == signal.SIGINT:
        assert (ran.returncode, ran.stderr) == (130, "harness-spec: interrupted\n")
    else:
        assert JOURNAL in empty.snapshot()
        assert "is now undone" in run("check", empty.root).err
    assert empty.snapshot() == before


def test_what_the_user_wrote_after_a_kill_stays(empty):
    stopped(empty.lay(OLD), signal.SIGKILL, 9)
    run("check", empty.write({SPEC: BASE_SPEC + "# mine\n"}).root)

    assert empty.read().endswith("# mine\n")
    assert not [path for path in empty.snapshot() if ".harness-spec" in path]


def test_a_journal_that_came_with_a_clone_changes_nothing(empty, tmp_path):
    stopped(empty.lay(OLD), signal.SIGKILL, 9)
    commit_all(empty.root)
    git(tmp_path, "clone", "-q", empty.root, "clone")
    clone = Project(tmp_path / "clone")
    run("check", clone.root)

    assert git(clone.root, "status", "--porcelain") == ""


def test_commands_at_once_all_land(project):
    settings = {"maxAttempts": "5", "agent": "cursor", "description": "Other", "name": "other"}
    started = [subprocess.Popen([*LAUNCHER, "set", *setting, "--root", project.root]) for setting in settings.items()]

    assert [process.wait() for process in started] == [0] * 4
    assert all(f"{key}: {value}\n" in project.read() for key, value in settings.items())


def test_a_read_only_file_is_refused(project):
    (project.root / SPEC).chmod(0o444)
    ran = project.edit("set", "agent", "cursor")

    assert (ran.status, "read-only" in ran.err, project.read()) == (2, True, BASE_SPEC)


@as_root
def test_a_file_keeps_its_mode_and_owner(project):
    os.chown(project.root / SPEC, 1234, 4321)
    (project.root / SPEC).chmod(0o640)
    assert project.edit("set", "agent", "cursor").status == 0

    after = (project.root / SPEC).stat()
    assert (after.st_uid, after.st_gid, after.st_mode & 0o777) == (1234, 4321, 0o640)


@pytest.mark.parametrize("other", ["absent", "read-only"])
def test_fix_that_exits_2_has_written_to_no_root(project, tmp_path, other):
    faulty = sample_builders.spec('maxAttempts: "2"')
    before = project.lay(faulty).snapshot()
    (Project(tmp_path / "read-only").lay(faulty).root / SPEC).chmod(0o444)

    assert run("check", "--fix", project.root, tmp_path / other).status == 2
    assert project.snapshot() == before


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
@pytest.mark.parametrize(
    ("words", "status"),
    [("check --format sarif", 2), ("inspect", 2), ("--help", 2), ("set agent cursor", 0), ("check --fix", 1)],
)
def test_output_on_a_full_disk_is_one_line_and_2_only_if_nothing_was_written(project, words, status):
    before = project.lay(sample_builders.spec('maxAttempts: "2"')).snapshot()
    with open("/dev/full", "w") as full:
        ran = subprocess.run([*LAUNCHER, *words.split()], cwd=project.root, stdout=full, stderr=subprocess.PIPE)

    assert (ran.returncode, ran.stderr.count(b"\n"), project.snapshot() == before) == (status, 1, status == 2)


@pytest.mark.parametrize(
    ("script", "said"),
    [('mkdir gone; cd gone; rmdir ../gone; "$@" check', "no longer exists"), ('"$@" new - <&-', "cannot be read")],
)
def test_a_fault_of_the_surroundings_is_named(project, script, said):
    ran = subprocess.run(["bash", "-c", script, "-", *LAUNCHER], cwd=project.root, capture_output=True, text=True)
    assert (ran.returncode, said in ran.stderr, "Traceback" in ran.stderr) == (2, True, False)


def test_a_lockfile_that_cannot_be_read_stops_nothing(project):
    (project.write({"package.json": '{"scripts": {"build": "next build"}}'}).root / "yarn.lock").mkdir()
    assert project.check().problems == []


@pytest.mark.parametrize("folder", [".", "apps/web"])
def test_a_copy_is_kept_of_what_git_could_not_bring_back_and_blocks_no_run(tmp_path, folder):
    app = Project(tmp_path / "repo" / folder).lay({})
    commit_all(tmp_path / "repo")
    app.write({PRD: b"My own words \xff"})
    with Change(locate_recipe(app.root)) as change:
        change.put(PRD, sample_builders.JOURNEY)
        change.put(SPEC, BASE_SPEC + "agent: cursor\n")
        change.write()
    git(app.root, "commit", "-qam", "replace")

    [said] = change.copy_messages
    assert (app.root / said.split()[-1]).read_bytes() == b"My own words \xff"
    assert git(app.root, "status", "--porcelain") == ""
