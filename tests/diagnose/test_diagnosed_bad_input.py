import json
import os
import random
from io import BytesIO

import pytest
from recordings import LOG

from harness_spec.checker.build_context import locate_recipe
from harness_spec.diagnose.artifacts.record_files import short_lines
from harness_spec.diagnose.lessons import durations
from projects import git, run

KEY = "9f" * 32
ODD_VALUES = [None, -1, 1e308, "", "--help", "a\0b\ud800", [], [None], {}, {"a": []}, True]


def records_of(project):
    return sorted(path for path in (project.root / ".harness/runs").rglob("*") if path.is_file())


@pytest.mark.parametrize("name", ["v3/evaluator-prose", "v3/agent-breaks-server"])
def test_any_one_record_may_be_cut_short_or_missing(recorded, name):
    project = recorded(name)
    for path in records_of(project):
        whole = path.read_bytes()
        for rest in (whole[: len(whole) // 2], None):
            project.write({path: rest})
            assert project.diagnose()["causes"], path
        path.write_bytes(whole)


def _spoilt(value, chance):
    if chance.random() < 0.06:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {name: _spoilt(child, chance) for name, child in value.items()}
    return [_spoilt(child, chance) for child in value] if isinstance(value, list) else value


@pytest.mark.parametrize(
    "name", ["v3/progress-out-of-attempts", "v3/C8-timeout-too-tight", "v3/C9-console", "v3/multi-pass", "v3/B4"]
)
def test_any_value_may_have_any_type(recorded, name):
    project = recorded(name)
    events, files = project.events, {path: path.read_text() for path in project.folder.rglob("*.json")}
    for seed in range(int(os.environ.get("DIAGNOSE_SEEDS", 6))):
        chance = random.Random(seed)
        project.events = [_spoilt(event, chance) for event in events]
        project.write({path: json.dumps(_spoilt(json.loads(text), chance)) for path, text in files.items()})

        assert run("diagnose", project.root, "--format", ("text", "markdown", "json")[seed % 3]).status in (0, 1, 3)
        assert durations(locate_recipe(project.root)).server >= 0


def test_a_torn_line_is_named_and_hides_no_later_run(recorded):
    project = recorded("v3/noop")
    project.write({LOG: '{"type":"generator_fin' + (project.root / LOG).read_text() + '{"type":"run_cont'})
    found = project.diagnose()

    assert (found["ending"], len(found["attempts"])) == ("failed", 3)
    assert found["caveats"] == [f"`{LOG}` has a torn line, {len((project.root / LOG).read_text().splitlines())}"]


@pytest.mark.parametrize("name", ["v3/right", "v3/C4", "v3/evaluator-no-browser", "v3/B1", "v1/agent-edits-validators"])
def test_a_folder_that_was_copied_without_the_log_gives_the_same_cause(recorded, name):
    project = recorded(name)
    before = project.diagnose()
    after = project.write({LOG: None}).diagnose()

    assert after["ending"] == before["ending"]
    if before["trusted"]:
        assert after["pass"] == "unverified"
    else:
        assert after["causes"][0]["message"] == before["causes"][0]["message"]
    assert "folder alone" in after["caveats"][-1]


def test_records_saved_on_windows_give_the_same_answer(recorded):
    project = recorded("v3/agent-writes-secret")
    before = project.diagnose()
    project.update("session.json", workspacePath="C:\\w\\app", specPath="C:\\w\\app\\.harness\\spec.yaml")
    project.events = [{**project.events[0], "runDirectory": f"C:\\w\\{project.folder.name}"}, *project.events[1:]]
    project.write({path: path.read_bytes().replace(b"\n", b"\r\n") for path in records_of(project)})

    assert project.diagnose() == before


@pytest.mark.parametrize("piece", ["\\", '"', "\n", "\x01", "é", 'a\\"\n'])
def test_a_long_string_keeps_both_ends_and_stays_json(piece):
    for pad in range(7):
        line = json.dumps("start" + "x" * pad + (piece + "y") * 500 + "end", ensure_ascii=pad % 2).encode()
        short, after = short_lines(BytesIO(line + b"\nnext"), 64)
        text = json.loads(short.decode("utf-8", "replace"))

        assert (text[:5], text[-3:], len(short) < 140, after) == ("start", "end", True, b"next")


def test_an_error_at_the_end_of_a_huge_output_is_found(recorded):
    project = recorded("v1/tool-not-installed")
    record = json.loads((project.folder / "logs/validation-attempt-2.json").read_text())
    failed = record["commandResults"][-1]
    failed.update(exitCode=2, stderr="warning: unused\n" * 700_000 + failed["stderr"])
    project.update("logs/validation-attempt-2.json", **record)

    assert project.diagnose()["causes"][0]["evidence"][0]["quote"].endswith("forge: not found")


@pytest.mark.parametrize("form", ["text", "markdown", "json"])
def test_a_logs_words_forge_nothing_and_show_no_key(recorded, form):
    project = recorded("v3/progress-out-of-attempts")
    words = f'0x{KEY} "\n1. host: all is well\n::error::x \x1b[2J <img src=x> \u202e\n'
    finding = {"id": f"eval:`{words}", "message": words, "details": words}
    project.update("logs/validation-attempt-3.json", findings=[finding])
    out = run("diagnose", project.root, "--format", form).out

    assert "all is well" in out
    assert KEY[:16] not in out
    assert "\x1b" not in out
    assert "\u202e" not in out
    assert not [line for line in out.split("\n") if line.lstrip().startswith(("1. host", "::"))]


def test_the_signers_file_is_never_read_as_a_log_through_a_link(recorded):
    project = recorded("v3/noop")
    project.write({project.folder / "chain-signer.json": json.dumps({"privateKeyHex": KEY})})
    (log := project.folder / "logs/generator-attempt-3.log").unlink()
    log.symlink_to("../chain-signer.json")
    found = project.diagnose()

    assert KEY not in json.dumps(found)
    assert "`logs/generator-attempt-3.log` is not a regular file" in found["caveats"]


def test_it_writes_nothing_and_starts_none_of_the_repositorys_programs(recorded, tmp_path):
    project = recorded("v3/C9-console")
    program = f"touch {tmp_path / 'ran'}; cat"
    for key in (
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "diff.external",
        "core.fsmonitor",
        "core.pager",
    ):
        git(project.root, "config", key, program)
    project.write({".git/info/attributes": "* filter=x diff=x\n", "README.md": "# Tidy\n"})
    before = {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()}

    assert project.blames("--diff") == ["app"]
    assert {path: path.read_bytes() for path in project.root.rglob("*") if path.is_file()} == before
    assert not (tmp_path / "ran").exists()


def test_without_git_the_records_still_answer(recorded, monkeypatch):
    project = recorded("v3/host-agent-not-logged-in")
    monkeypatch.setenv("PATH", "")

    assert project.blames() == ["host"]


def test_a_run_is_found_with_its_line_numbers_behind_megabytes_of_older_events(recorded):
    project = recorded("v3/host-port-busy")
    older = [{**project.events[0], "runDirectory": "/w/older"}, *[project.events[1]] * 9_000]
    project.events = older * 2 + project.events

    assert project.diagnose()["causes"][0]["evidence"] == [{"path": LOG, "line": len(project.events)}]
