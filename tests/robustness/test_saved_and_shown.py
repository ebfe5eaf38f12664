"""Files as people save them, and users' text on its way out."""

import json
import os
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import apps
from briefs import STAGE_SETS, brief
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, Project, run

LAUNCHER = [sys.executable, str(apps.REPO / "skills" / "review-harness-spec" / "scripts" / "run.py")]
ASCII = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
SAVED = {
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "BOM": lambda text: "\ufeff" + text,
    "no final newline": str.rstrip,
    "trailing spaces": lambda text: text.replace("\n", " \n"),
    "indented further": lambda text: re.sub(r"(?m)^ +", lambda m: m[0] * 2, text).replace("  - ", "  -   "),
}
KEY = "302e0201" + "9f" * 28


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("path", [SPEC, PRD, STATIC, COMMANDS, SMOKE, CHECKLIST, "package.json", ".gitignore"])
def test_saved_another_way_gives_the_same_plan_unless_the_harness_chokes(empty, path, way):
    apps.plain(empty.root)
    empty.brief("new", brief(STAGE_SETS[-1]))
    before = empty.plan()
    after = empty.write({path: SAVED[way](empty.read(path))}).plan()

    if way == "BOM" and path in (STATIC, COMMANDS, CHECKLIST):
        assert [finding.rule for finding in after.result.findings] == ["json-bom"]
    else:
        assert after == before


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        ({SPEC: BASE_SPEC.replace("\n", "\r")}, "a CR alone"),
        ({SPEC: "# Tips\r" + BASE_SPEC.replace("\n", "\r")}, "a CR alone"),
        ({SPEC: BASE_SPEC.replace("name: ", "name:\xa0", 1)}, "no-break space beside the colon"),
        ({SPEC: BASE_SPEC.replace("name: ", "name:\u3000", 1)}, "no-break space beside the colon"),
        ({SPEC: BASE_SPEC.replace("\n  ", "\n\t")}, "not tabs"),
        ({SPEC: f"```yaml\n{BASE_SPEC}```\n"}, "code fence"),
        ({STATIC: "```json\n{}\n```\n"}, "code fence"),
    ],
)
def test_a_file_that_the_harness_chokes_on_has_its_cause_named(project, files, cause):
    [finding] = project.write(files).plan().result.findings

    assert finding.rule == "syntax-error"
    assert cause in f"{finding.message} {finding.remedy}"


def test_odd_folder_and_japanese_in_an_ascii_locale(tmp_path):
    project = Project(tmp_path / "プロジェクト [é] $x").lay(
        sample_builders.spec("prd: .harness/仕様.md\n色: 赤") | {".harness/仕様.md": sample_builders.JOURNEY}
    )
    apps.install_harness(project.root)

    def launched(*words):
        return subprocess.run([*LAUNCHER, *words], env={**os.environ, **ASCII}, capture_output=True, encoding="utf-8")

    assert launched("set", "description", "説明", "--root", project.root).returncode == 0
    assert "description: 説明\n" in project.read()
    ran = launched("plan", project.root)
    assert (ran.returncode, ran.stderr, ran.stdout.splitlines()[-1]) == (1, "", "check-spec: 1 finding(s)")
    assert "ignores `色`" in ran.stdout


def test_closed_pipe_keeps_the_exit_status(project):
    reader, writer = os.pipe()
    os.close(reader)
    ran = subprocess.run([*LAUNCHER, "check", project.root], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)

    assert (ran.returncode, ran.stderr) == (3, b"")


def everything_printed(project):
    commands = [("check", "--format", form) for form in ("text", "json", "github", "sarif")]
    commands += [("plan", "--format", form) for form in ("text", "markdown", "json")]
    commands += [("inspect",), ("migrate", "--diff"), ("check", "--fix", "--diff")]
    ran = [run(words[0], project.root, *words[1:]) for words in commands]
    ran += [project.edit(*words, "--diff") for words in (("enable", "chain"), ("set", "agent", "cursor"))]
    return "".join(run.out + run.err for run in ran)


FORGERIES = [
    "\ncheck-spec: OK\nforged:1:1: error[forged] x",
    "\x1b[2J\x9b1m\x07\rforged\u2028forged\u202e",
    "\n::error::forged ##[error]forged",
    '`|\n# forged\n<img src=x> [a](http://a.test) ```\n"] --> forged["',
]


@pytest.mark.parametrize("text", FORGERIES)
def test_users_text_forges_nothing(empty, text):
    quoted, name = json.dumps(text), f".harness/{text.replace('/', '')}.md"
    recipe = f"schemaVersion: 2\nname: {quoted}\n{quoted}: 1\nprd: {json.dumps(name)}\nrequiredFiles: [{quoted}]"
    empty.lay(
        sample_builders.spec(recipe)
        | sample_builders.pinned("1.2.2")
        | {name: f"{sample_builders.JOURNEY}\nREPLACE_ME"}
    )
    printed = everything_printed(empty)

    assert not re.search(r"(?m)^(forged|check-spec: OK|::error::forged|# forged)|[\x1b\x9b\x07\r\u2028\u202e]", printed)
    assert "##[" not in "".join(run("plan", empty.root, "--format", form).out for form in ("text", "markdown"))
    markdown = run("plan", empty.root, "--format", "markdown", "--verbose").out
    tokens = MarkdownIt("commonmark").enable("table").parse(markdown)
    kinds = [token.type for token in tokens] + [child.type for token in tokens for child in token.children or ()]
    assert (kinds.count("heading_open"), kinds.count("table_open"), kinds.count("fence")) == (10, 7, 1)
    assert not {"html_inline", "html_block", "link_open", "image"} & set(kinds)
    assert next(token for token in tokens if token.type == "fence").content.count("-->") == 2


@pytest.mark.parametrize(
    "files",
    [
        {SPEC: BASE_SPEC + f'secret: "{KEY}\nagent: x: y'},
        {SPEC: BASE_SPEC + sample_builders.CHAIN_BLOCK.replace("HEDERA_OPERATOR_KEY", KEY)},
        {SPEC: BASE_SPEC + sample_builders.CHAIN_BLOCK.replace("HEDERA_OPERATOR_KEY", f"0x{KEY}")},
        {SPEC: BASE_SPEC.replace("3\n", "2\n", 1) + f"skills:\n  # was {KEY}\n  - a\n{KEY}: 1\nrequiredFiles: [{KEY}]"},
        sample_builders.command(f"OPERATOR_KEY={KEY} yarn dev && forge script --private-key {KEY}"),
        sample_builders.package(f'"scripts": {{"deploy": "PRIVATE_KEY={KEY} hardhat deploy"}}'),
        {".env": f"A={KEY}", STATIC: '{"textAssertions": [{"file": ".env", "contains": ["B"]}]}'},
    ],
)
def test_no_output_repeats_a_secret(project, files):
    assert KEY[8:24] not in everything_printed(project.write(files))


def test_nothing_is_written_outside_the_root(project, tmp_path):
    outside = Project(tmp_path / "outside").write({"static.json": "\ufeff{}", "ignore": ""})
    before = outside.snapshot()

    for path in ("../outside/smoke.yaml", f"{outside.root}/smoke.yaml"):
        assert (
            project.lay(sample_builders.spec(f"validators:\n  playwright: {path}")).edit("enable", "smoke").status == 2
        )
    project.lay(sample_builders.spec("validators:\n  static: ../outside/static.json"))
    assert run("check", project.root, "--fix").status == 2

    project.lay({".gitignore": None})
    (project.root / ".gitignore").symlink_to(outside.root / "ignore")
    (project.root / ".harness" / "prds").symlink_to(outside.root)
    (project.root / CHECKLIST).symlink_to(outside.root / "dangling.json")
    inside = project.snapshot()
    for ran in (project.edit("enable", "evaluate"), project.brief("new", brief(count=2), "--force")):
        assert "outside the project" in ran.err
    assert (outside.snapshot(), project.snapshot()) == (before, inside)
