import json

import pytest

from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, SMOKE, SPEC, STATIC
from harness_spec.rulebook import samples
from projects import BASE_SPEC, run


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
    assert any(each.fixable for each in project.write({SPEC: BASE_SPEC + before}).check().findings)
    assert fix(project).status == 0
    assert project.read() == BASE_SPEC + after


def test_json_keeps_its_layout_and_loses_its_bom(project):
    text = '{\r\n\t"textAssertions": [ { "file":"README.md",\r\n\t\t"contains" : %s } ]\r\n}'
    fix(project.write({STATIC: "\ufeff" + text % '"Tips"'}))
    assert project.read(STATIC) == text % '["Tips"]'


@pytest.mark.parametrize(
    "sample",
    [
        samples.spec(f"{samples.SMOKE_ON}eval: {CHECKLIST}\nvalidatr:\n  enabled: true"),
        samples.spec(samples.EVALUATE_ON.replace("playwright:", "playwrite:")),
        samples.spec(samples.CHAIN_BLOCK.replace("chainValidation", "chainValidaton")),
        samples.spec("forbidenFiles: [dev.pem]\nsecretScan: {failOnFiles: []}"),
        samples.spec("secretScan:\n  paterns: []"),
        samples.spec("maxAttempts: 2\nmaxAttempt: 4"),
        samples.spec("requiredFiles: a.md, b.md"),
        samples.spec("requiredFiles:\n  -README.md"),
        samples.spec('requiredFiles: "[README.md]"'),
        samples.command("yarn build", ', "timeout": 1800'),
        samples.command("yarn build", ', "timeoutSec": 18000'),
        samples.smoke("/tips") | {SMOKE: samples.smoke("/tips")[SMOKE] + "\ndefaults: {failOnConsoleError: no}"},
    ],
)
def test_nothing_is_fixed_that_costs_money_weakens_a_gate_or_is_ambiguous(project, sample):
    before, problems = project.lay(sample).snapshot(), project.check().problems

    assert problems and not any(each.fixable for each in problems)
    assert fix(project).status == 1
    assert project.snapshot() == before


def test_diff_shows_the_fix_and_writes_nothing(project):
    before = project.write({SPEC: BASE_SPEC + 'maxAttempts: "2"\n'}).snapshot()

    assert '-maxAttempts: "2"\n+maxAttempts: 2\n' in fix(project, "--diff").out
    assert "+maxAttempts: 2" in json.loads(fix(project, "--diff", "--format", "json").out)["diff"]
    assert project.snapshot() == before


@pytest.mark.parametrize("written", ['"timeout": 300000', '"timeout_ms": 5000'])
def test_time_limit_that_is_evidently_in_milliseconds_is_renamed(project, written):
    fix(project.lay(samples.command("yarn build", f", {written}")))
    assert project.json(COMMANDS)["commands"][0]["timeoutMs"] == int(written.split()[1])
