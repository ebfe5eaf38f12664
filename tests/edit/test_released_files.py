"""A brief of the first release, and the recipes that the first two releases wrote from it, still open whole."""

import shutil
from pathlib import Path

import pytest

import apps
from briefs import increment, pin
from harness_spec.parsing.files import Files

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return pin(empty, "2.0.0-rc.4").write({".gitignore": "chain-signer.json\n"})


def test_the_brief_gives_the_same_settings_and_checklists_and_loses_no_words(app):
    assert app.edit("new", RELEASED / "brief.yaml").status == 0

    then, now = Files(str(RELEASED / "recipe")), Files(str(app.root / ".harness"))
    for key in ("name", "description", "agent", "maxAttempts", "prd", "eval"):
        assert now.yaml("spec.yaml").root[key].plain() == then.yaml("spec.yaml").root[key].plain()
    assert now.yaml("spec.yaml").root["chainValidation"]["fundingHbar"].value == 80
    for name in ("01-tip-jar", "02-sending"):
        old, new = (files.json(f"evals/{name}.json").root.plain() for files in (then, now))
        assert old.pop("evaluationRules").items() <= new.pop("evaluationRules").items()
        assert new == old
        lines = [line for line in then.content(f"prds/{name}.md").splitlines() if not line.startswith("This changes")]
        assert [line for line in lines if line not in now.content(f"prds/{name}.md")] == []
    assert app.check().problems == []


@pytest.mark.parametrize("recipe", ["recipe", "second-recipe"])
def test_the_recipe_is_sound_and_takes_every_edit(app, recipe):
    shutil.copytree(RELEASED / recipe, app.root / ".harness")
    assert app.check().problems == []

    assert app.brief("add-increment", increment("Receipts", "receipts", True, "packages/nextjs/app")).status == 0
    for words in (("rename-route", "/tips", "/gifts"), ("disable", "smoke"), ("enable", "chain")):
        assert app.edit(*words).status == 0
    assert app.edit("remove-increment", 2).status == 0

    assert [(row.route, row.assertions) for row in app.plan().coverage[:2]] == [
        ("/gifts", ["E1"]),
        ("/receipts", ["E3"]),
    ]
    assert app.check().problems == []
