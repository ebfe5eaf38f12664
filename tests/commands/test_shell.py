"""Reading a shell line."""

import pytest

from harness_spec.project.commands.shell_line import read_line


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('echo ";" npm run nope', [("echo", ";", "npm", "run", "nope")]),
        ("echo '&&' \\| a", [("echo", "&&", "|", "a")]),
        ("npm run nope # don't", [("npm", "run", "nope")]),
        ("echo a#b '#c'", [("echo", "a#b", "#c")]),
        ("a&&b --x='1 2' ''", [("a",), ("b", "--x=1 2", "")]),
        ("# first\r\na &&\r\n  b \\\n c\r\n", [("a",), ("b", "c")]),
        ("a 2 > log 2>&1;", [("a", "2")]),
        ("echo 日本語　です", [("echo", "日本語　です")]),
    ],
)
def test_simple_commands_joined_by_and_are_understood(text, words):
    line = read_line(text)
    assert ([step.words for step in line.steps], line.understood) == (words, True)


@pytest.mark.parametrize(
    "text", ["a; b", "a\nb", "a || b", "a | b", "a &", "(a)", "a $(b)", "a `b`", "! a", "if a; then b; fi", "{ a; }"]
)
def test_anything_more_is_partly_understood(text):
    line = read_line(text)
    assert (line.steps[0].words[0], line.understood) == ("a", False)


@pytest.mark.parametrize("text", ["a 'b", "cat <<END\nb\nEND", "a " * 6000])
def test_unreadable_line_has_no_steps(text):
    assert read_line(text) == ([], False)


def test_cd_ends_with_its_subshell():
    assert [step.folder for step in read_line("cd a && (cd b && x) && y").steps] == ["a/b", "a"]


@pytest.mark.parametrize(("text", "silenced"), [("a > f", True), ("a &>f", True), ("a 2>f", False), ("a >&2", False)])
def test_only_standard_output_to_a_file_is_silenced(text, silenced):
    assert read_line(text).steps[0].silenced == silenced


def test_variables_are_those_that_the_shell_fills_in():
    (step,) = read_line("""a $A "it's ${B}, isn't it" '$C' \\$D ${E:-x} ${F:?}""").steps
    assert step.reads == ("A", "B", "F")
