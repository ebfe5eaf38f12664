"""`npx skills add`."""

import pytest

from clients.first_recipe import creates_and_checks
from clients.sandbox import SKILLS, client

# The project folder in which each agent client looks.
FOLDERS = {
    "claude-code": ".claude",
    "cursor": ".agents",
    "codex": ".agents",
    "opencode": ".agents",
    "goose": ".goose",
}


@pytest.mark.parametrize("name", SKILLS)
def test_each_skill_alone_creates_and_checks_a_recipe(sandbox, published, tmp_path, name):
    app = tmp_path / "app"
    app.mkdir()

    sandbox.run(client("skills"), "add", published.as_uri(), "--skill", name, "-a", "codex", "-y", cwd=app)

    (skill,) = (app / ".agents" / "skills").iterdir()
    assert skill.name == name
    assert [path for path in skill.rglob("*") if path.is_symlink()] == []
    creates_and_checks(sandbox, app, "python3", skill / "scripts" / "run.py")


def test_all_skills_reach_every_agent_client(sandbox, published, tmp_path):
    for folder in FOLDERS.values():
        (tmp_path / folder).mkdir(exist_ok=True)

    sandbox.run(client("skills"), "add", published, "--skill", "*", "-a", *FOLDERS, "-y", cwd=tmp_path)
    sandbox.run(client("skills"), "add", published, "--skill", "*", "-a", "hermes-agent", "-g", "-y", cwd=tmp_path)

    for home in {*(tmp_path / folder for folder in FOLDERS.values()), sandbox.home / ".hermes"}:
        assert sorted(path.name for path in (home / "skills").iterdir()) == list(SKILLS)
        launcher = home / "skills" / "review-harness-spec" / "scripts" / "run.py"
        assert sandbox.run("python3", launcher, "explain", "judgement").stdout.startswith("# ")
