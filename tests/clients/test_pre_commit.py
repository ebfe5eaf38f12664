import shutil

import pytest

from clients.sandbox import client


@pytest.fixture
def try_repo(sandbox, published, tmp_path):
    sandbox.offer_wheels()

    def run(example, *flags, status):
        app = sandbox.commit(shutil.copytree(published / "examples" / example, tmp_path / example))
        return sandbox.run(client("pre-commit"), "try-repo", published, *flags, cwd=app, status=status).stdout

    return run


def test_the_broken_example_fails(try_repo):
    output = try_repo("broken", "--all-files", status=1)

    assert ".harness/spec.yaml:" in output
    assert " finding(s)" in output


def test_the_sound_example_passes(try_repo):
    assert try_repo("sound", "--all-files", status=0).endswith("Passed\n")


def test_a_commit_that_leaves_the_recipe_alone_is_not_held_up(try_repo):
    assert try_repo("broken", "--files", "package.json", status=0).endswith("Skipped\n")
