"""PRDs and gates as people word them. Each case compares everything that is reported."""

import pytest

from harness_spec.recipe.spec_keys import PRD, SPEC
from harness_spec.rule_api.sample_builders import (
    CHAIN_BLOCK,
    JOURNEY,
    SMOKE_ON,
    TWO_PRDS,
    assertion,
    checklist,
    command,
    json_gate,
    package,
    prd,
    required,
    smoke,
    spec,
    static,
)
from projects import BASE_SPEC, run

LATER = "gate-needs-later-increment"
NEEDLE = static('"textAssertions": [{"file": "README.md", "contains": ["Tip details"]}]')
OLD_FILE = static('"fileAssertions": {"forbidden": ["app/old.tsx"]}') | {"app/old.tsx": ""}
NO_EQUALS = static('"jsonAssertions": [{"file": "package.json", "path": "scripts.lint"}]')


OLD_WORKSPACE = (
    spec("constraints: {packageManager: yarn, workspaces: [old]}")
    | package('"workspaces": ["old"]')
    | static('"fileAssertions": {"forbidden": ["old"]}')
    | prd(f"Delete `old`.\n\n{JOURNEY}")
    | {"old/package.json": "{}"}
)


def needle(text):
    return static(f'"textAssertions": [{{"file": "README.md", "contains": ["{text}"]}}]')


def two(first, second):
    return spec(TWO_PRDS) | prd(f"{first}\n\n{JOURNEY}") | {".harness/next.md": second}


def saying(text):
    return prd(f"{text}\n\n{JOURNEY}")


def baseline(line):
    return {SPEC: BASE_SPEC.replace("yarn install", f"yarn install && {line}")}


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (two("", 'Add "Tip details" to the README.') | NEEDLE, f"warning {LATER}"),
        (two("Describe the Tip details.", 'Extend "Tip details".') | NEEDLE, ""),
        (two("", "Add a `test` script.") | json_gate("package.json", "scripts.test", '"vitest"'), f"warning {LATER}"),
        (two("", "Keep the `lint` script.") | json_gate("package.json", "scripts.lint", '"next lint"'), ""),
        (two("", "Add `/detail`.") | required("app/detail/page.tsx"), f"error {LATER}"),
        (two("Do not build `a.ts` yet.", "Add `a.ts`.") | required("a.ts"), ""),
        (two("", "```\nlib/\n└── a.ts  # new\n```") | required("lib/a.ts"), f"error {LATER}"),
        (two("Add `a.ts`. Do not add tests yet.", "Test `a.ts`.") | required("a.ts"), ""),
        (two("", "Link from `app/tips/page.tsx`.") | required("app/tips/page.tsx"), ""),
        (OLD_FILE | saying("Move `app/old.tsx` to `app/new.tsx`."), ""),
        (OLD_FILE | saying("Remove `a.tsx` and `app/old.tsx`."), ""),
        (OLD_FILE | saying("`app/old.tsx` no longer exists."), ""),
        (OLD_FILE | saying("`app/old.tsx` を削除する。"), ""),
        (OLD_FILE | saying("Remove the old page."), "note forbidden-file-exists"),
        (OLD_FILE | saying("Remove `app/old.tsx`.") | {".gitignore": "old.tsx"}, "error forbidden-file-exists"),
        (OLD_WORKSPACE | {"old/.env": ""}, ""),
        (OLD_WORKSPACE | {"old/package.json": '{"scripts": {"postinstall": "touch .env"}}'}, ""),
        (spec("forbiddenFiles: [.env, .env.local]") | {".env.local": ""}, "error forbidden-file-exists"),
        (required("template.json") | saying("Write `template.json`."), ""),
        (required("template.json") | {"template.json": "{}"}, "note template-json-required"),
        (needle('\\"tips:test\\":') | saying("Add the script `tips:test`."), ""),
        (needle("Tips.*found") | saying("Search with `Tips.*found`."), ""),
        (needle("Tip details"), "note only-validator-knows"),
        (smoke("/tips", "/sum") | saying("```\napp/\n  (shop)/\n    sum/page.tsx\n```"), ""),
        (smoke("/tips") | saying("## Flows\n\n- Pay: the wallet calls `POST /orders`."), ""),
        (smoke("/"), "note route-not-smoked"),
        (spec(f"{SMOKE_ON}{CHAIN_BLOCK}  deploy: {{commands: [{{name: d, command: node d.js}}]}}"), ""),
        (baseline("cp .env.example .env"), "error forbidden-file-created"),
        (command("cp .env.example .env && yarn build"), "warning forbidden-file-created"),
        (command("cp .env.example .env && yarn build && rm .env"), ""),
        (NO_EQUALS, "warning json-gate-without-equals"),
        (NO_EQUALS | saying("Remove the `lint` script."), "note json-gate-without-equals"),
        (spec("prd: docs/a.md") | {"docs/a.md": JOURNEY, PRD: None} | required(PRD), "error gate-does-not-fit"),
        (checklist(assertion()) | prd(f"{JOURNEY}\n## Out-of-scope journeys\n\n1. **Refund.** Later."), ""),
        (checklist(assertion()) | prd(f"{JOURNEY}\n## Future journeys\n\n1. **Refund.** Later."), ""),
        (checklist(assertion()) | prd("## Journeys\n### Journey 1: See tips\nOn `/tips`.\n### Notes\nNone."), ""),
        (smoke("/tips") | prd(f"{JOURNEY}2. **Read.** From the mirror node endpoint `/topics/0.0.5/messages`."), ""),
        (saying("Home has an intro section. Replace this section with a link."), ""),
        (saying("Some words. Replace this paragraph with what you need built."), "note placeholder"),
        (saying("TBD"), "warning placeholder"),
        (saying("TODO: a dark theme, one day."), "note placeholder"),
    ],
)
def test_findings(empty, sample, expected):
    assert empty.lay(sample).reported() == expected


@pytest.mark.parametrize(
    ("sample", "said"),
    [
        (spec("forbiddenFiles: []") | {".env": ""}, "write `secretScan.failOnFiles` without it"),
        ({"a.ts": "PRIVATE_KEY=" + "0" * 64}, "to `secretScan.patterns`, and list the file"),
        (static('"jsonAssertions": [{"file": "package.json", "path": "name", "value": "a"}]'), "mean `equals`"),
        (spec("validator:\n  enable: false"), "so the stage is on"),
        (required(".next/BUILD_ID"), "file checks run before the commands"),
        (NO_EQUALS, "scripts.lint must be absent"),
    ],
)
def test_the_advice_is_what_would_work(empty, sample, said):
    assert said in run("plan", empty.lay(sample).root, "--no-doctor").out
