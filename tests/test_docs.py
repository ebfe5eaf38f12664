import re
import shutil

import regenerate
from apps import REPO
from harness_spec.rules import TOPICS
from projects import Project, run

PAGES = [*(REPO / name for name in ("README.md", "CONTRIBUTING.md", "CHANGELOG.md")), *REPO.glob("docs/*.md")]


def test_generated_files_and_the_output_shown_in_docs_are_current():
    stale = [path for path, text in regenerate.generated().items() if (REPO / path).read_text("utf-8") != text]
    assert stale == [], "run .venv/bin/python scripts/regenerate.py"


def test_a_source_download_without_git_gives_the_same_pages(tmp_path, monkeypatch):
    (tmp_path / "docs").mkdir()
    for path in ("README.md", "docs/migrating.md"):
        shutil.copy(REPO / path, tmp_path / path)
    shutil.copytree(REPO / "examples", tmp_path / "examples")
    (tmp_path / "skills").symlink_to(REPO / "skills")
    monkeypatch.setattr(regenerate, "REPO", tmp_path)

    assert regenerate.generated()["docs/migrating.md"] == (REPO / "docs" / "migrating.md").read_text("utf-8")


def anchors(page):
    """Return the names that GitHub gives the page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text("utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_links_to_headings_resolve():
    links = [
        (page, page.parent / (path or page.name), anchor)
        for page in PAGES
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, target.name, anchor) for page, target, anchor in links if anchor not in anchors(target)] == []


def test_contributing_lists_every_topic_of_the_rules():
    page = (REPO / "CONTRIBUTING.md").read_text("utf-8")

    assert [topic for topic in TOPICS if f"`{topic}`" not in page] == []


def test_links_resolve():
    links = [
        (page, link) for page in PAGES for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    ]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_sound_example_is_what_its_brief_gives(tmp_path):
    example = Project(shutil.copytree(REPO / "examples" / "sound", tmp_path / "sound"))

    assert run("new", REPO / "examples" / "brief.yaml", "--root", example.root, "--force", "--diff")[:2] == (0, "")
    assert example.rules() == []
