import json
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

import apps
from briefs import STAGE_SETS, brief
from harness_spec.parsing.files import Files
from harness_spec.recipe.spec_keys import CHECKLIST, COMMANDS, PRD, SMOKE, SPEC, STATIC
from projects import run

ALL = STAGE_SETS[-1]
GRADED = STAGE_SETS[2]
SKELETON = {
    SPEC: "schemaVersion: 3\nname: my-feature\ndescription: What you want the agent to build in this project.\n"
    "baseline:\n  commands:\n    - name: install\n      command: yarn install\n",
    PRD: "# Feature brief (edit me)\n\nSay what to build.\n",
    STATIC: '{"fileAssertions": {"required": ["README.md"]}}',
    COMMANDS: '{"commands": [{"name": "install", "command": "yarn install"}]}',
}


@pytest.fixture
def app(empty):
    apps.scaffold(empty.root)
    return empty


def spec_of(project):
    return Files(str(project.root)).yaml(SPEC).root.plain()


def commands_of(project):
    return [command["command"] for command in project.json(COMMANDS)["commands"]]


@pytest.mark.parametrize("shape", [apps.scaffold, apps.plain])
@pytest.mark.parametrize("count", [1, 3])
@pytest.mark.parametrize("manager", ["yarn", "npm", "pnpm"])
@pytest.mark.parametrize("stages", STAGE_SETS, ids=lambda stages: stages[-1])
def test_new_then_check_is_clean_without_even_a_note(empty, shape, count, manager, stages):
    apps.install_harness(shape(empty.root, manager))
    more = {"app": "packages/nextjs/app", "contracts": "hardhat"} if shape is apps.scaffold else {}

    assert empty.brief("new", brief(stages, count, **more)).status == 0

    result = empty.check(doctor=True)
    ungraded = ["increment-ungraded"] * (count - 1) * ("evaluate" not in stages)  # true: only a checklist could
    assert ([finding.rule for finding in result.findings], result.doctor, result.status) == (ungraded, "ok", "clean")
    assert result.stages == [stage.upper() for stage in stages]
    assert len(result.resolved["prd"]) == count
    assert not [skipped for skipped in result.skipped if skipped.broken]


@pytest.mark.parametrize(
    ("manager", "contracts", "expected"),
    [
        ("yarn", "none", "yarn install|yarn next:lint|yarn next:build|yarn next:check-types"),
        ("yarn", "foundry", "yarn install|yarn foundry:compile|yarn foundry:test|yarn next:lint"),
        ("npm", "hardhat", "npm install|npm run hardhat:compile|npm run hardhat:test|npm run next:lint"),
        ("pnpm", "none", "pnpm install|pnpm run next:lint|pnpm run next:build|pnpm run next:check-types"),
    ],
)
def test_only_workspaces_in_scope_are_gated_and_the_baseline_is_the_same(empty, manager, contracts, expected):
    apps.scaffold(empty.root, manager)
    empty.brief("new", brief(contracts=contracts))

    hardhat = ["packages/hardhat/.env"] * (contracts == "hardhat")  # Foundry's is made by the install
    assert commands_of(empty)[:4] == expected.split("|")
    assert spec_of(empty)["baseline"]["commands"] == empty.json(COMMANDS)["commands"]
    assert empty.check().resolved["forbiddenFiles"] == [".env", "packages/nextjs/.env", *hardhat]
    assert empty.rules() == []


def test_scripts_are_chosen_by_what_they_run(empty):
    scripts = {"dev": "hardhat node", "web": "next dev -p 4000", "lint": "eslint --fix .", "make-it": "next build"}
    empty.write({"package.json": json.dumps({"scripts": scripts})}).brief("new", brief(STAGE_SETS[1]))

    assert commands_of(empty) == ["npm install", "npm run make-it"]
    assert "command: npm run web\n  url: http://localhost:4000" in empty.read(SMOKE)


def test_chain_deploys_past_the_wrapper_and_hides_the_signer_file(app):
    app.write({".gitignore": "node_modules\r\n.env"}).brief("new", brief(ALL, contracts="hardhat"))

    chain = spec_of(app)["chainValidation"]
    assert (
        chain["deploy"]["commands"][0]["command"]
        == "yarn workspace @sh/hardhat hardhat deploy --network hederaTestnet --reset --tags tip-jar"
    )
    assert chain["expose"] == {"envVars": ["__RUNTIME_DEPLOYER_PRIVATE_KEY"]}
    assert app.read(".gitignore") == "node_modules\r\n.env\r\nchain-signer.json\r\n"


def test_choices_are_written_and_defaults_are_not(app):
    app.brief("new", brief(ALL, agent="claude", max_attempts=3, chain={"funding_hbar": 10}))
    assert not {"agent", "maxAttempts", "prd"} & set(spec_of(app))
    assert "fundingHbar" not in app.read()

    chain = {"funding_hbar": 25, "deploy": ["yarn hardhat:compile"], "env_vars": ["DEPLOYER_KEY"]}
    chosen = brief(ALL, agent="cursor", max_attempts=5, forbidden_workspaces=["packages/foundry"], chain=chain)
    app.brief("new", chosen, "--force")
    spec = spec_of(app)
    assert (spec["agent"], spec["maxAttempts"], spec["chainValidation"]["fundingHbar"]) == ("cursor", 5, 25)
    assert spec["constraints"]["forbiddenWorkspaces"] == ["packages/foundry"]
    assert app.rules() == []


def test_stages_left_off_are_shown_as_comments(app):
    app.brief("new", brief())

    assert all(f"\n#   {key}:" in app.read() for key in ("validators", "eval", "validator", "chainValidation"))
    assert list(spec_of(app)) == ["schemaVersion", "name", "description", "baseline", "constraints"]


def test_a_stage_brings_those_before_it(app):
    app.brief("new", brief(["evaluate"]))
    assert app.check().stages == ["ASSERT", "SMOKE", "EVALUATE"]


def test_later_increments_are_not_gated_and_repeat_critical_assertions(app):
    app.brief("new", brief(GRADED, 3))

    checklists = [app.json(path)["assertions"] for path in app.check().resolved["eval"]]
    assert [[assertion["id"] for assertion in one] for one in checklists] == [
        ["E1", "E2"],
        ["E1", "E3", "E4"],
        ["E1", "E3", "E5", "E6"],
    ]
    assert "leaders" not in app.read(STATIC) + app.read(SMOKE)
    assert app.plan().increments[1]["not_gated"] == ["packages/nextjs/app/leaders/page.tsx"]


def test_a_root_env_that_the_install_creates_is_not_forbidden(empty):
    scripts = {"build": "next build", "postinstall": "cp -n .env.example .env"}
    empty.write({"package.json": json.dumps({"scripts": scripts})}).brief("new", brief())

    assert empty.check().problems == []
    assert empty.check().resolved["forbiddenFiles"] == []


AWKWARD = [
    "no",
    "1e3",
    "a: b # c",
    "- [x]",
    "'q' \"r\"",
    "最新のチップを見る。",
    "# One\n\n## Two",
    "```",
    "<!-- gone",
    "1. first",
]
AWKWARD += ["**bold** `open", "![x](http://a.test/x)", "a\u2028b\x1b[31m", "| a | b |", "back\\", "===", "🙂", "> q"]


@pytest.mark.parametrize("text", AWKWARD)
def test_users_text_stays_text(app, text):
    data = brief(GRADED, description=text)
    increment = data["increments"][0]
    increment.update(title=text, services=[text], non_goals=[text], given=[text])
    increment["journeys"][0].update(title=text, outcome=text)

    assert app.brief("new", data).status == 0
    assert app.rules() == []
    assert spec_of(app)["description"] == text
    tokens = MarkdownIt("commonmark").enable("table").parse(app.read(PRD))
    kinds = [token.type for token in tokens] + [child.type for token in tokens for child in token.children or ()]
    assert (kinds.count("heading_open"), kinds.count("list_item_open"), kinds.count("ordered_list_open")) == (8, 16, 1)
    assert not {"fence", "html_block", "html_inline", "image", "link_open", "blockquote_open", "hr"} & set(kinds)
    assert [row.assertions for row in app.plan().coverage] == [["E1"], ["E2"]]


GOOD = """name: tip-jar
description: Tips.
stages: [assert, smoke, evaluate]
increments:
  - title: Tip jar
    goal: Visitors see tips.
    files: [app/tips/page.tsx]
    journeys:
      - title: See tips
        route: /tips
        outcome: A visitor sees tips.
        assertions:
          - statement: A tip is listed.
            verify: Open the page and find the first tip beside its amount.
"""


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("description", "descripton", 2, "did you mean `description`"),
        ("evaluate]", "evalute]", 3, "did you mean `evaluate`"),
        ("evaluate]", "evaluate, chain]", 3, "no assertion uses"),
        ("name: tip-jar", "name: [", 3, "not valid YAML"),
        ("Tips.", "Tips.\nmax_attempts: 2.5", 3, "whole number"),
        ("Tips.", "Tips.\nchain: {funding_hbar: 5}", 3, "no effect"),
        ("Tips.", "Tips.\nforbidden_workspaces: [app]", 8, "forbidden workspace"),
        ("Tips.", "Tips.\nserver: yarn nope", 3, "[missing-script]"),
        ("Tips.", "Tips.\ncolour: red", 3, "a brief has no `colour`"),
        ("app/tips/page.tsx", "../out.tsx", 7, "inside the project"),
        ("app/tips/page.tsx", ".env", 7, "[contradictory-gates]"),
        ("app/tips/page.tsx", "app/*.tsx", 7, "[glob-in-path]"),
        ("route: /tips", "route: tips", 10, "not a route"),
        ("route: /tips", "route: /tips\n        example: /other", 11, "fits `route`"),
        ("A visitor sees tips.", "Open the page and find the first tip beside its amount.", 11, "[blind-leak]"),
        ("Visitors see tips.", "E1 must pass.", 6, "[blind-leak]"),
        ("A tip is listed.", "REPLACE_ME", 13, "[placeholder]"),
        ("A tip is listed.", "A tip.\n            signer: true", 14, "needs CHAIN"),
        ("A tip is listed.", "A tip.\n            route: /nowhere", 14, "route-unknown]"),
        (
            "        assertions:",
            "      - title: Other\n        route: /x\n        outcome: Y.\n        assertions:",
            9,
            "no assertion",
        ),
    ],
)
def test_bad_brief_is_refused_at_its_line_and_nothing_is_written(app, old, new, line, words):
    before = app.snapshot()
    ran = app.brief("new", GOOD.replace(old, new, 1))

    assert ran.status == 2
    assert [reason for reason in ran.err.splitlines() if f"brief.yaml:{line}:" in reason and words in reason]
    assert app.snapshot() == before


def test_brief_comes_on_standard_input_as_saved_on_windows(app):
    launcher = apps.REPO / "skills" / "create-harness-spec" / "scripts" / "run.py"
    saved = b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode()
    subprocess.run([sys.executable, launcher, "new", "-"], input=saved, cwd=app.root, check=True, capture_output=True)

    assert app.rules() == []
    assert app.json(CHECKLIST)["assertions"][0]["statement"] == "A tip is listed."


def test_existing_work_is_replaced_only_by_force(app):
    app.write({PRD: "My own words.\n"})
    assert (app.brief("new", GOOD).status, app.read(PRD)) == (2, "My own words.\n")
    assert app.brief("new", GOOD, "--force").status == 0
    assert "--force" in app.brief("new", GOOD).err


def test_untouched_skeleton_is_replaced_and_a_touched_one_is_not(app):
    assert app.write({**SKELETON, PRD: "# Tips\n\nMine.\n"}).brief("new", GOOD).status == 2
    assert app.write(SKELETON).brief("new", brief(count=2)).status == 0
    assert not (app.root / PRD).exists()


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (PRD, "Say what to build.", "## Goal\n\nVisitors tip the author."),
        (PRD, "build.", "build.\n<!-- and refunds -->"),
        (PRD, "build.", "build. Refunds within a day."),
        (SPEC, "What you want the agent to build in this project.", "Tips with refunds."),
        (SPEC, "baseline:", "# todo: ask about refunds\nbaseline:"),
        (STATIC, "README.md", "docs/tips.md"),
        (COMMANDS, '"yarn install"', '"yarn install", "timeoutMs": 900000'),
    ],
)
def test_a_skeleton_with_anything_of_the_users_is_theirs(app, path, old, new):
    before = app.write({**SKELETON, path: SKELETON[path].replace(old, new)}).snapshot()
    assert ("you may have edited it" in app.brief("new", GOOD).err, app.snapshot()) == (True, before)


def test_even_a_skeleton_is_kept_as_a_copy_and_another_tools_file_is_never_replaced(app):
    said = app.write({**SKELETON, SPEC: SKELETON[SPEC] + "# agent: claude\n"}).brief("new", GOOD).out
    assert app.read(said.split(f"kept a copy of {PRD} as ")[1].split()[0]) == SKELETON[PRD]

    app.write({SPEC: "pipeline:\n  stages: []\n"})
    assert (app.brief("new", GOOD, "--force").status, app.read()) == (2, "pipeline:\n  stages: []\n")


def test_without_an_app_init_is_explained(empty):
    ran = empty.brief("new", GOOD)
    assert (ran.status, empty.snapshot()) == (2, {})
    assert "hedera-harness@2.0.0-rc.4 init" in ran.err


def test_findings_about_the_project_are_told_and_do_not_stop_it(app):
    ran = apps.install_harness(app.write({".env": "A=1"}).root, "1.1.1") and app.brief("new", GOOD)

    assert ran.status == 0
    assert "error[harness-version]" in ran.out and "error[forbidden-file-exists]" in ran.out
    assert spec_of(app)["schemaVersion"] == 3


def test_inspect_gives_the_facts(app):
    facts = json.loads(run("inspect", app.root).out)

    assert (facts["package_manager"], facts["next_app"], facts["recipe"]) == ("yarn", "packages/nextjs", None)
    assert facts["routes"] == ["/", "/blockexplorer/address/[address]", "/debug"]
    assert facts["scripts"]["next:start"]["runs"] == ["next dev (in packages/nextjs)"]
    assert facts["scripts"]["lint"]["runs"][-1] == "forge fmt --check (in packages/foundry)"
    assert (facts["harness"]["version"], facts["harness"]["reads_schema_3"]) == ("2.0.0-rc.4", True)
    assert json.loads(run("inspect", app.write(SKELETON).root).out)["recipe"]["untouched_skeleton"] is True


def test_the_deploy_that_we_write_keeps_its_key_beside_the_briefs_variables(app):
    app.brief("new", brief(ALL, contracts="hardhat", chain={"env_vars": ["MY_KEY"]}))
    exposed = Files(str(app.root)).yaml(SPEC).root["chainValidation"]["expose"]["envVars"].plain()

    assert exposed == ["__RUNTIME_DEPLOYER_PRIVATE_KEY", "MY_KEY"]


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("goal: Visitors see tip #1 first.", 2),
        ("goal: Visitors see the #tips channel.", 2),
        ("goal: Tips.\n    non_goals: [Tips above 1,000 HBAR]", 2),
        ("goal: Visitors see tips. # for now", 0),
        ("goal: Visitors see 1,000 tips.\n    non_goals: [Top 10, 100 more, 'Tip #1'] #later", 0),
    ],
)
def test_prose_that_yaml_would_cut_short_is_refused(app, line, status):
    journeys = "journeys: [{title: See tips, route: /tips, outcome: They show.}]"
    ran = app.brief(
        "new", f"name: tips\ndescription: Tips.\nincrements:\n  - title: Tips\n    {line}\n    {journeys}\n"
    )

    assert (ran.status, "put the text in quotes" in ran.err) == (status, bool(status))
