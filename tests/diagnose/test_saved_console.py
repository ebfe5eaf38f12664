"""`diagnose` reads the console that the start command saved, and never that of another start."""

import os
import time

import pytest
from recordings import Recording

from harness_spec.checker.build_context import locate_recipe
from harness_spec.diagnose.artifacts.record_files import parse_time
from harness_spec.diagnose.artifacts.run_index import RunIndex
from harness_spec.diagnose.artifacts.saved_console import saved_console


def save(recording, text, begun, ended):
    """Write a console file. Its times are in seconds after the start of the run."""
    start = parse_time(recording.folder.name)
    path = recording.folder.parent / time.strftime("console-%Y%m%dT%H%M%SZ.log", time.gmtime(start + begun))
    path.write_text(text, encoding="utf-8")
    os.utime(path, (start + ended, start + ended))
    return path


@pytest.mark.parametrize("name", ["v1/hook-refuses-good-work", "v1/baseline-missing-script"])
def test_it_reads_the_saved_console_and_not_that_of_a_later_refused_start(tmp_path, name):
    recording = Recording(tmp_path / "app", name)
    path = save(recording, recording.case["console"], -2, 600)
    save(recording, "Error: the tree is dirty\n", 700, 701)

    console = saved_console(RunIndex(locate_recipe(recording.root)), f".harness/runs/{recording.folder.name}")
    assert {line.path for line in console.crash} == {f".harness/runs/{path.name}"}


def test_plain_diagnose_quotes_the_saved_console(tmp_path):
    recording = Recording(tmp_path / "app", "v1/hook-refuses-good-work")
    path = save(recording, recording.case["console"], -2, 600)
    assert f"see .harness/runs/{path.name}:" in recording.text()


@pytest.mark.parametrize(
    ("text", "begun", "ended"),
    [
        (None, -900, -600),  # an earlier cycle of the same run
        ("Error: the tree is dirty\n", -2, 600),
        ("[hedera-harness] Extend started: another-run\nError: other\n", -2, 600),
    ],
)
def test_it_does_not_read_the_console_of_another_start(tmp_path, text, begun, ended):
    recording = Recording(tmp_path / "app", "v1/hook-refuses-good-work")
    without = recording.text()
    save(recording, text or recording.case["console"], begun, ended)

    assert recording.text() == without
