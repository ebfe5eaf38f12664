"""Colour, `--version` and `--help`."""

import argparse
import os
import re
import shlex

import pytest

import harness_spec
from harness_spec.cli.arguments import build_parser

(COMMANDS,) = [action.choices for action in build_parser()._actions if isinstance(action, argparse._SubParsersAction)]


@pytest.fixture
def on_terminal(launch):
    def run(*words, **variables):
        screen, device = os.openpty()
        try:
            launch(*words, stdout=device, **variables)
            return os.read(screen, 65536).decode().replace("\r\n", "\n")
        finally:
            os.close(screen)
            os.close(device)

    return run


def test_a_terminal_gets_the_same_words_in_colour(on_terminal, launch, add_to_spec):
    add_to_spec("maxAttempt: 5\n")

    shown = on_terminal("check")

    assert "\x1b[1;33mwarning[unknown-key]\x1b[0m" in shown
    assert re.sub(r"\x1b\[[\d;]*m", "", shown) == launch("check").stdout


@pytest.mark.parametrize(
    ("form", "variables"), [("text", {"NO_COLOR": "1"}), ("text", {"TERM": "dumb"}), ("json", {})], ids=str
)
def test_no_colour_where_it_is_not_wanted(on_terminal, launch, add_to_spec, form, variables):
    add_to_spec("maxAttempt: 5\n")

    assert on_terminal("check", "--format", form, **variables) == launch("check", "--format", form).stdout


@pytest.mark.parametrize("words", [["--version"], ["check", "--version"]], ids=" ".join)
def test_version(launch, words):
    assert launch(*words).stdout == f"harness-spec {harness_spec.__version__}\n"


@pytest.mark.parametrize("command", ["", *COMMANDS])
def test_help_has_examples_that_parse(command):
    page = (COMMANDS[command] if command else build_parser()).format_help()

    examples = re.findall(r"(?m)^  harness-spec (.+?)(?:  .*)?$", page)

    parsed = {build_parser().parse_args(shlex.split(example)).command for example in examples}
    assert parsed == {command} if command else len(parsed) > 1


@pytest.mark.parametrize("command", COMMANDS)
def test_every_argument_has_help(command):
    assert [action.dest for action in COMMANDS[command]._actions if not action.help] == []
