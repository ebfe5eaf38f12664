import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import harness_spec
from harness_spec.checker.build_context import locate_recipe
from harness_spec.diagnose.lessons import durations, last_lost_run, lessons
from projects import PRD, SMOKE, SPEC, STATIC


def test_a_project_without_runs_has_nothing_to_teach(project):
    location = locate_recipe(project.root)

    assert (lessons(location), durations(location), last_lost_run(location)) == ([], ({}, set(), 0, {}), None)


def test_times_are_measured_without_starting_a_program(recorded, monkeypatch):
    location = locate_recipe(recorded("v3/scaffold-offline-smoke-and-stale-lock").root)
    monkeypatch.setattr(subprocess, "Popen", None)
    measured = durations(location)

    assert [round(seconds) for seconds in (measured.commands["yarn next:build"], measured.routes["/fees"])] == [256, 29]
    assert 71 < measured.server < 130
    assert "`yarn next:build` takes up to 4 minutes." in lessons(location)


@pytest.mark.parametrize(
    ("name", "lesson"),
    [
        ("v3/app-baseline-fails", "`npm run build` failed before any change."),
        ("v3/C9-console", "The page `/` logged a console error on its last visit, which fails SMOKE."),
        ("v3/C8-timeout-too-tight", "`npm test` had not ended after 2.0 s, and was stopped."),
        ("v1/tool-not-installed", "`npm run lint` needs a program that was not installed."),
        ("v3/C10", "Assertion `E2` failed 3 times, and stayed open."),
    ],
)
def test_a_fault_becomes_one_sentence(recorded, name, lesson):
    assert lessons(locate_recipe(recorded(name).root)) == [lesson]


def test_a_later_run_overrules_a_lesson(recorded):
    project, later = recorded("v3/app-baseline-fails"), recorded("v3/right")
    shutil.copytree(later.folder, project.folder.with_name("2027-01-01T00-00-00-000Z-fee-table"))

    assert lessons(locate_recipe(project.root)) == []


@pytest.mark.parametrize(
    ("name", "path", "old", "new"),
    [
        ("v3/C4", STATIC, "files.0", "files"),
        ("v3/A3", SPEC, "playwrite", "playwright"),
        ("v3/C9-console", "app/page.js", "console.error", "console.log"),
        ("v3/C9-console", SMOKE, "  - name: other\n    path: /\n", ""),
        ("v3/B5-no-local-line", "server.js", "Listening on", "Local:"),
        ("v1/needle-nobody-asked-for", PRD, "## Journeys", "Use `useTopicFeed`.\n\n## Journeys"),
        ("v3/C1", ".env", None, None),
    ],
)
def test_the_cause_of_a_lost_run_remains_until_it_is_fixed(recorded, name, path, old, new):
    project = recorded(name)
    project.write({SPEC: "# a comment moves every line\n" + (project.root / SPEC).read_text()})
    lost = last_lost_run(locate_recipe(project.root))

    assert (lost.run, len(lost.causes)) == (project.folder.name, 1)
    project.replace(path, old, new) if old else project.write({path: None})
    assert last_lost_run(locate_recipe(project.root)) is None


@pytest.mark.parametrize("name", ["v3/right", "v3/noop", "v3/host-agent-not-logged-in"])
def test_a_run_that_the_recipe_did_not_lose_is_not_held_against_it(recorded, name):
    assert last_lost_run(locate_recipe(recorded(name).root)) is None


def test_check_does_not_import_it(recorded):
    script = (
        "import sys; from harness_spec.cli.main import main; main(['check', '--no-doctor', sys.argv[1]]);"
        "sys.exit(any('diagnosing' in name for name in sys.modules))"
    )
    folder = Path(harness_spec.__file__).parents[1]

    assert subprocess.run([sys.executable, "-c", script, recorded("v3/C4").root], cwd=folder).returncode == 0
