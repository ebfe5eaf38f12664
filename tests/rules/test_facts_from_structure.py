"""A fact follows from structure. A word in a sentence or a heading neither makes one nor hides one."""

import hashlib
import json
import subprocess

import pytest

from harness_spec.project.commands.shell_line import read_line
from harness_spec.project.git import TreeProbe
from harness_spec.recipe.spec_keys import CHECKLIST, SMOKE
from harness_spec.rule_api.sample_builders import (
    JOURNEY,
    TWO_PRDS,
    assertion,
    chain,
    checklist,
    command,
    package,
    prd,
    required,
    smoke,
    spec,
    static,
)
from projects import commit_all, git

GRADED = checklist(assertion())
UNGRADED_ITEM = "\n\n1. **Spam tips.** Somebody sends many.\n"
PAGE = required("app/tips/page.tsx")
PATCH = "--- /dev/null\n+++ b/app/tips/page.tsx\n@@ -0,0 +1 @@\n+export default Tips;\n"
NEEDLE = static('"textAssertions": [{"file": "README.md", "contains": ["total"]}]')


def later(text):
    return spec(TWO_PRDS) | {".harness/next.md": text}


def spending(*amounts):
    signed = json.loads(assertion(executableWithTestSigner=True))
    claims = [{**signed, "id": f"E{number}", "spendsHbar": hbar} for number, hbar in enumerate(amounts, 1)]
    return chain() | {CHECKLIST: json.dumps({"assertions": claims})}


@pytest.mark.parametrize(
    "title", ["Members must not vote twice", "Out of scope: a tracker", "Non-goals board", "対象外の商品を表示する"]
)
def test_a_title_hides_nothing(empty, title):
    assert empty.lay(GRADED | prd(f"# {title}\n\n{JOURNEY}")).reported() == ""


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Non-goals", "warning smoke-route-unknown"),
        ("5. **Out of scope** (v1)", "warning smoke-route-unknown"),
        ("Not in this increment", "warning smoke-route-unknown"),
        ("Goals and non-goals", ""),
        ("A tip must not be lost", ""),
        ("Flag out-of-scope reports", ""),
    ],
)
def test_only_a_whole_heading_excludes_its_section(empty, heading, expected):
    sample = smoke("/tips", "/sum") | prd(f"{JOURNEY}\n## {heading}\n\nThe page `/sum`.")
    assert empty.lay(sample).reported() == expected


@pytest.mark.parametrize(
    ("heading", "expected"),
    [
        ("Abuse cases", ""),
        ("Misuse cases", ""),
        ("Unsupported use cases", "note journey-without-assertion"),
        ("攻撃シナリオ", "note journey-without-assertion"),
        ("Use cases", "warning journey-without-assertion"),
        ("2. User journeys (admin)", "warning journey-without-assertion"),
    ],
)
def test_only_a_whole_heading_makes_journeys_certain(empty, heading, expected):
    assert empty.lay(GRADED | prd(f"{JOURNEY}\n## {heading}{UNGRADED_ITEM}")).reported() == expected


@pytest.mark.parametrize("route", ["/packages", "/packages/gold", "/src", "/etc/fees", "/feed.xml", "/api/v1/tips"])
def test_a_route_that_looks_like_a_file_is_a_route(empty, route):
    assert empty.lay(smoke("/tips", route) | prd(f"{JOURNEY}\nAlso serve `{route}`.")).reported() == ""


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (
            GRADED | prd(JOURNEY.replace("Journeys", "Visitor journeys") + "2. **Sort.** By amount."),
            "warning journey-without-assertion",
        ),
        (GRADED | prd(JOURNEY.replace("Journeys", "Tasks") + f"## Journey analytics{UNGRADED_ITEM}"), ""),
        (
            smoke("/tips", "/tokens") | prd(f"{JOURNEY}\nList from the mirror node at `/tokens`."),
            "note smoke-route-unknown",
        ),
        (GRADED | prd(f"{JOURNEY}\nAn alert shows severity: critical."), "note blind-leak"),
        (prd(f"{JOURNEY}\nThe columns:\n\n- TODO\n- DONE"), "note placeholder"),
        (later("Show the total.") | NEEDLE, "note gate-needs-later-increment"),
        (later("Write `total` in the README.") | NEEDLE, "warning gate-needs-later-increment"),
        (later("Update the docs later.") | required("docs"), "note only-validator-knows"),
        (command("yarn workspace contracts build") | prd(f"{JOURNEY}\nNo contracts."), "note missing-script"),
        (
            checklist(assertion(statement="It is no 404.")) | PAGE | {SMOKE: smoke("/")[SMOKE]},
            "warning route-not-smoked",
        ),
    ],
)
def test_a_word_in_prose_decides_no_fact(empty, sample, expected):
    assert empty.lay(sample).reported() == expected


@pytest.mark.parametrize(
    "line",
    [
        "check",
        "check | tail -20",
        "check 2>&1 | tee /dev/null | head",
        "check || true",
        "check || :",
        "check || echo failed",
        "check || exit 0",
        "check || exit 1",
        "check || { echo failed; exit 1; }",
        "check || (echo failed && false)",
        "check; echo done",
        "check\necho done",
        "check;",
        "check; exit $?",
        "check && true || true",
        "check && echo ok | tail",
        "check && (echo a || true)",
        "echo a && (check || true)",
        "(check && echo ok) | tail",
        "set -e; check; echo done",
        "set -e; check | tail",
        "set -euo pipefail; check | tail",
        "check | grep -q passed",
        "echo y | check",
        "check || check",
        "check '||' true",
    ],
)
def test_a_failure_is_lost_exactly_when_bash_loses_it(line):
    status = subprocess.run(["bash", "-c", f"check() {{ return 1; }}\n{line}"], capture_output=True, check=False)
    lost = any(step.failure_lost for step in read_line(line).steps if step.words[0] == "check")
    assert lost == (status.returncode == 0)


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        (command("yarn lint; yarn build"), "warning gate-cannot-fail"),
        (command("yarn test || true"), "warning gate-cannot-fail"),
        (command("yarn lint") | package('"scripts": {"lint": "next lint || true"}'), "warning gate-cannot-fail"),
        (command("rm -r .next || true; yarn build"), ""),
        (command("git fetch || true && yarn build"), ""),
        (command("yarn build | tee log && grep -q Compiled log"), ""),
        (command("node scripts/accept.mjs"), "error gate-script-missing"),
        (command("./accept.sh"), "error gate-script-missing"),
        (command("cd app && bash -e accept.sh") | {"app/accept.sh": ""}, ""),
        (command("node scripts/accept.mjs") | prd(f"{JOURNEY}\nAdd `scripts/accept.mjs`."), ""),
        (command("yarn build && node dist/accept.js"), ""),
        (command("node -e process.js"), ""),
        (PAGE | {".harness/reference/app/tips/page.tsx": "Tips"}, "warning solution-in-project"),
        (PAGE | {".harness/a.diff": PATCH.replace("\n", "\r\n")}, "warning solution-in-project"),
        (PAGE | {"feature.patch": PATCH}, "note solution-in-project"),
        (PAGE | {".harness/a.patch": PATCH, "app/tips/page.tsx": ""}, ""),
        (PAGE | {".harness/a.patch": PATCH.replace("tips", "other")}, ""),
        (PAGE | {".harness/runs/1/a.patch": PATCH}, ""),
        (required("src/app/tips/page.tsx"), "warning page-outside-app"),
        (required("pages/tips.tsx"), ""),
        (required("app/app/tips/page.tsx") | prd(f"{JOURNEY}\nAdd `app/app/tips/page.tsx`."), ""),
        (required("admin/app/tips/page.tsx") | prd(f"{JOURNEY}\nAdd `admin/package.json`."), ""),
        (required("components/pages/Tips.tsx") | {"pages/index.tsx": ""}, "note only-validator-knows"),
        (PAGE | {"app/page.tsx": None, "src/pages/index.tsx": ""}, "warning page-outside-app"),
        (spending(10), "error signer-underfunded"),
        (spending(6, 6), "warning signer-underfunded"),
        (spending(3, 3), ""),
    ],
)
def test_findings_from_structure(empty, sample, expected):
    assert empty.lay(sample).reported() == expected


def test_a_committed_solution_is_a_warning_in_any_folder(empty):
    commit_all(empty.lay(PAGE | {"docs/feature.patch": PATCH}).root)
    assert empty.reported() == "warning solution-in-project"


def test_a_leftover_rebase_head_stops_the_run_and_the_advice_removes_it(project):
    commit_all(project.root)
    git(project.root, "update-ref", "REBASE_HEAD", "HEAD")
    tree = TreeProbe(str(project.root)).tree()
    assert not tree.ready

    git(project.root, *tree.reason.split("`")[1].split()[1:])
    assert TreeProbe(str(project.root)).tree().ready


@pytest.mark.parametrize(("content", "changed"), [(b"picture", ()), (b"another", ("logo.png",))])
def test_an_lfs_file_is_compared_with_its_pointer(project, content, changed):
    pointer = f"version 1\noid sha256:{hashlib.sha256(b'picture').hexdigest()}\nsize 7\n"
    commit_all(project.write({"logo.png": pointer}).root)
    project.write({".git/info/attributes": "*.png filter=lfs\n", "logo.png": content})
    assert TreeProbe(str(project.root)).tree().changed == changed
