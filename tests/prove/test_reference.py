"""--patch and --ref."""

import os

import pytest
from tiny import FEATURE, App, prove

from harness_spec.recipe.spec_keys import STATIC
from projects import git, run

BOTH_WAYS = pytest.mark.parametrize("given", [App.branch, App.patch])


@BOTH_WAYS
def test_an_honest_build_passes_every_gate_and_the_baseline_runs_once(app, given, tmp_path):
    app.baseline(f"echo ran >>{tmp_path}/count")

    proved = app.prove(*given(app, FEATURE))

    assert (proved.status, proved.reported) == (0, [])
    assert [trial["tree"] for trial in proved.data["trials"]] == ["today", "reference"]
    assert {gate["result"] for gate in proved.gates("reference").values()} == {"pass"}
    assert (tmp_path / "count").read_text() == "ran\n"


def test_a_brittle_needle_is_an_error_at_the_needle(app):
    app.static(textAssertions=[{"file": "site/tips.html", "contains": ["tips", "Latest tips"]}])

    proved = app.prove(*app.branch(FEATURE))

    finding = proved.finding("reference-fails")
    assert proved.having("fail", "reference") == ["text:site/tips.html:Latest tips"]
    assert (finding["severity"], finding["path"]) == ("error", STATIC)
    assert "Latest tips" in app.read(STATIC).splitlines()[finding["line"] - 1]


def test_a_test_written_first_is_no_finding_once_the_reference_passes_it(app):
    proved = app.commands(test="test -f site/tips.html").prove(*app.branch(FEATURE))

    assert (proved.reported, "command:test" in proved.having("fail")) == ([], True)


def test_a_command_that_fails_on_both_is_one_error(app):
    assert app.commands(test="exit 1").prove(*app.branch(FEATURE)).reported == ["error reference-fails"]


def test_after_a_red_baseline_the_reference_is_not_run(app):
    proved = app.baseline("exit 1").prove(*app.branch(FEATURE))

    assert proved.reported == ["error baseline-fails"]
    assert {gate["result"] for gate in proved.gates("reference").values()} == {"not-run"}


@BOTH_WAYS
def test_deletions_renames_binaries_modes_links_and_odd_names_arrive(app, given):
    def change():
        git(app.root, "mv", "old/name.txt", "new name.txt")
        (app.root / "run.sh").chmod(0o755)
        os.symlink("site/index.html", app.root / "link")
        os.rmdir(app.root / "was-folder")
        app.write({"was-folder": "a file"})

    app.write(
        {"old/name.txt": "text\n" * 9, "old/gone": "x", "run.sh": "true", "logo.png": b"\0\1", "was-folder/a": "a"}
    )
    tests = (
        "test ! -e old && test -f 'new name.txt' && ./run.sh && test -L link && test -f was-folder && test -f チップ.md"
    )
    app.commands(test=f"{tests} && printf '\\0\\377' | cmp - logo.png")
    files = {**FEATURE, "old/gone": None, "logo.png": b"\0\xff", "チップ.md": "x", "was-folder/a": None}

    assert app.prove(*given(app, files, change)).having("fail", "reference") == []


@BOTH_WAYS
def test_it_applies_although_the_install_rewrites_the_same_file(app, given):
    app.write({"lock": "one\n"}).baseline("echo rewritten >lock").commands(test="grep two lock")

    assert app.prove(*given(app, {**FEATURE, "lock": "two\n"})).having("fail", "reference") == []


@BOTH_WAYS
def test_todays_recipe_grades_a_reference_that_loosens_it(app, given):
    app.write({".harness/test.sh": "test -f site/tips.html"}).commands(test="sh .harness/test.sh")

    proved = app.prove(*given(app, {STATIC: "{}", ".harness/test.sh": "true"}))

    assert proved.having("fail", "reference") == ["static-required:site/tips.html", "command:test"]
    assert STATIC in proved.finding("reference-changes-recipe")["message"]


def test_what_todays_commands_built_is_not_there_for_the_references_file_checks(app):
    app.commands(build="mkdir -p built; touch built/out.js").static([*FEATURE, "built/out.js"])

    assert app.prove(*app.branch(FEATURE)).having("fail", "reference") == ["static-required:built/out.js"]


@pytest.mark.parametrize("saved", [lambda data: data.replace(b"\n", b"\r\n"), lambda data: b"\xef\xbb\xbf" + data])
def test_a_patch_saved_with_crlf_or_a_bom_applies(app, saved):
    flags = app.patch({**FEATURE, "site/index.html": "<h1>Welcome, and see the tips</h1>\n"})
    flags[1].write_bytes(saved(flags[1].read_bytes()))

    assert app.prove(*flags).status == 0


def test_a_patch_needs_no_repository(app, tmp_path):
    (tmp_path / "p").write_text("--- /dev/null\n+++ b/site/tips.html\n@@ -0,0 +1 @@\n+tips\n")

    assert app.prove("--patch", tmp_path / "p").having("fail", "reference") == []
    assert "needs the project to be in a git repository" in run("prove", app.root, "--ref", "main").err


@pytest.mark.parametrize("way", ["ref", "from the top", "from the app"])
def test_an_app_in_a_monorepo_gets_the_whole_repository(tmp_path, way):
    top, app = App(tmp_path / "mono"), App(tmp_path / "mono/apps/web")
    app.commands(test="test -f ../../server.js && git rev-parse HEAD")
    flags = top.patch({f"apps/web/{path}": text for path, text in FEATURE.items()})
    if way == "from the app":
        git(app.root, "diff", "--relative", f"--output={flags[1]}", "main", "built")

    proved = prove(app.root, *(("--ref", "built") if way == "ref" else flags))

    assert (proved.reported, proved.having("fail", "reference")) == ([], [])


@pytest.mark.parametrize(
    ("flag", "value", "said"),
    [
        ("--ref", "nowhere", "is not a commit"),
        ("--ref", "", "is not a commit"),
        ("--ref", "--all", "is not a commit"),
        ("--ref", "main:server.js", "is not a commit"),
        ("--patch", None, "cannot be read"),
        ("--patch", b"", "leaves out untracked files"),
        ("--patch", b"some words\n", "is not a patch (No valid patches in input)"),
        ("--patch", "--- a/x\n".encode("utf-16"), "is UTF-16"),
        ("--patch", b"--- a/server.js\n+++ b/server.js\n@@ -1 +1 @@\n-other\n+text\n", "does not apply"),
        ("--patch", b"--- /dev/null\n+++ b/../out\n@@ -0,0 +1 @@\n+x\n", "not a file of the project"),
    ],
)
def test_an_unusable_reference_exits_2_before_any_command(app, tmp_path, scratch, flag, value, said):
    app.baseline(f"touch {tmp_path}/ran").commit()
    if isinstance(value, bytes):
        (tmp_path / "p").write_bytes(value)

    status, out, err = run("prove", app.root, f"{flag}={value if flag == '--ref' else tmp_path / 'p'}")

    assert (status, out, said in err, len(err.splitlines())) == (2, "", True, 1)
    assert not (tmp_path / "ran").exists()
    assert os.listdir(scratch) == []


def test_two_references_are_refused(app):
    assert run("prove", app.root, "--ref", "main", "--patch", "p").status == 2


@BOTH_WAYS
def test_in_place_the_baseline_works_in_the_project_and_the_reference_never_does(app, given):
    flags = given(app.write({"gone": "x"}), {**FEATURE, "gone": None, "server.js": "// theirs"})
    app.baseline("mkdir built").commands(test="test -d built").write({"notes": "mine"})
    before = app.snapshot()

    proved = app.prove("--in-place", *flags)

    after = app.snapshot()
    assert (proved.status, proved.having("fail", "reference")) == (0, [])
    assert after.pop("built") and after == before
