"""The three skills stay small, share one vocabulary and point only at things that exist."""

import os
import re
import shlex
from fnmatch import fnmatchcase
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from apps import REPO
from harness_spec.cli.arguments import build_parser
from harness_spec.cli.command_table import COMMANDS
from harness_spec.recipe.spec_keys import DEFAULT_SECRET_PATTERN
from harness_spec.report.explain_pages import SKILL_VARIABLE, reference_pages
from harness_spec.report.glossary import Glossary
from harness_spec.rules import RULES

SKILLS = REPO / "skills"
NAMES = ("create-harness-spec", "review-harness-spec", "harness-spec-anatomy")
GLOSSARY = SKILLS / "harness-spec-anatomy" / "GLOSSARY.md"
PLACEHOLDERS = {"RULE", "TOPIC", "TERM"}
SPEC_FIELDS = {"name", "description", "license", "compatibility", "metadata", "allowed-tools"}

each_skill = pytest.mark.parametrize("skill", NAMES)


def read(path):
    return path.read_text(encoding="utf-8")


def pages_of(skill):
    return [*sorted((SKILLS / skill).glob("*.md")), *sorted((SKILLS / skill).glob("references/*.md"))]


def written_pages_of(skill):
    """The rules page is generated, and its samples are wrong on purpose."""
    return [page for page in pages_of(skill) if page.name != "rules.md"]


def tokens(page):
    return MarkdownIt().enable("table").parse(re.sub(r"\A---\n.*?\n---\n", "", read(page), flags=re.S))


def spans(page):
    return [child for token in tokens(page) for child in token.children or []]


def bold(page):
    found = spans(page)
    return {found[index + 1].content.lower() for index, span in enumerate(found) if span.type == "strong_open"}


def anchors(page):
    found = tokens(page)
    titles = (found[index + 1].content for index, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def command_cells(page):
    """The code that opens each cell of a table column headed "Command"."""
    header, column = [], 0
    found = tokens(page)
    for token, cell in zip(found, found[1:]):
        if token.type == "table_open":
            header = []
        elif token.type == "tr_open":
            column = 0
        elif token.type == "th_open":
            header.append(cell.content)
        elif token.type == "td_open":
            if header[column] == "Command":
                yield from re.findall(r"(?:^|`, )`([^`]+)", cell.content)
            column += 1


def commands(skill):
    """The arguments of each command that the skill shows: after the launcher, in a table or in a sentence."""
    lines = []
    for page in written_pages_of(skill):
        for token in tokens(page):
            lines += re.findall(r'run\.py" ([^<\n]+)', token.content) if token.type == "fence" else []
        lines += command_cells(page)
        for code in (span.content for span in spans(page) if span.type == "code_inline"):
            if re.fullmatch(r"harness-spec .+|explain .+|[a-z][a-z-]*( [A-Z]+)+", code):
                lines.append(code.removeprefix("harness-spec "))
    return [shlex.split(line) for line in lines]


def is_accepted(words):
    words = [word.replace("STAGE", "smoke") for word in words]
    for completed in (words, [*words, "-"]) if len(words) == 1 else (words,):  # a sentence may give the name alone
        try:
            return bool(build_parser().parse_args(completed))
        except SystemExit:
            continue
    return False


@each_skill
def test_skill_is_under_8000_characters(skill):
    assert len(read(SKILLS / skill / "SKILL.md")) < 8000


@each_skill
def test_frontmatter_is_within_the_agent_skills_spec(skill):
    source = read(SKILLS / skill / "SKILL.md").split("---\n")[1]
    fields = yaml.safe_load(source)

    assert set(fields) <= SPEC_FIELDS
    assert (fields["name"], fields["license"]) == (skill, "MIT")
    assert re.fullmatch(r"[^<>]{1,1024}", fields["description"])
    assert '\ndescription: "' in source  # some installers skip a skill whose unquoted value holds a colon


@each_skill
def test_skill_holds_nothing_that_an_agent_client_takes_for_an_argument(skill):
    assert re.findall(r"\$\d", read(SKILLS / skill / "SKILL.md")) == []


@each_skill
def test_bold_terms_are_in_the_glossary(skill):
    glossary = Glossary(read(GLOSSARY))
    terms = {term for page in written_pages_of(skill) for term in bold(page) if not term.endswith(("?", "."))}

    assert "recipe" in terms
    assert {term for term in terms if not glossary.entry(term)} == set()


def test_relative_links_resolve_inside_their_own_skill():
    """A skill may be installed alone, so no link may leave its folder."""
    resolves = {}
    for skill in NAMES:
        for page in pages_of(skill):
            for href in (span.attrs["href"] for span in spans(page) if span.type == "link_open"):
                path, _, anchor = href.partition("#")
                target = Path(os.path.normpath(page.parent / path)) if path else page
                if "://" not in href:
                    inside = target.exists() and target.is_relative_to(SKILLS / skill)
                    resolves[f"{page.relative_to(SKILLS)}: {href}"] = inside and (
                        not anchor or anchor in anchors(target)
                    )

    assert resolves
    assert [link for link, found in resolves.items() if not found] == []


@each_skill
def test_commands_are_ones_that_the_launcher_accepts(skill):
    shown = commands(skill)

    assert shown
    assert [words for words in shown if not is_accepted(words)] == []


@each_skill
def test_explained_topics_are_within_the_skills_reach(skill, monkeypatch):
    monkeypatch.setenv(SKILL_VARIABLE, str(SKILLS / skill))
    topics = {topic for name, *rest in commands(skill) if name == "explain" for topic in rest} - PLACEHOLDERS

    assert topics
    assert topics - {*reference_pages(), *RULES} == set()


def is_granted(skill, words):
    """Whether Claude Code runs this without asking. It matches a grant as text, and `*` stands for anything."""
    front = yaml.safe_load(read(SKILLS / skill / "SKILL.md").split("---\n")[1])
    grants = re.findall(r"Bash\(([^)]*)\)", front["allowed-tools"])
    launcher = "${CLAUDE_SKILL_DIR}/scripts/run.py"
    calls = (f'python3 "{launcher}" {words}', f"python3 {launcher} {words}")
    return any(fnmatchcase(call, grant) for call in calls for grant in grants)


@pytest.mark.parametrize("skill", ["review-harness-spec", "harness-spec-anatomy"])
def test_a_skill_that_only_reads_is_granted_nothing_that_writes(skill):
    flags = {name: {flag for flag, _ in command.arguments} for name, command in COMMANDS.items()}
    writers = [name for name in COMMANDS if "--diff" in flags[name] and "--fix" not in flags[name]]
    calls = [f"{name}{rest}" for name in (*writers, "prove") for rest in ("", " x", " x y")]
    calls += [
        f"{name} {rest}" for name in COMMANDS if "--fix" in flags[name] for rest in ("--fix", ". --fix", "--fix .")
    ]

    assert {"set x y", "migrate", "update", "check --fix", "diagnose . --fix"} <= set(calls)
    assert [words for words in calls if is_granted(skill, words)] == []


@each_skill
@pytest.mark.parametrize(
    "words",
    [
        "plan --online",
        "plan --short --online",
        "plan . --online --mirror https://example.invalid",
        "prove",
        "prove --keep",
        "prove --evaluate",
        "prove --sketch page.html",
    ],
)
def test_no_skill_is_granted_the_network_or_a_proof(skill, words):
    assert not is_granted(skill, words)


def test_the_create_skill_is_granted_every_command_that_edits_a_recipe():
    refused = {name for name in COMMANDS if not is_granted("create-harness-spec", f"{name} x")}

    assert refused == {"plan", "prove", "diagnose"}


@each_skill
def test_a_skill_is_granted_the_commands_of_its_code_blocks_except_prove(skill):
    shown = re.findall(r'(?m)^python3 "\S+" (.+)', read(SKILLS / skill / "SKILL.md"))

    assert shown
    assert [words for words in shown if is_granted(skill, words) == words.startswith("prove")] == []


def test_the_package_itself_holds_the_action_skills_pages(monkeypatch):
    monkeypatch.delenv(SKILL_VARIABLE, raising=False)

    assert read(reference_pages()["brief"]).startswith("# The brief")
    assert read(reference_pages()["judgement"]) == read(SKILLS / "review-harness-spec" / "references" / "judgement.md")


def test_no_file_matches_the_default_secret_pattern():
    """Skills are installed into users' projects, where one match would fail every attempt of a run."""
    files = [path for path in SKILLS.rglob("*") if path.is_file() and "__pycache__" not in path.parts]

    assert GLOSSARY in files
    assert [
        path for path in files if re.search(DEFAULT_SECRET_PATTERN, path.read_bytes().decode(errors="replace"))
    ] == []
