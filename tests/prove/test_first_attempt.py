"""A reference is graded on what a run's first attempt would find, and on nothing else."""

import os

import pytest
from tiny import FEATURE, App

from projects import git, run

pytestmark = pytest.mark.slow
BOTH_WAYS = pytest.mark.parametrize("given", [App.branch, App.patch])
BOTH_PLACES = pytest.mark.parametrize("place", [(), ("--in-place",)])


@BOTH_PLACES
def test_output_of_todays_checks_is_gone(app, place):
    app.commands(types="test -f built/types.json", build="mkdir -p built; touch built/types.json")

    assert app.prove(*app.branch(FEATURE), *place).having("fail", "reference") == ["command:types"]


def test_what_todays_checks_changed_or_deleted_is_back_as_the_baseline_left_it(app):
    app.write({"node_modules/a/index.js": "installed", "node_modules/b/index.js": "installed"})
    os.symlink("a", app.root / "node_modules/link")
    app.baseline("mkdir -p built/empty; echo baseline >built/out; ln -s out built/link; rm site/404.html")
    app.commands(
        look="grep -x baseline built/link && test -d built/empty && test ! -e site/404.html && "
        "grep -x installed node_modules/link/index.js && test -f node_modules/b/index.js && test ! -L node_modules/b",
        spoil="echo spoiled1 >built/out; rm -r built/empty built/link node_modules/b node_modules/link; "
        "echo x >node_modules/a/index.js; ln -s a node_modules/b; touch site/404.html",
    )

    assert app.prove(*app.branch(FEATURE)).having("fail", "reference") == []


def test_what_a_background_program_of_todays_checks_wrote_is_gone(app):
    late = "test -f site/tips.html || { (trap 'mkdir built; exit' TERM; sleep 60 & wait) >/dev/null 2>&1 & }"
    app.commands(look="test ! -e built", late=late)

    assert app.prove(*app.branch(FEATURE)).having("fail", "reference") == []


@BOTH_WAYS
@BOTH_PLACES
def test_an_untracked_file_does_not_help_and_is_named(app, given, place):
    flags = given(app.commands(build="sh build.sh").write({"build.sh": ""}), {**FEATURE, "build.sh": "cat lib/補助"})

    proved = app.write({"lib/補助": "forgotten"}).prove(*flags, *place)

    assert proved.having("fail", "reference") == ["command:build"]
    assert "`lib/補助`" in proved.finding("reference-fails")["remedy"]
    assert app.read("lib/補助") == "forgotten"


def test_nor_does_it_help_through_the_baselines_output(app):
    flags = app.baseline("cp -r site built").commands(test="test -f built/forgotten").branch(FEATURE)

    assert app.write({"site/forgotten": ""}).prove(*flags).having("fail", "reference") == ["command:test"]


@pytest.mark.parametrize(("given", "expected"), [(App.branch, "old"), (App.patch, "edited")])
def test_a_commit_is_graded_without_uncommitted_edits_and_a_patch_with_them(app, given, expected):
    flags = given(app.write({"mine": "old", "both": "old"}), {**FEATURE, "other": "theirs"})
    app.write({"mine": "edited", ".harness/new.sh": "true", ".env.local": "A=1", "built/ignored": ""})
    app.commands(test=f"grep {expected} mine && sh .harness/new.sh && test -f .env.local && test -f built/ignored")

    proved = app.prove(*flags)

    assert (proved.reported, proved.having("fail", "reference")) == ([], [])


def test_a_patch_without_its_new_file_is_told_how_to_get_it(app):
    remedy = app.prove(*app.patch({"site/index.html": "changed"})).finding("reference-fails")["remedy"]

    assert "git add --all" in remedy and "loosen" not in remedy


def test_linked_modules_lead_to_the_references_files(app, tmp_path):
    (tmp_path / "modules").mkdir()
    os.symlink(app.root / "lib", tmp_path / "modules/lib")
    os.symlink(tmp_path / "modules", app.root / "node_modules")
    app.write({"lib/check.sh": "true"}).commands(test="sh node_modules/lib/check.sh")

    assert app.prove(*app.branch({**FEATURE, "lib/check.sh": "false"})).having("fail", "reference") == ["command:test"]


@pytest.fixture
def bump(app, tmp_path):
    """Gives the app a submodule, and returns a function that commits a breaking change in it."""
    library = App(tmp_path / "library").write({"check.sh": "true", "old": ""}).commit()
    git(app.commit().root, "-c", "protocol.file.allow=always", "submodule", "add", library.root, "lib")
    app.commands(test="sh lib/check.sh", old="test -f lib/old", same="test -f lib/server.js")

    def change():
        app.write({"lib/check.sh": "false", "lib/old": None})
        git(app.root / "lib", "commit", "--all", "--message=break")

    return change


@pytest.mark.parametrize("updated", [True, False], ids=["submodule updated", "submodule left at the reference"])
def test_a_commit_brings_its_submodule_change(app, bump, updated):
    flags = app.branch(FEATURE, bump)
    if updated:
        git(app.root, "submodule", "update")

    proved = app.prove(*flags)

    assert "command:test" in proved.having("pass")
    assert proved.having("fail", "reference") == ["command:test", "command:old"]


def test_a_submodule_change_that_cannot_be_read_is_refused(app, bump):
    flags = app.patch(FEATURE, bump)
    git(app.root, "submodule", "update")
    git(app.root, "checkout", "built")
    git(app.root, "update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(app.root, "commit", "--message=unknown")
    git(app.root, "checkout", "main")

    by_patch, by_commit = run("prove", app.root, *flags), run("prove", app.root, "--ref", "built")

    assert (by_patch[0], "give --ref" in by_patch.err) == (2, True)
    assert (by_commit[0], "git submodule update" in by_commit.err) == (2, True)
