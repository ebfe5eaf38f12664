import pytest

from projects import Project


@pytest.fixture
def no_kept_brief(monkeypatch):
    """Remove the brief after each `new`, as in a recipe of an earlier release. The commands then edit in place."""
    run_with_brief = Project.brief

    def run(project, command, *arguments):
        ran = run_with_brief(project, command, *arguments)
        if command == "new":
            project.write({".harness/brief.yaml": None, ".harness/brief.lock": None})
        return ran

    monkeypatch.setattr(Project, "brief", run)
