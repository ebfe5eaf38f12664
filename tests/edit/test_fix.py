import json

import pytest

from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC, commit_all, run


def fix(project, *flags):
    return run("check", project.root, "--no-doctor", "--fix", *flags)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("validator:\n  enabled: no # not yet\n", "validator:\n  enabled: false # not yet\n"),
        ("chainValidation: {enable: false}\n", "chainValidation: {enabled: false}\n"),
        ('maxAttempts: "2"\n', "maxAttempts: 2\n"),
        ("requiredFiles: 'README.md' # one\n", "requiredFiles: ['README.md'] # one\n"),
        ("requiredFiles: app/[id]/page.tsx\n", 'requiredFiles: ["app/[id]/page.tsx"]\n'),
        ("templateMetadata:\n  frontnd: next\n", "templateMetadata:\n  frontend: next\n"),
    ],
)
def test_evident_meaning_is_restored(project, before, after):
    assert any(finding.fixable for finding in project.write({SPEC: BASE_SPEC + before}).check().findings)
    assert fix(project).status == 0
    assert project.read() == BASE_SPEC + after


def test_json_keeps_its_layout_and_loses_its_bom(project):
    text = '{\r\n\t"textAssertions": [ { "file":"README.md",\r\n\t\t"contains" : %s } ]\r\n}'
    fix(project.write({STATIC: "\ufeff" + text % '"Tips"'}))
    assert project.read(STATIC) == text % '["Tips"]'


@pytest.mark.parametrize(
    "sample",
    [
        sample_builders.spec(f"{sample_builders.SMOKE_ON}eval: {CHECKLIST}\nvalidatr:\n  enabled: true"),
        sample_builders.spec(sample_builders.EVALUATE_ON.replace("playwright:", "playwrite:")),
        sample_builders.spec(sample_builders.CHAIN_BLOCK.replace("chainValidation", "chainValidaton")),
        sample_builders.spec("forbidenFiles: [dev.pem]\nsecretScan: {failOnFiles: []}"),
        sample_builders.spec("secretScan:\n  paterns: []"),
        sample_builders.spec("maxAttempts: 2\nmaxAttempt: 4"),
        sample_builders.spec("requiredFiles: a.md, b.md"),
        sample_builders.spec("requiredFiles:\n  -README.md"),
        sample_builders.spec('requiredFiles: "[README.md]"'),
        sample_builders.command("yarn build", ', "timeout": 1800'),
        sample_builders.command("yarn build", ', "timeoutSec": 18000'),
        sample_builders.smoke("/tips")
        | {SMOKE: sample_builders.smoke("/tips")[SMOKE] + "\ndefaults: {failOnConsoleError: no}"},
    ],
)
def test_nothing_is_fixed_that_costs_money_weakens_a_gate_or_is_ambiguous(project, sample):
    before, problems = project.lay(sample).snapshot(), project.check().problems

    assert problems and not any(finding.fixable for finding in problems)
    assert fix(project).status == 1
    assert project.snapshot() == before


@pytest.mark.parametrize(
    ("sample", "path", "text"),
    [
        ({SPEC: BASE_SPEC.partition("constraints")[0]}, SPEC, "constraints:\n  packageManager: yarn@3.2.3\n"),
        (sample_builders.chain() | {".gitignore": "dist"}, ".gitignore", "dist\nchain-signer.json\n"),
        (
            sample_builders.checklist(sample_builders.assertion(severity="Critical")),
            CHECKLIST,
            '"severity": "critical"',
        ),
        (sample_builders.smoke("/tips", server="yarn dev\n  readyTimeoutMs: 180000"), SMOKE, "\n  timeoutMs: 180000\n"),
        ({SPEC: BASE_SPEC.replace("constraints", '    - ""\nconstraints')}, SPEC, BASE_SPEC),
        (
            sample_builders.spec("forbiddenFiles:\n  - .env # ours\n  - a")
            | sample_builders.static('"fileAssertions": {"forbidden": ["b"]}'),
            SPEC,
            "  - .env # ours\n  - a\n  - b\n",
        ),
    ],
)
def test_a_finding_with_one_safe_remedy_is_mended(project, sample, path, text):
    assert fix(project.lay(sample)).status == 0
    assert (text in project.read(path), project.rules()) == (True, [])


def test_a_fix_is_made_though_it_uncovers_another_finding(project):
    assert fix(project.lay(sample_builders.spec("maxAttempt: 0"))).status == 1
    assert project.rules() == ["attempts-range"]


@pytest.mark.parametrize(
    "words", [("set", "name", "a"), ("enable", "smoke"), ("disable", "smoke"), ("unset", "format")]
)
def test_another_tools_file_is_never_edited(project, words):
    before = project.write({SPEC: "name: a\nformat: 4\nmilestones: []\n"}).snapshot()
    statuses = project.edit(*words).status, run("migrate", project.root).status, fix(project).status

    assert (statuses, project.snapshot(), project.rules()) == ((2, 2, 1), before, ["no-recipe"])


def test_diff_shows_the_fix_and_writes_nothing(project):
    before = project.write({SPEC: BASE_SPEC + 'maxAttempts: "2"\n'}).snapshot()

    assert '-maxAttempts: "2"\n+maxAttempts: 2\n' in fix(project, "--diff").out
    assert "+maxAttempts: 2" in json.loads(fix(project, "--diff", "--format", "json").out)["diff"]
    assert project.snapshot() == before


@pytest.mark.parametrize("written", ['"timeout": 300000', '"timeout_ms": 5000'])
def test_time_limit_that_is_evidently_in_milliseconds_is_renamed(project, written):
    fix(project.lay(sample_builders.command("yarn build", f", {written}")))
    assert project.json(COMMANDS)["commands"][0]["timeoutMs"] == int(written.split()[1])


MISSPELT_KEY = "templateMetadata:\n  frontnd: next\n"


def fix_as_json(project, *flags):
    return json.loads(run("check", project.root, "--no-doctor", "--fix", "--format", "json", *flags).out)


def test_json_names_the_copy_of_each_file_that_a_fix_took_words_from(project):
    project.write({SPEC: project.read() + MISSPELT_KEY})
    old_text = project.read()

    report = fix_as_json(project)

    assert list(report["copies"]) == [SPEC]
    assert report["copies"][SPEC].startswith(".harness/runs/replaced-")
    assert project.read(report["copies"][SPEC]) == old_text != project.read()


def test_json_has_no_copies_if_git_has_the_old_text(project):
    project.write({SPEC: project.read() + MISSPELT_KEY})
    commit_all(project.root)

    report = fix_as_json(project)

    assert report["fixed"] and "copies" not in report


def test_json_has_no_copies_if_the_fix_is_only_shown(project):
    project.write({SPEC: project.read() + MISSPELT_KEY})

    report = fix_as_json(project, "--diff")

    assert "+  frontend: next" in report["diff"] and "copies" not in report
    assert not (project.root / ".harness/runs").exists()
