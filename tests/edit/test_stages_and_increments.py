import pytest

import apps
from briefs import STAGE_SETS, brief, increment
from harness_spec.recipe.spec_keys import CHECKLIST, OLD_CHECKLIST, PRD, SMOKE, SPEC, STATIC
from harness_spec.rule_api import sample_builders
from projects import BASE_SPEC

pytestmark = pytest.mark.usefixtures("no_kept_brief")

ALL = ["ASSERT", "SMOKE", "EVALUATE", "CHAIN"]


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return empty


@pytest.mark.parametrize("count", [1, 3])
def test_enabling_chain_brings_the_rest_and_only_the_drafts_are_findings(app, count):
    app.brief("new", brief(count=count, contracts="hardhat"))
    ran = app.edit("enable", "chain")

    assert app.check().stages == ALL
    assert app.rules() == ["placeholder"] * count
    assert ran.out.count("warning[placeholder]") == count
    assert "hardhat deploy --network hederaTestnet" in app.read()
    for path in app.check().resolved["eval"]:
        app.write({path: app.read(path).replace("REPLACE_ME", "Filled")})
    assert app.rules() == []
    assert app.edit("enable", "chain").out == "nothing to change\n"


def test_drafts_come_from_the_prds_journeys_and_routes(project):
    project.write({PRD: "## ユーザージャーニー\n\n### 一覧\n\n`/tips` で見る。\n\n### 詳細\n\n`/tips/[id]` で見る。\n"})
    project.edit("enable", "evaluate")

    drafted = [
        (assertion["id"], assertion["journey"], assertion["route"])
        for assertion in project.json(CHECKLIST)["assertions"]
    ]
    assert drafted == [("E1", "一覧", "/tips"), ("E2", "詳細", "/tips/[id]")]
    assert project.read(SMOKE).endswith("routes:\n  - name: home\n    path: /\n  - name: tips\n    path: /tips\n")


@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("stage", ALL[1:])
def test_disabling_takes_what_depends_on_it_deletes_nothing_and_can_be_undone(app, stage, count):
    app.brief("new", brief(STAGE_SETS[-1], count))
    before, resolved = app.snapshot(), app.check().resolved

    app.edit("disable", stage)
    assert app.check().stages == ALL[: ALL.index(stage)]
    app.edit("enable", "chain")

    assert app.snapshot() == before
    assert (app.check().resolved, app.rules()) == (resolved, [])


def test_assert_cannot_be_disabled(project):
    assert project.edit("disable", "assert").status == 2


def test_enabling_smoke_repairs_an_evaluate_that_was_skipped(project):
    project.lay(sample_builders.spec(f"eval: {CHECKLIST}\nvalidator:\n  enabled: true")).edit("enable", "smoke")
    assert (project.check().stages, project.rules()) == (ALL[:3], [])


def test_schema_2_gets_schema_2_names(project):
    project.lay(sample_builders.spec("schemaVersion: 2") | sample_builders.pinned("1.2.2")).edit("enable", "evaluate")

    assert f"contract: {OLD_CHECKLIST}" in project.read()
    assert project.json(OLD_CHECKLIST)["assertions"][0]["id"] == "C1"


def test_increment_turns_single_files_into_paired_lists(app):
    app.brief("new", brief(STAGE_SETS[2]))
    app.write({SPEC: app.read().replace("eval.json\n", "eval.json # graded\n")})
    first = app.read(PRD), app.read(CHECKLIST)

    assert app.brief("add-increment", increment("Leaderboard", "leaders")).status == 0
    assert app.brief("add-increment", {"increments": [increment("領収書", "receipts")]}).status == 0

    resolved = app.check().resolved
    assert resolved["prd"] == [PRD, ".harness/prds/02-leaderboard.md", ".harness/prds/03-increment.md"]
    assert [assertion["id"] for assertion in app.json(resolved["eval"][2])["assertions"]] == ["E1", "E3", "E5", "E6"]
    assert (app.read(PRD), app.read(CHECKLIST)) == first
    assert "eval: # graded\n" in app.read()
    assert app.rules() == []


def test_increment_without_evaluate_gets_only_a_prd(project):
    project.brief("add-increment", increment("Leaderboard", "leaders"))

    assert project.read() == BASE_SPEC + f"prd:\n  - {PRD}\n  - .harness/prds/02-leaderboard.md\n"
    assert project.rules() == []


def test_checklist_that_graded_every_increment_goes_on_grading_those(project):
    project.lay(
        sample_builders.spec(sample_builders.EVALUATE_ON + sample_builders.TWO_PRDS)
        | {".harness/next.md": sample_builders.JOURNEY}
    )
    project.brief("add-increment", {"increments": [increment("A", "a"), increment("B", "b")]})

    assert project.check().resolved["eval"] == [
        CHECKLIST,
        CHECKLIST,
        ".harness/evals/03-a.json",
        ".harness/evals/04-b.json",
    ]


def test_refused_increment_writes_nothing(project):
    before = project.lay(sample_builders.checklist(sample_builders.assertion())).snapshot()

    assert "[blind-leak]" in project.brief("add-increment", {**increment("A", "a"), "goal": "Keep E1 green."}).err
    assert "needs CHAIN" in project.brief("add-increment", increment("A", "a", signer=True)).err
    assert project.snapshot() == before


@pytest.mark.parametrize("more", ["", sample_builders.TWO_PRDS])
def test_side_files_with_names_of_their_own_come_back_after_disabling(project, more):
    own = {SMOKE: ".harness/smoke.yml", CHECKLIST: ".harness/checks/list.json"}
    project.lay(
        sample_builders.spec(sample_builders.EVALUATE_ON + more) | {".harness/next.md": sample_builders.JOURNEY}
    )
    for usual, path in own.items():
        project.write({path: project.read(usual), usual: None, SPEC: project.read().replace(usual, path)})
    before, resolved = project.snapshot(), project.check().resolved

    project.edit("disable", "smoke")
    project.edit("enable", "evaluate")

    assert {**project.snapshot(), SPEC: None} == {**before, SPEC: None}
    assert project.check().resolved == resolved
    assert f"playwright: {own[SMOKE]}" in project.read()


def test_checklist_of_another_recipe_is_not_taken_and_doubtful_ones_are_named(project):
    text = sample_builders.checklist(sample_builders.assertion())[CHECKLIST]
    project.write({f".harness/{name}.json": text for name in "abc"} | {".harness/other.yaml": "eval: .harness/a.json"})
    said = project.edit("enable", "evaluate").out

    assert project.check().resolved["eval"] == [CHECKLIST]
    assert "b.json" in said and "c.json" in said and "a.json" not in said


@pytest.mark.parametrize(
    "keys",
    [
        "validators:\n  static: {static}\n  playwright: {smoke} # mine\neval:\n  - b.json # first\n\n  - a.json\n",
        "validators:\r\n    # why\r\n    playwright: {smoke}\r\neval:\r\n- b.json\r\n- a.json\r\n",
        "validators: {{playwright: {smoke}}}\n# eval: [a.json, b.json]\neval: [b.json, a.json]\n",
    ],
)
def test_disable_then_enable_gives_back_the_same_files_in_the_same_order(project, keys):
    stale = sample_builders.checklist(sample_builders.assertion())[CHECKLIST]
    text = (
        BASE_SPEC
        + sample_builders.TWO_PRDS
        + "\nvalidator:\n  enabled: true\n"
        + keys.format(static=STATIC, smoke=SMOKE)
    )
    text = text.replace("\r\n", "\n").replace("\n", "\r\n") if "\r" in keys else text
    project.write({"a.json": stale, "b.json": stale, CHECKLIST: stale, ".harness/next.md": sample_builders.JOURNEY})
    project.write({SPEC: text, SMOKE: sample_builders.smoke("/tips")[SMOKE]})

    project.edit("disable", "smoke")
    assert (project.check().stages, project.check().resolved["eval"]) == (["ASSERT"], None)
    project.edit("enable", "evaluate")

    assert project.read() == text


def test_enable_takes_up_the_authors_commented_block(project):
    block = "chainValidation:\n  enabled: false\n  network: testnet\n  # enough\n  fundingHbar: 40\n"
    project.lay(sample_builders.checklist(sample_builders.assertion(executableWithTestSigner=True)))
    start = project.read() + "# Uncomment where there is an operator.\n"
    project.write({SPEC: start + "".join(f"# {line}\n" for line in block.splitlines())}).edit("enable", "chain")

    assert project.read().startswith(start + block.replace("false", "true") + "  operator:\n")
    assert project.check().problems == []


def test_enabling_chain_corrects_what_the_prd_says_of_deploying(app):
    app.brief("new", brief(contracts="hardhat"))
    assert "Nothing is deployed" in app.read(PRD)
    app.edit("enable", "chain")

    assert "Nothing is deployed" not in app.read(PRD)
    assert "--reset --tags tip-jar`" in app.read(PRD) and app.read().count("chainValidation:") == 1
