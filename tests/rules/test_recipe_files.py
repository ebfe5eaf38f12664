"""What the recipe's own files reveal. Each case compares everything that is reported."""

import pytest

from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api.sample_builders import (
    EVALUATE_ON,
    JOURNEY,
    assertion,
    chain,
    checklist,
    command,
    json_gate,
    pattern,
    prd,
    required,
    smoke,
    spec,
    static,
)
from projects import BASE_SPEC

SERVER = "server: {command: yarn dev, url: http://localhost:3000}\n"
TWO = prd(JOURNEY + "2. **Sort by amount.** On `/tips` a visitor sorts.\n")
STEPS = "Open the tips page and count the rows under the heading."


def smoke_file(text):
    return smoke("/tips") | {SMOKE: text}


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (spec(EVALUATE_ON.replace("playwright:", "playwrite:")), "error unknown-key"),
        (spec(f"playwright: {SMOKE}"), "error unknown-key"),
        (spec("validators: yes"), "error ignored-value"),
        (spec("validators:\n  commands: [yarn build]"), "error ignored-value"),
        (spec("agent: [cursor]"), "warning ignored-value"),
        (spec("constraints:\n  packageManager: yarn\n  workspaces: [packages/*]"), "warning glob-in-path"),
        (chain("  deploy: [yarn build]"), "error ignored-value"),
        (chain('  fundingHbar: "1"'), "warning ignored-value"),
        (static('"textAssertions": [{"file": "README.md", "contains": "Tips"}]'), "error side-file-shape"),
        (
            static('"textAssertions": [{"file": "README.md", "contains": ["T"], "notContains": []}]'),
            "warning unknown-key",
        ),
        (static('"textAssertions": {"file": "README.md"}'), "error side-file-shape"),
        (static('"fileAssertions": {"forbidden": ".env"}'), "error side-file-shape"),
        (static('"fileAssertions": ["README.md"]'), "error ignored-value"),
        (static('"name": "a", "purpose": "b", "fileAssertions": {"required": ["README.md"]}'), ""),
        ({STATIC: ""}, "error syntax-error"),
        ({STATIC: "// why\n{}"}, "error syntax-error"),
        ({STATIC: None, COMMANDS: None}, "error missing-file, error missing-file"),
        ({COMMANDS: "{}"}, "error side-file-shape"),
        (command("yarn build", ', "timeoutMs": "5m"'), "error timeout-too-short"),
        (command("yarn build", ', "timeoutMs": "3000"'), ""),
        (required("app/*.tsx"), "error glob-in-path"),
        (required("app/tips/[id]/page.tsx") | prd(f"{JOURNEY}\nAdd `app/tips/[id]/page.tsx`."), ""),
        (json_gate("package.json", "scripts.build", '"next build"'), ""),
        (spec("secretScan:\n  patterns: [API_KEY]"), "error side-file-shape"),
        (spec("secretScan:\n  failOnFiles: [.env, 1]"), "error side-file-shape"),
        *((pattern(source), "error pattern-invalid") for source in ("(?P<x>a)", "a++", "(a")),
        *((pattern(source), "warning pattern-misread") for source in (r"\p{L}=", "ka{,3}", "/key/i", "[[:xdigit:]]")),
        *((pattern(source), "") for source in ("(?<=a+)b", "a[^]b", r"[\w-.]=", r"\\Ab")),
        (smoke_file(SERVER + "routes: []"), "error side-file-shape"),
        (smoke_file(SERVER + "routes: [/tips]"), "error side-file-shape"),
        (smoke_file("routes: [{path: /tips}]"), "error side-file-shape"),
        (smoke_file(SERVER + "routes: [{path: /tips, expect: a}, {path: /, expect: b}]"), "warning unknown-key"),
        (smoke_file(SERVER + "routes: [{path: tips}]\nforbidden: {visibleText: Error}"), "error side-file-shape"),
        (spec(EVALUATE_ON) | {CHECKLIST: '{"assertions": []}'}, "error checklist-shape"),
        (spec(EVALUATE_ON) | {CHECKLIST: "{"}, "error syntax-error"),
        *((checklist(assertion(), assertion(7, journey=name)) | TWO, "") for name in ("2", "sort-by-amount", "Sort")),
        (checklist(assertion(), assertion(2)) | TWO, "warning journey-without-assertion"),
        (
            checklist(assertion(), assertion(3), assertion(2, journey="Sort by amuont")) | TWO,
            "warning assertion-without-journey",
        ),
        (checklist(assertion(journey="list"), assertion(2, journey="sorting order")) | TWO, ""),
        (checklist(assertion(journey="tips")) | TWO, "note journey-without-assertion"),
        (
            checklist(assertion(), assertion(2), assertion(3, journey="All", route="*")),
            "note assertion-without-journey",
        ),
        (checklist(assertion(), assertion(2, route="/nowhere")), "note checklist-route-unknown"),
        (
            checklist(assertion(route="/t/7", journey="x"))
            | prd("## Journeys\n\n1. **See.** On `/t/[id]`, from `/tips`."),
            "",
        ),
        (checklist(assertion(journey="Ver")) | prd("## Qué hace\n\n1. **Ver.** En `/tips`.\n"), ""),
        (checklist(assertion(journey="see")) | prd("# Tips\n\n## Start\n\nA.\n\n## See\n\n`/tips`"), ""),
        (checklist(assertion(howToVerify=STEPS)) | prd(f"{JOURNEY}\n{STEPS}"), "warning blind-leak"),
        (checklist(assertion()) | prd(f"{JOURNEY}\nSeverity: critical"), "warning blind-leak"),
        (checklist(assertion()) | prd(f"{JOURNEY}\nE2E, E7 and ERC1 are not ours."), ""),
        (prd(f"{JOURNEY}\nA TODO list is out of scope.\n\n```\nTODO\n```"), ""),
        (spec("templateMetadata:\n  name: something-else"), ""),
    ],
)
def test_findings(empty, sample, expected):
    assert empty.lay(sample).reported() == expected


def test_every_load_error_is_reported_with_its_place(project):
    project.write({SPEC: BASE_SPEC + "agent: codex\nskills: []\nrequiredFiles:\n  - a\n  - 7\n"})

    errors = [(finding.rule, finding.line, finding.column) for finding in project.check().problems]
    assert errors == [("load-error", 10, 8), ("retired-key", 11, 1), ("load-error", 14, 5)]


def test_four_key_recipe_is_clean(project):
    assert project.write({SPEC: BASE_SPEC.partition("constraints")[0]}).check().status == "clean"


def test_rules_with_a_broken_input_are_skipped_not_passed(project):
    result = project.lay(spec(EVALUATE_ON) | {PRD: None}).check()

    assert [finding.rule for finding in result.findings] == ["missing-file"]
    assert {"blind-leak", "journey-without-assertion"} <= {skip.rule for skip in result.skipped if skip.broken}


def test_without_node_patterns_are_skipped(project, monkeypatch):
    monkeypatch.setenv("PATH", "")
    result = project.lay(pattern("(?i)key")).check()

    assert (result.problems, result.status) == ([], "partial")
    assert ("pattern-invalid", "`node` was not found", True) in result.skipped


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({SPEC: "colour: red # check-spec: ignore[unknown-key] for our own tool\n"}, []),
        ({SPEC: "# check-spec: ignore[unknown-key] ours\ncolour: red\nshade: dark\n"}, ["unknown-key"]),
        ({SPEC: "colour: red # check-spec: ignore[unknown-key]\n"}, ["unknown-key", "ignore-malformed"]),
        ({SPEC: 'colour: "# check-spec: ignore[unknown-key] a string"\n'}, ["unknown-key"]),
        ({SPEC: "agent: codex # check-spec: ignore[load-error] please\n"}, ["load-error", "ignore-unused"]),
        ({STATIC: "{}", ".harness/check-spec.yaml": "version: 1\nignore: [{rule: empty-validator, reason: r}]"}, []),
        (
            {STATIC: "{}", ".harness/check-spec.yaml": "ignore: [{rule: empty-validator, reason: r, path: other}]"},
            ["ignore-unused", "empty-validator"],
        ),
    ],
)
def test_ignores(project, files, expected):
    assert project.write({**files, SPEC: BASE_SPEC + files.get(SPEC, "")}).rules() == expected
