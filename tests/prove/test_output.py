"""What a proof shows: of its commands' output, while it works, and at the end."""

import io
import json

import pytest
from tiny import FEATURE, until

from harness_spec.prove.command_output import Transcript
from harness_spec.prove.progress import Progress
from projects import run


def telling(*pieces):
    transcript = Transcript()
    for piece in pieces:
        transcript.receive(piece.encode())
    return list(transcript.key_lines(str))


@pytest.mark.parametrize(
    ("output", "lines"),
    [
        ("a\nb\nc\nd\n", ["b", "c", "d"]),
        (
            "npm warn deprecated error-ex\n\x1b[31mError\x1b[0m: x\n    at f (a.js:1:2)\n\nNode.js v20.1.0\n",
            ["npm warn deprecated error-ex", "Error: x"],
        ),
        (
            "0 errors\nok\n./app/page.tsx:3:9\nType error: no\n1\n2\n3\n",
            ["./app/page.tsx:3:9", "Type error: no", "2", "3"],
        ),
        ("10%\r50%\rビルド失敗\r\n", ["10%", "50%", "ビルド失敗"]),
    ],
)
def test_the_telling_lines_are_the_first_errors_and_the_end(output, lines):
    assert telling(output) == lines


def test_an_error_in_the_middle_of_a_flood_survives_in_bounded_memory():
    transcript, noise = Transcript(), b"compiling\n" * 6000
    for piece in [noise] * 300 + [b"\nTypeError: deep inside\n"] + [noise] * 300 + [b"the end\n"]:
        transcript.receive(piece)

    assert len(transcript.text()) < 500_000
    assert transcript.key_lines(str) == ("TypeError: deep inside", "the end")


def test_a_word_that_a_cut_goes_through_is_dropped():
    transcript = Transcript()
    for piece in (b" " * 70_000 + b"front", b"x" * 70_000, b"back" + b" " * 70_000, b"end"):
        transcript.receive(piece)

    assert transcript.text().split() == ["end"]


def test_a_flood_of_bytes_gives_a_short_report(app):
    proved = app.commands(build="head -c 30000000 /dev/urandom; exit 1").prove()

    assert len(json.dumps(proved.data["trials"])) < 10_000
    assert proved.reported == ["warning command-fails"]


def test_the_commands_are_printed_before_the_first_starts_and_steps_are_plain_lines(app):
    log = app.baseline("echo one").commands(build="echo two").smoke().prove().log

    assert log.splitlines()[:4] == [
        "prove runs these commands in a temporary copy:",
        "  BASELINE  echo one  (.harness/spec.yaml:7, limit 600 s)",
        "  ASSERT    echo two  (.harness/validators/yarn.json:5, limit 600 s)",
        "  SMOKE     node server.js",
    ]
    assert "today: command:build ...\ntoday: command:build: pass in " in log
    assert "\r" not in log and "\x1b" not in log


def test_a_terminal_shows_the_running_step_with_its_time(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    screen = Terminal()
    with Progress(screen, str).step("build"):
        until(lambda: " s)" in screen.getvalue())

    assert screen.getvalue().count("\n") == 1
    assert screen.getvalue().split("\r\x1b[K")[-1].startswith("build: done in ")


def test_text_has_the_gates_then_the_findings_then_the_last_line(app):
    app.commands(test="printf '::error::forged \\033[2J\\a'; exit 1")

    lines = run("prove", app.root, "--no-doctor").out.splitlines()

    assert lines[0] == "Today's tree"
    assert any(line.split()[1:5] == ["static-required:site/tips.html", "awaits", "the", "feature"] for line in lines)
    assert lines[-3].startswith(".harness/validators/yarn.json:5:15: warning[command-fails] ")
    assert lines[-2:] == ["stages that will run: ASSERT", "check-spec: 1 finding(s)"]
    assert all(line.isprintable() and not line.strip().startswith("::") for line in lines)


def test_markdown_keeps_output_as_text(app):
    app.write({"said": "Error: <img src=x> | @someone"}).commands(test="cat said; exit 1")

    out = run("prove", app.root, "--no-doctor", "--format", "markdown", *app.branch(FEATURE)).out

    assert out.startswith("# Harness proof\n\n**check-spec: 1 finding(s)**\n")
    assert [line for line in out.splitlines() if line.startswith("## ")] == [
        "## Findings",
        "## Today's tree",
        "## The reference",
    ]
    assert "&#60;img src=x&#62; \\| &#64;someone" in out
