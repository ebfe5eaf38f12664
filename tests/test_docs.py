import re
import shutil

import regenerate
from apps import REPO
from projects import Project, run

PAGES = [REPO / "README.md", *REPO.glob("docs/*.md")]


def test_generated_files_and_the_output_shown_in_docs_are_current():
    stale = [path for path, text in regenerate.generated().items() if (REPO / path).read_text("utf-8") != text]
    assert stale == [], "run .venv/bin/python scripts/regenerate.py"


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
