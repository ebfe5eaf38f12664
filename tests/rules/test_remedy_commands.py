"""A command in a remedy is complete, and acts on the recipe file that the finding is about."""

import pytest

from harness_spec.recipe.spec_keys import SPEC
from projects import BASE_SPEC, run


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (SPEC, "`harness-spec migrate`"),
        (".harness/tips.yaml", "`harness-spec migrate .harness/tips.yaml`"),
        (".harness/my tips.yaml", "`harness-spec migrate '.harness/my tips.yaml'`"),
    ],
)
def test_migrate_names_the_checked_recipe(project, path, command):
    project.write({path: BASE_SPEC + "skills: []\n"})

    assert command in run("check", project.root / path, "--no-doctor").out


@pytest.mark.parametrize("default_recipe", [BASE_SPEC, None])
def test_check_names_the_other_recipe(project, default_recipe):
    project.write({SPEC: default_recipe, ".harness/my tips.yaml": BASE_SPEC})

    assert "`harness-spec check '.harness/my tips.yaml'`" in run("check", project.root, "--no-doctor").out
