"""Commands that are not repeated, early warnings, and `--only`, `--fake`, `--built` and `--increment`."""

import shutil
from types import SimpleNamespace

import pytest
from tiny import FEATURE

from harness_spec.project import watch_limit
from harness_spec.recipe.spec_keys import PRD
from projects import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("place", [(), ("--in-place",)])
def test_a_proof_with_a_reference_builds_twice(app, runs, place):
    build = runs.of("build", "mkdir -p built; date >built/out")
    app.baseline("true", build).commands(lint="mkdir -p node_modules/.cache; date >node_modules/.cache/a", build=build)

    proved = app.prove(*app.branch(FEATURE), *place)

    assert (proved.status, runs.take(), proved.gates()["command:build"]["reused"]) == (0, ["build", "build"], True)


@pytest.mark.parametrize("tests_in_baseline", [True, False])
def test_contract_tests_that_rewrite_the_compilers_cache_cause_no_third_build(app, runs, tests_in_baseline):
    write_cache = "mkdir -p cache; date >cache/solidity-files-cache.json"
    contracts = {"compile": f"{write_cache}; mkdir -p artifacts; date >artifacts/Jar.json", "test": write_cache}
    build = runs.of("build", "mkdir -p built; date >built/out")
    app.baseline(contracts["compile"], contracts["test"] if tests_in_baseline else "true", build)
    app.commands(**contracts, build=build)

    proved = app.prove(*app.branch(FEATURE))

    assert (proved.status, runs.take()) == (0, ["build", "build"])


@pytest.mark.parametrize("cleans_in_baseline", [True, False])
def test_a_command_runs_again_after_its_output_was_removed(app, cleans_in_baseline):
    build, clean = "mkdir -p built; date >built/out", "rm -r built"
    app.baseline(build, clean if cleans_in_baseline else "true")
    app.commands(clean="true" if cleans_in_baseline else clean, build=build, test="test -f built/out")

    assert app.prove().reported == []


def test_known_problems_are_printed_before_the_copy_is_made(app, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("5")
    monkeypatch.setattr(watch_limit, "WATCH_LIMIT_FILE", tmp_path / "limit")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=10))
    app.smoke().spec("maxAtempts: 2\n").commit().write({".git/hooks/pre-commit": ""})
    (app.root / ".git/hooks/pre-commit").chmod(0o755)

    early = app.prove().log.partition("copying the project")[0]

    for words in ("unknown-key", "sudo sysctl", "pre-commit", "npx playwright install chromium`", "disk space"):
        assert words in early


@pytest.mark.parametrize(("stage", "ran"), [("baseline", []), ("ASSERT", ["build"]), ("smoke", ["server"])])
def test_only_runs_the_baseline_and_one_stage_and_is_partial(app, runs, stage, ran):
    app.baseline(runs.of("install")).commands(build=runs.of("build")).smoke(runs.of("server", "node server.js"))

    proved = app.prove("--only", stage)

    assert (proved.status, proved.reported, runs.take()) == (3, [], ["install", *ran])


@pytest.mark.parametrize("place", [(), ("--in-place",), ("--keep",)])
def test_each_fake_is_stopped_by_a_named_gate_or_is_a_finding(app, place):
    app.commands(test="! grep -r soon site").commit()
    soon = app.diff("soon.patch", {"site/tips.html": "Coming soon"})
    empty = app.diff("empty.patch", {"notes": "x"})
    fixed = app.diff("fixed.patch", {"site/tips.html": "Tip 1"})

    proved = app.prove("--fake", soon, "--fake", empty, "--fake", fixed, *place)

    stops = [trial["stopped_by"] for trial in proved.data["trials"][1:]]
    assert stops == [["command:test"], ["static-required:site/tips.html"], []]
    assert (proved.status, "fixed.patch" in proved.finding("fake-passes")["message"]) == (1, True)


def test_a_gate_that_the_reference_fails_too_does_not_stop_a_fake(app):
    flags = app.commands(test="exit 1").patch(FEATURE)

    proved = app.prove(*flags, "--fake", app.diff("fake.patch", FEATURE))

    assert proved.data["trials"][2]["stopped_by"] == []
    assert "an honest build would fail too" in proved.data["partial"][0]


def test_built_expects_every_gate_to_pass_today(app):
    unbuilt = app.smoke().commands(test="test -f site/tips.html").prove("--built")
    assert unbuilt.reported == ["error built-fails", "error built-fails"]
    assert unbuilt.gates()["playwright:gate"]["detail"] == "ASSERT failed"
    assert not any(gate["expected"] for gate in unbuilt.gates().values())

    assert app.write(FEATURE).prove("--built").reported == []


def test_a_missing_page_of_a_built_app_fails_smoke(app):
    assert app.smoke().static(required=["server.js"]).prove("--built").reported == ["error page-fails"]


@pytest.mark.parametrize(("flags", "number"), [((), 1), (("--increment", "2"), 2), (("--built",), 2)])
def test_commands_are_told_the_increment(app, runs, flags, number):
    app.write({".harness/2.md": "second", ".harness/runtime/context/prd.md": "old"}).spec(
        f"prd: [{PRD}, .harness/2.md]\n"
    )
    prd = [PRD, ".harness/2.md"][number - 1]
    app.commands(test=runs.of("$HARNESS_ACCEPTANCE_INCREMENT", f"cmp {prd} .harness/runtime/context/prd.md"))

    assert "command:test" in app.prove(*flags).having("pass")
    assert runs.take() == [str(number)]


@pytest.mark.parametrize(
    "flags",
    [
        "--increment 2",
        "--increment 0",
        "--built --ref main",
        "--keep --in-place",
        "--only evaluate",
        "--evaluate",
        "--fake missing.patch",
    ],
)
def test_a_request_that_cannot_be_met_is_refused_before_any_command(app, runs, flags):
    app.baseline(runs.of("install")).commit()

    assert (run("prove", app.root, *flags.split())[0], runs.take()) == (2, [])
