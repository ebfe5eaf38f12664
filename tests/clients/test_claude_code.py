"""The plugin in Claude Code. The scripted model runs the commands that the expanded skill shows it."""

import json
import re
import shutil

import pytest

import apps
import harness_spec
from clients.git_server import served
from clients.mock_api import bash, say, use
from clients.sandbox import REPO, SKILLS, client

BRIEF_PAGE = (REPO / "skills" / "create-harness-spec" / "references" / "brief.md").read_text(encoding="utf-8")
# Without acceptance tests, because writing and proving them needs approval.
BRIEF = re.search(r"(?s)```yaml\n(.*?)```", BRIEF_PAGE)[1].replace("acceptance: true\n", "")


def commands_in(text):
    """The commands of a page's bash blocks. One with a here-document is a whole block."""
    blocks = re.findall(r"(?s)```bash\n(.*?)\n```", text)
    return [command for block in blocks for command in ([block] if "<<" in block else block.splitlines())]


def commands_of(name):
    """The commands that a skill shows, without `prove`, which no skill pre-approves."""
    shown = commands_in((REPO / "skills" / name / "SKILL.md").read_text(encoding="utf-8"))
    return [command for command in shown if 'run.py" prove' not in command]


def launch(words):
    return lambda request: bash(f'python3 "{request.skill_folder}/scripts/run.py" {words}')


def follow(name):
    """Steps that run a skill's commands, each of which the model must have been shown."""

    def step(written):
        def reply(request):
            command = written.replace("${CLAUDE_SKILL_DIR}", request.skill_folder)
            assert command in commands_in(request.text)
            return bash(command.replace("\n...\n", f"\n{BRIEF}"))

        return reply

    return [step(written) for written in commands_of(name)]


def outputs(api, name):
    """What each of a skill's commands printed, by its words after the launcher."""
    names = [re.search(r'run\.py" ([^<\n]*)', command)[1].strip() for command in commands_of(name)]
    return dict(zip(names, api.requests[-1].tool_results))


@pytest.fixture
def plugin(request, claude, published, tmp_path):
    """Installed from a git URL, or from a clone whose path needs quotes."""
    if getattr(request, "param", "git") == "git":
        with served(published, claude.env) as url:
            claude.run("plugin", "marketplace", "add", url)
    else:
        claude.run("plugin", "marketplace", "add", shutil.copytree(published, tmp_path / "a clone", symlinks=True))
    claude.run("plugin", "install", "harness-spec@harness-spec")


@pytest.fixture
def app(sandbox, tmp_path):
    return apps.install_harness(sandbox.commit(apps.scaffold(tmp_path / "app")))


@pytest.fixture
def example(sandbox, published, tmp_path):
    return lambda name: sandbox.commit(shutil.copytree(published / "examples" / name, tmp_path / name))


@pytest.mark.usefixtures("plugin")
def test_the_marketplace_installs_three_skills_and_a_hook(claude):
    versions = {
        plugin["id"]: plugin.get("version") for plugin in json.loads(claude.run("plugin", "list", "--json").stdout)
    }
    details = claude.run("plugin", "details", "harness-spec").stdout

    assert versions["harness-spec@harness-spec"] == harness_spec.__version__
    assert [name for name in (*SKILLS, "PostToolUse") if name not in details] == []


@pytest.mark.parametrize("plugin", ["git", "clone"], indirect=True)
def test_create_writes_and_checks_a_recipe_with_no_approval(plugin, claude, api, app):
    result = claude.ask("/create-harness-spec a tip jar; go ahead", follow("create-harness-spec"), cwd=app)

    printed = outputs(api, "create-harness-spec")
    assert result["permission_denials"] == []
    assert json.loads(printed["inspect --short"])["is_app"] is True
    assert printed["explain brief"].startswith("# The brief")
    assert printed["plan --short"].endswith("check-spec: OK")
    assert harness_spec.check(app).resolved["name"] == "tip-jar"
    assert [stray for stray in api.strays if stray.startswith("CONNECT")] == []


@pytest.mark.usefixtures("plugin")
def test_after_the_interview_the_grant_has_lapsed_and_the_documented_rule_restores_it(claude, api, app):
    first, *later = follow("create-harness-spec")
    script = [first, say("Shall I go ahead?"), *later]
    page = (REPO / "docs" / "install.md").read_text()
    settings = re.search(r'(?s)```json\n(\{\s*"permissions".*?)```', page)[1]

    claude.ask("/create-harness-spec a tip jar", script, cwd=app)
    unaided = claude.ask("Yes", script, "--continue", cwd=app)
    assert (len(unaided["permission_denials"]), (app / ".harness").exists()) == (len(later), False)

    settings = settings.replace("SKILL", api.requests[-1].skill_folder)
    claude.ask("/create-harness-spec a tip jar", script, "--settings", settings, cwd=app)
    aided = claude.ask("Yes", script, "--continue", "--settings", settings, cwd=app)
    assert (aided["permission_denials"], harness_spec.check(app).status) == ([], "clean")


@pytest.mark.usefixtures("plugin")
def test_a_skill_that_claude_chose_asks_once_and_its_grant_outlasts_a_question_form(claude, app):
    first, *later = follow("create-harness-spec")
    options = [{"label": label, "description": label} for label in ("Yes", "No")]
    question = {"question": "Shall I go ahead?", "header": "Confirm", "multiSelect": False, "options": options}
    choice = use("Skill", {"skill": "harness-spec:create-harness-spec"})

    asked = claude.attend(
        "A recipe", [choice, first, use("AskUserQuestion", {"questions": [question]}), *later], cwd=app
    )

    assert (asked, harness_spec.check(app).status) == (["Skill", "AskUserQuestion"], "clean")


@pytest.mark.parametrize("install", ["plugin", "skills add"])
def test_review_needs_no_approval_and_changes_nothing(request, claude, api, published, example, install):
    app = example("broken")
    if install == "plugin":
        request.getfixturevalue("plugin")
    else:
        agents = ("-a", "claude-code", "codex")  # with two, Claude Code gets a link
        claude.sandbox.run(client("skills"), "add", published, "--skill", "review-harness-spec", *agents, "-g", "-y")
    script = [*follow("review-harness-spec"), use("Read", {"file_path": str(app / ".harness" / "spec.yaml")})]

    result = claude.ask("/review-harness-spec", script, cwd=app)

    printed, problems = outputs(api, "review-harness-spec"), harness_spec.check(app, doctor=False).problems
    assert (result["permission_denials"], result["num_turns"]) == ([], len(script) + 1)
    assert problems
    assert [problem for problem in problems if f"{problem.severity}[{problem.rule}]" not in printed["plan"]] == []
    assert printed["explain cold-read judgement"].startswith("# The cold read")
    assert [text for text in printed.values() if "Traceback" in text or "usage:" in text] == []
    assert claude.sandbox.run("git", "status", "--porcelain", "--ignored", cwd=app).stdout == ""


@pytest.mark.usefixtures("plugin")
def test_the_anatomy_skill_needs_no_approval(claude, api, app):
    result = claude.ask("/harness-spec-anatomy", follow("harness-spec-anatomy"), cwd=app)

    assert result["permission_denials"] == []
    assert len(api.requests[-1].tool_results) == len(commands_of("harness-spec-anatomy")) > 0


@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize("skill", ["review-harness-spec", "harness-spec-anatomy"])
def test_a_skill_that_only_reads_must_ask_before_it_writes(claude, example, skill):
    app = example("broken")

    script = [launch(words) for words in ("check --fix", "diagnose --fix", "set maxAttempts 9", "migrate", "update")]
    result = claude.ask(f"/{skill}", script, cwd=app)

    assert len(result["permission_denials"]) == len(script)
    assert claude.sandbox.run("git", "status", "--porcelain", cwd=app).stdout == ""


@pytest.mark.usefixtures("plugin")
@pytest.mark.parametrize("skill", SKILLS)
def test_every_skill_must_ask_before_a_proof_or_the_network(claude, api, example, skill):
    online = f"--online --mirror {api.url}"
    calls = (f"plan {online}", f"plan --short {online}", "prove --clean", "prove --sketch page.html")

    result = claude.ask(f"/{skill}", [launch(words) for words in calls], cwd=example("sound"))

    assert len(result["permission_denials"]) == len(calls)


@pytest.mark.usefixtures("plugin")
def test_the_grant_covers_nothing_but_the_launcher(claude, example):
    app = example("sound")

    def chained(request):
        return bash(f'python3 "{request.skill_folder}/scripts/run.py" --version && rm package.json')

    result = claude.ask("/review-harness-spec", [chained, bash("python3 -c 'print(1)'")], cwd=app)

    assert (len(result["permission_denials"]), (app / "package.json").exists()) == (2, True)


@pytest.mark.usefixtures("plugin")
def test_the_hooks_finding_reaches_the_model_only_after_a_write_to_the_recipe(claude, api, example):
    app = example("sound")
    spec = {"file_path": str(app / ".harness" / "spec.yaml")}
    script = [
        use("Read", spec),
        use("Edit", {**spec, "old_string": "\nbaseline:", "new_string": "\nmaxAttempt: 5\nbaseline:"}),
        use("Write", {"file_path": str(app / "notes.md"), "content": "Notes\n"}),
    ]

    result = claude.ask("Allow five attempts", script, "--permission-mode", "acceptEdits", cwd=app)

    finding = "warning[unknown-key] the harness ignores `maxAttempt`; did you mean `maxAttempts`?"
    assert [request.text.count(finding) for request in api.requests] == [0, 0, 1, 1]
    assert (result["permission_denials"], (app / "notes.md").exists()) == ([], True)
    assert "blocking" not in api.requests[-1].text
