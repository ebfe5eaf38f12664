"""The baseline and ASSERT on today's tree."""

import re

import pytest
from tiny import FEATURE

from harness_spec.project import watch_limit
from harness_spec.rule_api.proof_rule_helpers import PROOF_RULES
from projects import run


def test_a_sound_recipe_is_clean_and_lists_its_gates_in_the_harness_order(app):
    proved = app.prove()

    assert (proved.status, proved.reported) == (0, [])
    assert [(name, gate["stage"], gate["result"]) for name, gate in proved.gates().items()] == [
        ("baseline:install", "BASELINE", "pass"),
        ("forbidden-file:.env", "ASSERT", "pass"),
        ("secret-file:.env", "ASSERT", "pass"),
        ("static-required:site/tips.html", "ASSERT", "fail"),
        ("secret-pattern:private-key-assignment", "ASSERT", "pass"),
        ("command:build", "ASSERT", "pass"),
    ]
    assert [name for name, gate in proved.gates().items() if gate["expected"]] == ["static-required:site/tips.html"]


def test_a_red_baseline_is_one_error_with_its_output_and_ends_the_trial(app):
    app.baseline("echo starting; echo 'Error: no such package' >&2; seq 40; exit 3", "true")

    proved = app.prove()

    finding = proved.finding("baseline-fails")
    assert (proved.status, proved.reported) == (1, ["error baseline-fails"])
    assert (finding["path"], finding["line"]) == (".harness/spec.yaml", 7)
    assert "exited with status 3 (output: Error: no such package | 39 | 40)" in finding["message"]
    assert (proved.having("fail"), proved.having("pass")) == (["baseline:install"], [])
    assert {"baseline:step1", "command:build"} < {*proved.having("not-run")}


def test_every_validator_command_runs_and_a_red_one_is_a_warning(app):
    proved = app.commands(lint="no-such-linter", test="exit 1", build="true").prove()

    assert proved.reported == ["warning command-fails"] * 2
    missing, red = (finding["remedy"] for finding in proved.data["findings"] if finding["rule"] == "command-fails")
    assert "install the program" in missing and "test written first" in red
    assert "command:build" in proved.having("pass")


@pytest.mark.parametrize(("limit", "shown"), [(1000, "1"), ("1000", "1"), (0, "0.001"), ("5m", "0.001")])
def test_a_time_limit_is_read_as_the_harness_reads_it(app, limit, shown):
    proved = app.commands(limit, build="sleep 60; true").prove()

    assert proved.gates()["command:build"]["detail"] == f"timed out after {shown} s"


def test_a_command_that_exits_0_when_timed_out_passes_as_in_the_harness(app):
    proved = app.commands(1500, build="trap 'exit 0' TERM; sleep 60 & wait").prove()

    assert "command:build" in proved.having("pass")
    assert "note thin-margin" in proved.reported


def test_files_are_checked_after_the_baseline_and_before_the_commands(app):
    app.baseline("mkdir built; touch built/early").commands(build="touch built/late")

    proved = app.static(["built/early", "built/late"]).prove()

    assert proved.having("fail") == ["static-required:built/late"]


def test_needles_json_values_and_paths_to_remove_await_the_feature(app):
    needles = [
        {"file": "site/index.html", "contains": ["Welcome", "latest tips"]},
        {"file": "site/tips.html", "contains": ["tips"]},
    ]
    values = [{"file": "package.json", "path": "version", "equals": "2.0.0"}]
    app.static([], ["site/404.html"], textAssertions=needles, jsonAssertions=values).commit()

    proved = app.prove()

    assert not [finding for finding in proved.data["findings"] if finding["rule"] in PROOF_RULES]
    assert {name: gate["detail"] for name, gate in proved.gates().items() if gate["expected"]} == {
        "static-forbidden:site/404.html": "exists",
        "json:package.json:version": 'has version = "1.0.0", where the gate wants version = "2.0.0"',
        "text:site/index.html:latest tips": 'lacks "latest tips"',
        "text-missing:site/tips.html": "does not exist",
    }


def test_a_forbidden_file_that_the_install_creates_is_one_error(app):
    proved = app.baseline("""node -e 'fs.writeFileSync(".env", "")'""").static(forbidden=[".env"]).prove()

    assert proved.reported == ["error forbidden-file-appears"]
    assert proved.having("fail")[:2] == ["forbidden-file:.env", "secret-file:.env"]


def test_one_that_a_validator_command_leaves_is_a_warning(app):
    proved = app.commands(build="""node -e 'fs.writeFileSync(".env", "")'""").prove()

    assert proved.reported == ["warning forbidden-file-appears"]


@pytest.mark.parametrize(
    ("change", "rule"),
    [
        (lambda app: app.write({".env": "A=1"}), "forbidden-file-exists"),
        (lambda app: app.commands(build="npm run biuld"), "missing-script"),
        (lambda app: app.write({".env.example": ""}).baseline("cp .env.example .env"), "forbidden-file-created"),
    ],
)
def test_a_cause_that_the_check_found_by_reading_is_not_reported_twice(app, change, rule):
    proved = change(app).prove()

    assert proved.reported == [f"error {rule}"]
    assert len(proved.having("fail")) > 1


def test_a_secret_that_the_install_writes_is_named_and_not_shown(app):
    proved = app.baseline("printf 'x\\nOPERATOR_KEY=%064d' 7 >keys.json").prove()

    assert "matches keys.json:2" in proved.finding("secret-after-baseline")["message"]
    assert "secret-pattern:private-key-assignment:keys.json" in proved.having("fail")
    assert "0" * 20 not in str(proved)


def test_two_causes_without_a_line_of_their_own_are_both_reported(app):
    app.write({".env": "A=1", "notes.md": f"PRIVATE_KEY={'ab' * 32}"})

    assert app.prove().reported == ["error forbidden-file-exists", "error secret-after-baseline"]


def test_nothing_failing_is_a_warning_unless_evaluate_grades_the_feature(app):
    app.write(FEATURE)
    assert app.prove().reported == ["warning nothing-fails"]
    assert "nothing-fails-today" in run("check", app.root).out
    assert "nothing-fails-today" not in run("prove", app.root).out

    app.smoke().spec("eval: .harness/eval.json\nvalidator:\n  enabled: true\n")
    assert "warning nothing-fails" not in app.prove().reported


def test_a_broken_side_file_is_the_checks_error_and_the_rest_still_runs(app):
    proved = app.write({".harness/validators/static.json": "{,}"}).prove()

    assert proved.reported == ["error syntax-error"]
    assert {"baseline:install", "command:build"} < {*proved.having("pass")}


def test_without_a_recipe_nothing_runs(app):
    proved = app.write({".harness/spec.yaml": None}).prove()

    assert (proved.status, proved.reported, proved.gates(), proved.log) == (1, ["error no-recipe"], {}, "")


def test_a_thin_margin_proposes_a_limit_at_the_line_that_sets_it(app):
    proved = app.baseline("sleep 1.6", limit=3000).prove()

    finding = proved.finding("thin-margin")
    assert (proved.status, finding["line"]) == (0, 8)
    assert 5000 <= int(re.fullmatch(r"set `timeoutMs` to (\d+)", finding["remedy"])[1]) <= 9000


def test_only_what_the_commands_dirtied_is_reported(app):
    app.baseline("echo >>package.json; mkdir built; touch built/x").commit().write({"notes.txt": "mine"})

    assert "leave `package.json` changed" in app.prove().finding("tree-left-dirty")["message"]


def test_of_huskys_stubs_only_those_with_a_script_count(app):
    stubs = "mkdir .husky/_; cd .husky/_; echo '*' >.gitignore; touch pre-commit commit-msg; chmod +x *"
    app.write({".husky/pre-commit": "exit 1"}).baseline(f"git config core.hooksPath .husky/_; {stubs}").commit()

    finding = app.prove().finding("commit-hook")

    assert "hook `.husky/pre-commit` is" in finding["message"]
    assert "HUSKY=0" in finding["remedy"]


def test_installed_paths_count_against_the_hosts_watches(app, tmp_path, monkeypatch):
    (tmp_path / "limit").write_text("100\n")
    monkeypatch.setattr(watch_limit, "WATCH_LIMIT_FILE", tmp_path / "limit")
    assert app.prove().reported == []

    proved = app.baseline("mkdir node_modules; cd node_modules; touch $(seq 100)").prove()

    assert "sysctl fs.inotify.max_user_watches=256" in proved.finding("too-many-paths")["remedy"]


def test_an_ignore_silences_a_proofs_finding_and_the_check_leaves_it_alone(app):
    ignore = "ignore:\n  - rule: command-fails\n    reason: the test comes first\n"
    app.commands(test="exit 1").write({".harness/check-spec.yaml": ignore})

    proved = app.prove()

    assert (proved.status, proved.reported) == (0, [])
    assert [finding["rule"] for finding in proved.data["ignored"]] == ["command-fails"]
    assert app.rules() == []


def test_fail_on_sets_what_counts(app):
    app.commands(test="exit 1")

    assert [app.prove("--fail-on", level).status for level in ("error", "warning")] == [0, 1]


def test_without_a_doctor_the_result_is_partial(app):
    assert run("prove", app.root).status == 3
